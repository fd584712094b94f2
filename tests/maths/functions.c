/* The limits are those of "Relative Error as ULPs" in the OpenCL C specification. MPFR follows C99
 * at the edges; the references here add OpenCL's own rules. */
#include "maths/functions.h"

#include <limits.h>
#include <math.h>

#define REFERENCE(name) \
    static void name(mpfr_t result, __attribute__((unused)) mpfr_t stored, mpfr_t *x)

REFERENCE(true_fma)
{
    mpfr_fma(result, x[0], x[1], x[2], MPFR_RNDN);
}

REFERENCE(true_rsqrt)
{
    mpfr_sqrt(result, x[0], MPFR_RNDN);
    mpfr_ui_div(result, 1, result, MPFR_RNDN);
}

REFERENCE(true_recip)
{
    mpfr_ui_div(result, 1, x[0], MPFR_RNDN);
}

REFERENCE(true_maxmag)
{
    int order = mpfr_unordered_p(x[0], x[1]) ? 0 : mpfr_cmpabs(x[0], x[1]);
    mpfr_max(result, x[order < 0], x[order <= 0], MPFR_RNDN);
}

REFERENCE(true_minmag)
{
    int order = mpfr_unordered_p(x[0], x[1]) ? 0 : mpfr_cmpabs(x[0], x[1]);
    mpfr_min(result, x[order > 0], x[order >= 0], MPFR_RNDN);
}

REFERENCE(true_modf)
{
    mpfr_modf(stored, result, x[0], MPFR_RNDN);
}

/* The caller keeps the rounded result below 1. */
REFERENCE(true_fract)
{
    mpfr_floor(stored, x[0]);
    if (mpfr_inf_p(x[0]) || mpfr_zero_p(x[0]))
        mpfr_set_zero(result, mpfr_signbit(x[0]) ? -1 : 1);
    else
        mpfr_sub(result, x[0], stored, MPFR_RNDN);
}

REFERENCE(true_frexp)
{
    mpfr_exp_t exponent;
    mpfr_frexp(&exponent, result, x[0], MPFR_RNDN);
    mpfr_set_si(stored, mpfr_regular_p(x[0]) ? exponent : 0, MPFR_RNDN);
}

REFERENCE(true_logb)
{
    mpfr_set_d(result, logb(mpfr_get_d(x[0], MPFR_RNDN)), MPFR_RNDN);
}

REFERENCE(true_ilogb)
{
    long unusual = mpfr_zero_p(x[0]) ? INT_MIN : INT_MAX;
    mpfr_set_si(result, mpfr_regular_p(x[0]) ? mpfr_get_exp(x[0]) - 1 : unusual, MPFR_RNDN);
}

REFERENCE(true_ldexp)
{
    mpfr_mul_2si(result, x[0], mpfr_get_si(x[1], MPFR_RNDN), MPFR_RNDN);
}

REFERENCE(true_remquo)
{
    long quotient;
    mpfr_remquo(result, &quotient, x[0], x[1], MPFR_RNDN);
    mpfr_set_si(stored, mpfr_nan_p(result) ? 0 : quotient % 128, MPFR_RNDN);
}

/* MPFR gives 1 for powr(1, NaN). */
REFERENCE(true_powr)
{
    if (mpfr_nan_p(x[1]))
        mpfr_set_nan(result);
    else
        mpfr_powr(result, x[0], x[1], MPFR_RNDN);
}

REFERENCE(true_rootn)
{
    mpfr_rootn_si(result, x[0], mpfr_get_si(x[1], MPFR_RNDN), MPFR_RNDN);
}

REFERENCE(true_sincos)
{
    mpfr_sin_cos(result, stored, x[0], MPFR_RNDN);
}

REFERENCE(true_lgamma)
{
    int sign;
    mpfr_lgamma(result, &sign, x[0], MPFR_RNDN);
    bool is_pole = mpfr_integer_p(x[0]) && mpfr_sgn(x[0]) <= 0;
    mpfr_set_si(stored, is_pole ? 0 : mpfr_number_p(x[0]) ? sign : 1, MPFR_RNDN);
    if (mpfr_inf_p(x[0]) && mpfr_sgn(x[0]) < 0)
        mpfr_set_zero(stored, 1);
}

/* Past 30, MPFR is slow and every format has underflowed. */
REFERENCE(true_erfc)
{
    if (mpfr_cmp_si(x[0], 30) > 0)
        mpfr_set_zero(result, 1);
    else
        mpfr_erfc(result, x[0], MPFR_RNDN);
}

#define EXACT   \
    {           \
        0, 0, 0 \
    }
#define FLOAT_ONLY(ulps) \
    {                    \
        -1, ulps, -1     \
    }
#define LOOSE .relaxed = {8192}
#define RELAXED_EXP .relaxed = {3, 2}
#define RELAXED_LOG .relaxed = {3, 0, 0x1p-21}
#define RELAXED_SINE .relaxed = {0.5, 0, 0x1p-11, M_PI}
/* The specification allows formulas for these that cancel near 0, or near the poles of tan. */
#define RELAXED_LOG1P .relaxed = {8192, 0, 0x1p-21}
#define RELAXED_TAN .relaxed = {8192, 0, 0x1p-11, 1.5}

#define HALF_FUNCTION(name, ...)                     \
    {                                                \
        "half_" name, __VA_ARGS__, .may_flush = true \
    }
#define NATIVE(name, shape, ...)                                                  \
    {                                                                             \
        "native_" name, shape, FLOAT_ONLY(0), __VA_ARGS__, .is_approximate = true \
    }

/* clang-format off */
const Function functions[] = {
    {"acos", "rr", {2, 4, 4}, mpfr_acos, .relaxed = {4096}},
    {"acosh", "rr", {2, 4, 4}, mpfr_acosh, RELAXED_LOG1P},
    {"acospi", "rr", {2, 5, 5}, mpfr_acospi, LOOSE},
    {"asin", "rr", {2, 4, 4}, mpfr_asin, .relaxed = {4096}},
    {"asinh", "rr", {2, 4, 4}, mpfr_asinh, RELAXED_LOG1P},
    {"asinpi", "rr", {2, 5, 5}, mpfr_asinpi, LOOSE},
    {"atan", "rr", {2, 5, 5}, mpfr_atan, .relaxed = {4096}},
    {"atan2", "rrr", {2, 6, 6}, .binary = mpfr_atan2, .relaxed = {8192, .domain = 0x1p62}},
    {"atan2pi", "rrr", {2, 6, 6}, .binary = mpfr_atan2pi, .relaxed = {8192, .domain = 0x1p62}},
    {"atanh", "rr", {2, 5, 5}, mpfr_atanh, RELAXED_LOG1P},
    {"atanpi", "rr", {2, 5, 5}, mpfr_atanpi, LOOSE},
    {"cbrt", "rr", {2, 2, 2}, mpfr_cbrt, LOOSE},
    {"ceil", "rr", EXACT, mpfr_rint_ceil},
    {"copysign", "rrr", EXACT, .binary = mpfr_copysign},
    {"cos", "rr", {2, 4, 4}, mpfr_cos, RELAXED_SINE},
    {"cosh", "rr", {2, 4, 4}, mpfr_cosh, .relaxed = {8192, .domain = 87}},
    {"cospi", "rr", {2, 4, 4}, mpfr_cospi, RELAXED_SINE},
    {"erf", "rr", {4, 16, 16}, mpfr_erf},
    {"erfc", "rr", {4, 16, 16}, .reference = true_erfc},
    {"exp", "rr", {2, 3, 3}, mpfr_exp, RELAXED_EXP},
    {"exp2", "rr", {2, 3, 3}, mpfr_exp2, RELAXED_EXP},
    {"exp10", "rr", {2, 3, 3}, mpfr_exp10, LOOSE},
    {"expm1", "rr", {2, 3, 3}, mpfr_expm1, LOOSE},
    {"fabs", "rr", EXACT, mpfr_abs},
    {"fdim", "rrr", EXACT, .binary = mpfr_dim},
    {"floor", "rr", EXACT, mpfr_rint_floor},
    {"fma", "rrrr", EXACT, .reference = true_fma},
    {"fmax", "rrr", EXACT, .binary = mpfr_max},
    {"fmin", "rrr", EXACT, .binary = mpfr_min},
    {"fmod", "rrr", EXACT, .binary = mpfr_fmod},
    {"fract", "rrR", EXACT, .reference = true_fract},
    {"frexp", "rrI", EXACT, .reference = true_frexp},
    {"hypot", "rrr", {2, 4, 4}, .binary = mpfr_hypot},
    {"ilogb", "ir", EXACT, .reference = true_ilogb},
    {"ldexp", "rri", EXACT, .reference = true_ldexp},
    /* The specification sets no limit for lgamma, which has zeroes among the negative numbers. */
    {"lgamma", "rr", {2, 32, 32}, .reference = true_lgamma, .has_negative_zeroes = true,
     RELAXED_LOG1P},
    {"lgamma_r", "rrI", {2, 32, 32}, .reference = true_lgamma, .has_negative_zeroes = true,
     RELAXED_LOG1P},
    {"log", "rr", {2, 3, 3}, mpfr_log, RELAXED_LOG},
    {"log2", "rr", {2, 3, 3}, mpfr_log2, RELAXED_LOG},
    {"log10", "rr", {2, 3, 3}, mpfr_log10, RELAXED_LOG},
    {"log1p", "rr", {2, 2, 2}, mpfr_log1p, RELAXED_LOG1P},
    {"logb", "rr", EXACT, .reference = true_logb},
    {"maxmag", "rrr", EXACT, .reference = true_maxmag},
    {"minmag", "rrr", EXACT, .reference = true_minmag},
    {"modf", "rrR", EXACT, .reference = true_modf},
    {"pow", "rrr", {4, 16, 16}, .binary = mpfr_pow, .relaxed = {8192, .domain = 0x1p24}},
    {"pown", "rri", {4, 16, 16}, .binary = mpfr_pow, LOOSE},
    {"powr", "rrr", {4, 16, 16}, .reference = true_powr, LOOSE},
    {"remainder", "rrr", EXACT, .binary = mpfr_remainder},
    {"remquo", "rrrI", EXACT, .reference = true_remquo},
    {"rint", "rr", EXACT, mpfr_rint_roundeven},
    {"rootn", "rri", {4, 16, 16}, .reference = true_rootn, LOOSE},
    {"round", "rr", EXACT, mpfr_rint_round},
    {"rsqrt", "rr", {1, 2, 2}, .reference = true_rsqrt},
    {"sin", "rr", {2, 4, 4}, mpfr_sin, RELAXED_SINE},
    {"sincos", "rrR", {2, 4, 4}, .reference = true_sincos, RELAXED_SINE},
    {"sinh", "rr", {2, 4, 4}, mpfr_sinh, .relaxed = {8192, .domain = 88}},
    {"sinpi", "rr", {2, 4, 4}, mpfr_sinpi, RELAXED_SINE},
    {"sqrt", "rr", {1.5, 3, 0}, mpfr_sqrt},
    {"tan", "rr", {2.5, 5, 5}, mpfr_tan, RELAXED_TAN},
    {"tanh", "rr", {2, 5, 5}, mpfr_tanh, LOOSE},
    {"tanpi", "rr", {2, 6, 6}, mpfr_tanpi},
    {"tgamma", "rr", {4, 16, 16}, mpfr_gamma},
    {"trunc", "rr", EXACT, mpfr_rint_trunc},

    HALF_FUNCTION("cos", "rr", FLOAT_ONLY(8192), mpfr_cos, RELAXED_SINE),
    HALF_FUNCTION("divide", "rrr", FLOAT_ONLY(8192), .binary = mpfr_div,
                  .relaxed = {8192, .domain = 0x1p62}),
    HALF_FUNCTION("exp", "rr", FLOAT_ONLY(8192), mpfr_exp),
    HALF_FUNCTION("exp2", "rr", FLOAT_ONLY(8192), mpfr_exp2),
    HALF_FUNCTION("exp10", "rr", FLOAT_ONLY(8192), mpfr_exp10),
    HALF_FUNCTION("log", "rr", FLOAT_ONLY(8192), mpfr_log),
    HALF_FUNCTION("log2", "rr", FLOAT_ONLY(8192), mpfr_log2),
    HALF_FUNCTION("log10", "rr", FLOAT_ONLY(8192), mpfr_log10),
    HALF_FUNCTION("powr", "rrr", FLOAT_ONLY(8192), .reference = true_powr),
    HALF_FUNCTION("recip", "rr", FLOAT_ONLY(8192), .reference = true_recip),
    HALF_FUNCTION("rsqrt", "rr", FLOAT_ONLY(8192), .reference = true_rsqrt),
    HALF_FUNCTION("sin", "rr", FLOAT_ONLY(8192), mpfr_sin, RELAXED_SINE),
    HALF_FUNCTION("sqrt", "rr", FLOAT_ONLY(8192), mpfr_sqrt),
    HALF_FUNCTION("tan", "rr", FLOAT_ONLY(8192), mpfr_tan, RELAXED_TAN),

    /* These have no limits of their own, so they are held to those of relaxed maths. */
    NATIVE("cos", "rr", mpfr_cos, RELAXED_SINE),
    NATIVE("divide", "rrr", .binary = mpfr_div, .relaxed = {2.5, .domain = 0x1p62}),
    NATIVE("exp", "rr", mpfr_exp, RELAXED_EXP),
    NATIVE("exp2", "rr", mpfr_exp2, RELAXED_EXP),
    NATIVE("exp10", "rr", mpfr_exp10, LOOSE),
    NATIVE("log", "rr", mpfr_log, RELAXED_LOG),
    NATIVE("log2", "rr", mpfr_log2, RELAXED_LOG),
    NATIVE("log10", "rr", mpfr_log10, RELAXED_LOG),
    NATIVE("powr", "rrr", .reference = true_powr, LOOSE),
    NATIVE("recip", "rr", .reference = true_recip, .relaxed = {2.5}),
    NATIVE("rsqrt", "rr", .reference = true_rsqrt, .relaxed = {2}),
    NATIVE("sin", "rr", mpfr_sin, RELAXED_SINE),
    NATIVE("sqrt", "rr", mpfr_sqrt, .relaxed = {3}),
    NATIVE("tan", "rr", mpfr_tan, RELAXED_TAN),
};
/* clang-format on */

const size_t num_functions = COUNT_OF(functions);
