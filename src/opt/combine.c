/* The simplifications that need ranges or use counts, or that bring in other operations. */
#include "opt/combine.h"

#include <math.h>

#include "ir/eval.h"

enum { MAX_ROUNDED_CHOICES = 3 };

static const IrInst *operand(const Combiner *c, const IrInst *inst, unsigned index)
{
    return &c->old->insts[inst->args[index]];
}

/* The library's comparisons have no flags, and so are safe from the program's options. */
static bool is_relaxed(const Combiner *c, const IrInst *comparison)
{
    const BuildOptions *options = c->b->env->options;
    return comparison->flags & IR_FINITE && options && options->no_signed_zeros;
}

static bool is_float_const(const IrInst *inst, double value)
{
    return inst->op == IR_CONST && ir_float_value(inst->type, ir_const_bits(inst)) == value;
}

static Value low_word(const Combiner *c, Value old)
{
    return ir_resize(c->b, IR_I32, combined(c, old), false);
}

static bool fits_word(const Combiner *c, Value old, bool is_signed)
{
    return is_signed ? ir_range_within(c->ranges[old], INT32_MIN, INT32_MAX)
                     : c->ranges[old].possible <= UINT32_MAX;
}

/* The 32-bit operation that does the work of one on i64s that are extensions of this kind. */
static IrOp narrow_op(const Combiner *c, Value v, bool is_signed)
{
    const IrInst *inst = &c->old->insts[v];
    bool result_fits = fits_word(c, v, is_signed),
         first_fits = fits_word(c, inst->args[0], is_signed);
    bool both_fit = first_fits && inst->num_args == 2 && fits_word(c, inst->args[1], is_signed);
    bool is_short_shift = inst->num_args == 2 && ir_range_within(c->ranges[inst->args[1]], 0, 31);
    switch (inst->op) {
    case IR_IADD:
    case IR_ISUB:
    case IR_IMUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return result_fits ? inst->op : IR_NOP;
    case IR_SHL: return result_fits && is_short_shift ? IR_SHL : IR_NOP;
    case IR_LSHR: return !is_signed && first_fits && is_short_shift ? IR_LSHR : IR_NOP;
    case IR_ASHR: return !first_fits || !is_short_shift ? IR_NOP : is_signed ? IR_ASHR : IR_LSHR;
    case IR_S2F: return !first_fits ? IR_NOP : is_signed ? IR_S2F : IR_U2F;
    case IR_U2F: return first_fits && !is_signed ? IR_U2F : IR_NOP;
    case IR_IEQ:
    case IR_INE:
    case IR_ULT:
    case IR_ULE:
    case IR_UMIN:
    case IR_UMAX: return both_fit ? inst->op : IR_NOP;
    case IR_SLT: return !both_fit ? IR_NOP : is_signed ? IR_SLT : IR_ULT;
    case IR_SLE: return !both_fit ? IR_NOP : is_signed ? IR_SLE : IR_ULE;
    case IR_SMIN: return !both_fit ? IR_NOP : is_signed ? IR_SMIN : IR_UMIN;
    case IR_SMAX: return !both_fit ? IR_NOP : is_signed ? IR_SMAX : IR_UMAX;
    default: return IR_NOP;
    }
}

static Value narrow(const Combiner *c, Value v)
{
    const IrInst *inst = &c->old->insts[v];
    for (int is_signed = 1; is_signed >= 0; is_signed--) {
        IrOp op = narrow_op(c, v, is_signed);
        if (op == IR_NOP)
            continue;
        Value x = low_word(c, inst->args[0]);
        if (inst->num_args == 1)
            return ir_convert(c->b, op, inst->type, x);
        bool keeps_sign = is_signed &&
                          (op == IR_IADD || op == IR_ISUB || op == IR_IMUL || op == IR_SHL) &&
                          fits_word(c, inst->args[0], true) && fits_word(c, inst->args[1], true);
        Value result = ir_arith(c->b, op, keeps_sign ? IR_NO_SIGNED_WRAP : 0, x,
                                low_word(c, inst->args[1]), NO_VALUE);
        return ir_resize(c->b, inst->type, result, is_signed);
    }
    return NO_VALUE;
}

static Value find_high_product(const Combiner *c, const IrInst *high)
{
    const IrInst *product = operand(c, high, 0);
    if (product->op != IR_IMUL || c->uses[high->args[0]].all > 1)
        return NO_VALUE;
    for (int is_signed = 0; is_signed <= 1; is_signed++) {
        if (!fits_word(c, product->args[0], is_signed) ||
            !fits_word(c, product->args[1], is_signed))
            continue;
        Value x = low_word(c, product->args[0]);
        return ir_binary(c->b, is_signed ? IR_SMULHI : IR_UMULHI, x, low_word(c, product->args[1]));
    }
    return NO_VALUE;
}

/* Whether a shift count is the width less another. */
static bool is_complement(const Combiner *c, Value count, Value other, unsigned width)
{
    const IrInst *inst = &c->old->insts[count];
    if (inst->op == IR_INEG)
        return inst->args[0] == other;
    return inst->op == IR_ISUB && inst->args[1] == other && operand(c, inst, 0)->op == IR_CONST &&
           ir_const_bits(operand(c, inst, 0)) % width == 0;
}

static Value find_rotation(const Combiner *c, const IrInst *inst)
{
    bool swaps = operand(c, inst, 0)->op != IR_SHL;
    const IrInst *up = operand(c, inst, swaps), *down = operand(c, inst, !swaps);
    if (up->op != IR_SHL || down->op != IR_LSHR || up->args[0] != down->args[0] ||
        inst->type < IR_I32)
        return NO_VALUE;
    unsigned width = ir_type_bits(inst->type);
    Value left = up->args[1], right = down->args[1];
    uint64_t left_count, right_count;
    bool matches =
        ir_get_const(c->old, left, &left_count) && ir_get_const(c->old, right, &right_count)
            ? left_count + right_count == width && left_count % width
            : inst->op == IR_OR &&
                  (is_complement(c, left, right, width) || is_complement(c, right, left, width));
    if (!matches)
        return NO_VALUE;
    Value x = combined(c, up->args[0]);
    return ir_binary(c->b, IR_ROTL, x, combined(c, left));
}

/* `x >= 0 && x < n` is one unsigned comparison, with an n that is made safe once for all lanes. The
 * first half may already be joined to other tests. */
static Value find_bounds_test(const Combiner *c, const IrInst *both)
{
    Builder *b = c->b;
    if (!b->env->target->issues_in_order)
        return NO_VALUE;
    for (unsigned choice = 0; choice < 6; choice++) {
        const IrInst *other = operand(c, both, !(choice & 1));
        if (choice >= 2 && other->op != both->op)
            continue;
        IrInst tests[2] = {*operand(c, both, choice & 1),
                           choice < 2 ? *other : *operand(c, other, choice / 2 - 1)};
        if (both->op == IR_OR && !(ir_invert_compare(&tests[0]) && ir_invert_compare(&tests[1])))
            continue;
        const IrInst *low = &tests[tests[0].op != IR_SLE], *high = &tests[tests[0].op == IR_SLE];
        uint64_t least;
        if (low->op != IR_SLE || high->op != IR_SLT || low->args[1] != high->args[0] ||
            !ir_get_const(c->old, low->args[0], &least) || least ||
            (!ir_has(operand(c, high, 1), OP_FLOATS) && operand(c, high, 1)->op != IR_IMAGE_INFO))
            continue;
        Value x = combined(c, high->args[0]);
        Value limit = ir_binary_imm(b, IR_SMAX, combined(c, high->args[1]), 0);
        Value test =
            both->op == IR_OR ? ir_binary(b, IR_ULE, limit, x) : ir_binary(b, IR_ULT, x, limit);
        return choice < 2 ? test
                          : ir_binary(b, both->op, combined(c, other->args[2 - choice / 2]), test);
    }
    return NO_VALUE;
}

/* An operand that the ranges show to be the result. */
static Value find_deciding_operand(const Combiner *c, const IrInst *inst)
{
    for (unsigned i = 0; i < 2; i++) {
        IrRange x = c->ranges[inst->args[i]], y = c->ranges[inst->args[!i]];
        bool decides;
        switch (inst->op) {
        case IR_AND: decides = y.min == y.max && !(x.possible & ~y.possible); break;
        case IR_SMIN: decides = x.max <= y.min; break;
        case IR_SMAX: decides = x.min >= y.max; break;
        case IR_UMIN: decides = x.min >= 0 && x.max <= y.min; break;
        default: decides = y.min >= 0 && x.min >= y.max;
        }
        if (decides)
            return combined(c, inst->args[i]);
    }
    return NO_VALUE;
}

static Value find_extreme(const Combiner *c, const IrInst *select)
{
    const IrInst *test = operand(c, select, 0);
    Value lesser = test->args[0], greater = test->args[1];
    bool is_min = select->args[1] == lesser && select->args[2] == greater;
    if (!is_min && (select->args[1] != greater || select->args[2] != lesser))
        return NO_VALUE;
    IrOp op;
    switch (test->op) {
    case IR_SLT:
    case IR_SLE: op = is_min ? IR_SMIN : IR_SMAX; break;
    case IR_ULT:
    case IR_ULE: op = is_min ? IR_UMIN : IR_UMAX; break;
    case IR_FLT:
    case IR_FLE:
        /* A NaN selects the last operand, as FMIN would if that is a constant. */
        if (!is_relaxed(c, test)) {
            const IrInst *last = operand(c, select, 2);
            double k = ir_float_value(last->type, ir_const_bits(last));
            if (last->op != IR_CONST || k != k || k == 0)
                return NO_VALUE;
        }
        op = is_min ? IR_FMIN : IR_FMAX;
        break;
    default: return NO_VALUE;
    }
    Value x = combined(c, lesser);
    return ir_is_pointer(select->type) ? NO_VALUE : ir_binary(c->b, op, x, combined(c, greater));
}

static Value find_magnitude(const Combiner *c, const IrInst *select)
{
    const IrInst *test = operand(c, select, 0);
    bool is_float = (test->op == IR_FLT || test->op == IR_FLE) && is_relaxed(c, test);
    if (!is_float && test->op != IR_SLT && test->op != IR_SLE)
        return NO_VALUE;
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *zero = operand(c, test, !side), *negated = operand(c, select, 1 + side);
        Value x = test->args[side];
        if (zero->op == IR_CONST && !ir_const_bits(zero) && select->args[2 - side] == x &&
            negated->op == (is_float ? IR_FNEG : IR_INEG) && negated->args[0] == x)
            return ir_unary(c->b, is_float ? IR_FABS : IR_IABS, combined(c, x));
    }
    return NO_VALUE;
}

static Value remove_extension(const Combiner *c, const IrInst *inst)
{
    const IrInst *cut = operand(c, inst, 0);
    if (cut->op != IR_TRUNC || cut->type > IR_I16)
        return NO_VALUE;
    int64_t limit = (int64_t)low_mask(ir_type_bits(cut->type) - (inst->op == IR_SEXT));
    if (!ir_range_within(c->ranges[cut->args[0]], inst->op == IR_SEXT ? -limit - 1 : 0, limit))
        return NO_VALUE;
    return ir_resize(c->b, inst->type, combined(c, cut->args[0]), true);
}

/* A product fuses only if that removes it. */
static Value fuse(const Combiner *c, const IrInst *sum)
{
    for (unsigned i = 2; sum->flags & IR_CONTRACT && i--;) {
        const IrInst *product = operand(c, sum, i);
        const Uses *uses = &c->uses[sum->args[i]];
        if (product->op != IR_FMUL || !(product->flags & IR_CONTRACT) ||
            uses->all != uses->as_addend)
            continue;
        Value x = combined(c, product->args[0]), y = combined(c, product->args[1]);
        Value z = combined(c, sum->args[!i]);
        if (sum->op == IR_FSUB) {
            Value *negated = !i ? &z : c->b->fn->insts[y].op == IR_CONST ? &y : &x;
            *negated = ir_unary(c->b, IR_FNEG, *negated);
        }
        return ir_arith(c->b, IR_FMAD, sum->flags & product->flags, x, y, z);
    }
    return NO_VALUE;
}

static bool is_power_of_two(const IrInst *inst)
{
    int exponent;
    return inst->op == IR_CONST &&
           fabs(frexp(ir_float_value(inst->type, ir_const_bits(inst)), &exponent)) == 0.5;
}

/* A literal without its `f` makes an operation a double's. Rounding that back gives the float's
 * result, since a double has over twice the digits. A product with a power of two adds none. */
static Value rounded_to_single(const Combiner *c, Value old, unsigned depth)
{
    const IrInst *inst = &c->old->insts[old];
    Value args[3] = {ir_as_single(c->b, combined(c, old))};
    if (args[0] || c->uses[old].all > 1)
        return args[0];
    if (inst->op == IR_SELECT && depth < MAX_ROUNDED_CHOICES) {
        args[1] = rounded_to_single(c, inst->args[1], depth + 1);
        args[2] = args[1] ? rounded_to_single(c, inst->args[2], depth + 1) : NO_VALUE;
        return args[2] ? ir_ternary(c->b, IR_SELECT, combined(c, inst->args[0]), args[1], args[2])
                       : NO_VALUE;
    }
    IrInst now = c->b->fn->insts[combined(c, old)];
    bool is_fused = now.op == IR_FMA || now.op == IR_FMAD;
    if (ir_ops[now.op].signature != SIG_FLOAT ||
        (is_fused && !is_power_of_two(&c->b->fn->insts[now.args[1]])))
        return NO_VALUE;
    for (uint32_t i = 0; i < now.num_args; i++)
        if (!(args[i] = ir_as_single(c->b, now.args[i])))
            return NO_VALUE;
    return ir_arith(c->b, is_fused ? IR_FMA : now.op,
                    now.flags & ~(unsigned)(IR_CONTRACT | IR_LOOSE), args[0], args[1], args[2]);
}

static bool may_use_reciprocal(const IrInst *inst)
{
    return inst->op == IR_FDIV && inst->type == IR_F32 && inst->flags & IR_APPROXIMATE;
}

static Value use_reciprocal(const Combiner *c, const IrInst *inst)
{
    const IrInst *divisor = operand(c, inst, 1);
    if (!may_use_reciprocal(inst) || c->b->env->target->queries >> QUERY_HAS_FAST_DIVIDE & 1)
        return NO_VALUE;
    Value reciprocal;
    if (divisor->op == IR_FSQRT && divisor->flags & (IR_APPROXIMATE | IR_LOOSE))
        reciprocal = ir_unary(c->b, IR_FRSQRT, combined(c, divisor->args[0]));
    else if (c->uses[inst->args[1]].as_divisor > 1 || is_float_const(operand(c, inst, 0), 1))
        reciprocal = ir_unary(c->b, IR_FRCP, combined(c, inst->args[1]));
    else
        return NO_VALUE;
    return ir_arith(c->b, IR_FMUL, inst->flags, combined(c, inst->args[0]), reciprocal, NO_VALUE);
}

static Value combine_operation(const Combiner *c, const IrInst *inst)
{
    Value better;
    switch (inst->op) {
    case IR_PTR_ADD: return combine_address(c, (Value)(inst - c->old->insts));
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return combine_division(c, inst);
    case IR_HIGH: return find_high_product(c, inst);
    case IR_IADD:
    case IR_XOR: return find_rotation(c, inst);
    case IR_OR: return inst->type == IR_I1 ? find_bounds_test(c, inst) : find_rotation(c, inst);
    case IR_AND:
        return inst->type == IR_I1 ? find_bounds_test(c, inst) : find_deciding_operand(c, inst);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX: return find_deciding_operand(c, inst);
    case IR_IABS: return c->ranges[inst->args[0]].min >= 0 ? combined(c, inst->args[0]) : NO_VALUE;
    case IR_SELECT: return (better = find_extreme(c, inst)) ? better : find_magnitude(c, inst);
    case IR_ZEXT:
    case IR_SEXT: return remove_extension(c, inst);
    case IR_FADD:
    case IR_FSUB: return fuse(c, inst);
    case IR_F2F:
        return inst->type == IR_F32 && operand(c, inst, 0)->type == IR_F64
                   ? rounded_to_single(c, inst->args[0], 0)
                   : NO_VALUE;
    case IR_FDIV: return use_reciprocal(c, inst);
    default: return NO_VALUE;
    }
}

static bool combine_hook(Rewriter *r, Value v)
{
    const Combiner *c = r->context;
    const IrInst *inst = &c->old->insts[v];
    if (!ir_has(inst, OP_PURE))
        return false;
    Value better;
    if (ir_is_int(inst->type) && c->ranges[v].min == c->ranges[v].max)
        better = ir_const(c->b, inst->type, (uint64_t)c->ranges[v].min);
    else if (!(better = combine_operation(c, inst)) && operand(c, inst, 0)->type == IR_I64)
        better = narrow(c, v);
    rewrite_define(r, v, better);
    return better;
}

static Uses *count_uses(Arena *arena, const IrFunc *fn)
{
    Uses *uses = NEW_ARRAY(arena, Uses, fn->num_insts);
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++) {
        const Value *args = ir_args(fn, inst);
        bool absorbs = (inst->op == IR_FADD || inst->op == IR_FSUB) && inst->flags & IR_CONTRACT;
        for (uint32_t i = 0; i < inst->num_args; i++) {
            uses[args[i]].all++;
            uses[args[i]].as_addend += absorbs;
        }
        if (may_use_reciprocal(inst))
            uses[args[1]].as_divisor++;
        if (inst->op == IR_UDIV || inst->op == IR_SDIV)
            uses[args[0]].divided_by = args[1];
    }
    return uses;
}

bool opt_combine(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *scratch = &module->job->scratch;
    Rewrite w;
    rewrite_start(&w, module, fn, env);
    Combiner c = {&w.r, &w.b, &w.old, ir_find_ranges(scratch, &w.old, env),
                  count_uses(scratch, &w.old)};
    c.shares_offset = combine_find_shared_offsets(&c);
    w.r.hook = combine_hook;
    w.r.context = &c;
    rewrite_range(&w.r, 1, w.old.num_insts);
    rewrite_finish(&w);
    return true;
}
