#include "target/gen/halves.h"

enum { NEVER = -(1 << 30), WORTHWHILE_SAVING = 8 };

static bool reads_qword(const IrFunc *fn, const IrInst *inst)
{
    return inst->num_args && ir_type_of(fn, ir_args(fn, inst)[0]) == IR_I64;
}

/* In SIMD16 instructions. */
static int saving_by_halves(const IrFunc *fn, const IrInst *inst)
{
    if (inst->op == IR_CALL)
        return NEVER; /* the callee takes whole values */
    if (inst->type != IR_I64 && !reads_qword(fn, inst))
        return 0;
    uint64_t count;
    switch (inst->op) {
    case IR_PACK: return 4;
    case IR_TRUNC:
    case IR_HIGH: return 1;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return !ir_get_const(fn, inst->args[1], &count) ? -8 : count < 32 ? -2 : 1;
    case IR_ROTL: return ir_get_const(fn, inst->args[1], &count) ? 0 : -6;
    case IR_S2F:
    case IR_U2F:
    case IR_F2S:
    case IR_F2U: return NEVER;
    case IR_BITCAST:
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: return -4;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_ZEXT:
    case IR_SELECT: return 0;
    default: return ir_has(inst, OP_PURE) && inst->num_args ? -2 : 0;
    }
}

bool gen_prefers_halves(const IrFunc *fn)
{
    int64_t saving = 0;
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        saving += saving_by_halves(fn, inst);
    return fn->kernel && saving >= WORTHWHILE_SAVING;
}
