/* Even with 64-bit instructions, some kernels are shorter on 32-bit halves. A 64-bit operation
 * takes half the lanes at a time, and messages carry dwords, which it has to interleave. */
#pragma once

#include "ir/ir.h"

/* Takes a function whose pointers have been lowered. */
bool gen_prefers_halves(const IrFunc *fn);
