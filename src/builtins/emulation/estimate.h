/* Moves between 64-bit integers and floats with 32-bit conversions alone. */
#pragma once

#include "builtins/library.h"

/* Within 2^-23 of x, relatively. */
HELPER float roughly(ulong x)
{
    return __ir_fmad((float)__ir_high(x), 0x1p32f, (float)(uint)x);
}

/* Its product with roughly(x) is below x / y, by less than 22 parts in 2^24. */
HELPER float short_reciprocal(ulong y)
{
    return __ir_frcp(roughly(y)) * (1 - 12 * 0x1p-24f);
}

/* For x in [0, 2^64). */
#define TRUNCATE(T)                                                    \
    HELPER ulong truncate(T x)                                         \
    {                                                                  \
        uint high = x * 0x1p-32f;                                      \
        return __ir_pack((uint)__ir_fmad((T)high, -0x1p32f, x), high); \
    }
TRUNCATE(float)
TRUNCATE(double)

/* For a quotient that may be 1 short. */
#define CORRECT(quotient, remainder, divisor)                   \
    do {                                                        \
        bool is_short = remainder >= divisor;                   \
        quotient += is_short;                                   \
        remainder = is_short ? remainder - divisor : remainder; \
    } while (0)
