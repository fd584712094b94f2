/* Random programs give the same results before and after the optimiser. An argument sets how many
 * of each kind are tried, and a second one the number of the first. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/text.h"
#include "opt/opt.h"
#include "random_ir.h"
#include "support/interp.h"
#include "support/ir_parser.h"
#include "unit.h"

enum { NUM_INPUTS = 6 };

static uint64_t num_programs = 1000, first_program;

typedef struct Trial {
    uint64_t number;
    bool has_gotos, block_ips, through_text;
} Trial;

typedef struct Outcome {
    uint64_t result, memory[RANDOM_MEMORY_BYTES / 8];
} Outcome;

static Outcome run(IrModule *module, unsigned input)
{
    static const uint32_t values[NUM_INPUTS + 1] = {0, 1, 7, 0xfffffffe, 0x80000000, 0x12345677, 2};
    Outcome outcome;
    for (size_t i = 0; i < COUNT_OF(outcome.memory); i++)
        outcome.memory[i] = (i + input) * (input % 2 ? 0x9e3779b97f4a7c15u : 0x100000001);
    uint64_t args[] = {(uintptr_t)outcome.memory, values[input], values[input + 1]};
    Interp interp = {.module = module, .max_steps = 100000000};
    interp_run(&interp, VEC_LAST(module->funcs), args, &outcome.result);
    return outcome;
}

static IrModule *reread(IrModule *module)
{
    Buffer text = {.arena = &module->job->arena};
    ir_print_module(&text, module);
    IrModule *copy = ir_new_module(module->job, NULL, 8);
    ir_parse(copy, buffer_text(&text));
    return copy;
}

static void try_program(Job *job, void *context)
{
    const Trial *trial = context;
    job->debug.verify = true;
    job->debug.block_ips = trial->block_ips;
    IrModule *module = ir_new_module(job, NULL, 8);
    for (uint64_t i = 0; i <= trial->number % 3; i++)
        add_random_func(module, trial->number * 3 + i, trial->has_gotos);
    Outcome expected[NUM_INPUTS];
    for (unsigned i = 0; i < NUM_INPUTS; i++)
        expected[i] = run(module, i);

    if (trial->through_text)
        module = reread(module);
    KernelArg args[] = {{.kind = ARG_POINTER}, {.kind = ARG_SAMPLER}, {.kind = ARG_SAMPLER}};
    KernelInfo kernel = {.args = args, .num_args = 3};
    VEC_LAST(module->funcs)->kernel = &kernel;
    TargetDesc target = {
        .pointer_bytes = 8, .has_calls = true, .has_small_buffers = trial->number % 2};
    /* The CPU device optimises again for each shape of launch. */
    for (uint64_t round = 0; round <= trial->number / 2 % 2; round++)
        opt_module(module, &(IrEnv){.target = &target});
    if (trial->through_text)
        module = reread(module);
    for (unsigned i = 0; i < NUM_INPUTS; i++) {
        Outcome outcome = run(module, i);
        if (memcmp(&outcome, &expected[i], sizeof outcome))
            diag_fatal(job, 0, "input %u gives another result", i);
    }
}

static void try_programs(Trial trial, uint64_t count)
{
    for (trial.number = first_program; trial.number < first_program + count; trial.number++) {
        Job job;
        job_init(&job);
        if (job_run(&job, try_program, &trial) != STATUS_OK) {
            fputs(buffer_text(&job.log), stderr);
            fail_msg("program %llu", (unsigned long long)trial.number);
        }
        job_free(&job);
    }
}

static void structured_programs(void **state)
{
    (void)state;
    try_programs((Trial){0}, num_programs);
}

static void programs_with_gotos(void **state)
{
    (void)state;
    try_programs((Trial){.has_gotos = true}, num_programs);
}

static void programs_as_block_ips(void **state)
{
    (void)state;
    try_programs((Trial){.has_gotos = true, .block_ips = true}, num_programs / 4);
}

static void programs_through_text(void **state)
{
    (void)state;
    try_programs((Trial){.through_text = true}, num_programs / 50);
}

int main(int argc, char **argv)
{
    num_programs = argc > 1 ? strtoull(argv[1], NULL, 10) : num_programs;
    first_program = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structured_programs),
        cmocka_unit_test(programs_with_gotos),
        cmocka_unit_test(programs_as_block_ips),
        cmocka_unit_test(programs_through_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
