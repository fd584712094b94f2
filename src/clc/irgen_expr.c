/* Lowers expressions, one lane at a time. */
#include "clc/builtin.h"

/* The most operations that are run needlessly to save a branch. */
enum { SPECULATION_BUDGET = 8 };

Value irgen_scalar(IrGen *g, const Expr *e)
{
    Value value[MAX_LANES];
    irgen_expr(g, e, value);
    return value[0];
}

/* Conversions */

static Value is_nonzero(IrGen *g, Value value)
{
    IrType type = ir_type_of(g->b->fn, value);
    return type == IR_I1 ? value
                         : ir_binary(g->b, ir_is_float(type) ? IR_FNE : IR_INE, value,
                                     ir_const(g->b, type, 0));
}

/* One lane, converted as a cast does; a vector type stands for its components. */
static Value irgen_convert(IrGen *g, Value value, const Type *from, const Type *to)
{
    if (to->kind == TYPE_BOOL)
        return is_nonzero(g, value);
    IrOp op = conversion_op(from, to);
    if (op == IR_U2F && from->kind == TYPE_BOOL)
        value = ir_convert(g->b, IR_ZEXT, IR_I32, value);
    return op == IR_NOP ? value : ir_convert(g->b, op, to->ir, value);
}

static Value bitcast(Builder *b, IrType to, Value value)
{
    return ir_type_of(b->fn, value) == to ? value : ir_convert(b, IR_BITCAST, to, value);
}

/* The integer whose parts, lowest first, these are. */
static Value join_bits(Builder *b, const Value *parts, unsigned count, unsigned part_bytes)
{
    if (count == 1)
        return bitcast(b, ir_int_type(part_bytes), parts[0]);
    IrType type = ir_int_type(count * part_bytes);
    Value low = join_bits(b, parts, count / 2, part_bytes);
    Value high = join_bits(b, parts + count / 2, count / 2, part_bytes);
    if (type == IR_I64)
        return ir_emit(b, (IrInst){IR_PACK, IR_I64}, (Value[]){low, high}, 2);
    high = ir_binary_imm(b, IR_SHL, ir_convert(b, IR_ZEXT, type, high), count * part_bytes * 4);
    return ir_binary(b, IR_OR, ir_convert(b, IR_ZEXT, type, low), high);
}

static Value bits_at(Builder *b, Value whole, unsigned offset, unsigned bytes)
{
    if (ir_type_of(b->fn, whole) == IR_I64)
        whole = ir_convert(b, offset < 4 ? IR_TRUNC : IR_HIGH, IR_I32, whole);
    if (offset % 4)
        whole = ir_binary_imm(b, IR_LSHR, whole, offset % 4 * 8);
    return ir_resize(b, ir_int_type(bytes), whole, false);
}

/* as_TYPE. */
static void irgen_reinterpret(IrGen *g, const Value *in, const Type *from, const Type *to,
                              Value *out)
{
    Builder *b = g->b;
    unsigned from_bytes = ir_type_bits(from->ir) / 8, to_bytes = ir_type_bits(to->ir) / 8;
    Value source[MAX_LANES];
    memcpy(source, in, from->lanes * sizeof *in);
    if (from->lanes == 3)
        source[3] = ir_const(b, from->ir, 0);
    for (unsigned i = 0; i < to->lanes; i++) {
        const Value *first = &source[i * to_bytes / from_bytes];
        Value bits = from->ir == to->ir
                         ? *first
                         : join_bits(b, first, MAX(to_bytes / from_bytes, 1), from_bytes);
        if (to_bytes < from_bytes)
            bits = bits_at(b, bits, i * to_bytes % from_bytes, to_bytes);
        out[i] = bitcast(b, to->ir, bits);
    }
}

static void lower_conversion(IrGen *g, const Expr *e, Value *out)
{
    const Type *from = e->left->type, *to = e->type;
    if (to->kind == TYPE_BOOL) {
        out[0] = irgen_condition(g, e->left);
        return;
    }
    irgen_expr(g, e->left, out);
    for (unsigned i = 0; i < to->lanes && to->kind != TYPE_RECORD; i++)
        out[i] = i < from->lanes ? irgen_convert(g, out[i], from, to) : out[0];
}

/* Arithmetic */

static unsigned arithmetic_flags(const IrGen *g, const Expr *e)
{
    const Type *type = e->type;
    if (!kind_is_float(type->element)) {
        bool may_wrap = type->element != TYPE_INT && type->element != TYPE_LONG;
        return !may_wrap && e->op >= IR_IADD && e->op <= IR_IMUL ? IR_NO_SIGNED_WRAP : 0;
    }
    bool is_loose = e->op == IR_FDIV && type->ir == IR_F32 && !g->c->input->is_library &&
                    !g->c->options->correctly_rounded_divide_sqrt;
    return (g->float_flags & ~(e->contracts ? 0u : IR_CONTRACT)) | (is_loose ? IR_LOOSE : 0);
}

/* Whether this operand of `sum` is a product that is fused with it. */
static bool is_fused(const Expr *sum, const Expr *operand)
{
    return (sum->op == IR_FADD || sum->op == IR_FSUB) && sum->contracts &&
           operand->kind == EXPR_BINARY && operand->op == IR_FMUL;
}

/* `out` holds the left operand, unless that is a product which is fused here. */
static void finish_binary(IrGen *g, const Expr *e, Value *out)
{
    Builder *b = g->b;
    Value x[MAX_LANES], y[MAX_LANES];
    bool fuses_left = is_fused(e, e->left);
    const Expr *product = fuses_left ? e->left : is_fused(e, e->right) ? e->right : NULL;
    irgen_expr(g, product ? product->left : e->right, x);
    if (product)
        irgen_expr(g, product->right, y);
    if (fuses_left)
        irgen_expr(g, e->right, out);
    unsigned flags = arithmetic_flags(g, e);
    for (unsigned i = 0; i < e->type->lanes; i++) {
        Value *negated = fuses_left ? &out[i] : &x[i];
        if (product && e->op == IR_FSUB)
            *negated = ir_unary(b, IR_FNEG, *negated);
        out[i] = product ? ir_arith(b, IR_FMAD, flags, x[i], y[i], out[i])
                         : ir_arith(b, e->op, flags, out[i], x[i], NO_VALUE);
    }
}

/* a + b + c + ... may be very long, so left operands are followed by a loop. */
static void lower_binary(IrGen *g, const Expr *e, Value *out)
{
    uint32_t first = g->chain.len;
    for (; e->left->kind == EXPR_BINARY && !is_fused(e, e->left); e = e->left)
        VEC_PUSH(g->c->arena, g->chain, e);
    if (!is_fused(e, e->left))
        irgen_expr(g, e->left, out);
    finish_binary(g, e, out);
    while (g->chain.len > first)
        finish_binary(g, VEC_POP(g->chain), out);
}

static Value lower_index(IrGen *g, const Expr *e)
{
    Builder *b = g->b;
    Value pointer = irgen_scalar(g, e->left);
    Value offset = irgen_convert(g, irgen_scalar(g, e->right), e->right->type, type_ptrdiff(g->c));
    IrType type = ir_type_of(b->fn, offset);
    if (e->type->base->size != 1)
        offset = ir_arith(b, IR_IMUL, IR_NO_SIGNED_WRAP, offset,
                          ir_const(b, type, e->type->base->size), NO_VALUE);
    return ir_binary(b, IR_PTR_ADD, pointer,
                     e->op == IR_ISUB ? ir_unary(b, IR_INEG, offset) : offset);
}

/* Conditions */

/* Takes the cost of `e` from the budget. False if that runs out, or if `e` touches memory or has
 * an effect. */
static bool is_cheap(const Expr *e, int *budget)
{
    switch (e->kind) {
    case EXPR_CONST:
    case EXPR_SAVED: return true;
    case EXPR_VARIABLE: return !variable_is_in_memory(e->variable);
    case EXPR_ADDRESS: return e->left->kind == EXPR_VARIABLE;
    case EXPR_SWIZZLE:
    case EXPR_CONVERT:
    case EXPR_REINTERPRET:
    case EXPR_UNARY: return is_cheap(e->left, budget);
    case EXPR_VECTOR:
        for (uint32_t i = 0; i < e->num_args; i++)
            if (!is_cheap(e->args[i], budget))
                return false;
        return true;
    case EXPR_BINARY:
        if (ir_ops[e->op].properties & OP_COSTLY && e->right->kind != EXPR_CONST)
            return false;
        __attribute__((fallthrough));
    case EXPR_COMPARE:
    case EXPR_LOGICAL:
    case EXPR_INDEX:
    case EXPR_CONDITIONAL:
        return (*budget -= e->type->lanes) >= 0 && is_cheap(e->left, budget) &&
               is_cheap(e->right, budget) &&
               (e->kind != EXPR_CONDITIONAL || is_cheap(e->otherwise, budget));
    default: return false;
    }
}

/* Gives an i1 for each lane. */
static void lower_comparison(IrGen *g, const Expr *e, Value *out)
{
    Value right[MAX_LANES];
    const Type *type = e->left->type;
    irgen_expr(g, e->left, out);
    irgen_expr(g, e->right, right);
    IrOp op = comparison_op(e->op, type);
    unsigned flags = ir_is_float(type->ir) ? g->float_flags & IR_FINITE : 0;
    bool swaps = e->op >= TOK_GT;
    for (unsigned i = 0; i < type->lanes; i++)
        out[i] = ir_arith(g->b, op, flags, swaps ? right[i] : out[i], swaps ? out[i] : right[i],
                          NO_VALUE);
}

static Value lower_logical(IrGen *g, const Expr *e)
{
    Builder *b = g->b;
    Value left = irgen_condition(g, e->left);
    if (is_cheap(e->right, &(int){SPECULATION_BUDGET}))
        return ir_binary(b, e->op, left, irgen_condition(g, e->right));
    uint32_t result = irgen_new_vars(g, 1);
    ir_if(b, left);
    ir_set(b, result, e->op == IR_AND ? irgen_condition(g, e->right) : ir_const(b, IR_I1, 1));
    ir_else(b);
    ir_set(b, result, e->op == IR_OR ? irgen_condition(g, e->right) : ir_const(b, IR_I1, 0));
    ir_end(b, NULL);
    return ir_leaf(b, IR_GET, IR_I1, result);
}

static bool is_truth_value(const Expr *e)
{
    return e->kind == EXPR_COMPARE || e->kind == EXPR_LOGICAL ||
           (e->kind == EXPR_CONVERT && e->left->type->kind == TYPE_BOOL);
}

Value irgen_condition(IrGen *g, const Expr *e)
{
    if (!is_truth_value(e))
        return is_nonzero(g, irgen_scalar(g, e));
    if (e->kind != EXPR_COMPARE)
        return e->kind == EXPR_LOGICAL ? lower_logical(g, e) : irgen_scalar(g, e->left);
    if (e->op <= TOK_NE && expr_is_null_pointer(e->right) && is_truth_value(e->left)) {
        Value holds = irgen_condition(g, e->left);
        return e->op == TOK_NE ? holds : ir_unary(g->b, IR_NOT, holds);
    }
    Value holds[MAX_LANES];
    lower_comparison(g, e, holds);
    return holds[0];
}

/* A vector's lanes are tested by their top bits. */
static void lower_lane_conditions(IrGen *g, const Expr *e, Value *out)
{
    if (e->kind == EXPR_COMPARE) {
        lower_comparison(g, e, out);
        return;
    }
    irgen_expr(g, e, out);
    for (unsigned i = 0; i < e->type->lanes; i++)
        out[i] = ir_binary_imm(g->b, IR_SLT, out[i], 0);
}

static void lower_conditional(IrGen *g, const Expr *e, Value *out)
{
    Builder *b = g->b;
    const Type *type = e->type;
    Value holds[MAX_LANES], other[MAX_LANES];
    bool is_by_lane = e->left->type->kind == TYPE_VECTOR, is_record = type->kind == TYPE_RECORD;
    if (is_by_lane)
        lower_lane_conditions(g, e->left, holds);
    else
        holds[0] = irgen_condition(g, e->left);
    int budget = SPECULATION_BUDGET;
    if (is_by_lane ||
        (!is_record && is_cheap(e->right, &budget) && is_cheap(e->otherwise, &budget))) {
        irgen_expr(g, e->right, out);
        irgen_expr(g, e->otherwise, other);
        for (unsigned i = 0; i < type->lanes; i++)
            out[i] = ir_ternary(b, IR_SELECT, holds[is_by_lane ? i : 0], out[i], other[i]);
        return;
    }
    uint32_t result = is_record ? 0 : irgen_new_vars(g, type->lanes);
    out[0] = is_record ? irgen_temporary(g, type) : NO_VALUE;
    ir_if(b, holds[0]);
    for (unsigned arm = 0; arm < 2; arm++) {
        const Expr *chosen = arm ? e->otherwise : e->right;
        irgen_expr(g, chosen, other);
        if (is_record)
            irgen_copy(g, out[0], other[0], type->size, MIN(type->align, chosen->type->align), 0);
        else
            irgen_set_vars(g, result, type, other);
        arm ? ir_end(b, NULL) : ir_else(b);
    }
    if (!is_record)
        irgen_get_vars(g, result, type, out);
}

/* Assignments and calls */

static void lower_with_saved(IrGen *g, const Expr *e, const Value *saved, Value *out)
{
    const Value *outer = g->saved;
    g->saved = saved;
    irgen_expr(g, e, out);
    g->saved = outer;
}

static void lower_assignment(IrGen *g, const Expr *e, Value *out)
{
    irgen_expr(g, e->right, out);
    const Type *to = e->left->type, *from = e->right->type;
    if (to->kind == TYPE_RECORD) {
        Value source = out[0];
        unsigned flags = (to->qualifiers | from->qualifiers) & QUALIFIER_VOLATILE ? IR_VOLATILE : 0;
        Value target = irgen_address(g, e->left);
        irgen_copy(g, target, source, to->size, MIN(to->align, from->align), flags);
        if (g->c->input->marks_members && to->space != SPACE_PRIVATE && to->space != SPACE_LOCAL)
            irgen_copy_members(g, target, source, to);
        return;
    }
    Place place = irgen_place(g, e->left);
    irgen_write(g, &place, out);
}

static void lower_update(IrGen *g, const Expr *e, Value *out)
{
    Value old[MAX_LANES];
    Place place = irgen_place(g, e->left);
    irgen_read(g, &place, old);
    lower_with_saved(g, e->right, old, out);
    irgen_write(g, &place, out);
    if (e->op)
        memcpy(out, old, e->type->lanes * sizeof *old);
}

/* The callee may change a struct that it is passed, so it gets a copy. */
static void lower_call(IrGen *g, const Expr *e, Value *out)
{
    uint32_t callee = irgen_function_index(g, e->function);
    Value few[MAX_LANES], value[MAX_LANES];
    uint32_t count = g->module->funcs.data[callee]->num_params;
    Value *args = count <= MAX_LANES ? few : NEW_UNINIT(g->c->arena, Value, count), *next = args;
    if (e->type->kind == TYPE_RECORD)
        *next++ = out[0] = irgen_temporary(g, e->type);
    for (uint32_t i = 0; i < e->num_args; i++) {
        const Type *type = e->args[i]->type;
        irgen_expr(g, e->args[i], value);
        if (type->kind == TYPE_RECORD) {
            *next = irgen_temporary(g, type);
            irgen_copy(g, *next++, value[0], type->size, MIN(type->align, type->plain->align), 0);
        } else {
            next = mempcpy(next, value, type->lanes * sizeof *value);
        }
    }
    irgen_locate(g, e->loc);
    ir_call(g->b, callee, args, out);
}

/* As in clang, the types that the pointers had tell how they are aligned. */
static Value lower_memory(IrGen *g, const Expr *e)
{
    Value args[3];
    uint32_t align = e->type->base->align;
    for (unsigned i = 0; i < COUNT_OF(args); i++)
        args[i] = irgen_scalar(g, e->args[i]);
    if (e->op == IR_COPY)
        align = MIN(align, e->args[1]->type->base->align);
    uint64_t size;
    while (align > 1 && (!ir_get_const(g->b->fn, args[2], &size) || size % align))
        align /= 2;
    ir_emit(g->b, (IrInst){e->op, .imm = ir_access(1, align)}, args, COUNT_OF(args));
    return args[0];
}

/* Vectors */

static void lower_vector_part(IrGen *g, const Expr *e, Value *out)
{
    Value all[2 * MAX_LANES];
    const Expr *whole = e->kind == EXPR_SHUFFLE ? e->args[0] : e->left;
    unsigned lanes = whole->type->lanes;
    irgen_expr(g, whole, all);
    if (e->kind == EXPR_ELEMENT) {
        out[0] = irgen_choose(g, all, lanes, irgen_scalar(g, e->right));
        return;
    }
    if (e->kind == EXPR_SHUFFLE)
        irgen_expr(g, e->args[1], all + lanes);
    else if (lanes == 3)
        all[3] = ir_undef(g->b, e->type->ir);
    for (unsigned i = 0; i < e->type->lanes; i++)
        out[i] = all[e->kind == EXPR_SHUFFLE ? e->args[2 + i]->bits : swizzle_lane(e->swizzle, i)];
}

static void lower_vector(IrGen *g, const Expr *e, Value *out)
{
    Value part[MAX_LANES];
    for (uint32_t i = 0; i < e->num_args; i++) {
        irgen_expr(g, e->args[i], part);
        out = mempcpy(out, part, e->args[i]->type->lanes * sizeof *part);
    }
}

static void lower_object(IrGen *g, const Expr *e, Value *out)
{
    if (e->type->kind == TYPE_RECORD || e->type->kind == TYPE_VOID) {
        out[0] = irgen_address(g, e);
        return;
    }
    Place place = irgen_place(g, e);
    irgen_read(g, &place, out);
}

/* An array in a struct that is no lvalue is private, wherever the struct was read from. */
static Value lower_address(IrGen *g, const Expr *e)
{
    const Type *type = e->left->type;
    Value address = irgen_address(g, e->left);
    if (ir_type_of(g->b->fn, address) == e->type->ir)
        return address;
    Value copy = irgen_temporary(g, type);
    irgen_copy(g, copy, address, type->size, type->align, 0);
    return copy;
}

void irgen_expr(IrGen *g, const Expr *e, Value *out)
{
    Builder *b = g->b;
    Value saved[MAX_LANES];
    if (!(e->loc & LOC_IN_MACRO) && e->kind > EXPR_VARIABLE)
        irgen_locate(g, e->loc);
    switch ((ExprKind)e->kind) {
    case EXPR_ERROR: CHECK(g->c->job, false); break;
    case EXPR_CONST: out[0] = ir_const(b, e->type->ir, e->bits); break;
    case EXPR_VARIABLE:
    case EXPR_LITERAL:
    case EXPR_DEREF:
    case EXPR_MEMBER: lower_object(g, e, out); break;
    case EXPR_SWIZZLE:
    case EXPR_ELEMENT:
    case EXPR_SHUFFLE: (e->is_lvalue ? lower_object : lower_vector_part)(g, e, out); break;
    case EXPR_ADDRESS: out[0] = lower_address(g, e); break;
    case EXPR_CONVERT: lower_conversion(g, e, out); break;
    case EXPR_REINTERPRET:
        irgen_expr(g, e->left, out);
        irgen_reinterpret(g, out, e->left->type, e->type, out);
        break;
    case EXPR_UNARY:
        irgen_expr(g, e->left, out);
        for (unsigned i = 0; i < e->type->lanes; i++)
            out[i] = ir_unary(b, e->op, out[i]);
        break;
    case EXPR_BINARY: lower_binary(g, e, out); break;
    case EXPR_COMPARE:
    case EXPR_LOGICAL:
        if (e->type->kind != TYPE_VECTOR) {
            out[0] = ir_convert(b, IR_ZEXT, IR_I32, irgen_condition(g, e));
            break;
        }
        lower_comparison(g, e, out);
        for (unsigned i = 0; i < e->type->lanes; i++)
            out[i] = ir_convert(b, IR_SEXT, e->type->ir, out[i]);
        break;
    case EXPR_INDEX: out[0] = lower_index(g, e); break;
    case EXPR_ASSIGN: lower_assignment(g, e, out); break;
    case EXPR_UPDATE: lower_update(g, e, out); break;
    case EXPR_SAVE:
        irgen_expr(g, e->left, saved);
        lower_with_saved(g, e->right, saved, out);
        break;
    case EXPR_SAVED: memcpy(out, g->saved, e->type->lanes * sizeof *out); break;
    case EXPR_CONDITIONAL: lower_conditional(g, e, out); break;
    case EXPR_COMMA:
        irgen_expr(g, e->left, out);
        irgen_expr(g, e->right, out);
        break;
    case EXPR_VECTOR: lower_vector(g, e, out); break;
    case EXPR_MEMORY: out[0] = lower_memory(g, e); break;
    case EXPR_CALL: lower_call(g, e, out); break;
    case EXPR_BUILTIN: builtin_generate(g, e, out); break;
    case EXPR_STATEMENTS:
        irgen_statements(g, e->body);
        if (e->result)
            irgen_expr(g, e->result, out);
        break;
    }
}
