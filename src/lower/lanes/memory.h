/* Chooses how the lanes of a chunk reach memory: one scalar access for all, a row of neighbours, a
 * gather, or one lane after another. */
#pragma once

#include "lower/lanes/analysis.h"

enum { MAX_ACCESS_COMPONENTS = 16 };

typedef struct LaneMemory {
    Builder *b;
    const LaneProgram *program;
    const LanePlan *plan;
    Value chunk;
    Value mask;        /* of the active lanes */
    bool may_be_empty; /* that mask */
} LaneMemory;

/* A LOAD, STORE or ATOMIC, with its operands already in the new function. */
typedef struct LaneAccess {
    const IrInst *inst;
    Value base; /* of a flat access whose address is an offset from it; or NO_VALUE */
    Value address;
    Stride stride;
    Value first; /* the first lane's address as an i32, if the stride is exact */
    bool has_uniform_address, has_uniform_values, needs_result;
    bool is_uniform;   /* all of its operands, and its result */
    bool is_flat;      /* see lanes_find_flat */
    bool is_everyones; /* a load that is the same for the whole work-group */
    Value values[MAX_ACCESS_COMPONENTS];
    Value results[MAX_ACCESS_COMPONENTS];
} LaneAccess;

void lanes_place_memory(LaneProgram *program);
void lanes_access(LaneMemory *m, LaneAccess *access);

Value lanes_any(Builder *b, Value mask, bool across_group);
Value lanes_workspace_at(Builder *b, uint32_t offset);
/* Keep a value of any type in the workspace: once, or as a row with every lane on. */
void lanes_store_value(Builder *b, Value address, Value value, bool is_row);
Value lanes_load_value(Builder *b, IrType type, Value address, bool is_row);

static inline IrType stored_type(IrType type)
{
    return ir_type_bits(type) < 32 ? IR_I32 : type;
}

/* Room for any value. */
static inline uint32_t row_bytes(const LanePlan *plan)
{
    return plan->lanes * 8;
}

static inline bool is_true(const Builder *b, Value mask)
{
    uint64_t bits;
    return ir_get_const(b->fn, mask, &bits) && bits;
}
