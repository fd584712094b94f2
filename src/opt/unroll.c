/* Unrolls loops. A loop's count comes from running the part of it that depends on constants alone,
 * so it covers any kind of counter. Sizes are judged from the inside out, and a loop whose bounds
 * come from an unrolled one is judged again in each copy. */
#include "ir/eval.h"
#include "opt/passes.h"

/* Instructions after unrolling. */
enum { SMALL_SIZE = 192, PROMOTING_SIZE = 4096, HINTED_SIZE = 32768, MAX_GROWTH = 1 << 18 };
enum { MAX_TRIPS = 1024, MAX_STEPS = 64, MAX_TESTS = 4, MAX_DEPTH = 8, TRACKED_DEPTH = 31 };
enum { SLOW_WEIGHT = 12, NOT_COUNTED = 1u << TRACKED_DEPTH };

/* The loop does not repeat when the condition has this value. */
typedef struct Test {
    Value condition;
    bool ends_if;
} Test;

typedef struct Count {
    uint32_t repeats; /* how often it reaches its CONTINUE, at most */
    Test test;        /* no condition if the count is unknown */
} Count;

typedef struct Loop {
    uint32_t size; /* once inner loops are unrolled, and without what depends on counters alone */
    uint32_t shared_size; /* what its copies would compute only once, which `size` leaves out */
    Value opener;
    bool indexes_table;
    Value back_edge; /* its only CONTINUE, or NO_VALUE */
    uint32_t num_back_edges;
    bool unrolls_fully;
    Value iteration; /* while it is being unrolled, the BLOCK that its CONTINUEs exit */
} Loop;

typedef struct Unroller {
    const IrFunc *fn;
    Arena *arena;
    Rewriter *r;  /* NULL while planning */
    Loop **loops; /* for each LOOP */
    uint64_t *bits;
    uint32_t *step_of; /* the number of the search in which a value became a step */
    uint32_t search;
    Value steps[MAX_STEPS];
    uint32_t num_steps;
    uint32_t depth, copies;
    size_t size_limit;
    Test known; /* its condition is known not to end this copy of the loop */
} Unroller;

static bool outside_constant(Unroller *u, Value v)
{
    if (ir_get_const(u->fn, v, &u->bits[v]))
        return true;
    return u->r && u->r->map[v] && ir_get_const(u->r->b->fn, u->r->map[v], &u->bits[v]);
}

/* Lists what a value is computed from, and fails unless it all comes from constants. */
static bool add_steps(Unroller *u, Value loop, Value v)
{
    const IrFunc *fn = u->fn;
    const IrInst *inst = &fn->insts[v];
    if (v < loop || ir_has(inst, OP_FLOATS))
        return outside_constant(u, v);
    if (u->step_of[v] == u->search)
        return true;
    if (u->num_steps == MAX_STEPS)
        return false;
    u->step_of[v] = u->search;
    uint32_t at = u->num_steps++;
    for (; at && u->steps[at - 1] > v; at--)
        u->steps[at] = u->steps[at - 1];
    u->steps[at] = v;
    if (inst->op == IR_PHI) {
        if (ir_phi_owner(fn, v) != loop)
            return false;
        Value first = ir_args(fn, &fn->insts[loop])[inst->imm];
        if (!outside_constant(u, first))
            return false;
        u->bits[v] = u->bits[first];
        return add_steps(u, loop, ir_args(fn, &fn->insts[u->loops[loop]->back_edge])[inst->imm]);
    }
    /* A target's answer may differ from ours where floats are concerned. */
    if (!ir_has(inst, OP_PURE) || !ir_is_int(inst->type))
        return false;
    for (uint32_t i = 0; i < inst->num_args; i++)
        if (!add_steps(u, loop, inst->args[i]))
            return false;
    return true;
}

static bool is_signed_or_equality(const IrInst *inst)
{
    return inst->op == IR_SLT || inst->op == IR_SLE || inst->op == IR_IEQ || inst->op == IR_INE;
}

/* A window, such as `for (j = y - 1; j <= y + 1; j++)`, runs the same wherever it lies. */
static Count run_window(const Unroller *u, Value loop, Test test)
{
    const IrFunc *fn = u->fn;
    const IrInst *compare = &fn->insts[test.condition];
    for (int side = 0; side < 2 && is_signed_or_equality(compare); side++) {
        int64_t ahead, start, step, limit;
        Value phi = ir_split_sum(fn, compare->args[side], &ahead);
        if (fn->insts[phi].op != IR_PHI || ir_phi_owner(fn, phi) != loop)
            continue;
        Value first = ir_args(fn, &fn->insts[loop])[fn->insts[phi].imm];
        Value next = ir_args(fn, &fn->insts[u->loops[loop]->back_edge])[fn->insts[phi].imm];
        if (ir_split_sum(fn, next, &step) != phi ||
            ir_split_sum(fn, first, &start) != ir_split_sum(fn, compare->args[!side], &limit))
            continue;
        IrConst args[2] = {{IR_I64, (uint64_t)limit}, {IR_I64, (uint64_t)limit}};
        for (uint32_t repeats = 0; repeats <= MAX_TRIPS; repeats++) {
            args[side].bits = (uint64_t)start + (uint64_t)ahead + repeats * (uint64_t)step;
            if (ir_eval(compare->op, IR_I1, args) == test.ends_if)
                return (Count){repeats, test};
        }
    }
    return (Count){0};
}

static Count run_test(Unroller *u, Value loop, Test test)
{
    const IrFunc *fn = u->fn;
    u->search++;
    u->num_steps = 0;
    if (!add_steps(u, loop, test.condition))
        return run_window(u, loop, test);
    const Value *passed = ir_args(fn, &fn->insts[u->loops[loop]->back_edge]);
    for (uint32_t repeats = 0; repeats <= MAX_TRIPS; repeats++) {
        uint32_t num_phis = 0;
        for (uint32_t s = 0; s < u->num_steps; s++) {
            const IrInst *inst = &fn->insts[u->steps[s]];
            IrConst args[3];
            for (uint32_t i = 0; i < inst->num_args; i++)
                args[i] = (IrConst){ir_type_of(fn, inst->args[i]), u->bits[inst->args[i]]};
            if (inst->op == IR_PHI)
                num_phis++;
            else
                u->bits[u->steps[s]] = ir_eval(inst->op, inst->type, args);
        }
        if (u->bits[test.condition] == test.ends_if)
            return (Count){repeats, test};
        uint64_t next[MAX_STEPS];
        for (uint32_t s = 0; s < num_phis; s++)
            next[s] = u->bits[passed[fn->insts[u->steps[s]].imm]];
        for (uint32_t s = 0; s < num_phis; s++)
            u->bits[u->steps[s]] = next[s];
    }
    return (Count){0};
}

/* Whether every way out of an arm also leaves the loop. */
static bool leaves_loop(const IrFunc *fn, Value arm, Value loop)
{
    for (Value v = arm + 1; v < fn->insts[arm].imm; v++)
        if (fn->insts[v].op == IR_EXIT && fn->insts[v].imm > loop && fn->insts[v].imm <= arm)
            return false;
    return true;
}

/* Tries the IFs that every path to the CONTINUE passes. */
static Count count_loop(Unroller *u, Value loop)
{
    const IrFunc *fn = u->fn;
    Value back_edge = u->loops[loop]->back_edge;
    Count best = {0};
    for (Value v = loop + 1, tried = 0; v < back_edge && tried < MAX_TESTS; v++) {
        const IrInst *inst = &fn->insts[v];
        if (!ir_has(inst, OP_OPENS))
            continue;
        Value end = ir_end_of(fn, v);
        Test test = {0};
        if (inst->op == IR_IF && end > back_edge)
            test = (Test){inst->args[0], back_edge > inst->imm};
        else if (inst->op == IR_IF && leaves_loop(fn, v, loop))
            test = (Test){inst->args[0], true};
        else if (inst->op == IR_IF && leaves_loop(fn, inst->imm, loop))
            test = (Test){inst->args[0], false};
        v = end < back_edge ? end : test.ends_if ? inst->imm : v;
        Count count = test.condition ? (tried++, run_test(u, loop, test)) : (Count){0};
        if (count.test.condition && (!best.test.condition || count.repeats < best.repeats))
            best = count;
    }
    return best;
}

static uint32_t size_limit(const IrInst *inst, const Loop *loop, uint32_t repeats)
{
    if (inst->flags == IR_UNROLL_NEVER)
        return 0;
    if (inst->flags)
        return inst->flags >= repeats ? HINTED_SIZE : 0;
    return repeats <= 1 ? UINT32_MAX : loop->indexes_table ? PROMOTING_SIZE : SMALL_SIZE;
}

static bool is_partly_unrolled(const IrInst *inst, const Loop *loop)
{
    return inst->flags > IR_UNROLL_NEVER && inst->flags != IR_UNROLL_FULLY &&
           (uint64_t)inst->flags * loop->size <= HINTED_SIZE;
}

static bool is_table(const IrFunc *fn, const IrInst *base)
{
    if (base->op == IR_SLOT)
        return fn->slots.data[base->imm].size <= MAX_PROMOTED_BYTES;
    return base->op == IR_PARAM && fn->kernel && fn->kernel->args[base->imm].kind == ARG_VALUE;
}

/* For each value, a bit for the depth of each loop whose counter it depends on, and NOT_COUNTED if
 * it depends on anything but counters and constants. The address of a table counts as constant. */
static uint32_t counters_of(const IrFunc *fn, const uint32_t *counters, Value v, uint32_t depth)
{
    const IrInst *inst = &fn->insts[v];
    if (inst->op == IR_CONST || is_table(fn, inst))
        return 0;
    if (inst->op == IR_PHI && fn->insts[ir_phi_owner(fn, v)].op == IR_LOOP &&
        depth <= TRACKED_DEPTH)
        return counters[ir_args(fn, &fn->insts[ir_phi_owner(fn, v)])[inst->imm]] |
               1u << (depth - 1);
    if (inst->op == IR_PHI && fn->insts[ir_phi_owner(fn, v)].op == IR_END)
        return counters[v];
    if (!ir_has(inst, OP_PURE) || !inst->num_args)
        return NOT_COUNTED;
    return counters[inst->args[0]] | counters[inst->args[1]] | counters[inst->args[2]];
}

/* What an IF chooses depends on its condition too. */
static void pass_counters(const IrFunc *fn, uint32_t *counters, const IrInst *exit)
{
    const IrInst *opener = &fn->insts[exit->imm];
    uint32_t choice = opener->op == IR_IF ? counters[opener->args[0]] : NOT_COUNTED;
    for (uint32_t i = 0; i < exit->num_args; i++)
        counters[ir_jump_target(fn, exit) + 1 + i] |= choice | counters[ir_args(fn, exit)[i]];
}

/* Beside a slow instruction a loop costs little, so unrolling gains little. */
static uint32_t weight(const IrInst *inst)
{
    if (inst->op == IR_IMAGE_SAMPLE || inst->op == IR_IMAGE_READ || inst->op == IR_CALL ||
        ir_has(inst, OP_COSTLY))
        return SLOW_WEIGHT;
    return !ir_has(inst, OP_FLOATS | OP_TERMINATES) && inst->op != IR_PHI &&
           inst->op != IR_EXTRACT && inst->op != IR_ELSE && inst->op != IR_END;
}

/* How a value changes from one copy of the innermost loop around it to the next. An offset of
 * something fixed mostly ends as the constant in an address. */
typedef enum Change { FIXED, OFFSET, FREE } Change;

static Change change_of(const IrFunc *fn, const uint8_t *changes, Value loop, Value v)
{
    const IrInst *inst = &fn->insts[v];
    if (!ir_has(inst, OP_PURE))
        return FREE;
    Change most = FIXED;
    for (uint32_t i = 0; i < inst->num_args; i++)
        most = inst->args[i] < loop ? most : MAX(most, changes[inst->args[i]]);
    bool scales = inst->op == IR_SHL || inst->op == IR_IMUL;
    bool keeps_offset = scales
                            ? fn->insts[inst->args[1]].op == IR_CONST
                            : inst->op == IR_IADD || inst->op == IR_SEXT || inst->op == IR_PTR_ADD;
    return most == OFFSET && !keeps_offset ? FREE : most;
}

static bool plan_loops(Unroller *u)
{
    const IrFunc *fn = u->fn;
    uint32_t *counters = NEW_ARRAY(u->arena, uint32_t, fn->num_insts), size = 0;
    uint8_t *changes = NEW_ARRAY(u->arena, uint8_t, fn->num_insts);
    VEC(Loop *) open = {0};
    bool has_work = false;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        counters[v] = counters_of(fn, counters, v, open.len);
        if (open.len && counters[v] < NOT_COUNTED) {
            changes[v] = counters[v] >> (MIN(open.len, TRACKED_DEPTH) - 1) ? OFFSET : FIXED;
        } else if (open.len) {
            Loop *loop = VEC_LAST(open);
            changes[v] = change_of(fn, changes, loop->opener, v);
            *(changes[v] == FREE ? &size : &loop->shared_size) += weight(inst);
        }
        if (inst->op == IR_LOOP) {
            u->loops[v] = NEW(u->arena, Loop);
            *u->loops[v] = (Loop){.size = size, .opener = v};
            VEC_PUSH(u->arena, open, u->loops[v]);
        } else if (inst->op == IR_EXIT) {
            pass_counters(fn, counters, inst);
        } else if (inst->op == IR_CONTINUE) {
            Loop *loop = u->loops[inst->imm];
            loop->back_edge = loop->num_back_edges++ ? NO_VALUE : v;
        } else if (ir_is_pointer(inst->type) && counters[v] < NOT_COUNTED) {
            for (uint32_t i = 0; i < MIN(open.len, TRACKED_DEPTH); i++)
                open.data[i]->indexes_table |= counters[v] >> i & 1;
        } else if (inst->op == IR_END && fn->insts[inst->imm].op == IR_LOOP) {
            const IrInst *opener = &fn->insts[inst->imm];
            Loop *loop = VEC_POP(open);
            size++;
            loop->size = size - loop->size;
            Count count = opener->flags == IR_UNROLL_NEVER ? (Count){0} : count_loop(u, inst->imm);
            uint64_t unrolled = (uint64_t)count.repeats * loop->size;
            loop->unrolls_fully =
                count.test.condition && unrolled <= size_limit(opener, loop, count.repeats);
            if (loop->unrolls_fully)
                size += (uint32_t)unrolled - loop->size;
            size += loop->shared_size;
            has_work |= loop->unrolls_fully || is_partly_unrolled(opener, loop);
        }
    }
    return has_work;
}

/* Copies the body once, from the values of the phis to their next ones. */
static void copy_iteration(Unroller *u, Value loop, Value *values)
{
    Rewriter *r = u->r;
    const IrInst *inst = &u->fn->insts[loop];
    memcpy(&r->map[loop + 1], values, inst->num_args * sizeof(Value));
    u->loops[loop]->iteration = ir_block(r->b);
    rewrite_range(r, loop + 1, inst->imm);
    ir_end(r->b, values);
    u->loops[loop]->iteration = NO_VALUE;
}

static void unroll_fully(Unroller *u, Value loop, Value *values, uint32_t repeats)
{
    Builder *b = u->r->b;
    u->r->map[loop] = ir_block(b);
    for (uint32_t i = 0; i <= repeats && b->is_reachable; i++)
        copy_iteration(u, loop, values);
    ir_unreachable(b);
}

/* With a known count, only one of the copies needs its test. */
static void unroll_partly(Unroller *u, Value loop, Value *values, Count count)
{
    Builder *b = u->r->b;
    const IrInst *inst = &u->fn->insts[loop];
    Value *phis = NEW_UNINIT(u->arena, Value, inst->num_args);
    Test outer = u->known;
    u->r->map[loop] = ir_loop(b, IR_UNROLL_NEVER, values, inst->num_args, phis);
    for (uint32_t i = 0; i < inst->flags && b->is_reachable; i++) {
        u->known = i == count.repeats % inst->flags ? (Test){0} : count.test;
        copy_iteration(u, loop, phis);
    }
    u->known = outer;
    ir_continue(b, u->r->map[loop], phis, inst->num_args);
}

static bool unroll_loop(Unroller *u, Value v)
{
    const IrInst *inst = &u->fn->insts[v];
    const Loop *loop = u->loops[v];
    if (u->depth == MAX_DEPTH || u->r->b->fn->num_insts > u->size_limit ||
        !(loop->unrolls_fully || u->depth || is_partly_unrolled(inst, loop)))
        return false;
    Count count = count_loop(u, v);
    uint64_t size = (uint64_t)count.repeats * loop->size * u->copies;
    bool fully = count.test.condition &&
                 (loop->unrolls_fully || size <= size_limit(inst, loop, count.repeats));
    if (!fully && !is_partly_unrolled(inst, loop))
        return false;
    uint32_t copies = u->copies;
    u->copies = MIN(copies * MAX(fully ? count.repeats : inst->flags, 1), HINTED_SIZE);
    u->depth++;
    if (fully)
        unroll_fully(u, v, rewrite_args(u->r, v), count.repeats);
    else
        unroll_partly(u, v, rewrite_args(u->r, v), count);
    ir_end(u->r->b, &u->r->map[inst->imm + 1]);
    u->depth--;
    u->copies = copies;
    return true;
}

static bool unroll_hook(Rewriter *r, Value old)
{
    Unroller *u = r->context;
    const IrInst *inst = &r->old->insts[old];
    if (old == u->known.condition) {
        rewrite_define(r, old, ir_const(r->b, IR_I1, !u->known.ends_if));
        return true;
    }
    if (inst->op == IR_CONTINUE && u->loops[inst->imm]->iteration) {
        ir_exit(r->b, u->loops[inst->imm]->iteration, rewrite_args(u->r, old), inst->num_args);
        return true;
    }
    return inst->op == IR_LOOP && unroll_loop(u, old);
}

bool opt_unroll(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    if (!ir_has_op(fn, IR_LOOP))
        return false;
    Unroller u = {fn, &module->job->scratch, .copies = 1, .size_limit = fn->num_insts + MAX_GROWTH};
    ArenaMark mark = arena_mark(u.arena);
    u.loops = NEW_UNINIT(u.arena, Loop *, fn->num_insts);
    u.bits = NEW_UNINIT(u.arena, uint64_t, fn->num_insts);
    u.step_of = NEW_ARRAY(u.arena, uint32_t, fn->num_insts);
    bool has_work = plan_loops(&u);
    if (has_work) {
        Rewrite w;
        rewrite_start(&w, module, fn, env);
        u.fn = &w.old;
        u.r = &w.r;
        w.r.hook = unroll_hook;
        w.r.context = &u;
        rewrite_range(&w.r, 1, w.old.num_insts);
        rewrite_finish(&w);
    }
    arena_release(u.arena, mark);
    return has_work;
}
