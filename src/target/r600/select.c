/* Selects values that float, phis and control flow. */
#include "target/r600/select.h"

#include "lower/exits.h"

/* Three arguments may need more ports than even an empty bundle has. */
static bool has_ports_for(const R600Chip *chip, Src a, Src b, Src c)
{
    if (a.kind != FROM_ARGUMENT || b.kind != FROM_ARGUMENT || c.kind != FROM_ARGUMENT)
        return true;
    R600Read reads[] = {read_of_argument(a), read_of_argument(b), read_of_argument(c)};
    return r600_claim_constants(chip, &(ConstantPorts){0}, reads);
}

void r600_alu_to(Selector *s, Vreg dst, R600AluOp op, Src a, Src b, Src c)
{
    if (!has_ports_for(s->f->chip, a, b, c))
        c = unary(s, ALU_MOV, c);
    Op alu = {OP_ALU, r600_alu_ops[op].properties & ALU_LDS ? MEMORY_LOCAL : MEMORY_UNCHANGING,
              .alu = {(uint8_t)op, {a, b, c}}};
    MachOperand operands[4];
    unsigned count = 0;
    for (unsigned i = 0; i < 3; i++)
        if (alu.alu.src[i].kind == FROM_VREG)
            operands[count++] = use_as(alu.alu.src[i].value, i);
    if (dst)
        operands[count++] = def_as(dst, ROLE_RESULT);
    r600_insert(s->f, 0, alu, operands, count);
}

Src r600_alu(Selector *s, R600AluOp op, Src a, Src b, Src c)
{
    Vreg dst = r600_new_vreg(s->f, ANY_CHANNEL);
    r600_alu_to(s, dst, op, a, b, c);
    s->f->homes.data[dst].depth = 1 + MAX(MAX(depth_of(s, a), depth_of(s, b)), depth_of(s, c));
    return reg(dst);
}

void r600_flow(Selector *s, Flow flow)
{
    r600_insert(s->f, 0, (Op){OP_FLOW, .flow = flow}, NULL, 0);
    s->first_of_run = s->f->homes.len;
}

void r600_define(Selector *s, Value v, Src src, bool is_clean)
{
    Selected *value = &s->values[v];
    unsigned bits = ir_type_bits(inst_of(s, v)->type);
    value->src = value->extended[0] = value->extended[1] = src;
    if (bits != 8 && bits != 16)
        return;
    uint32_t mask = (uint32_t)low_mask(bits);
    if (src.kind == FROM_IMMEDIATE) {
        value->extended[0] = imm(src.value & mask);
        value->extended[1] = imm((uint32_t)sign_extend(src.value, bits));
        return;
    }
    if (!is_clean)
        value->extended[0] = binary(s, ALU_AND_INT, src, imm(mask));
    value->extended[1] =
        s->has_bit_fields
            ? r600_alu(s, ALU_BFE_INT, src, imm(0), imm(bits))
            : binary(s, ALU_ASHR, binary(s, ALU_LSHL, src, imm(32 - bits)), imm(32 - bits));
}

/* Floating values */

Src r600_argument(Selector *s, uint32_t offset)
{
    if (offset < NUM_LOCKS * LOCK_WINDOW * ELEMENT_BYTES)
        return (Src){FROM_ARGUMENT, .value = offset / 4};
    return r600_fetch_dword(s, RESOURCE_ARGUMENTS, imm(0), offset & ~3u);
}

static Src argument_bytes(Selector *s, uint32_t offset, unsigned size)
{
    Src low = r600_argument(s, offset);
    unsigned skipped = offset % 4;
    if (skipped + size > 4)
        return r600_funnel(s, r600_argument(s, offset + 4), low, 8 * skipped);
    return skipped ? binary(s, ALU_LSHR, low, imm(8 * skipped)) : low;
}

static Src tail_dword(Selector *s, unsigned index)
{
    return r600_argument(s, s->f->places[s->fn->kernel->num_args].offset + 4 * index);
}

static Src global_id(Selector *s, const Vreg ids[2][3], unsigned axis)
{
    uint32_t known = s->fn->kernel->required_group_size[axis];
    Src group = reg(ids[R600_GROUP_ID_GPR][axis]);
    Src first = is_pow2(known) ? binary(s, ALU_LSHL, group, imm(log2_u64(known)))
                               : binary(s, ALU_MULLO_INT, group,
                                        r600_argument(s, 4 * (HEAD_LOCAL_SIZE + axis)));
    return binary(s, ALU_ADD_INT, first,
                  binary(s, ALU_ADD_INT, reg(ids[R600_LOCAL_ID_GPR][axis]),
                         tail_dword(s, TAIL_GLOBAL_OFFSET + axis)));
}

/* A sub-group is one work-item. */
static Src system_value(Selector *s, const Vreg ids[2][3], unsigned sysval)
{
    unsigned axis = sysval < SYSVAL_WORK_DIM ? sysval % 3 : 0;
    switch (sysval - axis) {
    case SYSVAL_GLOBAL_ID: return global_id(s, ids, axis);
    case SYSVAL_GLOBAL_SIZE: return r600_argument(s, 4 * (HEAD_GLOBAL_SIZE + axis));
    case SYSVAL_GLOBAL_OFFSET: return tail_dword(s, TAIL_GLOBAL_OFFSET + axis);
    case SYSVAL_GROUP_ID: return reg(ids[R600_GROUP_ID_GPR][axis]);
    case SYSVAL_NUM_GROUPS: return r600_argument(s, 4 * (HEAD_NUM_GROUPS + axis));
    case SYSVAL_LOCAL_ID: return reg(ids[R600_LOCAL_ID_GPR][axis]);
    case SYSVAL_LOCAL_SIZE:
    case SYSVAL_ENQUEUED_LOCAL_SIZE: return r600_argument(s, 4 * (HEAD_LOCAL_SIZE + axis));
    case SYSVAL_WORK_DIM: return tail_dword(s, TAIL_WORK_DIM);
    case SYSVAL_PRINTF_BUFFER: return tail_dword(s, TAIL_PRINTF_BUFFER);
    case SYSVAL_CONSTANT_DATA: return tail_dword(s, TAIL_CONSTANTS);
    case SYSVAL_GLOBAL_DATA: return tail_dword(s, TAIL_VARIABLES);
    default: return imm(sysval == SYSVAL_LANES);
    }
}

static void select_entry(Selector *s)
{
    Func *f = s->f;
    Vreg ids[2][3];
    MachOperand operands[6];
    for (unsigned i = 0; i < COUNT_OF(operands); i++) {
        Vreg id = ids[i / 3][i % 3] = r600_new_vreg(f, i % 3);
        f->homes.data[id].gpr = (uint8_t)(i / 3);
        f->homes.data[id].has_fixed_gpr = true;
        operands[i] = def_as(id, ROLE_RESULT);
    }
    r600_insert(f, 0, (Op){OP_FLOW, .flow = FLOW_ENTRY}, operands, COUNT_OF(operands));
    s->first_of_run = f->homes.len;
    for (Value v = 1; v < s->fn->num_insts; v++) {
        const IrInst *inst = inst_of(s, v);
        if (!ir_has(inst, OP_FLOATS))
            continue;
        Src src = imm(inst->op != IR_CONST  ? 0
                      : inst->type == IR_I1 ? -inst->args[0]
                                            : inst->args[0]);
        if (inst->op == IR_SYSVAL)
            src = system_value(s, ids, inst->imm);
        else if (inst->op == IR_PARAM)
            src = r600_argument(s, f->places[inst->imm].offset);
        else if (inst->op == IR_ARG_BYTES)
            src = argument_bytes(s, f->places[inst->imm].offset + inst->flags,
                                 ir_type_bits(inst->type) / 8);
        r600_define(s, v, src, false);
    }
}

/* Phis */

static Vreg phi_register(Selector *s, Value phi)
{
    if (!s->values[phi].src.kind)
        s->values[phi].src = reg(r600_new_vreg(s->f, ANY_CHANNEL));
    return s->values[phi].src.value;
}

static void define_phis(Selector *s, Value owner)
{
    for (Value phi = owner + 1; inst_of(s, phi)->op == IR_PHI; phi++)
        r600_define(s, phi, reg(phi_register(s, phi)), false);
    s->first_of_run = s->f->homes.len;
}

static void copy(Selector *s, Vreg to, Src from)
{
    if (from.kind == FROM_VREG)
        mach_insert_copy(&s->f->mach, 0, mach_def(to), mach_use(from.value), s->f->line);
    else
        r600_alu_to(s, to, ALU_MOV, from, NO_SRC, NO_SRC);
}

static void pass_values(Selector *s, Value v)
{
    const IrInst *jump = inst_of(s, v);
    const Value *args = ir_args(s->fn, jump);
    Value owner = jump->op == IR_LOOP ? v : ir_jump_target(s->fn, jump);
    Src *sources = NEW_UNINIT(s->f->mach.arena, Src, jump->num_args);
    for (uint32_t i = 0; i < jump->num_args; i++) {
        /* A loop's phis were numbered in order, and an earlier one is overwritten first. */
        sources[i] = src_of(s, args[i]);
        if (jump->op == IR_CONTINUE && sources[i].kind == FROM_VREG &&
            sources[i].value - phi_register(s, owner + 1) < i) {
            Vreg saved = r600_new_vreg(s->f, ANY_CHANNEL);
            copy(s, saved, sources[i]);
            sources[i] = reg(saved);
        }
    }
    for (uint32_t i = 0; i < jump->num_args; i++) {
        MachOperand phi = mach_def(phi_register(s, owner + 1 + i));
        if (inst_of(s, args[i])->op == IR_UNDEF)
            mach_insert(&s->f->mach, 0, (MachInst){MACH_UNDEF, MACH_PURE}, &phi, 1);
        else
            copy(s, phi.vreg, sources[i]);
    }
}

/* Control flow */

static void add_marker(Selector *s, MachKind kind, unsigned flags, uint32_t label)
{
    mach_insert(&s->f->mach, 0, (MachInst){(uint8_t)kind, (uint8_t)flags, .label = label}, NULL, 0);
}

static void select_code(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    if (inst->op == IR_NOP || inst->op == IR_EXTRACT || ir_has(inst, OP_FLOATS))
        return;
    if (inst->op >= IR_IMAGE_INFO && inst->op <= IR_IMAGE_WRITE)
        r600_select_image(s, v);
    else if (ir_has(inst, OP_READS | OP_WRITES))
        r600_select_memory(s, v);
    else
        r600_select_alu(s, v);
}

static void select_step(Selector *s, Step step, Vreg mark)
{
    if (step.kind == STEP_CODE || step.kind == STEP_IF || step.kind == STEP_UNLESS ||
        step.kind == STEP_LOOP || step.kind == STEP_PASS)
        s->f->line = inst_of(s, step.at)->line;
    switch (step.kind) {
    case STEP_NOTHING: break;
    case STEP_CODE: select_code(s, step.at); break;
    case STEP_IF:
    case STEP_UNLESS:
        r600_select_condition(s, inst_of(s, step.at)->args[0], step.kind == STEP_IF);
        r600_flow(s, FLOW_IF);
        add_marker(s, MACH_JUMP, MACH_CONDITIONAL, inst_of(s, step.at)->imm);
        break;
    case STEP_IF_UNMARKED:
    case STEP_IF_MARKED:
        r600_alu_to(s, 0, step.kind == STEP_IF_MARKED ? ALU_PRED_SETNE_INT : ALU_PRED_SETE_INT,
                    reg(mark), imm(UNMARKED), NO_SRC);
        r600_flow(s, FLOW_IF);
        break;
    case STEP_ELSE: r600_flow(s, FLOW_ELSE); break;
    case STEP_END_IF: r600_flow(s, FLOW_END_IF); break;
    case STEP_LOOP:
        r600_flow(s, FLOW_LOOP);
        add_marker(s, MACH_LOOP, 0, step.at);
        define_phis(s, step.at);
        break;
    case STEP_END_LOOP:
        r600_flow(s, FLOW_END_LOOP);
        add_marker(s, MACH_END_SCOPE, 0, 0);
        break;
    case STEP_BREAK: r600_flow(s, FLOW_BREAK); break;
    case STEP_CONTINUE: r600_flow(s, FLOW_CONTINUE); break;
    case STEP_PASS: pass_values(s, step.at); break;
    case STEP_MARK: copy(s, mark, imm(step.at)); break;
    case STEP_UNMARK:
        r600_alu_to(s, mark, ALU_OR_INT, reg(mark),
                    binary(s, ALU_SETE_INT, reg(mark), imm(step.at)), NO_SRC);
        break;
    case STEP_JUMP: add_marker(s, MACH_JUMP, 0, step.at); break;
    case STEP_LABEL: add_marker(s, MACH_LABEL, 0, step.at); break;
    case STEP_RESUME: define_phis(s, step.at); break;
    }
}

/* Once copies are coalesced, the lanes' own jumps have served, and the rest become moves. */
static void finish(Func *f)
{
    MachFunc *mach = &f->mach;
    mach_remove_dead(mach);
    regalloc_coalesce(mach);
    for (MachRef ref = mach_next(mach, 0), next; ref; ref = next) {
        MachKind kind = mach->insts.data[ref].kind;
        next = mach_next(mach, ref);
        if (kind == MACH_COPY) {
            const MachOperand *old = mach_operands(mach, ref);
            MachOperand operands[] = {use_as(old[1].vreg, 0), def_as(old[0].vreg, ROLE_RESULT)};
            r600_insert(f, ref, (Op){OP_ALU, .alu = {ALU_MOV, {reg(old[1].vreg)}}}, operands, 2);
        }
        if (kind == MACH_COPY || kind == MACH_JUMP || kind == MACH_LABEL)
            mach_remove(mach, ref);
    }
}

void r600_select(Func *f)
{
    Arena *arena = &f->job->scratch;
    Selector s = {f, f->fn, ir_find_ranges(arena, f->fn, f->env),
                  NEW_ARRAY(arena, Selected, f->fn->num_insts), r600_has_compute(f->chip)};
    FlowPlan plan = lower_exits(arena, f->fn);
    mach_init(&f->mach, arena, f->fn->num_insts);
    VEC_RESERVE(arena, f->ops, f->fn->num_insts + 16);
    f->mach.num_labels = f->fn->num_insts;
    s.uses = ir_find_uses(arena, f->fn);
    select_entry(&s);
    r600_begin_memory(&s);
    Vreg mark = plan.has_marks ? unary(&s, ALU_MOV, imm(UNMARKED)).value : 0;
    VEC_EACH (step, plan.steps)
        select_step(&s, *step, mark);
    r600_finish_memory(&s);
    r600_flow(&s, FLOW_END);
    finish(f);
}
