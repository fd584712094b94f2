/* Makes, compares and names types. */
#include "clc/lexer.h"

static const struct {
    char name[10];
    uint8_t size, ir;
} basic_kinds[NUM_BASIC_TYPES] = {
    {"<error>", 4, IR_I32}, {"void", 1, IR_VOID},  {"bool", 1, IR_I1},       {"char", 1, IR_I8},
    {"uchar", 1, IR_I8},    {"short", 2, IR_I16},  {"ushort", 2, IR_I16},    {"int", 4, IR_I32},
    {"uint", 4, IR_I32},    {"long", 8, IR_I64},   {"ulong", 8, IR_I64},     {"half", 2, IR_F16},
    {"float", 4, IR_F32},   {"double", 8, IR_F64}, {"sampler_t", 4, IR_I32}, {"event_t", 4, IR_I32},
};

static const char image_names[IMAGE_3D + 1][17] = {
    "image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t",
};

static Type *fill_type(Type *type, TypeKind kind, IrType ir, uint32_t size, Type *base)
{
    *type = (Type){(uint8_t)kind, (uint8_t)kind,         ir != IR_VOID, (uint8_t)ir,
                   .size = size,  .align = MAX(size, 1), .base = base,  .plain = type};
    type->depth = base ? (uint16_t)(base->depth + 1) : 0;
    return type;
}

static Type *new_type(Clc *c, TypeKind kind, IrType ir, uint32_t size, Type *base)
{
    return fill_type(NEW_UNINIT(c->arena, Type, 1), kind, ir, size, base);
}

void types_init(Clc *c)
{
    c->basic_types = NEW_UNINIT(c->arena, Type, NUM_BASIC_TYPES);
    for (TypeKind kind = 0; kind < NUM_BASIC_TYPES; kind++)
        fill_type(&c->basic_types[kind], kind, basic_kinds[kind].ir, basic_kinds[kind].size, NULL);
}

Type *type_basic(Clc *c, TypeKind kind)
{
    return &c->basic_types[kind];
}

Type *type_size(Clc *c)
{
    return type_basic(c, c->input->target->pointer_bytes == 8 ? TYPE_ULONG : TYPE_UINT);
}

Type *type_ptrdiff(Clc *c)
{
    return type_basic(c, type_size(c)->kind - 1);
}

Type *type_vector(Clc *c, TypeKind element, unsigned lanes)
{
    Type *base = type_basic(c, element), **known = &c->vector_types[element][lanes];
    if (lanes == 1)
        return base;
    if (!*known) {
        *known = new_type(c, TYPE_VECTOR, base->ir, base->size * (lanes == 3 ? 4 : lanes), base);
        (*known)->element = (uint8_t)element;
        (*known)->lanes = (uint8_t)lanes;
    }
    return *known;
}

Type *type_image(Clc *c, ImageShape shape, ArgAccess access)
{
    Type **known = &c->image_types[shape][access];
    if (!*known) {
        *known = new_type(c, TYPE_IMAGE, IR_PTR_GLOBAL, c->input->target->pointer_bytes, NULL);
        (*known)->shape = (uint8_t)shape;
        (*known)->access = (uint8_t)access;
    }
    return *known;
}

Type *type_atomic(Clc *c, TypeKind value)
{
    Type *base = type_basic(c, value);
    if (!c->atomic_types[value])
        c->atomic_types[value] = new_type(c, TYPE_ATOMIC, base->ir, base->size, base);
    return c->atomic_types[value];
}

Type *type_pointer(Clc *c, Type *pointee)
{
    if (!(pointee->qualifiers & QUALIFIER_SPACE))
        pointee = type_in_space(c, pointee, SPACE_PRIVATE);
    if (!pointee->pointer)
        pointee->pointer = new_type(c, TYPE_POINTER, ir_pointer_type(pointee->space),
                                    c->input->target->pointer_bytes, pointee);
    return pointee->pointer;
}

Type *type_array(Clc *c, Type *element, uint32_t length)
{
    uint32_t size = length == UNKNOWN_LENGTH ? 0 : length * element->size;
    Type *type = new_type(c, TYPE_ARRAY, IR_PTR_PRIVATE, size, element);
    type->align = element->align;
    type->length = length;
    type->qualifiers = element->qualifiers;
    type->space = element->space;
    return type;
}

Type *type_function(Clc *c, Type *result, Variable **params, uint32_t count)
{
    Type *type = new_type(c, TYPE_FUNCTION, IR_VOID, 1, result);
    type->params = params;
    type->length = count;
    return type;
}

Type *type_record(Clc *c, Ident *tag, bool is_union)
{
    Type *type = new_type(c, TYPE_RECORD, IR_PTR_PRIVATE, 0, NULL);
    type->record = NEW(c->arena, Record);
    *type->record = (Record){.tag = tag, .is_union = is_union};
    return type;
}

void type_complete_record(Type *type, uint32_t size, uint32_t align)
{
    type->record->is_complete = true;
    for (Type *variant = type->plain; variant; variant = variant->next_variant) {
        variant->size = size;
        variant->align = MAX(variant->align, align);
    }
}

static Type *variant_of(Clc *c, Type *type, unsigned qualifiers, AddressSpace space, uint32_t align)
{
    Type **link = &type->plain;
    for (; *link; link = &(*link)->next_variant)
        if ((*link)->qualifiers == qualifiers && (*link)->space == space && (*link)->align == align)
            return *link;
    Type *variant = *link = arena_copy(c->arena, type, sizeof *type);
    variant->qualifiers = (uint8_t)qualifiers;
    variant->space = (uint8_t)space;
    variant->align = align;
    variant->next_variant = variant->pointer = NULL;
    /* An array's qualifiers, and any want of alignment, are those of its elements. */
    if (type->kind == TYPE_ARRAY)
        variant->base = variant_of(c, type->base, qualifiers, space, MIN(align, type->base->align));
    return variant;
}

Type *type_qualified(Clc *c, Type *type, unsigned qualifiers)
{
    if (!(qualifiers & ~type->qualifiers))
        return type;
    return variant_of(c, type, type->qualifiers | qualifiers, type->space, type->align);
}

Type *type_in_space(Clc *c, Type *type, AddressSpace space)
{
    return variant_of(c, type, type->qualifiers | QUALIFIER_SPACE, space, type->align);
}

Type *type_aligned(Clc *c, Type *type, uint32_t align)
{
    return align == type->align ? type : variant_of(c, type, type->qualifiers, type->space, align);
}

Type *type_of_comparison(Clc *c, const Type *type)
{
    if (type->kind != TYPE_VECTOR)
        return type_basic(c, TYPE_INT);
    return type_vector(c, TYPE_CHAR + 2 * log2_u64(type->base->size), type->lanes);
}

bool types_match(const Type *a, const Type *b)
{
    for (; a->plain != b->plain; a = a->base, b = b->base) {
        if (a->kind != b->kind)
            return a->kind == TYPE_ERROR || b->kind == TYPE_ERROR;
        if (a->kind == TYPE_POINTER) {
            if (a->base->qualifiers != b->base->qualifiers || a->base->space != b->base->space)
                return false;
        } else if (a->kind != TYPE_ARRAY ||
                   (a->length != b->length && a->length != UNKNOWN_LENGTH &&
                    b->length != UNKNOWN_LENGTH)) {
            return false;
        }
    }
    return true;
}

bool type_is_complete(const Type *type)
{
    switch (type->kind) {
    case TYPE_VOID:
    case TYPE_FUNCTION: return false;
    case TYPE_ARRAY: return type->length != UNKNOWN_LENGTH;
    case TYPE_RECORD: return type->record->is_complete;
    default: return true;
    }
}

/* Names */

/* A basic type's name, perhaps followed by a number of lanes. */
static Type *basic_or_vector_named(Clc *c, const char *name)
{
    for (TypeKind kind = TYPE_CHAR; kind < NUM_BASIC_TYPES; kind++) {
        const char *stem = basic_kinds[kind].name;
        if (stem[0] != name[0] || !starts_with(name, stem))
            continue;
        const char *rest = name + strlen(stem);
        unsigned lanes = !rest[0]                              ? 1
                         : !kind_is_arithmetic(kind)           ? 0
                         : !rest[1] && strchr("2348", rest[0]) ? (unsigned)(rest[0] - '0')
                         : !strcmp(rest, "16")                 ? 16
                                                               : 0;
        if (lanes)
            return type_vector(c, kind, lanes);
    }
    return NULL;
}

static Type *pointer_sized_named(Clc *c, const char *name)
{
    if (!strcmp(name, "size_t") || !strcmp(name, "uintptr_t"))
        return type_size(c);
    return !strcmp(name, "ptrdiff_t") || !strcmp(name, "intptr_t") ? type_ptrdiff(c) : NULL;
}

static Type *atomic_named(Clc *c, const char *value_name)
{
    if (!strcmp(value_name, "flag"))
        return type_atomic(c, TYPE_INT);
    Type *value = pointer_sized_named(c, value_name);
    value = value ? value : basic_or_vector_named(c, value_name);
    return value && value->kind >= TYPE_INT && value->kind <= TYPE_DOUBLE
               ? type_atomic(c, value->kind)
               : NULL;
}

Type *type_predeclared(Clc *c, const Ident *ident)
{
    const char *name = ident->name;
    if (c->language >= 200 && !strncmp(name, "atomic_", strlen("atomic_")))
        return atomic_named(c, name + strlen("atomic_"));
    if (ident_is(ident, "cl_mem_fence_flags") ||
        (c->language >= 200 && ident_is(ident, "memory_order")) || ident_is(ident, "memory_scope"))
        return type_basic(c, TYPE_UINT);
    Type *type = basic_or_vector_named(c, name);
    if (type || name[ident->length - 1] != 't')
        return type;
    for (ImageShape shape = 0; shape <= IMAGE_3D; shape++)
        if (!strcmp(name, image_names[shape]))
            return type_image(c, shape, ACCESS_READ);
    return pointer_sized_named(c, name);
}

static void append_qualifiers(Buffer *out, const Type *type)
{
    static const char spaces[][12] = {"", "__global ", "__constant ", "__local ", "__generic "};
    buffer_printf(out, "%s%s%s%s", type->qualifiers & QUALIFIER_CONST ? "const " : "",
                  type->qualifiers & QUALIFIER_VOLATILE ? "volatile " : "",
                  type->qualifiers & QUALIFIER_RESTRICT ? "restrict " : "", spaces[type->space]);
}

const char *type_specifier_name(Clc *c, const Type *type)
{
    switch (type->kind) {
    case TYPE_VECTOR:
        return arena_printf(c->arena, "%s%u", basic_kinds[type->element].name, type->lanes);
    case TYPE_ATOMIC:
        return arena_printf(c->arena, "atomic_%s", basic_kinds[type->base->kind].name);
    case TYPE_IMAGE: return image_names[type->shape];
    case TYPE_RECORD:
        if (!type->record->tag && type->record->typedef_name)
            return type->record->typedef_name->name;
        return arena_printf(c->arena, "%s %s", type->record->is_union ? "union" : "struct",
                            type->record->tag ? type->record->tag->name : "(unnamed)");
    default: return basic_kinds[type->kind].name;
    }
}

const char *type_name(Clc *c, const Type *type)
{
    static const char accesses[][14] = {"", "__read_only ", "__write_only ", "__read_write "};
    const char *declarator = "";
    for (;; type = type->base) {
        Buffer out = {.arena = c->arena};
        if (type->kind == TYPE_POINTER) {
            buffer_putc(&out, '*');
            append_qualifiers(&out, type);
            buffer_puts(&out, declarator);
        } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
            buffer_printf(&out, declarator[0] == '*' ? "(%s)" : "%s", declarator);
            if (type->kind == TYPE_FUNCTION)
                buffer_puts(&out, "()");
            else
                buffer_printf(&out, type->length == UNKNOWN_LENGTH ? "[]" : "[%u]", type->length);
        } else {
            append_qualifiers(&out, type);
            buffer_printf(&out, "%s%s%s%s", accesses[type->access], type_specifier_name(c, type),
                          declarator[0] && declarator[0] != '[' ? " " : "", declarator);
            if (out.data[out.len - 1] == ' ')
                out.data[out.len - 1] = 0;
            return out.data;
        }
        declarator = out.data;
    }
}
