/* A job is one piece of work that may fail as a whole: a compile, or the reading of a binary. It
 * owns the work's memory and its log. Failure unwinds to job_run, never out of the library. */
#pragma once

#include <setjmp.h>

#include "base/buffer.h"

typedef enum Status {
    STATUS_OK,
    STATUS_BAD_INPUT, /* the log says why */
    STATUS_NO_MEMORY,
    STATUS_INTERNAL, /* a CHECK failed */
} Status;

/* A line of source: an index into Job.files above a line number. 0 is "nowhere". */
typedef uint32_t SourceLine;
enum { SOURCE_LINE_BITS = 20, MAX_SOURCE_FILES = 1 << (32 - SOURCE_LINE_BITS) };

/* The switches of CRULLER_DEBUG, a comma list. */
typedef struct DebugOptions {
    bool verify;    /* verify: check the IR after each pass, and the register allocation */
    bool spill;     /* spill: leave the allocator very few registers */
    bool block_ips; /* block-ips: run every function as a loop over its basic blocks */
    bool calls;     /* calls: inline only what must be inlined */
    bool fused;     /* fused: simulate the blocks that only a fused partner needs, with no lanes */
    bool narrow;    /* narrow: do without 64-bit integers, doubles, FMA and half conversions */
    bool avx2;      /* avx2: leave AVX-512 unused */
    bool time;      /* time: log the time of each pass */
    unsigned simd;  /* simd=N: force the number of lanes */
    unsigned stop;  /* stop=N: skip optional passes from the Nth on; 0 skips none */
    char dump[32];  /* dump=PASS: log the IR after that pass, or after "all" */
} DebugOptions;

typedef struct HeapBlock HeapBlock;
typedef struct CodeNotes CodeNotes;

struct Job {
    Arena arena;   /* lives until job_free */
    Arena scratch; /* a pass marks it on entry and releases it on exit */
    Buffer log;
    VEC(const char *) files;
    unsigned num_errors;
    DebugOptions debug;
    CodeNotes *notes; /* NULL unless a report wants them; see base/code_notes.h */
    Status status;
    HeapBlock *heap;
    jmp_buf *on_failure;
};

/* A job holds pointers to itself, so it does not move after this. */
void job_init(Job *job);
void job_free(Job *job);

/* Runs body in the C locale and the default floating-point mode, and restores the caller's.
 * Everything that allocates from the job or fails it must be called under this. */
Status job_run(Job *job, void (*body)(Job *job, void *context), void *context);

/* The same on a thread with a large stack, for callers whose own may be small. */
Status job_run_on_new_stack(Job *job, void (*body)(Job *job, void *context), void *context);

/* For large arrays that are replaced often. Like realloc and free; job_free frees what is left. */
void *job_realloc(Job *job, void *block, size_t size);
void job_release(Job *job, void *block);

/* Unwinds at once. The caller has logged the reason. */
_Noreturn void job_fail(Job *job, Status status);
_Noreturn void job_out_of_memory(Job *job);
_Noreturn void job_check_failed(Job *job, const char *file, int line, const char *condition);

/* A broken invariant is our fault, and fails the job. */
#define CHECK(job, condition) \
    (LIKELY(condition) ? (void)0 : job_check_failed(job, __FILE_NAME__, __LINE__, #condition))

/* Logs "FILE:LINE: error: MESSAGE" and unwinds with STATUS_BAD_INPUT. */
_Noreturn void diag_fatal(Job *job, SourceLine where, const char *format, ...) PRINTF_LIKE(3);

/* Returns the file's index for source_line. The name must outlive the job's use of it. */
uint32_t job_add_file(Job *job, const char *name);

static inline SourceLine source_line(uint32_t file, uint32_t line)
{
    return file < MAX_SOURCE_FILES && !(line >> SOURCE_LINE_BITS) ? file << SOURCE_LINE_BITS | line
                                                                  : 0;
}

static inline uint32_t source_line_file(SourceLine where)
{
    return where >> SOURCE_LINE_BITS;
}

static inline uint32_t source_line_number(SourceLine where)
{
    return where & ((1u << SOURCE_LINE_BITS) - 1);
}
