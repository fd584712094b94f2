/* Reducible flow follows the dominator tree, as in Ramsey's "Beyond Relooper" (2022): a block with
 * one way in is nested in that branch, and any other follows the END of a BLOCK opened at its
 * dominator, which is the earliest place where lanes can meet. What leaves a loop follows the loop.
 *
 * An irreducible loop is a *region*, one node of that tree. Each lane holds the number of its next
 * block, and the blocks run in order, each under a test of that number. Inner loops keep a LOOP of
 * their own, so that lanes wait at its END and reach a later barrier together.
 *
 * Values that cross blocks, and phis, become variables. */
#include "ir/structure.h"

#include "ir/cfg.h"
#include "ir/library.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"

typedef struct Node {
    uint32_t leader;      /* the first block of its region, or itself */
    uint32_t region_size; /* 0 unless it leads a region */
    uint32_t dominator;
    bool follows_end;
    bool has_phases; /* its region has a block that awaits all lanes, for a barrier */
    bool awaits_all;
    uint32_t last_follower,
        earlier_follower; /* the blocks whose BLOCKs open here; 0 ends the list */
    Value exit_label, loop_label;
} Node;

enum { BARRIER_UNKNOWN, BARRIER_NONE, BARRIER_SOME };

typedef enum TaskKind { TASK_NODE, TASK_EDGE, TASK_ELSE, TASK_END } TaskKind;

typedef struct Task {
    TaskKind kind;
    uint32_t from, to;
} Task;

typedef struct Structuriser {
    Rewrite w;
    Arena *arena;
    Cfg cfg;
    Node *nodes;
    uint32_t *var_of;        /* one more than the variable of a value that crosses blocks */
    uint32_t *first_phi_var; /* for a LOOP or END */
    uint32_t next_block_var;
    uint8_t *callee_barriers; /* by function */
    VEC(Task) tasks;
} Structuriser;

/* Calls that are too deep, or recursive, are refused later. */
static bool reaches_barrier(Structuriser *s, const IrFunc *fn, Value first, Value end,
                            unsigned depth)
{
    const IrModule *module = s->w.b.module;
    for (const IrInst *inst = fn->insts + first; inst < fn->insts + end; inst++) {
        bool reaches = inst->op == IR_BARRIER;
        if (inst->op == IR_BUILTIN) {
            IrFunc builtin = library_func(module->library, inst->imm);
            reaches = ir_has_op(&builtin, IR_BARRIER);
        } else if (inst->op == IR_CALL && depth < IR_MAX_CALL_DEPTH) {
            const IrFunc *callee = module->funcs.data[inst->imm];
            uint8_t *known = &s->callee_barriers[inst->imm];
            if (*known == BARRIER_UNKNOWN && callee != s->w.b.fn) {
                *known = BARRIER_NONE;
                if (reaches_barrier(s, callee, 0, callee->num_insts, depth + 1))
                    *known = BARRIER_SOME;
            }
            reaches = *known == BARRIER_SOME;
        }
        if (reaches)
            return true;
    }
    return false;
}

static bool find_waiting_blocks(Structuriser *s, uint32_t first, uint32_t count)
{
    const BasicBlock *blocks = s->cfg.blocks;
    bool any = false;
    for (uint32_t i = first; i < first + count; i++)
        any |= s->nodes[i].awaits_all =
            reaches_barrier(s, &s->w.old, blocks[i].first, blocks[i].last, 0);
    return any;
}

static void find_regions(Structuriser *s, StructureForm form)
{
    if (form == STRUCTURE_BY_BARRIERS)
        s->callee_barriers = NEW_ARRAY(s->arena, uint8_t, s->w.b.module->funcs.len);
    for (uint32_t i = 0, leader = 0, end = 0; i < s->cfg.num_blocks; i++) {
        const BasicBlock *block = &s->cfg.blocks[i];
        Node *node = &s->nodes[i];
        if (i >= end) {
            leader = i;
            node->has_phases = form == STRUCTURE_BY_BARRIERS && block->loop == NO_BLOCK &&
                               find_waiting_blocks(s, i, block->loop_size);
            node->region_size = form == STRUCTURE_BLOCK_IPS                 ? s->cfg.num_blocks
                                : block->is_irreducible || node->has_phases ? block->loop_size
                                                                            : 0;
            end = i + node->region_size;
        }
        node->leader = leader;
    }
}

static uint32_t common_dominator(const Node *nodes, uint32_t x, uint32_t y)
{
    while (x != y) {
        if (x > y)
            x = nodes[x].dominator;
        else
            y = nodes[y].dominator;
    }
    return x;
}

static void place_node(Structuriser *s, uint32_t index)
{
    const BasicBlock *blocks = s->cfg.blocks;
    Node *node = &s->nodes[index];
    uint32_t ways_in = 0;
    for (uint32_t member = index; member < index + MAX(node->region_size, 1); member++) {
        for (uint32_t i = blocks[member].num_predecessors; i--;) {
            uint32_t from = s->nodes[blocks[member].predecessors[i]].leader;
            if (from < index)
                node->dominator =
                    ways_in++ ? common_dominator(s->nodes, node->dominator, from) : from;
        }
    }
    uint32_t parent = node->dominator;
    node->follows_end = ways_in > 1;
    for (uint32_t loop = blocks[parent].loop_size ? parent : blocks[parent].loop;
         loop != NO_BLOCK && index >= loop + blocks[loop].loop_size; loop = blocks[loop].loop) {
        parent = loop;
        node->follows_end = true;
    }
    if (node->follows_end) {
        node->earlier_follower = s->nodes[parent].last_follower;
        s->nodes[parent].last_follower = index;
    }
}

static void assign_variables(Structuriser *s)
{
    const IrFunc *old = &s->w.old;
    IrFunc *fn = s->w.b.fn;
    for (const BasicBlock *block = s->cfg.blocks; block < s->cfg.blocks + s->cfg.num_blocks;
         block++) {
        s->first_phi_var[block->first - 1] = fn->num_vars;
        for (Value v = block->first; old->insts[v].op == IR_PHI; v++)
            fn->num_vars++;
        for (Value v = block->first; v <= block->last; v++) {
            for (uint32_t i = 0; i < old->insts[v].num_args; i++) {
                Value arg = ir_args(old, &old->insts[v])[i];
                if ((arg < block->first || arg > block->last) && !s->var_of[arg] &&
                    !ir_has(&old->insts[arg], OP_FLOATS))
                    s->var_of[arg] = ++fn->num_vars;
            }
        }
    }
    s->next_block_var = fn->num_vars++;
}

static void fetch_operands(Structuriser *s, const BasicBlock *block, const IrInst *inst)
{
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value arg = ir_args(&s->w.old, inst)[i];
        if (s->var_of[arg] && (arg < block->first || arg > block->last))
            s->w.r.map[arg] =
                ir_leaf(&s->w.b, IR_GET, ir_type_of(&s->w.old, arg), s->var_of[arg] - 1);
    }
}

/* Emits all of a block but its jumps. */
static void emit_code(Structuriser *s, const BasicBlock *block)
{
    Rewriter *r = &s->w.r;
    for (Value v = block->first;; v++) {
        const IrInst *inst = &r->old->insts[v];
        r->b->line = inst->line;
        fetch_operands(s, block, inst);
        if (v == block->last)
            break;
        if (inst->op == IR_PHI)
            r->map[v] =
                ir_leaf(r->b, IR_GET, inst->type, s->first_phi_var[block->first - 1] + inst->imm);
        else if (inst->op != IR_BLOCK)
            rewrite_range(r, v, v + 1);
        if (s->var_of[v])
            ir_set(r->b, s->var_of[v] - 1, r->map[v]);
    }
    const IrInst *last = &r->old->insts[block->last];
    if (!block->num_successors) {
        rewrite_copy(r, block->last);
    } else if (last->op != IR_IF) {
        uint32_t first_var = s->first_phi_var[s->cfg.blocks[block->successors[0]].first - 1];
        for (uint32_t i = 0; i < last->num_args; i++)
            ir_set(r->b, first_var + i, rewrite_arg(r, block->last, i));
    }
}

static void push(Structuriser *s, TaskKind kind, uint32_t from, uint32_t to)
{
    VEC_PUSH(s->arena, s->tasks, (Task){kind, from, to});
}

static bool is_jump(const Structuriser *s, uint32_t from, uint32_t to)
{
    return to <= from || s->nodes[s->nodes[to].leader].follows_end;
}

static void emit_edge(Structuriser *s, uint32_t from, uint32_t to)
{
    Builder *b = &s->w.b;
    uint32_t leader = s->nodes[to].leader;
    const Node *target = &s->nodes[leader];
    if (target->region_size) {
        ir_set(b, s->next_block_var, ir_const(b, IR_I32, to));
        if (s->nodes[from].leader == leader)
            return;
    }
    if (to <= from)
        ir_continue(b, target->loop_label, NULL, 0);
    else if (target->follows_end)
        ir_exit(b, target->exit_label, NULL, 0);
    else
        push(s, TASK_NODE, 0, leader);
}

static void open_if_next(Structuriser *s, uint32_t index)
{
    Builder *b = &s->w.b;
    ir_if(b, ir_binary_imm(b, IR_IEQ, ir_leaf(b, IR_GET, IR_I32, s->next_block_var), index));
}

static Value open_loop(Structuriser *s, uint32_t header)
{
    const IrInst *start = &s->w.old.insts[s->cfg.blocks[header].first - 1];
    unsigned unroll = start->op == IR_LOOP ? start->flags : 0;
    return s->nodes[header].loop_label = ir_loop(&s->w.b, unroll, NULL, 0, NULL);
}

/* `repeat` is the loop that the lanes then continue, if any. */
static void emit_if_next(Structuriser *s, uint32_t index, Value repeat)
{
    Builder *b = &s->w.b;
    const BasicBlock *block = &s->cfg.blocks[index];
    open_if_next(s, index);
    emit_code(s, block);
    if (block->num_successors == 2) {
        ir_if(b, rewrite_arg(&s->w.r, block->last, 0));
        emit_edge(s, index, block->successors[0]);
        ir_else(b);
        emit_edge(s, index, block->successors[1]);
        ir_end(b, NULL);
    } else if (block->num_successors) {
        emit_edge(s, index, block->successors[0]);
    }
    if (repeat)
        ir_continue(b, repeat, NULL, 0);
    ir_end(b, NULL);
}

static void emit_round(Structuriser *s, uint32_t leader)
{
    Builder *b = &s->w.b;
    const BasicBlock *blocks = s->cfg.blocks;
    for (uint32_t i = leader; i < leader + s->nodes[leader].region_size; i++) {
        const BasicBlock *block = &blocks[i];
        if (block->loop_size && i != leader)
            open_loop(s, i);
        if (!s->nodes[i].awaits_all)
            emit_if_next(s, i, NO_VALUE);
        for (uint32_t loop = block->loop_size ? i : block->loop;
             loop != NO_BLOCK && loop > leader && loop + blocks[loop].loop_size == i + 1;
             loop = blocks[loop].loop) {
            if (!s->nodes[loop].awaits_all) {
                open_if_next(s, loop);
                ir_continue(b, s->nodes[loop].loop_label, NULL, 0);
                ir_end(b, NULL);
            }
            ir_end(b, NULL);
        }
    }
}

static void emit_region(Structuriser *s, uint32_t leader)
{
    Builder *b = &s->w.b;
    uint32_t end = leader + s->nodes[leader].region_size;
    if (!s->nodes[leader].has_phases) {
        emit_round(s, leader);
        if (s->cfg.blocks[leader].loop_size)
            ir_continue(b, s->nodes[leader].loop_label, NULL, 0);
        return;
    }
    Value phases = ir_loop(b, 0, NULL, 0, NULL), rounds = ir_loop(b, 0, NULL, 0, NULL);
    emit_round(s, leader);
    for (uint32_t i = leader; i < end; i++) {
        if (s->nodes[i].awaits_all) {
            open_if_next(s, i);
            ir_exit(b, rounds, NULL, 0);
            ir_end(b, NULL);
        }
    }
    ir_continue(b, rounds, NULL, 0);
    ir_end(b, NULL);
    for (uint32_t i = leader; i < end; i++)
        if (s->nodes[i].awaits_all)
            emit_if_next(s, i, phases);
    ir_unreachable(b);
    ir_end(b, NULL);
}

static void emit_branch(Structuriser *s, uint32_t index)
{
    Builder *b = &s->w.b;
    const BasicBlock *block = &s->cfg.blocks[index];
    Value condition = rewrite_arg(&s->w.r, block->last, 0);
    bool swaps =
        !is_jump(s, index, block->successors[0]) && is_jump(s, index, block->successors[1]);
    uint32_t first = block->successors[swaps], second = block->successors[!swaps];
    /* After a mere jump the other way needs no arm, which keeps long chains flat. */
    bool is_guard = is_jump(s, index, first);
    ir_if(b, swaps ? ir_unary(b, IR_NOT, condition) : condition);
    if (!is_guard)
        push(s, TASK_END, 0, 0);
    push(s, TASK_EDGE, index, second);
    push(s, is_guard ? TASK_END : TASK_ELSE, 0, 0);
    push(s, TASK_EDGE, index, first);
}

static void open_for_follower(Structuriser *s, uint32_t follower, Value label)
{
    s->nodes[follower].exit_label = label;
    push(s, TASK_NODE, 0, follower);
    push(s, TASK_END, 0, 0);
}

static void emit_node(Structuriser *s, uint32_t index)
{
    const BasicBlock *block = &s->cfg.blocks[index];
    uint32_t after_loop = index + block->loop_size, follower = s->nodes[index].last_follower;
    if (block->loop_size && follower < after_loop) {
        open_loop(s, index);
        push(s, TASK_END, 0, 0);
    }
    for (; follower; follower = s->nodes[follower].earlier_follower) {
        bool is_first_after_loop = block->loop_size && follower >= after_loop &&
                                   s->nodes[follower].earlier_follower < after_loop;
        open_for_follower(s, follower,
                          is_first_after_loop ? open_loop(s, index) : ir_block(&s->w.b));
    }
    if (s->nodes[index].region_size) {
        emit_region(s, index);
        return;
    }
    emit_code(s, block);
    if (block->num_successors == 2)
        emit_branch(s, index);
    else if (block->num_successors)
        emit_edge(s, index, block->successors[0]);
}

void ir_structure(IrModule *module, IrFunc *fn, StructureForm form)
{
    Structuriser s = {.arena = &module->job->scratch};
    rewrite_start(&s.w, module, fn, NULL);
    fn->is_raw = true;
    fn->num_labels = 0;
    s.cfg = cfg_build(module->job, &s.w.old);
    s.nodes = NEW_ARRAY(s.arena, Node, s.cfg.num_blocks);
    s.var_of = NEW_ARRAY(s.arena, uint32_t, s.w.old.num_insts);
    s.first_phi_var = NEW_UNINIT(s.arena, uint32_t, s.w.old.num_insts);
    find_regions(&s, form);
    for (uint32_t i = 1; i < s.cfg.num_blocks; i++)
        if (s.nodes[i].leader == i)
            place_node(&s, i);
    assign_variables(&s);

    if (form == STRUCTURE_BLOCK_IPS)
        ir_set(&s.w.b, s.next_block_var, ir_const(&s.w.b, IR_I32, 0));
    for (push(&s, TASK_NODE, 0, 0); s.tasks.len;) {
        Task task = VEC_POP(s.tasks);
        switch (task.kind) {
        case TASK_NODE: emit_node(&s, task.to); break;
        case TASK_EDGE: emit_edge(&s, task.from, task.to); break;
        case TASK_ELSE: ir_else(&s.w.b); break;
        case TASK_END: ir_end(&s.w.b, NULL); break;
        }
    }
    rewrite_finish(&s.w);
}

bool ir_may_miss_barrier(Arena *arena, const IrFunc *fn)
{
    enum { IN_LOOP = 1, PARTED = 2 };
    if (!ir_has_op(fn, IR_BARRIER) || !ir_has_op(fn, IR_LOOP))
        return false;
    ArenaMark mark = arena_mark(arena);
    const bool *varying = ir_find_varying(arena, fn);
    uint8_t *outer_states = NEW_UNINIT(arena, uint8_t, fn->num_insts), state = 0;
    Value v = 1;
    for (; v < fn->num_insts && !(fn->insts[v].op == IR_BARRIER && state & PARTED); v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_END)
            state = outer_states[inst->imm];
        if (!ir_has(inst, OP_OPENS))
            continue;
        outer_states[v] = state;
        if (state & IN_LOOP && (varying[v] || varying[ir_end_of(fn, v)]))
            state |= PARTED;
        if (inst->op == IR_LOOP)
            state |= varying[v] ? IN_LOOP | PARTED : IN_LOOP;
    }
    arena_release(arena, mark);
    return v < fn->num_insts;
}
