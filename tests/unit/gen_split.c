/* The legaliser: an example of each rule, and random instructions run before and after. */
#include "unit.h"

#include "gen_asm.h"
#include "isa/gen/region.h"
#include "isa/gen/split.h"

enum { TEMPORARY = 100 };

typedef struct Example {
    const char *rule;
    GenCore core;
    GenInst inst;
    const char *pieces;
    GenInst partner;
} Example;

/* clang-format off */
#define INDIRECT(address, v, t) REGION(0, address, v, 1, 0, t, .indirect = true)
static const Example examples[] = {
    {"a legal instruction gets a region with a compact form", GEN9,
     INST(ADD, 16, OUT(10, D), SRCS(IN(20, D), SRC(30, 4, 1, W))),
     "add (16|M0) r10.0<1>:d r20.0<8;8,1>:d r30.2<1;1,0>:w"},
    {"halve until no operand spans more than two registers", GEN9,
     INST(MOV, 32, OUT(10, Q), SRCS(IN(20, D))),
     "mov (8|M0) r10.0<1>:q r20.0<8;8,1>:d; "
     "mov (8|M8) r12.0<1>:q r21.0<8;8,1>:d; "
     "mov (8|M16) r14.0<1>:q r22.0<8;8,1>:d; "
     "mov (8|M24) r16.0<1>:q r23.0<8;8,1>:d"},
    {"scalars and immediates stay whole", GEN9,
     INST(ADD, 32, OUT(10, F), SRCS(SRC(20, 12, 0, F), IMM(0, F))),
     "add (16|M0) r10.0<1>:f r20.3<0;1,0>:f 0.0:f; "
     "add (16|M16) r12.0<1>:f r20.3<0;1,0>:f 0.0:f"},
    {"math's null source stays whole", GEN9,
     INST(MATH, 32, OUT(10, F), SRCS(IN(20, F)), .function = GEN_MATH_SQRT),
     "math.sqt (16|M0) r10.0<1>:f r20.0<8;8,1>:f; "
     "math.sqt (16|M16) r12.0<1>:f r22.0<8;8,1>:f"},
    {"predicates and conditions follow their channels", GEN9,
     INST(ADD, 32, OUT(10, D), SRCS(IN(20, D), IMM(1, W)), .no_mask = true, .flag = 2,
          .predicate = GEN_PRED_NORMAL, .condition = GEN_COND_GT),
     "(W&f1.0) add (16|M0) (gt)f1.0 r10.0<1>:d r20.0<8;8,1>:d 1:w; "
     "(W&f1.0) add (16|M16) (gt)f1.0 r12.0<1>:d r22.0<8;8,1>:d 1:w"},
    {"an unmasked instruction keeps its channel", GEN9,
     INST(MOV, 32, OUT(10, D), SRCS(IMM(0, W)), .no_mask = true),
     "(W) mov (16|M0) r10.0<1>:d 0:w; "
     "(W) mov (16|M0) r12.0<1>:d 0:w"},
    {"channels go down to nibbles", GEN9,
     INST(MOV, 8, OUT(10, DF), SRCS(SRC(20, 0, 2, DF)), .channel = 8),
     "mov (4|M8) r10.0<1>:df r20.0<2;1,0>:df; "
     "mov (4|M12) r11.0<1>:df r22.0<2;1,0>:df"},
    {"a wide compare with a null destination is split", GEN9,
     INST(CMP, 16, {0}, SRCS(SRC(20, 0, 0, Q), SRC(30, 0, 0, Q)), .condition = GEN_COND_LT),
     "cmp (8|M0) (lt)f0.0 null<1>:q r20.0<0;1,0>:q r30.0<0;1,0>:q; "
     "cmp (8|M8) (lt)f0.0 null<1>:q r20.0<0;1,0>:q r30.0<0;1,0>:q"},
    {"Gen7 compares dwords by quarters", GEN7,
     INST(CMP, 16, {0}, SRCS(IN(20, D), IMM(0, D)), .condition = GEN_COND_LT),
     "cmp (8|M0) (lt)f0.0 null<1>:d r20.0<8;8,1>:d 0:d {Switch}; "
     "cmp (8|M8) (lt)f0.0 null<1>:d r21.0<8;8,1>:d 0:d {Switch}"},
    {"packed 64-bit operands of 32 lanes may take four registers", XE_HPC,
     INST(ADD, 32, OUT(10, Q), SRCS(IN(20, Q), SRC(30, 4, 0, D))),
     "add (32|M0) r10.0<1>:q r20.0<1;1,0>:q r30.1<0;1,0>:d"},
    {"but not spaced", XE_HPC,
     INST(MOV, 32, DST(10, 0, 2, D), SRCS(IMM(0, D))),
     "mov (16|M0) r10.0<2>:d 0:d; "
     "mov (16|M16) r12.0<2>:d 0:d"},
    {"nor unaligned", XE_HPC,
     INST(MOV, 32, DST(10, 32, 1, Q), SRCS(IMM(0, D))),
     "mov (8|M0) r10.4<1>:q 0:d; "
     "mov (8|M8) r11.4<1>:q 0:d; "
     "mov (8|M16) r12.4<1>:q 0:d; "
     "mov (8|M24) r13.4<1>:q 0:d"},
    {"and a narrower source cancels that", XE_HPC,
     INST(MOV, 32, OUT(10, Q), SRCS(SRC(20, 0, 2, D))),
     "mov (16|M0) r10.0<1>:q r20.0<2;1,0>:d; "
     "mov (16|M16) r12.0<1>:q r22.0<2;1,0>:d"},
    {"a two-dimensional 64-bit region is moved as dwords", XE_HPC,
     INST(MOV, 16, OUT(10, Q), SRCS(REGION(20, 0, 4, 2, 1, Q))),
     "mov (8|M0) r10.0<2>:ud r20.0<8;2,2>:ud; "
     "mov (8|M8) r11.0<2>:ud r22.0<8;2,2>:ud; "
     "mov (8|M0) r10.1<2>:ud r20.1<8;2,2>:ud; "
     "mov (8|M8) r11.1<2>:ud r22.1<8;2,2>:ud"},
    {"and copied for other operations", XE_HPC,
     INST(ADD, 16, OUT(10, DF), SRCS(REGION(20, 0, 0, 2, 1, DF, .negate = true), IN(30, DF))),
     "mov (16|M0) r100.0<2>:ud r20.0<0;2,2>:ud; "
     "mov (16|M0) r100.1<2>:ud r20.1<0;2,2>:ud; "
     "add (16|M0) r10.0<1>:df -r100.0<1;1,0>:df r30.0<1;1,0>:df"},
    {"a float's source is laid out as the destination", XE_HPG,
     INST(MOV, 16, OUT(10, F), SRCS(IN(20, W))),
     "mov (16|M0) r100.0<2>:uw r20.0<1;1,0>:uw; "
     "mov (16|M0) r10.0<1>:f r100.0<2;1,0>:w"},
    {"a source that is the destination needs nothing", GEN9,
     INST(NOT, 32, OUT(10, D), SRCS(IN(10, D))),
     "not (16|M0) r10.0<1>:d r10.0<8;8,1>:d; "
     "not (16|M16) r12.0<1>:d r12.0<8;8,1>:d"},
    {"nor does one that only interleaves with it", GEN9,
     INST(MOV, 16, DST(10, 0, 2, D), SRCS(SRC(10, 4, 0, D))),
     "mov (8|M0) r10.0<2>:d r10.1<0;1,0>:d; "
     "mov (8|M8) r12.0<2>:d r10.1<0;1,0>:d"},
    {"widening in place goes backwards", GEN9,
     INST(MOV, 16, OUT(10, D), SRCS(IN(10, W))),
     "mov (8|M8) r11.0<1>:d r10.8<8;8,1>:w; "
     "mov (8|M0) r10.0<1>:d r10.0<8;8,1>:w"},
    {"the piece that overwrites a scalar goes last", GEN9,
     INST(MOV, 32, OUT(10, D), SRCS(SRC(11, 0, 0, D))),
     "mov (8|M0) r10.0<1>:d r11.0<0;1,0>:d; "
     "mov (8|M16) r12.0<1>:d r11.0<0;1,0>:d; "
     "mov (8|M24) r13.0<1>:d r11.0<0;1,0>:d; "
     "mov (8|M8) r11.0<1>:d r11.0<0;1,0>:d"},
    {"where no order will do, a source is copied", GEN9,
     INST(ADD, 16, OUT(10, D), SRCS(SRC(10, 0, 0, D), SRC(11, 0, 0, D))),
     "(W) mov (1|M0) r100.0<1>:ud r10.0<0;1,0>:ud; "
     "add (16|M0) r10.0<1>:d r100.0<0;1,0>:d r11.0<0;1,0>:d"},
    {"an indirect source is always copied", GEN9,
     INST(MOV, 32, OUT(10, D), SRCS(INDIRECT(2, 1, D))),
     "mov (16|M0) r100.0<1>:ud r[a0.2]<1;1,0>:ud; "
     "mov (16|M16) r102.0<1>:ud r[a0.2,64]<1;1,0>:ud; "
     "mov (16|M0) r10.0<1>:d r100.0<8;8,1>:d; "
     "mov (16|M16) r12.0<1>:d r102.0<8;8,1>:d"},
    {"and so is the source of an indirect destination", GEN9,
     INST(MOV, 32, {GEN_GRF, GEN_D, .hstride = 1, .indirect = true}, SRCS(IN(20, D))),
     "mov (16|M0) r100.0<1>:ud r20.0<8;8,1>:ud; "
     "mov (16|M16) r102.0<1>:ud r22.0<8;8,1>:ud; "
     "mov (16|M0) r[a0.0]<1>:d r100.0<8;8,1>:d; "
     "mov (16|M16) r[a0.0,64]<1>:d r102.0<8;8,1>:d"},
    {"an address for each row moves through a0", GEN9,
     INST(MOV, 16, OUT(10, Q), SRCS(INDIRECT(0, GEN_VSTRIDE_PER_ROW, Q))),
     "mov (8|M0) r100.0<1>:uq r[a0.0]<1,0>:uq; "
     "mov (8|M8) r102.0<1>:uq r[a0.8]<1,0>:uq; "
     "mov (8|M0) r10.0<1>:q r100.0<4;4,1>:q; "
     "mov (8|M8) r12.0<1>:q r102.0<4;4,1>:q"},
    {"addc stays with its carry", GEN9,
     INST(ADDC, 16, OUT(10, UD), SRCS(IN(20, UD), IN(30, UD)), .writes_acc = true),
     "addc (8|M0) r10.0<1>:ud r20.0<8;8,1>:ud r30.0<8;8,1>:ud {AccWrEn}; "
     "mov (8|M0) r40.0<1>:ud acc0.0<8;8,1>:ud; "
     "addc (8|M8) r11.0<1>:ud r21.0<8;8,1>:ud r31.0<8;8,1>:ud {AccWrEn}; "
     "mov (8|M8) r41.0<1>:ud acc0.0<8;8,1>:ud",
     INST(MOV, 16, OUT(40, UD), SRCS(ARF_IN(ACC, 1, UD)))},
    {"and subb with its borrow", GEN9,
     INST(SUBB, 16, OUT(10, UD), SRCS(IN(20, UD), IN(30, UD)), .writes_acc = true),
     "subb (8|M0) r10.0<1>:ud r20.0<8;8,1>:ud r30.0<8;8,1>:ud {AccWrEn}; "
     "mov (8|M0) r40.0<1>:ud acc0.0<8;8,1>:ud; "
     "subb (8|M8) r11.0<1>:ud r21.0<8;8,1>:ud r31.0<8;8,1>:ud {AccWrEn}; "
     "mov (8|M8) r41.0<1>:ud acc0.0<8;8,1>:ud",
     INST(MOV, 16, OUT(40, UD), SRCS(ARF_IN(ACC, 1, UD)))},
    {"Ivy Bridge multiplies its second quarter in the first accumulator", GEN7,
     INST(MUL, 16, ARF_OUT(ACC, D), SRCS(IN(20, D), IN(30, D))),
     "mul (8|M0) acc0.0<1>:d r20.0<8;8,1>:d r30.0<8;8,1>:d; "
     "mach (8|M0) r10.0<1>:d r20.0<8;8,1>:d r30.0<8;8,1>:d {AccWrEn}; "
     "(W) mul (8|M0) acc0.0<1>:d r21.0<8;8,1>:d r31.0<8;8,1>:d; "
     "(W) mach (8|M0) r100.0<1>:d r21.0<8;8,1>:d r31.0<8;8,1>:d {AccWrEn}; "
     "mov (8|M8) r11.0<1>:d r100.0<8;8,1>:d",
     INST(MACH, 16, OUT(10, D), SRCS(IN(20, D), IN(30, D)), .writes_acc = true)},
    {"a send is never split", GEN9,
     INST(SEND, 32, OUT(10, UD), SRCS(IN(20, UD)), .send = {0x08400000, .sfid = GEN_SFID_DATA1}),
     "send (32|M0) r10 r20 0xC 0x08400000"},
    {"nor is pln", GEN9, INST(PLN, 16, OUT(10, F), SRCS(SRC(20, 0, 0, F), IN(30, F))),
     "pln (16|M0) r10.0<1>:f r20.0<0;1,0>:f r30.0<1;1,0>:f"},
    {"nor is a branch", GEN9, {.op = GEN_WHILE, .exec_size = 32, .jip = -32},
     "while (32|M0) L_N32"},
};
/* clang-format on */

static void each_rule_gives_its_pieces(void **state)
{
    (void)state;
    unsigned wrong = 0;
    for (const Example *e = examples; e < examples + COUNT_OF(examples); e++) {
        const GenCaps *caps = &gen_caps[e->core];
        GenInst pieces[GEN_MAX_PIECES];
        unsigned count = e->partner.op
                             ? gen_split_pair(caps, &e->inst, &e->partner, TEMPORARY, pieces)
                             : gen_split(caps, &e->inst, TEMPORARY, pieces);
        for (unsigned i = 0; i < count; i++)
            assert_null(gen_check(caps, &pieces[i]));
        Listing listing = listing_of(e->core, pieces, count);
        if (strcmp(listing.text, e->pieces)) {
            print_error("%s:\n%s\n", e->rule, listing.text);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void a_missing_temporary_is_reported(void **state)
{
    (void)state;
    GenInst pieces[GEN_MAX_PIECES],
        inst = INST(ADD, 16, OUT(10, D), SRCS(SRC(10, 0, 0, D), SRC(11, 0, 0, D)));
    assert_int_equal(gen_split(&gen_caps[GEN9], &inst, GEN_NO_TEMPORARY, pieces), 0);
}

/* A model that follows where bytes go. An operation other than a raw move gives a hash of its
 * sources. */
typedef struct Machine {
    uint8_t bytes[TEMPORARY * 64];
    uint8_t temporary[28 * 64];
    uint32_t mask, flag;
} Machine;

static uint8_t *place_of(const GenCaps *caps, Machine *m, const GenOperand *operand)
{
    if (operand->reg >= TEMPORARY)
        return m->temporary + (operand->reg - TEMPORARY) * caps->reg_bytes + operand->subreg;
    return m->bytes + operand->reg * caps->reg_bytes + operand->subreg;
}

static uint64_t compute(const GenCaps *caps, Machine *m, const GenInst *inst, unsigned lane)
{
    uint64_t hash = 0;
    for (const GenOperand *src = inst->src; src < inst->src + gen_num_srcs(caps, inst); src++) {
        uint64_t value = src->imm;
        unsigned element = src->file == GEN_IMM ? 0
                                                : lane / src->width * src->vstride +
                                                      lane % src->width * src->hstride;
        if (src->file == GEN_GRF)
            memcpy(&value, place_of(caps, m, src) + element * gen_type_bytes(src->type),
                   gen_type_bytes(src->type));
        if (gen_is_raw_move(inst))
            return value;
        hash = (hash ^ hash >> 29 ^ value ^ src->negate) * 0x9e3779b97f4a7c15u + src->type;
    }
    return hash ^ hash >> 32;
}

/* The original reads all its sources first. The hardware writes a register before it reads for the
 * next. */
static void run(const GenCaps *caps, Machine *m, const GenInst *inst, bool as_hardware)
{
    unsigned step = gen_dst_step(&inst->dst);
    for (unsigned first = 0, end; first < inst->exec_size; first = end) {
        uint64_t results[32];
        unsigned reg = (inst->dst.subreg + first * step) / caps->reg_bytes;
        for (end = first; end < inst->exec_size; end++) {
            if (as_hardware && (inst->dst.subreg + end * step) / caps->reg_bytes != reg)
                break;
            results[end] = compute(caps, m, inst, end);
        }
        for (unsigned lane = first; lane < end; lane++) {
            uint32_t bit = 1u << (inst->channel + lane) % 32;
            if (!(inst->no_mask || m->mask & bit) || (inst->predicate && !(m->flag & bit)))
                continue;
            memcpy(place_of(caps, m, &inst->dst) + lane * step, &results[lane],
                   gen_type_bytes(inst->dst.type));
            if (inst->condition)
                m->flag = results[lane] & 1 ? m->flag | bit : m->flag & ~bit;
        }
    }
}

static GenOperand random_operand(const GenCaps *caps, uint64_t *seed, GenType type, unsigned stride)
{
    unsigned elements = caps->reg_bytes / gen_type_bytes(type);
    unsigned element = next_random(seed, 3) ? 0 : next_random(seed, elements);
    return gen_src(GEN_GRF, 10 + next_random(seed, 12), element * gen_type_bytes(type), type,
                   stride);
}

/* One that breaks no rule but those which splitting cures. */
static GenInst random_instruction(const GenCaps *caps, uint64_t *seed)
{
    static const uint8_t types[] = {GEN_W, GEN_D, GEN_F, GEN_DF, GEN_Q},
                         strides[] = {0, 1, 1, 1, 2, 4};
    GenType type = types[next_random(seed, caps->has_int64 ? 5 : caps->has_double ? 4 : 3)];
    GenInst inst = {.op = next_random(seed, 2) ? GEN_MOV : GEN_ADD,
                    .exec_size = (uint8_t)(4 << next_random(seed, 4)),
                    .no_mask = !next_random(seed, 3),
                    .predicate = !next_random(seed, 4),
                    .condition = !next_random(seed, 6)};
    inst.channel = (uint8_t)(next_random(seed, 32) & -MAX(inst.exec_size, 8));
    inst.dst = random_operand(caps, seed, type, 1);
    inst.dst = gen_dst(GEN_GRF, inst.dst.reg, inst.dst.subreg, type, next_random(seed, 4) ? 1 : 2);
    GenType narrower = type == GEN_Q ? GEN_D : type == GEN_D ? GEN_W : type;
    for (GenOperand *src = inst.src; src < inst.src + gen_num_srcs(caps, &inst); src++) {
        *src = random_operand(caps, seed, next_random(seed, 3) ? type : narrower,
                              strides[next_random(seed, 6)]);
        src->negate = !next_random(seed, 8);
        if (caps->has_native_simd32 && gen_packs_out_of_place(&inst, src))
            src->vstride = 1;
        if (!next_random(seed, 8) && !(caps->has_native_simd32 && type == GEN_W)) {
            src->width = (uint8_t)(2 << next_random(seed, 2));
            src->hstride = (uint8_t)next_random(seed, 3);
        }
    }
    return inst;
}

/* Only a mask can stand in the way, since it cannot be taken in pieces finer than a nibble. */
static bool splits_faithfully(GenCore core, const GenInst *inst, const Machine *start)
{
    const GenCaps *caps = &gen_caps[core];
    GenInst pieces[GEN_MAX_PIECES];
    unsigned count = gen_split(caps, inst, TEMPORARY, pieces);
    if (!count && gen_depends_on_channel(inst))
        return false;
    Machine expected = *start, actual = *start;
    run(caps, &expected, inst, false);
    const char *fault = count ? NULL : "there are no pieces";
    for (unsigned i = 0; i < count && !fault; i++) {
        fault = gen_check(caps, &pieces[i]);
        run(caps, &actual, &pieces[i], true);
    }
    if (!fault &&
        (memcmp(expected.bytes, actual.bytes, sizeof actual.bytes) || expected.flag != actual.flag))
        fault = "the result differs";
    if (fault)
        fail_msg("%s on core %d: %s\n%s", fault, core, listing_of(core, inst, 1).text,
                 listing_of(core, pieces, count).text);
    return true;
}

static void random_instructions_stay_the_same_and_become_legal(void **state)
{
    (void)state;
    enum { TRIALS = 20000 };
    uint64_t seed = 1;
    Machine start;
    for (size_t i = 0; i < sizeof start; i++)
        ((uint8_t *)&start)[i] = (uint8_t)next_random(&seed, 256);
    for (GenCore core = 0; core < GEN_NUM_CORES; core++) {
        unsigned split = 0;
        for (unsigned trial = 0; trial < TRIALS; trial++) {
            GenInst inst = random_instruction(&gen_caps[core], &seed);
            start.mask = next_random(&seed, UINT32_MAX);
            split += splits_faithfully(core, &inst, &start);
        }
        assert_in_range(split, TRIALS / 2, TRIALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_gives_its_pieces),
        cmocka_unit_test(a_missing_temporary_is_reported),
        cmocka_unit_test(random_instructions_stay_the_same_and_become_legal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
