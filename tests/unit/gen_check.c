/* A planted breach of each hardware rule. That real code passes is shown on IGC's binaries. */
#include "unit.h"

#include "gen_asm.h"

typedef struct Breach {
    const char *rule; /* a part of its text */
    GenCore core;
    GenInst inst;
} Breach;

/* clang-format off */
#define PLAIN(name, lanes, t, ...) \
    INST(name, lanes, OUT(10, t), SRCS(IN(20, t), IN(30, t), IN(40, t)), __VA_ARGS__)
#define MATH(f, lanes, t) PLAIN(MATH, lanes, t, .function = GEN_MATH_##f)
#define LENGTHS(sent, received) .desc = (sent) << 25 | (received) << 20
#define JUMP(name, lanes, ...) {.op = GEN_##name, .exec_size = lanes, __VA_ARGS__}
#define PER_ROW(address, t) REGION(0, address, GEN_VSTRIDE_PER_ROW, 1, 0, t, .indirect = true)
#define MOV(lanes, ...) INST(MOV, lanes, __VA_ARGS__)

static const Breach controls[] = {
    {"no such operation", GEN9, PLAIN(ROL, 8, UD)},
    {"no such operation", GEN11, PLAIN(LRP, 8, F)},
    {"no such operation", GEN9, {0}},
    {"execution size is a power", GEN9, PLAIN(ADD, 12, D)},
    {"first channel has no encoding", XE_HPC, PLAIN(ADD, 4, D, .channel = 4)},
    {"multiple of the execution size", GEN9, PLAIN(ADD, 16, D, .channel = 8)},
    {"start at a nibble", GEN7, PLAIN(ADD, 4, D, .channel = 4)},
    {"no such flag", GEN9, PLAIN(ADD, 8, D, .predicate = GEN_PRED_NORMAL, .flag = 4)},
    {"past the end of the flag", GEN9,
     PLAIN(CMP, 16, D, .condition = GEN_COND_EQ, .flag = 1, .channel = 16)},
    {"no such predicate", XE_HPC, PLAIN(ADD, 16, D, .predicate = GEN_PRED_ANY16H)},
    {"no such predicate", GEN9, PLAIN(ADD, 16, D, .predicate = GEN_PRED_ANY)},
    {"no such condition", GEN9, PLAIN(ADD, 8, D, .condition = 7)},
    {"scoreboard", XE_LP, PLAIN(ADD, 8, D, .swsb = {1, GEN_PIPE_INT})},
    {"scoreboard", XE_HPG, PLAIN(ADD, 8, D, .swsb = {1, GEN_PIPE_OWN, GEN_TOKEN_SRC, 3})},
    {"scoreboard", XE_HPG, PLAIN(ADD, 8, D, .swsb = {.use = GEN_TOKEN_DST, .token = 16})},
};

static const Breach sends_and_branches[] = {
    {"whole general registers", GEN9,
     INST(SEND, 8, DST(10, 4, 1, UD), SRCS(IN(20, UD)), .send = {LENGTHS(1, 1)})},
    {"message runs past", GEN9,
     INST(SEND, 8, OUT(126, UD), SRCS(IN(20, UD)), .send = {LENGTHS(1, 4)})},
    {"needs a payload", GEN9,
     INST(SEND, 8, OUT(10, UD), SRCS(IN(20, UD)), .send = {LENGTHS(0, 1)})},
    {"no second payload", GEN8, PLAIN(SEND, 8, UD, .send = {LENGTHS(1, 0), .src1_regs = 1})},
    {"a length and no register", GEN9,
     INST(SEND, 8, {0}, SRCS(IN(20, UD)), .send = {LENGTHS(1, 0), .src1_regs = 1})},
    {"a send has no condition", GEN9,
     PLAIN(SEND, 8, UD, .send = {LENGTHS(1, 0)}, .saturate = true)},
    {"payloads overlap", GEN9, PLAIN(SEND, 8, UD, .send = {LENGTHS(11, 0), .src1_regs = 1})},
    {"r112 or above", GEN9,
     INST(SEND, 8, {0}, SRCS(IN(111, UD)), .send = {LENGTHS(1, 0), .eot = true})},
    {"must not reach r127", GEN9,
     INST(SEND, 8, OUT(126, UD), SRCS(IN(126, UD)), .send = {LENGTHS(1, 2)})},
    {"transposed", XE_HPG,
     INST(SEND, 8, OUT(10, UD), SRCS(IN(20, UD)), .send = {0x0218c580, .sfid = GEN_SFID_UGM})},
    {"a branch has no condition", GEN9, JUMP(IF, 8, .condition = GEN_COND_EQ)},
    {"jmpi has one lane", GEN9, JUMP(JMPI, 1, .jip = 16)},
    {"else and endif", GEN9, JUMP(ELSE, 8, .predicate = GEN_PRED_NORMAL)},
    {"at most 16 lanes", GEN75, JUMP(IF, 32)},
    {"return address", GEN9, JUMP(CALL, 8, .dst = DST(10, 4, 1, D))},
    {"is not indirect", GEN9, JUMP(BRD, 8, SRCS(SRC(0, 0, 0, D, .indirect = true)))},
    {"lands inside", GEN9, JUMP(WHILE, 8, .jip = -20)},
    {"goes too far", GEN7, JUMP(IF, 8, .jip = 16, .uip = 1 << 18)},
};

static const Breach regions[] = {
    {"no such flag", GEN9, MOV(1, ARF_OUT(FLAG + 2, UW), SRCS(IMM(0, UW)))},
    {"no such address register", GEN7, MOV(16, ARF_OUT(ADDRESS, UW), SRCS(IN(20, UW)))},
    {"holds no bytes", GEN9, MOV(8, ARF_OUT(ACC, UB), SRCS(IN(20, UB)))},
    {"ten bits", GEN9, MOV(8, OUT(10, D), SRCS(SRC(0, 0, 1, D, .indirect = true, .offset = 512)))},
    {"aligned to its type", GEN9, MOV(4, OUT(10, D), SRCS(SRC(20, 2, 1, D)))},
    {"runs past the last register", GEN9, MOV(16, OUT(127, D), SRCS(IN(20, D)))},
    {"runs past the last register", XE_LP, MOV(8, OUT(10, D), SRCS(IN(200, D)))},
    {"width is a power of two up to", GEN9, MOV(4, OUT(10, D), SRCS(REGION(20, 0, 8, 8, 1, D)))},
    {"no horizontal stride", GEN9, MOV(8, OUT(10, D), SRCS(REGION(20, 0, 1, 1, 1, D)))},
    {"only an indirect region", GEN9,
     MOV(1, OUT(10, D), SRCS(REGION(20, 0, GEN_VSTRIDE_PER_ROW, 1, 0, D)))},
    {"single lane is <0;1,0>", GEN9, MOV(1, OUT(10, D), SRCS(IN(20, D)))},
    {"one row has the vertical stride", GEN9, MOV(8, OUT(10, D), SRCS(REGION(20, 0, 4, 8, 1, D)))},
    {"scalar's region", GEN9, MOV(8, OUT(10, D), SRCS(REGION(20, 0, 0, 4, 0, D)))},
    {"source is the null register", GEN9,
     INST(ADD, 8, OUT(10, D), SRCS(IN(20, D), ARF_IN(NULL, 1, D)))},
    {"can only be src0", GEN9, INST(ADD, 8, OUT(10, F), SRCS(IN(20, F), ARF_IN(ACC, 1, F)))},
    {"odd byte", XE_HPC, INST(ADD, 16, OUT(10, W), SRCS(IN(20, W), SRC(30, 1, 2, B)))},
    {"packed out of their lanes", XE2, MOV(8, DST(10, 2, 1, W), SRCS(SRC(20, 0, 2, W)))},
    {"not laid out as", XE_HPG, MOV(8, OUT(10, F), SRCS(IN(20, W)))},
    {"not laid out as", XE_HPC, INST(ADD, 4, OUT(10, Q), SRCS(IN(20, Q), SRC(30, 8, 1, Q)))},
    {"cannot have an address for each row", XE_HPG, MOV(8, OUT(10, F), SRCS(PER_ROW(0, F)))},
    {"destination is a register", GEN9, MOV(8, IMM(0, D), SRCS(IN(20, D)))},
    {"stride is not 0", GEN9, MOV(8, DST(10, 0, 0, D), SRCS(IN(20, D)))},
};

static const Breach sizes[] = {
    {"destination spans more", GEN9, PLAIN(ADD, 32, D)},
    {"destination spans more", GEN9, MOV(16, DST(10, 4, 1, D), SRCS(IN(20, W)))},
    {"destination spans more", XE_HPC, MOV(32, DST(10, 8, 1, Q), SRCS(IMM(0, Q)))},
    {"destination's stride has no", GEN9, MOV(4, DST(10, 0, 8, UB), SRCS(IN(20, UB)))},
    {"source spans more", GEN9, MOV(16, OUT(10, D), SRCS(SRC(20, 0, 2, D)))},
    {"source spans more", GEN9, MOV(16, OUT(10, D), SRCS(SRC(0, 0, 2, D, .indirect = true)))},
    {"source's stride has no", GEN9, MOV(4, OUT(10, D), SRCS(SRC(20, 0, 3, D)))},
    {"more address registers", GEN9, MOV(16, OUT(10, D), SRCS(PER_ROW(8, D)))},
    {"crosses from one register", GEN9, MOV(8, OUT(10, D), SRCS(REGION(20, 4, 8, 8, 1, D)))},
    {"even over the destination's two", GEN8, MOV(8, DST(10, 4, 1, D), SRCS(IN(20, D)))},
    {"even over the destination's two", GEN9,
     INST(MATH, 8, DST(10, 4, 1, F), SRCS(IN(20, F)), .function = GEN_MATH_INV)},
    {"even over the halves", GEN8, MOV(4, DST(10, 4, 1, D), SRCS(SRC(20, 0, 4, D)))},
    {"one register feeds", GEN75, MOV(16, OUT(10, D), SRCS(IN(20, B)))},
    {"from the same place", GEN75, MOV(16, OUT(10, D), SRCS(SRC(20, 4, 1, W)))},
    {"no execution mask", GEN75, PLAIN(ADD, 32, W)},
    {"wrong channels", GEN75, MOV(8, DST(10, 0, 2, D), SRCS(SRC(20, 0, 2, D)))},
    {"bfi1 and bfi2", GEN75, PLAIN(BFI1, 16, UD)},
    {"three-source instruction has at most 8", GEN7, PLAIN(MAD, 16, F)},
    {"compare of dwords", GEN7, PLAIN(CMP, 16, D, .condition = GEN_COND_EQ)},
    {"two lanes of dwords", GEN9, PLAIN(MAD, 2, F)},
    {"one register of integer dwords", GEN9, PLAIN(MACH, 16, D)},
    {"one register of integer dwords", GEN9, MOV(16, ARF_OUT(ACC, D), SRCS(IN(20, D)))},
    {"division has at most 8", GEN9, MATH(IQUOT, 16, D)},
    {"too many lanes", GEN9, MATH(SQRT, 16, HF)},
    {"32 lanes needs Align1", GEN9, PLAIN(MAD, 32, HF)},
    {"mixing :f and :hf", GEN9, INST(ADD, 16, OUT(10, F), SRCS(IN(20, F), IN(30, HF)))},
};

static const Breach types[] = {
    {"never a byte", GEN9, MOV(8, OUT(10, W), SRCS(IMM(1, B)))},
    {"only the last source", GEN9, INST(ADD, 8, OUT(10, D), SRCS(IMM(1, D), IN(20, D)))},
    {"no room for a 64-bit", GEN9, INST(ADD, 4, OUT(10, Q), SRCS(IN(20, Q), IMM(1, Q)))},
    {"vector immediate", GEN9, MOV(8, DST(10, 2, 1, W), SRCS(IMM(1, V)))},
    {"three-source immediate", GEN11,
     INST(MAD, 8, OUT(10, F), SRCS(IMM(0, F), REGION(20, 0, 8, 8, 1, F), IN(30, F)))},
    {"takes no source modifiers", GEN9,
     INST(CBIT, 8, OUT(10, UD), SRCS(SRC(20, 0, 1, UD, .negate = true)))},
    {"has no abs", GEN9, INST(NOT, 8, OUT(10, D), SRCS(SRC(20, 0, 1, D, .abs = true)))},
    {"no 64-bit integers", GEN11, PLAIN(ADD, 4, Q)},
    {"no doubles", XE_LP, PLAIN(ADD, 4, DF)},
    {"no halves", GEN75, PLAIN(ADD, 8, HF)},
    {"mix integers with floats", GEN9, INST(ADD, 8, OUT(10, F), SRCS(IN(20, F), IN(30, D)))},
    {"is for integers", GEN9, PLAIN(SHL, 8, F)},
    {"is for floats", GEN9, PLAIN(RNDD, 8, D)},
    {"mix doubles with other", GEN9, INST(ADD, 4, OUT(10, DF), SRCS(IN(20, DF), IN(30, F)))},
    {"nothing converts", GEN9, MOV(4, OUT(10, Q), SRCS(IN(20, B)))},
    {"nothing converts", GEN9, MOV(4, DST(10, 0, 4, HF), SRCS(IN(20, DF)))},
    {"strided by dwords", GEN9, MOV(8, OUT(10, HF), SRCS(IN(20, W)))},
    {"halves packed from floats", GEN9, MOV(4, DST(10, 8, 1, HF), SRCS(IN(20, F)))},
    {"stride of the execution type", GEN9, MOV(8, OUT(10, W), SRCS(IN(20, D)))},
    {"stride of the execution type", GEN9, PLAIN(ADD, 8, B)},
    {"alignment of the execution type", GEN9, MOV(4, DST(10, 2, 2, W), SRCS(IN(20, D)))},
};

#define PACKED(r, t) REGION(r, 0, 8, 8, 1, t)
static const Breach operations[] = {
    {"have one type", GEN9, INST(BFE, 8, OUT(10, D), SRCS(IN(20, D), IN(30, UD), IN(40, D)))},
    {"has no such type", GEN9, PLAIN(MAD, 8, D)},
    {"Align16 instruction are general", GEN9,
     INST(MAD, 8, ARF_OUT(ACC, F), SRCS(IN(20, F), IN(30, F), IN(40, F)))},
    {"Align16 destination", GEN9,
     INST(MAD, 4, DST(10, 4, 1, F), SRCS(IN(20, F), IN(30, F), IN(40, F)))},
    {"Align16 source", GEN9,
     INST(MAD, 8, OUT(10, F), SRCS(IN(20, F), SRC(30, 0, 2, F), IN(40, F)))},
    {"no indirect operands", GEN9,
     INST(MAD, 8, OUT(10, F), SRCS(IN(20, F), IN(30, F), SRC(0, 0, 1, F, .indirect = true)))},
    {"does not convert", XE_LP, INST(MAD, 8, OUT(10, F), SRCS(IN(20, D), IN(30, D), IN(40, D)))},
    {"this stride or offset", XE_LP,
     INST(MAD, 4, DST(10, 4, 1, F), SRCS(IN(20, F), IN(30, F), IN(40, F)))},
    {"only src1 can be the accumulator", GEN11,
     INST(MAD, 8, OUT(10, F), SRCS(ARF_IN(ACC, 0, F), PACKED(30, F), IN(40, F)))},
    {"three-source region", GEN11, PLAIN(MAD, 8, F)},
    {"no such math function", XE_LP, MATH(FDIV, 8, F)},
    {"no such math function", XE_HPG, MATH(IQUOT, 8, D)},
    {"math has no condition", GEN9,
     PLAIN(MATH, 8, F, .function = GEN_MATH_INV, .condition = GEN_COND_EQ)},
    {"has no such types", GEN9, MATH(SQRT, 4, DF)},
    {"math takes general", GEN75,
     INST(MATH, 8, OUT(10, F), SRCS(IN(20, F), IMM(0, F)), .function = GEN_MATH_POW)},
    {"division takes no source", GEN9,
     INST(MATH, 8, OUT(10, D), SRCS(IN(20, D), SRC(30, 0, 1, D, .negate = true)),
          .function = GEN_MATH_IREM)},
    {"cannot be multiplied", GEN9, PLAIN(MUL, 4, Q)},
    {"has the dword in src0", GEN9, INST(MUL, 8, OUT(10, D), SRCS(IN(20, W), IN(30, D)))},
    {"only by a word", GEN11, PLAIN(MUL, 8, D)},
    {"takes no modifier", XE_LP,
     INST(MUL, 8, OUT(10, D), SRCS(IN(20, D), SRC(30, 0, 1, W, .negate = true)))},
    {"needs a condition", GEN9, PLAIN(CMP, 8, D)},
    {"null with Switch", GEN7,
     INST(CMP, 8, ARF_OUT(NULL, D), SRCS(IN(20, D), IN(30, D)), .condition = GEN_COND_EQ)},
    {"sel has either", GEN9, PLAIN(SEL, 8, D)},
    {"csel has a condition", GEN9, PLAIN(CSEL, 8, F)},
    {"addc and subb", GEN9, PLAIN(ADDC, 8, D)},
    {"no such condition", XE_HPG, PLAIN(BFN, 8, UD, .condition = GEN_COND_NE)},
    {"no 64-bit form", GEN9, PLAIN(CBIT, 4, UQ)},
    {"no 64-bit form", GEN9, PLAIN(RNDD, 4, DF)},
};

/* The compiler avoids these, but the hardware takes them. */
static const Breach legal[] = {
    {NULL, GEN9, INST(OR, 8, OUT(26, Q), SRCS(SRC(22, 0, 1, Q), IN(19, UB)))},
    {NULL, GEN9, INST(CMP, 16, ARF_OUT(NULL, Q), SRCS(SRC(20, 0, 0, Q), SRC(30, 0, 0, Q)),
          .condition = GEN_COND_EQ)},
    {NULL, XE_HPC, MOV(32, OUT(10, Q), SRCS(SRC(20, 0, 2, D)))},
};
/* clang-format on */

static void expect_breaches(const Breach *breaches, size_t count)
{
    unsigned missed = 0;
    for (const Breach *b = breaches; b < breaches + count; b++) {
        const char *rule = gen_check(&gen_caps[b->core], &b->inst);
        if (b->rule ? rule && strstr(rule, b->rule) : !rule)
            continue;
        print_error("%s\n  expected: %s\n  reported: %s\n", listing_of(b->core, &b->inst, 1).text,
                    b->rule ? b->rule : "nothing", rule ? rule : "nothing");
        missed++;
    }
    assert_int_equal(missed, 0);
}

#define TEST_OF(table)                           \
    static void test_##table(void **state)       \
    {                                            \
        (void)state;                             \
        expect_breaches(table, COUNT_OF(table)); \
    }

TEST_OF(controls)
TEST_OF(sends_and_branches)
TEST_OF(regions)
TEST_OF(sizes)
TEST_OF(types)
TEST_OF(operations)
TEST_OF(legal)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_controls), cmocka_unit_test(test_sends_and_branches),
        cmocka_unit_test(test_regions),  cmocka_unit_test(test_sizes),
        cmocka_unit_test(test_types),    cmocka_unit_test(test_operations),
        cmocka_unit_test(test_legal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
