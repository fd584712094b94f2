/* Moves what a loop does not change to just before it.
 *
 * An invariant that the loop still uses then holds a register throughout, so each loop takes only
 * so many, and none that is as cheap to redo as to keep. A load moves only if the first iteration
 * is sure to reach it, and nothing in the loop may write there. */
#include "opt/alias.h"

enum { MAX_HELD = 12, MAX_HELD_LOADS = 128, MAX_WRITES = 16 };

typedef struct Loop {
    Value opener;
    Value first_branch; /* until here, an iteration runs straight */
    uint32_t num_held;
    bool knows_writes;
    uint32_t num_writes;
    Location *writes;
} Loop;

typedef struct Hoister {
    const IrModule *module;
    const IrFunc *fn;
    Arena *arena;
    bool gathers_slowly;
    VEC(Loop) open;
    Value *could_precede; /* the outermost LOOP that a value does not depend on, or NO_VALUE */
    Value *precedes;      /* the LOOP that it moves before */
    bool has_work;
} Hoister;

static bool may_write(Hoister *h, Loop *loop, const Location *at)
{
    if (!loop->knows_writes) {
        loop->knows_writes = true;
        loop->writes = NEW_ARRAY(h->arena, Location, MAX_WRITES);
        for (Value v = loop->opener; v < h->fn->insts[loop->opener].imm; v++) {
            if (!counts_as_write(&h->fn->insts[v]))
                continue;
            Location written = alias_location(h->module, h->fn, v),
                     *last = &loop->writes[MAX_WRITES - 1];
            if (loop->num_writes < MAX_WRITES)
                loop->writes[loop->num_writes++] = written;
            else
                *last = (Location){.spaces = last->spaces | written.spaces};
        }
    }
    for (uint32_t i = 0; i < loop->num_writes; i++)
        if (alias_may_overlap(h->fn, &loop->writes[i], at))
            return true;
    return false;
}

/* The outermost open loop that begins after the position. */
static Loop *loop_after(const Hoister *h, Value position)
{
    Loop *loop = h->open.data + h->open.len;
    while (loop > h->open.data && loop[-1].opener > position)
        loop--;
    return loop < h->open.data + h->open.len ? loop : NULL;
}

static Value find_target(Hoister *h, Value v)
{
    const IrInst *inst = &h->fn->insts[v];
    bool is_load = inst->op == IR_LOAD && is_plain_access(inst);
    if (inst->op == IR_EXTRACT)
        return h->could_precede[inst->args[0]];
    if (!is_load && (!ir_has(inst, OP_PURE) || !inst->num_args))
        return NO_VALUE;
    Value latest = NO_VALUE;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value arg = inst->args[i];
        if (!ir_has(&h->fn->insts[arg], OP_FLOATS))
            latest = MAX(latest, h->could_precede[arg] ? h->could_precede[arg] - 1 : arg);
    }
    Loop *loop = loop_after(h, latest);
    if (!loop || !is_load)
        return loop ? loop->opener : NO_VALUE;
    loop = &VEC_LAST(h->open);
    Location at = alias_location(h->module, h->fn, v);
    return loop->first_branch || may_write(h, loop, &at) ? NO_VALUE : loop->opener;
}

/* Truth values are scarce, and the rest usually vanish into their users. */
static bool is_cheap_to_redo(const IrFunc *fn, const IrInst *inst)
{
    switch (inst->op) {
    case IR_PTR_ADD: return fn->insts[inst->args[1]].op == IR_CONST;
    case IR_FNEG:
    case IR_FABS:
    case IR_INEG:
    case IR_NOT:
    case IR_TRUNC:
    case IR_HIGH:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST: return true;
    default: return inst->type == IR_I1;
    }
}

/* Where gathers are slow, even a spilled value comes back sooner than one that is loaded again. */
static uint32_t most_held(const Hoister *h, const IrInst *inst)
{
    if (inst->op == IR_EXTRACT && h->gathers_slowly)
        return MAX_HELD_LOADS;
    return ir_has(inst, OP_COSTLY) ? 2 * MAX_HELD : MAX_HELD;
}

/* Marks an invariant that the loop uses; its own operands will follow it. */
static void hold(Hoister *h, Value v, unsigned depth)
{
    const IrInst *inst = &h->fn->insts[v];
    if (!h->could_precede[v] || h->precedes[v])
        return;
    if (is_cheap_to_redo(h->fn, inst)) {
        for (uint32_t i = 0; depth < 3 && i < inst->num_args; i++)
            hold(h, inst->args[i], depth + 1);
        return;
    }
    Loop *loop = loop_after(h, h->could_precede[v] - 1);
    for (; loop && loop <= &VEC_LAST(h->open) && loop->opener < v && !h->precedes[v]; loop++) {
        if (loop->num_held >= most_held(h, inst))
            continue;
        h->precedes[v] = loop->opener;
        h->has_work = true;
        for (Loop *inner = loop; inner <= &VEC_LAST(h->open); inner++)
            inner->num_held++;
    }
}

static void find_moves(Hoister *h)
{
    const IrFunc *fn = h->fn;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (h->open.len) {
            Loop *innermost = &VEC_LAST(h->open);
            h->could_precede[v] = find_target(h, v);
            for (uint32_t i = 0; i < inst->num_args; i++) {
                Value arg = ir_args(fn, inst)[i];
                if (!h->could_precede[v] || h->could_precede[arg] < h->could_precede[v])
                    hold(h, arg, 0);
            }
            if (ir_has(inst, OP_OPENS | OP_TERMINATES) && !innermost->first_branch)
                innermost->first_branch = v;
            h->open.len -= inst->op == IR_END && inst->imm == innermost->opener;
        }
        if (inst->op == IR_LOOP)
            VEC_PUSH(h->arena, h->open, (Loop){v});
    }
}

bool opt_hoist(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    if (!ir_has_op(fn, IR_LOOP))
        return false;
    Hoister h = {module, fn, &module->job->scratch, env->target->gathers_slowly};
    ArenaMark mark = arena_mark(h.arena);
    h.could_precede = NEW_ARRAY(h.arena, Value, fn->num_insts);
    h.precedes = NEW_ARRAY(h.arena, Value, fn->num_insts);
    find_moves(&h);
    if (h.has_work)
        opt_move_before(module, fn, env, h.precedes);
    arena_release(h.arena, mark);
    return h.has_work;
}
