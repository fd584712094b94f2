/* The SPIR-V front end, for Kernel modules of versions 1.0 to 1.4. A module that is malformed, or
 * that uses something the device lacks, fails the job with a message. */
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

typedef struct SpirvInput {
    const char *name; /* for messages */
    const void *data;
    size_t size;
    const BuildOptions *options;
    const TargetDesc *target;
    const IrLibrary *library;
    bool keep_exported; /* translate exported functions too, not just what kernels reach */
} SpirvInput;

/* Gives raw functions. Specialisation constants take the values that the module holds. */
IrModule *spirv_compile(Job *job, const SpirvInput *input);
