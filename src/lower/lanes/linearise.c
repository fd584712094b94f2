/* The mask of active lanes is a value. A jump that only some lanes take adds them to the mask that
 * waits at its target, merges its values into the target's phis, and goes on to the nearest place
 * where other lanes are waiting. The masks and phis of such a target are variables.
 *
 * A value whose stride is exact has a scalar twin, its first lane, from which rows take their
 * address. Whichever of the two is not needed is dead code. */
#include "ir/uniformity.h"
#include "ir/uses.h"
#include "lower/lanes/calls.h"

enum { MAX_UNGUARDED_INSTS = 12 };

typedef struct Construct {
    Value opener, label;
    Value resume; /* the label to exit to when no lane is left, or NO_VALUE if it is an outer one */
    Value outer_resume;
    Value body; /* of a loop whose lanes wait to continue */
    Value entry_mask;
    bool may_enter_empty;
    uint32_t waiting, continuing; /* variables */
} Construct;

typedef struct Lineariser {
    Rewriter *r;
    Builder *b;
    const IrFunc *old;
    const LaneCallee *own;
    LaneMemory memory; /* holds the current mask */
    bool *varying, *group_varying, *group_level;
    const IrUses *uses;
    bool *loses_lanes; /* by opener: some lanes jump past its END */
    Stride *strides;
    const bool *is_flat;
    Value *twins;
    uint32_t *vars;  /* by phi; its twin's follows */
    uint32_t *depth; /* by opener */
    VEC(Construct) open;
    VEC(Value) passed;
    Arena *arena;
} Lineariser;

/* Analysis */

static void find_varying(Lineariser *l, Arena *arena)
{
    const IrFunc *fn = l->old;
    l->group_level = lanes_find_group_level(arena, fn);
    l->group_varying = lanes_find_group_varying(arena, fn, true);
    l->varying = NEW_ARRAY(arena, bool, fn->num_insts);
    bool chunks_part = false;
    for (Value v = 1; v < fn->num_insts; v++)
        chunks_part |= fn->insts[v].op == IR_IF && l->group_level[v] && l->group_varying[v];
    /* Where chunks part around a barrier, they too are steered by masks. */
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        bool is_per_lane = inst->op == IR_ATOMIC || inst->op == IR_CALL ||
                           (inst->op == IR_PARAM && !fn->kernel && l->own->varies[inst->imm]) ||
                           (inst->op == IR_SYSVAL && inst->imm == SYSVAL_LANE) ||
                           (inst->op == IR_LOAD && access_surface(inst) == SURFACE_PRIVATE);
        l->varying[v] = (is_per_lane && l->memory.plan->lanes > 1) ||
                        (chunks_part && inst->op == IR_IF && l->group_varying[v]);
    }
    ir_spread_varying(arena, fn, l->varying);
}

static void find_lost_lanes(Lineariser *l, Arena *arena)
{
    VEC(Value) outermost_target = {0};
    l->loses_lanes = NEW_ARRAY(arena, bool, l->old->num_insts);
    for (Value v = 1; v < l->old->num_insts; v++) {
        const IrInst *inst = &l->old->insts[v];
        if (ir_has(inst, OP_OPENS)) {
            VEC_PUSH(arena, outermost_target, v);
        } else if (is_jump(inst) && l->varying[v] && outermost_target.len) {
            VEC_LAST(outermost_target) = MIN(VEC_LAST(outermost_target), inst->imm);
        } else if (inst->op == IR_END && outermost_target.len) {
            Value target = VEC_POP(outermost_target);
            l->loses_lanes[inst->imm] = target < inst->imm;
            if (outermost_target.len)
                VEC_LAST(outermost_target) = MIN(VEC_LAST(outermost_target), target);
        }
    }
}

static bool loop_tracks_mask(const Lineariser *l, Value loop)
{
    return l->varying[loop] || l->varying[ir_end_of(l->old, loop)] || l->loses_lanes[loop];
}

/* Flags the instructions that are reached with every lane on. */
static const bool *find_whole(const Lineariser *l)
{
    const IrInst *insts = l->old->insts;
    bool *flags = NEW_UNINIT(l->arena, bool, l->old->num_insts), is_whole = !l->own->is_masked;
    for (Value v = 1; v < l->old->num_insts; v++) {
        flags[v] = is_whole;
        if (insts[v].op == IR_IF) {
            is_whole &= !l->varying[v];
        } else if (insts[v].op == IR_LOOP) {
            is_whole &= !loop_tracks_mask(l, v);
        } else if (insts[v].op == IR_ELSE) {
            Value opener = insts[insts[v].imm].imm;
            is_whole = flags[opener] && !l->varying[opener];
        } else if (insts[v].op == IR_END) {
            is_whole = flags[insts[v].imm] && !l->loses_lanes[insts[v].imm];
        }
    }
    return flags;
}

/* Twins */

static bool has_twin(const Lineariser *l, Value old)
{
    return l->varying[old] && l->strides[old].certainty == STRIDE_EXACT;
}

static Value twin_of(Lineariser *l, Value old)
{
    if (l->old->insts[old].op == IR_SYSVAL && l->varying[old])
        return ir_const(l->b, IR_I32, 0);
    if (l->varying[old])
        return l->twins[old];
    Value value = rewrite_value(l->r, old);
    return ir_is_int(ir_type_of(l->old, old)) ? ir_resize(l->b, IR_I32, value, false)
                                              : ir_undef(l->b, IR_I32);
}

static void make_twin(Lineariser *l, Value old)
{
    const IrInst *inst = &l->old->insts[old];
    Value x = twin_of(l, inst->args[0]),
          y = inst->num_args > 1 ? twin_of(l, inst->args[1]) : NO_VALUE;
    l->twins[old] =
        ir_ops[inst->op].signature == SIG_CONVERT ? x : ir_arith(l->b, inst->op, 0, x, y, NO_VALUE);
}

/* Phis */

static Value get(Lineariser *l, IrType type, uint32_t var)
{
    return ir_leaf(l->b, IR_GET, type, var);
}

static uint32_t new_var(Lineariser *l, Value first)
{
    ir_set(l->b, l->b->fn->num_vars, first);
    return l->b->fn->num_vars++;
}

static bool is_phi(const Lineariser *l, Value v)
{
    return l->old->insts[v].op == IR_PHI;
}

static void declare_phis(Lineariser *l, Value owner)
{
    for (Value phi = owner + 1; is_phi(l, phi); phi++) {
        l->vars[phi] = new_var(l, ir_undef(l->b, ir_type_of(l->old, phi)));
        if (has_twin(l, phi))
            new_var(l, ir_undef(l->b, IR_I32));
    }
}

static void read_phis(Lineariser *l, Value owner)
{
    for (Value phi = owner + 1; is_phi(l, phi); phi++) {
        rewrite_define(l->r, phi, get(l, ir_type_of(l->old, phi), l->vars[phi]));
        if (has_twin(l, phi))
            l->twins[phi] = get(l, IR_I32, l->vars[phi] + 1);
        /* Undefined again, so that the first lanes to continue need no select. */
        if (l->old->insts[owner].op == IR_LOOP && l->varying[owner])
            ir_set(l->b, l->vars[phi], ir_undef(l->b, ir_type_of(l->old, phi)));
    }
}

static void write_phis(Lineariser *l, Value source, Value owner, bool merges)
{
    const IrInst *inst = &l->old->insts[source];
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value phi = owner + 1 + i, value = rewrite_arg(l->r, source, i);
        if (merges && l->varying[phi])
            value = ir_ternary(l->b, IR_SELECT, l->memory.mask, value,
                               get(l, ir_type_of(l->old, phi), l->vars[phi]));
        ir_set(l->b, l->vars[phi], value);
        if (has_twin(l, phi))
            ir_set(l->b, l->vars[phi] + 1, twin_of(l, ir_args(l->old, inst)[i]));
    }
}

/* At an END where no lanes wait, phis stay phis. Each is followed by its twin, if it has one, and
 * the mask comes last. */

static void exit_together(Lineariser *l, Value jump, Value label)
{
    const IrInst *inst = &l->old->insts[jump];
    Value phi = ir_jump_target(l->old, inst) + 1;
    l->passed.len = 0;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        VEC_PUSH(l->arena, l->passed, rewrite_arg(l->r, jump, i));
        if (has_twin(l, phi + i))
            VEC_PUSH(l->arena, l->passed, twin_of(l, ir_args(l->old, inst)[i]));
    }
    if (l->loses_lanes[inst->imm])
        VEC_PUSH(l->arena, l->passed, l->memory.mask);
    ir_exit(l->b, label, l->passed.data, l->passed.len);
}

static void end_together(Lineariser *l, Value end)
{
    VEC_RESERVE(l->arena, l->passed, 2 * ir_count_phis(l->old, end) + 1);
    const Value *next = l->passed.data;
    ir_end(l->b, l->passed.data);
    if (!l->b->is_reachable)
        return;
    for (Value phi = end + 1; is_phi(l, phi); phi++) {
        rewrite_define(l->r, phi, *next++);
        if (has_twin(l, phi))
            l->twins[phi] = *next++;
    }
    if (l->loses_lanes[l->old->insts[end].imm])
        l->memory.mask = *next;
}

static bool gathers_lanes(const Lineariser *l, Value opener)
{
    return l->varying[ir_end_of(l->old, opener)] ||
           (l->old->insts[opener].op == IR_IF && l->varying[opener]);
}

/* Control flow */

static Value nearest_resume(const Lineariser *l)
{
    return l->open.len ? VEC_LAST(l->open).resume ?: VEC_LAST(l->open).outer_resume : NO_VALUE;
}

static void exit_to_waiting_lanes(Lineariser *l)
{
    Value resume = nearest_resume(l);
    if (resume)
        ir_exit(l->b, resume, NULL, 0);
    else
        ir_unreachable(l->b);
}

static void leave_if_empty(Lineariser *l, Value opener)
{
    ir_if(l->b, ir_unary(l->b, IR_NOT, lanes_any(l->b, l->memory.mask, l->group_level[opener])));
    exit_to_waiting_lanes(l);
    ir_end(l->b, NULL);
}

static void join_mask(Lineariser *l, uint32_t var, bool merges)
{
    ir_set(l->b, var,
           merges ? ir_binary(l->b, IR_OR, get(l, IR_I1, var), l->memory.mask) : l->memory.mask);
}

static void visit_jump(Lineariser *l, Value jump)
{
    const IrInst *inst = &l->old->insts[jump];
    const Construct *target = &l->open.data[l->depth[inst->imm]];
    if (inst->op == IR_EXIT && !gathers_lanes(l, inst->imm)) {
        exit_together(l, jump, target->label);
        return;
    }
    Value owner = ir_jump_target(l->old, inst);
    write_phis(l, jump, owner, l->varying[owner]);
    if (inst->op == IR_CONTINUE ? loop_tracks_mask(l, owner) : l->loses_lanes[inst->imm])
        join_mask(l, inst->op == IR_CONTINUE ? target->continuing : target->waiting,
                  l->varying[owner]);
    if (l->varying[jump])
        exit_to_waiting_lanes(l);
    else if (inst->op == IR_EXIT)
        ir_exit(l->b, target->label, NULL, 0);
    else if (target->body)
        ir_exit(l->b, target->body, NULL, 0);
    else
        ir_continue(l->b, target->label, NULL, 0);
}

/* Whether the code from `first` up to its terminator is harmless and cheap with no lane on. */
static bool runs_unguarded(const Lineariser *l, Value first)
{
    unsigned cost = 0;
    const IrInst *inst = &l->old->insts[first];
    for (; cost <= MAX_UNGUARDED_INSTS &&
           (inst->op == IR_PHI || (ir_has(inst, OP_PURE) && !ir_has(inst, OP_COSTLY)));
         inst++)
        cost += inst->op != IR_PHI && !ir_has(inst, OP_FLOATS);
    return is_jump(inst) && l->varying[inst - l->old->insts];
}

static void open_masked_arm(Lineariser *l, Construct *c, Value first, bool is_then)
{
    Builder *b = l->b;
    Value condition = rewrite_arg(l->r, c->opener, 0);
    condition = is_then ? condition : ir_unary(b, IR_NOT, condition);
    l->memory.mask =
        is_true(b, c->entry_mask) ? condition : ir_binary(b, IR_AND, c->entry_mask, condition);
    l->memory.may_be_empty = l->group_level[c->opener];
    c->resume = runs_unguarded(l, first)
                    ? ir_block(b)
                    : ir_if(b, lanes_any(b, l->memory.mask, l->group_level[c->opener]));
}

static void open_loop(Lineariser *l, Construct *c)
{
    Value loop = c->opener;
    declare_phis(l, loop);
    write_phis(l, loop, loop, false);
    if (loop_tracks_mask(l, loop))
        c->continuing = new_var(l, l->memory.mask);
    c->label = ir_loop(l->b, l->old->insts[loop].flags, NULL, 0, NULL);
    read_phis(l, loop);
    if (loop_tracks_mask(l, loop)) {
        l->memory.mask = get(l, IR_I1, c->continuing);
        l->memory.may_be_empty |= l->group_level[loop];
    }
    if (l->varying[loop]) {
        ir_set(l->b, c->continuing, ir_const(l->b, IR_I1, 0));
        c->body = ir_block(l->b);
    }
}

static void open_construct(Lineariser *l, Value opener)
{
    Builder *b = l->b;
    IrOp op = l->old->insts[opener].op;
    Value end = ir_end_of(l->old, opener);
    Construct c = {.opener = opener,
                   .outer_resume = nearest_resume(l),
                   .entry_mask = l->memory.mask,
                   .may_enter_empty = l->memory.may_be_empty};
    if (gathers_lanes(l, opener))
        declare_phis(l, end);
    if (gathers_lanes(l, opener) && l->loses_lanes[opener])
        c.waiting = new_var(l, ir_const(b, IR_I1, 0));
    if (op == IR_IF && l->varying[opener]) {
        open_masked_arm(l, &c, opener + 1, true);
    } else {
        if (op == IR_LOOP)
            open_loop(l, &c);
        else
            c.label = op == IR_IF ? ir_if(b, rewrite_arg(l->r, opener, 0)) : ir_block(b);
        c.resume = c.body ? c.body : l->varying[end] ? c.label : NO_VALUE;
    }
    l->depth[opener] = l->open.len;
    VEC_PUSH(l->arena, l->open, c);
}

static void visit_else(Lineariser *l, Value v)
{
    Construct *c = &VEC_LAST(l->open);
    if (l->varying[c->opener]) {
        ir_end(l->b, NULL);
        open_masked_arm(l, c, v + 1, false);
        return;
    }
    ir_else(l->b);
    l->memory.mask = c->entry_mask;
    l->memory.may_be_empty = c->may_enter_empty;
}

static void close_construct(Lineariser *l, Value end)
{
    Builder *b = l->b;
    Construct *c = &VEC_LAST(l->open);
    if (c->body) {
        ir_end(b, NULL);
        c->resume = l->varying[end] ? c->label : NO_VALUE;
        l->memory.mask = get(l, IR_I1, c->continuing);
        leave_if_empty(l, c->opener);
        ir_continue(b, c->label, NULL, 0);
    }
    bool loses_lanes = l->loses_lanes[c->opener];
    l->memory.mask = c->entry_mask;
    if (gathers_lanes(l, c->opener)) {
        ir_end(b, NULL);
        read_phis(l, end);
        if (loses_lanes)
            l->memory.mask = get(l, IR_I1, c->waiting);
    } else {
        end_together(l, end);
    }
    l->open.len--;
    l->memory.may_be_empty = c->may_enter_empty || (loses_lanes && l->group_level[c->opener]);
    if (l->old->insts[ir_skip_floating(l->old, end + 1)].op == IR_UNREACHABLE)
        exit_to_waiting_lanes(l);
    else if (loses_lanes && (l->varying[end] || l->varying[c->opener]) &&
             !runs_unguarded(l, end + 1))
        leave_if_empty(l, c->opener);
}

/* A flat address that is a uniform pointer plus offsets is as good as one in a bound buffer. */
static void find_base(Lineariser *l, Value address, LaneAccess *access)
{
    const IrInst *insts = l->old->insts;
    Builder *b = l->b;
    Value offset = ir_const(b, IR_I32, 0), first = offset;
    while (l->varying[address]) {
        const IrInst *sum = &insts[address];
        if (sum->op != IR_IADD)
            return;
        bool swapped = insts[sum->args[0]].op == IR_SEXT;
        Value term = sum->args[!swapped];
        bool is_small = insts[term].op == IR_CONST &&
                        ir_const_bits(&insts[term]) + MAX_DISPLACEMENT <= 2 * MAX_DISPLACEMENT;
        if (insts[term].op != IR_SEXT && !is_small)
            return;
        offset =
            ir_binary(b, IR_IADD, offset, ir_resize(b, IR_I32, rewrite_value(l->r, term), false));
        if (l->strides[term].certainty == STRIDE_EXACT)
            first = ir_binary(b, IR_IADD, first, twin_of(l, term));
        address = sum->args[swapped];
    }
    access->base = rewrite_value(l->r, address);
    access->address = offset;
    access->first = first;
}

static void visit_access(Lineariser *l, Value v)
{
    const IrInst *inst = &l->old->insts[v];
    Value address = ir_args(l->old, inst)[0];
    LaneAccess access = {
        .inst = inst,
        .address = rewrite_value(l->r, address),
        .stride = l->strides[address],
        .has_uniform_address = !l->varying[address],
        .is_uniform = l->memory.plan->lanes == 1 ||
                      (!l->varying[v] && access_surface(inst) != SURFACE_PRIVATE),
        .has_uniform_values = true,
        .needs_result = l->uses[v].count,
        .is_flat = l->is_flat[v],
        .is_everyones = inst->op == IR_LOAD && !l->group_varying[v],
    };
    if (access.stride.certainty == STRIDE_EXACT)
        access.first = twin_of(l, address);
    if (access_surface(inst) == SURFACE_FLAT && l->varying[address] &&
        l->memory.plan->has_small_buffers)
        find_base(l, address, &access);
    for (uint32_t i = 1; i < inst->num_args; i++) {
        access.values[i - 1] = rewrite_arg(l->r, v, i);
        access.has_uniform_values &= !l->varying[ir_args(l->old, inst)[i]];
    }
    lanes_access(&l->memory, &access);
    if (inst->op == IR_LOAD)
        rewrite_define_tuple(l->r, v, access.results);
    else if (inst->op == IR_ATOMIC)
        rewrite_define(l->r, v, access.results[0]);
}

static void visit_ballot(Lineariser *l, Value v)
{
    Value votes = ir_binary(l->b, IR_AND, rewrite_arg(l->r, v, 0), l->memory.mask);
    rewrite_define(l->r, v, ir_emit(l->b, (IrInst){.op = IR_BALLOT, .type = IR_I64}, &votes, 1));
}

static void visit(Lineariser *l, Value v)
{
    const IrInst *inst = &l->old->insts[v];
    switch (inst->op) {
    case IR_NOP:
    case IR_PHI:
    case IR_EXTRACT: break;
    case IR_BLOCK:
    case IR_LOOP:
    case IR_IF: open_construct(l, v); break;
    case IR_ELSE: visit_else(l, v); break;
    case IR_END: close_construct(l, v); break;
    case IR_EXIT:
    case IR_CONTINUE: visit_jump(l, v); break;
    case IR_CALL: lanes_call(&l->memory, l->r, v, l->varying); break;
    case IR_RETURN: lanes_return(&l->memory, l->r, l->own, v); break;
    case IR_UNREACHABLE: exit_to_waiting_lanes(l); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: visit_access(l, v); break;
    case IR_BALLOT: visit_ballot(l, v); break;
    default:
        rewrite_copy(l->r, v);
        if (has_twin(l, v))
            make_twin(l, v);
    }
}

void lanes_linearise(const LaneProgram *program, uint32_t func)
{
    IrModule *module = program->module;
    IrFunc *fn = module->funcs.data[func];
    Arena *arena = &module->job->scratch;
    Rewrite w;
    rewrite_start(&w, module, fn, NULL);
    Lineariser l = {
        &w.r,          &w.b, &w.old, &program->callees[func], {&w.b, program, program->plan},
        .arena = arena};
    find_varying(&l, arena);
    find_lost_lanes(&l, arena);
    l.strides = lanes_find_strides(arena, l.old, l.varying, program->plan->lanes);
    l.is_flat = lanes_find_flat(arena, l.old, l.varying, l.strides, find_whole(&l));
    l.twins = NEW_UNINIT(arena, Value, l.old->num_insts);
    l.vars = NEW_UNINIT(arena, uint32_t, l.old->num_insts);
    l.depth = NEW_UNINIT(arena, uint32_t, l.old->num_insts);
    l.uses = ir_find_uses(arena, l.old);
    l.memory.mask = ir_const(l.b, IR_I1, 1);
    if (fn->kernel)
        l.memory.chunk = ir_leaf(l.b, IR_SYSVAL, IR_I32, SYSVAL_CHUNK);
    else
        lanes_enter(&l.memory, l.r, l.own);
    for (Value v = 1; v < l.old->num_insts; v++) {
        l.b->line = l.old->insts[v].line;
        const IrInst *inst = &l.old->insts[v];
        if (inst->op == IR_ELSE || inst->op == IR_END ||
            (l.b->is_reachable && !ir_has(inst, OP_FLOATS)))
            visit(&l, v);
        else if (ir_has(inst, OP_OPENS))
            v = ir_end_of(l.old, v);
    }
    rewrite_finish(&w);
    fn->is_raw = true;
}
