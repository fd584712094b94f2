/* Kernels and their arguments. */
#pragma once

#include "runtime/program.h"

/* A kernel does not retain its arguments. A command that runs it does. */
typedef struct ArgState {
    bool is_set, is_shared; /* the second: it points into shared virtual memory */
    cl_mem memory;
} ArgState;

struct _cl_kernel {
    Object object;
    cl_program program;            /* retained */
    const KernelInfo *info;        /* on one of the devices; they agree on the arguments */
    uint32_t indices[MAX_DEVICES]; /* in the executable of each of the program's devices */
    ArgState *states;
    size_t args_bytes;
    LaunchArg *args; /* followed by the values that they point to */
};

/* The kernel as it was built for one device. */
typedef struct DeviceKernel {
    Executable *executable; /* NULL if it was not */
    uint32_t index;
    const KernelInfo *info;
} DeviceKernel;

DeviceKernel kernel_on_device(cl_kernel kernel, cl_device_id device);
/* Copies args_bytes to memory that is aligned as malloc's is. */
void kernel_copy_args(cl_kernel kernel, LaunchArg *to);
/* With that of the arguments as they are set. */
size_t kernel_local_bytes(cl_kernel kernel, const KernelInfo *info);
