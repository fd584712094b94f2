/* GenInst to machine code. The encoder is instantiated for each layout, so that every field's
 * position is a constant. Bits that an instruction does not use are left as Intel's assembler
 * leaves them. */
#include "isa/gen/fields.h"
#include "isa/gen/region.h"
#include "isa/gen/swsb.h"

typedef struct Encoder {
    Layout layout;
    GenCore core;
    GenBits bits;
} Encoder;

FOLDED void put(Encoder *e, FieldId field, uint64_t value)
{
    e->bits |= field_bits(&fields[field][e->layout], value);
}

FOLDED void put_part(Encoder *e, Slot slot, Part part, uint64_t value)
{
    put(e, PART_OF(slot, part), value);
}

FOLDED void put_type(Encoder *e, Slot slot, GenType type, bool is_imm)
{
    put_part(e, slot, TYPE, type_codes[type][type_column(e->core, slot, is_imm)] - 1u);
}

/* 0, 1, 2, 4 ... become 0, 1, 2, 3 ... */
FOLDED unsigned stride_code(unsigned stride)
{
    return log2_u64(2 * stride + 1);
}

FOLDED void put_register(Encoder *e, Slot slot, const GenOperand *operand)
{
    put_part(e, slot, IS_GRF, operand->file == GEN_GRF);
    put_part(e, slot, IS_ARF, operand->file == GEN_ARF);
    put_part(e, slot, REG, operand->reg);
}

FOLDED void put_location(Encoder *e, Slot slot, const GenOperand *operand, bool is_macro)
{
    put_type(e, slot, operand->type, false);
    put_part(e, slot, MODIFIERS, operand->abs | operand->negate << 1);
    if (UNLIKELY(operand->indirect)) {
        put_part(e, slot, IS_GRF, e->layout < LAYOUT_XE);
        put_part(e, slot, INDIRECT, 1);
        put_part(e, slot, ADDRESS, operand->subreg);
        put_part(e, slot, OFFSET, operand->imm);
        return;
    }
    put_register(e, slot, operand);
    if (UNLIKELY(is_macro))
        put_part(e, slot, MME, operand->mme);
    else
        put_part(e, slot, SUBREG, operand->subreg);
}

FOLDED void put_imm_type(Encoder *e, Slot slot, GenType type)
{
    put_part(e, slot, IS_IMM, 1);
    put_part(e, slot, IS_GRF, e->layout < LAYOUT_XE);
    put_type(e, slot, type, true);
}

FOLDED void put_imm(Encoder *e, Slot slot, const GenOperand *src)
{
    put_imm_type(e, slot, src->type);
    if (gen_type_bytes(src->type) == 8)
        put(e, F_IMM64, src->imm);
    else if (gen_type_bytes(src->type) == 2 && !(src->type & GEN_TYPE_VECTOR))
        put_part(e, slot, IMM, (src->imm & 0xffff) * 0x10001);
    else
        put_part(e, slot, IMM, src->imm);
}

FOLDED void put_region(Encoder *e, Slot slot, unsigned vstride, unsigned width, unsigned hstride)
{
    put_part(e, slot, VSTRIDE,
             vstride == GEN_VSTRIDE_PER_ROW ? VSTRIDE_PER_ROW_CODE : stride_code(vstride));
    put_part(e, slot, WIDTH, log2_u64(width | 1));
    put_part(e, slot, HSTRIDE, stride_code(hstride));
}

FOLDED void put_dst(Encoder *e, const GenOperand *dst, bool is_macro)
{
    put_location(e, DST, dst, is_macro);
    put_part(e, DST, HSTRIDE, stride_code(MAX(dst->hstride, 1u)));
}

FOLDED void put_src(Encoder *e, Slot slot, const GenOperand *src, bool is_macro)
{
    if (src->file == GEN_IMM) {
        put_imm(e, slot, src);
        return;
    }
    put_location(e, slot, src, is_macro);
    put_region(e, slot, src->vstride, src->width, src->hstride);
}

FOLDED void put_basic(Encoder *e, const GenInst *inst, unsigned num_srcs)
{
    bool is_macro = gen_is_macro(inst);
    put(e, F_FUNCTION, inst->op == GEN_MATH ? inst->function : inst->condition);
    put_dst(e, &inst->dst, is_macro);
    if (e->layout == LAYOUT_GEN7 && inst->op == GEN_DIM) {
        put_imm_type(e, SRC0, GEN_F);
        put_type(e, SRC1, GEN_F, true);
        put(e, F_IMM64, inst->src[0].imm);
        return;
    }
    put_src(e, SRC0, &inst->src[0], is_macro);
    if (num_srcs > 1)
        put_src(e, SRC1, &inst->src[1], is_macro);
    else if (e->layout == LAYOUT_GEN7 && (inst->op == GEN_MATH || inst->src[0].file == GEN_IMM))
        put_type(e, SRC1, inst->src[0].type, inst->src[0].file == GEN_IMM);
}

/* math.invm and math.rsqtm before Gen11. */
FOLDED void put_align16_macro(Encoder *e, const GenInst *inst, unsigned num_srcs)
{
    unsigned vstride = 16 / gen_type_bytes(inst->dst.type);
    put(e, F_ALIGN16, 1);
    put(e, F_FUNCTION, inst->function);
    put_location(e, DST, &inst->dst, true);
    put_location(e, SRC0, &inst->src[0], true);
    put_region(e, SRC0, vstride, 1, 0);
    if (num_srcs > 1) {
        put_location(e, SRC1, &inst->src[1], true);
        put_region(e, SRC1, vstride, 1, 0);
    }
}

FOLDED void put_align16_src(Encoder *e, Slot slot, const GenOperand *src, bool is_macro)
{
    put_type(e, slot, src->type, false);
    put_part(e, slot, IS_HALF, src->type == GEN_HF);
    put_part(e, slot, MODIFIERS, src->abs | src->negate << 1);
    put_part(e, slot, REG, src->reg);
    if (is_macro) {
        put_part(e, slot, SWIZZLE, src->mme);
    } else if (!gen_is_scalar(src)) {
        put_part(e, slot, SUBREG, src->subreg);
        put_part(e, slot, SWIZZLE, SWIZZLE_XYZW);
    } else if (src->type == GEN_DF) {
        put_part(e, slot, SUBREG, src->subreg & 16);
        put_part(e, slot, SWIZZLE, src->subreg & 8 ? SWIZZLE_ZWZW : SWIZZLE_XYXY);
    } else {
        put_part(e, slot, SUBREG, src->subreg);
        put_part(e, slot, SWIZZLE, SWIZZLE_XYZW);
        put_part(e, slot, REPLICATE, 1);
    }
}

/* Align16 has no execution size of 1: a write mask picks the element out of a group. */
FOLDED unsigned put_align16_ternary(Encoder *e, const GenInst *inst)
{
    const GenOperand *dst = &inst->dst;
    bool is_macro = inst->op == GEN_MADM;
    unsigned exec_size = inst->exec_size, subreg = dst->subreg, write_mask = 15;
    if (is_macro) {
        write_mask = dst->mme;
    } else if (exec_size == 1) {
        unsigned bytes = gen_type_bytes(dst->type);
        exec_size = bytes == 8 ? 2 : 4;
        subreg &= ~(exec_size * bytes - 1);
        write_mask =
            bytes == 8 ? 3u << (dst->subreg & 8) / 4 : 1u << (dst->subreg - subreg) / bytes;
    }
    put(e, F_ALIGN16, 1);
    put(e, F_FUNCTION, inst->condition);
    put_type(e, A_DST, dst->type, false);
    put_part(e, A_DST, REG, dst->reg);
    put_part(e, A_DST, SUBREG, subreg);
    put_part(e, A_DST, SWIZZLE, write_mask);
    put_align16_src(e, A_SRC0, &inst->src[0], is_macro);
    put_align16_src(e, A_SRC1, &inst->src[1], is_macro);
    put_align16_src(e, A_SRC2, &inst->src[2], is_macro);
    return exec_size;
}

FOLDED void put_ternary_src(Encoder *e, Slot slot, const GenOperand *src, bool is_macro)
{
    if (src->file == GEN_IMM) {
        put_imm(e, slot, src);
        return;
    }
    put_location(e, slot, src, is_macro);
    if (is_macro) {
        put_part(e, slot, VSTRIDE, 2);
        put_part(e, slot, HSTRIDE, 1);
    } else if (slot == T_SRC2) {
        put_part(e, slot, HSTRIDE, stride_code(src->width > 1 ? src->hstride : src->vstride));
    } else {
        put_part(e, slot, VSTRIDE, src->vstride < 4 ? src->vstride != 0 : log2_u64(src->vstride));
        put_part(e, slot, HSTRIDE, stride_code(src->hstride));
    }
}

FOLDED void put_align1_ternary(Encoder *e, const GenInst *inst)
{
    bool is_macro = inst->op == GEN_MADM;
    if (inst->op == GEN_BFN) {
        put(e, F_BFN_FUNCTION, inst->function);
        for (unsigned code = 0; code < COUNT_OF(bfn_conditions); code++)
            put(e, F_BFN_CONDITION, bfn_conditions[code] == inst->condition ? code : 0);
    } else {
        put(e, F_FUNCTION, inst->condition);
    }
    put(e, F_TERNARY_FLOAT, gen_type_is_float(inst->src[0].type));
    put_location(e, T_DST, &inst->dst, is_macro);
    put_part(e, T_DST, HSTRIDE, inst->dst.hstride == 2);
    put_ternary_src(e, T_SRC0, &inst->src[0], is_macro);
    put_ternary_src(e, T_SRC1, &inst->src[1], is_macro);
    put_ternary_src(e, T_SRC2, &inst->src[2], is_macro);
}

FOLDED void put_plain_send(Encoder *e, const GenInst *inst)
{
    const GenOperand *src = &inst->src[0];
    put_dst(e, &inst->dst, false);
    put_location(e, SRC0, src, false);
    if (e->core < GEN9)
        put_region(e, SRC0, src->vstride, src->width, src->hstride);
    else
        put(e, F_PLAIN_EX_DESC, inst->send.ex_desc);
    if (inst->send.desc_in_a0)
        put_part(e, SRC1, REG, GEN_ARF_ADDRESS);
    else
        put_imm_type(e, SRC1, GEN_UD);
}

FOLDED void put_split_send(Encoder *e, const GenInst *inst)
{
    const GenSend *send = &inst->send;
    put_register(e, SEND_DST, &inst->dst);
    put_type(e, SEND_DST, inst->dst.type, false);
    put_register(e, SEND_SRC0, &inst->src[0]);
    put_register(e, SEND_SRC1, &inst->src[1]);
    put(e, F_SRC1_REGS, send->src1_regs);
    put(e, F_DESC_IN_A0, send->desc_in_a0);
    put(e, F_EX_DESC, send->ex_desc);
    put(e, F_EX_DESC_IN_A0, send->ex_desc_in_a0);
    put(e, F_EX_DESC_DWORD, send->ex_desc_dword);
    put(e, F_EX_BSO, !!(inst->options & GEN_OPT_EX_BSO));
}

/* Returns what to add to the opcode. */
FOLDED unsigned put_send(Encoder *e, const GenInst *inst)
{
    put(e, F_FUNCTION, inst->send.sfid);
    put(e, F_EOT, inst->send.eot);
    put(e, F_DESC, inst->send.desc_in_a0 ? 0 : inst->send.desc);
    put(e, F_NO_SRC_DEP, !!(inst->options & GEN_OPT_NO_SRC_DEP));
    put(e, F_SERIALIZE, !!(inst->options & GEN_OPT_SERIALIZE));
    if (e->layout < LAYOUT_XE && !gen_is_split_send(inst)) {
        put_plain_send(e, inst);
        return 0;
    }
    put_split_send(e, inst);
    return e->layout < LAYOUT_XE ? OPCODE_SPLIT_SEND : 0;
}

/* Before Xe a branch has the operands of an ordinary instruction, mostly fixed. */
FOLDED void put_old_branch(Encoder *e, const GenInst *inst)
{
    GenOperand ip = gen_src(GEN_ARF, GEN_ARF_IP, 0, GEN_UD, 0);
    GenOperand dst = gen_dst(GEN_ARF, GEN_ARF_NULL, 0, GEN_UD, 1);
    const GenOperand *target = &inst->src[0];
    int unit = jump_unit(e->core, inst->op);
    bool is_call = inst->op == GEN_CALL || inst->op == GEN_CALLA;
    if (inst->op == GEN_JMPI || is_call) {
        dst = is_call ? inst->dst : ip;
        if (is_call)
            put_region(e, SRC0, 2, e->core >= GEN8 && inst->op == GEN_CALL ? 4 : 2, 1);
        else
            put_register(e, SRC0, &ip);
        GenOperand offset = gen_imm(GEN_D, (inst->jip - (is_call ? 0 : GEN_INST_BYTES)) / unit);
        put_src(e, SRC1, target->file == GEN_GRF ? target : &offset, false);
    } else if (target->file == GEN_GRF) {
        put_src(e, SRC0, target, false);
    } else {
        bool has_uip = gen_has_trait(inst, GEN_TRAIT_UIP);
        if (e->layout == LAYOUT_GEN7) {
            dst.type = GEN_D;
            put_type(e, SRC0, GEN_D, false);
            put_imm_type(e, SRC1, GEN_W);
        } else if (has_uip || inst->op == GEN_BRD) {
            put_imm_type(e, SRC0, GEN_D);
        } else {
            put_imm_type(e, SRC1, GEN_D);
        }
        put(e, F_JIP, inst->jip / unit);
        if (has_uip && !(e->layout == LAYOUT_GEN7 && inst->op == GEN_ELSE))
            put(e, F_UIP, inst->uip / unit);
    }
    if (inst->op == GEN_BRD || inst->op == GEN_BRC)
        dst = gen_dst(GEN_ARF, GEN_ARF_IP, 0, GEN_D, 1);
    put_dst(e, &dst, false);
}

FOLDED void put_xe_branch(Encoder *e, const GenInst *inst)
{
    put_register(e, DST, &inst->dst);
    put_part(e, DST, SUBREG, inst->dst.subreg);
    if (inst->src[0].file == GEN_GRF) {
        put_register(e, SRC0, &inst->src[0]);
        put_part(e, SRC0, SUBREG, inst->src[0].subreg);
        return;
    }
    put_part(e, SRC0, IS_IMM, 1);
    put(e, F_JIP, inst->jip);
    if (gen_has_trait(inst, GEN_TRAIT_UIP)) {
        put_part(e, SRC1, IS_IMM, 1);
        put(e, F_UIP, inst->uip);
    }
}

/* The instructions without a destination of their own, branches apart. */
FOLDED void put_synchronisation(Encoder *e, const GenInst *inst)
{
    const GenOperand *src = &inst->src[0];
    put(e, F_FUNCTION, inst->function);
    put_part(e, DST, HSTRIDE, 1);
    if (inst->op == GEN_WAIT)
        put_location(e, DST, src, false);
    if (!gen_is_null(src))
        put_src(e, SRC0, src, false);
}

FOLDED GenBits encode_full(Layout layout, GenCore core, const GenInst *inst, unsigned num_srcs)
{
    Encoder encoder = {layout, core, 0}, *e = &encoder;
    unsigned code = gen_ops[inst->op].code[layout >= LAYOUT_XE];
    unsigned exec_size = inst->exec_size, predicate = inst->predicate;
    if (gen_has_trait(inst, GEN_TRAIT_SEND)) {
        code += put_send(e, inst);
    } else if (gen_has_trait(inst, GEN_TRAIT_BRANCH)) {
        /* IGC sets it on while too, where the text does not show it. */
        put(e, F_BRANCH_CONTROL,
            inst->options & GEN_OPT_BRANCH_CONTROL ||
                (inst->op == GEN_WHILE && layout < LAYOUT_XE));
        layout < LAYOUT_XE ? put_old_branch(e, inst) : put_xe_branch(e, inst);
    } else if (gen_has_trait(inst, GEN_TRAIT_NO_DST)) {
        if (num_srcs)
            put_synchronisation(e, inst);
    } else if (num_srcs == 3 && layout < LAYOUT_XE && core < GEN11) {
        exec_size = put_align16_ternary(e, inst);
    } else if (num_srcs == 3) {
        put_align1_ternary(e, inst);
    } else if (layout == LAYOUT_GEN8 && core < GEN11 && gen_is_macro(inst)) {
        put_align16_macro(e, inst, num_srcs);
    } else {
        put_basic(e, inst, num_srcs);
    }

    if (layout == LAYOUT_XE_HPC && predicate >= GEN_PRED_ANY)
        predicate += PREDICATE_ANY_CODE - GEN_PRED_ANY;
    put(e, F_OPCODE, code);
    put(e, F_EXEC_SIZE, log2_u64(exec_size | 1));
    put(e, F_CHANNEL, inst->channel);
    put(e, F_NO_MASK, inst->no_mask);
    put(e, F_PREDICATE, predicate);
    put(e, F_INVERT, inst->invert_predicate);
    num_srcs == 3 ? put(e, F_TERNARY_FLAG, inst->flag) : put(e, F_FLAG, inst->flag);
    put(e, F_SATURATE, inst->saturate);
    put(e, F_WRITES_ACC, inst->writes_acc);
    put(e, F_OPTIONS, inst->options);
    if (layout >= LAYOUT_XE)
        put(e, F_SWSB, gen_encode_swsb(core, inst));
    return e->bits;
}

static bool may_have_compact_form(GenCore core, const GenInst *inst, unsigned num_srcs)
{
    if (gen_has_trait(inst, GEN_TRAIT_BRANCH | GEN_TRAIT_SEND) || !num_srcs)
        return false;
    if (inst->src[0].file == GEN_IMM && gen_type_bytes(inst->src[0].type) == 8)
        return false;
    return core < XE_LP || inst->op != GEN_MATH;
}

unsigned gen_encode(const GenCaps *caps, const GenInst *inst, bool may_compact, void *out)
{
    GenCore core = caps->core;
    unsigned num_srcs = gen_num_srcs(caps, inst);
    GenBits full;
    switch (layout_of(core)) {
    case LAYOUT_GEN7: full = encode_full(LAYOUT_GEN7, core, inst, num_srcs); break;
    case LAYOUT_GEN8: full = encode_full(LAYOUT_GEN8, core, inst, num_srcs); break;
    case LAYOUT_XE: full = encode_full(LAYOUT_XE, core, inst, num_srcs); break;
    default: full = encode_full(LAYOUT_XE_HPC, core, inst, num_srcs); break;
    }
    uint64_t compact;
    if (may_compact && may_have_compact_form(core, inst, num_srcs) &&
        gen_compact(core, full, num_srcs, &compact)) {
        memcpy(out, &compact, GEN_COMPACT_BYTES);
        return GEN_COMPACT_BYTES;
    }
    memcpy(out, &full, GEN_INST_BYTES);
    return GEN_INST_BYTES;
}
