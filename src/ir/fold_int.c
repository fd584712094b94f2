/* Folds of integer arithmetic, shifts and comparisons; see fold.h. */
#include "ir/eval.h"
#include "ir/fold.h"

static Value add_constant(const Fold *f, unsigned flags, Value x, uint64_t k)
{
    return ir_arith(f->b, IR_IADD, flags, x, fold_const(f, k), NO_VALUE);
}

static bool sum_overflows(uint64_t x, uint64_t y, unsigned width)
{
    return (~(x ^ y) & (x ^ (x + y))) >> (width - 1) & 1;
}

static Value fold_add(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left, *right = &f->right;
    uint64_t minuend;
    if (f->has_k && f->has_inner && left->op == IR_IADD) {
        unsigned flags = sum_overflows(f->k, f->inner, f->width) ? 0 : f->flags & left->flags;
        return add_constant(f, flags, left->args[0], f->k + f->inner);
    }
    if (f->has_k && left->op == IR_ISUB && ir_get_const(b->fn, left->args[0], &minuend))
        return ir_binary(b, IR_ISUB, fold_const(f, minuend + f->k), left->args[1]);
    if (f->has_k && left->op == IR_NOT)
        return ir_binary(b, IR_ISUB, fold_const(f, f->k - 1), left->args[0]);
    if (right->op == IR_INEG)
        return ir_binary(b, IR_ISUB, f->x, right->args[0]);
    if (left->op == IR_INEG)
        return ir_binary(b, IR_ISUB, f->y, left->args[0]);
    if (left->op == IR_ISUB && left->args[1] == f->y)
        return left->args[0];
    if (right->op == IR_ISUB && right->args[1] == f->x)
        return right->args[0];
    return NO_VALUE;
}

/* The operand of a sum that is not `one`. */
static Value other_addend(const IrInst *sum, Value one)
{
    if (sum->op != IR_IADD)
        return NO_VALUE;
    return sum->args[0] == one ? sum->args[1] : sum->args[1] == one ? sum->args[0] : NO_VALUE;
}

static Value fold_subtract(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left, *right = &f->right;
    uint64_t addend;
    Value other;
    if (f->x == f->y)
        return fold_const(f, 0);
    if (f->has_k)
        return add_constant(f, f->k == f->ones / 2 + 1 ? 0 : f->flags, f->x, -f->k);
    if (is_const(b->fn, f->x, 0))
        return ir_unary(b, IR_INEG, f->y);
    if (right->op == IR_INEG)
        return ir_binary(b, IR_IADD, f->x, right->args[0]);
    if ((other = other_addend(left, f->y)))
        return other;
    if ((other = other_addend(right, f->x)))
        return ir_unary(b, IR_INEG, other);
    if (right->op == IR_ISUB && right->args[0] == f->x)
        return right->args[1];
    if (right->op == IR_IADD && (other = other_addend(left, right->args[0])))
        return ir_binary(b, IR_ISUB, other, right->args[1]);
    if (left->op == IR_CONST && right->op == IR_IADD &&
        ir_get_const(b->fn, right->args[1], &addend))
        return ir_binary(b, IR_ISUB, fold_const(f, ir_const_bits(left) - addend), right->args[0]);
    return NO_VALUE;
}

static Value fold_multiply(const Fold *f)
{
    Builder *b = f->b;
    for (int i = 0; i < 2; i++) {
        const IrInst *factor = i ? &f->right : &f->left;
        if (factor->op == IR_ZEXT && source_type(f, factor) == IR_I1)
            return ir_ternary(b, IR_SELECT, factor->args[0], i ? f->x : f->y, fold_const(f, 0));
    }
    if (!f->has_k)
        return NO_VALUE;
    if (f->k == f->ones)
        return ir_unary(b, IR_INEG, f->x);
    if (is_pow2(f->k)) {
        unsigned flags = f->k > f->ones / 2 ? 0 : f->flags;
        return ir_arith(b, IR_SHL, flags, f->x, ir_const(b, IR_I32, log2_u64(f->k)), NO_VALUE);
    }
    if (f->has_inner && (f->left.op == IR_IMUL || f->left.op == IR_SHL)) {
        uint64_t factor = f->left.op == IR_SHL ? UINT64_C(1) << f->inner % f->width : f->inner;
        int64_t product;
        bool wraps = __builtin_mul_overflow(sign_extend(factor, f->width),
                                            sign_extend(f->k, f->width), &product) ||
                     product != sign_extend((uint64_t)product, f->width);
        return ir_arith(b, IR_IMUL, wraps ? 0 : f->flags & f->left.flags, f->left.args[0],
                        fold_const(f, (uint64_t)product), NO_VALUE);
    }
    return NO_VALUE;
}

/* The bits of x that may be set, judging by its own instruction. */
static uint64_t possible_bits(const Fold *f)
{
    unsigned count = (unsigned)f->inner % f->width;
    if (f->left.op == IR_ZEXT)
        return low_mask(ir_type_bits(source_type(f, &f->left)));
    if (!f->has_inner)
        return f->ones;
    switch (f->left.op) {
    case IR_AND: return f->inner;
    case IR_SHL: return f->ones << count & f->ones;
    case IR_LSHR: return f->ones >> count;
    default: return f->ones;
    }
}

static bool has_operand(const IrInst *inst, Value value)
{
    return inst->args[0] == value || inst->args[1] == value;
}

/* x op (x inner y), in either order. */
static Value fold_absorbed(const Fold *f, Value x, const IrInst *inner, Value whole)
{
    if (inner->op == IR_NOT && inner->args[0] == x)
        return fold_const(f, f->op == IR_AND ? 0 : f->ones);
    if ((inner->op != IR_AND && inner->op != IR_OR && inner->op != IR_XOR) ||
        !has_operand(inner, x))
        return NO_VALUE;
    if (inner->op == f->op)
        return f->op == IR_XOR ? inner->args[inner->args[0] == x] : whole;
    return f->op != IR_XOR && inner->op != IR_XOR ? x : NO_VALUE;
}

static Value fold_bitwise(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left, *right = &f->right;
    if (f->x == f->y)
        return f->op == IR_XOR ? fold_const(f, 0) : f->x;
    if (f->has_k && f->op == IR_XOR && f->k == f->ones)
        return ir_unary(b, IR_NOT, f->x);
    if (f->has_k && f->op == IR_XOR && left->op == IR_NOT)
        return ir_binary_imm(b, IR_XOR, left->args[0], ~f->k);
    if (f->has_k && f->op == IR_AND) {
        uint64_t possible = possible_bits(f);
        if (!(possible & ~f->k) || !(possible & f->k))
            return possible & f->k ? f->x : fold_const(f, 0);
        if (f->has_inner && left->op == IR_OR && !(f->inner & f->k))
            return ir_binary(b, IR_AND, left->args[0], f->y);
    }
    if (is_extension(left) && source_type(f, left) == IR_I1) {
        Value other = right->op == left->op && source_type(f, right) == IR_I1 ? right->args[0] : 0;
        if (f->has_k && f->k == 1 && left->op == IR_ZEXT)
            other = ir_const(b, IR_I1, 1);
        if (other)
            return ir_convert(b, left->op, f->type, ir_binary(b, f->op, left->args[0], other));
    }
    Value simpler = fold_absorbed(f, f->x, right, f->y);
    return simpler ? simpler : fold_absorbed(f, f->y, left, f->x);
}

static Value fold_unary(const Fold *f)
{
    IrInst left = f->left;
    if (f->op == IR_IABS && (left.op == IR_IABS || left.op == IR_ZEXT))
        return f->x;
    if (f->op == IR_IABS && left.op == IR_INEG)
        return ir_unary(f->b, IR_IABS, left.args[0]);
    if (f->op != IR_NOT && f->op != IR_INEG)
        return NO_VALUE;
    if (left.op == f->op)
        return left.args[0];
    if (f->op == IR_NOT && ir_invert_compare(&left))
        return ir_emit(f->b, left, left.args, 2);
    if (f->op == IR_NOT && left.op == IR_SEXT && source_type(f, &left) == IR_I1)
        return ir_convert(f->b, IR_SEXT, f->type, ir_unary(f->b, IR_NOT, left.args[0]));
    if (f->op == IR_INEG && left.op == IR_ISUB)
        return ir_binary(f->b, IR_ISUB, left.args[1], left.args[0]);
    if (f->op == IR_INEG && is_extension(&left) && source_type(f, &left) == IR_I1)
        return ir_convert(f->b, left.op == IR_ZEXT ? IR_SEXT : IR_ZEXT, f->type, left.args[0]);
    return NO_VALUE;
}

/* Constants that leave x as it is or decide the result, and pairs that join into one. */
static Value fold_constant_operand(const Fold *f)
{
    uint64_t greatest = f->ones / 2, least = greatest + 1, neutral, deciding;
    switch (f->op) {
    case IR_IADD:
    case IR_ISUB: return f->k ? NO_VALUE : f->x;
    case IR_UDIV:
    case IR_SDIV: return f->k == 1 ? f->x : NO_VALUE;
    case IR_UREM:
    case IR_SREM: return f->k == 1 ? fold_const(f, 0) : NO_VALUE;
    case IR_UMULHI:
    case IR_SMULHI: return f->k ? NO_VALUE : f->y;
    case IR_IMUL: return f->k == 1 ? f->x : f->k ? NO_VALUE : f->y;
    case IR_XOR: neutral = deciding = 0; break;
    case IR_OR:
    case IR_UMAX: neutral = 0, deciding = f->ones; break;
    case IR_AND:
    case IR_UMIN: neutral = f->ones, deciding = 0; break;
    case IR_SMIN: neutral = greatest, deciding = least; break;
    case IR_SMAX: neutral = least, deciding = greatest; break;
    default: return NO_VALUE;
    }
    if (f->k == neutral || f->k == deciding)
        return f->k == neutral ? f->x : f->y;
    if (!f->has_inner || f->left.op != f->op)
        return NO_VALUE;
    IrConst both[] = {{f->type, f->inner}, {f->type, f->k}};
    return ir_binary_imm(f->b, f->op, f->left.args[0], ir_eval(f->op, f->type, both));
}

Value fold_int(const Fold *f)
{
    Value simpler;
    if (f->has_k && (simpler = fold_constant_operand(f)))
        return simpler;
    bool by_power = f->has_k && is_pow2(f->k);
    switch (f->op) {
    case IR_IADD: return fold_add(f);
    case IR_ISUB: return fold_subtract(f);
    case IR_IMUL: return fold_multiply(f);
    case IR_UDIV: return by_power ? ir_binary_imm(f->b, IR_LSHR, f->x, log2_u64(f->k)) : NO_VALUE;
    case IR_UREM: return by_power ? ir_binary_imm(f->b, IR_AND, f->x, f->k - 1) : NO_VALUE;
    case IR_AND:
    case IR_OR:
    case IR_XOR: return fold_bitwise(f);
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return f->x == f->y ? f->x : NO_VALUE;
    default: return f->y ? NO_VALUE : fold_unary(f);
    }
}

static Value fold_shift_of_shift(const Fold *f, unsigned count)
{
    Builder *b = f->b;
    const IrInst *left = &f->left;
    unsigned inner = (unsigned)f->inner % f->width, total = inner + count;
    if (left->op == f->op) {
        if (total >= f->width && (f->op == IR_SHL || f->op == IR_LSHR))
            return fold_const(f, 0);
        total = f->op == IR_ASHR ? MIN(total, f->width - 1) : total;
        return ir_arith(b, f->op, f->flags & left->flags, left->args[0], ir_const(b, IR_I32, total),
                        NO_VALUE);
    }
    if (inner != count)
        return NO_VALUE;
    if (f->op == IR_LSHR && left->op == IR_SHL)
        return ir_binary_imm(b, IR_AND, left->args[0], f->ones >> count);
    if (f->op == IR_SHL && (left->op == IR_LSHR || left->op == IR_ASHR))
        return ir_binary_imm(b, IR_AND, left->args[0], f->ones << count);
    return NO_VALUE;
}

Value fold_shift(const Fold *f)
{
    Builder *b = f->b;
    uint64_t mask;
    if (is_const(b->fn, f->x, 0))
        return f->x;
    if (f->right.op == IR_AND && ir_get_const(b->fn, f->right.args[1], &mask) &&
        !(~mask & (f->width - 1)))
        return ir_arith(b, f->op, f->flags, f->x, f->right.args[0], NO_VALUE);
    if (!f->has_k)
        return NO_VALUE;
    unsigned count = (unsigned)f->k % f->width;
    if (!count)
        return f->x;
    if (count != f->k)
        return ir_arith(b, f->op, f->flags, f->x, ir_const(b, IR_I32, count), NO_VALUE);
    if (f->op == IR_SHL && f->has_inner && f->left.op == IR_IMUL &&
        f->inner << count >> count == f->inner && f->inner << count <= INT16_MAX && f->width >= 32)
        return ir_arith(b, IR_IMUL, f->flags & f->left.flags, f->left.args[0],
                        fold_const(f, f->inner << count), NO_VALUE);
    uint64_t possible = possible_bits(f);
    if (f->op == IR_ASHR && possible <= f->ones / 2)
        return ir_binary(b, IR_LSHR, f->x, f->y);
    if (f->op == IR_LSHR && !(possible >> count))
        return fold_const(f, 0);
    return f->has_inner ? fold_shift_of_shift(f, count) : NO_VALUE;
}

/* Compares a value that is one of two constants, by `condition`, with a third. */
static Value compare_choice(const Fold *f, Value condition, uint64_t if_true, uint64_t if_false)
{
    IrType type = (IrType)f->left.type;
    uint64_t results[2], choices[2] = {if_false, if_true};
    for (int i = 0; i < 2; i++) {
        IrConst args[] = {{type, ir_const_bits(&f->left)}, {type, f->k}};
        args[!f->has_k].bits = choices[i];
        results[i] = ir_eval(f->op, IR_I1, args);
    }
    if (results[0] == results[1])
        return fold_const(f, results[0]);
    return results[1] ? condition : ir_unary(f->b, IR_NOT, condition);
}

static bool is_signed_compare(IrOp op)
{
    return op == IR_SLT || op == IR_SLE;
}

/* The narrow value that `extend` would turn into this one. */
static Value unextended(const Fold *f, const IrInst *inst, IrOp extend, IrType narrow)
{
    if (inst->op == extend && source_type(f, inst) == narrow)
        return inst->args[0];
    uint64_t bits = ir_const_bits(inst);
    if (inst->op != IR_CONST ||
        ir_eval(extend, (IrType)inst->type,
                &(IrConst){narrow, bits & low_mask(ir_type_bits(narrow))}) != bits)
        return NO_VALUE;
    return ir_const(f->b, narrow, bits);
}

static Value compare_extensions(const Fold *f)
{
    const IrInst *extension = is_extension(&f->left) ? &f->left : &f->right;
    if (!is_extension(extension) || source_type(f, extension) != IR_I32)
        return NO_VALUE;
    Value x = unextended(f, &f->left, extension->op, IR_I32);
    Value y = x ? unextended(f, &f->right, extension->op, IR_I32) : NO_VALUE;
    IrOp op = f->op;
    if (extension->op == IR_ZEXT && is_signed_compare(op))
        op = op == IR_SLT ? IR_ULT : IR_ULE;
    return y ? ir_binary(f->b, op, x, y) : NO_VALUE;
}

static Value fold_equality(const Fold *f)
{
    Builder *b = f->b;
    const IrInst *left = &f->left;
    if (left->type == IR_I1)
        return f->has_k ? compare_choice(f, f->x, 1, 0) : NO_VALUE;
    if (!f->has_k)
        return NO_VALUE;
    if (f->has_inner && (left->op == IR_IADD || left->op == IR_XOR))
        return ir_binary_imm(b, f->op, left->args[0],
                             left->op == IR_XOR ? f->k ^ f->inner : f->k - f->inner);
    if (f->k)
        return NO_VALUE;
    if (left->op == IR_ISUB || left->op == IR_XOR)
        return ir_binary(b, f->op, left->args[0], left->args[1]);
    if (left->op == IR_PTR_CAST && left->type == IR_PTR_GENERIC)
        return ir_binary_imm(b, f->op, left->args[0], 0);
    int64_t offset;
    IrOp base = b->fn->insts[ir_split_address(b->fn, f->x, &offset)].op;
    return base == IR_SLOT || base == IR_GLOBAL ? fold_const(f, f->op == IR_INE) : NO_VALUE;
}

/* An ordering against the least or greatest value, or the one beside it. */
static Value fold_ordering(const Fold *f)
{
    uint64_t least = is_signed_compare(f->op) ? f->ones / 2 + 1 : 0;
    uint64_t greatest = (least - 1) & f->ones, k = f->has_k ? f->k : ir_const_bits(&f->left);
    bool is_strict = f->op == IR_ULT || f->op == IR_SLT;
    if (k == (f->has_k == is_strict ? least : greatest))
        return fold_const(f, !is_strict);
    if (k == 0 && !is_signed_compare(f->op))
        return ir_binary(f->b, is_strict ? IR_INE : IR_IEQ, f->x, f->y);
    return NO_VALUE;
}

/* Two values at constant distances from one base. */
static Value compare_neighbours(const Fold *f)
{
    const IrFunc *fn = f->b->fn;
    bool is_pointer = ir_is_pointer((IrType)f->left.type);
    if (!is_pointer && (f->op == IR_ULT || f->op == IR_ULE))
        return NO_VALUE;
    int64_t x, y;
    if (is_pointer ? ir_split_address(fn, f->x, &x) != ir_split_address(fn, f->y, &y)
                   : ir_split_sum(fn, f->x, &x) != ir_split_sum(fn, f->y, &y))
        return NO_VALUE;
    IrOp op = f->op == IR_ULT ? IR_SLT : f->op == IR_ULE ? IR_SLE : f->op;
    return fold_const(
        f, ir_eval(op, IR_I1, (IrConst[]){{IR_I64, (uint64_t)x}, {IR_I64, (uint64_t)y}}));
}

Value fold_int_compare(const Fold *f)
{
    const IrFunc *fn = f->b->fn;
    if (f->x == f->y)
        return fold_const(f, f->op == IR_IEQ || f->op == IR_ULE || f->op == IR_SLE);
    if (!f->has_k && f->left.op != IR_CONST) {
        Value decided = compare_neighbours(f);
        return decided ? decided : compare_extensions(f);
    }
    const IrInst *other = f->has_k ? &f->left : &f->right;
    uint64_t if_true, if_false;
    if (is_extension(other) && source_type(f, other) == IR_I1)
        return compare_choice(f, other->args[0], other->op == IR_ZEXT ? 1 : f->ones, 0);
    if (other->op == IR_SELECT && ir_get_const(fn, other->args[1], &if_true) &&
        ir_get_const(fn, other->args[2], &if_false))
        return compare_choice(f, other->args[0], if_true, if_false);
    Value simpler = compare_extensions(f);
    if (simpler)
        return simpler;
    return f->op == IR_IEQ || f->op == IR_INE ? fold_equality(f) : fold_ordering(f);
}
