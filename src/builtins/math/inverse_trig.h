/* The inverses of sine, cosine and tangent. */
#pragma once

#include "builtins/math/arithmetic.h"
#include "builtins/math/basic.h"

/* asin(x) for 0 <= x <= 1/2; above that acos(x) / 2, which is asin(sqrt((1 - x) / 2)). */
static inline real folded_asin(real x)
{
    real square = x > 0.5f ? mad(x, (real)-0.5f, (real)0.5f) : x * x;
    real r = x > 0.5f ? loose_sqrt(square) : x;
    return mad(r * square, asin_poly(square), r);
}

ELEMENTWISE real asin(real x)
{
    real angle = folded_asin(fabs(x));
    return flip_sign(fabs(x) > 0.5f ? mad(angle, (real)-2, PI / 2) : angle, bits_of(x));
}

ELEMENTWISE real acos(real x)
{
    real angle = flip_sign(folded_asin(fabs(x)), bits_of(x));
    return fabs(x) > 0.5f ? mad(angle, (real)2, x < 0 ? PI : 0) : PI / 2 - angle;
}

ELEMENTWISE real asinpi(real x)
{
    real angle = folded_asin(fabs(x)) * INVERSE_PI;
    return flip_sign(fabs(x) > 0.5f ? mad(angle, (real)-2, (real)0.5f) : angle, bits_of(x));
}

ELEMENTWISE real acospi(real x)
{
    real angle = flip_sign(folded_asin(fabs(x)), bits_of(x)) * INVERSE_PI;
    return fabs(x) > 0.5f ? mad(angle, (real)2, (real)(x < 0)) : 0.5f - angle;
}

/* atan(x) for 0 <= x <= 1, in the unit of which half a turn has `half_turn`: pi or 1. */
static inline real small_atan(real x, real half_turn)
{
    real square = x * x;
    real tail = IS_RELAXED ? PICK(short_atan_poly(square), 0) : atan_poly(square);
    return mad(x * square, tail, x) * (half_turn == 1 ? INVERSE_PI : 1);
}

static inline real angle_of_slope(real x, real half_turn)
{
    bool is_steep = fabs(x) > 1;
    real inverse = reciprocal(PICK(fabs(x), fmin(fabs(x), 0x1p100)));
    real angle = small_atan(is_steep ? inverse : fabs(x), half_turn);
    real complement = half_turn / 2 - (half_turn == 1 || IS_RELAXED ? angle : angle - PI_LO / 2);
    return flip_sign(is_steep ? complement : angle, bits_of(x));
}

static inline real angle_of_point(real y, real x, real half_turn)
{
    bool is_steep = fabs(y) > fabs(x);
    real rise = is_steep ? fabs(x) : fabs(y), run = is_steep ? fabs(y) : fabs(x);
    real angle = small_atan(loose_quotient(rise, run), half_turn);
    /* 0/0 and inf/inf have angles too. */
    if (rise == run)
        angle = run == 0 ? 0 : half_turn / 4;
    angle = is_steep ? half_turn / 2 - angle : angle;
    return flip_sign((sreal)bits_of(x) < 0 ? half_turn - angle : angle, bits_of(y));
}

ELEMENTWISE real atan(real x)
{
    return angle_of_slope(x, PI);
}

ELEMENTWISE real atanpi(real x)
{
    return angle_of_slope(x, 1);
}

ELEMENTWISE real atan2(real y, real x)
{
    return angle_of_point(y, x, PI);
}

ELEMENTWISE real atan2pi(real y, real x)
{
    return angle_of_point(y, x, 1);
}
