/* A hardware thread, and the work-group that it belongs to. */
#pragma once

#include "sim/gen/cycles.h"
#include "sim/gen/scoreboard.h"
#include "sim/memory.h"
#include "sim/profile.h"
#include "sim/progress.h"

enum { MAX_LANES = 32, MAX_GROUP_SIZE = 1024 };

/* Where things lie in Thread.file. Steps work on whole vectors of the host, so they may read, and
 * write back unchanged, a little more than their operands. */
enum {
    FILE_GRF = 0,
    FILE_ARF = 256 * 64, /* 64 bytes for each kind of register but the accumulators */
    FILE_ACC = FILE_ARF + 16 * 64,
    ACC_BYTES = 16 * 64,
    FILE_WIDE_ACC = FILE_ACC + ACC_BYTES, /* all 64 bits of each of the accumulators' dwords */
    FILE_TEMPORARIES = FILE_WIDE_ACC + 2 * ACC_BYTES,
    FILE_BYTES = FILE_TEMPORARIES + 12 * 1024 + 64,
};

static inline uint16_t arf_offset(unsigned reg)
{
    return (uint16_t)(FILE_ARF + (reg >> 4) * 64);
}

/* Lanes that wait for the thread to reach an instruction. */
typedef struct Parked {
    const Inst *at;
    uint32_t lanes;
} Parked;

typedef enum ThreadState { THREAD_READY, THREAD_AT_BARRIER, THREAD_ENDED } ThreadState;

typedef struct Group Group;
typedef struct Dispatch Dispatch;

struct Thread {
    _Alignas(64) uint8_t file[FILE_BYTES];
    uint32_t masks[NUM_MASKS];
    uint32_t truth;   /* of each lane of the latest predicate or comparison */
    uint32_t control; /* cr0.0 as it takes effect */

    uint32_t call_mask; /* the lanes that entered the current function */
    uint32_t num_parked;
    Parked parked[MAX_LANES];

    const Inst *run_start; /* of the instructions since the last branch */
    uint64_t instructions, sends;
    uint64_t turn_end; /* the count of instructions at which other threads get a turn */
    const Step *resume;
    ThreadState state;
    uint32_t barriers_signalled, barriers_passed;

    bool follows_partner; /* a fused thread runs the blocks that only its partner needs */
    Group *group;
    uint32_t index;         /* in the group */
    Region scratch[2];      /* as surfaces */
    Region general_scratch; /* the first of them, at its 32-bit stateless address */
    Region private_memory;
    Region stray; /* stands in for memory that an idle thread reads */

    Scoreboard scoreboard;
    Timeline timeline; /* kept only for a profile */
};

typedef struct Fault {
    const Inst *inst; /* NULL if memory ran out */
    char problem[320];
} Fault;

/* A worker runs one group after another in the same Group. */
struct Group {
    const Dispatch *dispatch;
    const Code *code;
    size_t id[3];
    uint32_t size[3], num_items, num_threads;
    Region local_memory[2]; /* at 0, and again at the addresses that IGC uses */
    uint8_t *cross_thread;  /* followed by each thread's local ids */
    Region payload;         /* the part of those that a prologue loads */
    uint32_t barrier_arrivals, barriers_completed;

    Thread **threads;                  /* allocated as needed */
    ScoreboardCache *scoreboard_cache; /* NULL if the hardware tracks registers itself */
    bool models_cycles;
    SimTally *tallies; /* by instruction; NULL without a profile */
    SimProgress *progress;
    SimCounts counts;
    Fault fault, warning;
    jmp_buf on_fault;
};

/* Runs until the thread ends, waits at a barrier, or has had its turn. */
void thread_run(Thread *t);

/* Applies what was written to cr0. */
void thread_update_control(Thread *t);

/* Accounts for the instructions from t->run_start to `last`, which have all run. */
void thread_retire(Thread *t, const Inst *last, bool jumps);

enum { WHOLE_THREAD = -1 };

/* Stops the launch. The problem continues a sentence that starts with the work-item in `lane` of
 * the instruction, or with the thread. */
_Noreturn void thread_fault(Thread *t, const Inst *inst, int lane, const char *format, ...)
    PRINTF_LIKE(4);

/* The same, but the launch goes on. It reports one warning at most. */
void thread_warn(Thread *t, const Inst *inst, int lane, const char *format, ...) PRINTF_LIKE(4);

static inline uint32_t step_mask(const Thread *t, const Step *step)
{
    return t->masks[step->mask] >> step->mask_shift & (uint32_t)((UINT64_C(1) << step->lanes) - 1);
}

static inline uint32_t load32(const uint8_t *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void store32(uint8_t *to, uint32_t value)
{
    memcpy(to, &value, sizeof value);
}

/* The flag register of an instruction, and the bit in it of the first lane. */
static inline uint16_t flag_offset(const GenInst *inst)
{
    return (uint16_t)(arf_offset(GEN_ARF_FLAG) + inst->flag / 2 * 4);
}

static inline uint8_t flag_shift(const GenInst *inst)
{
    return (uint8_t)((inst->flag % 2 * 16 | inst->channel) % MAX_LANES);
}

#define EACH_LANE(lane, mask)                                                  \
    for (uint32_t lane##s_left = (mask), lane;                                 \
         lane##s_left && (lane = (uint32_t)__builtin_ctz(lane##s_left), true); \
         lane##s_left &= lane##s_left - 1)

/* Whether it has no lanes, and runs only because a fused partner might. It then skips barriers,
 * since no partner can need one that the thread's own lanes do not. */
static inline bool thread_is_idle(const Thread *t)
{
    return t->follows_partner && !t->masks[MASK_ACTIVE];
}
