/* TeraScale program binaries, and how a driver launches their kernels.
 *
 * The file is the ELF object that LLVM emits and Mesa loads. Cruller's also has a note with what
 * that lacks: arguments, samplers, scratch space and program-scope variables. */
#pragma once

#include "base/job.h"
#include "base/kernel_info.h"
#include "isa/r600/rules.h"

/* What fetches read. */
enum {
    RESOURCE_POOL = 1, /* every buffer; RAT 0 writes it */
    RESOURCE_TEXT = 2,
    RESOURCE_ARGUMENTS = 3,
    RESOURCE_FIRST_IMAGE = 16,
    RESOURCE_RETURNS = 160, /* of RAT 0, by (engine * 256 + wave) * 64 + lane */
};

enum {
    R600_LOCAL_ID_GPR = 0,
    R600_GROUP_ID_GPR = 1,
    R600_KERNEL_ALIGNMENT = 256,
    R600_NUM_RATS = 12,
    R600_MAX_SAMPLERS = 18,
    R600_MAX_OUTPUTS = 8,
    R600_MAX_SCRATCH_ELEMENTS = 8191,
    R600_MAX_ARGUMENT_BYTES = 1 << 16,
};

/* The dwords of constant buffer 0 that come before the arguments, and after them. */
enum { HEAD_NUM_GROUPS = 0, HEAD_GLOBAL_SIZE = 3, HEAD_LOCAL_SIZE = 6, HEAD_DWORDS = 9 };
enum {
    TAIL_WORK_DIM,
    TAIL_GLOBAL_OFFSET,
    TAIL_CONSTANTS = TAIL_GLOBAL_OFFSET + 3, /* these three addresses are Cruller's own */
    TAIL_VARIABLES,
    TAIL_PRINTF_BUFFER,
    TAIL_DWORDS
};
/* An image argument is its width, height, depth, layers, channel order and channel type. */
enum { R600_IMAGE_DWORDS = 6 };

typedef struct R600ArgPlace {
    uint32_t offset;
    uint32_t resource, rat; /* of an image that may be read, or written */
} R600ArgPlace;

/* One for each argument, and then the tail's. */
R600ArgPlace *r600_place_args(Arena *arena, const KernelArg *args, uint32_t count);

typedef struct R600Sampler {
    uint32_t bits;
    uint32_t arg; /* plus 1; or 0, and `bits` is the sampler */
} R600Sampler;

/* A pixel export's target: the element of a buffer at the work-item's global id. */
typedef struct R600Output {
    uint32_t arg, bytes;
} R600Output;

typedef struct R600Kernel {
    KernelInfo info;
    uint32_t start, size; /* in the text */
    R600Limits limits;
    uint32_t scratch_elements, spill_elements; /* for each work-item; the spills come last */
    uint32_t num_samplers, num_outputs;
    R600Sampler samplers[R600_MAX_SAMPLERS];
    R600Output outputs[R600_MAX_OUTPUTS];
} R600Kernel;

typedef enum R600DataKind { R600_CONSTANTS, R600_VARIABLES, R600_NUM_DATA_KINDS } R600DataKind;

/* The address of `target` is to be added to the dword at `offset` of `holder`. */
typedef struct R600Pointer {
    uint32_t holder, offset, target;
} R600Pointer;

typedef struct R600Object {
    const R600Chip *chip;
    bool is_foreign; /* it has no note, and its relocations have been applied */
    Buffer text, variables;
    uint32_t constant_bytes; /* at the start of the text */
    VEC(R600Pointer) pointers;
    VEC(R600Kernel) kernels;
} R600Object;

bool r600_elf_matches(const void *data, size_t size);
/* Checks every offset and index, or fails the job. The result lives in the job's arena. */
R600Object *r600_elf_read(Job *job, const void *data, size_t size);
void r600_elf_write(Buffer *out, R600Object *object);

R600Code r600_kernel_code(Job *job, const R600Object *object, const R600Kernel *kernel);
