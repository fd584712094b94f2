/* Decides which slots can live in values, and cuts each into pieces of one value. */
#pragma once

#include "opt/passes.h"

enum { UNKNOWN_OFFSET = INT32_MIN };

/* Where a pointer points. */
typedef struct Place {
    uint32_t slot; /* one more than its index; 0 for any other pointer */
    int32_t offset;
} Place;

typedef struct Piece {
    uint16_t offset;
    uint8_t size, type;
} Piece;

typedef struct SlotLayout {
    bool stays; /* in memory */
    uint32_t size, align;
    uint32_t *piece_at; /* for each byte, an index of SlotPlan.pieces */
} SlotLayout;

typedef struct SlotPlan {
    Place *places; /* for each instruction; NULL if no slot is promoted */
    SlotLayout *layouts;
    VEC(Piece) pieces;
} SlotPlan;

/* Allocates from the job's scratch arena. */
SlotPlan slots_plan(const IrModule *module, const IrFunc *fn, bool allow_indexing);

/* The bytes that a LOAD, STORE, COPY, FILL or FORGET covers; UINT32_MAX for all, or if unknown. */
uint32_t slots_access_size(const IrModule *module, const IrFunc *fn, const IrInst *inst);

/* The layout of the promoted slot that a value points into, or NULL. */
static inline const SlotLayout *slots_promoted(const SlotPlan *plan, Value pointer)
{
    if (!plan->places || !plan->places[pointer].slot)
        return NULL;
    const SlotLayout *layout = &plan->layouts[plan->places[pointer].slot - 1];
    return layout->stays ? NULL : layout;
}

/* The distance between the offsets that an access at an unknown offset may have. */
static inline uint32_t slots_index_step(const SlotLayout *layout, const IrInst *access)
{
    return MIN(ir_access_align(access), layout->align);
}
