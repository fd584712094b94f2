/* Exponentials and hyperbolic functions. Each writes its argument as n ln(2) + r, with n an integer
 * and |r| <= ln(2)/2, and scales a polynomial in r by 2^n. */
#pragma once

#include "builtins/math/arithmetic.h"
#include "builtins/math/basic.h"

/* Beyond this, 2^x is 0 or infinite. */
#define EXP2_LIMIT PICK(160.0f, 1080.0)
/* As ROUNDER, but leaves n + 2 * BIAS in the low bits: the sum of two exponent fields. */
#define EXP_ROUNDER (ROUNDER + 2 * BIAS)

/* x * 2^n, given n + EXP_ROUNDER. Two factors reach from the denormals to infinity. */
static inline real scale_by_rounded(real x, real rounded)
{
    ureal both = bits_of(rounded), first = both >> 1;
    return x * from_bits(first << FRACTION_BITS) * from_bits((both - first) << FRACTION_BITS);
}

static inline real exp_of_reduced(real r, real rounded)
{
    real p = mad(mad(exp_poly(r), r, (real)1), r, (real)1);
    return scale_by_rounded(p, rounded);
}

static inline real clamp_magnitude(real x, real limit)
{
    return at_least(at_most(x, limit), -limit);
}

/* Returns r, and writes n + EXP_ROUNDER. */
static inline real reduce_by_ln2(real x, real *rounded)
{
    *rounded = mad(x, LOG2_E, EXP_ROUNDER);
    real n = *rounded - EXP_ROUNDER;
    return mad(n, -SHORT_LN2_LO, mad(n, -SHORT_LN2, x));
}

/* 2^t e^correction, by the hardware. A correction that comes from an overflow is ignored. */
static inline real corrected_exp2(real t, real correction)
{
    real estimate = NATIVE(exp2, t), result = mad(estimate, correction, estimate);
    return result != result ? estimate : result;
}

/* What x exceeds t * (unit + unit_lo) by. */
static inline real residue(real x, real t, real unit, real unit_lo)
{
    return mad(t, -unit_lo, fused(t, -unit, x));
}

static inline real exp_of_pair(real2 x)
{
    if (HAS_NATIVE_MATH) {
        real t = x.hi * LOG2_E;
        return corrected_exp2(t, residue(x.hi, t, LN2, LN2_LO) + x.lo);
    }
    real rounded, clamped = clamp_magnitude(x.hi, EXP2_LIMIT * LN2);
    real r = reduce_by_ln2(clamped, &rounded);
    return exp_of_reduced(clamped == x.hi ? r + x.lo : r, rounded);
}

ELEMENTWISE real exp(real x)
{
    /* Adding -0 changes nothing, so the low part folds away. */
    return IS_RELAXED ? NATIVE(exp, x) : exp_of_pair(pair(x, -(real)0));
}

ELEMENTWISE real exp2(real x)
{
    if (IS_RELAXED || HAS_NATIVE_MATH)
        return NATIVE(exp2, x);
    x = clamp_magnitude(x, EXP2_LIMIT);
    real rounded = x + EXP_ROUNDER;
    return exp_of_reduced((x - (rounded - EXP_ROUNDER)) * LN2, rounded);
}

ELEMENTWISE real exp10(real x)
{
    if (IS_RELAXED)
        return NATIVE(exp10, x);
    if (HAS_NATIVE_MATH)
        return corrected_exp2(x * LOG2_10, residue(x, x * LOG2_10, LOG10_2, LOG10_2_LO) * LN10);
    x = clamp_magnitude(x, EXP2_LIMIT * LOG10_2);
    real rounded = mad(x, LOG2_10, EXP_ROUNDER);
    return exp_of_reduced(residue(x, rounded - EXP_ROUNDER, LOG10_2, LOG10_2_LO) * LN10, rounded);
}

/* 2^(n + offset), which must be normal, given n + EXP_ROUNDER. */
static inline real power_of_rounded(real rounded, int offset)
{
    return from_bits((bits_of(rounded) + (offset - BIAS)) << FRACTION_BITS);
}

/* (e^x - 1) * 2^offset */
static inline real scaled_expm1(real x, int offset)
{
    real rounded, r = reduce_by_ln2(x, &rounded), scale = power_of_rounded(rounded, offset);
    return mad(scale, mad(r * r, exp_poly(r), r), scale - power_of_two(offset));
}

/* Past this, e^-x is lost beside 1. */
#define NEGLIGIBLE_EXP PICK(20.0f, 40.0)

ELEMENTWISE real expm1(real x)
{
    if (IS_RELAXED)
        return fabs(x) < 0x1p-7f ? mad(x, 0.5f * x, x) : exp(x) - 1;
    real halved = scaled_expm1(at_least(at_most(x, PICK(89.0f, 710.0)), -NEGLIGIBLE_EXP), -1);
    return fabs(x) < 2 * MIN_NORMAL ? x : 2 * halved;
}

/* (e^x + sign e^-x) / 2 for x >= 0, by the sum rule from cosh(r) and sinh(r), with no division. */
static inline real hyperbolic(real x, real sign)
{
    real rounded, r = reduce_by_ln2(at_most(x, EXP2_LIMIT * LN2), &rounded), square = r * r;
    int n = (int)(bits_of(rounded) - bits_of(EXP_ROUNDER));
    real mirror = sign * power_of_two(-2 * __ir_smin(n, 40));
    real even = 1 + mirror, odd = 1 - mirror;
    real sinh_r = mad(r * square, sinh_poly(square), r);
    return scale_by_rounded(mad(even, square * cosh_poly(square), odd * sinh_r) + even,
                            rounded - 1);
}

ELEMENTWISE real cosh(real x)
{
    if (IS_RELAXED) {
        real grown = exp(x);
        return (grown + reciprocal(grown)) * 0.5f;
    }
    return hyperbolic(fabs(x), 1);
}

ELEMENTWISE real sinh(real x)
{
    if (IS_RELAXED && HAS_NATIVE_MATH)
        return fabs(x) < 0x1p-7f ? x : (exp(x) - exp(-x)) * 0.5f;
    return flip_sign(hyperbolic(fabs(x), -1), bits_of(x));
}

ELEMENTWISE real tanh(real x)
{
    if (IS_RELAXED)
        return fabs(x) < 0x1p-7f ? x : 1 - 2 * reciprocal(exp2(x * (2 * LOG2_E)) + 1);
    real grown = scaled_expm1(at_most(2 * fabs(x), NEGLIGIBLE_EXP), 0);
    return flip_sign(quotient(grown, grown + 2), bits_of(x));
}
