/* The handlers that compute, generated from primitives.def for each type. */
#pragma once

#include "sim/gen/code.h"

typedef enum Primitive {
#define MAP(name, ...) DO_##name,
#define TEST MAP
#include "sim/gen/primitives.def"
#undef MAP
#undef TEST
} Primitive;

/* Besides the GenTypes, a 128-bit integer: exact for whatever an instruction does to 64 bits. */
enum { TYPE_WIDE = 32 | GEN_TYPE_SIGNED };

/* NULL if the primitive does not take that type. The second is for hosts with AVX2 and FMA.
 *
 * A TEST handler sets Thread.truth, and its lanes of the flag register at step->dst, from bit
 * step->detail on. */
Handler *lanes_handler(Primitive primitive, unsigned type);
Handler *lanes_handler_avx2(Primitive primitive, unsigned type);
