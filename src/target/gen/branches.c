#include "target/gen/branches.h"

enum { MAX_PREDICATED_MOVES = 8 };

typedef struct Label {
    uint32_t num_jumps, num_gotos;
    uint32_t step;       /* plus 1, once placed */
    uint32_t waits_from; /* the first step after which lanes may be waiting here */
    uint32_t alias;      /* the label of the join that it shares, plus 1 */
} Label;

typedef struct Layout {
    const GenFunc *f;
    Arena *arena;
    Steps steps;
    Label *labels;
} Layout;

static void count_jump(Layout *l, const Step *jump, int change)
{
    l->labels[jump->label].num_jumps += (uint32_t)change;
    l->labels[jump->label].num_gotos += jump->op == GEN_GOTO ? (uint32_t)change : 0;
}

static void remove_step(Layout *l, uint32_t index)
{
    Step *steps = l->steps.data;
    count_jump(l, &steps[index], -1);
    memmove(steps + index, steps + index + 1, (--l->steps.len - index) * sizeof *steps);
}

static bool is_plain_move(const Layout *l, const Step *step)
{
    if (step->kind != STEP_INST || step->condition.is_set)
        return false;
    const MachFunc *mach = &l->f->mach;
    const MachInst *inst = &mach->insts.data[step->ref];
    MACH_EACH_OPERAND (operand, mach, step->ref)
        if (mach->vregs.data[operand->vreg].file != FILE_GRF)
            return false;
    if (!inst->num_operands || !mach->vregs.data[mach_operands(mach, step->ref)->vreg].per_lane)
        return false;
    return inst->kind == MACH_COPY ||
           l->f->templates.data[inst->data >> PART_BITS].inst.op == GEN_MOV;
}

/* Finds a conditional jump to `label` with only a few moves between it and step `end`. */
static bool find_skip(const Layout *l, uint32_t label, uint32_t end, uint32_t *skip)
{
    uint32_t index = end;
    while (index && end - index < MAX_PREDICATED_MOVES &&
           is_plain_move(l, &l->steps.data[index - 1]))
        index--;
    if (!index)
        return false;
    const Step *jump = &l->steps.data[ *skip = index - 1];
    return jump->kind == STEP_JUMP && jump->label == label && jump->condition.is_set &&
           (jump->op == GEN_GOTO || index == end);
}

/* Runs the steps after `skip` under the opposite of its condition, and removes it. */
static void predicate_instead(Layout *l, uint32_t skip)
{
    Condition condition = l->steps.data[skip].condition;
    condition.inverted = !condition.inverted;
    for (uint32_t i = skip + 1; i < l->steps.len; i++)
        l->steps.data[i].condition = condition;
    remove_step(l, skip);
}

static bool leaves_loop_by_goto(const Layout *l, uint32_t top)
{
    for (uint32_t i = top; i < l->steps.len; i++) {
        const Step *step = &l->steps.data[i];
        if (step->kind == STEP_JUMP && step->op == GEN_GOTO && !l->labels[step->label].step)
            return true;
    }
    return false;
}

/* Turns "skip to `label` over a jump" into one conditional jump. */
static bool fold_skipped_jump(Layout *l, uint32_t label)
{
    Step last = VEC_LAST(l->steps);
    uint32_t skip;
    if (last.kind != STEP_JUMP || last.condition.is_set ||
        !find_skip(l, label, l->steps.len - 1, &skip))
        return false;
    GenOpcode skipping = l->steps.data[skip].op;
    uint32_t top = l->labels[last.label].step;
    if (skipping != last.op && !(skipping == GEN_GOTO && top))
        return false;
    predicate_instead(l, skip);
    if (skipping != last.op) {
        /* Lanes that fail a while wait right after it. Another way out has to come by there,
         * and without goto only a join wakes them. */
        VEC_LAST(l->steps).op = GEN_WHILE;
        if (!gen_has_op(l->f->caps, GEN_GOTO) || leaves_loop_by_goto(l, top)) {
            l->labels[label].num_jumps++;
            l->labels[label].num_gotos++;
            l->labels[label].waits_from = top;
        }
    }
    return true;
}

static bool simplify_before(Layout *l, uint32_t label)
{
    uint32_t end = l->steps.len, skip;
    while (end && l->steps.data[end - 1].kind == STEP_LABEL &&
           l->steps.len - end < MAX_PREDICATED_MOVES)
        end--;
    if (end && l->steps.data[end - 1].kind == STEP_JUMP && l->steps.data[end - 1].label == label) {
        remove_step(l, end - 1);
        return true;
    }
    if (!end || end < l->steps.len)
        return false;
    if (find_skip(l, label, end, &skip)) {
        predicate_instead(l, skip);
        return true;
    }
    return fold_skipped_jump(l, label);
}

static void add_label(Layout *l, uint32_t label, bool is_loop)
{
    while (l->labels[label].num_jumps && simplify_before(l, label))
        continue;
    if (is_loop || l->labels[label].num_jumps) {
        VEC_PUSH(l->arena, l->steps, {.kind = STEP_LABEL, .label = label});
        l->labels[label].step = l->steps.len;
    }
}

static void add_jump(Layout *l, MachRef ref)
{
    const MachInst *inst = &l->f->mach.insts.data[ref];
    const GenInst *jump = &l->f->templates.data[inst->data >> PART_BITS].inst;
    if (l->steps.len && VEC_LAST(l->steps).kind == STEP_JUMP &&
        !VEC_LAST(l->steps).condition.is_set)
        return;
    Step step = {.kind = STEP_JUMP, .op = jump->op, .ref = ref, .label = inst->label};
    if (inst->num_operands)
        step.condition = (Condition){true, jump->invert_predicate,
                                     (uint8_t)(mach_operands(&l->f->mach, ref)->place / 2)};
    count_jump(l, &step, 1);
    VEC_PUSH(l->arena, l->steps, step);
}

static bool emits_nothing(const GenFunc *f, MachRef ref)
{
    const MachInst *inst = &f->mach.insts.data[ref];
    const MachOperand *operands = mach_operands(&f->mach, ref);
    if (inst->kind == MACH_COPY)
        return operands[0].place == operands[1].place &&
               f->mach.vregs.data[operands[0].vreg].file ==
                   f->mach.vregs.data[operands[1].vreg].file;
    return inst->kind != MACH_TARGET ||
           f->templates.data[inst->data >> PART_BITS].kind == TEMPLATE_NOTHING;
}

/* Labels in a row share the first one's join. So do those between them, or a jump of the whole
 * thread would miss the lanes that wait for a later one. */
static void place_joins(Layout *l)
{
    uint32_t join = NO_LABEL;
    for (uint32_t i = 0; i < l->steps.len; i++) {
        Step *step = &l->steps.data[i];
        Label *label = step->kind == STEP_INST ? NULL : &l->labels[step->label];
        if (step->kind != STEP_LABEL) {
            join = NO_LABEL;
            if (label && step->op == GEN_GOTO && (!label->waits_from || i < label->waits_from))
                label->waits_from = i + 1;
            continue;
        }
        label->step = i + 1;
        if (label->num_gotos && join == NO_LABEL) {
            step->kind = STEP_JOIN;
            join = step->label;
        } else if (label->num_gotos) {
            for (; step->kind == STEP_LABEL && !l->labels[step->label].alias; step--)
                l->labels[step->label].alias = join + 1;
            l->labels[join].waits_from = MIN(l->labels[join].waits_from, label->waits_from);
        }
    }
}

/* With no lane left, the thread resumes at the nearest join where some may be waiting. */
static void find_resumptions(Layout *l)
{
    VEC(uint32_t) pending = {0};
    for (uint32_t i = l->steps.len; i--;) {
        Step *step = &l->steps.data[i];
        if (step->kind == STEP_INST)
            continue;
        while (pending.len && l->labels[VEC_LAST(pending)].waits_from > i + 1)
            pending.len--;
        step->resume = pending.len ? VEC_LAST(pending) : NO_LABEL;
        if (step->kind == STEP_JOIN)
            VEC_PUSH(l->arena, pending, step->label);
        if (step->kind != STEP_JUMP)
            continue;
        const Label *target = &l->labels[step->label];
        step->goes_back = target->step <= i;
        if (target->alias)
            step->label = target->alias - 1;
        /* Lanes that left a loop in one iteration are waiting all through the next. */
        for (uint32_t k = 0; step->goes_back && k < pending.len; k++) {
            Label *join = &l->labels[pending.data[k]];
            if (join->waits_from <= i + 1)
                join->waits_from = MIN(join->waits_from, target->step);
        }
    }
}

Steps gen_lay_out_branches(const GenFunc *f)
{
    const MachFunc *mach = &f->mach;
    Layout l = {
        .f = f, .arena = mach->arena, .labels = NEW_ARRAY(mach->arena, Label, mach->num_labels)};
    VEC_RESERVE(l.arena, l.steps, mach->insts.len);
    MACH_EACH_INST (ref, mach) {
        const MachInst *inst = &mach->insts.data[ref];
        if (inst->kind == MACH_LABEL || inst->kind == MACH_LOOP)
            add_label(&l, inst->label, inst->kind == MACH_LOOP);
        else if (inst->kind == MACH_JUMP)
            add_jump(&l, ref);
        else if (!emits_nothing(f, ref))
            VEC_PUSH(l.arena, l.steps, {.kind = STEP_INST, .ref = ref});
    }
    place_joins(&l);
    find_resumptions(&l);
    return l.steps;
}
