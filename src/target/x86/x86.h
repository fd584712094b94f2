/* The CPU device. A kernel is compiled when it is launched, for the shape of that launch. */
#pragma once

#include "base/launch.h"
#include "ir/ir.h"
#include "ir/target.h"

enum { X86_MAX_GROUP_SIZE = 4096, X86_LOCAL_MEMORY_BYTES = 256 << 10 };

typedef struct X86Program X86Program;

/* Whether this processor has AVX2, FMA and the scalar extensions of their age. */
bool x86_host_is_capable(void);

const TargetDesc *x86_target_desc(void);

/* Takes a module after opt_module, and completes its kernels' information. The program lives in the
 * module's job, and keeps using the module and the options. */
X86Program *x86_load(IrModule *module, const BuildOptions *options);
void x86_unload(X86Program *program);

const KernelInfo *x86_kernels(const X86Program *program, uint32_t *count);
size_t x86_global_variable_bytes(const X86Program *program);

/* Needs no job, and many threads may call it at once. On failure launch->message says why. */
Status x86_launch(X86Program *program, uint32_t kernel, Launch *launch);

typedef struct X86Listing {
    uint32_t lanes, instructions, code_bytes, registers, spill_bytes;
} X86Listing;

/* Compiles a kernel for a typical launch, and appends its assembly unless `text` is NULL. */
X86Listing x86_list(X86Program *program, uint32_t kernel, Job *job, Buffer *text);
