/* Integer division. By a constant it is a multiplication, after Granlund and Montgomery, "Division
 * by invariant integers using multiplication" (1994). */
#include "opt/combine.h"

typedef unsigned __int128 Wide;

/* The least multiplier, rounded up from 2^shift / divisor, that is exact up to `greatest`. */
static bool find_multiplier(uint64_t divisor, uint64_t greatest, unsigned shift, Wide *multiplier)
{
    *multiplier = ((Wide)1 << shift) / divisor + 1;
    Wide error = *multiplier * divisor - ((Wide)1 << shift);
    return error * greatest < (Wide)1 << shift;
}

static Value divide_unsigned(Builder *b, Value x, uint64_t divisor, uint64_t greatest)
{
    unsigned width = ir_type_bits(ir_type_of(b->fn, x)), log = log2_u64(divisor);
    if (is_pow2(divisor))
        return ir_binary_imm(b, IR_LSHR, x, log);
    Wide multiplier;
    for (unsigned shift = log; shift <= width + log; shift++) {
        if (!find_multiplier(divisor, greatest, shift, &multiplier))
            continue;
        if (shift < width && multiplier * greatest <= low_mask(width))
            return ir_binary_imm(b, IR_LSHR, ir_binary_imm(b, IR_IMUL, x, (uint64_t)multiplier),
                                 shift);
        if (shift >= width)
            return ir_binary_imm(b, IR_LSHR, ir_binary_imm(b, IR_UMULHI, x, (uint64_t)multiplier),
                                 shift - width);
    }
    if (divisor % 2 == 0)
        return divide_unsigned(b, ir_binary_imm(b, IR_LSHR, x, 1), divisor / 2, greatest / 2);
    /* The multiplier needs one more bit, which is added back without overflow. */
    multiplier = ((((Wide)2 << log) - divisor) << width) / divisor + 1;
    Value high = ir_binary_imm(b, IR_UMULHI, x, (uint64_t)multiplier);
    Value half = ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_ISUB, x, high), 1);
    return ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_IADD, half, high), log);
}

static Value divide_signed(Builder *b, Value x, uint64_t divisor)
{
    unsigned width = ir_type_bits(ir_type_of(b->fn, x)), log = log2_u64(divisor);
    if (divisor == 1)
        return x;
    if (is_pow2(divisor)) {
        Value sign = log == 1 ? x : ir_binary_imm(b, IR_ASHR, x, width - 1);
        Value bias = ir_binary_imm(b, IR_LSHR, sign, width - log);
        return ir_binary_imm(b, IR_ASHR, ir_binary(b, IR_IADD, x, bias), log);
    }
    Wide multiplier;
    unsigned shift = width;
    while (!find_multiplier(divisor, UINT64_C(1) << (width - 1), shift, &multiplier))
        shift++;
    Value high = ir_binary_imm(b, IR_SMULHI, x, (uint64_t)multiplier);
    if (multiplier >> (width - 1))
        high = ir_binary(b, IR_IADD, high, x);
    high = ir_binary_imm(b, IR_ASHR, high, shift - width);
    return ir_binary(b, IR_IADD, high, ir_binary_imm(b, IR_LSHR, x, width - 1));
}

static Value divide(Builder *b, IrOp op, Value x, Value y, uint64_t greatest, bool has_quotient)
{
    uint64_t divisor;
    bool is_constant = ir_get_const(b->fn, y, &divisor) && divisor;
    if (is_constant ? op == IR_UREM && is_pow2(divisor) : !has_quotient)
        return ir_binary(b, op, x, y);
    Value quotient;
    if (!is_constant) {
        quotient = ir_binary(b, op == IR_UDIV || op == IR_UREM ? IR_UDIV : IR_SDIV, x, y);
    } else if (op == IR_UDIV || op == IR_UREM) {
        quotient = divide_unsigned(b, x, divisor, greatest);
    } else {
        int64_t k = sign_extend(divisor, ir_type_bits(ir_type_of(b->fn, y)));
        quotient = divide_signed(b, x, k < 0 ? -(uint64_t)k : (uint64_t)k);
        quotient = k < 0 ? ir_unary(b, IR_INEG, quotient) : quotient;
    }
    return op == IR_UDIV || op == IR_SDIV
               ? quotient
               : ir_binary(b, IR_ISUB, x, ir_binary(b, IR_IMUL, quotient, y));
}

/* An id of 64 bits is often divided by a size that nothing bounds. A divisor past 32 bits leaves
 * the whole dividend. */
static Value divide_word(Builder *b, IrOp op, Value x, Value y)
{
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    Value size = is_signed ? ir_unary(b, IR_IABS, y) : y;
    Value word = ir_resize(b, IR_I32, x, false), low = ir_resize(b, IR_I32, size, false);
    Value is_small = ir_binary_imm(b, IR_IEQ, ir_unary(b, IR_HIGH, size), 0);
    Value kept = ir_convert(b, IR_SEXT, IR_I32, is_small);
    Value result = ir_binary(b, IR_AND, ir_binary(b, IR_UDIV, word, low), kept);
    if (op == IR_UREM || op == IR_SREM)
        result = ir_binary(b, IR_ISUB, word, ir_binary(b, IR_IMUL, result, low));
    result = ir_resize(b, IR_I64, result, false);
    if (op != IR_SDIV)
        return result;
    Value sign = ir_binary_imm(b, IR_ASHR, y, 63);
    return ir_binary(b, IR_ISUB, ir_binary(b, IR_XOR, result, sign), sign);
}

Value combine_division(const Combiner *c, const IrInst *inst)
{
    IrRange x = c->ranges[inst->args[0]], y = c->ranges[inst->args[1]];
    IrOp op = inst->op;
    if (x.min >= 0 && y.min >= 0)
        op = op == IR_SDIV ? IR_UDIV : op == IR_SREM ? IR_UREM : op;
    if (op == IR_UREM && x.min >= 0 && x.max < y.min)
        return combined(c, inst->args[0]);
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    bool fits = is_signed ? ir_range_within(x, INT32_MIN + 1, INT32_MAX) &&
                                ir_range_within(y, INT32_MIN, INT32_MAX)
                          : (x.possible | y.possible) <= UINT32_MAX;
    if (!fits && inst->type == IR_I64 && x.possible <= UINT32_MAX && y.min != y.max) {
        Value dividend = combined(c, inst->args[0]);
        return divide_word(c->b, op, dividend, combined(c, inst->args[1]));
    }
    IrType type = fits || inst->type < IR_I32 ? IR_I32 : inst->type;
    Value dividend = ir_resize(c->b, type, combined(c, inst->args[0]), is_signed);
    Value divisor = ir_resize(c->b, type, combined(c, inst->args[1]), is_signed);
    Value result = divide(c->b, op, dividend, divisor, x.min >= 0 ? (uint64_t)x.max : x.possible,
                          c->uses[inst->args[0]].divided_by == inst->args[1]);
    return ir_resize(c->b, inst->type, result, is_signed);
}
