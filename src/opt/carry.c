/* In a loop such as `c[i] += a[k] * b[k]`, each iteration loads what the one before stored. A phi
 * carries that value instead, which takes the memory's latency off the chain. */
#include "opt/alias.h"

enum { MAX_CARRIED = 4, MAX_LOOP_SIZE = 256 };

typedef struct Carried {
    uint32_t count;
    Value loads[MAX_CARRIED], stores[MAX_CARRIED];
} Carried;

static bool may_write_between(const IrModule *module, const IrFunc *fn, Value after, Value before,
                              const Location *at)
{
    for (Value v = after + 1; v < before; v++) {
        if (!counts_as_write(&fn->insts[v]))
            continue;
        Location written = alias_location(module, fn, v);
        if (alias_may_overlap(fn, &written, at))
            return true;
    }
    return false;
}

/* The store that leaves the load's bytes as the next iteration finds them. */
static Value find_store(const IrModule *module, const IrFunc *fn, Value loop, Value load)
{
    const IrInst *insts = fn->insts;
    Location at = alias_location(module, fn, load);
    if ((at.base > loop && !ir_has(&insts[at.base], OP_FLOATS)) ||
        may_write_between(module, fn, loop, load, &at))
        return NO_VALUE;
    Value store = NO_VALUE;
    for (Value v = load; v < insts[loop].imm;
         v = (ir_has(&insts[v], OP_OPENS) ? ir_end_of(fn, v) : v) + 1)
        if (insts[v].op == IR_STORE && is_plain_access(&insts[v]) &&
            ir_args(fn, &insts[v])[0] == insts[load].args[0])
            store = v;
    bool matches = store && ir_access_type(fn, &insts[store]) == insts[load].type &&
                   ir_access_components(&insts[store]) == ir_access_components(&insts[load]);
    return matches && !may_write_between(module, fn, store, insts[loop].imm, &at) ? store
                                                                                  : NO_VALUE;
}

/* Takes an innermost loop that repeats only from its bottom, and the loads before it branches. */
static Carried find_carried(const IrModule *module, const IrFunc *fn, Value loop)
{
    const IrInst *insts = fn->insts;
    Carried carried = {0};
    Value last = insts[loop].imm - 1;
    if (last - loop > MAX_LOOP_SIZE || insts[last].op != IR_CONTINUE || insts[last].imm != loop)
        return carried;
    for (Value v = loop + 1; v < last; v++)
        if (insts[v].op == IR_LOOP || (insts[v].op == IR_CONTINUE && insts[v].imm == loop))
            return carried;
    for (Value v = loop + 1;
         v < last && !ir_has(&insts[v], OP_OPENS) && carried.count < MAX_CARRIED; v++) {
        bool is_load = insts[v].op == IR_LOAD && is_plain_access(&insts[v]);
        carried.loads[carried.count] = v;
        carried.stores[carried.count] = is_load ? find_store(module, fn, loop, v) : NO_VALUE;
        carried.count += carried.stores[carried.count] != NO_VALUE;
    }
    return carried;
}

static bool carry_hook(Rewriter *r, Value loop)
{
    Builder *b = r->b;
    const IrFunc *old = r->old;
    const IrInst *inst = &old->insts[loop];
    Carried carried = inst->op == IR_LOOP ? find_carried(b->module, old, loop) : (Carried){0};
    if (!carried.count)
        return false;
    uint32_t room = inst->num_args + MAX_CARRIED * IR_MAX_COMPONENTS, count = inst->num_args;
    Value *values = NEW_UNINIT(&b->module->job->scratch, Value, 2 * room), *phis = values + room;
    memcpy(values, rewrite_args(r, loop), inst->num_args * sizeof(Value));
    for (uint32_t i = 0; i < carried.count; i++) {
        const IrInst *load = &old->insts[carried.loads[i]];
        int64_t offset;
        Value base = rewrite_value(r, ir_split_address(old, load->args[0], &offset));
        ir_load(b, load->type, ir_binary_imm(b, IR_PTR_ADD, base, (uint64_t)offset), load->imm, 0,
                values + count);
        count += ir_access_components(load);
    }
    r->map[loop] = ir_loop(b, inst->flags, values, count, phis);
    memcpy(&r->map[loop + 1], phis, inst->num_args * sizeof(Value));
    phis += inst->num_args;
    Value next = loop + 1, last = inst->imm - 1;
    for (uint32_t i = 0; i < carried.count; next = carried.loads[i++] + 1) {
        rewrite_range(r, next, carried.loads[i]);
        rewrite_define_tuple(r, carried.loads[i], phis);
        phis += ir_access_components(&old->insts[carried.loads[i]]);
    }
    rewrite_range(r, next, last);
    if (b->is_reachable) {
        memcpy(values, rewrite_args(r, last), inst->num_args * sizeof(Value));
        count = inst->num_args;
        for (uint32_t i = 0; i < carried.count; i++)
            for (uint32_t arg = 1; arg < old->insts[carried.stores[i]].num_args; arg++)
                values[count++] = rewrite_arg(r, carried.stores[i], arg);
        ir_continue(b, r->map[loop], values, count);
    }
    ir_end(b, &r->map[inst->imm + 1]);
    return true;
}

bool opt_carry(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    for (Value v = 1; v < fn->num_insts; v++) {
        if (fn->insts[v].op == IR_LOOP && find_carried(module, fn, v).count) {
            rewrite_func(module, fn, env, carry_hook, NULL, NULL);
            return true;
        }
    }
    return false;
}
