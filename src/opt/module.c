/* Walks the call graph, callees first, and chooses what to inline.
 *
 * Small functions, those called once and those that a back end cannot call are always inlined. The
 * rest share a budget in each caller, spent first where it buys most. */
#include <stdlib.h>

#include "opt/passes.h"

enum {
    TINY_SIZE = 6,
    SMALL_SIZE = 48,
    KERNEL_BUDGET = 12000,
    FUNCTION_BUDGET = 3000,
    KERNEL_ROUNDS = 4
};

typedef enum Visit { UNSEEN, ON_PATH, DONE } Visit;

typedef struct FuncInfo {
    Visit visit;
    Value next_inst; /* where the search resumes */
    uint32_t num_calls;
    uint32_t depth; /* of the calls below it */
    bool must_inline;
} FuncInfo;

typedef struct CallGraph {
    IrModule *module;
    const IrEnv *env;
    FuncInfo *infos;
    uint32_t num_funcs; /* without those imported from the library, which come ready */
    VEC(uint32_t) order;
    bool only_checks;
} CallGraph;

typedef struct Site {
    Value call;
    uint32_t size, cost;
} Site;

/* A kernel's attributes tell more than the module's env. */
static const IrEnv *env_for(const CallGraph *g, const IrFunc *fn, IrEnv *own)
{
    if (!g->env || !fn->kernel)
        return g->env;
    *own = *g->env;
    own->uniform_groups |= fn->kernel->needs_uniform_groups;
    if (fn->kernel->required_group_size[0])
        memcpy(own->local_size, fn->kernel->required_group_size, sizeof own->local_size);
    return own;
}

static bool is_root(const CallGraph *g, const IrFunc *fn)
{
    return fn->insts && (fn->kernel || (!g->env && fn->is_exported));
}

static void enter(CallGraph *g, uint32_t index)
{
    IrFunc *fn = g->module->funcs.data[index];
    IrEnv own;
    g->infos[index].visit = ON_PATH;
    if (!g->only_checks)
        opt_make_ssa(g->module, fn, env_for(g, fn, &own));
}

/* Returns the next function that this one calls and the search has not seen, or its own index. */
static uint32_t next_callee(CallGraph *g, uint32_t index)
{
    const IrFunc *fn = g->module->funcs.data[index];
    for (Value *v = &g->infos[index].next_inst; *v < fn->num_insts;) {
        const IrInst *call = &fn->insts[(*v)++];
        if (call->op != IR_CALL || call->imm >= g->num_funcs)
            continue;
        const IrFunc *callee = g->module->funcs.data[call->imm];
        FuncInfo *info = &g->infos[call->imm];
        if (!callee->insts)
            diag_fatal(g->module->job, call->line, "function '%s' is called but never defined",
                       callee->name);
        if (info->visit == ON_PATH)
            diag_fatal(g->module->job, call->line,
                       "recursive call of '%s'; OpenCL does not allow recursion", callee->name);
        info->num_calls++;
        if (info->visit == UNSEEN)
            return call->imm;
    }
    return index;
}

/* Each level of inlining copies all that is below it. */
static void measure_depth(CallGraph *g, uint32_t index)
{
    const IrFunc *fn = g->module->funcs.data[index];
    uint32_t *depth = &g->infos[index].depth;
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        if (inst->op == IR_CALL && inst->imm < g->num_funcs)
            *depth = MAX(*depth, g->infos[inst->imm].depth + 1);
    if (*depth > IR_MAX_CALL_DEPTH)
        diag_fatal(g->module->job, fn->line, "calls below '%s' are nested more than %d deep",
                   fn->name, IR_MAX_CALL_DEPTH);
}

static void search_from(CallGraph *g, uint32_t root, uint32_t *path)
{
    uint32_t depth = 0;
    enter(g, path[depth++] = root);
    while (depth) {
        uint32_t top = path[depth - 1], callee = next_callee(g, top);
        if (callee != top) {
            enter(g, path[depth++] = callee);
            continue;
        }
        measure_depth(g, top);
        g->infos[top].visit = DONE;
        VEC_PUSH(&g->module->job->scratch, g->order, top);
        depth--;
    }
}

static bool needs_kernel(const IrFunc *fn)
{
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        if (ir_has(inst, OP_CONVERGENT) || inst->op == IR_IMAGE_INFO ||
            inst->op == IR_IMAGE_SAMPLE || inst->op == IR_IMAGE_READ || inst->op == IR_IMAGE_WRITE)
            return true;
    return false;
}

/* Inlining pays most in loops, and where it may free a slot or fold a constant. */
static uint32_t benefit(const IrFunc *fn, const IrInst *call, bool is_in_loop)
{
    bool passes_slot = false, passes_constant = false;
    for (uint32_t i = 0; i < call->num_args; i++) {
        const IrInst *arg = &fn->insts[ir_args(fn, call)[i]];
        passes_slot |= arg->type == IR_PTR_PRIVATE || arg->op == IR_PTR_CAST;
        passes_constant |= arg->op == IR_CONST;
    }
    return (1 + 2 * passes_slot + passes_constant) * (is_in_loop ? 4 : 1);
}

static int by_cost(const void *first, const void *second)
{
    const Site *x = first, *y = second;
    return x->cost != y->cost ? (x->cost < y->cost ? -1 : 1) : x->call < y->call ? -1 : 1;
}

static bool choose_calls(CallGraph *g, const IrFunc *fn, uint32_t *budget, bool only_loops,
                         bool *chosen)
{
    Job *job = g->module->job;
    VEC(Site) sites = {0};
    bool any = false;
    for (Value v = 1, loop_end = 0; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_LOOP)
            loop_end = MAX(loop_end, inst->imm);
        if (inst->op != IR_CALL || inst->imm >= g->num_funcs)
            continue;
        const IrFunc *callee = g->module->funcs.data[inst->imm];
        const FuncInfo *info = &g->infos[inst->imm];
        uint32_t size = callee->num_insts;
        /* noinline is there to save code, which a call of a tiny function does not. */
        bool is_optional = !info->must_inline && !job->debug.calls &&
                           (callee->inlining != INLINE_NEVER || size <= TINY_SIZE);
        chosen[v] =
            info->must_inline || (is_optional && (size <= SMALL_SIZE || info->num_calls == 1 ||
                                                  callee->inlining == INLINE_ALWAYS));
        if (is_optional && !chosen[v] && (v < loop_end || !only_loops))
            VEC_PUSH(&job->scratch, sites, (Site){v, size, size / benefit(fn, inst, v < loop_end)});
        any |= chosen[v];
    }
    if (sites.len)
        qsort(sites.data, sites.len, sizeof(Site), by_cost);

    VEC_EACH (site, sites) {
        if (site->size <= *budget) {
            *budget -= site->size;
            any = chosen[site->call] = true;
        }
    }
    return any;
}

static void drop_body(Job *job, IrFunc *fn)
{
    job_release(job, fn->insts);
    job_release(job, fn->extra_args);
    fn->insts = NULL;
    fn->extra_args = NULL;
    fn->num_insts = fn->num_extra_args = 0;
}

/* A function that loses its only call gives up its memory at once. */
static void inline_chosen(CallGraph *g, IrFunc *fn, const IrEnv *env, const bool *chosen)
{
    Job *job = g->module->job;
    VEC(IrFunc *) spent = {0};
    for (Value v = 1; v < fn->num_insts; v++) {
        uint32_t callee = fn->insts[v].imm;
        if (chosen[v] && g->infos[callee].num_calls == 1 &&
            !is_root(g, g->module->funcs.data[callee]))
            VEC_PUSH(&job->scratch, spent, g->module->funcs.data[callee]);
    }
    opt_inline_calls(g->module, fn, env, chosen);
    opt_clean_up(g->module, fn, "inline");
    VEC_EACH (callee, spent)
        drop_body(job, *callee);
}

static void inline_into(CallGraph *g, uint32_t index)
{
    IrModule *module = g->module;
    IrFunc *fn = module->funcs.data[index];
    IrEnv own;
    const IrEnv *env = env_for(g, fn, &own);
    uint32_t budget = fn->kernel ? KERNEL_BUDGET : FUNCTION_BUDGET;
    /* Inlining may bring into a kernel's loops calls that their own function could not afford. */
    for (unsigned round = 0, again = true; again; round++) {
        ArenaMark mark = arena_mark(&module->job->scratch);
        bool *chosen = NEW_ARRAY(&module->job->scratch, bool, fn->num_insts);
        again = choose_calls(g, fn, &budget, round > 0, chosen);
        if (again)
            inline_chosen(g, fn, env, chosen);
        again &= fn->kernel && round + 1 < KERNEL_ROUNDS;
        arena_release(&module->job->scratch, mark);
    }
    opt_free_slots(module, fn, env);
    g->infos[index].must_inline = !opt_can_call(env, fn) || needs_kernel(fn);
}

/* Callers come before their callees here, and imported functions after both. */
static void finish_or_drop(CallGraph *g, uint32_t index, bool *is_called)
{
    IrFunc *fn = g->module->funcs.data[index];
    IrEnv own;
    if (!is_called[index] && !is_root(g, fn))
        return;
    is_called[index] = true;
    opt_finish(g->module, fn, env_for(g, fn, &own));
    for (Value v = 1; v < fn->num_insts; v++)
        if (fn->insts[v].op == IR_CALL)
            is_called[fn->insts[v].imm] = true;
}

static void keep_imports(CallGraph *g, bool *is_called)
{
    for (bool found = true; found;) {
        found = false;
        for (uint32_t i = g->num_funcs; i < g->module->funcs.len; i++) {
            const IrFunc *fn = g->module->funcs.data[i];
            for (Value v = 1; is_called[i] && v < fn->num_insts; v++)
                if (fn->insts[v].op == IR_CALL && !is_called[fn->insts[v].imm])
                    found = is_called[fn->insts[v].imm] = true;
        }
    }
}

static CallGraph search(IrModule *module, const IrEnv *env, bool only_checks)
{
    Job *job = module->job;
    CallGraph g = {module, env, NEW_ARRAY(&job->scratch, FuncInfo, module->funcs.len),
                   module->funcs.len, .only_checks = only_checks};
    uint32_t *path = NEW_UNINIT(&job->scratch, uint32_t, g.num_funcs);
    for (uint32_t i = 0; i < g.num_funcs; i++)
        if (g.infos[i].visit == UNSEEN && is_root(&g, module->funcs.data[i]))
            search_from(&g, i, path);
    return g;
}

void opt_check_calls(IrModule *module)
{
    ArenaMark mark = arena_mark(&module->job->scratch);
    search(module, &(IrEnv){0}, true);
    arena_release(&module->job->scratch, mark);
}

void opt_module(IrModule *module, const IrEnv *env)
{
    Job *job = module->job;
    ArenaMark mark = arena_mark(&job->scratch);
    CallGraph g = search(module, env, false);
    VEC_EACH (index, g.order)
        inline_into(&g, *index);

    bool *is_called = NEW_ARRAY(&job->scratch, bool, module->funcs.len);
    for (uint32_t i = g.order.len; i--;)
        finish_or_drop(&g, g.order.data[i], is_called);
    keep_imports(&g, is_called);
    for (uint32_t i = 0; i < module->funcs.len; i++)
        if (!is_called[i])
            drop_body(job, module->funcs.data[i]);
    arena_release(&job->scratch, mark);
}
