/* From Xe on, the hardware does not track general registers: each instruction says what it waits
 * for. This checks, along the path that a thread takes, that no instruction uses a register too
 * early. */
#pragma once

#include "sim/gen/pipes.h"

enum { MAX_PIPE_DEPTH = 17 };

/* The instructions that may be unfinished, each as its index in the code plus 1. All zeroes is
 * none. */
typedef struct Scoreboard {
    uint32_t in_pipes[NUM_ORDERED_PIPES][MAX_PIPE_DEPTH]; /* the latest first */
    uint32_t holders[NUM_TOKENS];
    uint32_t ahead[NUM_TOKENS]; /* the tokens whose sources are read before this one's */
    uint32_t held, reading;     /* sets of tokens */
    uint64_t hash;              /* of the rest */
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
