/* IEEE 754 binary16, held as its bits, and floats whose size is known only at run time. */
#pragma once

#include "base/bits.h"

float half_to_float(uint16_t half);
/* Rounds once, to nearest even. */
uint16_t half_from_double(double x);

static inline double sized_float_value(uint64_t bits, unsigned bytes)
{
    return bytes == 8   ? double_from_bits(bits)
           : bytes == 4 ? float_from_bits((uint32_t)bits)
                        : half_to_float((uint16_t)bits);
}

static inline uint64_t sized_float_bits(double x, unsigned bytes)
{
    return bytes == 8 ? double_bits(x) : bytes == 4 ? float_bits((float)x) : half_from_double(x);
}
