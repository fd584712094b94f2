/* The functions that each format computes in its own arithmetic, half included. */
#pragma once

#include "builtins/math/format.h"

#define ONE_OPERATION(name, operation) \
    ELEMENTWISE real name(real x)      \
    {                                  \
        return operation(x);           \
    }

ONE_OPERATION(fabs, __ir_fabs)
ONE_OPERATION(floor, __ir_ffloor)
ONE_OPERATION(ceil, __ir_fceil)
ONE_OPERATION(trunc, __ir_ftrunc)
ONE_OPERATION(rint, __ir_frint)

BROADCAST(ARG(1)) real fmin(real x, real y)
{
    return __ir_fmin(x, y);
}

BROADCAST(ARG(1)) real fmax(real x, real y)
{
    return __ir_fmax(x, y);
}

ELEMENTWISE real fma(real x, real y, real z)
{
    return __ir_fma(x, y, z);
}

ELEMENTWISE real mad(real x, real y, real z)
{
    return __ir_fmad(x, y, z);
}

ELEMENTWISE real copysign(real x, real sign)
{
    return from_bits((bits_of(x) & ~SIGN_BIT) | (bits_of(sign) & SIGN_BIT));
}

ELEMENTWISE real nan(ureal code)
{
    return from_bits(bits_of(QUIET_NAN) | (code & FRACTION_MASK));
}

ELEMENTWISE real fdim(real x, real y)
{
    return x <= y ? 0 : x - y;
}

ELEMENTWISE real maxmag(real x, real y)
{
    return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

ELEMENTWISE real minmag(real x, real y)
{
    return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

static inline real just_below(real x)
{
    return from_bits(bits_of(x) - 1);
}

/* Adding a whole half would carry the number just below it up to 1. */
ELEMENTWISE real round(real x)
{
    return trunc(x + copysign(just_below(0.5f), x));
}

ELEMENTWISE real modf(real x, real *whole)
{
    *whole = trunc(x);
    return copysign(is_infinite(x) ? 0 : x - trunc(x), x);
}

ELEMENTWISE real fract(real x, real *whole)
{
    *whole = floor(x);
    real fraction = fmin(x - floor(x), just_below(1));
    if (__ir_query(QUERY_FINITE_MATH))
        return fraction;
    return is_infinite(x) ? copysign((real)0, x) : fabs(x) > 0 ? fraction : x;
}

ELEMENTWISE real nextafter(real x, real y)
{
    ureal step = (x < y) == (x > 0) ? 1 : -1;
    real next = x == 0 ? copysign(from_bits(1), y) : from_bits(bits_of(x) + step);
    return is_nan(x) || is_nan(y) ? x + y : x == y ? y : next;
}
