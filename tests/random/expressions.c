/* Random types, constants, places and expressions. */
#include <math.h>
#include <stdlib.h>

#include "random/generator.h"

enum { MAX_TRIES = 40, MAX_SIZE_ARGS = 16 };

uint64_t random_word(Generator *g)
{
    uint64_t x = g->state += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

/* Nodes */

Node *add_kid(Node *node, Node *kid)
{
    if (kid)
        node->kids[node->num_kids++] = kid;
    return node;
}

Node *new_node(Generator *g, NodeKind kind, const Type *type, uint64_t value, Node *x, Node *y)
{
    if (g->p->num_nodes == MAX_NODES)
        abort();
    Node *node = &g->p->nodes[g->p->num_nodes++];
    *node = (Node){kind, type, value, .space = x ? x->space : SPACE_PRIVATE};
    return add_kid(add_kid(node, x), y);
}

Node *var_node(Generator *g, const Var *var)
{
    Node *node = new_node(g, N_VAR, var->type, (uint64_t)(var - g->p->vars), NULL, NULL);
    node->space = var->space;
    return node;
}

static uint8_t *new_constant(Generator *g, const Type *type, Node **node)
{
    uint8_t *bytes = g->p->bytes + g->p->num_bytes;
    if ((g->p->num_bytes += type->size) > sizeof g->p->bytes)
        abort();
    *node = new_node(g, N_CONST, type, 0, NULL, NULL);
    (*node)->bytes = memset(bytes, 0, type->size);
    return bytes;
}

Node *integer(Generator *g, const Type *type, int64_t value)
{
    Node *node;
    uint8_t *bytes = new_constant(g, type, &node);
    for (unsigned i = 0; i < type->count; i++)
        set_lane(type, bytes, i, (uint64_t)value);
    return node;
}

static const Type *truth_type(Generator *g, const Type *compared)
{
    Kind kind = compared->count == 1 ? INT : (Kind)(2 * log2_u64(lane_bytes(compared)));
    return number_type(g->p, kind, compared->count);
}

Node *operation(Generator *g, Operator op, Node *x, Node *y)
{
    const Type *type = operators[op].domain == COMPARES ? truth_type(g, x->type) : x->type;
    return new_node(g, N_OPERATE, type, op, x, y ? converted(g, x->type, y) : NULL);
}

Node *operation_by(Generator *g, Operator op, Node *x, int64_t y)
{
    return operation(g, op, x, integer(g, x->type, y));
}

static Node *swizzled(Generator *g, Node *x, unsigned lanes)
{
    unsigned count = x->type->count, first = below(g, count), step = chance(g, 50) ? 1 : count - 1;
    uint64_t picks = 0;
    for (unsigned i = 0; i < lanes; i++)
        picks |= (uint64_t)((first + i * step) % count) << 4 * i;
    return new_node(g, N_SWIZZLE, number_type(g->p, x->type->kind, lanes), picks, x, NULL);
}

Node *converted(Generator *g, const Type *type, Node *x)
{
    if (x->type->count > 1 && x->type->count != type->count)
        x = swizzled(g, x, type->count);
    if (x->type->kind != type->kind)
        x = new_node(g, N_CONVERT, number_type(g->p, type->kind, x->type->count), 0, x, NULL);
    return x->type == type ? x : new_node(g, N_LIST, type, 0, x, NULL);
}

Node *element_of(Generator *g, Node *array, Node *index)
{
    Node *node = new_node(g, N_INDEX, array->type->element, 0, array, index);
    node->space = array->type->kind == POINTER ? array->type->space : array->space;
    return node;
}

Node *part_of(Generator *g, Node *whole, unsigned i)
{
    if (whole->type->kind == ARRAY || whole->type->kind == POINTER)
        return element_of(g, whole, integer(g, number_type(g->p, INT, 1), i));
    return new_node(g, is_number(whole->type) ? N_SWIZZLE : N_FIELD, part_type(whole->type, i), i,
                    whole, NULL);
}

Node *address_node(Generator *g, Node *place, AddressSpace space)
{
    return new_node(g, N_ADDRESS, pointer_type(g->p, place->type, space), 0, place, NULL);
}

Node *query(Generator *g, const Type *type, Query which, unsigned dimension)
{
    if (g->ignores_groups && which != GLOBAL_OFFSET)
        which = which <= LOCAL_ID ? GLOBAL_ID : GLOBAL_SIZE;
    return new_node(g, N_QUERY, type, 3 * which + dimension, NULL, NULL);
}

/* Types and constants */

static Kind random_kind(Generator *g, Kind last)
{
    for (;;) {
        Kind kind = (Kind)below(g, last + 1);
        if (g->kinds >> kind & 1)
            return kind;
    }
}

const Type *random_number_type(Generator *g)
{
    Kind kind = random_kind(g, DOUBLE);
    return number_type(g->p, kind,
                       chance(g, g->vectors) ? ONE_OF(g, 2, 2, 3, 3, 4, 4, 4, 8, 16) : 1);
}

/* Never an array. */
const Type *random_type(Generator *g, unsigned depth)
{
    if (!depth || !chance(g, g->structs))
        return random_number_type(g);
    const Type *fields[MAX_FIELDS], *old = &g->p->types[below(g, g->p->num_types)];
    if (old->kind == STRUCT)
        return old;
    for (unsigned i = 0; i < MAX_FIELDS; i++) {
        fields[i] = random_type(g, depth - 1);
        if (chance(g, 25))
            fields[i] = array_type(g->p, fields[i], 1 + below(g, 5));
    }
    return struct_type(g->p, fields, 1 + below(g, MAX_FIELDS));
}

static uint64_t random_lane(Generator *g, const Type *type)
{
    static const long double specials[] = {0, -0.0L, 1, -1, 0.5L, 2, INFINITY, -INFINITY, NAN};
    uint64_t bits = random_word(g);
    unsigned choice = below(g, 10);
    if (!is_integer(type)) {
        long double fraction = (long double)(int64_t)bits * 0x1p-63L;
        return float_lane(type, choice == 0 ? specials[bits % COUNT_OF(specials)]
                                : choice < 5 || g->p->contracts
                                    ? roundl(fraction * 64) / 4
                                    : ldexpl(fraction, (int)below(g, choice < 9 ? 12 : 68)));
    }
    if (choice < 4)
        return bits % (choice ? 9 : 70);
    uint64_t near_power = (UINT64_C(1) << bits % (8 * lane_bytes(type))) + below(g, 3) - 1;
    return choice == 4 ? -(bits % 9) : choice == 5 ? near_power : choice == 6 ? -near_power : bits;
}

static void fill(Generator *g, const Type *type, uint8_t *bytes)
{
    for (unsigned i = 0; i < type->count; i++)
        if (is_number(type))
            set_lane(type, bytes, i, random_lane(g, type));
        else
            fill(g, part_type(type, i), bytes + part_offset(type, i));
}

Node *random_constant(Generator *g, const Type *type)
{
    Node *node;
    fill(g, type, new_constant(g, type, &node));
    return node;
}

Node *random_size(Generator *g, const Type *type, unsigned value)
{
    if (g->frame.func || g->num_sizes == MAX_SIZE_ARGS || chance(g, 60))
        return integer(g, type, value);
    g->num_sizes++;
    Var *var = &g->p->vars[g->p->num_vars++];
    *var = (Var){number_type(g->p, ONE_OF(g, INT, INT, UINT), 1), .is_param = true,
                 .is_read_only = true, .is_uniform = true};
    var->init = integer(g, var->type, value);
    return converted(g, type, var_node(g, var));
}

/* Places */

const Var *random_var(Generator *g, bool writes)
{
    for (unsigned tries = 0; g->p->num_vars && tries < 4 * MAX_TRIES; tries++) {
        const Var *var = &g->p->vars[below(g, g->p->num_vars)];
        bool is_constant =
            var->is_read_only || var->type->space == SPACE_CONSTANT ||
            (var->type->kind == ARRAY && var->type->element->space == SPACE_CONSTANT);
        if ((var->func == g->frame.func || var->func < 0) && !var->update &&
            !(writes && is_constant) && (var->is_uniform || !g->wants_uniform))
            return var;
    }
    return NULL;
}

static Node *loop_counter(Generator *g)
{
    for (const Open *open = g->frame.open; open; open = open->outer)
        if (open->kind == N_LOOP && chance(g, 70))
            return var_node(g, &g->p->vars[open->counter->value]);
    return NULL;
}

static Node *small_index(Generator *g, unsigned limit, unsigned depth)
{
    Node *counter = loop_counter(g);
    if (counter && chance(g, 60))
        return g->shift ? operation_by(g, ADD, counter, g->shift) : counter;
    if (depth && chance(g, 40))
        return random_expr(g, number_type(g->p, random_kind(g, ULONG), 1), depth - 1);
    return integer(g, number_type(g->p, INT, 1), (below(g, limit) + g->shift) % limit);
}

static Node *item_index(Generator *g, AddressSpace space)
{
    Node *index = space == SPACE_LOCAL ? g->frame.local_index : g->frame.global_index;
    return var_node(g, &g->p->vars[index->value]);
}

/* One of the elements that no other work-item uses. */
static Node *own_index(Generator *g, const Var *var, unsigned depth)
{
    unsigned items = var->space == SPACE_LOCAL ? g->group_items : g->num_items;
    Node *index = item_index(g, var->space), *part = small_index(g, var->stride, depth);
    if (part->kind != N_CONST)
        part = operation_by(g, REM, converted(g, number_type(g->p, UINT, 1), part), var->stride);
    part = converted(g, index->type, part);
    if (var->pattern == 0)
        index = operation(g, SUB, integer(g, index->type, items - 1), index);
    if (var->pattern == 1)
        index = operation_by(g, REM, operation_by(g, MUL, index, 1009), items);
    if (var->stride == 1)
        return index;
    return var->pattern == 2 ? operation(g, ADD, operation_by(g, MUL, part, items), index)
                             : operation(g, ADD, operation_by(g, MUL, index, var->stride), part);
}

/* Any element, in the ways that kernels choose them. */
static Node *any_index(Generator *g, const Var *var, unsigned depth)
{
    if (g->wants_uniform || !g->frame.global_index || chance(g, 20))
        return small_index(g, var->type->count, depth);
    Node *index = item_index(g, chance(g, 80) ? var->space : SPACE_LOCAL);
    if (chance(g, 15))
        index = converted(g, number_type(g->p, random_kind(g, ULONG), 1), index);
    if (chance(g, 50))
        index = operation(g, MUL, index,
                          random_size(g, index->type, 1 + below(g, MAX(var->stride, 1))));
    if (chance(g, 60))
        index = operation(g, ADD, index, small_index(g, 5, depth));
    unsigned count = 1 + below(g, var->type->count);
    switch (below(g, 14)) {
    case 0:
        index = operation_by(g, GREATEST, operation_by(g, SUB, index, 2), 0);
        return operation(g, LEAST, index, random_size(g, index->type, count - 1));
    case 1: return operation_by(g, SHR, index, 1 + count % 3);
    case 2: return operation_by(g, AND, index, (int64_t)low_mask(log2_u64(count)));
    case 3: return operation_by(g, XOR, index, count % 8);
    case 4: return operation(g, SUB, integer(g, index->type, var->type->count - 1), index);
    case 5: return operation(g, REM, index, random_size(g, index->type, count));
    case 6: return operation(g, DIV, index, random_size(g, index->type, 1 + count % 40));
    case 7: return operation(g, ADD, index, random_size(g, index->type, count % 8));
    default: return index;
    }
}

Node *random_part(Generator *g, const Var *var, bool writes, unsigned depth)
{
    Node *node = var_node(g, var);
    if (var->space != SPACE_PRIVATE) {
        bool is_free = var->is_read_only || var->update ||
                       (var->space == SPACE_LOCAL && !writes && g->reads_neighbours);
        node = element_of(g, node, is_free ? any_index(g, var, depth) : own_index(g, var, depth));
    }
    while (!is_number(node->type)) {
        const Type *type = node->type;
        if (type->kind == STRUCT && writes && chance(g, 25))
            break;
        node = type->kind == STRUCT  ? part_of(g, node, below(g, type->count))
               : type->kind == ARRAY ? element_of(g, node, small_index(g, type->count, depth))
                                     : element_of(g, node, small_index(g, 2, depth));
    }
    return node;
}

/* A place of this type, on the way to a random part of a variable. */
static Node *find_place(Generator *g, const Type *type, AddressSpace space, bool is_addressed)
{
    for (unsigned tries = 0; tries < MAX_TRIES; tries++) {
        const Var *var = random_var(g, is_addressed && space != SPACE_CONSTANT);
        if (!var || (is_addressed && var->is_volatile))
            continue;
        unsigned num_nodes = g->p->num_nodes, num_sizes = g->num_sizes;
        Node *node = random_part(g, var, false, 0);
        while (node->type != type && node->num_kids)
            node = node->kids[0];
        bool fits = space == SPACE_GENERIC ? !is_addressed || node->space != SPACE_CONSTANT
                                           : node->space == space;
        if (node->type == type && fits)
            return node;
        if (g->num_sizes == num_sizes)
            g->p->num_nodes = num_nodes;
    }
    return NULL;
}

/* May give NULL. */
Node *random_pointer(Generator *g, const Type *type, unsigned depth)
{
    Node *x = chance(g, 30) ? find_place(g, type, SPACE_GENERIC, false) : NULL;
    if (!x && (x = find_place(g, type->element, type->space, true)))
        x = address_node(g, x, type->space);
    Node *y = x && depth && chance(g, 40) ? random_pointer(g, type, depth - 1) : NULL;
    return y ? add_kid(new_node(g, N_CHOOSE, type, 0, random_condition(g, 1), x), y) : x;
}

/* Expressions */

static Node *random_read(Generator *g, const Type *type, unsigned depth)
{
    const Var *var = random_var(g, false);
    for (unsigned tries = 0; var && tries < 3 && var->type != type; tries++)
        var = random_var(g, false);
    if (!var)
        return random_constant(g, type);
    Node *place = random_part(g, var, false, depth);
    bool is_element = place->kind == N_INDEX && place->kids[0]->type->kind == ARRAY;
    if (is_element && place->type->count == 1 && type->count > 1 && !var->is_volatile &&
        !(var->space == SPACE_GLOBAL && var->pattern % 2) && chance(g, 60))
        return converted(g, type,
                         new_node(g, N_VECTOR, number_type(g->p, place->type->kind, type->count), 0,
                                  address_node(g, place, place->space), NULL));
    if (!is_element || !chance(g, 10))
        return converted(g, type, place);
    /* The lanes that would leave the array do not read. */
    Node *index = converted(g, number_type(g->p, ULONG, 1), place->kids[1]);
    Node *is_inside = operation_by(g, LT, index, place->kids[0]->type->count);
    Node *choice = new_node(g, N_CHOOSE, type, 0, is_inside, converted(g, type, place));
    return add_kid(choice, random_constant(g, type));
}

static Node *random_leaf(Generator *g, const Type *type, unsigned depth)
{
    if (chance(g, 18))
        return random_constant(g, type);
    if (!chance(g, 6))
        return random_read(g, type, depth);
    Query which = g->wants_uniform ? GROUP_ID + below(g, NUM_ID_QUERIES - GROUP_ID) : below(g, 3);
    unsigned dimension = below(g, chance(g, 90) ? g->p->range.dimensions : 3);
    const Type *cast = number_type(g->p, ONE_OF(g, INT, UINT, ULONG), 1);
    return converted(g, type, query(g, cast, which, dimension));
}

static Node *random_comparison(Generator *g, const Type *type, unsigned depth)
{
    Node *x = random_expr(g, type, depth), *y = random_expr(g, type, depth / 2);
    return operation(g, LT + below(g, NE - LT + 1), x, y);
}

Node *random_guard(Generator *g)
{
    unsigned d = below(g, g->p->range.dimensions), most = g->num_items;
    Node *x = item_index(g, SPACE_GLOBAL);
    if (chance(g, 30)) {
        x = item_index(g, SPACE_LOCAL);
        most = g->group_items;
    } else if (chance(g, 40)) {
        x = query(g, x->type, GLOBAL_ID, d);
        most = (unsigned)(g->p->range.offset[d] + g->p->range.global[d]);
        most = MIN(MAX(most, 1), UINT32_MAX - 1); /* the end of the range may have wrapped */
    }
    x = chance(g, 20) ? operation_by(g, SUB, x, 1) : x;
    Node *bound = random_size(g, x->type, most - below(g, chance(g, 50) ? most + 1 : MIN(most, 4)));
    return operation(g, ONE_OF(g, LT, LT, LT, LE, GE, GT, EQ, NE), x, bound);
}

Node *random_condition(Generator *g, unsigned depth)
{
    const Type *type = number_type(g->p, random_kind(g, DOUBLE), 1);
    Node *x;
    switch (below(g, 8)) {
    case 0:
        if (!depth)
            break;
        x = random_condition(g, depth - 1);
        x = new_node(g, N_LOGIC, x->type, chance(g, 50), x, NULL);
        return add_kid(x, random_condition(g, depth - 1));
    case 1:
        if (g->wants_uniform || !g->frame.global_index)
            break;
        return random_guard(g);
    case 2:
        if (!(x = loop_counter(g)))
            break;
        type = x->type;
        x = operation(g, ONE_OF(g, LT, GE, EQ, NE), x, NULL);
        return add_kid(x, integer(g, type, below(g, 4)));
    case 3:
    case 4:
        x = random_expr(g, number_type(g->p, random_kind(g, ULONG), 1), depth);
        x = operation_by(g, AND, x, ONE_OF(g, 1, 2, 3, 4, 7));
        return operation_by(g, ONE_OF(g, EQ, NE), x, 0);
    }
    return random_comparison(g, type, depth);
}

static Node *random_operation(Generator *g, const Type *type, unsigned depth)
{
    bool is_rare = chance(g, g->rare_operators);
    Operator op = is_integer(type) ? below(g, is_rare ? FADD : DIV)
                                   : FADD + below(g, (is_rare ? LT : FDIV) - FADD);
    Node *node = new_node(g, N_OPERATE, type, op, random_expr(g, type, depth - 1), NULL);
    while (node->num_kids < operators[op].arity)
        add_kid(node,
                chance(g, 25) ? random_constant(g, type) : random_expr(g, type, below(g, depth)));
    return node;
}

static Node *random_list(Generator *g, const Type *type, unsigned depth)
{
    Node *node = new_node(g, N_LIST, type, 0, NULL, NULL);
    unsigned count = is_number(type) || chance(g, 70) ? type->count : 1 + below(g, type->count);
    for (unsigned i = 0; i < MIN(count, MAX_KIDS); i++)
        add_kid(node, random_expr(g, part_type(type, i), depth / 2));
    return node;
}

static Node *random_choice(Generator *g, const Type *type, unsigned depth)
{
    bool is_by_lane = is_number(type) && type->count > 1 && chance(g, 60);
    Node *condition =
        is_by_lane ? random_comparison(g, type, depth - 1) : random_condition(g, depth - 1);
    Node *node = new_node(g, N_CHOOSE, type, 0, condition, random_expr(g, type, depth - 1));
    return add_kid(node, random_expr(g, type, below(g, depth)));
}

static Node *random_conversion(Generator *g, const Type *type, unsigned depth)
{
    const Type *from = number_type(g->p, random_kind(g, DOUBLE), type->count);
    unsigned lanes = type->size / lane_bytes(from);
    if (type->count != 3 && lanes >= 1 && lanes <= 16 && chance(g, 25))
        return new_node(g, N_RETYPE, type, 0,
                        random_expr(g, number_type(g->p, from->kind, lanes), depth - 1), NULL);
    Node *x = random_expr(g, from, depth - 1);
    return new_node(g, N_CONVERT, type, is_integer(type) && chance(g, 20), x, NULL);
}

/* What optimisers look for, and near misses. */
static Node *random_idiom(Generator *g, const Type *type, unsigned depth)
{
    Node *x = random_expr(g, type, depth - 1), *y = random_expr(g, type, 0), *z;
    unsigned choice = below(g, 6), width = 8 * lane_bytes(type);
    Operator order = LT + below(g, GE - LT + 1);
    if (choice < 2) {
        y = choice ? y : integer(g, type, 0);
        z = operation(g, order, x, y);
        y = choice ? y : operation(g, is_integer(type) ? NEG : FNEG, x, NULL);
        bool swaps = chance(g, 50);
        return add_kid(new_node(g, N_CHOOSE, type, 0, z, swaps ? y : x), swaps ? x : y);
    }
    if (choice == 2) {
        Kind wider = is_integer(type) ? MIN(type->kind + 2, LONG + type->kind % 2) : DOUBLE;
        z = converted(g, number_type(g->p, wider, type->count), x);
        z = operation(g, is_integer(type) ? ONE_OF(g, ADD, MUL) : ONE_OF(g, FADD, FMUL, FDIV), z,
                      y);
        return converted(g, type,
                         is_integer(type) ? operation_by(g, SHR, z, ONE_OF(g, 1, width)) : z);
    }
    if (!is_integer(type) && choice == 3) {
        z = converted(g, type, integer(g, number_type(g->p, INT, 1), 1));
        return operation(g, FMIN, operation(g, FMAX, x, integer(g, type, 0)), z);
    }
    if (!is_integer(type)) {
        x = operation(g, FMUL, x, y);
        y = random_expr(g, type, depth - 1);
        return operation(g, ONE_OF(g, FADD, FSUB), choice == 4 ? x : y, choice == 4 ? y : x);
    }
    y = chance(g, 60) ? integer(g, type, ONE_OF(g, 1, 7, 8, width / 2, width - 8)) : y;
    z = operation(g, SUB, integer(g, type, ONE_OF(g, width, width, width, 0, width - 1)), y);
    z = operation(g, SHR, choice == 3 ? random_expr(g, type, 0) : x, z);
    return operation(g, ONE_OF(g, OR, OR, XOR, ADD), operation(g, SHL, x, y), z);
}

static Node *random_aggregate(Generator *g, const Type *type, unsigned depth)
{
    if (type->kind == STRUCT && depth && chance(g, 15))
        return random_choice(g, type, depth);
    Node *place =
        type->kind == STRUCT && chance(g, 70) ? find_place(g, type, SPACE_GENERIC, false) : NULL;
    return place ? place : chance(g, 40) ? random_constant(g, type) : random_list(g, type, depth);
}

Node *random_expr(Generator *g, const Type *type, unsigned depth)
{
    if (!is_number(type))
        return random_aggregate(g, type, depth);
    if (!depth || chance(g, 12) || g->p->num_nodes > MAX_NODES / 4)
        return random_leaf(g, type, depth);
    Node **recent = &g->frame.recent[below(g, COUNT_OF(g->frame.recent))];
    unsigned choice = below(g, 20);
    if (choice < 2 && *recent && !g->wants_uniform)
        return converted(g, type, *recent);
    if (choice == 2 && type->count > 1)
        return random_list(g, type, depth);
    if (choice == 3)
        return converted(g, type,
                         type->count > 1 ? random_comparison(g, type, depth - 1)
                                         : random_condition(g, depth - 1));
    Node *node = choice == 4 || choice == 5   ? random_choice(g, type, depth)
                 : choice == 8 || choice == 9 ? random_idiom(g, type, depth)
                 : choice == 6 || choice == 7 ? random_conversion(g, type, depth)
                                              : random_operation(g, type, depth);
    if (choice > 16 && depth <= 2)
        *recent = node;
    return node;
}
