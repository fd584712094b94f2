/* The native_ and half_ functions, which exist for floats only. The native_ ones are the hardware's
 * approximations or, without those, short polynomials that meet the limits of relaxed maths. */
#pragma once

#include "builtins/math/functions.h"

/* Flushes denormal results. */
ELEMENTWISE float native_exp2(float x)
{
    if (HAS_NATIVE_MATH)
        return __ir_fexp2(x);
    x = at_least(at_most(x, BIAS + 1), -BIAS);
    float n = floor(x), r = x - n;
    float scale = from_bits(bits_of(n + (ROUNDER + BIAS)) << FRACTION_BITS);
    return mad(short_exp2_poly(r), r, 1.0f) * scale;
}

/* Flushes denormal arguments. Below the normal numbers, an exponent field of 0 gives minus infinity
 * and any other makes that a NaN. */
static inline float short_log2(float x)
{
    int exponent;
    float f = split_normal(x, SQRT_HALF, &exponent) - 1;
    float result = mad(short_log2_poly(f), f, (float)exponent);
    result = is_infinite(x) ? x : result;
    return x >= MIN_NORMAL ? result
                           : from_bits(bits_of(-INF) | (bits_of(x) >> FRACTION_BITS & 0xff));
}

/* sin(pi * (x / pi + offset)), by the nearest multiple of pi. */
static inline float short_sine(float x, float offset)
{
    float half_turns = mad(x, INVERSE_PI, offset), rounded = half_turns + ROUNDER;
    float r = half_turns - (rounded - ROUNDER);
    return from_bits(bits_of(r * short_sinpi_poly(r * r)) ^ bits_of(rounded) << 31);
}

#define UNARY(name, ...)            \
    ELEMENTWISE float name(float x) \
    {                               \
        return __VA_ARGS__;         \
    }
#define BINARY(name, ...)                    \
    ELEMENTWISE float name(float x, float y) \
    {                                        \
        return __VA_ARGS__;                  \
    }

/* clang-format off */
UNARY(native_exp, native_exp2(x * LOG2_E))
UNARY(native_exp10, native_exp2(x * LOG2_10))
UNARY(native_log2, HAS_NATIVE_MATH ? __ir_flog2(x) : short_log2(x))
UNARY(native_log, native_log2(x) * LN2)
UNARY(native_log10, native_log2(x) * LOG10_2)
UNARY(native_sin, HAS_NATIVE_MATH ? __ir_fsin(x) : short_sine(x, -0.0f))
UNARY(native_cos, HAS_NATIVE_MATH ? __ir_fcos(x) : short_sine(x, 0.5f))
UNARY(native_recip, __ir_frcp_approximate(x))
UNARY(native_rsqrt, __ir_frsqrt_approximate(x))
UNARY(native_sqrt, __ir_fsqrt_approximate(x))
BINARY(native_divide, x * native_recip(y))
BINARY(native_powr, native_exp2(y * native_log2(x)))
UNARY(native_tan, native_divide(native_sin(x), native_cos(x)))

/* These need 11 good bits and every edge case, which rules out the native sine and power. */
UNARY(half_exp, native_exp(x))
UNARY(half_exp2, native_exp2(x))
UNARY(half_exp10, native_exp10(x))
UNARY(half_log, native_log(x))
UNARY(half_log2, native_log2(x))
UNARY(half_log10, native_log10(x))
UNARY(half_sin, sin(x))
UNARY(half_cos, cos(x))
UNARY(half_tan, tan(x))
UNARY(half_recip, native_recip(x))
UNARY(half_rsqrt, native_rsqrt(x))
UNARY(half_sqrt, native_sqrt(x))
BINARY(half_divide, loose_quotient(x, y))
BINARY(half_powr, powr(x, y))
/* clang-format on */
