/* What the environment asks of a simulator, and what a launch reports back. */
#pragma once

#include "base/job.h"
#include "base/launch.h"

typedef struct SimSettings {
    const char *profile; /* CRULLER_PROFILE: a file that gets a JSON line for each launch */
    uint64_t step_limit; /* CRULLER_STEP_LIMIT: the most instructions for one hardware thread */
} SimSettings;

/* Summed over hardware threads. Cycles are modelled only for a profile. */
typedef struct SimCounts {
    uint64_t threads, instructions, sends, cycles;
} SimCounts;

SimSettings sim_read_settings(Job *job);

/* One write, so that the lines of several processes do not mix. Fails the job if it cannot. */
void sim_append_profile(Job *job, const char *path, const char *device, const KernelInfo *kernel,
                        const Launch *launch, const SimCounts *counts);
