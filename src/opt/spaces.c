/* Gives a generic phi the one space that all its values come from. The builder's folds carry a
 * known space through everything else. */
#include "opt/passes.h"

enum { MAX_SWEEPS = 8 };

/* IR_VOID stands for "no evidence yet". */
static bool meet(uint8_t *type, uint8_t other)
{
    uint8_t met = !*type || *type == other ? other : other ? IR_PTR_GENERIC : *type;
    bool changed = met != *type;
    *type = met;
    return changed;
}

static bool has_phi_values(const IrInst *inst)
{
    return inst->op == IR_LOOP || inst->op == IR_EXIT || inst->op == IR_CONTINUE;
}

static Value first_phi(const IrFunc *fn, Value v)
{
    return (fn->insts[v].op == IR_LOOP ? v : ir_jump_target(fn, &fn->insts[v])) + 1;
}

/* Returns whether a loop has to be looked at again. */
static bool sweep(const IrFunc *fn, uint8_t *types)
{
    bool again = false;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        const Value *args = ir_args(fn, inst);
        for (uint32_t i = 0; has_phi_values(inst) && i < inst->num_args; i++)
            again |= meet(&types[first_phi(fn, v) + i], types[args[i]]) && inst->op == IR_CONTINUE;
        if (inst->type != IR_PTR_GENERIC || inst->op == IR_PHI || inst->op == IR_UNDEF ||
            (inst->op == IR_CONST && !ir_const_bits(inst)))
            continue;
        if (inst->op == IR_SELECT) {
            meet(&types[v], types[args[1]]);
            meet(&types[v], types[args[2]]);
        } else {
            types[v] = inst->op == IR_PTR_ADD    ? types[args[0]]
                       : inst->op == IR_PTR_CAST ? fn->insts[args[0]].type
                                                 : IR_PTR_GENERIC;
        }
    }
    return again;
}

static bool is_resolved(const uint8_t *types, Value v)
{
    return types[v] && types[v] != IR_PTR_GENERIC;
}

static void cast_inputs(Rewriter *r, Value v)
{
    const uint8_t *types = r->context;
    Value *values = rewrite_args(r, v), phis = first_phi(r->old, v);
    for (uint32_t i = 0; i < r->old->insts[v].num_args; i++)
        if (is_resolved(types, phis + i))
            values[i] = ir_convert(r->b, IR_PTR_CAST, types[phis + i], values[i]);
    rewrite_copy_with(r, v, values);
}

/* Values go into a phi as specific pointers, and come out generic again for its users. */
static void copy_with_casts(Rewriter *r)
{
    for (Value v = 1; v < r->old->num_insts; v++) {
        const IrInst *inst = &r->old->insts[v];
        if (!r->b->is_reachable && ir_has(inst, OP_OPENS)) {
            v = ir_end_of(r->old, v);
        } else if (r->b->is_reachable && has_phi_values(inst)) {
            r->b->line = inst->line;
            cast_inputs(r, v);
        } else if (r->b->is_reachable && inst->op == IR_PHI && is_resolved(r->context, v)) {
            r->map[v] = ir_convert(r->b, IR_PTR_CAST, IR_PTR_GENERIC, r->map[v]);
        } else {
            rewrite_range(r, v, v + 1);
        }
    }
}

static bool has_generic_phi(const IrFunc *fn, const uint8_t *types)
{
    for (Value v = 1; v < fn->num_insts; v++)
        if (fn->insts[v].op == IR_PHI && fn->insts[v].type == IR_PTR_GENERIC &&
            (!types || is_resolved(types, v)))
            return true;
    return false;
}

bool opt_resolve_spaces(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    if (!has_generic_phi(fn, NULL))
        return false;
    ArenaMark mark = arena_mark(&module->job->scratch);
    uint8_t *types = NEW_ARRAY(&module->job->scratch, uint8_t, fn->num_insts);
    unsigned sweeps = 0;
    while (sweeps < MAX_SWEEPS && sweep(fn, types))
        sweeps++;
    bool has_work = sweeps < MAX_SWEEPS && has_generic_phi(fn, types);
    if (has_work) {
        Rewrite w;
        rewrite_start(&w, module, fn, env);
        w.r.context = types;
        copy_with_casts(&w.r);
        rewrite_finish(&w);
    }
    arena_release(&module->job->scratch, mark);
    return has_work;
}
