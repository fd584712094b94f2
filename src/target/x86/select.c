/* The walk over a function, and its control flow. Phis are registers that each jump writes. */
#include "target/x86/select.h"

/* A construct's labels are numbered from its opener. */
enum { END_LABEL, INNER_LABEL, LABELS_PER_CONSTRUCT };

typedef struct Walk {
    Selector s;
    uint32_t *first_label; /* by opener */
} Walk;

static MachRef mark(Selector *s, MachKind kind, uint32_t label)
{
    return mach_insert(&s->f->mach, 0, (MachInst){.kind = (uint8_t)kind, .label = label}, NULL, 0);
}

static void jump(Selector *s, uint32_t label, X86Condition condition)
{
    MachInst head = {.kind = MACH_JUMP,
                     .flags = condition ? MACH_CONDITIONAL : 0,
                     .label = label,
                     .data = condition,
                     .line = s->line};
    mach_insert(&s->f->mach, 0, head, NULL, 0);
}

static Operand new_like(Selector *s, Value v, unsigned count)
{
    return lives_in_general(s, v)         ? x86_new_general(s)
           : inst_of(s, v)->type == IR_I1 ? x86_new_masks(s, count)
                                          : x86_new_vectors(s, count);
}

static void declare_phis(Selector *s, Value owner)
{
    for (Value phi = owner + 1; inst_of(s, phi)->op == IR_PHI; phi++)
        s->values[phi].home = new_like(s, phi, x86_vector_count(s, phi));
}

/* Every source is read before any phi is written; the allocator removes the copies between. */
static void pass_values(Selector *s, const IrInst *inst, Value owner)
{
    Operand *sources = NEW_ARRAY(s->arena, Operand, inst->num_args);
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value phi = owner + 1 + i, arg = ir_args(s->fn, inst)[i];
        /* `undefined | true` must be true, so a narrow value cannot be just any bits. */
        if (inst_of(s, arg)->op == IR_UNDEF && ir_type_bits(inst_of(s, arg)->type) >= 32)
            continue;
        sources[i] = lives_in_general(s, phi)         ? x86_general(s, arg)
                     : inst_of(s, phi)->type == IR_I1 ? x86_true_mask(s, arg)
                                                      : x86_vector(s, arg);
        bool may_be_overwritten = false;
        for (unsigned k = 0; inst->op == IR_CONTINUE && k < x86_vector_count(s, phi); k++) {
            Operand source = x86_nth(s, sources[i], k);
            may_be_overwritten |= source.kind == OPERAND_REG &&
                                  source.vreg >= s->values[owner + 1].home.vreg &&
                                  source.vreg < s->values[phi].home.vreg + k;
        }
        if (!may_be_overwritten)
            continue;
        Operand saved = new_like(s, phi, x86_vector_count(s, phi));
        for (unsigned k = 0; k < x86_vector_count(s, phi); k++)
            x86_copy(s, x86_nth(s, saved, k), x86_nth(s, sources[i], k));
        sources[i] = saved;
    }
    for (uint32_t i = 0; i < inst->num_args; i++) {
        for (unsigned k = 0; k < x86_vector_count(s, owner + 1 + i); k++) {
            Operand target = x86_nth(s, s->values[owner + 1 + i].home, k);
            if (sources[i].kind)
                x86_copy(s, target, x86_nth(s, sources[i], k));
            else
                mach_insert(&s->f->mach, 0, (MachInst){.kind = MACH_UNDEF, .flags = MACH_PURE},
                            (MachOperand[]){mach_def(target.vreg)}, 1);
        }
    }
}

static void open_construct(Walk *w, Value v)
{
    Selector *s = &w->s;
    const IrInst *inst = inst_of(s, v);
    uint32_t inner = (w->first_label[v] = s->f->mach.num_labels) + INNER_LABEL;
    s->f->mach.num_labels += LABELS_PER_CONSTRUCT;
    declare_phis(s, ir_end_of(s->fn, v));
    if (inst->op == IR_IF)
        jump(s, inner, x86_test(s, inst->args[0]) ^ 1);
    if (inst->op != IR_LOOP) {
        mach_open_scope(&s->f->mach, MACH_SCOPE, 0);
        return;
    }
    declare_phis(s, v);
    pass_values(s, inst, v);
    MachScope outside = mach_current_scope(&s->f->mach);
    VEC_PUSH(s->arena, s->loops, {v, mach_open_scope(&s->f->mach, MACH_LOOP, inner), outside});
}

/* Its operands and results are in the workspace. */
static void select_call(Selector *s, const X86Callee *callee)
{
    MachFunc *mach = &s->f->mach;
    MachRef ref = x86_emit(s, (Emit){X86_CALL, .imm = callee->entry});
    mach->insts.data[ref].flags |= MACH_CALL;
    mach->insts.data[ref].label = mach->clobbers.len;
    VEC_PUSH(s->arena, mach->clobbers, callee->clobbers);
}

static void select_value(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    bool converts = ir_ops[inst->op].signature == SIG_CONVERT;
    if (inst->op == IR_SHUFFLE)
        x86_select_shuffle(s, v);
    else if (lives_in_general(s, v) && inst->op != IR_F2S && inst->op != IR_F2U)
        x86_select_scalar(s, v);
    else if (converts)
        x86_select_conversion(s, v);
    else if (inst->type == IR_I1)
        x86_select_mask(s, v);
    else
        x86_select_vector(s, v);
}

static void select_inst(Walk *w, Value v)
{
    Selector *s = &w->s;
    const IrInst *inst = inst_of(s, v);
    switch ((IrOp)inst->op) {
    case IR_NOP:
    case IR_PHI:
    case IR_EXTRACT: break;
    case IR_BLOCK:
    case IR_LOOP:
    case IR_IF: open_construct(w, v); break;
    case IR_ELSE:
        mach_close_scope(&s->f->mach);
        mark(s, MACH_LABEL, w->first_label[inst_of(s, inst->imm)->imm] + INNER_LABEL);
        mach_open_scope(&s->f->mach, MACH_SCOPE, 0);
        break;
    case IR_END:
        mach_close_scope(&s->f->mach);
        s->loops.len -= inst_of(s, inst->imm)->op == IR_LOOP;
        mark(s, MACH_LABEL, w->first_label[inst->imm] + END_LABEL);
        break;
    case IR_EXIT:
    case IR_CONTINUE:
        pass_values(s, inst, ir_jump_target(s->fn, inst));
        jump(s, w->first_label[inst->imm] + (inst->op == IR_EXIT ? END_LABEL : INNER_LABEL), 0);
        break;
    case IR_RETURN:
    case IR_UNREACHABLE: jump(s, END_LABEL, 0); break;
    case IR_CALL: select_call(s, &s->f->callees[inst->imm]); break;
    case IR_FENCE:
        if (inst->imm & IR_FENCE_GLOBAL && !(inst->imm & IR_FENCE_WEAK))
            x86_emit(s, (Emit){X86_MFENCE});
        break;
    default: (ir_has(inst, OP_READS | OP_WRITES) ? x86_select_memory : select_value)(s, v); break;
    }
}

void x86_select(X86Func *f)
{
    const IrFunc *fn = f->fn;
    Walk w = {.s = {.f = f, .fn = fn, .arena = &f->job->scratch}};
    Selector *s = &w.s;
    mach_init(&f->mach, s->arena, fn->num_insts * f->num_parts + 32);
    VEC_RESERVE(s->arena, f->templates, (size_t)fn->num_insts * f->num_parts);
    s->values = NEW_ARRAY(s->arena, ValueState, fn->num_insts);
    w.first_label = NEW_UNINIT(s->arena, uint32_t, fn->num_insts);
    f->mach.num_labels = 1;
    s->uses = ir_find_uses(s->arena, fn);
    mach_open_scope(&s->f->mach, MACH_SCOPE, 0);
    for (Value v = 1; v < fn->num_insts; v++) {
        s->line = fn->insts[v].line;
        if (!ir_has(&fn->insts[v], OP_FLOATS))
            select_inst(&w, v);
    }
    mach_close_scope(&s->f->mach);
    mark(s, MACH_LABEL, END_LABEL);
}
