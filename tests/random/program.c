/* Types, each of which is made once, so that equal ones are the same pointer. */
#include "random/program.h"

#include <stdlib.h>

const OperatorInfo operators[NUM_OPERATORS] = {
#define OPERATOR(name, ...) {__VA_ARGS__},
#include "random/operators.def"
#undef OPERATOR
};

static Type *intern(Program *p, Type type)
{
    for (Type *old = p->types; type.kind != STRUCT && old < p->types + p->num_types; old++)
        if (old->kind == type.kind && old->count == type.count && old->space == type.space &&
            (is_number(old) || old->element == type.element))
            return old;
    if (p->num_types == MAX_TYPES)
        abort();
    p->types[p->num_types] = type;
    return &p->types[p->num_types++];
}

const Type *number_type(Program *p, Kind kind, unsigned lanes)
{
    Type *type = intern(p, (Type){kind, lanes});
    type->size = type->align = lane_bytes(type) * (lanes == 3 ? 4 : lanes);
    type->element = lanes == 1 ? type : number_type(p, kind, 1);
    return type;
}

const Type *array_type(Program *p, const Type *element, unsigned count)
{
    return intern(p, (Type){ARRAY, count, element->size * count, element->align, element});
}

const Type *pointer_type(Program *p, const Type *element, AddressSpace space)
{
    return intern(p, (Type){POINTER, 0, sizeof(Pointer), _Alignof(Pointer), element, space});
}

const Type *struct_type(Program *p, const Type *const *fields, unsigned count)
{
    Type type = {STRUCT, .align = 1};
    for (; type.count < count; type.count++) {
        const Type *field = fields[type.count];
        unsigned offset = align_up32(type.size, field->align);
        if (type.count && offset + field->size > MAX_VALUE_BYTES / 2)
            break;
        type.fields[type.count] = field;
        type.offsets[type.count] = offset;
        type.size = offset + field->size;
        type.align = MAX(type.align, field->align);
    }
    type.size = align_up32(type.size, type.align);
    return type.size <= MAX_VALUE_BYTES ? intern(p, type) : number_type(p, INT, 1);
}

bool erase_node(Node *node)
{
    const Type *type = node->type;
    Node erased = {type ? N_CONST : N_BLOCK, type};
    bool holds_pointers =
        type && (type->kind == POINTER || (type->kind == ARRAY && type->element->kind == POINTER));
    if (holds_pointers || (node->kind == erased.kind && !node->bytes && !node->num_kids))
        return false;
    *node = erased;
    return true;
}
