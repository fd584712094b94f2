/* Every conversion and integer function of the library, against exact arithmetic. */
#include <math.h>
#include <stdio.h>

#include "base/half.h"
#include "builtin_runner.h"

typedef __int128 Wide;

static const char *const type_names[] = {[LIB_CHAR] = "char",
                                         "uchar",
                                         "short",
                                         "ushort",
                                         "int",
                                         "uint",
                                         "long",
                                         "ulong",
                                         "half",
                                         "float",
                                         "double"};

static unsigned width_of(LibType type)
{
    return ir_type_bits(library_ir_type(type));
}

static bool is_signed(LibType type)
{
    return (type.kind - LIB_CHAR) % 2 == 0;
}

static Wide integer_of(LibType type, uint64_t bits)
{
    return is_signed(type) ? (Wide)sign_extend(bits, width_of(type)) : (Wide)bits;
}

static Wide saturated(LibType type, Wide x)
{
    Wide high = low_mask(width_of(type) - is_signed(type));
    return MIN(MAX(x, is_signed(type) ? -high - 1 : 0), high);
}

/* A long double holds every value of every type. */
static long double value_of(LibType type, uint64_t bits)
{
    switch (type.kind) {
    case LIB_HALF: return half_to_float((uint16_t)bits);
    case LIB_FLOAT: return float_from_bits((uint32_t)bits);
    case LIB_DOUBLE: return double_from_bits(bits);
    default: return (long double)integer_of(type, bits);
    }
}

static long double whole(long double x, IrRounding rounding)
{
    long double (*const functions[])(long double) = {rintl, truncl, ceill, floorl};
    return functions[rounding](x);
}

static long double rounded_to_float(LibType type, long double x, IrRounding rounding)
{
    if (!isfinite(x) || x == 0)
        return x;
    int fraction = (int[]){10, 23, 52}[type.kind - LIB_HALF];
    int bias = (int[]){15, 127, 1023}[type.kind - LIB_HALF];
    int unit = MAX(ilogbl(x), 1 - bias) - fraction;
    long double result = ldexpl(whole(ldexpl(x, -unit), rounding), unit);
    long double greatest = ldexpl(2 - ldexpl(1, -fraction), bias);
    bool overflows = rounding == ROUND_RTE || rounding == (x > 0 ? ROUND_RTP : ROUND_RTN);
    return fabsl(result) <= greatest ? result : copysignl(overflows ? INFINITY : greatest, x);
}

static void check_conversion(Interp *interp, const LibSignature *s, uint64_t bits, bool saturates,
                             IrRounding rounding)
{
    LibType from = s->params[0], to = s->result;
    long double x = value_of(from, bits), wanted;
    if (to.kind >= LIB_HALF) {
        wanted = rounded_to_float(to, x, rounding);
    } else {
        Wide exact = isnan(x) ? 0 : (Wide)fminl(fmaxl(whole(x, rounding), -0x1p70L), 0x1p70L);
        if (!saturates && from.kind >= LIB_HALF && (isnan(x) || exact != saturated(to, exact)))
            return;
        wanted = value_of(to, (uint64_t)(saturates ? saturated(to, exact) : exact) &
                                  low_mask(width_of(to)));
    }
    uint64_t result;
    interp_run_builtin(interp, s->func, (uint64_t[]){bits, saturates, rounding}, &result);
    long double got = value_of(to, result);
    if (isnan(wanted) ? !isnan(got) : got != wanted || !signbit(got) != !signbit(wanted))
        fail_msg("%s %La to %s, saturation %d, rounding %d: %La, not %La", type_names[from.kind], x,
                 type_names[to.kind], saturates, rounding, got, wanted);
}

static void check_conversions(Interp *interp)
{
    uint64_t state = 1;
    for (LibKind to = LIB_CHAR; to <= LIB_DOUBLE; to++) {
        char name[32];
        snprintf(name, sizeof name, "__convert_%s", type_names[to]);
        LibOverloads overloads = library_overloads(&builtin_library, name);
        assert_int_equal(overloads.count, 11);
        for (uint32_t i = 0; i < overloads.count * 8000; i++) {
            LibSignature s[2];
            library_signatures(&builtin_library, overloads.first + i % overloads.count, 1, s);
            LibType from = s->params[0];
            uint64_t bits =
                (from.kind < LIB_HALF ? awkward_bits : awkward_float)(&state, width_of(from));
            interp->queries = (i >> 3 & 1) << QUERY_F2I_SATURATES;
            check_conversion(interp, s, bits, to < LIB_HALF && i & 4, i % 4);
        }
    }
}

static Wide high_product(LibType type, Wide x, Wide y)
{
    return (Wide)((unsigned __int128)x * (unsigned __int128)y >> width_of(type));
}

static Wide saturated_mad(LibType type, Wide x, Wide y, Wide z)
{
    Wide product;
    bool overflows =
        __builtin_mul_overflow(x, y, &product) || __builtin_add_overflow(product, z, &z);
    return saturated(type, overflows ? (Wide)1 << 70 : z);
}

/* X(name, overloads, reference); `bits` is the first argument's encoding, and `w` its width. */
#define INTEGER_FUNCTIONS(X)                                     \
    X(abs, 8, x < 0 ? -x : x)                                    \
    X(abs_diff, 8, x < y ? y - x : x - y)                        \
    X(add_sat, 8, saturated(type, x + y))                        \
    X(sub_sat, 8, saturated(type, x - y))                        \
    X(mad_sat, 8, saturated_mad(type, x, y, z))                  \
    X(hadd, 8, (x + y) >> 1)                                     \
    X(rhadd, 8, (x + y + 1) >> 1)                                \
    X(min, 8, MIN(x, y))                                         \
    X(max, 8, MAX(x, y))                                         \
    X(clamp, 8, MIN(MAX(x, y), z))                               \
    X(clz, 8, bits ? w - 1 - log2_u64(bits) : w)                 \
    X(ctz, 8, bits ? (unsigned)__builtin_ctzll(bits) : w)        \
    X(popcount, 8, __builtin_popcountll(bits))                   \
    X(mul_hi, 8, high_product(type, x, y))                       \
    X(mad_hi, 8, high_product(type, x, y) + z)                   \
    X(rotate, 8, bits << (y & (w - 1)) | bits >> (-y & (w - 1))) \
    X(upsample, 6, bits << w | y)

static void check_integer_function(Interp *interp, const char *name, unsigned count,
                                   Wide (*reference)(const LibType *types, const uint64_t *args))
{
    LibOverloads overloads = library_overloads(&builtin_library, name);
    uint64_t state = 1;
    for (uint32_t func = overloads.first; func < overloads.first + overloads.count; func++) {
        LibSignature s[2];
        library_signatures(&builtin_library, func, 1, s);
        if (s->result.kind >= LIB_HALF)
            continue;
        count--;
        for (unsigned i = s->num_params; i < 3; i++)
            s->params[i] = s->params[0];
        for (int round = 0; round < 4000; round++) {
            uint64_t args[3], got;
            for (unsigned i = 0; i < 3; i++)
                args[i] = awkward_bits(&state, width_of(s->params[i]));
            interp_run_builtin(interp, func, args, &got);
            if (got != ((uint64_t)reference(s->params, args) & low_mask(width_of(s->result))))
                fail_msg("%s(%s %lx, %lx, %lx) gave %lx", name, type_names[s->params[0].kind],
                         args[0], args[1], args[2], got);
        }
    }
    assert_int_equal(count, 0);
}

#define REFERENCE(name, count, expression)                                   \
    static Wide reference_##name(const LibType *types, const uint64_t *args) \
    {                                                                        \
        LibType type = types[0];                                             \
        uint64_t bits = args[0], w = width_of(type);                         \
        Wide x = integer_of(type, bits), y = integer_of(types[1], args[1]);  \
        Wide z = integer_of(types[2], args[2]);                              \
        (void)x, (void)y, (void)z, (void)w;                                  \
        return expression;                                                   \
    }
INTEGER_FUNCTIONS(REFERENCE)

static void check_integer_functions(Interp *interp)
{
#define CHECK_FUNCTION(name, count, ...) \
    check_integer_function(interp, #name, count, reference_##name);
    INTEGER_FUNCTIONS(CHECK_FUNCTION)
}

static void conversions_round_and_saturate(void **state)
{
    (void)state;
    with_program("", check_conversions);
}

static void integer_functions_are_exact(void **state)
{
    (void)state;
    with_program("", check_integer_functions);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(conversions_round_and_saturate),
                                       cmocka_unit_test(integer_functions_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
