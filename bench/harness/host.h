/* Comes before each file of bench/kernels when the host's compiler reads it, with HOST defined.
 *
 * A file holds OpenCL C kernels and a BENCHMARK function that makes arrays, launches the kernels
 * and says what to expect. A kernel in plain scalar C is compiled by the host too, and RUN calls it
 * for every work-item to get the answer. One that uses vectors, images or barriers is hidden from
 * the host and started with LAUNCH, and the function then works out the answer itself. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <tgmath.h>

#include "plan.h"

#define HOST

#define BENCHMARK                                                                            \
    __asm__(".pushsection .rodata\nsource: .incbin \"" __FILE__ "\"\n.byte 0\n.popsection"); \
    extern const char own_source[] __asm__("source") __attribute__((visibility("hidden")));  \
    static void make_plan(void);                                                             \
    __attribute__((constructor)) static void add(void)                                       \
    {                                                                                        \
        static Benchmark benchmark = {__FILE__, own_source, make_plan};                      \
        benchmark_add(&benchmark);                                                           \
    }                                                                                        \
    static void make_plan(void)

/* Sizes shrink for slow devices: a side by the factor, to a multiple of 32, and a count by its
 * square, to a multiple of 512. Powers of two stay so. */
int side(int full);
int count(int full);

/* Arrays belong to the plan. The random numbers are the same on every run. */
#define zeros(T, n) ((T *)new_array(n, sizeof(T), (T)0.5 ? ELEMENT_FLOAT : ELEMENT_INTEGER))
void *new_array(size_t n, size_t element_bytes, ElementKind kind);
uint random_below(uint64_t limit);
float *random_floats(size_t n, float low, float high);
void *random_ints(size_t n, uint64_t limit);
unsigned char *random_bytes(size_t n);
/* Kernels get the array as a 2D image, of floats or of normalised bytes. */
void as_image(const void *array, int width, int channels);

/* A float may be off by `tolerance` times the greater of its size and the array's mean size, and an
 * integer by `tolerance`. Where rounding can flip a decision, a fraction may be further off. */
void expect_mostly(const void *array, double tolerance, double outliers);
#define expect(array, tolerance) expect_mostly(array, tolerance, 0)

#define GRID(...) ((Range){{__VA_ARGS__}})
#define GROUP GRID
#define ANY_GROUP GRID(0)
#define LOCAL_BYTES(n) ((Argument){ARGUMENT_LOCAL, n})

#define LAUNCH(name, grid, group, ...) \
    plan_launch(#name, grid, group, (Argument[MAX_ARGS + 1]){ARGUMENTS(__VA_ARGS__)})
#define RUN(name, grid, group, ...)                            \
    do {                                                       \
        LAUNCH(name, grid, group, __VA_ARGS__);                \
        for (first_item(grid); host_item.is_left; next_item()) \
            name(__VA_ARGS__);                                 \
    } while (0)
#define SWAP(a, b)                 \
    do {                           \
        __typeof__(a) swapped = a; \
        a = b;                     \
        b = swapped;               \
    } while (0)

void plan_launch(const char *name, Range grid, Range group, const Argument *args);

#define VALUE_ARGUMENT(name, T, field)                                   \
    static inline Argument name(T value)                                 \
    {                                                                    \
        return (Argument){ARGUMENT_VALUE, sizeof value, .field = value}; \
    }
VALUE_ARGUMENT(int_argument, int32_t, i)
VALUE_ARGUMENT(long_argument, int64_t, l)
VALUE_ARGUMENT(float_argument, float, f)
VALUE_ARGUMENT(double_argument, double, d)

static inline Argument array_argument(const void *data)
{
    return (Argument){ARGUMENT_ARRAY, sizeof data, .data = data};
}

static inline Argument same_argument(Argument argument)
{
    return argument;
}

/* clang-format off */
#define ARGUMENT(x) _Generic((x), int: int_argument, uint: int_argument, long: long_argument, \
    ulong: long_argument, float: float_argument, double: double_argument, Argument: same_argument, \
    default: array_argument)(x),
#define ARGUMENTS(...) TWELVE(__VA_ARGS__, END, END, END, END, END, END, END, END, END, END, END, END)
#define TWELVE(a, b, c, d, e, f, g, h, i, j, k, l, ...) ARGUMENT(a) ARGUMENT(b) ARGUMENT(c) \
    ARGUMENT(d) ARGUMENT(e) ARGUMENT(f) ARGUMENT(g) ARGUMENT(h) ARGUMENT(i) ARGUMENT(j) \
    ARGUMENT(k) ARGUMENT(l)
#define END ((Argument){0})
/* clang-format on */

/* Scalar OpenCL C, for the host. */

extern struct HostItem {
    size_t id[3], size[3];
    bool is_left;
} host_item;

void first_item(Range grid);
void next_item(void);

typedef unsigned char uchar;

#undef I
#define kernel static
#define global
#define constant const
#define get_global_id(dimension) (host_item.id[dimension])
#define get_global_size(dimension) (host_item.size[dimension])
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clamp(x, low, high) min(max(x, low), high)
#define mix(a, b, t) ((a) + ((b) - (a)) * (t))
#define rsqrt(x) (1 / sqrt(x))
#define rotate(x, n) ((x) << (n) | (x) >> (sizeof(x) * 8 - (n)))
#define popcount __builtin_popcountll
#define mul_hi(a, b) ((uint)((ulong)(a) * (b) >> 32))
#define atomic_add(p, n) __atomic_fetch_add(p, n, __ATOMIC_RELAXED)
#define atomic_inc(p) ((*(p))++)
#define atomic_min(p, x) (*(p) = min(*(p), x))
#define convert_uchar_sat(x) ((uchar)clamp(x, 0, 255))
#define M_PI_F ((float)M_PI)
