/* Building, compiling and linking. Each runs to its end before the call returns. */
#include "runtime/program.h"

typedef void BuildCallback(cl_program program, void *user_data);
typedef enum Action { BUILD, COMPILE, LINK } Action;

static const struct {
    cl_int bad_options, failure;
} errors[] = {
    [BUILD] = {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE},
    [COMPILE] = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
    [LINK] = {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE},
};

/* One call's request, and then its work for one device. */
typedef struct Task {
    Action action;
    const char *options;
    cl_uint num_inputs;
    const cl_program *inputs; /* headers, or what to link */
    const char **header_names;

    cl_program program;
    cl_device_id device;
    cl_int error;   /* what a failure would mean now */
    bool is_loaded; /* the program was made from an executable */
    Build result;
} Task;

/* ---- Loading ---- */

static void unload(Build *build)
{
    if (build->executable)
        executable_unload(build->executable);
    if (build->loader)
        job_free(build->loader);
    free(build->loader);
    build->executable = NULL;
    build->loader = NULL;
}

void build_free(Build *build)
{
    unload(build);
    free(build->options);
    free(build->log);
    free(build->binary.data);
    *build = (Build){CL_BUILD_NONE};
}

static cl_program_binary_type binary_type(Bytes binary)
{
    switch (compiler_classify(binary)) {
    case INPUT_OBJECT: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case INPUT_LIBRARY: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case INPUT_EXECUTABLE: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    default: return CL_PROGRAM_BINARY_TYPE_NONE;
    }
}

static void load_binary(Job *job, void *context)
{
    Task *task = context;
    Bytes binary = {task->result.binary.data, task->result.binary.size};
    const Target *target = task->device->target;
    if (task->result.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        task->result.executable = executable_load(job, target, binary);
    else /* which checks an object or a library */
        compiler_compile_object(job,
                                &(CompileRequest){target, .input = {"", binary.data, binary.size}});
}

/* The executable gets a job of its own, so that it does not keep the compiler's memory alive.
 * Returns that job's status. */
static Status load(Task *task, Status (*run)(Job *, void (*)(Job *, void *), void *))
{
    Job *loader = task->result.loader = malloc(sizeof *loader);
    if (!loader)
        return STATUS_NO_MEMORY;
    job_init(loader);
    Status status = run(loader, load_binary, task);
    arena_free(&loader->scratch);
    return status;
}

static cl_int status_error(Status status, cl_int failure)
{
    return status == STATUS_OK          ? CL_SUCCESS
           : status == STATUS_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY
                                        : failure;
}

cl_int build_load(Build *build, cl_device_id device, Bytes binary)
{
    Task task = {.device = device, .result = {CL_BUILD_NONE, binary_type(binary)}};
    REQUIRE(task.result.type != CL_PROGRAM_BINARY_TYPE_NONE, CL_INVALID_BINARY);
    task.result.binary = blob_copy(binary.data, binary.size);
    REQUIRE(task.result.binary.data, CL_OUT_OF_HOST_MEMORY);
    Status status = load(&task, job_run_on_new_stack);
    if (status && task.result.loader)
        task.result.log = strdup(buffer_text(&task.result.loader->log));
    if (!task.result.executable)
        unload(&task.result);
    *build = task.result;
    return status_error(status, CL_INVALID_BINARY);
}

/* ---- The work for one device, under job_run ---- */

static Build *build_of(cl_program program, cl_device_id device)
{
    int index = device_list_find(&program->devices, device);
    return index < 0 ? NULL : &program->builds[index];
}

/* Copies what another thread may replace. Allocation may unwind, so it happens outside the lock. */
static Bytes snapshot(Job *job, cl_program program, const Blob *blob)
{
    for (size_t room = 0;;) {
        void *copy = arena_alloc(&job->arena, room);
        context_lock(program->object.context);
        size_t size = blob->size;
        if (size && size <= room)
            memcpy(copy, blob->data, size);
        context_unlock(program->object.context);
        if (size <= room)
            return (Bytes){copy, size};
        room = size;
    }
}

static SourceText program_input(Job *job, const Task *task)
{
    cl_program program = task->program;
    Bytes input = snapshot(job, program,
                           program->origin == FROM_BINARY ? &build_of(program, task->device)->binary
                                                          : &program->specialised_il);
    if (!input.size)
        input = (Bytes){program->input.data, program->input.size};
    return (SourceText){"<program>", input.data, input.size};
}

static Bytes translate(Job *job, const Task *task, const BuildOptions *options)
{
    const Target *target = task->device->target;
    if (task->action == LINK) {
        Bytes *objects = NEW_ARRAY(&job->arena, Bytes, task->num_inputs);
        for (cl_uint i = 0; i < task->num_inputs; i++)
            objects[i] =
                snapshot(job, task->inputs[i], &build_of(task->inputs[i], task->device)->binary);
        return compiler_link(job, target, options, objects, task->num_inputs);
    }
    SourceText *headers = NEW_ARRAY(&job->arena, SourceText, task->num_inputs);
    for (cl_uint i = 0; i < task->num_inputs; i++) {
        Blob text = task->inputs[i]->input;
        headers[i] = (SourceText){task->header_names[i], text.data ?: "", text.size};
    }
    CompileRequest request = {target, options, program_input(job, task), headers, task->num_inputs};
    return (task->action == BUILD ? compiler_build : compiler_compile_object)(job, &request);
}

static void run_task(Job *job, void *context)
{
    Task *task = context;
    Build *result = &task->result;
    task->error = errors[task->action].bad_options;
    BuildOptions options = {0};
    options_parse(job, &options, task->options);
    if (options.create_library && task->action != LINK)
        diag_fatal(job, 0, "-create-library is an option of clLinkProgram");
    task->error = errors[task->action].failure;
    if (task->is_loaded)
        return;

    Bytes binary = translate(job, task, &options);
    result->binary = blob_copy(binary.data, binary.size);
    if (!result->binary.data)
        job_out_of_memory(job);
    result->type = binary_type(binary);
    result->hides_arg_info = task->program->origin == FROM_SOURCE && !options.kernel_arg_info;
    Status status =
        result->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? load(task, job_run) : STATUS_OK;
    if (result->loader && result->loader->log.len)
        buffer_puts(&job->log, result->loader->log.data);
    if (status)
        job_fail(job, status);
}

/* ---- The work for one call ---- */

#define SWAP(a, b)                  \
    do {                            \
        __typeof__(a) swapped_ = a; \
        a = b;                      \
        b = swapped_;               \
    } while (0)

static cl_int build_for_device(Task task, cl_device_id device)
{
    Build *build = build_of(task.program, device), *result = &task.result;
    bool has_binary = task.program->origin == FROM_BINARY;
    task.device = device;
    task.is_loaded = has_binary && build->executable;
    Job job;
    job_init(&job);
    Status status = job_run_on_new_stack(&job, run_task, &task);
    char *log = strdup(buffer_text(&job.log)), *options = strdup(task.options ?: "");
    job_free(&job);
    cl_int error = log && options ? status_error(status, task.error) : CL_OUT_OF_HOST_MEMORY;
    if (error)
        build_free(result);

    context_lock(task.program->object.context);
    /* The application's binary stays until something better replaces it. */
    if (result->binary.data || !has_binary)
        SWAP(*build, *result);
    build->status = error ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    SWAP(build->log, log);
    SWAP(build->options, options);
    context_unlock(task.program->object.context);
    build_free(result);
    free(log);
    free(options);
    return error;
}

static cl_int begin_building(cl_program program, const DeviceList *devices)
{
    context_lock(program->object.context);
    bool is_free = !program->is_building && !program->num_kernels;
    program->is_building |= is_free;
    for (cl_uint i = 0; is_free && i < devices->count; i++)
        build_of(program, devices->items[i])->status = CL_BUILD_IN_PROGRESS;
    context_unlock(program->object.context);
    return is_free ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_int build_for_devices(const Task *task, const DeviceList *devices, BuildCallback *notify,
                                void *user_data)
{
    cl_program program = task->program;
    TRY(begin_building(program, devices));
    cl_int first_error = CL_SUCCESS;
    for (cl_uint i = 0; i < devices->count; i++) {
        cl_int error = build_for_device(*task, devices->items[i]);
        first_error = first_error ?: error;
    }
    context_lock(program->object.context);
    program->is_building = false;
    context_unlock(program->object.context);
    if (notify)
        notify(program, user_data);
    return first_error;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                      const char *options, BuildCallback *notify, void *user_data)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    DeviceList chosen;
    TRY(device_list_choose(&chosen, &program->devices, num_devices, devices));
    REQUIRE(notify || !user_data, CL_INVALID_VALUE);
    REQUIRE(program->origin != FROM_LINK, CL_INVALID_OPERATION);
    return build_for_devices(&(Task){BUILD, options, .program = program}, &chosen, notify,
                             user_data);
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                        const char *options, cl_uint num_headers, const cl_program *headers,
                        const char **header_names, BuildCallback *notify, void *user_data)
{
    TRY(object_check(program, OBJECT_PROGRAM, NULL));
    DeviceList chosen;
    TRY(device_list_choose(&chosen, &program->devices, num_devices, devices));
    REQUIRE(list_is_consistent(headers, num_headers) &&
                list_is_consistent(header_names, num_headers) && (notify || !user_data),
            CL_INVALID_VALUE);
    for (cl_uint i = 0; i < num_headers; i++) {
        TRY(object_check(headers[i], OBJECT_PROGRAM, program->object.context));
        REQUIRE(header_names[i], CL_INVALID_VALUE);
    }
    REQUIRE(program->input.data, CL_INVALID_OPERATION);
    Task task = {COMPILE, options, num_headers, headers, header_names, program};
    return build_for_devices(&task, &chosen, notify, user_data);
}

static bool is_linkable(cl_program program, cl_device_id device)
{
    const Build *build = build_of(program, device);
    context_lock(program->object.context);
    bool linkable =
        build && build->status != CL_BUILD_IN_PROGRESS &&
        build->type & (CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | CL_PROGRAM_BINARY_TYPE_LIBRARY);
    context_unlock(program->object.context);
    return linkable;
}

/* A device is linked for if every input was compiled for it, and passed over if none was. */
static cl_int choose_linkable(DeviceList *linkable, const DeviceList *chosen, const Task *task)
{
    linkable->count = 0;
    for (cl_uint i = 0; i < chosen->count; i++) {
        cl_uint count = 0;
        for (cl_uint j = 0; j < task->num_inputs; j++)
            count += is_linkable(task->inputs[j], chosen->items[i]);
        REQUIRE(count == 0 || count == task->num_inputs, CL_INVALID_OPERATION);
        if (count)
            linkable->items[linkable->count++] = chosen->items[i];
    }
    return linkable->count ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_int link_program(Task *task, cl_context context, cl_uint num_devices,
                           const cl_device_id *devices, BuildCallback *notify, void *user_data)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    DeviceList chosen, linkable;
    TRY(device_list_choose(&chosen, &context->devices, num_devices, devices));
    REQUIRE(task->num_inputs && task->inputs && (notify || !user_data), CL_INVALID_VALUE);
    for (cl_uint i = 0; i < task->num_inputs; i++)
        TRY(object_check(task->inputs[i], OBJECT_PROGRAM, context));
    TRY(choose_linkable(&linkable, &chosen, task));
    task->program = program_new(context, &chosen, FROM_LINK);
    REQUIRE(task->program, CL_OUT_OF_HOST_MEMORY);
    return build_for_devices(task, &linkable, notify, user_data);
}

/* A link that fails still gives its program, for the log. */
cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *devices,
                         const char *options, cl_uint num_inputs, const cl_program *inputs,
                         BuildCallback *notify, void *user_data, cl_int *errcode_ret)
{
    Task task = {LINK, options, num_inputs, inputs};
    cl_int error = link_program(&task, context, num_devices, devices, notify, user_data);
    set_error(errcode_ret, error);
    if (!error || error == CL_LINK_PROGRAM_FAILURE)
        return task.program;
    object_release(task.program);
    return NULL;
}
