/* Records plans, and compares a device's results with the host's. */
#include <stdarg.h>
#include <stdio.h>

#include "host.h"

Benchmark *benchmarks;
struct HostItem host_item;
static Plan plan;

void fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(1);
}

static void *or_fail(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

void benchmark_add(Benchmark *benchmark)
{
    Benchmark **link = &benchmarks;
    while (*link && strcmp((*link)->path, benchmark->path) < 0)
        link = &(*link)->next;
    benchmark->next = *link;
    *link = benchmark;
}

void plan_free(void)
{
    for (unsigned i = 0; i < plan.num_arrays; i++) {
        free(plan.arrays[i].data);
        free(plan.arrays[i].initial);
    }
    free(plan.launches);
    plan = (Plan){0};
}

Plan *plan_make(const Benchmark *benchmark, unsigned shrink)
{
    plan_free();
    plan.shrink = shrink;
    benchmark->make_plan();
    return &plan;
}

int side(int full)
{
    return (full / (int)plan.shrink + 31) / 32 * 32;
}

int count(int full)
{
    return (max(full / (int)(plan.shrink * plan.shrink), 1) + 511) / 512 * 512;
}

void *new_array(size_t n, size_t element_bytes, ElementKind kind)
{
    if (plan.num_arrays == MAX_ARRAYS)
        fail("a plan has at most %d arrays", MAX_ARRAYS);
    HostArray *array = &plan.arrays[plan.num_arrays++];
    *array = (HostArray){or_fail(calloc(n, element_bytes)), NULL, n, element_bytes, kind};
    return array->data;
}

HostArray *plan_array(const void *data)
{
    for (unsigned i = 0; i < plan.num_arrays; i++)
        if (plan.arrays[i].data == data)
            return &plan.arrays[i];
    fail("that is not an array of the plan");
}

uint random_below(uint64_t limit)
{
    plan.random_state = plan.random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint)((plan.random_state >> 32) * limit >> 32);
}

float *random_floats(size_t n, float low, float high)
{
    float *array = zeros(float, n);
    for (size_t i = 0; i < n; i++)
        array[i] = mix(low, high, (float)random_below(1 << 24) * 0x1p-24f);
    return array;
}

void *random_ints(size_t n, uint64_t limit)
{
    uint *array = zeros(uint, n);
    for (size_t i = 0; i < n; i++)
        array[i] = random_below(limit);
    return array;
}

uchar *random_bytes(size_t n)
{
    uchar *array = zeros(uchar, n);
    for (size_t i = 0; i < n; i++)
        array[i] = (uchar)random_below(256);
    return array;
}

void as_image(const void *array, int width, int channels)
{
    plan_array(array)->image_width = width;
    plan_array(array)->image_channels = channels;
}

void expect_mostly(const void *array, double tolerance, double outliers)
{
    HostArray *checked = plan_array(array);
    if (!checked->initial)
        fail("no launch takes the array that is expected");
    checked->is_checked = true;
    checked->tolerance = tolerance;
    checked->outliers = outliers;
}

void plan_launch(const char *name, Range grid, Range group, const Argument *args)
{
    plan.launches =
        or_fail(reallocarray(plan.launches, plan.num_launches + 1, sizeof *plan.launches));
    PlannedLaunch *launch = &plan.launches[plan.num_launches++];
    *launch = (PlannedLaunch){name, grid, group};
    for (; args->size; args++) {
        launch->args[launch->num_args++] = *args;
        HostArray *array = args->kind == ARGUMENT_ARRAY ? plan_array(args->data) : NULL;
        if (array && !array->initial) {
            size_t bytes = array->count * array->element_bytes;
            array->initial = memcpy(or_fail(malloc(bytes)), array->data, bytes);
        }
    }
}

void first_item(Range grid)
{
    host_item = (struct HostItem){.is_left = true};
    for (int i = 0; i < 3; i++)
        host_item.size[i] = max(grid.size[i], 1);
}

void next_item(void)
{
    for (int i = 0; i < 3; host_item.id[i++] = 0)
        if (++host_item.id[i] < host_item.size[i])
            return;
    host_item.is_left = false;
}

static long double element(const HostArray *array, const void *data, size_t index)
{
    if (array->kind == ELEMENT_FLOAT)
        return array->element_bytes == 4 ? ((const float *)data)[index]
                                         : ((const double *)data)[index];
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * array->element_bytes, array->element_bytes);
    return bits;
}

const char *plan_compare(const HostArray *array, const void *result)
{
    static char message[200];
    long double mean = 0;
    for (size_t i = 0; i < array->count; i++)
        mean += fabs(element(array, array->data, i)) / array->count;
    if (!isfinite(mean) ||
        !memcmp(array->data, array->initial, array->count * array->element_bytes))
        return "the host's answer is not finite, or is the input";
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < array->count; i++) {
        long double expected = element(array, array->data, i);
        long double scale = array->kind == ELEMENT_FLOAT ? max(fabs(expected), mean) : 1;
        if (!(fabs(element(array, result, i) - expected) <= array->tolerance * scale) && !wrong++)
            first = i;
    }
    snprintf(message, sizeof message, "%zu of %zu differ; element %zu is %.9Lg, not %.9Lg", wrong,
             array->count, first, element(array, result, first),
             element(array, array->data, first));
    return (double)wrong > array->outliers * (double)array->count ? message : NULL;
}
