/* What the OpenCL API knows of a kernel, on any device. Front ends fill it in and binaries store
 * it. */
#pragma once

#include "base/bits.h"

typedef enum AddressSpace {
    SPACE_PRIVATE,
    SPACE_GLOBAL,
    SPACE_CONSTANT,
    SPACE_LOCAL,
    SPACE_GENERIC,
} AddressSpace;

typedef enum ImageShape {
    IMAGE_1D,
    IMAGE_1D_BUFFER,
    IMAGE_1D_ARRAY,
    IMAGE_2D,
    IMAGE_2D_ARRAY,
    IMAGE_3D,
} ImageShape;

/* A sampler is these bits, which are the CLK_ constants of OpenCL C. */
enum {
    SAMPLER_NORMALIZED = 1,
    SAMPLER_ADDRESS_NONE = 0,
    SAMPLER_ADDRESS_CLAMP_TO_EDGE = 2,
    SAMPLER_ADDRESS_CLAMP = 4,
    SAMPLER_ADDRESS_REPEAT = 6,
    SAMPLER_ADDRESS_MIRRORED_REPEAT = 8,
    SAMPLER_ADDRESS_MASK = 14,
    SAMPLER_FILTER_NEAREST = 0x10,
    SAMPLER_FILTER_LINEAR = 0x20,
};

typedef enum ArgKind { ARG_VALUE, ARG_POINTER, ARG_IMAGE, ARG_SAMPLER } ArgKind;
typedef enum ArgAccess { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_READ_WRITE } ArgAccess;
enum { QUALIFIER_CONST = 1, QUALIFIER_RESTRICT = 2, QUALIFIER_VOLATILE = 4 };

typedef struct KernelArg {
    const char *name;      /* "" if unknown */
    const char *type_name; /* as CL_KERNEL_ARG_TYPE_NAME gives it */
    ArgKind kind;
    AddressSpace space; /* of a pointer */
    ArgAccess access;   /* of an image */
    ImageShape shape;   /* of an image */
    unsigned qualifiers;
    uint32_t size;  /* of a value */
    uint32_t align; /* of a value, or of what a pointer points to */
} KernelArg;

typedef struct KernelInfo {
    const char *name;
    const char *attributes; /* as CL_KERNEL_ATTRIBUTES gives them */
    KernelArg *args;
    uint32_t num_args;
    uint32_t required_group_size[3]; /* zeroes if there is none */
    uint32_t required_lanes;         /* intel_reqd_sub_group_size, or 0 */
    bool needs_uniform_groups;       /* the local size must divide the global size */
    bool has_untyped_args;           /* its binary describes none; see UntypedArg */

    /* Known once code has been generated. */
    uint32_t lanes; /* work-items in a sub-group */
    uint32_t max_group_size;
    uint32_t local_bytes;   /* without pointer arguments */
    uint32_t private_bytes; /* per work-item */
    bool uses_printf;
    bool may_poll; /* global memory, for a change that the host makes; known only on the CPU */
} KernelInfo;
