/* Who reads each value. The IR keeps no use lists, so a pass that cares counts them. */
#pragma once

#include "ir/ir.h"

typedef struct IrUses {
    uint32_t count;
    Value first;
} IrUses;

/* An entry for each instruction. */
IrUses *ir_find_uses(Arena *arena, const IrFunc *fn);

/* Whether a value has one reader, so near and in the same loop that it could be computed there. */
bool ir_has_one_near_use(const IrFunc *fn, const IrUses *uses, Value value);
