/* The maths functions in double precision. */
#define BITS 64
#include "builtins/math/functions.h"
