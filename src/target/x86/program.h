/* A loaded program, and the variants of its kernels. */
#pragma once

#include <pthread.h>

#include "lower/data.h"
#include "target/x86/func.h"
#include "target/x86/x86.h"

enum { MAX_LANES = 64 };

/* What a variant is compiled for, besides the samplers and the formats of the images. */
typedef struct Shape {
    /* The work-items of one call. Zeroes mean a run along x, of any length and across work-groups.
     */
    uint16_t size[3];
    bool is_irregular;   /* not the local size that was asked for */
    bool has_lone_items; /* a few, each in a group of its own, as in code that is meant for CPUs */
    uint8_t widest;      /* of a run: the most lanes that are worth having */
    uint8_t divisor;     /* of a run: a power of two that divides its length */
    bool has_small_ids;  /* they fit 32 bits */
    bool has_small_buffers;        /* every offset into them does */
    uint16_t has_distinct_buffers; /* no two overlap, so that all are as good as `restrict` */
} Shape;

typedef struct Variant {
    struct Variant *next;
    unsigned users;
    void *pages;
    size_t pages_bytes;
    void (*run)(void *workspace);
    unsigned lanes;
    uint32_t local_offset, local_bytes; /* in the workspace, without the arguments' */
    Shape shape;
    uint32_t traits[]; /* by argument */
} Variant;

typedef struct X86Kernel {
    uint32_t func;
    uint32_t *arg_offsets, args_end; /* in the workspace */
    bool ignores_groups;
    bool makes_pointers;         /* from memory or from integers, so that they may point anywhere */
    uint32_t cost;               /* of a work-item, roughly in instructions */
    bool has_rows;               /* it asks for its id along y */
    bool has_loops;              /* or calls */
    _Atomic uint32_t timed_cost; /* the same by the clock, or 0 */
    Variant *variants;           /* the most recently used first */
} X86Kernel;

struct X86Program {
    const IrModule *module;
    const BuildOptions *options;
    DebugOptions debug;
    DataLayout data;
    uint8_t *segments[NUM_SEGMENTS];
    X86Kernel *kernels;
    KernelInfo *infos;
    uint32_t num_kernels;
    pthread_mutex_t lock; /* of the lists of variants */
};

/* The sampler, or the order and type of the channels. */
static inline uint32_t trait_of(const KernelArg *info, const LaunchArg *arg)
{
    return info->kind == ARG_IMAGE     ? arg->image.channel_order << 16 | arg->image.channel_type
           : info->kind == ARG_SAMPLER ? arg->sampler
                                       : 0;
}

typedef struct Compiled {
    X86Code code; /* in the job's memory */
    X86Listing listing;
    uint32_t entry, workspace_bytes, local_bytes;
} Compiled;

Compiled x86_compile_variant(Job *job, const X86Program *program, const X86Kernel *kernel,
                             Shape shape, const uint32_t *traits, Buffer *text);

/* Finds or makes a variant, which stays until it is released. */
Status x86_acquire_variant(X86Program *program, uint32_t kernel, Shape shape, Launch *launch,
                           Variant **acquired);
void x86_release_variant(X86Program *program, Variant *variant);
void x86_free_variant(Variant *variant);
