/* The Intel GPU simulator. It plays the driver and the execution units for any compiler's zebin,
 * and stops with a message where hardware would hang or give a wrong answer in silence. */
#pragma once

#include "base/launch.h"
#include "isa/gen/caps.h"
#include "object/zebin.h"
#include "sim/profile.h"

typedef struct GenProgram GenProgram;

/* Places and relocates the data sections. The program lives in the job's arena and keeps pointing
 * to `zebin`. A kernel's code is decoded and checked when it is first launched. */
GenProgram *gen_sim_load(Job *job, const GenDevice *device, const Zebin *zebin);

/* Call before freeing the job. */
void gen_sim_unload(GenProgram *program);

/* Runs zebin->kernels.data[kernel] to its end on the calling thread and the pool. Needs no job, and
 * many threads may call it at once. launch->message gets the failure or a warning. `counts` may be
 * NULL. */
Status gen_sim_launch(GenProgram *program, uint32_t kernel, Launch *launch, SimCounts *counts);
