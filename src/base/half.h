/* IEEE 754 binary16, held as its bits. */
#pragma once

#include <stdint.h>

float half_to_float(uint16_t half);
/* Rounds once, to nearest even. */
uint16_t half_from_double(double x);
