/* The floating-point format that BITS names, as the type `real`. Each .cl file in this folder
 * chooses one format, and the headers are written once for all of them. */
#pragma once

#include "builtins/library.h"

#if BITS == 16
#define real half
#define ureal ushort
#define FRACTION_BITS 10
#elif BITS == 32
#define real float
#define real2 float2
#define ureal uint
#define sreal int
#define FRACTION_BITS 23
#else
#define real double
#define real2 double2
#define ureal ulong
#define sreal long
#define FRACTION_BITS 52
#endif

#define BIAS ((1 << (BITS - FRACTION_BITS - 2)) - 1)
#define SIGN_BIT ((ureal)((ureal)1 << (BITS - 1)))
#define FRACTION_MASK (((ureal)1 << FRACTION_BITS) - 1)
#define EXPONENT_MASK ((ureal)(2 * BIAS + 1) << FRACTION_BITS)
#define INF ((real)INFINITY)
#define QUIET_NAN ((real)NAN)

static inline ureal bits_of(real x)
{
    return AS(ureal, x);
}

static inline real from_bits(ureal bits)
{
    return AS(real, bits);
}

/* Negates x if the top bit of `sign` is set. */
static inline real flip_sign(real x, ureal sign)
{
    return from_bits(bits_of(x) ^ (sign & SIGN_BIT));
}

static inline bool is_nan(real x)
{
    return !__ir_query(QUERY_FINITE_MATH) && x != x;
}

static inline bool is_infinite(real x)
{
    return !__ir_query(QUERY_FINITE_MATH) && __ir_fabs(x) == INF;
}
