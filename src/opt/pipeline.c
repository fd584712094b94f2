/* The passes that one function goes through, and the debugging switches that watch them. */

#include "base/clock.h"
#include "ir/structure.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "opt/passes.h"

/* For the passes whose result may give them more to do. */
enum { MAX_ROUNDS = 4, MAX_REPEATED_SIZE = 2000 };

typedef bool Pass(IrModule *module, IrFunc *fn, const IrEnv *env);

void opt_pass_done(IrModule *module, const IrFunc *fn, const char *pass)
{
    Job *job = module->job;
    if (job->debug.time && module->pass_started)
        buffer_printf(&job->log, "time: %-10s %8.1f us %7u instructions  %s\n", pass,
                      (double)(clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - module->pass_started) /
                          1000,
                      fn->num_insts, fn->name);
    if (job->debug.dump[0] && (!strcmp(job->debug.dump, pass) || !strcmp(job->debug.dump, "all"))) {
        buffer_printf(&job->log, "; after %s\n", pass);
        ir_print_func(&job->log, module, fn);
    }
    if (job->debug.verify)
        ir_verify(module, fn);
    if (job->debug.time)
        module->pass_started = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

void opt_clean_up(IrModule *module, IrFunc *fn, const char *pass)
{
    opt_pass_done(module, fn, pass);
    opt_dce(module, fn, NULL);
    opt_pass_done(module, fn, "dce");
}

static bool run(IrModule *module, IrFunc *fn, const IrEnv *env, Pass *pass, const char *name)
{
    bool changed = pass(module, fn, env);
    if (changed)
        opt_clean_up(module, fn, name);
    return changed;
}

static bool run_optional(IrModule *module, IrFunc *fn, const IrEnv *env, Pass *pass,
                         const char *name)
{
    unsigned stop = module->job->debug.stop;
    if ((stop && ++module->optional_passes >= stop) ||
        (env && env->options && env->options->no_optimise))
        return false;
    return run(module, fn, env, pass, name);
}

static void repeat(IrModule *module, IrFunc *fn, const IrEnv *env, Pass *pass, const char *name)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++)
        if (!run_optional(module, fn, env, pass, name) || fn->num_insts > MAX_REPEATED_SIZE)
            break;
}

static void structure(IrModule *module, IrFunc *fn, StructureForm form)
{
    ir_structure(module, fn, form);
    opt_pass_done(module, fn, "structure");
}

void opt_make_ssa(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    bool as_block_ips = module->job->debug.block_ips && env;
    opt_pass_done(module, fn, "input");
    module->had_gotos |= fn->num_labels;
    if (fn->num_labels || as_block_ips)
        structure(module, fn, as_block_ips ? STRUCTURE_BLOCK_IPS : STRUCTURE_NESTED);
    fn->is_raw = true;
    run(module, fn, env, opt_promote, "promote");
}

void opt_free_slots(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        bool promoted = run(module, fn, env, opt_promote, "promote");
        /* A test such as `i < 8 && x` hides a loop's count. */
        if (env && fn->slots.len && ir_has_op(fn, IR_LOOP))
            run_optional(module, fn, env, opt_thread, "thread");
        if (!run_optional(module, fn, env, opt_unroll, "unroll") && !promoted)
            break;
    }
}

void opt_finish(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    run(module, fn, env, opt_copy_arguments, "arguments");
    if (module->had_gotos && ir_may_miss_barrier(&module->job->scratch, fn)) {
        structure(module, fn, STRUCTURE_BY_BARRIERS);
        run(module, fn, env, opt_promote, "promote");
    }
    /* The library's functions get the rest where they are inlined. */
    if (env) {
        run_optional(module, fn, env, opt_resolve_spaces, "spaces");
        run_optional(module, fn, env, opt_share_tables, "tables");
        run_optional(module, fn, env, opt_promote_indexed, "indexed");
        repeat(module, fn, env, opt_thread, "thread");
        repeat(module, fn, env, opt_sink_stores, "sink");
        bool has_lifted = run_optional(module, fn, env, opt_lift, "lift");
        /* Offsets that have lost their constants are more often alike. */
        if (run_optional(module, fn, env, opt_combine, "combine") && has_lifted)
            run_optional(module, fn, env, opt_lift, "lift");
        repeat(module, fn, env, opt_forward, "forward");
        run_optional(module, fn, env, opt_share_branches, "share");
        run_optional(module, fn, env, opt_rotate, "rotate");
        run_optional(module, fn, env, opt_hoist, "hoist");
        run_optional(module, fn, env, opt_carry, "carry");
        run_optional(module, fn, env, opt_defer_stores, "defer");
        /* The turns of a batch often read neighbouring addresses. */
        if ((env->target->issues_in_order || env->target->gathers_slowly) &&
            run_optional(module, fn, env, opt_batch, "batch"))
            run_optional(module, fn, env, opt_combine, "combine");
        run_optional(module, fn, env, opt_merge, "merge");
    }
    opt_pass_done(module, fn, "opt");
}
