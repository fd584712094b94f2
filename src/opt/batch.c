/* Runs a short loop four turns at a time, while its counter shows that four more will come, and
 * leaves the rest to the loop as it was.
 *
 * A thread that cannot run ahead by itself then waits once for the four turns' loads. And where
 * each lane *walks* through memory of its own, the turns' accesses merge, which saves gathers. */
#include "ir/eval.h"
#include "ir/uniformity.h"
#include "opt/passes.h"

enum { TURNS = 4, MAX_BODY_SIZE = 28, MAX_STEP = 1 << 20, MAX_ADDRESS_DEPTH = 8 };
enum { MAX_COUNTED_TURNS = 4096 };

typedef struct Batcher {
    const bool *varying;
    bool wants_walks; /* otherwise, loops that only read */
} Batcher;

/* The loop repeats while `low` is below `high`. One is a counter plus `ahead`; the other is fixed.
 */
typedef struct Race {
    Value test; /* the IF that leaves the loop */
    Value low, high;
    bool is_signed, is_strict, counter_is_low;
    uint32_t counter;
    int64_t ahead;
    uint64_t gain; /* in each turn */
} Race;

static bool is_read(const IrInst *inst)
{
    return (inst->op == IR_LOAD && !(inst->flags & IR_VOLATILE)) || inst->op == IR_IMAGE_SAMPLE ||
           inst->op == IR_IMAGE_READ;
}

static bool may_repeat(const Batcher *batcher, const IrInst *inst)
{
    return ir_has(inst, OP_PURE) || inst->op == IR_EXTRACT || is_read(inst) ||
           (batcher->wants_walks && inst->op == IR_STORE && !(inst->flags & IR_VOLATILE));
}

/* The loop must be `phis, straight code, if c { exit }, continue`. */
static Value find_test(const Batcher *batcher, const IrFunc *fn, Value loop)
{
    const IrInst *insts = fn->insts;
    Value v = loop + 1 + insts[loop].num_args, last = insts[loop].imm - 1;
    unsigned size = 0, reads = 0;
    for (; may_repeat(batcher, &insts[v]); v++) {
        size += !ir_has(&insts[v], OP_FLOATS) && insts[v].op != IR_EXTRACT;
        reads += is_read(&insts[v]);
    }
    if (!(reads || batcher->wants_walks) || size > MAX_BODY_SIZE || insts[v].op != IR_IF ||
        insts[last].op != IR_CONTINUE || insts[last].imm != loop)
        return NO_VALUE;
    /* The exit may bring a store that was deferred. */
    Value exit = v + 1;
    while (batcher->wants_walks && may_repeat(batcher, &insts[exit]))
        exit++;
    Value rest = past_loop_exit(fn, loop, v, exit);
    return rest && ir_skip_floating(fn, rest) == last ? v : NO_VALUE;
}

/* Finds what a value gains in each turn, if that is a constant. */
static bool find_gain(const IrFunc *fn, Value loop, Value v, unsigned depth, uint64_t *gain)
{
    const IrInst *inst = &fn->insts[v];
    *gain = 0;
    if (v < loop || ir_has(inst, OP_FLOATS))
        return true;
    if (inst->op == IR_PHI) {
        const IrInst *next =
            &fn->insts[ir_args(fn, &fn->insts[fn->insts[loop].imm - 1])[inst->imm]];
        return (next->op == IR_IADD || next->op == IR_PTR_ADD) && next->args[0] == v &&
               ir_get_const(fn, next->args[1], gain);
    }
    uint64_t y;
    if (depth == MAX_ADDRESS_DEPTH || !find_gain(fn, loop, inst->args[0], depth + 1, gain))
        return false;
    switch (inst->op) {
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT: return true;
    case IR_IADD:
    case IR_PTR_ADD: return find_gain(fn, loop, inst->args[1], depth + 1, &y) && (*gain += y, true);
    case IR_SHL: return ir_get_const(fn, inst->args[1], &y) && (*gain <<= y % 64, true);
    default: return false;
    }
}

/* Lanes that leave one by one lose more by the loop that follows, unless they do nothing but walk.
 */
static bool is_worth_it(const Batcher *batcher, const IrModule *module, const IrFunc *fn,
                        Value loop, Value test)
{
    bool has_walk = false, has_other = false;
    for (const IrInst *inst = &fn->insts[loop]; inst < &fn->insts[test]; inst++) {
        if ((inst->op != IR_LOAD && inst->op != IR_STORE) ||
            !batcher->varying[ir_args(fn, inst)[0]])
            continue;
        Value address = ir_args(fn, inst)[0];
        uint64_t gain, size = ir_type_bytes(module, ir_access_type(fn, inst));
        bool walks = ir_type_of(fn, address) != IR_PTR_PRIVATE &&
                     find_gain(fn, loop, address, 0, &gain) && gain <= 8 &&
                     gain == size * ir_access_components(inst);
        *(walks ? &has_walk : &has_other) = true;
    }
    return batcher->wants_walks ? has_walk && !(has_other && batcher->varying[test])
                                : !batcher->varying[test];
}

/* The sum may wrap, as an unsigned counter's does: a batch runs only where it cannot. */
static Value split_sum(const IrFunc *fn, Value v, int64_t *addend)
{
    const IrInst *inst = &fn->insts[v];
    uint64_t bits;
    bool is_sum = inst->op == IR_IADD && ir_get_const(fn, inst->args[1], &bits);
    *addend = is_sum ? sign_extend(bits, ir_type_bits(inst->type)) : 0;
    return is_sum ? inst->args[0] : v;
}

static bool find_race(const Batcher *batcher, const IrFunc *fn, Value loop, Race *race)
{
    const IrInst *insts = fn->insts;
    race->test = insts[loop].flags == IR_UNROLL_NEVER ? NO_VALUE : find_test(batcher, fn, loop);
    if (!race->test)
        return false;
    const IrInst *ends = &insts[insts[race->test].args[0]];
    race->is_signed = ends->op == IR_SLT || ends->op == IR_SLE;
    race->is_strict = ends->op == IR_SLE || ends->op == IR_ULE || ends->op == IR_IEQ;
    if (!race->is_signed && !race->is_strict && ends->op != IR_ULT)
        return false;
    bool is_first_fixed = ends->args[0] < loop || ir_has(&insts[ends->args[0]], OP_FLOATS);
    Value limit = ends->args[!is_first_fixed];
    Value phi = split_sum(fn, ends->args[is_first_fixed], &race->ahead);
    if ((limit > loop && !ir_has(&insts[limit], OP_FLOATS)) || insts[phi].op != IR_PHI ||
        ir_phi_owner(fn, phi) != loop || (insts[phi].type != IR_I32 && insts[phi].type != IR_I64))
        return false;
    race->counter = insts[phi].imm;
    int64_t step;
    if (split_sum(fn, ir_args(fn, &insts[insts[loop].imm - 1])[race->counter], &step) != phi)
        return false;
    race->counter_is_low = ends->op == IR_IEQ ? step > 0 : is_first_fixed;
    race->low = race->counter_is_low ? ends->args[is_first_fixed] : limit;
    race->high = race->counter_is_low ? limit : ends->args[is_first_fixed];
    race->gain = race->counter_is_low ? (uint64_t)step : -(uint64_t)step;
    return race->gain && race->gain <= MAX_STEP;
}

/* Whether the test would leave the loop within TURNS turns from these values of the phis. */
static Value ends_soon(Rewriter *r, const Race *race, const Value *phis)
{
    Builder *b = r->b;
    Value counter = ir_binary_imm(b, IR_IADD, phis[race->counter], (uint64_t)race->ahead);
    Value low = race->counter_is_low ? counter : rewrite_value(r, race->low);
    Value high = race->counter_is_low ? rewrite_value(r, race->high) : counter;
    Value is_past = ir_binary(b, race->is_signed ? IR_SLT : IR_ULT, high, low);
    Value is_near = ir_binary_imm(b, IR_ULT, ir_binary(b, IR_ISUB, high, low),
                                  (TURNS - 1) * race->gain + race->is_strict);
    return ir_binary(b, IR_OR, is_past, is_near);
}

/* Whether the count is known, and needs no loop for the rest. */
static bool comes_out_even(const IrFunc *fn, Value loop, const Race *race)
{
    uint64_t first, limit;
    if (!ir_get_const(fn, ir_args(fn, &fn->insts[loop])[race->counter], &first) ||
        !ir_get_const(fn, race->counter_is_low ? race->high : race->low, &limit))
        return false;
    Value test = fn->insts[race->test].args[0];
    IrType type = ir_type_of(fn, race->low);
    for (uint64_t turns = 1; turns <= MAX_COUNTED_TURNS; turns++) {
        IrConst args[2] = {{type, limit}, {type, limit}};
        args[race->counter_is_low].bits =
            (first + (uint64_t)race->ahead) & low_mask(ir_type_bits(type));
        if (ir_eval(fn->insts[test].op, IR_I1, args))
            return turns % TURNS == 0;
        first += race->counter_is_low ? race->gain : -race->gain;
    }
    return false;
}

static void run_turns(Rewriter *r, Value loop, const Race *race, unsigned count)
{
    const IrInst *inst = &r->old->insts[loop];
    for (unsigned turn = 0; turn < count && r->b->is_reachable; turn++) {
        rewrite_range(r, loop + 1, race->test);
        memcpy(&r->map[loop + 1], rewrite_args(r, inst->imm - 1), inst->num_args * sizeof(Value));
    }
}

static bool batch_hook(Rewriter *r, Value loop)
{
    const Batcher *batcher = r->context;
    const IrInst *inst = &r->old->insts[loop];
    Race race;
    if (inst->op != IR_LOOP || !find_race(batcher, r->old, loop, &race) ||
        !is_worth_it(batcher, r->b->module, r->old, loop, race.test))
        return false;
    Builder *b = r->b;
    Value *phis = &r->map[loop + 1], *values = rewrite_args(r, loop);
    bool is_even = comes_out_even(r->old, loop, &race);
    if (!is_even) {
        Value batches = ir_loop(b, IR_UNROLL_NEVER, values, inst->num_args, phis);
        ir_if(b, ends_soon(r, &race, phis));
        ir_exit(b, batches, phis, inst->num_args);
        ir_end(b, NULL);
        run_turns(r, loop, &race, TURNS);
        ir_continue(b, batches, phis, inst->num_args);
        ir_end(b, values);
    }
    r->map[loop] = ir_loop(b, IR_UNROLL_NEVER, values, inst->num_args, phis);
    run_turns(r, loop, &race, is_even ? TURNS - 1 : 0);
    rewrite_range(r, loop + 1, inst->imm);
    ir_end(b, &r->map[inst->imm + 1]);
    return true;
}

bool opt_batch(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Batcher batcher = {.wants_walks = env->target->gathers_slowly};
    bool has_work = false;
    for (Value v = 1; v < fn->num_insts && !has_work; v++) {
        Race race;
        if (fn->insts[v].op != IR_LOOP || !find_race(&batcher, fn, v, &race))
            continue;
        if (!batcher.varying)
            batcher.varying =
                (batcher.wants_walks ? ir_guess_varying_along_x : ir_find_varying)(scratch, fn);
        has_work = is_worth_it(&batcher, module, fn, v, race.test);
    }
    if (has_work)
        rewrite_func(module, fn, env, batch_hook, NULL, &batcher);
    arena_release(scratch, mark);
    return has_work;
}
