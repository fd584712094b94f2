/* Correctly rounded division and square root, from the f32 estimates and FMA.
 *
 * Refinement leaves a result that is wrong only when the exact one is very near a midpoint. One more
 * step, which overshoots a little, then lands on the neighbour across that midpoint, and an exact
 * residual chooses between the two. Operands that could overflow or underflow on the way are scaled
 * in a function of their own. */
#include "builtins/emulation/unpacked.h"

#define OVERSHOOT (1 + 0x1p-10f)

HELPER float reciprocal(float y)
{
    return __ir_frcp(y);
}

HELPER double reciprocal(double y)
{
    double r = __ir_frcp((float)y);
    return __ir_fma(r, __ir_fma(-y, r, 1), r);
}

/* Estimates of the root, and of half its reciprocal. */
HELPER float2 root_and_slope(float x)
{
    return __ir_frsqrt(x) * (float2)(x, 0.5f);
}

HELPER double2 root_and_slope(double x)
{
    double2 r = (double)__ir_frsqrt((float)x) * (double2)(x, 0.5);
    double error = __ir_fma(-r.x, r.y, 0.5);
    return (double2)(__ir_fma(r.x, error, r.x), __ir_fma(r.y, error, r.y));
}

/* Whether the exponent of these bits is in [-limit, limit); a set sign bit is out of range. */
HELPER bool has_exponent_within(float x, int limit)
{
    return as_uint(x) - ((127 - limit) << 23) < 2 * limit << 23;
}

HELPER bool has_exponent_within(double x, int limit)
{
    return __ir_high(as_ulong(x)) - ((1023 - limit) << 20) < 2 * limit << 20;
}

#define DIVIDE_AND_SQRT(T, U, name, limit)                                                         \
    HELPER T ordinary_quotient(T x, T y)                                                           \
    {                                                                                              \
        T r = reciprocal(y), q = x * r;                                                            \
        q = __ir_fma(__ir_fma(-y, q, x), r, q);                                                    \
        T residual = __ir_fma(-y, q, x), other = __ir_fma(residual, r * OVERSHOOT, q);             \
        return fabs(__ir_fma(-y, other, x)) < fabs(residual) ? other : q;                          \
    }                                                                                              \
    HELPER T ordinary_root(T x)                                                                    \
    {                                                                                              \
        T##2 r = root_and_slope(x);                                                                \
        T root = __ir_fma(__ir_fma(-r.x, r.x, x), r.y, r.x);                                       \
        T other = __ir_fma(__ir_fma(-root, root, x), r.y * OVERSHOOT, root);                       \
        return __ir_fma(-root, other, x) > 0 ? fmax(root, other) : fmin(root, other); /* Tuckerman */ \
    }                                                                                              \
    /* The significand times 2^exponent, which is 0 or 1. */                                       \
    HELPER T scaled_##T(Unpacked x, int exponent)                                                  \
    {                                                                                              \
        return AS(T, (U)pack((Unpacked){false, exponent, x.significand}, FORMAT_##T));             \
    }                                                                                              \
    HELPER bool is_finite_nonzero(T x)                                                             \
    {                                                                                              \
        return AS(U, fabs(x)) - 1 < AS(U, (T)INFINITY) - 1;                                        \
    }                                                                                              \
    static NOINLINE T any_quotient_##name(T x, T y)                                                \
    {                                                                                              \
        if (!is_finite_nonzero(x) | !is_finite_nonzero(y)) {                                       \
            T size = is_finite_nonzero(y) ? 1 : y == 0 ? INFINITY : isinf(y) ? 0 : y;              \
            return (is_finite_nonzero(x) ? copysign((T)1, x) : x) * copysign(size, y);             \
        }                                                                                          \
        Unpacked a = unpack(AS(U, x), FORMAT_##T), b = unpack(AS(U, y), FORMAT_##T);               \
        x = scaled_##T(a, 0), y = scaled_##T(b, 0);                                                \
        T rounded = ordinary_quotient(x, y), residual = __ir_fma(-y, rounded, x);                  \
        Unpacked q = unpack(AS(U, rounded), FORMAT_##T);                                           \
        /* A denormal result is rounded again, and must know which way the first rounding went. */ \
        q.significand += (residual > 0) - (residual < 0);                                          \
        q.exponent += a.exponent - b.exponent;                                                     \
        q.is_negative = a.is_negative != b.is_negative;                                            \
        return AS(T, (U)pack(q, FORMAT_##T));                                                      \
    }                                                                                              \
    static NOINLINE T any_root_##name(T x)                                                         \
    {                                                                                              \
        if (!is_finite_nonzero(x) | signbit(x))                                                    \
            return x < 0 ? NAN : x;                                                                \
        Unpacked a = unpack(AS(U, x), FORMAT_##T);                                                 \
        U root = AS(U, ordinary_root(scaled_##T(a, a.exponent & 1)));                              \
        return AS(T, root + ((U)(a.exponent >> 1) << FORMAT_##T.fraction_bits));                   \
    }                                                                                              \
    ROUTINE T __divide_##name(T x, T y)                                                            \
    {                                                                                              \
        T quotient = ordinary_quotient(x, y);                                                      \
        if (!has_exponent_within(fabs(x), limit) | !has_exponent_within(fabs(y), limit))           \
            quotient = any_quotient_##name(x, y);                                                  \
        return quotient;                                                                           \
    }                                                                                              \
    ROUTINE T __sqrt_##name(T x)                                                                   \
    {                                                                                              \
        T root = ordinary_root(x);                                                                 \
        if (!has_exponent_within(x, limit))                                                        \
            root = any_root_##name(x);                                                             \
        return root;                                                                               \
    }

DIVIDE_AND_SQRT(float, uint, f32, 48)
DIVIDE_AND_SQRT(double, ulong, f64, 120)
