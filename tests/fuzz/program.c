/* Builds OpenCL C, SPIR-V, objects and libraries, for a device that the size chooses. */
#include "fuzz/fuzz.h"

static void build(Job *job, void *context)
{
    Bytes input = *(Bytes *)context;
    size_t count;
    const Target *targets = target_list(&count), *target = compiler_binary_target(job, input);
    target = target ? target : input.size % 3 ? &targets[input.size % count] : target_default();
    BuildOptions options = {0};
    options_parse(job, &options, "-cl-std=CL3.0");
    CompileRequest request = {target, &options, {"fuzz.cl", input.data, input.size}};
    /* The CPU's code is made only when it is launched or looked at. */
    compiler_stats(job, compiler_build(job, &request), &(uint32_t){0});
}

FUZZ_TARGET(const uint8_t *data, size_t size)
{
    /* A source may name any file of the machine. */
    return memmem(data, size, "include", 7) ? 0 : fuzz_job(build, data, size);
}
