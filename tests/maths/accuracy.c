/* Measures the worst error of the maths functions against MPFR, and fails past a limit.
 *
 *     test_accuracy SAMPLES [FUNCTION...]
 *
 * Each function gets every pairing of the edge cases, and SAMPLES random arguments, in each format
 * and for each kind of device. It prints a table in Markdown. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/eval.h"
#include "ir/target.h"
#include "maths/call.h"
#include "maths/functions.h"

typedef struct Format {
    const char *name;
    IrType type;
    int digits, max_exponent; /* as FLT_MANT_DIG and FLT_MAX_EXP */
} Format;

static const Format formats[NUM_FORMATS] = {
    {"half", IR_F16, 11, 16}, {"float", IR_F32, 24, 128}, {"double", IR_F64, 53, 1024}};

#define BIT(query) (1u << QUERY_##query)
#define RELAXED (BIT(UNSAFE_MATH) | BIT(FINITE_MATH))

/* A CPU, a GPU, and a GPU with no FMA. */
static const uint32_t devices[] = {BIT(HAS_FAST_FMA) | BIT(HAS_FAST_DIVIDE),
                                   BIT(HAS_FAST_FMA) | BIT(HAS_NATIVE_MATH), BIT(HAS_NATIVE_MATH)};

enum { MAX_ARGS = 3, MAX_REPORTS = 3 };

/* One function in one format. */
typedef struct Trial {
    const Function *function;
    const Format *format;
    double limit;
    Callee *callee;
    unsigned num_args;
    double args[MAX_ARGS];
    mpfr_t exact_args[MAX_ARGS], truth[2], difference;
    uint64_t random;
    double worst;
    unsigned failures;
} Trial;

static double round_to(const Format *format, double x)
{
    return ir_float_value(format->type, ir_float_bits(format->type, x));
}

/* The exponent of an ulp of x. */
static long ulp_exponent(const Format *format, mpfr_t x)
{
    long least = 3 - format->max_exponent;
    return (mpfr_regular_p(x) ? MAX(mpfr_get_exp(x), least) : least) - format->digits;
}

static double correctly_rounded(Trial *trial, mpfr_t x)
{
    long exponent = ulp_exponent(trial->format, x);
    mpfr_mul_2si(trial->difference, x, -exponent, MPFR_RNDN);
    mpfr_roundeven(trial->difference, trial->difference);
    mpfr_mul_2si(trial->difference, trial->difference, exponent, MPFR_RNDN);
    return round_to(trial->format, mpfr_get_d(trial->difference, MPFR_RNDN));
}

/* An infinite result counts as the first power of two out of range. */
static double error_in_ulps(Trial *trial, double got, mpfr_t truth)
{
    long exponent = ulp_exponent(trial->format, truth);
    if (trial->function->has_negative_zeroes && trial->args[0] < 0)
        exponent = MAX(exponent, 3 - trial->format->digits);
    if (isinf(got))
        mpfr_set_si_2exp(trial->difference, got < 0 ? -1 : 1, trial->format->max_exponent,
                         MPFR_RNDN);
    else
        mpfr_set_d(trial->difference, got, MPFR_RNDN);
    mpfr_sub(trial->difference, trial->difference, truth, MPFR_RNDN);
    mpfr_mul_2si(trial->difference, trial->difference, -exponent, MPFR_RNDN);
    return isnan(got) ? INFINITY : fabs(mpfr_get_d(trial->difference, MPFR_RNDN));
}

static bool is_same(double x, double y)
{
    return (isnan(x) && isnan(y)) || (x == y && !signbit(x) == !signbit(y));
}

/* Zeroes, infinities and NaNs, in or out, have prescribed results. */
static bool is_prescribed(const Trial *trial, mpfr_t truth)
{
    for (unsigned i = 0; i < trial->num_args; i++)
        if (!mpfr_regular_p(trial->exact_args[i]))
            return true;
    return !mpfr_regular_p(truth);
}

static bool is_strictly_right(Trial *trial, double got, mpfr_t truth)
{
    const char *name = trial->function->name;
    double best = correctly_rounded(trial, truth);
    if (!strcmp(name, "fract") && truth == trial->truth[0] && best == 1)
        best = 1 - ldexp(1, -trial->format->digits);
    /* Between two zeroes, either is the least and the greatest. */
    bool picks_one = strstr(name, "min") || strstr(name, "max");
    if (!trial->limit || is_prescribed(trial, truth) || (isinf(best) && got == best))
        return is_same(got, best) || (picks_one && got == best);
    double error = error_in_ulps(trial, got, truth);
    trial->worst = fmax(trial->worst, error);
    return error <= trial->limit;
}

static bool is_right_when_relaxed(Trial *trial, double got, mpfr_t truth)
{
    const Function *function = trial->function;
    double ulps = function->relaxed.ulps ? function->relaxed.ulps : trial->limit;
    double best = correctly_rounded(trial, truth);
    bool is_defined = fabs(best) < 0x1.fp127;
    for (unsigned i = 0; i < trial->num_args; i++)
        is_defined &= function->relaxed.domain ? fabs(trial->args[i]) <= function->relaxed.domain
                                               : isfinite(trial->args[i]);
    /* Relaxed powers leave 0^0 undefined. */
    if (!is_defined || got == best || (trial->num_args == 2 && !trial->args[0] && !trial->args[1]))
        return true;
    ulps += floor(function->relaxed.ulps_per_unit * fabs(trial->args[0]));
    return ulps ? fabs(got - best) <= function->relaxed.absolute ||
                      error_in_ulps(trial, got, truth) <= ulps
                : is_strictly_right(trial, got, truth);
}

static bool meets_denormal(const Trial *trial, mpfr_t truth)
{
    bool found = mpfr_regular_p(truth) && mpfr_get_exp(truth) <= -125;
    for (unsigned i = 0; i < trial->num_args; i++)
        found |= fpclassify((float)trial->args[i]) == FP_SUBNORMAL;
    return found;
}

static void judge(Trial *trial, uint32_t queries, char kind, uint64_t bits, mpfr_t truth)
{
    bool is_int = kind == 'i' || kind == 'I';
    bool is_relaxed = queries & RELAXED || trial->function->is_approximate;
    double got = is_int ? (int32_t)bits : ir_float_value(trial->format->type, bits);
    if ((is_relaxed || trial->function->may_flush) && meets_denormal(trial, truth))
        return;
    if (is_int && is_relaxed && !isfinite(trial->args[0]))
        return;
    bool is_right = is_int       ? got == mpfr_get_d(truth, MPFR_RNDN)
                    : is_relaxed ? is_right_when_relaxed(trial, got, truth)
                                 : is_strictly_right(trial, got, truth);
    if (is_right || trial->failures++ >= MAX_REPORTS)
        return;
    fprintf(stderr, "FAIL %s %s(", trial->format->name, trial->function->name);
    for (unsigned i = 0; i < trial->num_args; i++)
        fprintf(stderr, "%s%a", i ? ", " : "", trial->args[i]);
    fprintf(stderr, ") with queries %#x: %a, not %a\n", queries, got, mpfr_get_d(truth, MPFR_RNDN));
}

static void check(Trial *trial)
{
    const Function *function = trial->function;
    uint64_t args[MAX_ARGS + 1], stored = 0;
    for (unsigned i = 0; i < trial->num_args; i++) {
        bool is_int = function->shape[i + 1] == 'i';
        trial->args[i] = is_int ? (int32_t)fmin(fmax(trial->args[i], INT_MIN), INT_MAX)
                                : round_to(trial->format, trial->args[i]);
        args[i] = is_int ? (uint32_t)(int32_t)trial->args[i]
                         : ir_float_bits(trial->format->type, trial->args[i]);
        mpfr_set_d(trial->exact_args[i], trial->args[i], MPFR_RNDN);
        mpfr_setsign(trial->exact_args[i], trial->exact_args[i], signbit(trial->args[i]),
                     MPFR_RNDN);
    }
    args[trial->num_args] = (uintptr_t)&stored;
    if (function->unary)
        function->unary(trial->truth[0], trial->exact_args[0], MPFR_RNDN);
    else if (function->binary)
        function->binary(trial->truth[0], trial->exact_args[0], trial->exact_args[1], MPFR_RNDN);
    else
        function->reference(trial->truth[0], trial->truth[1], trial->exact_args);

    size_t variants = COUNT_OF(devices) * (trial->format->type == IR_F32 ? 2 : 1);
    for (size_t i = 0; i < variants; i++) {
        uint32_t queries = devices[i % COUNT_OF(devices)] | (i < COUNT_OF(devices) ? 0 : RELAXED);
        uint64_t result = callee_run(trial->callee, queries, args);
        judge(trial, queries, function->shape[0], result, trial->truth[0]);
        if (function->shape[trial->num_args + 1])
            judge(trial, queries, function->shape[trial->num_args + 1], stored, trial->truth[1]);
    }
}

static void check_edges(Trial *trial)
{
    int digits = trial->format->digits, top = trial->format->max_exponent;
    double ulp = ldexp(1, 1 - digits), least = ldexp(1, 2 - top), most = ldexp(2 - ulp, top - 1);
    /* clang-format off */
    const double edges[] = {
        0, INFINITY, NAN, 1, least * ulp, most, 0.5, 2, 3, 1 + ulp, 1 - ulp / 2, 0.5 - ulp / 4,
        1.5, 2.5, 8, 17, 18, least, least * (1 - ulp), 1 / ulp + 1, 2 / ulp, 0.5 / ulp + 0.5, M_PI, M_PI_2,
        top, top * M_LN2, top * M_LN2 * (1 - ulp), top * log10(2), (top + digits) * M_LN2,
        /* The float and the double nearest to a multiple of pi/2. */
        0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849,
    };
    /* clang-format on */
    size_t choices = trial->num_args < 3 ? 2 * COUNT_OF(edges) : 12;
    size_t count = (size_t)pow((double)choices, trial->num_args);
    for (size_t n = 0; n < count; n++) {
        for (size_t i = 0, rest = n; i < trial->num_args; i++, rest /= choices)
            trial->args[i] = copysign(edges[rest % choices / 2], rest % 2 ? -1 : 1);
        check(trial);
    }
}

/* In [-1, 1), from Knuth's linear congruential generator. */
static double uniform(Trial *trial)
{
    trial->random = trial->random * 6364136223846793005u + 1442695040888963407u;
    return ldexp((double)(int64_t)trial->random, -63);
}

static double random_argument(Trial *trial)
{
    double top = trial->format->max_exponent, digits = trial->format->digits;
    double u = uniform(trial), v = uniform(trial), nudge = u * exp2(-fabs(v) * (digits + 2));
    switch ((int)(4 * (uniform(trial) + 1))) {
    case 0: return copysign(exp2(v * (top + digits / 2) - digits / 2), u);
    case 1: return u;
    case 2: return 4 * u;
    case 3: return u * top * 1.2;
    case 4: return 1 + nudge;
    case 5: return rint(20 * uniform(trial)) / 2 + nudge;
    case 6: return rint(exp2(32 * fabs(uniform(trial)))) * M_PI_2 + nudge;
    default: return copysign(exp2(v * 8), u);
    }
}

static void check_random(Trial *trial, long samples)
{
    for (long n = 0; n < samples; n++) {
        for (unsigned i = 0; i < trial->num_args; i++)
            trial->args[i] = random_argument(trial);
        /* A power is hardest where it is about to leave the range. */
        if (strstr(trial->function->name, "pow") && n % 2)
            trial->args[1] =
                1.1 * uniform(trial) * trial->format->max_exponent / log2(fabs(trial->args[0]));
        check(trial);
    }
}

static bool measure(Job *job, const Function *function, int format, long samples)
{
    if (function->limit[format] < 0) {
        printf(" |");
        return true;
    }
    Trial trial = {function, &formats[format], function->limit[format],
                   callee_compile(job, function->name, function->shape, formats[format].name),
                   (unsigned)strspn(function->shape + 1, "ri")};
    /* A sum of doubles needs all their range to be rounded only once. */
    mpfr_inits2(trial.limit ? formats[format].digits + 24 : 4400, trial.exact_args[0],
                trial.exact_args[1], trial.exact_args[2], trial.truth[0], trial.truth[1],
                trial.difference, NULL);
    check_edges(&trial);
    check_random(&trial, samples);
    mpfr_clears(trial.exact_args[0], trial.exact_args[1], trial.exact_args[2], trial.truth[0],
                trial.truth[1], trial.difference, NULL);
    if (trial.failures)
        printf(" %u wrong |", trial.failures);
    else if (trial.limit)
        printf(" %.1f (%g) |", ceil(trial.worst * 10) / 10, trial.limit);
    else
        printf(function->is_approximate ? " as relaxed |" : " exact |");
    return !trial.failures;
}

static void measure_all(Job *job, void *context)
{
    char **args = context;
    unsigned measured = 0, failed = 0;
    printf("| Function | half | float | double |\n|---|--:|--:|--:|\n");
    for (const Function *function = functions; function < functions + num_functions; function++) {
        bool is_chosen = !args[1];
        for (char **name = args + 1; *name; name++)
            is_chosen |= !strcmp(*name, function->name);
        if (!is_chosen)
            continue;
        printf("| `%s` |", function->name);
        for (int format = 0; format < NUM_FORMATS; format++, measured++)
            failed += !measure(job, function, format, atol(args[0]));
        printf("\n");
    }
    if (failed || !measured)
        diag_fatal(job, 0, "%u of %u functions miss their limits", failed, measured);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s SAMPLES [FUNCTION...]\n", argv[0]);
        return 2;
    }
    Job job;
    job_init(&job);
    Status status = job_run(&job, measure_all, argv + 1);
    fputs(buffer_text(&job.log), stderr);
    job_free(&job);
    mpfr_free_cache();
    return status != STATUS_OK;
}
