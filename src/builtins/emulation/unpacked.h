/* Floats taken apart with integer operations, which no denormal mode affects. */
#pragma once

#include "builtins/library.h"

typedef struct Format {
    int fraction_bits, bias;
} Format;

#define FORMAT_float ((Format){23, 127})
#define FORMAT_double ((Format){52, 1023})

/* Where a significand has its leading bit. Its lowest bit is set if anything lower was lost. */
enum { LEADING_BIT = 62 };

/* The value is significand * 2^(exponent - LEADING_BIT). Zero has an exponent below all others. */
typedef struct Unpacked {
    bool is_negative;
    int exponent;
    ulong significand;
} Unpacked;

enum { EXPONENT_OF_ZERO = -10000 };

HELPER ulong infinity_in(Format f)
{
    return (2ul * f.bias + 1) << f.fraction_bits;
}

HELPER ulong sign_bit_in(Format f)
{
    return (2ul * f.bias + 2) << f.fraction_bits;
}

HELPER ulong magnitude_of(ulong bits, Format f)
{
    return bits & (sign_bit_in(f) - 1);
}

HELPER bool is_finite_bits(ulong bits, Format f)
{
    return magnitude_of(bits, f) < infinity_in(f);
}

HELPER ulong shift_right_sticky(ulong x, int count)
{
    count = min(count, 63);
    return x >> count | (x >> count << count != x);
}

/* Takes a significand with its leading bit anywhere but in bit 63. */
HELPER Unpacked normalised(bool is_negative, int exponent, ulong significand)
{
    int shift = (int)clz(significand) - (63 - LEADING_BIT);
    return (Unpacked){is_negative, significand ? exponent - shift : EXPONENT_OF_ZERO,
                      significand << shift};
}

/* Of a finite value. */
HELPER Unpacked unpack(ulong bits, Format f)
{
    ulong magnitude = magnitude_of(bits, f);
    int biased = max((int)(magnitude >> f.fraction_bits), 1);
    return normalised(bits != magnitude, biased - f.bias + LEADING_BIT - f.fraction_bits,
                      magnitude - ((biased - 1ul) << f.fraction_bits));
}

/* Rounds to nearest even. The leading bit, and any carry, add themselves to the exponent. */
HELPER ulong pack(Unpacked x, Format f)
{
    int biased = x.exponent + f.bias, dropped = LEADING_BIT - f.fraction_bits;
    ulong significand = shift_right_sticky(x.significand, max(1 - biased, 0));
    significand += (1ul << (dropped - 1)) - 1 + (significand >> dropped & 1);
    ulong magnitude = ((max(biased, 1) - 1ul) << f.fraction_bits) + (significand >> dropped);
    return (biased > 2 * f.bias ? infinity_in(f) : magnitude) |
           (x.is_negative ? sign_bit_in(f) : 0);
}
