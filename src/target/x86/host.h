/* What the processor can do. */
#pragma once

#include "base/job.h"

typedef struct X86Host {
    bool has_avx512; /* F, CD, DQ, BW and VL */
    bool has_vector_popcount;
} X86Host;

/* CRULLER_DEBUG=avx2 leaves AVX-512 unused. */
X86Host x86_host(const DebugOptions *debug);
