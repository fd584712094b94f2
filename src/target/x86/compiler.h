/* The state of compiling one variant of a kernel. */
#pragma once

#include "target/x86/program.h"

typedef struct Compiler {
    Job *job;
    const X86Program *program;
    const X86Kernel *kernel;
    Shape shape;
    const uint32_t *traits;
    X86Host host;
    unsigned sub_group_size; /* above 1, a chunk is a sub-group */

    TargetDesc target;
    IrEnv env;
    IrModule *module;
    IrFunc *fn;            /* the kernel */
    const uint32_t *order; /* from lower_call_order */

    unsigned lanes, wanted_lanes, pressure;
    uint32_t num_chunks; /* or 0 in a run along x */
    bool is_flattened;   /* a chunk's lanes run across the rows of the group */
} Compiler;

/* These fill the second and the third group of fields, in turn. */
void x86_specialise(Compiler *c);
void x86_form_chunks(Compiler *c);

#define EACH_FUNC(func, c) for (const uint32_t *func = (c)->order; *(func) != UINT32_MAX; (func)++)

static inline unsigned num_vector_regs(const X86Host *host)
{
    return host->has_avx512 ? 32 : 16;
}
