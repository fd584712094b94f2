/* What a report shows of a kernel's code. A back end takes notes only if Job.notes is set, and
 * makes the same code either way. */
#pragma once

#include "base/job.h"

typedef enum CodePurpose { CODE_ORDINARY, CODE_SPILL, CODE_RELOAD } CodePurpose;

/* Holds from its offset up to the next mark's. */
typedef struct CodeMark {
    uint32_t offset;
    SourceLine line;
    uint32_t pressure; /* the registers that the live values would fill if none were spilled */
    CodePurpose purpose;
} CodeMark;

typedef VEC(CodeMark) CodeMarks;

typedef struct KernelNotes {
    const char *name;
    SourceLine line;
    uint32_t num_regs;        /* that the values had */
    const char *width_reason; /* why it has its number of lanes, as a sentence */
    CodeMarks marks;          /* by offset */
} KernelNotes;

struct CodeNotes {
    VEC(KernelNotes) kernels;
};

/* A line of a listing. A label, or any other that is no instruction, has the offset of what follows
 * it. */
typedef struct CodeRow {
    uint32_t offset;
    bool is_label;
    const char *text;
} CodeRow;

typedef VEC(CodeRow) CodeRows;

/* Tells which code a profile is of: its 32-bit FNV-1a hash. */
static inline uint32_t code_identity(const void *code, size_t size)
{
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)code)[i]) * 16777619u;
    return hash;
}
