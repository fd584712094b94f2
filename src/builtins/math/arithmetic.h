/* The steps that float and double functions are made of. */
#pragma once

#include "builtins/math/format.h"

#if BITS == 32
#include "builtins/math/float_coefficients.h"
#define PICK(for_float, for_double) (for_float)
#else
#include "builtins/math/double_coefficients.h"
#define PICK(for_float, for_double) (for_double)
#endif

#define MIN_NORMAL PICK(0x1p-126f, 0x1p-1022)
/* Adding this rounds a small number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

/* Only floats have relaxed limits, and only they have approximations in hardware. */
#define IS_RELAXED (BITS == 32 && __ir_query(QUERY_UNSAFE_MATH))
#define HAS_NATIVE_MATH (BITS == 32 && __ir_query(QUERY_HAS_NATIVE_MATH))

/* The functions of native.h, in branches that are never taken for doubles. */
#define NATIVE(name, ...) PICK(native_##name(__VA_ARGS__), 0)

/* A number with twice the precision is the sum of .hi and a far smaller .lo. */
static inline real2 pair(real hi, real lo)
{
    real2 sum;
    sum.hi = hi;
    sum.lo = lo;
    return sum;
}

/* Exact, if x is 0 or no smaller than y. */
static inline real2 ordered_sum(real x, real y)
{
    real hi = x + y;
    return pair(hi, (x - hi) + y);
}

/* x * y + z where the two terms largely cancel, so the product must not be rounded first. With no
 * FMA instruction, Dekker's product is much cheaper than a correctly rounded fma. */
static inline real fused(real x, real y, real z)
{
    if (BITS == 64 || __ir_query(QUERY_HAS_FAST_FMA))
        return __ir_fma(x, y, z);
    ureal upper_half = ~(ureal)0 << (FRACTION_BITS + 1) / 2;
    real x_hi = from_bits(bits_of(x) & upper_half), x_lo = x - x_hi;
    real y_hi = from_bits(bits_of(y) & upper_half), y_lo = y - y_hi;
    real product = x * y;
    real error = __ir_fmad(x_hi, y_lo, __ir_fmad(x_lo, y_hi, __ir_fmad(x_hi, y_hi, -product)));
    return (product + z) + __ir_fmad(x_lo, y_lo, error);
}

static inline real2 pair_product(real2 x, real y)
{
    real hi = x.hi * y;
    return pair(hi, __ir_fmad(x.lo, y, fused(x.hi, y, -hi)));
}

static inline real reciprocal(real x)
{
    return PICK(__ir_frcp(x), 1 / x);
}

/* Within 2.5 ulp, over the whole range. */
static inline real loose_quotient(real x, real y)
{
    return PICK(IS_RELAXED ? x * __ir_frcp(y) : __ir_fdiv_loose(x, y), x / y);
}

/* Almost correctly rounded, for a finite x and a y of moderate size. */
static inline real quotient(real x, real y)
{
    if (BITS == 64 || __ir_query(QUERY_HAS_FAST_DIVIDE))
        return x / y;
    real inverse = reciprocal(y), estimate = x * inverse;
    return __ir_fmad(__ir_fmad(-estimate, y, x), inverse, estimate);
}

static inline real loose_sqrt(real x)
{
    return PICK(__ir_fsqrt_loose(x), __ir_fsqrt(x));
}

/* Unlike fmin and fmax, these keep a NaN in x. */
static inline real at_most(real x, real limit)
{
    return limit < x ? limit : x;
}

static inline real at_least(real x, real limit)
{
    return x < limit ? limit : x;
}

/* 2^exponent, which must be a normal number. */
static inline real power_of_two(int exponent)
{
    return from_bits((ureal)(exponent + BIAS) << FRACTION_BITS);
}

/* Writes a positive finite x as m * 2^exponent, with m in [least, 2 * least), and returns m. */
static inline real split_exponent(real x, real least, int *exponent)
{
    int shift = 0;
    if (__builtin_expect(x < MIN_NORMAL, 0) &&
        !(BITS == 32 && __ir_query(QUERY_DENORMALS_ARE_ZERO))) {
        shift = FRACTION_BITS + 1;
        x *= power_of_two(FRACTION_BITS + 1);
    }
    sreal above_least = bits_of(x) - bits_of(least);
    *exponent = (int)(above_least >> FRACTION_BITS) - shift;
    return from_bits((above_least & FRACTION_MASK) + bits_of(least));
}

static inline bool is_positive_finite(real x)
{
    return x > 0 && x < INF;
}
