/* The functions that take a number apart, and whose results are exact. */
#pragma once

#include "builtins/math/arithmetic.h"
#include "builtins/math/basic.h"

ELEMENTWISE real frexp(real x, int *exponent)
{
    int e;
    real m = flip_sign(split_exponent(fabs(x), 0.5f, &e), bits_of(x));
    bool is_ordinary = is_positive_finite(fabs(x));
    *exponent = is_ordinary ? e : 0;
    return is_ordinary ? m : x;
}

ELEMENTWISE int ilogb(real x)
{
    int e;
    split_exponent(fabs(x), 1, &e);
    return x == 0 ? FP_ILOGB0 : is_nan(x) ? FP_ILOGBNAN : is_infinite(x) ? INT_MAX : e;
}

ELEMENTWISE real logb(real x)
{
    int e;
    split_exponent(fabs(x), 1, &e);
    return x == 0 ? -INF : fabs(x) < INF ? (real)e : fabs(x);
}

static inline int nearest_normal_exponent(int exponent)
{
    return __ir_smin(__ir_smax(exponent, 1 - BIAS), BIAS);
}

/* The largest factor comes last: if an earlier product is rounded, the result is 0 anyway. */
BROADCAST(ARG(1)) real ldexp(real x, int exponent)
{
    int last = nearest_normal_exponent(exponent);
    int middle = nearest_normal_exponent(exponent - last);
    int first = nearest_normal_exponent(exponent - last - middle);
    return x * power_of_two(first) * power_of_two(middle) * power_of_two(last);
}

/* The remainder of x / y, for x >= 0 and y > 0, and the low bits of the quotient. This is long
 * division, in digits small enough that a rough reciprocal misses each by less than 1. */
static inline real long_division(real x, real y, uint *low_quotient)
{
    int x_exponent, y_exponent;
    real rest = split_exponent(x, 1, &x_exponent), divisor = split_exponent(y, 1, &y_exponent);
    real inverse = reciprocal(divisor);
    int bits_left = __ir_smax(x_exponent - y_exponent, 0);
    uint digits = 0;
    do {
        int step = __ir_smin(bits_left, PICK(18, 29));
        rest *= power_of_two(step);
        real digit = rint(rest * inverse);
        rest = fused(-digit, divisor, rest);
        digits = (digits << step) + (int)digit;
        bits_left -= step;
    } while (bits_left > 0);
    bool is_over = rest < 0;
    rest = is_over ? rest + divisor : rest;
    rest = rest * power_of_two(y_exponent >> 1) * power_of_two(y_exponent - (y_exponent >> 1));
    bool is_defined = x < INF && y > 0;
    *low_quotient = is_defined && x >= y ? digits - is_over : 0;
    return !is_defined ? QUIET_NAN : x < y ? x : rest;
}

ELEMENTWISE real fmod(real x, real y)
{
    uint low_quotient;
    return flip_sign(long_division(fabs(x), fabs(y), &low_quotient), bits_of(x));
}

ELEMENTWISE real remquo(real x, real y, int *low_quotient)
{
    uint digits;
    real rest = long_division(fabs(x), fabs(y), &digits), short_by = fabs(y) - rest;
    bool rounds_up = rest > short_by || (rest == short_by && digits & 1);
    int magnitude = (digits + rounds_up) & 0x7f;
    *low_quotient = (x < 0) != (y < 0) ? -magnitude : magnitude;
    return flip_sign(rounds_up ? -short_by : rest, bits_of(x));
}

ELEMENTWISE real remainder(real x, real y)
{
    int low_quotient;
    return remquo(x, y, &low_quotient);
}
