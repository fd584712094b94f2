/* Creating and querying programs. */
#include "runtime/program.h"

#include "runtime/specialise.h"

Blob blob_copy(const void *data, size_t size)
{
    char *copy = malloc(size + 1);
    if (copy)
        *(char *)mempcpy(copy, data, size) = 0;
    return (Blob){copy, copy ? size : 0};
}

static void destroy_program(void *object)
{
    cl_program program = object;
    for (cl_uint i = 0; i < program->devices.count; i++)
        build_free(&program->builds[i]);
    free(program->input.data);
    free(program->specialised_il.data);
}

cl_program program_new(cl_context context, const DeviceList *devices, ProgramOrigin origin)
{
    cl_program program = object_new(sizeof *program + devices->count * sizeof(Build),
                                    OBJECT_PROGRAM, context, destroy_program);
    if (!program)
        return NULL;
    program->devices = *devices;
    program->origin = origin;
    for (cl_uint i = 0; i < devices->count; i++)
        program->builds[i].status = CL_BUILD_NONE;
    return program;
}

/* Takes over the input, which is empty if memory ran out, and the copy of it that IL has. */
static cl_program new_with_input(cl_context context, Blob input, Blob il)
{
    cl_program program =
        input.data ? program_new(context, &context->devices, il.data ? FROM_IL : FROM_SOURCE)
                   : NULL;
    if (!program) {
        free(input.data);
        free(il.data);
        return NULL;
    }
    program->input = input;
    program->specialised_il = il;
    return program;
}

static cl_int check_sources(cl_context context, cl_uint count, const char **strings)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    REQUIRE(count && strings, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        REQUIRE(strings[i], CL_INVALID_VALUE);
    return CL_SUCCESS;
}

/* Applications often count a string's final 0 in its length. */
static size_t source_length(const char **strings, const size_t *lengths, cl_uint i)
{
    size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
    while (length && !strings[i][length - 1])
        length--;
    return length;
}

static Blob join_sources(cl_uint count, const char **strings, const size_t *lengths)
{
    size_t size = 0;
    for (cl_uint i = 0; i < count; i++)
        size += source_length(strings, lengths, i);
    Blob text = {malloc(size + 1), size};
    char *end = text.data;
    if (!end)
        return text;
    for (cl_uint i = 0; i < count; i++)
        end = mempcpy(end, strings[i], source_length(strings, lengths, i));
    *end = 0;
    return text;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    return CREATE(errcode_ret, check_sources(context, count, strings),
                  new_with_input(context, join_sources(count, strings, lengths), (Blob){0}));
}

static cl_int copy_il(cl_context context, const void *il, size_t length, Blob *copy)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    REQUIRE(device_list_has(&context->devices, "cl_khr_il_program"), CL_INVALID_OPERATION);
    REQUIRE(il && length, CL_INVALID_VALUE);
    *copy = blob_copy(il, length);
    REQUIRE(copy->data, CL_OUT_OF_HOST_MEMORY);
    if (il_prepare(copy->data, length))
        return CL_SUCCESS;
    free(copy->data);
    return CL_INVALID_VALUE;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    Blob copy;
    return CREATE(errcode_ret, copy_il(context, il, length, &copy),
                  new_with_input(context, blob_copy(il, length), copy));
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                          const void *value)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    REQUIRE(device_list_has(&program->devices, "cl_khr_il_program"), CL_INVALID_OPERATION);
    REQUIRE(program->origin == FROM_IL, CL_INVALID_PROGRAM);
    context_lock(program->object.context);
    Blob il = program->specialised_il;
    cl_int error = il_specialise(il.data, il.size, id, value, size);
    context_unlock(program->object.context);
    return error;
}

/* The list may name a device twice. Each of its binaries is checked, and the last is kept. */
static cl_int load_binaries(cl_program program, cl_uint count, const cl_device_id *devices,
                            const size_t *lengths, const unsigned char **binaries, cl_int *statuses)
{
    cl_int first_error = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        Build *build = &program->builds[device_list_find(&program->devices, devices[i])];
        build_free(build);
        cl_int error = lengths[i] && binaries[i]
                           ? build_load(build, devices[i], (Bytes){binaries[i], lengths[i]})
                           : CL_INVALID_VALUE;
        if (error == CL_INVALID_BINARY && build->log)
            context_report(program->object.context, "%.*s", (int)strcspn(build->log, "\n"),
                           build->log);
        if (statuses)
            statuses[i] = error;
        first_error = first_error ?: error;
    }
    return first_error;
}

static cl_int choose_given_devices(DeviceList *chosen, cl_context context, cl_uint count,
                                   const cl_device_id *devices)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    REQUIRE(devices, CL_INVALID_VALUE);
    return device_list_choose(chosen, &context->devices, count, devices);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *errcode_ret)
{
    DeviceList chosen;
    cl_int error = choose_given_devices(&chosen, context, count, devices);
    if (!error && !(lengths && binaries))
        error = CL_INVALID_VALUE;
    cl_program program = CREATE(errcode_ret, error, program_new(context, &chosen, FROM_BINARY));
    if (!program || !(error = load_binaries(program, count, devices, lengths, binaries, statuses)))
        return program;
    object_release(program);
    set_error(errcode_ret, error);
    return NULL;
}

/* No device has a built-in kernel, so every name is invalid. */
cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                             const cl_device_id *devices, const char *names,
                                             cl_int *errcode_ret)
{
    (void)names;
    DeviceList chosen;
    set_error(errcode_ret,
              choose_given_devices(&chosen, context, count, devices) ?: CL_INVALID_VALUE);
    return NULL;
}

/* ---- Queries, which hold the lock ---- */

const Executable *program_first_executable(cl_program program)
{
    for (cl_uint i = 0; !program->is_building && i < program->devices.count; i++)
        if (program->builds[i].executable)
            return program->builds[i].executable;
    return NULL;
}

bool program_shows_arg_info(cl_program program)
{
    for (cl_uint i = 0; i < program->devices.count; i++)
        if (program->builds[i].executable && !program->builds[i].hides_arg_info)
            return true;
    return false;
}

static cl_int reply_kernel_names(Reply reply, const Executable *executable)
{
    size_t size = !executable->num_kernels;
    for (uint32_t i = 0; i < executable->num_kernels; i++)
        size += strlen(executable->kernels[i].name) + 1;
    TRY(reply_size(reply, size));
    char *end = reply.value;
    if (!end)
        return CL_SUCCESS;
    *end = 0;
    for (uint32_t i = 0; i < executable->num_kernels; i++)
        end = stpcpy(stpcpy(end, i ? ";" : ""), executable->kernels[i].name);
    return CL_SUCCESS;
}

static cl_int reply_binary_sizes(Reply reply, cl_program program)
{
    size_t sizes[MAX_DEVICES];
    for (cl_uint i = 0; i < program->devices.count; i++)
        sizes[i] = program->builds[i].binary.size;
    return reply_bytes(reply, sizes, program->devices.count * sizeof *sizes);
}

static cl_int reply_binaries(Reply reply, cl_program program)
{
    char **targets = reply.value;
    TRY(reply_size(reply, program->devices.count * sizeof *targets));
    for (cl_uint i = 0; targets && i < program->devices.count; i++) {
        Blob binary = program->builds[i].binary;
        if (targets[i] && binary.size)
            memcpy(targets[i], binary.data, binary.size);
    }
    return CL_SUCCESS;
}

static cl_int reply_program_info(Reply reply, cl_program program, cl_program_info name)
{
    const Executable *executable = program_first_executable(program);
    const cl_int unbuilt = CL_INVALID_PROGRAM_EXECUTABLE;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return REPLY(reply, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT: return REPLY(reply, cl_context, program->object.context);
    case CL_PROGRAM_NUM_DEVICES: return REPLY(reply, cl_uint, program->devices.count);
    case CL_PROGRAM_DEVICES: return reply_devices(reply, &program->devices);
    case CL_PROGRAM_SOURCE:
        return program->origin == FROM_SOURCE
                   ? reply_bytes(reply, program->input.data, program->input.size + 1)
                   : reply_string(reply, "");
    case CL_PROGRAM_IL:
        return reply_bytes(reply, program->input.data,
                           program->origin == FROM_IL ? program->input.size : 0);
    case CL_PROGRAM_BINARY_SIZES: return reply_binary_sizes(reply, program);
    case CL_PROGRAM_BINARIES: return reply_binaries(reply, program);
    case CL_PROGRAM_NUM_KERNELS:
        return executable ? REPLY(reply, size_t, executable->num_kernels) : unbuilt;
    case CL_PROGRAM_KERNEL_NAMES:
        return executable ? reply_kernel_names(reply, executable) : unbuilt;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return executable ? REPLY(reply, cl_bool, CL_FALSE) : unbuilt;
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                        size_t *size_ret)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    context_lock(program->object.context);
    cl_int error = reply_program_info((Reply){size, value, size_ret}, program, name);
    context_unlock(program->object.context);
    return error;
}

static cl_int reply_build_info(Reply reply, const Build *build, cl_program_build_info name)
{
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return REPLY(reply, cl_build_status, build->status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply_string(reply, build->options);
    case CL_PROGRAM_BUILD_LOG: return reply_string(reply, build->log);
    case CL_PROGRAM_BINARY_TYPE: return REPLY(reply, cl_program_binary_type, build->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return REPLY(reply, size_t,
                     build->executable ? build->executable->global_variable_bytes : 0);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *size_ret)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    int index = device_list_find(&program->devices, device);
    REQUIRE(index >= 0, CL_INVALID_DEVICE);
    context_lock(program->object.context);
    cl_int error = reply_build_info((Reply){size, value, size_ret}, &program->builds[index], name);
    context_unlock(program->object.context);
    return error;
}
