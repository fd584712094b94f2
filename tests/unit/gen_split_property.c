/* Random instructions, once split, are legal and compute what they did before. The simulator runs
 * the whole instruction, which no hardware could, and then the encoded pieces. */
#include "unit.h"

#include "isa/gen/split.h"
#include "sim/gen/thread.h"

enum { TRIALS = 4000, OPERAND_REGS = 40, TEMPORARY = 80 };

typedef struct Trial {
    const GenCaps *caps;
    uint64_t seed;
    bool is_tidy; /* operands start registers and are not far spread, as a compiler has them */
    unsigned num_split;
} Trial;

static uint32_t random_below(Trial *trial, uint64_t limit)
{
    trial->seed = trial->seed * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((trial->seed >> 32) % limit);
}

#define PICK(trial, ...) \
    ((const unsigned[]){ \
        __VA_ARGS__})[random_below(trial, COUNT_OF(((const unsigned[]){__VA_ARGS__})))]

static GenType random_type(Trial *trial, bool is_float)
{
    if (is_float)
        return trial->caps->has_double ? PICK(trial, GEN_F, GEN_DF) : GEN_F;
    GenType type = PICK(trial, GEN_W, GEN_UW, GEN_D, GEN_UD, GEN_D, GEN_UD, GEN_Q, GEN_UQ);
    return gen_type_bytes(type) == 8 && !trial->caps->has_int64 ? GEN_D : type;
}

/* Operands crowd into a few registers, so that they often overlap. */
static GenOperand random_operand(Trial *trial, GenType type, unsigned stride, bool is_aligned)
{
    unsigned elements = trial->caps->reg_bytes / gen_type_bytes(type);
    unsigned element = stride && (is_aligned || trial->is_tidy || random_below(trial, 3))
                           ? 0
                           : random_below(trial, elements);
    return gen_src(GEN_GRF, 2 + random_below(trial, 10), element * gen_type_bytes(type), type,
                   stride);
}

/* Keeps to "What splitting cannot cure" in split.h. */
static GenInst random_instruction(Trial *trial)
{
    GenInst inst = {.op = (uint8_t)PICK(trial, GEN_MOV, GEN_MOV, GEN_ADD, GEN_SEL, GEN_CMP, GEN_XOR,
                                        GEN_SHL, GEN_MAD),
                    .exec_size = (uint8_t)PICK(trial, 1, 4, 8, 16, 16, 32, 32),
                    .no_mask = !random_below(trial, 4),
                    .flag = (uint8_t)(2 * random_below(trial, 2))};
    if (inst.exec_size >= 8)
        inst.channel = (uint8_t)(random_below(trial, 32 / inst.exec_size) * inst.exec_size);
    bool is_ternary = inst.op == GEN_MAD;
    bool is_float =
        is_ternary || (!gen_has_trait(&inst, GEN_TRAIT_INTEGER) && random_below(trial, 2));
    GenType type = random_type(trial, is_float);
    bool is_aligned =
        is_ternary || (trial->caps->has_aligned_regions && (is_float || gen_type_bytes(type) != 4));
    unsigned stride =
        is_ternary || trial->is_tidy || gen_type_bytes(type) == 8 ? 1 : PICK(trial, 1, 1, 2);
    GenOperand place = random_operand(trial, type, stride, is_aligned);
    inst.dst = gen_dst(GEN_GRF, place.reg, place.subreg, type, stride);

    for (unsigned i = 0; i < gen_ops[inst.op].num_srcs; i++) {
        GenType narrower = is_float || is_aligned ? type : random_type(trial, false);
        GenType own = gen_type_bytes(narrower) < gen_type_bytes(type) ? narrower : type;
        inst.src[i] = random_operand(trial, own,
                                     is_aligned || (trial->is_tidy && gen_type_bytes(own) == 8)
                                         ? PICK(trial, 0, stride, stride)
                                     : trial->is_tidy ? PICK(trial, 0, 1, 1, 2)
                                                      : PICK(trial, 0, 1, 1, 1, 2, 2, 4),
                                     is_aligned);
        inst.src[i].negate = !random_below(trial, 6) && inst.op != GEN_SHL;
    }
    if (inst.op == GEN_SEL || !random_below(trial, 3)) {
        inst.predicate = GEN_PRED_NORMAL;
        inst.invert_predicate = random_below(trial, 2);
    }
    if (inst.op == GEN_CMP || (inst.op == GEN_ADD && !random_below(trial, 3)))
        inst.condition = (uint8_t)(GEN_COND_EQ + random_below(trial, 6));
    if (inst.op == GEN_CMP && random_below(trial, 2))
        inst.dst.file = GEN_ARF, inst.dst.reg = GEN_ARF_NULL, inst.dst.subreg = 0;
    return inst;
}

static void run(Job *job, Code *code, Thread *t)
{
    code_bind(job, code);
    t->group = &(Group){.code = code};
    for (const Step *step = code->insts.data->steps; step != VEC_LAST(code->insts).steps;)
        step = step->run(t, step);
}

static void randomise(Trial *trial, Thread *t)
{
    /* No NaN, whose bits may depend on the order of a host instruction's operands. */
    for (unsigned i = 0; i < OPERAND_REGS * 64; i++)
        t->file[FILE_GRF + i] = (uint8_t)(random_below(trial, 256) & ~0x20u);
    for (unsigned i = 0; i < 8; i++)
        t->file[arf_offset(GEN_ARF_FLAG) + i] = (uint8_t)random_below(trial, 256);
    t->masks[MASK_ALL] = UINT32_MAX;
    t->masks[MASK_ACTIVE] = random_below(trial, 2) ? UINT32_MAX : random_below(trial, 1ull << 32);
    t->control = CONTROL_FLOAT_DENORMALS | CONTROL_DOUBLE_DENORMALS;
}

static void try_one(Job *job, void *context)
{
    static Thread whole_thread, split_thread;
    Trial *trial = context;
    const GenCaps *caps = trial->caps;
    Code whole = {caps, model_of(caps->core), "the test", 128u * caps->reg_bytes}, split = whole;
    trial->is_tidy = random_below(trial, 2);
    GenInst inst = random_instruction(trial), pieces[GEN_MAX_PIECES];
    VEC_PUSH(&job->arena, whole.insts, (Inst){.gen = inst});
    VEC_PUSH(&job->arena, whole.insts, (Inst){.address = GEN_INST_BYTES, .gen.exec_size = 1});
    buffer_puts(&job->log, "splitting ");
    gen_print(&job->log, caps, &inst, 0);
    buffer_putc(&job->log, '\n');

    unsigned count = gen_split(caps, &inst, TEMPORARY, pieces), size = 0;
    /* Masks cannot be cut as finely as the wildest regions need. */
    if (!count && !trial->is_tidy && (!inst.no_mask || inst.predicate || inst.condition))
        return;
    CHECK(job, count > 0);
    trial->num_split += count > 1;
    uint8_t bytes[GEN_MAX_PIECES * GEN_INST_BYTES];
    for (unsigned i = 0; i < count; i++) {
        if (gen_check(caps, &pieces[i]))
            code_fail(job, &split, &(Inst){.gen = pieces[i]}, gen_check(caps, &pieces[i]));
        size += gen_encode(caps, &pieces[i], true, bytes + size);
    }
    code_decode(job, &split, bytes, size, 0);

    randomise(trial, &whole_thread);
    split_thread = whole_thread;
    run(job, &whole, &whole_thread);
    run(job, &split, &split_thread);
    size_t flags = arf_offset(GEN_ARF_FLAG);
    CHECK(job, !memcmp(whole_thread.file, split_thread.file, TEMPORARY * caps->reg_bytes));
    CHECK(job, !memcmp(whole_thread.file + flags, split_thread.file + flags, 8));
}

static void pieces_are_legal_and_compute_the_same(void **state)
{
    (void)state;
    for (GenCore core = 0; core < GEN_NUM_CORES; core++) {
        Trial trial = {&gen_caps[core], .seed = core};
        for (unsigned i = 0; i < TRIALS; i++) {
            Job job;
            job_init(&job);
            if (job_run(&job, try_one, &trial) != STATUS_OK)
                fail_msg("core %u, trial %u: %s", core, i, buffer_text(&job.log));
            job_free(&job);
        }
        assert_true(trial.num_split > TRIALS / 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pieces_are_legal_and_compute_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
