/* Uniform integers, in general registers. An i1 is 0 or 1. */
#include "target/x86/select.h"

Operand x86_extended_general(Selector *s, Value v, bool is_signed)
{
    unsigned bits = ir_type_bits(inst_of(s, v)->type);
    Operand reg = x86_general(s, v);
    if (bits >= 32 || bits == 1)
        return reg;
    return x86_general_op(s, (is_signed ? X86_MOVSX8 : X86_MOVZX8) + (bits == 16), 4, NO_OPERAND,
                          reg, 0);
}

static X86Condition compare(Selector *s, const IrInst *inst)
{
    static const X86Condition conditions[][2] = {
        [IR_IEQ] = {X86_EQUAL, X86_EQUAL},  [IR_INE] = {X86_NOT_EQUAL, X86_NOT_EQUAL},
        [IR_ULT] = {X86_BELOW, X86_ABOVE},  [IR_ULE] = {X86_BELOW_OR_EQUAL, X86_ABOVE_OR_EQUAL},
        [IR_SLT] = {X86_LESS, X86_GREATER}, [IR_SLE] = {X86_LESS_OR_EQUAL, X86_GREATER_OR_EQUAL},
    };
    int64_t constant;
    bool swapped = x86_small_constant(s, inst->args[0], &constant);
    Value second = inst->args[!swapped];
    /* Extending the sign keeps the unsigned order too. */
    Operand x = x86_extended_general(s, inst->args[swapped], true);
    if (x86_small_constant(s, second, &constant))
        x86_emit(s, (Emit){X86_CMP_IMM,
                           general_size(s, second),
                           {x},
                           .imm = constant,
                           .flags = WRITES_NOTHING});
    else
        x86_emit(s, (Emit){X86_CMP,
                           general_size(s, second),
                           {x, x86_extended_general(s, second, true)},
                           .flags = WRITES_NOTHING});
    return conditions[inst->op][swapped];
}

/* An inverted mask has some lane on unless all of its bits are set. */
static X86Condition test_any(Selector *s, Operand masks, unsigned count)
{
    bool has_registers = s->f->host.has_avx512;
    Operand all = x86_nth(s, masks, 0);
    unsigned folded = has_registers && !masks.inverted && count > 1 ? count - 1 : count;
    for (unsigned i = 1; i < folded; i++) {
        X86Op op = masks.inverted  ? (has_registers ? X86_KANDW : X86_VANDPS)
                   : has_registers ? X86_KORW
                                   : X86_VORPS;
        all = x86_vector_op(s, op, all, x86_nth(s, masks, i), 0);
    }
    X86Op op = !has_registers              ? X86_VTESTPS
               : dwords_per_vector(s) == 8 ? X86_KORTESTB
                                           : X86_KORTESTW;
    Operand other = folded < count                     ? x86_nth(s, masks, folded)
                    : masks.inverted && !has_registers ? x86_splat(s, 4, UINT32_MAX)
                                                       : all;
    x86_emit(s, (Emit){op, .args = {all, other}, .flags = WRITES_NOTHING});
    return masks.inverted ? X86_ABOVE_OR_EQUAL : X86_NOT_EQUAL;
}

static bool is_test(const Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    IrSignature signature = ir_ops[inst->op].signature;
    return inst->type == IR_I1 && (inst->op == IR_NOT || inst->op == IR_ANY ||
                                   signature == SIG_INT_COMPARE || signature == SIG_FLOAT_COMPARE);
}

X86Condition x86_test(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    if (s->values[v].home.kind || !is_test(s, v)) {
        Operand bit = x86_general(s, v);
        x86_emit(s, (Emit){X86_TEST, 4, {bit, bit}, .flags = WRITES_NOTHING});
        return X86_NOT_EQUAL;
    }
    Value x = inst->args[0];
    if (inst->op == IR_NOT)
        return x86_test(s, x) ^ 1;
    if (inst->op == IR_ANY)
        return is_varying(s, x) ? test_any(s, x86_mask(s, x), s->f->num_parts) : x86_test(s, x);
    if (ir_ops[inst->op].signature == SIG_INT_COMPARE)
        return compare(s, inst);
    Operand first = x86_vector(s, x);
    return test_any(
        s, x86_compare_floats(s, inst->op, is_wide(s, x), first, x86_vector(s, inst->args[1])), 1);
}

/* The immediate form of an operation is the row after it. */
static Operand binary(Selector *s, Value v, X86Op op)
{
    const IrInst *inst = inst_of(s, v);
    Operand x = x86_general(s, inst->args[0]);
    int64_t constant;
    if (!x86_small_constant(s, inst->args[1], &constant))
        return x86_general_op(s, op, general_size(s, v), x, x86_general(s, inst->args[1]), 0);
    return op == X86_IMUL
               ? x86_general_op(s, X86_IMUL_IMM, general_size(s, v), NO_OPERAND, x, constant)
               : x86_general_op(s, op + 1, general_size(s, v), x, NO_OPERAND, constant);
}

static Operand shifted(Selector *s, IrOp op, unsigned size, Operand x, Operand count,
                       int64_t constant)
{
    if (!count.kind)
        return x86_general_op(s,
                              op == IR_SHL    ? X86_SHL_IMM
                              : op == IR_LSHR ? X86_SHR_IMM
                                              : X86_SAR_IMM,
                              size, x, NO_OPERAND, constant);
    Operand result = x86_new_general(s);
    x86_emit(s, (Emit){op == IR_SHL    ? X86_SHLX
                       : op == IR_LSHR ? X86_SHRX
                                       : X86_SARX,
                       size,
                       {result, x, count}});
    return result;
}

static Operand shift(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    unsigned bits = ir_type_bits(inst->type), size = general_size(s, v);
    int64_t constant;
    Operand count = x86_small_constant(s, inst->args[1], &constant) ? NO_OPERAND
                                                                    : x86_general(s, inst->args[1]);
    constant &= bits - 1;
    if (count.kind && bits < 32)
        count = x86_general_op(s, X86_AND_IMM, 4, count, NO_OPERAND, bits - 1);
    Operand x = inst->op == IR_SHL ? x86_general(s, inst->args[0])
                                   : x86_extended_general(s, inst->args[0], inst->op == IR_ASHR);
    if (inst->op != IR_ROTL)
        return shifted(s, inst->op, size, x, count, constant);
    if (!count.kind && bits >= 32)
        return x86_general_op(s, X86_ROL_IMM, size, x, NO_OPERAND, constant);
    Operand left = shifted(s, IR_SHL, size, x, count, constant);
    if (count.kind)
        count =
            x86_general_op(s, X86_ADD_IMM, 4, x86_general_op(s, X86_NEG, 4, count, NO_OPERAND, 0),
                           NO_OPERAND, bits);
    return x86_general_op(s, X86_OR, size, left,
                          shifted(s, IR_LSHR, size, x, count, bits - constant), 0);
}

static Operand move_if(Selector *s, X86Condition condition, unsigned size, Operand taken,
                       Operand other)
{
    Operand result = x86_new_general(s);
    x86_emit(s, (Emit){X86_CMOV, size, {result, taken}, other, .condition = condition});
    return result;
}

static Operand extreme(Selector *s, Value v, X86Condition takes_first)
{
    const IrInst *inst = inst_of(s, v);
    Operand x = x86_extended_general(s, inst->args[0], true);
    Operand y = inst->op == IR_IABS
                    ? x86_general_op(s, X86_NEG, general_size(s, v), x, NO_OPERAND, 0)
                    : x86_extended_general(s, inst->args[1], true);
    x86_emit(s, (Emit){X86_CMP, general_size(s, v), {x, y}, .flags = WRITES_NOTHING});
    return move_if(s, takes_first, general_size(s, v), x, y);
}

static Operand to_64_bits(Selector *s, Value v, bool is_signed)
{
    Operand dword = x86_extended_general(s, v, is_signed);
    return x86_general_op(s, is_signed ? X86_MOVSXD : X86_MOV, is_signed ? 8 : 4, NO_OPERAND, dword,
                          0);
}

static Operand extend(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    bool is_signed = inst->op == IR_SEXT;
    if (inst_of(s, inst->args[0])->type == IR_I1) {
        Operand bit =
            is_wide(s, v) ? to_64_bits(s, inst->args[0], false) : x86_general(s, inst->args[0]);
        return is_signed ? x86_general_op(s, X86_NEG, general_size(s, v), bit, NO_OPERAND, 0) : bit;
    }
    return is_wide(s, v) ? to_64_bits(s, inst->args[0], is_signed)
                         : x86_extended_general(s, inst->args[0], is_signed);
}

static Operand ballot(Selector *s, Value mask)
{
    Operand masks = x86_true_mask(s, mask), bits = NO_OPERAND;
    X86Op op = !s->f->host.has_avx512      ? X86_VMOVMSKPS
               : dwords_per_vector(s) == 8 ? X86_KMOVB_OUT
                                           : X86_KMOVW_OUT;
    for (unsigned i = 0; i < s->f->num_parts; i++) {
        Operand part = x86_general_op(s, op, 0, NO_OPERAND, x86_nth(s, masks, i), 0);
        bits = i ? x86_general_op(
                       s, X86_OR, 8,
                       shifted(s, IR_SHL, 8, part, NO_OPERAND, (int64_t)i * dwords_per_vector(s)),
                       bits, 0)
                 : part;
    }
    return bits;
}

static Operand compute(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    Value x = inst->args[0], y = inst->args[1];
    unsigned size = general_size(s, v);
    Operand a, b;
    switch ((IrOp)inst->op) {
    case IR_IADD: return binary(s, v, X86_ADD);
    case IR_ISUB: return binary(s, v, X86_SUB);
    case IR_IMUL: return binary(s, v, X86_IMUL);
    case IR_AND: return binary(s, v, X86_AND);
    case IR_OR: return binary(s, v, X86_OR);
    case IR_XOR: return binary(s, v, X86_XOR);
    case IR_NOT: return x86_general_op(s, X86_NOT, size, x86_general(s, x), NO_OPERAND, 0);
    case IR_INEG: return x86_general_op(s, X86_NEG, size, x86_general(s, x), NO_OPERAND, 0);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTL: return shift(s, v);
    case IR_SMIN: return extreme(s, v, X86_LESS);
    case IR_IABS:
    case IR_SMAX: return extreme(s, v, X86_GREATER);
    case IR_UMIN: return extreme(s, v, X86_BELOW);
    case IR_UMAX: return extreme(s, v, X86_ABOVE);
    case IR_CLZ: return x86_general_op(s, X86_LZCNT, size, NO_OPERAND, x86_general(s, x), 0);
    case IR_CTZ: return x86_general_op(s, X86_TZCNT, size, NO_OPERAND, x86_general(s, x), 0);
    case IR_POPCOUNT: return x86_general_op(s, X86_POPCNT, size, NO_OPERAND, x86_general(s, x), 0);
    case IR_UMULHI:
    case IR_SMULHI:
        a = to_64_bits(s, x, inst->op == IR_SMULHI);
        return shifted(
            s, IR_LSHR, 8,
            x86_general_op(s, X86_IMUL, 8, a, to_64_bits(s, y, inst->op == IR_SMULHI), 0),
            NO_OPERAND, 32);
    case IR_SELECT:
        a = x86_general(s, y);
        b = x86_general(s, inst->args[2]);
        return move_if(s, x86_test(s, x), size, a, b);
    case IR_ZEXT:
    case IR_SEXT: return extend(s, v);
    case IR_HIGH: return shifted(s, IR_LSHR, 8, x86_general(s, x), NO_OPERAND, 32);
    case IR_PACK:
        a = to_64_bits(s, x, false);
        return x86_general_op(s, X86_OR, 8, a,
                              shifted(s, IR_SHL, 8, x86_general(s, y), NO_OPERAND, 32), 0);
    case IR_BALLOT: return ballot(s, x);
    case IR_TRUNC:
    case IR_BITCAST: return x86_general(s, x);
    default: job_check_failed(s->f->job, __FILE_NAME__, __LINE__, ir_ops[inst->op].text);
    }
}

void x86_select_scalar(Selector *s, Value v)
{
    if (!is_test(s, v))
        s->values[v].home = compute(s, v);
    else if (!ir_has_one_near_use(s->fn, s->uses, v))
        s->values[v].home = x86_general(s, v);
}
