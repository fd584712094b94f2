/* The commands that run kernels, and the application's native functions. */
#include "base/printf_buffer.h"
#include "runtime/command.h"
#include "runtime/kernel.h"
#include "runtime/misuse.h"
#include "runtime/svm.h"

typedef struct Execution {
    DeviceKernel kernel;
    Launch launch;
    _Alignas(max_align_t) LaunchArg args[];
} Execution;

/* A simulator or the checker has to be told of all the memory that a kernel may use, and the CPU
 * device of any that is large. */
static bool attach_memory(cl_command_queue queue, const KernelInfo *info, Launch *launch)
{
    if (info->uses_printf) {
        launch->printf_buffer = (MemoryRange){calloc(1, PRINTF_BUFFER_BYTES), PRINTF_BUFFER_BYTES};
        if (!launch->printf_buffer.data)
            return false;
        printf_buffer_reset(launch->printf_buffer.data, PRINTF_BUFFER_BYTES);
    }
    MemoryRange *shared = NULL;
    const Target *target = queue->device->target;
    cl_context context = queue->object.context;
    bool needs_list = target->is_simulated || target->is_checked || context->has_had_large_svm;
    bool is_listed = !needs_list || svm_list(context, &shared, &launch->num_shared);
    launch->shared = shared;
    return is_listed;
}

static cl_int run_kernel(cl_command_queue queue, void *payload)
{
    Execution *execution = payload;
    DeviceKernel kernel = execution->kernel;
    Launch *launch = &execution->launch;
    Status status = attach_memory(queue, kernel.info, launch)
                        ? executable_launch(kernel.executable, kernel.index, launch)
                        : STATUS_NO_MEMORY;
    if (launch->printf_buffer.data) {
        printf_buffer_print(launch->printf_buffer.data, PRINTF_BUFFER_BYTES, stdout);
        fflush(stdout);
    }
    free(launch->printf_buffer.data);
    free((void *)launch->shared);
    if (status == STATUS_BAD_INPUT && queue->device->target->is_checked)
        misuse_report("kernel '%s': %s", kernel.info->name, launch->message);
    else if (status != STATUS_OK || *launch->message)
        context_report(queue->object.context, "%s: %s", kernel.info->name,
                       *launch->message ? launch->message : "out of memory");
    if (status == STATUS_OK)
        return CL_COMPLETE;
    return status == STATUS_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
}

static cl_int check_args(cl_kernel kernel, const KernelInfo *info, cl_device_id device)
{
    const Target *target = device->target;
    uint32_t count = info->num_args;
    while (info->has_untyped_args && count && !kernel->states[count - 1].is_set)
        count--;
    for (uint32_t i = 0; i < count; i++) {
        REQUIRE(kernel->states[i].is_set,
                explain(CL_INVALID_KERNEL_ARGS, "argument %u ('%s') of kernel '%s' is not set", i,
                        info->args[i].name, info->name));
        REQUIRE(!kernel->states[i].is_shared || device_shares_pointers(device),
                CL_INVALID_OPERATION);
    }
    for (uint32_t i = 0; target->is_checked && i < info->num_args; i++)
        REQUIRE(!kernel->states[i].memory || object_is(kernel->states[i].memory, OBJECT_MEMORY),
                explain(CL_INVALID_KERNEL_ARGS,
                        "argument %u ('%s') of kernel '%s' has been released", i,
                        info->args[i].name, info->name));
    size_t local_bytes = kernel_local_bytes(kernel, info);
    REQUIRE(local_bytes <= target->local_memory_bytes,
            explain(CL_OUT_OF_RESOURCES, "kernel '%s' needs %zu bytes of local memory, of %u",
                    info->name, local_bytes, target->local_memory_bytes));
    return CL_SUCCESS;
}

static cl_int set_global_size(Launch *launch, const TargetDesc *desc, const size_t *offset,
                              const size_t *size)
{
    size_t limit = desc->ids_fit_32_bits ? UINT32_MAX : SIZE_MAX;
    for (unsigned i = 0; i < 3; i++) {
        bool is_used = i < launch->work_dim;
        launch->global_size[i] = !is_used ? 1 : size ? size[i] : 0;
        launch->global_offset[i] = is_used && offset ? offset[i] : 0;
        REQUIRE(launch->global_size[i] <= limit, CL_INVALID_GLOBAL_WORK_SIZE);
        REQUIRE(range_fits(launch->global_offset[i], launch->global_size[i], limit),
                CL_INVALID_GLOBAL_OFFSET);
    }
    return CL_SUCCESS;
}

static cl_int set_local_size(Launch *launch, DeviceKernel kernel, const size_t *size)
{
    const KernelInfo *info = kernel.info;
    const uint32_t *required = info->required_group_size;
    if (!size && !required[0]) {
        executable_choose_local_size(kernel.executable, kernel.index, launch);
        return CL_SUCCESS;
    }
    size_t work_items = 1;
    for (unsigned i = 0; i < 3; i++) {
        size_t local = i >= launch->work_dim ? 1 : size ? size[i] : required[i];
        REQUIRE(local <= kernel.executable->target->max_group_size, CL_INVALID_WORK_ITEM_SIZE);
        REQUIRE(local && (!required[0] || local == required[i]), CL_INVALID_WORK_GROUP_SIZE);
        REQUIRE(!info->needs_uniform_groups || launch->global_size[i] % local == 0,
                explain(CL_INVALID_WORK_GROUP_SIZE,
                        "the local size %zu does not divide the global size %zu in dimension %u",
                        local, launch->global_size[i], i));
        launch->local_size[i] = local;
        work_items *= local;
    }
    REQUIRE(work_items <= info->max_group_size,
            explain(CL_INVALID_WORK_GROUP_SIZE, "a group has at most %u work-items, not %zu",
                    info->max_group_size, work_items));
    return CL_SUCCESS;
}

/* Machine code runs in its simulator, which allows no padding here and notes no writes. */
static void prepare_for_checker(cl_kernel kernel, Execution *execution)
{
    execution->launch.local_padding = 0;
    for (uint32_t i = 0; i < execution->kernel.info->num_args; i++) {
        cl_mem buffer = kernel->states[i].memory;
        LaunchArg *arg = &execution->args[i];
        if (!buffer || buffer->type != CL_MEM_OBJECT_BUFFER)
            continue;
        arg->buffer.padding = 0;
        arg->buffer.written = buffer->written;
        arg->buffer.rules = memory_rules(buffer);
        if (!execution->kernel.executable->target->is_checked)
            memory_mark_written(buffer, 0, buffer->size);
    }
}

static cl_int enqueue_kernel(const Enqueue *enqueue, cl_kernel kernel, cl_uint work_dim,
                             const size_t *offset, const size_t *global, const size_t *local)
{
    TRY(command_check(enqueue));
    cl_device_id device = enqueue->queue->device;
    TRY(object_check(kernel, OBJECT_KERNEL, enqueue->queue->object.context));
    DeviceKernel built = kernel_on_device(kernel, device);
    REQUIRE(built.executable, CL_INVALID_PROGRAM_EXECUTABLE);
    TRY(check_args(kernel, built.info, device));
    REQUIRE(work_dim >= 1 && work_dim <= 3, CL_INVALID_WORK_DIMENSION);
    Launch launch = {work_dim, .local_padding = END_PADDING};
    TRY(set_global_size(&launch, device->target->desc, offset, global));
    if (!launch.global_size[0] || !launch.global_size[1] || !launch.global_size[2])
        return command_enqueue(enqueue, NULL, NULL, 0, NULL, NULL);
    TRY(set_local_size(&launch, built, local));

    uint32_t num_args = built.info->num_args;
    cl_event command =
        command_new(enqueue, run_kernel, sizeof(Execution) + kernel->args_bytes, num_args + 1);
    REQUIRE(command, CL_OUT_OF_HOST_MEMORY);
    command->may_wait_for_host = built.info->may_poll;
    Execution *execution = command->payload;
    launch.args = execution->args;
    *execution = (Execution){built, launch};
    kernel_copy_args(kernel, execution->args);
    if (device->target->is_checked)
        prepare_for_checker(kernel, execution);
    command_hold(command, kernel);
    for (uint32_t i = 0; i < num_args; i++)
        command_hold(command, kernel->states[i].memory);
    return command_submit(command, enqueue);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *offset, const size_t *global, const size_t *local,
                              EVENT_PARAMETERS)
{
    return enqueue_kernel(ENQUEUE(CL_COMMAND_NDRANGE_KERNEL), kernel, work_dim, offset, global,
                          local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    const size_t one = 1;
    return enqueue_kernel(ENQUEUE(CL_COMMAND_TASK), kernel, 1, NULL, &one, &one);
}

typedef struct NativeCall {
    void (*function)(void *);
    bool has_args;
    _Alignas(max_align_t) char args[];
} NativeCall;

static cl_int run_native(cl_command_queue queue, void *payload)
{
    (void)queue;
    NativeCall *call = payload;
    call->function(call->has_args ? call->args : NULL);
    return CL_COMPLETE;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void *), void *args,
                             size_t size, cl_uint num_buffers, const cl_mem *buffers,
                             const void **places, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_NATIVE_KERNEL);
    TRY(command_check(enqueue));
    REQUIRE(function && list_is_consistent(args, size) && size <= PTRDIFF_MAX &&
                list_is_consistent(buffers, num_buffers) && list_is_consistent(places, num_buffers),
            CL_INVALID_VALUE);
    REQUIRE(!queue->device->target->is_simulated, CL_INVALID_OPERATION);
    for (cl_uint i = 0; i < num_buffers; i++) {
        REQUIRE(range_fits((uintptr_t)places[i] - (uintptr_t)args, sizeof(void *), size),
                CL_INVALID_VALUE);
        if (buffers[i])
            TRY(buffer_check(buffers[i], queue->object.context));
    }
    cl_event command = command_new(enqueue, run_native, sizeof(NativeCall) + size, num_buffers);
    REQUIRE(command, CL_OUT_OF_HOST_MEMORY);
    command->may_wait_for_host = true;
    NativeCall *call = command->payload;
    *call = (NativeCall){function, args};
    if (args)
        memcpy(call->args, args, size);
    for (cl_uint i = 0; i < num_buffers; i++) {
        void *data = buffers[i] ? buffers[i]->data : NULL;
        memcpy(call->args + ((const char *)places[i] - (char *)args), &data, sizeof data);
        command_hold(command, buffers[i]);
        memory_mark_written(buffers[i], 0, data ? buffers[i]->size : 0);
    }
    return command_submit(command, enqueue);
}
