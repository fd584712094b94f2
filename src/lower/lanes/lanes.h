/* Turns a kernel into code for a whole work-group on a processor with SIMD lanes.
 *
 * A *chunk* is the work-items that share the lanes at one time, and SYSVAL_CHUNK numbers it. A
 * value that varies by lane stands for a vector. The passes take a kernel after lower_pointers,
 * whose ids are given in terms of SYSVAL_CHUNK and SYSVAL_LANE and whose only RETURN is its last
 * instruction. They leave a raw function. */
#pragma once

#include "lower/pointers.h"

typedef struct LaneCaps {
    bool has_masked_stores; /* that are as fast as plain ones */
    bool has_masked_bytes;  /* rows of 8 and 16-bit elements take a mask */
    bool has_scatter;
    unsigned widest_step; /* at which loading a row and sorting it still beats a gather */
} LaneCaps;

/* Offsets count from SYSVAL_WORKSPACE, which is private to the thread and aligned for any vector.
 */
typedef struct LanePlan {
    LaneCaps caps;
    unsigned lanes;
    bool has_small_buffers; /* any offset within an object fits an i32 */
    uint32_t num_chunks;    /* or 0 for SYSVAL_NUM_CHUNKS */
    uint32_t frame_bytes;   /* of a work-item */
    uint32_t workspace_end; /* each pass adds what it needs */
} LanePlan;

/* Gives chunks whose lanes all pass a bounds test a copy of the code that needs no mask. */
void lanes_split_at_guards(IrModule *module, IrFunc *fn, const LanePlan *plan);

/* Makes all control flow the same for every lane, and around barriers for every chunk. Lanes that
 * take no part are masked out of memory operations, and phis become selects. */
void lanes_linearise(IrModule *module, IrFunc *fn, LanePlan *plan);

/* Takes the SSA form of that. Cuts it at barriers, and wraps each piece in a loop over the chunks.
 */
void lanes_loop_over_chunks(IrModule *module, IrFunc *fn, LanePlan *plan);

/* As ir_find_varying, for the result of either pass. */
bool *lanes_find_varying(Arena *arena, const IrFunc *fn);

/* Afterwards an access names a surface only to say whose memory it is: the workspace is private. */
static inline bool is_in_global_memory(const IrInst *inst)
{
    return access_surface(inst) != SURFACE_PRIVATE && access_surface(inst) != SURFACE_LOCAL;
}

/* Takes a kernel that still has its ids. Returns the most lanes, from 8 up to `most`, across which
 * its indices keep stepping evenly, as `id / 16` and `id % 16` do across 16; or 1 if
 * scalar code would be faster. */
unsigned lanes_suggest_count(Arena *arena, const IrFunc *fn, unsigned most);

/* Local memory has this much harmless room on either side, so a row there needs no mask. */
enum { LOCAL_MARGIN_BYTES = 2048 };

/* Reserves room, and returns its offset. */
uint32_t lanes_reserve(const IrModule *module, LanePlan *plan, uint64_t bytes);
