/* The process's worker threads. They start on first use, again after a fork, and sleep when idle.
 */
#pragma once

#include <stddef.h>

/* At least 1. Respects the affinity mask and the cgroup's CPU quota. */
unsigned pool_size(void);

/* Runs the indices [begin, end). No two concurrent calls of one pool_run share a `worker`, which is
 * below pool_size(). */
typedef void PoolTask(void *context, size_t begin, size_t end, unsigned worker);

/* Covers [0, count) in pieces of at least `grain`, in the default floating-point mode, and returns
 * when all are done. The caller works too, and alone if there is one piece or the pool is busy. */
void pool_run(PoolTask *task, void *context, size_t count, size_t grain);
