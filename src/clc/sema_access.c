/* Expressions that name objects and their parts: variables, members, swizzles and elements. */
#include "clc/lexer.h"
#include "clc/sema.h"

Expr *expr_variable(Clc *c, SourceLoc loc, Variable *variable)
{
    if (variable->type->kind == TYPE_ERROR)
        return expr_invalid(c);
    Expr *e = expr_new(c, EXPR_BYTES(variable), EXPR_VARIABLE, loc, variable->type);
    e->variable = variable;
    e->is_lvalue = true;
    e->is_static_place = variable->is_static && variable->type->space != SPACE_LOCAL;
    return e;
}

Expr *expr_string_literal(Clc *c, SourceLoc loc, const char *text, uint32_t length)
{
    Type *element = type_in_space(c, type_basic(c, TYPE_CHAR), SPACE_CONSTANT);
    Variable *variable = NEW(c->arena, Variable);
    *variable = (Variable){.type = type_array(c, element, length + 1),
                           .string = text,
                           .loc = loc,
                           .is_static = true,
                           .is_string = true,
                           .is_defined = true};
    return expr_variable(c, loc, variable);
}

/* A part of `whole`, which lends it its qualifiers, its space and any want of alignment. */
static Expr *part_at(Clc *c, SourceLoc loc, Expr *whole, Type *type, uint32_t offset)
{
    const Type *outer = whole->type;
    if (type->kind == TYPE_ERROR)
        return expr_invalid(c);
    if (whole->is_lvalue && (type->space != outer->space || !(type->qualifiers & QUALIFIER_SPACE)))
        type = type_in_space(c, type, outer->space);
    type = type_qualified(c, type, outer->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE));
    uint32_t known_bits = outer->align | offset, align = known_bits & -known_bits;
    if (align < type->align)
        type = type_aligned(c, type, align);

    if (whole->kind == EXPR_MEMBER || whole->kind == EXPR_DEREF) {
        uint64_t sum = (uint64_t)whole->offset + offset;
        if (sum <= INT32_MAX) {
            whole->offset = (uint32_t)sum;
            whole->type = type;
            whole->loc = loc;
            return whole;
        }
    }
    Expr *e = expr_node(c, EXPR_MEMBER, loc, type, whole, NULL);
    e->offset = offset;
    e->is_lvalue = whole->is_lvalue;
    e->is_static_place = whole->is_static_place;
    return e;
}

int32_t record_find_member(const Record *record, const Ident *name)
{
    for (uint32_t i = 0; i < record->num_members; i++) {
        const Member *member = &record->members[i];
        if (member->name ? member->name == name
                         : record_find_member(member->type->record, name) >= 0)
            return (int32_t)i;
    }
    return -1;
}

Expr *expr_swizzle(Clc *c, SourceLoc loc, Expr *vector, uint64_t swizzle, unsigned count)
{
    Type *type = type_vector(c, vector->type->element, count);
    Expr *e = expr_node(c, EXPR_SWIZZLE, loc, type, vector, NULL);
    e->swizzle = swizzle;
    e->is_lvalue = vector->is_lvalue;
    for (unsigned i = 0, seen = 0; i < count; seen |= 1u << swizzle_lane(swizzle, i++))
        e->is_lvalue &= !(seen >> swizzle_lane(swizzle, i) & 1);
    return e;
}

/* .lo, .hi, .even and .odd take a 3-vector as a 4-vector. Returns the count, or 0. */
static unsigned half_swizzle(const Ident *name, unsigned lanes, uint64_t *swizzle)
{
    unsigned count = (lanes + 1) / 2;
    bool is_strided = ident_is(name, "even") || ident_is(name, "odd");
    if (!is_strided && !ident_is(name, "lo") && !ident_is(name, "hi"))
        return 0;
    unsigned first = name->name[0] == 'h' ? count : name->name[0] == 'o';
    for (unsigned i = 0; i < count; i++)
        *swizzle |= (uint64_t)(first + (i << is_strided)) << 4 * i;
    return count;
}

static Expr *select_components(Clc *c, SourceLoc loc, Expr *vector, const Ident *name)
{
    uint64_t swizzle = 0;
    unsigned count = half_swizzle(name, vector->type->lanes, &swizzle);
    if (count)
        return expr_swizzle(c, loc, vector, swizzle, count);

    bool is_numeric = (name->name[0] | 0x20) == 's' && name->length > 1;
    const char *letters = is_numeric ? "0123456789abcdef" : name->name[0] >= 'w' ? "xyzw" : "rgba";
    for (const char *at = name->name + is_numeric; *at; at++, count++) {
        const char *found = strchr(letters, is_numeric ? *at | 0x20 : *at);
        if (!found)
            return expr_error(c, loc, "illegal vector component name '%c'", *at);
        if (found - letters >= vector->type->lanes)
            return expr_error(c, loc, "vector component access exceeds type '%s'",
                              type_name(c, vector->type->plain));
        swizzle |= (uint64_t)(found - letters) << 4 * (count % MAX_LANES);
    }
    if (count > MAX_LANES || (count != 3 && !is_pow2(count)))
        return expr_error(
            c, loc, "vector component access has invalid length %u; it may be 1, 2, 3, 4, 8 or 16",
            count);
    return expr_swizzle(c, loc, vector, swizzle, count);
}

Expr *expr_member(Clc *c, SourceLoc loc, Expr *base, const Ident *name)
{
    const Type *type = base->type;
    if (type->kind == TYPE_VECTOR)
        return select_components(c, loc, base, name);
    if (type->kind == TYPE_ERROR)
        return base;
    if (type->kind != TYPE_RECORD)
        return expr_error(c, loc,
                          type->kind == TYPE_POINTER
                              ? "member reference type '%s' is a pointer; did you mean to use '->'?"
                              : "member reference base type '%s' is not a structure or union",
                          type_name(c, type->plain));
    if (!type->record->is_complete)
        return expr_error(c, loc, "incomplete definition of type '%s'", type_name(c, type->plain));
    int32_t index = record_find_member(type->record, name);
    if (index < 0)
        return expr_error(c, loc, "no member named '%s' in '%s'", name->name,
                          type_name(c, type->plain));
    const Member *member = &type->record->members[index];
    Expr *e = part_at(c, loc, base, member->type, member->offset);
    return member->name ? e : expr_member(c, loc, e, name);
}

Expr *expr_deref(Clc *c, SourceLoc loc, Expr *pointer)
{
    pointer = expr_value(c, pointer);
    const Type *type = pointer->type;
    if (type->kind == TYPE_ERROR || (type->kind == TYPE_POINTER && type->base->kind == TYPE_ERROR))
        return expr_invalid(c);
    if (type->kind != TYPE_POINTER)
        return expr_error(c, loc, "indirection requires pointer operand ('%s' invalid)",
                          type_name(c, type->plain));
    Expr *e = expr_node(c, EXPR_DEREF, loc, type->base, pointer, NULL);
    e->offset = 0;
    e->is_lvalue = true;
    e->is_static_place = e->is_constant;
    e->is_constant = false;
    return e;
}

static Expr *vector_element(Clc *c, SourceLoc loc, Expr *vector, Expr *index)
{
    int64_t lane;
    if (expr_integer(index, &lane) && lane >= 0 && lane < vector->type->lanes)
        return expr_swizzle(c, loc, vector, (uint64_t)lane, 1);
    Expr *e = expr_node(c, EXPR_ELEMENT, loc, vector->type->base, vector,
                        expr_convert(c, index, type_basic(c, TYPE_UINT)));
    e->is_lvalue = vector->is_lvalue;
    return e;
}

Expr *expr_subscript(Clc *c, SourceLoc loc, Expr *base, Expr *index)
{
    index = expr_value(c, index);
    if (base->kind == EXPR_ERROR || index->kind == EXPR_ERROR)
        return expr_invalid(c);
    Type *type = base->type;
    if (kind_is_integer(type->kind) && index->type->kind == TYPE_POINTER)
        return expr_subscript(c, loc, index, base);
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_POINTER && type->kind != TYPE_VECTOR)
        return expr_error(c, loc, "subscripted value is not an array, pointer, or vector");
    if (!kind_is_integer(index->type->kind))
        return expr_error(c, index->loc, "array subscript is not an integer");
    if (type->kind == TYPE_VECTOR)
        return vector_element(c, loc, base, index);

    int64_t position;
    if (expr_integer(index, &position) && position >= 0 && position <= UINT16_MAX &&
        type->base->size <= INT16_MAX && type_is_complete(type->base)) {
        expr_discard_const(c, index);
        Expr *whole = type->kind == TYPE_ARRAY ? base : expr_deref(c, loc, base);
        return part_at(c, loc, whole, type->base, (uint32_t)position * type->base->size);
    }
    return expr_deref(c, loc, expr_binary(c, loc, TOK_PLUS, base, index));
}

Expr *expr_address_as(Clc *c, SourceLoc loc, Expr *object, Type *pointer)
{
    if (object->kind == EXPR_DEREF && object->left->kind == EXPR_CONST)
        return expr_const(c, loc, pointer, object->left->bits + object->offset);
    if (object->kind == EXPR_VARIABLE || object->kind == EXPR_LITERAL)
        object->variable->needs_memory = true;
    Expr *e = expr_node(c, EXPR_ADDRESS, loc, pointer, object, NULL);
    e->is_constant = object->is_static_place;
    return e;
}

Expr *expr_address(Clc *c, SourceLoc loc, Expr *object)
{
    TypeKind kind = object->type->kind;
    if (kind == TYPE_ERROR)
        return object;
    if (object->kind == EXPR_SWIZZLE || object->kind == EXPR_ELEMENT)
        return expr_error(c, loc, "address of vector element requested");
    if (!object->is_lvalue)
        return expr_error(c, loc, "cannot take the address of an rvalue of type '%s'",
                          type_name(c, object->type));
    if (kind == TYPE_IMAGE || kind == TYPE_SAMPLER)
        return expr_error(c, loc, "invalid argument type '%s' to unary expression",
                          type_name(c, object->type->plain));
    return expr_address_as(c, loc, object, type_pointer(c, object->type));
}
