/* The body of ir_eval, inline so that a caller may specialise it for an operation and a type.
 *
 * Floats are computed as doubles, which have enough digits that rounding twice does no harm; the
 * exceptions, f32 FMA and conversions from i64, are computed directly. */
#pragma once

#include <math.h>

#include "base/half.h"
#include "ir/eval.h"

#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED double eval_float_value(IrType type, uint64_t bits)
{
    if (type == IR_F64)
        return double_from_bits(bits);
    return type == IR_F32 ? float_from_bits((uint32_t)bits) : half_to_float((uint16_t)bits);
}

SPECIALISED uint64_t eval_float_bits(IrType type, double value)
{
    if (type == IR_F64)
        return double_bits(value);
    return type == IR_F32 ? float_bits((float)value) : half_from_double(value);
}

SPECIALISED uint64_t eval_int(IrOp op, unsigned width, uint64_t x, uint64_t y)
{
    int64_t sx = sign_extend(x, width), sy = sign_extend(y, width);
    unsigned count = (unsigned)y & (width - 1);
    switch (op) {
    case IR_IADD: return x + y;
    case IR_ISUB: return x - y;
    case IR_IMUL: return x * y;
    case IR_UMULHI: return (uint64_t)((unsigned __int128)x * y >> width);
    case IR_SMULHI: return (uint64_t)((__int128)sx * sy >> width);
    case IR_UDIV: return y ? x / y : 0;
    case IR_SDIV: return sy == -1 ? -x : sy ? (uint64_t)(sx / sy) : 0;
    case IR_UREM: return y ? x % y : 0;
    case IR_SREM: return sy && sy != -1 ? (uint64_t)(sx % sy) : 0;
    case IR_INEG: return -x;
    case IR_IABS: return sx < 0 ? -x : x;
    case IR_UMIN: return MIN(x, y);
    case IR_UMAX: return MAX(x, y);
    case IR_SMIN: return sx < sy ? x : y;
    case IR_SMAX: return sx > sy ? x : y;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_NOT: return ~x;
    case IR_ANY: return x;
    case IR_SHL: return x << count;
    case IR_LSHR: return x >> count;
    case IR_ASHR: return (uint64_t)(sx >> count);
    case IR_ROTL: return count ? x << count | x >> (width - count) : x;
    case IR_CLZ: return x ? width - 1 - log2_u64(x) : width;
    case IR_CTZ: return x ? (unsigned)__builtin_ctzll(x) : width;
    case IR_POPCOUNT: return (unsigned)__builtin_popcountll(x);
    case IR_IEQ: return x == y;
    case IR_INE: return x != y;
    case IR_ULT: return x < y;
    case IR_ULE: return x <= y;
    case IR_SLT: return sx < sy;
    default: return sx <= sy;
    }
}

SPECIALISED double eval_float(IrOp op, IrType type, double x, double y, double z)
{
    switch (op) {
    case IR_IS_CONSTANT: return true;
    case IR_FADD: return x + y;
    case IR_FSUB: return x - y;
    case IR_FMUL: return x * y;
    case IR_FMA:
    case IR_FMAD: return type == IR_F32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case IR_FDIV: return x / y;
    case IR_FSQRT: return sqrt(x);
    case IR_FMIN: return isnan(y) || x < y || (x == y && signbit(x)) ? x : y;
    case IR_FMAX: return isnan(y) || x > y || (x == y && !signbit(x)) ? x : y;
    case IR_FFLOOR: return floor(x);
    case IR_FCEIL: return ceil(x);
    case IR_FTRUNC: return trunc(x);
    case IR_FRINT: return rint(x);
    case IR_FRCP: return 1 / x;
    case IR_FRSQRT: return 1 / sqrt(x);
    case IR_FEXP2: return exp2(x);
    case IR_FLOG2: return log2(x);
    case IR_FSIN: return sin(x);
    case IR_FCOS: return cos(x);
    case IR_FEQ: return x == y;
    case IR_FNE: return x != y;
    case IR_FLT: return x < y;
    default: return x <= y;
    }
}

SPECIALISED uint64_t eval_float_to_int(double x, unsigned width, bool is_signed)
{
    uint64_t greatest = low_mask(width - is_signed);
    double limit = ldexp(1, (int)(width - is_signed));
    if (isnan(x))
        return 0;
    if (x >= limit)
        return greatest;
    if (is_signed)
        return x <= -limit ? ~greatest : (uint64_t)(int64_t)x;
    return x <= 0 ? 0 : (uint64_t)x;
}

SPECIALISED uint64_t eval_convert(IrOp op, IrType to, const IrConst *args)
{
    IrType from = args[0].type;
    uint64_t x = args[0].bits;
    int64_t sx = sign_extend(x, ir_type_bits(from));
    switch (op) {
    case IR_SEXT: return (uint64_t)sx;
    case IR_S2F: return to == IR_F32 ? float_bits((float)sx) : eval_float_bits(to, (double)sx);
    case IR_U2F: return to == IR_F32 ? float_bits((float)x) : eval_float_bits(to, (double)x);
    case IR_F2S:
    case IR_F2U:
        return eval_float_to_int(eval_float_value(from, x), ir_type_bits(to), op == IR_F2S);
    case IR_F2F: return eval_float_bits(to, eval_float_value(from, x));
    case IR_PACK: return x | args[1].bits << 32;
    case IR_HIGH: return x >> 32;
    default: return x;
    }
}

SPECIALISED uint64_t eval_operation(IrOp op, IrOpInfo info, IrType type, const IrConst *args)
{
    IrType from = args[0].type;
    unsigned width = ir_type_bits(from);
    uint64_t x = args[0].bits, mask = low_mask(ir_type_bits(type));
    switch (info.signature) {
    case SIG_SELECT: return args[x ? 1 : 2].bits;
    case SIG_CONVERT: return eval_convert(op, type, args) & mask;
    case SIG_PTR_ADD: return x + (uint64_t)sign_extend(args[1].bits, ir_type_bits(args[1].type));
    case SIG_FLOAT:
    case SIG_FLOAT_COMPARE: break;
    default: return eval_int(op, width, x, info.num_args > 1 ? args[1].bits : 0) & mask;
    }
    if (op == IR_FNEG || op == IR_FABS)
        return op == IR_FNEG ? x ^ (mask / 2 + 1) : x & mask / 2;
    double values[3] = {0};
    for (int i = 0; i < info.num_args; i++)
        values[i] = eval_float_value(from, args[i].bits);
    double result = eval_float(op, from, values[0], values[1], values[2]);
    return type == IR_I1 ? result != 0 : eval_float_bits(type, result);
}
