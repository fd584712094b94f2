/* Reorders straight-line code so that fewer values are live at once, which may allow more lanes.
 *
 * Each value is computed when something needs it, the operand with the longest history first. An
 * instruction that frees an operand's register runs as soon as it can. The new order of a run is
 * kept only if its peak is lower. */
#include "ir/uniformity.h"
#include "opt/opt.h"

enum { MIN_RUN = 16 };

typedef struct Node {
    uint32_t uses_left;  /* in the whole function */
    uint32_t first_user; /* a list of links, within its run */
    uint32_t num_waits, height;
    bool is_done;
} Node;

typedef struct Link {
    Value user;
    uint32_t next;
} Link;

typedef struct Reorderer {
    const IrFunc *fn;
    Arena *arena;
    const bool *varying;
    Node *nodes;
    VEC(Link) links;
    VEC(Value) order, stack, eager;
    Value first, end; /* of the run */
    Value **orders;   /* by a run's first instruction; each ends with NO_VALUE */
} Reorderer;

static bool is_straight(const IrInst *inst)
{
    return !ir_has(inst, OP_OPENS | OP_TERMINATES) && inst->op != IR_ELSE && inst->op != IR_END &&
           inst->op != IR_PHI;
}

static bool is_node(const IrInst *inst)
{
    return !ir_has(inst, OP_FLOATS) && inst->op != IR_EXTRACT && inst->op != IR_NOP;
}

/* The instruction of the run that makes a value, or NO_VALUE. */
static Value maker_of(const Reorderer *r, Value value)
{
    const IrInst *inst = &r->fn->insts[value];
    if (value < r->first || ir_has(inst, OP_FLOATS))
        return NO_VALUE;
    return inst->op == IR_EXTRACT ? inst->args[0] : value;
}

static int dwords_of(const Reorderer *r, Value value)
{
    const IrInst *inst = &r->fn->insts[value];
    return !r->varying[value] || inst->type <= IR_I1 || ir_ops[inst->op].signature == SIG_TUPLE
               ? 0
               : 1 + (ir_type_bits(inst->type) > 32);
}

static int dwords_made(const Reorderer *r, Value v)
{
    int dwords = dwords_of(r, v);
    while (r->fn->insts[++v].op == IR_EXTRACT)
        dwords += dwords_of(r, v);
    return dwords;
}

/* Counts off the operands' uses, and returns the dwords that this frees. */
static int consume(Reorderer *r, Value v)
{
    const IrInst *inst = &r->fn->insts[v];
    int freed = 0;
    for (uint32_t i = 0; i < inst->num_args; i++)
        if (!--r->nodes[ir_args(r->fn, inst)[i]].uses_left)
            freed += dwords_of(r, ir_args(r->fn, inst)[i]);
    return freed;
}

static void unconsume(Reorderer *r, Value v)
{
    const IrInst *inst = &r->fn->insts[v];
    for (uint32_t i = 0; i < inst->num_args; i++)
        r->nodes[ir_args(r->fn, inst)[i]].uses_left++;
}

/* Above what is live at the start of the run. */
static int peak_of(Reorderer *r, const Value *order, uint32_t count)
{
    int live = 0, peak = 0;
    for (uint32_t i = 0; i < count; i++) {
        live += dwords_made(r, order[i]) - consume(r, order[i]);
        peak = MAX(peak, live);
    }
    for (uint32_t i = 0; i < count; i++)
        unconsume(r, order[i]);
    return peak;
}

static bool frees_as_much(Reorderer *r, Value v)
{
    int freed = consume(r, v);
    unconsume(r, v);
    return freed && freed >= dwords_made(r, v) && r->fn->insts[v].type != IR_I1;
}

static void offer_users(Reorderer *r, Value v, uint32_t waits_ended)
{
    for (uint32_t link = r->nodes[v].first_user; link; link = r->links.data[link].next) {
        Value user = r->links.data[link].user;
        if (!(r->nodes[user].num_waits -= waits_ended) && ir_has(&r->fn->insts[user], OP_PURE))
            VEC_PUSH(r->arena, r->eager, user);
    }
}

static void place(Reorderer *r, Value v)
{
    const IrInst *inst = &r->fn->insts[v];
    r->nodes[v].is_done = true;
    VEC_PUSH(r->arena, r->order, v);
    consume(r, v);
    for (Value part = v; part == v || r->fn->insts[part].op == IR_EXTRACT; part++)
        offer_users(r, part, 1);
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value arg = ir_args(r->fn, inst)[i];
        if (r->nodes[arg].uses_left == 1 && maker_of(r, arg))
            offer_users(r, arg, 0);
    }
}

static void demand(Reorderer *r, Value root)
{
    VEC_PUSH(r->arena, r->stack, root);
    while (r->stack.len) {
        Value v = VEC_LAST(r->stack), tallest = NO_VALUE;
        const IrInst *inst = &r->fn->insts[v];
        for (uint32_t i = 0; !r->nodes[v].is_done && i < inst->num_args; i++) {
            Value maker = maker_of(r, ir_args(r->fn, inst)[i]);
            if (maker && !r->nodes[maker].is_done &&
                (!tallest || r->nodes[maker].height > r->nodes[tallest].height))
                tallest = maker;
        }
        if (tallest) {
            VEC_PUSH(r->arena, r->stack, tallest);
            continue;
        }
        r->stack.len--;
        if (!r->nodes[v].is_done)
            place(r, v);
        while (r->eager.len) {
            Value ready = VEC_POP(r->eager);
            if (!r->nodes[ready].is_done && frees_as_much(r, ready))
                place(r, ready);
        }
    }
}

static void link_run(Reorderer *r)
{
    for (Value v = r->first; v < r->end; v++) {
        const IrInst *inst = &r->fn->insts[v];
        if (!is_node(inst))
            continue;
        VEC_PUSH(r->arena, r->order, v);
        for (uint32_t i = 0; i < inst->num_args; i++) {
            Value arg = ir_args(r->fn, inst)[i], maker = maker_of(r, arg);
            if (!maker)
                continue;
            VEC_PUSH(r->arena, r->links, {v, r->nodes[arg].first_user});
            r->nodes[arg].first_user = r->links.len - 1;
            r->nodes[v].num_waits++;
            r->nodes[v].height = MAX(r->nodes[v].height, r->nodes[maker].height + 1);
        }
    }
}

static bool keeps_its_turn(const IrInst *inst)
{
    return ir_has(inst, OP_WRITES | OP_CONVERGENT) ||
           (inst->op == IR_LOAD && (inst->flags & IR_VOLATILE));
}

/* No read moves past a write, in either direction. What only later code needs comes last. */
static void schedule_run(Reorderer *r)
{
    Value unflushed = r->first;
    for (Value v = r->first; v < r->end; v++) {
        const IrInst *inst = &r->fn->insts[v];
        if (!keeps_its_turn(inst))
            continue;
        for (uint32_t i = 0; i < inst->num_args; i++)
            if (maker_of(r, ir_args(r->fn, inst)[i]))
                demand(r, maker_of(r, ir_args(r->fn, inst)[i]));
        for (; unflushed <= v; unflushed++)
            if (ir_has(&r->fn->insts[unflushed], OP_READS) || unflushed == v)
                demand(r, unflushed);
    }
    for (unsigned pass = 0; pass < 2; pass++)
        for (Value v = r->first; v < r->end; v++)
            if (is_node(&r->fn->insts[v]) &&
                (pass || (ir_has(&r->fn->insts[v], OP_PURE) && !r->nodes[v].first_user)))
                demand(r, v);
}

static bool reorder_run(Reorderer *r)
{
    r->order.len = 0;
    link_run(r);
    uint32_t count = r->order.len;
    int before = peak_of(r, r->order.data, count);
    r->order.len = 0;
    schedule_run(r);
    for (uint32_t i = 0; i < count; i++)
        unconsume(r, r->order.data[i]);
    if (peak_of(r, r->order.data, count) + 1 >= before)
        return false;
    VEC_PUSH(r->arena, r->order, NO_VALUE);
    r->orders[r->first] = arena_copy(r->arena, r->order.data, r->order.len * sizeof(Value));
    return true;
}

static bool copy_in_order(Rewriter *rewriter, Value v)
{
    Reorderer *r = rewriter->context;
    if (v < r->end)
        return true;
    if (!r->orders[v])
        return false;
    for (const Value *next = r->orders[v]; *next; next++) {
        rewriter->b->line = rewriter->old->insts[*next].line;
        rewrite_copy(rewriter, *next);
        r->end = MAX(r->end, *next + 1);
    }
    return true;
}

bool opt_reorder(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *arena = &module->job->scratch;
    ArenaMark mark = arena_mark(arena);
    Reorderer r = {fn, arena, ir_find_varying(arena, fn), NEW_ARRAY(arena, Node, fn->num_insts),
                   .orders = NEW_ARRAY(arena, Value *, fn->num_insts)};
    VEC_PUSH(arena, r.links, {0});
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        for (uint32_t i = 0; i < inst->num_args; i++)
            r.nodes[ir_args(fn, inst)[i]].uses_left++;
    bool changed = false;
    for (r.first = 1; r.first < fn->num_insts; r.first = r.end + 1) {
        while (!is_node(&fn->insts[r.first]))
            r.first++;
        for (r.end = r.first; is_straight(&fn->insts[r.end]);)
            r.end++;
        changed |= r.end - r.first >= MIN_RUN && reorder_run(&r);
    }
    r.end = 0;
    if (changed) {
        rewrite_func(module, fn, env, copy_in_order, NULL, &r);
        opt_pass_done(module, fn, "reorder");
    }
    arena_release(arena, mark);
    return changed;
}
