/* Powers and roots. */
#pragma once

#include "builtins/math/exp.h"
#include "builtins/math/log.h"

ELEMENTWISE real sqrt(real x)
{
    bool is_exact = BITS == 64 || __ir_query(QUERY_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    return is_exact ? __ir_fsqrt(x) : loose_sqrt(x);
}

ELEMENTWISE real rsqrt(real x)
{
    return IS_RELAXED ? NATIVE(rsqrt, x) : PICK(__ir_frsqrt(x), 1 / __ir_fsqrt(x));
}

/* Scales by a power of two so that the squares stay in range. */
ELEMENTWISE real hypot(real x, real y)
{
    real larger = fmax(fabs(x), fabs(y));
    ureal exponent = bits_of(fmin(fmax(larger, MIN_NORMAL), 1 / MIN_NORMAL)) & EXPONENT_MASK;
    real down = from_bits(2 * bits_of(1) - exponent);
    x *= down;
    y *= down;
    bool is_exact = is_infinite(larger) || (!IS_RELAXED && x * y == 0);
    return is_exact ? larger : loose_sqrt(mad(x, x, y * y)) * from_bits(exponent);
}

/* Newton's method, from a polynomial for the inverse root so that no step divides. */
ELEMENTWISE real cbrt(real x)
{
    if (IS_RELAXED && HAS_NATIVE_MATH)
        return copysign(exp2(log2(fabs(x)) * THIRD), x);
    int exponent;
    real m = split_exponent(fabs(x), 0.5f, &exponent);
    int third = (int)rint(exponent * THIRD), left = exponent - 3 * third;
    real inverse = inverse_cbrt_poly(m) * (left < 0 ? CBRT_2 : left > 0 ? CBRT_HALF : 1);
    m *= power_of_two(left);
    if (BITS == 64)
        inverse = mad(mad(-m * inverse, inverse * inverse, (real)1), inverse * THIRD, inverse);
    real square = inverse * inverse, root = m * square;
    root = mad(mad(-root, root * root, m), square * THIRD, root);
    return is_positive_finite(fabs(x)) ? flip_sign(root * power_of_two(third), bits_of(x)) : x;
}

/* x^y for a positive finite x and a finite y. */
static inline real ordinary_power(real x, real2 y)
{
    real2 logarithm = log_as_pair(x), product = pair_product(logarithm, y.hi);
    return exp_of_pair(
        pair(product.hi, y.lo == 0 ? product.lo : mad(logarithm.hi, y.lo, product.lo)));
}

/* x^y for x >= 0 where either is not ordinary: NaN for 0^0, 1^inf and inf^0. */
static inline real limit_of_power(real x, real y)
{
    real growth = (x - 1) * y;
    return growth > 0 ? INF : growth < 0 ? 0 : QUIET_NAN;
}

static inline bool is_ordinary_power(real x, real y)
{
    return is_positive_finite(x) && fabs(y) < INF;
}

/* |x|^y, negated if x is negative and y is odd. */
static inline real signed_power(real x, real2 y, bool is_odd)
{
    real a = fabs(x), result;
    if (IS_RELAXED)
        result = NATIVE(powr, a, y.hi);
    else
        result = is_positive_finite(a) ? ordinary_power(a, y) : limit_of_power(a, y.hi);
    return flip_sign(result, is_odd ? bits_of(x) : 0);
}

/* Multiplying out loses up to half an ulp for each factor. */
#define MAX_MULTIPLIED_POWER 15

static inline real multiplied_power(real x, int n)
{
    real square = x * x, fourth = square * square;
    return (n & 1 ? x : 1) * (n & 2 ? square : 1) * (n & 4 ? fourth : 1) *
           (n & 8 ? fourth * fourth : 1);
}

/* Exponents that, as constants, have a short form. */
static inline bool has_short_power(real y)
{
    return __ir_is_constant(y) &&
           (y == 0.5f || (y == rint(y) && y >= -2 && y <= MAX_MULTIPLIED_POWER));
}

static inline real short_power(real x, real y)
{
    if (y == 0.5f)
        return is_infinite(x) ? INF : fabs(sqrt(x));
    return multiplied_power(y < 0 ? loose_quotient(1, x) : x, (int)fabs(y));
}

ELEMENTWISE real pow(real x, real y)
{
    if (has_short_power(y))
        return short_power(x, y);
    if (IS_RELAXED)
        return signed_power(x, pair(y, 0), (int)y & 1);
    real a = fabs(x), result = ordinary_power(a, pair(y, 0));
    if (__builtin_expect(!is_ordinary_power(x, y), 0)) {
        bool is_whole = y == rint(y), is_odd = is_whole && 0.5f * y != rint(0.5f * y);
        if (!is_ordinary_power(a, y))
            result = y == 0 || x == 1 || (a == 1 && is_whole) ? 1 : limit_of_power(a, y);
        else if (!is_whole)
            result = QUIET_NAN;
        result = flip_sign(result, is_odd ? bits_of(x) : 0);
    }
    return result;
}

ELEMENTWISE real powr(real x, real y)
{
    if (IS_RELAXED)
        return has_short_power(y) ? short_power(x, y) : NATIVE(powr, x, y);
    real result = has_short_power(y) ? short_power(x, y) : ordinary_power(x, pair(y, 0));
    if (__builtin_expect(!is_ordinary_power(x, y), 0))
        result = x < 0 ? QUIET_NAN : limit_of_power(x, y);
    return result;
}

ELEMENTWISE real pown(real x, int n)
{
    if (has_short_power(n))
        return short_power(x, n);
    /* A float cannot hold every int. */
    real2 y = PICK(ordered_sum(n & ~0xff, n & 0xff), pair(n, 0));
    return n == 0 ? 1 : signed_power(x, y, n & 1);
}

ELEMENTWISE real rootn(real x, int n)
{
    real y = reciprocal(n);
    real result = signed_power(x, pair(y, fused(-y, n, 1) * y), n & 1);
    return n == 0 || (x < 0 && !(n & 1)) ? QUIET_NAN : result;
}
