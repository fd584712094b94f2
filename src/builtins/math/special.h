/* The error and gamma functions. */
#pragma once

#include "builtins/math/exp.h"
#include "builtins/math/log.h"
#include "builtins/math/trig.h"

/* erfc(x) for x >= 1/2. Without its Gaussian factor it is smooth in (x - 3) / (x + 3). */
static inline real erfc_tail(real x)
{
    x = at_most(x, PICK(10.25f, 27.5));
    real inverse = reciprocal(x + 3);
    return exp_of_pair(pair_product(pair(x, 0), -x)) * (erfc_poly((x - 3) * inverse) * inverse);
}

/* Beside 1, a rougher erfc will do, and for floats its logarithm is a short polynomial. */
ELEMENTWISE real erf(real x)
{
    real a = fabs(x), tail = PICK(NATIVE(exp2, log2_erfc_poly(at_most(a, 4))), erfc_tail(a));
    return a < 1 ? x * erf_poly(x * x) : flip_sign(1 - tail, bits_of(x));
}

ELEMENTWISE real erfc(real x)
{
    real tail = erfc_tail(fabs(x));
    return fabs(x) < 0.5f ? mad(-x, erf_poly(x * x), (real)1) : x < 0 ? 2 - tail : tail;
}

#define STIRLING_FROM 8

/* Steps x to 1 + r, with |r| <= 1/2, by gamma(x + 1) = x gamma(x), and returns the product of the
 * factors, each of which is exact. They multiply gamma(1 + r) if x > 1/2, and else divide it. */
static inline real gamma_recurrence(real x, real *r)
{
    real n = rint(x), product = 1;
    *r = x - n;
    for (real k = n > 0 ? 1 : n; k < fmax(n, (real)1); k++)
        product *= k == 0 ? *r : *r + k;
    return product;
}

/* lgamma(x) - (x - 1/2) log(x) + x - log(sqrt(2 pi)) */
static inline real stirling_series(real x)
{
    real inverse = reciprocal(x);
    return stirling_poly(inverse * inverse) * inverse;
}

/* lgamma(x) for a moderate x >= STIRLING_FROM. */
static inline real2 lgamma_as_pair(real x)
{
    real2 product = pair_product(log_as_pair(x), x - 0.5f);
    real2 difference = ordered_sum(product.hi, -x), sum = ordered_sum(difference.hi, LN_SQRT_2PI);
    return ordered_sum(sum.hi,
                       product.lo + difference.lo + sum.lo + LN_SQRT_2PI_LO + stirling_series(x));
}

static inline bool is_gamma_pole(real x)
{
    return x <= 0 && x == rint(x);
}

ELEMENTWISE real tgamma(real x)
{
    if (is_gamma_pole(x))
        return x == 0 ? flip_sign(INF, bits_of(x)) : QUIET_NAN;
    if (fabs(x) < STIRLING_FROM) {
        real r, product = gamma_recurrence(x, &r), inverse = mad(gamma_poly(r), r, (real)1);
        return loose_quotient(x > 0.5f ? product : 1, x > 0.5f ? inverse : product * inverse);
    }
    /* gamma(x) gamma(-x) = -pi / (x sinpi(x)). Taken by halves, it cannot underflow early. */
    real2 logarithm = lgamma_as_pair(at_most(fabs(x), PICK(50.0f, 200.0)));
    real scale = x < 0 ? -0.5f : 1;
    real root = exp_of_pair(pair(logarithm.hi * scale, logarithm.lo * scale));
    return x < 0 ? root * quotient(-PI, x * accurate_sinpi(x)) * root : root;
}

ELEMENTWISE real lgamma_r(real x, int *sign)
{
    real a = fabs(x), sine = accurate_sinpi(x);
    *sign = is_gamma_pole(x) ? 0 : x < 0 && sine < 0 ? -1 : 1;
    if (is_gamma_pole(x) || is_infinite(x))
        return INF;
    if (a < STIRLING_FROM) {
        real r, steps = log(fabs(gamma_recurrence(x, &r)));
        return (x > 0.5f ? steps : -steps) - log1p(gamma_poly(r) * r);
    }
    real positive = mad(a - 0.5f, log(a) - 1, stirling_series(a) + (LN_SQRT_2PI - 0.5f));
    return x < 0 ? -(log(fabs(x * sine) * INVERSE_PI) + positive) : positive;
}

ELEMENTWISE real lgamma(real x)
{
    int sign;
    return lgamma_r(x, &sign);
}
