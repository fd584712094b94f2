/* Builds checked expressions. Given an EXPR_ERROR, or after reporting one, each function gives an
 * EXPR_ERROR. */
#pragma once

#include "clc/context.h"

/* Reports an error. */
Expr *expr_error(Clc *c, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3);
/* For an error that has been reported. */
Expr *expr_invalid(Clc *c);
Expr *expr_const(Clc *c, SourceLoc loc, Type *type, uint64_t bits);
/* An EXPR_VECTOR, EXPR_CALL or EXPR_BUILTIN, with its own copy of the list. */
Expr *expr_with_args(Clc *c, ExprKind kind, SourceLoc loc, Type *type, Expr *const *args,
                     uint32_t count);
/* Turns an array into a pointer to its first element. */
Expr *expr_value(Clc *c, Expr *e);
/* Unchecked: between arithmetic types or vectors with as many lanes, from a scalar to a vector, and
 * among pointers and integers. */
Expr *expr_convert(Clc *c, Expr *e, Type *to);
/* Converts as an argument is converted, or reports why not. */
Expr *expr_pass(Clc *c, Expr *e, Type *parameter);
/* The integer promotions, of a scalar. */
Expr *expr_promote(Clc *c, Expr *e);
/* The text of a string literal, seen through conversions and constant variables; or NULL. */
const char *expr_string(const Expr *e);
/* Gives false unless it is an integer constant, which is extended as its type says. */
bool expr_integer(const Expr *e, int64_t *value);

/* How well an argument suits a parameter, best first. */
typedef enum ConversionRank {
    RANK_EXACT,
    RANK_QUALIFIED, /* a pointer gains qualifiers */
    RANK_PROMOTION, /* or a pointer becomes generic */
    RANK_CONVERSION,
    RANK_SPLAT, /* a scalar of the vector's component type */
    RANK_CONVERTED_SPLAT,
    RANK_DUBIOUS, /* allowed with a warning */
    RANK_NONE,
} ConversionRank;

ConversionRank conversion_rank(const Expr *argument, const Type *parameter);
/* The rule that clang takes from C++: overload `a` is better if it suits no argument worse than `b`
 * does, and some argument better. One that would earn a warning loses to any that would not. */
bool ranks_are_better(const uint8_t *a, const uint8_t *b, uint32_t count);

/* The rest is for the parser. Operators are named by their tokens. */

Expr *expr_variable(Clc *c, SourceLoc loc, Variable *variable);
Expr *expr_string_literal(Clc *c, SourceLoc loc, const char *text, uint32_t length);
Expr *expr_member(Clc *c, SourceLoc loc, Expr *base, const Ident *name);
Expr *expr_subscript(Clc *c, SourceLoc loc, Expr *base, Expr *index);
Expr *expr_deref(Clc *c, SourceLoc loc, Expr *pointer);
Expr *expr_address(Clc *c, SourceLoc loc, Expr *object);
/* Unchecked. */
Expr *expr_address_as(Clc *c, SourceLoc loc, Expr *object, Type *pointer);
/* Unchecked. */
Expr *expr_swizzle(Clc *c, SourceLoc loc, Expr *vector, uint64_t swizzle, unsigned count);
/* The index of the member that has the name or, being anonymous, holds it; or -1. */
int32_t record_find_member(const Record *record, const Ident *name);

Expr *expr_unary(Clc *c, SourceLoc loc, TokenKind op, Expr *operand);
Expr *expr_increment(Clc *c, SourceLoc loc, TokenKind op, Expr *object, bool is_postfix);
/* Any binary operator, the assignments and the comma included. */
Expr *expr_binary(Clc *c, SourceLoc loc, TokenKind op, Expr *left, Expr *right);
/* `if_true` is NULL for `condition ?: if_false`. */
Expr *expr_conditional(Clc *c, SourceLoc loc, Expr *condition, Expr *if_true, Expr *if_false);
/* Checks that it can be tested by `if` or a loop. */
Expr *expr_test(Clc *c, Expr *e);

typedef enum Purpose { FOR_ASSIGNMENT, FOR_INITIALIZER, FOR_ARGUMENT, FOR_RESULT } Purpose;
Expr *expr_convert_implicitly(Clc *c, Expr *e, Type *to, Purpose purpose);
Expr *expr_rvalue(Clc *c, Expr *e);
Expr *expr_cast(Clc *c, SourceLoc loc, Expr *e, Type *to);
Expr *expr_reinterpret(Clc *c, SourceLoc loc, Expr *e, Type *to);
Expr *expr_vector(Clc *c, SourceLoc loc, Type *type, Expr **parts, uint32_t count);
/* The operation that converts one lane, or IR_NOP. Not for a conversion to bool. */
IrOp conversion_op(const Type *from, const Type *to);
/* The operation that compares one lane; for > and >= it takes the operands the other way round. */
IrOp comparison_op(TokenKind op, const Type *operand);

/* A call by name: of one of the program's functions, or of a builtin. */
Expr *expr_named_call(Clc *c, SourceLoc loc, Ident *name, Expr **args, uint32_t count);

/* Nodes */

#define EXPR_BYTES(last_field) (offsetof(Expr, last_field) + sizeof(uint64_t))

static inline Expr *expr_new(Clc *c, size_t bytes, ExprKind kind, SourceLoc loc, Type *type)
{
    Expr *e = arena_alloc(c->arena, bytes);
    memset(e, 0, offsetof(Expr, loc));
    e->kind = (uint8_t)kind;
    e->loc = loc;
    e->type = type;
    return e;
}

/* Notes that lowering `e` recurses into `operand`. */
static inline void expr_deepen(Clc *c, Expr *e, const Expr *operand)
{
    if (UNLIKELY(operand->depth >= MAX_EXPR_DEPTH))
        clc_fatal(c, e->loc, "expression is nested more than %d deep", MAX_EXPR_DEPTH);
    if (operand->depth >= e->depth)
        e->depth = (operand->depth + 1) & 0x7ff;
}

/* `right` may be NULL. Constant if its operands are. */
static inline Expr *expr_node(Clc *c, ExprKind kind, SourceLoc loc, Type *type, Expr *left,
                              Expr *right)
{
    bool has_second = right || kind == EXPR_DEREF || kind == EXPR_MEMBER || kind == EXPR_SWIZZLE;
    Expr *e = expr_new(c, has_second ? EXPR_BYTES(right) : EXPR_BYTES(left), kind, loc, type);
    e->left = left;
    e->is_constant = left->is_constant && (!right || right->is_constant);
    expr_deepen(c, e, left);
    if (right) {
        e->right = right;
        expr_deepen(c, e, right);
    }
    return e;
}

/* Gives back the memory of a constant that is used no more, if nothing was allocated after it. */
static inline void expr_discard_const(Clc *c, Expr *e)
{
    if (c->arena->next == (char *)e + EXPR_BYTES(bits))
        c->arena->next = (char *)e;
}

static inline bool expr_is_null_pointer(const Expr *e)
{
    return e->kind == EXPR_CONST && !e->bits &&
           (kind_is_integer(e->type->kind) ||
            (e->type->kind == TYPE_POINTER && e->type->base->kind == TYPE_VOID));
}
