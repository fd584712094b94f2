/* A handler works through its lanes in chunks that fill one vector of the host, with a loop of
 * fixed length that the C compiler vectorises. */
#include "sim/gen/lanes.h"

#include <float.h>
#include <tgmath.h>

#include "base/half.h"
#include "sim/gen/thread.h"

#ifndef LANES_HANDLER
#define LANES_HANDLER lanes_handler
#endif

__extension__ typedef __int128 Wide;

static inline uint32_t mux(uint32_t choice, uint32_t ones, uint32_t zeroes)
{
    return (choice & ones) | (~choice & zeroes);
}

/* The low four bits of `table` are the results for the four values of b and a. */
static inline uint32_t look_up(uint32_t table, uint32_t a, uint32_t b)
{
    return mux(b, mux(a, -(table >> 3 & 1), -(table >> 2 & 1)),
               mux(a, -(table >> 1 & 1), -(table & 1)));
}

static inline uint32_t reverse_bits(uint32_t x)
{
    x = mux(0x55555555, x >> 1, x << 1);
    x = mux(0x33333333, x >> 2, x << 2);
    return __builtin_bswap32(mux(0x0f0f0f0f, x >> 4, x << 4));
}

static inline int first_high_bit(uint32_t x)
{
    return x ? __builtin_clz(x) : -1;
}

static inline int64_t extract_field(int64_t x, bool is_signed, unsigned offset, unsigned width)
{
    uint64_t field = (uint64_t)(x >> offset) & low_mask(width);
    return is_signed && width ? sign_extend(field, width) : (int64_t)field;
}

static inline int32_t dot_bytes(uint32_t a, bool a_is_signed, uint32_t b, bool b_is_signed)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += extract_field(a, a_is_signed, shift, 8) * extract_field(b, b_is_signed, shift, 8);
    return (int32_t)sum;
}

/* Whether refining a quotient or root of x could overflow or underflow. The hardware has extra
 * exponent bits for that; here such lanes finish early. */
static inline bool is_extreme(double x, size_t bits)
{
    double limit = bits == 32 ? 0x1p40 : 0x1p400;
    return !(fabs(x) < limit && fabs(x) > 1 / limit);
}

static inline uint16_t flush_half(unsigned half, uint32_t control)
{
    return (uint16_t)(half & 0x7c00 || control & CONTROL_HALF_DENORMALS ? half : half & 0x8000);
}

static float from_half(uint16_t half, uint32_t control)
{
    return half_to_float(flush_half(half, control));
}

/* In the host's current rounding mode. */
static uint16_t to_half(double x, uint32_t control)
{
    unsigned sign = signbit(x) ? 0x8000 : 0;
    if (!isfinite(x))
        return (uint16_t)(sign | (isnan(x) ? 0x7e00 : 0x7c00));
    int exponent = MAX((int)(double_bits(x) >> 52 & 0x7ff) - 1023, -14);
    double units = fabs(rint(ldexp(x, 10 - exponent)));
    unsigned magnitude = ((unsigned)(exponent + 14) << 10) + (unsigned)units;
    if (magnitude >= 0x7c00)
        magnitude = rint(copysign(0.75, x)) == 0 ? 0x7bff : 0x7c00;
    return flush_half(sign | magnitude, control);
}

/* A sign, three bits of exponent and four of fraction. */
static inline float from_mini_float(uint32_t x)
{
    return float_from_bits((x & 0x80) << 24 | (x & 0x7f ? ((x & 0x7f) << 19) + (124 << 23) : 0));
}

#define CLAMPED(T, least, most, beyond) \
    (a >= (In)(beyond) ? (most) : (T)(a > (In)(least) ? a : a == a ? (In)(least) : 0))

/* Sets of input types. Each is X(name of the GenType, C type, the rest). */
#define UW(X, ...) X(UW, uint16_t, __VA_ARGS__)
#define UD(X, ...) X(UD, uint32_t, __VA_ARGS__)
#define UQ(X, ...) X(UQ, uint64_t, __VA_ARGS__)
#define D(X, ...) X(D, int32_t, __VA_ARGS__)
#define Q(X, ...) X(Q, int64_t, __VA_ARGS__)
#define DF(X, ...) X(DF, double, __VA_ARGS__)
#define WIDE(X, ...) X(WIDE, Wide, __VA_ARGS__)
#define FLOATS(X, ...) X(F, float, __VA_ARGS__) DF(X, __VA_ARGS__)
#define SMALL(X, ...) X(UB, uint8_t, __VA_ARGS__) UW(X, __VA_ARGS__)
#define SMALL_SIGNED(X, ...) X(B, int8_t, __VA_ARGS__) X(W, int16_t, __VA_ARGS__)
#define DWORDS(...) UD(__VA_ARGS__) D(__VA_ARGS__)
#define QWORDS(...) UQ(__VA_ARGS__) Q(__VA_ARGS__)
#define UNSIGNED(...) SMALL(__VA_ARGS__) UD(__VA_ARGS__) UQ(__VA_ARGS__)
#define SIZES(...) UNSIGNED(__VA_ARGS__) WIDE(__VA_ARGS__)
#define RINGS(...) UD(__VA_ARGS__) UQ(__VA_ARGS__) WIDE(__VA_ARGS__)
#define NUMBERS(...) RINGS(__VA_ARGS__) FLOATS(__VA_ARGS__)
#define SIGNED(...) D(__VA_ARGS__) Q(__VA_ARGS__) WIDE(__VA_ARGS__)
#define INTEGERS(...) DWORDS(__VA_ARGS__) QWORDS(__VA_ARGS__) WIDE(__VA_ARGS__)
#define ORDERED(...) INTEGERS(__VA_ARGS__) FLOATS(__VA_ARGS__)
#define TO_FLOATS(...) DWORDS(__VA_ARGS__) QWORDS(__VA_ARGS__) FLOATS(__VA_ARGS__)
#define SMALLS(...) SMALL(__VA_ARGS__) SMALL_SIGNED(__VA_ARGS__)
#define NOT_DWORDS(...) SMALLS(__VA_ARGS__) UQ(__VA_ARGS__) WIDE(__VA_ARGS__)
#define NOT_QWORDS(...) SMALLS(__VA_ARGS__) DWORDS(__VA_ARGS__) WIDE(__VA_ARGS__)

enum { GEN_WIDE = TYPE_WIDE };

#define BITS (8 * sizeof(In))
#define IS_SIGNED ((In)(-1) < 1)
#define CHUNK(T, U) (32 / MAX(MAX(sizeof(T), sizeof(U)), 4))
#define VECTOR_OF(T) T __attribute__((vector_size(N * sizeof(T)), aligned(1), may_alias))
#define EACH_IN_CHUNK for (unsigned i = 0; i < N; i++)

static const uint32_t lane_bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};

#define DENORMAL_BIT(x) \
    _Generic(x, float : CONTROL_FLOAT_DENORMALS, double : CONTROL_DOUBLE_DENORMALS, default : 0)
#define FLUSHED(x) \
    _Generic(x, float : flush_float, double : flush_double, default : flush_double)(x)

static inline float flush_float(float x)
{
    return fabs(x) < FLT_MIN ? copysign(0.0f, x) : x;
}

static inline double flush_double(double x)
{
    return fabs(x) < DBL_MIN ? copysign(0.0, x) : x;
}

#define FLUSH(vector)                                    \
    if (UNLIKELY(DENORMAL_BIT(vector[0]) & ~t->control)) \
    EACH_IN_CHUNK vector[i] = FLUSHED(vector[i])

/* The loads of inputs that an expression does not use are optimised away. */
#define LOAD(vector, n)                                                                    \
    Inputs vector;                                                                         \
    if (step->shapes[n] == SHAPE_VECTOR) {                                                 \
        vector = *(const Inputs *)(t->file + step->src[n] + first * sizeof(In));           \
    } else {                                                                               \
        In scalar = (In)(int64_t)step->immediate;                                          \
        if (step->shapes[n] == SHAPE_SCALAR)                                               \
            memcpy(&scalar, t->file + step->src[n], sizeof scalar);                        \
        else if (sizeof scalar <= sizeof step->immediate)                                  \
            memcpy(&scalar, &step->immediate, MIN(sizeof scalar, sizeof step->immediate)); \
        EACH_IN_CHUNK vector[i] = scalar;                                                  \
    }                                                                                      \
    FLUSH(vector)

#define LANE_VARIABLES                                                        \
    __attribute__((unused)) In a = as[i], b = bs[i], c = cs[i];               \
    __attribute__((unused)) uint32_t lane = first + i, detail = step->detail, \
                                     truth = t->truth >> first & lane_bits[i]

#define DEFINE_MAP(type, T, name, Result, expression)                                         \
    static const Step *name##_##type(Thread *t, const Step *step)                             \
    {                                                                                         \
        typedef T In;                                                                         \
        enum { N = CHUNK(In, Result) };                                                       \
        typedef VECTOR_OF(In) Inputs;                                                         \
        typedef VECTOR_OF(Result) Results;                                                    \
        uint32_t mask = step_mask(t, step);                                                   \
        for (unsigned first = 0; mask; first += N, mask >>= N) {                              \
            LOAD(as, 0);                                                                      \
            LOAD(bs, 1);                                                                      \
            LOAD(cs, 2);                                                                      \
            Results results, *to = (Results *)(t->file + step->dst + first * sizeof(Result)); \
            EACH_IN_CHUNK                                                                     \
            {                                                                                 \
                LANE_VARIABLES;                                                               \
                results[i] = (Result)(expression);                                            \
            }                                                                                 \
            FLUSH(results);                                                                   \
            if (mask == 1) {                                                                  \
                (*to)[0] = results[0];                                                        \
                break;                                                                        \
            }                                                                                 \
            if (~mask & low_mask(N)) {                                                        \
                Results old = *to;                                                            \
                EACH_IN_CHUNK results[i] = mask & lane_bits[i] ? results[i] : old[i];         \
            }                                                                                 \
            *to = results;                                                                    \
        }                                                                                     \
        return step + 1;                                                                      \
    }

static inline const Step *set_flag(Thread *t, const Step *step, uint32_t truth)
{
    uint8_t *flag = t->file + step->dst;
    t->truth = truth;
    store32(flag, mux(step_mask(t, step) << step->detail, truth << step->detail, load32(flag)));
    return step + 1;
}

#define DEFINE_TEST(type, T, name, expression)                      \
    static const Step *name##_##type(Thread *t, const Step *step)   \
    {                                                               \
        typedef T In;                                               \
        enum { N = CHUNK(In, In) };                                 \
        typedef VECTOR_OF(In) Inputs;                               \
        uint32_t all = 0;                                           \
        for (unsigned first = 0; first < step->lanes; first += N) { \
            LOAD(as, 0);                                            \
            LOAD(bs, 1);                                            \
            uint32_t bits = 0;                                      \
            EACH_IN_CHUNK                                           \
            {                                                       \
                In a = as[i], b = bs[i];                            \
                bits |= -(uint32_t)(expression)&lane_bits[i];       \
            }                                                       \
            all |= bits << first;                                   \
        }                                                           \
        return set_flag(t, step, all);                              \
    }

/* One expression serves every type, so some of its conversions narrow. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"

#define MAP(name, TYPES, ...) TYPES(DEFINE_MAP, do_##name, __VA_ARGS__)
#define TEST(name, TYPES, ...) TYPES(DEFINE_TEST, do_##name, __VA_ARGS__)
#include "sim/gen/primitives.def"
#undef MAP
#undef TEST

/* clang-format off */
#define CASE(type, T, name) case GEN_##type: return name##_##type;
#define MAP(name, TYPES, ...) case DO_##name: switch (type) { TYPES(CASE, do_##name) } break;
/* clang-format on */
#define TEST MAP

Handler *LANES_HANDLER(Primitive primitive, unsigned type)
{
    switch (primitive) {
#include "sim/gen/primitives.def"
    }
    return NULL;
}
