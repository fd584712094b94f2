/* What the shared passes know of a device. They test capabilities, never a device's name. */
#pragma once

#include "base/options.h"
#include "ir/immediates.h"

enum { SMALL_BUFFER_BYTES = 0x7fff0000 };

/* What the builtin library and the shared lowering give any device. */
#define EXTENSIONS_BUT_ATOMICS_64                                                                 \
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "                             \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                       \
    "cl_khr_local_int32_extended_atomics cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes "         \
    "cl_khr_image2d_from_buffer cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote " \
    "cl_khr_subgroup_ballot cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_icd " \
    "cl_khr_il_program cl_khr_spirv_no_integer_wrap_decoration"
#define COMMON_EXTENSIONS \
    EXTENSIONS_BUT_ATOMICS_64 " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"
#define COMMON_FEATURES                                                                    \
    "__opencl_c_int64 __opencl_c_fp64 __opencl_c_images __opencl_c_3d_image_writes "       \
    "__opencl_c_read_write_images __opencl_c_generic_address_space "                       \
    "__opencl_c_program_scope_global_variables __opencl_c_atomic_order_acq_rel "           \
    "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device __opencl_c_subgroups " \
    "__opencl_c_work_group_collective_functions"

typedef struct TargetDesc {
    unsigned pointer_bytes;
    uint32_t queries;       /* a bit for each IrQuery of the device that holds */
    const char *extensions; /* as CL_DEVICE_EXTENSIONS gives them */
    const char *features;   /* the __opencl_c_ macros of OpenCL C 3.0, with spaces between */
    bool has_images;
    bool has_calls;
    bool flushes_denormals;    /* of f32, whatever the options */
    bool keeps_bytes_apart;    /* neighbouring narrow accesses are better left unmerged */
    bool needs_uniform_groups; /* whatever the language */
    bool issues_in_order;      /* a thread stalls at the first use of a load */
    bool gathers_slowly;       /* 16 bytes for each lane cost no more than 4 */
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
    bool has_fixed_globals; /* they have been laid out, so no pass may add one */
} IrEnv;
