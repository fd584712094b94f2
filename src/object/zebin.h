/* Intel's program binary: an ELF file with a text section for each kernel and YAML metadata in
 * .ze_info. One plain description serves for writing ours and for reading anyone's. */
#pragma once

#include "base/job.h"
#include "base/kernel_info.h"

typedef enum ZebinArgType {
#define ZEBIN_ARG(name, text) ZEBIN_ARG_##name,
#include "object/zebin_args.def"
#undef ZEBIN_ARG
    ZEBIN_NUM_ARG_TYPES
} ZebinArgType;

typedef enum ZebinAddressMode {
    ZEBIN_MODE_NONE,
    ZEBIN_MODE_STATELESS, /* the payload holds the address */
    ZEBIN_MODE_STATEFUL,  /* no payload: see the binding table, or sampler_index */
    ZEBIN_MODE_BINDLESS,
    ZEBIN_MODE_LOCAL, /* the payload holds an offset in local memory */
} ZebinAddressMode;

/* Something that the driver puts in the payload or binds. One kernel argument may have several.
 * Each has at least one, even if unused. Its space, access and shape are in its KernelArg. */
typedef struct ZebinArg {
    ZebinArgType type;
    uint32_t offset, size;
    uint32_t arg_index;     /* for the types that belong to an argument */
    ZebinAddressMode mode;  /* BY_POINTER */
    uint32_t source_offset; /* BY_VALUE: where this piece starts in the argument */
    uint32_t sampler_index; /* BY_POINTER, for a sampler */
    uint32_t surface;       /* CONST_BASE and GLOBAL_BASE: a binding table index, if has_surface */
    bool has_surface;
} ZebinArg;

typedef struct ZebinBinding {
    uint32_t surface, arg_index;
} ZebinBinding;

typedef struct ZebinSampler {
    uint32_t index;
    uint32_t bits; /* SAMPLER_ */
} ZebinSampler;

typedef enum ZebinSectionKind {
    ZEBIN_CONSTANTS,      /* .data.const */
    ZEBIN_GLOBALS,        /* .data.global */
    ZEBIN_STRINGS,        /* .data.const.string: printf's formats */
    ZEBIN_ZERO_CONSTANTS, /* .bss.const, which the driver puts after ZEBIN_CONSTANTS */
    ZEBIN_ZERO_GLOBALS,   /* .bss.global, likewise */
    ZEBIN_FUNCTIONS,      /* code that kernels call through relocations */
    ZEBIN_NUM_SECTIONS,
    ZEBIN_UNDEFINED = ZEBIN_NUM_SECTIONS, /* of a symbol that the driver defines by its name */
    ZEBIN_KERNEL_CODE, /* of a symbol in the code of the kernel that refers to it */
} ZebinSectionKind;

typedef struct ZebinSymbol {
    const char *name;
    ZebinSectionKind section;
    uint64_t offset, size;
} ZebinSymbol;

typedef enum ZebinRelocationType {
    ZEBIN_ADDRESS_64 = 1,
    ZEBIN_ADDRESS_LOW = 2,
    ZEBIN_ADDRESS_HIGH = 3,
    ZEBIN_PER_THREAD_OFFSET = 4, /* 32 bits: the size of the cross-thread data */
} ZebinRelocationType;

/* The symbol's address plus the addend replaces the bytes at `offset`. In data, the reader has
 * already moved what those bytes held into the addend. */
typedef struct ZebinRelocation {
    ZebinRelocationType type;
    uint32_t offset;
    uint32_t symbol; /* an index into Zebin.symbols */
    int64_t addend;
} ZebinRelocation;

typedef struct ZebinSection {
    const uint8_t *data; /* NULL for zeroes */
    uint32_t size;
    VEC(ZebinRelocation) relocations;
} ZebinSection;

typedef struct ZebinKernel {
    /* lanes is the SIMD size and local_bytes the size of local memory. The reader derives
     * private_bytes and uses_printf; max_group_size is left to the device. */
    KernelInfo info;
    ZebinSection code; /* without the padding, which the writer adds */

    uint32_t num_regs;
    uint32_t num_barriers;
    uint32_t inline_data_bytes;    /* of cross-thread data that arrives in a register */
    uint32_t skip_per_thread_load; /* an entry point past the loading of local ids */
    uint32_t walk_order[3];        /* zeroes if the driver may choose */
    bool has_global_atomics, has_fence_for_images, has_no_stateless_write, has_stack_calls;
    bool has_4gb_buffers, needs_unfused_eus;

    VEC(ZebinArg) payload;    /* cross-thread data */
    VEC(ZebinArg) per_thread; /* LOCAL_ID or PACKED_LOCAL_IDS */
    VEC(ZebinBinding) bindings;
    VEC(ZebinSampler) samplers; /* those declared in the source */

    /* Bytes for each hardware thread. */
    uint32_t scratch_bytes[2]; /* the slots of scratch space: spills, then private arrays */
    uint32_t private_bytes;    /* behind PRIVATE_BASE */
} ZebinKernel;

typedef struct Zebin {
    uint32_t product_family;
    VEC(ZebinKernel) kernels;
    ZebinSection sections[ZEBIN_NUM_SECTIONS];
    VEC(ZebinSymbol) symbols;
    const char *build_options; /* or NULL */
} Zebin;

/* Of ZebinKernel.skip_per_thread_load. */
enum { ZEBIN_ENTRY_ALIGNMENT = 64 };

static inline bool zebin_belongs_to_argument(ZebinArgType type)
{
    return type < ZEBIN_ARG_LOCAL_ID;
}

static inline unsigned zebin_relocation_bytes(ZebinRelocationType type)
{
    return type == ZEBIN_ADDRESS_64 ? 8 : 4;
}

/* Appends the file to an empty buffer. The same description always gives the same bytes. */
void zebin_write(Buffer *out, const Zebin *zebin);

/* Whether the bytes start as a zebin does. */
bool zebin_matches(const void *data, size_t size);

/* The result lives in the job's arena and does not point into `data`. A malformed file fails the
 * job with a message. */
Zebin *zebin_read(Job *job, const void *data, size_t size);

const char *zebin_arg_type_name(ZebinArgType type);
