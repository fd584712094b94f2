/* Conversions in vectors. One between 32 and 64 bits changes the number of vectors. */
#include "target/x86/select.h"

enum { ROUND_AS_CURRENT = 4 };

/* The instruction by [source is wide][result is wide]. */
static X86Op converter(const Selector *s, const IrInst *inst)
{
    static const X86Op ops[][2][2] = {
        [IR_ZEXT] = {{0, X86_VPMOVZXDQ}},
        [IR_SEXT] = {{0, X86_VPMOVSXDQ}},
        [IR_S2F] = {{X86_VCVTDQ2PS, X86_VCVTDQ2PD}, {X86_VCVTQQ2PS, X86_VCVTQQ2PD}},
        [IR_U2F] = {{X86_VCVTUDQ2PS, X86_VCVTUDQ2PD}, {X86_VCVTUQQ2PS, X86_VCVTUQQ2PD}},
        [IR_F2S] = {{X86_VCVTTPS2DQ, X86_VCVTTPS2QQ}, {X86_VCVTTPD2DQ, X86_VCVTTPD2QQ}},
        [IR_F2U] = {{X86_VCVTTPS2UDQ, X86_VCVTTPS2UQQ}, {X86_VCVTTPD2UDQ, X86_VCVTTPD2UQQ}},
        [IR_F2F] = {{0, X86_VCVTPS2PD}, {X86_VCVTPD2PS}},
    };
    unsigned from = ir_type_bits(inst_of(s, inst->args[0])->type), to = ir_type_bits(inst->type);
    IrOp op = inst->op == IR_U2F && from < 32 ? IR_S2F
              : inst->op == IR_F2U && to < 32 ? IR_F2S
                                              : inst->op;
    return ops[op][from == 64][to == 64];
}

/* Vector `index` of the operand, in at least 32 bits. */
static Operand source_of(Selector *s, const IrInst *inst, unsigned index)
{
    Value x = inst->args[0];
    bool is_signed = inst->op == IR_SEXT || inst->op == IR_S2F;
    if (inst_of(s, x)->type != IR_I1)
        return x86_extended_vector(s, x, index, is_signed);
    Operand mask = x86_nth(s, x86_true_mask(s, x), index),
            ones = x86_splat(s, 4, is_signed ? UINT32_MAX : 1);
    if (!s->f->host.has_avx512)
        return is_signed ? mask : x86_vector_op(s, X86_VANDPS, mask, ones, 0);
    Operand result = x86_new_vectors(s, 1);
    x86_emit(s, (Emit){X86_VMOVUPS, .args = {result, ones}, .mask = mask, .zeroes = true});
    return result;
}

static Operand pack(Selector *s, const IrInst *inst, unsigned index)
{
    Operand halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = x86_nth(s, x86_vector(s, inst->args[i]), index / 2);
    unsigned count = dwords_per_vector(s);
    uint8_t dwords[MAX_VECTOR_BYTES / 4];
    for (unsigned i = 0; i < count; i++)
        dwords[i] = (uint8_t)((i & 1) * count + (index & 1) * count / 2 + i / 2);
    return x86_permute(s, halves, dwords);
}

static Operand convert(Selector *s, Value v, unsigned index)
{
    const IrInst *inst = inst_of(s, v);
    Value x = inst->args[0];
    bool from_wide = is_wide(s, x), to_wide = is_wide(s, v);
    if (inst->op == IR_PACK)
        return pack(s, inst, index);
    if (inst->op == IR_BITCAST || (inst->op == IR_TRUNC && !from_wide))
        return x86_nth(s, x86_vector(s, x), index);
    if (inst->op == IR_TRUNC || inst->op == IR_HIGH) {
        Operand qwords = x86_vector(s, x);
        return x86_pick_dwords(s, x86_nth(s, qwords, 2 * index), x86_nth(s, qwords, 2 * index + 1),
                               inst->op == IR_HIGH);
    }
    if (inst_of(s, x)->type == IR_F16)
        return x86_vector_op(s, X86_VCVTPH2PS,
                             x86_pack_lanes(s, x86_nth(s, x86_vector(s, x), index), 2), NO_OPERAND,
                             0);
    if (inst->type == IR_F16) {
        Operand halves =
            x86_vector_op(s, X86_VCVTPS2PH, x86_in_register(s, source_of(s, inst, index)),
                          NO_OPERAND, ROUND_AS_CURRENT);
        return x86_vector_op(s, X86_VPMOVZXWD, halves, NO_OPERAND, 0);
    }
    X86Op op = converter(s, inst);
    if (from_wide == to_wide)
        return op ? x86_vector_op(s, op, source_of(s, inst, index), NO_OPERAND, 0)
                  : source_of(s, inst, index);
    if (to_wide)
        return x86_vector_op(s, op, x86_half(s, source_of(s, inst, index / 2), index & 1),
                             NO_OPERAND, 0);
    Operand low = x86_vector_op(s, op, source_of(s, inst, 2 * index), NO_OPERAND, 0);
    return x86_join_halves(
        s, low,
        is_varying(s, v) ? x86_vector_op(s, op, source_of(s, inst, 2 * index + 1), NO_OPERAND, 0)
                         : low);
}

static bool is_top_of_dword(const Selector *s, Value v, unsigned bits)
{
    const IrInst *inst = inst_of(s, v);
    int64_t count;
    return inst->op == IR_LSHR && inst->type == IR_I32 &&
           x86_small_constant(s, inst->args[1], &count) && (count & 31) + bits >= 32;
}

/* A narrow value with several readers is extended once, for all of them. */
void x86_select_conversion(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    unsigned bits = ir_type_bits(inst->type);
    bool narrows = inst->op == IR_TRUNC && bits < 32;
    bool is_clean = inst->op == IR_ZEXT || (narrows && is_top_of_dword(s, inst->args[0], bits));
    bool cleans = narrows && !is_clean && s->uses[v].count > 1;
    Operand vectors[MAX_VECTORS];
    for (unsigned i = 0; i < x86_vector_count(s, v); i++) {
        vectors[i] = convert(s, v, i);
        if (cleans)
            vectors[i] =
                x86_vector_op(s, X86_VANDPS, vectors[i], x86_splat(s, 4, low_mask(bits)), 0);
    }
    x86_define_vectors(s, v, vectors);
    s->values[v].is_zero_extended = is_clean || cleans;
}
