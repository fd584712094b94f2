/* Takes a work-group through a function in lock step.
 *
 * Each open construct has two masks: the lanes that have left it, and those that wait for its other
 * arm or its next iteration. Lanes that part always meet again, so a barrier that some of them are
 * missing from is divergent. */
#include "check/group.h"

/* So many faulty iterations mean a loop that the fault keeps from ending. */
enum { MAX_STRAYS = 1 << 18 };

static void run_function(Group *g, const Frame *frame);

static uint64_t *exited_lanes(const Group *g, const Frame *frame, Value opener)
{
    return frame->masks + 2 * (size_t)frame->code->steps[opener].detail * g->mask_words;
}

static uint64_t *waiting_lanes(const Group *g, const Frame *frame, Value opener)
{
    return exited_lanes(g, frame, opener) + g->mask_words;
}

static bool has_lanes(const Group *g, const uint64_t *mask)
{
    uint64_t any = 0;
    for (uint32_t i = 0; i < g->mask_words; i++)
        any |= mask[i];
    return any;
}

static void clear_lanes(const Group *g, uint64_t *mask)
{
    memset(mask, 0, g->mask_words * sizeof *mask);
}

static void add_active_lanes(const Group *g, uint64_t *mask)
{
    for (uint32_t i = 0; i < g->mask_words; i++)
        mask[i] |= g->mask[i];
}

/* Returns false, and changes nothing, if the mask is empty. */
static bool activate(Group *g, const uint64_t *mask)
{
    uint64_t any = 0, changed = 0;
    for (uint32_t i = 0; i < g->mask_words; i++) {
        any |= mask[i];
        changed |= mask[i] ^ g->mask[i];
    }
    if (!any || !changed)
        return any;
    uint16_t *next = g->active;
    for (uint32_t i = 0; i < g->mask_words; i++)
        for (uint64_t bits = g->mask[i] = mask[i]; bits; bits &= bits - 1)
            *next++ = (uint16_t)(i * 64 + (uint32_t)__builtin_ctzll(bits));
    g->num_active = (uint32_t)(next - g->active);
    return true;
}

/* Moves the active lanes to a mask, and their values to the phis after `owner`. */
static void jump(Group *g, const Frame *frame, const IrInst *inst, Value owner, uint64_t *mask)
{
    bool keeps_others = inst->num_args && has_lanes(g, mask);
    for (uint32_t i = 0; i < inst->num_args; i++)
        register_copy(g, &frame->registers[frame->code->steps[owner + 1 + i].detail],
                      operand(g, frame, inst, i), keeps_others);
    add_active_lanes(g, mask);
}

void doubt_builtin(Group *g, const Register *reg)
{
    if (!g->has_doubt)
        clear_lanes(g, g->doubtful);
    g->has_doubt = true;
    g->doubt = reg->origin;
    EACH_LANE (lane, g)
        if (column_at(&reg->unset, lane))
            bitset_set(g->doubtful, lane);
}

static void spoil(Group *g, Register *reg, IrType type)
{
    uint64_t *unset = column_edit(g, &reg->unset);
    reg->origin = g->doubt;
    EACH_LANE (lane, g)
        if (bitset_test(g->doubtful, lane))
            unset[lane] = low_mask(ir_type_bits(type));
}

/* Returns whether any lane takes the first arm. */
static bool branch(Group *g, const Frame *frame, Value v)
{
    const Register *condition = operand(g, frame, &frame->code->fn.insts[v], 0);
    if (has_unset_lanes(g, condition)) {
        if (g->builtin)
            doubt_builtin(g, condition);
        else
            fault_unset_use(g, FAULT_UNSET_BRANCH, condition);
    }
    uint64_t *others = waiting_lanes(g, frame, v), taken[MAX_MASK_WORDS];
    if (condition->bits.form != VARYING) {
        if (!condition->bits.common)
            add_active_lanes(g, others);
        return condition->bits.common;
    }
    for (uint32_t i = 0; i < g->mask_words; i++) {
        const uint64_t *lanes = condition->bits.lanes + i * 64;
        uint64_t holds = 0;
        for (uint64_t bit = 0; g->mask[i] && bit < MIN(64, g->size - i * 64); bit++)
            holds |= (lanes[bit] & 1) << bit;
        taken[i] = g->mask[i] & holds;
        others[i] = g->mask[i] & ~holds;
    }
    return activate(g, taken);
}

static void barrier(Group *g, unsigned fences)
{
    if (g->num_active < g->size) {
        uint32_t absent = 0;
        while (bitset_test(g->mask, absent))
            absent++;
        faults_add(&g->faults,
                   &(Fault){FAULT_BARRIER, access_now(g, g->active[0], READS),
                            access_now(g, absent, READS), .size = g->num_active, .count = 1});
    }
    races_barrier(g, fences);
}

static void call(Group *g, const Frame *frame, const IrInst *inst, const Code *callee)
{
    const FrameSize *own = &frame->code->own;
    Frame inner = {callee, frame->registers + own->registers,
                   frame->masks + 2 * own->depth * g->mask_words,
                   frame->slots + 2 * own->slot_bytes * g->run->num_lanes};
    for (uint32_t i = 0; i < inst->num_args; i++)
        register_copy(g, &inner.registers[i], operand(g, frame, inst, i), false);
    if (callee->reads_pixel || callee->writes_pixel)
        check_coordinates(g, callee, inner.registers);
    uint64_t callers[MAX_MASK_WORDS];
    memcpy(callers, g->mask, g->mask_words * sizeof *callers);
    bool enters_library = callee->is_builtin && !g->builtin;
    if (enters_library)
        g->builtin = callee;
    run_function(g, &inner);
    activate(g, callers);
    g->tuple = inner.registers + callee->fn.num_params;
    if (!enters_library)
        return;
    for (uint32_t i = 0; g->has_doubt && i < callee->fn.num_results; i++)
        spoil(g, &g->tuple[i], callee->fn.result_types[i]);
    if (g->has_doubt && !callee->fn.num_results) {
        register_fill(&g->literals[0], 0);
        spoil(g, &g->literals[0], IR_I1);
        fault_unset_use(g, FAULT_UNSET_BRANCH, &g->literals[0]);
    }
    g->builtin = NULL;
    g->has_doubt = false;
}

static void enter(Group *g, const Frame *frame)
{
    const Code *code = frame->code;
    Register *vars = frame->registers + code->fn.num_params + code->fn.num_results;
    for (Register *var = vars; var < vars + code->num_undeclared; var++) {
        column_fill(&var->unset, UINT64_MAX);
        column_fill(&var->bits, 0);
        var->origin = (Origin){0};
        var->owners = g->num_active;
    }
    uint8_t *memory = frame->slots;
    for (uint32_t i = 0; i < code->fn.slots.len; i++) {
        Object *slot = &g->objects[code->first_slot + i];
        slot->data = memory;
        slot->written = memory + slot->size * g->run->num_lanes;
        memory += 2 * slot->size * g->run->num_lanes;
        forget_object(slot, 0, g->size);
    }
}

static void exchange(Register *a, Register *b)
{
    Register saved = *a;
    *a = *b;
    *b = saved;
}

/* Any instruction that does not steer. */
static void execute(Group *g, const Frame *frame, const IrInst *inst, const Step *step)
{
    Register *result = &frame->registers[step->reg];
    switch (inst->op) {
    case IR_NOP: break;
    case IR_PHI: exchange(result, &frame->registers[step->detail]); break;
    case IR_EXTRACT: exchange(result, &g->tuple[inst->imm]); break;
    case IR_GET:
        if (step->reg != step->detail)
            register_copy(g, result, &frame->registers[step->detail], false);
        break;
    case IR_SET:
        if (step->detail)
            result->owners = g->num_active;
        register_copy(g, result, operand(g, frame, inst, 0), g->num_active < result->owners);
        break;
    case IR_CALL:
    case IR_BUILTIN: call(g, frame, inst, g->run->program->codes.data[step->detail]); break;
    case IR_BARRIER: barrier(g, inst->imm); break;
    case IR_FENCE: races_fence(g, inst->imm); break;
    default:
        if (ir_has(inst, OP_READS | OP_WRITES))
            access_memory(g, frame, inst, result);
        else
            compute(g, frame, inst, result);
    }
}

static bool may_repeat(Group *g)
{
    g->num_strays += g->has_strayed;
    g->has_strayed = false;
    if (g->num_strays > MAX_STRAYS)
        g->run->is_stopped = true;
    return !g->run->is_stopped;
}

/* These two return the next instruction. */
static Value open_construct(Group *g, const Frame *frame, Value v)
{
    const IrInst *inst = &frame->code->fn.insts[v];
    uint64_t *waiting = waiting_lanes(g, frame, v);
    clear_lanes(g, exited_lanes(g, frame, v));
    clear_lanes(g, waiting);
    if (inst->op == IR_LOOP) {
        jump(g, frame, inst, v, waiting);
        clear_lanes(g, waiting);
    }
    return inst->op != IR_IF || branch(g, frame, v) ? v + 1 : inst->imm;
}

static Value close_arm(Group *g, const Frame *frame, Value v)
{
    const IrInst *insts = frame->code->fn.insts;
    if (insts[v].op == IR_ELSE)
        return activate(g, waiting_lanes(g, frame, insts[insts[v].imm].imm)) ? v + 1 : insts[v].imm;
    Value opener = insts[v].imm;
    uint64_t *waiting = waiting_lanes(g, frame, opener);
    if (insts[opener].op == IR_LOOP && may_repeat(g) && activate(g, waiting)) {
        clear_lanes(g, waiting);
        return opener + 1;
    }
    return activate(g, exited_lanes(g, frame, opener)) ? v + 1 : frame->code->steps[v].closer;
}

static void run_function(Group *g, const Frame *frame)
{
    const IrFunc *fn = &frame->code->fn;
    bool has_results = false;
    enter(g, frame);
    for (Value v = 1; v < fn->num_insts;) {
        const IrInst *inst = &fn->insts[v];
        const Step *step = &frame->code->steps[v];
        unsigned properties = ir_ops[inst->op].properties;
        if (properties & OP_FLOATS) {
            v++;
            continue;
        }
        g->line = inst->line ? inst->line : g->line;
        if (properties & OP_OPENS) {
            v = open_construct(g, frame, v);
        } else if (inst->op == IR_ELSE || inst->op == IR_END) {
            v = close_arm(g, frame, v);
        } else if (properties & OP_TERMINATES) {
            if (inst->op == IR_EXIT || inst->op == IR_CONTINUE)
                jump(g, frame, inst, ir_jump_target(fn, inst),
                     (inst->op == IR_EXIT ? exited_lanes : waiting_lanes)(g, frame, inst->imm));
            for (uint32_t i = 0; inst->op == IR_RETURN && i < inst->num_args; i++)
                register_copy(g, &frame->registers[fn->num_params + i], operand(g, frame, inst, i),
                              has_results);
            has_results |= inst->op == IR_RETURN;
            v = step->closer;
        } else {
            execute(g, frame, inst, step);
            v++;
        }
    }
}

void run_group(Group *g)
{
    uint64_t all[MAX_MASK_WORDS];
    for (uint32_t i = 0; i < g->mask_words; i++)
        all[i] = low_mask(g->size - MIN(g->size, i * 64));
    activate(g, all);
    const Code *code = g->run->code;
    for (uint32_t i = 0; i < code->fn.num_params; i++)
        register_fill(&g->registers[i], g->run->arguments[i]);
    races_start_group(g);
    run_function(g, &(Frame){code, g->registers, g->masks, g->slots});
}
