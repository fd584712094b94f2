/* The walk over a function, and its control flow.
 *
 * A jump that all lanes of its construct take together is a jmpi. Any other is a goto, whose lanes
 * wait at a join for the rest. Phis are registers that each jump writes. */
#include "target/gen/select.h"

typedef struct Construct {
    uint32_t first_label; /* then END_LABEL and so on */
    uint32_t num_outer_loops;
    Arg *phis;
    Arg *loop_phis;
    Arg *next_phis; /* what CONTINUE writes: a uniform phi waits until every lane has come */
    bool else_first;
} Construct;

enum { END_LABEL, ELSE_LABEL, CONTINUE_LABEL = ELSE_LABEL, TOP_LABEL, LABELS_PER_CONSTRUCT };

typedef struct Walk {
    Selector s;
    Construct **constructs; /* by opener; the function's is at 0 */
    VEC(MachRef) loops;
} Walk;

static void study_readers(Selector *s)
{
    const IrFunc *fn = s->fn;
    for (Value v = fn->num_insts; --v;) {
        const IrInst *inst = &fn->insts[v];
        const Value *args = ir_args(fn, inst);
        bool reads_lanes = inst->op == IR_IF || ir_has(inst, OP_PURE)
                               ? is_varying(s, v) || s->values[v].feeds_lanes
                               : false;
        bool is_scalar_message = (inst->op == IR_LOAD || inst->op == IR_STORE) && !is_varying(s, v);
        for (uint32_t i = 0; i < inst->num_args; i++) {
            ValueState *value = &s->values[args[i]];
            value->feeds_message = is_scalar_message && ir_has_one_near_use(fn, s->uses, args[i]);
            value->row_offset = (uint8_t)(value->feeds_message ? gen_address_offset(s, inst) : 0);
            value->feeds_lanes |= reads_lanes && ir_type_of(fn, args[i]) == IR_I1;
        }
    }
}

static Arg *new_regs(Selector *s, const uint8_t *types, uint32_t count)
{
    Arg *regs = NEW_UNINIT(s->arena, Arg, count);
    for (uint32_t i = 0; i < count; i++)
        regs[i] = gen_new_reg(s, natural_type(types[i]), true);
    return regs;
}

static Arg *new_phis(Selector *s, Value owner)
{
    uint32_t count = ir_count_phis(s->fn, owner);
    Arg *phis = NEW_UNINIT(s->arena, Arg, count);
    for (Value v = owner + 1; v <= owner + count; v++)
        phis[v - owner - 1] = s->values[v].arg =
            gen_new_reg(s, natural_type(inst_of(s, v)->type), is_varying(s, v));
    return phis;
}

static void leave_undefined(Selector *s, Arg reg, MachRef before)
{
    for (unsigned part = 0; part < (reg.stride ? s->f->num_parts : 1); part++)
        mach_insert(&s->f->mach, before, (MachInst){.kind = MACH_UNDEF, .flags = MACH_PURE},
                    (MachOperand[]){mach_def(reg.vreg + part)}, 1);
}

static Arg read_any(Selector *s, Value v)
{
    IrType type = inst_of(s, v)->type;
    if (type == IR_I1)
        return gen_read_mask(s, v);
    Arg view = gen_view(s, v);
    return view.file == ARG_IMMEDIATE ? gen_immediate(int_type(type, true), view.imm) : view;
}

/* All the values are read before any of the registers is written. */
static void pass_values(Selector *s, const IrInst *inst, const Arg *targets)
{
    if (!inst->num_args)
        return;
    const Value *args = ir_args(s->fn, inst);
    Vreg lowest = UINT32_MAX,
         highest = 0; /* of the earlier targets, which a loop's body may read */
    Arg *sources = NEW_UNINIT(s->arena, Arg, inst->num_args);
    for (uint32_t i = 0; i < inst->num_args; i++) {
        sources[i] = read_any(s, args[i]);
        if (sources[i].file == ARG_VIRTUAL && sources[i].vreg >= lowest &&
            sources[i].vreg <= highest) {
            Arg saved = gen_new_reg(s, targets[i].type, sources[i].stride);
            gen_move(s, saved, sources[i]);
            sources[i] = saved;
        }
        if (inst->op == IR_CONTINUE) {
            lowest = MIN(lowest, targets[i].vreg);
            highest = MAX(highest, targets[i].vreg);
        }
    }
    for (uint32_t i = 0; i < inst->num_args; i++) {
        if (inst_of(s, args[i])->op == IR_UNDEF)
            leave_undefined(s, targets[i], s->before);
        else
            gen_move(s, targets[i], sources[i]);
    }
}

static void emit_jump(Selector *s, uint32_t label, bool is_divergent, Arg condition)
{
    GenInst inst = {
        .op = is_divergent ? GEN_GOTO : GEN_JMPI,
        .exec_size = (uint8_t)(is_divergent ? s->f->lanes : 1),
        .no_mask = !is_divergent,
        .predicate = condition.file ? GEN_PRED_NORMAL : GEN_PRED_NONE,
        .invert_predicate = condition.negate,
    };
    MachInst head = {
        .kind = MACH_JUMP,
        .flags = (uint8_t)((condition.file ? MACH_CONDITIONAL : 0) |
                           (is_divergent ? MACH_DIVERGENT : 0)),
        .label = label,
        .data = gen_add_template(s, (Template){inst}),
        .line = s->line,
    };
    mach_insert(&s->f->mach, 0, head, &(MachOperand){condition.vreg, MACH_USE, ROLE_FLAG},
                condition.file != ARG_UNSET);
}

static void select_jump(Walk *w, Value v)
{
    Selector *s = &w->s;
    const IrInst *inst = inst_of(s, v);
    Construct *target = w->constructs[inst->op == IR_RETURN ? 0 : inst->imm];
    if (inst->op == IR_CONTINUE) {
        pass_values(s, inst, target->next_phis);
        emit_jump(s, target->first_label + CONTINUE_LABEL, is_varying(s, v), (Arg){0});
        return;
    }
    /* Lanes that leave a loop early keep their results while the others go round. */
    if (is_varying(s, v) && w->loops.len > target->num_outer_loops)
        for (uint32_t i = 0; i < inst->num_args; i++)
            leave_undefined(s, target->phis[i], w->loops.data[target->num_outer_loops]);
    pass_values(s, inst, target->phis);
    emit_jump(s, target->first_label + END_LABEL, is_varying(s, v), (Arg){0});
}

/* The arm's jump, if it has nothing else. */
static const IrInst *lone_jump(const Selector *s, Value first)
{
    const IrInst *inst = inst_of(s, first);
    while (inst->op == IR_NOP || ir_has(inst, OP_FLOATS))
        inst++;
    return ir_has(inst, OP_TERMINATES) && inst->op != IR_UNREACHABLE ? inst : NULL;
}

/* An arm that only jumps goes first, where the assembler folds it into the branch. */
static void open_if(Walk *w, Value v, Construct *construct)
{
    Selector *s = &w->s;
    const IrInst *inst = inst_of(s, v), *then_jump = lone_jump(s, v + 1),
                 *else_jump = lone_jump(s, inst->imm + 1);
    construct->else_first =
        else_jump && !(then_jump && (else_jump->op == IR_CONTINUE ||
                                     (else_jump->op == IR_EXIT && else_jump->imm == v)));
    Arg condition = gen_read_flag(s, inst->args[0]);
    emit_jump(s, construct->first_label + ELSE_LABEL, is_varying(s, v),
              construct->else_first ? condition : negated(condition));
    gen_open_scope(s, MACH_SCOPE, 0);
    if (construct->else_first) {
        select_jump(w, (Value)(else_jump - s->fn->insts));
        gen_close_scope(s);
        gen_mark(s, MACH_LABEL, construct->first_label + ELSE_LABEL);
        gen_open_scope(s, MACH_SCOPE, 0);
    }
}

static void open_loop(Walk *w, Value v, Construct *construct)
{
    Selector *s = &w->s;
    const IrInst *inst = inst_of(s, v);
    construct->next_phis = construct->loop_phis = new_phis(s, v);
    pass_values(s, inst, construct->loop_phis);
    if (is_varying(s, v)) {
        construct->next_phis =
            arena_copy(s->arena, construct->loop_phis, inst->num_args * sizeof(Arg));
        for (uint32_t i = 0; i < inst->num_args; i++)
            if (!construct->next_phis[i].stride)
                construct->next_phis[i] = gen_new_reg(s, construct->next_phis[i].type, false);
    }
    gen_open_scope(s, MACH_LOOP, construct->first_label + TOP_LABEL);
    VEC_PUSH(s->arena, w->loops, s->f->mach.insts.len - 1);
    gen_open_scope(s, MACH_SCOPE, 0);
}

static Construct *new_construct(Walk *w, Value opener)
{
    MachFunc *mach = &w->s.f->mach;
    Construct *construct = w->constructs[opener] = NEW(w->s.arena, Construct);
    construct->first_label = mach->num_labels;
    construct->num_outer_loops = w->loops.len;
    mach->num_labels += LABELS_PER_CONSTRUCT;
    return construct;
}

static void open_construct(Walk *w, Value v)
{
    Selector *s = &w->s;
    Construct *construct = new_construct(w, v);
    construct->phis = new_phis(s, ir_end_of(s->fn, v));
    if (inst_of(s, v)->op == IR_IF)
        open_if(w, v, construct);
    else if (inst_of(s, v)->op == IR_LOOP)
        open_loop(w, v, construct);
    else
        gen_open_scope(s, MACH_SCOPE, 0);
}

static void close_construct(Walk *w, Value opener)
{
    Selector *s = &w->s;
    const Construct *construct = w->constructs[opener];
    gen_close_scope(s);
    if (inst_of(s, opener)->op == IR_LOOP) {
        gen_mark(s, MACH_LABEL, construct->first_label + CONTINUE_LABEL);
        for (uint32_t i = 0; i < inst_of(s, opener)->num_args; i++)
            if (construct->next_phis[i].vreg != construct->loop_phis[i].vreg)
                gen_move(s, construct->loop_phis[i], construct->next_phis[i]);
        emit_jump(s, construct->first_label + TOP_LABEL, false, (Arg){0});
        gen_close_scope(s);
        w->loops.len--;
    }
    gen_mark(s, MACH_LABEL, construct->first_label + END_LABEL);
}

/* Returns the last instruction that it dealt with. */
static Value select_else(Walk *w, Value v)
{
    Selector *s = &w->s;
    Value end = inst_of(s, v)->imm;
    const Construct *construct = w->constructs[inst_of(s, end)->imm];
    if (construct->else_first)
        return end - 1;
    gen_close_scope(s);
    gen_mark(s, MACH_LABEL, construct->first_label + ELSE_LABEL);
    gen_open_scope(s, MACH_SCOPE, 0);
    return v;
}

typedef VEC(MachOperand) Operands;

/* `places` is NULL where the allocator may choose. */
static void add_operands(Selector *s, Operands *operands, const Arg *regs, uint32_t count,
                         unsigned flags, const uint32_t *places)
{
    for (uint32_t i = 0; i < count * s->f->num_parts; i++) {
        Vreg vreg = regs[i / s->f->num_parts].vreg + i % s->f->num_parts;
        VEC_PUSH(s->arena, *operands,
                 {vreg, (uint8_t)(flags | (places ? MACH_FIXED : 0)), ROLE_NONE,
                  places ? places[i] : 0});
        s->f->mach.vregs.data[vreg].never_merged |= places != NULL;
    }
}

static void select_call(Selector *s, Value v)
{
    GenFunc *f = s->f;
    const IrInst *inst = inst_of(s, v);
    const IrFunc *callee = f->module->funcs.data[inst->imm];
    const FuncCode *code = f->callees[inst->imm];
    Arg *params = new_regs(s, callee->param_types, callee->num_params),
        *results = new_regs(s, callee->result_types, callee->num_results);
    Operands operands = {0};
    add_operands(s, &operands, params, callee->num_params, MACH_USE, code->param_places);
    add_operands(s, &operands, results, callee->num_results, MACH_DEF, code->result_places);

    MachRef last = f->mach.insts.data[0].prev;
    pass_values(s, inst, params);
    for (MachRef ref = mach_next(&f->mach, last); ref; ref = mach_next(&f->mach, ref)) {
        MachOperand *written = mach_operands(&f->mach, ref);
        uint32_t index = written->vreg - params->vreg;
        if (index < callee->num_params * f->num_parts) {
            written->flags |= MACH_FIXED;
            written->place = code->param_places[index];
        }
    }

    uint32_t link = code->param_places[callee->num_params * f->num_parts];
    GenInst call = {.op = GEN_CALL,
                    .exec_size = (uint8_t)f->lanes,
                    .dst = gen_dst(GEN_GRF, link / f->caps->reg_bytes, 0, GEN_D, 1)};
    VEC_PUSH(s->arena, f->mach.clobbers, code->clobbers);
    MachInst head = {.flags = MACH_CALL | MACH_ORDERED,
                     .label = f->mach.clobbers.len - 1,
                     .line = s->line,
                     .data = gen_add_template(s, (Template){call, TEMPLATE_CALL, inst->imm})};
    mach_insert(&f->mach, 0, head, operands.data, operands.len);
    for (Value part = v + 1; inst_of(s, part)->op == IR_EXTRACT; part++)
        s->values[part].arg = results[inst_of(s, part)->imm];
}

static void select_body(Walk *w)
{
    Selector *s = &w->s;
    for (Value v = 1; v < s->fn->num_insts; v++) {
        const IrInst *inst = inst_of(s, v);
        if (ir_has(inst, OP_FLOATS))
            continue;
        s->line = inst->line;
        switch ((IrOp)inst->op) {
        case IR_NOP:
        case IR_PHI:
        case IR_EXTRACT: break;
        case IR_UNREACHABLE: gen_mark(s, MACH_DEAD_END, 0); break;
        case IR_BLOCK:
        case IR_LOOP:
        case IR_IF: open_construct(w, v); break;
        case IR_ELSE: v = select_else(w, v); break;
        case IR_END: close_construct(w, inst->imm); break;
        case IR_EXIT:
        case IR_CONTINUE:
        case IR_RETURN: select_jump(w, v); break;
        case IR_CALL: select_call(s, v); break;
        case IR_LOAD:
        case IR_STORE:
        case IR_ATOMIC: gen_select_memory(s, v); break;
        case IR_FENCE:
        case IR_BARRIER: gen_select_sync(s, v); break;
        case IR_IMAGE_INFO:
        case IR_IMAGE_SAMPLE:
        case IR_IMAGE_READ:
        case IR_IMAGE_WRITE: gen_select_image(s, v); break;
        case IR_BALLOT:
        case IR_SHUFFLE: gen_select_lanes(s, v); break;
        default: (inst->type == IR_I1 ? gen_select_boolean : gen_select_alu)(s, v); break;
        }
    }
}

/* The message that ends a thread must come from one of the last registers. */
static void end_thread(Selector *s)
{
    Arg header = whole_header();
    header.vreg = s->f->num_regs - 1;
    gen_emit(s, (Op){.op = GEN_MOV,
                     .dst = header,
                     .src = {whole_header()},
                     .lanes = 8,
                     .no_mask = true,
                     .has_effect = true});
    gen_send(s,
             &(Send){.message.kind = GEN_MSG_END_OF_THREAD, .header = header, .is_scalar = true});
    payload_finish(s);
}

static void end_function(Selector *s, const Arg *results)
{
    GenFunc *f = s->f;
    Arg link = gen_new_block(s, GEN_D, 8);
    Operands operands = {0};
    add_operands(s, &operands, s->params, s->fn->num_params, MACH_DEF, NULL);
    VEC_PUSH(s->arena, operands, {link.vreg, MACH_DEF, ROLE_NONE});
    MachInst head = {.flags = MACH_PINNED,
                     .data = gen_add_template(s, (Template){.kind = TEMPLATE_NOTHING})};
    f->entry = mach_insert(&f->mach, mach_next(&f->mach, 0), head, operands.data, operands.len);

    operands.len = 0;
    add_operands(s, &operands, results, s->fn->num_results, MACH_USE, NULL);
    VEC_PUSH(s->arena, operands, {link.vreg, MACH_USE, ROLE_SRC0});
    GenInst ret = {
        .op = GEN_RET,
        .exec_size = (uint8_t)f->lanes,
        .src = {{.file = GEN_GRF, .type = GEN_D, .vstride = 2, .width = 2, .hstride = 1}}};
    head.data = gen_add_template(s, (Template){ret});
    f->exit = mach_insert(&f->mach, 0, head, operands.data, operands.len);
}

void gen_select(GenFunc *f)
{
    const IrFunc *fn = f->fn;
    Walk w = {.s = {.f = f, .fn = fn, .arena = &f->job->scratch, .line = fn->line}};
    Selector *s = &w.s;
    mach_init(&f->mach, s->arena, fn->num_insts * f->num_parts + 32);
    VEC_RESERVE(s->arena, f->templates, fn->num_insts + 16);
    s->values = NEW_ARRAY(s->arena, ValueState, fn->num_insts);
    w.constructs = NEW_UNINIT(s->arena, Construct *, fn->num_insts);
    s->uses = ir_find_uses(s->arena, fn);
    study_readers(s);

    Construct *whole = new_construct(&w, 0);
    whole->phis = new_regs(s, fn->result_types, fn->num_results);
    if (f->kernel)
        payload_begin(s);
    else
        s->params = new_regs(s, fn->param_types, fn->num_params);
    if (f->float_mode) {
        Arg control = arf_arg(GEN_ARF_CONTROL, GEN_UD, 0);
        gen_emit(s, (Op){.op = GEN_OR,
                         .dst = control,
                         .src = {control, imm_arg(GEN_UW, f->float_mode)},
                         .options = f->caps->has_swsb ? 0 : GEN_OPT_SWITCH,
                         .has_effect = true});
    }
    gen_open_scope(s, MACH_SCOPE, 0);
    s->prologue_end = f->mach.insts.len - 1;
    select_body(&w);
    gen_close_scope(s);
    gen_mark(s, MACH_LABEL, whole->first_label + END_LABEL);
    if (f->kernel)
        end_thread(s);
    else
        end_function(s, whole->phis);
}
