/* Sine, cosine and tangent. Each writes the magnitude of its argument as a number of quarter turns
 * and an angle r with |r| <= pi/4. */
#pragma once

#include "builtins/math/arithmetic.h"
#include "builtins/math/basic.h"

/* Up to here, three terms of pi/2 leave r accurate. */
#define MODERATE_ANGLE PICK(0x1p16f, 0x1p30)

/* The word that starts `shift` bits into two_over_pi[index]. */
static inline ureal two_over_pi_word(int index, int shift)
{
    return two_over_pi[index] << shift | two_over_pi[index + 1] >> 1 >> (BITS - 1 - shift);
}

/* The reduction of Payne and Hanek: multiplies the significand, as an integer, by just the three
 * words of 2/pi that give the last two whole bits of the product and its fraction. Returns r in
 * .hi and the quarter turns in the bits of .lo. */
static NOINLINE real2 reduce_huge_angle(real x)
{
    ureal significand = (bits_of(x) & FRACTION_MASK) | (FRACTION_MASK + 1);
    int start = (int)(bits_of(x) >> FRACTION_BITS) - BIAS - FRACTION_BITS - 2 + BITS;
    int index = (uint)start / BITS, shift = (uint)start % BITS;
    ureal middle = two_over_pi_word(index + 1, shift);
    ureal carried = __ir_umulhi(significand, two_over_pi_word(index + 2, shift));
    ureal low = significand * middle + carried;
    ureal high = significand * two_over_pi_word(index, shift) + __ir_umulhi(significand, middle) +
                 (low < carried);
    ureal quarters = (high + (SIGN_BIT >> 2)) >> (BITS - 2);

    ureal fraction = high << 2 | low >> (BITS - 2);
    ureal negative = (sreal)fraction >> (BITS - 1);
    int zeroes = (int)__ir_clz(fraction ^ negative);
    ureal leading = (fraction << zeroes | low << 2 >> (BITS - zeroes)) ^ negative;
    real r = (real)__ir_umulhi(leading, QUARTER_PI_FRACTION) * power_of_two(1 - BITS - zeroes);
    return pair(x < INF ? flip_sign(r, negative) : QUIET_NAN, from_bits(quarters));
}

/* For x >= 0. Returns r; the low two bits of *quarters count. */
static inline real reduce_angle(real x, ureal *quarters)
{
    real rounded = mad(x, 2 * INVERSE_PI, ROUNDER), n = rounded - ROUNDER;
    real r = mad(n, -HALF_PI_MID_LO, fused(n, -HALF_PI_MID, fused(n, -PI / 2, x)));
    *quarters = bits_of(rounded);
    if (__builtin_expect(x > MODERATE_ANGLE, 0)) {
        real2 reduced = reduce_huge_angle(x);
        r = reduced.hi;
        *quarters = bits_of(reduced.lo);
    }
    return r;
}

/* As reduce_angle, of pi * x. Taking away the turns is exact. */
static inline real reduce_half_turns(real x, ureal *quarters)
{
    x = mad(floor(0.5f * x), (real)-2, x);
    real rounded = mad(x, (real)2, ROUNDER);
    real left = mad(rounded - ROUNDER, (real)-0.5f, x);
    *quarters = bits_of(rounded);
    return mad(left, PI, left * PI_LO);
}

/* The sine of r plus the quarter turns, but for the sign that the second bit of those gives. */
static inline real sine_in_half_turn(real r, ureal quarters)
{
    real square = r * r;
    real sine = mad(r * square, sin_poly(square), r);
    real cosine = mad(square, cos_poly(square), (real)1);
    return quarters & 1 ? cosine : sine;
}

static inline real sine(real r, ureal quarters, ureal sign)
{
    return flip_sign(sine_in_half_turn(r, quarters), quarters << (BITS - 2) ^ sign);
}

ELEMENTWISE real sin(real x)
{
    if (IS_RELAXED)
        return NATIVE(sin, x);
    ureal quarters;
    real r = reduce_angle(fabs(x), &quarters);
    return sine(r, quarters, bits_of(x));
}

ELEMENTWISE real cos(real x)
{
    if (IS_RELAXED)
        return NATIVE(cos, x);
    ureal quarters;
    real r = reduce_angle(fabs(x), &quarters);
    return sine(r, quarters + 1, 0);
}

ELEMENTWISE real sincos(real x, real *cosine)
{
    if (IS_RELAXED) {
        *cosine = cos(x);
        return sin(x);
    }
    ureal quarters;
    real r = reduce_angle(fabs(x), &quarters);
    *cosine = sine(r, quarters + 1, 0);
    return sine(r, quarters, bits_of(x));
}

ELEMENTWISE real tan(real x)
{
    if (IS_RELAXED)
        return NATIVE(tan, x);
    ureal quarters;
    real r = reduce_angle(fabs(x), &quarters);
    real ratio = quotient(sine_in_half_turn(r, quarters), sine_in_half_turn(r, quarters + 1));
    return flip_sign(ratio, quarters << (BITS - 1) ^ bits_of(x));
}

/* Adding 0 makes each zero positive, as the specification has them. */
static inline real sine_of_half_turns(real x, ureal more_quarters)
{
    ureal quarters;
    real r = reduce_half_turns(fabs(x), &quarters);
    return sine(r, quarters + more_quarters, 0) + 0;
}

static inline real accurate_sinpi(real x)
{
    return flip_sign(sine_of_half_turns(x, 0), bits_of(x));
}

ELEMENTWISE real sinpi(real x)
{
    return IS_RELAXED ? sin(x * PI) : accurate_sinpi(x);
}

ELEMENTWISE real cospi(real x)
{
    return IS_RELAXED ? cos(x * PI) : sine_of_half_turns(x, 1);
}

ELEMENTWISE real tanpi(real x)
{
    return loose_quotient(accurate_sinpi(x), sine_of_half_turns(x, 1));
}
