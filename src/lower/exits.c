#include "lower/exits.h"

/* Moving code to its EXIT nests it deeper, in the hardware's stack and in this walk. */
enum { MAX_NESTED_IFS = 24, MAX_NESTED_ARMS = 256 };

/* A jump whose lanes are falling towards their target, so far unmarked. */
typedef struct Falling {
    uint32_t step; /* left empty, for a STEP_MARK or a STEP_CONTINUE */
    uint32_t mark;
    bool may_continue;
} Falling;

typedef struct Target {
    uint32_t num_jumps, num_marked;
    bool is_passed; /* its lanes have arrived, or what follows it has moved */
} Target;

typedef struct Planner {
    Arena *arena;
    const IrFunc *fn;
    FlowPlan plan;
    Target *targets; /* by mark */
    VEC(Falling) falling, broken;
    uint32_t num_marked;
    Value loop;
    unsigned num_ifs, num_arms;
} Planner;

/* How many jumps were under way before a construct began. */
typedef struct Tally {
    uint32_t falling, marked;
} Tally;

static uint32_t exit_mark(Value opener)
{
    return 2 * opener;
}

static uint32_t mark_of(const IrInst *jump)
{
    return jump->op == IR_RETURN ? 0 : exit_mark(jump->imm) + (jump->op == IR_CONTINUE);
}

static void add(Planner *p, StepKind kind, uint32_t at)
{
    VEC_PUSH(p->arena, p->plan.steps, {kind, at});
}

static Value after_phis(const IrFunc *fn, Value owner)
{
    Value next = owner + 1;
    while (fn->insts[next].op == IR_PHI || fn->insts[next].op == IR_NOP)
        next++;
    return next;
}

static bool leaves_loop(const Planner *p, const IrInst *jump)
{
    return p->loop && jump->op != IR_UNREACHABLE && mark_of(jump) <= exit_mark(p->loop);
}

static bool takes_sequel(const Planner *p, const IrInst *jump)
{
    return jump->op == IR_EXIT && p->targets[mark_of(jump)].num_jumps == 1 &&
           !leaves_loop(p, jump) && p->num_ifs <= MAX_NESTED_IFS && p->num_arms <= MAX_NESTED_ARMS;
}

static bool is_bare_jump(const Planner *p, const IrInst *inst)
{
    return (inst->op == IR_EXIT || inst->op == IR_RETURN) && !inst->num_args &&
           !takes_sequel(p, inst);
}

/* Whether the arm after an IF or ELSE is straight code that breaks. */
static bool only_breaks(const Planner *p, Value start)
{
    const IrInst *inst = &p->fn->insts[start + 1];
    while (!ir_has(inst, OP_OPENS | OP_TERMINATES))
        inst++;
    return ir_has(inst, OP_TERMINATES) && leaves_loop(p, inst);
}

static void plan_jump(Planner *p, Value v)
{
    const IrInst *jump = &p->fn->insts[v];
    if (jump->op == IR_UNREACHABLE) {
        add(p, STEP_JUMP, 0);
        return;
    }
    uint32_t mark = mark_of(jump);
    Falling falling = {p->plan.steps.len, mark, jump->op == IR_CONTINUE && jump->imm == p->loop};
    add(p, STEP_NOTHING, mark);
    if (leaves_loop(p, jump)) {
        add(p, STEP_BREAK, 0);
        if (mark != exit_mark(p->loop))
            VEC_PUSH(p->arena, p->broken, falling);
    } else {
        VEC_PUSH(p->arena, p->falling, falling);
    }
    add(p, STEP_JUMP, jump->op == IR_RETURN ? 0 : ir_jump_target(p->fn, jump));
}

/* Stops lanes from falling further unnoticed. Returns whether any are marked. */
static bool catch_falling(Planner *p, Tally before)
{
    while (p->falling.len > before.falling) {
        Falling jump = VEC_POP(p->falling);
        if (p->targets[jump.mark].is_passed)
            continue;
        p->plan.steps.data[jump.step].kind = jump.may_continue ? STEP_CONTINUE : STEP_MARK;
        p->targets[jump.mark].num_marked += !jump.may_continue;
        p->num_marked += !jump.may_continue;
        p->plan.has_marks |= !jump.may_continue;
    }
    return p->num_marked > before.marked;
}

static void arrive(Planner *p, uint32_t mark)
{
    Target *target = &p->targets[mark];
    if (target->num_marked)
        add(p, STEP_UNMARK, mark);
    p->num_marked -= target->num_marked;
    target->is_passed = true;
}

static void plan_arm(Planner *p, Value start, Value owner);

static void plan_if(Planner *p, Value v)
{
    Value first = v, second = p->fn->insts[v].imm;
    bool swaps = !only_breaks(p, first) &&
                 (only_breaks(p, second) || is_bare_jump(p, &p->fn->insts[after_phis(p->fn, v)]));
    if (swaps)
        first = second, second = v;
    bool needs_else = !only_breaks(p, first);
    add(p, swaps ? STEP_UNLESS : STEP_IF, v);
    p->num_ifs++;
    plan_arm(p, first, v);
    add(p, needs_else ? STEP_ELSE : STEP_END_IF, 0);
    p->num_ifs -= !needs_else;
    add(p, STEP_LABEL, p->fn->insts[v].imm);
    plan_arm(p, second, v);
    if (needs_else)
        add(p, STEP_END_IF, 0);
    p->num_ifs -= needs_else;
}

static void plan_loop(Planner *p, Value v, Tally before)
{
    Value outer = p->loop;
    uint32_t num_broken = p->broken.len;
    add(p, STEP_PASS, v);
    add(p, STEP_LOOP, v);
    p->loop = v;
    plan_arm(p, v, v);
    arrive(p, exit_mark(v) + 1);
    if (catch_falling(p, before)) {
        add(p, STEP_IF_MARKED, 0);
        add(p, STEP_BREAK, 0);
        add(p, STEP_END_IF, 0);
    }
    add(p, STEP_END_LOOP, v);
    p->loop = outer;
    while (p->broken.len > num_broken)
        VEC_PUSH(p->arena, p->falling, VEC_POP(p->broken));
}

/* Returns whether code follows it. */
static bool plan_construct(Planner *p, Value v, Tally before)
{
    if (p->fn->insts[v].op == IR_IF)
        plan_if(p, v);
    else if (p->fn->insts[v].op == IR_LOOP)
        plan_loop(p, v, before);
    else
        plan_arm(p, v, v);
    Target *target = &p->targets[exit_mark(v)];
    if (target->is_passed || !target->num_jumps)
        return false;
    arrive(p, exit_mark(v));
    add(p, STEP_LABEL, ir_end_of(p->fn, v));
    return true;
}

/* `owner` is the construct that lanes fall out of at the end of this. */
static void plan_arm(Planner *p, Value start, Value owner)
{
    bool is_guarded = false;
    p->num_arms++;
    for (Value v = after_phis(p->fn, start);;) {
        const IrInst *inst = &p->fn->insts[v];
        if (ir_has(inst, OP_OPENS)) {
            Tally before = {p->falling.len, p->num_marked};
            if (!plan_construct(p, v, before))
                break;
            Value end = ir_end_of(p->fn, v);
            v = after_phis(p->fn, end);
            const IrInst *next = &p->fn->insts[v];
            bool is_harmless =
                is_bare_jump(p, next) && mark_of(next) == exit_mark(owner) && !leaves_loop(p, next);
            if (!is_harmless && catch_falling(p, before)) {
                if (is_guarded)
                    add(p, STEP_END_IF, 0);
                add(p, STEP_IF_UNMARKED, 0);
                p->num_ifs += !is_guarded;
                is_guarded = true;
            }
            add(p, STEP_RESUME, end);
        } else if (!ir_has(inst, OP_TERMINATES)) {
            add(p, STEP_CODE, v++);
        } else {
            if (inst->op == IR_EXIT || inst->op == IR_CONTINUE)
                add(p, STEP_PASS, v);
            if (!takes_sequel(p, inst)) {
                plan_jump(p, v);
                break;
            }
            p->targets[mark_of(inst)].is_passed = true;
            add(p, STEP_RESUME, ir_jump_target(p->fn, inst));
            v = after_phis(p->fn, ir_jump_target(p->fn, inst));
        }
    }
    if (is_guarded)
        add(p, STEP_END_IF, 0);
    p->num_ifs -= is_guarded;
    p->num_arms--;
}

FlowPlan lower_exits(Arena *arena, const IrFunc *fn)
{
    Planner p = {arena, fn, .targets = NEW_ARRAY(arena, Target, exit_mark(fn->num_insts))};
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        if (inst->op == IR_EXIT)
            p.targets[mark_of(inst)].num_jumps++;
    VEC_RESERVE(arena, p.plan.steps, fn->num_insts);
    plan_arm(&p, 0, 0);
    add(&p, STEP_LABEL, 0);
    return p.plan;
}
