/* Operations across the lanes of a thread. */
#include "target/gen/select.h"

/* A comparison that always holds sets the bits of the lanes that run it. */
static void select_ballot(Selector *s, Value v)
{
    Arg condition = gen_read_mask(s, inst_of(s, v)->args[0]), flag = gen_new_flag(s);
    if (condition.file == ARG_IMMEDIATE)
        condition = gen_scalar_constant(s, GEN_D, condition.imm);
    gen_emit(s, (Op){.op = GEN_MOV, .dst = flag, .src = {imm_arg(flag.type, 0)}});
    gen_emit(s, (Op){.op = GEN_CMP,
                     .dst = arf_arg(GEN_ARF_NULL, GEN_D, 4),
                     .src = {condition, imm_arg(GEN_D, 0)},
                     .condition = GEN_COND_NE,
                     .flag = flag,
                     .updates = true});
    s->values[v].arg = gen_emit_new(s, GEN_MOV, GEN_UD, flag, (Arg){0});
}

static bool is_sysval(const Selector *s, Value v, IrSysval which)
{
    return inst_of(s, v)->op == IR_SYSVAL && inst_of(s, v)->imm == which;
}

static bool keeps_lane_bits(const Selector *s, Value mask)
{
    const IrInst *inst = inst_of(s, mask);
    uint64_t bits;
    if (ir_get_const(s->fn, mask, &bits))
        return !(~bits & (s->f->lanes - 1));
    return inst->op == IR_IADD && is_sysval(s, inst->args[0], SYSVAL_LANES) &&
           ir_get_const(s->fn, inst->args[1], &bits) && (uint32_t)bits == UINT32_MAX;
}

/* Whether an index is the lane's own and a constant, combined by `op`. */
static bool is_relative(const Selector *s, Value index, IrOp op, unsigned *distance)
{
    const IrInst *inst = inst_of(s, index);
    if (inst->op == IR_AND && keeps_lane_bits(s, inst->args[1]))
        inst = inst_of(s, inst->args[0]);
    uint64_t bits;
    if (inst->op != op || !is_sysval(s, inst->args[0], SYSVAL_LANE) ||
        !ir_get_const(s->fn, inst->args[1], &bits))
        return false;
    *distance = (unsigned)bits & (s->f->lanes - 1);
    return true;
}

/* Copies `count` lanes that are `step` apart, active or not, to dwords of a block. */
static void gather_lanes(Selector *s, Arg block, unsigned to, Arg source, unsigned from,
                         unsigned count, unsigned step)
{
    source.vreg += from / s->f->part_lanes;
    source.offset = from % s->f->part_lanes * 4;
    block.offset = to * 4;
    source.stride = block.stride = (uint8_t)(step * 4);
    gen_emit(s, (Op){.op = GEN_MOV,
                     .dst = block,
                     .src = {retype(source, GEN_UD)},
                     .lanes = count,
                     .no_mask = true,
                     .updates = to});
}

/* Defines v as the dwords of a block, from the one at `first`. */
static void scatter_lanes(Selector *s, Value v, Arg block, unsigned first)
{
    Arg result = gen_result(s, v, GEN_UD);
    unsigned lanes = s->f->part_lanes;
    for (unsigned channel = 0; channel < s->f->lanes; channel += lanes, result.vreg++) {
        block.offset = (first + channel) * 4;
        gen_emit(
            s,
            (Op){.op = GEN_MOV, .dst = result, .src = {block}, .lanes = lanes, .channel = channel});
    }
}

static void rotate_lanes(Selector *s, Value v, Arg source, unsigned distance)
{
    unsigned lanes = s->f->lanes, part = s->f->part_lanes, first = distance % part;
    Arg block = gen_new_block(s, GEN_UD, (lanes + part) * 4);
    for (unsigned to = 0; to < first + lanes; to += part)
        gather_lanes(s, block, to, source, (to + distance - first) % lanes, part, 1);
    scatter_lanes(s, v, block, first);
}

/* Near lanes change places by strided moves, and far ones in runs. */
static void swap_lanes(Selector *s, Value v, Arg source, unsigned distance)
{
    unsigned lanes = s->f->lanes, part = s->f->part_lanes;
    unsigned step = distance <= 2 ? 2 * distance : 1, run = step > 1 ? part : MIN(distance, part);
    Arg block = gen_new_block(s, GEN_UD, lanes * 4);
    for (unsigned start = 0; start < lanes; start += run)
        for (unsigned to = start; to < start + step; to++)
            gather_lanes(s, block, to, source, to ^ distance, run / step, step);
    scatter_lanes(s, v, block, 0);
}

static void select_shuffle(Selector *s, Value v)
{
    GenFunc *f = s->f;
    const IrInst *inst = inst_of(s, v);
    if (!is_varying(s, inst->args[0])) {
        s->values[v].arg = gen_view(s, inst->args[0]);
        return;
    }
    Arg source = gen_read_packed(s, inst->args[0]);
    unsigned distance;
    if (is_relative(s, inst->args[1], IR_IADD, &distance)) {
        rotate_lanes(s, v, source, distance);
        return;
    }
    if (is_relative(s, inst->args[1], IR_XOR, &distance) && is_pow2(distance)) {
        swap_lanes(s, v, source, distance);
        return;
    }
    Arg index = gen_read(s, inst->args[1], GEN_UD, TAKES_STRIDE | TAKES_IMMEDIATE);
    if (index.file == ARG_IMMEDIATE) {
        unsigned lane = (unsigned)index.imm & (f->lanes - 1);
        source.vreg += lane / f->part_lanes;
        source = as_scalar(field_of(source, GEN_UD, lane % f->part_lanes * 4));
        gen_move(s, gen_result(s, v, GEN_UD), source);
        return;
    }
    Arg offsets = gen_emit_new(s, GEN_AND, GEN_UD, index, imm_arg(GEN_UD, f->lanes - 1));
    offsets = gen_emit_new(s, GEN_SHL, GEN_UD, offsets, imm_arg(GEN_UD, 2));
    Arg result = gen_new_reg(s, GEN_UD, offsets.stride);
    s->values[v].arg = retype(result, natural_type(inst->type));
    GenInst move = {
        .op = GEN_MOV,
        .exec_size = (uint8_t)(result.stride ? f->part_lanes : 1),
        .no_mask = !result.stride,
        .dst = gen_operand(result, true),
        .src = {gen_operand(retype(source, GEN_UD), false),
                gen_operand(retype(offsets, GEN_UW), false)},
    };
    uint32_t data = gen_add_template(s, (Template){move, TEMPLATE_SHUFFLE});
    for (unsigned part = 0; part < (result.stride ? f->num_parts : 1); part++) {
        MachOperand operands[] = {
            {result.vreg + part, MACH_DEF | MACH_EARLY, ROLE_DST},
            {offsets.vreg + part, MACH_USE, ROLE_SRC1},
            {source.vreg, MACH_USE, ROLE_SRC0},
            {source.vreg + 1, MACH_USE | MACH_ADJACENT, ROLE_NONE},
        };
        mach_insert(&f->mach, s->before,
                    (MachInst){.flags = MACH_PURE, .data = data | part, .line = s->line}, operands,
                    2 + f->num_parts);
    }
}

void gen_select_lanes(Selector *s, Value v)
{
    (inst_of(s, v)->op == IR_BALLOT ? select_ballot : select_shuffle)(s, v);
}
