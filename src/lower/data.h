/* Lays out the program-scope objects that code refers to, and those that they refer to. */
#pragma once

#include "ir/ir.h"

typedef enum SegmentKind { SEGMENT_CONSTANT, SEGMENT_GLOBAL, NUM_SEGMENTS } SegmentKind;

/* The pointer at `offset` holds an offset into `target`, to which its address must be added. */
typedef struct SegmentRelocation {
    uint32_t offset;
    SegmentKind target;
} SegmentRelocation;

typedef struct Segment {
    Buffer bytes;
    VEC(SegmentRelocation) relocations;
} Segment;

typedef struct DataLayout {
    const IrModule *module;
    Segment segments[NUM_SEGMENTS];
    VEC(uint32_t) offsets; /* by global, plus 1 */
} DataLayout;

void data_init(DataLayout *data, const IrModule *module);

/* Returns the offset of a constant or global object in its segment. */
uint32_t data_place(DataLayout *data, uint32_t global);

static inline SegmentKind data_segment_of(const IrGlobal *global)
{
    return global->space == SPACE_CONSTANT ? SEGMENT_CONSTANT : SEGMENT_GLOBAL;
}
