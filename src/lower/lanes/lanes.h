/* Turns a kernel into code for a whole work-group on a processor with SIMD lanes.
 *
 * A *chunk* is the work-items that share the lanes at one time, and SYSVAL_CHUNK numbers it. A
 * value that varies by lane stands for a vector. */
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

/* Takes the functions of `order` after lower_pointers: one kernel, and what it calls. Their ids are
 * given in terms of SYSVAL_CHUNK and SYSVAL_LANE, and the only RETURN of each is its last
 * instruction. Afterwards the kernel runs all the chunks, and the others run one. No function has
 * parameters or results but the kernel. */
void lanes_lower(IrModule *module, const uint32_t *order, LanePlan *plan);

/* As ir_find_varying, for the result of that. */
bool *lanes_find_varying(Arena *arena, const IrFunc *fn);

/* Afterwards an access names a surface only to say whose memory it is: the workspace is private. */
static inline bool is_in_global_memory(const IrInst *inst)
{
    return access_surface(inst) != SURFACE_PRIVATE && access_surface(inst) != SURFACE_LOCAL;
}

/* Takes a kernel that still has its ids. Returns the most lanes, from 8 up to `most`, across which
 * its indices keep stepping evenly, as `id / 16` and `id % 16` do across 16; or 1 if
 * scalar code would be faster, which it sooner is for a few long-running work-items. */
unsigned lanes_suggest_count(Arena *arena, const IrFunc *fn, unsigned most, bool has_lone_items);

/* Takes the same. Flags the addresses of bytes and words that lie too far apart for a row, or
 * returns NULL if there are none. */
bool *lanes_find_scattered_bytes(Arena *arena, const IrFunc *fn);

/* Local memory has this much harmless room on either side, so a row there needs no mask. */
enum { LOCAL_MARGIN_BYTES = 2048 };

/* Reserves room, and returns its offset. */
uint32_t lanes_reserve(const IrModule *module, LanePlan *plan, uint64_t bytes);
