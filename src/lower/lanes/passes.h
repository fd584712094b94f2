/* The steps of lanes_lower. */
#pragma once

#include "lower/lanes/lanes.h"

/* Operands and results pass through rows in the workspace. */
typedef struct LaneCallee {
    uint32_t rows;
    bool *varies;   /* by parameter: at some call */
    bool is_masked; /* at some call */
} LaneCallee;

/* What the functions of a kernel share. */
typedef struct LaneProgram {
    IrModule *module;
    LanePlan *plan;
    bool has_barriers;
    uint32_t frames;     /* the offset of private memory in the workspace */
    uint32_t rows;       /* and of room to take lanes apart */
    LaneCallee *callees; /* by function */
} LaneProgram;

/* Gives chunks whose lanes all pass a bounds test a copy of the code that needs no mask. */
void lanes_split_at_guards(const LaneProgram *program, IrFunc *fn);

/* Makes all control flow the same for every lane, and around barriers for every chunk. Lanes that
 * take no part are masked out of memory operations, and phis become selects. A function must come
 * after its callers, and is left raw. */
void lanes_linearise(const LaneProgram *program, uint32_t func);

/* Takes the SSA form of that. Cuts it at barriers, wraps each piece in a loop over the chunks, and
 * leaves it raw. */
void lanes_loop_over_chunks(const LaneProgram *program, IrFunc *fn);
