/* The forms that look like calls but belong to the language: as_TYPE, _Generic and __builtin_*. */
#include <math.h>

#include "clc/builtin.h"
#include "clc/parser.h"
#include "ir/eval.h"

#define BUILTIN_PREFIX "__builtin_"

typedef enum Intrinsic {
    INTRINSIC_ASTYPE,
    INTRINSIC_CONVERTVECTOR,
    INTRINSIC_OFFSETOF,
    INTRINSIC_TYPES_COMPATIBLE,
    /* The operands of the rest are all expressions. */
    INTRINSIC_FIRST_OPERAND,
    INTRINSIC_NOTHING,
    INTRINSIC_CONSTANT_P,
    INTRINSIC_CHOOSE,
    INTRINSIC_SHUFFLE,
    INTRINSIC_COPY,
    INTRINSIC_FILL,
    INTRINSIC_INFINITY,
    INTRINSIC_NAN,
    INTRINSIC_SWAP_BYTES,
    INTRINSIC_ROTATE_RIGHT,
    INTRINSIC_LIBRARY, /* the builtin function `meaning`, on operands of `kind` */
} Intrinsic;

typedef struct IntrinsicRow {
    char name[20];
    uint8_t intrinsic;
    uint8_t least_args, most_args;
    uint8_t kind;
    char meaning[10];
} IntrinsicRow;

/* Other names, with or without an `f`, are those of the builtin functions. */
static const IntrinsicRow rows[] = {
    {"astype", INTRINSIC_ASTYPE},
    {"convertvector", INTRINSIC_CONVERTVECTOR},
    {"offsetof", INTRINSIC_OFFSETOF},
    {"types_compatible_p", INTRINSIC_TYPES_COMPATIBLE},
    {"expect", INTRINSIC_FIRST_OPERAND, 2, 2},
    {"unpredictable", INTRINSIC_FIRST_OPERAND, 1, 1},
    {"assume_aligned", INTRINSIC_FIRST_OPERAND, 2, 3},
    {"assume", INTRINSIC_NOTHING, 1, 1},
    {"prefetch", INTRINSIC_NOTHING, 1, 3},
    {"unreachable", INTRINSIC_NOTHING, 0, 0},
    {"constant_p", INTRINSIC_CONSTANT_P, 1, 1},
    {"choose_expr", INTRINSIC_CHOOSE, 3, 3},
    {"shufflevector", INTRINSIC_SHUFFLE, 4, 2 + MAX_LANES},
    {"memcpy", INTRINSIC_COPY, 3, 3},
    {"memset", INTRINSIC_FILL, 3, 3},
    {"inf", INTRINSIC_INFINITY, 0, 0, TYPE_DOUBLE},
    {"inff", INTRINSIC_INFINITY, 0, 0, TYPE_FLOAT},
    {"huge_val", INTRINSIC_INFINITY, 0, 0, TYPE_DOUBLE},
    {"huge_valf", INTRINSIC_INFINITY, 0, 0, TYPE_FLOAT},
    {"nan", INTRINSIC_NAN, 1, 1, TYPE_DOUBLE},
    {"nanf", INTRINSIC_NAN, 1, 1, TYPE_FLOAT},
    {"bswap16", INTRINSIC_SWAP_BYTES, 1, 1, TYPE_USHORT},
    {"bswap32", INTRINSIC_SWAP_BYTES, 1, 1, TYPE_UINT},
    {"bswap64", INTRINSIC_SWAP_BYTES, 1, 1, TYPE_ULONG},
    {"rotateleft32", INTRINSIC_LIBRARY, 2, 2, TYPE_UINT, "rotate"},
    {"rotateleft64", INTRINSIC_LIBRARY, 2, 2, TYPE_ULONG, "rotate"},
    {"rotateright32", INTRINSIC_ROTATE_RIGHT, 2, 2, TYPE_UINT, "rotate"},
    {"rotateright64", INTRINSIC_ROTATE_RIGHT, 2, 2, TYPE_ULONG, "rotate"},
    {"clz", INTRINSIC_LIBRARY, 1, 1, TYPE_INT, "clz"},
    {"clzl", INTRINSIC_LIBRARY, 1, 1, TYPE_LONG, "clz"},
    {"clzll", INTRINSIC_LIBRARY, 1, 1, TYPE_LONG, "clz"},
    {"ctz", INTRINSIC_LIBRARY, 1, 1, TYPE_INT, "ctz"},
    {"ctzl", INTRINSIC_LIBRARY, 1, 1, TYPE_LONG, "ctz"},
    {"ctzll", INTRINSIC_LIBRARY, 1, 1, TYPE_LONG, "ctz"},
    {"popcount", INTRINSIC_LIBRARY, 1, 1, TYPE_INT, "popcount"},
    {"popcountl", INTRINSIC_LIBRARY, 1, 1, TYPE_LONG, "popcount"},
    {"popcountll", INTRINSIC_LIBRARY, 1, 1, TYPE_LONG, "popcount"},
};

static const IntrinsicRow *find_row(const Ident *name)
{
    if (!starts_with(name->name, BUILTIN_PREFIX))
        return NULL;
    for (const IntrinsicRow *row = rows; row < rows + COUNT_OF(rows); row++)
        if (!strcmp(row->name, name->name + strlen(BUILTIN_PREFIX)))
            return row;
    return NULL;
}

bool intrinsic_is_known(const Ident *name)
{
    return find_row(name);
}

/* type-name "," name ("." name | "[" expression "]")* */
static Expr *parse_offsetof(Parser *p, SourceLoc loc)
{
    Clc *c = p->c;
    Expr *e = expr_deref(c, loc, expr_const(c, loc, type_pointer(c, parse_type_name(p)), 0));
    expect(p, TOK_COMMA);
    do {
        const Ident *name = expect_name(p);
        e = name ? expr_member(c, p->previous.loc, e, name) : expr_invalid(c);
        for (; accept(p, TOK_LBRACKET); expect(p, TOK_RBRACKET))
            e = expr_subscript(c, loc, e, parse_expression(p));
    } while (accept(p, TOK_DOT));
    return expr_convert(c, expr_address(c, loc, e), type_size(c));
}

static Expr *parse_typed_operands(Parser *p, Intrinsic intrinsic, SourceLoc loc)
{
    Clc *c = p->c;
    if (intrinsic == INTRINSIC_OFFSETOF)
        return parse_offsetof(p, loc);
    if (intrinsic == INTRINSIC_TYPES_COMPATIBLE) {
        const Type *first = parse_type_name(p);
        expect(p, TOK_COMMA);
        return expr_const(c, loc, type_basic(c, TYPE_INT), types_match(first, parse_type_name(p)));
    }
    Expr *e = expr_value(c, parse_assignment(p));
    expect(p, TOK_COMMA);
    Type *type = parse_type_name(p);
    if (intrinsic == INTRINSIC_ASTYPE || e->kind == EXPR_ERROR)
        return expr_reinterpret(c, loc, e, type);
    if (type->kind != TYPE_VECTOR || e->type->lanes != type->lanes)
        return expr_error(c, loc, "__builtin_convertvector needs two vector types of one length");
    return expr_rvalue(c, expr_convert(c, e, type));
}

static Expr *shuffle_vectors(Clc *c, SourceLoc loc, Expr **args, uint32_t count)
{
    Type *type = args[0]->type->plain;
    uint32_t lanes = count - 2;
    if (type->kind != TYPE_VECTOR || args[1]->type->plain != type ||
        (lanes != 3 && !is_pow2(lanes)))
        return expr_error(
            c, loc,
            "__builtin_shufflevector needs two vectors of one type, and 2, 3, 4, 8 or 16 indices");
    Expr *e =
        expr_with_args(c, EXPR_SHUFFLE, loc, type_vector(c, type->element, lanes), args, count);
    for (uint32_t i = 2; i < count; i++) {
        int64_t index;
        if (!expr_integer(args[i], &index) || index < -1 || index >= 2 * type->lanes)
            return expr_error(c, args[i]->loc, "index must be a constant within the two vectors");
        e->args[i] = expr_const(c, loc, type_basic(c, TYPE_UINT), (uint64_t)MAX(index, 0));
    }
    return e;
}

static Expr *write_bytes(Clc *c, SourceLoc loc, IrOp op, Expr **args)
{
    Type *to = args[0]->type->plain;
    if (to->kind != TYPE_POINTER || to->base->space == SPACE_CONSTANT)
        return expr_error(c, args[0]->loc, "destination must be a pointer to writable memory");
    if (op == IR_FILL)
        args[1] = expr_pass(c, args[1], type_basic(c, TYPE_UCHAR));
    else if (args[1]->type->kind != TYPE_POINTER)
        return expr_error(c, args[1]->loc, "source must be a pointer");
    args[2] = expr_pass(c, args[2], type_size(c));
    Expr *e = expr_with_args(c, EXPR_MEMORY, loc, to, args, 3);
    e->op = (uint8_t)op;
    return e;
}

static Expr *swap_bytes(Clc *c, SourceLoc loc, Expr *e, Type *type)
{
    uint64_t swizzle = UINT64_C(0x01234567) >> 4 * (8 - type->size);
    Expr *bytes =
        expr_reinterpret(c, loc, expr_pass(c, e, type), type_vector(c, TYPE_UCHAR, type->size));
    return bytes->kind == EXPR_ERROR
               ? bytes
               : expr_reinterpret(c, loc, expr_swizzle(c, loc, bytes, swizzle, type->size), type);
}

/* NULL if the library has no such function. `operand` may be NULL. */
static Expr *call_library(Clc *c, SourceLoc loc, const char *name, size_t length, Type *operand,
                          Expr **args, uint32_t count)
{
    for (uint32_t i = 0; operand && i < count; i++)
        if (kind_is_arithmetic(args[i]->type->kind))
            args[i] = expr_convert(c, args[i], operand);
    return builtin_check_call(c, clc_intern(c, name, length), loc, NULL, args, count);
}

static Expr *call_by_plain_name(Clc *c, SourceLoc loc, const Ident *name, Expr **args,
                                uint32_t count)
{
    const char *plain = name->name + strlen(BUILTIN_PREFIX);
    size_t length = strlen(plain);
    Expr *e = call_library(c, loc, plain, length, NULL, args, count);
    if (!e && length > 1 && plain[length - 1] == 'f') {
        if (count && kind_is_arithmetic(args[0]->type->kind))
            args[0] = expr_convert(c, args[0], type_basic(c, TYPE_FLOAT));
        e = call_library(c, loc, plain, length - 1, NULL, args, count);
    }
    return e;
}

static Expr *apply_row(Clc *c, SourceLoc loc, const IntrinsicRow *row, Expr **args, uint32_t count)
{
    if (count < row->least_args || count > row->most_args)
        return expr_error(c, loc, "too %s arguments to function call",
                          count < row->least_args ? "few" : "many");
    Type *type = type_basic(c, row->kind);
    int64_t chosen;
    switch ((Intrinsic)row->intrinsic) {
    case INTRINSIC_FIRST_OPERAND: return expr_rvalue(c, args[0]);
    case INTRINSIC_NOTHING:
        return expr_convert(c, expr_const(c, loc, type_basic(c, TYPE_INT), 0),
                            type_basic(c, TYPE_VOID));
    case INTRINSIC_CONSTANT_P:
        return expr_const(c, loc, type_basic(c, TYPE_INT), args[0]->kind == EXPR_CONST);
    case INTRINSIC_CHOOSE:
        if (!expr_integer(args[0], &chosen))
            return expr_error(c, loc, "'__builtin_choose_expr' requires a constant expression");
        return args[chosen ? 1 : 2];
    case INTRINSIC_SHUFFLE: return shuffle_vectors(c, loc, args, count);
    case INTRINSIC_COPY: return write_bytes(c, loc, IR_COPY, args);
    case INTRINSIC_FILL: return write_bytes(c, loc, IR_FILL, args);
    case INTRINSIC_INFINITY: return expr_const(c, loc, type, ir_float_bits(type->ir, INFINITY));
    case INTRINSIC_NAN: return expr_const(c, loc, type, ir_float_bits(type->ir, NAN));
    case INTRINSIC_SWAP_BYTES: return swap_bytes(c, loc, args[0], type);
    case INTRINSIC_ROTATE_RIGHT:
        if ((args[1] = expr_unary(c, loc, TOK_MINUS, args[1]))->kind == EXPR_ERROR)
            return args[1];
        __attribute__((fallthrough));
    default: return call_library(c, loc, row->meaning, strlen(row->meaning), type, args, count);
    }
}

/* The type that as_TYPE names, or NULL. */
static Type *reinterpreted_type(Clc *c, const Ident *name)
{
    if (!starts_with(name->name, "as_") || name->length == strlen("as_"))
        return NULL;
    Type *type = type_predeclared(
        c, clc_intern(c, name->name + strlen("as_"), name->length - strlen("as_")));
    return type && kind_is_arithmetic(type->element) ? type : NULL;
}

Expr *parse_intrinsic(Parser *p, Ident *name, SourceLoc loc)
{
    Clc *c = p->c;
    Type *as_type = reinterpreted_type(c, name);
    if (!as_type && !starts_with(name->name, BUILTIN_PREFIX))
        return NULL;
    const IntrinsicRow *row = find_row(name);
    Expr *e = NULL;
    if (as_type || (row && row->intrinsic < INTRINSIC_FIRST_OPERAND)) {
        enter_nesting(p);
        expect(p, TOK_LPAREN);
        e = as_type ? expr_reinterpret(c, loc, parse_assignment(p), as_type)
                    : parse_typed_operands(p, row->intrinsic, loc);
        expect(p, TOK_RPAREN);
        leave_nesting(p);
        return e;
    }
    uint32_t first = parse_arguments(p), count = p->exprs.len - first;
    p->exprs.len = first;
    Expr **args = p->exprs.data + first;
    for (uint32_t i = 0; i < count; i++)
        if ((args[i] = expr_value(c, args[i]))->kind == EXPR_ERROR)
            return args[i];
    e = row ? apply_row(c, loc, row, args, count) : call_by_plain_name(c, loc, name, args, count);
    return e ? e : expr_error(c, loc, "use of unknown builtin '%s'", name->name);
}

/* "_Generic" "(" assignment ("," (type-name | "default") ":" assignment)+ ")" */
Expr *parse_generic_selection(Parser *p)
{
    Clc *c = p->c;
    SourceLoc loc = p->token.loc;
    enter_nesting(p);
    advance(p);
    expect(p, TOK_LPAREN);
    const Type *selector = expr_value(c, parse_assignment(p))->type->plain;
    Expr *chosen = NULL, *fallback = NULL;
    while (accept(p, TOK_COMMA)) {
        const Type *type = accept(p, TOK_DEFAULT) ? NULL : parse_type_name(p);
        expect(p, TOK_COLON);
        Expr *e = parse_assignment(p);
        if (!type)
            fallback = e;
        else if (!chosen && !type->qualifiers && types_match(type, selector))
            chosen = e;
    }
    expect(p, TOK_RPAREN);
    leave_nesting(p);
    if (chosen || fallback)
        return chosen ? chosen : fallback;
    return expr_error(
        c, loc, "controlling expression type '%s' not compatible with any generic association type",
        type_name(c, selector));
}
