/* The maths functions in single precision. They use no doubles and no 64-bit integers. */
#define BITS 32
#include "builtins/math/functions.h"

#include "builtins/math/native.h"
