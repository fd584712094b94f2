/* A loop that stores to one place in every iteration, and never looks there, stores as it leaves.
 */
#include "opt/alias.h"

enum { MAX_LOOP_SIZE = 256, MAX_DEFERRED = 4 };

typedef struct Deferred {
    Value loop;
    uint32_t count;
    Value stores[MAX_DEFERRED];
} Deferred;

static bool leaves(const IrInst *inst, Value loop)
{
    return inst->op == IR_RETURN || (inst->op == IR_EXIT && inst->imm <= loop) ||
           (inst->op == IR_CONTINUE && inst->imm < loop);
}

static bool can_wait(const IrModule *module, const IrFunc *fn, Value loop, Value store)
{
    Location at = alias_location(module, fn, store);
    if (!at.base || (at.base > loop && !ir_has(&fn->insts[at.base], OP_FLOATS)))
        return false;
    for (Value v = loop + 1; v < fn->insts[loop].imm; v++) {
        if (v < store && leaves(&fn->insts[v], loop))
            return false;
        if (v == store || !ir_has(&fn->insts[v], OP_READS | OP_WRITES))
            continue;
        Location other = alias_location(module, fn, v);
        if (!is_plain_access(&fn->insts[v]) || alias_may_overlap(fn, &other, &at))
            return false;
    }
    return true;
}

static Deferred find_deferred(const IrModule *module, const IrFunc *fn, Value loop)
{
    Deferred deferred = {loop};
    Value end = fn->insts[loop].imm;
    for (Value v = loop + 1;
         end - loop <= MAX_LOOP_SIZE && v < end && deferred.count < MAX_DEFERRED; v++) {
        const IrInst *inst = &fn->insts[v];
        if (ir_has(inst, OP_OPENS))
            v = ir_end_of(fn, v);
        else if (inst->op == IR_STORE && is_plain_access(inst) && can_wait(module, fn, loop, v))
            deferred.stores[deferred.count++] = v;
    }
    return deferred;
}

static bool defer_hook(Rewriter *r, Value v)
{
    Deferred *deferred = r->context;
    const IrInst *inst = &r->old->insts[v];
    if (deferred->count && v > r->old->insts[deferred->loop].imm)
        deferred->count = 0;
    if (!deferred->count && inst->op == IR_LOOP)
        *deferred = find_deferred(r->b->module, r->old, v);
    for (uint32_t i = 0; i < deferred->count; i++) {
        if (v == deferred->stores[i])
            return true;
        if (leaves(inst, deferred->loop))
            rewrite_copy(r, deferred->stores[i]);
    }
    return false;
}

bool opt_defer_stores(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    for (Value v = 1; v < fn->num_insts; v++) {
        if (fn->insts[v].op == IR_LOOP && find_deferred(module, fn, v).count) {
            rewrite_func(module, fn, env, defer_hook, NULL, &(Deferred){0});
            return true;
        }
    }
    return false;
}
