/* The two commands that all reads, writes, copies and fills come down to. */
#pragma once

#include "runtime/command.h"
#include "runtime/memory.h"

typedef struct Copy {
    Box to, from;
    size_t extent[3];
    uint8_t *to_written, *from_written; /* see memory_written_at */
} Copy;

/* The objects are those that the boxes lie in, or NULL for the application's memory. */
cl_int transfer_copy(const Enqueue *enqueue, const Copy *copy, cl_mem to, cl_mem from);
/* Checks the pattern. `position` must be a multiple of its size. */
cl_int transfer_fill(const Enqueue *enqueue, void *data, size_t position, size_t size,
                     const void *pattern, size_t pattern_size, cl_mem buffer);

cl_int transfer_check_range(cl_mem buffer, size_t offset, size_t size);
cl_int transfer_check_map_flags(cl_map_flags flags);
cl_int transfer_check_migration_flags(cl_mem_migration_flags flags);
