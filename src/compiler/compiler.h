/* The compiler as the runtime and the command see it. Every function that takes a job runs under
 * job_run, and what it returns lives in the job's arena. */
#pragma once

#include <cruller.h>

#include "base/code_notes.h"
#include "base/launch.h"
#include "clc/clc.h"

typedef struct Backend Backend;

/* A row of the one list of targets. */
typedef struct Target {
    const char *name;        /* "skl" */
    const char *description; /* "Intel Skylake (Gen9)" */
    const char *aliases;     /* separated by spaces; may be NULL */
    bool is_simulated;
    bool is_checked; /* its kernels run in the checker */
    uint32_t max_group_size, local_memory_bytes;
    const TargetDesc *desc;
    const Backend *backend;
    const void *model; /* the back end's own description of the device */
} Target;

const Target *target_list(size_t *count);
/* By name, alias or PCI id; NULL if there is none. */
const Target *target_find(const char *name);
const Target *target_default(void);
/* The same device under the checker. It loads machine code as the device itself does. */
const Target *target_checked(const Target *target);

typedef struct Bytes {
    const void *data;
    size_t size;
} Bytes;

static inline Bytes source_bytes(SourceText source)
{
    return (Bytes){source.text, source.length};
}

static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer_text(buffer), buffer->len};
}

typedef enum InputKind {
    INPUT_SOURCE,
    INPUT_SPIRV,
    INPUT_OBJECT,     /* from compiler_compile_object */
    INPUT_LIBRARY,    /* from compiler_link with -create-library */
    INPUT_EXECUTABLE, /* from compiler_build or compiler_link, or another compiler's */
} InputKind;

InputKind compiler_classify(Bytes input);

typedef struct CompileRequest {
    const Target *target;
    const BuildOptions *options;
    SourceText input; /* any kind, judged by its content */
    const SourceText *headers;
    uint32_t num_headers;
} CompileRequest;

/* Gives a program binary. An object or library is linked alone, and an executable is checked. */
Bytes compiler_build(Job *job, const CompileRequest *request);
Bytes compiler_preprocess(Job *job, const CompileRequest *request);
/* An input that is already an object or a library is given back. */
Bytes compiler_compile_object(Job *job, const CompileRequest *request);
Bytes compiler_link(Job *job, const Target *target, const BuildOptions *options,
                    const Bytes *objects, uint32_t count);

typedef cruller_kernel KernelStats;

/* The device of a binary, object or library; NULL for source, SPIR-V and archives. */
const Target *compiler_binary_target(Job *job, Bytes binary);
/* These read any executable. `kernel` may be NULL, for all. */
void compiler_disassemble(Job *job, Bytes binary, const char *kernel, Buffer *out);
KernelStats *compiler_stats(Job *job, Bytes binary, uint32_t *count);

/* The inverse of compiler_disassemble. */
Bytes compiler_assemble(Job *job, SourceText listing);

typedef struct KernelCode {
    CodeRows rows;
    uint32_t identity; /* as a profile gives it */
} KernelCode;

/* One for each of compiler_stats. */
KernelCode *compiler_list(Job *job, Bytes binary);

/* A binary that is ready to run. It lives in the arena of the job that loaded it. */
typedef struct Executable {
    const Target *target;
    const KernelInfo *kernels;
    uint32_t num_kernels;
    size_t global_variable_bytes;
    void *state; /* the back end's */
} Executable;

/* Fails the job if the binary is malformed or for another device. Keeps its own copy of it. */
Executable *executable_load(Job *job, const Target *target, Bytes binary);
/* Call before freeing the job. */
void executable_unload(Executable *executable);
/* Runs to the end on the calling thread and the pool; many threads may call it at once.
 * On failure launch->message says why, unless memory ran out. */
Status executable_launch(Executable *executable, uint32_t kernel, Launch *launch);
/* The local size for a launch that was given none; reads the global size. */
void executable_choose_local_size(const Executable *executable, uint32_t kernel, Launch *launch);
