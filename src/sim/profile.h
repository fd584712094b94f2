/* What the environment asks of a simulator, and what a launch reports back. */
#pragma once

#include "base/job.h"
#include "base/launch.h"

typedef struct SimSettings {
    const char *profile; /* CRULLER_PROFILE: a file that gets a JSON line for each launch */
    uint64_t step_limit; /* CRULLER_STEP_LIMIT: the most instructions for one hardware thread */
    bool shows_progress; /* CRULLER_PROGRESS, if standard error is a terminal */
} SimSettings;

/* What one instruction did in a launch. */
typedef struct SimTally {
    uint32_t offset;
    uint64_t executions;
    uint64_t lanes; /* the work-items that were active, summed over the executions */
    uint64_t bytes; /* that its messages read or wrote */
} SimTally;

/* Summed over hardware threads. Cycles are modelled only for a profile. */
typedef struct SimCounts {
    uint64_t threads, instructions, sends, cycles;
    /* Only while a profile's line is written: */
    uint32_t code_id;      /* code_identity of the kernel's bytes */
    VEC(SimTally) tallies; /* by offset */
} SimCounts;

SimSettings sim_read_settings(Job *job);

/* One write, so that the lines of several processes do not mix. Fails the job if it cannot. */
void sim_append_profile(Job *job, const char *path, const char *device, const KernelInfo *kernel,
                        const Launch *launch, const SimCounts *counts);

/* Runs a launch in a job of its own, and leaves the reason for a failure in launch->message. */
Status sim_run_launch(void (*body)(Job *job, void *context), void *context, Launch *launch);
