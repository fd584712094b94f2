/* Moves the test at the top of a loop to its bottom, and makes it once more before the loop. That
 * saves a jump in each iteration and lets invariant loads leave. The extra test is paid for an
 * innermost loop, and folds away for any that is known to run. */
#include "opt/passes.h"

enum { MAX_TEST_SIZE = 4, MAX_DEPTH = 8 };

typedef struct Rotator {
    Value *tests; /* for a LOOP that can be rotated, the IF that leaves it */
    bool *is_innermost;
    unsigned depth;
} Rotator;

static bool can_repeat(const IrInst *inst)
{
    return (ir_has(inst, OP_PURE) && !ir_has(inst, OP_COSTLY)) || inst->op == IR_EXTRACT ||
           (inst->op == IR_LOAD && !(inst->flags & IR_VOLATILE));
}

/* The loop must be `phis, a little code, if c { jump } ..., continue`. */
static Value find_test(const IrFunc *fn, Value loop)
{
    const IrInst *insts = fn->insts;
    Value v = loop + 1 + insts[loop].num_args, last = insts[loop].imm - 1;
    for (unsigned size = 0; can_repeat(&insts[v]) && size <= MAX_TEST_SIZE; v++)
        size += !ir_has(&insts[v], OP_FLOATS) && insts[v].op != IR_EXTRACT;
    if (insts[v].op != IR_IF || insts[last].op != IR_CONTINUE || insts[last].imm != loop)
        return NO_VALUE;
    Value body = past_loop_test(fn, loop, v);
    return body && body < last ? v : NO_VALUE;
}

/* Runs the top on the operands of `entry`, and counts what it passes to the body: those, and then
 * what it loaded, which the body need not load again. */
static uint32_t copy_top(Rewriter *r, Value loop, Value test, Value entry, Value *passed)
{
    uint32_t count = r->old->insts[loop].num_args;
    memcpy(passed, rewrite_args(r, entry), count * sizeof(Value));
    memcpy(&r->map[loop + 1], passed, count * sizeof(Value));
    rewrite_range(r, loop + 1, test);
    for (Value v = loop + 1; v < test; v++)
        if (r->old->insts[v].op == IR_EXTRACT)
            passed[count++] = r->map[v];
    return count;
}

static void resume_top(Rewriter *r, Value loop, Value test, const Value *phis)
{
    for (Value v = loop + 1; v < test; v++) {
        IrOp op = r->old->insts[v].op;
        if (op == IR_PHI || op == IR_EXTRACT)
            r->map[v] = *phis++;
        else if (op != IR_LOAD)
            rewrite_range(r, v, v + 1);
    }
}

static bool rotate_hook(Rewriter *r, Value loop)
{
    Rotator *rotator = r->context;
    const IrInst *inst = &r->old->insts[loop];
    if (inst->op != IR_LOOP || !rotator->tests[loop] || rotator->depth == MAX_DEPTH)
        return false;
    Builder *b = r->b;
    Value test = rotator->tests[loop], body = ir_end_of(r->old, test) + 1, last = inst->imm - 1;
    Arena *scratch = &b->module->job->scratch;
    Value *passed = NEW_UNINIT(scratch, Value, test - loop);
    uint32_t count = copy_top(r, loop, test, loop, passed);
    Value condition = rewrite_arg(r, test, 0);
    if (!rotator->is_innermost[loop] && b->fn->insts[condition].op != IR_CONST)
        return false;
    Value block = r->map[loop] = ir_block(b);
    rewrite_range(r, test, body);

    Value *phis = NEW_UNINIT(scratch, Value, count);
    Value label = r->map[loop] = ir_loop(b, inst->flags, passed, count, phis);
    resume_top(r, loop, test, phis);
    rotator->depth++;
    rewrite_range(r, body, last);
    rotator->depth--;
    if (b->is_reachable) {
        copy_top(r, loop, test, last, passed);
        rewrite_range(r, test, body);
        ir_continue(b, label, passed, count);
    }
    Value *results = &r->map[inst->imm + 1];
    ir_end(b, results);
    ir_exit(b, block, results, ir_count_phis(r->old, inst->imm));
    ir_end(b, results);
    return true;
}

bool opt_rotate(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Rotator rotator = {NEW_UNINIT(scratch, Value, fn->num_insts),
                       NEW_UNINIT(scratch, bool, fn->num_insts)};
    bool has_work = false;
    for (Value v = 1, latest = NO_VALUE; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_LOOP) {
            rotator.tests[v] = find_test(fn, v);
            latest = v;
        } else if (inst->op == IR_CONTINUE && fn->insts[inst->imm].imm != v + 1) {
            rotator.tests[inst->imm] = NO_VALUE;
        } else if (inst->op == IR_END && fn->insts[inst->imm].op == IR_LOOP) {
            rotator.is_innermost[inst->imm] = inst->imm == latest;
            has_work |= rotator.tests[inst->imm] != NO_VALUE;
        }
    }
    if (has_work)
        rewrite_func(module, fn, env, rotate_hook, NULL, &rotator);
    arena_release(scratch, mark);
    return has_work;
}
