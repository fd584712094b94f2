/* Optimises the cases in ir/, and runs each before and after on a grid of inputs. Comments after
 * a `; case NAME` line say what else must hold:
 *
 *     ; has WORDS      ; once WORDS      ; lacks WORDS      of the kernel's optimised text
 *     ; roughly        f32 results may differ a little
 *     ; in order       the target issues in order
 *     ; fails MESSAGE                                                                          */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/eval.h"
#include "ir/text.h"
#include "opt/opt.h"
#include "support/interp.h"
#include "support/ir_parser.h"
#include "unit.h"

enum { MAX_VALUES = 8, NUM_INPUTS = 12, MEMORY_BYTES = 256 };

typedef struct Case {
    const char *text;
    bool has_small_buffers;
} Case;

typedef struct Outcome {
    uint64_t results[MAX_VALUES];
    uint8_t memory[2][MEMORY_BYTES];
} Outcome;

/* The rest of the line that starts so, or NULL. */
static char *directive(Job *job, const char *text, const char *start)
{
    const char *line = strstr(text, start);
    return line ? arena_strndup(&job->arena, line + strlen(start),
                                strcspn(line + strlen(start), "\n"))
                : NULL;
}

static uint64_t input(IrType type, unsigned index, bool is_rough)
{
    static const double reals[NUM_INPUTS] = {1,   0.1,  3,    7.25, 49,       1e-3,
                                             0.0, -0.0, -2.5, 1e38, INFINITY, NAN};
    uint64_t ones = low_mask(ir_type_bits(type));
    uint64_t whole[NUM_INPUTS] = {
        0,    1,        4,        13,           32,       100,
        ones, ones - 6, ones / 2, ones / 2 + 1, ones / 3, 0x9e3779b97f4a7c15u};
    return ir_is_float(type) ? ir_float_bits(type, reals[is_rough ? index % 6 : index])
                             : whole[index] & ones;
}

/* Pointer arguments share one buffer, unless they are restricted. */
static Outcome run(IrModule *module, unsigned point, bool is_rough)
{
    const IrFunc *fn = VEC_LAST(module->funcs);
    _Alignas(16) Outcome outcome = {0};
    uint64_t args[MAX_VALUES];
    for (unsigned i = 0; i < MEMORY_BYTES; i++)
        outcome.memory[0][i] = (uint8_t)(i * 37 + point);
    for (uint32_t i = 0; i < fn->num_params; i++) {
        bool is_restricted = fn->kernel->args[i].qualifiers & QUALIFIER_RESTRICT;
        if (ir_is_pointer(fn->param_types[i])) {
            args[i] = (uintptr_t)outcome.memory[is_restricted];
        } else {
            args[i] = input(fn->param_types[i], point % NUM_INPUTS, is_rough);
            point /= NUM_INPUTS;
        }
    }
    interp_run(&(Interp){.module = module, .max_steps = 100000}, fn, args, outcome.results);
    return outcome;
}

static bool agree(IrType type, uint64_t expected, uint64_t actual, bool is_rough)
{
    if (expected == actual || !ir_is_float(type))
        return expected == actual;
    double x = ir_float_value(type, expected), y = ir_float_value(type, actual);
    return (isnan(x) && isnan(y)) || (is_rough && fabs(x - y) <= 1e-5 * (1 + fabs(x)));
}

static unsigned count_word(const char *text, const char *word)
{
    unsigned count = 0;
    for (const char *at = text; (at = strstr(at, word)); at++)
        count += at[-1] == ' ' && strchr(" ,\n", at[strlen(word)]);
    return count;
}

static void check_words(Job *job, char *words, const char *text, unsigned least, unsigned most)
{
    for (const char *word; (word = strsep(&words, " "));)
        if (count_word(text, word) < least || count_word(text, word) > most)
            diag_fatal(job, 0, "'%s' occurs %u times in%s", word, count_word(text, word), text);
}

static void try_case(Job *job, void *context)
{
    const Case *c = context;
    IrModule *before = ir_new_module(job, NULL, 8), *after = ir_new_module(job, NULL, 8);
    ir_parse(before, c->text);
    ir_parse(after, c->text);
    job->debug.verify = true;
    TargetDesc target = {.pointer_bytes = 8,
                         .has_calls = true,
                         .has_small_buffers = c->has_small_buffers,
                         .issues_in_order = directive(job, c->text, "; in order")};
    opt_module(after, &(IrEnv){.target = &target});

    const IrFunc *kernel = VEC_LAST(after->funcs);
    Buffer text = {.arena = &job->arena};
    ir_print_func(&text, after, kernel);
    const char *body = strchr(buffer_text(&text), '\n');
    check_words(job, directive(job, c->text, "; has "), body, 1, UINT32_MAX);
    check_words(job, directive(job, c->text, "; once "), body, 1, 1);
    check_words(job, directive(job, c->text, "; lacks "), body, 0, 0);

    bool is_rough = directive(job, c->text, "; roughly");
    for (unsigned point = 0; point < NUM_INPUTS * NUM_INPUTS * NUM_INPUTS; point++) {
        Outcome expected = run(before, point, is_rough), actual = run(after, point, is_rough);
        bool same = !memcmp(expected.memory, actual.memory, sizeof actual.memory);
        for (uint32_t i = 0; i < kernel->num_results; i++)
            same &=
                agree(kernel->result_types[i], expected.results[i], actual.results[i], is_rough);
        if (!same)
            diag_fatal(job, 0, "point %u gives another result in%s", point, body);
    }
}

static bool passes(Case c)
{
    Job job;
    job_init(&job);
    Status status = job_run(&job, try_case, &c);
    const char *message = directive(&job, c.text, "; fails ");
    bool passed = message ? strstr(buffer_text(&job.log), message) != NULL : status == STATUS_OK;
    if (!passed)
        fprintf(stderr, "%s: %s\n", directive(&job, c.text, "; case "), buffer_text(&job.log));
    job_free(&job);
    return passed;
}

static void cases_of_file(void **state)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(*state, "r");
    assert_non_null(file);
    assert_true(getdelim(&text, &size, 0, file) > 0);
    fclose(file);
    unsigned failures = 0;
    for (char *start = text, *end; start; start = end ? end + 1 : NULL) {
        if ((end = strstr(start, "\n; case ")))
            *end = 0;
        failures += !passes((Case){start, false}) || !passes((Case){start, true});
    }
    free(text);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(cases_of_file, "ir/arithmetic.ir"),
        cmocka_unit_test_prestate(cases_of_file, "ir/control.ir"),
        cmocka_unit_test_prestate(cases_of_file, "ir/memory.ir"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
