/* What the libFuzzer targets share. Any input may be refused, but none may break an invariant. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "compiler/compiler.h"

#define FUZZ_TARGET __attribute__((visibility("default"))) int LLVMFuzzerTestOneInput
FUZZ_TARGET(const uint8_t *data, size_t size);

/* The body's context is the Bytes. */
static inline int fuzz_job(void (*body)(Job *job, void *input), const uint8_t *data, size_t size)
{
    Job job;
    job_init(&job);
    job.debug.verify = true;
    if (job_run(&job, body, &(Bytes){data, size}) == STATUS_INTERNAL) {
        fprintf(stderr, "%.2000s\n", buffer_text(&job.log));
        abort();
    }
    job_free(&job);
    return 0;
}
