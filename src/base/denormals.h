/* Whether this thread takes denormals as zero. Only x86-64 processors are asked to. */
#pragma once

#include <stdbool.h>

static inline void flush_denormals(bool flushes)
{
#ifdef __x86_64__
    enum { FLUSH_RESULTS_AND_OPERANDS = 0x8040 };
    unsigned mode = __builtin_ia32_stmxcsr();
    if (flushes != !!(mode & FLUSH_RESULTS_AND_OPERANDS))
        __builtin_ia32_ldmxcsr(mode ^ FLUSH_RESULTS_AND_OPERANDS);
#else
    (void)flushes;
#endif
}
