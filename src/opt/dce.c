/* Dead code elimination. Everything is dead until an effect needs it: an instruction needs its
 * operands and the construct around it, a construct needs the jumps to it, and a phi needs the
 * values that they pass. Deleting never calls for folding, so this pass alone works in place. */
#include "opt/alias.h"

typedef struct Liveness {
    IrFunc *fn;
    bool *is_live;
    Value *parent;    /* the opener around each instruction, or NO_VALUE */
    Value *next_jump; /* a list from each opener through the jumps that name it */
    Value cursor;     /* of a backward sweep; what it has passed waits in `pending` */
    Value *pending;
    uint32_t num_pending;
} Liveness;

static inline void need(Liveness *l, Value value)
{
    if (UNLIKELY(value >= l->cursor) && !l->is_live[value])
        l->pending[l->num_pending++] = value;
    l->is_live[value] = true;
}

static bool has_effect(const IrInst *inst)
{
    return (counts_as_write(inst) && inst->op != IR_FORGET) || inst->op == IR_RETURN;
}

static bool is_jump(const IrInst *inst)
{
    return inst->op == IR_EXIT || inst->op == IR_CONTINUE;
}

static void link_and_find_effects(Liveness *l)
{
    const IrInst *insts = l->fn->insts;
    for (Value v = 1, open = NO_VALUE; v < l->fn->num_insts; v++) {
        const IrInst *inst = &insts[v];
        l->parent[v] = ir_has(inst, OP_FLOATS) ? NO_VALUE : open;
        if (ir_has(inst, OP_OPENS)) {
            open = v;
            l->next_jump[v] = NO_VALUE;
        } else if (inst->op == IR_END) {
            open = l->parent[open];
        } else if (is_jump(inst)) {
            l->next_jump[v] = l->next_jump[inst->imm];
            l->next_jump[inst->imm] = v;
        } else if (has_effect(inst)) {
            need(l, v);
        }
    }
}

static void need_phi_values(Liveness *l, Value phi)
{
    const IrFunc *fn = l->fn;
    const IrInst *owner = &fn->insts[ir_phi_owner(fn, phi)];
    bool is_loop = owner->op == IR_LOOP;
    Value opener = is_loop ? ir_phi_owner(fn, phi) : owner->imm;
    uint32_t position = fn->insts[phi].imm;
    need(l, opener);
    if (is_loop)
        need(l, ir_args(fn, owner)[position]);
    for (Value jump = l->next_jump[opener]; jump; jump = l->next_jump[jump])
        if ((fn->insts[jump].op == IR_CONTINUE) == is_loop)
            need(l, ir_args(fn, &fn->insts[jump])[position]);
}

static inline void need_inputs(Liveness *l, Value v)
{
    const IrInst *inst = &l->fn->insts[v];
    need(l, l->parent[v]);
    if (inst->op == IR_PHI)
        need_phi_values(l, v);
    if (ir_has(inst, OP_OPENS))
        for (Value jump = l->next_jump[v]; jump; jump = l->next_jump[jump])
            need(l, jump);
    if (inst->op == IR_LOOP || is_jump(inst))
        return;
    const Value *args = ir_args(l->fn, inst);
    for (uint32_t i = 0, count = inst->num_args; i < count; i++)
        need(l, args[i]);
}

static void propagate(Liveness *l)
{
    while (--l->cursor) {
        if (!l->is_live[l->cursor])
            continue;
        for (Value v = l->cursor;; v = l->pending[--l->num_pending]) {
            need_inputs(l, v);
            if (!l->num_pending)
                break;
        }
    }
}

/* Gives what stays its new index, and returns how many stay. */
static uint32_t renumber(Liveness *l, Value *map)
{
    uint32_t count = 0;
    for (Value v = 0; v < l->fn->num_insts; v++) {
        const IrInst *inst = &l->fn->insts[v];
        if (inst->op == IR_ELSE || inst->op == IR_END || inst->op == IR_UNREACHABLE)
            l->is_live[v] = l->is_live[l->parent[v]];
        else if (inst->op == IR_FORGET)
            l->is_live[v] = l->is_live[l->parent[v]] && l->is_live[inst->args[0]];
        map[v] = count;
        count += l->is_live[v];
    }
    return count;
}

static void renumber_args(const Liveness *l, IrInst *inst, Value phi_owner, const Value *map)
{
    Value *args = ir_mutable_args(l->fn, inst);
    uint32_t count = 0;
    for (uint32_t i = 0; i < inst->num_args; i++)
        if (!phi_owner || l->is_live[phi_owner + 1 + i])
            args[count++] = map[args[i]];
    if (inst->num_args > 3 && count <= 3)
        memcpy(inst->args, args, count * sizeof(Value));
    inst->num_args = count;
}

/* Of an instruction that has been moved from `old`. */
static void renumber_structure(const Liveness *l, IrInst *inst, Value old, const Value *map)
{
    Value *old_end = l->next_jump;
    Value phi_owner = inst->op == IR_LOOP       ? old
                      : inst->op == IR_CONTINUE ? inst->imm
                      : inst->op == IR_EXIT     ? old_end[inst->imm]
                                                : NO_VALUE;
    renumber_args(l, inst, phi_owner, map);
    if (ir_has(inst, OP_OPENS))
        old_end[old] = inst->op == IR_IF ? l->fn->insts[inst->imm].imm : inst->imm;
    inst->imm = inst->op == IR_PHI ? map[old] - map[old - inst->imm - 1] - 1 : map[inst->imm];
}

static void compact(const Liveness *l, const Value *map, Arena *scratch)
{
    IrFunc *fn = l->fn;
    IrSlot *old_slots = arena_copy(scratch, fn->slots.data, fn->slots.len * sizeof(IrSlot));
    fn->slots.len = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        if (!l->is_live[v])
            continue;
        IrInst *inst = &fn->insts[map[v]];
        *inst = fn->insts[v];
        if (ir_has(inst, OP_OPENS) || is_jump(inst) || inst->op == IR_ELSE || inst->op == IR_END ||
            inst->op == IR_PHI) {
            renumber_structure(l, inst, v, map);
        } else if (inst->op == IR_SLOT) {
            fn->slots.data[fn->slots.len] = old_slots[inst->imm];
            inst->imm = fn->slots.len++;
        } else {
            Value *args = ir_mutable_args(fn, inst);
            for (uint32_t i = 0, count = inst->num_args; i < count; i++)
                args[i] = map[args[i]];
        }
    }
}

void opt_dce(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    (void)env;
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Liveness l = {fn, NEW_ARRAY(scratch, bool, fn->num_insts)};
    l.parent = NEW_UNINIT(scratch, Value, fn->num_insts);
    l.next_jump = NEW_UNINIT(scratch, Value, fn->num_insts);
    l.pending = NEW_UNINIT(scratch, Value, fn->num_insts);
    l.cursor = fn->num_insts;
    l.is_live[NO_VALUE] = true;
    link_and_find_effects(&l);
    propagate(&l);
    Value *map = l.pending;
    uint32_t count = renumber(&l, map);
    if (count < fn->num_insts || fn->slots.len)
        compact(&l, map, scratch);
    fn->num_insts = count;
    arena_release(scratch, mark);
}
