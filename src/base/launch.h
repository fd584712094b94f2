/* One kernel launch, as the runtime hands it to a device. All memory is the host's. */
#pragma once

#include "base/kernel_info.h"

typedef struct MemoryRange {
    void *data;
    size_t size;
} MemoryRange;

/* The layer of a 1D array is counted by `layers` and stepped by `slice_pitch`, as for a 2D array.
 */
typedef struct ImageView {
    void *data;
    ImageShape shape;
    uint32_t width, height, depth, layers; /* 1 where the shape has none */
    size_t row_pitch, slice_pitch;
    uint32_t channel_order, channel_type; /* CL_RGBA, CL_FLOAT and so on */
} ImageView;

/* What a kernel may not do with a buffer. Only the checker looks. */
typedef struct BufferRules {
    bool is_read_only, is_write_only, is_mapped_for_writing;
    size_t mapped_start, mapped_end; /* zeroes if the host has none of it mapped */
} BufferRules;

typedef union LaunchArg {
    const void *value;
    /* The pointer is buffer.range.data + buffer.offset. The offset is not 0 only for SVM. */
    struct {
        MemoryRange range;
        size_t offset;
        size_t padding;   /* spare bytes after the range; using them draws a warning */
        uint8_t *written; /* for the checker: a set bit for each that has been; NULL for all */
        BufferRules rules;
    } buffer;
    size_t local_bytes;
    ImageView image;
    uint32_t sampler;
} LaunchArg;

/* Under KernelInfo.has_untyped_args, the value of each argument: what it was last set with. */
enum { MAX_UNTYPED_ARGS = 64, MAX_UNTYPED_BYTES = 256 };
typedef struct UntypedArg {
    uint32_t size; /* 0 until it is set */
    ArgKind kind;  /* a value or a pointer */
    AddressSpace space;
    LaunchArg pointer;
    uint8_t bytes[MAX_UNTYPED_BYTES];
} UntypedArg;

enum { LAUNCH_MESSAGE_BYTES = 512 };

typedef struct Launch {
    unsigned work_dim;
    /* Unused dimensions have size 1. The last group of a dimension may be smaller than the rest. */
    size_t global_offset[3], global_size[3], local_size[3];
    const LaunchArg *args;
    /* Memory that the kernel may reach through stored pointers. */
    const MemoryRange *shared;
    uint32_t num_shared;
    MemoryRange printf_buffer;          /* see base/printf_buffer.h */
    uint32_t local_padding;             /* bytes to allow after the last local argument */
    char message[LAUNCH_MESSAGE_BYTES]; /* why the launch failed, or else a warning or "" */
} Launch;
