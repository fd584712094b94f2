/* TeraScale: the control-flow words, planted breaches of each rule, refusals and bad binaries. */
#include "support/in_job.h"

#include "compiler/compiler.h"
#include "sim/r600/sim.h"

enum { WORK_ITEMS = 64 };

static void branches_have_llcs_words(void **state)
{
    (void)state;
    static const struct {
        R600Cf cf;
        uint32_t words[2];
    } rows[] = {
        {{CF_LOOP_START_DX10}, {0x83000000, 0x81800000}},
        {{CF_JUMP, .pop_count = 1}, {0x85000001, 0x82800001}},
        {{CF_ELSE, .pop_count = 1}, {0x86800001, 0x83400001}},
        {{CF_POP, .pop_count = 1}, {0x87000001, 0x83800001}},
        {{CF_LOOP_BREAK}, {0x84800000, 0x82400000}},
        {{CF_END_LOOP}, {0x82800000, 0x81400000}},
        {{CF_CALL_FS}, {0x89800000, 0x84c00000}},
        {{CF_TEX, .count = 9}, {0x80880400, 0x80402400}},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        R600Cf cf = rows[i / 2].cf;
        cf.address = 77;
        cf.barrier = true;
        assert_int_equal(r600_encode_cf(r600_find_chip(i % 2 ? "cypress" : "rv710"), cf),
                         (uint64_t)rows[i / 2].words[i % 2] << 32 | 77);
    }
}

/* Every bit outside the opcode belongs to a field and comes back, or is reserved and refused. */
static void every_field_of_a_flow_word_survives(void **state)
{
    (void)state;
    static const struct {
        const char *chip;
        uint64_t opcode, reserved;
    } layouts[] = {
        {"r600", 0x3f80000000000000, 0x0010000000000000},
        {"rv770", 0x3f80000000000000, 0x0010000000000000},
        {"cypress", 0x3fc0000000000000, 0x000f0000f8000000},
        {"cayman", 0x3fc0000000000000, 0x402f0000f8000000},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const R600Chip *chip = r600_find_chip(layouts[i].chip);
        EACH_BIT (bit, ~layouts[i].opcode) {
            uint64_t word = r600_encode_cf(chip, (R600Cf){CF_CALL_FS}) | UINT64_C(1) << bit;
            R600Cf cf;
            bool is_known = r600_decode_cf(chip, word, &cf);
            assert_int_equal(is_known, !(layouts[i].reserved >> bit & 1));
            assert_true(!is_known || (cf.op == CF_CALL_FS && r600_encode_cf(chip, cf) == word));
        }
    }
}

/* Rules */

#define GPR(number, channel) \
    {                        \
        number, channel      \
    }
#define CONSTANT(number)         \
    {                            \
        SRC_CONSTANTS + (number) \
    }

typedef struct Breach {
    const char *chip, *complaint;
    R600Bundle bundle;
} Breach;

static const Breach breaches[] = {
    {"cypress", NULL, {{{ALU_ADD, .src = {GPR(1, 0), GPR(2, 0)}}}, 1}},
    {"cypress",
     "no read port",
     {{{ALU_MOV, .src = {GPR(1, 0)}}, {ALU_MOV, .src = {GPR(2, 0)}, .channel = 1}}, 3}},
    {"cypress",
     "no read port",
     {{[SLOT_T] = {ALU_MULLO_INT, .src = {GPR(1, 0), {SRC_ONE}}, .bank_swizzle = 4}}, 16}},
    {"cypress",
     "no read port",
     {{[SLOT_T] = {ALU_MULADD, .src = {{SRC_ONE}, {SRC_ONE}, GPR(1, 0)}}}, 16}},
    {"rv770",
     "too many constants",
     {{{ALU_MULADD, .src = {CONSTANT(0), CONSTANT(1), CONSTANT(2)}}}, 1}},
    {"r600", NULL, {{{ALU_MULADD, .src = {CONSTANT(0), CONSTANT(1), CONSTANT(2)}}}, 1}},
    {"cypress", "not locked", {{{ALU_MOV, .src = {CONSTANT(16)}}}, 1}},
    {"cypress", "no such result", {{{ALU_MOV, .src = {{SRC_PV}}}}, 1}},
    {"cypress", "beyond those", {{{ALU_MOV, .gpr = 9, .writes = true}}, 1}},
    {"cypress", "in the t slot", {{{ALU_MOV}, [SLOT_T] = {ALU_BCNT_INT}}, 17}},
    {"cypress",
     "one channel",
     {{{ALU_MOV, .writes = true}, [SLOT_T] = {ALU_SIN, .writes = true}}, 17}},
    {"cypress", "two predicate", {{{ALU_LDS_WRITE}, {ALU_PRED_SETE, .channel = 1}}, 3}},
    {"cypress", "while empty", {{{ALU_MOV, .src = {{SRC_QUEUE_POP}}}}, 1}},
    {"cypress", "leaves results", {{{ALU_LDS_READ_RET}}, 1}},
    {"cedar", "lacks the operation", {{{ALU_FMA}}, 1}},
    {"rv770", "lacks the operation", {{{ALU_BFI_INT}}, 1}},
    {"cayman", "not repeated", {{{ALU_MULLO_INT}}, 1}},
};

static void check_breaches(Job *job, void *context)
{
    (void)context;
    for (const Breach *breach = breaches; breach < breaches + COUNT_OF(breaches); breach++) {
        R600Code code = {r600_find_chip(breach->chip)};
        VEC_PUSH(&job->arena, code.cf, {CF_ALU, .locks = {{.lines = 1}}, .length = 1});
        VEC_PUSH(&job->arena, code.bundles, breach->bundle);
        R600Verdict verdict = r600_check(&job->arena, &code, (R600Limits){4});
        const char *error = verdict.error ?: verdict.deviation;
        if (breach->complaint ? !error || !strstr(error, breach->complaint) : error != NULL)
            fail_msg("row %td: %s", breach - breaches, error ?: "accepted");
    }
}

static void breaches_are_caught(void **state)
{
    (void)state;
    in_job(check_breaches, NULL);
}

/* Whole kernels */

static const char reader[] = "kernel void k(global int *p, global int *q) {\n"
                             "    int i = get_global_id(0);\n"
                             "    for (int k = 0; k < p[i]; k++)\n"
                             "        if (k & 1) for (int j = 0; j < k; j++) q[i] += p[i];\n"
                             "}\n";

static Bytes compile(Job *job, const char *chip, const char *text)
{
    SourceText source = {"k.cl", text, strlen(text)};
    BuildOptions options = {0};
    return compiler_build(job, &(CompileRequest){target_find(chip), &options, source});
}

static Launch run(Job *job, R600Object *object, Status expected, int size)
{
    static int p[WORK_ITEMS], q[WORK_ITEMS];
    for (int i = 0; i < WORK_ITEMS; i++)
        p[i] = 4, q[i] = 0;
    LaunchArg buffers[] = {{.buffer = {{p, sizeof p}}}, {.buffer = {{q, size * sizeof *q}}}};
    UntypedArg untyped[3] = {{8, ARG_POINTER, SPACE_GLOBAL, buffers[0]},
                             {8, ARG_POINTER, SPACE_GLOBAL, buffers[1]}};
    LaunchArg values[] = {{untyped}, {untyped + 1}, {untyped + 2}};
    Launch launch = {1,
                     {0},
                     {WORK_ITEMS, 1, 1},
                     {WORK_ITEMS, 1, 1},
                     .args = object->is_foreign ? values : buffers};
    assert_int_equal(r600_sim_launch(r600_sim_load(job, object), 0, &launch), expected);
    if (expected == STATUS_OK)
        assert_int_equal(q[WORK_ITEMS - 1], 16);
    return launch;
}

static void replace_cf(Job *job, R600Object *object, R600CfOp from, R600CfOp to)
{
    R600Code code = r600_kernel_code(job, object, object->kernels.data);
    VEC_EACH (cf, code.cf)
        cf->op = cf->op == from ? (uint8_t)to : cf->op;
    object->text.len = 0;
    r600_encode(&code, &object->text);
}

/* LLVM's known deviations are errors only in Cruller's own code. */
static void expect_deviation(Job *job, R600Object *object, const char *complaint)
{
    assert_non_null(strstr(run(job, object, STATUS_BAD_INPUT, WORK_ITEMS).message, complaint));
    object->is_foreign = true;
    Launch launch = run(job, object, STATUS_OK, WORK_ITEMS);
    assert_true(starts_with(launch.message, "warning: ") && strstr(launch.message, complaint));
}

static void check_strictness(Job *job, void *context)
{
    (void)context;
    Bytes binary = compile(job, "cedar", reader);
    R600Object *object = r600_elf_read(job, binary.data, binary.size);
    assert_string_equal(run(job, object, STATUS_OK, WORK_ITEMS).message, "");
    assert_non_null(strstr(run(job, object, STATUS_BAD_INPUT, 60).message,
                           "(60, 0, 0) reads 4 bytes at offset 240 of argument 'q'"));
    object->kernels.data->limits.stack_entries--;
    expect_deviation(job, object, "stack is deeper");
    object = r600_elf_read(job, binary.data, binary.size);
    replace_cf(job, object, CF_WAIT_ACK, CF_NOP);
    expect_deviation(job, object, "no WAIT_ACK");

    binary = compile(job, "cypress", reader);
    object = r600_elf_read(job, binary.data, binary.size);
    R600Code code = r600_kernel_code(job, object, object->kernels.data);
    code.chip = r600_find_chip("cayman");
    assert_non_null(
        strstr(r600_check(&job->arena, &code, (R600Limits){100, 100}).deviation, "unsafe"));
}

static void the_simulator_is_strict(void **state)
{
    (void)state;
    in_job(check_strictness, NULL);
}

typedef struct Refusal {
    const char *chip, *statement, *message;
} Refusal;

static void compile_refusal(Job *job, void *context)
{
    const Refusal *refusal = context;
    compile(job, refusal->chip,
            arena_printf(&job->arena,
                         "kernel void k(global int *p, global int *q, local int *l, "
                         "read_only image2d_t image) {\nint i = get_global_id(0);\n%s\n}",
                         refusal->statement));
}

static void refusals_name_the_construct_and_a_chip(void **state)
{
    (void)state;
    static const Refusal refusals[] = {
        {"rv770", "atomic_inc(p);", "an atomic operation; the first chip with that is cedar"},
        {"rv770", "p[0] = i; barrier(CLK_GLOBAL_MEM_FENCE); q[i] = p[0];", "a barrier; the first"},
        {"rv770", "p[i] = l[i];", "local memory; the first chip with that is cedar"},
        {"rv770", "((global char *)p)[i] = 1;", "less than 4 aligned bytes; the first"},
        {"rv770", "printf(\"%d\", i);", "printf; the first"},
        {"rv770", "p[i] = get_image_width(image);", "an image function; the first"},
        {"r600", "p[i + 1] = 0;", "of a buffer; the first chip with that is rv710"},
        {"r600", "p[i] = 1; if (i > 3) q[i] = 2;", "different conditions; the first"},
        {"r600", "p[i] = 1; q[i] = p[q[0]];", "may have stored; the first"},
    };
    for (const Refusal *it = refusals; it < refusals + COUNT_OF(refusals); it++) {
        Job job;
        job_init(&job);
        assert_int_equal(job_run(&job, compile_refusal, (void *)it), STATUS_BAD_INPUT);
        if (!starts_with(buffer_text(&job.log), "k.cl:3: ") || !strstr(job.log.data, it->message))
            fail_msg("%s: %s", it->statement, job.log.data);
        job_free(&job);
    }
}

static void load_binary(Job *job, void *context)
{
    const Bytes *binary = context;
    if (r600_elf_matches(binary->data, binary->size))
        r600_sim_load(job, r600_elf_read(job, binary->data, binary->size));
}

static void check_damage(Job *job, void *context)
{
    (void)context;
    Bytes binary = compile(job, "cypress", reader);
    uint8_t *bytes = (uint8_t *)binary.data;
    unsigned refused = 0;
    for (size_t i = 0; i < 2 * binary.size; i++) {
        uint8_t flip = i % 2 ? 0xff : 0x10;
        Job attempt;
        job_init(&attempt);
        bytes[i / 2] ^= flip;
        Status status = job_run(&attempt, load_binary, &binary);
        bytes[i / 2] ^= flip;
        assert_true(status == STATUS_OK || status == STATUS_BAD_INPUT);
        refused += status == STATUS_BAD_INPUT;
        job_free(&attempt);
    }
    assert_true(refused > 100);
}

static void a_damaged_binary_loads_or_is_refused(void **state)
{
    (void)state;
    in_job(check_damage, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_have_llcs_words),
        cmocka_unit_test(every_field_of_a_flow_word_survives),
        cmocka_unit_test(breaches_are_caught),
        cmocka_unit_test(the_simulator_is_strict),
        cmocka_unit_test(refusals_name_the_construct_and_a_chip),
        cmocka_unit_test(a_damaged_binary_loads_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
