/* Flags only ever get set, so the walk repeats until nothing changes. A loop whose phis changed is
 * walked again at once; past a budget, every loop phi is taken to vary. */
#include "ir/uniformity.h"

enum { WALKS_IN_BUDGET = 64 };

typedef struct Level {
    Value opener;
    uint32_t split_depth; /* of the innermost construct up to here in which lanes may wait */
    uint32_t loop_depth;  /* of the innermost loop up to here */
} Level;

typedef struct Analysis {
    const IrFunc *fn;
    bool *varying;
    uint32_t *depth_of; /* by opener */
    Value *first_jump;  /* by the LOOP or END that it goes to */
    bool *mixes_lanes;  /* by LOOP or END: reached by several jumps, or from inside a loop */
    VEC(Level) levels;  /* level 0 is the function */
    bool changed;
} Analysis;

static bool is_source(const IrFunc *fn, const IrInst *inst)
{
    switch (inst->op) {
    case IR_PARAM: return !fn->kernel;
    case IR_SYSVAL:
        return inst->imm < SYSVAL_GLOBAL_SIZE || inst->imm == SYSVAL_LANE ||
               inst->imm == SYSVAL_FRAME ||
               (inst->imm >= SYSVAL_LOCAL_ID && inst->imm < SYSVAL_LOCAL_SIZE);
    case IR_SLOT:
    case IR_CALL:
    case IR_ATOMIC:
    case IR_IMAGE_READ:
    case IR_IMAGE_SAMPLE: return true;
    default: return false;
    }
}

static bool value_varies(const Analysis *a, const IrInst *inst)
{
    const Value *args = ir_args(a->fn, inst);
    if (inst->op == IR_BALLOT || inst->op == IR_ANY || inst->op == IR_GROUP_ANY)
        return false;
    if (inst->op == IR_SHUFFLE)
        return a->varying[args[0]] && a->varying[args[1]];
    for (uint32_t i = 0; i < inst->num_args; i++)
        if (a->varying[args[i]])
            return true;
    return false;
}

/* Returns whether any phi changed. */
static bool pass_to_phis(Analysis *a, const IrInst *source, Value owner)
{
    const Value *args = ir_args(a->fn, source);
    bool mixed = a->varying[owner] && a->mixes_lanes[owner], changed = false;
    for (uint32_t i = 0; i < source->num_args; i++) {
        if (!a->varying[owner + 1 + i] && (mixed || a->varying[args[i]]))
            changed = a->varying[owner + 1 + i] = true;
    }
    return changed;
}

static void open_level(Analysis *a, Arena *arena, Value opener)
{
    const IrInst *inst = &a->fn->insts[opener];
    Level level = VEC_LAST(a->levels);
    level.opener = opener;
    a->depth_of[opener] = a->levels.len;
    if (inst->op == IR_IF)
        a->varying[opener] |= a->varying[inst->args[0]];
    if (inst->op == IR_LOOP) {
        level.loop_depth = a->levels.len;
        pass_to_phis(a, inst, opener);
    }
    if (a->varying[opener] || a->varying[ir_end_of(a->fn, opener)])
        level.split_depth = a->levels.len;
    VEC_PUSH(arena, a->levels, level);
}

/* Returns whether a loop has to be walked again. */
static bool visit_jump(Analysis *a, Value jump)
{
    const IrInst *inst = &a->fn->insts[jump];
    Level here = VEC_LAST(a->levels);
    Value owner = ir_jump_target(a->fn, inst);
    uint32_t depth = a->depth_of[inst->imm];
    bool is_exit = inst->op == IR_EXIT, changed = false;

    if (!a->first_jump[owner])
        a->first_jump[owner] = jump;
    if (!a->mixes_lanes[owner] &&
        (a->first_jump[owner] != jump || here.loop_depth + is_exit > depth))
        changed = a->mixes_lanes[owner] = true;

    a->varying[jump] = here.split_depth > depth || (is_exit && a->varying[inst->imm]);
    if (a->varying[jump] && !a->varying[owner]) {
        changed = a->varying[owner] = true;
        for (uint32_t d = depth; d < a->levels.len && a->levels.data[d].split_depth < depth; d++)
            a->levels.data[d].split_depth = depth;
    }
    a->changed |= changed;
    return pass_to_phis(a, inst, owner) && !is_exit;
}

static void vary_every_loop_phi(Analysis *a)
{
    for (Value v = 1; v < a->fn->num_insts; v++)
        if (a->fn->insts[v].op == IR_PHI && a->fn->insts[ir_phi_owner(a->fn, v)].op == IR_LOOP)
            a->varying[v] = true;
}

void ir_spread_varying(Arena *arena, const IrFunc *fn, bool *varying)
{
    Analysis a = {.fn = fn, .varying = varying};
    ArenaMark mark = arena_mark(arena);
    a.depth_of = NEW_UNINIT(arena, uint32_t, fn->num_insts);
    a.first_jump = NEW_ARRAY(arena, Value, fn->num_insts);
    a.mixes_lanes = NEW_ARRAY(arena, bool, fn->num_insts);
    VEC_PUSH(arena, a.levels, {0});
    uint64_t budget = (uint64_t)fn->num_insts * WALKS_IN_BUDGET;
    do {
        a.changed = false;
        for (Value v = 1; v < fn->num_insts; v++) {
            const IrInst *inst = &fn->insts[v];
            if (--budget == 0)
                vary_every_loop_phi(&a);
            if (ir_has(inst, OP_OPENS)) {
                open_level(&a, arena, v);
            } else if (inst->op == IR_END) {
                a.levels.len--;
            } else if (inst->op == IR_RETURN) {
                a.varying[v] = VEC_LAST(a.levels).split_depth > 0;
            } else if (inst->op == IR_EXIT || inst->op == IR_CONTINUE) {
                if (visit_jump(&a, v)) {
                    a.levels.len = a.depth_of[inst->imm];
                    v = inst->imm - 1;
                }
            } else if (inst->op != IR_PHI && !a.varying[v]) {
                a.varying[v] = value_varies(&a, inst);
            }
        }
    } while (a.changed);
    arena_release(arena, mark);
}

bool *ir_find_varying(Arena *arena, const IrFunc *fn)
{
    bool *varying = NEW_UNINIT(arena, bool, fn->num_insts);
    for (Value v = 0; v < fn->num_insts; v++)
        varying[v] = is_source(fn, &fn->insts[v]);
    ir_spread_varying(arena, fn, varying);
    return varying;
}

bool *ir_guess_varying_along_x(Arena *arena, const IrFunc *fn)
{
    bool *varying = NEW_UNINIT(arena, bool, fn->num_insts);
    for (Value v = 0; v < fn->num_insts; v++)
        varying[v] = fn->insts[v].op == IR_SYSVAL &&
                     (fn->insts[v].imm == SYSVAL_GLOBAL_ID || fn->insts[v].imm == SYSVAL_LOCAL_ID);
    ir_spread_varying(arena, fn, varying);
    return varying;
}
