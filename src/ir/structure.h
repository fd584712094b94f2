/* Turns any control flow into constructs. */
#pragma once

#include "ir/ir.h"

typedef enum StructureForm {
    STRUCTURE_NESTED,
    /* The whole function is treated as an irreducible loop is, which tests that way. */
    STRUCTURE_BLOCK_IPS,
    /* So is each loop with a barrier, and lanes go round it until all have come to one. */
    STRUCTURE_BY_BARRIERS,
} StructureForm;

/* Rebuilds a function as a raw one without LABEL or GOTO. */
void ir_structure(IrModule *module, IrFunc *fn, StructureForm form);

/* Whether some lanes may go round a loop while others are at a barrier in it. OpenCL forbids that
 * for the loops of the source, but gotos can make one loop of several. */
bool ir_may_miss_barrier(Arena *arena, const IrFunc *fn);
