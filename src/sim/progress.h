/* A line on standard error that shows how far a long launch has got. Any worker may update it. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct SimProgress {
    const char *kernel; /* NULL if no line is wanted */
    size_t num_groups;
    atomic_size_t groups_done;
    int64_t start_ms;
    _Atomic int64_t due_ms; /* since the start */
} SimProgress;

void sim_progress_start(SimProgress *progress, const char *kernel, size_t num_groups);
/* Call after each group, and with 0 now and then during one. */
void sim_progress_advance(SimProgress *progress, size_t groups);
/* Rubs the line out. */
void sim_progress_end(const SimProgress *progress);
