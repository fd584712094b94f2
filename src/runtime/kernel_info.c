/* Queries of kernels, of their arguments, and of their work-groups and sub-groups. */
#include "runtime/kernel.h"

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t size, void *value,
                       size_t *size_ret)
{
    TRY(object_check(kernel, OBJECT_KERNEL, NULL));
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return reply_string(reply, kernel->info->name);
    case CL_KERNEL_NUM_ARGS:
        return REPLY(reply, cl_uint, kernel->info->has_untyped_args ? 0 : kernel->info->num_args);
    case CL_KERNEL_REFERENCE_COUNT: return REPLY(reply, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT: return REPLY(reply, cl_context, kernel->object.context);
    case CL_KERNEL_PROGRAM: return REPLY(reply, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return reply_string(reply, kernel->info->attributes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const KernelArg *arg)
{
    static const cl_kernel_arg_address_qualifier of_space[] = {
        [SPACE_PRIVATE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [SPACE_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [SPACE_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [SPACE_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [SPACE_GENERIC] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
    };
    return of_space[arg->kind == ARG_POINTER ? arg->space
                    : arg->kind == ARG_IMAGE ? SPACE_GLOBAL
                                             : SPACE_PRIVATE];
}

static cl_kernel_arg_access_qualifier access_qualifier(const KernelArg *arg)
{
    static const cl_kernel_arg_access_qualifier of_access[] = {
        [ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
        [ACCESS_READ] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        [ACCESS_WRITE] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        [ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
    };
    return of_access[arg->kind == ARG_IMAGE ? arg->access : ACCESS_NONE];
}

static cl_kernel_arg_type_qualifier type_qualifier(const KernelArg *arg)
{
    if (arg->kind != ARG_POINTER)
        return CL_KERNEL_ARG_TYPE_NONE;
    bool is_const = arg->qualifiers & QUALIFIER_CONST || arg->space == SPACE_CONSTANT;
    return (is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (arg->qualifiers & QUALIFIER_RESTRICT ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (arg->qualifiers & QUALIFIER_VOLATILE ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size,
                          void *value, size_t *size_ret)
{
    TRY(object_check(kernel, OBJECT_KERNEL, NULL));
    REQUIRE(index < kernel->info->num_args, CL_INVALID_ARG_INDEX);
    const KernelArg *arg = &kernel->info->args[index];
    REQUIRE(*arg->name && program_shows_arg_info(kernel->program),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_KERNEL_ARG_NAME: return reply_string(reply, arg->name);
    case CL_KERNEL_ARG_TYPE_NAME: return reply_string(reply, arg->type_name);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return REPLY(reply, cl_uint, address_qualifier(arg));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return REPLY(reply, cl_uint, access_qualifier(arg));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return REPLY(reply, cl_bitfield, type_qualifier(arg));
    default: return CL_INVALID_VALUE;
    }
}

/* The device may be NULL if the kernel has only one. */
static cl_int find_info(cl_kernel kernel, cl_device_id *device, const KernelInfo **info)
{
    TRY(object_check(kernel, OBJECT_KERNEL, NULL));
    const DeviceList *devices = &kernel->program->devices;
    if (!*device && devices->count == 1)
        *device = devices->items[0];
    *info = kernel_on_device(kernel, *device).info;
    return *info ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *size_ret)
{
    const KernelInfo *info;
    TRY(find_info(kernel, &device, &info));
    Reply reply = {size, value, size_ret};
    const uint32_t *required = info->required_group_size;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return REPLY(reply, size_t, info->max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return REPLY(reply, size_t, required[0], required[1], required[2]);
    /* Sub-groups of one still run many to a vector. */
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return REPLY(reply, size_t, info->lanes > 1 ? info->lanes : PREFERRED_GROUP_MULTIPLE);
    case CL_KERNEL_LOCAL_MEM_SIZE: return REPLY(reply, cl_ulong, kernel_local_bytes(kernel, info));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return REPLY(reply, cl_ulong, info->private_bytes);
    default: return CL_INVALID_VALUE;
    }
}

static size_t count_sub_groups(const KernelInfo *info, size_t work_items)
{
    return (work_items + info->lanes - 1) / info->lanes;
}

/* Gives as many dimensions as the reply has room for, all 0 if no size has that many sub-groups. */
static cl_int reply_local_size(Reply reply, const KernelInfo *info, size_t count)
{
    const uint32_t *required = info->required_group_size;
    size_t size[3] = {count * info->lanes, 1, 1};
    for (int i = 0; i < 3 && required[0]; i++)
        size[i] = required[i];
    size_t dimensions = reply.value ? MIN(reply.capacity / sizeof(size_t), 3) : 3, work_items = 1;
    REQUIRE(dimensions, CL_INVALID_VALUE);
    for (size_t i = 0; i < dimensions; i++)
        work_items *= size[i];
    if (!count || work_items > info->max_group_size || count_sub_groups(info, work_items) != count)
        memset(size, 0, sizeof size);
    return reply_bytes(reply, size, dimensions * sizeof *size);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_size, const void *input, size_t size, void *value,
                               size_t *size_ret)
{
    const KernelInfo *info;
    TRY(find_info(kernel, &device, &info));
    REQUIRE(device_has(device, "__opencl_c_subgroups"), CL_INVALID_OPERATION);
    Reply reply = {size, value, size_ret};
    const size_t *numbers = input;
    size_t count = input && input_size % sizeof *numbers == 0 ? input_size / sizeof *numbers : 0;
    size_t work_items = 1;
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        REQUIRE(count >= 1 && count <= 3, CL_INVALID_VALUE);
        return REPLY(reply, size_t, info->lanes);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        REQUIRE(count >= 1 && count <= 3, CL_INVALID_VALUE);
        while (count)
            work_items *= numbers[--count];
        return REPLY(reply, size_t, count_sub_groups(info, work_items));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        REQUIRE(count == 1, CL_INVALID_VALUE);
        return reply_local_size(reply, info, numbers[0]);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return REPLY(reply, size_t, count_sub_groups(info, info->max_group_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return REPLY(reply, size_t, 0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return REPLY(reply, size_t, info->required_lanes);
    default: return CL_INVALID_VALUE;
    }
}
