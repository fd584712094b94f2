/* The TeraScale simulator. It plays the driver and the chip for Cruller's binaries and LLVM's, and
 * stops with a message where hardware would hang or give a wrong answer in silence. */
#pragma once

#include "base/launch.h"
#include "object/r600_elf.h"

typedef struct R600Program R600Program;

/* Decodes and checks every kernel. The program lives in the job's arena and keeps pointing to
 * `object`. */
R600Program *r600_sim_load(Job *job, const R600Object *object);

/* Runs object->kernels.data[kernel] to its end on the calling thread and the pool. Needs no job,
 * and many threads may call it at once. launch->message gets the reason for a failure, or a
 * warning. */
Status r600_sim_launch(const R600Program *program, uint32_t kernel, Launch *launch);
