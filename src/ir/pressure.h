/* Estimates register pressure on the IR, so that the number of lanes is chosen before code is made.
 */
#pragma once

#include "ir/ir.h"

/* The most dwords that a lane keeps in registers at once. `of_callees` is by function. */
unsigned ir_estimate_pressure(Arena *arena, const IrFunc *fn, const bool *varying,
                              const unsigned *of_callees);
