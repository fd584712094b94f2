/* Small kernels, assembled here, that the simulator must run right or stop with the right words.
 * Each has 8 lanes and one buffer, which is surface 0. */
#include "support/in_job.h"

#include <stdlib.h>

#include "isa/gen/messages.h"
#include "sim/gen/sim.h"

enum { IDS = 1, POINTER = 2, OFFSETS = 10, DATA = 12, HEADER = 20, WORDS = 32 };

typedef struct Kernel {
    const char *device; /* the default is skl */
    GenInst insts[24];
    unsigned count;
    size_t items;    /* in its one group; the default is 8 */
    size_t padding;  /* of `words`, taken off their end */
    uint64_t damage; /* seeds the flipping of bits in the code */
    uint32_t before[WORDS], words[WORDS], after[WORDS];
    Status status;
    SimCounts counts;
    char message[LAUNCH_MESSAGE_BYTES];
} Kernel;

static const GenDevice *device_of(const Kernel *k)
{
    return gen_find_device(k->device ? k->device : "skl");
}

static GenOperand dst(unsigned reg, GenType type)
{
    return gen_dst(GEN_GRF, reg, 0, type, 1);
}

static GenOperand src(unsigned reg, GenType type)
{
    return gen_src(GEN_GRF, reg, 0, type, 1);
}

static GenOperand number(uint32_t value)
{
    return gen_imm(GEN_UD, value);
}

static GenInst *emit(Kernel *k, GenOpcode op, GenOperand to, GenOperand x, GenOperand y)
{
    GenInst *inst = &k->insts[k->count++];
    *inst = (GenInst){.op = (uint8_t)op, .exec_size = 8, .dst = to, .src = {x, y}};
    return inst;
}

static GenInst *move(Kernel *k, GenOperand to, GenOperand from)
{
    return emit(k, GEN_MOV, to, from, (GenOperand){0});
}

static GenInst *send(Kernel *k, unsigned response, unsigned payload, unsigned data, GenMessage m)
{
    GenOperand null = {0};
    GenInst *inst = emit(k, GEN_SEND, response ? dst(response, GEN_UD) : null, src(payload, GEN_UD),
                         data ? src(data, GEN_UD) : null);
    assert_true(gen_encode_message(&gen_caps[device_of(k)->core], &m, inst));
    return inst;
}

static GenMessage dwords(GenAccess access, unsigned surface)
{
    return (GenMessage){GEN_MSG_UNTYPED, (uint8_t)access, 8, (uint8_t)surface, .channels = 1};
}

static void find_offsets(Kernel *k)
{
    emit(k, GEN_SHL, dst(OFFSETS, GEN_UD), src(IDS, GEN_UW), number(2));
}

static void store(Kernel *k, unsigned surface)
{
    send(k, 0, OFFSETS, DATA, dwords(GEN_WRITE, surface));
}

static void test_id_below(Kernel *k, unsigned limit)
{
    emit(k, GEN_CMP, gen_dst(GEN_ARF, 0, 0, GEN_UD, 1), src(IDS, GEN_UW), number(limit))
        ->condition = GEN_COND_LT;
}

/* The targets count instructions. */
static GenInst *branch(Kernel *k, GenOpcode op, GenPredicate predicate, int jip, int uip)
{
    GenInst *inst = &k->insts[k->count++];
    *inst = (GenInst){(uint8_t)op,
                      op == GEN_JMPI ? 1 : 8,
                      .predicate = (uint8_t)predicate,
                      .no_mask = op == GEN_JMPI,
                      .jip = jip * GEN_INST_BYTES,
                      .uip = uip * GEN_INST_BYTES};
    return inst;
}

static void barrier(Kernel *k, GenOperand header)
{
    move(k, dst(HEADER, GEN_UD), header)->no_mask = true;
    send(k, 0, HEADER, 0, (GenMessage){GEN_MSG_BARRIER})->no_mask = true;
    GenInst *wait = emit(k, GEN_WAIT, (GenOperand){0},
                         gen_src(GEN_ARF, GEN_ARF_NOTIFY, 0, GEN_UD, 0), (GenOperand){0});
    wait->exec_size = 1;
    wait->no_mask = true;
}

static void end(Kernel *k)
{
    move(k, dst(127, GEN_UD), src(0, GEN_UD))->no_mask = true;
    GenInst *last = send(k, 0, 127, 0, (GenMessage){GEN_MSG_END_OF_THREAD});
    last->no_mask = true;
    last->swsb.distance = gen_caps[device_of(k)->core].has_swsb;
}

static void load_and_launch(Job *job, void *context)
{
    Kernel *k = context;
    uint8_t code[sizeof k->insts];
    uint32_t size = 0;
    for (unsigned i = 0; i < k->count; i++)
        size += gen_encode(&gen_caps[device_of(k)->core], &k->insts[i], false, code + size);
    for (uint64_t bits = k->damage * 0x9e3779b97f4a7c15; bits >> 20; bits >>= 20)
        code[(bits >> 3 & 0x1ffff) % size] ^= (uint8_t)(1 << bits % 8);
    KernelArg arg = {"words", "uint*", ARG_POINTER, SPACE_GLOBAL};
    ZebinKernel kernel = {
        .info = {"test", "", &arg, 1, .lanes = 8, .local_bytes = 64},
        .code = {code, size},
        .num_regs = 128,
        .num_barriers = 1,
        .payload = {&(ZebinArg){ZEBIN_ARG_BY_POINTER, 0, 8, .mode = ZEBIN_MODE_STATELESS}, 1},
        .per_thread = {&(ZebinArg){ZEBIN_ARG_LOCAL_ID, 0, 32}, 1},
        .bindings = {&(ZebinBinding){0, 0}, 1},
        .scratch_bytes = {1024},
    };
    Zebin zebin = {.kernels = {&kernel, 1}};
    GenProgram *program = gen_sim_load(job, device_of(k), &zebin);
    size_t items = k->items ? k->items : 8;
    Launch launch = {
        1,
        {0},
        {items, 1, 1},
        {items, 1, 1},
        &(LaunchArg){.buffer = {{k->words, sizeof k->words - k->padding}, .padding = k->padding}}};
    k->status = gen_sim_launch(program, 0, &launch, &k->counts);
    strcpy(k->message, launch.message);
    gen_sim_unload(program);
}

static void run(Kernel *k)
{
    in_job(load_and_launch, k);
}

static void expect_success(Kernel *k)
{
    run(k);
    assert_string_equal(k->message, "");
}

static void expect_stop(Kernel *k, const char *words)
{
    run(k);
    if (!strstr(k->message, words))
        fail_msg("'%s' is not in '%s'", words, k->message);
    assert_int_equal(k->status, STATUS_BAD_INPUT);
}

static void lanes_part_and_meet_again(void **state)
{
    (void)state;
    Kernel k = {0};
    find_offsets(&k);
    test_id_below(&k, 3);
    branch(&k, GEN_IF, GEN_PRED_NORMAL, 3, 4);
    move(&k, dst(DATA, GEN_UD), number(7));
    branch(&k, GEN_ELSE, GEN_PRED_NONE, 2, 2);
    move(&k, dst(DATA, GEN_UD), src(IDS, GEN_UW));
    branch(&k, GEN_ENDIF, GEN_PRED_NONE, 1, 0);
    store(&k, 0);
    end(&k);
    expect_success(&k);
    assert_memory_equal(k.words, ((uint32_t[]){7, 7, 7, 3, 4, 5, 6, 7, 0}), 9 * 4);
    assert_int_equal(k.counts.instructions, 10);
    assert_int_equal(k.counts.sends, 2);
}

static void denormals_and_rounding_follow_cr0(void **state)
{
    (void)state;
    static const uint32_t cases[][4] = {
        /* cr0, x, y, x + y */
        {0x00, 1, 1, 0},
        {0x80, 1, 1, 2},
        {0x80, 0x3f800000, 0x30000000, 0x3f800000},
        {0x90, 0x3f800000, 0x30000000, 0x3f800001},
        {0xb0, 0x3f800000, 0xb0000000, 0x3f7fffff},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Kernel k = {0};
        GenInst *control =
            move(&k, gen_dst(GEN_ARF, GEN_ARF_CONTROL, 0, GEN_UD, 1), number(cases[i][0]));
        control->exec_size = 1;
        control->no_mask = true;
        control->options = GEN_OPT_SWITCH;
        find_offsets(&k);
        move(&k, dst(DATA, GEN_UD), number(cases[i][1]));
        emit(&k, GEN_ADD, dst(DATA, GEN_F), src(DATA, GEN_F), gen_imm(GEN_F, cases[i][2]));
        store(&k, 0);
        end(&k);
        expect_success(&k);
        assert_int_equal(k.words[7], cases[i][3]);
    }
}

static void addresses_stay_inside_their_memory(void **state)
{
    (void)state;
    static const struct {
        unsigned surface;
        int32_t shift;
        const char *words;
    } cases[] = {
        {0, 100,
         "work-item (7, 0, 0) writes 4 bytes at offset 128 of argument 'words', which has 128"},
        {0, -4, "work-item (0, 0, 0) writes 4 bytes at offset -4 of argument 'words'"},
        {0, 2, "needs 4-byte alignment"},
        {1, 0, "surface 1, where no buffer is bound"},
        {GEN_SURFACE_LOCAL, 40, "work-item (6, 0, 0) writes 4 bytes at offset 64 of local memory"},
        {GEN_SURFACE_STATELESS, 0, "outside every buffer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Kernel k = {0};
        find_offsets(&k);
        emit(&k, GEN_ADD, dst(OFFSETS, GEN_UD), src(OFFSETS, GEN_UD),
             number((uint32_t)cases[i].shift));
        store(&k, cases[i].surface);
        end(&k);
        expect_stop(&k, cases[i].words);
        assert_non_null(strstr(k.message, "in test at offset 0x20: sends (8|M0)"));
    }
}

static void padding_may_be_used_with_a_warning(void **state)
{
    (void)state;
    Kernel k = {.items = WORDS, .padding = 8};
    find_offsets(&k);
    move(&k, dst(DATA, GEN_UD), src(IDS, GEN_UW));
    store(&k, 0);
    end(&k);
    run(&k);
    assert_int_equal(k.status, STATUS_OK);
    assert_non_null(
        strstr(k.message, "warning: work-item (30, 0, 0) writes 4 bytes at offset 120"));
    assert_int_equal(k.words[31], 31);
    k.items++;
    expect_stop(&k, "work-item (32, 0, 0) writes 4 bytes at offset 128");
}

static void damaged_code_does_no_harm(void **state)
{
    (void)state;
    setenv("CRULLER_STEP_LIMIT", "1000", 1);
    unsigned outcomes[2] = {0};
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        Kernel k = {.items = WORDS, .damage = seed};
        find_offsets(&k);
        test_id_below(&k, 3);
        branch(&k, GEN_IF, GEN_PRED_NORMAL, 2, 2);
        send(&k, DATA, OFFSETS, 0, dwords(GEN_READ, 0));
        branch(&k, GEN_ENDIF, GEN_PRED_NONE, 1, 0);
        barrier(&k, src(0, GEN_UD));
        store(&k, 0);
        end(&k);
        run(&k);
        assert_in_range(k.status, STATUS_OK, STATUS_BAD_INPUT);
        outcomes[k.status]++;
        assert_memory_equal(k.before, (uint32_t[WORDS]){0}, sizeof k.before);
        assert_memory_equal(k.after, (uint32_t[WORDS]){0}, sizeof k.after);
    }
    assert_true(outcomes[STATUS_OK] > 100 && outcomes[STATUS_BAD_INPUT] > 100);
    unsetenv("CRULLER_STEP_LIMIT");
}

static uint64_t cycles_of_load_and_add(unsigned added)
{
    Kernel k = {0};
    find_offsets(&k);
    send(&k, DATA, OFFSETS, 0, dwords(GEN_READ, 0));
    emit(&k, GEN_ADD, dst(HEADER, GEN_UD), src(added, GEN_UD), number(1));
    end(&k);
    setenv("CRULLER_PROFILE", "/dev/null", 1);
    expect_success(&k);
    unsetenv("CRULLER_PROFILE");
    return k.counts.cycles;
}

static void the_cycle_model_stalls_only_for_what_is_needed(void **state)
{
    (void)state;
    /* The shift's 14, 3 to send, the add's 2, the move's 14 and 3 to end. */
    assert_int_equal(cycles_of_load_and_add(OFFSETS), 36);
    /* Instead of the 3 to send: 400 of latency, and a register each way. */
    assert_int_equal(cycles_of_load_and_add(DATA), 36 - 3 + 402);
}

static void other_host_memory_is_out_of_reach(void **state)
{
    (void)state;
    static uint32_t secret = 1;
    Kernel k = {0};
    move(&k, dst(OFFSETS, GEN_UQ), gen_imm(GEN_UQ, (uintptr_t)&secret));
    GenMessage message = dwords(GEN_WRITE, GEN_SURFACE_STATELESS);
    message.a64 = true;
    send(&k, 0, OFFSETS, DATA, message);
    end(&k);
    expect_stop(&k, "outside every buffer");
    assert_int_equal(secret, 1);

    k.insts[0].src[0] = gen_src(GEN_GRF, POINTER, 0, GEN_UQ, 0);
    expect_success(&k);
    assert_int_equal(k.words[0], 0xfdfdfdfd);
}

static void scratch_space_has_an_end_and_a_header(void **state)
{
    (void)state;
    GenMessage spill = {GEN_MSG_SCRATCH, GEN_WRITE, 8, .block_bytes = 64, .scratch_offset = 992};
    Kernel k = {0};
    send(&k, 0, 0, DATA, spill);
    end(&k);
    expect_stop(&k, "writes 64 bytes at offset 992 of scratch space, which has 1024 bytes");
    spill.scratch_offset = 0;
    k = (Kernel){0};
    send(&k, 0, HEADER, DATA, spill);
    end(&k);
    expect_stop(&k, "outside every buffer");
}

static void indirect_operands_stay_inside_the_registers(void **state)
{
    (void)state;
    Kernel k = {0};
    move(&k, gen_dst(GEN_ARF, GEN_ARF_ADDRESS, 0, GEN_UW, 1), gen_imm(GEN_UW, 4096))->exec_size = 1;
    move(&k, dst(DATA, GEN_UD), (GenOperand){GEN_GRF, GEN_UD, .width = 1, .indirect = true});
    end(&k);
    expect_stop(&k, "indirect address 4096, which is beyond the registers");
}

static void illegal_code_is_refused_before_it_runs(void **state)
{
    (void)state;
    Kernel k = {0};
    end(&k);
    move(&k, dst(DATA, GEN_UD), src(OFFSETS, GEN_UD))->exec_size = 32;
    expect_stop(&k, "in test at offset 0x20: mov (32|M0)");

    k = (Kernel){0};
    store(&k, 0);
    k.insts[0].send.src1_regs++;
    end(&k);
    expect_stop(&k, "length");

    k = (Kernel){0};
    branch(&k, GEN_JMPI, GEN_PRED_NONE, 50, 0);
    end(&k);
    expect_stop(&k, "a branch leads outside the code");

    k = (Kernel){0};
    find_offsets(&k);
    expect_stop(&k, "past the code");
}

static void lanes_are_never_stranded(void **state)
{
    (void)state;
    Kernel k = {0};
    test_id_below(&k, 3);
    branch(&k, GEN_GOTO, GEN_PRED_NORMAL, 3, 3);
    branch(&k, GEN_GOTO, GEN_PRED_NORMAL, 2, 3)->invert_predicate = true;
    find_offsets(&k);
    branch(&k, GEN_JOIN, GEN_PRED_NONE, 1, 0);
    branch(&k, GEN_JOIN, GEN_PRED_NONE, 1, 0);
    end(&k);
    expect_success(&k);
    k.insts[2].jip = k.insts[2].uip;
    expect_stop(&k, "follows a JIP past offset 0x40, where lanes 0xf8 wait");

    k = (Kernel){0};
    test_id_below(&k, 3);
    branch(&k, GEN_GOTO, GEN_PRED_NORMAL, 3, 3);
    end(&k);
    branch(&k, GEN_JOIN, GEN_PRED_NONE, 0, 0);
    expect_stop(&k, "ends while lanes 0xf8 wait");
}

static void a_jump_by_register_counts_in_the_core_s_units(void **state)
{
    (void)state;
    for (unsigned unit = 1; unit <= 8; unit *= 8) {
        Kernel k = {unit == 8 ? "ivb" : "hsw"};
        move(&k, dst(DATA, GEN_UD), number(GEN_INST_BYTES / unit));
        branch(&k, GEN_JMPI, GEN_PRED_NONE, 0, 0)->src[0] = gen_src(GEN_GRF, DATA, 0, GEN_D, 0);
        find_offsets(&k);
        end(&k);
        expect_success(&k);
        assert_int_equal(k.counts.instructions, k.count - 1);
    }
}

static void a_barrier_needs_every_thread(void **state)
{
    (void)state;
    Kernel k = {.items = 24};
    test_id_below(&k, 0);
    branch(&k, GEN_JMPI, GEN_PRED_NORMAL, 4, 0);
    barrier(&k, src(0, GEN_UD));
    end(&k);
    expect_success(&k);
    k.insts[0].src[1] = number(8);
    expect_stop(&k, "work-item (8, 0, 0) waits at a barrier that 1 of its group's 3 threads never");

    k = (Kernel){0};
    barrier(&k, number(0));
    end(&k);
    expect_stop(&k, "header");
}

static void an_endless_loop_meets_the_step_limit(void **state)
{
    (void)state;
    Kernel k = {0};
    find_offsets(&k);
    branch(&k, GEN_WHILE, GEN_PRED_NONE, -1, 0);
    end(&k);
    setenv("CRULLER_STEP_LIMIT", "100000", 1);
    expect_stop(&k, "is still running after 100000 instructions");
    unsetenv("CRULLER_STEP_LIMIT");
}

/* Returns how many annotations there are. The kernel must stop without any one of them. */
static unsigned remove_each_annotation(Kernel *k)
{
    unsigned removed = 0;
    expect_success(k);
    for (unsigned i = 0; i < k->count; i++) {
        Kernel no_distance = *k, no_token = *k;
        no_distance.insts[i].swsb.distance = no_token.insts[i].swsb.use = 0;
        no_token.insts[i].swsb.pipe = GEN_PIPE_OWN;
        if (k->insts[i].swsb.distance)
            expect_stop(&no_distance, "no SWSB wait"), removed++;
        if (k->insts[i].swsb.use)
            expect_stop(&no_token, "no SWSB"), removed++;
    }
    return removed;
}

static void each_swsb_annotation_is_needed(void **state)
{
    (void)state;
    Kernel k = {"tgllp", .words = {5}};
    find_offsets(&k);
    send(&k, DATA, OFFSETS, 0, dwords(GEN_READ, 0))->swsb = (GenSwsb){1, .use = GEN_TOKEN_SET, 1};
    emit(&k, GEN_ADD, dst(DATA, GEN_UD), src(DATA, GEN_UD), number(1))->swsb =
        (GenSwsb){.use = GEN_TOKEN_DST, 1};
    emit(&k, GEN_ADD, dst(DATA, GEN_UD), src(DATA, GEN_UD), number(1))->swsb.distance = 1;
    send(&k, 0, OFFSETS, DATA, dwords(GEN_WRITE, 0))->swsb = (GenSwsb){1, .use = GEN_TOKEN_SET, 2};
    move(&k, dst(DATA, GEN_UD), number(0))->swsb = (GenSwsb){.use = GEN_TOKEN_SRC, 2};
    end(&k);
    assert_int_equal(remove_each_annotation(&k), 8);
    assert_int_equal(k.words[0], 7);
}

static void pipes_wait_for_each_other(void **state)
{
    (void)state;
    static const char *const devices[] = {"dg2", "pvc", "bmg"};
    const GenSwsb after_float = {1, GEN_PIPE_FLOAT}, after_int = {1, GEN_PIPE_INT};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        Kernel k = {devices[i]};
        /* A read after a write, a write after a read, and a write after a write. */
        move(&k, dst(DATA, GEN_UD), number(1));
        move(&k, dst(HEADER, GEN_F), src(DATA, GEN_UD))->swsb = after_int;
        move(&k, dst(DATA, GEN_UD), number(2))->swsb = after_float;
        move(&k, dst(DATA, GEN_F), number(3))->swsb = after_int;
        /* The hardware orders only the first of those for a flag. */
        test_id_below(&k, 3);
        move(&k, dst(OFFSETS, GEN_F), number(4))->predicate = GEN_PRED_NORMAL;
        test_id_below(&k, 4);
        k.insts[k.count - 1].swsb = after_float;
        GenInst *compare = emit(&k, GEN_CMP, gen_dst(GEN_ARF, 0, 0, GEN_F, 1), src(POINTER, GEN_F),
                                gen_imm(GEN_F, 0));
        compare->condition = GEN_COND_LT;
        compare->swsb = after_int;
        end(&k);
        k.insts[k.count - 1].swsb.pipe = GEN_PIPE_ALL;
        setenv("CRULLER_DEBUG", "verify", 1);
        assert_int_equal(remove_each_annotation(&k), 6);
        unsetenv("CRULLER_DEBUG");
        compare->swsb = (GenSwsb){0};
        run(&k);
        assert_int_equal(k.status, STATUS_OK);
        assert_non_null(strstr(k.message, "writes a flag or an accumulator with no SWSB wait"));
    }
}

static void indirect_operands_wait_for_the_registers_that_they_reach(void **state)
{
    (void)state;
    const GenOperand from = {GEN_GRF, GEN_UD, .vstride = 1, .width = 1, .indirect = true},
                     to = {GEN_GRF, GEN_UD, .hstride = 1, .indirect = true};
    Kernel k = {"tgllp"};
    move(&k, gen_dst(GEN_ARF, GEN_ARF_ADDRESS, 0, GEN_UW, 1), gen_imm(GEN_UW, 32 * DATA))
        ->exec_size = 1;
    move(&k, dst(DATA, GEN_UD), number(1));
    move(&k, dst(HEADER, GEN_UD), from)->swsb.distance = 1;
    move(&k, to, number(2));
    move(&k, dst(OFFSETS, GEN_UD), src(DATA, GEN_UD))->swsb.distance = 1;
    end(&k);
    assert_int_equal(remove_each_annotation(&k), 3);
    k.insts[0].src[0] = gen_imm(GEN_UW, 32 * (DATA + 1));
    k.insts[2].swsb = (GenSwsb){0};
    expect_success(&k);
}

static void a_fused_thread_runs_blocks_that_no_lane_entered(void **state)
{
    (void)state;
    Kernel k = {"tgllp"};
    test_id_below(&k, 0);
    branch(&k, GEN_IF, GEN_PRED_NORMAL, 2, 2);
    GenInst *unmasked = send(&k, 0, OFFSETS, DATA, dwords(GEN_WRITE, 0));
    unmasked->no_mask = true;
    unmasked->swsb.use = GEN_TOKEN_SET;
    branch(&k, GEN_ENDIF, GEN_PRED_NONE, 1, 0);
    end(&k);
    expect_success(&k);
    setenv("CRULLER_DEBUG", "fused", 1);
    expect_stop(&k, "of argument 'words'");
    /* No partner would have come there, so a read does no harm. */
    k.count = 2;
    unmasked = send(&k, DATA, OFFSETS, 0, dwords(GEN_READ, 0));
    unmasked->no_mask = true;
    unmasked->swsb.use = GEN_TOKEN_SET;
    k.count = 6;
    expect_success(&k);
    unsetenv("CRULLER_DEBUG");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_part_and_meet_again),
        cmocka_unit_test(denormals_and_rounding_follow_cr0),
        cmocka_unit_test(addresses_stay_inside_their_memory),
        cmocka_unit_test(padding_may_be_used_with_a_warning),
        cmocka_unit_test(damaged_code_does_no_harm),
        cmocka_unit_test(the_cycle_model_stalls_only_for_what_is_needed),
        cmocka_unit_test(other_host_memory_is_out_of_reach),
        cmocka_unit_test(scratch_space_has_an_end_and_a_header),
        cmocka_unit_test(indirect_operands_stay_inside_the_registers),
        cmocka_unit_test(illegal_code_is_refused_before_it_runs),
        cmocka_unit_test(lanes_are_never_stranded),
        cmocka_unit_test(a_jump_by_register_counts_in_the_core_s_units),
        cmocka_unit_test(a_barrier_needs_every_thread),
        cmocka_unit_test(an_endless_loop_meets_the_step_limit),
        cmocka_unit_test(each_swsb_annotation_is_needed),
        cmocka_unit_test(pipes_wait_for_each_other),
        cmocka_unit_test(indirect_operands_wait_for_the_registers_that_they_reach),
        cmocka_unit_test(a_fused_thread_runs_blocks_that_no_lane_entered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
