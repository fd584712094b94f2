/* The routines that stand in for missing hardware, against the host's arithmetic, with the
 * hardware's estimates up to 2 ulp wrong. */
#include <math.h>
#include <stdlib.h>

#include "base/half.h"
#include "builtin_runner.h"

typedef enum Kind { I32, I64, F16, F32, F64 } Kind;

typedef union Number {
    uint64_t u64;
    int64_t s64;
    uint32_t u32;
    int32_t s32;
    float f32;
    double f64;
} Number;

#define SATURATED(T, x, low, high)         \
    (isnan(x)                     ? 0      \
     : (x) <= (long double)(low)  ? (low)  \
     : (x) >= (long double)(high) ? (high) \
                                  : (T)(x))

/* X(name, kind of the operands, kind of the result, its member of Number, reference) */
#define ROUTINES(X)                                                                             \
    X(udiv32, I32, I32, u32, y.u32 ? x.u32 / y.u32 : got.u32)                                   \
    X(urem32, I32, I32, u32, y.u32 ? x.u32 % y.u32 : got.u32)                                   \
    X(sdiv32, I32, I32, s32, y.u32 ? (int32_t)((int64_t)x.s32 / y.s32) : got.s32)               \
    X(srem32, I32, I32, s32, y.u32 ? (int32_t)((int64_t)x.s32 % y.s32) : got.s32)               \
    X(udiv64, I64, I64, u64, y.u64 ? x.u64 / y.u64 : got.u64)                                   \
    X(urem64, I64, I64, u64, y.u64 ? x.u64 % y.u64 : got.u64)                                   \
    X(sdiv64, I64, I64, s64, y.u64 ? (int64_t)((__int128)x.s64 / y.s64) : got.s64)              \
    X(srem64, I64, I64, s64, y.u64 ? (int64_t)((__int128)x.s64 % y.s64) : got.s64)              \
    X(divide_f32, F32, F32, f32, x.f32 / y.f32)                                                 \
    X(divide_f64, F64, F64, f64, x.f64 / y.f64)                                                 \
    X(sqrt_f32, F32, F32, f32, sqrtf(x.f32))                                                    \
    X(sqrt_f64, F64, F64, f64, sqrt(x.f64))                                                     \
    X(rint_f64, F64, F64, f64, rint(x.f64))                                                     \
    X(trunc_f64, F64, F64, f64, trunc(x.f64))                                                   \
    X(floor_f64, F64, F64, f64, floor(x.f64))                                                   \
    X(ceil_f64, F64, F64, f64, ceil(x.f64))                                                     \
    X(f64_to_f16, F64, F16, u32, half_from_double(x.f64))                                       \
    X(f32_to_f16, F32, F16, u32, half_from_double(x.f32))                                       \
    X(f16_to_f32, F16, F32, f32, half_to_float((uint16_t)x.u32))                                \
    X(u64_to_f32, I64, F32, f32, (float)x.u64)                                                  \
    X(s64_to_f32, I64, F32, f32, (float)x.s64)                                                  \
    X(u64_to_f64, I64, F64, f64, (double)x.u64)                                                 \
    X(s64_to_f64, I64, F64, f64, (double)x.s64)                                                 \
    X(f32_to_u64, F32, I64, u64, SATURATED(uint64_t, x.f32, 0, UINT64_MAX))                     \
    X(f32_to_s64, F32, I64, s64, SATURATED(int64_t, x.f32, INT64_MIN, INT64_MAX))               \
    X(f64_to_u64, F64, I64, u64, SATURATED(uint64_t, x.f64, 0, UINT64_MAX))                     \
    X(f64_to_s64, F64, I64, s64, SATURATED(int64_t, x.f64, INT64_MIN, INT64_MAX))               \
    X(fma_f32, F32, F32, f32, fmaf(x.f32, y.f32, z.f32))                                        \
    X(soft_add, F64, F64, f64, x.f64 + y.f64)                                                   \
    X(soft_mul, F64, F64, f64, x.f64 *y.f64)                                                    \
    X(soft_fma, F64, F64, f64, fma(x.f64, y.f64, z.f64))                                        \
    X(soft_div, F64, F64, f64, x.f64 / y.f64)                                                   \
    X(soft_sqrt, F64, F64, f64, sqrt(x.f64))                                                    \
    X(soft_eq, F64, I32, u32, x.f64 == y.f64)                                                   \
    X(soft_lt, F64, I32, u32, x.f64 < y.f64)                                                    \
    X(soft_le, F64, I32, u32, x.f64 <= y.f64)                                                   \
    X(soft_min, F64, F64, f64, x.f64 == y.f64 || isnan(y.f64) || x.f64 < y.f64 ? x.f64 : y.f64) \
    X(soft_max, F64, F64, f64, x.f64 == y.f64 || isnan(y.f64) || x.f64 > y.f64 ? x.f64 : y.f64) \
    X(soft_rint, F64, F64, f64, rint(x.f64))                                                    \
    X(soft_trunc, F64, F64, f64, trunc(x.f64))                                                  \
    X(soft_floor, F64, F64, f64, floor(x.f64))                                                  \
    X(soft_ceil, F64, F64, f64, ceil(x.f64))                                                    \
    X(soft_from_f32, F32, F64, f64, x.f32)                                                      \
    X(soft_from_u32, I32, F64, f64, x.u32)                                                      \
    X(soft_from_s32, I32, F64, f64, x.s32)                                                      \
    X(soft_from_u64, I64, F64, f64, (double)x.u64)                                              \
    X(soft_from_s64, I64, F64, f64, (double)x.s64)                                              \
    X(soft_to_f32, F64, F32, f32, (float)x.f64)                                                 \
    X(soft_to_u32, F64, I32, u32, SATURATED(uint32_t, x.f64, 0, UINT32_MAX))                    \
    X(soft_to_s32, F64, I32, s32, SATURATED(int32_t, x.f64, INT32_MIN, INT32_MAX))              \
    X(soft_to_u64, F64, I64, u64, SATURATED(uint64_t, x.f64, 0, UINT64_MAX))                    \
    X(soft_to_s64, F64, I64, s64, SATURATED(int64_t, x.f64, INT64_MIN, INT64_MAX))

#define REFERENCE(name, operands, result, member, expression)       \
    static Number reference_##name(const Number *args, Number got)  \
    {                                                               \
        Number x = args[0], y = args[1], z = args[2], wanted = {0}; \
        (void)y, (void)z, (void)got;                                \
        wanted.member = expression;                                 \
        return wanted;                                              \
    }
ROUTINES(REFERENCE)

typedef struct Routine {
    const char *name;
    Kind operands, result;
    Number (*reference)(const Number *args, Number got);
} Routine;

#define ROW(name, operands, result, ...) {"__" #name, operands, result, reference_##name},
static const Routine routines[] = {ROUTINES(ROW)};

static bool is_nan(Kind kind, Number x)
{
    return kind == F64   ? isnan(x.f64)
           : kind == F32 ? isnan(x.f32)
                         : kind == F16 && isnan(half_to_float((uint16_t)x.u32));
}

/* A number of this precision that is a little off the square of a midpoint, by Hensel lifting. */
static double hard_square(unsigned precision, uint64_t random)
{
    int64_t offset = 8 * (int64_t)(random % 64) - 129;
    __int128 root = 1, limit = (__int128)2 << precision;
    for (unsigned bit = 3; bit < precision + 2; bit++)
        root += ((root * root + offset) >> bit & 1) << (bit - 1);
    root = MAX(root, limit - root);
    return (double)(root * root + offset);
}

static void choose_operands(uint64_t *state, Kind kind, Number *args)
{
    unsigned width = kind == F16 ? 16 : kind == I32 || kind == F32 ? 32 : 64;
    for (unsigned i = 0; i < 3; i++)
        args[i].u64 = (kind <= F16 ? awkward_bits : awkward_float)(state, width);
    /* Nearly cancel the product; or put a quotient or root close to a midpoint. */
    uint64_t choice = random_bits(state) % 8;
    if (kind == F64 && choice == 3)
        args[0].f64 = hard_square(53, random_bits(state));
    if (kind == F32 && choice == 3)
        args[0].f32 = (float)hard_square(24, random_bits(state));
    if (kind == F64 && choice == 0)
        args[2].f64 = -args[0].f64 * args[1].f64;
    if (kind == F32 && choice == 0)
        args[2].f32 = -args[0].f32 * args[1].f32;
    if (kind == F64 && choice <= 2)
        args[0].f64 = choice ? args[choice].f64 * nextafter(args[2].f64, 0) : args[0].f64;
    if (kind == F32 && choice <= 2)
        args[0].f32 = choice ? args[choice].f32 * nextafterf(args[2].f32, 0) : args[0].f32;
}

static void check_routines(Interp *interp)
{
    const char *setting = getenv("CRULLER_TEST_ROUNDS");
    long rounds = setting ? atol(setting) : 30000;
    for (const Routine *r = routines; r < routines + COUNT_OF(routines); r++) {
        int32_t func = library_find(&builtin_library, r->name);
        assert_int_not_equal(func, NO_BUILTIN);
        uint64_t state = 1;
        for (long i = 0; i < rounds; i++) {
            Number args[3], got;
            choose_operands(&state, r->operands, args);
            interp->estimate_error = (int)(i % 5) - 2;
            interp_run_builtin(interp, func, (uint64_t[]){args[0].u64, args[1].u64, args[2].u64},
                               &got.u64);
            Number wanted = r->reference(args, got);
            if (got.u64 != wanted.u64 && !(is_nan(r->result, got) && is_nan(r->result, wanted)))
                fail_msg("%s(%lx, %lx, %lx) gave %lx, not %lx", r->name, args[0].u64, args[1].u64,
                         args[2].u64, got.u64, wanted.u64);
        }
    }
}

static void routines_match_the_host(void **state)
{
    (void)state;
    with_program("", check_routines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(routines_match_the_host)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
