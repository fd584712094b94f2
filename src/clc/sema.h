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

/* A checked call of exactly this function. */
Expr *expr_call(Clc *c, SourceLoc loc, Function *function, Expr **args, uint32_t count);
