/* Intel's compiler has its own records for printf, which point into the binary's strings. */
#pragma once

#include "base/job.h"
#include "sim/memory.h"

/* Rewrites a buffer of them, from `start` on, as base/printf_buffer.h has it. A record that makes
 * no sense ends the output. */
void igc_printf_translate(Job *job, const MemoryMap *memory, MemoryRange buffer, uint32_t start);
