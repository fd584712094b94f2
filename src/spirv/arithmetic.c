/* Arithmetic, comparisons and logic, lane by lane. */
#include "spirv/reader.h"

enum { SWAPS = 1, NEGATES = 2, ON_BOOLS = 4, ON_POINTERS = 8, MAY_NOT_WRAP = 16 };

/* An instruction is one operation of the IR, or a function of the library. */
typedef struct Rule {
    uint16_t opcode;
    uint8_t op, traits;
    char function[16];
} Rule;

static const Rule rules[] = {
    {SpvOpIAdd, IR_IADD, MAY_NOT_WRAP},
    {SpvOpISub, IR_ISUB, MAY_NOT_WRAP},
    {SpvOpIMul, IR_IMUL, MAY_NOT_WRAP},
    {SpvOpFAdd, IR_FADD},
    {SpvOpFSub, IR_FSUB},
    {SpvOpFMul, IR_FMUL},
    {SpvOpFDiv, IR_FDIV},
    {SpvOpFNegate, IR_FNEG},
    {SpvOpSNegate, IR_INEG},
    {SpvOpUDiv, IR_UDIV},
    {SpvOpSDiv, IR_SDIV},
    {SpvOpUMod, IR_UREM},
    {SpvOpSRem, IR_SREM},
    {SpvOpSMod, IR_SREM},
    {SpvOpShiftLeftLogical, IR_SHL, MAY_NOT_WRAP},
    {SpvOpShiftRightLogical, IR_LSHR},
    {SpvOpShiftRightArithmetic, IR_ASHR},
    {SpvOpBitwiseAnd, IR_AND},
    {SpvOpBitwiseOr, IR_OR},
    {SpvOpBitwiseXor, IR_XOR},
    {SpvOpNot, IR_NOT},
    {SpvOpLogicalAnd, IR_AND, ON_BOOLS},
    {SpvOpLogicalOr, IR_OR, ON_BOOLS},
    {SpvOpLogicalNot, IR_NOT, ON_BOOLS},
    {SpvOpLogicalEqual, IR_XOR, ON_BOOLS | NEGATES},
    {SpvOpLogicalNotEqual, IR_XOR, ON_BOOLS},
    {SpvOpIEqual, IR_IEQ},
    {SpvOpINotEqual, IR_INE},
    {SpvOpPtrEqual, IR_IEQ, ON_POINTERS},
    {SpvOpPtrNotEqual, IR_INE, ON_POINTERS},
    {SpvOpULessThan, IR_ULT},
    {SpvOpULessThanEqual, IR_ULE},
    {SpvOpUGreaterThan, IR_ULT, SWAPS},
    {SpvOpUGreaterThanEqual, IR_ULE, SWAPS},
    {SpvOpSLessThan, IR_SLT},
    {SpvOpSLessThanEqual, IR_SLE},
    {SpvOpSGreaterThan, IR_SLT, SWAPS},
    {SpvOpSGreaterThanEqual, IR_SLE, SWAPS},
    {SpvOpFOrdEqual, IR_FEQ},
    {SpvOpFUnordNotEqual, IR_FNE},
    {SpvOpFOrdLessThan, IR_FLT},
    {SpvOpFOrdLessThanEqual, IR_FLE},
    {SpvOpFOrdGreaterThan, IR_FLT, SWAPS},
    {SpvOpFOrdGreaterThanEqual, IR_FLE, SWAPS},
    {SpvOpFUnordLessThan, IR_FLE, SWAPS | NEGATES},
    {SpvOpFUnordLessThanEqual, IR_FLT, SWAPS | NEGATES},
    {SpvOpFUnordGreaterThan, IR_FLE, NEGATES},
    {SpvOpFUnordGreaterThanEqual, IR_FLT, NEGATES},
    {SpvOpFOrdNotEqual, .function = "islessgreater"},
    {SpvOpLessOrGreater, .function = "islessgreater"},
    {SpvOpFUnordEqual, .traits = NEGATES, "islessgreater"},
    {SpvOpOrdered, .function = "isordered"},
    {SpvOpUnordered, .function = "isunordered"},
    {SpvOpIsNan, .function = "isnan"},
    {SpvOpIsInf, .function = "isinf"},
    {SpvOpIsFinite, .function = "isfinite"},
    {SpvOpIsNormal, .function = "isnormal"},
    {SpvOpSignBitSet, .function = "signbit"},
    {SpvOpBitCount, .function = "popcount"},
    {SpvOpFRem, .function = "fmod"},
    {SpvOpFMod, .function = "fmod"},
};

static bool is_integer(IrType type)
{
    return ir_is_int(type) && type != IR_I1;
}

static bool suits(const Rule *rule, IrType type)
{
    IrSignature signature = ir_ops[rule->op].signature;
    if (signature == SIG_FLOAT || signature == SIG_FLOAT_COMPARE)
        return ir_is_float(type);
    return rule->traits & ON_BOOLS      ? type == IR_I1
           : rule->traits & ON_POINTERS ? ir_is_pointer(type)
                                        : is_integer(type);
}

static unsigned float_flags(Reader *r, const Inst *inst, IrOp op)
{
    bool is_loose = op == IR_FDIV && inst->type->ir == IR_F32 &&
                    !r->input->options->correctly_rounded_divide_sqrt;
    return r->float_flags | spirv_decorations(r, inst).float_flags | (is_loose ? IR_LOOSE : 0);
}

static void apply_operation(Reader *r, const Inst *inst, const Rule *rule, Value *out)
{
    const IrOpInfo *info = &ir_ops[rule->op];
    bool is_shift = info->signature == SIG_SHIFT, swaps = rule->traits & SWAPS;
    Operand x = spirv_operand(r, inst, swaps),
            y = spirv_operand(r, inst, info->num_args - 1 - swaps);
    spirv_require(r, inst,
                  suits(rule, x.type->ir) && x.type->lanes == y.type->lanes &&
                      (is_shift ? is_integer(y.type->ir) : x.type->ir == y.type->ir),
                  "operands that suit the operation");
    unsigned flags = ir_is_float(x.type->ir) ? float_flags(r, inst, rule->op) : 0;
    if (rule->traits & MAY_NOT_WRAP && spirv_decorations(r, inst).flags & HAS_NO_SIGNED_WRAP)
        flags = IR_NO_SIGNED_WRAP;
    for (uint32_t i = 0; i < x.type->lanes; i++) {
        Value second = is_shift ? ir_resize(r->b, IR_I32, y.lanes[i], false) : y.lanes[i];
        out[i] = ir_arith(r->b, rule->op, flags, x.lanes[i], info->num_args > 1 ? second : NO_VALUE,
                          NO_VALUE);
    }
}

/* Gives each remainder the sign of the divisor, not that of the dividend. */
static void make_modulus(Reader *r, const Inst *inst, Value *out)
{
    Builder *b = r->b;
    const Value *divisors = spirv_operand_like(r, inst, 1, inst->type);
    bool is_float = inst->op == SpvOpFMod;
    IrOp less = is_float ? IR_FLT : IR_SLT;
    for (uint32_t i = 0; i < inst->type->lanes; i++) {
        Value zero = ir_const(b, inst->type->ir, 0), is_negative = ir_binary(b, less, out[i], zero);
        Value is_positive = ir_binary(b, less, zero, out[i]);
        Value is_opposite = ir_ternary(b, IR_SELECT, ir_binary(b, less, divisors[i], zero),
                                       is_positive, is_negative);
        Value moved = ir_binary(b, is_float ? IR_FADD : IR_IADD, out[i], divisors[i]);
        out[i] = ir_ternary(b, IR_SELECT, is_opposite, moved, out[i]);
    }
}

static void apply_rule(Reader *r, const Inst *inst, const Rule *rule, Value *out)
{
    if (rule->op)
        apply_operation(r, inst, rule, out);
    else
        spirv_call_with(r, inst, rule->function, false, 0, inst->count, out);
    if (inst->op == SpvOpSMod || inst->op == SpvOpFMod)
        make_modulus(r, inst, out);
    for (uint32_t i = 0; rule->traits & NEGATES && i < MAX_LIB_LANES && out[i]; i++)
        out[i] = ir_unary(r->b, IR_NOT, out[i]);
}

static Value any_or_all(Reader *r, const Inst *inst)
{
    Operand vector = spirv_operand(r, inst, 0);
    spirv_require(r, inst, vector.type->ir == IR_I1, "bools");
    Value result = vector.lanes[0];
    for (uint32_t i = 1; i < vector.type->lanes; i++)
        result = ir_binary(r->b, inst->op == SpvOpAny ? IR_OR : IR_AND, result, vector.lanes[i]);
    return result;
}

/* OpDot and OpVectorTimesScalar. */
static void multiply_vector(Reader *r, const Inst *inst, Value *out)
{
    Operand x = spirv_operand(r, inst, 0);
    bool is_dot = inst->op == SpvOpDot;
    spirv_require(r, inst, x.type->kind == SpvOpTypeVector && ir_is_float(x.type->ir), "a vector");
    const Value *y = spirv_operand_like(r, inst, 1, is_dot ? x.type : x.type->element);
    unsigned flags = float_flags(r, inst, IR_FMUL);
    for (uint32_t i = 0; i < x.type->lanes; i++)
        if (is_dot && i)
            *out = ir_arith(r->b, IR_FMAD, flags, x.lanes[i], y[i], *out);
        else
            out[i] = ir_arith(r->b, IR_FMUL, flags, x.lanes[i], y[0], NO_VALUE);
}

/* Gives a struct of the low parts and the high parts. */
static void extended_arithmetic(Reader *r, const Inst *inst, IrOp low, IrOp high, Value *out)
{
    Builder *b = r->b;
    Operand x = spirv_operand(r, inst, 0);
    uint32_t count = x.type->lanes;
    spirv_require(r, inst, is_integer(x.type->ir) && inst->type->lanes == 2 * count, "integers");
    const Value *y = spirv_operand_like(r, inst, 1, x.type);
    for (uint32_t i = 0; i < count; i++) {
        out[i] = ir_binary(b, low, x.lanes[i], y[i]);
        Value rest = ir_binary(b, high, low == IR_IADD ? out[i] : x.lanes[i], y[i]);
        out[count + i] = ir_resize(b, x.type->ir, rest, false);
    }
}

bool spirv_arithmetic(Reader *r, const Inst *inst, Value *out)
{
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (rule->opcode == inst->op) {
            apply_rule(r, inst, rule, out);
            return true;
        }
    switch (inst->op) {
    case SpvOpAny:
    case SpvOpAll: *out = any_or_all(r, inst); break;
    case SpvOpDot:
    case SpvOpVectorTimesScalar: multiply_vector(r, inst, out); break;
    case SpvOpIAddCarry: extended_arithmetic(r, inst, IR_IADD, IR_ULT, out); break;
    case SpvOpISubBorrow: extended_arithmetic(r, inst, IR_ISUB, IR_ULT, out); break;
    case SpvOpUMulExtended: extended_arithmetic(r, inst, IR_IMUL, IR_UMULHI, out); break;
    case SpvOpSMulExtended: extended_arithmetic(r, inst, IR_IMUL, IR_SMULHI, out); break;
    default: return false;
    }
    return true;
}
