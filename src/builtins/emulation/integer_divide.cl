/* Integer division from the f32 reciprocal. Each estimate is biased to fall short whatever the
 * rounding errors, so that remainders never go negative. Division by 0 gives some value. */
#include "builtins/emulation/estimate.h"

/* These give the quotient and the remainder. */
HELPER uint2 divide(uint x, uint y)
{
    uint inverse = __ir_frcp((float)y) * (0x1p32f - 2048);
    inverse += mul_hi(inverse, -y * inverse); /* Newton's step, which leaves it less than 2 short */
    uint quotient = mul_hi(x, inverse), remainder = x - quotient * y;
    CORRECT(quotient, remainder, y);
    CORRECT(quotient, remainder, y);
    return (uint2)(quotient, remainder);
}

/* Each round finds 19 more bits of the quotient. */
HELPER ulong2 divide(ulong x, ulong y)
{
    float inverse = short_reciprocal(y);
    ulong quotient = 0;
#pragma unroll
    for (int round = 0; round < 4; round++) {
        float estimate = roughly(x) * inverse;
        ulong part = round < 2 ? truncate(estimate) : (uint)estimate;
        quotient += part;
        x -= part * y;
    }
    CORRECT(quotient, x, y);
    return (ulong2)(quotient, x);
}

#define DIVISIONS(T, U, bits)                                                                      \
    HELPER U with_sign_of(U magnitude, T sign) { return sign < 0 ? -magnitude : magnitude; }       \
    ROUTINE U __udiv##bits(U x, U y) { return divide(x, y).x; }                                    \
    ROUTINE U __urem##bits(U x, U y) { return divide(x, y).y; }                                    \
    ROUTINE T __sdiv##bits(T x, T y) { return with_sign_of(__udiv##bits(abs(x), abs(y)), x ^ y); } \
    ROUTINE T __srem##bits(T x, T y) { return with_sign_of(__urem##bits(abs(x), abs(y)), x); }
DIVISIONS(int, uint, 32)
DIVISIONS(long, ulong, 64)
