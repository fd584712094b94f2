#include "ir/rewrite.h"

enum { FEW_VALUES = 20 };

void rewrite_begin(Rewriter *r, Builder *b, const IrFunc *old)
{
    *r = (Rewriter){b, old, NEW_ARRAY(&b->module->job->scratch, Value, old->num_insts)};
}

Value rewrite_floating(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    CHECK(r->b->module->job, ir_has(inst, OP_FLOATS));
    Value value = r->float_hook ? r->float_hook(r, old) : NO_VALUE;
    if (!value)
        value = ir_emit(r->b, *inst, NULL, 0);
    if (ir_has(&r->b->fn->insts[value], OP_FLOATS))
        r->map[old] = value;
    return value;
}

static Value *map_args(Rewriter *r, const IrInst *inst, Value *out)
{
    const Value *args = ir_args(r->old, inst);
    for (uint32_t i = 0; i < inst->num_args; i++)
        out[i] = rewrite_value(r, args[i]);
    return out;
}

Value *rewrite_args(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    return map_args(r, inst, NEW_UNINIT(&r->b->module->job->scratch, Value, inst->num_args));
}

void rewrite_define_tuple(Rewriter *r, Value old, const Value *components)
{
    for (Value v = old + 1; r->old->insts[v].op == IR_EXTRACT; v++)
        r->map[v] = components[r->old->insts[v].imm];
}

static void copy_tuple(Rewriter *r, Value old, const Value *args)
{
    const IrInst *inst = &r->old->insts[old];
    Value components[IR_MAX_COMPONENTS];
    if (inst->op == IR_LOAD && ir_fold_load(r->b, inst, args[0], components)) {
        rewrite_define_tuple(r, old, components);
        return;
    }
    r->map[old] = ir_emit(r->b, *inst, args, inst->num_args);
    for (Value v = old + 1; r->old->insts[v].op == IR_EXTRACT; v++)
        r->map[v] = ir_emit(r->b, r->old->insts[v], &r->map[old], 1);
}

void rewrite_copy(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    Value few[FEW_VALUES];
    rewrite_copy_with(r, old,
                      inst->num_args <= FEW_VALUES ? map_args(r, inst, few) : rewrite_args(r, old));
}

void rewrite_copy_with(Rewriter *r, Value old, const Value *args)
{
    Builder *b = r->b;
    const IrInst *inst = &r->old->insts[old];
    uint32_t count = inst->num_args;
    switch (inst->op) {
    case IR_BLOCK: r->map[old] = ir_block(b); break;
    case IR_IF: r->map[old] = ir_if(b, args[0]); break;
    case IR_LOOP: r->map[old] = ir_loop(b, inst->flags, args, count, &r->map[old + 1]); break;
    case IR_EXIT: ir_exit(b, r->map[inst->imm], args, count); break;
    case IR_CONTINUE: ir_continue(b, r->map[inst->imm], args, count); break;
    case IR_RETURN: ir_return(b, args, count); break;
    case IR_UNREACHABLE: ir_unreachable(b); break;
    default:
        if (ir_ops[inst->op].signature == SIG_TUPLE)
            copy_tuple(r, old, args);
        else
            r->map[old] = ir_emit(b, *inst, args, count);
    }
}

void rewrite_range(Rewriter *r, Value first, Value end)
{
    Builder *b = r->b;
    for (Value v = first; v < end; v++) {
        const IrInst *inst = &r->old->insts[v];
        switch (inst->op) {
        case IR_NOP:
        case IR_PHI:
        case IR_EXTRACT: continue;
        case IR_ELSE: ir_else(b); continue;
        case IR_END: ir_end(b, &r->map[v + 1]); continue;
        }
        if (ir_has(inst, OP_FLOATS))
            continue;
        if (b->is_reachable) {
            b->line = inst->line ? inst->line : b->line;
            if (!r->hook || !r->hook(r, v)) {
                rewrite_copy(r, v);
                continue;
            }
        }
        if (ir_has(inst, OP_OPENS))
            v = ir_end_of(r->old, v);
    }
}

void rewrite_start(Rewrite *w, IrModule *module, IrFunc *fn, const IrEnv *env)
{
    w->mark = arena_mark(&module->job->scratch);
    w->old = *fn;
    ir_begin(&w->b, module, fn, env);
    rewrite_begin(&w->r, &w->b, &w->old);
}

void rewrite_finish(Rewrite *w)
{
    Job *job = w->b.module->job;
    ir_finish(&w->b);
    job_release(job, w->old.insts);
    job_release(job, w->old.extra_args);
    arena_release(&job->scratch, w->mark);
}

void rewrite_func(IrModule *module, IrFunc *fn, const IrEnv *env, RewriteHook *hook,
                  RewriteFloatHook *float_hook, void *context)
{
    Rewrite w;
    rewrite_start(&w, module, fn, env);
    w.r.hook = hook;
    w.r.float_hook = float_hook;
    w.r.context = context;
    rewrite_range(&w.r, 1, w.old.num_insts);
    rewrite_finish(&w);
}
