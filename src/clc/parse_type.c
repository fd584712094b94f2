/* Parses declaration specifiers and declarators. */
#include "clc/parser.h"

/* The specifiers that have been read, before they make a type. */
typedef struct Words {
    Type *named;
    TokenKind base, sign;
    unsigned longs;
    bool is_short;
    ArgAccess access;
    Derivation qualified;
} Words;

/* Takes a qualifier or an address space, if one comes next. */
static bool accept_qualifier(Parser *p, Derivation *into)
{
    AddressSpace space;
    switch (p->token.kind) {
    case TOK_CONST: into->qualifiers |= QUALIFIER_CONST; return accept(p, TOK_CONST);
    case TOK_VOLATILE: into->qualifiers |= QUALIFIER_VOLATILE; return accept(p, TOK_VOLATILE);
    case TOK_RESTRICT: into->qualifiers |= QUALIFIER_RESTRICT; return accept(p, TOK_RESTRICT);
    case TOK_PRIVATE: space = SPACE_PRIVATE; break;
    case TOK_GLOBAL: space = SPACE_GLOBAL; break;
    case TOK_CONSTANT: space = SPACE_CONSTANT; break;
    case TOK_LOCAL: space = SPACE_LOCAL; break;
    case TOK_GENERIC: space = SPACE_GENERIC; break;
    default: return false;
    }
    if (into->qualifiers & QUALIFIER_SPACE && into->space != space)
        clc_error(p->c, p->token.loc, "multiple address spaces specified for type");
    if (space == SPACE_GENERIC && !p->c->has_generic_space)
        clc_error(p->c, p->token.loc, "the generic address space requires OpenCL C 2.0 or 3.0");
    into->qualifiers |= QUALIFIER_SPACE;
    into->space = (uint8_t)space;
    advance(p);
    return true;
}

static Type *apply_qualifiers(Clc *c, Type *type, const Derivation *given)
{
    if (given->qualifiers & QUALIFIER_SPACE) {
        if (type->qualifiers & QUALIFIER_SPACE && type->space != given->space)
            clc_error(c, given->loc, "multiple address spaces specified for type");
        type = type_in_space(c, type, given->space);
    }
    if (given->qualifiers & QUALIFIER_RESTRICT && type->kind != TYPE_POINTER &&
        type->kind != TYPE_ERROR)
        clc_error(c, given->loc, "restrict requires a pointer ('%s' is invalid)",
                  type_name(c, type));
    return type_qualified(c, type, given->qualifiers);
}

/* "typeof" "(" (type-name | expression) ")" */
static Type *parse_typeof(Parser *p)
{
    enter_nesting(p);
    advance(p);
    expect(p, TOK_LPAREN);
    Type *type = starts_declaration(&p->token) ? parse_type_name(p) : parse_expression(p)->type;
    expect(p, TOK_RPAREN);
    leave_nesting(p);
    /* The type of a private variable is wanted for objects in other spaces too. */
    if (type->space == SPACE_PRIVATE && type->kind != TYPE_ARRAY)
        return type_qualified(p->c, type->plain, type->qualifiers & ~(unsigned)QUALIFIER_SPACE);
    return type;
}

static bool has_type(const Words *words)
{
    return words->named || words->base || words->sign || words->longs || words->is_short;
}

/* A name that is no type, where only a type makes sense. */
static bool is_unknown_type(Parser *p)
{
    const Token *next = parser_peek(p);
    return next->kind == TOK_IDENT || next->kind == TOK_STAR || next->kind > TOK_ALIGNAS;
}

static bool accept_typedef_name(Parser *p, Specifiers *specifiers, Words *words)
{
    const Ident *name = p->token.ident;
    if (has_type(words))
        return false;
    if (starts_declaration(&p->token)) {
        words->named = name->symbol->type;
        specifiers->typedef_name = name->symbol;
    } else if (is_unknown_type(p)) {
        bool is_for_enqueue = ident_is(name, "queue_t") || ident_is(name, "ndrange_t") ||
                              ident_is(name, "clk_event_t") || ident_is(name, "reserve_id_t");
        clc_error(p->c, p->token.loc,
                  is_for_enqueue ? "'%s': pipes and device-side enqueue are not supported"
                  : name->tag ? "must use a 'struct', 'union' or 'enum' tag to refer to type '%s'"
                              : "unknown type name '%s'",
                  name->name);
        words->named = type_basic(p->c, TYPE_ERROR);
    } else {
        return false;
    }
    advance(p);
    return true;
}

static void report_combination(Parser *p)
{
    clc_error(p->c, p->token.loc, "cannot combine '%s' with previous declaration specifier",
              p->token.ident->name);
}

static void set_once(Parser *p, TokenKind *field)
{
    if (*field)
        report_combination(p);
    *field = p->token.kind;
}

static bool accept_specifier(Parser *p, Specifiers *specifiers, Words *words)
{
    TokenKind kind = p->token.kind;
    switch (kind) {
    case TOK_IDENT: return accept_typedef_name(p, specifiers, words);
    case TOK_ATTRIBUTE: parse_attributes(p, &specifiers->attributes); return true;
    case TOK_ALIGNAS:
        advance(p);
        parse_alignas(p, &specifiers->attributes);
        return true;
    case TOK_STRUCT:
    case TOK_UNION:
    case TOK_ENUM:
    case TOK_TYPEOF:
        if (has_type(words))
            report_combination(p);
        words->named = kind == TOK_TYPEOF ? parse_typeof(p)
                       : kind == TOK_ENUM ? parse_enum(p)
                                          : parse_record(p);
        return true;
    case TOK_VOID:
    case TOK_BOOL:
    case TOK_CHAR_TYPE:
    case TOK_INT:
    case TOK_HALF:
    case TOK_FLOAT:
    case TOK_DOUBLE:
    case TOK_AUTO_TYPE: set_once(p, &words->base); break;
    case TOK_SIGNED:
    case TOK_UNSIGNED: set_once(p, &words->sign); break;
    case TOK_SHORT: words->is_short = true; break;
    case TOK_LONG: words->longs++; break;
    case TOK_TYPEDEF:
    case TOK_STATIC:
    case TOK_EXTERN: set_once(p, &specifiers->storage); break;
    case TOK_AUTO:
    case TOK_REGISTER:
        clc_error(p->c, p->token.loc, "OpenCL C does not support the '%s' storage class specifier",
                  p->token.ident->name);
        break;
    case TOK_PIPE: clc_error(p->c, p->token.loc, "pipes are not supported"); break;
    case TOK_INLINE: specifiers->is_inline = true; break;
    case TOK_KERNEL: specifiers->is_kernel = true; break;
    case TOK_NORETURN:
    case TOK_EXTENSION: break;
    case TOK_READ_ONLY:
    case TOK_WRITE_ONLY:
    case TOK_READ_WRITE:
        if (words->access)
            clc_error(p->c, p->token.loc, "multiple access qualifiers");
        words->access = kind == TOK_READ_ONLY    ? ACCESS_READ
                        : kind == TOK_WRITE_ONLY ? ACCESS_WRITE
                                                 : ACCESS_READ_WRITE;
        break;
    default: return accept_qualifier(p, &words->qualified);
    }
    advance(p);
    return true;
}

/* TYPE_ERROR if the words do not go together. */
static TypeKind kind_of_words(const Words *words)
{
    bool is_sized = words->is_short || words->longs, is_unsigned = words->sign == TOK_UNSIGNED;
    if (words->base == TOK_CHAR_TYPE)
        return is_sized ? TYPE_ERROR : TYPE_CHAR + is_unsigned;
    if (!words->base || words->base == TOK_INT) {
        if (words->longs > 2 || (words->is_short && words->longs))
            return TYPE_ERROR;
        return (words->is_short ? TYPE_SHORT : words->longs ? TYPE_LONG : TYPE_INT) + is_unsigned;
    }
    if (is_sized || words->sign)
        return TYPE_ERROR;
    switch (words->base) {
    case TOK_VOID: return TYPE_VOID;
    case TOK_BOOL: return TYPE_BOOL;
    case TOK_HALF: return TYPE_HALF;
    case TOK_FLOAT: return TYPE_FLOAT;
    default: return TYPE_DOUBLE;
    }
}

static Type *apply_access(Clc *c, SourceLoc loc, Type *type, ArgAccess access)
{
    if (type->kind == TYPE_IMAGE) {
        if (access == ACCESS_READ_WRITE && c->language < 200)
            clc_error(c, loc, "access qualifier 'read_write' requires OpenCL C 2.0 or 3.0");
        return type_image(c, type->shape, access);
    }
    if (type->kind != TYPE_ERROR)
        clc_error(c, loc, "access qualifier can only be used for an image type");
    return type;
}

void parse_specifiers(Parser *p, Specifiers *specifiers)
{
    Clc *c = p->c;
    SourceLoc loc = specifiers->loc = p->token.loc;
    Words words = {.qualified.loc = loc};
    while (accept_specifier(p, specifiers, &words))
        continue;
    if (!has_type(&words)) {
        if (p->token.loc == loc)
            syntax_error(p, "expected a type");
        clc_warning(c, p->token.loc, "type specifier missing, defaults to 'int'");
    }
    Type *type = words.named;
    words.named = NULL;
    if (type ? has_type(&words) : (type = type_basic(c, kind_of_words(&words)))->kind == TYPE_ERROR)
        clc_error(c, loc, "invalid combination of type specifiers");
    specifiers->is_inferred = words.base == TOK_AUTO_TYPE;
    if (type->element == TYPE_DOUBLE && !c->has_double && !specifiers->is_inferred)
        clc_error(c, loc, "use of type '%s' requires cl_khr_fp64 support", type_name(c, type));
    if (words.access)
        type = apply_access(c, loc, type, words.access);
    specifiers->type = apply_qualifiers(c, type, &words.qualified);
}

/* Declarators */

/* Where a pointer points if its type does not say. */
static Type *in_default_space(Clc *c, Type *pointee)
{
    if (pointee->qualifiers & QUALIFIER_SPACE || !c->has_generic_space)
        return pointee;
    return type_in_space(c, pointee, SPACE_GENERIC);
}

static Variable *parse_parameter(Parser *p)
{
    Clc *c = p->c;
    Specifiers specifiers = {0};
    Declarator declarator;
    parse_specifiers(p, &specifiers);
    parse_declarator(p, &specifiers, &declarator);
    Type *type = declarator.type;
    SourceLoc loc = declarator.loc;
    if (type->kind == TYPE_ARRAY)
        type = type_pointer(c, in_default_space(c, type->base));
    if (specifiers.storage)
        clc_error(c, specifiers.loc, "invalid storage class specifier in function declarator");
    if (type->kind == TYPE_FUNCTION)
        clc_error(c, loc, "pointers to functions are not allowed");
    else if (type->space != SPACE_PRIVATE && type->kind != TYPE_IMAGE && type->kind != TYPE_ERROR)
        clc_error(c, loc, "parameter may not be qualified with an address space");
    else if (type->element == TYPE_HALF && !c->has_half)
        clc_error(c, loc, "declaring a parameter of type '%s' requires cl_khr_fp16",
                  type_name(c, type));

    Variable *param = NEW(c->arena, Variable);
    *param = (Variable){declarator.name, type_in_space(c, type, SPACE_PRIVATE),
                        .spelled_type = specifiers.typedef_name, .loc = loc, .is_parameter = true};
    if (param->name) {
        const Symbol *old = param->name->symbol;
        if (old && old->scope == p->scope)
            report_redefinition(p, loc, param->name, old->loc);
        declare_symbol(p, SYMBOL_VARIABLE, param->name, loc)->variable = param;
    }
    return param;
}

/* After "(": ["void" | parameter ("," parameter)* ["," "..."]] ")" */
static Derivation parse_parameters(Parser *p)
{
    Clc *c = p->c;
    Derivation function = {TYPE_FUNCTION, .loc = p->previous.loc};
    uint32_t first = p->params.len;
    enter_scope(p);
    if (p->token.kind != TOK_RPAREN) {
        do {
            if ((function.is_variadic = accept(p, TOK_ELLIPSIS)))
                break;
            Variable *param = parse_parameter(p);
            if (param->type->kind != TYPE_VOID)
                VEC_PUSH(c->arena, p->params, param);
            else if (param->name || p->params.len > first || p->token.kind != TOK_RPAREN)
                clc_error(c, param->loc,
                          "'void' must be the first and only parameter, and have no name");
            if (p->params.len - first > MAX_PARAMS)
                clc_fatal(c, param->loc, "function has more than %d parameters", MAX_PARAMS);
        } while (accept(p, TOK_COMMA));
    }
    leave_scope(p);
    expect(p, TOK_RPAREN);
    function.length = p->params.len - first;
    function.params =
        arena_copy(c->arena, p->params.data + first, function.length * sizeof(Variable *));
    p->params.len = first;
    return function;
}

/* After "[": ("static" | qualifier)* [constant] "]" */
static Derivation parse_array_length(Parser *p)
{
    Derivation array = {TYPE_ARRAY, .loc = p->token.loc, .length = UNKNOWN_LENGTH};
    while (accept(p, TOK_STATIC) || accept_qualifier(p, &array))
        continue;
    if (p->token.kind != TOK_RBRACKET) {
        Expr *e = expr_value(p->c, parse_assignment(p));
        int64_t length = 1;
        if (!expr_integer(e, &length) && e->kind != EXPR_ERROR)
            clc_error(p->c, array.loc,
                      kind_is_integer(e->type->kind)
                          ? "variable length arrays are not supported in OpenCL"
                          : "size of array has non-integer type");
        if (length < 0)
            clc_error(p->c, array.loc, "array has a negative size");
        array.length = (uint32_t)MIN(MAX(length, 0), INT32_MAX);
    }
    expect(p, TOK_RBRACKET);
    return array;
}

/* declarator: ("*" qualifier*)* [name | "(" declarator ")"] ("[" ... "]" | "(" ... ")")*
 * Pushes the derivations from the name outwards. */
static void parse_derivations(Parser *p, Declarator *declarator)
{
    enter_nesting(p);
    parse_attributes(p, &declarator->attributes);
    if (accept(p, TOK_STAR)) {
        Derivation pointer = {TYPE_POINTER, .loc = p->previous.loc};
        do
            parse_attributes(p, &declarator->attributes);
        while (accept_qualifier(p, &pointer));
        parse_derivations(p, declarator);
        VEC_PUSH(p->c->arena, p->derivations, pointer);
        leave_nesting(p);
        return;
    }
    declarator->loc = p->token.loc;
    if (p->token.kind == TOK_CARET) {
        syntax_error(p, "blocks are not supported");
    } else if (accept(p, TOK_IDENT)) {
        declarator->name = p->previous.ident;
    } else if (p->token.kind == TOK_LPAREN && parser_peek(p)->kind != TOK_RPAREN &&
               !starts_declaration(parser_peek(p))) {
        advance(p);
        parse_derivations(p, declarator);
        expect(p, TOK_RPAREN);
    }
    while (accept(p, TOK_LBRACKET) || accept(p, TOK_LPAREN))
        VEC_PUSH(p->c->arena, p->derivations,
                 p->previous.kind == TOK_LPAREN ? parse_parameters(p) : parse_array_length(p));
    leave_nesting(p);
}

/* What is wrong with deriving from this type, or NULL. */
static const char *derivation_fault(Clc *c, const Type *type, const Derivation *step)
{
    bool is_handle = type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER;
    if (type->depth >= MAX_NESTING)
        return arena_printf(c->arena, "type is nested more than %d deep", MAX_NESTING);
    if (step->kind == TYPE_POINTER)
        return type->kind == TYPE_FUNCTION ? "pointers to functions are not allowed"
               : is_handle                 ? "pointer to an image or a sampler is invalid in OpenCL"
                                           : NULL;
    if (step->kind == TYPE_FUNCTION)
        return type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION
                   ? "function cannot return an array or a function"
                   : NULL;
    if (is_handle)
        return "array of images or samplers is invalid in OpenCL";
    if (!type_is_complete(type))
        return "array has incomplete element type";
    bool is_too_large =
        step->length != UNKNOWN_LENGTH && (uint64_t)step->length * type->size > MAX_OBJECT_BYTES;
    return is_too_large ? arena_printf(c->arena, "array is too large: the limit is %d GiB",
                                       MAX_OBJECT_BYTES >> 30)
                        : NULL;
}

static Type *derive(Clc *c, Type *type, const Derivation *step)
{
    const char *fault = derivation_fault(c, type, step);
    if (fault) {
        clc_error(c, step->loc, "%s", fault);
        type = type_basic(c, TYPE_ERROR);
    }
    if (step->kind == TYPE_FUNCTION) {
        type = type_function(c, type, step->params, step->length);
        type->is_variadic = step->is_variadic;
        return type;
    }
    if (type->kind == TYPE_ERROR)
        return type;
    if (step->kind == TYPE_ARRAY)
        return type_array(c, type, step->length);
    return apply_qualifiers(c, type_pointer(c, in_default_space(c, type)), step);
}

static Type *apply_vector_attribute(Clc *c, Type *type, const Declarator *declarator)
{
    const Attributes *attributes = &declarator->attributes;
    if (!kind_is_arithmetic(type->kind) || type->kind == TYPE_BOOL) {
        clc_error(c, declarator->loc, "invalid vector element type '%s'", type_name(c, type));
        return type;
    }
    uint32_t lanes =
        attributes->vector_lanes ? attributes->vector_lanes : attributes->vector_bytes / type->size;
    if (lanes > MAX_LANES || (lanes != 3 && !is_pow2(lanes))) {
        clc_error(c, declarator->loc, "a vector may have 2, 3, 4, 8 or 16 components");
        return type;
    }
    return apply_qualifiers(c, type_vector(c, type->kind, lanes),
                            &(Derivation){.qualifiers = type->qualifiers, .space = type->space});
}

void parse_declarator(Parser *p, const Specifiers *specifiers, Declarator *declarator)
{
    *declarator = (Declarator){.attributes = specifiers->attributes};
    uint32_t first = p->derivations.len;
    parse_derivations(p, declarator);
    parse_attributes(p, &declarator->attributes);
    Type *type = specifiers->type;
    if (declarator->attributes.vector_lanes || declarator->attributes.vector_bytes)
        type = apply_vector_attribute(p->c, type, declarator);
    while (p->derivations.len > first)
        type = derive(p->c, type, &VEC_POP(p->derivations));
    declarator->type = type;
}

Type *parse_type_name(Parser *p)
{
    Specifiers specifiers = {0};
    Declarator declarator;
    enter_nesting(p);
    parse_specifiers(p, &specifiers);
    parse_declarator(p, &specifiers, &declarator);
    leave_nesting(p);
    if (declarator.name || specifiers.storage || specifiers.is_inferred)
        clc_error(p->c, declarator.name ? declarator.loc : specifiers.loc,
                  "expected a type name alone");
    return declarator.type;
}
