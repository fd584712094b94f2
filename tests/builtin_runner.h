/* Runs builtin functions, and OpenCL C that calls them, on the IR interpreter. */
#pragma once

#include "unit.h"

#include "clc/clc.h"
#include "ir/library.h"
#include "support/interp.h"

typedef void BuiltinTest(Interp *interp);

typedef struct BuiltinRun {
    const char *source;
    unsigned pointer_bytes;
    BuiltinTest *test;
    bool is_library; /* so that it may call names that start with __ */
} BuiltinRun;

static inline void compile_and_test(Job *job, void *context)
{
    const BuiltinRun *run = context;
    TargetDesc target = {run->pointer_bytes, 0, "cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes",
                         "__opencl_c_fp64 __opencl_c_images __opencl_c_3d_image_writes "
                         "__opencl_c_read_write_images __opencl_c_generic_address_space",
                         .has_images = true};
    BuildOptions options = {.language = 300};
    ClcInput input = {{"test.cl", run->source, strlen(run->source)},
                      .options = &options,
                      .target = &target,
                      .library = &builtin_library,
                      .keep_exported = true,
                      .is_library = run->is_library};
    Interp interp = {.module = clc_compile(job, &input)};
    if (run->test)
        run->test(&interp);
}

/* The log must hold `error`, or be empty if that is NULL. */
static inline void expect_log(BuiltinRun run, const char *error)
{
    Job job;
    job_init(&job);
    Status status = job_run(&job, compile_and_test, &run);
    const char *log = buffer_text(&job.log);
    if (error ? status != STATUS_BAD_INPUT || !strstr(log, error) : status != STATUS_OK || *log)
        fail_msg("%s\ngave: %s", run.source, log);
    job_free(&job);
}

static inline void with_program(const char *source, BuiltinTest *test)
{
    expect_log((BuiltinRun){source, 8, test}, NULL);
}

static inline const IrFunc *function_named(const Interp *interp, const char *name)
{
    VEC_EACH (fn, interp->module->funcs)
        if ((*fn)->insts && !strcmp((*fn)->name, name))
            return *fn;
    fail_msg("no function is named %s", name);
    return NULL;
}

static inline void run_function(Interp *interp, const char *name, const uint64_t *args,
                                uint64_t *results)
{
    interp_run(interp, function_named(interp, name), args, results);
}

/* Splitmix64. */
static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Often with long runs of ones or zeroes, where carries and roundings go wrong. */
static inline uint64_t awkward_bits(uint64_t *state, unsigned width)
{
    uint64_t choice = random_bits(state), x = random_bits(state);
    unsigned a = (choice >> 8 & 0xff) % width, b = (choice >> 16 & 0xff) % width;
    switch (choice % 5) {
    case 0: break;
    case 1: x &= low_mask(a); break;
    case 2: x <<= a; break;
    case 3: x = (UINT64_C(1) << a) + x % 5 - 2; break;
    default: x = (low_mask(a) ^ low_mask(b)) + x % 3 - 1;
    }
    return (choice >> 24 & 1 ? ~x : x) & low_mask(width);
}

/* The encoding of a float of 16, 32 or 64 bits, often near 1 or at an end of the range. */
static inline uint64_t awkward_float(uint64_t *state, unsigned width)
{
    unsigned fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    uint64_t top = low_mask(width - 1 - fraction), choice = random_bits(state), pick = choice >> 8;
    uint64_t exponents[] = {pick, top / 2 + pick % 72 - 4, top / 2 + pick % 5 - 2, pick % 5 - 2};
    uint64_t exponent = exponents[choice % 4] & top;
    return (choice >> 2 & 1) << (width - 1) | exponent << fraction | awkward_bits(state, fraction);
}
