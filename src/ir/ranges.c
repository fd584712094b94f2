#include "ir/ranges.h"

enum { MAX_LOCAL_SIZE = 1 << 15, MAX_LANES = 64 };

static const IrRange anything = {INT64_MIN, INT64_MAX, UINT64_MAX};
static const IrRange nothing = {INT64_MAX, INT64_MIN, 0};

static IrRange between(int64_t min, int64_t max)
{
    return (IrRange){min, max, UINT64_MAX};
}

static IrRange with_bits(uint64_t possible)
{
    return (IrRange){INT64_MIN, INT64_MAX, possible};
}

static IrRange join(IrRange x, IrRange y)
{
    return (IrRange){MIN(x.min, y.min), MAX(x.max, y.max), x.possible | y.possible};
}

static uint64_t bits_up_to(uint64_t x)
{
    return x ? low_mask(log2_u64(x) + 1) : 0;
}

static unsigned low_zeroes(uint64_t possible)
{
    return possible ? (unsigned)__builtin_ctzll(possible) : 64;
}

/* Wraps exact bounds into the type, and lets the bounds and the bits sharpen each other. */
static IrRange settle(IrRange range, IrType type, bool cannot_wrap)
{
    uint64_t ones = low_mask(ir_type_bits(type));
    int64_t greatest = (int64_t)(ones / 2), least = -greatest - 1;
    if (type == IR_I1)
        return (IrRange){range.min == 1, range.max != 0, range.max != 0};
    if (!ir_range_within(range, least, greatest)) {
        bool clamps = cannot_wrap && range.min <= greatest && range.max >= least;
        range.min = clamps ? MAX(range.min, least) : least;
        range.max = clamps ? MIN(range.max, greatest) : greatest;
    }
    range.possible &= range.min >= 0 ? bits_up_to((uint64_t)range.max) : ones;
    if (range.possible <= ones / 2) {
        range.max = MAX(MIN(range.max, (int64_t)range.possible), 0);
        range.min = MIN(MAX(range.min, 0), range.max);
    }
    if (range.min == range.max)
        range.possible = (uint64_t)range.min & ones;
    return range;
}

static IrRange sum(IrRange x, IrRange y, bool subtracts)
{
    IrRange range = with_bits(~low_mask(low_zeroes(x.possible | y.possible)));
    if (!subtracts && !(x.possible & y.possible))
        range.possible = x.possible | y.possible;
    bool overflows = subtracts ? __builtin_sub_overflow(x.min, y.max, &range.min) |
                                     __builtin_sub_overflow(x.max, y.min, &range.max)
                               : __builtin_add_overflow(x.min, y.min, &range.min) |
                                     __builtin_add_overflow(x.max, y.max, &range.max);
    return overflows ? with_bits(range.possible) : range;
}

static IrRange product(IrRange x, IrRange y)
{
    IrRange range = nothing;
    range.possible = ~low_mask(low_zeroes(x.possible) + low_zeroes(y.possible));
    for (int i = 0; i < 4; i++) {
        int64_t corner;
        if (__builtin_mul_overflow(i & 1 ? x.min : x.max, i & 2 ? y.min : y.max, &corner))
            return with_bits(range.possible);
        range = join(range, (IrRange){corner, corner, 0});
    }
    return range;
}

static IrRange shift(IrOp op, unsigned width, IrRange x, IrRange by)
{
    unsigned count = (unsigned)by.min % width;
    if (by.min != by.max)
        return op == IR_SHL    ? with_bits(~low_mask(low_zeroes(x.possible)))
               : op == IR_LSHR ? with_bits(bits_up_to(x.possible))
                               : between(MIN(x.min, 0), MAX(x.max, 0));
    if (op == IR_SHL) {
        int64_t factor = (int64_t)(UINT64_C(1) << count);
        IrRange range = factor > 0 ? product(x, between(factor, factor)) : anything;
        range.possible = x.possible << count;
        return range;
    }
    if (x.min >= 0)
        return (IrRange){x.min >> count, x.max >> count, x.possible >> count};
    return op == IR_LSHR ? with_bits(x.possible >> count) : between(x.min >> count, x.max >> count);
}

static IrRange compare(IrOp op, IrRange x, IrRange y)
{
    bool always, never;
    if (op == IR_IEQ || op == IR_INE) {
        bool differ = x.max < y.min || y.max < x.min ||
                      (y.min == y.max && y.min >= 0 && y.possible & ~x.possible);
        always = differ && op == IR_INE;
        never = differ && op == IR_IEQ;
    } else if ((op == IR_ULT || op == IR_ULE) && (x.min < 0 || y.min < 0)) {
        always = never = false;
    } else {
        bool is_strict = op == IR_ULT || op == IR_SLT;
        always = is_strict ? x.max < y.min : x.max <= y.min;
        never = is_strict ? x.min >= y.max : x.min > y.max;
    }
    return between(always, !never);
}

static IrRange sysval(uint32_t which, const IrEnv *env)
{
    if (which >= SYSVAL_WORK_DIM)
        return which <= SYSVAL_LANE ? between(which != SYSVAL_LANE, MAX_LANES) : anything;
    if (which < SYSVAL_LOCAL_ID)
        return anything;
    int64_t size = env && env->local_size[which % 3] ? env->local_size[which % 3] : MAX_LOCAL_SIZE;
    return which < SYSVAL_LOCAL_SIZE ? between(0, size - 1) : between(1, size);
}

static IrRange quotient(IrOp op, IrRange x, IrRange y)
{
    if (y.min <= 0)
        return anything;
    switch (op) {
    case IR_UDIV:
        if (x.min < 0)
            return with_bits(bits_up_to(x.possible / (uint64_t)y.min)); /* fall through */
    case IR_SDIV: return between(x.min < 0 ? x.min / y.min : x.min / y.max, MAX(x.max, 0) / y.min);
    default: return between(op == IR_SREM && x.min < 0 ? 1 - y.max : 0, y.max - 1);
    }
}

static IrRange operation(const IrFunc *fn, const IrInst *inst, const IrRange *ranges)
{
    IrRange x = ranges[inst->args[0]], y = ranges[inst->num_args > 1 ? inst->args[1] : NO_VALUE];
    IrType from = ir_type_of(fn, inst->args[0]);
    unsigned width = ir_type_bits(from);
    if (ir_ops[inst->op].signature == SIG_INT_COMPARE)
        return ir_is_int(from) ? compare(inst->op, x, y) : anything;
    switch (inst->op) {
    case IR_IADD:
    case IR_ISUB: return sum(x, y, inst->op == IR_ISUB);
    case IR_INEG: return sum((IrRange){0}, x, true);
    case IR_IMUL: return product(x, y);
    case IR_IABS: return x.min == INT64_MIN ? anything : between(0, MAX(x.max, -x.min));
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return quotient(inst->op, x, y);
    case IR_UMIN:
        if (x.min < 0 && y.min < 0)
            return anything;
        return between(0, x.min < 0 ? y.max : y.min < 0 ? x.max : MIN(x.max, y.max));
    case IR_UMAX: return join(x, y);
    case IR_SMIN: return (IrRange){MIN(x.min, y.min), MIN(x.max, y.max), x.possible | y.possible};
    case IR_SMAX: return (IrRange){MAX(x.min, y.min), MAX(x.max, y.max), x.possible | y.possible};
    case IR_AND: return with_bits(x.possible & y.possible);
    case IR_OR:
    case IR_XOR: return with_bits(x.possible | y.possible);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(inst->op, width, x, y);
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT: return between(0, width);
    case IR_SELECT: return join(y, ranges[inst->args[2]]);
    case IR_TRUNC: return x;
    case IR_ZEXT: return x.min >= 0 ? x : with_bits(x.possible);
    case IR_SEXT:
        return from == IR_I1 ? between(-1, 0)
                             : (IrRange){x.min, x.max, (uint64_t)sign_extend(x.possible, width)};
    case IR_PACK: return with_bits(x.possible | y.possible << 32);
    case IR_HIGH: return (IrRange){x.min >> 32, x.max >> 32, x.possible >> 32};
    default: return anything;
    }
}

/* Gathers, for each phi of a loop, the range of the steps that CONTINUEs add to it. */
static void find_steps(const IrFunc *fn, const IrInst *jump, IrRange *steps)
{
    for (uint32_t i = 0; i < jump->num_args; i++) {
        Value phi = jump->imm + 1 + i, passed = ir_args(fn, jump)[i];
        const IrInst *next = &fn->insts[passed];
        IrRange step = anything;
        uint64_t bits;
        if (passed == phi)
            continue;
        if (next->op == IR_IADD && next->args[0] == phi && ir_get_const(fn, next->args[1], &bits)) {
            int64_t k = sign_extend(bits, ir_type_bits(next->type));
            step = next->flags & IR_NO_SIGNED_WRAP ? (IrRange){k, k, bits} : with_bits(bits);
        }
        steps[phi] = join(steps[phi], step);
    }
}

static IrRange counter(IrRange first, IrRange steps)
{
    return (IrRange){steps.min < 0 ? INT64_MIN : first.min, steps.max > 0 ? INT64_MAX : first.max,
                     ~low_mask(low_zeroes(first.possible | steps.possible))};
}

IrRange *ir_find_ranges(Arena *arena, const IrFunc *fn, const IrEnv *env)
{
    IrRange *ranges = NEW_UNINIT(arena, IrRange, fn->num_insts);
    ranges[NO_VALUE] = anything;
    for (Value v = 1; v < fn->num_insts; v++) {
        ranges[v] = nothing;
        if (fn->insts[v].op == IR_CONTINUE)
            find_steps(fn, &fn->insts[v], ranges);
    }
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_LOOP || inst->op == IR_EXIT) {
            IrRange *phis = &ranges[(inst->op == IR_LOOP ? v : ir_jump_target(fn, inst)) + 1];
            for (uint32_t i = 0; i < inst->num_args; i++) {
                IrRange passed = ranges[ir_args(fn, inst)[i]];
                phis[i] = inst->op == IR_LOOP ? counter(passed, phis[i]) : join(phis[i], passed);
            }
        }
        if (!ir_is_int(inst->type))
            continue;
        IrRange range = anything;
        bool cannot_wrap = false;
        if (inst->op == IR_CONST) {
            uint64_t bits = ir_const_bits(inst);
            int64_t k =
                inst->type == IR_I1 ? (int64_t)bits : sign_extend(bits, ir_type_bits(inst->type));
            range = (IrRange){k, k, bits};
        } else if (inst->op == IR_PHI) {
            range = ranges[v];
            cannot_wrap = true;
        } else if (inst->op == IR_SYSVAL) {
            range = sysval(inst->imm, env);
        } else if (inst->op == IR_IMAGE_INFO) {
            range = between(0, (int64_t)low_mask(ir_type_bits(inst->type) - 1));
        } else if (ir_has(inst, OP_PURE) && inst->num_args) {
            range = operation(fn, inst, ranges);
            cannot_wrap = inst->flags & IR_NO_SIGNED_WRAP;
        }
        ranges[v] = settle(range, inst->type, cannot_wrap);
    }
    return ranges;
}
