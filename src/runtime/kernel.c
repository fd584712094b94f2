/* Creating kernels and setting their arguments. */
#include "runtime/kernel.h"

#include "runtime/memory.h"
#include "runtime/svm.h"

enum { VALUE_ALIGNMENT = _Alignof(max_align_t) };

static bool is_local(const KernelArg *arg)
{
    return arg->kind == ARG_POINTER && arg->space == SPACE_LOCAL;
}

DeviceKernel kernel_on_device(cl_kernel kernel, cl_device_id device)
{
    int position = device_list_find(&kernel->program->devices, device);
    Executable *executable = position < 0 ? NULL : kernel->program->builds[position].executable;
    if (!executable)
        return (DeviceKernel){0};
    uint32_t index = kernel->indices[position];
    return (DeviceKernel){executable, index, &executable->kernels[index]};
}

/* Points the arguments, if given, at the room for their values. Returns the size of both. */
static size_t lay_out_args(const KernelInfo *info, LaunchArg *args)
{
    size_t size = align_up(info->num_args * sizeof *args, VALUE_ALIGNMENT);
    for (uint32_t i = 0; i < info->num_args; i++) {
        if (info->args[i].kind != ARG_VALUE)
            continue;
        if (args)
            args[i].value = (char *)args + size;
        size += align_up(info->args[i].size, VALUE_ALIGNMENT);
    }
    return size;
}

void kernel_copy_args(cl_kernel kernel, LaunchArg *to)
{
    memcpy(to, kernel->args, kernel->args_bytes);
    lay_out_args(kernel->info, to);
}

size_t kernel_local_bytes(cl_kernel kernel, const KernelInfo *info)
{
    size_t total = info->local_bytes;
    for (uint32_t i = 0; i < info->num_args; i++)
        if (is_local(&info->args[i]))
            total += MIN(kernel->args[i].local_bytes, (size_t)UINT32_MAX);
    return total;
}

/* ---- Creation ---- */

/* While a program is pinned it cannot be built again. Returns NULL if it has no executable. */
static const Executable *pin_program(cl_program program)
{
    context_lock(program->object.context);
    const Executable *executable = program_first_executable(program);
    program->num_kernels += executable != NULL;
    context_unlock(program->object.context);
    return executable;
}

static void unpin_program(cl_program program)
{
    context_lock(program->object.context);
    program->num_kernels--;
    context_unlock(program->object.context);
}

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    unpin_program(kernel->program);
    object_release(kernel->program);
}

/* The program is pinned. */
static cl_kernel new_kernel(cl_program program, const KernelInfo *info, const uint32_t *indices)
{
    size_t states_at = sizeof(struct _cl_kernel), args_bytes = lay_out_args(info, NULL);
    size_t args_at = align_up(states_at + info->num_args * sizeof(ArgState), VALUE_ALIGNMENT);
    cl_kernel kernel =
        object_new(args_at + args_bytes, OBJECT_KERNEL, program->object.context, destroy_kernel);
    if (!kernel)
        return NULL;
    pin_program(program);
    kernel->program = object_retain(program);
    kernel->info = info;
    memcpy(kernel->indices, indices, program->devices.count * sizeof *indices);
    kernel->states = (ArgState *)((char *)kernel + states_at);
    kernel->args = (LaunchArg *)((char *)kernel + args_at);
    kernel->args_bytes = args_bytes;
    lay_out_args(info, kernel->args);
    return kernel;
}

static bool have_same_args(const KernelInfo *a, const KernelInfo *b)
{
    if (a->num_args != b->num_args)
        return false;
    for (uint32_t i = 0; i < a->num_args; i++) {
        const KernelArg *x = &a->args[i], *y = &b->args[i];
        if (x->kind != y->kind || is_local(x) != is_local(y) ||
            (x->kind == ARG_VALUE && x->size != y->size) ||
            (x->kind == ARG_IMAGE && x->shape != y->shape))
            return false;
    }
    return true;
}

static const KernelInfo *find_kernel(const Executable *executable, const char *name)
{
    for (uint32_t i = 0; i < executable->num_kernels; i++)
        if (!strcmp(executable->kernels[i].name, name))
            return &executable->kernels[i];
    return NULL;
}

/* Finds the kernel in every executable of a pinned program. */
static cl_int find_everywhere(cl_program program, const KernelInfo *info, uint32_t *indices)
{
    for (cl_uint i = 0; i < program->devices.count; i++) {
        const Executable *executable = program->builds[i].executable;
        const KernelInfo *other = executable ? find_kernel(executable, info->name) : NULL;
        REQUIRE(!executable || (other && have_same_args(info, other)),
                CL_INVALID_KERNEL_DEFINITION);
        indices[i] = other ? (uint32_t)(other - executable->kernels) : 0;
    }
    return CL_SUCCESS;
}

static cl_int create_named(cl_program program, const char *name, cl_kernel *kernel)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    const Executable *executable = pin_program(program);
    REQUIRE(executable, CL_INVALID_PROGRAM_EXECUTABLE);
    const KernelInfo *info = name ? find_kernel(executable, name) : NULL;
    uint32_t indices[MAX_DEVICES];
    cl_int error = info   ? find_everywhere(program, info, indices)
                   : name ? CL_INVALID_KERNEL_NAME
                          : CL_INVALID_VALUE;
    if (!error)
        *kernel = new_kernel(program, info, indices);
    unpin_program(program);
    return error;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *errcode_ret)
{
    cl_kernel kernel = NULL;
    return CREATE(errcode_ret, create_named(program, name, &kernel), kernel);
}

/* Kernels that differ between devices are passed over. */
static cl_int create_all(cl_program program, const Executable *executable, cl_uint capacity,
                         cl_kernel *kernels, cl_uint *count)
{
    for (uint32_t i = 0; i < executable->num_kernels; i++) {
        uint32_t indices[MAX_DEVICES];
        if (find_everywhere(program, &executable->kernels[i], indices))
            continue;
        if (kernels) {
            REQUIRE(*count < capacity, CL_INVALID_VALUE);
            kernels[*count] = new_kernel(program, &executable->kernels[i], indices);
            REQUIRE(kernels[*count], CL_OUT_OF_HOST_MEMORY);
        }
        ++*count;
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels,
                                cl_uint *count_ret)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    const Executable *executable = pin_program(program);
    REQUIRE(executable, CL_INVALID_PROGRAM_EXECUTABLE);
    cl_uint count = 0;
    cl_int error = create_all(program, executable, capacity, kernels, &count);
    unpin_program(program);
    while (error && count)
        object_release(kernels[--count]);
    if (count_ret && !error)
        *count_ret = count;
    return error;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *errcode_ret)
{
    cl_kernel kernel = CREATE(errcode_ret, object_check(original, OBJECT_KERNEL, NULL),
                              new_kernel(original->program, original->info, original->indices));
    if (kernel) {
        memcpy(kernel->states, original->states, kernel->info->num_args * sizeof(ArgState));
        kernel_copy_args(original, kernel->args);
    }
    return kernel;
}

/* ---- Arguments ---- */

static cl_int set_image(LaunchArg *arg, const KernelArg *wanted, cl_mem image, cl_context context)
{
    TRY(image_check(image, context));
    REQUIRE(image->image.shape == wanted->shape, CL_INVALID_MEM_OBJECT);
    REQUIRE(!(wanted->access == ACCESS_READ && image->flags & CL_MEM_WRITE_ONLY) &&
                !(wanted->access == ACCESS_WRITE && image->flags & CL_MEM_READ_ONLY),
            CL_INVALID_ARG_VALUE);
    arg->image = image->image;
    return CL_SUCCESS;
}

static cl_int set_buffer(LaunchArg *arg, cl_mem buffer, cl_context context)
{
    if (buffer)
        TRY(buffer_check(buffer, context));
    arg->buffer.range = buffer ? (MemoryRange){buffer->data, buffer->size} : (MemoryRange){0};
    arg->buffer.offset = 0;
    arg->buffer.padding = buffer && buffer->allocation ? END_PADDING : 0;
    return CL_SUCCESS;
}

static cl_int check_arg_size(cl_kernel kernel, cl_uint index, size_t size, size_t wanted)
{
    REQUIRE(size == wanted,
            explain(CL_INVALID_ARG_SIZE,
                    "argument %u ('%s') of kernel '%s' takes %zu bytes, not %zu", index,
                    kernel->info->args[index].name, kernel->info->name, wanted, size));
    return CL_SUCCESS;
}

static cl_int set_object(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const KernelArg *wanted = &kernel->info->args[index];
    LaunchArg *arg = &kernel->args[index];
    cl_context context = kernel->object.context;
    void *handle = NULL;
    TRY(check_arg_size(kernel, index, size, sizeof handle));
    if (value)
        memcpy(&handle, value, sizeof handle);
    if (wanted->kind == ARG_SAMPLER) {
        TRY(object_check(handle, OBJECT_SAMPLER, context));
        arg->sampler = ((cl_sampler)handle)->bits;
        return CL_SUCCESS;
    }
    TRY(wanted->kind == ARG_IMAGE ? set_image(arg, wanted, handle, context)
                                  : set_buffer(arg, handle, context));
    kernel->states[index] = (ArgState){.memory = handle};
    return CL_SUCCESS;
}

/* A live buffer is a buffer, NULL is local memory, and anything else is a value. */
static cl_int set_untyped(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    UntypedArg *arg = (UntypedArg *)kernel->args[index].value;
    REQUIRE(size && size <= (value ? sizeof arg->bytes : UINT32_MAX), CL_INVALID_ARG_SIZE);
    cl_mem buffer = NULL;
    if (value && size == sizeof(cl_mem))
        memcpy(&buffer, value, size);
    if (!memory_is_live(kernel->object.context, buffer))
        buffer = NULL;
    UntypedArg set = {(uint32_t)size, value && !buffer ? ARG_VALUE : ARG_POINTER,
                      value ? SPACE_GLOBAL : SPACE_LOCAL, .pointer.local_bytes = size};
    if (buffer)
        TRY(set_buffer(&set.pointer, buffer, kernel->object.context));
    else if (value)
        memcpy(set.bytes, value, size);
    *arg = set;
    kernel->states[index].memory = buffer;
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    TRY(object_check(kernel, OBJECT_KERNEL, NULL));
    REQUIRE(index < kernel->info->num_args,
            explain(CL_INVALID_ARG_INDEX, "kernel '%s' has %u arguments, so none has index %u",
                    kernel->info->name, kernel->info->num_args, index));
    const KernelArg *wanted = &kernel->info->args[index];
    if (kernel->info->has_untyped_args) {
        TRY(set_untyped(kernel, index, size, value));
    } else if (wanted->kind == ARG_VALUE) {
        REQUIRE(value, CL_INVALID_ARG_VALUE);
        TRY(check_arg_size(kernel, index, size, wanted->size));
        memcpy((void *)kernel->args[index].value, value, size);
    } else if (is_local(wanted)) {
        REQUIRE(!value, CL_INVALID_ARG_VALUE);
        REQUIRE(size, CL_INVALID_ARG_SIZE);
        kernel->args[index].local_bytes = size;
    } else {
        TRY(set_object(kernel, index, size, value));
    }
    kernel->states[index].is_set = true;
    return CL_SUCCESS;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    TRY(object_check(kernel, OBJECT_KERNEL, NULL));
    REQUIRE(svm_is_supported(kernel->object.context), CL_INVALID_OPERATION);
    REQUIRE(index < kernel->info->num_args, CL_INVALID_ARG_INDEX);
    const KernelArg *wanted = &kernel->info->args[index];
    MemoryRange range = svm_find(kernel->object.context, pointer);
    REQUIRE(wanted->kind == ARG_POINTER && !is_local(wanted) && (range.data || !pointer),
            CL_INVALID_ARG_VALUE);
    kernel->args[index].buffer.range = range;
    kernel->args[index].buffer.padding = 0;
    kernel->args[index].buffer.offset = (uintptr_t)pointer - (uintptr_t)range.data;
    kernel->states[index] = (ArgState){.is_set = true, .is_shared = pointer};
    return CL_SUCCESS;
}

/* A kernel may reach all of its context's shared memory, so the list is not kept. */
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void *value)
{
    TRY(object_check(kernel, OBJECT_KERNEL, NULL));
    REQUIRE(svm_is_supported(kernel->object.context), CL_INVALID_OPERATION);
    REQUIRE(value || !size, CL_INVALID_VALUE);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        return size % sizeof(void *) ? CL_INVALID_VALUE : CL_SUCCESS;
    REQUIRE(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && size == sizeof(cl_bool),
            CL_INVALID_VALUE);
    return *(const cl_bool *)value ? CL_INVALID_OPERATION : CL_SUCCESS;
}
