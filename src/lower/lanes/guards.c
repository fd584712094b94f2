/* A test like `i < n` comes out the same for all the lanes of nearly every chunk. What follows it
 * is copied, so that those chunks run with no mask. */
#include "ir/rewrite.h"
#include "lower/lanes/analysis.h"

enum { MAX_GUARDS = 3, MAX_COPIED_INSTS = 3000, MAX_CONDITION_DEPTH = 6 };

typedef struct Splitter {
    const bool *varying;
    const Stride *strides;
    unsigned guards_left;
    Value body; /* the block that the copies of the RETURN leave */
} Splitter;

static bool is_coherent(const Splitter *s, const IrFunc *fn, Value condition, unsigned depth)
{
    const IrInst *inst = &fn->insts[condition];
    if (!s->varying[condition])
        return true;
    if (!ir_has(inst, OP_PURE) || !inst->num_args || depth > MAX_CONDITION_DEPTH)
        return false;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value arg = inst->args[i];
        if (ir_type_of(fn, arg) == IR_I1 ? !is_coherent(s, fn, arg, depth + 1)
                                         : s->strides[arg].certainty != STRIDE_EXACT)
            return false;
    }
    return true;
}

/* The instruction after the terminator of the arm that holds v. */
static Value end_of_arm(const IrFunc *fn, Value v)
{
    for (; !ir_has(&fn->insts[v], OP_TERMINATES); v++)
        if (ir_has(&fn->insts[v], OP_OPENS))
            v = ir_end_of(fn, v);
    return v + 1;
}

/* The arm that leads to more work is taken to be the usual one. */
static bool usually_holds(const IrFunc *fn, Value guard, Value arm_end)
{
    Value middle = fn->insts[guard].imm, end = fn->insts[middle].imm;
    uint32_t work[2] = {end - middle, middle - guard};
    for (unsigned holds = 0; holds < 2; holds++) {
        const IrInst *last = &fn->insts[(holds ? middle : end) - 1];
        work[holds] += last->op == IR_EXIT && last->imm == guard ? arm_end - end : 0;
    }
    return work[true] >= work[false];
}

static bool split_at_guard(Rewriter *r, Value v)
{
    Splitter *s = r->context;
    const IrInst *inst = &r->old->insts[v];
    if (inst->op == IR_RETURN) {
        ir_exit(r->b, s->body, NULL, 0);
        return true;
    }
    if (!s->guards_left || !(inst->op == IR_LOOP || (inst->op == IR_IF && s->varying[v])))
        return false;
    Value arm_end = end_of_arm(r->old, v);
    if (inst->op == IR_LOOP || arm_end - v > MAX_COPIED_INSTS ||
        !is_coherent(s, r->old, inst->args[0], 0)) {
        s->guards_left = 0;
        return false;
    }
    Builder *b = r->b;
    bool holds = usually_holds(r->old, v, arm_end);
    Value condition = rewrite_arg(r, v, 0),
          exceptions = holds ? ir_unary(b, IR_NOT, condition) : condition;
    if (b->fn->insts[condition].op == IR_CONST)
        return false;
    ir_if(b,
          ir_unary(b, IR_NOT, ir_emit(b, (IrInst){.op = IR_ANY, .type = IR_I1}, &exceptions, 1)));
    rewrite_define(r, inst->args[0], ir_const(b, IR_I1, holds));
    s->guards_left--;
    rewrite_range(r, v, arm_end);
    ir_else(b);
    rewrite_define(r, inst->args[0], condition);
    s->guards_left = 0;
    rewrite_range(r, v, arm_end);
    ir_end(b, NULL);
    return true;
}

void lanes_split_at_guards(const LaneProgram *program, IrFunc *fn)
{
    IrModule *module = program->module;
    Arena *arena = &module->job->scratch;
    ArenaMark mark = arena_mark(arena);
    const bool *varying = lanes_find_varying(arena, fn);
    bool has_guard = false;
    for (Value v = 1; v < fn->num_insts; v++)
        has_guard |= fn->insts[v].op == IR_IF && varying[v];
    if (has_guard && !program->has_barriers) {
        Splitter s = {varying, lanes_find_strides(arena, fn, varying, program->plan->lanes),
                      MAX_GUARDS};
        Rewrite w;
        rewrite_start(&w, module, fn, NULL);
        w.r.hook = split_at_guard;
        w.r.context = &s;
        s.body = ir_block(&w.b);
        rewrite_range(&w.r, 1, w.old.num_insts);
        ir_end(&w.b, NULL);
        ir_return(&w.b, NULL, 0);
        rewrite_finish(&w);
    }
    arena_release(arena, mark);
}
