#include "lower/lanes/analysis.h"

#include "ir/uniformity.h"

bool *lanes_find_group_level(Arena *arena, const IrFunc *fn)
{
    bool *flags = NEW_ARRAY(arena, bool, fn->num_insts);
    VEC(Value) open = {0};
    for (bool changed = true; changed;) {
        changed = false;
        for (Value v = 1; v < fn->num_insts; v++) {
            const IrInst *inst = &fn->insts[v];
            if (ir_has(inst, OP_OPENS))
                VEC_PUSH(arena, open, v);
            open.len -= inst->op == IR_END;
            if (flags[v] || !(inst->op == IR_BARRIER || inst->op == IR_GROUP_ANY ||
                              (is_jump(inst) && flags[inst->imm])))
                continue;
            flags[v] = true;
            for (uint32_t depth = open.len; depth-- && !flags[open.data[depth]];)
                changed = flags[open.data[depth]] = true;
        }
    }
    return flags;
}

static bool is_lane_source(const IrInst *inst)
{
    return inst->op == IR_LOAD_ROW || inst->op == IR_GATHER ||
           (inst->op == IR_SYSVAL && inst->imm == SYSVAL_LANE);
}

bool *lanes_find_varying(Arena *arena, const IrFunc *fn)
{
    bool *varying = NEW_UNINIT(arena, bool, fn->num_insts);
    for (Value v = 0; v < fn->num_insts; v++)
        varying[v] = is_lane_source(&fn->insts[v]);
    ir_spread_varying(arena, fn, varying);
    return varying;
}

bool *lanes_find_group_varying(Arena *arena, const IrFunc *fn, bool by_lane)
{
    bool *varying = NEW_UNINIT(arena, bool, fn->num_insts);
    for (Value v = 0; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        varying[v] = (by_lane && is_lane_source(inst)) || inst->op == IR_ATOMIC ||
                     inst->op == IR_CALL || inst->op == IR_BALLOT || inst->op == IR_SHUFFLE ||
                     inst->op == IR_ANY || (inst->op == IR_SYSVAL && inst->imm == SYSVAL_CHUNK) ||
                     (is_load(inst) && access_surface(inst) == SURFACE_PRIVATE);
    }
    ir_spread_varying(arena, fn, varying);
    return varying;
}
