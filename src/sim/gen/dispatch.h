/* The driver's part of a launch: what it binds, and what each thread finds in its registers. */
#pragma once

#include "sim/gen/program.h"
#include "sim/gen/thread.h"
#include "sim/texture.h"

typedef enum SurfaceKind {
    SURFACE_UNBOUND,
    SURFACE_BUFFER,
    SURFACE_IMAGE,
    SURFACE_SCRATCH, /* and the next, for the second slot */
} SurfaceKind;

typedef struct Surface {
    SurfaceKind kind;
    Region buffer; /* its addresses start at 0 */
    const Texture *image;
} Surface;

enum {
    SCRATCH_SURFACE = 256,
    SURFACE_STATE_BYTES = 64,
    SAMPLER_STATE_BYTES = 16,
    MAX_SAMPLERS = 256,
    SAMPLER_IS_BOUND = 0x80,
    BARRIER_NUMBER = 5, /* any that a header of zeroes or of poison does not have */
};

/* 32-bit stateless addresses. Every thread sees its own memory at them. r0.5 holds the second,
 * which later cores take as the number of a surface state. */
enum { PAYLOAD_ADDRESS = 1 << 16, SCRATCH_ADDRESS = SCRATCH_SURFACE << 10 };

/* Where they precede the payload, a prologue skips them by adding this symbol to r0.0. */
enum { IMPLICIT_ARGS_BYTES = 128 };
#define IMPLICIT_ARGS_SYMBOL "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0"

struct Dispatch {
    const GenProgram *program;
    const ZebinKernel *kernel;
    const Code *code;
    const Launch *launch;
    size_t num_groups[3];

    MemoryMap memory;
    /* The binding table, then the scratch surfaces, then a bindless surface for each argument. */
    Surface *surfaces;
    uint32_t num_surfaces;
    uint8_t samplers[MAX_SAMPLERS];

    Region implicit_args; /* empty unless they precede the payload */
    uint8_t *cross_thread;
    uint32_t cross_thread_bytes, per_thread_bytes;
    uint32_t register_payload_bytes; /* of the cross-thread data, that a thread starts with */
    uint32_t local_bytes;
    uint64_t private_address; /* the same in every thread, though the memory is not */
    uint32_t max_threads;     /* in a group */
    const Inst *entry;
    bool hardware_makes_ids; /* so the prologue that loads them is skipped */
};

/* Fails the job unless the rest of this file can trust the description. */
void check_kernel_description(Job *job, const GenCaps *caps, const ZebinKernel *kernel);

uint32_t cross_thread_bytes(const ZebinKernel *kernel);
/* How many of them arrive in a register where a prologue loads the rest. */
uint32_t inline_bytes(const ZebinKernel *kernel);

/* Fills in the rest of a Dispatch that has its first four fields. */
void dispatch_prepare(Job *job, Dispatch *dispatch);
/* The part of that which concerns the arguments. */
void dispatch_bind_arguments(Job *job, Dispatch *dispatch);

/* Adds what they point to, but not themselves, to the dispatch's memory. */
Region implicit_args_of(Arena *arena, Dispatch *dispatch);
bool skips_implicit_args(const Zebin *zebin, const ZebinKernel *kernel);

/* The memory that a worker needs for a group and for a thread, and how it is divided. */
size_t dispatch_group_bytes(const Dispatch *dispatch);
size_t dispatch_thread_bytes(const Dispatch *dispatch);
void dispatch_init_group(const Dispatch *dispatch, Group *group, uint8_t *memory);

void dispatch_start_group(Group *group, size_t index);
/* The Thread is followed by the rest of its dispatch_thread_bytes. */
void dispatch_start_thread(Group *group, Thread *t, uint32_t index);

/* Of the work-item with that number in a group of that size. */
void find_local_id(const ZebinKernel *kernel, const uint32_t size[3], uint32_t item,
                   uint32_t id[3]);
void dispatch_global_id(const Group *group, uint32_t thread, unsigned lane, size_t id[3]);
