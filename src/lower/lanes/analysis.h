/* What the passes over lanes need to know of a function. */
#pragma once

#include "lower/lanes/passes.h"

/* Flags the barriers, and each construct that holds one or that holds a jump out to such a
 * construct. All chunks go through these together. */
bool *lanes_find_group_level(Arena *arena, const IrFunc *fn);

/* As ir_find_varying, for what may differ between chunks, or `by_lane` anywhere in the group. */
bool *lanes_find_group_varying(Arena *arena, const IrFunc *fn, bool by_lane);

typedef enum Certainty { STRIDE_UNKNOWN, STRIDE_LIKELY, STRIDE_EXACT } Certainty;

/* How the low 32 bits of a value step from one lane to the next. A likely stride is a guess that is
 * worth a test at run time, as when a consecutive index is clamped. */
typedef struct Stride {
    int32_t step;
    Certainty certainty;
} Stride;

Stride *lanes_find_strides(Arena *arena, const IrFunc *fn, const bool *varying, unsigned lanes);

/* Where all components of a vector are treated alike, from loads to stores, it does not matter
 * which element is in which lane. Flags the loads and stores that need no transposing for that
 * reason. `is_whole` says where every lane is on. */
bool *lanes_find_flat(Arena *arena, const IrFunc *fn, const bool *varying, const Stride *strides,
                      const bool *is_whole);

static inline bool is_load(const IrInst *inst)
{
    return inst->op == IR_LOAD || inst->op == IR_LOAD_ROW || inst->op == IR_GATHER;
}

static inline bool is_jump(const IrInst *inst)
{
    return inst->op == IR_EXIT || inst->op == IR_CONTINUE;
}
