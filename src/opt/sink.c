/* Where both arms of an IF end by storing to one address, stores once after the END. What is left
 * of the IF often becomes a select. */
#include "opt/alias.h"

enum { MAX_ADDRESS_DEPTH = 6, MAX_DEPTH = 16 };

typedef struct Sinker {
    const bool *sinks; /* for each IF */
    unsigned depth;
} Sinker;

/* Whether two values are the same computation on what precedes the IF. */
static bool are_alike(const IrFunc *fn, Value branch, Value x, Value y, unsigned depth)
{
    const IrInst *first = &fn->insts[x], *second = &fn->insts[y];
    if (x == y || MIN(x, y) < branch || depth == MAX_ADDRESS_DEPTH)
        return x == y;
    if (!ir_has(first, OP_PURE) || !first->num_args || first->op != second->op ||
        first->type != second->type || first->flags != second->flags || first->imm != second->imm)
        return false;
    for (uint32_t i = 0; i < first->num_args; i++)
        if (!are_alike(fn, branch, first->args[i], second->args[i], depth + 1))
            return false;
    return true;
}

static bool can_sink(const IrFunc *fn, Value branch)
{
    Value middle = fn->insts[branch].imm, end = ir_end_of(fn, branch);
    const IrInst *stores[] = {&fn->insts[middle - 2], &fn->insts[end - 2]};
    for (int i = 0; i < 2; i++)
        if (stores[i]->op != IR_STORE || !is_plain_access(stores[i]) ||
            stores[i][1].op != IR_EXIT || stores[i][1].imm != branch)
            return false;
    return stores[0]->imm == stores[1]->imm &&
           ir_access_type(fn, stores[0]) == ir_access_type(fn, stores[1]) &&
           are_alike(fn, branch, ir_args(fn, stores[0])[0], ir_args(fn, stores[1])[0], 0);
}

static Value copy_address(Rewriter *r, Value branch, Value v)
{
    const IrInst *inst = &r->old->insts[v];
    if (v > branch && inst->num_args) {
        for (uint32_t i = 0; i < inst->num_args; i++)
            copy_address(r, branch, inst->args[i]);
        rewrite_copy(r, v);
    }
    return rewrite_value(r, v);
}

/* Copies an arm up to its store, whose values it passes after the exit's own. */
static void copy_arm(Rewriter *r, Value label, Value arm, Value *values)
{
    Value store = r->old->insts[arm].imm - 2;
    rewrite_range(r, arm + 1, store);
    if (!r->b->is_reachable)
        return;
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->old->insts[store + 1].num_args; i++)
        values[count++] = rewrite_arg(r, store + 1, i);
    for (uint32_t i = 1; i < r->old->insts[store].num_args; i++)
        values[count++] = rewrite_arg(r, store, i);
    ir_exit(r->b, label, values, count);
}

static bool sink_hook(Rewriter *r, Value branch)
{
    Sinker *s = r->context;
    if (!s->sinks[branch] || s->depth == MAX_DEPTH)
        return false;
    Value middle = r->old->insts[branch].imm, end = ir_end_of(r->old, branch);
    const IrInst *store = &r->old->insts[end - 2];
    uint32_t num_phis = ir_count_phis(r->old, end);
    Value *values = NEW_UNINIT(&r->b->module->job->scratch, Value, num_phis + store->num_args);
    Value label = ir_if(r->b, rewrite_arg(r, branch, 0));
    s->depth++;
    copy_arm(r, label, branch, values);
    ir_else(r->b);
    copy_arm(r, label, middle, values);
    s->depth--;
    ir_end(r->b, values);
    if (r->b->is_reachable) {
        memcpy(&r->map[end + 1], values, num_phis * sizeof(Value));
        r->b->line = store->line;
        ir_store(r->b, copy_address(r, branch, ir_args(r->old, store)[0]), values + num_phis,
                 store->imm, 0);
    }
    return true;
}

bool opt_sink_stores(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    bool *sinks = NEW_ARRAY(scratch, bool, fn->num_insts);
    uint32_t count = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_IF) {
            count += sinks[v] = can_sink(fn, v);
        } else if (inst->op == IR_EXIT && sinks[inst->imm] && fn->insts[inst->imm].imm != v + 1 &&
                   ir_end_of(fn, inst->imm) != v + 1) {
            sinks[inst->imm] = false;
            count--;
        }
    }
    if (count)
        rewrite_func(module, fn, env, sink_hook, NULL, &(Sinker){sinks});
    arena_release(scratch, mark);
    return count;
}
