#include "lower/soft_float.h"

bool soft_float_replaces(const IrInst *inst, IrType from, const LowerCaps *caps)
{
    IrSignature signature = ir_ops[inst->op].signature;
    if (inst->op == IR_BITCAST ||
        (signature != SIG_FLOAT && signature != SIG_FLOAT_COMPARE && signature != SIG_CONVERT))
        return false;
    if (from == IR_F16 || inst->type == IR_F16)
        return !caps->has_half_conversions && (from == IR_F32 || inst->type == IR_F32);
    if (from == IR_F64 || inst->type == IR_F64)
        return !caps->has_double;
    return inst->op == IR_FMA && !caps->has_fma;
}

Value soft_float_sign(Builder *b, IrOp op, Value x)
{
    IrType type = ir_type_of(b->fn, x);
    uint64_t sign = UINT64_C(1) << (ir_type_bits(type) - 1);
    x = ir_convert(b, IR_BITCAST, ir_int_type(ir_type_bits(type) / 8), x);
    x = op == IR_FNEG ? ir_binary_imm(b, IR_XOR, x, sign) : ir_binary_imm(b, IR_AND, x, sign - 1);
    return ir_convert(b, IR_BITCAST, type, x);
}

static Value from_integer(Builder *b, Value x, bool is_signed)
{
    if (ir_type_of(b->fn, x) == IR_I64)
        return lower_call_routine(b, is_signed ? "__soft_from_s64" : "__soft_from_u64", IR_F64, &x);
    x = ir_resize(b, IR_I32, x, is_signed);
    return lower_call_routine(b, is_signed ? "__soft_from_s32" : "__soft_from_u32", IR_F64, &x);
}

static Value to_integer(Builder *b, IrType type, Value x, bool is_signed)
{
    if (type == IR_I64)
        return lower_call_routine(b, is_signed ? "__soft_to_s64" : "__soft_to_u64", type, &x);
    x = lower_call_routine(b, is_signed ? "__soft_to_s32" : "__soft_to_u32", IR_I32, &x);
    uint64_t greatest = low_mask(ir_type_bits(type) - is_signed);
    x = ir_binary_imm(b, is_signed ? IR_SMIN : IR_UMIN, x, greatest);
    return ir_resize(b, type, is_signed ? ir_binary_imm(b, IR_SMAX, x, ~greatest) : x, false);
}

static const char *routine_for(const IrInst *inst, IrType from)
{
    switch (inst->op) {
    case IR_FADD: return "__soft_add";
    case IR_FSUB: return "__soft_sub";
    case IR_FMUL: return "__soft_mul";
    case IR_FMA:
    case IR_FMAD: return from == IR_F32 ? "__fma_f32" : "__soft_fma";
    case IR_FDIV: return "__soft_div";
    case IR_FSQRT: return "__soft_sqrt";
    case IR_FMIN: return "__soft_min";
    case IR_FMAX: return "__soft_max";
    case IR_FFLOOR: return "__soft_floor";
    case IR_FCEIL: return "__soft_ceil";
    case IR_FTRUNC: return "__soft_trunc";
    case IR_FRINT: return "__soft_rint";
    case IR_FEQ: return "__soft_eq";
    case IR_FNE: return "__soft_ne";
    case IR_FLT: return "__soft_lt";
    case IR_FLE: return "__soft_le";
    default:
        if (from == IR_F32)
            return inst->type == IR_F16 ? "__f32_to_f16" : "__soft_from_f32";
        return from == IR_F16 ? "__f16_to_f32" : "__soft_to_f32";
    }
}

Value soft_float_emit(Builder *b, const IrInst *inst, const Value *args)
{
    switch (inst->op) {
    case IR_FNEG:
    case IR_FABS: return soft_float_sign(b, inst->op, args[0]);
    case IR_S2F:
    case IR_U2F: return from_integer(b, args[0], inst->op == IR_S2F);
    case IR_F2S:
    case IR_F2U: return to_integer(b, inst->type, args[0], inst->op == IR_F2S);
    default:
        return lower_call_routine(b, routine_for(inst, ir_type_of(b->fn, args[0])), inst->type,
                                  args);
    }
}
