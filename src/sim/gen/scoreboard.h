/* From Xe on, the hardware tracks few registers: each instruction says what it waits
 * for. This checks, along the path that a thread takes, that no instruction uses a register too
 * early. */
#pragma once

#include "sim/gen/pipes.h"

enum { MAX_PIPE_DEPTH = 17, NUM_INDIRECT_USES = 8 };

typedef struct IndirectUse {
    uint32_t operand; /* twice the instruction's number, plus 1 for a source */
    uint16_t start, end;
} IndirectUse;

/* The instructions that may be unfinished, each as its index in the code plus 1. All zeroes is
 * none. */
typedef struct Scoreboard {
    uint32_t in_pipes[NUM_ORDERED_PIPES][MAX_PIPE_DEPTH]; /* the latest first */
    uint32_t holders[NUM_TOKENS];
    uint32_t ahead[NUM_TOKENS];         /* the tokens whose sources are read before this one's */
    uint32_t held, reading;             /* sets of tokens */
    uint16_t unread[NUM_ORDERED_PIPES]; /* the flags and accumulators that each wrote, until read */
    IndirectUse indirect[NUM_INDIRECT_USES];
    uint64_t hash; /* of the rest */
} Scoreboard;

/* Threads take the same few paths, so a worker remembers where each run of instructions led. */
typedef struct ScoreboardCache ScoreboardCache;

/* The caches of one kernel that no worker has, kept for its later launches. */
typedef struct ScoreboardShelf {
    _Atomic(ScoreboardCache *) caches[16];
} ScoreboardShelf;

/* NULL if memory runs out. */
ScoreboardCache *scoreboard_take_cache(ScoreboardShelf *shelf, const Code *code);
void scoreboard_return_cache(ScoreboardShelf *shelf, ScoreboardCache *cache);
void scoreboard_clear_shelf(ScoreboardShelf *shelf);

/* Moves the thread's scoreboard past instructions that ran in a row, or stops the launch. */
void scoreboard_check(Thread *t, const Inst *first, const Inst *last, bool jumps);

/* Says which bytes an indirect operand reached, as its instruction runs. */
void scoreboard_note_indirect(Thread *t, const Inst *inst, bool is_source, unsigned start,
                              unsigned end);
