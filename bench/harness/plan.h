/* A benchmark's plan: its arrays, its launches and what they must produce. The host makes the plan
 * and works out the answer in its own copy of the arrays; measure.c then plays it on a device. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_ARRAYS = 16, MAX_ARGS = 12 };

typedef enum ElementKind { ELEMENT_INTEGER, ELEMENT_FLOAT } ElementKind;

typedef struct HostArray {
    void *data;
    void *initial; /* as it was at the first launch that took it */
    size_t count, element_bytes;
    ElementKind kind;
    size_t image_width, image_channels; /* 0 for a buffer */
    bool is_checked;
    double tolerance, outliers;
} HostArray;

typedef struct Argument {
    enum { ARGUMENT_VALUE, ARGUMENT_ARRAY, ARGUMENT_LOCAL } kind;
    size_t size;
    union {
        int32_t i;
        int64_t l;
        float f;
        double d;
        const void *data;
    };
} Argument;

/* Unused dimensions are 0, and a group of all zeroes leaves the choice to the device. */
typedef struct Range {
    size_t size[3];
} Range;

typedef struct PlannedLaunch {
    const char *name; /* of the kernel */
    Range grid, group;
    unsigned num_args;
    Argument args[MAX_ARGS];
} PlannedLaunch;

typedef struct Plan {
    unsigned shrink;
    uint64_t random_state;
    HostArray arrays[MAX_ARRAYS];
    unsigned num_arrays;
    PlannedLaunch *launches;
    size_t num_launches;
} Plan;

typedef struct Benchmark {
    const char *path, *source;
    void (*make_plan)(void);
    struct Benchmark *next;
} Benchmark;

/* In order of path. */
extern Benchmark *benchmarks;
void benchmark_add(Benchmark *benchmark);

/* There is one plan at a time; making the next frees it. */
Plan *plan_make(const Benchmark *benchmark, unsigned shrink);
void plan_free(void);
HostArray *plan_array(const void *data);
/* Returns NULL, or how `result` differs from the host's answer. */
const char *plan_compare(const HostArray *array, const void *result);

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
