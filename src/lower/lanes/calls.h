/* Calls between functions that run a chunk at a time. There is no recursion, so each function has
 * rows of its own for its chunk's number, its mask, and its operands and then its results. */
#pragma once

#include "ir/rewrite.h"
#include "lower/lanes/memory.h"

/* Reserves those rows, and takes away the parameters and results. */
void lanes_place_calls(LaneProgram *program);

/* These replace an old CALL, the PARAMs, and a RETURN. `varying` is by old value. */
void lanes_call(const LaneMemory *m, Rewriter *r, Value call, const bool *varying);
void lanes_enter(LaneMemory *m, Rewriter *r, const LaneCallee *own);
void lanes_return(const LaneMemory *m, Rewriter *r, const LaneCallee *own, Value old);
