#include "ir/pressure.h"

/* These become views of their operand, and take no register of their own. */
static bool is_view(const IrInst *inst)
{
    switch (inst->op) {
    case IR_TRUNC:
    case IR_HIGH:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST:
    case IR_NOT:
    case IR_INEG:
    case IR_FNEG:
    case IR_FABS: return true;
    default: return false;
    }
}

unsigned ir_estimate_pressure(Arena *arena, const IrFunc *fn, const bool *varying,
                              const unsigned *of_callees)
{
    ArenaMark mark = arena_mark(arena);
    Value *last_use = NEW_ARRAY(arena, Value, fn->num_insts);
    int *change = NEW_ARRAY(arena, int, fn->num_insts + 1);
    VEC(Value) loops = {0};
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        for (uint32_t i = 0; i < inst->num_args; i++) {
            Value used = ir_args(fn, inst)[i], until = v;
            while (is_view(&fn->insts[used]))
                used = fn->insts[used].args[0];
            Value born = ir_has(&fn->insts[used], OP_FLOATS) ? 0 : used;
            for (uint32_t k = loops.len; k-- && loops.data[k] > born;)
                until = fn->insts[loops.data[k]].imm;
            last_use[used] = MAX(last_use[used], until);
        }
        if (inst->op == IR_LOOP)
            VEC_PUSH(arena, loops, v);
        else if (inst->op == IR_END && loops.len && VEC_LAST(loops) == inst->imm)
            loops.len--;
    }
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (!last_use[v] || !varying[v] || inst->type == IR_I1 ||
            ir_ops[inst->op].signature == SIG_TUPLE)
            continue;
        int dwords = ir_type_bits(inst->type) > 32 ? 2 : 1;
        change[ir_has(inst, OP_FLOATS) ? 0 : v] += dwords;
        change[last_use[v]] -= dwords;
    }
    int live = 0, most = 0;
    for (Value v = 0; v < fn->num_insts; v++) {
        live += change[v];
        most =
            MAX(most, live + (fn->insts[v].op == IR_CALL ? (int)of_callees[fn->insts[v].imm] : 0));
    }
    arena_release(arena, mark);
    return (unsigned)most;
}
