/* The front end from start to finish. */
#include "clc/parser.h"

static Clc *begin(Job *job, Arena *arena, const ClcInput *input)
{
    Clc *c = NEW(arena, Clc);
    c->job = job;
    c->arena = arena;
    c->input = input;
    c->options = input->options;
    c->language = input->options->language ? input->options->language : 120;
    c->has_double = clc_target_has(c, "cl_khr_fp64");
    c->has_half = clc_target_has(c, "cl_khr_fp16");
    c->has_generic_space =
        c->language == 200 ||
        (c->language == 300 && clc_target_has(c, "__opencl_c_generic_address_space"));
    c->has_global_variables =
        c->language == 200 ||
        (c->language == 300 && clc_target_has(c, "__opencl_c_program_scope_global_variables"));
    c->contracts = true;
    types_init(c);
    sources_init(c);
    pp_begin(c);
    return c;
}

static void fail_after_errors(Clc *c)
{
    if (!c->job->num_errors)
        return;
    buffer_printf(&c->job->log, "%u error%s generated.\n", c->job->num_errors,
                  c->job->num_errors == 1 ? "" : "s");
    job_fail(c->job, STATUS_BAD_INPUT);
}

static Clc *check(Job *job, Arena *arena, const ClcInput *input)
{
    Clc *c = begin(job, arena, input);
    parse_program(c);
    fail_after_errors(c);
    return c;
}

Clc *clc_check(Job *job, const ClcInput *input)
{
    return check(job, &job->arena, input);
}

/* The sources and the tree go in scratch memory, whose pages the later passes then use again. */
IrModule *clc_compile(Job *job, const ClcInput *input)
{
    ArenaMark mark = arena_mark(&job->scratch);
    Clc *c = check(job, &job->scratch, input);
    c->arena = &job->arena; /* the builder releases scratch memory after each function */
    IrModule *module = clc_lower(c);
    job_release(job, c->sources->expansions);
    arena_release(&job->scratch, mark);
    return module;
}

void clc_preprocess(Job *job, const ClcInput *input, Buffer *out)
{
    Clc *c = begin(job, &job->arena, input);
    pp_print(c, out);
    fail_after_errors(c);
}
