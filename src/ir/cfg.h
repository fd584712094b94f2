/* The basic blocks of a raw function, for the structuriser. */
#pragma once

#include "ir/ir.h"

enum { NO_BLOCK = UINT32_MAX };

typedef struct BasicBlock {
    Value first, last; /* `last` is the instruction that ends it, which may begin the next block */
    uint32_t successors[2], num_successors; /* an IF's are for true, then false */
    uint32_t *predecessors, num_predecessors;
    uint32_t loop;       /* the header of the innermost loop around it, not counting its own */
    uint32_t loop_size;  /* for a header, the number of blocks in its loop; otherwise 0 */
    bool is_irreducible; /* its loop can also be entered elsewhere */
} BasicBlock;

/* Holds the reachable blocks. A loop's blocks are side by side, starting with its header, and only
 * edges to the header of an enclosing loop lead backwards. */
typedef struct Cfg {
    BasicBlock *blocks;
    uint32_t num_blocks;
} Cfg;

/* Allocates from the job's scratch arena. */
Cfg cfg_build(Job *job, const IrFunc *fn);
