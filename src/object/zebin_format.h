/* The names and numbers of the zebin format, which the writer and the reader share. Source: IGC's
 * ZEBinWriter/zebin/spec. */
#pragma once

#include <elf.h>

#include "object/zebin.h"

#define ZEBIN_VERSION "1.20"
#define ZEBIN_NOTE_OWNER "IntelGT"
#define ZEBIN_TEXT_PREFIX ".text."
#define ZEBIN_OPTIONS_SECTION ".misc.buildOptions"
/* IGC lists this among the kernels. Its text holds the functions that real kernels call. */
#define ZEBIN_FUNCTIONS_KERNEL "Intel_Symbol_Table_Void_Program"

#define SHT_ZEBIN_INFO 0xff000011u
#define SHT_ZEBIN_MISC 0xff000014u
enum { ZEBIN_MACHINE = 205, NOTE_PRODUCT_FAMILY = 1, NOTE_VERSION = 4 };

typedef char ZebinName[28];

/* clang-format off */
static const ZebinName zebin_section_names[ZEBIN_NUM_SECTIONS] = {
    ".data.const", ".data.global", ".data.const.string", ".bss.const", ".bss.global", ".text",
};
static const ZebinName zebin_arg_types[ZEBIN_NUM_ARG_TYPES] = {
#define ZEBIN_ARG(name, text) text,
#include "object/zebin_args.def"
#undef ZEBIN_ARG
};
static const ZebinName zebin_modes[] = {"", "stateless", "stateful", "bindless", "slm"};
static const ZebinName zebin_spaces[] = {"private", "global", "constant", "local", "generic"};
static const ZebinName zebin_space_qualifiers[] = {
    "__private", "__global", "__constant", "__local", "__generic",
};
static const ZebinName zebin_accesses[] = {"", "readonly", "writeonly", "readwrite"};
static const ZebinName zebin_access_qualifiers[] = {
    "NONE", "__read_only", "__write_only", "__read_write",
};
static const ZebinName zebin_shapes[] = {
    "image_1d", "image_buffer", "image_1d_array", "image_2d", "image_2d_array", "image_3d",
};
/* By the number of each QUALIFIER_ bit, and by a sampler's SAMPLER_ADDRESS_ bits halved. */
static const ZebinName zebin_qualifiers[] = {"const", "restrict", "volatile"};
static const ZebinName zebin_sampler_modes[] = {
    "none", "clamp_edge", "clamp_border", "repeat", "mirror",
};
static const ZebinName zebin_attributes[] = {
    "intel_reqd_sub_group_size", "reqd_work_group_size", "vec_type_hint", "work_group_size_hint",
};

/* The keys of execution_env that are a ZebinKernel's own. Zero and false are left out. */
#define ZEBIN_ENVIRONMENT(NUMBER, FLAG)                                  \
    NUMBER("barrier_count", num_barriers)                                \
    NUMBER("grf_count", num_regs)                                        \
    FLAG("has_4gb_buffers", has_4gb_buffers)                             \
    FLAG("has_fence_for_image_access", has_fence_for_images)             \
    FLAG("has_global_atomics", has_global_atomics)                       \
    FLAG("has_no_stateless_write", has_no_stateless_write)               \
    FLAG("has_stack_calls", has_stack_calls)                             \
    FLAG("require_disable_eufusion", needs_unfused_eus)                  \
    NUMBER("inline_data_payload_size", inline_data_bytes)                \
    NUMBER("offset_to_skip_per_thread_data_load", skip_per_thread_load)  \
    NUMBER("required_sub_group_size", info.required_lanes)               \
    NUMBER("simd_size", info.lanes)                                      \
    NUMBER("slm_size", info.local_bytes)
/* clang-format on */

/* The format has no key for KernelInfo.needs_uniform_groups: the build options imply it. */
static inline bool zebin_options_need_uniform_groups(const char *options)
{
    return strstr(options, "-cl-uniform-work-group-size") ||
           !(strstr(options, "-cl-std=CL2.") || strstr(options, "-cl-std=CL3."));
}

void zeinfo_write(Buffer *out, const Zebin *zebin);

typedef struct ZeinfoPlace {
    size_t line, column; /* from 0 */
} ZeinfoPlace;

/* Appends the kernels, without their code. If it fails the job, `place` says where. */
void zeinfo_read(Job *job, Zebin *zebin, const uint8_t *text, size_t size, ZeinfoPlace *place);

#define MALFORMED(job, ...) diag_fatal(job, 0, "malformed zebin: " __VA_ARGS__)
