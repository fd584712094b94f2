/* Cruller's compiler as a library. Every function may be called from any thread, and none prints,
 * exits or touches a file that the program does not include. */
#ifndef CRULLER_H
#define CRULLER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CRULLER_API __attribute__((visibility("default")))

typedef enum cruller_status {
    CRULLER_OK,
    CRULLER_BAD_INPUT, /* the device, the options or the program: the log says which */
    CRULLER_NO_MEMORY,
    CRULLER_INTERNAL_ERROR
} cruller_status;

/* Later versions may add fields at the end. */
typedef struct cruller_kernel {
    const char *name;
    uint32_t lanes; /* the SIMD width */
    uint32_t instructions, sends, code_bytes, registers;
    uint32_t spill_bytes;   /* for each hardware thread */
    uint32_t private_bytes; /* for each work-item */
    uint32_t local_bytes;   /* for each work-group, without pointer arguments */
} cruller_kernel;

/* The outcome of a compile. It owns everything that the functions below return from it. */
typedef struct cruller_result cruller_result;

CRULLER_API const char *cruller_version(void);

/* The name of each device, and NULL past the last. */
CRULLER_API const char *cruller_device(size_t index);

/* Compiles `size` bytes for the device. `name` is the file that diagnostics speak of, and `options`
 * are those of clBuildProgram; either may be NULL. Returns NULL if there is no memory at all, which
 * the functions below take as CRULLER_NO_MEMORY. */
CRULLER_API cruller_result *cruller_compile(const char *device, const char *name,
                                            const void *program, size_t size, const char *options);

CRULLER_API cruller_status cruller_result_status(const cruller_result *result);

/* Errors and warnings, or "". */
CRULLER_API const char *cruller_result_log(const cruller_result *result);

/* What clCreateProgramWithBinary takes; NULL, with a size of 0, if the compile failed. */
CRULLER_API const void *cruller_result_binary(const cruller_result *result, size_t *size);

/* The figures of each kernel, and NULL past the last. The first call works them out, and gives NULL
 * if memory runs out, or if the CPU device would refuse to launch a kernel. */
CRULLER_API const cruller_kernel *cruller_result_kernel(const cruller_result *result, size_t index);

CRULLER_API void cruller_result_free(cruller_result *result);

#ifdef __cplusplus
}
#endif

#endif
