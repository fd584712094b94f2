/* Constants, values and conversions. */
#include "clc/sema.h"
#include "ir/eval.h"

Expr *expr_invalid(Clc *c)
{
    return expr_new(c, sizeof(Expr), EXPR_ERROR, 0, type_basic(c, TYPE_ERROR));
}

Expr *expr_error(Clc *c, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    clc_verror(c, loc, format, args);
    va_end(args);
    return expr_invalid(c);
}

Expr *expr_const(Clc *c, SourceLoc loc, Type *type, uint64_t bits)
{
    Expr *e = expr_new(c, EXPR_BYTES(bits), EXPR_CONST, loc, type);
    e->bits = bits & low_mask(type->size * 8);
    e->is_constant = true;
    return e;
}

Expr *expr_with_args(Clc *c, ExprKind kind, SourceLoc loc, Type *type, Expr *const *args,
                     uint32_t count)
{
    Expr *e = expr_new(c, sizeof(Expr), kind, loc, type);
    e->args = arena_copy(c->arena, args, count * sizeof *args);
    e->num_args = count;
    e->function = NULL;
    e->is_constant = kind == EXPR_VECTOR;
    for (uint32_t i = 0; i < count; i++) {
        if (args[i]->kind == EXPR_ERROR)
            return args[i];
        e->is_constant &= args[i]->is_constant;
        expr_deepen(c, e, args[i]);
    }
    return e;
}

bool expr_integer(const Expr *e, int64_t *value)
{
    if (e->kind != EXPR_CONST || !kind_is_integer(e->type->kind))
        return false;
    *value =
        kind_is_signed(e->type->kind) ? sign_extend(e->bits, e->type->size * 8) : (int64_t)e->bits;
    return true;
}

/* The initialiser of a variable that cannot change, if that is one constant. */
static Expr *constant_value_of(const Variable *variable)
{
    const Type *type = variable->type;
    bool is_fixed = type->qualifiers & QUALIFIER_CONST || type->space == SPACE_CONSTANT;
    if (!is_fixed || type->qualifiers & QUALIFIER_VOLATILE || variable->is_parameter ||
        type_is_aggregate(type) || !variable->init || !variable->init->is_constant)
        return NULL;
    return variable->init->count ? variable->init->items[0].value : NULL;
}

const char *expr_string(const Expr *e)
{
    while (e->kind == EXPR_CONVERT || e->kind == EXPR_ADDRESS)
        e = e->left;
    if (e->kind != EXPR_VARIABLE || e->variable->is_parameter)
        return NULL;
    const Variable *variable = e->variable;
    if (variable->is_string)
        return variable->string;
    const Initializer *init = variable->init;
    bool is_fixed =
        variable->type->qualifiers & QUALIFIER_CONST || variable->type->space == SPACE_CONSTANT;
    if (!is_fixed || !init || init->count != 1 || !init->items[0].value)
        return NULL;
    for (e = init->items[0].value; e->kind == EXPR_CONVERT || e->kind == EXPR_ADDRESS;)
        e = e->left;
    return e->kind == EXPR_VARIABLE && e->variable->is_string ? e->variable->string : NULL;
}

Expr *expr_value(Clc *c, Expr *e)
{
    Type *type = e->type;
    if (type->kind == TYPE_ARRAY)
        return expr_address_as(c, e->loc, e, type_pointer(c, type->base));
    if (UNLIKELY(type->kind == TYPE_HALF) && !c->has_half && e->is_lvalue)
        return expr_error(
            c, e->loc,
            "loading directly from a pointer to half requires cl_khr_fp16; use vload_half");
    if (UNLIKELY(type->kind == TYPE_RECORD) && !type->record->is_complete)
        return expr_error(c, e->loc, "incomplete type '%s' where a complete type is required",
                          type_name(c, type));
    Expr *known = e->kind == EXPR_VARIABLE ? constant_value_of(e->variable) : NULL;
    if (known && known->kind == EXPR_CONST)
        return expr_const(c, e->loc, known->type, known->bits);
    /* A short one is shared, so that other initialisers can use it. */
    return known && type->kind == TYPE_VECTOR && known->depth <= 1 ? known : e;
}

IrOp conversion_op(const Type *from, const Type *to)
{
    IrType source = from->ir, result = to->ir;
    if (source == result)
        return IR_NOP;
    if (ir_is_pointer(source))
        return ir_is_pointer(result) ? IR_PTR_CAST : IR_PTR_TO_INT;
    if (ir_is_pointer(result))
        return IR_INT_TO_PTR;
    if (ir_is_float(source))
        return ir_is_float(result) ? IR_F2F : kind_is_signed(to->element) ? IR_F2S : IR_F2U;
    if (ir_is_float(result))
        return kind_is_signed(from->element) ? IR_S2F : IR_U2F;
    return result < source ? IR_TRUNC : kind_is_signed(from->element) ? IR_SEXT : IR_ZEXT;
}

static uint64_t convert_bits(uint64_t bits, const Type *from, const Type *to)
{
    if (to->kind == TYPE_BOOL)
        return ir_is_float(from->ir) ? ir_float_value(from->ir, bits) != 0 : bits != 0;
    IrOp op = conversion_op(from, to);
    if (op == IR_NOP || ir_is_pointer(from->ir) || ir_is_pointer(to->ir))
        return bits;
    return ir_eval(op, to->ir, &(IrConst){from->ir, bits});
}

/* The step that comes first in a conversion that takes two, or NULL. */
static Type *intermediate_type(Clc *c, const Type *from, const Type *to)
{
    if (to->kind == TYPE_VECTOR)
        return from->kind != TYPE_VECTOR && from->plain != to->base ? to->base : NULL;
    if ((from->kind == TYPE_POINTER) != (to->kind == TYPE_POINTER) && to->kind != TYPE_BOOL)
        return from->size != to->size ? type_size(c) : NULL;
    return from->kind == TYPE_BOOL && kind_is_float(to->kind) ? type_basic(c, TYPE_INT) : NULL;
}

Expr *expr_convert(Clc *c, Expr *e, Type *to)
{
    to = to->plain;
    if (e->type->plain == to || e->kind == EXPR_ERROR)
        return e;
    if (to->kind == TYPE_ERROR)
        return expr_invalid(c);
    Type *step = to->kind == TYPE_VOID ? NULL : intermediate_type(c, e->type, to);
    if (step)
        e = expr_convert(c, e, step);
    if (e->kind == EXPR_CONST && to->lanes == 1)
        return expr_const(c, e->loc, to, convert_bits(e->bits, e->type, to));
    return expr_node(c, EXPR_CONVERT, e->loc, to, e, NULL);
}

Expr *expr_promote(Clc *c, Expr *e)
{
    bool is_narrow = e->type->kind >= TYPE_BOOL && e->type->kind < TYPE_INT;
    return is_narrow ? expr_convert(c, e, type_basic(c, TYPE_INT)) : e;
}

static bool widens_to(AddressSpace from, AddressSpace to)
{
    return from == to || (to == SPACE_GENERIC && from != SPACE_CONSTANT);
}

static bool drops_qualifiers(const Type *from, const Type *to)
{
    unsigned kept = to->qualifiers | (to->space == SPACE_CONSTANT ? QUALIFIER_CONST : 0);
    return from->qualifiers & ~kept & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
}

static ConversionRank pointee_rank(const Type *from, const Type *to)
{
    if (!widens_to(from->space, to->space))
        return RANK_NONE;
    if (drops_qualifiers(from, to))
        return RANK_DUBIOUS;
    if (!types_match(from, to))
        return from->kind == TYPE_VOID || to->kind == TYPE_VOID ? RANK_CONVERSION : RANK_DUBIOUS;
    if (from->space != to->space)
        return RANK_PROMOTION;
    return from->qualifiers == to->qualifiers ? RANK_EXACT : RANK_QUALIFIED;
}

ConversionRank conversion_rank(const Expr *argument, const Type *to)
{
    const Type *from = argument->type;
    if (from->plain == to->plain || from->kind == TYPE_ERROR || to->kind == TYPE_ERROR)
        return RANK_EXACT;
    if (to->kind == TYPE_POINTER) {
        if (expr_is_null_pointer(argument))
            return RANK_CONVERSION;
        if (from->kind == TYPE_POINTER)
            return pointee_rank(from->base, to->base);
        return kind_is_integer(from->kind) ? RANK_DUBIOUS : RANK_NONE;
    }
    if (from->kind == TYPE_POINTER)
        return to->kind == TYPE_BOOL       ? RANK_CONVERSION
               : kind_is_integer(to->kind) ? RANK_DUBIOUS
                                           : RANK_NONE;
    if (!kind_is_arithmetic(from->kind))
        return RANK_NONE;
    if (to->kind == TYPE_VECTOR)
        return from->kind == to->element ? RANK_SPLAT : RANK_CONVERTED_SPLAT;
    if (to->kind == TYPE_SAMPLER || to->kind == TYPE_EVENT) {
        bool is_integer_constant = argument->kind == EXPR_CONST && kind_is_integer(from->kind);
        return is_integer_constant && (to->kind == TYPE_SAMPLER || !argument->bits)
                   ? RANK_CONVERSION
                   : RANK_NONE;
    }
    if (!kind_is_arithmetic(to->kind))
        return RANK_NONE;
    bool promotes = (from->kind < TYPE_INT && to->kind == TYPE_INT) ||
                    (kind_is_float(from->kind) && to->kind == from->kind + 1);
    return promotes ? RANK_PROMOTION : RANK_CONVERSION;
}

static const char *describe_conversion(Clc *c, const Type *from, const Type *to, Purpose purpose)
{
    const char *source = type_name(c, from->plain), *result = type_name(c, to->plain);
    switch (purpose) {
    case FOR_ASSIGNMENT:
        return arena_printf(c->arena, "assigning to '%s' from '%s'", result, source);
    case FOR_INITIALIZER:
        return arena_printf(c->arena, "initializing '%s' with an expression of type '%s'", result,
                            source);
    case FOR_ARGUMENT:
        return arena_printf(c->arena, "passing '%s' to parameter of type '%s'", source, result);
    default:
        return arena_printf(c->arena, "returning '%s' from a function with result type '%s'",
                            source, result);
    }
}

static void warn_of_conversion(Clc *c, const Expr *e, const Type *to, Purpose purpose)
{
    if (c->options->no_warnings)
        return;
    const Type *from = e->type;
    const char *what = describe_conversion(c, from, to, purpose);
    if (from->kind != to->kind)
        clc_warning(c, e->loc, "incompatible %s conversion %s",
                    from->kind == TYPE_POINTER ? "pointer to integer" : "integer to pointer", what);
    else if (drops_qualifiers(from->base, to->base))
        clc_warning(c, e->loc, "%s discards qualifiers", what);
    else
        clc_warning(c, e->loc, "incompatible pointer types %s", what);
}

Expr *expr_convert_implicitly(Clc *c, Expr *e, Type *to, Purpose purpose)
{
    e = expr_value(c, e);
    if (e->type->plain == to->plain)
        return e;
    if (to->kind == TYPE_ATOMIC && purpose == FOR_INITIALIZER)
        to = to->base;
    ConversionRank rank = conversion_rank(e, to);
    if (rank == RANK_NONE) {
        bool are_pointers = e->type->kind == TYPE_POINTER && to->kind == TYPE_POINTER;
        return expr_error(c, e->loc,
                          are_pointers ? "%s changes address space of pointer"
                                       : "incompatible types %s",
                          describe_conversion(c, e->type, to, purpose));
    }
    if (rank == RANK_DUBIOUS)
        warn_of_conversion(c, e, to, purpose);
    return expr_convert(c, e, to);
}

Expr *expr_pass(Clc *c, Expr *e, Type *parameter)
{
    return expr_convert_implicitly(c, e, parameter, FOR_ARGUMENT);
}

/* An operator's result is no lvalue, even where it has nothing to do. */
Expr *expr_rvalue(Clc *c, Expr *e)
{
    return e->is_lvalue ? expr_node(c, EXPR_CONVERT, e->loc, e->type->plain, e, NULL) : e;
}

Expr *expr_cast(Clc *c, SourceLoc loc, Expr *e, Type *to)
{
    e = expr_value(c, e);
    const Type *from = e->type;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER) {
        AddressSpace source = from->base->space, result = to->base->space;
        if (!widens_to(source, result) && !widens_to(result, source) && !expr_is_null_pointer(e))
            return expr_error(c, loc, "casting '%s' to type '%s' changes address space of pointer",
                              type_name(c, from->plain), type_name(c, to));
    } else if (to->kind == TYPE_HALF && !c->has_half) {
        return expr_error(c, loc, "casting to type 'half' requires cl_khr_fp16");
    } else if (to->kind != TYPE_VOID && conversion_rank(e, to) == RANK_NONE) {
        return expr_error(c, loc, "invalid conversion from '%s' to '%s'", type_name(c, from->plain),
                          type_name(c, to));
    } else if (from->kind == TYPE_BOOL && to->kind == TYPE_VECTOR && kind_is_integer(to->element)) {
        e = expr_unary(c, loc, TOK_MINUS, e);
    }
    return expr_rvalue(c, expr_convert(c, e, to));
}

Expr *expr_reinterpret(Clc *c, SourceLoc loc, Expr *e, Type *to)
{
    e = expr_value(c, e);
    to = to->plain;
    const Type *from = e->type;
    if (from->kind == TYPE_ERROR || to->kind == TYPE_ERROR)
        return expr_invalid(c);
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return expr_convert(c, expr_convert(c, e, type_size(c)), to);
    if (from->kind == TYPE_POINTER || to->kind == TYPE_POINTER) {
        Expr *number = from->kind == TYPE_POINTER ? expr_convert(c, e, type_size(c)) : e;
        return expr_convert(
            c, expr_reinterpret(c, loc, number, to->kind == TYPE_POINTER ? type_size(c) : to), to);
    }
    if (from->element <= TYPE_BOOL || from->element > TYPE_SAMPLER || to->element <= TYPE_BOOL ||
        to->element > TYPE_SAMPLER || from->size != to->size)
        return expr_error(c, loc, "invalid reinterpretation: sizes of '%s' and '%s' must match",
                          type_name(c, to), type_name(c, from->plain));
    if (e->kind == EXPR_CONST && to->lanes == 1)
        return expr_const(c, loc, to, e->bits);
    return expr_node(c, EXPR_REINTERPRET, loc, to, e, NULL);
}

Expr *expr_vector(Clc *c, SourceLoc loc, Type *type, Expr **parts, uint32_t count)
{
    unsigned lanes = 0;
    for (uint32_t i = 0; i < count; i++) {
        Expr *part = expr_value(c, parts[i]);
        bool is_vector = part->type->kind == TYPE_VECTOR;
        Type *wanted = is_vector ? type_vector(c, type->element, part->type->lanes) : type->base;
        if ((parts[i] = expr_convert_implicitly(c, part, wanted, FOR_INITIALIZER))->kind ==
            EXPR_ERROR)
            return parts[i];
        lanes += wanted->lanes;
    }
    if (lanes != type->lanes)
        return expr_error(
            c, loc, "too %s elements in vector initialization (expected %u elements, have %u)",
            lanes < type->lanes ? "few" : "many", type->lanes, lanes);
    return expr_with_args(c, EXPR_VECTOR, loc, type->plain, parts, count);
}
