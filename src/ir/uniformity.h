/* Finds the values that are the same in all the active lanes of a sub-group, and the places where
 * lanes may part. */
#pragma once

#include "ir/ir.h"

/* Returns one flag for each instruction, in `arena`. It is set for:
 *   a value       that may differ between lanes;
 *   an IF         whose condition may;
 *   a jump        that some lanes of its target construct may take while others do not;
 *   a LOOP or END that such a jump goes to, so that lanes wait there for the others.
 * A kernel's parameters are uniform; any other function's, and the results of calls, vary. So does
 * whatever is loaded from private memory. */
bool *ir_find_varying(Arena *arena, const IrFunc *fn);

/* The same from other sources: values, or IFs, that are already flagged. */
void ir_spread_varying(Arena *arena, const IrFunc *fn, bool *varying);

/* The same from the ids along x alone, which is good only for choosing between right ways. */
bool *ir_guess_varying_along_x(Arena *arena, const IrFunc *fn);
