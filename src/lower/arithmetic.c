/* Chooses a remedy for each operation that the device lacks, and applies it. */
#include "lower/lower.h"

#include "ir/library.h"
#include "lower/soft_float.h"
#include "opt/opt.h"

enum { MAX_ROUTINE_PARAMS = 4 };

/* What stands in for an instruction. */
typedef enum Remedy {
    KEEP,
    WIDEN_HALF,
    CONVERT_THROUGH_FLOAT,
    WIDEN_INTEGER,
    COUNT_BY_HALVES,
    MULTIPLY_BY_HALVES,
    DIVIDE_BY_RECIPROCAL,
    LOCK_ATOMIC,
    DIVIDE_IN_DOUBLES,
    CONVERT_AS_SIGNED,
    COUNT_BY_ARITHMETIC,
    SOFT_FLOAT,
    CALL_ROUTINE,
} Remedy;

static const char *conversion_routine(const IrInst *inst, IrType from)
{
    static const char *const to_float[2][2] = {{"__u64_to_f32", "__u64_to_f64"},
                                               {"__s64_to_f32", "__s64_to_f64"}};
    static const char *const from_float[2][2] = {{"__f32_to_u64", "__f64_to_u64"},
                                                 {"__f32_to_s64", "__f64_to_s64"}};
    if (inst->op == IR_F2F)
        return "__f64_to_f16";
    return from == IR_I64 ? to_float[inst->op == IR_S2F][inst->type == IR_F64]
                          : from_float[inst->op == IR_F2S][from == IR_F64];
}

static const char *routine_for(const IrInst *inst, const LowerCaps *caps)
{
    bool wide = ir_type_bits(inst->type) == 64;
    bool divides = !wide && caps->has_int_divide;
    bool is_exact_enough =
        caps->has_exact_divide || (!wide && (inst->flags & (IR_LOOSE | IR_APPROXIMATE)));
    bool rounds = !wide || caps->has_double_rounding;
    switch (inst->op) {
    case IR_UDIV: return divides ? NULL : wide ? "__udiv64" : "__udiv32";
    case IR_SDIV: return divides ? NULL : wide ? "__sdiv64" : "__sdiv32";
    case IR_UREM: return divides ? NULL : wide ? "__urem64" : "__urem32";
    case IR_SREM: return divides ? NULL : wide ? "__srem64" : "__srem32";
    case IR_FDIV: return is_exact_enough ? NULL : wide ? "__divide_f64" : "__divide_f32";
    case IR_FSQRT: return is_exact_enough ? NULL : wide ? "__sqrt_f64" : "__sqrt_f32";
    case IR_FFLOOR: return rounds ? NULL : "__floor_f64";
    case IR_FCEIL: return rounds ? NULL : "__ceil_f64";
    case IR_FTRUNC: return rounds ? NULL : "__trunc_f64";
    case IR_FRINT: return rounds ? NULL : "__rint_f64";
    default: return NULL;
    }
}

static Remedy conversion_remedy(const IrInst *inst, IrType from, const LowerCaps *caps)
{
    if (inst->op == IR_BITCAST || (!ir_is_float(from) && !ir_is_float(inst->type)))
        return KEEP;
    if (from == IR_F16 || inst->type == IR_F16)
        return from == IR_F32 || inst->type == IR_F32 ? KEEP
               : from == IR_F64                       ? CALL_ROUTINE
                                                      : CONVERT_THROUGH_FLOAT;
    if (from == IR_I64 || inst->type == IR_I64)
        return caps->has_wide_conversions && caps->has_int64 ? KEEP : CALL_ROUTINE;
    bool is_unsigned =
        (inst->op == IR_U2F && from == IR_I32) || (inst->op == IR_F2U && inst->type == IR_I32);
    return is_unsigned && !caps->has_unsigned_conversions ? CONVERT_AS_SIGNED : KEEP;
}

static Remedy remedy_for(const IrFunc *fn, const IrInst *inst, const LowerCaps *caps)
{
    unsigned bits = ir_type_bits(inst->type);
    if (inst->op == IR_ATOMIC && bits == 64 && !caps->has_local_atomics_64) {
        IrType address = ir_type_of(fn, inst->args[0]);
        return address == IR_PTR_LOCAL || address == IR_PTR_GENERIC ? LOCK_ATOMIC : KEEP;
    }
    if (ir_has(inst, OP_PURE) && inst->num_args &&
        soft_float_replaces(inst, ir_type_of(fn, inst->args[0]), caps))
        return SOFT_FLOAT;
    switch (ir_ops[inst->op].signature) {
    case SIG_CONVERT: return conversion_remedy(inst, ir_type_of(fn, inst->args[0]), caps);
    case SIG_FLOAT_COMPARE: return ir_type_of(fn, inst->args[0]) == IR_F16 ? WIDEN_HALF : KEEP;
    case SIG_FLOAT:
        if (bits == 16)
            return WIDEN_HALF;
        if (routine_for(inst, caps))
            return CALL_ROUTINE;
        return inst->op == IR_FDIV && !caps->has_exact_divide && !caps->has_loose_divide
                   ? DIVIDE_BY_RECIPROCAL
                   : KEEP;
    case SIG_INT: break;
    default: return KEEP;
    }
    switch (inst->op) {
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
        if (bits == 32 && caps->divides_in_doubles)
            return DIVIDE_IN_DOUBLES;
        return bits < 32 ? WIDEN_INTEGER : routine_for(inst, caps) ? CALL_ROUTINE : KEEP;
    case IR_UMULHI:
    case IR_SMULHI: return bits < 32 ? WIDEN_INTEGER : bits > 32 ? MULTIPLY_BY_HALVES : KEEP;
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
        return bits < 32              ? WIDEN_INTEGER
               : bits > 32            ? COUNT_BY_HALVES
               : caps->has_bit_counts ? KEEP
                                      : COUNT_BY_ARITHMETIC;
    default: return KEEP;
    }
}

Value lower_call_routine(Builder *b, const char *name, IrType type, const Value *args)
{
    int32_t index = library_find(b->module->library, name);
    CHECK(b->module->job, index != NO_BUILTIN);
    IrFunc routine = library_func(b->module->library, (uint32_t)index);
    CHECK(b->module->job, routine.num_params <= MAX_ROUTINE_PARAMS && routine.num_results == 1);
    Value cast[MAX_ROUTINE_PARAMS], result;
    for (uint32_t i = 0; i < routine.num_params; i++)
        cast[i] = ir_convert(b, IR_BITCAST, routine.param_types[i], args[i]);
    opt_emit_builtin(b, (uint32_t)index, cast, &result);
    return ir_convert(b, IR_BITCAST, type, result);
}

/* Rounding twice is harmless when the first precision is over twice the second. FMA needs more. */
static Value widen_half(Builder *b, const IrInst *inst, const Value *args)
{
    if (inst->op == IR_FNEG || inst->op == IR_FABS)
        return soft_float_sign(b, inst->op, args[0]);
    Value wide[3] = {0};
    for (uint32_t i = 0; i < inst->num_args; i++)
        wide[i] = ir_convert(b, IR_F2F, inst->op == IR_FMA ? IR_F64 : IR_F32, args[i]);
    Value result =
        ir_arith(b, inst->op, inst->flags & ~(unsigned)IR_CONTRACT, wide[0], wide[1], wide[2]);
    return inst->type == IR_F16 ? ir_convert(b, IR_F2F, IR_F16, result) : result;
}

static Value convert_through_float(Builder *b, const IrInst *inst, Value x)
{
    bool from_half = ir_type_of(b->fn, x) == IR_F16;
    Value single = ir_convert(b, from_half ? IR_F2F : inst->op, IR_F32, x);
    return ir_convert(b, from_half ? inst->op : IR_F2F, inst->type, single);
}

static Value widen_integer(Builder *b, const IrInst *inst, const Value *args)
{
    unsigned bits = ir_type_bits(inst->type);
    bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM || inst->op == IR_SMULHI;
    Value x = ir_resize(b, IR_I32, args[0], is_signed), result;
    Value y = inst->num_args > 1 ? ir_resize(b, IR_I32, args[1], is_signed) : NO_VALUE;
    switch (inst->op) {
    case IR_UMULHI:
    case IR_SMULHI: result = ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_IMUL, x, y), bits); break;
    case IR_CLZ: result = ir_binary_imm(b, IR_ISUB, ir_unary(b, IR_CLZ, x), 32 - bits); break;
    case IR_CTZ: result = ir_unary(b, IR_CTZ, ir_binary_imm(b, IR_OR, x, 1u << bits)); break;
    default: result = ir_arith(b, inst->op, 0, x, y, NO_VALUE); break;
    }
    return ir_resize(b, inst->type, result, false);
}

static Value count_by_halves(Builder *b, IrOp op, Value x)
{
    Value low = ir_convert(b, IR_TRUNC, IR_I32, x), high = ir_convert(b, IR_HIGH, IR_I32, x);
    Value first = op == IR_CLZ ? high : low;
    Value in_first = ir_unary(b, op, first), in_second = ir_unary(b, op, op == IR_CLZ ? low : high);
    Value sum = ir_binary(b, IR_IADD, in_first, in_second);
    if (op != IR_POPCOUNT)
        sum = ir_ternary(b, IR_SELECT, ir_binary_imm(b, IR_IEQ, first, 0), sum, in_first);
    return ir_convert(b, IR_ZEXT, IR_I64, sum);
}

static Value half_of(Builder *b, IrOp half, Value x)
{
    return ir_convert(b, IR_ZEXT, IR_I64, ir_convert(b, half, IR_I32, x));
}

static Value multiply_by_halves(Builder *b, IrOp op, Value x, Value y)
{
    Value x0 = half_of(b, IR_TRUNC, x), x1 = half_of(b, IR_HIGH, x);
    Value y0 = half_of(b, IR_TRUNC, y), y1 = half_of(b, IR_HIGH, y);
    Value carry = half_of(b, IR_HIGH, ir_binary(b, IR_IMUL, x0, y0));
    Value first = ir_binary(b, IR_IADD, ir_binary(b, IR_IMUL, x1, y0), carry);
    Value first_low = half_of(b, IR_TRUNC, first), first_high = half_of(b, IR_HIGH, first);
    Value second = ir_binary(b, IR_IADD, ir_binary(b, IR_IMUL, x0, y1), first_low);
    Value high = ir_binary(b, IR_IADD, ir_binary(b, IR_IMUL, x1, y1), first_high);
    high = ir_binary(b, IR_IADD, high, half_of(b, IR_HIGH, second));
    if (op == IR_SMULHI) {
        high =
            ir_binary(b, IR_ISUB, high, ir_binary(b, IR_AND, ir_binary_imm(b, IR_ASHR, x, 63), y));
        high =
            ir_binary(b, IR_ISUB, high, ir_binary(b, IR_AND, ir_binary_imm(b, IR_ASHR, y, 63), x));
    }
    return high;
}

/* The divisor is scaled first where its reciprocal would leave the normal range. */
static Value divide_by_reciprocal(Builder *b, const IrInst *inst, Value x, Value y)
{
    uint64_t dividend;
    bool is_reciprocal = ir_get_const(b->fn, x, &dividend) && dividend == float_bits(1);
    if (!(inst->flags & IR_APPROXIMATE) && !is_reciprocal) {
        Value size = ir_unary(b, IR_FABS, y), scale = ir_const_float(b, IR_F32, 1);
        Value is_huge = ir_binary(b, IR_FLT, ir_const_float(b, IR_F32, 0x1p126), size);
        scale = ir_ternary(b, IR_SELECT, is_huge, ir_const_float(b, IR_F32, 0x1p-2), scale);
        Value is_tiny = ir_binary(b, IR_FLT, size, ir_const_float(b, IR_F32, 0x1p-126));
        if (!b->env->target->flushes_denormals)
            scale = ir_ternary(b, IR_SELECT, is_tiny, ir_const_float(b, IR_F32, 0x1p24), scale);
        x = ir_binary(b, IR_FMUL, x, scale);
        y = ir_binary(b, IR_FMUL, y, scale);
    }
    return ir_arith(b, IR_FMUL, inst->flags, x, ir_unary(b, IR_FRCP, y), NO_VALUE);
}

static Value lock_atomic(Builder *b, const IrInst *inst, const Value *args)
{
    bool is_local = ir_type_of(b->fn, args[0]) == IR_PTR_LOCAL;
    Value local = is_local ? args[0] : ir_convert(b, IR_PTR_CAST, IR_PTR_LOCAL, args[0]), old;
    Value operands[] = {ir_const(b, IR_I32, inst->flags), local, args[1], args[inst->num_args - 1]};
    if (is_local)
        return lower_call_routine(b, "__local_atomic64", IR_I64, operands);
    Value choice = ir_if(b, ir_binary(b, IR_INE, local, ir_const(b, IR_PTR_LOCAL, 0)));
    old = lower_call_routine(b, "__local_atomic64", IR_I64, operands);
    ir_exit(b, choice, &old, 1);
    ir_else(b);
    operands[1] = ir_convert(b, IR_PTR_CAST, IR_PTR_GLOBAL, args[0]);
    old = ir_emit(b, *inst, operands + 1, inst->num_args);
    ir_exit(b, choice, &old, 1);
    ir_end(b, &old);
    return old;
}

/* A double holds the quotient of 32-bit integers closely enough that truncating it is exact. */
static Value divide_in_doubles(Builder *b, IrOp op, Value x, Value y)
{
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    Value dividend = ir_convert(b, is_signed ? IR_S2F : IR_U2F, IR_F64, x);
    Value ratio =
        ir_binary(b, IR_FDIV, dividend, ir_convert(b, is_signed ? IR_S2F : IR_U2F, IR_F64, y));
    Value quotient = ir_convert(b, is_signed ? IR_F2S : IR_F2U, IR_I32, ratio);
    return op == IR_UDIV || op == IR_SDIV
               ? quotient
               : ir_binary(b, IR_ISUB, x, ir_binary(b, IR_IMUL, quotient, y));
}

static Value convert_as_signed(Builder *b, const IrInst *inst, Value x)
{
    if (inst->op == IR_U2F) {
        Value high = ir_convert(b, IR_S2F, inst->type, ir_binary_imm(b, IR_LSHR, x, 16));
        Value low = ir_convert(b, IR_S2F, inst->type, ir_binary_imm(b, IR_AND, x, 0xffff));
        return ir_ternary(b, IR_FMAD, high, ir_const_float(b, inst->type, 0x1p16), low);
    }
    Value half_range = ir_const_float(b, ir_type_of(b->fn, x), 0x1p31);
    Value is_large = ir_binary(b, IR_FLE, half_range, x);
    Value large = ir_convert(b, IR_F2S, IR_I32, ir_binary(b, IR_FSUB, x, half_range));
    large = ir_binary_imm(b, IR_XOR, large, 1u << 31);
    return ir_ternary(b, IR_SELECT, is_large, large, ir_convert(b, IR_F2S, IR_I32, x));
}

static Value count_by_arithmetic(Builder *b, IrOp op, Value x)
{
    if (op == IR_CLZ) {
        /* With the bit below the top one cleared, converting cannot round up to the next exponent.
         */
        Value sparse =
            ir_binary(b, IR_AND, x, ir_unary(b, IR_NOT, ir_binary_imm(b, IR_LSHR, x, 1)));
        Value exponent = ir_binary_imm(
            b, IR_LSHR, ir_convert(b, IR_BITCAST, IR_I32, ir_convert(b, IR_S2F, IR_F32, sparse)),
            23);
        Value count = ir_binary(b, IR_ISUB, ir_const(b, IR_I32, 127 + 31), exponent);
        return ir_binary_imm(b, IR_SMIN, ir_binary_imm(b, IR_SMAX, count, 0), 32);
    }
    if (op == IR_CTZ) {
        Value below = ir_binary_imm(b, IR_IADD, x, UINT32_MAX);
        x = ir_binary(b, IR_AND, below, ir_unary(b, IR_NOT, x));
    }
    x = ir_binary(b, IR_ISUB, x,
                  ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, x, 1), 0x55555555));
    Value odd_pairs = ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, x, 2), 0x33333333);
    x = ir_binary(b, IR_IADD, ir_binary_imm(b, IR_AND, x, 0x33333333), odd_pairs);
    x = ir_binary_imm(b, IR_AND, ir_binary(b, IR_IADD, x, ir_binary_imm(b, IR_LSHR, x, 4)),
                      0x0f0f0f0f);
    return ir_binary_imm(b, IR_LSHR, ir_binary_imm(b, IR_IMUL, x, 0x01010101), 24);
}

static bool lower_inst(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    const LowerCaps *caps = r->context;
    Remedy remedy = remedy_for(r->old, inst, caps);
    if (remedy == KEEP)
        return false;
    Builder *b = r->b;
    Value args[3] = {0}, result = NO_VALUE;
    for (uint32_t i = 0; i < inst->num_args; i++)
        args[i] = rewrite_arg(r, old, i);
    switch (remedy) {
    case WIDEN_HALF: result = widen_half(b, inst, args); break;
    case CONVERT_THROUGH_FLOAT: result = convert_through_float(b, inst, args[0]); break;
    case WIDEN_INTEGER: result = widen_integer(b, inst, args); break;
    case COUNT_BY_HALVES: result = count_by_halves(b, inst->op, args[0]); break;
    case MULTIPLY_BY_HALVES: result = multiply_by_halves(b, inst->op, args[0], args[1]); break;
    case DIVIDE_BY_RECIPROCAL: result = divide_by_reciprocal(b, inst, args[0], args[1]); break;
    case LOCK_ATOMIC: result = lock_atomic(b, inst, args); break;
    case DIVIDE_IN_DOUBLES: result = divide_in_doubles(b, inst->op, args[0], args[1]); break;
    case CONVERT_AS_SIGNED: result = convert_as_signed(b, inst, args[0]); break;
    case COUNT_BY_ARITHMETIC: result = count_by_arithmetic(b, inst->op, args[0]); break;
    case SOFT_FLOAT: result = soft_float_emit(b, inst, args); break;
    default: {
        bool converts = ir_ops[inst->op].signature == SIG_CONVERT;
        result = lower_call_routine(
            b,
            converts ? conversion_routine(inst, ir_type_of(r->old, inst->args[0]))
                     : routine_for(inst, caps),
            inst->type, args);
    }
    }
    rewrite_define(r, old, result);
    return true;
}

static bool needs_remedy(const IrFunc *fn, const LowerCaps *caps)
{
    for (Value v = 1; v < fn->num_insts; v++)
        if (remedy_for(fn, &fn->insts[v], caps) != KEEP)
            return true;
    return false;
}

void lower_arithmetic(IrModule *module, IrFunc *fn, const IrEnv *env, const LowerCaps *caps)
{
    /* A remedy may need remedies of its own, but only ever for simpler operations. */
    enum { MAX_ROUNDS = 8 };
    for (unsigned round = 0; needs_remedy(fn, caps); round++) {
        CHECK(module->job, round < MAX_ROUNDS);
        rewrite_func(module, fn, env, lower_inst, NULL, (void *)caps);
        opt_pass_done(module, fn, "lower-arithmetic");
    }
}
