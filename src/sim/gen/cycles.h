/* A small model of how long one hardware thread would take alone; see docs/simulator.md. */
#pragma once

#include "sim/gen/pipes.h"

/* The general registers, and after them the architecture registers. */
enum { FIRST_TIMED_ARF = 256, NUM_TIMED_REGISTERS = FIRST_TIMED_ARF + GEN_ARF_CHANNEL_ENABLE + 1 };

/* Times in cycles since the thread started, which is all zeroes. */
typedef struct Timeline {
    uint64_t now;
    uint64_t written[NUM_TIMED_REGISTERS], read[FIRST_TIMED_ARF];
    uint64_t in_pipes[NUM_ORDERED_PIPES][8]; /* rings of when the latest in each finish */
    unsigned issued[NUM_ORDERED_PIPES];
    uint64_t token_read[NUM_TOKENS], token_finished[NUM_TOKENS];
} Timeline;

/* Fills code->costs, after pipes_prepare. */
void cycles_prepare(Job *job, Code *code);

/* Advances past instructions that ran in a row. */
void cycles_advance(Timeline *timeline, const Code *code, const Inst *first, const Inst *last,
                    bool jumps);
