/* Roundings and conversions that devices lack. */
#include "builtins/emulation/estimate.h"

/* Adding 2^52 leaves no room for a fraction. */
HELPER double nearest_magnitude(double x)
{
    return fabs(x) < 0x1p52 ? fabs(x) + 0x1p52 - 0x1p52 : fabs(x);
}

ROUTINE double __rint_f64(double x)
{
    return copysign(nearest_magnitude(x), x);
}

ROUTINE double __trunc_f64(double x)
{
    double nearest = nearest_magnitude(x);
    return copysign(nearest > fabs(x) ? nearest - 1 : nearest, x);
}

ROUTINE double __floor_f64(double x)
{
    double nearest = __rint_f64(x);
    return nearest > x ? nearest - 1 : nearest;
}

ROUTINE double __ceil_f64(double x)
{
    return -__floor_f64(-x);
}

/* Rounding to odd first makes the second rounding the right one. */
ROUTINE half __f64_to_f16(double x)
{
    float truncated = convert_float_rtz(x);
    return as_float(as_uint(truncated) | (truncated != x));
}

enum { HALF_REBIAS = (127 - 15) << 23, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

ROUTINE float __f16_to_f32(ushort bits)
{
    int magnitude = bits & 0x7fff;
    uint normal = (magnitude << 13) + (magnitude < HALF_INFINITY ? HALF_REBIAS : 2 * HALF_REBIAS);
    uint result = magnitude < 0x400 ? as_uint(magnitude * 0x1p-24f) : normal;
    return as_float(result | (bits & 0x8000u) << 16);
}

/* Floats near 0.5 lie as far apart as denormal halves do. */
ROUTINE ushort __f32_to_f16(float x)
{
    uint magnitude = as_uint(x) & 0x7fffffff;
    uint normal = (magnitude - HALF_REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint result = magnitude < as_uint(0x1p-14f) ? as_uint(fabs(x) + 0.5f) - as_uint(0.5f)
                                                : min(normal, (uint)HALF_INFINITY);
    return (magnitude > as_uint(INFINITY) ? HALF_NAN : result) | (as_uint(x) >> 16 & 0x8000);
}

ROUTINE float __u64_to_f32(ulong x)
{
    uint shift = clz(__ir_high(x));
    x <<= shift;
    return (float)(__ir_high(x) | min((uint)x, 1u)) * as_float((127 + 32 - shift) << 23);
}

ROUTINE float __s64_to_f32(long x)
{
    return copysign(__u64_to_f32(abs(x)), as_float(__ir_high(x)));
}

ROUTINE double __u64_to_f64(ulong x)
{
    return __ir_fmad((double)__ir_high(x), 0x1p32, (uint)x);
}

ROUTINE double __s64_to_f64(long x)
{
    return __ir_fmad((double)(int)__ir_high(x), 0x1p32, (uint)x);
}

/* These saturate where the 32-bit conversions do. */
#define TO_64_BITS(T, name)                                                 \
    ROUTINE ulong __##name##_to_u64(T x)                                    \
    {                                                                       \
        return x >= 0x1p64f ? ULONG_MAX : truncate(x);                      \
    }                                                                       \
    ROUTINE long __##name##_to_s64(T x)                                     \
    {                                                                       \
        ulong magnitude = truncate(fabs(x));                                \
        long limit = x < 0 ? LONG_MIN : LONG_MAX;                           \
        return fabs(x) >= 0x1p63f ? limit : x < 0 ? -magnitude : magnitude; \
    }
TO_64_BITS(float, f32)
TO_64_BITS(double, f64)
