#include "base/half.h"

#include <math.h>

#include "base/bits.h"

float half_to_float(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, magnitude = (uint32_t)(half & 0x7fff) << 13;
    if ((half & 0x7c00) == 0x7c00)
        return float_from_bits(sign | 0x7f800000 | magnitude);
    if (half & 0x7c00)
        return float_from_bits(sign | (magnitude + ((127 - 15) << 23)));
    return float_from_bits(sign | float_bits((float)(half & 0x3ff) * 0x1p-24f));
}

uint16_t half_from_double(double x)
{
    uint64_t bits = double_bits(x);
    unsigned sign = (unsigned)(bits >> 48) & 0x8000;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    if (isnan(x))
        return (uint16_t)(sign | 0x7e00 | (bits >> 42 & 0x3ff));
    if (exponent > 15)
        return (uint16_t)(sign | 0x7c00);
    if (exponent < -25)
        return (uint16_t)sign;
    uint64_t significand = (bits & low_mask(52)) | UINT64_C(1) << 52;
    unsigned dropped = 42 + (unsigned)MAX(-14 - exponent, 0);
    uint64_t rounded =
        (significand + low_mask(dropped - 1) + (significand >> dropped & 1)) >> dropped;
    /* The leading 1, and any carry out of the fraction, add into the exponent field. */
    return (uint16_t)(sign | (((unsigned)MAX(exponent + 14, 0) << 10) + rounded));
}
