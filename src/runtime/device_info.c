/* clGetDeviceInfo. An optional feature is reported exactly when the target lists it. */
#include <stdio.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/printf_buffer.h"
#include "runtime/device.h"

#define IL_VERSIONS "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4"

enum {
    IEEE_ARITHMETIC = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                      CL_FP_ROUND_TO_INF | CL_FP_FMA,
    BASIC_ATOMICS = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
    BASIC_FENCES = BASIC_ATOMICS | CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
};

/* An integer answer, which is 0 on a device that does not list what it `needs`. */
typedef struct Constant {
    cl_device_info name;
    unsigned size;
    cl_ulong value;
    const char *needs;
} Constant;

#define ROW(name, T, ...)                        \
    {                                            \
        CL_DEVICE_##name, sizeof(T), __VA_ARGS__ \
    }
/* Work-items fill the lanes, so vector types gain nothing. */
#define VECTOR_WIDTHS(TYPE, needs)                         \
    ROW(PREFERRED_VECTOR_WIDTH_##TYPE, cl_uint, 1, needs), \
        ROW(NATIVE_VECTOR_WIDTH_##TYPE, cl_uint, 1, needs)

static const char images[] = "__opencl_c_images";
static const char global_variables[] = "__opencl_c_program_scope_global_variables";
static const char images_from_buffers[] = "cl_khr_image2d_from_buffer";

static const Constant constants[] = {
    ROW(VENDOR_ID, cl_uint, 0),
    ROW(NUMERIC_VERSION, cl_version, CL_MAKE_VERSION(3, 0, 0)),
    ROW(AVAILABLE, cl_bool, CL_TRUE),
    ROW(COMPILER_AVAILABLE, cl_bool, CL_TRUE),
    ROW(LINKER_AVAILABLE, cl_bool, CL_TRUE),
    ROW(ENDIAN_LITTLE, cl_bool, CL_TRUE),
    ROW(REFERENCE_COUNT, cl_uint, 1),

    ROW(MAX_WORK_ITEM_DIMENSIONS, cl_uint, 3),
    ROW(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, PREFERRED_GROUP_MULTIPLE),
    ROW(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl_bool, CL_TRUE,
        "__opencl_c_work_group_collective_functions"),
    ROW(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl_bool, CL_TRUE, "cl_khr_subgroups"),
    ROW(GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool, CL_TRUE, "__opencl_c_generic_address_space"),

    VECTOR_WIDTHS(CHAR, NULL),
    VECTOR_WIDTHS(SHORT, NULL),
    VECTOR_WIDTHS(INT, NULL),
    VECTOR_WIDTHS(LONG, NULL),
    VECTOR_WIDTHS(HALF, "cl_khr_fp16"),
    VECTOR_WIDTHS(FLOAT, NULL),
    VECTOR_WIDTHS(DOUBLE, "cl_khr_fp64"),
    ROW(HALF_FP_CONFIG, cl_bitfield, IEEE_ARITHMETIC, "cl_khr_fp16"),
    ROW(DOUBLE_FP_CONFIG, cl_bitfield, IEEE_ARITHMETIC, "cl_khr_fp64"),

    ROW(HOST_UNIFIED_MEMORY, cl_bool, CL_TRUE),
    ROW(ERROR_CORRECTION_SUPPORT, cl_bool, CL_FALSE),
    ROW(MEM_BASE_ADDR_ALIGN, cl_uint, MEMORY_ALIGNMENT * 8),
    ROW(MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, MEMORY_ALIGNMENT),
    ROW(GLOBAL_MEM_CACHE_TYPE, cl_uint, CL_READ_WRITE_CACHE),
    ROW(GLOBAL_MEM_CACHELINE_SIZE, cl_uint, 64),
    ROW(MAX_PARAMETER_SIZE, size_t, 1024),
    ROW(MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 16 << 20),
    ROW(MAX_CONSTANT_ARGS, cl_uint, 64),
    ROW(MAX_GLOBAL_VARIABLE_SIZE, size_t, 16 << 20, global_variables),
    ROW(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_t, 16 << 20, global_variables),
    ROW(PRINTF_BUFFER_SIZE, size_t, PRINTF_BUFFER_BYTES),
    ROW(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint, 0),
    ROW(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint, 0),
    ROW(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint, 0),

    ROW(IMAGE_SUPPORT, cl_bool, CL_TRUE, images),
    ROW(MAX_READ_IMAGE_ARGS, cl_uint, 128, images),
    ROW(MAX_WRITE_IMAGE_ARGS, cl_uint, 64, images),
    ROW(MAX_READ_WRITE_IMAGE_ARGS, cl_uint, 64, "__opencl_c_read_write_images"),
    ROW(MAX_SAMPLERS, cl_uint, 16, images),
    ROW(IMAGE2D_MAX_WIDTH, size_t, MAX_IMAGE_2D_SIZE, images),
    ROW(IMAGE2D_MAX_HEIGHT, size_t, MAX_IMAGE_2D_SIZE, images),
    ROW(IMAGE3D_MAX_WIDTH, size_t, MAX_IMAGE_3D_SIZE, images),
    ROW(IMAGE3D_MAX_HEIGHT, size_t, MAX_IMAGE_3D_SIZE, images),
    ROW(IMAGE3D_MAX_DEPTH, size_t, MAX_IMAGE_3D_SIZE, images),
    ROW(IMAGE_MAX_BUFFER_SIZE, size_t, MAX_IMAGE_BUFFER_PIXELS, images),
    ROW(IMAGE_MAX_ARRAY_SIZE, size_t, MAX_IMAGE_LAYERS, images),
    ROW(IMAGE_PITCH_ALIGNMENT, cl_uint, IMAGE_PITCH_ALIGNMENT, images_from_buffers),
    ROW(IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint, IMAGE_PITCH_ALIGNMENT, images_from_buffers),

    ROW(QUEUE_ON_HOST_PROPERTIES, cl_bitfield,
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
    ROW(PROFILING_TIMER_RESOLUTION, size_t, 1),
    ROW(PREFERRED_INTEROP_USER_SYNC, cl_bool, CL_TRUE),

    /* Absent: partitions, device-side enqueue and pipes. */
    ROW(PARENT_DEVICE, cl_device_id, 0),
    ROW(PARTITION_MAX_SUB_DEVICES, cl_uint, 0),
    ROW(PARTITION_PROPERTIES, cl_device_partition_property, 0),
    ROW(PARTITION_AFFINITY_DOMAIN, cl_bitfield, 0),
    ROW(PARTITION_TYPE, cl_device_partition_property, 0),
    ROW(DEVICE_ENQUEUE_CAPABILITIES, cl_bitfield, 0),
    ROW(QUEUE_ON_DEVICE_PROPERTIES, cl_bitfield, 0),
    ROW(QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint, 0),
    ROW(QUEUE_ON_DEVICE_MAX_SIZE, cl_uint, 0),
    ROW(MAX_ON_DEVICE_QUEUES, cl_uint, 0),
    ROW(MAX_ON_DEVICE_EVENTS, cl_uint, 0),
    ROW(PIPE_SUPPORT, cl_bool, CL_FALSE),
    ROW(MAX_PIPE_ARGS, cl_uint, 0),
    ROW(PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint, 0),
    ROW(PIPE_MAX_PACKET_SIZE, cl_uint, 0),
};

static cl_int reply_constant(Reply reply, cl_device_id device, cl_device_info name)
{
    for (const Constant *row = constants; row < constants + COUNT_OF(constants); row++) {
        if (row->name != name)
            continue;
        cl_ulong value = !row->needs || device_has(device, row->needs) ? row->value : 0;
        return reply_bytes(reply, &value, row->size);
    }
    return CL_INVALID_VALUE;
}

static size_t global_memory_bytes(cl_device_id device)
{
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (!device->target->is_simulated)
        return physical;
    return MIN(physical, (size_t)device->target->desc->pointer_bytes << 29);
}

/* A GPU addresses one buffer with signed 32-bit offsets. */
size_t device_max_allocation(cl_device_id device)
{
    return global_memory_bytes(device) / (device->target->is_simulated ? 4 : 2);
}

static cl_ulong cache_bytes(void)
{
    long level_2 = sysconf(_SC_LEVEL2_CACHE_SIZE), level_3 = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return (cl_ulong)MAX(MAX(level_2, level_3), 256 << 10);
}

/* 0 if the system does not say. */
static cl_uint clock_megahertz(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return 0;
    cl_uint megahertz = 0;
    char line[128];
    while (fgets(line, sizeof line, file) && sscanf(line, "cpu MHz : %u", &megahertz) != 1)
        continue;
    fclose(file);
    return megahertz;
}

static cl_bitfield atomic_capabilities(cl_device_id device)
{
    static const struct {
        const char *feature;
        cl_bitfield bit;
    } rows[] = {
        {"__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
        {"__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
        {"__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE},
        {"__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES},
    };
    cl_bitfield bits = BASIC_ATOMICS;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        bits |= device_has(device, rows[i].feature) ? rows[i].bit : 0;
    return bits;
}

static cl_bitfield float_config(const TargetDesc *desc)
{
    cl_bitfield bits = IEEE_ARITHMETIC | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return desc->flushes_denormals ? bits & ~(cl_bitfield)CL_FP_DENORM : bits;
}

static cl_uint max_sub_groups(cl_device_id device)
{
    const Target *target = device->target;
    cl_uint fewest_lanes = target->is_simulated ? 8 : 1;
    return device_has(device, "__opencl_c_subgroups") ? target->max_group_size / fewest_lanes : 0;
}

static cl_int reply_name(Reply reply, const Target *target)
{
    char name[128];
    snprintf(name, sizeof name, "%s%s", target->description,
             target->is_simulated ? ", simulated" : "");
    return reply_string(reply, name);
}

static cl_int reply_language_info(Reply reply, cl_device_id device, cl_device_info name)
{
    static const cl_name_version languages[] = {
        {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
        {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
        {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
        {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
    };
    static const cl_name_version ils[] = {
        {CL_MAKE_VERSION(1, 0, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 3, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 4, 0), "SPIR-V"},
    };
    const TargetDesc *desc = device->target->desc;
    bool takes_il = device_has(device, "cl_khr_il_program");
    switch (name) {
    /* This query names the newest version that holds all of the earlier ones. */
    case CL_DEVICE_OPENCL_C_VERSION: return reply_string(reply, "OpenCL C 1.2 " PLATFORM_NAME);
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return reply_bytes(reply, languages, sizeof languages);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return reply_versioned_words(reply, desc->features, CL_MAKE_VERSION(3, 0, 0));
    case CL_DEVICE_EXTENSIONS: return reply_string(reply, desc->extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return reply_versioned_words(reply, desc->extensions, CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_IL_VERSION: return reply_string(reply, takes_il ? IL_VERSIONS : "");
    case CL_DEVICE_ILS_WITH_VERSION: return reply_bytes(reply, ils, takes_il ? sizeof ils : 0);
    case CL_DEVICE_BUILT_IN_KERNELS: return reply_string(reply, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply_size(reply, 0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return REPLY(reply, cl_bitfield, atomic_capabilities(device));
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return REPLY(reply, cl_bitfield, atomic_capabilities(device) | BASIC_FENCES);
    default: return reply_constant(reply, device, name);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *size_ret)
{
    TRY(object_check(device, OBJECT_DEVICE, NULL));
    Reply reply = {size, value, size_ret};
    const Target *target = device->target;
    const cl_uint group = target->max_group_size;
    switch (name) {
    case CL_DEVICE_TYPE: return REPLY(reply, cl_device_type, device_type(device));
    case CL_DEVICE_PLATFORM: return REPLY(reply, cl_platform_id, platform_get());
    case CL_DEVICE_NAME: return reply_name(reply, target);
    case CL_DEVICE_VENDOR: return reply_string(reply, PLATFORM_NAME);
    case CL_DEVICE_PROFILE: return reply_string(reply, "FULL_PROFILE");
    case CL_DEVICE_VERSION: return reply_string(reply, PLATFORM_VERSION);
    case CL_DRIVER_VERSION: /* which keeps an application's cached machine code from the checker */
        return reply_string(reply, device->target->is_checked ? CRULLER_VERSION "+check"
                                                              : CRULLER_VERSION);
    /* No version has been passed. */
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply_string(reply, "v0000-01-01-00");
    case CL_DEVICE_MAX_COMPUTE_UNITS: return REPLY(reply, cl_uint, pool_size());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return REPLY(reply, cl_uint, clock_megahertz());
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return REPLY(reply, size_t, group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return REPLY(reply, size_t, group, group, group);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: return REPLY(reply, cl_uint, max_sub_groups(device));
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
        return REPLY(reply, cl_bool, !target->desc->needs_uniform_groups);
    case CL_DEVICE_SINGLE_FP_CONFIG: return REPLY(reply, cl_bitfield, float_config(target->desc));
    case CL_DEVICE_ADDRESS_BITS: return REPLY(reply, cl_uint, target->desc->pointer_bytes * 8);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return REPLY(reply, cl_ulong, global_memory_bytes(device));
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return REPLY(reply, cl_ulong, device_max_allocation(device));
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return REPLY(reply, cl_ulong, cache_bytes());
    case CL_DEVICE_LOCAL_MEM_SIZE: return REPLY(reply, cl_ulong, target->local_memory_bytes);
    case CL_DEVICE_LOCAL_MEM_TYPE:
        return REPLY(reply, cl_uint, target->is_simulated ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return REPLY(reply, cl_bitfield,
                     CL_EXEC_KERNEL | (target->is_simulated ? 0 : CL_EXEC_NATIVE_KERNEL));
    case CL_DEVICE_SVM_CAPABILITIES:
        return REPLY(reply, cl_bitfield,
                     device_shares_pointers(device) ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0);
    default: return reply_language_info(reply, device, name);
    }
}
