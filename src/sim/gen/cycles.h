/* A small model of how long one hardware thread would take alone; see docs/simulator.md. */
#pragma once

#include "sim/gen/pipes.h"

/* The general registers are followed by one entry for each architecture register. */
enum { NUM_TIMED_REGISTERS = 256 + 256 };

/* Times in cycles since the thread started, which is all zeroes. */
typedef struct Timeline {
    uint64_t now, barrier_done;
    uint64_t written[NUM_TIMED_REGISTERS], read[256];
    uint64_t in_pipes[NUM_ORDERED_PIPES][7]; /* when the latest in each finish */
    uint64_t token_read[NUM_TOKENS], token_finished[NUM_TOKENS];

} Timeline;

/* Advances past instructions that ran in a row. */
void cycles_advance(Timeline *timeline, const Code *code, const Inst *first, const Inst *last,
                    bool jumps);
