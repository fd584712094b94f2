/* Correctly rounded doubles, held as their bits, for devices that have none; and f32 FMA. */
#include "builtins/emulation/estimate.h"
#include "builtins/emulation/unpacked.h"

#define F32 FORMAT_float
#define F64 FORMAT_double
#define SIGN_BIT (1ul << 63)

/* Where an operand is infinite or a NaN, or a divisor zero, the result depends only on the classes
 * and signs of the operands. So the f32 operation finds it, from a float of each class. */
HELPER float class_of(ulong x)
{
    ulong magnitude = x & ~SIGN_BIT;
    float size = magnitude > infinity_in(F64)    ? NAN
                 : magnitude == infinity_in(F64) ? INFINITY
                                                 : magnitude != 0;
    return copysign(size, as_float(__ir_high(x)));
}

/* Of a zero, an infinity or a NaN. */
HELPER ulong from_class(float x)
{
    return __ir_pack(0, as_uint(x) & 0x80000000 | (x == 0 ? 0 : x == x ? 0x7ff00000 : 0x7ff80000));
}

/* The operands' lowest two bits are 0. */
HELPER Unpacked sum(Unpacked a, Unpacked b)
{
    bool swaps =
        (b.exponent > a.exponent) | ((b.exponent == a.exponent) & (b.significand > a.significand));
    Unpacked large = swaps ? b : a, small = swaps ? a : b;
    ulong aligned = shift_right_sticky(small.significand, large.exponent - small.exponent + 1);
    ulong total = (large.significand >> 1) + (a.is_negative == b.is_negative ? aligned : -aligned);
    return normalised(total ? large.is_negative : a.is_negative & b.is_negative, large.exponent + 1,
                      total);
}

HELPER Unpacked product(Unpacked a, Unpacked b)
{
    ulong high = mul_hi(a.significand, b.significand << 1),
          low = a.significand * (b.significand << 1);
    return normalised(a.is_negative != b.is_negative, a.exponent + b.exponent + 1,
                      high | (low != 0));
}

ROUTINE NOINLINE float __fma_f32(float x, float y, float z)
{
    if (!isfinite(x) | !isfinite(y))
        return x * y + z;
    if (!isfinite(z))
        return z;
    Unpacked exact = product(unpack(as_uint(x), F32), unpack(as_uint(y), F32));
    return as_float((uint)pack(sum(exact, unpack(as_uint(z), F32)), F32));
}

ROUTINE NOINLINE ulong __soft_add(ulong x, ulong y)
{
    if (!is_finite_bits(x, F64) | !is_finite_bits(y, F64))
        return from_class(class_of(x) + class_of(y));
    return pack(sum(unpack(x, F64), unpack(y, F64)), F64);
}

ROUTINE ulong __soft_sub(ulong x, ulong y)
{
    return __soft_add(x, y ^ SIGN_BIT);
}

ROUTINE NOINLINE ulong __soft_mul(ulong x, ulong y)
{
    if (!is_finite_bits(x, F64) | !is_finite_bits(y, F64))
        return from_class(class_of(x) * class_of(y));
    return pack(product(unpack(x, F64), unpack(y, F64)), F64);
}

/* 128-bit integers, with the low half in x. */
HELPER ulong2 wide_shift_right_sticky(ulong2 v, int count)
{
    if (count >= 64)
        return (ulong2)(shift_right_sticky(v.y, count - 64) | (v.x != 0), 0);
    return (ulong2)(shift_right_sticky(v.x, count) | v.y << 1 << (63 - count), v.y >> count);
}

HELPER ulong2 wide_add(ulong2 a, ulong2 b)
{
    return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));
}

HELPER ulong2 wide_negate_if(bool condition, ulong2 v)
{
    return condition ? (ulong2)(-v.x, ~v.y + (v.x == 0)) : v;
}

/* The exponent is that of the high half as a significand. */
HELPER Unpacked wide_normalised(bool is_negative, int exponent, ulong2 v)
{
    int shift = (int)clz(v.y) - 1;
    ulong high = v.y << shift | v.x >> 1 >> (63 - shift);
    return normalised(is_negative, exponent - shift, high | (v.x << shift != 0));
}

ROUTINE NOINLINE ulong __soft_fma(ulong x, ulong y, ulong z)
{
    if (!is_finite_bits(x, F64) | !is_finite_bits(y, F64) | !is_finite_bits(z, F64))
        return from_class(class_of(x) * class_of(y) + class_of(z));
    Unpacked a = unpack(x, F64), b = unpack(y, F64), c = unpack(z, F64);
    ulong2 exact = (ulong2)(a.significand * b.significand, mul_hi(a.significand, b.significand));
    int product_exponent = a.exponent + b.exponent + 2;
    int exponent = max(product_exponent, c.exponent + 1);
    exact = wide_shift_right_sticky(exact, exponent - product_exponent);
    ulong2 addend = wide_shift_right_sticky((ulong2)(0, c.significand), exponent - c.exponent);
    bool product_is_negative = a.is_negative != b.is_negative;
    ulong2 total = wide_add(exact, wide_negate_if(product_is_negative != c.is_negative, addend));
    bool flips = (long)total.y < 0;
    bool is_negative =
        total.x | total.y ? product_is_negative != flips : product_is_negative & c.is_negative;
    return pack(wide_normalised(is_negative, exponent, wide_negate_if(flips, total)), F64);
}

/* Long division in digits of 18 bits. Each may be 1 short, which the next makes up for. */
ROUTINE NOINLINE ulong __soft_div(ulong x, ulong y)
{
    if (!is_finite_bits(x, F64) | !is_finite_bits(y, F64) | !magnitude_of(y, F64))
        return from_class(class_of(x) * __ir_frcp(class_of(y)));
    Unpacked a = unpack(x, F64), b = unpack(y, F64);
    ulong remainder = a.significand >> 10, divisor = b.significand >> 10, quotient = 0;
    float inverse = short_reciprocal(divisor) * 0x1p18f;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        uint digit = roughly(remainder) * inverse;
        remainder = (remainder << 18) - digit * divisor;
        quotient = (quotient << 18) + digit;
    }
    CORRECT(quotient, remainder, divisor);
    return pack(normalised(a.is_negative != b.is_negative,
                           a.exponent - b.exponent + LEADING_BIT - 55,
                           quotient << 1 | (remainder != 0)),
                F64);
}

/* The root of m * 2^54, from an estimate of 24 bits and two of Newton's steps that add 15 each. The
 * residuals are small, so their wrapped values are the true ones. */
ROUTINE NOINLINE ulong __soft_sqrt(ulong x)
{
    if (x - 1 >= infinity_in(F64) - 1)
        return from_class(class_of(x) < 0 ? NAN : class_of(x));
    Unpacked a = unpack(x, F64);
    ulong m = a.significand >> (10 - (a.exponent & 1));
    float slope = __ir_frsqrt(roughly(m));
    ulong root = (ulong)(uint)(roughly(m) * slope * 0x1p-3f) << 15;
    root += (int)(__s64_to_f32((m << 24) - root * root) * slope * 0x1p-13f);
    root = (root << 15) + convert_int_rte(__s64_to_f32((m << 24) - root * root) * slope * 4);
    long residual = (m << 54) - root * root;
    return pack((Unpacked){false, a.exponent >> 1, (root - (residual < 0)) << 9 | (residual != 0)},
                F64);
}

HELPER bool are_ordered(ulong x, ulong y)
{
    return max(magnitude_of(x, F64), magnitude_of(y, F64)) <= infinity_in(F64);
}

/* In the order of the values, with both zeroes at 0. */
HELPER long rank_of(ulong x)
{
    return (long)x < 0 ? SIGN_BIT - x : x;
}

#define COMPARISON(name, op)                                   \
    ROUTINE bool name(ulong x, ulong y)                        \
    {                                                          \
        return are_ordered(x, y) & (rank_of(x) op rank_of(y)); \
    }
COMPARISON(__soft_eq, ==)
COMPARISON(__soft_lt, <)
COMPARISON(__soft_le, <=)

ROUTINE bool __soft_ne(ulong x, ulong y)
{
    return !__soft_eq(x, y);
}

#define EXTREME(name, op)                                                                     \
    ROUTINE ulong name(ulong x, ulong y)                                                      \
    {                                                                                         \
        return !are_ordered(x, x) | (are_ordered(y, y) & (rank_of(y) op rank_of(x))) ? y : x; \
    }
EXTREME(__soft_min, <)
EXTREME(__soft_max, >)

/* A carry out of the fraction's bits rounds the magnitude up, into the exponent if need be. */
HELPER ulong integral(ulong x, IrRounding rounding)
{
    ulong magnitude = magnitude_of(x, F64);
    int exponent = (int)(magnitude >> 52) - F64.bias;
    ulong fraction = exponent < 52 ? (1ul << (52 - exponent)) - 1 : 0;
    bool is_away = rounding == ((long)x < 0 ? ROUND_RTN : ROUND_RTP);
    ulong addend = is_away ? fraction : 0;
    if (rounding == ROUND_RTE) {
        addend = (fraction + ((magnitude & (fraction + 1)) != 0)) >> 1;
        is_away = magnitude > as_ulong(0.5);
    }
    ulong below_one = is_away & (magnitude != 0) ? as_ulong(1.0) : 0;
    return (exponent < 0 ? below_one : (magnitude + addend) & ~fraction) | (x & SIGN_BIT);
}

#define ROUNDING(name, rounding) \
    ROUTINE ulong name(ulong x) { return integral(x, rounding); }
ROUNDING(__soft_floor, ROUND_RTN)
ROUNDING(__soft_ceil, ROUND_RTP)
ROUNDING(__soft_trunc, ROUND_RTZ)
ROUNDING(__soft_rint, ROUND_RTE)

ROUTINE NOINLINE ulong __soft_from_f32(float x)
{
    return isfinite(x) ? pack(unpack(as_uint(x), F32), F64) : from_class(x);
}

ROUTINE NOINLINE float __soft_to_f32(ulong x)
{
    return is_finite_bits(x, F64) ? as_float((uint)pack(unpack(x, F64), F32)) : class_of(x);
}

ROUTINE NOINLINE ulong __soft_from_u64(ulong x)
{
    int is_full = (long)x < 0;
    return pack(normalised(false, LEADING_BIT + is_full, shift_right_sticky(x, is_full)), F64);
}

ROUTINE ulong __soft_from_s64(long x)
{
    return __soft_from_u64(abs(x)) | (x & SIGN_BIT);
}

/* Exact: the leading bit adds itself to the exponent. */
ROUTINE ulong __soft_from_u32(uint x)
{
    uint shift = clz(x);
    return x ? __ir_pack(0, (1023 + 30 - shift) << 20) + ((ulong)(x << shift) << 21) : 0;
}

ROUTINE ulong __soft_from_s32(int x)
{
    return __soft_from_u32(abs(x)) | (x & SIGN_BIT);
}

/* Conversions to integers truncate and saturate, and a NaN gives 0. */
ROUTINE ulong __soft_to_u64(ulong x)
{
    int exponent = (int)(x >> 52) - 1023;
    ulong whole = exponent > 63 ? ULONG_MAX : (x << 11 | SIGN_BIT) >> (63 - exponent);
    return (exponent < 0) | (x > infinity_in(F64)) ? 0 : whole;
}

ROUTINE long __soft_to_s64(ulong x)
{
    ulong magnitude = min(__soft_to_u64(x & ~SIGN_BIT), (ulong)LONG_MAX + (x >> 63));
    return (long)x < 0 ? -magnitude : magnitude;
}

ROUTINE uint __soft_to_u32(ulong x)
{
    return convert_uint_sat(__soft_to_u64(x));
}

ROUTINE int __soft_to_s32(ulong x)
{
    return convert_int_sat(__soft_to_s64(x));
}
