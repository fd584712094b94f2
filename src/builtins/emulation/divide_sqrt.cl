/* Correctly rounded division and square root, from the f32 estimates and FMA.
 *
 * Operands are first scaled towards 1, so that nothing overflows or underflows on the way.
 * Refinement leaves a result that is wrong only when the exact one is very near a midpoint. One
 * more step, which overshoots a little, then lands on the neighbour across that midpoint, and an
 * exact residual chooses between the two. */
#include "builtins/library.h"

#define OVERSHOOT (1 + 0x1p-10f)

/* Exponents are worked on where they lie in the word that holds them. `coarse_exponent` keeps only
 * the top bits of the biased one, so it is even, and one power of two can always undo it. */
#define EXPONENT_UNIT(T) (sizeof(T) == 4 ? 1 << 23 : 1 << 20)
#define BIAS(T) ((sizeof(T) == 4 ? 127 : 1023) * EXPONENT_UNIT(T))
#define POWER(T, exponent) power_##T(BIAS(T) + (exponent))
#define SCALED(T, x) (x * POWER(T, BIAS(T) - EXPONENT_UNIT(T) - coarse_exponent(x)))

HELPER int coarse_exponent(float x) { return as_uint(x) & 0x70000000; }
HELPER int coarse_exponent(double x) { return __ir_high(as_ulong(x)) & 0x7c000000; }
HELPER float power_float(int word) { return as_float(word); }
HELPER double power_double(int word) { return as_double(__ir_pack(0, word)); }

HELPER float refined_reciprocal(float y, float r)
{
    return r;
}

HELPER double refined_reciprocal(double y, double r)
{
    return fma(r, fma(-y, r, 1.0), r);
}

/* Estimates of the root, and of half its reciprocal. */
HELPER float2 root_and_slope(float x)
{
    return __ir_frsqrt(x) * (float2)(x, 0.5f);
}

HELPER double2 root_and_slope(double x)
{
    double2 r = (double)__ir_frsqrt((float)x) * (double2)(x, 0.5);
    return fma(r, (double2)fma(-r.x, r.y, 0.5), r);
}

#define DIVIDE_AND_SQRT(T, name)                                                                   \
    HELPER T scaled_quotient(T x, T y)                                                             \
    {                                                                                              \
        T estimate = __ir_frcp((float)y), rough = x * estimate;                                    \
        T r = refined_reciprocal(y, estimate);                                                     \
        T q = fma(fma(-y, rough, x), r, rough);                                                    \
        T residual = fma(-y, q, x), other = fma(residual, r * OVERSHOOT, q);                       \
        q = fabs(fma(-y, other, x)) < fabs(residual) ? other : q;                                  \
        return fabs(q) > 0 ? q : rough; /* which is right for zeroes, infinities and NaNs */       \
    }                                                                                              \
    ROUTINE T __divide_##name(T x, T y)                                                            \
    {                                                                                              \
        int half_exponent = (coarse_exponent(x) - coarse_exponent(y)) >> 1;                        \
        x = SCALED(T, x), y = SCALED(T, y);                                                        \
        T q = scaled_quotient(x, y), scale = POWER(T, half_exponent);                              \
        T result = q * scale * scale;                                                              \
        /* A denormal was rounded twice, which matters if the first rounding made a tie. */        \
        if (half_exponent < -BIAS(T) / 4) {                                                        \
            T unscale = POWER(T, -half_exponent), step = 2 * fma(-result, unscale, q * scale);     \
            T lost = fma(-y, q, x) * y, least = sizeof(T) == 4 ? 0x1p-149 : 0x1p-1074;             \
            if ((copysign(least, lost) * unscale == step) & (lost != 0))                           \
                result += copysign(least, lost);                                                   \
        }                                                                                          \
        return result;                                                                             \
    }                                                                                              \
    ROUTINE T __sqrt_##name(T unscaled)                                                            \
    {                                                                                              \
        T x = SCALED(T, unscaled);                                                                 \
        T##2 r = root_and_slope(x);                                                                \
        T root = fma(fma(-r.x, r.x, x), r.y, r.x);                                                 \
        T other = fma(fma(-root, root, x), r.y * OVERSHOOT, root);                                 \
        root = fma(-root, other, x) > 0 ? fmax(root, other) : fmin(root, other); /* Tuckerman */   \
        root *= POWER(T, (coarse_exponent(unscaled) - BIAS(T) + EXPONENT_UNIT(T)) >> 1);           \
        return (x == 0) | (x == INFINITY) ? x : root;                                              \
    }

DIVIDE_AND_SQRT(float, f32)
DIVIDE_AND_SQRT(double, f64)
