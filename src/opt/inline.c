/* Inlining is a copy of the callee inside a BLOCK, which its RETURNs exit. */
#include "ir/library.h"
#include "opt/alias.h"

typedef struct Inliner {
    const Value *args;
    Value block;
    uint32_t first_slot;
    bool is_from_library;
} Inliner;

enum { MAX_CALL_VALUES = 32 };

bool opt_can_call(const IrEnv *env, const IrFunc *fn)
{
    return (!env || env->target->has_calls) && fn->num_params + fn->num_results <= MAX_CALL_VALUES;
}

static Value map_floating(Rewriter *r, Value old)
{
    const Inliner *inliner = r->context;
    const IrInst *inst = &r->old->insts[old];
    if (inst->op == IR_PARAM)
        return inliner->args[inst->imm];
    if (inst->op == IR_SLOT)
        return ir_leaf(r->b, IR_SLOT, IR_PTR_PRIVATE, inliner->first_slot + inst->imm);
    if (inst->op == IR_GLOBAL && inliner->is_from_library)
        return ir_leaf(r->b, IR_GLOBAL, inst->type, library_import_global(r->b->module, inst->imm));
    return NO_VALUE;
}

static bool map_return(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    if (inst->op != IR_RETURN)
        return opt_expand_builtin(r, old);
    ir_exit(r->b, ((const Inliner *)r->context)->block, rewrite_args(r, old), inst->num_args);
    return true;
}

static void inline_body(Builder *b, const IrFunc *callee, bool is_from_library, const Value *args,
                        Value *results)
{
    Arena *scratch = &b->module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    SourceLine line = b->line;
    Inliner inliner = {args, ir_block(b), b->fn->slots.len, is_from_library};
    VEC_EACH (slot, callee->slots) {
        Value address = ir_leaf(b, IR_SLOT, IR_PTR_PRIVATE, ir_add_slot(b->module, b->fn, *slot));
        ir_emit(b, (IrInst){IR_FORGET}, &address, 1);
    }
    Rewriter r;
    rewrite_begin(&r, b, callee);
    r.hook = map_return;
    r.float_hook = map_floating;
    r.context = &inliner;
    rewrite_range(&r, 1, callee->num_insts);
    b->line = line;
    Value *returned = NEW_UNINIT(scratch, Value, callee->num_results);
    ir_end(b, returned);
    for (uint32_t i = 0; i < callee->num_results; i++)
        results[i] = b->is_reachable ? returned[i] : ir_undef(b, callee->result_types[i]);
    arena_release(scratch, mark);
}

void opt_inline_builtin(Builder *b, uint32_t index, const Value *args, Value *results)
{
    IrFunc callee = library_func(b->module->library, index);
    inline_body(b, &callee, true, args, results);
}

/* With no pointer passed in, any private memory that it touches is its own. */
static bool only_computes(const IrFunc *fn)
{
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++) {
        IrType address = inst->num_args ? ir_type_of(fn, ir_args(fn, inst)[0]) : IR_VOID;
        bool is_own = inst->op != IR_CALL && inst->op != IR_COPY &&
                      (address == IR_PTR_PRIVATE || address == IR_PTR_CONSTANT);
        if ((inst->op == IR_PARAM && ir_is_pointer(inst->type)) ||
            (ir_has(inst, OP_READS | OP_WRITES | OP_CONVERGENT) && !is_own &&
             !is_computing_call(inst)))
            return false;
    }
    return true;
}

/* Makes a library function a function of the module, once. */
static uint32_t import_builtin(IrModule *module, const IrEnv *callers_env, uint32_t index)
{
    for (uint32_t i = module->funcs.len; i-- && module->funcs.data[i]->builtin;)
        if (module->funcs.data[i]->builtin == index + 1 && module->funcs.data[i]->insts)
            return i;
    IrFunc source = library_func(module->library, index);
    uint32_t imported = ir_add_func(module, source.name);
    IrFunc *fn = module->funcs.data[imported];
    *fn = (IrFunc){source.name,
                   .param_types = source.param_types,
                   .result_types = source.result_types,
                   .num_params = source.num_params,
                   .num_results = source.num_results,
                   .inlining = INLINE_NEVER,
                   .builtin = index + 1};
    IrEnv env = {callers_env->target, callers_env->options,
                 .ids_fit_32_bits = callers_env->ids_fit_32_bits};
    Builder b;
    ir_begin(&b, module, fn, &env);
    Value *params = NEW_UNINIT(&module->job->scratch, Value, fn->num_params + fn->num_results);
    for (uint32_t i = 0; i < fn->num_params; i++)
        params[i] = ir_leaf(&b, IR_PARAM, fn->param_types[i], i);
    inline_body(&b, &source, true, params, params + fn->num_params);
    ir_return(&b, params + fn->num_params, fn->num_results);
    ir_finish(&b);
    opt_clean_up(module, fn, "inline");
    opt_free_slots(module, fn, &env);
    opt_finish(module, fn, &env);
    fn->only_computes = only_computes(fn);
    return imported;
}

static bool stays_a_call(const Builder *b, const IrFunc *callee, const Value *args)
{
    uint32_t constants = 0;
    while (constants < callee->num_params && b->fn->insts[args[constants]].op == IR_CONST)
        constants++;
    if (!opt_can_call(b->env, callee))
        return false;
    return callee->inlining == INLINE_NEVER ? constants < callee->num_params
                                            : callee->inlining == INLINE_IF_CONSTANT && !constants;
}

void opt_emit_builtin(Builder *b, uint32_t index, const Value *args, Value *results)
{
    IrFunc callee = library_func(b->module->library, index);
    if (stays_a_call(b, &callee, args))
        ir_call(b, import_builtin(b->module, b->env, index), args, results);
    else
        inline_body(b, &callee, true, args, results);
}

bool opt_expand_builtin(Rewriter *r, Value old)
{
    Builder *b = r->b;
    const IrInst *inst = &r->old->insts[old];
    if (inst->op != IR_BUILTIN || !b->env)
        return false;
    IrFunc callee = library_func(b->module->library, inst->imm);
    const Value *args = rewrite_args(r, old);
    Value *results = NEW_UNINIT(&b->module->job->scratch, Value, callee.num_results);
    opt_emit_builtin(b, inst->imm, args, results);
    rewrite_define_tuple(r, old, results);
    return true;
}

static bool inline_chosen(Rewriter *r, Value old)
{
    if (!((const bool *)r->context)[old])
        return false;
    const IrFunc *callee = r->b->module->funcs.data[r->old->insts[old].imm];
    Value *results = NEW_UNINIT(&r->b->module->job->scratch, Value, callee->num_results);
    inline_body(r->b, callee, false, rewrite_args(r, old), results);
    rewrite_define_tuple(r, old, results);
    return true;
}

void opt_inline_calls(IrModule *module, IrFunc *fn, const IrEnv *env, const bool *chosen)
{
    rewrite_func(module, fn, env, inline_chosen, NULL, (void *)chosen);
}
