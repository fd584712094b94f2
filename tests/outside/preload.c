/* Preloaded into an OpenCL application, this has another compiler build what the application builds
 * from source, and loads the result as a binary or as SPIR-V. OUTSIDE_SCRIPT is the path of
 * `compile`, and OUTSIDE_COMPILER its first argument. Results are kept under OUTSIDE_CACHE, by a
 * hash of source and options. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* The program that stands in for one built from source. */
typedef struct Twin {
    cl_program source, binary;
    struct Twin *next;
} Twin;

static Twin *_Atomic twins;

static cl_program twin_of(cl_program program)
{
    for (const Twin *twin = twins; twin; twin = twin->next)
        if (twin->source == program)
            return twin->binary;
    return program;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

/* Leaves STEM.cl, and STEM.bin unless the compiler refuses the program. */
static void run_compiler(char *stem, const char *source, const char *options)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s.cl", stem);
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    fputs(source, file);
    fclose(file);
    char *words[] = {getenv("OUTSIDE_SCRIPT"), getenv("OUTSIDE_COMPILER"), stem, (char *)options,
                     NULL};
    pid_t child;
    if (!posix_spawn(&child, words[0], NULL, NULL, words, environ))
        waitpid(child, NULL, 0);
}

static unsigned char *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = stat(path, &status) ? NULL : fopen(path, "rb");
    if (!file)
        return NULL;
    unsigned char *bytes = malloc((size_t)status.st_size);
    *size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return bytes;
}

static unsigned char *compile(const char *source, const char *options, size_t *size)
{
    char stem[PATH_MAX], path[PATH_MAX + 64];
    snprintf(stem, sizeof stem, "%s/%016" PRIx64, getenv("OUTSIDE_CACHE"),
             hash_text(hash_text(0, source), options));
    snprintf(path, sizeof path, "%s.bin", stem);
    if (access(path, R_OK))
        run_compiler(stem, source, options);
    fprintf(stderr, "%s %s %s\n", getenv("OUTSIDE_COMPILER"),
            access(path, R_OK) ? "refused" : "built", path);
    return read_file(path, size);
}

static cl_program load(cl_program program, const unsigned char *binary, size_t size, cl_int *error)
{
    cl_context context;
    cl_device_id device;
    clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof device, &device, NULL);
    if (memcmp(binary, "\177ELF", 4) != 0)
        return clCreateProgramWithIL(context, binary, size, error);
    return clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, error);
}

EXPORT cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                             const char *options, void (*notify)(cl_program, void *), void *data)
{
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (size > 1) {
        char *source = calloc(size + 1, 1);
        clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
        unsigned char *binary = compile(source, options && *options ? options : " ", &size);
        cl_int error = CL_BUILD_PROGRAM_FAILURE;
        cl_program loaded = binary ? load(program, binary, size, &error) : NULL;
        free(binary);
        free(source);
        if (!loaded)
            return error;
        /* Never released, so that no later program has its address. */
        clRetainProgram(program);
        Twin *twin = malloc(sizeof *twin);
        *twin = (Twin){program, loaded, twins};
        while (!atomic_compare_exchange_weak(&twins, &twin->next, twin))
            continue;
    }
    return REAL(clBuildProgram)(twin_of(program), num_devices, devices, options, notify, data);
}

EXPORT cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                               size_t *size_out)
{
    return REAL(clGetProgramInfo)(name == CL_PROGRAM_SOURCE ? program : twin_of(program), name,
                                  size, value, size_out);
}

EXPORT cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                    cl_program_build_info name, size_t size, void *value,
                                    size_t *size_out)
{
    return REAL(clGetProgramBuildInfo)(twin_of(program), device, name, size, value, size_out);
}

EXPORT cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    return REAL(clCreateKernel)(twin_of(program), name, error);
}

EXPORT cl_int clCreateKernelsInProgram(cl_program program, cl_uint count, cl_kernel *kernels,
                                       cl_uint *count_out)
{
    return REAL(clCreateKernelsInProgram)(twin_of(program), count, kernels, count_out);
}
