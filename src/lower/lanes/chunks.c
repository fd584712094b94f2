/* A *region* is the code between two group-level instructions, and becomes a loop over the chunks.
 * What is the same in every chunk is computed outside those loops where it can be. Any other
 * value that leaves its region is computed again if that is cheap, or else kept for each chunk. */
#include "ir/rewrite.h"
#include "lower/lanes/memory.h"

enum { MAX_RECOMPUTED_INSTS = 10 };

typedef enum Home {
    HOME_REGION,   /* it is used nowhere else */
    HOME_OUTSIDE,  /* of the loops, so that it is visible in them */
    HOME_VARIABLE, /* the same in each chunk, and read once the loop is done */
    HOME_RECOMPUTED,
    HOME_ARRAY,
} Home;

typedef struct ValueState {
    Home home;
    uint32_t region;  /* in which its new value was last defined */
    uint32_t storage; /* its variable, or its array in the workspace */
    uint32_t cost;    /* of computing it again, or 0 if that cannot be done */
    bool escapes;
} ValueState;

typedef struct Cutter {
    Rewriter *r;
    Builder *b;
    const IrFunc *old;
    LanePlan *plan;
    bool *group_level, *group_varying, *varying;
    ValueState *values;
    uint32_t region;
    Value chunk;
} Cutter;

static bool ends_region(const Cutter *c, Value v)
{
    const IrInst *inst = &c->old->insts[v];
    return c->group_level[v] || ir_has(inst, OP_TERMINATES);
}

/* The instruction after v, with everything inside it and its phis or extracts. */
static Value after(const Cutter *c, Value v)
{
    if (ir_has(&c->old->insts[v], OP_OPENS))
        v = ir_end_of(c->old, v);
    for (v++; c->old->insts[v].op == IR_PHI || c->old->insts[v].op == IR_EXTRACT;)
        v++;
    return v;
}

static void find_escapes(Cutter *c)
{
    const IrFunc *fn = c->old;
    Value region_start = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        const Value *args = ir_args(fn, inst);
        bool is_boundary = c->group_level[v] || (inst->op == IR_END && c->group_level[inst->imm]) ||
                           (inst->op == IR_ELSE && c->group_level[fn->insts[inst->imm].imm]);
        for (uint32_t i = 0; i < inst->num_args; i++)
            c->values[args[i]].escapes |=
                args[i] < region_start || (is_boundary && !c->group_varying[args[i]]);
        if (is_boundary)
            region_start = v;
    }
}

/* Arrays */

static uint32_t bytes_per_chunk(const Cutter *c, Value old)
{
    return ir_type_bits(stored_type(ir_type_of(c->old, old))) / 8 *
           (c->varying[old] ? c->plan->lanes : 1);
}

static void give_array(Cutter *c, Value old)
{
    c->values[old].home = HOME_ARRAY;
    c->values[old].storage = lanes_reserve(c->b->module, c->plan,
                                           (uint64_t)bytes_per_chunk(c, old) * c->plan->num_chunks);
}

static Value element_address(Cutter *c, Value old)
{
    Builder *b = c->b;
    Value offset = ir_convert(b, IR_ZEXT, IR_I64,
                              ir_binary_imm(b, IR_IMUL, c->chunk, bytes_per_chunk(c, old)));
    return ir_binary_imm(b, IR_IADD, ir_binary(b, IR_IADD, lanes_workspace_at(b, 0), offset),
                         c->values[old].storage);
}

static void store_element(Cutter *c, Value old, Value value)
{
    lanes_store_value(c->b, element_address(c, old), value, c->varying[old]);
}

/* Regions */

static void import_operands(Cutter *c, Value user);

static void import_value(Cutter *c, Value old)
{
    ValueState *value = &c->values[old];
    if (value->home < HOME_RECOMPUTED || value->region == c->region)
        return;
    value->region = c->region;
    if (value->home == HOME_ARRAY) {
        rewrite_define(c->r, old,
                       lanes_load_value(c->b, ir_type_of(c->old, old), element_address(c, old),
                                        c->varying[old]));
    } else {
        import_operands(c, old);
        rewrite_copy(c->r, old);
    }
}

static void import_operands(Cutter *c, Value user)
{
    const IrInst *inst = &c->old->insts[user];
    for (uint32_t i = 0; i < inst->num_args; i++)
        import_value(c, ir_args(c->old, inst)[i]);
}

static bool is_outside(const Cutter *c, Value old)
{
    return c->values[old].home == HOME_OUTSIDE ||
           (ir_has(&c->old->insts[old], OP_FLOATS) && !c->group_varying[old]);
}

/* Emits what is the same in every chunk, and returns whether anything else is left. */
static bool hoist(Cutter *c, Value first, Value end)
{
    bool is_rest = false, has_written = false;
    for (Value v = first; v < end; v = after(c, v)) {
        const IrInst *inst = &c->old->insts[v];
        if (ir_has(inst, OP_FLOATS) || inst->op == IR_NOP)
            continue;
        bool is_volatile = inst->op == IR_LOAD && (inst->flags & IR_VOLATILE);
        bool can_move = !c->group_varying[v] &&
                        (ir_has(inst, OP_PURE) || (is_load(inst) && !has_written && !is_volatile));
        for (uint32_t i = 0; can_move && i < inst->num_args; i++)
            can_move = is_outside(c, inst->args[i]);
        has_written |= ir_has(inst, OP_WRITES | OP_OPENS);
        is_rest |= !can_move;
        if (!can_move)
            continue;
        c->b->line = inst->line;
        rewrite_copy(c->r, v);
        for (Value part = v, next = after(c, v); part < next; part++)
            c->values[part].home = HOME_OUTSIDE;
    }
    return is_rest;
}

static uint32_t cost_of(const Cutter *c, Value old)
{
    const IrInst *inst = &c->old->insts[old];
    if (!ir_has(inst, OP_PURE) || ir_has(inst, OP_COSTLY))
        return 0;
    uint32_t cost = c->varying[old] ? 3 : 1;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value arg = inst->args[i];
        if (is_outside(c, arg) || ir_has(&c->old->insts[arg], OP_FLOATS))
            continue;
        if (c->values[arg].home != HOME_RECOMPUTED)
            return 0;
        cost += c->values[arg].cost;
    }
    return cost <= MAX_RECOMPUTED_INSTS ? cost : 0;
}

/* For a value that was just defined at the top level of its region. */
static void choose_home(Cutter *c, Value old)
{
    ValueState *value = &c->values[old];
    value->region = c->region;
    if (!c->group_varying[old]) {
        if (value->home == HOME_VARIABLE)
            ir_set(c->b, value->storage, c->r->map[old]);
    } else if ((value->cost = cost_of(c, old))) {
        value->home = HOME_RECOMPUTED;
    } else if (value->escapes) {
        give_array(c, old);
        store_element(c, old, c->r->map[old]);
    }
}

static void copy_region(Cutter *c, Value first, Value end)
{
    for (Value v = first, next; v < end; v = next) {
        const IrInst *inst = &c->old->insts[v];
        next = after(c, v);
        if (ir_has(inst, OP_FLOATS) || c->values[v].home == HOME_OUTSIDE)
            continue;
        for (Value user = v; user < next; user++)
            import_operands(c, user);
        rewrite_range(c->r, v, next);
        for (Value result = ir_has(inst, OP_OPENS) ? ir_end_of(c->old, v) + 1 : v;
             result < next && c->b->is_reachable; result++)
            if (c->old->insts[result].type != IR_VOID &&
                ir_ops[c->old->insts[result].op].signature != SIG_TUPLE)
                choose_home(c, result);
    }
}

static Value owner_of(const Cutter *c, Value boundary)
{
    const IrInst *inst = &c->old->insts[boundary];
    return inst->op == IR_LOOP ? boundary : is_jump(inst) ? ir_jump_target(c->old, inst) : NO_VALUE;
}

/* Whether the instruction that ends a region needs something from each chunk. */
static bool collects(const Cutter *c, Value boundary)
{
    Value owner = owner_of(c, boundary);
    for (uint32_t i = 0; owner && i < c->old->insts[boundary].num_args; i++)
        if (c->group_varying[owner + 1 + i])
            return true;
    return c->old->insts[boundary].op == IR_GROUP_ANY;
}

static void collect(Cutter *c, Value boundary)
{
    Builder *b = c->b;
    const IrInst *inst = &c->old->insts[boundary];
    const Value *args = ir_args(c->old, inst);
    Value owner = owner_of(c, boundary);
    if (inst->op == IR_GROUP_ANY) {
        import_operands(c, boundary);
        Value any = lanes_any(b, rewrite_arg(c->r, boundary, 0), false);
        ir_set(b, c->values[boundary].storage,
               ir_binary(b, IR_OR, ir_leaf(b, IR_GET, IR_I1, c->values[boundary].storage), any));
    }
    for (unsigned storing = 0; owner && storing < 2; storing++) {
        for (uint32_t i = 0; i < inst->num_args; i++) {
            Value phi = owner + 1 + i;
            if (!c->group_varying[phi] || args[i] == phi || c->old->insts[args[i]].op == IR_UNDEF)
                continue;
            if (storing)
                store_element(c, phi, rewrite_value(c->r, args[i]));
            else
                import_value(c, args[i]);
        }
    }
}

static void give_variable(Cutter *c, Value old, Value first)
{
    c->values[old].home = HOME_VARIABLE;
    c->values[old].storage = c->b->fn->num_vars++;
    ir_set(c->b, c->values[old].storage, first);
}

static void read_variable(Cutter *c, Value old)
{
    if (c->values[old].home != HOME_VARIABLE)
        return;
    c->values[old].home = HOME_OUTSIDE;
    rewrite_define(c->r, old,
                   ir_leaf(c->b, IR_GET, ir_type_of(c->old, old), c->values[old].storage));
}

static void emit_region(Cutter *c, Value first, Value end)
{
    Builder *b = c->b;
    c->region++;
    if (!hoist(c, first, end) && !collects(c, end))
        return;
    for (Value v = first; v < end; v++)
        if (c->values[v].escapes && !c->group_varying[v] && !is_outside(c, v))
            give_variable(c, v, ir_undef(b, ir_type_of(c->old, v)));
    if (c->old->insts[end].op == IR_GROUP_ANY)
        give_variable(c, end, ir_const(b, IR_I1, 0));

    uint32_t count = c->plan->num_chunks;
    Value start = ir_const(b, IR_I32, 0);
    Value loop = count == 1 ? NO_VALUE : ir_loop(b, IR_UNROLL_NEVER, &start, 1, &c->chunk);
    if (!loop)
        c->chunk = start;
    copy_region(c, first, end);
    collect(c, end);
    if (loop) {
        Value next = ir_binary_imm(b, IR_IADD, c->chunk, 1);
        ir_if(b, ir_binary(b, IR_ULE,
                           count ? ir_const(b, IR_I32, count)
                                 : ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_NUM_CHUNKS),
                           next));
        ir_exit(b, loop, NULL, 0);
        ir_end(b, NULL);
        ir_continue(b, loop, &next, 1);
        ir_end(b, NULL);
    }
    for (Value v = first; v <= end; v++)
        read_variable(c, v);
}

/* Group-level structure */

static void declare_phis(Cutter *c, Value owner)
{
    for (Value phi = owner + 1; c->old->insts[phi].op == IR_PHI; phi++) {
        if (c->group_varying[phi])
            give_array(c, phi);
        else
            give_variable(c, phi, ir_undef(c->b, ir_type_of(c->old, phi)));
    }
}

/* Returns the first instruction of the next region. */
static Value read_phis(Cutter *c, Value owner)
{
    Value v = owner + 1;
    for (; c->old->insts[v].op == IR_PHI; v++)
        read_variable(c, v);
    return v;
}

static Value emit_boundary(Cutter *c, Value v)
{
    Builder *b = c->b;
    const IrInst *inst = &c->old->insts[v];
    Value owner = owner_of(c, v);
    for (uint32_t i = 0; owner && i < inst->num_args; i++)
        if (!c->group_varying[owner + 1 + i])
            ir_set(b, c->values[owner + 1 + i].storage, rewrite_arg(c->r, v, i));
    if (ir_has(inst, OP_OPENS))
        declare_phis(c, ir_end_of(c->old, v));
    switch (inst->op) {
    case IR_BLOCK: rewrite_define(c->r, v, ir_block(b)); break;
    case IR_LOOP:
        rewrite_define(c->r, v, ir_loop(b, IR_UNROLL_NEVER, NULL, 0, NULL));
        return read_phis(c, v);
    case IR_IF:
        CHECK(b->module->job, !c->group_varying[inst->args[0]]);
        rewrite_define(c->r, v, ir_if(b, rewrite_arg(c->r, v, 0)));
        break;
    case IR_EXIT: ir_exit(b, c->r->map[inst->imm], NULL, 0); break;
    case IR_CONTINUE: ir_continue(b, c->r->map[inst->imm], NULL, 0); break;
    case IR_RETURN: ir_return(b, NULL, 0); break;
    case IR_UNREACHABLE: ir_unreachable(b); break;
    default: break;
    }
    return v + 1;
}

static Value current_chunk(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    return inst->op == IR_SYSVAL && inst->imm == SYSVAL_CHUNK ? ((Cutter *)r->context)->chunk
                                                              : NO_VALUE;
}

void lanes_loop_over_chunks(const LaneProgram *program, IrFunc *fn)
{
    Arena *arena = &program->module->job->scratch;
    Rewrite w;
    rewrite_start(&w, program->module, fn, NULL);
    Cutter c = {
        .r = &w.r,
        .b = &w.b,
        .old = &w.old,
        .plan = program->plan,
        .group_level = lanes_find_group_level(arena, &w.old),
        .group_varying = lanes_find_group_varying(arena, &w.old, false),
        .varying = lanes_find_varying(arena, &w.old),
        .values = NEW_ARRAY(arena, ValueState, w.old.num_insts),
    };
    w.r.context = &c;
    w.r.float_hook = current_chunk;
    find_escapes(&c);
    for (Value v = 1; v < w.old.num_insts;) {
        if (w.old.insts[v].op == IR_ELSE) {
            ir_else(c.b);
            v++;
        } else if (w.old.insts[v].op == IR_END) {
            ir_end(c.b, NULL);
            v = read_phis(&c, v);
        } else {
            Value end = v;
            while (!ends_region(&c, end))
                end = after(&c, end);
            if (w.old.insts[end].op == IR_LOOP)
                declare_phis(&c, end);
            emit_region(&c, v, end);
            v = emit_boundary(&c, end);
        }
    }
    rewrite_finish(&w);
    fn->is_raw = true;
}
