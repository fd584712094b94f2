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

/* Within 2 ulp. A double must be in the range of floats; above that, a finite one gives 0. */
static inline real reciprocal(real x)
{
    if (BITS == 64 && __ir_query(QUERY_HAS_FAST_DIVIDE))
        return 1 / x;
    real estimate = __ir_frcp((float)x), error = __ir_fmad(-estimate, x, 1);
    return PICK(estimate, __ir_fmad(__ir_fmad(error, error, error), estimate, estimate));
}

/* Within 2.5 ulp, over the whole range. */
static inline real loose_quotient(real x, real y)
{
    return PICK(IS_RELAXED ? x * __ir_frcp(y) : __ir_fdiv_loose(x, y), x / y);
}

/* Almost correctly rounded, for a finite x and a y of moderate size. */
static inline real quotient(real x, real y)
{
    if (__ir_query(QUERY_HAS_FAST_DIVIDE))
        return x / y;
    real inverse = reciprocal(y), estimate = x * inverse;
    return __ir_fmad(__ir_fmad(-estimate, y, x), inverse, estimate);
}

/* A double must be 0, or in the range of floats: Goldschmidt's method refines their root. */
static inline real loose_sqrt(real x)
{
    if (BITS == 32 || __ir_query(QUERY_HAS_FAST_DIVIDE))
        return PICK(__ir_fsqrt_loose(x), __ir_fsqrt(x));
    real inverse = __ir_frsqrt((float)x + 0x1p-126f), root = x * inverse, slope = 0.5f * inverse;
    real error = __ir_fmad(-root, slope, 0.5f);
    root = __ir_fmad(root, error, root);
    return __ir_fmad(__ir_fmad(-root, root, x), __ir_fmad(slope, error, slope), root);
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

/* Writes a positive normal x as m * 2^exponent, with m in [least, 2 * least), and returns m. */
static inline real split_normal(real x, real least, int *exponent)
{
    sreal above_least = bits_of(x) - bits_of(least);
    *exponent = (int)(above_least >> FRACTION_BITS);
    return from_bits((above_least & FRACTION_MASK) + bits_of(least));
}

/* The same for any positive finite x. */
static inline real split_exponent(real x, real least, int *exponent)
{
    int shift = 0;
    if (__builtin_expect(x < MIN_NORMAL, 0)) {
        shift = FRACTION_BITS + 1;
        x *= power_of_two(FRACTION_BITS + 1);
    }
    real m = split_normal(x, least, exponent);
    *exponent -= shift;
    return m;
}

static inline bool is_positive_finite(real x)
{
    return x > 0 && x < INF;
}
