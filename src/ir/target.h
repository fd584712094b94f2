/* What the shared passes know of a device. They test capabilities, never a device's name. */
#pragma once

#include "base/options.h"
#include "ir/immediates.h"

enum { SMALL_BUFFER_BYTES = 0x7fff0000 };

typedef struct TargetDesc {
    unsigned pointer_bytes;
    uint32_t queries;       /* a bit for each IrQuery of the device that holds */
    const char *extensions; /* as CL_DEVICE_EXTENSIONS gives them */
    const char *features;   /* the __opencl_c_ macros of OpenCL C 3.0, with spaces between */
    bool has_images;
    bool has_calls;
    bool ids_fit_32_bits;
    bool has_small_buffers; /* of at most SMALL_BUFFER_BYTES, so that offsets are i32 */
} TargetDesc;

/* What the builder may assume while it folds. The builtin library is compiled without one. */
typedef struct IrEnv {
    const TargetDesc *target;
    const BuildOptions *options;
    bool ids_fit_32_bits;
    bool uniform_groups;    /* so the local size is the enqueued one */
    uint32_t local_size[3]; /* the enqueued size, or zeroes if unknown */
    uint32_t lanes;         /* 0 until chosen */
} IrEnv;
