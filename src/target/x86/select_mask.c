/* Varying values of type i1. */
#include "target/x86/select.h"

enum {
    FLOAT_EQUAL = 0,
    FLOAT_LESS = 1,
    FLOAT_LESS_EQUAL = 2,
    FLOAT_NOT_EQUAL = 4,
    FLOAT_GREATER_EQUAL = 13,
    FLOAT_GREATER = 14
};
enum { INT_EQUAL = 0, INT_LESS = 1, INT_GREATER = 6 };
enum { MAX_LOOK_BACK = 24 };

Operand x86_compare_floats(Selector *s, IrOp op, bool is_wide, Operand x, Operand y)
{
    bool swapped = x.kind != OPERAND_REG;
    int predicate = op == IR_FEQ   ? FLOAT_EQUAL
                    : op == IR_FNE ? FLOAT_NOT_EQUAL
                    : op == IR_FLT ? (swapped ? FLOAT_GREATER : FLOAT_LESS)
                    : swapped      ? FLOAT_GREATER_EQUAL
                                   : FLOAT_LESS_EQUAL;
    return x86_vector_op(s, (s->f->host.has_avx512 ? X86_KCMPPS : X86_VCMPPS) + is_wide,
                         swapped ? y : x, swapped ? x : y, predicate);
}

Operand x86_greater(Selector *s, bool is_wide, bool is_signed, Operand x, Operand y)
{
    if (s->f->host.has_avx512) {
        bool swapped = x.kind != OPERAND_REG;
        return x86_vector_op(s, (is_signed ? X86_KPCMPD : X86_KPCMPUD) + is_wide, swapped ? y : x,
                             swapped ? x : y, swapped ? INT_LESS : INT_GREATER);
    }
    if (!is_signed) {
        Operand sign = x86_splat(s, 4 << is_wide, UINT64_C(1) << (is_wide ? 63 : 31));
        x = x86_vector_op(s, X86_VXORPS, x, sign, 0);
        y = x86_vector_op(s, X86_VXORPS, y, sign, 0);
    }
    return x86_vector_op(s, X86_VPCMPGTD + is_wide, x, y, 0);
}

/* Gives the opposite for "not equal" and "less or equal". */
static Operand compare_vectors(Selector *s, const IrInst *inst, unsigned index)
{
    bool wide = is_wide(s, inst->args[0]), is_signed = inst->op == IR_SLT || inst->op == IR_SLE;
    Operand x = x86_extended_vector(s, inst->args[0], index, is_signed),
            y = x86_extended_vector(s, inst->args[1], index, is_signed);
    switch (inst->op) {
    case IR_IEQ:
    case IR_INE:
        return x86_vector_op(s, (s->f->host.has_avx512 ? X86_KPCMPD : X86_VPCMPEQD) + wide, x, y,
                             INT_EQUAL);
    case IR_ULT:
    case IR_SLT: return x86_greater(s, wide, is_signed, y, x);
    case IR_ULE:
    case IR_SLE: return x86_greater(s, wide, is_signed, x, y);
    default: return x86_compare_floats(s, inst->op, wide, x, y);
    }
}

static Operand compare_part(Selector *s, const IrInst *inst, unsigned part)
{
    if (!is_wide(s, inst->args[0]))
        return compare_vectors(s, inst, part);
    Operand low = compare_vectors(s, inst, 2 * part), high = compare_vectors(s, inst, 2 * part + 1);
    if (!s->f->host.has_avx512)
        return x86_pick_dwords(s, low, high, 0);
    return x86_vector_op(s, X86_KORW, low,
                         x86_vector_op(s, X86_KSHIFTLW, high, NO_OPERAND, dwords_per_vector(s) / 2),
                         0);
}

static Operand opposite(Operand mask)
{
    mask.inverted = !mask.inverted;
    return mask;
}

/* De Morgan's laws put each pair of inversions into one instruction. */
static Operand both(Selector *s, Operand x, Operand y)
{
    bool has_registers = s->f->host.has_avx512;
    if (x.inverted && y.inverted)
        return opposite(x86_vector_op(s, has_registers ? X86_KORW : X86_VORPS, x, y, 0));
    if (x.inverted || y.inverted)
        return x86_vector_op(s, has_registers ? X86_KANDNW : X86_VANDNPS, x.inverted ? x : y,
                             x.inverted ? y : x, 0);
    return x86_vector_op(s, has_registers ? X86_KANDW : X86_VANDPS, x, y, 0);
}

static Operand either(Selector *s, Operand x, Operand y)
{
    return opposite(both(s, opposite(x), opposite(y)));
}

static Operand combine_part(Selector *s, const IrInst *inst, const Operand *masks, unsigned part)
{
    Operand x = x86_nth(s, masks[0], part), y = x86_nth(s, masks[1], part), result;
    switch (inst->op) {
    case IR_NOT: return opposite(x);
    case IR_AND: return both(s, x, y);
    case IR_OR: return either(s, x, y);
    case IR_SELECT:
        result = both(s, x, y);
        return either(s, result, both(s, opposite(x), x86_nth(s, masks[2], part)));
    default:
        result = x86_vector_op(s, s->f->host.has_avx512 ? X86_KXORW : X86_VXORPS, x, y, 0);
        result.inverted = (x.inverted != y.inverted) != (inst->op == IR_IEQ);
        return result;
    }
}

/* The builder negates a comparison by making another, so both are often found side by side. */
static Value find_opposite(const Selector *s, Value v)
{
    IrInst wanted = *inst_of(s, v);
    if (!ir_invert_compare(&wanted))
        return NO_VALUE;
    for (Value earlier = v - 1; earlier && v - earlier < MAX_LOOK_BACK; earlier--) {
        const IrInst *inst = inst_of(s, earlier);
        if (!ir_has(inst, OP_PURE))
            break;
        if (inst->op == wanted.op && inst->args[0] == wanted.args[0] &&
            inst->args[1] == wanted.args[1])
            return earlier;
    }
    return NO_VALUE;
}

void x86_select_mask(Selector *s, Value v)
{
    IrInst negation = {IR_NOT, IR_I1, .num_args = 1, .args = {find_opposite(s, v)}};
    const IrInst *inst = negation.args[0] ? &negation : inst_of(s, v);
    bool combines = inst_of(s, inst->args[0])->type == IR_I1;
    Operand masks[3] = {0}, parts[MAX_VECTORS] = {0};
    for (uint32_t i = 0; combines && i < inst->num_args; i++)
        masks[i] = x86_mask(s, inst->args[i]);
    for (unsigned part = 0; part < s->f->num_parts; part++)
        parts[part] = combines ? combine_part(s, inst, masks, part) : compare_part(s, inst, part);
    x86_define_vectors(s, v, parts);
    s->values[v].home.inverted =
        combines ? parts[0].inverted
                 : inst->op == IR_INE || inst->op == IR_ULE || inst->op == IR_SLE;
}
