#include "lower/lanes/analysis.h"

#include "ir/uniformity.h"

enum { MAX_WORKSPACE_BYTES = 1 << 30, VECTOR_ALIGN = 64 };

uint32_t lanes_reserve(const IrModule *module, LanePlan *plan, uint64_t bytes)
{
    uint32_t offset = align_up32(plan->workspace_end, VECTOR_ALIGN);
    if (offset + bytes > MAX_WORKSPACE_BYTES)
        diag_fatal(module->job, 0, "a work-group's private memory passes the limit of 1 GiB");
    plan->workspace_end = offset + (uint32_t)bytes;
    return offset;
}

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
            if (flags[v] || !(inst->op == IR_BARRIER || is_group_any(inst) ||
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
                     inst->op == IR_BALLOT || inst->op == IR_SHUFFLE || inst->op == IR_ANY ||
                     (inst->op == IR_SYSVAL && inst->imm == SYSVAL_CHUNK) ||
                     (is_load(inst) && access_surface(inst) == SURFACE_PRIVATE);
    }
    ir_spread_varying(arena, fn, varying);
    return varying;
}
