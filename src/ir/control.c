/* The builder's constructs. An SSA builder simplifies each one in place as it ends, turning the
 * structure that it no longer needs into NOPs, which the next copy drops. */
#include "ir/builder_state.h"

/* How much may run in vain to save a branch. */
enum { MAX_SPECULATED_COST = 10, MAX_SELECTS = 16, MAX_FACT_DEPTH = 4 };

#define HEAP_PUSH(b, vec, ...)                                                             \
    do {                                                                                   \
        if ((vec).len == (vec).cap) {                                                      \
            (vec).cap = (vec).cap * 2 + 16;                                                \
            (vec).data =                                                                   \
                job_realloc((b)->module->job, (vec).data, (vec).cap * sizeof *(vec).data); \
        }                                                                                  \
        (vec).data[(vec).len++] = __VA_ARGS__;                                             \
    } while (0)

#define EACH_JUMP(b, link, list) for (uint32_t link = list; link; link = jump_at(b, link)->older)

static Jump *jump_at(const Builder *b, uint32_t link)
{
    return &b->state->jumps.data[link - 1];
}

static IrInst *jump_inst(const Builder *b, uint32_t link)
{
    return &b->fn->insts[jump_at(b, link)->at];
}

static Value *jump_args(const Builder *b, uint32_t link)
{
    return ir_mutable_args(b->fn, jump_inst(b, link));
}

static Value append_bare(Builder *b, IrOp op, uint32_t imm)
{
    return builder_append(b, (IrInst){(uint8_t)op, .imm = imm}, NULL, 0);
}

static void erase(Builder *b, Value at)
{
    b->fn->insts[at] = (IrInst){IR_NOP};
}

/* What lies in an inner construct was hidden when that ended. */
static void hide_since(Builder *b, Value opener)
{
    const IrInst *insts = b->fn->insts;
    uint8_t *marks = b->state->marks;
    for (Value v = b->fn->num_insts - 1; v > opener;
         v = insts[v].op == IR_END ? insts[v].imm : v - 1)
        marks[v] = MARK_HIDDEN;
}

static void assume(Builder *b, Value condition, bool holds, unsigned depth)
{
    IrInst inst = b->fn->insts[condition];
    Mark mark = b->state->marks[condition];
    if (b->fn->is_raw || mark == MARK_TRUE || mark == MARK_FALSE || inst.op == IR_CONST)
        return;
    b->state->marks[condition] = holds ? MARK_TRUE : MARK_FALSE;
    HEAP_PUSH(b, b->state->facts, condition);
    if (depth < MAX_FACT_DEPTH && (inst.op == IR_NOT || inst.op == (holds ? IR_AND : IR_OR)))
        for (uint32_t i = 0; i < inst.num_args; i++)
            assume(b, inst.args[i], holds != (inst.op == IR_NOT), depth + 1);
}

static void forget_facts(Builder *b, const Construct *c)
{
    while (b->state->facts.len > c->num_facts) {
        uint8_t *mark = &b->state->marks[VEC_POP(b->state->facts)];
        *mark = *mark == MARK_HIDDEN ? MARK_HIDDEN : MARK_NONE;
    }
}

static Mark known_truth(const Builder *b, Value condition)
{
    IrInst inst = b->fn->insts[condition];
    if (inst.op == IR_CONST || inst.op == IR_UNDEF)
        return ir_const_bits(&inst) ? MARK_TRUE : MARK_FALSE;
    Mark mark = b->state->marks[condition];
    if (mark == MARK_TRUE || mark == MARK_FALSE)
        return mark;
    if (!b->state->facts.len || !ir_invert_compare(&inst))
        return MARK_NONE;
    mark = b->state->marks[builder_find(b, &inst)];
    return mark == MARK_TRUE ? MARK_FALSE : mark == MARK_FALSE ? MARK_TRUE : MARK_NONE;
}

static Construct *open_construct(Builder *b, IrInst head, const Value *args, uint32_t count)
{
    BuilderState *s = b->state;
    Value opener = b->is_reachable || b->fn->is_raw ? builder_append(b, head, args, count) : 0;
    HEAP_PUSH(b, s->open,
              (Construct){opener, opener, opener, .num_facts = s->facts.len,
                          .was_reachable = b->is_reachable});
    return &VEC_LAST(s->open);
}

static Construct *innermost(const Builder *b)
{
    CHECK(b->module->job, b->state->open.len);
    return &VEC_LAST(b->state->open);
}

static Construct *find_construct(const Builder *b, Value label)
{
    Construct *low = b->state->open.data, *high = innermost(b);
    while (high->label != label && low < high) {
        Construct *middle = low + (high - low) / 2;
        if (middle->label < label)
            low = middle + 1;
        else
            high = middle;
    }
    CHECK(b->module->job, high->label == label);
    return high;
}

static Value terminate(Builder *b, IrOp op, uint32_t imm, const Value *values, uint32_t count)
{
    if (!b->is_reachable)
        return NO_VALUE;
    b->is_reachable = false;
    return builder_append(b, (IrInst){(uint8_t)op, .imm = imm}, values, count);
}

static void jump(Builder *b, IrOp op, Construct *c, const Value *values, uint32_t count)
{
    uint32_t *list = op == IR_EXIT ? &c->exits : &c->continues;
    Value at = terminate(b, op, c->opener, values, count);
    if (!at)
        return;
    CHECK(b->module->job, !*list || jump_inst(b, *list)->num_args == count);
    HEAP_PUSH(b, b->state->jumps, (Jump){at, *list});
    *list = b->state->jumps.len;
}

void ir_exit(Builder *b, Value label, const Value *values, uint32_t count)
{
    if (b->is_reachable)
        jump(b, IR_EXIT, find_construct(b, label), values, count);
}

void ir_continue(Builder *b, Value loop, const Value *values, uint32_t count)
{
    if (b->is_reachable)
        jump(b, IR_CONTINUE, find_construct(b, loop), values, count);
}

void ir_return(Builder *b, const Value *values, uint32_t count)
{
    terminate(b, IR_RETURN, 0, values, count);
}

void ir_unreachable(Builder *b)
{
    terminate(b, IR_UNREACHABLE, 0, NULL, 0);
}

void ir_goto(Builder *b, uint32_t label)
{
    terminate(b, IR_GOTO, label, NULL, 0);
}

void ir_label(Builder *b, uint32_t label)
{
    append_bare(b, IR_LABEL, label);
    b->is_reachable = true;
}

Value ir_block(Builder *b)
{
    return open_construct(b, (IrInst){IR_BLOCK}, NULL, 0)->label;
}

static Value append_phi(Builder *b, Value like, uint32_t position)
{
    return builder_append(b, (IrInst){IR_PHI, b->fn->insts[like].type, .imm = position}, NULL, 0);
}

Value ir_loop(Builder *b, unsigned unroll, const Value *first, uint32_t count, Value *phis)
{
    IrInst head = {IR_LOOP, .flags = (uint16_t)unroll};
    Value label = open_construct(b, head, first, count)->label;
    for (uint32_t i = 0; i < count; i++)
        phis[i] = label ? append_phi(b, first[i], i) : first[i];
    /* A GOTO may enter the body and come round to the top. */
    b->is_reachable |= b->fn->is_raw;
    return label;
}

Value ir_if(Builder *b, Value condition)
{
    Mark truth = b->fn->is_raw || !b->is_reachable ? MARK_NONE : known_truth(b, condition);
    Construct *c = open_construct(b, (IrInst){truth ? IR_BLOCK : IR_IF}, &condition, !truth);
    c->pending_else = !truth ? ELSE_PLAIN : truth == MARK_TRUE ? ELSE_SKIPPED : ELSE_TAKEN;
    if (truth == MARK_FALSE)
        b->is_reachable = false;
    else if (!truth && c->opener)
        assume(b, condition, true, 0);
    return c->label;
}

static bool is_last(const Builder *b, uint32_t link)
{
    return link && jump_at(b, link)->at == b->fn->num_insts - 1;
}

/* Of running what lies strictly between two instructions when it is not asked for. */
static unsigned speculation_cost(const IrFunc *fn, Value after, Value before)
{
    unsigned cost = 0;
    for (Value v = after + 1; v < before && cost <= MAX_SPECULATED_COST; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_NOP || ir_has(inst, OP_FLOATS))
            continue;
        bool is_estimate = inst->type == IR_F32 && inst->flags & (IR_LOOSE | IR_APPROXIMATE);
        if (!ir_has(inst, OP_PURE) || (ir_has(inst, OP_COSTLY) && !is_estimate))
            return MAX_SPECULATED_COST + 1;
        if (inst->op != IR_FNEG && inst->op != IR_FABS)
            cost += ir_has(inst, OP_COSTLY)                        ? 7
                    : inst->type == IR_I64 || inst->type == IR_F64 ? 2
                                                                   : 1;
    }
    return cost;
}

/* The construct's newest exit is the last instruction, and ends straight code after `second`. The
 * one before ends the first arm of `branch`. If both ways are cheap, runs both and exits once. */
static bool merge_exits(Builder *b, Construct *c, Value branch, Value second)
{
    IrFunc *fn = b->fn;
    uint32_t newest = c->exits, older = jump_at(b, newest)->older;
    Value first_exit = jump_at(b, older)->at;
    if (speculation_cost(fn, branch, first_exit) + speculation_cost(fn, second, fn->num_insts - 1) >
        MAX_SPECULATED_COST)
        return false;
    uint32_t count = jump_inst(b, newest)->num_args, selects = 0;
    for (uint32_t i = 0; i < count; i++)
        selects += jump_args(b, older)[i] != jump_args(b, newest)[i];
    if (selects > MAX_SELECTS)
        return false;

    Arena *scratch = &b->module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Value *values = arena_copy(scratch, jump_args(b, older), count * sizeof(Value));
    Value *others = arena_copy(scratch, jump_args(b, newest), count * sizeof(Value));
    Value condition = fn->insts[branch].args[0];
    forget_facts(b, c);
    fn->num_insts--;
    erase(b, branch);
    for (Value v = first_exit; v <= second; v++)
        erase(b, v);
    memset(b->state->marks + branch, MARK_NONE, fn->num_insts - branch);
    c->exits = jump_at(b, older)->older;
    b->is_reachable = true;
    for (uint32_t i = 0; i < count; i++)
        values[i] = ir_ternary(b, IR_SELECT, condition, values[i], others[i]);
    jump(b, IR_EXIT, c, values, count);
    arena_release(scratch, mark);
    return true;
}

/* If the arm ends `if c { ...; exit } ...; exit`, both to this construct, gives that IF. */
static Value last_guard(const Builder *b, const Construct *c)
{
    if (!is_last(b, c->exits) || !jump_at(b, c->exits)->older)
        return NO_VALUE;
    const IrInst *next = jump_inst(b, jump_at(b, c->exits)->older) + 1;
    if (next->op != IR_ELSE || !next->imm)
        return NO_VALUE;
    Value branch = b->fn->insts[next->imm].imm;
    return b->state->marks[branch] == MARK_GUARD ? branch : NO_VALUE;
}

static void end_arm(Builder *b, Construct *c)
{
    jump(b, IR_EXIT, c, NULL, 0);
    for (Value guard; (guard = last_guard(b, c));)
        if (!merge_exits(b, c, guard, ir_end_of(b->fn, guard)))
            break;
}

static void append_else(Builder *b, Construct *c)
{
    forget_facts(b, c);
    hide_since(b, c->opener);
    c->arm = append_bare(b, IR_ELSE, 0);
    b->fn->insts[c->opener].imm = c->arm;
    b->is_reachable = c->was_reachable;
}

static void append_end(Builder *b, const Construct *c)
{
    Value end = append_bare(b, IR_END, c->opener);
    b->fn->insts[c->arm].imm = end;
}

/* Nothing leaves the first arm for the END, so the second arm can follow the END. */
static void end_as_guard(Builder *b, Construct *c)
{
    append_else(b, c);
    append_bare(b, IR_EXIT, c->opener);
    append_end(b, c);
    b->state->marks[c->opener] = MARK_GUARD;
    assume(b, b->fn->insts[c->opener].args[0], false, 0);
    c->num_facts = b->state->facts.len;
    c->opener = c->arm = append_bare(b, IR_BLOCK, 0);
}

/* The first arm is empty, so the second takes its place under the opposite condition. */
static void invert_branch(Builder *b, Construct *c)
{
    Value condition = b->fn->insts[c->opener].args[0];
    forget_facts(b, c);
    b->fn->num_insts = c->opener;
    b->is_reachable = true;
    c->exits = 0;
    condition = ir_unary(b, IR_NOT, condition);
    c->opener = c->arm = builder_append(b, (IrInst){IR_IF}, &condition, 1);
    c->pending_else = ELSE_PLAIN;
    assume(b, condition, true, 0);
}

static void begin_else(Builder *b, Construct *c, bool may_invert)
{
    PendingElse pending = c->pending_else;
    c->pending_else = ELSE_NONE;
    if (!c->opener)
        return;
    end_arm(b, c);
    bool is_ssa = !b->fn->is_raw;
    if (pending != ELSE_PLAIN) {
        b->is_reachable = pending == ELSE_TAKEN;
    } else if (is_ssa && !c->exits) {
        end_as_guard(b, c);
    } else if (is_ssa && may_invert && b->fn->num_insts == c->opener + 2 &&
               !jump_inst(b, c->exits)->num_args) {
        invert_branch(b, c);
    } else {
        append_else(b, c);
        assume(b, b->fn->insts[c->opener].args[0], false, 0);
    }
}

void ir_else(Builder *b)
{
    CHECK(b->module->job, innermost(b)->pending_else);
    begin_else(b, innermost(b), true);
}

/* Replaces the uses of phis that keep their first value. A loop that never repeats is a block. */
static void simplify_loop(Builder *b, const Construct *c)
{
    IrFunc *fn = b->fn;
    IrInst *loop = &fn->insts[c->opener];
    const Value *first = ir_args(fn, loop);
    uint32_t count = loop->num_args;
    Value phis = c->opener + 1;
    Arena *scratch = &b->module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    bool *changes = NEW_ARRAY(scratch, bool, count), any_invariant = false;
    for (uint32_t i = 0; i < count; i++) {
        EACH_JUMP (b, link, c->continues)
            changes[i] |= jump_args(b, link)[i] != phis + i && jump_args(b, link)[i] != first[i];
        any_invariant |= !changes[i];
    }
    for (Value v = phis + count; any_invariant && v < fn->num_insts; v++) {
        Value *args = ir_mutable_args(fn, &fn->insts[v]);
        for (uint32_t i = 0; i < fn->insts[v].num_args; i++)
            if (args[i] - phis < count && !changes[args[i] - phis])
                args[i] = first[args[i] - phis];
    }
    arena_release(scratch, mark);
    if (c->continues)
        return;
    for (uint32_t i = 0; i < count; i++)
        erase(b, phis + i);
    *loop = (IrInst){IR_BLOCK, .line = loop->line};
}

static bool has_two_exits(const Builder *b, const Construct *c)
{
    uint32_t older = c->exits ? jump_at(b, c->exits)->older : 0;
    return older && !jump_at(b, older)->older;
}

static void simplify_branch(Builder *b, Construct *c)
{
    if (!has_two_exits(b, c) || !is_last(b, c->exits) ||
        jump_at(b, jump_at(b, c->exits)->older)->at != c->arm - 1)
        return;
    if (merge_exits(b, c, c->opener, c->arm))
        b->fn->insts[c->opener].op = IR_BLOCK;
}

/* `block { if c { A; exit } B; exit }` is `if c { A } else { B }`. */
static void turn_block_into_branch(Builder *b, Construct *c)
{
    Value guard = has_two_exits(b, c) ? last_guard(b, c) : NO_VALUE;
    if (!guard)
        return;
    erase(b, c->opener);
    c->opener = guard;
    c->arm = b->fn->insts[guard].imm;
    b->state->marks[guard] = MARK_NONE;
    erase(b, c->arm + 1);
    erase(b, c->arm + 2);
    EACH_JUMP (b, link, c->exits)
        jump_inst(b, link)->imm = guard;
}

static bool dissolve_block(Builder *b, const Construct *c, Value *results)
{
    if (c->exits) {
        if (!is_last(b, c->exits) || jump_at(b, c->exits)->older)
            return false;
        for (uint32_t i = 0; i < jump_inst(b, c->exits)->num_args; i++)
            results[i] = jump_args(b, c->exits)[i];
        b->fn->num_insts--;
        b->is_reachable = true;
    }
    erase(b, c->opener);
    if (c->opener == b->fn->num_insts - 1)
        b->fn->num_insts--;
    return true;
}

/* The one value that all exits pass in this position, if it is visible after the END. */
static Value agreed_value(const Builder *b, const Construct *c, uint32_t position)
{
    const IrInst *insts = b->fn->insts;
    Value agreed = jump_args(b, c->exits)[position];
    EACH_JUMP (b, link, c->exits) {
        Value value = jump_args(b, link)[position];
        if (insts[agreed].op == IR_UNDEF)
            agreed = value;
        else if (value != agreed && insts[value].op != IR_UNDEF)
            return NO_VALUE;
    }
    return agreed < c->opener || ir_has(&insts[agreed], OP_FLOATS) ? agreed : NO_VALUE;
}

static void append_phis(Builder *b, const Construct *c, Value *results)
{
    uint32_t count = jump_inst(b, c->exits)->num_args, num_phis = 0;
    Value first_phi = b->fn->num_insts;
    for (uint32_t i = 0; i < count; i++) {
        results[i] = b->fn->is_raw ? NO_VALUE : agreed_value(b, c, i);
        if (!results[i])
            results[i] = append_phi(b, jump_args(b, c->exits)[i], num_phis++);
    }
    EACH_JUMP (b, link, num_phis < count ? c->exits : 0) {
        IrInst *exit = jump_inst(b, link);
        Value *args = jump_args(b, link);
        exit->num_args = 0;
        for (uint32_t i = 0; i < count; i++)
            if (results[i] >= first_phi)
                args[exit->num_args++] = args[i];
        if (num_phis <= 3)
            memmove(exit->args, args, num_phis * sizeof(Value));
    }
}

static void close_construct(Builder *b, Construct *c, Value *results)
{
    end_arm(b, c);
    CHECK(b->module->job, results || !c->exits || !jump_inst(b, c->exits)->num_args);
    if (!b->fn->is_raw) {
        if (b->fn->insts[c->opener].op == IR_LOOP)
            simplify_loop(b, c);
        if (b->fn->insts[c->opener].op == IR_IF)
            simplify_branch(b, c);
        if (b->fn->insts[c->opener].op == IR_BLOCK) {
            if (dissolve_block(b, c, results))
                return;
            turn_block_into_branch(b, c);
        }
    }
    forget_facts(b, c);
    hide_since(b, c->opener);
    append_end(b, c);
    b->is_reachable = true;
    if (!c->exits) {
        ir_unreachable(b);
        return;
    }
    append_phis(b, c, results);
    if (b->fn->insts[c->opener].op == IR_IF && jump_at(b, c->exits)->at < c->arm)
        assume(b, b->fn->insts[c->opener].args[0], true, 0);
}

void ir_end(Builder *b, Value *results)
{
    Construct *c = innermost(b);
    if (c->pending_else)
        begin_else(b, c, false);
    if (c->opener)
        close_construct(b, c, results);
    b->state->open.len--;
}
