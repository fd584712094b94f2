/* Says which memory accesses may overlap, from their spaces, objects and constant offsets. Another
 * work-item's writes count only at a barrier, a fence, an atomic or a volatile access. */
#pragma once

#include "opt/passes.h"

typedef struct Location {
    Value base;         /* NO_VALUE for anywhere in the spaces */
    Value object;       /* the SLOT, GLOBAL or PARAM that base comes from, or NO_VALUE */
    int64_t start, end; /* bytes from the base */
    unsigned spaces;    /* a bit for each AddressSpace; none for what nothing writes */
} Location;

/* What an instruction that reads or writes may touch; a LOAD, only with its used components. */
Location alias_location(const IrModule *module, const IrFunc *fn, Value v);
bool alias_may_overlap(const IrFunc *fn, const Location *x, const Location *y);

/* The latest accesses, in the order of the instructions. */
enum { HISTORY_LENGTH = 64 };

typedef struct History {
    Location entries[HISTORY_LENGTH];
    uint32_t count; /* of all that were ever added */
} History;

static inline void history_add(History *history, Location location)
{
    history->entries[history->count++ % HISTORY_LENGTH] = location;
}

/* Whether the location may overlap an access that was added when the count was `since` or more. */
bool history_overlaps(const History *history, const IrFunc *fn, uint32_t since,
                      const Location *location);

static inline bool is_plain_access(const IrInst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_VOLATILE);
}

static inline bool is_computing_call(const IrInst *inst)
{
    return inst->op == IR_CALL && inst->flags & IR_ONLY_COMPUTES;
}

/* A volatile load may show what others wrote. */
static inline bool counts_as_write(const IrInst *inst)
{
    return (ir_has(inst, OP_WRITES) && !is_computing_call(inst)) ||
           (inst->op == IR_LOAD && inst->flags & IR_VOLATILE);
}
