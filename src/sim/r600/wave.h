/* The state of a launch, of a work-group and of a wave. */
#pragma once

#include "sim/memory.h"
#include "sim/profile.h"
#include "sim/progress.h"
#include "sim/r600/sim.h"
#include "sim/texture.h"

struct R600Program {
    const R600Object *object;
    SimSettings settings;
    MemoryMap memory;
    Region data[R600_NUM_DATA_KINDS], text;
    R600Code *codes;
    R600Verdict *verdicts;
};

/* What does not change during a launch. */
typedef struct Dispatch {
    const R600Program *program;
    const R600Kernel *kernel;
    const R600Code *code;
    const Launch *launch;
    MemoryMap memory;
    uint32_t pool_start; /* in `memory` */
    Region arguments;    /* constant buffer 0 */
    uint32_t num_groups[3], group_size, num_waves;
    uint32_t local_bytes;
    const Texture *textures[RESOURCE_RETURNS], *rats[R600_NUM_RATS];
    uint32_t samplers[R600_MAX_SAMPLERS];
    uint32_t outputs[R600_MAX_OUTPUTS]; /* their addresses */
} Dispatch;

typedef uint64_t LaneMask;
typedef struct Row {
    _Alignas(64) uint32_t lanes[R600_MAX_LANES];
} Row;

typedef struct StackFrame {
    LaneMask active;
    LaneMask outer_broken, outer_continued;
    uint32_t outer_loop;
} StackFrame;

enum { MAX_FRAMES = 4 * R600_MAX_STACK_ENTRIES, QUEUE_LENGTH = 16, WHOLE_WAVE = -1 };

typedef struct Group Group;

typedef struct Wave {
    Group *group;
    uint32_t index, next_cf;
    const R600Cf *cf;
    bool has_ended;
    uint32_t barriers_passed;
    uint64_t steps;

    LaneMask alive, active, predicate;
    LaneMask broken, continued; /* of the innermost loop */
    uint32_t depth, loop;       /* frames in use, and the same up to that loop's */
    StackFrame *stack;

    /* Writes that ask for an acknowledgement are numbered from 1. */
    uint32_t last_write, last_acknowledged, return_write;
    uint32_t *scratch_writes; /* by element */
    Row returns;
    Row *gprs, *scratch; /* four rows for each register or element */
} Wave;

/* A recent write to the pool, kept to catch a read that does not wait for it. */
typedef struct RecentWrite {
    uint32_t dword, number, run, barriers_passed, work_item;
} RecentWrite;

/* What a profile counts of a CF word. A run is a visit with some lane active. */
typedef struct CfTally {
    uint64_t visits, runs, lanes;
} CfTally;

enum { NUM_RECENT_WRITES = 2048, MESSAGE_BYTES = 400 };

/* A worker runs one group at a time, and one clause of it. */
struct Group {
    const Dispatch *dispatch;
    uint32_t id[3];
    uint32_t run; /* counts the groups that the worker has begun */
    Wave *waves;
    uint8_t *local_memory;
    const Region *last_region;
    SimCounts counts;
    CfTally *tallies; /* NULL without a profile */
    SimProgress *progress;
    RecentWrite recent[NUM_RECENT_WRITES];

    Row results[2][NUM_SLOTS], sources[3], address, queue[QUEUE_LENGTH];
    unsigned queue_head, queue_tail;

    jmp_buf on_fault;
    char fault[MESSAGE_BYTES], warning[MESSAGE_BYTES];
};

void r600_bind_launch(Job *job, Dispatch *d);
/* Fills in the code and the tallies of `counts`, from a launch's CfTally for each word. */
void r600_tally_lines(Arena *arena, const Dispatch *d, const CfTally *tallies, SimCounts *counts);

void wave_start(Wave *w);
/* Runs until the wave ends or has passed a barrier. */
void wave_run(Wave *w);
void wave_global_id(const Wave *w, unsigned lane, size_t id[3]);
_Noreturn void wave_fault(Wave *w, int lane, const char *format, ...) PRINTF_LIKE(3);
void wave_warn(Wave *w, int lane, const char *format, ...) PRINTF_LIKE(3);

void wave_run_alu_clause(Wave *w);
void wave_fetch(Wave *w, const R600Fetch *fetch);
void wave_write(Wave *w);
/* Gives each lane's old or loaded value. */
void wave_access_local(Wave *w, R600AluOp op, LaneMask mask, const Row *const sources[3], Row *out);

static inline Row *wave_gpr(const Wave *w, unsigned gpr, unsigned channel)
{
    return &w->gprs[gpr * NUM_CHANNELS + channel];
}
