/* Runs a program's tree, with a coroutine for each work-item of a group.
 *
 * An operation that is undefined for its operands is marked as guarded, which changes no earlier
 * result. Whatever races, leaves its array, reads what was never written, runs too long, or is a
 * barrier that only some reach, is erased, and the run starts again. */
#include <math.h>
#include <stdlib.h>
#include <ucontext.h>

#include "random/program.h"

enum { MAX_STEPS = 12000, MAX_REPAIRS = 200, STACK_BYTES = 256 << 10, MAX_MEMORY = 16 << 20 };

/* Who used a byte: a work-item from 1 on, several of them, or atomics with one Operator. */
enum { SEVERAL = 0xff00, ATOMICS };

typedef struct Use {
    uint16_t user;
    uint16_t phase; /* from 1 on; a barrier or a new group starts the next */
} Use;

typedef struct Shadow {
    Use read, write;
} Shadow;

typedef enum Flow { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_GOTO, FLOW_RETURN } Flow;

typedef struct Item {
    ucontext_t context;
    uint16_t user;
    size_t local_id[3];
    uint32_t frame;
    unsigned steps;
    uint64_t path;      /* a hash of the calls, rounds of loops, gotos and labels on its way */
    Node *barrier;      /* where it waits, or NULL at the end */
    const Node *jump;   /* the one that it is following */
    const Node *sought; /* statements are skipped up to the label or case with its id and value */
    uint8_t result[MAX_VALUE_BYTES];
} Item;

/* Memory holds what is global, then what is local, and then each work-item's frame. */
typedef struct Machine {
    Program *p;
    uint8_t *memory, *stacks;
    Shadow *shadows;
    uint32_t local_start, local_end, frame_bytes;
    uint16_t phase, first_phase;
    size_t group_id[3], group_size[3];
    ucontext_t scheduler;
    Item *item, items[MAX_GROUP_ITEMS];
    Node *blamed;
} Machine;

static void evaluate(Machine *m, Node *node, uint8_t *out);
static Flow execute(Machine *m, Node *node);

static void blame(Machine *m, Node *node)
{
    m->blamed = node;
    setcontext(&m->scheduler);
}

static bool is_concurrent(const Machine *m, Use use, uint16_t user)
{
    return use.phase && use.user != user && (use.phase == m->phase || use.phase < m->first_phase);
}

static uint8_t *touch(Machine *m, Node *node, uint32_t at, unsigned size, bool writes,
                      uint16_t user)
{
    for (Shadow *s = m->shadows + at; s < m->shadows + at + size; s++) {
        if ((!writes || user >= ATOMICS) && at >= m->local_start && !s->write.phase)
            blame(m, node);
        if (at >= m->local_end) {
            s->write.phase = m->phase;
            continue;
        }
        if (is_concurrent(m, s->write, user) || (writes && is_concurrent(m, s->read, user)))
            blame(m, node);
        Use *use = writes ? &s->write : &s->read;
        if (is_concurrent(m, *use, user))
            use->user = SEVERAL;
        else if (!use->phase || use->phase >= m->first_phase)
            *use = (Use){user, m->phase};
    }
    return m->memory + at;
}

static uint32_t address_of(const Machine *m, const Var *var)
{
    return var->address + (var->space == SPACE_PRIVATE ? m->item->frame : 0);
}

static uint64_t scalar(Machine *m, Node *node)
{
    uint8_t bytes[8];
    evaluate(m, node, bytes);
    uint64_t bits = get_lane(node->type, bytes, 0);
    return is_signed(node->type) ? (uint64_t)sign_extend(bits, 8 * node->type->size) : bits;
}

static Pointer pointer(Machine *m, Node *node)
{
    Pointer result;
    evaluate(m, node, (uint8_t *)&result);
    return result;
}

/* Of any place but a swizzle. */
static Pointer locate(Machine *m, Node *node, Node *user)
{
    Node *base = node->kids[0];
    uint32_t size = node->type->size, at;
    switch (node->kind) {
    case N_VAR: at = address_of(m, &m->p->vars[node->value]); break;
    case N_FIELD: at = locate(m, base, user).at + base->type->offsets[node->value]; break;
    case N_VECTOR: {
        Pointer start = pointer(m, base);
        if (start.at + node->type->count * lane_bytes(node->type) > start.end)
            blame(m, user);
        return start;
    }
    case N_INDEX: {
        uint64_t index = scalar(m, node->kids[1]);
        if (base->type->kind == ARRAY) {
            at = locate(m, base, user).at;
            node->is_guarded |= index >= base->type->count;
            return (Pointer){at + (uint32_t)index % base->type->count * size, at,
                             at + base->type->size};
        }
        Pointer start = pointer(m, base);
        int64_t moved = start.at + (int64_t)(int32_t)index * size;
        if (index != (uint64_t)(int32_t)index || moved < start.first || moved >= start.end)
            blame(m, node->kids[1]);
        return (Pointer){(uint32_t)moved, start.first, start.end};
    }
    default: blame(m, user); return (Pointer){0};
    }
    return (Pointer){at, at, at + size};
}

static uint8_t *reach(Machine *m, Node *place, Node *user, bool writes)
{
    const Type *type = place->type;
    unsigned size = place->kind == N_VECTOR ? type->count * lane_bytes(type) : type->size;
    return touch(m, user, locate(m, place, user).at, size, writes, m->item->user);
}

/* A vector of three has room for four, which is left alone. */
static void copy_value(const Type *type, uint8_t *to, const uint8_t *from)
{
    memcpy(to, from, is_number(type) ? type->count * lane_bytes(type) : type->size);
}

static void store(Machine *m, Node *place, Node *statement, const uint8_t *value)
{
    const Type *type = place->type;
    if (place->kind != N_SWIZZLE) {
        copy_value(type, reach(m, place, statement, true), value);
        return;
    }
    uint32_t vector = locate(m, place->kids[0], statement).at, size = lane_bytes(type);
    for (unsigned i = 0; i < type->count; i++) {
        uint32_t at = vector + (uint32_t)(place->value >> 4 * i & 15) * size;
        memcpy(touch(m, statement, at, size, true, m->item->user), value + i * size, size);
    }
}

static size_t answer(const Machine *m, Query query, unsigned d)
{
    const Range *range = &m->p->range;
    switch (query) {
    case GLOBAL_ID:
        return range->offset[d] + m->group_id[d] * range->local[d] + m->item->local_id[d];
    case LOCAL_ID: return m->item->local_id[d];
    case GROUP_ID: return m->group_id[d];
    case GLOBAL_SIZE: return range->global[d];
    case LOCAL_SIZE: return m->group_size[d];
    case NUM_GROUPS: return (range->global[d] + range->local[d] - 1) / range->local[d];
    default: return range->offset[d];
    }
}

static bool is_exact_product(const Type *type, const uint64_t *factors)
{
    long double x = lane_value(type, factors[0]), y = lane_value(type, factors[1]);
    return !isfinite(x) || !isfinite(y) ||
           fmal(x, y, -lane_value(type, float_lane(type, x * y))) == 0;
}

static void evaluate_lanes(Machine *m, Node *node, uint8_t *out)
{
    uint8_t kids[3][128];
    for (unsigned k = 0; k < node->num_kids; k++)
        evaluate(m, node->kids[k], kids[k]);
    const Type *type = node->type, *from = node->kids[0]->type;
    Definition definition = DEFINED;
    for (unsigned i = 0; i < type->count; i++) {
        unsigned lane = node->kind == N_SWIZZLE ? node->value >> 4 * i & 15 : i;
        uint64_t x[3] = {0};
        for (unsigned k = 0; k < node->num_kids; k++)
            x[k] = get_lane(node->kids[k]->type, kids[k], lane);
        if (node->kind == N_OPERATE && node->value == FMUL && m->p->contracts &&
            !is_exact_product(type, x))
            blame(m, node);
        if (node->kind == N_OPERATE)
            x[0] = operate((Operator)node->value, from, x, &definition);
        else if (node->kind == N_CONVERT)
            x[0] = convert(type, from, x[0], node->value, &definition);
        else if (node->kind == N_CHOOSE)
            x[0] = lane_value(from, x[0]) < 0 ? x[1] : x[2];
        set_lane(type, out, i, x[0]);
    }
    if (definition == UNDEFINED)
        blame(m, node);
    node->is_guarded |= definition == NEEDS_GUARD;
}

/* The bits of a NaN are not defined, so the guard gives zero instead. */
static void retype(Machine *m, Node *node, uint8_t *out)
{
    const Type *from = node->kids[0]->type, *to = node->type;
    evaluate(m, node->kids[0], out);
    for (unsigned i = 0; is_number(from) && i < from->count; i++) {
        if (!is_integer(from) && isnan(lane_value(from, get_lane(from, out, i)))) {
            set_lane(from, out, i, 0);
            node->is_guarded = true;
        }
    }
    for (unsigned i = 0; is_number(to) && !is_integer(to) && i < to->count; i++) {
        long double size = fabsl(lane_value(to, get_lane(to, out, i)));
        if (isnan(size) || (to->kind == FLOAT && size > 0 && size < 0x1p-126L))
            blame(m, node);
    }
}

static void evaluate_list(Machine *m, Node *node, uint8_t *out)
{
    const Type *type = node->type;
    memset(out, 0, type->size);
    for (unsigned i = 0; i < node->num_kids; i++)
        evaluate(m, node->kids[i], out + part_offset(type, i));
    for (unsigned i = node->num_kids; is_number(type) && i < type->count; i++)
        set_lane(type, out, i, get_lane(type, out, 0));
}

static void evaluate(Machine *m, Node *node, uint8_t *out)
{
    const Type *type = node->type;
    Node **kids = node->kids;
    m->item->steps++;
    switch (node->kind) {
    case N_CONST:
        if (node->bytes)
            memcpy(out, node->bytes, type->size);
        else
            memset(out, 0, type->size);
        break;
    case N_LIST: evaluate_list(m, node, out); break;
    case N_QUERY:
        set_lane(type, out, 0, answer(m, (Query)(node->value / 3), (unsigned)(node->value % 3)));
        break;
    case N_RETYPE: retype(m, node, out); break;
    case N_ADDRESS: {
        Pointer address = locate(m, kids[0], node);
        memcpy(out, &address, sizeof address);
        break;
    }
    case N_LOGIC:
        set_lane(type, out, 0,
                 !!scalar(m, kids[0]) == node->value ? node->value : !!scalar(m, kids[1]));
        break;
    case N_CHOOSE:
        if (kids[0]->type->count == 1)
            evaluate(m, kids[scalar(m, kids[0]) ? 1 : 2], out);
        else
            evaluate_lanes(m, node, out);
        break;
    case N_SWIZZLE:
    case N_OPERATE:
    case N_CONVERT: evaluate_lanes(m, node, out); break;
    default: copy_value(type, out, reach(m, node, node, false));
    }
}

/* Statements */

static uint64_t mix(uint64_t hash, uint64_t x)
{
    return (hash ^ hash >> 29 ^ (x + 1)) * 0x9e3779b97f4a7c15u;
}

static void run_func(Machine *m, int func, Node *call)
{
    unsigned num_args = 0;
    for (Var *var = m->p->vars; var < m->p->vars + m->p->num_vars; var++) {
        if (var->func != func || var->space != SPACE_PRIVATE)
            continue;
        Node *init = var->is_param && call ? call->kids[++num_args] : var->init;
        if (init)
            evaluate(m, init, m->memory + address_of(m, var));
        memset(m->shadows + address_of(m, var), init != NULL, var->type->size * sizeof(Shadow));
    }
    Node *body = m->p->funcs[func].body;
    Flow flow = execute(m, body);
    if (flow != FLOW_RETURN && (flow != FLOW_NEXT || call))
        blame(m, flow == FLOW_NEXT ? call : (Node *)m->item->jump);
}

static void update(Machine *m, Node *node)
{
    const Type *type = node->kids[1]->type;
    bool is_ordered = node->num_kids > 2 || node->value == EXCHANGE;
    uint64_t operands[3] = {0, scalar(m, node->kids[1]) & low_mask(8 * type->size)};
    uint32_t at = pointer(m, node->kids[0]).at;
    uint8_t *cell, old[8];
    if (is_ordered)
        touch(m, node, at, type->size, false, m->item->user);
    cell = touch(m, node, at, type->size, true,
                 is_ordered ? m->item->user : (uint16_t)(ATOMICS + node->value));
    copy_value(type, old, cell);
    operands[0] = get_lane(type, cell, 0);
    set_lane(type, cell, 0, operate((Operator)node->value, type, operands, &(Definition){0}));
    if (node->num_kids > 2)
        store(m, node->kids[2], node, old);
}

static Flow run_loop(Machine *m, Node *node)
{
    Item *item = m->item;
    for (bool skips_test = item->sought || node->value == LOOP_DO;
         skips_test || scalar(m, node->kids[0]); skips_test = false) {
        if (item->steps++ > MAX_STEPS)
            blame(m, node);
        item->path = mix(item->path, node->id);
        Flow flow = execute(m, node->kids[2]);
        if (item->sought || (flow && (flow != FLOW_CONTINUE || item->jump->id != node->id)))
            return flow;
        execute(m, node->kids[1]);
    }
    return FLOW_NEXT;
}

static Flow run_from(Machine *m, Node *body, const Node *entry)
{
    m->item->sought = entry;
    m->item->path = mix(m->item->path, entry->value);
    return execute(m, body);
}

static Flow run_switch(Machine *m, Node *node)
{
    Item *item = m->item;
    if (item->sought)
        return execute(m, node->kids[1]);
    Node entry = {.id = node->id, .value = scalar(m, node->kids[0])};
    uint64_t path = item->path;
    Flow flow = run_from(m, node->kids[1], &entry);
    if (item->sought) {
        item->path = path;
        entry.value = DEFAULT_CASE;
        flow = run_from(m, node->kids[1], &entry);
    }
    item->sought = NULL;
    return flow;
}

static Flow run_tangle(Machine *m, Node *node)
{
    Item *item = m->item;
    Flow flow = execute(m, node->kids[0]);
    while (flow == FLOW_GOTO && item->jump->id == node->id) {
        flow = run_from(m, node->kids[0], item->jump);
        if (item->sought || item->steps++ > MAX_STEPS)
            blame(m, (Node *)item->jump);
    }
    return flow;
}

static Flow run_construct(Machine *m, Node *node)
{
    Item *item = m->item;
    uint64_t path = item->path;
    Flow flow = node->kind == N_LOOP     ? run_loop(m, node)
                : node->kind == N_SWITCH ? run_switch(m, node)
                                         : run_tangle(m, node);
    item->path = path;
    return flow == FLOW_BREAK && item->jump->id == node->id ? FLOW_NEXT : flow;
}

static Flow run_simple(Machine *m, Node *node)
{
    Item *item = m->item;
    uint64_t path = item->path;
    switch (node->kind) {
    case N_ASSIGN:
        evaluate(m, node->kids[1], item->result);
        store(m, node->kids[0], node, item->result);
        return FLOW_NEXT;
    case N_ATOMIC: update(m, node); return FLOW_NEXT;
    case N_CALL:
        item->path = mix(path, (uint64_t)(node - m->p->nodes));
        run_func(m, (int)node->value, node);
        item->path = path;
        store(m, node->kids[0], node, item->result);
        return FLOW_NEXT;
    case N_BARRIER:
        item->barrier = node;
        swapcontext(&item->context, &m->scheduler);
        return FLOW_NEXT;
    case N_RETURN:
        if (node->num_kids)
            evaluate(m, node->kids[0], item->result);
        return FLOW_RETURN;
    default:
        item->jump = node;
        return node->kind == N_GOTO    ? FLOW_GOTO
               : node->kind == N_BREAK ? FLOW_BREAK
                                       : FLOW_CONTINUE;
    }
}

static Flow execute(Machine *m, Node *node)
{
    Item *item = m->item;
    Flow flow = FLOW_NEXT;
    switch (node->kind) {
    case N_BLOCK:
        for (unsigned i = 0; i < node->num_kids && !flow; i++)
            flow = execute(m, node->kids[i]);
        return flow;
    case N_IF:
        if (!item->sought)
            return execute(m, node->kids[scalar(m, node->kids[0]) ? 1 : 2]);
        flow = execute(m, node->kids[1]);
        return item->sought ? execute(m, node->kids[2]) : flow;
    case N_LOOP:
    case N_SWITCH:
    case N_TANGLE: return run_construct(m, node);
    case N_CASE:
    case N_LABEL:
        if (item->sought && item->sought->id == node->id && item->sought->value == node->value)
            item->sought = NULL;
        if (node->kind == N_LABEL && !item->sought)
            item->path = mix(item->path, node->id);
        return FLOW_NEXT;
    default: return item->sought ? FLOW_NEXT : run_simple(m, node);
    }
}

/* Launches */

static Machine machine;

static void run_item(void)
{
    run_func(&machine, 0, NULL);
}

static void start_item(Machine *m, unsigned index)
{
    Item *item = &m->items[index];
    const size_t *size = m->group_size;
    *item =
        (Item){.local_id = {index % size[0], index / size[0] % size[1], index / size[0] / size[1]},
               .frame = m->local_end + index * m->frame_bytes};
    getcontext(&item->context);
    item->context.uc_stack = (stack_t){m->stacks + (size_t)index * STACK_BYTES, 0, STACK_BYTES};
    item->context.uc_link = &m->scheduler;
    makecontext(&item->context, run_item, 0);
}

static void run_group(Machine *m, uint16_t *num_users)
{
    unsigned count = (unsigned)(m->group_size[0] * m->group_size[1] * m->group_size[2]);
    memset(m->shadows + m->local_start, 0, (m->local_end - m->local_start) * sizeof(Shadow));
    m->first_phase = m->phase + 1;
    const Item *first = m->items;
    do {
        m->phase++;
        for (unsigned i = 0; i < count && !m->blamed; i++) {
            Item *item = m->item = &m->items[i];
            if (m->phase == m->first_phase) {
                start_item(m, i);
                item->user = ++*num_users;
            }
            item->barrier = NULL;
            swapcontext(&m->scheduler, &item->context);
            if (!m->blamed && (item->barrier != first->barrier || item->path != first->path))
                m->blamed = first->barrier ? first->barrier : item->barrier;
        }
    } while (first->barrier && !m->blamed);
}

static void run_range(Machine *m)
{
    const Range *range = &m->p->range;
    m->item = m->items;
    for (const Var *var = m->p->vars; var < m->p->vars + m->p->num_vars; var++)
        if ((var->space == SPACE_GLOBAL || var->space == SPACE_CONSTANT) && !var->is_alias)
            evaluate(m, var->init, m->memory + var->address);
    memset(m->shadows, 0, m->local_start * sizeof(Shadow));
    m->phase = 0;
    m->blamed = NULL;
    uint16_t num_users = 0;
    for (size_t group = 0; !m->blamed; group++) {
        size_t rest = group;
        for (unsigned d = 0; d < 3; d++) {
            m->group_id[d] = rest % answer(m, NUM_GROUPS, d);
            rest /= answer(m, NUM_GROUPS, d);
            m->group_size[d] =
                MIN(range->local[d], range->global[d] - m->group_id[d] * range->local[d]);
        }
        if (rest)
            return;
        run_group(m, &num_users);
    }
}

static uint32_t lay_out(Program *p, AddressSpace space, uint32_t end)
{
    for (Var *var = p->vars; var < p->vars + p->num_vars; var++) {
        if (var->space == space) {
            var->address = var->is_alias ? var[-1].address : end;
            end = var->address + var->type->size;
        }
    }
    return end;
}

/* Erasing such a statement would leave a goto with nowhere to go. */
static bool holds_outer_label(const Node *node)
{
    bool holds = node->kind == N_LABEL;
    for (unsigned i = 0; i < node->num_kids && node->kind != N_TANGLE; i++)
        holds |= holds_outer_label(node->kids[i]);
    return holds;
}

const uint8_t *evaluate_program(Program *p)
{
    Machine *m = &machine;
    if (!m->memory) {
        m->memory = malloc(MAX_MEMORY);
        m->shadows = malloc(MAX_MEMORY * sizeof(Shadow));
        m->stacks = malloc((size_t)MAX_GROUP_ITEMS * STACK_BYTES);
    }
    m->p = p;
    m->local_start = lay_out(p, SPACE_CONSTANT, lay_out(p, SPACE_GLOBAL, 0));
    m->local_end = lay_out(p, SPACE_LOCAL, m->local_start);
    m->frame_bytes = lay_out(p, SPACE_PRIVATE, 0);
    if (m->local_end + (size_t)m->frame_bytes * MAX_GROUP_ITEMS > MAX_MEMORY)
        return NULL;
    for (unsigned repairs = 0; repairs < MAX_REPAIRS; repairs++) {
        run_range(m);
        if (!m->blamed)
            return m->memory;
        if (holds_outer_label(m->blamed) || !erase_node(m->blamed))
            break;
    }
    return NULL;
}
