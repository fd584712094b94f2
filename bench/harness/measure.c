/* Usage: measure [-s SHRINK] [-r RUNS] [-l] [NAME...]
 *
 * Plays the benchmarks whose set (as in "main") or whole name is a NAME on the first device of the
 * first OpenCL platform, checks their results, and prints a line of JSON for each and one for the
 * process. With -l it only lists them. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "plan.h"

#define MUST(call) must(call, #call)
#define CREATE(function, ...)                                  \
    __extension__({                                            \
        cl_int error_;                                         \
        __auto_type created_ = function(__VA_ARGS__, &error_); \
        must(error_, #function);                               \
        created_;                                              \
    })

typedef struct Device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
} Device;

/* A plan on a device. */
typedef struct Session {
    const Device *device;
    const Plan *plan;
    cl_mem objects[MAX_ARRAYS];
    bool is_written[MAX_ARRAYS];
    cl_kernel *kernels; /* of each launch; launches of one name share one */
} Session;

static void must(cl_int error, const char *what)
{
    if (error != CL_SUCCESS)
        fail("%s fails with %d", what, error);
}

static double milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static Device open_device(void)
{
    Device device;
    cl_platform_id platform;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device.id, NULL));
    device.context = CREATE(clCreateContext, NULL, 1, &device.id, NULL, NULL);
    device.queue = CREATE(clCreateCommandQueue, device.context, device.id, 0);
    return device;
}

/* Programs are never released, so that the process's memory counts them all. */
static cl_program build(const Device *device, const char *source)
{
    cl_program program = CREATE(clCreateProgramWithSource, device->context, 1, &source, NULL);
    if (clBuildProgram(program, 1, &device->id, "", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail("the build fails:\n%s", log);
    }
    return program;
}

static size_t image_height(const HostArray *array)
{
    return array->count / array->image_channels / array->image_width;
}

static cl_mem create_object(const Device *device, const HostArray *array)
{
    if (!array->image_width)
        return CREATE(clCreateBuffer, device->context, CL_MEM_READ_WRITE,
                      array->count * array->element_bytes, NULL);
    cl_image_format format = {array->image_channels == 1 ? CL_R : CL_RGBA,
                              array->kind == ELEMENT_FLOAT ? CL_FLOAT : CL_UNORM_INT8};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, array->image_width, image_height(array)};
    return CREATE(clCreateImage, device->context, CL_MEM_READ_WRITE, &format, &shape, NULL);
}

static void transfer(const Session *session, unsigned index, bool to_device, void *data)
{
    const HostArray *array = &session->plan->arrays[index];
    cl_command_queue queue = session->device->queue;
    cl_mem object = session->objects[index];
    size_t bytes = array->count * array->element_bytes;
    if (!array->image_width) {
        MUST(to_device ? clEnqueueWriteBuffer(queue, object, true, 0, bytes, data, 0, NULL, NULL)
                       : clEnqueueReadBuffer(queue, object, true, 0, bytes, data, 0, NULL, NULL));
        return;
    }
    const size_t origin[3] = {0}, all[3] = {array->image_width, image_height(array), 1};
    MUST(to_device
             ? clEnqueueWriteImage(queue, object, true, origin, all, 0, 0, data, 0, NULL, NULL)
             : clEnqueueReadImage(queue, object, true, origin, all, 0, 0, data, 0, NULL, NULL));
}

/* The first launch with the same kernel. */
static size_t first_use(const Plan *plan, size_t launch)
{
    size_t first = 0;
    while (strcmp(plan->launches[first].name, plan->launches[launch].name) != 0)
        first++;
    return first;
}

static void play(const Session *session)
{
    const Plan *plan = session->plan;
    for (size_t i = 0; i < plan->num_launches; i++) {
        const PlannedLaunch *launch = &plan->launches[i];
        for (unsigned a = 0; a < launch->num_args; a++) {
            const Argument *arg = &launch->args[a];
            const void *value = arg->kind == ARGUMENT_LOCAL ? NULL : &arg->i;
            if (arg->kind == ARGUMENT_ARRAY)
                value = &session->objects[plan_array(arg->data) - plan->arrays];
            MUST(clSetKernelArg(session->kernels[i], a, arg->size, value));
        }
        const size_t *grid = launch->grid.size, *group = launch->group.size;
        MUST(clEnqueueNDRangeKernel(session->device->queue, session->kernels[i],
                                    1 + !!grid[1] + !!grid[2], NULL, grid, group[0] ? group : NULL,
                                    0, NULL, NULL));
    }
    MUST(clFinish(session->device->queue));
}

/* Returns NULL or a fault, and notes which arrays the launches change. */
static const char *check(Session *session)
{
    const char *fault = "nothing is expected";
    for (unsigned i = 0; i < session->plan->num_arrays; i++) {
        const HostArray *array = &session->plan->arrays[i];
        size_t bytes = array->count * array->element_bytes;
        if (!session->objects[i])
            continue;
        void *result = malloc(bytes);
        transfer(session, i, false, result);
        session->is_written[i] = memcmp(result, array->initial, bytes) != 0;
        fault = array->is_checked ? plan_compare(array, result) : fault;
        free(result);
        if (array->is_checked && fault)
            break;
    }
    return fault;
}

/* Each run starts from the same data, and the last is checked as the first was. */
static const char *time_runs(Session *session, unsigned runs, double *wall, double *cpu)
{
    for (unsigned run = 0; run < runs; run++) {
        for (unsigned i = 0; i < session->plan->num_arrays; i++)
            if (session->is_written[i])
                transfer(session, i, true, session->plan->arrays[i].initial);
        double cpu_start = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
        double start = milliseconds(CLOCK_MONOTONIC);
        play(session);
        double taken = milliseconds(CLOCK_MONOTONIC) - start;
        double cpu_taken = milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
        *wall = run ? fmin(*wall, taken) : taken;
        *cpu = run ? fmin(*cpu, cpu_taken) : cpu_taken;
    }
    return runs ? check(session) : NULL;
}

static bool measure(const Device *device, const char *name, const char *source, const Plan *plan,
                    unsigned runs)
{
    Session session = {device, plan, .kernels = calloc(plan->num_launches, sizeof(cl_kernel))};
    for (unsigned i = 0; i < plan->num_arrays; i++)
        if (plan->arrays[i].initial) {
            session.objects[i] = create_object(device, &plan->arrays[i]);
            transfer(&session, i, true, plan->arrays[i].initial);
        }
    double start = milliseconds(CLOCK_MONOTONIC);
    cl_program program = build(device, source);
    for (size_t i = 0; i < plan->num_launches; i++)
        session.kernels[i] = first_use(plan, i) < i
                                 ? session.kernels[first_use(plan, i)]
                                 : CREATE(clCreateKernel, program, plan->launches[i].name);
    play(&session);
    double first = milliseconds(CLOCK_MONOTONIC) - start, wall = 0, cpu = 0;
    const char *fault = check(&session);
    fault = fault ? fault : time_runs(&session, runs, &wall, &cpu);
    printf("{\"name\": \"%s\", \"fault\": \"%s\", \"first_ms\": %.3f, \"wall_ms\": %.4f, "
           "\"cpu_ms\": %.4f}\n",
           name, fault ? fault : "", first, wall, cpu);
    fflush(stdout);

    for (size_t i = 0; i < plan->num_launches; i++)
        if (first_use(plan, i) == i)
            clReleaseKernel(session.kernels[i]);
    free(session.kernels);
    for (unsigned i = 0; i < plan->num_arrays; i++)
        if (session.objects[i])
            clReleaseMemObject(session.objects[i]);
    return !fault;
}

/* The best mean of several batches. */
static double empty_launch_microseconds(const Device *device)
{
    enum { BATCHES = 10, LAUNCHES = 100 };
    cl_kernel kernel = CREATE(clCreateKernel, build(device, "kernel void empty(void) {}"), "empty");
    const size_t one = 1;
    double best = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = milliseconds(CLOCK_MONOTONIC);
        for (int i = 0; i < LAUNCHES; i++) {
            MUST(clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
            MUST(clFinish(device->queue));
        }
        best = fmin(best, (milliseconds(CLOCK_MONOTONIC) - start) * 1e3 / LAUNCHES);
    }
    clReleaseKernel(kernel);
    return best;
}

static double resident_mib(void)
{
    plan_free();
    malloc_trim(0);
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1)
        fail("cannot read /proc/self/statm");
    fclose(file);
    return (double)(pages * sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/* FOLDER/STEM, from the path. */
static void name_of(const Benchmark *benchmark, char *name, size_t size)
{
    const char *start = strrchr(benchmark->path, '/');
    while (start[-1] != '/')
        start--;
    snprintf(name, size, "%.*s", (int)(strrchr(start, '.') - start), start);
}

int main(int argc, char **argv)
{
    unsigned shrink = 1, runs = 10;
    bool only_lists = false, all_right = true;
    for (int flag; (flag = getopt(argc, argv, "s:r:l")) != -1;) {
        if (flag == 's' || flag == 'r')
            *(flag == 's' ? &shrink : &runs) = (unsigned)strtoul(optarg, NULL, 10);
        only_lists |= flag == 'l';
        if (flag == '?' || !shrink || shrink > 64 || shrink & (shrink - 1))
            fail("Usage: measure [-s 1|2|4|...|64] [-r RUNS] [-l] [NAME...]");
    }
    Device device = only_lists ? (Device){0} : open_device();
    for (const Benchmark *benchmark = benchmarks; benchmark; benchmark = benchmark->next) {
        char name[100];
        name_of(benchmark, name, sizeof name);
        bool is_chosen = optind == argc;
        for (int i = optind; i < argc; i++)
            is_chosen |=
                !strncmp(name, argv[i], strlen(argv[i])) && strchr("/", name[strlen(argv[i])]);
        if (is_chosen && only_lists)
            puts(name);
        else if (is_chosen)
            all_right &=
                measure(&device, name, benchmark->source, plan_make(benchmark, shrink), runs);
    }
    if (!only_lists) {
        double resident = resident_mib();
        printf("{\"resident_mib\": %.1f, \"empty_us\": %.2f}\n", resident,
               empty_launch_microseconds(&device));
    }
    return !all_right;
}
