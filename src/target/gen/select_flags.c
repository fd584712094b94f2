/* Values of type i1. One is a flag, a dword mask of 0 or -1 (as phis and parameters are), or a
 * comparison that its only reader has yet to make. Flags are few, so they are set as late as can
 * be. */
#include "target/gen/select.h"

static bool needs_every_lane(const Selector *s, Value v)
{
    return is_varying(s, v) || s->values[v].feeds_lanes;
}

/* Whether the opposite comparison is one instruction too; with NaNs, "not less" is not. */
static bool can_invert(const Selector *s, Value compare)
{
    return inst_of(s, compare)->op != IR_FLT && inst_of(s, compare)->op != IR_FLE;
}

static GenCondition condition_of(IrOp op, bool swapped, bool inverted)
{
    if (op == IR_IEQ || op == IR_FEQ || op == IR_INE || op == IR_FNE)
        return (op == IR_IEQ || op == IR_FEQ) != inverted ? GEN_COND_EQ : GEN_COND_NE;
    bool strict = (op == IR_ULT || op == IR_SLT || op == IR_FLT) != inverted;
    if (swapped != inverted)
        return strict ? GEN_COND_GT : GEN_COND_GE;
    return strict ? GEN_COND_LT : GEN_COND_LE;
}

/* An instruction that makes the comparison for the value `reader`, with no flag yet. */
static Op comparison(Selector *s, Value compare, Value reader, bool inverted)
{
    const IrInst *inst = inst_of(s, compare);
    bool swapped = gen_view(s, inst->args[0]).file == ARG_IMMEDIATE;
    IrType operands = ir_type_of(s->fn, inst->args[0]);
    bool is_signed = inst->op != IR_ULT && inst->op != IR_ULE;
    GenType type = ir_is_float(operands) ? natural_type(operands) : int_type(operands, is_signed);
    unsigned takes = TAKES_STRIDE;
    if (ir_is_float(operands))
        takes |= TAKES_MODIFIERS;
    else if (operands != IR_I64)
        takes |= is_signed ? TAKES_EXTENDED : TAKES_ZERO_EXTENDED;
    Arg x = gen_read(s, inst->args[swapped], type, takes);
    Arg y = gen_read(s, inst->args[!swapped], type, takes | TAKES_IMMEDIATE);
    GenType wide = lane_type(type);
    return (Op){
        .op = GEN_CMP,
        .dst = arf_arg(GEN_ARF_NULL, wide, needs_every_lane(s, reader) ? gen_type_bytes(wide) : 0),
        .src = {x, y},
        .condition = condition_of(inst->op, swapped, inverted),
        .no_mask = !is_varying(s, reader),
    };
}

static Arg into_new_flag(Selector *s, Op op)
{
    op.flag = gen_new_flag(s);
    gen_emit(s, op);
    return op.flag;
}

Arg gen_read_flag(Selector *s, Value v)
{
    Arg view = gen_view(s, v), flag;
    if (view.file == ARG_FLAG)
        return view;
    if (gen_recall(s, s->values[v].cached, &flag) && flag.file == ARG_FLAG)
        return flag;
    if (view.file == ARG_DEFERRED) {
        flag = into_new_flag(s, comparison(s, view.vreg, v, false));
        flag.negate = view.negate;
    } else if (view.file == ARG_IMMEDIATE) {
        flag = gen_new_flag(s);
        gen_emit(s, (Op){.op = GEN_MOV, .dst = flag, .src = {retype(view, flag.type)}});
    } else {
        Arg null = arf_arg(GEN_ARF_NULL, GEN_D, needs_every_lane(s, v) ? 4 : 0);
        flag = into_new_flag(s, (Op){.op = GEN_CMP,
                                     .dst = null,
                                     .src = {view, imm_arg(GEN_D, 0)},
                                     .condition = GEN_COND_NE,
                                     .no_mask = !is_varying(s, v)});
    }
    s->values[v].cached = gen_remember(s, flag);
    return flag;
}

Arg gen_read_mask(Selector *s, Value v)
{
    Arg view = gen_view(s, v), mask;
    if (view.file != ARG_FLAG && view.file != ARG_DEFERRED)
        return view;
    if (gen_recall(s, s->values[v].cached, &mask) && mask.file != ARG_FLAG)
        return mask;
    mask = gen_new_reg(s, GEN_D, is_varying(s, v));
    if (view.file == ARG_DEFERRED && (!view.negate || can_invert(s, view.vreg)) &&
        ir_type_bits(ir_type_of(s->fn, inst_of(s, view.vreg)->args[0])) < 64) {
        Op op = comparison(s, view.vreg, v, view.negate);
        op.dst = retype(mask, op.dst.type);
        into_new_flag(s, op);
    } else {
        Arg ones = gen_scalar_constant(s, GEN_D, UINT32_MAX);
        gen_emit(s, (Op){.op = GEN_SEL,
                         .dst = mask,
                         .src = {ones, imm_arg(GEN_D, 0)},
                         .predicate = gen_read_flag(s, v)});
    }
    s->values[v].cached = gen_remember(s, mask);
    return mask;
}

/* Only a first source may be a flag register. */
static Arg combine(Selector *s, GenOpcode op, Arg x, Arg y)
{
    bool inverted = y.negate;
    y.negate = false;
    Arg copy = gen_emit_new(s, inverted ? GEN_NOT : GEN_MOV, y.type, y, (Arg){0}),
        result = gen_new_flag(s);
    if (x.negate && !s->f->caps->has_inverted_sources)
        x = gen_emit_new(s, GEN_NOT, x.type, negated(x), (Arg){0});
    gen_emit(s, (Op){.op = op, .dst = result, .src = {x, copy}});
    return result;
}

/* A predicated comparison changes only the lanes that the first operand left undecided. */
static bool combine_in_place(Selector *s, Value v, Value first, Value second)
{
    Arg pending = gen_view(s, second);
    if (pending.file != ARG_DEFERRED)
        return false;
    Arg old = gen_read_flag(s, first);
    bool inverted = old.negate != pending.negate;
    if (inverted && !can_invert(s, pending.vreg))
        return false;
    Op op = comparison(s, pending.vreg, v, inverted);
    op.flag = op.predicate = gen_new_flag(s);
    op.predicate.negate = (inst_of(s, v)->op == IR_OR) != old.negate;
    op.updates = true;
    mach_insert_copy(&s->f->mach, s->before, mach_def(op.flag.vreg), mach_use(old.vreg), s->line);
    gen_emit(s, op);
    op.flag.negate = old.negate;
    s->values[v].arg = op.flag;
    return true;
}

void gen_select_boolean(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    Arg *result = &s->values[v].arg;
    Value x = inst->args[0], y = inst->args[1];
    if (inst->op == IR_NOT) {
        *result = gen_view(s, x);
        if (result->file != ARG_DEFERRED || !ir_has_one_near_use(s->fn, s->uses, v))
            *result = gen_read_flag(s, x);
        *result = negated(*result);
    } else if (inst->op == IR_SELECT) {
        Arg condition = gen_read_flag(s, x);
        Arg taken = combine(s, GEN_AND, condition, gen_read_flag(s, y));
        Arg other = combine(s, GEN_AND, negated(condition), gen_read_flag(s, inst->args[2]));
        *result = combine(s, GEN_OR, taken, other);
    } else if (ir_type_of(s->fn, x) != IR_I1) {
        *result = ir_has_one_near_use(s->fn, s->uses, v)
                      ? (Arg){.file = ARG_DEFERRED, .vreg = v}
                      : into_new_flag(s, comparison(s, v, v, false));
    } else {
        GenOpcode op = inst->op == IR_AND ? GEN_AND : inst->op == IR_OR ? GEN_OR : GEN_XOR;
        if (op != GEN_XOR &&
            (combine_in_place(s, v, x, y) ||
             (gen_view(s, y).file != ARG_DEFERRED && combine_in_place(s, v, y, x))))
            return;
        Arg first = gen_read_flag(s, x);
        *result = combine(s, op, first, gen_read_flag(s, y));
        result->negate = inst->op == IR_IEQ;
    }
}
