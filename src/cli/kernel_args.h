/* Turns NAME=VALUE from the command line into the arguments of a launch. */
#pragma once

#include "cli/array.h"

typedef struct KernelArgs {
    Cli *cli;
    const KernelInfo *kernel;
    const char **texts; /* each argument's VALUE, or NULL */
    Array *arrays;      /* the data of each buffer and image */
    LaunchArg *values;
    size_t local_bytes;
    Shape global; /* if it has no dimensions, binding gives it the first file's shape */
} KernelArgs;

KernelArgs kernel_args_new(Cli *cli, const KernelInfo *kernel);
/* The index of the argument with that name or position. */
uint32_t kernel_args_find(const KernelArgs *args, const char *name);
/* Fills arrays and values from texts, none of which may be missing. */
void kernel_args_bind(KernelArgs *args);
/* The kernel's declaration, as an indented line. */
const char *kernel_signature(Arena *arena, const KernelInfo *kernel);

/* A global or constant buffer, or an image. */
static inline bool kernel_arg_has_array(const KernelArg *arg)
{
    return arg->kind == ARG_IMAGE || (arg->kind == ARG_POINTER && arg->space != SPACE_LOCAL);
}
