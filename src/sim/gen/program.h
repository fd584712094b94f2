/* A loaded binary. */
#pragma once

#include <pthread.h>

#include "sim/gen/scoreboard.h"
#include "sim/gen/sim.h"
#include "sim/memory.h"

/* A kernel's code has a job of its own, as it is made by whichever launch comes first. */
typedef struct LazyCode {
    Job job;
    Code code;
    bool was_tried;
    ScoreboardShelf shelf;
} LazyCode;

struct GenProgram {
    const GenDevice *device;
    const Zebin *zebin;
    SimSettings settings;
    bool imitates_fusion, is_pedantic;
    MemoryMap memory; /* the data sections */
    Region sections[ZEBIN_NUM_SECTIONS];
    pthread_mutex_t lock; /* over `codes` */
    LazyCode *codes;
};

/* Fails the job if the kernel's code is not legal. */
const Code *program_code(Job *job, GenProgram *program, uint32_t kernel);
