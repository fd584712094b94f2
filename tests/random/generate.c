/* Random statements, functions and launches. */
#include "random/generator.h"

enum { MAX_NESTING = 5, MAX_LOCAL_ARRAY_BYTES = 7 << 10, MAX_BUFFER_BYTES = 48 << 10 };

static Node *random_block(Generator *g, unsigned nesting, unsigned length);

static Node *statement(Generator *g, NodeKind kind, uint64_t value, Node *x, Node *y)
{
    return new_node(g, kind, NULL, value, x, y);
}

static Node *nothing(Generator *g)
{
    return statement(g, N_BLOCK, 0, NULL, NULL);
}

static Node *sequence(Generator *g, Node *first, Node *second)
{
    if (first->kind == N_BLOCK && first->num_kids < MAX_KIDS)
        return add_kid(first, second);
    return statement(g, N_BLOCK, 0, first, second);
}

/* A place gets nodes of its own, since a repair may turn an expression into a constant. */
static Node *again(Generator *g, const Node *var)
{
    return var_node(g, &g->p->vars[var->value]);
}

static Node *assign(Generator *g, const Node *var, Node *value)
{
    return statement(g, N_ASSIGN, 0, again(g, var), converted(g, var->type, value));
}

static Node *if_then(Generator *g, Node *condition, Node *then)
{
    return add_kid(statement(g, N_IF, 0, condition, then), nothing(g));
}

static const Type *scalar_type(Generator *g, Kind kind)
{
    return number_type(g->p, kind, 1);
}

static Node *declare(Generator *g, Var var)
{
    var.func = var.func ? var.func : g->frame.func;
    g->p->vars[g->p->num_vars] = var;
    return var_node(g, &g->p->vars[g->p->num_vars++]);
}

static Node *declare_counter(Generator *g, const Type *type, int64_t first)
{
    return declare(
        g, (Var){type, .init = integer(g, type, first), .is_read_only = true, .is_uniform = true});
}

/* Statements */

static Node *random_assignment(Generator *g, unsigned nesting)
{
    (void)nesting;
    const Var *var = random_var(g, true);
    if (!var)
        return nothing(g);
    g->wants_uniform = var->is_uniform;
    Node *place = random_part(g, var, true, 2), *pointer = place, *value = NULL;
    while (pointer->type->kind != POINTER && pointer->num_kids)
        pointer = pointer->kids[0];
    const Type *type = place->type;
    bool is_scalar = is_number(type) && type->count == 1 && !var->is_volatile;
    if (pointer->type->kind == POINTER && chance(g, 30) &&
        (value = random_pointer(g, pointer->type, 1))) {
        place = pointer;
    } else if (is_scalar && place->kind == N_INDEX && chance(g, g->vectors)) {
        type = number_type(g->p, type->kind, ONE_OF(g, 2, 3, 4, 8));
        place = new_node(g, N_VECTOR, type, 0, address_node(g, place, place->space), NULL);
    } else if (is_scalar && is_integer(type) && chance(g, g->pointers / 3)) {
        const Type *bytes = pointer_type(g->p, scalar_type(g, UCHAR), place->space);
        place = new_node(g, N_RETYPE, bytes, 0, address_node(g, place, place->space), NULL);
        place = part_of(g, place, below(g, type->size));
    } else if (is_number(type) && type->count > 1 && chance(g, 30)) {
        place = converted(g, number_type(g->p, type->kind, ONE_OF(g, 1, 1, 2)), place);
    } else if (is_number(type) && chance(g, 45)) {
        Node *old = random_part(g, var, false, 0);
        value = random_expr(g, type, below(g, g->depth));
        value = operation(g, is_integer(type) ? ONE_OF(g, ADD, ADD, SUB, XOR) : FADD,
                          converted(g, type, old), value);
    }
    value = value ? value : random_expr(g, place->type, 1 + below(g, g->depth));
    return statement(g, N_ASSIGN, 0, place, value);
}

/* As if a loop had been unrolled by hand. */
static Node *random_copies(Generator *g, unsigned nesting)
{
    unsigned count = ONE_OF(g, 2, 3, 4, 4, 8);
    uint64_t state = g->state;
    Node *block = nothing(g), *recent[COUNT_OF(g->frame.recent)];
    memcpy(recent, g->frame.recent, sizeof recent);
    for (g->shift = 0; g->shift < count; g->shift++) {
        g->state = state;
        g->wants_uniform = false;
        memcpy(g->frame.recent, recent, sizeof recent);
        add_kid(block, random_assignment(g, nesting));
    }
    g->shift = 0;
    return block;
}

/* Leaves the frame diverged if the condition is not meant to be uniform. */
static Node *steering_condition(Generator *g)
{
    g->wants_uniform = chance(g, g->uniforms);
    g->frame.is_diverged |= !g->wants_uniform;
    return random_condition(g, below(g, 3));
}

static Node *random_if(Generator *g, unsigned nesting)
{
    Node *node = statement(g, N_IF, 0, steering_condition(g), NULL);
    add_kid(node, random_block(g, nesting + 1, 3));
    add_kid(node, chance(g, 50) ? random_block(g, nesting + 1, 3) : nothing(g));
    const Var *user = chance(g, g->uninitialised) ? random_var(g, true) : NULL;
    if (!user || !is_integer(user->type))
        return node;
    /* A variable that is set, and later read, only under one condition. */
    Node *flag = declare_counter(g, node->kids[0]->type, 0), *sum = var_node(g, user);
    Node *sometimes = declare(g, (Var){random_number_type(g), .is_read_only = true});
    Node *block = assign(g, flag, node->kids[0]);
    node->kids[0] = again(g, flag);
    g->p->vars[flag->value].is_uniform = false;
    node->kids[1] =
        sequence(g, node->kids[1], assign(g, sometimes, random_expr(g, sometimes->type, 2)));
    block = sequence(g, sequence(g, block, node), random_block(g, nesting + 1, 2));
    return sequence(g, block, if_then(g, flag, assign(g, sum, operation(g, XOR, sum, sometimes))));
}

static Node *open_construct(Generator *g, Open *open, NodeKind kind)
{
    *open = (Open){kind, ++g->num_ids, .outer = g->frame.open};
    g->frame.open = open;
    Node *node = statement(g, kind, 0, NULL, NULL);
    node->id = open->id;
    return node;
}

static Node *member_of(Generator *g, const Open *open, NodeKind kind, uint64_t value)
{
    Node *node = statement(g, kind, value, NULL, NULL);
    node->id = open->id;
    return node;
}

static Node *random_bound(Generator *g, const Type *type, unsigned constants, unsigned mask)
{
    if (chance(g, constants))
        return random_size(g, type, below(g, chance(g, 85) ? mask + 2 : 5 * mask));
    g->wants_uniform = chance(g, g->uniforms);
    Node *bound = operation_by(g, AND, random_expr(g, type, 1), mask);
    return operation_by(g, ADD, bound, below(g, 3));
}

static Node *random_loop(Generator *g, unsigned nesting)
{
    const Type *type =
        scalar_type(g, ONE_OF(g, INT, INT, INT, INT, UINT, UINT, ULONG, LONG, UCHAR, SHORT));
    Node *low = chance(g, 70) ? integer(g, type, 0) : random_bound(g, type, 40, 1);
    Node *high = random_bound(g, type, 40, nesting ? 3 : 7), *counter = declare_counter(g, type, 0);
    bool counts_down = is_signed(type) && chance(g, 25);
    if (high->kind != N_CONST && chance(g, 70)) {
        Node *limit = declare_counter(g, type, 0);
        g->p->vars[limit->value].is_uniform = g->wants_uniform;
        low = sequence(g, assign(g, limit, high), assign(g, counter, counts_down ? limit : low));
        high = counts_down ? integer(g, type, 0) : again(g, limit);
    } else {
        Node *first = counts_down ? high : low;
        high = counts_down ? low : high;
        low = assign(g, counter, first);
    }
    Open open;
    Node *node = open_construct(g, &open, N_LOOP);
    open.counter = counter;
    node->value = chance(g, 60) ? LOOP_FOR : below(g, NUM_LOOP_STYLES);
    add_kid(node, operation(g, counts_down ? ONE_OF(g, GT, GE) : ONE_OF(g, LT, LT, LE),
                            again(g, counter), high));
    add_kid(node, assign(g, counter,
                         operation_by(g, counts_down ? SUB : ADD, again(g, counter),
                                      ONE_OF(g, 1, 1, 1, 2, 3))));
    return sequence(g, low, add_kid(node, random_block(g, nesting + 1, 4)));
}

static Node *place_label(Generator *g, Open *open)
{
    if (!open || open->num_placed == open->num_labels)
        return nothing(g);
    unsigned number = open->num_placed++;
    if (open->kind == N_TANGLE)
        return member_of(g, open, N_LABEL, number);
    return member_of(g, open, N_CASE,
                     number == open->id % 5 ? DEFAULT_CASE : (5 * number + open->id) % 8);
}

static Open *innermost(const Generator *g, NodeKind kind)
{
    Open *open = g->frame.open;
    while (open && open->kind != kind)
        open = open->outer;
    return open;
}

/* Inside other statements, a label makes the flow irreducible. */
static Node *random_label(Generator *g, unsigned nesting)
{
    (void)nesting;
    return place_label(g, innermost(g, chance(g, 70) ? N_TANGLE : N_SWITCH));
}

static Node *random_switch(Generator *g, unsigned nesting)
{
    g->wants_uniform = chance(g, g->uniforms);
    g->frame.is_diverged |= !g->wants_uniform;
    Node *selector = random_expr(g, scalar_type(g, ONE_OF(g, INT, INT, UCHAR, LONG)), 1);
    Open open;
    Node *node = open_construct(g, &open, N_SWITCH), *body = nothing(g);
    open.num_labels = 1 + below(g, 7);
    while (open.num_placed < open.num_labels) {
        body = sequence(g, body, place_label(g, &open));
        if (chance(g, 80))
            body = sequence(g, body, random_block(g, nesting + 1, 2));
        if (chance(g, 60))
            body = sequence(g, body, member_of(g, &open, N_BREAK, 0));
    }
    return add_kid(add_kid(node, operation_by(g, AND, selector, 7)), body);
}

static Node *random_goto(Generator *g, const Open *tangle)
{
    Node *fuel = tangle->counter, *condition = steering_condition(g);
    condition = new_node(g, N_LOGIC, condition->type, false, condition,
                         operation_by(g, GT, again(g, fuel), 0));
    Node *jump = member_of(g, tangle, N_GOTO, below(g, tangle->num_labels));
    return if_then(g, condition,
                   sequence(g, assign(g, fuel, operation_by(g, SUB, again(g, fuel), 1)), jump));
}

static Node *random_tangle(Generator *g, unsigned nesting)
{
    Open open;
    Node *node = open_construct(g, &open, N_TANGLE), *body = nothing(g);
    open.counter = declare_counter(g, scalar_type(g, INT), 2 + below(g, 6));
    open.num_labels = 1 + below(g, 4);
    while (open.num_placed < open.num_labels) {
        if (chance(g, 60))
            body = sequence(g, body, random_goto(g, &open));
        body = sequence(g, body, place_label(g, &open));
        body = sequence(g, body, random_block(g, nesting + 1, 2));
    }
    return add_kid(node, sequence(g, body, random_goto(g, &open)));
}

static Node *random_return(Generator *g)
{
    const Type *result = g->p->funcs[g->frame.func].result;
    g->wants_uniform = false;
    return statement(g, N_RETURN, 0, result ? random_expr(g, result, g->depth) : NULL, NULL);
}

static Node *random_jump(Generator *g, unsigned nesting)
{
    const Open *target = g->frame.open;
    while (target && target->outer && chance(g, 50))
        target = target->outer;
    if (target && target->kind == N_TANGLE && chance(g, 80))
        return random_goto(g, target);
    bool returns = !target || chance(g, 10);
    if (returns && !g->frame.func && chance(g, 60))
        return random_assignment(g, nesting);
    Node *condition = steering_condition(g), *jump;
    if (returns) {
        condition = new_node(g, N_LOGIC, condition->type, false, condition, steering_condition(g));
        jump = random_return(g);
    } else {
        jump =
            member_of(g, target, target->kind == N_LOOP && chance(g, 50) ? N_CONTINUE : N_BREAK, 0);
    }
    return if_then(g, condition,
                   chance(g, 50) ? jump : sequence(g, random_block(g, nesting + 1, 2), jump));
}

static Node *random_barrier(Generator *g, unsigned nesting)
{
    if (g->frame.is_diverged && chance(g, 70))
        return random_assignment(g, nesting);
    Node *node = statement(g, N_BARRIER, 0, NULL, NULL);
    if (chance(g, 70)) {
        bool did = g->reads_neighbours;
        g->reads_neighbours = true;
        node = sequence(g, node, random_block(g, nesting + 1, 3));
        node = sequence(g, node, statement(g, N_BARRIER, 0, NULL, NULL));
        g->reads_neighbours = did;
    }
    /* The first rounds of a loop are likely to be run by all. */
    const Open *loop = innermost(g, N_LOOP);
    return loop && chance(g, 40)
               ? if_then(g, operation_by(g, LT, again(g, loop->counter), 1 + below(g, 2)), node)
               : node;
}

static Node *random_atomic(Generator *g, unsigned nesting)
{
    const Var *var = &g->p->vars[below(g, g->p->num_vars)];
    for (unsigned tries = 0; tries < 8 && !var->update; tries++)
        var = &g->p->vars[below(g, g->p->num_vars)];
    if (!var->update || chance(g, 25))
        var = random_var(g, true);
    if (!var || var->func != g->frame.func)
        return random_assignment(g, nesting);
    g->wants_uniform = chance(g, g->uniforms);
    Node *place = random_part(g, var, true, 2);
    const Type *type = place->type;
    if (type->kind < INT || type->kind > ULONG || type->count > 1 ||
        (place->space != SPACE_GLOBAL && place->space != SPACE_LOCAL))
        return random_assignment(g, nesting);
    Node *node = statement(g, N_ATOMIC, var->update, address_node(g, place, place->space),
                           random_expr(g, type, 2));
    if (var->update)
        return node;
    node->value = UPDATE_ADD + below(g, NUM_OPERATORS - UPDATE_ADD);
    return add_kid(node, declare(g, (Var){type, .init = integer(g, type, 0)}));
}

static void generate_body(Generator *g, unsigned nesting);

/* The type of a pointer to something that this function can write, or NULL. */
static const Type *random_pointer_type(Generator *g)
{
    const Var *var = random_var(g, chance(g, 85));
    if (!var)
        return NULL;
    Node *place = random_part(g, var, true, 0);
    bool is_generic = place->space != SPACE_CONSTANT && chance(g, 50);
    return pointer_type(g->p, place->type, is_generic ? SPACE_GENERIC : place->space);
}

static int new_func(Generator *g, unsigned nesting)
{
    int func = (int)g->p->num_funcs++;
    g->p->funcs[func] = (Func){random_type(g, 1)};
    g->p->funcs[func].is_noinline = chance(g, 40);
    for (unsigned count = below(g, 7); count--;) {
        const Type *type = chance(g, g->pointers + 10) ? random_pointer_type(g) : NULL;
        Var param = {type ? type : random_type(g, 1), .func = func, .is_param = true};
        declare(g, param);
    }
    Frame callers = g->frame;
    g->frame = (Frame){func};
    generate_body(g, nesting + 1);
    g->frame = callers;
    return func;
}

static Node *random_call(Generator *g, unsigned nesting)
{
    Program *p = g->p;
    int func = (int)below(g, p->num_funcs + 1);
    if (func == (int)p->num_funcs || !p->funcs[func].body) {
        if (p->num_funcs == MAX_FUNCS)
            return random_assignment(g, nesting);
        func = new_func(g, nesting);
    }
    const Type *type = p->funcs[func].result;
    Node *node = statement(g, N_CALL, (uint64_t)func, NULL, NULL);
    add_kid(node, declare(g, (Var){type, .init = new_node(g, N_CONST, type, 0, NULL, NULL)}));
    for (const Var *var = p->vars; var < p->vars + p->num_vars; var++) {
        if (var->func != func || !var->is_param)
            continue;
        g->wants_uniform = chance(g, g->uniforms / 2);
        Node *arg = var->type->kind == POINTER ? random_pointer(g, var->type, 1)
                                               : random_expr(g, var->type, 1);
        if (!arg)
            return nothing(g);
        add_kid(node, arg);
    }
    return node;
}

/* Those from NESTING on hold other statements. */
enum { MAKE_ATOMIC = 1, NESTING = 4, MAKE_JUMP = 4, MAKE_BARRIER, MAKE_IF, MAKE_LOOP };
static Node *(*const makers[NUM_STATEMENT_KINDS])(Generator *g, unsigned nesting) = {
    random_assignment, random_atomic, random_label, random_copies, random_jump,   random_barrier,
    random_if,         random_loop,   random_call,  random_switch, random_tangle, random_loop,
};

static Node *random_block(Generator *g, unsigned nesting, unsigned length)
{
    Node *block = nothing(g);
    for (unsigned count = 1 + below(g, length); count--;) {
        unsigned kind,
            choices = --g->budget > 0 && nesting < MAX_NESTING ? NUM_STATEMENT_KINDS : NESTING;
        do
            kind = below(g, choices);
        while (!chance(g, g->weights[kind]));
        Frame before = g->frame;
        g->wants_uniform = false;
        block = sequence(g, block, makers[kind](g, nesting));
        g->frame.open = before.open;
        g->frame.is_diverged = before.is_diverged;
    }
    return block;
}

/* Functions */

static Node *declare_index(Generator *g, bool is_local)
{
    const Range *range = &g->p->range;
    const Type *type = scalar_type(g, ONE_OF(g, INT, INT, UINT, ULONG));
    Node *index = NULL;
    for (unsigned d = range->dimensions; d--;) {
        Node *id = query(g, type, is_local ? LOCAL_ID : GLOBAL_ID, d);
        if (!is_local && range->offset[d])
            id = operation(g, SUB, id, query(g, type, GLOBAL_OFFSET, d));
        Node *size = query(g, type, is_local ? LOCAL_SIZE : GLOBAL_SIZE, d);
        index = index ? operation(g, ADD, operation(g, MUL, index, size), id) : id;
    }
    return declare(g, (Var){type, .init = index, .is_read_only = true});
}

static void declare_pointer(Generator *g)
{
    const Type *type = random_pointer_type(g);
    Node *init = type ? random_pointer(g, type, 1) : NULL;
    Node *other = init && chance(g, 25) ? random_pointer(g, type, 1) : NULL;
    if (other)
        init = new_node(g, N_LIST, array_type(g->p, type, 2), 0, init, other);
    if (init)
        declare(g, (Var){init->type, .init = init});
}

static void declare_private(Generator *g)
{
    g->wants_uniform = chance(g, g->uniforms / 2);
    Var var = {random_type(g, 2), .is_uniform = g->wants_uniform};
    while (var.type->size <= 32 && chance(g, 12))
        var.type = array_type(g->p, var.type, ONE_OF(g, 2, 3, 4, 5, 8, 17));
    var.init = random_expr(g, var.type, 1);
    var.is_volatile = is_number(var.type) && chance(g, 2);
    /* It is the same in all work-items, but the compiler cannot tell. */
    if (var.is_uniform && is_integer(var.type) && chance(g, 30))
        var.init = operation(g, XOR, var.init,
                             operation_by(g, EQ, again(g, g->frame.global_index), 77777));
    var.init = chance(g, g->uninitialised / 2) ? NULL : var.init;
    declare(g, var);
}

static Node *hash_into(Generator *g, const Node *hash, Node *x)
{
    if (!is_number(x->type) || x->type->count > 1) {
        Node *block = nothing(g);
        unsigned count = x->type->count, taken = MIN(count, is_number(x->type) ? 3 : 4);
        for (unsigned i = 0, first = count ? below(g, count) : 0; i < taken; i++)
            add_kid(block, hash_into(g, hash, part_of(g, x, (first + i) % count)));
        return block;
    }
    if (!is_integer(x->type))
        x = new_node(g, N_RETYPE, scalar_type(g, (Kind)(2 * log2_u64(x->type->size))), 0, x, NULL);
    return assign(g, hash, operation(g, ADD, operation_by(g, MUL, again(g, hash), 33), x));
}

/* Makes the output depend on most variables. */
static Node *hash_variables(Generator *g, Node **block)
{
    const Type *type =
        scalar_type(g, g->kinds & (1 << LONG | 1 << ULONG | 1 << DOUBLE) ? ULONG : UINT);
    unsigned count = g->p->num_vars;
    Node *hash = declare_counter(g, type, 0);
    for (const Var *var = g->p->vars; var < g->p->vars + count; var++)
        if (var->func == g->frame.func && var->space == SPACE_PRIVATE &&
            chance(g, var->is_read_only ? 15 : 85))
            *block = sequence(g, *block, hash_into(g, hash, var_node(g, var)));
    return hash;
}

static Node *fill_local(Generator *g, const Var *var)
{
    const Type *type = scalar_type(g, INT);
    Node *counter = declare_counter(g, type, 0), *step = query(g, type, LOCAL_SIZE, 0);
    for (unsigned d = 1; d < g->p->range.dimensions; d++)
        step = operation(g, MUL, step, query(g, type, LOCAL_SIZE, d));
    const Type *element = var->type->element;
    Node *value = random_constant(g, element);
    if (is_number(element))
        value = operation(g, is_integer(element) ? ADD : FADD, value, again(g, counter));
    Node *loop =
        statement(g, N_LOOP, LOOP_FOR, operation_by(g, LT, again(g, counter), var->type->count),
                  assign(g, counter, operation(g, ADD, again(g, counter), step)));
    loop->id = ++g->num_ids;
    add_kid(loop,
            statement(g, N_ASSIGN, 0, element_of(g, var_node(g, var), again(g, counter)), value));
    return sequence(g, assign(g, counter, again(g, g->frame.local_index)), loop);
}

static void declare_shared(Generator *g, AddressSpace space, bool is_read_only)
{
    Var var = {.space = space, .is_read_only = is_read_only, .is_uniform = is_read_only};
    const Type *element = random_type(g, 1);
    unsigned items = space == SPACE_LOCAL ? g->group_items : g->num_items;
    unsigned room = (space == SPACE_LOCAL ? MAX_LOCAL_ARRAY_BYTES : MAX_BUFFER_BYTES) / items;
    if (element->size > room)
        element = scalar_type(g, INT);
    var.stride = ONE_OF(g, 1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 9, 16, 17);
    var.stride = MIN(var.stride, room / element->size);
    var.pattern = below(g, 8);
    unsigned count = items * var.stride + (is_read_only && chance(g, 70) ? below(g, 20) : 0);
    var.is_param = space == SPACE_GLOBAL || chance(g, 35);
    if (space == SPACE_CONSTANT && !var.is_param) {
        var.func = -1;
        count = 1 + below(g, 40);
    }
    if (!is_read_only && g->weights[MAKE_ATOMIC] && chance(g, 35)) {
        var.update = UPDATE_ADD + below(g, EXCHANGE - UPDATE_ADD);
        element = scalar_type(g, ONE_OF(g, INT, INT, UINT, UINT, LONG, ULONG));
        count = ONE_OF(g, 1, 2, 7, 64);
    }
    var.type = array_type(g->p, element, count);
    var.init = space == SPACE_LOCAL ? NULL : random_constant(g, var.type);
    declare(g, var);
    var.is_alias = space == SPACE_GLOBAL && !is_read_only && var.pattern % 2 == 0 && chance(g, 40);
    if (var.is_alias)
        declare(g, var);
}

static void declare_memory(Generator *g)
{
    for (unsigned count = 1 + below(g, 3); count--;)
        declare_shared(g, chance(g, 75) ? SPACE_GLOBAL : SPACE_CONSTANT, true);
    for (unsigned count = below(g, 4); count--;)
        declare_shared(g, SPACE_GLOBAL, false);
    for (unsigned count = below(g, 4); count--;) {
        const Type *type = random_type(g, 1);
        Node *init = random_constant(g, type->size > 128 ? scalar_type(g, INT) : type);
        declare(g, (Var){init->type, .is_param = true, .is_uniform = true, .init = init});
    }
}

/* Returns the statements that fill them. */
static Node *declare_locals(Generator *g)
{
    Node *block = nothing(g);
    unsigned count =
        g->weights[MAKE_BARRIER] || (!g->ignores_groups && chance(g, 20)) ? below(g, 4) : 0;
    for (unsigned i = 0; i < count; i++) {
        declare_shared(g, SPACE_LOCAL, false);
        add_kid(block, fill_local(g, &g->p->vars[g->p->num_vars - 1]));
    }
    return count ? add_kid(block, statement(g, N_BARRIER, 0, NULL, NULL)) : block;
}

static Node *store_hash(Generator *g, Node *hash)
{
    const Type *type = array_type(g->p, hash->type, g->num_items);
    Var out = {type, SPACE_GLOBAL, .is_param = true,
               .init = new_node(g, N_CONST, type, 0, NULL, NULL)};
    return statement(g, N_ASSIGN, 0,
                     element_of(g, declare(g, out), again(g, g->frame.global_index)), hash);
}

/* Counters in local memory are seen only through this. */
static Node *hash_counters(Generator *g, Node *block, const Node *hash)
{
    for (const Var *var = g->p->vars; var < g->p->vars + g->p->num_vars; var++) {
        if (var->space == SPACE_LOCAL && var->update) {
            block = sequence(g, block, statement(g, N_BARRIER, 0, NULL, NULL));
            block = sequence(
                g, block,
                hash_into(g, hash,
                          element_of(g, var_node(g, var), again(g, g->frame.local_index))));
        }
    }
    return block;
}

static void generate_body(Generator *g, unsigned nesting)
{
    Func *func = &g->p->funcs[g->frame.func];
    bool is_kernel = !g->frame.func;
    g->frame.global_index = declare_index(g, false);
    g->frame.local_index = declare_index(g, true);
    for (unsigned count = 1 + below(g, is_kernel ? g->num_vars : 1 + g->num_vars / 3); count--;)
        declare_private(g);
    Node *body = is_kernel ? declare_locals(g) : nothing(g);
    g->wants_uniform = false;
    for (unsigned i = 0; i < 4; i++)
        if (chance(g, g->pointers))
            declare_pointer(g);
    while (is_kernel && !g->weights[MAKE_BARRIER] && chance(g, 30)) {
        Node *outside = operation_by(g, EQ, random_guard(g), 0);
        body = sequence(g, body, if_then(g, outside, random_return(g)));
    }
    do
        body = sequence(g, body, random_block(g, nesting, 4));
    while (is_kernel && g->budget > 0);
    Node *hash = hash_variables(g, &body), *last;
    if (is_kernel) {
        body = hash_counters(g, body, hash);
        last = store_hash(g, hash);
    } else {
        last = random_return(g);
        if (is_number(func->result))
            last->kids[0] = operation(g, is_integer(func->result) ? XOR : FADD, last->kids[0],
                                      operation_by(g, REM, hash, 251));
    }
    func->body = sequence(g, body, last);
}

static void choose_range(Generator *g)
{
    Range *range = &g->p->range;
    range->dimensions = ONE_OF(g, 1, 1, 1, 2, 2, 3);
    bool is_ragged = chance(g, 15), has_offset = chance(g, 25);
    g->p->requires_group_size = !is_ragged && chance(g, 15);
    g->num_items = g->group_items = 1;
    for (unsigned d = 0; d < 3; d++) {
        bool is_used = d < range->dimensions;
        unsigned size = range->dimensions == 1
                            ? ONE_OF(g, 1, 3, 8, 13, 16, 24, 32, 33, 47, 64, 64, 71, 130)
                        : d == 0 ? ONE_OF(g, 1, 2, 3, 4, 5, 8, 8, 12, 16, 17, 32)
                                 : ONE_OF(g, 1, 2, 2, 3, 4, 5);
        size = is_used ? MIN(size, MAX_GROUP_ITEMS / g->group_items) : 1;
        unsigned groups = is_used && g->num_items * size < 70 ? 1 + below(g, 3) : 1;
        range->local[d] = size;
        range->global[d] = size * groups - (is_ragged && groups > 1 ? below(g, size) : 0);
        range->offset[d] = is_used && has_offset ? ONE_OF(g, 0, 1, 7, 64, 1000) : 0;
        range->offset[d] += range->offset[d] && chance(g, 10) ? UINT32_MAX - 20 : 0;
        g->group_items *= size;
        g->num_items *= (unsigned)range->global[d];
    }
}

static void choose_tastes(Generator *g)
{
    g->kinds = 1 << INT;
    for (unsigned count = ONE_OF(g, 1, 2, 3, 5, 20); count--;)
        g->kinds |= 1u << below(g, DOUBLE + 1);
    g->vectors = ONE_OF(g, 0, 0, 10, 40);
    g->structs = ONE_OF(g, 0, 0, 10, 30);
    g->pointers = ONE_OF(g, 0, 0, 25, 70);
    g->uniforms = ONE_OF(g, 10, 40, 60, 90);
    g->rare_operators = ONE_OF(g, 0, 10, 30, 80);
    g->uninitialised = ONE_OF(g, 0, 0, 50);
    g->p->contracts = chance(g, 30);
    g->num_vars = ONE_OF(g, 3, 6, 6, 12, 12, 50);
    g->depth = ONE_OF(g, 1, 2, 2, 3, 4);
    g->budget = (int)ONE_OF(g, 5, 10, 20, 30, 60);
    for (unsigned i = 0; i < NUM_STATEMENT_KINDS; i++)
        g->weights[i] = i ? ONE_OF(g, 0, 0, 15, 30, 70) : ONE_OF(g, 100, 30, 10);
    /* Some programs are about one thing. */
    unsigned theme = below(g, 4);
    if (theme < 2)
        g->weights[MAKE_JUMP] = g->weights[MAKE_LOOP] = g->weights[MAKE_IF] = 100;
    if (theme % 2)
        g->weights[MAKE_BARRIER] = 100;
    g->ignores_groups = !g->weights[MAKE_BARRIER] && chance(g, 60);
}

void generate_program(Program *p, uint64_t seed)
{
    p->num_nodes = p->num_types = p->num_vars = 0;
    p->num_bytes = 0;
    p->num_funcs = 1;
    p->funcs[0] = (Func){0};
    number_type(p, INT, 1);
    Generator g = {p, seed};
    g.state = random_word(&g);
    choose_tastes(&g);
    choose_range(&g);
    declare_memory(&g);
    generate_body(&g, 0);
}
