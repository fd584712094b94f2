/* Runs part of a test under a job of its own, which must succeed with nothing in its log. */
#pragma once

#include "base/job.h"
#include "unit.h"

static inline void in_job(void (*body)(Job *job, void *context), void *context)
{
    Job job;
    job_init(&job);
    Status status = job_run(&job, body, context);
    if (status != STATUS_OK || job.log.len)
        fail_msg("status %d: %s", status, buffer_text(&job.log));
    job_free(&job);
}
