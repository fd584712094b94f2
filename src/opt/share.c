/* Value numbering for whole branches. An IF that only computes is dropped if the same one has
 * already run, as when sin(x) and cos(x) each guard the same slow path. */
#include "opt/alias.h"

enum { MAX_SHARED_INSTS = 64 };

static bool only_computes(const IrFunc *fn, Value first, Value end)
{
    for (const IrInst *inst = fn->insts + first; inst < fn->insts + end; inst++) {
        bool is_fixed = is_computing_call(inst) ||
                        (inst->op == IR_LOAD && ir_type_of(fn, inst->args[0]) == IR_PTR_CONSTANT);
        if ((ir_has(inst, OP_READS | OP_WRITES | OP_CONVERGENT) && !is_fixed) ||
            (ir_has(inst, OP_TERMINATES) && (inst->op != IR_EXIT || inst->imm < first)))
            return false;
    }
    return true;
}

/* Walks two IFs side by side, through their phis. */
static bool are_alike(const IrFunc *fn, Value earlier, Value later)
{
    Value twins[MAX_SHARED_INSTS] = {0}, end = ir_end_of(fn, later), x = earlier;
    for (Value y = later; y <= end;
         x = ir_skip_floating(fn, x + 1), y = ir_skip_floating(fn, y + 1)) {
        const IrInst *a = &fn->insts[x], *b = &fn->insts[y];
        bool is_marker = ir_has(b, OP_OPENS) || b->op == IR_ELSE || b->op == IR_END;
        if (a->op != b->op || a->type != b->type || a->flags != b->flags ||
            a->num_args != b->num_args ||
            (!is_marker && a->imm != (b->op == IR_EXIT ? twins[b->imm - later] : b->imm)))
            return false;
        for (uint32_t i = 0; i < b->num_args; i++) {
            Value arg = ir_args(fn, b)[i];
            if (ir_args(fn, a)[i] !=
                (arg > later && !ir_has(&fn->insts[arg], OP_FLOATS) ? twins[arg - later] : arg))
                return false;
        }
        twins[y - later] = x;
    }
    return true;
}

static bool reuse_branch(Rewriter *r, Value v)
{
    Value earlier = ((const Value *)r->context)[v];
    if (!earlier)
        return false;
    Value from = ir_end_of(r->old, earlier) + 1;
    for (Value phi = ir_end_of(r->old, v) + 1; r->old->insts[phi].op == IR_PHI; phi++)
        rewrite_define(r, phi, rewrite_value(r, from++));
    return true;
}

bool opt_share_branches(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *arena = &module->job->scratch;
    ArenaMark mark = arena_mark(arena);
    Value *latest_on = NEW_ARRAY(arena, Value, fn->num_insts),
          *replacement = NEW_ARRAY(arena, Value, fn->num_insts);
    Value *visible_until = NEW_UNINIT(arena, Value, fn->num_insts);
    VEC(Value) arm_ends = {0};
    VEC_PUSH(arena, arm_ends, fn->num_insts);
    bool has_work = false;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_IF && ir_end_of(fn, v) - v < MAX_SHARED_INSTS) {
            Value earlier = latest_on[inst->args[0]];
            if (earlier && v < visible_until[earlier] && v > ir_end_of(fn, earlier) &&
                only_computes(fn, v, ir_end_of(fn, v)) && are_alike(fn, earlier, v)) {
                replacement[v] = earlier;
                has_work = true;
                v = ir_end_of(fn, v);
                continue;
            }
            latest_on[inst->args[0]] = v;
            visible_until[v] = VEC_LAST(arm_ends);
        }
        arm_ends.len -= inst->op == IR_ELSE || inst->op == IR_END;
        if (ir_has(inst, OP_OPENS) || inst->op == IR_ELSE)
            VEC_PUSH(arena, arm_ends, inst->imm);
    }
    if (has_work)
        rewrite_func(module, fn, env, reuse_branch, NULL, replacement);
    arena_release(arena, mark);
    return has_work;
}
