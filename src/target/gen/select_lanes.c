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

static void select_shuffle(Selector *s, Value v)
{
    GenFunc *f = s->f;
    const IrInst *inst = inst_of(s, v);
    if (!is_varying(s, inst->args[0])) {
        s->values[v].arg = gen_view(s, inst->args[0]);
        return;
    }
    Arg source = gen_read_packed(s, inst->args[0]);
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
