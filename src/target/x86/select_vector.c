/* Arithmetic on floats and on varying integers, a vector at a time. */
#include "target/x86/select.h"

enum { ROUND_QUIETLY = 8, MAX_LOGIC_INPUTS = 3, FUSED_ROWS = X86_VFMSUB132PS - X86_VFMADD132PS };

/* The vector of an instruction's result that is being computed. */
typedef struct Slice {
    Selector *s;
    const IrInst *inst;
    unsigned index;
    bool wide;
} Slice;

Operand x86_extended_vector(Selector *s, Value v, unsigned index, bool is_signed)
{
    const IrInst *inst = inst_of(s, v);
    unsigned bits = ir_type_bits(inst->type);
    if (bits >= 32)
        return x86_nth(s, x86_vector(s, v), index);
    if (inst->op == IR_CONST)
        return x86_splat(s, 4,
                         is_signed ? (uint64_t)sign_extend(ir_const_bits(inst), bits)
                                   : ir_const_bits(inst));
    Operand x = x86_nth(s, x86_vector(s, v), index);
    if (!is_signed)
        return s->values[v].is_zero_extended
                   ? x
                   : x86_vector_op(s, X86_VANDPS, x, x86_splat(s, 4, low_mask(bits)), 0);
    return x86_vector_op(s, X86_VPSRAD, x86_vector_op(s, X86_VPSLLD, x, NO_OPERAND, 32 - bits),
                         NO_OPERAND, 32 - bits);
}

Operand x86_blend(Selector *s, Operand mask, Operand taken, Operand other, bool is_wide)
{
    Operand result = x86_new_vectors(s, 1), off = x86_in_register(s, mask.inverted ? taken : other),
            on = mask.inverted ? other : taken;
    if (s->f->host.has_avx512)
        x86_emit(s, (Emit){X86_VBLENDMPS + is_wide, .args = {result, off, on}, .mask = mask});
    else
        x86_emit(s, (Emit){X86_VBLENDVPS + is_wide, .args = {result, off, on, mask}});
    return result;
}

static Operand arg(const Slice *c, unsigned i)
{
    return x86_nth(c->s, x86_vector(c->s, c->inst->args[i]), c->index);
}

static Operand register_of(const Slice *c, Value v)
{
    return x86_in_register(c->s, x86_nth(c->s, x86_vector_register(c->s, v), c->index));
}

static Operand splat(const Slice *c, uint64_t bits)
{
    return x86_splat(c->s, 4 << c->wide, bits);
}

/* Takes the row for the slice's lanes. */
static Operand apply(const Slice *c, X86Op op, Operand x, Operand y)
{
    return x86_vector_op(c->s, op + c->wide, x, y, 0);
}

static Operand apply_imm(const Slice *c, X86Op op, Operand x, int64_t imm)
{
    return x86_vector_op(c->s, op + c->wide, x, NO_OPERAND, imm);
}

static Operand binary(const Slice *c, X86Op op)
{
    bool swapped = ir_has(c->inst, OP_COMMUTES) && arg(c, 0).kind != OPERAND_REG;
    Operand x = register_of(c, c->inst->args[swapped]);
    return apply(c, op, x, arg(c, !swapped));
}

static uint64_t sign_bit(const Slice *c)
{
    return UINT64_C(1) << (c->wide ? 63 : 31);
}

static Operand one_over(const Slice *c, Operand x)
{
    return apply(c, X86_VDIVPS, splat(c, float_bits(1)), x);
}

/* The instruction gives its second operand if either is a NaN, so that one must be a number. */
static Operand float_extreme(const Slice *c, X86Op op)
{
    Operand x = register_of(c, c->inst->args[0]), y = arg(c, 1), result = apply(c, op, x, y);
    uint64_t bits;
    bool is_number = ir_get_const(c->s->fn, c->inst->args[1], &bits) &&
                     (bits & ~sign_bit(c)) <= (c->wide ? UINT64_C(0x7ff) << 52 : 0xffu << 23);
    if (is_number || (c->inst->flags & IR_FINITE))
        return result;
    y = x86_in_register(c->s, y);
    return x86_blend(c->s, x86_compare_floats(c->s, IR_FNE, c->wide, y, y), x, result, c->wide);
}

static Operand fused(const Slice *c)
{
    Value args[3];
    unsigned negations = 0;
    for (unsigned i = 0; i < 3; i++) {
        const IrInst *source = inst_of(c->s, args[i] = c->inst->args[i]);
        if (source->op == IR_FNEG) {
            args[i] = source->args[0];
            negations ^= i == 2 ? 1 : 2;
        }
    }
    X86Op family = X86_VFMADD132PS + negations * FUSED_ROWS + c->wide;
    Operand result = x86_new_vectors(c->s, 1),
            addend = x86_nth(c->s, x86_vector(c->s, args[2]), c->index);
    bool swapped = x86_nth(c->s, x86_vector(c->s, args[0]), c->index).kind != OPERAND_REG;
    Operand x = register_of(c, args[swapped]);
    if (addend.kind == OPERAND_REG)
        x86_emit(c->s, (Emit){family + (X86_VFMADD231PS - X86_VFMADD132PS),
                              .args = {result, x,
                                       x86_nth(c->s, x86_vector(c->s, args[!swapped]), c->index)},
                              .tied = addend});
    else
        x86_emit(c->s, (Emit){family + (X86_VFMADD213PS - X86_VFMADD132PS),
                              .args = {result, register_of(c, args[!swapped]), addend}, .tied = x});
    return result;
}

static Operand rounded(const Slice *c, unsigned mode)
{
    return apply_imm(c, c->s->f->host.has_avx512 ? X86_VRNDSCALEPS : X86_VROUNDPS, arg(c, 0),
                     ROUND_QUIETLY | mode);
}

static Operand high_dwords(const Slice *c, Operand x)
{
    return x86_vector_op(c->s, X86_VPSRLQ, x, NO_OPERAND, 32);
}

/* Whether a 64-bit value is an extended i32, or a constant that could be. */
static bool fits_dword(const Selector *s, Value v, IrOp extension)
{
    const IrInst *inst = inst_of(s, v);
    uint64_t bits = ir_const_bits(inst);
    return inst->op == extension ||
           (inst->op == IR_CONST &&
            bits == (extension == IR_ZEXT ? (uint32_t)bits : (uint64_t)sign_extend(bits, 32)));
}

static Operand multiply(const Slice *c)
{
    Selector *s = c->s;
    const Value *args = c->inst->args;
    for (IrOp extension = IR_ZEXT; c->wide && extension <= IR_SEXT; extension++)
        if (fits_dword(s, args[0], extension) && fits_dword(s, args[1], extension))
            return x86_vector_op(s, extension == IR_ZEXT ? X86_VPMULUDQ : X86_VPMULDQ,
                                 register_of(c, args[0]), arg(c, 1), 0);
    /* A product of qwords takes several times as long as a shift and a sum. */
    uint64_t factor;
    if (c->wide && ir_get_const(s->fn, args[1], &factor) && is_pow2(factor - 1)) {
        Operand x = register_of(c, args[0]);
        return apply(c, X86_VPADDD, apply_imm(c, X86_VPSLLD, x, log2_u64(factor - 1)), x);
    }
    if (!c->wide || s->f->host.has_avx512)
        return binary(c, X86_VPMULLD);
    Operand x = register_of(c, args[0]), y = register_of(c, args[1]);
    Operand cross = x86_vector_op(s, X86_VPMULUDQ, high_dwords(c, x), y, 0);
    cross = apply(c, X86_VPADDD, cross, x86_vector_op(s, X86_VPMULUDQ, high_dwords(c, y), x, 0));
    cross = apply_imm(c, X86_VPSLLD, cross, 32);
    return apply(c, X86_VPADDD, cross, x86_vector_op(s, X86_VPMULUDQ, x, y, 0));
}

static Operand multiply_high(const Slice *c)
{
    Selector *s = c->s;
    X86Op op = c->inst->op == IR_UMULHI ? X86_VPMULUDQ : X86_VPMULDQ;
    Operand x = register_of(c, c->inst->args[0]), y = arg(c, 1);
    Operand even = x86_vector_op(s, op, x, y, 0), odd_x = high_dwords(c, x);
    Operand odd =
        x86_vector_op(s, op, odd_x, is_varying(s, c->inst->args[1]) ? high_dwords(c, y) : y, 0);
    if (!s->f->host.has_avx512)
        return x86_vector_op(s, X86_VPBLENDD, high_dwords(c, even), odd, 0xaa);
    uint8_t dwords[MAX_VECTOR_BYTES / 4];
    for (unsigned i = 0; i < COUNT_OF(dwords); i++)
        dwords[i] = (uint8_t)((i | 1) + (i & 1) * dwords_per_vector(s));
    return x86_permute(s, (Operand[]){even, odd}, dwords);
}

static Operand integer_extreme(const Slice *c, X86Op op)
{
    bool is_signed = op == X86_VPMINSD || op == X86_VPMAXSD,
         is_least = op == X86_VPMINSD || op == X86_VPMINUD;
    Operand x = x86_extended_vector(c->s, c->inst->args[0], c->index, is_signed),
            y = x86_extended_vector(c->s, c->inst->args[1], c->index, is_signed);
    if (!c->wide || c->s->f->host.has_avx512)
        return apply(c, op, x, y);
    return x86_blend(c->s, x86_greater(c->s, true, is_signed, x, y), is_least ? y : x,
                     is_least ? x : y, true);
}

/* All ones in the lanes that are negative; for AVX2, which cannot shift qwords arithmetically. */
static Operand negative_lanes(const Slice *c, Operand x)
{
    return x86_greater(c->s, true, true, splat(c, 0), x);
}

static Operand absolute(const Slice *c)
{
    Operand x = x86_extended_vector(c->s, c->inst->args[0], c->index, true);
    if (!c->wide || c->s->f->host.has_avx512)
        return apply(c, X86_VPABSD, x, NO_OPERAND);
    Operand sign = negative_lanes(c, x);
    return apply(c, X86_VPSUBD, apply(c, X86_VXORPS, x, sign), sign);
}

static Operand shifted(const Slice *c, IrOp op, Operand x, Operand counts, int64_t count)
{
    if (op == IR_ASHR && c->wide && !c->s->f->host.has_avx512) {
        Operand sign = negative_lanes(c, x);
        return apply(c, X86_VXORPS,
                     shifted(c, IR_LSHR, apply(c, X86_VXORPS, x, sign), counts, count), sign);
    }
    if (counts.kind)
        return apply(c,
                     op == IR_SHL    ? X86_VPSLLVD
                     : op == IR_LSHR ? X86_VPSRLVD
                     : op == IR_ASHR ? X86_VPSRAVD
                                     : X86_VPROLVD,
                     x, counts);
    return apply_imm(c,
                     op == IR_SHL    ? X86_VPSLLD
                     : op == IR_LSHR ? X86_VPSRLD
                     : op == IR_ASHR ? X86_VPSRAD
                                     : X86_VPROLD,
                     x, count);
}

static Operand shift(const Slice *c)
{
    Selector *s = c->s;
    IrOp op = c->inst->op;
    unsigned bits = ir_type_bits(c->inst->type);
    int64_t count;
    Operand counts = NO_OPERAND;
    if (!x86_small_constant(s, c->inst->args[1], &count)) {
        counts = x86_nth(s, x86_vector(s, c->inst->args[1]), c->index >> c->wide);
        if (c->wide && is_varying(s, c->inst->args[1]))
            counts =
                x86_vector_op(s, X86_VPMOVZXDQ, x86_half(s, counts, c->index & 1), NO_OPERAND, 0);
        counts = apply(c, X86_VANDPS, counts, splat(c, bits - 1));
    }
    count &= bits - 1;
    Operand x = op == IR_SHL ? arg(c, 0)
                             : x86_extended_vector(s, c->inst->args[0], c->index, op == IR_ASHR);
    if (op != IR_ROTL || (bits >= 32 && s->f->host.has_avx512))
        return shifted(c, op, x, counts, count);
    Operand left = shifted(c, IR_SHL, x, counts, count);
    if (counts.kind)
        counts = apply(c, X86_VPSUBD, splat(c, bits), counts);
    return apply(c, X86_VORPS, left, shifted(c, IR_LSHR, x, counts, bits - count));
}

typedef struct Logic {
    Value inputs[MAX_LOGIC_INPUTS];
    unsigned num_inputs, num_ops;
} Logic;

static bool is_logic(const IrInst *inst)
{
    return inst->op == IR_AND || inst->op == IR_OR || inst->op == IR_XOR || inst->op == IR_NOT;
}

/* The truth table of v, looking `depth` operations deep; -1 if it has too many inputs. */
static int truth_table(const Selector *s, Logic *logic, Value v, unsigned depth)
{
    static const int columns[MAX_LOGIC_INPUTS] = {0xf0, 0xcc, 0xaa};
    const IrInst *inst = inst_of(s, v);
    bool is_inner = !logic->num_ops || (s->uses[v].count == 1 && is_varying(s, v) &&
                                        (!s->loops.len || VEC_LAST(s->loops).opener < v));
    if (depth && is_logic(inst) && is_inner) {
        logic->num_ops++;
        int x = truth_table(s, logic, inst->args[0], depth - 1);
        int y = inst->op == IR_NOT ? 0xff : truth_table(s, logic, inst->args[1], depth - 1);
        return x < 0 || y < 0 ? -1 : inst->op == IR_AND ? x & y : inst->op == IR_OR ? x | y : x ^ y;
    }
    for (unsigned i = 0; i < logic->num_inputs; i++)
        if (logic->inputs[i] == v)
            return columns[i];
    if (logic->num_inputs == MAX_LOGIC_INPUTS)
        return -1;
    logic->inputs[logic->num_inputs] = v;
    return columns[logic->num_inputs++];
}

static Operand bitwise(const Slice *c)
{
    Selector *s = c->s;
    for (unsigned depth = 4; s->f->host.has_avx512 && depth > 1; depth--) {
        Logic logic = {0};
        int table = truth_table(s, &logic, (Value)(c->inst - s->fn->insts), depth);
        if (table < 0 || logic.num_ops < 2)
            continue;
        Operand result = x86_new_vectors(s, 1), x = register_of(c, logic.inputs[0]);
        Operand y = logic.num_inputs > 1 ? register_of(c, logic.inputs[1]) : x;
        Operand z = logic.num_inputs > 2 ? x86_nth(s, x86_vector(s, logic.inputs[2]), c->index) : y;
        x86_emit(s, (Emit){X86_VPTERNLOGD, .args = {result, y, z}, .tied = x, .imm = table});
        return result;
    }
    for (unsigned i = 0; c->inst->op == IR_AND && i < 2; i++) {
        const IrInst *source = inst_of(s, c->inst->args[i]);
        if (source->op == IR_NOT && is_varying(s, c->inst->args[i])) {
            Operand x = register_of(c, source->args[0]);
            return apply(c, X86_VANDNPS, x, arg(c, !i));
        }
    }
    if (c->inst->op == IR_NOT)
        return apply(c, X86_VXORPS, arg(c, 0), splat(c, UINT64_MAX));
    return binary(c, c->inst->op == IR_AND  ? X86_VANDPS
                     : c->inst->op == IR_OR ? X86_VORPS
                                            : X86_VXORPS);
}

static Operand count_bits(const Slice *c)
{
    Operand x = register_of(c, c->inst->args[0]);
    if (c->inst->op == IR_CTZ)
        x = apply(c, X86_VANDNPS, x, apply(c, X86_VPADDD, x, splat(c, UINT32_MAX)));
    return apply(c, c->inst->op == IR_CLZ ? X86_VPLZCNTD : X86_VPOPCNTD, x, NO_OPERAND);
}

static Operand choose(const Slice *c)
{
    Operand mask = x86_mask(c->s, c->inst->args[0]);
    mask = x86_mask_for(c->s, mask, c->index, c->wide && is_varying(c->s, c->inst->args[0]));
    Operand off = register_of(c, c->inst->args[mask.inverted ? 1 : 2]),
            on = arg(c, mask.inverted ? 2 : 1);
    mask.inverted = false;
    return x86_blend(c->s, mask, on, off, c->wide);
}

static Operand compute(const Slice *c)
{
    if (c->inst->flags & IR_APPROXIMATE && x86_has_estimate(c->s, c->inst))
        return x86_estimate(c->s, c->inst->op, register_of(c, c->inst->args[0]));
    switch ((IrOp)c->inst->op) {
    case IR_FADD: return binary(c, X86_VADDPS);
    case IR_FSUB: return binary(c, X86_VSUBPS);
    case IR_FMUL: return binary(c, X86_VMULPS);
    case IR_FDIV: return binary(c, X86_VDIVPS);
    case IR_FMA:
    case IR_FMAD: return fused(c);
    case IR_FSQRT: return apply(c, X86_VSQRTPS, arg(c, 0), NO_OPERAND);
    case IR_FRCP: return one_over(c, arg(c, 0));
    case IR_FRSQRT: return one_over(c, apply(c, X86_VSQRTPS, arg(c, 0), NO_OPERAND));
    case IR_FNEG: return apply(c, X86_VXORPS, arg(c, 0), splat(c, sign_bit(c)));
    case IR_FABS: return apply(c, X86_VANDPS, arg(c, 0), splat(c, sign_bit(c) - 1));
    case IR_FMIN: return float_extreme(c, X86_VMINPS);
    case IR_FMAX: return float_extreme(c, X86_VMAXPS);
    case IR_FRINT: return rounded(c, 0);
    case IR_FFLOOR: return rounded(c, 1);
    case IR_FCEIL: return rounded(c, 2);
    case IR_FTRUNC: return rounded(c, 3);
    case IR_IADD: return binary(c, X86_VPADDD);
    case IR_ISUB: return binary(c, X86_VPSUBD);
    case IR_INEG: return apply(c, X86_VPSUBD, splat(c, 0), arg(c, 0));
    case IR_IMUL: return multiply(c);
    case IR_UMULHI:
    case IR_SMULHI: return multiply_high(c);
    case IR_IABS: return absolute(c);
    case IR_SMIN: return integer_extreme(c, X86_VPMINSD);
    case IR_SMAX: return integer_extreme(c, X86_VPMAXSD);
    case IR_UMIN: return integer_extreme(c, X86_VPMINUD);
    case IR_UMAX: return integer_extreme(c, X86_VPMAXUD);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT: return bitwise(c);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTL: return shift(c);
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT: return count_bits(c);
    case IR_SELECT: return choose(c);
    default: job_check_failed(c->s->f->job, __FILE_NAME__, __LINE__, ir_ops[c->inst->op].text);
    }
}

/* A multiple of the lane's number is a constant. */
static bool select_lane_steps(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v), *source = inst_of(s, inst->args[0]);
    int64_t constant;
    if ((inst->op != IR_IMUL && inst->op != IR_SHL) || source->op != IR_SYSVAL ||
        source->imm != SYSVAL_LANE || !x86_small_constant(s, inst->args[1], &constant))
        return false;
    s->values[v].home =
        x86_lane_steps(s, inst->op == IR_SHL ? 1u << (constant & 31) : (uint32_t)constant, 0);
    return true;
}

static bool is_clean(const Selector *s, Value v)
{
    return inst_of(s, v)->op == IR_CONST || s->values[v].is_zero_extended;
}

static bool gives_clean_lanes(const Selector *s, const IrInst *inst)
{
    const Value *args = inst->args;
    switch (inst->op) {
    case IR_UMIN:
    case IR_UMAX: return true;
    case IR_AND: return is_clean(s, args[0]) || is_clean(s, args[1]);
    case IR_OR:
    case IR_XOR: return is_clean(s, args[0]) && is_clean(s, args[1]);
    case IR_SELECT: return is_clean(s, args[1]) && is_clean(s, args[2]);
    default: return false;
    }
}

void x86_select_vector(Selector *s, Value v)
{
    if (select_lane_steps(s, v))
        return;
    Operand vectors[MAX_VECTORS];
    for (unsigned i = 0; i < x86_vector_count(s, v); i++)
        vectors[i] = compute(&(Slice){s, inst_of(s, v), i, is_wide(s, v)});
    x86_define_vectors(s, v, vectors);
    s->values[v].is_zero_extended = gives_clean_lanes(s, inst_of(s, v));
}
