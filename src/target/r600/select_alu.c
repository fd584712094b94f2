/* Selects arithmetic, comparisons and conversions. */
#include <math.h>

#include "target/r600/select.h"

#define SIGN_BIT UINT32_C(0x80000000)

static bool get_const(const Selector *s, Value v, uint32_t *bits)
{
    *bits = inst_of(s, v)->args[0];
    return inst_of(s, v)->op == IR_CONST;
}

static bool is_zero(const Selector *s, Value v)
{
    uint32_t bits;
    return get_const(s, v, &bits) && !bits;
}

/* Whether it is this operation, with a constant second operand. */
static bool matches(const Selector *s, Value v, IrOp op, uint32_t *constant)
{
    return inst_of(s, v)->op == op && get_const(s, inst_of(s, v)->args[1], constant);
}

static bool same_src(Src a, Src b)
{
    return a.kind == b.kind && a.value == b.value;
}

static bool is_clean(const Selector *s, Value v)
{
    return same_src(src_of(s, v), extended(s, v, false));
}

/* Floats */

static Src negated(Src src)
{
    src.negate = !src.negate;
    return src;
}

/* Operations with three sources cannot take an absolute value. */
static Src float_src(const Selector *s, Value v, bool takes_absolute)
{
    const IrInst *inst = inst_of(s, v);
    bool negate = inst->op == IR_FNEG;
    v = negate ? inst->args[0] : v;
    bool absolute = takes_absolute && inst_of(s, v)->op == IR_FABS;
    Src src = src_of(s, absolute ? inst_of(s, v)->args[0] : v);
    src.negate = negate;
    src.absolute = absolute;
    if (src.kind == FROM_IMMEDIATE &&
        (src.value == float_bits(-1) || src.value == float_bits(-0.5f))) {
        src.value ^= SIGN_BIT;
        src.negate ^= !absolute;
    }
    return src;
}

static Src immf(double x)
{
    return imm(float_bits((float)x));
}

/* SIN and COS take one turn, from -pi on R600 and from -0.5 later. */
static Src reduced_angle(Selector *s, Value x)
{
    Src turns = r600_alu(s, ALU_MULADD_IEEE, float_src(s, x, false), immf(0.5 / M_PI), immf(0.5));
    turns = unary(s, ALU_FRACT, turns);
    return s->f->chip->generation == R600
               ? r600_alu(s, ALU_MULADD_IEEE, turns, immf(2 * M_PI), immf(-M_PI))
               : binary(s, ALU_ADD, turns, negated(immf(0.5)));
}

static Src select_float(Selector *s, Value v)
{
    static const uint8_t ops[IR_NUM_OPS] = {
        [IR_FADD] = ALU_ADD,         [IR_FSUB] = ALU_ADD,
        [IR_FMUL] = ALU_MUL_IEEE,    [IR_FMA] = ALU_FMA,
        [IR_FMAD] = ALU_MULADD_IEEE, [IR_FSQRT] = ALU_SQRT_IEEE,
        [IR_FMIN] = ALU_MIN_DX10,    [IR_FMAX] = ALU_MAX_DX10,
        [IR_FFLOOR] = ALU_FLOOR,     [IR_FCEIL] = ALU_CEIL,
        [IR_FTRUNC] = ALU_TRUNC,     [IR_FRINT] = ALU_RNDNE,
        [IR_FRCP] = ALU_RECIP_IEEE,  [IR_FRSQRT] = ALU_RECIPSQRT_IEEE,
        [IR_FEXP2] = ALU_EXP_IEEE,   [IR_FLOG2] = ALU_LOG_IEEE,
    };
    const IrInst *inst = inst_of(s, v);
    if (inst->op == IR_FNEG || inst->op == IR_FABS)
        return unary(s, ALU_MOV, float_src(s, v, true));
    if (inst->op == IR_FSIN || inst->op == IR_FCOS)
        return unary(s, inst->op == IR_FSIN ? ALU_SIN : ALU_COS, reduced_angle(s, inst->args[0]));
    Src in[3] = {0};
    CHECK(s->f->job, ops[inst->op] && inst->type == IR_F32);
    for (uint32_t i = 0; i < inst->num_args; i++)
        in[i] = float_src(s, inst->args[i], inst->num_args < 3);
    in[1].negate ^= inst->op == IR_FSUB;
    return r600_alu(s, ops[inst->op], in[0], in[1], in[2]);
}

/* Comparisons */

typedef struct Comparison {
    R600AluOp to_mask, to_predicate;
    Src a, b;
} Comparison;

static bool is_comparison(const IrInst *inst)
{
    return ir_ops[inst->op].signature == SIG_INT_COMPARE ||
           ir_ops[inst->op].signature == SIG_FLOAT_COMPARE;
}

/* The chip has only "greater", so the operands change places. */
static Comparison comparison_of(const Selector *s, const IrInst *inst)
{
    static const uint8_t ops[IR_NUM_OPS][2] = {
        [IR_IEQ] = {ALU_SETE_INT, ALU_PRED_SETE_INT},
        [IR_INE] = {ALU_SETNE_INT, ALU_PRED_SETNE_INT},
        [IR_ULT] = {ALU_SETGT_UINT, ALU_PRED_SETGT_UINT},
        [IR_ULE] = {ALU_SETGE_UINT, ALU_PRED_SETGE_UINT},
        [IR_SLT] = {ALU_SETGT_INT, ALU_PRED_SETGT_INT},
        [IR_SLE] = {ALU_SETGE_INT, ALU_PRED_SETGE_INT},
        [IR_FEQ] = {ALU_SETE_DX10, ALU_PRED_SETE},
        [IR_FNE] = {ALU_SETNE_DX10, ALU_PRED_SETNE},
        [IR_FLT] = {ALU_SETGT_DX10, ALU_PRED_SETGT},
        [IR_FLE] = {ALU_SETGE_DX10, ALU_PRED_SETGE},
    };
    bool of_floats = ir_ops[inst->op].signature == SIG_FLOAT_COMPARE;
    bool is_signed = inst->op == IR_SLT || inst->op == IR_SLE;
    Src in[2];
    for (unsigned i = 0; i < 2; i++)
        in[i] =
            of_floats ? float_src(s, inst->args[i], true) : extended(s, inst->args[i], is_signed);
    return (Comparison){ops[inst->op][0], ops[inst->op][1], in[1], in[0]};
}

static Value without_not(const Selector *s, Value condition, bool *wanted)
{
    if (inst_of(s, condition)->op != IR_NOT)
        return condition;
    *wanted = !*wanted;
    return inst_of(s, condition)->args[0];
}

void r600_select_condition(Selector *s, Value condition, bool wanted)
{
    condition = without_not(s, condition, &wanted);
    IrInst test = *inst_of(s, condition);
    Comparison c = {0, wanted ? ALU_PRED_SETNE_INT : ALU_PRED_SETE_INT, src_of(s, condition),
                    imm(0)};
    if (is_comparison(&test) && (wanted || ir_invert_compare(&test)))
        c = comparison_of(s, &test);
    r600_alu_to(s, 0, c.to_predicate, c.a, c.b, NO_SRC);
}

/* A conditional move makes its own test against 0. Returns ALU_NOP if the comparison is no such
 * test. */
static R600AluOp test_against_zero(const Selector *s, const IrInst *test, Src *tested, bool *wanted)
{
    bool zero_first = is_zero(s, test->args[0]);
    Value x = test->args[zero_first];
    if (!zero_first && !is_zero(s, test->args[1]))
        return ALU_NOP;
    *tested = ir_is_float(ir_type_of(s->fn, x))
                  ? float_src(s, x, false)
                  : extended(s, x, test->op == IR_SLT || test->op == IR_SLE);
    switch (test->op) {
    case IR_IEQ:
    case IR_INE: *wanted ^= test->op == IR_INE; return ALU_CNDE_INT;
    case IR_FEQ:
    case IR_FNE: *wanted ^= test->op == IR_FNE; return ALU_CNDE;
    case IR_SLT:
    case IR_SLE:
        *wanted ^= !zero_first;
        return (test->op == IR_SLT) == zero_first ? ALU_CNDGT_INT : ALU_CNDGE_INT;
    case IR_FLT:
    case IR_FLE: tested->negate ^= !zero_first; return test->op == IR_FLT ? ALU_CNDGT : ALU_CNDGE;
    default: return ALU_NOP;
    }
}

static Src select_choice(Selector *s, const IrInst *inst)
{
    bool wanted = true;
    Value condition = without_not(s, inst->args[0], &wanted);
    const IrInst *test = inst_of(s, condition);
    Src tested;
    R600AluOp op = is_comparison(test) ? test_against_zero(s, test, &tested, &wanted) : ALU_NOP;
    if (op == ALU_NOP) {
        op = ALU_CNDE_INT;
        tested = src_of(s, condition);
        wanted = !wanted;
    }
    return r600_alu(s, op, tested, src_of(s, inst->args[2 - wanted]),
                    src_of(s, inst->args[1 + wanted]));
}

/* Integers */

Src r600_funnel(Selector *s, Src high, Src low, unsigned shift)
{
    if (s->has_bit_fields)
        return r600_alu(s, ALU_BIT_ALIGN_INT, high, low, imm(shift));
    Src upper = binary(s, ALU_LSHL, high, imm(32 - shift));
    return binary(s, ALU_OR_INT, upper, binary(s, ALU_LSHR, low, imm(shift)));
}

static bool fits_24_bits(const Selector *s, Value v)
{
    return ir_type_bits(ir_type_of(s->fn, v)) < 24 || ir_range_within(s->ranges[v], 0, 0xffffff);
}

/* Whether the value is the product of two that the 24-bit multiplier takes. */
static bool is_short_product(const Selector *s, Value v, Src factors[2])
{
    const IrInst *inst = inst_of(s, v);
    uint32_t shift;
    bool is_shift = matches(s, v, IR_SHL, &shift) && shift < MIN(ir_type_bits(inst->type), 24);
    if (!s->has_bit_fields || !(is_shift || inst->op == IR_IMUL) ||
        !fits_24_bits(s, inst->args[0]) || !fits_24_bits(s, inst->args[1]))
        return false;
    factors[0] = src_of(s, inst->args[0]);
    factors[1] = is_shift ? imm(1u << shift) : src_of(s, inst->args[1]);
    return true;
}

/* Turns (a + b) + c about, so that the term that is ready last is added last. */
static Src select_associative(Selector *s, Value v, R600AluOp op)
{
    const IrInst *inst = inst_of(s, v);
    bool first_is_later =
        depth_of(s, src_of(s, inst->args[0])) > depth_of(s, src_of(s, inst->args[1]));
    Value later = inst->args[!first_is_later];
    const Src *inner = s->values[later].terms;
    Src late = src_of(s, later), early = src_of(s, inst->args[first_is_later]);
    if (inst_of(s, later)->op == inst->op && s->uses[later].count == 1 && inner->kind) {
        bool deeper = depth_of(s, inner[1]) > depth_of(s, inner[0]);
        if (MAX(depth_of(s, inner[!deeper]), depth_of(s, early)) < depth_of(s, inner[deeper])) {
            late = inner[deeper];
            early = binary(s, op, inner[!deeper], early);
        }
    }
    s->values[v].terms[0] = late;
    s->values[v].terms[1] = early;
    return binary(s, op, late, early);
}

static Src select_add(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    for (unsigned i = inst->op == IR_ISUB; i < 2; i++) {
        const IrInst *term = inst_of(s, inst->args[i]);
        Src other = src_of(s, inst->args[!i]), factors[2];
        if (inst->op == IR_IADD && is_short_product(s, inst->args[i], factors))
            return r600_alu(s, ALU_MULADD_UINT24, factors[0], factors[1], other);
        if (term->op == IR_ZEXT && ir_type_of(s->fn, term->args[0]) == IR_I1 &&
            !(s->has_bit_fields && inst_of(s, term->args[0])->op == IR_ULT))
            return binary(s, inst->op == IR_IADD ? ALU_SUB_INT : ALU_ADD_INT, other,
                          src_of(s, term->args[0]));
    }
    return inst->op == IR_IADD
               ? select_associative(s, v, ALU_ADD_INT)
               : binary(s, ALU_SUB_INT, src_of(s, inst->args[0]), src_of(s, inst->args[1]));
}

/* Gives the operand of a commutative operation that is beside `known`, or NO_VALUE. */
static Value partner(const Selector *s, Value v, IrOp op, Value known)
{
    const IrInst *inst = inst_of(s, v);
    return inst->op != op           ? NO_VALUE
           : inst->args[0] == known ? inst->args[1]
           : inst->args[1] == known ? inst->args[0]
                                    : NO_VALUE;
}

static bool is_complement(const Selector *s, Value v, Value mask)
{
    uint32_t a, b;
    return (inst_of(s, v)->op == IR_NOT && inst_of(s, v)->args[0] == mask) ||
           (get_const(s, v, &a) && get_const(s, mask, &b) && a == ~b);
}

/* For x | y or x ^ y: (m & a) | (~m & b), (m & (a ^ b)) ^ b, and (a << n) | (b >> 32 - n). */
static Src select_merge(Selector *s, IrOp op, Value x, Value y)
{
    const IrInst *left = inst_of(s, x), *right = inst_of(s, y);
    uint32_t up, down;
    if (left->type == IR_I32 && matches(s, x, IR_SHL, &up) && matches(s, y, IR_LSHR, &down) &&
        up + down == 32 && up - 1 < 31)
        return r600_funnel(s, src_of(s, left->args[0]), src_of(s, right->args[0]), down);
    for (unsigned i = 0; left->op == IR_AND && i < 2; i++) {
        Value mask = left->args[i], a = left->args[!i], b = NO_VALUE;
        for (unsigned k = 0; right->op == IR_AND && k < 2; k++)
            b = is_complement(s, right->args[k], mask) ? right->args[!k] : b;
        if (!b && op == IR_XOR && (a = partner(s, a, IR_XOR, y)))
            b = y;
        if (b)
            return r600_alu(s, ALU_BFI_INT, src_of(s, mask), src_of(s, a), src_of(s, b));
    }
    return NO_SRC;
}

static Src select_and(Selector *s, Value x, Value y)
{
    uint32_t mask, shift;
    if (ir_type_of(s->fn, x) == IR_I32 && get_const(s, y, &mask) && is_pow2(mask + 1) && mask &&
        (matches(s, x, IR_LSHR, &shift) || matches(s, x, IR_ASHR, &shift)) &&
        shift + log2_u64(mask) < 32)
        return r600_alu(s, ALU_BFE_UINT, src_of(s, inst_of(s, x)->args[0]), imm(shift),
                        imm(log2_u64(mask) + 1));
    if (inst_of(s, x)->op == IR_NOT)
        return r600_alu(s, ALU_BFI_INT, src_of(s, inst_of(s, x)->args[0]), imm(0), src_of(s, y));
    return NO_SRC;
}

static Src select_logic(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    for (unsigned i = 0; s->has_bit_fields && i < 2; i++) {
        Value x = inst->args[i], y = inst->args[!i];
        Src fused = inst->op == IR_AND ? select_and(s, x, y) : select_merge(s, inst->op, x, y);
        if (fused.kind)
            return fused;
    }
    return select_associative(s, v,
                              inst->op == IR_AND  ? ALU_AND_INT
                              : inst->op == IR_OR ? ALU_OR_INT
                                                  : ALU_XOR_INT);
}

/* Before Evergreen a count is not taken modulo 32. */
static Src shift_count(Selector *s, Src count, unsigned bits)
{
    if (count.kind == FROM_IMMEDIATE)
        return imm(count.value % bits);
    return bits == 32 && s->has_bit_fields ? count : binary(s, ALU_AND_INT, count, imm(bits - 1));
}

static Src select_shift(Selector *s, const IrInst *inst)
{
    unsigned bits = ir_type_bits(inst->type);
    Value x = inst->args[0];
    Src count = shift_count(s, src_of(s, inst->args[1]), bits);
    if (inst->op == IR_SHL)
        return binary(s, ALU_LSHL, src_of(s, x), count);
    if (inst->op != IR_ROTL)
        return binary(s, inst->op == IR_LSHR ? ALU_LSHR : ALU_ASHR,
                      extended(s, x, inst->op == IR_ASHR), count);
    Src back =
        count.kind == FROM_IMMEDIATE ? imm(-count.value) : binary(s, ALU_SUB_INT, imm(0), count);
    back = shift_count(s, back, bits);
    if (bits == 32 && s->has_bit_fields)
        return r600_alu(s, ALU_BIT_ALIGN_INT, src_of(s, x), src_of(s, x), back);
    Src upper = binary(s, ALU_LSHL, src_of(s, x), count);
    return binary(s, ALU_OR_INT, upper, binary(s, ALU_LSHR, extended(s, x, false), back));
}

static Src select_integer(Selector *s, Value v)
{
    static const uint8_t ops[IR_NUM_OPS] = {
        [IR_UMULHI] = ALU_MULHI,  [IR_SMULHI] = ALU_MULHI_INT, [IR_UMIN] = ALU_MIN_UINT,
        [IR_UMAX] = ALU_MAX_UINT, [IR_SMIN] = ALU_MIN_INT,     [IR_SMAX] = ALU_MAX_INT,
    };
    const IrInst *inst = inst_of(s, v);
    Src x = src_of(s, inst->args[0]), factors[2];
    bool is_signed = inst->op == IR_SMIN || inst->op == IR_SMAX;
    switch (inst->op) {
    case IR_IADD:
    case IR_ISUB: return select_add(s, v);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return select_logic(s, v);
    case IR_IMUL:
        return is_short_product(s, v, factors)
                   ? binary(s, ALU_MUL_UINT24, factors[0], factors[1])
                   : binary(s, ALU_MULLO_INT, x, src_of(s, inst->args[1]));
    case IR_NOT: return unary(s, ALU_NOT_INT, x);
    case IR_INEG: return binary(s, ALU_SUB_INT, imm(0), x);
    case IR_IABS:
        x = extended(s, inst->args[0], true);
        return binary(s, ALU_MAX_INT, x, binary(s, ALU_SUB_INT, imm(0), x));
    case IR_POPCOUNT: return unary(s, ALU_BCNT_INT, x);
    case IR_CLZ:
    case IR_CTZ:
        return binary(s, ALU_MIN_UINT,
                      unary(s, inst->op == IR_CLZ ? ALU_FFBH_UINT : ALU_FFBL_INT, x), imm(32));
    default:
        CHECK(s->f->job, ops[inst->op]);
        return binary(s, ops[inst->op], extended(s, inst->args[0], is_signed),
                      extended(s, inst->args[1], is_signed));
    }
}

/* Conversions */

static Src one_if(Selector *s, Value condition)
{
    const IrInst *test = inst_of(s, condition);
    if (!s->has_bit_fields || test->op != IR_ULT)
        return binary(s, ALU_AND_INT, src_of(s, condition), imm(1));
    Value x = test->args[0], y = test->args[1], addend = partner(s, x, IR_IADD, y);
    if (addend && ir_type_of(s->fn, x) == IR_I32)
        return binary(s, ALU_ADDC_UINT, src_of(s, y), src_of(s, addend));
    return binary(s, ALU_SUBB_UINT, extended(s, x, false), extended(s, y, false));
}

static Src select_conversion(Selector *s, const IrInst *inst)
{
    Value x = inst->args[0];
    const IrInst *from = inst_of(s, x);
    switch (inst->op) {
    case IR_ZEXT: return from->type == IR_I1 ? one_if(s, x) : extended(s, x, false);
    case IR_SEXT: return extended(s, x, true);
    case IR_S2F: return unary(s, ALU_INT_TO_FLT, extended(s, x, true));
    case IR_U2F:
        return from->type == IR_I1 ? binary(s, ALU_AND_INT, src_of(s, x), immf(1))
                                   : unary(s, ALU_UINT_TO_FLT, extended(s, x, false));
    case IR_F2S:
    case IR_F2U: {
        /* The conversion itself rounds by the chip's mode. */
        bool is_whole = from->op >= IR_FFLOOR && from->op <= IR_FRINT;
        Src whole = is_whole ? src_of(s, x) : unary(s, ALU_TRUNC, float_src(s, x, true));
        return unary(s, inst->op == IR_F2S ? ALU_FLT_TO_INT : ALU_FLT_TO_UINT, whole);
    }
    case IR_HIGH: return imm(0); /* of a BALLOT */
    default: CHECK(s->f->job, inst->op == IR_TRUNC || inst->op == IR_BITCAST); return src_of(s, x);
    }
}

static bool leaves_clean(const Selector *s, const IrInst *inst)
{
    switch (inst->op) {
    case IR_ZEXT:
    case IR_LSHR:
    case IR_UMIN:
    case IR_UMAX:
    case IR_IABS: return true;
    case IR_TRUNC:
        return is_clean(s, inst->args[0]) &&
               ir_range_within(s->ranges[inst->args[0]], 0,
                               (int64_t)low_mask(ir_type_bits(inst->type)));
    case IR_AND: return is_clean(s, inst->args[0]) || is_clean(s, inst->args[1]);
    case IR_OR:
    case IR_XOR: return is_clean(s, inst->args[0]) && is_clean(s, inst->args[1]);
    case IR_SELECT: return is_clean(s, inst->args[1]) && is_clean(s, inst->args[2]);
    default: return false;
    }
}

static Src select_value(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    switch (ir_ops[inst->op].signature) {
    case SIG_FLOAT: return select_float(s, v);
    case SIG_INT: return select_integer(s, v);
    case SIG_SHIFT: return select_shift(s, inst);
    case SIG_SELECT: return select_choice(s, inst);
    case SIG_CONVERT: return select_conversion(s, inst);
    case SIG_INT_COMPARE:
    case SIG_FLOAT_COMPARE: {
        Comparison c = comparison_of(s, inst);
        return binary(s, c.to_mask, c.a, c.b);
    }
    default:
        CHECK(s->f->job, inst->op == IR_BALLOT || inst->op == IR_SHUFFLE);
        return inst->op == IR_BALLOT ? one_if(s, inst->args[0]) : src_of(s, inst->args[0]);
    }
}

void r600_select_alu(Selector *s, Value v)
{
    r600_define(s, v, select_value(s, v), leaves_clean(s, inst_of(s, v)));
}
