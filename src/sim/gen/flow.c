/* Predicates, branches and waits.
 *
 * Each lane has its own instruction pointer. A lane that is not at the thread's is parked, and
 * wakes when the thread arrives. When no lane is left a branch goes to its JIP, as it stands in the
 * code, and that must not pass a place where lanes wait. */
#include "sim/gen/bind.h"
#include "sim/gen/tally.h"

/* Gives every bit of an aligned group the value of any, or of all, of the group. */
static uint32_t reduce_groups(uint32_t bits, unsigned size, bool needs_all)
{
    uint32_t result = 0, group = (uint32_t)low_mask(size);
    for (unsigned first = 0; first < MAX_LANES; first += size, group <<= size % MAX_LANES)
        if (needs_all ? (bits & group) == group : bits & group)
            result |= group;
    return result;
}

static uint32_t evaluate_predicate(const Thread *t, const GenInst *gen)
{
    uint32_t flag = load32(t->file + flag_offset(gen)), shift = flag_shift(gen), bits;
    if (LIKELY(gen->predicate == GEN_PRED_NORMAL)) {
        bits = flag >> shift;
    } else if (gen->predicate >= GEN_PRED_ANY) {
        bits = reduce_groups(flag >> shift, gen->exec_size, gen->predicate == GEN_PRED_ALL);
    } else if (gen->predicate >= GEN_PRED_ANY2H) {
        unsigned index = gen->predicate - GEN_PRED_ANY2H;
        bits = reduce_groups(flag, 2u << index / 2, index % 2) >> shift;
    } else {
        const uint8_t *flags = t->file + arf_offset(GEN_ARF_FLAG);
        uint32_t f0 = load32(flags), f1 = load32(flags + 4);
        bits = (gen->predicate == GEN_PRED_ANYV ? f0 | f1 : f0 & f1) >> shift;
    }
    return gen->invert_predicate ? ~bits : bits;
}

static const Step *predicate(Thread *t, const Step *step)
{
    t->truth = evaluate_predicate(t, &step->inst->gen);
    t->masks[MASK_PREDICATED] = step_mask(t, step) & t->truth;
    return step + 1;
}

void bind_predicate(Binder *b, bool masks)
{
    if (!b->gen->predicate)
        return;
    bind_step(b, predicate);
    if (masks) {
        b->mask = MASK_PREDICATED;
        b->mask_shift = 0;
    }
}

/* The channels that a branch decides for. One of a single lane decides for all. */
static uint32_t channels_of(const GenInst *gen)
{
    return gen->exec_size == 1 ? UINT32_MAX : (uint32_t)(low_mask(gen->exec_size) << gen->channel);
}

static uint32_t true_channels(const Thread *t, const GenInst *gen)
{
    uint32_t bits = gen->predicate ? evaluate_predicate(t, gen) : UINT32_MAX;
    return gen->exec_size == 1 ? -(bits & 1) : (bits << gen->channel) & channels_of(gen);
}

static uint32_t false_channels(const Thread *t, const GenInst *gen)
{
    return channels_of(gen) & ~true_channels(t, gen);
}

static void park(Thread *t, uint32_t channels, const Inst *at)
{
    uint32_t lanes = channels & t->masks[MASK_ACTIVE];
    if (!lanes)
        return;
    t->masks[MASK_ACTIVE] &= ~lanes;
    Parked *entry = t->parked;
    while (entry < t->parked + t->num_parked && entry->at != at)
        entry++;
    if (entry == t->parked + t->num_parked)
        t->parked[t->num_parked++] = (Parked){at};
    entry->lanes |= lanes;
}

static void wake(Thread *t, const Inst *at)
{
    for (Parked *entry = t->parked; entry < t->parked + t->num_parked; entry++) {
        if (entry->at != at)
            continue;
        t->masks[MASK_ACTIVE] |= entry->lanes & t->call_mask;
        entry->lanes &= ~t->call_mask;
        if (!entry->lanes)
            *entry = t->parked[--t->num_parked];
        return;
    }
}

static const Step *go(Thread *t, const Inst *from, const Inst *to)
{
    thread_retire(t, from, to != from + 1);
    t->run_start = to;
    wake(t, to);
    if (UNLIKELY(t->group->tallies))
        tally_run(t);
    if (UNLIKELY(t->instructions > t->turn_end)) {
        t->resume = to->steps;
        return NULL;
    }
    return to->steps;
}

/* Goes on if any of the channels is active at the next instruction, and otherwise to the JIP. */
static const Step *go_on_or_skip(Thread *t, const Inst *inst, uint32_t channels)
{
    wake(t, inst + 1);
    if (t->masks[MASK_ACTIVE] & channels || inst->jip <= inst || t->follows_partner)
        return go(t, inst, inst + 1);
    for (const Parked *entry = t->parked; entry < t->parked + t->num_parked; entry++)
        if (entry->lanes & t->call_mask && entry->at > inst && entry->at < inst->jip)
            thread_fault(t, inst, WHOLE_THREAD,
                         "follows a JIP past offset 0x%x, where lanes 0x%x wait",
                         entry->at->address, entry->lanes);
    return go(t, inst, inst->jip);
}

/* With branch control, JIP leads to a join inside the block and UIP to the block's end. */
static const Inst *end_of_block(const Inst *inst)
{
    return inst->gen.options & GEN_OPT_BRANCH_CONTROL ? inst->uip : inst->jip;
}

static const Step *run_if(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    park(t, false_channels(t, &inst->gen), end_of_block(inst));
    return go_on_or_skip(t, inst, channels_of(&inst->gen));
}

static const Step *run_else(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    wake(t, inst);
    park(t, channels_of(&inst->gen), end_of_block(inst));
    return go_on_or_skip(t, inst, channels_of(&inst->gen));
}

static const Step *run_join(Thread *t, const Step *step)
{
    wake(t, step->inst);
    return go_on_or_skip(t, step->inst, UINT32_MAX);
}

/* break, cont, halt and a forward goto. Step.detail is how far past UIP the lanes wait. */
static const Step *run_leave(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    bool on_false = inst->gen.op == GEN_GOTO && !t->group->code->model.goto_jumps_on_true;
    uint32_t leaving = (on_false ? false_channels : true_channels)(t, &inst->gen);
    wake(t, inst);
    park(t, leaving, inst->uip + step->detail);
    return go_on_or_skip(t, inst, UINT32_MAX);
}

/* while and a backward goto. */
static const Step *run_repeat(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    wake(t, inst);
    uint32_t active = t->masks[MASK_ACTIVE], repeating = active & true_channels(t, &inst->gen);
    if (!repeating && !(t->follows_partner && active))
        return go(t, inst, inst + 1);
    park(t, false_channels(t, &inst->gen), inst + 1);
    return go(t, inst, inst->gen.op == GEN_WHILE ? inst->jip : inst->uip);
}

static const Inst *find_target(Thread *t, const Inst *inst, uint32_t address)
{
    const Inst *target = code_find(t->group->code, address);
    if (!target)
        thread_fault(t, inst, WHOLE_THREAD, "jumps to 0x%x, where no instruction starts", address);
    return target;
}

static const Inst *jump_target(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    if (inst->jip)
        return inst->jip;
    const Model *model = &t->group->code->model;
    bool from_next = inst->gen.op == GEN_JMPI && model->jmpi_counts_from_next;
    uint32_t base = inst->gen.op == GEN_CALLA ? 0 : inst[from_next].address;
    return find_target(t, inst, base + model->jump_unit * load32(t->file + step->src[0]));
}

static const Step *run_jump(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    bool jumps = !inst->gen.predicate || evaluate_predicate(t, &inst->gen) & 1;
    return go(t, inst, jumps ? jump_target(t, step) : inst + 1);
}

static const Step *run_jump_by_ip(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    uint32_t address = load32(t->file + arf_offset(GEN_ARF_IP));
    return go(t, inst, step_mask(t, step) & 1 ? find_target(t, inst, address) : inst + 1);
}

void bind_jump_by_ip(Binder *b)
{
    bind_step(b, run_jump_by_ip);
}

/* The destination gets the return address and the caller's call mask. */
static const Step *run_call(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    uint32_t calling = true_channels(t, &inst->gen);
    if (!(calling & (inst->gen.no_mask ? UINT32_MAX : t->masks[MASK_ACTIVE])))
        return go(t, inst, inst + 1);
    const Inst *target = jump_target(t, step);
    store32(t->file + step->dst, inst[1].address);
    store32(t->file + step->dst + 4, t->call_mask);
    park(t, ~calling, inst + 1);
    t->call_mask = t->masks[MASK_ACTIVE];
    return go(t, inst, target);
}

static const Step *run_return(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    wake(t, inst);
    uint32_t returning = true_channels(t, &inst->gen) & t->masks[MASK_ACTIVE];
    if (!returning && t->call_mask)
        return go(t, inst, inst + 1);
    const Inst *target = find_target(t, inst, load32(t->file + step->src[0]));
    park(t, returning, target);
    t->call_mask &= ~returning;
    if (t->call_mask)
        return go(t, inst, inst + 1);
    t->call_mask = load32(t->file + step->src[0] + 4);
    return go(t, inst, target);
}

static const Step *run_barrier_wait(Thread *t, const Step *step)
{
    if (thread_is_idle(t))
        return step + 1;
    if (t->barriers_passed == t->barriers_signalled)
        thread_fault(t, step->inst, WHOLE_THREAD, "waits at a barrier that it has not signalled");
    if (t->barriers_passed < t->group->barriers_completed) {
        t->barriers_passed++;
        return step + 1;
    }
    t->state = THREAD_AT_BARRIER;
    t->resume = step;
    return NULL;
}

static const Step *run_illegal(Thread *t, const Step *step)
{
    thread_fault(t, step->inst, WHOLE_THREAD, "runs into an illegal instruction or past the code");
}

static const Inst *resolve(const Binder *b, uint32_t base, int32_t distance)
{
    const Inst *target = code_find(b->code, base + (uint32_t)distance);
    if (!target || target->gen.op == GEN_ILLEGAL)
        bind_fail(b, "a branch leads outside the code, or into the middle of an instruction");
    return target;
}

static Handler *branch_handler(const Binder *b)
{
    switch (b->gen->op) {
    case GEN_IF: return run_if;
    case GEN_ELSE: return run_else;
    case GEN_ENDIF:
    case GEN_JOIN: return run_join;
    case GEN_BREAK:
    case GEN_CONT:
    case GEN_HALT: return run_leave;
    case GEN_GOTO: return b->gen->options & GEN_OPT_BRANCH_CONTROL ? run_repeat : run_leave;
    case GEN_WHILE: return run_repeat;
    case GEN_JMPI: return run_jump;
    case GEN_CALL:
    case GEN_CALLA: return run_call;
    case GEN_RET: return run_return;
    default: bind_fail(b, "the simulator does not support this operation");
    }
}

static void bind_branch(Binder *b)
{
    Inst *inst = b->inst;
    const GenInst *gen = b->gen;
    Handler *handler = branch_handler(b);
    Step *step = bind_step(b, handler);
    step->detail = gen->op == GEN_BREAK;
    if (handler == run_call)
        step->dst = bind_locate(b, &gen->dst, 8);
    bool takes_register = handler == run_jump || handler == run_call;
    if (handler == run_return || (takes_register && gen->src[0].file == GEN_GRF)) {
        step->src[0] = bind_locate(b, &gen->src[0], handler == run_return ? 8 : 4);
        return;
    }
    inst->jip = resolve(b, gen->op == GEN_CALLA ? 0 : inst->address, gen->jip);
    if (gen_has_trait(gen, GEN_TRAIT_UIP))
        inst->uip = resolve(b, inst->address, gen->uip);
    if (gen->op == GEN_GOTO && (gen->uip <= 0) != (handler == run_repeat))
        bind_fail(b, "a goto has branch control if and only if it goes backwards");
    if (!takes_register && gen->op != GEN_WHILE && gen->jip < 0 && handler != run_repeat)
        bind_fail(b, "JIP points backwards");
}

void bind_flow(Binder *b)
{
    const GenInst *gen = b->gen;
    if (gen_has_trait(gen, GEN_TRAIT_BRANCH))
        bind_branch(b);
    else if (gen->op == GEN_WAIT || (gen->op == GEN_SYNC && gen->function == GEN_SYNC_BAR))
        bind_step(b, run_barrier_wait);
    else if (gen->op == GEN_ILLEGAL)
        bind_step(b, run_illegal);
}
