/* Lowers the reading and writing of objects. */
#include "clc/irgen.h"

uint32_t irgen_new_vars(IrGen *g, unsigned count)
{
    return (g->b->fn->num_vars += count) - count;
}

void irgen_set_vars(IrGen *g, uint32_t first, const Type *type, const Value *values)
{
    for (unsigned i = 0; i < type->lanes; i++)
        ir_set(g->b, first + i, values[i]);
}

void irgen_get_vars(IrGen *g, uint32_t first, const Type *type, Value *out)
{
    for (unsigned i = 0; i < type->lanes; i++)
        out[i] = ir_leaf(g->b, IR_GET, type->ir, first + i);
}

static uint32_t new_slot(IrGen *g, const Type *type, const Ident *name)
{
    const char *text = name ? arena_strdup(&g->c->job->arena, name->name) : "";
    return ir_add_slot(g->module, g->b->fn, (IrSlot){MAX(type->size, 1), type->align, text});
}

Value irgen_temporary(IrGen *g, const Type *type)
{
    Value address = ir_leaf(g->b, IR_SLOT, IR_PTR_PRIVATE, new_slot(g, type->plain, NULL));
    ir_emit(g->b, (IrInst){IR_FORGET}, &address, 1);
    return address;
}

static unsigned access_flags(const Type *type)
{
    return type->qualifiers & QUALIFIER_VOLATILE ? IR_VOLATILE : 0;
}

void irgen_load(IrGen *g, const Type *type, Value address, Value *out)
{
    bool is_bool = type->kind == TYPE_BOOL;
    ir_load(g->b, is_bool ? IR_I8 : type->ir, address, ir_access(type->lanes, type->align),
            access_flags(type), out);
    if (is_bool)
        out[0] = ir_binary_imm(g->b, IR_INE, out[0], 0);
}

void irgen_store(IrGen *g, const Type *type, Value address, const Value *values)
{
    Value byte = type->kind == TYPE_BOOL ? ir_convert(g->b, IR_ZEXT, IR_I8, values[0]) : NO_VALUE;
    ir_store(g->b, address, byte ? &byte : values, ir_access(type->lanes, type->align),
             access_flags(type));
}

void irgen_copy(IrGen *g, Value to, Value from, uint32_t size, uint32_t align, unsigned flags)
{
    if (size)
        ir_emit(g->b, (IrInst){IR_COPY, .flags = (uint16_t)flags, .imm = ir_access(1, align)},
                (Value[]){to, from, ir_const(g->b, IR_I32, size)}, 3);
}

Value irgen_offset(IrGen *g, Value address, uint32_t offset)
{
    return offset ? ir_binary_imm(g->b, IR_PTR_ADD, address, offset) : address;
}

/* Gathers neighbouring members into one copy. */
typedef struct MemberCopy {
    Value to, from;
    uint32_t start, end;
    uint32_t budget; /* of members to look at */
} MemberCopy;

static void add_member_bytes(IrGen *g, MemberCopy *copy, uint32_t offset, uint32_t size)
{
    if (offset != copy->end) {
        irgen_copy(g, irgen_offset(g, copy->to, copy->start),
                   irgen_offset(g, copy->from, copy->start), copy->end - copy->start, 1,
                   IR_NO_PADDING);
        copy->start = offset;
    }
    copy->end = offset + size;
}

/* Any byte of a union may be unused. */
static void add_members(IrGen *g, MemberCopy *copy, const Type *type, uint32_t offset)
{
    copy->budget--;
    if (type->kind == TYPE_RECORD) {
        const Record *record = type->record;
        for (uint32_t i = 0; !record->is_union && i < record->num_members && copy->budget; i++)
            add_members(g, copy, record->members[i].type, offset + record->members[i].offset);
    } else if (type->kind == TYPE_ARRAY) {
        for (uint32_t at = 0; at < type->size && copy->budget; at += type->base->size)
            add_members(g, copy, type->base, offset + at);
    } else {
        add_member_bytes(g, copy, offset, type->lanes == 3 ? type->size / 4 * 3 : type->size);
    }
}

void irgen_copy_members(IrGen *g, Value to, Value from, const Type *type)
{
    enum { MAX_MEMBERS = 4096 };
    MemberCopy copy = {to, from, .budget = MAX_MEMBERS};
    add_members(g, &copy, type, 0);
    add_member_bytes(g, &copy, UINT32_MAX, 0);
}

static Value variable_address(IrGen *g, Variable *variable)
{
    if (variable->is_static)
        return ir_leaf(g->b, IR_GLOBAL, ir_pointer_type(variable->type->space),
                       irgen_global_index(g, variable));
    if (!variable->place)
        variable->place = 1 + new_slot(g, variable->type, variable->name);
    return ir_leaf(g->b, IR_SLOT, IR_PTR_PRIVATE, variable->place - 1);
}

Value irgen_address(IrGen *g, const Expr *e)
{
    switch (e->kind) {
    case EXPR_LITERAL:
        if (!e->variable->is_static)
            irgen_declare(g, e->variable);
        return variable_address(g, e->variable);
    case EXPR_VARIABLE:
        if (e->variable->is_parameter && e->variable->type->kind == TYPE_RECORD)
            return e->variable->place;
        return variable_address(g, e->variable);
    case EXPR_DEREF: return irgen_offset(g, irgen_scalar(g, e->left), e->offset);
    case EXPR_MEMBER: return irgen_offset(g, irgen_address(g, e->left), e->offset);
    default: return irgen_scalar(g, e);
    }
}

static Place whole_place(const Type *type, Value address, uint32_t first_var)
{
    return (Place){type,     address,     first_var,
                   NO_VALUE, type->lanes, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
}

Place irgen_variable_place(IrGen *g, Variable *variable)
{
    if (variable_is_in_memory(variable))
        return whole_place(variable->type, variable_address(g, variable), 0);
    if (!variable->place)
        variable->place = 1 + irgen_new_vars(g, variable->type->lanes);
    return whole_place(variable->type, NO_VALUE, variable->place - 1);
}

static Type *lanes_type(IrGen *g, const Place *place, unsigned count, uint32_t offset)
{
    const Type *whole = place->type;
    uint32_t known_bits = whole->align | offset;
    Type *type = type_qualified(g->c, type_vector(g->c, whole->element, count),
                                whole->qualifiers & QUALIFIER_VOLATILE);
    return type_aligned(g->c, type, known_bits & -known_bits);
}

static Place element_place(IrGen *g, const Expr *e)
{
    Place place = irgen_place(g, e->left);
    Value index = irgen_scalar(g, e->right);
    if (!place.address || e->left->kind == EXPR_SWIZZLE) {
        place.index = index;
        return place;
    }
    uint32_t size = e->type->size;
    Value offset = ir_binary_imm(g->b, IR_IMUL, index, size);
    return whole_place(lanes_type(g, &place, 1, size),
                       ir_binary(g->b, IR_PTR_ADD, place.address, offset), 0);
}

Place irgen_place(IrGen *g, const Expr *e)
{
    if (e->kind == EXPR_ELEMENT)
        return element_place(g, e);
    if (e->kind == EXPR_SWIZZLE) {
        Place whole = irgen_place(g, e->left), part = whole;
        part.count = e->type->lanes;
        for (unsigned i = 0; i < part.count; i++) {
            unsigned lane = swizzle_lane(e->swizzle, i);
            part.lanes[i] = lane < whole.count ? whole.lanes[lane] : MAX_LANES;
        }
        return part;
    }
    if ((e->kind != EXPR_VARIABLE && e->kind != EXPR_LITERAL) || variable_is_in_memory(e->variable))
        return whole_place(e->type, irgen_address(g, e), 0);
    if (e->kind == EXPR_LITERAL)
        irgen_declare(g, e->variable);
    return irgen_variable_place(g, e->variable);
}

Value irgen_choose(IrGen *g, const Value *values, unsigned count, Value index)
{
    Value chosen = values[0];
    for (unsigned i = 1; i < count; i++)
        chosen =
            ir_ternary(g->b, IR_SELECT, ir_binary_imm(g->b, IR_IEQ, index, i), values[i], chosen);
    return chosen;
}

/* How many lanes from position `start` on are neighbours in memory; a length that a vector has. */
static unsigned run_length(const Place *place, unsigned start)
{
    unsigned length = 1;
    while (start + length < place->count &&
           place->lanes[start + length] == place->lanes[start] + length &&
           place->lanes[start + length] != MAX_LANES)
        length++;
    return length <= 4 ? length : 1u << log2_u64(length);
}

/* Loads or stores just the chosen lanes, for the others may be another work-item's. */
static void access_lanes(IrGen *g, const Place *place, const Value *stored, Value *loaded)
{
    for (unsigned i = 0, length; i < place->count; i += length) {
        length = run_length(place, i);
        if (place->lanes[i] == MAX_LANES)
            continue;
        uint32_t offset = place->lanes[i] *
                          (place->type->size / (place->type->lanes == 3 ? 4 : place->type->lanes));
        const Type *type =
            length == place->type->lanes ? place->type : lanes_type(g, place, length, offset);
        Value address = irgen_offset(g, place->address, offset);
        if (stored)
            irgen_store(g, type, address, stored + i);
        else
            irgen_load(g, type, address, loaded + i);
    }
}

/* Lane MAX_LANES is the fourth of a 3-vector, which .hi and .odd name. */
static void read_lanes(IrGen *g, const Place *place, Value *out)
{
    if (place->address)
        access_lanes(g, place, NULL, out);
    for (unsigned i = 0; i < place->count; i++) {
        if (place->lanes[i] == MAX_LANES)
            out[i] = ir_undef(g->b, place->type->ir);
        else if (!place->address)
            out[i] = ir_leaf(g->b, IR_GET, place->type->ir, place->first_var + place->lanes[i]);
    }
}

void irgen_read(IrGen *g, const Place *place, Value *out)
{
    Value all[MAX_LANES];
    read_lanes(g, place, place->index ? all : out);
    if (place->index)
        out[0] = irgen_choose(g, all, place->count, place->index);
}

void irgen_write(IrGen *g, const Place *place, const Value *values)
{
    Value all[MAX_LANES];
    if (place->index) {
        read_lanes(g, place, all);
        for (unsigned i = 0; i < place->count; i++)
            all[i] = ir_ternary(g->b, IR_SELECT, ir_binary_imm(g->b, IR_IEQ, place->index, i),
                                values[0], all[i]);
        values = all;
    }
    if (place->address)
        access_lanes(g, place, values, NULL);
    for (unsigned i = 0; !place->address && i < place->count; i++)
        if (place->lanes[i] != MAX_LANES)
            ir_set(g->b, place->first_var + place->lanes[i], values[i]);
}
