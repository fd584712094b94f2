/* Logarithms and inverse hyperbolic functions. Each writes its argument as 2^e (1 + f), with 1 + f
 * between sqrt(1/2) and sqrt(2). */
#pragma once

#include "builtins/math/arithmetic.h"
#include "builtins/math/basic.h"

/* Returns f and writes e. Where the logarithm is not finite, it is e, and f is some finite number.
 * Such arguments are rare, so they share one branch with the denormals. */
static inline real reduce_for_log(real x, real *e)
{
    real adjustment = 0;
    if (__builtin_expect(bits_of(x) - bits_of(MIN_NORMAL) >= EXPONENT_MASK - bits_of(MIN_NORMAL),
                         0)) {
        adjustment = x == 0 ? -INF : x < 0 ? QUIET_NAN : x - (FRACTION_BITS + 1);
        x *= power_of_two(FRACTION_BITS + 1);
    }
    int exponent;
    real f = split_normal(x, SQRT_HALF, &exponent) - 1;
    *e = exponent + adjustment;
    return f;
}

/* log(1 + f) - f + addend. Doubles need a third as many terms in s = f / (2 + f) as in f, which
 * pays for the division: log(1 + f) = 2 atanh(s), and 2s = f - sf. */
static inline real log_tail(real f, real addend)
{
    if (BITS == 32)
        return mad(f * f, log_poly(f), addend);
    real s = quotient(f, 2 + f), square = s * s, half_square = 0.5f * f * f;
    return mad(s, mad(square, log_poly(square), half_square), addend - half_square);
}

ELEMENTWISE real log(real x)
{
    if (IS_RELAXED)
        return NATIVE(log, x);
    real e, f = reduce_for_log(x, &e);
    return mad(e, LN2, log_tail(f, f));
}

ELEMENTWISE real log2(real x)
{
    if (IS_RELAXED)
        return NATIVE(log2, x);
    real e, f = reduce_for_log(x, &e);
    return mad(log_tail(f, f), LOG2_E, e);
}

ELEMENTWISE real log10(real x)
{
    if (IS_RELAXED)
        return NATIVE(log10, x);
    real e, f = reduce_for_log(x, &e);
    real small = mad(log_tail(f, -(real)0), LOG10_E, f * LOG10_E_LO);
    return mad(e, SHORT_LOG10_2, mad(f, LOG10_E, mad(e, SHORT_LOG10_2_LO, small)));
}

/* The first term of the series restores what rounding 1 + x lost. */
ELEMENTWISE real log1p(real x)
{
    if (IS_RELAXED)
        return log(1 + x);
    real sum = 1 + x, e, f = reduce_for_log(sum, &e);
    real lost = (x - (sum - 1)) * reciprocal(sum);
    real result = mad(e, SHORT_LN2, f + log_tail(f, mad(e, SHORT_LN2_LO, lost)));
    return x == 0 ? x : fabs(e) < INF ? result : e;
}

/* log(x) with about seven more bits, for a positive finite x. It is e ln(2) + 2 atanh(s), where s
 * is found as a pair. Doubles have larger exponents to cover, so their s^3 term is a pair too. */
static inline real2 log_as_pair(real x)
{
    int exponent;
    real f = split_exponent(x, SQRT_HALF, &exponent) - 1, e = exponent;
    real inverse = reciprocal(2 + f), s = f * inverse;
    real s_lo = fused(-s, f, mad(s, (real)-2, f)) * inverse;
    real square = s * s, cube = square * s;
    real2 sum = ordered_sum(e * SHORT_LN2, 2 * s);
    real small = mad(mad(square, (real)2, (real)2), s_lo, mad(e, SHORT_LN2_LO, sum.lo));
    if (BITS == 32)
        return ordered_sum(sum.hi, mad(cube, mad(square, atanh_poly(square), TWO_THIRDS), small));
    real cube_lo = mad(fused(s, s, -square), s, fused(square, s, -cube));
    real2 term = pair_product(pair(cube, cube_lo), TWO_THIRDS);
    small = mad(cube, mad(square, atanh_poly(square), TWO_THIRDS_LO), small + term.lo);
    sum = ordered_sum(sum.hi, term.hi);
    return ordered_sum(sum.hi, sum.lo + small);
}

/* log(1 + excess), or log(2x) where x is so large that the excess, about 2x, might overflow. */
static inline real log_of_doubling(real x, real excess)
{
    bool is_huge = x > 0x1p60f;
    return log1p(is_huge ? x : excess) + (is_huge ? LN2 : 0);
}

ELEMENTWISE real asinh(real x)
{
    real a = fabs(x), beyond = quotient(a * a, 1 + loose_sqrt(mad(a, a, (real)1)));
    return flip_sign(log_of_doubling(a, a + beyond), bits_of(x));
}

ELEMENTWISE real acosh(real x)
{
    real above = x < 1 ? QUIET_NAN : x - 1;
    return log_of_doubling(x, above + loose_sqrt(mad(above, above, 2 * above)));
}

ELEMENTWISE real atanh(real x)
{
    real a = fabs(x), result = 0.5f * log1p(loose_quotient(2 * a, 1 - a));
    return a < PICK(0x1p-12f, 0x1p-27) ? x : flip_sign(result, bits_of(x));
}
