/* Arithmetic, logic and conversions. */
#include "target/gen/select.h"

enum {
    TAKES_ANY_NUMBER = TAKES_STRIDE | TAKES_MODIFIERS | TAKES_EXTENDED,
    TAKES_ANY_BITS = TAKES_STRIDE | TAKES_INVERTED | TAKES_EXTENDED,
    THREE_SOURCE_ALIGN = 16,
};

static const Arg none;

static bool is_constant(Selector *s, Value v)
{
    return gen_view(s, v).file == ARG_IMMEDIATE;
}

static unsigned exact_extensions(GenType type)
{
    return type & GEN_TYPE_SIGNED ? TAKES_EXTENDED : TAKES_ZERO_EXTENDED;
}

/* Emits `op` as the definition of v. */
static void define(Selector *s, Value v, GenType type, Op op)
{
    op.dst = gen_result(s, v, type);
    VregInfo *info = &s->f->mach.vregs.data[op.dst.vreg];
    if (op.src[2].file && !s->f->caps->has_aligned_regions)
        info->align = MAX(info->align, THREE_SOURCE_ALIGN);
    gen_emit(s, op);
    if (type == GEN_F && op.op != GEN_SEL)
        s->values[v].made_by = s->f->templates.len;
}

/* The operands of a commutative operation, with any constant second. */
static void read_pair(Selector *s, Value v, GenType type, unsigned takes, Arg *src)
{
    const IrInst *inst = inst_of(s, v);
    bool swapped = is_constant(s, inst->args[0]);
    src[0] = gen_read(s, inst->args[swapped], type, takes);
    src[1] = gen_read(s, inst->args[!swapped], type, takes | TAKES_IMMEDIATE);
}

static void commutative(Selector *s, Value v, GenOpcode opcode, GenType type, unsigned takes,
                        GenCondition condition)
{
    Op op = {.op = opcode, .condition = condition};
    read_pair(s, v, type, takes, op.src);
    define(s, v, type, op);
}

static void associative(Selector *s, Value v, GenOpcode opcode, GenType type, unsigned takes)
{
    if (!gen_select_ternary(s, v))
        commutative(s, v, opcode, type, takes, GEN_COND_NONE);
}

static void unary(Selector *s, Value v, GenOpcode op, GenType type, unsigned takes)
{
    define(s, v, type, (Op){.op = op, .src = {gen_read(s, inst_of(s, v)->args[0], type, takes)}});
}

static void math(Selector *s, Value v, GenMathFunction function, GenType type)
{
    const IrInst *inst = inst_of(s, v);
    unsigned takes =
        gen_type_is_float(type) && s->f->caps->has_free_math_sources ? TAKES_MODIFIERS : 0;
    Op op = {
        .op = GEN_MATH, .function = function, .src = {gen_read(s, inst->args[0], type, takes)}};
    if (inst->num_args > 1)
        op.src[1] = gen_read(s, inst->args[1], type,
                             takes | (s->f->caps->has_free_math_sources ? TAKES_IMMEDIATE : 0));
    define(s, v, type, op);
}

static void subtract(Selector *s, Value v, GenType type)
{
    const IrInst *inst = inst_of(s, v);
    /* A byte is widened before it is negated. */
    bool is_byte = gen_view(s, inst->args[1]).type == GEN_UB;
    Arg minus = negated(gen_read(s, inst->args[1], type,
                                 TAKES_STRIDE | TAKES_MODIFIERS |
                                     (is_byte ? TAKES_EXTENDED : TAKES_SIGN_EXTENDED)));
    define(
        s, v, type,
        (Op){.op = GEN_ADD,
             .src = {minus, gen_read(s, inst->args[0], type, TAKES_ANY_NUMBER | TAKES_IMMEDIATE)}});
}

static Arg as_dword(Selector *s, Arg x)
{
    return gen_type_bytes(x.type) < 4 ? gen_emit_new(s, GEN_MOV, lane_type(x.type), x, none) : x;
}

/* The high dword of the product of two dwords of one type. */
static Arg multiply_high(Selector *s, Arg x, Arg y)
{
    if (s->f->caps->has_dword_mul)
        return field_of(gen_multiply(s, x.type == GEN_D ? GEN_Q : GEN_UQ, x, y), x.type, 4);
    if (y.file == ARG_IMMEDIATE)
        y = gen_scalar_constant(s, y.type, y.imm);
    Arg high = gen_new_reg(s, x.type, x.stride || y.stride);
    gen_emit(s, (Op){.op = GEN_MACH, .dst = high, .src = {x, y}, .kind = TEMPLATE_MULTIPLY_HIGH});
    return high;
}

/* Two products with a word each, and their sum in the high words: fewer instructions than by way of
 * the accumulator, which takes one register at a time. */
static Arg multiply_by_words(Selector *s, GenType type, Arg x, Arg y)
{
    bool is_known = y.file == ARG_IMMEDIATE;
    Arg low =
        gen_emit_new(s, GEN_MUL, type, x, is_known ? imm_arg(GEN_UW, y.imm) : retype(y, GEN_UW));
    Arg high = gen_emit_new(s, GEN_MUL, type, x,
                            is_known ? imm_arg(GEN_UW, y.imm >> 16) : field_of(y, GEN_UW, 2));
    Arg upper = field_of(low, GEN_UW, 2);
    gen_emit(
        s,
        (Op){.op = GEN_ADD, .dst = upper, .src = {upper, retype(high, GEN_UW)}, .updates = true});
    return low;
}

/* The narrower source must be second, and a word there is faster. */
Arg gen_multiply(Selector *s, GenType type, Arg x, Arg y)
{
    bool has_dword_mul = s->f->caps->has_dword_mul;
    if (gen_type_bytes(type) == 8) {
        x = as_dword(s, x);
        y = as_dword(s, y);
        if (has_dword_mul)
            return gen_emit_new(s, GEN_MUL, type, x, y);
        GenType half = type == GEN_Q ? GEN_D : GEN_UD;
        Arg high = multiply_high(s, retype(x, half), retype(y, half));
        return gen_pack(s, gen_new_reg(s, type, high.stride), gen_multiply(s, half, x, y), high);
    }
    if (y.file != ARG_IMMEDIATE && gen_type_bytes(x.type) < gen_type_bytes(y.type))
        return gen_emit_new(s, GEN_MUL, type, y, x);
    if (y.file == ARG_IMMEDIATE &&
        (y.imm <= UINT16_MAX || sign_extend(y.imm, 16) == sign_extend(y.imm, 32)))
        y.type = y.imm <= UINT16_MAX ? GEN_UW : GEN_W;
    if (gen_type_bytes(y.type) < 4)
        return gen_emit_new(s, GEN_MUL, type, x, y);
    x = as_dword(s, x);
    return has_dword_mul ? gen_emit_new(s, GEN_MUL, type, x, y) : multiply_by_words(s, type, x, y);
}

/* One half of a 64-bit operand; a high half that is zero is ARG_UNSET. */
static Arg half_of(Selector *s, Value v, bool high, unsigned takes)
{
    Arg view = gen_view(s, v);
    if (view.file == ARG_IMMEDIATE) {
        uint32_t bits = (uint32_t)(view.imm >> (high ? 32 : 0));
        return high && !bits             ? none
               : takes & TAKES_IMMEDIATE ? imm_arg(GEN_UD, bits)
                                         : gen_scalar_constant(s, GEN_UD, bits);
    }
    Arg whole = gen_read(s, v, GEN_UQ, TAKES_STRIDE | TAKES_ZERO_EXTENDED);
    if (gen_type_bytes(whole.type) < 8)
        return high ? none : whole;
    return field_of(whole, GEN_UD, high ? 4 : 0);
}

static bool is_signed_dword(Arg view)
{
    if (view.file == ARG_IMMEDIATE)
        return sign_extend(view.imm, 32) == (int64_t)view.imm;
    return view.type == GEN_D && !has_modifiers(view);
}

static void multiply_wide(Selector *s, Value v)
{
    Value x = inst_of(s, v)->args[0], y = inst_of(s, v)->args[1];
    Arg src[2];
    bool has_register =
        gen_view(s, x).file != ARG_IMMEDIATE || gen_view(s, y).file != ARG_IMMEDIATE;
    if (has_register && is_signed_dword(gen_view(s, x)) && is_signed_dword(gen_view(s, y))) {
        read_pair(s, v, GEN_Q, TAKES_STRIDE | TAKES_EXTENDED, src);
        s->values[v].arg = gen_multiply(s, GEN_Q, src[0], src[1]);
        return;
    }
    src[0] = half_of(s, x, false, 0);
    src[1] = half_of(s, y, false, TAKES_IMMEDIATE);
    Arg x_high = half_of(s, x, true, 0), y_high = half_of(s, y, true, TAKES_IMMEDIATE);
    Arg first = x_high.file ? gen_multiply(s, GEN_UD, x_high, src[1]) : none;
    Arg second = y_high.file ? gen_multiply(s, GEN_UD, src[0], y_high) : none;
    Arg cross = !first.file    ? second
                : !second.file ? first
                               : gen_emit_new(s, GEN_ADD, GEN_UD, first, second);
    Arg result = gen_multiply(s, GEN_UQ, src[0], src[1]), high = field_of(result, GEN_UD, 4);
    if (cross.file)
        gen_emit(s, (Op){.op = GEN_ADD, .dst = high, .src = {high, cross}, .updates = true});
    s->values[v].arg = result;
}

static void select_multiply(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    GenType type = int_type(inst->type, inst->op != IR_UMULHI);
    Arg src[2];
    if (inst->type == IR_I64) {
        multiply_wide(s, v);
    } else if (inst->op == IR_IMUL) {
        read_pair(s, v, type, TAKES_STRIDE | TAKES_EXTENDED, src);
        s->values[v].arg = retype(gen_multiply(s, GEN_D, src[0], src[1]), type);
    } else {
        read_pair(s, v, type, TAKES_STRIDE, src);
        /* mach takes no immediate, and this register is kept for later readers. */
        if (!s->f->caps->has_dword_mul && gen_view(s, inst->args[1]).file == ARG_IMMEDIATE)
            src[1] = gen_read(s, inst->args[1], type, 0);
        s->values[v].arg = multiply_high(s, src[0], src[1]);
    }
}

/* The hardware takes a count modulo 32 or 64. */
static Arg shift_count(Selector *s, Value count, unsigned bits)
{
    Arg arg = gen_read(s, count, GEN_UD,
                       TAKES_STRIDE | TAKES_IMMEDIATE | TAKES_ZERO_EXTENDED * (bits < 64));
    if (arg.file == ARG_IMMEDIATE)
        return imm_arg(GEN_UD, arg.imm & (bits - 1));
    return bits < 32 ? gen_emit_new(s, GEN_AND, GEN_UD, arg, imm_arg(GEN_UD, bits - 1)) : arg;
}

static void select_shift(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    unsigned bits = ir_type_bits(inst->type);
    Arg count = shift_count(s, inst->args[1], bits);
    GenType type = int_type(inst->type, inst->op != IR_LSHR);
    bool by_bytes = inst->op != IR_SHL && count.file == ARG_IMMEDIATE && count.imm % 8 == 0;
    if (by_bytes && gen_view_field(s, v, inst->args[0], (unsigned)count.imm / 8,
                                   (bits - (unsigned)count.imm) / 8, inst->op == IR_ASHR))
        return;
    unsigned extensions = inst->op == IR_SHL ? TAKES_EXTENDED
                          : bits < 64        ? exact_extensions(type)
                                             : 0;
    GenOpcode op = inst->op == IR_SHL ? GEN_SHL : inst->op == IR_LSHR ? GEN_SHR : GEN_ASR;
    Arg x = gen_read(s, inst->args[0], type, TAKES_STRIDE | extensions);
    /* asr extends from the top bit of whatever it reads, so what cannot be negative takes shr. */
    if (op == GEN_ASR && !(x.type & GEN_TYPE_SIGNED))
        op = GEN_SHR;
    define(s, v, op == GEN_SHR ? int_type(inst->type, false) : type,
           (Op){.op = op, .src = {x, count}});
}

static void select_or(Selector *s, Value v, GenType type)
{
    if (!gen_join_fields(s, v, 3) && !gen_select_ternary(s, v) && !gen_join_fields(s, v, 2))
        commutative(s, v, GEN_OR, type, TAKES_ANY_BITS, GEN_COND_NONE);
}

static void select_rotate(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    unsigned bits = ir_type_bits(inst->type);
    GenType type = int_type(inst->type, false);
    Arg x = gen_read(s, inst->args[0], type, TAKES_STRIDE),
        count = shift_count(s, inst->args[1], bits);
    if (count.file != ARG_IMMEDIATE)
        count = as_dword(s, count);
    if (bits == 32 && gen_has_op(s->f->caps, GEN_ROL)) {
        define(s, v, type, (Op){.op = GEN_ROL, .src = {x, count}});
        return;
    }
    Arg rest =
        count.file == ARG_IMMEDIATE
            ? imm_arg(GEN_UD, (bits - count.imm) & (MAX(bits, 32) - 1))
            : gen_emit_new(s, GEN_ADD, GEN_D, negated(retype(count, GEN_D)), imm_arg(GEN_D, bits));
    Arg left = gen_emit_new(s, GEN_SHL, lane_type(type), x, count);
    Arg right = gen_emit_new(s, GEN_SHR, lane_type(type), x, retype(rest, GEN_UD));
    define(s, v, type, (Op){.op = GEN_OR, .src = {left, right}});
}

static void select_choice(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    bool swapped = is_constant(s, inst->args[1]);
    Value first = inst->args[1 + swapped], second = inst->args[2 - swapped];
    bool as_float = (inst->type == IR_F32 || inst->type == IR_F64) &&
                    (has_modifiers(gen_view(s, first)) || has_modifiers(gen_view(s, second)));
    GenType type = as_float ? natural_type(inst->type) : int_type(inst->type, true);
    unsigned takes = TAKES_STRIDE | (as_float                        ? TAKES_MODIFIERS
                                     : ir_type_bits(inst->type) < 64 ? TAKES_EXTENDED
                                                                     : 0);
    Op op = {.op = GEN_SEL, .src = {gen_read(s, first, type, takes)}};
    op.src[1] = gen_read(s, second, type, takes | TAKES_IMMEDIATE);
    op.predicate = gen_read_flag(s, inst->args[0]);
    op.predicate.negate ^= swapped;
    define(s, v, type, op);
}

static bool is_float_constant(const Selector *s, Value v, float value)
{
    uint64_t bits;
    return ir_get_const(s->fn, v, &bits) && bits == float_bits(value);
}

/* min(max(x, 0), 1) is the saturation of whatever makes x. Both turn a NaN into 0. */
static bool saturate(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v), *lower = inst_of(s, inst->args[0]);
    if (inst->type != IR_F32 || lower->op != IR_FMAX || !is_float_constant(s, inst->args[1], 1) ||
        !is_float_constant(s, lower->args[1], 0))
        return false;
    const ValueState *x = &s->values[lower->args[0]];
    if (x->made_by && s->uses[lower->args[0]].count == 1 && s->uses[inst->args[0]].count == 1) {
        s->f->templates.data[x->made_by - 1].inst.saturate = true;
        s->values[v].arg = x->arg;
    } else {
        define(s, v, GEN_F,
               (Op){.op = GEN_MOV,
                    .saturate = true,
                    .src = {gen_read(s, lower->args[0], GEN_F, TAKES_ANY_NUMBER)}});
    }
    return true;
}

/* A narrower result keeps the stride of its source, as the hardware demands. */
static Arg convert(Selector *s, Arg from, GenType to, bool saturates)
{
    if (gen_type_bytes(from.type) == 1 && gen_type_bytes(to) == 8)
        from = gen_emit_new(s, GEN_MOV, lane_type(from.type), from, none);
    if (gen_type_bytes(from.type) == 8 && gen_type_bytes(to) == 1)
        from = convert(s, from, GEN_D, false);
    Arg result =
        retype(gen_new_reg(s, unsigned_type(MAX(gen_type_bytes(from.type), gen_type_bytes(to))),
                           from.stride),
               to);
    Op op = {.op = GEN_MOV, .dst = result, .src = {from}, .saturate = saturates};
    if (!s->f->caps->has_half && to == GEN_HF) {
        op.op = GEN_F32TO16;
        op.dst.type = GEN_UW;
    } else if (!s->f->caps->has_half && from.type == GEN_HF) {
        op.op = GEN_F16TO32;
        op.src[0].type = GEN_UW;
    }
    gen_emit(s, op);
    return result;
}

static void select_conversion(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    Value x = inst->args[0];
    IrType from = ir_type_of(s->fn, x);
    GenType source = ir_is_float(from) ? natural_type(from) : int_type(from, inst->op == IR_S2F);
    GenType to = ir_is_float(inst->type) ? natural_type(inst->type)
                                         : int_type(inst->type, inst->op == IR_F2S);
    Arg arg;
    if (from == IR_I1) {
        arg = gen_read_mask(s, x);
        arg = arg.file == ARG_IMMEDIATE ? gen_scalar_constant(s, GEN_D, arg.imm) : arg;
        arg.negate = inst->op == IR_U2F;
    } else {
        arg = gen_read(s, x, source,
                       TAKES_STRIDE |
                           (ir_is_float(from) ? TAKES_MODIFIERS : exact_extensions(source)));
    }
    Arg result = convert(s, arg, to, !gen_type_is_float(to) && gen_type_bytes(to) < 4);
    s->values[v].arg = retype(result, natural_type(inst->type));
    if (to == GEN_F)
        s->values[v].made_by = s->f->templates.len;
}

static Arg extended_boolean(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    Arg mask = gen_read_mask(s, inst->args[0]);
    if (mask.file == ARG_IMMEDIATE)
        mask = gen_scalar_constant(s, GEN_D, mask.imm);
    if (inst->type != IR_I64)
        mask = retype(mask, natural_type(inst->type));
    if (inst->op == IR_SEXT)
        return mask;
    return inst->type == IR_I64 ? gen_emit_new(s, GEN_MOV, GEN_UD, negated(mask), none)
                                : negated(mask);
}

/* Operations that need no instruction. */
static Arg view_of(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    Value x = inst->args[0];
    IrType from = ir_type_of(s->fn, x);
    GenType type = natural_type(inst->type);
    Arg view;
    switch (inst->op) {
    case IR_ZEXT:
    case IR_SEXT:
        if (from == IR_I1)
            return extended_boolean(s, v);
        type = int_type(from, inst->op == IR_SEXT);
        return gen_read(s, x, type, TAKES_STRIDE | exact_extensions(type));
    case IR_TRUNC:
        if (gen_view_shifted(s, v, x, gen_type_bytes(type)))
            return retype(s->values[v].arg, type);
        view = gen_view(s, x);
        if (view.file != ARG_VIRTUAL || has_modifiers(view))
            view = gen_read(s, x, natural_type(from), 0);
        return gen_type_bytes(view.type) < gen_type_bytes(type) ? view : retype(view, type);
    case IR_HIGH: return field_of(gen_read(s, x, GEN_Q, TAKES_STRIDE), type, 4);
    case IR_BITCAST: return gen_read(s, x, type, TAKES_STRIDE);
    case IR_NOT:
        view = gen_read(s, x, type, TAKES_STRIDE);
        view.invert = true;
        return view;
    case IR_INEG:
    case IR_FNEG: return negated(gen_read(s, x, type, TAKES_STRIDE | TAKES_MODIFIERS));
    default:
        view = gen_read(s, x, type, TAKES_STRIDE | (inst->op == IR_FABS ? TAKES_MODIFIERS : 0));
        view.negate = false;
        view.abs = true;
        return view;
    }
}

static void select_pack(Selector *s, Value v)
{
    Arg halves[2];
    for (unsigned i = 0; i < 2; i++) {
        halves[i] = gen_read(s, inst_of(s, v)->args[i], GEN_UD,
                             TAKES_STRIDE | TAKES_EXTENDED | TAKES_IMMEDIATE);
        if (gen_type_bytes(halves[i].type) == 1)
            halves[i] = gen_read(s, inst_of(s, v)->args[i], GEN_UD, 0);
    }
    gen_pack(s, gen_result(s, v, GEN_UQ), halves[0], halves[1]);
}

static void select_mad(Selector *s, Value v, GenType type)
{
    Op op = {.op = GEN_MAD};
    for (unsigned i = 0; i < 3; i++)
        op.src[(i + 1) % 3] = gen_read(s, inst_of(s, v)->args[i], type, TAKES_MODIFIERS);
    define(s, v, type, op);
}

void gen_select_alu(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    GenType type = natural_type(inst->type), bits = int_type(inst->type, false);
    unsigned narrow = inst->type == IR_I64 ? 0 : TAKES_EXTENDED;
    switch ((IrOp)inst->op) {
    case IR_IADD: associative(s, v, GEN_ADD, type, TAKES_ANY_NUMBER); break;
    case IR_FADD: commutative(s, v, GEN_ADD, type, TAKES_ANY_NUMBER, GEN_COND_NONE); break;
    case IR_FMUL: commutative(s, v, GEN_MUL, type, TAKES_ANY_NUMBER, GEN_COND_NONE); break;
    case IR_ISUB:
    case IR_FSUB: subtract(s, v, type); break;
    case IR_IMUL:
    case IR_UMULHI:
    case IR_SMULHI: select_multiply(s, v); break;
    case IR_UDIV: math(s, v, GEN_MATH_IQUOT, bits); break;
    case IR_SDIV: math(s, v, GEN_MATH_IQUOT, type); break;
    case IR_UREM: math(s, v, GEN_MATH_IREM, bits); break;
    case IR_SREM: math(s, v, GEN_MATH_IREM, type); break;
    case IR_UMIN:
    case IR_UMAX:
        commutative(s, v, GEN_SEL, bits, TAKES_STRIDE | (narrow & TAKES_ZERO_EXTENDED),
                    inst->op == IR_UMIN ? GEN_COND_LT : GEN_COND_GE);
        break;
    case IR_SMIN:
    case IR_SMAX:
        if (!gen_saturate_to_field(s, v))
            commutative(s, v, GEN_SEL, type, TAKES_STRIDE | narrow,
                        inst->op == IR_SMIN ? GEN_COND_LT : GEN_COND_GE);
        break;
    case IR_FMIN:
        if (!saturate(s, v))
            commutative(s, v, GEN_SEL, type, TAKES_ANY_NUMBER, GEN_COND_LT);
        break;
    case IR_FMAX: commutative(s, v, GEN_SEL, type, TAKES_ANY_NUMBER, GEN_COND_GE); break;
    case IR_AND:
        if (!gen_view_masked(s, v))
            associative(s, v, GEN_AND, type, TAKES_ANY_BITS);
        break;
    case IR_OR: select_or(s, v, type); break;
    case IR_XOR: associative(s, v, GEN_XOR, type, TAKES_ANY_BITS); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: select_shift(s, v); break;
    case IR_ROTL: select_rotate(s, v); break;
    case IR_CLZ: unary(s, v, GEN_LZD, bits, TAKES_STRIDE); break;
    case IR_POPCOUNT: unary(s, v, GEN_CBIT, bits, TAKES_STRIDE); break;
    case IR_CTZ: {
        Arg lowest =
            gen_emit_new(s, GEN_FBL, bits, gen_read(s, inst->args[0], bits, TAKES_STRIDE), none);
        define(s, v, bits,
               (Op){.op = GEN_SEL, .condition = GEN_COND_LT, .src = {lowest, imm_arg(bits, 32)}});
        break;
    }
    case IR_SELECT: select_choice(s, v); break;
    case IR_FMA:
    case IR_FMAD: select_mad(s, v, type); break;
    case IR_FDIV: math(s, v, GEN_MATH_FDIV, type); break;
    case IR_FSQRT: math(s, v, GEN_MATH_SQRT, type); break;
    case IR_FRCP: math(s, v, GEN_MATH_INV, type); break;
    case IR_FRSQRT: math(s, v, GEN_MATH_RSQRT, type); break;
    case IR_FEXP2: math(s, v, GEN_MATH_EXP, type); break;
    case IR_FLOG2: math(s, v, GEN_MATH_LOG, type); break;
    case IR_FSIN: math(s, v, GEN_MATH_SIN, type); break;
    case IR_FCOS: math(s, v, GEN_MATH_COS, type); break;
    case IR_FFLOOR: unary(s, v, GEN_RNDD, type, TAKES_ANY_NUMBER); break;
    case IR_FCEIL: unary(s, v, GEN_RNDU, type, TAKES_ANY_NUMBER); break;
    case IR_FTRUNC: unary(s, v, GEN_RNDZ, type, TAKES_ANY_NUMBER); break;
    case IR_FRINT: unary(s, v, GEN_RNDE, type, TAKES_ANY_NUMBER); break;
    case IR_S2F:
    case IR_U2F:
    case IR_F2S:
    case IR_F2U:
    case IR_F2F: select_conversion(s, v); break;
    case IR_PACK: select_pack(s, v); break;
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_HIGH:
    case IR_BITCAST:
    case IR_NOT:
    case IR_INEG:
    case IR_IABS:
    case IR_FNEG:
    case IR_FABS: s->values[v].arg = view_of(s, v); break;
    default: job_check_failed(s->f->job, __FILE_NAME__, __LINE__, ir_ops[inst->op].text);
    }
}
