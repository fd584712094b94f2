/* Bounds on a function's integers, wherever they are used. One forward scan finds them; a loop's
 * phi is bounded only if it counts in one direction without wrapping. */
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

typedef struct IrRange {
    int64_t min, max;  /* read as signed; an i1 is 0 or 1 */
    uint64_t possible; /* the bits that may be set */
} IrRange;

/* Returns an entry for each instruction, in `arena`; only those of integers mean anything. The env
 * may be NULL. */
IrRange *ir_find_ranges(Arena *arena, const IrFunc *fn, const IrEnv *env);

static inline bool ir_range_within(IrRange range, int64_t min, int64_t max)
{
    return range.min >= min && range.max <= max;
}
