/* Integer functions. Sums that may wrap are made in the unsigned type. */
#include "builtins/library.h"

#define ANY_INTEGER(T, U, bits)                                                                    \
    BROADCAST(ARG(1)) T min(T x, T y) { return IS_SIGNED(T) ? __ir_smin(x, y) : __ir_umin(x, y); } \
    BROADCAST(ARG(1)) T max(T x, T y) { return IS_SIGNED(T) ? __ir_smax(x, y) : __ir_umax(x, y); } \
    BROADCAST(ARG(1) | ARG(2)) T clamp(T x, T low, T high) { return min(max(x, low), high); }      \
    ELEMENTWISE U abs(T x) { return IS_SIGNED(T) ? __ir_iabs(x) : x; }                             \
    ELEMENTWISE U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); }                       \
    ELEMENTWISE T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                              \
    ELEMENTWISE T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                             \
    ELEMENTWISE T clz(T x) { return __ir_clz(x); }                                                 \
    ELEMENTWISE T ctz(T x) { return __ir_ctz(x); }                                                 \
    ELEMENTWISE T popcount(T x) { return __ir_popcount(x); }                                       \
    ELEMENTWISE T rotate(T x, T count) { return __ir_rotl(x, count); }                             \
    ELEMENTWISE T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }
EACH_INTEGER(ANY_INTEGER)

#define UNSIGNED_SATURATING(T, U, bits)                           \
    ELEMENTWISE T add_sat(T x, T y) { return x + min(y, (T)~x); } \
    ELEMENTWISE T sub_sat(T x, T y) { return max(x, y) - y; }
EACH_UNSIGNED(UNSIGNED_SATURATING)

/* The result, or the limit on the side of x if the sign of `overflow` is set. */
#define SIGNED_SATURATING(T, U, bits)                                 \
    HELPER T saturate(T result, T x, T overflow)                      \
    {                                                                 \
        return overflow < 0 ? (x >> (bits - 1)) ^ MAX_OF(T) : result; \
    }                                                                 \
    ELEMENTWISE T add_sat(T x, T y)                                   \
    {                                                                 \
        T sum = (U)x + (U)y;                                          \
        return saturate(sum, x, (sum ^ x) & (sum ^ y));               \
    }                                                                 \
    ELEMENTWISE T sub_sat(T x, T y)                                   \
    {                                                                 \
        T difference = (U)x - (U)y;                                   \
        return saturate(difference, x, (difference ^ x) & (x ^ y));   \
    }
SIGNED_SATURATING(int, uint, 32)
SIGNED_SATURATING(long, ulong, 64)

#define NARROW_SATURATING(T)                                             \
    ELEMENTWISE T add_sat(T x, T y) { return convert_##T##_sat(x + y); } \
    ELEMENTWISE T sub_sat(T x, T y) { return convert_##T##_sat(x - y); }
NARROW_SATURATING(char)
NARROW_SATURATING(short)

/* W holds any product of two Ts, plus a third. */
#define MAD_SAT(T, W) \
    ELEMENTWISE T mad_sat(T x, T y, T z) { return convert_##T##_sat((W)x * y + z); }
MAD_SAT(char, int)
MAD_SAT(uchar, uint)
MAD_SAT(short, int)
MAD_SAT(ushort, uint)
MAD_SAT(int, long)
MAD_SAT(uint, ulong)

ELEMENTWISE ulong mad_sat(ulong x, ulong y, ulong z)
{
    return mul_hi(x, y) ? ULONG_MAX : add_sat(x * y, z);
}

ELEMENTWISE long mad_sat(long x, long y, long z)
{
    ulong low = (ulong)x * y + z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? (long)low : (high >> 63) ^ LONG_MAX;
}

#define NARROW_MUL_HI(T, W, bits) \
    ELEMENTWISE T mul_hi(T x, T y) { return (W)x * y >> bits; }
NARROW_MUL_HI(char, int, 8)
NARROW_MUL_HI(uchar, uint, 8)
NARROW_MUL_HI(short, int, 16)
NARROW_MUL_HI(ushort, uint, 16)

#define WIDE_MUL_HI(T) \
    ELEMENTWISE T mul_hi(T x, T y) { return IS_SIGNED(T) ? __ir_smulhi(x, y) : __ir_umulhi(x, y); }
WIDE_MUL_HI(int)
WIDE_MUL_HI(uint)
WIDE_MUL_HI(long)
WIDE_MUL_HI(ulong)

#define UPSAMPLE(W, T, U, bits)                                                         \
    ELEMENTWISE W upsample(T high, U low)                                               \
    {                                                                                   \
        return bits == 32 ? __ir_pack((uint)low, high) : (uint)high << bits % 32 | low; \
    }
UPSAMPLE(short, char, uchar, 8)
UPSAMPLE(ushort, uchar, uchar, 8)
UPSAMPLE(int, short, ushort, 16)
UPSAMPLE(uint, ushort, ushort, 16)
UPSAMPLE(long, int, uint, 32)
UPSAMPLE(ulong, uint, uint, 32)

/* Operands beyond 24 bits may give any result, so the full product serves. */
#define PRODUCT_24(T)                                     \
    ELEMENTWISE T mul24(T x, T y) { return (uint)x * y; } \
    ELEMENTWISE T mad24(T x, T y, T z) { return (uint)x * y + z; }
PRODUCT_24(int)
PRODUCT_24(uint)
