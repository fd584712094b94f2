/* Checks the unary, binary, conditional and assignment operators, and folds them on scalars. */
#include "clc/sema.h"
#include "ir/eval.h"

static Expr *invalid_operands(Clc *c, SourceLoc loc, const Expr *left, const Expr *right)
{
    if (left->kind == EXPR_ERROR || right->kind == EXPR_ERROR)
        return expr_invalid(c);
    return expr_error(c, loc, "invalid operands to binary expression ('%s' and '%s')",
                      type_name(c, left->type->plain), type_name(c, right->type->plain));
}

static Expr *invalid_operand(Clc *c, SourceLoc loc, Expr *operand)
{
    if (operand->kind == EXPR_ERROR)
        return operand;
    return expr_error(c, loc, "invalid argument type '%s' to unary expression",
                      type_name(c, operand->type->plain));
}

/* A scalar joins a vector unless it has greater rank. A constant is let through unless it would
 * turn from a float to an integer. */
static bool joins_vector(const Expr *scalar, const Type *vector)
{
    TypeKind kind = scalar->type->kind;
    return kind <= vector->element ||
           (scalar->kind == EXPR_CONST && kind_is_float(kind) == kind_is_float(vector->element));
}

/* The type that the usual arithmetic conversions give, or NULL. */
static Type *common_type(Clc *c, const Expr *left, const Expr *right)
{
    const Type *a = left->type, *b = right->type;
    if (!kind_is_arithmetic(a->element) || !kind_is_arithmetic(b->element))
        return NULL;
    if (a->kind != TYPE_VECTOR && b->kind != TYPE_VECTOR)
        return &c->basic_types[MAX(MAX(a->kind, b->kind), TYPE_INT)];
    if (a->kind == b->kind)
        return a->plain == b->plain ? a->plain : NULL;
    if (a->kind == TYPE_VECTOR)
        return joins_vector(right, a) ? a->plain : NULL;
    return joins_vector(left, b) ? b->plain : NULL;
}

static inline Expr *converted(Clc *c, Expr *e, Type *to)
{
    return e->type->plain == to ? e : expr_convert(c, e, to);
}

static uint64_t evaluate(IrOp op, IrType result, const Expr *left, const Expr *right)
{
    return ir_eval(op, result,
                   (IrConst[]){{left->type->ir, left->bits}, {right->type->ir, right->bits}});
}

static Expr *operation(Clc *c, SourceLoc loc, IrOp op, Expr *left, Expr *right)
{
    Type *type = left->type->plain;
    if (right->kind == EXPR_CONST) {
        if (!right->bits && op >= IR_UDIV && op <= IR_SREM)
            clc_warning(c, loc, "%s by zero is undefined",
                        op <= IR_SDIV ? "division" : "remainder");
        else if (left->kind == EXPR_CONST)
            return expr_const(c, left->loc, type, evaluate(op, type->ir, left, right));
    }
    /* A chain of these is lowered by a loop, so it adds no depth. */
    if (left->kind == EXPR_BINARY && !left->is_parenthesised)
        left->depth--;
    Expr *e = expr_node(c, EXPR_BINARY, loc, type, left, right);
    e->op = (uint8_t)op;
    e->contracts = c->contracts;
    return e;
}

static IrOp arithmetic_op(TokenKind op, TypeKind element)
{
    static const uint8_t ops[][3] = {
        /* signed, unsigned, float; in the order of the tokens */
        {IR_IADD, IR_IADD, IR_FADD}, {IR_ISUB, IR_ISUB, IR_FSUB}, {IR_IMUL, IR_IMUL, IR_FMUL},
        {IR_SDIV, IR_UDIV, IR_FDIV}, {IR_SREM, IR_UREM, IR_NOP},  {IR_AND, IR_AND, IR_NOP},
        {IR_OR, IR_OR, IR_NOP},      {IR_XOR, IR_XOR, IR_NOP},    {IR_SHL, IR_SHL, IR_NOP},
        {IR_ASHR, IR_LSHR, IR_NOP},
    };
    return ops[op - TOK_PLUS][kind_is_float(element) ? 2 : !kind_is_signed(element)];
}

static Expr *shift(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *count)
{
    if (!kind_is_integer(left->type->element) || !kind_is_integer(count->type->element) ||
        (count->type->lanes != 1 && count->type->lanes != left->type->lanes))
        return invalid_operands(c, loc, left, count);
    left = expr_promote(c, left);
    if (count->type->ir != IR_I32 || count->type->lanes != left->type->lanes)
        count = expr_convert(c, count, type_vector(c, TYPE_UINT, left->type->lanes));
    return operation(c, loc, arithmetic_op(op, left->type->element), left, count);
}

static Expr *pointer_arithmetic(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *right)
{
    if (op == TOK_PLUS && kind_is_integer(left->type->kind))
        return pointer_arithmetic(c, loc, op, right, left);
    if (left->type->kind != TYPE_POINTER)
        return invalid_operands(c, loc, left, right);
    const Type *pointee = left->type->base;
    if (!type_is_complete(pointee) && pointee->kind != TYPE_VOID)
        return expr_error(c, loc, "arithmetic on a pointer to an incomplete type '%s'",
                          type_name(c, pointee));

    if (op == TOK_MINUS && right->type->kind == TYPE_POINTER) {
        Type *common = right->type->base->space == SPACE_GENERIC ? right->type : left->type;
        if (!types_match(pointee, right->type->base) ||
            conversion_rank(left, common) == RANK_NONE ||
            conversion_rank(right, common) == RANK_NONE)
            return invalid_operands(c, loc, left, right);
        Type *type = type_ptrdiff(c);
        Expr *bytes =
            operation(c, loc, IR_ISUB, expr_convert(c, expr_convert(c, left, common), type),
                      expr_convert(c, expr_convert(c, right, common), type));
        uint32_t size = MAX(pointee->size, 1);
        if (is_pow2(size))
            return operation(c, loc, IR_ASHR, bytes,
                             expr_const(c, loc, type_basic(c, TYPE_UINT), log2_u64(size)));
        return operation(c, loc, IR_SDIV, bytes, expr_const(c, loc, type, size));
    }
    if (!kind_is_integer(right->type->kind))
        return invalid_operands(c, loc, left, right);
    int64_t steps;
    if (left->kind == EXPR_CONST && expr_integer(right, &steps)) {
        uint64_t bytes = (uint64_t)steps * pointee->size;
        return expr_const(c, loc, left->type, left->bits + (op == TOK_PLUS ? bytes : -bytes));
    }
    Expr *e = expr_node(c, EXPR_INDEX, loc, left->type->plain, left, right);
    e->op = op == TOK_PLUS ? IR_IADD : IR_ISUB;
    return e;
}

static Expr *arithmetic(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *right)
{
    if (op >= TOK_SHL)
        return shift(c, loc, op, left, right);
    Type *type = common_type(c, left, right);
    if (!type && op <= TOK_MINUS &&
        (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER))
        return pointer_arithmetic(c, loc, op, left, right);
    IrOp ir_op = type ? arithmetic_op(op, type->element) : IR_NOP;
    if (ir_op == IR_NOP)
        return invalid_operands(c, loc, left, right);
    return operation(c, loc, ir_op, converted(c, left, type), converted(c, right, type));
}

/* The type in which a pointer meets another, or an integer; or NULL. */
static Type *common_pointer(Clc *c, SourceLoc loc, const Expr *left, const Expr *right)
{
    Type *a = left->type->plain, *b = right->type->plain;
    if (a->kind != TYPE_POINTER ||
        (b->kind == TYPE_POINTER && expr_is_null_pointer(left) && !expr_is_null_pointer(right)))
        return b->kind == TYPE_POINTER ? common_pointer(c, loc, right, left) : NULL;
    if (expr_is_null_pointer(right))
        return a;
    if (kind_is_integer(b->kind)) {
        clc_warning(c, loc, "pointer and integer mixed ('%s' and '%s')", type_name(c, a),
                    type_name(c, b));
        return a;
    }
    if (b->kind != TYPE_POINTER ||
        (conversion_rank(left, b) == RANK_NONE && conversion_rank(right, a) == RANK_NONE))
        return NULL;
    Type *pointee = b->base->kind == TYPE_VOID ? b->base : a->base;
    if (pointee->kind != TYPE_VOID && !types_match(a->base, b->base))
        clc_warning(c, loc, "distinct pointer types mixed ('%s' and '%s')", type_name(c, a),
                    type_name(c, b));
    pointee = type_qualified(c, pointee, a->base->qualifiers | b->base->qualifiers);
    return type_pointer(c, type_in_space(c, pointee, MAX(a->base->space, b->base->space)));
}

IrOp comparison_op(TokenKind op, const Type *operand)
{
    bool is_float = ir_is_float(operand->ir), is_signed = kind_is_signed(operand->element);
    switch (op) {
    case TOK_EQ: return is_float ? IR_FEQ : IR_IEQ;
    case TOK_NE: return is_float ? IR_FNE : IR_INE;
    case TOK_LT:
    case TOK_GT: return is_float ? IR_FLT : is_signed ? IR_SLT : IR_ULT;
    default: return is_float ? IR_FLE : is_signed ? IR_SLE : IR_ULE;
    }
}

static Expr *comparison(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *right)
{
    Type *type = common_type(c, left, right);
    if (!type && !(type = common_pointer(c, loc, left, right)))
        return invalid_operands(c, loc, left, right);
    left = converted(c, left, type);
    right = converted(c, right, type);
    Type *result = type_of_comparison(c, type);
    if (left->kind == EXPR_CONST && right->kind == EXPR_CONST) {
        bool swaps = op >= TOK_GT;
        return expr_const(
            c, left->loc, result,
            evaluate(comparison_op(op, type), IR_I1, swaps ? right : left, swaps ? left : right));
    }
    Expr *e = expr_node(c, EXPR_COMPARE, loc, result, left, right);
    e->op = (uint8_t)op;
    return e;
}

static Expr *compare_with_zero(Clc *c, SourceLoc loc, TokenKind op, Expr *e)
{
    return comparison(c, loc, op, e, expr_const(c, loc, type_basic(c, TYPE_INT), 0));
}

static bool constant_holds(Clc *c, Expr *e)
{
    return expr_convert(c, e, type_basic(c, TYPE_BOOL))->bits;
}

static Expr *logical(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *right)
{
    IrOp ir_op = op == TOK_LOGICAL_AND ? IR_AND : IR_OR;
    if (!type_is_scalar(left->type) || !type_is_scalar(right->type)) {
        Type *type = common_type(c, left, right);
        if (!type)
            return invalid_operands(c, loc, left, right);
        return operation(c, loc, ir_op, compare_with_zero(c, loc, TOK_NE, converted(c, left, type)),
                         compare_with_zero(c, loc, TOK_NE, converted(c, right, type)));
    }
    Type *type = type_basic(c, TYPE_INT);
    if (left->kind == EXPR_CONST) {
        bool holds = constant_holds(c, left);
        return holds == (ir_op == IR_OR) ? expr_const(c, left->loc, type, holds)
                                         : compare_with_zero(c, loc, TOK_NE, right);
    }
    Expr *e = expr_node(c, EXPR_LOGICAL, loc, type, left, right);
    e->op = (uint8_t)ir_op;
    e->is_constant = false;
    return e;
}

Expr *expr_unary(Clc *c, SourceLoc loc, TokenKind op, Expr *operand)
{
    operand = expr_promote(c, expr_value(c, operand));
    Type *type = operand->type->plain;
    if (op == TOK_BANG && (type_is_scalar(type) || type->kind == TYPE_VECTOR))
        return compare_with_zero(c, loc, TOK_EQ, operand);
    if (op == TOK_TILDE ? !kind_is_integer(type->element) : !kind_is_arithmetic(type->element))
        return invalid_operand(c, loc, operand);
    if (op == TOK_PLUS)
        return expr_rvalue(c, operand);
    IrOp ir_op = op == TOK_TILDE ? IR_NOT : kind_is_float(type->element) ? IR_FNEG : IR_INEG;
    if (operand->kind == EXPR_CONST)
        return expr_const(c, loc, type, evaluate(ir_op, type->ir, operand, operand));
    Expr *e = expr_node(c, EXPR_UNARY, loc, type, operand, NULL);
    e->op = (uint8_t)ir_op;
    return e;
}

/* Assignment */

static bool check_assignable(Clc *c, SourceLoc loc, const Expr *e)
{
    const Expr *whole = e;
    while (whole->kind == EXPR_SWIZZLE || whole->kind == EXPR_ELEMENT)
        whole = whole->left;
    const Type *type = whole->type;
    bool is_const = type->qualifiers & QUALIFIER_CONST || type->space == SPACE_CONSTANT ||
                    (type->kind == TYPE_RECORD && type->record->has_const_member);
    if (e->kind == EXPR_ERROR)
        return false;
    if (!e->is_lvalue)
        clc_error(c, loc,
                  whole->is_lvalue ? "vector is not assignable (contains duplicate components)"
                                   : "expression is not assignable");
    else if (is_const && whole->kind == EXPR_VARIABLE && whole->variable->name)
        clc_error(c, loc, "cannot assign to variable '%s' with read-only type '%s'",
                  whole->variable->name->name, type_name(c, type));
    else if (is_const)
        clc_error(c, loc, "read-only location of type '%s' is not assignable", type_name(c, type));
    else if (type->kind == TYPE_ARRAY || type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER ||
             type->kind == TYPE_ATOMIC || type->kind == TYPE_VOID)
        clc_error(c, loc, "type '%s' is not assignable", type_name(c, type->plain));
    else if (type->kind == TYPE_HALF && !c->has_half)
        clc_error(c, loc, "assigning directly to a half requires cl_khr_fp16; use vstore_half");
    else
        return true;
    return false;
}

static Expr *store(Clc *c, ExprKind kind, SourceLoc loc, Expr *object, Expr *value)
{
    value = expr_convert_implicitly(c, value, object->type, FOR_ASSIGNMENT);
    return value->kind == EXPR_ERROR ? value
                                     : expr_node(c, kind, loc, object->type->plain, object, value);
}

static Expr *saved_value(Clc *c, const Expr *e)
{
    return expr_new(c, offsetof(Expr, left), EXPR_SAVED, e->loc, e->type->plain);
}

static Expr *update(Clc *c, SourceLoc loc, TokenKind op, Expr *object, Expr *operand)
{
    if (!check_assignable(c, loc, object))
        return expr_invalid(c);
    return store(c, EXPR_UPDATE, loc, object,
                 arithmetic(c, loc, op, saved_value(c, object), operand));
}

Expr *expr_increment(Clc *c, SourceLoc loc, TokenKind op, Expr *object, bool is_postfix)
{
    if (!type_is_scalar(object->type) && object->type->kind != TYPE_VECTOR)
        return invalid_operand(c, loc, object);
    Expr *one = expr_const(c, loc, type_basic(c, TYPE_INT), 1);
    Expr *e = update(c, loc, op == TOK_INCREMENT ? TOK_PLUS : TOK_MINUS, object, one);
    e->op = is_postfix;
    return e;
}

Expr *expr_binary(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *right)
{
    if (op == TOK_ASSIGN)
        return check_assignable(c, loc, left) ? store(c, EXPR_ASSIGN, loc, left, right)
                                              : expr_invalid(c);
    right = expr_value(c, right);
    if (op >= TOK_PLUS_ASSIGN)
        return update(c, loc, op - (TOK_PLUS_ASSIGN - TOK_PLUS), left, right);
    left = expr_value(c, left);
    if (op >= TOK_PLUS)
        return arithmetic(c, loc, op, left, right);
    if (op >= TOK_EQ)
        return comparison(c, loc, op, left, right);
    if (op != TOK_COMMA)
        return logical(c, loc, op, left, right);
    if (left->kind == EXPR_ERROR || right->kind == EXPR_ERROR)
        return expr_invalid(c);
    return expr_node(c, EXPR_COMMA, loc, right->type->plain, left, right);
}

/* Conditions */

Expr *expr_test(Clc *c, Expr *e)
{
    e = expr_value(c, e);
    if (type_is_scalar(e->type) || e->kind == EXPR_ERROR)
        return e;
    return expr_error(c, e->loc, "statement requires expression of scalar type ('%s' invalid)",
                      type_name(c, e->type->plain));
}

/* With a vector condition, scalars are not promoted, and become vectors. */
static Type *type_of_vector_choice(Clc *c, const Type *condition, const Expr *a, const Expr *b)
{
    Type *type = common_type(c, a, b);
    if (type && type->kind != TYPE_VECTOR) {
        TypeKind element = MAX(MAX(a->type->kind, b->type->kind), TYPE_CHAR);
        type = type_vector(c, element, condition->lanes);
    }
    return type && type->lanes == condition->lanes && type->size == condition->size ? type : NULL;
}

static Type *type_of_choice(Clc *c, SourceLoc loc, const Expr *a, const Expr *b)
{
    Type *type = common_type(c, a, b);
    if (type || a->type->plain == b->type->plain)
        return type ? type : a->type->plain;
    if (a->type->kind == TYPE_VOID || b->type->kind == TYPE_VOID)
        return type_basic(c, TYPE_VOID);
    return common_pointer(c, loc, a, b);
}

Expr *expr_conditional(Clc *c, SourceLoc loc, Expr *condition, Expr *if_true, Expr *if_false)
{
    condition = expr_value(c, condition);
    if (!if_true && condition->kind > EXPR_CONST) {
        Expr *e = expr_conditional(c, loc, saved_value(c, condition), saved_value(c, condition),
                                   if_false);
        return e->kind == EXPR_ERROR ? e : expr_node(c, EXPR_SAVE, loc, e->type, condition, e);
    }
    if_true = if_true ? expr_value(c, if_true) : condition;
    if_false = expr_value(c, if_false);
    if (condition->kind == EXPR_ERROR || if_true->kind == EXPR_ERROR ||
        if_false->kind == EXPR_ERROR)
        return expr_invalid(c);
    const Type *tested = condition->type;
    bool is_vector = tested->kind == TYPE_VECTOR;
    if (is_vector ? kind_is_float(tested->element) : !type_is_scalar(tested))
        return expr_error(c, loc,
                          "used type '%s' where a scalar or a vector of integers is required",
                          type_name(c, tested->plain));
    Type *type = is_vector ? type_of_vector_choice(c, tested, if_true, if_false)
                           : type_of_choice(c, loc, if_true, if_false);
    if (!type)
        return expr_error(c, loc,
                          "incompatible operand types ('%s' and '%s') for a condition of type '%s'",
                          type_name(c, if_true->type->plain), type_name(c, if_false->type->plain),
                          type_name(c, tested->plain));
    if (condition->kind == EXPR_CONST)
        return expr_rvalue(c,
                           converted(c, constant_holds(c, condition) ? if_true : if_false, type));

    Expr *e = expr_new(c, sizeof(Expr), EXPR_CONDITIONAL, loc, type);
    expr_deepen(c, e, e->left = condition);
    expr_deepen(c, e, e->right = converted(c, if_true, type));
    expr_deepen(c, e, e->otherwise = converted(c, if_false, type));
    e->is_constant =
        is_vector && condition->is_constant && if_true->is_constant && if_false->is_constant;
    return e;
}
