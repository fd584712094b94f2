/* A loop's phi starts with the stride of its first value, and loses certainty until it agrees with
 * what comes round. */
#include <stdlib.h>

#include "ir/uniformity.h"
#include "lower/lanes/analysis.h"

enum { MAX_ROUNDS = 8 };

static const Stride unknown;

static Stride combined(Stride a, Stride b, uint32_t step)
{
    return (Stride){(int32_t)step, MIN(a.certainty, b.certainty)};
}

static Stride guessed(Stride a)
{
    return (Stride){a.step, MIN(a.certainty, STRIDE_LIKELY)};
}

/* Of a choice between two values, the one that steps is taken to be the usual one. */
static Stride either(Stride a, Stride b)
{
    return a.step && b.step && a.step != b.step
               ? unknown
               : guessed(combined(a, b, (uint32_t)(a.step ? a.step : b.step)));
}

static Stride stride_of(const IrFunc *fn, const IrInst *inst, const Stride *strides, unsigned lanes)
{
    if (inst->op == IR_SYSVAL)
        return (Stride){1, STRIDE_EXACT};
    if (!ir_has(inst, OP_PURE) || inst->type < IR_I32 || inst->type == IR_F16 || !inst->num_args)
        return unknown;
    Stride x = strides[inst->args[0]], y = strides[inst->args[inst->num_args > 1]],
           even = {0, x.certainty};
    uint32_t a = (uint32_t)x.step, b = (uint32_t)y.step;
    uint64_t constant = 0;
    bool by_constant = inst->num_args > 1 && ir_get_const(fn, inst->args[1], &constant);
    switch (inst->op) {
    case IR_PTR_ADD:
    case IR_IADD: return combined(x, y, a + b);
    case IR_ISUB: return combined(x, y, a - b);
    case IR_INEG: return combined(x, x, -a);
    case IR_IMUL:
        return by_constant ? combined(x, x, a * (uint32_t)constant)
               : a || b    ? unknown
                           : guessed(combined(x, y, 0));
    case IR_SHL:
        return by_constant && constant < 32 ? combined(x, x, a << constant)
               : a || b                     ? unknown
                                            : guessed(combined(x, y, 0));
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT: return x;
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_FMIN:
    case IR_FMAX: return either(x, y);
    case IR_SELECT: return either(y, strides[inst->args[2]]);
    case IR_FADD:
    case IR_OR: return guessed(combined(x, y, a + b));
    case IR_FSUB: return guessed(combined(x, y, a - b));
    case IR_AND:
        if (by_constant && (constant & (lanes - 1)) != lanes - 1)
            return constant & (lanes - 1) ? unknown : guessed(even);
        return b ? unknown : guessed(combined(x, y, a));
    case IR_IABS:
    case IR_S2F:
    case IR_U2F:
    case IR_F2S:
    case IR_F2U:
    case IR_FFLOOR: return guessed(x);
    case IR_LSHR:
    case IR_ASHR:
        return !b && (!a || !by_constant || constant >= log2_u64(lanes))
                   ? guessed(combined(x, y, 0))
                   : unknown;
    case IR_FDIV:
    case IR_UMULHI:
    case IR_SMULHI: return b ? unknown : guessed(combined(x, y, 0));
    default: return unknown;
    }
}

typedef struct Finder {
    const IrFunc *fn;
    const bool *varying;
    Stride *strides;
    Value *first_jump; /* by LOOP or END */
    bool changed;
} Finder;

static void pass_to_phis(Finder *f, Value source, Value owner, bool crosses_loop)
{
    const IrInst *inst = &f->fn->insts[source];
    bool is_first = !f->first_jump[owner];
    if (is_first || (f->first_jump[owner] == owner && source != owner))
        f->first_jump[owner] = source;
    bool mixes_lanes =
        source != owner && f->varying[owner] && (crosses_loop || f->first_jump[owner] != source);
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Stride *phi = &f->strides[owner + 1 + i], arriving = f->strides[ir_args(f->fn, inst)[i]];
        if (!f->varying[owner + 1 + i])
            continue;
        Stride met = is_first                     ? arriving
                     : phi->step == arriving.step ? combined(*phi, arriving, (uint32_t)phi->step)
                                                  : either(*phi, arriving);
        if (mixes_lanes)
            met = guessed(met);
        f->changed |= inst->op == IR_CONTINUE &&
                      (met.certainty != phi->certainty || (met.certainty && met.step != phi->step));
        *phi = met;
    }
}

Stride *lanes_find_strides(Arena *arena, const IrFunc *fn, const bool *varying, unsigned lanes)
{
    Finder f = {fn, varying, NEW_ARRAY(arena, Stride, fn->num_insts),
                NEW_ARRAY(arena, Value, fn->num_insts), true};
    VEC(Value) loops = {0};
    for (unsigned round = 0; f.changed; round++) {
        f.changed = false;
        for (Value v = 1; v < fn->num_insts; v++) {
            const IrInst *inst = &fn->insts[v];
            if (inst->op == IR_LOOP) {
                VEC_PUSH(arena, loops, v);
                pass_to_phis(&f, v, v, false);
            } else if (is_jump(inst)) {
                pass_to_phis(&f, v, ir_jump_target(fn, inst),
                             loops.len && VEC_LAST(loops) + (inst->op == IR_EXIT) > inst->imm);
            } else if (inst->op == IR_END) {
                loops.len -= fn->insts[inst->imm].op == IR_LOOP;
            } else if (!varying[v]) {
                f.strides[v] = (Stride){0, STRIDE_EXACT};
            } else if (inst->op != IR_PHI || round >= MAX_ROUNDS) {
                f.strides[v] = stride_of(fn, inst, f.strides, lanes);
            }
        }
    }
    return f.strides;
}

static unsigned count_scattered(Arena *arena, const IrFunc *fn, const bool *varying, unsigned lanes)
{
    ArenaMark mark = arena_mark(arena);
    const Stride *strides = lanes_find_strides(arena, fn, varying, lanes);
    unsigned count = 0;
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        count += (inst->op == IR_LOAD || inst->op == IR_STORE) &&
                 !strides[ir_args(fn, inst)[0]].certainty;
    arena_release(arena, mark);
    return count;
}

/* As opposed to following links, where it pays to wait for many lanes' loads at once. */
static bool has_counter(const IrFunc *fn, Value loop)
{
    const IrInst *last = &fn->insts[fn->insts[loop].imm - 1];
    for (uint32_t i = 0; last->op == IR_CONTINUE && i < last->num_args; i++) {
        const IrInst *next = &fn->insts[ir_args(fn, last)[i]];
        if ((next->op == IR_IADD || next->op == IR_PTR_ADD) &&
            (next->args[0] == loop + 1 + i || next->args[1] == loop + 1 + i))
            return true;
    }
    return false;
}

/* Each lane walks a list of its own, gathering or scattering, and does little else. One
 * work-item at a time then reads in order, and wastes nothing on lanes that have finished. */
static bool walks_lists(const IrFunc *fn, const bool *varying, const Stride *strides,
                        bool has_lone_items)
{
    enum { MIN_GATHERS = 3, WORK_PER_GATHER = 4 };
    unsigned gathers = 0, work = 0;
    bool has_rows = false, found = false;
    for (Value v = 1, innermost = 0; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_BARRIER)
            return false;
        if (inst->op == IR_LOOP) {
            innermost = v;
            gathers = work = 0;
            has_rows = false;
        } else if ((inst->op == IR_LOAD || inst->op == IR_STORE) && varying[inst->args[0]]) {
            gathers += !strides[inst->args[0]].certainty *
                       (has_lone_items ? MIN_GATHERS * ir_access_components(inst) : 1);
            has_rows |= strides[inst->args[0]].certainty && inst->args[0] > innermost;
        } else if (inst->op == IR_END && inst->imm == innermost) {
            if (has_rows || !has_counter(fn, innermost) || gathers < MIN_GATHERS ||
                work > WORK_PER_GATHER * gathers ||
                !(varying[v] || varying[innermost] || has_lone_items))
                return false;
            found = true;
        } else if (ir_has(inst, OP_PURE) && varying[v]) {
            work += ir_has(inst, OP_COSTLY) ? WORK_PER_GATHER : 1;
        }
    }
    return found;
}

unsigned lanes_suggest_count(Arena *arena, const IrFunc *fn, unsigned most, bool has_lone_items)
{
    enum { FEWEST_LANES = 8, SCATTERED_WORTH_HALF = 4 };
    ArenaMark mark = arena_mark(arena);
    const bool *varying = ir_guess_varying_along_x(arena, fn);
    unsigned best = most, fewest = count_scattered(arena, fn, varying, most);
    for (unsigned lanes = most / 2; fewest && lanes >= FEWEST_LANES; lanes /= 2) {
        unsigned count = count_scattered(arena, fn, varying, lanes);
        if (count + (lanes == FEWEST_LANES ? SCATTERED_WORTH_HALF : 1) <= fewest) {
            best = lanes;
            fewest = count;
        }
    }
    if (fewest &&
        walks_lists(fn, varying, lanes_find_strides(arena, fn, varying, best), has_lone_items))
        best = 1;
    arena_release(arena, mark);
    return best;
}

static bool is_narrow_access(const IrFunc *fn, const IrInst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) &&
           ir_type_bits(ir_access_type(fn, inst)) < 32;
}

bool *lanes_find_scattered_bytes(Arena *arena, const IrFunc *fn)
{
    enum { FEWEST_LANES = 8, FAR_STEP = 4 };
    const IrInst *inst = fn->insts;
    while (inst < fn->insts + fn->num_insts && !is_narrow_access(fn, inst))
        inst++;
    if (inst == fn->insts + fn->num_insts)
        return NULL;
    bool *flags = ir_guess_varying_along_x(arena, fn);
    const Stride *strides = lanes_find_strides(arena, fn, flags, FEWEST_LANES);
    for (Value v = 1; v < fn->num_insts; v++)
        flags[v] = ir_type_of(fn, v) != IR_PTR_PRIVATE &&
                   (!strides[v].certainty || (strides[v].step && strides[v].step % FAR_STEP == 0) ||
                    abs(strides[v].step) > 32);
    return flags;
}
