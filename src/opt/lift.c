/* Where nearby arms compute the same value, as the guarded taps of a stencil do, computes it once
 * ahead of them. The builder's value numbering then removes the repeats. */
#include "opt/passes.h"

/* A value is held from its new place to its last repeat. */
enum { TABLE_BITS = 9, MAX_DISTANCE = 256 };

typedef struct Lifter {
    const IrFunc *fn;
    Value *twin;     /* the first instruction that computes the same */
    Value *arm;      /* the opener or ELSE around where it stands, or will; NO_VALUE at the top */
    Value *precedes; /* the opener that it moves before */
    Value latest[1 << TABLE_BITS];
    bool has_work;
} Lifter;

static Value *entry_for(Lifter *l, const IrInst *inst)
{
    uint32_t hash = inst->op;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        uint32_t mixed = l->twin[inst->args[i]] * 0x85ebca6bu;
        hash += mixed ^ mixed >> 15;
    }
    return &l->latest[hash * 0x9e3779b1u >> (32 - TABLE_BITS)];
}

static bool computes_the_same(const Lifter *l, const IrInst *x, const IrInst *y)
{
    if (x->op != y->op || x->type != y->type || x->flags != y->flags || x->imm != y->imm)
        return false;
    for (unsigned swap = 0; swap <= ir_has(x, OP_COMMUTES); swap++)
        if (l->twin[x->args[0]] == l->twin[y->args[swap]] &&
            l->twin[x->args[1]] == l->twin[y->args[!swap]] &&
            l->twin[x->args[2]] == l->twin[y->args[2]])
            return true;
    return false;
}

/* Moves `first` out of the arms that have ended by `repeat`. */
static bool try_lift(Lifter *l, Value first, Value repeat)
{
    const IrFunc *fn = l->fn;
    Value opener = l->precedes[first], arm = l->arm[first];
    for (; arm && fn->insts[arm].imm < repeat; arm = l->arm[opener]) {
        opener = opener_of_arm(fn, arm);
        if (repeat - opener > MAX_DISTANCE || fn->insts[opener].op == IR_LOOP)
            return false;
    }
    l->precedes[first] = opener;
    l->arm[first] = arm;
    l->has_work |= opener != NO_VALUE;
    return true;
}

static void find_repeats(Lifter *l)
{
    for (Value v = 1, arm = NO_VALUE; v < l->fn->num_insts; v++) {
        const IrInst *inst = &l->fn->insts[v];
        l->twin[v] = v;
        l->arm[v] = arm;
        if (ir_has(inst, OP_OPENS) || inst->op == IR_ELSE) {
            arm = v;
        } else if (inst->op == IR_END) {
            arm = l->arm[inst->imm];
        } else if (ir_has(inst, OP_PURE) && !ir_has(inst, OP_COSTLY) && inst->num_args &&
                   inst->type != IR_I1) {
            Value *first = entry_for(l, inst);
            if (computes_the_same(l, &l->fn->insts[*first], inst) && try_lift(l, *first, v))
                l->twin[v] = *first;
            else
                *first = v;
        }
    }
}

bool opt_lift(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    if (!ir_has_op(fn, IR_IF))
        return false;
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Lifter l = {fn, NEW_ARRAY(scratch, Value, fn->num_insts),
                NEW_UNINIT(scratch, Value, fn->num_insts),
                NEW_ARRAY(scratch, Value, fn->num_insts)};
    find_repeats(&l);
    if (l.has_work)
        opt_move_before(module, fn, env, l.precedes);
    arena_release(scratch, mark);
    return l.has_work;
}
