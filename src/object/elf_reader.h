/* The life of a libelf handle, for the readers of both ELF formats. */
#pragma once

#include <errno.h>
#include <gelf.h>

#include "base/job.h"

/* Runs `body` with *elf open on the file, which libelf may change, or NULL if libelf refuses it.
 * Fails the job if that fails. */
static inline void with_elf(Job *job, void *file, size_t size, Elf **elf,
                            void (*body)(Job *job, void *context), void *context)
{
    elf_version(EV_CURRENT);
    errno = 0; /* which alone tells whether libelf ran out of memory */
    *elf = elf_memory(file, size);
    Status status = job_run(job, body, context);
    if (status != STATUS_OK && errno == ENOMEM)
        status = STATUS_NO_MEMORY;
    elf_end(*elf);
    if (status != STATUS_OK)
        job_fail(job, status);
}
