/* Removes the types that a device has no registers for; see lower_types.
 *
 * A split value stands in the rewriter's map as the PACK of its halves. The builder folds TRUNC and
 * HIGH of that, so a PACK stays alive only where something needs the whole. */
#include "ir/ranges.h"
#include "lower/lower.h"
#include "opt/opt.h"

typedef struct Pair {
    Value low, high;
} Pair;

typedef struct Lowering {
    const LowerCaps *caps;
    IrFunc *signatures; /* of each function, as it was */
    const IrRange *ranges;
    uint32_t *param_index; /* where each old parameter starts */
} Lowering;

/* The type that holds a value's bits. */
static IrType carrier(const LowerCaps *caps, IrType type)
{
    return type == IR_F64 && !caps->has_double             ? IR_I64
           : type == IR_F16 && !caps->has_half_conversions ? IR_I16
                                                           : type;
}

static bool is_split(const LowerCaps *caps, IrType type)
{
    return carrier(caps, type) == IR_I64 && !caps->has_int64;
}

static Pair halves(Builder *b, Value whole)
{
    Value low = ir_convert(b, IR_TRUNC, IR_I32, whole);
    return (Pair){low, ir_convert(b, IR_HIGH, IR_I32, whole)};
}

static Value join(Builder *b, Pair x)
{
    return ir_emit(b, (IrInst){IR_PACK, IR_I64}, (Value[]){x.low, x.high}, 2);
}

static Pair extend(Builder *b, Value low, bool is_signed)
{
    return (Pair){low, is_signed ? ir_binary_imm(b, IR_ASHR, low, 31) : ir_const(b, IR_I32, 0)};
}

/* Arithmetic */

static Pair choose(Builder *b, Value condition, Pair x, Pair y)
{
    Value low = ir_ternary(b, IR_SELECT, condition, x.low, y.low);
    return (Pair){low, ir_ternary(b, IR_SELECT, condition, x.high, y.high)};
}

static Pair add(Builder *b, IrOp op, Pair x, Pair y)
{
    Value low = ir_binary(b, op, x.low, y.low);
    Value carry =
        op == IR_IADD ? ir_binary(b, IR_ULT, low, x.low) : ir_binary(b, IR_ULT, x.low, y.low);
    carry = ir_convert(b, IR_ZEXT, IR_I32, carry);
    return (Pair){low, ir_binary(b, op, ir_binary(b, op, x.high, y.high), carry)};
}

static Pair negate(Builder *b, Pair x)
{
    return add(b, IR_ISUB, extend(b, ir_const(b, IR_I32, 0), false), x);
}

static Pair multiply(Builder *b, Pair x, Pair y, bool are_ints)
{
    Value low = ir_binary(b, IR_IMUL, x.low, y.low);
    if (are_ints)
        return (Pair){low, ir_binary(b, IR_SMULHI, x.low, y.low)};
    Value high = ir_binary(b, IR_UMULHI, x.low, y.low);
    high = ir_binary(b, IR_IADD, high, ir_binary(b, IR_IMUL, x.low, y.high));
    return (Pair){low, ir_binary(b, IR_IADD, high, ir_binary(b, IR_IMUL, x.high, y.low))};
}

static Value compare(Builder *b, IrOp op, Pair x, Pair y, bool are_ints)
{
    if (are_ints)
        return ir_binary(b, op, x.low, y.low);
    if (op == IR_IEQ || op == IR_INE) {
        Value differ = ir_binary(b, IR_XOR, x.low, y.low);
        differ = ir_binary(b, IR_OR, differ, ir_binary(b, IR_XOR, x.high, y.high));
        return ir_binary_imm(b, op, differ, 0);
    }
    bool is_signed = op == IR_SLT || op == IR_SLE;
    Value on_tie = ir_binary(b, op == IR_ULT || op == IR_SLT ? IR_ULT : IR_ULE, x.low, y.low);
    Value at_most = ir_binary(b, is_signed ? IR_SLE : IR_ULE, x.high, y.high);
    uint64_t holds;
    if (ir_get_const(b->fn, on_tie, &holds) && holds)
        return at_most;
    Value below = ir_binary(b, is_signed ? IR_SLT : IR_ULT, x.high, y.high);
    return ir_binary(b, IR_OR, below, ir_binary(b, IR_AND, at_most, on_tie));
}

/* Shifts x by the count modulo 32, and fills from `next`. The two steps make a count of 0 work. */
static Value funnel(Builder *b, IrOp op, Value x, Value next, Value count)
{
    IrOp back = op == IR_SHL ? IR_LSHR : IR_SHL;
    next = ir_binary_imm(b, back, next, 1);
    next = ir_binary(b, back, next, ir_unary(b, IR_NOT, count));
    return ir_binary(b, IR_OR, ir_binary(b, op, x, count), next);
}

static Pair shift(Builder *b, IrOp op, Pair x, Value count, IrRange range)
{
    Value is_far = range.possible & 32 && !ir_range_within(range, 32, 63)
                       ? ir_binary_imm(b, IR_INE, ir_binary_imm(b, IR_AND, count, 32), 0)
                       : ir_const(b, IR_I1, range.possible >> 5 & 1);
    if (op == IR_ROTL) {
        x = choose(b, is_far, (Pair){x.high, x.low}, x);
        Value low = funnel(b, IR_SHL, x.low, x.high, count);
        return (Pair){low, funnel(b, IR_SHL, x.high, x.low, count)};
    }
    Value fill = extend(b, x.high, op == IR_ASHR).high;
    Value moved = ir_binary(b, op, op == IR_SHL ? x.low : x.high, count);
    return op == IR_SHL ? choose(b, is_far, (Pair){fill, moved},
                                 (Pair){moved, funnel(b, IR_SHL, x.high, x.low, count)})
                        : choose(b, is_far, (Pair){moved, fill},
                                 (Pair){funnel(b, IR_LSHR, x.low, x.high, count), moved});
}

static bool fits_int(const Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    return ir_type_of(r->old, old) == IR_I64 &&
           ir_range_within(l->ranges[old], INT32_MIN, INT32_MAX);
}

static Pair operand(Rewriter *r, Value old, uint32_t index)
{
    return halves(r->b, rewrite_arg(r, old, index));
}

static Pair split_binary(Rewriter *r, Value old)
{
    Builder *b = r->b;
    const IrInst *inst = &r->old->insts[old];
    Pair x = operand(r, old, 0), y = operand(r, old, 1);
    bool are_ints = fits_int(r, inst->args[0]) && fits_int(r, inst->args[1]);
    switch (inst->op) {
    case IR_IADD:
    case IR_ISUB: return add(b, inst->op, x, y);
    case IR_IMUL: return multiply(b, x, y, are_ints);
    case IR_UMIN: return choose(b, compare(b, IR_ULT, x, y, are_ints), x, y);
    case IR_UMAX: return choose(b, compare(b, IR_ULT, x, y, are_ints), y, x);
    case IR_SMIN: return choose(b, compare(b, IR_SLT, x, y, are_ints), x, y);
    case IR_SMAX: return choose(b, compare(b, IR_SLT, x, y, are_ints), y, x);
    default: {
        CHECK(b->module->job, inst->op == IR_AND || inst->op == IR_OR || inst->op == IR_XOR);
        Value low = ir_binary(b, inst->op, x.low, y.low);
        return (Pair){low, ir_binary(b, inst->op, x.high, y.high)};
    }
    }
}

static Pair split_unary(Builder *b, IrOp op, Pair x)
{
    if (op == IR_NOT) {
        Value low = ir_unary(b, IR_NOT, x.low);
        return (Pair){low, ir_unary(b, IR_NOT, x.high)};
    }
    CHECK(b->module->job, op == IR_INEG || op == IR_IABS);
    Pair negated = negate(b, x);
    return op == IR_INEG ? negated : choose(b, ir_binary_imm(b, IR_SLT, x.high, 0), negated, x);
}

/* Gives no halves for an operation whose result stays whole. */
static Pair split_result(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    Builder *b = r->b;
    const IrInst *inst = &r->old->insts[old];
    bool is_signed = inst->op == IR_SEXT;
    if (is_signed || inst->op == IR_ZEXT)
        return extend(b, ir_resize(b, IR_I32, rewrite_arg(r, old, 0), is_signed), is_signed);
    switch (ir_ops[inst->op].signature) {
    case SIG_INT:
        return inst->num_args == 2 ? split_binary(r, old)
                                   : split_unary(b, inst->op, operand(r, old, 0));
    case SIG_SHIFT: {
        Pair x = operand(r, old, 0);
        return shift(b, inst->op, x, rewrite_arg(r, old, 1), l->ranges[inst->args[1]]);
    }
    case SIG_SELECT: {
        Pair x = operand(r, old, 1), y = operand(r, old, 2);
        return choose(b, rewrite_arg(r, old, 0), x, y);
    }
    default: return (Pair){0};
    }
}

/* A half that the value's range gives is not computed. */
static void define_pair(Rewriter *r, Value old, Pair x)
{
    const Lowering *l = r->context;
    uint64_t possible = ir_type_of(r->old, old) == IR_I64 ? l->ranges[old].possible : UINT64_MAX;
    if (!(uint32_t)possible)
        x.low = ir_const(r->b, IR_I32, 0);
    if (!(possible >> 32) || fits_int(r, old))
        x = extend(r->b, x.low, possible >> 32);
    rewrite_define(r, old, join(r->b, x));
}

/* Phis, calls and parameters, where a pair takes two places */

static Value *new_list(const Rewriter *r, uint32_t num_old)
{
    return NEW_UNINIT(&r->b->module->job->scratch, Value, 2 * num_old);
}

static Value *spread_args(Rewriter *r, Value old, uint32_t *count)
{
    const Lowering *l = r->context;
    const IrInst *inst = &r->old->insts[old];
    Value *list = new_list(r, inst->num_args);
    *count = 0;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        if (is_split(l->caps, ir_type_of(r->old, ir_args(r->old, inst)[i]))) {
            Pair x = operand(r, old, i);
            list[(*count)++] = x.low;
            list[(*count)++] = x.high;
        } else {
            list[(*count)++] = rewrite_arg(r, old, i);
        }
    }
    return list;
}

static void define_phis(Rewriter *r, Value owner, const Value *list)
{
    const Lowering *l = r->context;
    for (Value phi = owner + 1; r->b->is_reachable && r->old->insts[phi].op == IR_PHI; phi++) {
        if (is_split(l->caps, ir_type_of(r->old, phi))) {
            define_pair(r, phi, (Pair){list[0], list[1]});
            list += 2;
        } else {
            rewrite_define(r, phi, *list++);
        }
    }
}

static void lower_call(Rewriter *r, Value old, const Value *args)
{
    const Lowering *l = r->context;
    uint32_t callee = r->old->insts[old].imm;
    const IrFunc *was = &l->signatures[callee];
    Value *results = new_list(r, was->num_results);
    ir_call(r->b, callee, args, results);
    for (uint32_t i = 0, at = 0; i < was->num_results; i++, at++) {
        results[i] = results[at];
        if (is_split(l->caps, was->result_types[i]))
            results[i] = join(r->b, (Pair){results[i], results[++at]});
    }
    rewrite_define_tuple(r, old, results);
}

static void lower_transfer(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    uint32_t count;
    Value *args = spread_args(r, old, &count);
    switch (inst->op) {
    case IR_EXIT: ir_exit(r->b, r->map[inst->imm], args, count); break;
    case IR_CONTINUE: ir_continue(r->b, r->map[inst->imm], args, count); break;
    case IR_RETURN: ir_return(r->b, args, count); break;
    case IR_CALL: lower_call(r, old, args); break;
    default: {
        Value *phis = new_list(r, inst->num_args);
        rewrite_define(r, old, ir_loop(r->b, inst->flags, args, count, phis));
        define_phis(r, old, phis);
    }
    }
}

static const uint8_t *spread_types(const Lowering *l, Arena *arena, const uint8_t *types,
                                   uint32_t *count)
{
    uint8_t *list = arena_alloc(arena, 2 * *count);
    uint32_t num_old = *count;
    *count = 0;
    for (uint32_t i = 0; i < num_old; i++) {
        bool splits = is_split(l->caps, types[i]);
        list[(*count)++] = (uint8_t)(splits ? IR_I32 : carrier(l->caps, types[i]));
        if (splits)
            list[(*count)++] = IR_I32;
    }
    return list;
}

static void lower_signature(Lowering *l, Job *job, IrFunc *fn)
{
    l->param_index = NEW_UNINIT(&job->scratch, uint32_t, fn->num_params);
    for (uint32_t i = 0, at = 0; i < fn->num_params; i++) {
        l->param_index[i] = at;
        at += 1 + is_split(l->caps, fn->param_types[i]);
    }
    fn->param_types = spread_types(l, &job->arena, fn->param_types, &fn->num_params);
    fn->result_types = spread_types(l, &job->arena, fn->result_types, &fn->num_results);
}

static Value lower_floating(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    IrInst inst = r->old->insts[old];
    bool is_passed = inst.op == IR_PARAM && !r->old->kernel;
    inst.type = (uint8_t)carrier(l->caps, inst.type);
    if (inst.op == IR_CONST)
        return ir_const(r->b, inst.type, ir_const_bits(&inst));
    if (is_passed)
        inst.imm = l->param_index[inst.imm];
    if (!is_split(l->caps, inst.type) || (!is_passed && inst.op != IR_ARG_BYTES))
        return ir_emit(r->b, inst, NULL, 0);
    inst.type = IR_I32;
    Value low = ir_emit(r->b, inst, NULL, 0);
    if (is_passed)
        inst.imm++;
    else
        inst.flags += 4;
    return join(r->b, (Pair){low, ir_emit(r->b, inst, NULL, 0)});
}

static bool lower_inst(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    IrInst inst = r->old->insts[old];
    Pair x, y;
    if (inst.op == IR_LOOP || inst.op == IR_CALL || inst.op == IR_EXIT || inst.op == IR_CONTINUE ||
        inst.op == IR_RETURN) {
        lower_transfer(r, old);
    } else if (ir_ops[inst.op].signature == SIG_INT_COMPARE &&
               is_split(l->caps, ir_type_of(r->old, inst.args[0]))) {
        x = operand(r, old, 0), y = operand(r, old, 1);
        bool are_ints = fits_int(r, inst.args[0]) && fits_int(r, inst.args[1]);
        rewrite_define(r, old, compare(r->b, inst.op, x, y, are_ints));
    } else if (is_split(l->caps, inst.type) && (x = split_result(r, old)).low) {
        define_pair(r, old, x);
    } else if (carrier(l->caps, inst.type) != inst.type) {
        CHECK(r->b->module->job, inst.op == IR_SELECT || inst.op == IR_BITCAST);
        inst.type = (uint8_t)carrier(l->caps, inst.type);
        rewrite_define(r, old, ir_emit(r->b, inst, rewrite_args(r, old), inst.num_args));
    } else {
        return false;
    }
    return true;
}

static void lower_func(Lowering *l, IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Rewrite w;
    rewrite_start(&w, module, fn, env);
    w.r.hook = lower_inst;
    w.r.float_hook = lower_floating;
    w.r.context = l;
    l->ranges = ir_find_ranges(&module->job->scratch, &w.old, env);
    if (!fn->kernel)
        lower_signature(l, module->job, fn);
    /* One instruction at a time, since an END has more phis than the rewriter has room for. */
    for (Value v = 1; v < w.old.num_insts; v++) {
        if (w.old.insts[v].op == IR_END) {
            Value *phis = new_list(&w.r, ir_count_phis(&w.old, v));
            ir_end(&w.b, phis);
            define_phis(&w.r, v, phis);
        } else if (!w.b.is_reachable && ir_has(&w.old.insts[v], OP_OPENS)) {
            v = ir_end_of(&w.old, v);
        } else {
            rewrite_range(&w.r, v, v + 1);
        }
    }
    rewrite_finish(&w);
    opt_pass_done(module, fn, "lower-types");
}

static bool needs_lowering(const Lowering *l, const IrFunc *fn)
{
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        if (inst->op == IR_CALL || is_split(l->caps, inst->type) ||
            carrier(l->caps, inst->type) != inst->type)
            return true;
    return !fn->kernel;
}

void lower_types(IrModule *module, const uint32_t *order, const IrEnv *env, const LowerCaps *caps)
{
    if (caps->has_int64 && caps->has_double && caps->has_half_conversions)
        return;
    ArenaMark mark = arena_mark(&module->job->scratch);
    Lowering l = {caps, NEW_UNINIT(&module->job->scratch, IrFunc, module->funcs.len)};
    for (const uint32_t *func = order; *func != UINT32_MAX; func++) {
        IrFunc *fn = module->funcs.data[*func];
        l.signatures[*func] = *fn;
        if (needs_lowering(&l, fn))
            lower_func(&l, module, fn, env);
    }
    arena_release(&module->job->scratch, mark);
}
