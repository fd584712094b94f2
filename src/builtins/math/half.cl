/* The maths functions in half precision. Most round the result of the float function. */
#define BITS 16
#include "builtins/math/basic.h"

#define UNARY(name)               \
    ELEMENTWISE half name(half x) \
    {                             \
        return name((float)x);    \
    }

/* The second argument is passed as WIDE. */
#define BINARY(name, T, WIDE)           \
    ELEMENTWISE half name(half x, T y)  \
    {                                   \
        return name((float)x, (WIDE)y); \
    }

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi)
UNARY(atan) UNARY(atanh) UNARY(atanpi) UNARY(cos) UNARY(cosh) UNARY(cospi)
UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(tan) UNARY(tanh) UNARY(tanpi)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)

BINARY(atan2, half, float) BINARY(atan2pi, half, float) BINARY(hypot, half, float)
BINARY(fmod, half, float) BINARY(remainder, half, float)
BINARY(pow, half, float) BINARY(powr, half, float) BINARY(pown, int, int) BINARY(rootn, int, int)
BINARY(frexp, int *, int *) BINARY(lgamma_r, int *, int *)

BROADCAST(ARG(1)) half ldexp(half x, int exponent)
{
    return ldexp((float)x, exponent);
}

ELEMENTWISE int ilogb(half x)
{
    return ilogb((float)x);
}

ELEMENTWISE half remquo(half x, half y, int *low_quotient)
{
    return remquo((float)x, (float)y, low_quotient);
}

ELEMENTWISE half sincos(half x, half *cosine)
{
    float wide_cosine, sine = sincos((float)x, &wide_cosine);
    *cosine = wide_cosine;
    return sine;
}
