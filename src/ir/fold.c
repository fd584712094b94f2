/* Folds of leaves, selects, floats, conversions, pointers and loads; see fold.h. */
#include "ir/fold.h"

#include <math.h>

#include "ir/eval.h"

enum { MAX_INDEX_TERMS = 48 };

static bool query_holds(const IrEnv *env, IrQuery query)
{
    const BuildOptions *options = env->options;
    switch (query) {
    case QUERY_FINITE_MATH: return options && options->finite_math;
    case QUERY_UNSAFE_MATH: return options && options->unsafe_math;
    case QUERY_CORRECTLY_ROUNDED_DIVIDE_SQRT:
        return options && options->correctly_rounded_divide_sqrt;
    case QUERY_DENORMALS_ARE_ZERO:
        return env->target->flushes_denormals || (options && options->denormals_are_zero);
    default: return env->target->queries >> query & 1;
    }
}

static Value fold_sysval(Builder *b, const IrInst *inst)
{
    const IrEnv *env = b->env;
    if (inst->imm < SYSVAL_LOCAL_ID)
        return inst->type == IR_I64 && env->ids_fit_32_bits
                   ? ir_convert(b, IR_ZEXT, IR_I64, ir_leaf(b, IR_SYSVAL, IR_I32, inst->imm))
                   : NO_VALUE;
    if (inst->imm >= SYSVAL_WORK_DIM)
        return inst->imm == SYSVAL_LANES && env->lanes ? ir_const(b, IR_I32, env->lanes) : NO_VALUE;
    uint32_t dimension = inst->imm % 3, size = env->local_size[dimension];
    switch (inst->imm - dimension) {
    case SYSVAL_LOCAL_ID: return size == 1 ? ir_const(b, IR_I32, 0) : NO_VALUE;
    case SYSVAL_LOCAL_SIZE:
        return env->uniform_groups || size == 1
                   ? ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_ENQUEUED_LOCAL_SIZE + dimension)
                   : NO_VALUE;
    default: return size ? ir_const(b, IR_I32, size) : NO_VALUE;
    }
}

Value fold_leaf(Builder *b, const IrInst *inst)
{
    if (inst->op == IR_QUERY)
        return ir_const(b, IR_I1, query_holds(b->env, (IrQuery)inst->imm));
    return inst->op == IR_SYSVAL ? fold_sysval(b, inst) : NO_VALUE;
}

static bool is_generic_cast(const IrInst *inst)
{
    return inst->op == IR_PTR_CAST && inst->type == IR_PTR_GENERIC;
}

static Value select_condition(const Fold *f, const IrInst *other)
{
    Builder *b = f->b;
    if (f->y == f->x || (f->has_k && f->k))
        return ir_binary(b, IR_OR, f->x, f->z);
    if (f->z == f->x || is_const(b->fn, f->z, 0))
        return ir_binary(b, IR_AND, f->x, f->y);
    if (f->has_k)
        return ir_binary(b, IR_AND, ir_unary(b, IR_NOT, f->x), f->z);
    if (other->op == IR_CONST)
        return ir_binary(b, IR_OR, ir_unary(b, IR_NOT, f->x), f->y);
    return NO_VALUE;
}

/* Selecting truth values as integers is logic on their conditions. */
static Value select_extensions(const Fold *f, const IrInst *other)
{
    Builder *b = f->b;
    const IrInst *sides[] = {&f->right, other};
    Value conditions[2];
    for (int i = 0; i < 2; i++) {
        bool is_extended = sides[i]->op == IR_ZEXT && source_type(f, sides[i]) == IR_I1;
        if (!is_extended && (sides[i]->op != IR_CONST || ir_const_bits(sides[i]) > 1))
            return NO_VALUE;
    }
    for (int i = 0; i < 2; i++)
        conditions[i] =
            sides[i]->op == IR_ZEXT ? sides[i]->args[0] : ir_const(b, IR_I1, sides[i]->args[0]);
    return ir_convert(b, IR_ZEXT, f->type,
                      ir_ternary(b, IR_SELECT, f->x, conditions[0], conditions[1]));
}

static Value fold_select(const Fold *f)
{
    Builder *b = f->b;
    IrInst other = b->fn->insts[f->z];
    const IrInst *condition = &f->left, *first = &f->right;
    if (condition->op == IR_CONST)
        return ir_const_bits(condition) ? f->y : f->z;
    if (f->y == f->z || other.op == IR_UNDEF)
        return f->y;
    if (first->op == IR_UNDEF)
        return f->z;
    if (condition->op == IR_NOT)
        return ir_ternary(b, IR_SELECT, condition->args[0], f->z, f->y);
    if (first->op == IR_SELECT && first->args[0] == f->x)
        return ir_ternary(b, IR_SELECT, f->x, first->args[1], f->z);
    if (other.op == IR_SELECT && other.args[0] == f->x)
        return ir_ternary(b, IR_SELECT, f->x, f->y, other.args[2]);
    if (f->type == IR_I1)
        return select_condition(f, &other);
    if (is_generic_cast(first) && is_generic_cast(&other) &&
        source_type(f, first) == source_type(f, &other))
        return ir_convert(b, IR_PTR_CAST, f->type,
                          ir_ternary(b, IR_SELECT, f->x, first->args[0], other.args[0]));
    if (!ir_is_int(f->type))
        return NO_VALUE;
    if ((condition->op == IR_IEQ || condition->op == IR_INE) &&
        MIN(f->y, f->z) == MIN(condition->args[0], condition->args[1]) &&
        MAX(f->y, f->z) == MAX(condition->args[0], condition->args[1]))
        return condition->op == IR_IEQ ? f->z : f->y;
    if (is_const(b->fn, f->y, low_mask(ir_type_bits(f->type))) && is_const(b->fn, f->z, 0))
        return ir_convert(b, IR_SEXT, f->type, f->x);
    return select_extensions(f, &other);
}

static bool allows(const Fold *f, unsigned flags)
{
    return (f->flags & flags) == flags;
}

static Value float_op(const Fold *f, IrOp op, Value x, Value y)
{
    return ir_arith(f->b, op, f->flags, x, y, NO_VALUE);
}

static bool has_exact_reciprocal(IrType type, double k)
{
    int exponent, limit = type == IR_F16 ? 13 : type == IR_F32 ? 125 : 1021;
    return fabs(frexp(k, &exponent)) == 0.5 && exponent > -limit && exponent < limit;
}

static Value fold_float_constant(const Fold *f, double k)
{
    Builder *b = f->b;
    bool may_join =
        f->has_inner && f->left.op == f->op && f->flags & f->left.flags & IR_APPROXIMATE;
    switch (f->op) {
    case IR_FSUB: return float_op(f, IR_FADD, f->x, ir_unary(b, IR_FNEG, f->y));
    case IR_FADD:
        if (k == 0 && (signbit(k) || allows(f, IR_NO_SIGNED_ZEROS)))
            return f->x;
        break;
    case IR_FMUL:
        if (fabs(k) == 1)
            return k > 0 ? f->x : ir_unary(b, IR_FNEG, f->x);
        if (k == 0 && allows(f, IR_FINITE | IR_NO_SIGNED_ZEROS))
            return f->y;
        if (f->left.op == IR_FNEG)
            return float_op(f, IR_FMUL, f->left.args[0], ir_unary(b, IR_FNEG, f->y));
        break;
    case IR_FDIV: {
        /* A rounded reciprocal and a product err by 1.5 ulp at most. */
        bool is_close_enough = (allows(f, IR_APPROXIMATE) ||
                                (allows(f, IR_LOOSE) && f->type == IR_F32 &&
                                 !(b->env && query_holds(b->env, QUERY_HAS_FAST_DIVIDE)))) &&
                               f->type != IR_F16 && fabs(k) > 0x1p-120 && fabs(k) < 0x1p120;
        if (is_close_enough || has_exact_reciprocal(f->type, k))
            return float_op(f, IR_FMUL, f->x, ir_const_float(b, f->type, 1 / k));
        return NO_VALUE;
    }
    case IR_FMA:
    case IR_FMAD:
        if (k == 0 && allows(f, IR_FINITE | IR_NO_SIGNED_ZEROS))
            return f->z;
        return fabs(k) == 1 ? float_op(f, k > 0 ? IR_FADD : IR_FSUB, f->z, f->x) : NO_VALUE;
    default: return NO_VALUE;
    }
    if (!may_join)
        return NO_VALUE;
    Value joined = float_op(f, f->op, f->left.args[1], f->y);
    double value = ir_float_value(f->type, ir_const_bits(&b->fn->insts[joined]));
    bool is_in_range = fabs(value) > 0x1p-100 && fabs(value) < 0x1p100;
    return is_in_range ? float_op(f, f->op, f->left.args[0], joined) : NO_VALUE;
}

static bool is_integral(const IrInst *inst)
{
    return inst->op == IR_FFLOOR || inst->op == IR_FCEIL || inst->op == IR_FTRUNC ||
           inst->op == IR_FRINT || inst->op == IR_S2F || inst->op == IR_U2F;
}

static Value fold_float(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left, *right = &f->right;
    Value simpler;
    if (f->has_k && (simpler = fold_float_constant(f, ir_float_value(f->type, f->k))))
        return simpler;
    switch (f->op) {
    case IR_FNEG: return left->op == IR_FNEG ? left->args[0] : NO_VALUE;
    case IR_FABS:
        if (left->op == IR_FABS || left->op == IR_U2F)
            return f->x;
        return left->op == IR_FNEG ? ir_unary(b, IR_FABS, left->args[0]) : NO_VALUE;
    case IR_FADD:
        if (right->op == IR_FNEG)
            return float_op(f, IR_FSUB, f->x, right->args[0]);
        return left->op == IR_FNEG && !f->has_k ? float_op(f, IR_FSUB, f->y, left->args[0])
                                                : NO_VALUE;
    case IR_FSUB:
        if (f->x == f->y && allows(f, IR_FINITE))
            return fold_const(f, 0);
        if (is_const(b->fn, f->x, 0) && allows(f, IR_NO_SIGNED_ZEROS))
            return ir_unary(b, IR_FNEG, f->y);
        return right->op == IR_FNEG ? float_op(f, IR_FADD, f->x, right->args[0]) : NO_VALUE;
    case IR_FMUL:
        if (left->op == right->op && (left->op == IR_FNEG || (left->op == IR_FABS && f->x == f->y)))
            return float_op(f, IR_FMUL, left->args[0], right->args[0]);
        return NO_VALUE;
    case IR_FMA:
    case IR_FMAD:
        if (is_const(b->fn, f->z, f->ones / 2 + 1) ||
            (is_const(b->fn, f->z, 0) && allows(f, IR_NO_SIGNED_ZEROS)))
            return float_op(f, IR_FMUL, f->x, f->y);
        return NO_VALUE;
    case IR_FMIN:
    case IR_FMAX: return f->x == f->y ? f->x : NO_VALUE;
    case IR_FFLOOR:
    case IR_FCEIL:
    case IR_FTRUNC:
    case IR_FRINT: return is_integral(left) ? f->x : NO_VALUE;
    default: return NO_VALUE;
    }
}

Value ir_as_single(Builder *b, Value x)
{
    const IrInst *inst = &b->fn->insts[x];
    if (inst->op == IR_F2F && ir_type_of(b->fn, inst->args[0]) == IR_F32)
        return inst->args[0];
    double k = double_from_bits(ir_const_bits(inst));
    bool is_exact = inst->op == IR_CONST && (float)k == k && (k == 0 || fabs(k) >= 0x1p-126);
    return is_exact ? ir_const_float(b, IR_F32, k) : NO_VALUE;
}

static Value fold_float_compare(const Fold *f)
{
    if (f->op == IR_IS_CONSTANT)
        return f->b->env ? fold_const(f, false) : NO_VALUE;
    if (f->x == f->y && (f->op == IR_FLT || allows(f, IR_FINITE) || f->left.op == IR_S2F))
        return fold_const(f, f->op == IR_FEQ || f->op == IR_FLE);
    /* `x < 0.5` in C compares doubles, which gives the same answer when both sides are floats. */
    Value x = f->left.type == IR_F64 ? ir_as_single(f->b, f->x) : NO_VALUE;
    Value y = x ? ir_as_single(f->b, f->y) : NO_VALUE;
    return y ? float_op(f, f->op, x, y) : NO_VALUE;
}

/* Whether the low half of an i64 result depends only on the low halves of its operands. */
static bool is_narrowable(const IrFunc *fn, const IrInst *inst)
{
    uint64_t count;
    switch (inst->op) {
    case IR_IADD:
    case IR_ISUB:
    case IR_IMUL:
    case IR_INEG:
    case IR_AND: return true;
    case IR_SHL: return ir_get_const(fn, inst->args[1], &count) && count < 32;
    default: return false;
    }
}

/* Index arithmetic is a small tree that starts from narrow values or scales by a constant. */
static bool looks_like_index(const IrFunc *fn, Value root)
{
    Value pending[MAX_INDEX_TERMS + 2] = {root};
    bool is_index = false;
    for (unsigned next = 0, count = 1; next < count; next++) {
        const IrInst *inst = &fn->insts[pending[next]];
        is_index |= is_extension(inst) || inst->op == IR_CONST;
        for (uint32_t i = 0; is_narrowable(fn, inst) && i < inst->num_args; i++)
            pending[count++] = inst->args[i];
        if (count > MAX_INDEX_TERMS)
            return false;
    }
    return is_index;
}

static Value narrow(Builder *b, Value wide)
{
    IrInst inst = b->fn->insts[wide];
    if (!is_narrowable(b->fn, &inst))
        return ir_resize(b, IR_I32, wide, false);
    Value x = narrow(b, inst.args[0]);
    return ir_binary(b, inst.op, x, inst.num_args > 1 ? narrow(b, inst.args[1]) : NO_VALUE);
}

static Value fold_truncate(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left;
    uint64_t kept = low_mask(ir_type_bits(f->type));
    if (is_extension(left) || left->op == IR_TRUNC || left->op == IR_PACK)
        return ir_resize(b, f->type, left->args[0], left->op == IR_SEXT);
    if (left->type == IR_I64 && is_narrowable(b->fn, left) && looks_like_index(b->fn, f->x))
        return ir_resize(b, f->type, narrow(b, f->x), false);
    if (!f->has_inner)
        return NO_VALUE;
    if (left->op == IR_AND ? !(kept & ~f->inner) : left->op == IR_OR && !(kept & f->inner))
        return ir_convert(b, IR_TRUNC, f->type, left->args[0]);
    if (left->op == IR_SHL && f->inner % f->width >= ir_type_bits(f->type))
        return fold_const(f, 0);
    if ((left->op == IR_LSHR || left->op == IR_ASHR) && f->width == 64 && f->inner == 32)
        return ir_resize(b, f->type, ir_unary(b, IR_HIGH, left->args[0]), false);
    return NO_VALUE;
}

static Value fold_high(const Fold *f)
{
    const IrInst *left = &f->left;
    if (left->op == IR_PACK)
        return left->args[1];
    if (left->op == IR_ZEXT || (f->has_inner && left->op == IR_LSHR && f->inner % 64 >= 32))
        return fold_const(f, 0);
    if (f->has_inner && left->op == IR_SHL && f->inner == 32)
        return ir_convert(f->b, IR_TRUNC, IR_I32, left->args[0]);
    return NO_VALUE;
}

static Value fold_pointer_cast(const Fold *f)
{
    if (!is_generic_cast(&f->left))
        return NO_VALUE;
    return source_type(f, &f->left) == f->type ? f->left.args[0] : fold_const(f, 0);
}

static Value fold_convert(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left;
    if (left->type == f->type)
        return f->x;
    if (left->op == IR_UNDEF &&
        (f->op == IR_PACK ? f->x == f->y : f->op != IR_ZEXT && f->op != IR_SEXT))
        return ir_undef(b, f->type);
    Value source = left->args[0];
    IrType from = left->num_args ? source_type(f, left) : IR_VOID;
    switch (f->op) {
    case IR_TRUNC: return fold_truncate(f);
    case IR_HIGH: return fold_high(f);
    case IR_PTR_CAST: return fold_pointer_cast(f);
    case IR_ZEXT:
    case IR_SEXT:
        if (left->op == IR_ZEXT || left->op == f->op)
            return ir_convert(b, left->op, f->type, source);
        if (f->op == IR_ZEXT && left->op == IR_TRUNC && from == f->type && from != IR_I64)
            return ir_binary_imm(b, IR_AND, source, f->ones);
        return NO_VALUE;
    case IR_PACK:
        if (left->op == IR_TRUNC && f->right.op == IR_HIGH && source == f->right.args[0])
            return source;
        return NO_VALUE;
    case IR_S2F:
    case IR_U2F:
        if (left->op == IR_ZEXT && from == IR_I1) {
            Value one = ir_const_float(b, f->type, 1);
            return ir_ternary(b, IR_SELECT, source, one, fold_const(f, 0));
        }
        if (from == IR_I32 && (left->op == IR_ZEXT || (left->op == IR_SEXT && f->op == IR_S2F)))
            return ir_convert(b, left->op == IR_ZEXT ? IR_U2F : IR_S2F, f->type, source);
        return NO_VALUE;
    case IR_F2S:
    case IR_F2U: return left->op == IR_FTRUNC ? ir_convert(b, f->op, f->type, source) : NO_VALUE;
    case IR_F2F:
        return left->op == IR_F2F && from == f->type && from < left->type ? source : NO_VALUE;
    case IR_BITCAST: return left->op == IR_BITCAST ? source : NO_VALUE;
    case IR_INT_TO_PTR:
        return left->op == IR_PTR_TO_INT && from == f->type &&
                       f->width >= b->module->pointer_bytes * 8
                   ? source
                   : NO_VALUE;
    default: return NO_VALUE;
    }
}

/* Moves casts and constant offsets outwards, where a memory operation absorbs them. */
static Value fold_pointer_add(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left;
    if (f->has_k && !f->k)
        return f->x;
    if (f->has_k && f->right.type != IR_I64)
        return ir_binary_imm(b, IR_PTR_ADD, f->x, (uint64_t)sign_extend(f->k, 32));
    if (f->right.op == IR_SEXT && source_type(f, &f->right) == IR_I32)
        return ir_binary(b, IR_PTR_ADD, f->x, f->right.args[0]);
    if (is_generic_cast(left))
        return ir_convert(b, IR_PTR_CAST, f->type, ir_binary(b, IR_PTR_ADD, left->args[0], f->y));
    if (left->op != IR_PTR_ADD || !f->has_inner || ir_type_of(b->fn, left->args[1]) != IR_I64)
        return NO_VALUE;
    if (f->has_k)
        return ir_binary_imm(b, IR_PTR_ADD, left->args[0], f->k + f->inner);
    return ir_binary(b, IR_PTR_ADD, ir_binary(b, IR_PTR_ADD, left->args[0], f->y), left->args[1]);
}

Value fold_pure(Builder *b, const IrInst *inst)
{
    const IrFunc *fn = b->fn;
    Fold f;
    f.b = b;
    f.op = inst->op;
    f.type = inst->type;
    f.flags = inst->flags;
    f.x = inst->args[0];
    f.y = inst->args[1];
    f.z = inst->args[2];
    f.left = fn->insts[f.x];
    f.right = fn->insts[f.y];
    f.has_k = ir_get_const(fn, f.y, &f.k);
    f.has_inner = ir_get_const(fn, f.left.num_args == 2 ? f.left.args[1] : NO_VALUE, &f.inner);
    f.width = ir_type_bits(f.left.type);
    f.ones = low_mask(f.width);
    switch (ir_ops[f.op].signature) {
    case SIG_INT: return fold_int(&f);
    case SIG_SHIFT: return fold_shift(&f);
    case SIG_INT_COMPARE: return fold_int_compare(&f);
    case SIG_FLOAT: return fold_float(&f);
    case SIG_FLOAT_COMPARE: return fold_float_compare(&f);
    case SIG_SELECT: return fold_select(&f);
    case SIG_CONVERT: return fold_convert(&f);
    case SIG_PTR_ADD: return fold_pointer_add(&f);
    default: return NO_VALUE;
    }
}

static Value read_constant(Builder *b, const IrGlobal *global, IrType type, uint32_t offset)
{
    uint64_t bits = 0;
    if (global->bytes)
        memcpy(&bits, global->bytes + offset, ir_type_bytes(b->module, type));
    return ir_const(b, type, bits);
}

bool ir_fold_load(Builder *b, const IrInst *load, Value address, Value *out)
{
    const IrFunc *fn = b->fn;
    if (is_generic_cast(&fn->insts[address]))
        address = fn->insts[address].args[0];
    if (fn->is_raw || ir_type_of(fn, address) != IR_PTR_CONSTANT)
        return false;
    int64_t offset;
    IrInst base = fn->insts[ir_split_address(fn, address, &offset)];
    uint32_t step = ir_type_bytes(b->module, load->type), count = ir_access_components(load);
    uint32_t size = 0;
    const IrGlobal *global = base.op == IR_GLOBAL ? &b->module->globals.data[base.imm] : NULL;
    if (global && !global->is_declaration && !global->relocations.len)
        size = global->size;
    else if (base.op == IR_PARAM && fn->kernel && fn->kernel->args[base.imm].kind == ARG_VALUE)
        size = MIN(fn->kernel->args[base.imm].size, UINT16_MAX);
    if (offset < 0 || offset > size || offset + step * count > size)
        return false;
    for (uint32_t i = 0, at = (uint32_t)offset; i < count; i++, at += step) {
        IrInst bytes = {IR_ARG_BYTES, load->type, (uint16_t)at, .imm = base.imm};
        out[i] = global ? read_constant(b, global, load->type, at) : ir_emit(b, bytes, NULL, 0);
    }
    return true;
}
