/* Machine code to GenInst: the inverse of encode.c, from the same table of fields. */
#include "isa/gen/fields.h"
#include "isa/gen/messages.h"
#include "isa/gen/swsb.h"

typedef struct Decoder {
    GenCore core;
    GenBits bits;
    bool is_malformed;
} Decoder;

static uint64_t get_from(const Decoder *d, FieldId field, GenBits bits)
{
    return field_get(&fields[field][layout_of(d->core)], bits);
}

static uint32_t get(const Decoder *d, FieldId field)
{
    return (uint32_t)get_from(d, field, d->bits);
}

static uint8_t get8(const Decoder *d, FieldId field)
{
    return (uint8_t)get(d, field);
}

static uint8_t get_part(const Decoder *d, Slot slot, Part part)
{
    return get8(d, PART_OF(slot, part));
}

/* The bits of a value that the field can hold; 0 if this layout lacks it. */
static uint64_t capacity(const Decoder *d, FieldId field)
{
    return get_from(d, field, ~(GenBits)0);
}

static int32_t get_signed(const Decoder *d, FieldId field)
{
    return (int32_t)sign_extend(get(d, field), log2_u64(capacity(d, field) | 1) + 1);
}

static uint8_t get_type(Decoder *d, Slot slot, bool is_imm)
{
    if (!capacity(d, PART_OF(slot, TYPE)))
        return GEN_UD;
    unsigned code = get_part(d, slot, TYPE);
    if (slot >= T_DST && slot < A_DST)
        code |= get(d, F_TERNARY_FLOAT) << 3;
    for (uint8_t type = 0; type < COUNT_OF(type_codes); type++)
        if (type_codes[type][type_column(d->core, slot, is_imm)] == code + 1)
            return type;
    d->is_malformed = true;
    return GEN_UD;
}

static uint8_t stride_from_code(unsigned code)
{
    return (uint8_t)(1u << code >> 1);
}

static GenOperand get_register(Decoder *d, Slot slot)
{
    bool is_grf =
        capacity(d, PART_OF(slot, IS_GRF)) ? get_part(d, slot, IS_GRF) : !get_part(d, slot, IS_ARF);
    return (GenOperand){.file = is_grf ? GEN_GRF : GEN_ARF, .reg = get_part(d, slot, REG)};
}

static GenOperand get_location(Decoder *d, Slot slot, bool is_macro)
{
    GenOperand operand = get_register(d, slot);
    if (get_part(d, slot, INDIRECT))
        operand = (GenOperand){.file = GEN_GRF,
                               .indirect = true,
                               .subreg = get_part(d, slot, ADDRESS),
                               .offset = get_signed(d, PART_OF(slot, OFFSET))};
    else if (is_macro)
        operand.mme = get_part(d, slot, MME) & 15u;
    else
        operand.subreg = get_part(d, slot, SUBREG);
    operand.type = get_type(d, slot, false);
    operand.abs = get_part(d, slot, MODIFIERS) & 1;
    operand.negate = get_part(d, slot, MODIFIERS) >> 1;
    return operand;
}

static GenOperand get_imm(Decoder *d, Slot slot)
{
    GenType type = get_type(d, slot, true);
    return gen_imm(type,
                   get_from(d, gen_type_bytes(type) == 8 ? F_IMM64 : PART_OF(slot, IMM), d->bits));
}

static GenOperand with_stride(GenOperand src, unsigned stride)
{
    src.vstride = (uint8_t)stride;
    src.width = 1;
    src.hstride = 0;
    return src;
}

static GenOperand get_dst(Decoder *d, bool is_macro)
{
    GenOperand dst = get_location(d, DST, is_macro);
    dst.hstride = stride_from_code(get_part(d, DST, HSTRIDE));
    return dst;
}

static GenOperand get_src(Decoder *d, Slot slot, bool is_macro)
{
    if (get_part(d, slot, IS_IMM))
        return get_imm(d, slot);
    GenOperand src = get_location(d, slot, is_macro);
    unsigned vstride = get_part(d, slot, VSTRIDE), width = get_part(d, slot, WIDTH);
    bool is_per_row = vstride == capacity(d, PART_OF(slot, VSTRIDE));
    d->is_malformed |= width > 4 || (is_per_row ? !src.indirect : vstride > 6);
    src.vstride = is_per_row ? GEN_VSTRIDE_PER_ROW : stride_from_code(vstride);
    src.width = (uint8_t)(1u << width);
    src.hstride = stride_from_code(get_part(d, slot, HSTRIDE));
    return src;
}

static void get_basic(Decoder *d, GenInst *inst, unsigned num_srcs)
{
    bool is_macro = gen_is_macro(inst);
    inst->dst = get_dst(d, is_macro);
    for (unsigned i = 0; i < num_srcs; i++)
        inst->src[i] = get_src(d, SRC0 + i, is_macro);
    if (inst->op == GEN_DIM)
        inst->src[0] = gen_imm(GEN_DF, get_from(d, F_IMM64, d->bits));
    if (d->core >= XE_LP && inst->src[0].file == GEN_IMM && gen_type_bytes(inst->src[0].type) == 8)
        inst->condition = GEN_COND_NONE;
    if (!get(d, F_ALIGN16))
        return;
    inst->dst.hstride = 1;
    for (unsigned i = 0; i < num_srcs; i++)
        inst->src[i] = with_stride(inst->src[i], 1);
}

static GenOperand get_align16_src(Decoder *d, Slot slot, GenType type, bool is_macro)
{
    GenOperand src = with_stride(get_location(d, slot, false), 1);
    unsigned swizzle = get_part(d, slot, SWIZZLE);
    if (slot != A_SRC0 && d->core == GEN9 && (type == GEN_F || type == GEN_HF))
        type = get_part(d, slot, IS_HALF) ? GEN_HF : GEN_F;
    src.type = (uint8_t)type;
    if (is_macro) {
        src.mme = swizzle & 15;
    } else if (get_part(d, slot, REPLICATE)) {
        src.vstride = 0;
    } else if (type == GEN_DF && (swizzle == SWIZZLE_XYXY || swizzle == SWIZZLE_ZWZW)) {
        src.vstride = 0;
        src.subreg |= swizzle & 8; /* set in ZWZW alone */
    } else {
        d->is_malformed |= swizzle != SWIZZLE_XYZW;
    }
    return src;
}

static void get_align16_ternary(Decoder *d, GenInst *inst)
{
    bool is_macro = inst->op == GEN_MADM;
    GenOperand *dst = &inst->dst;
    *dst = get_location(d, A_DST, false);
    dst->hstride = 1;
    unsigned write_mask = get_part(d, A_DST, SWIZZLE), bytes = gen_type_bytes(dst->type);
    if (is_macro) {
        dst->mme = write_mask & 15;
    } else if (bytes == 8 && inst->exec_size == 2 && (write_mask == 3 || write_mask == 12)) {
        inst->exec_size = 1;
        dst->subreg |= write_mask & 8;
    } else if (bytes < 8 && inst->exec_size == 4 && is_pow2(write_mask)) {
        inst->exec_size = 1;
        dst->subreg += (uint8_t)(log2_u64(write_mask) * bytes);
    } else {
        d->is_malformed |= write_mask != 15;
    }

    for (unsigned i = 0; i < 3; i++)
        inst->src[i] = get_align16_src(d, A_SRC0 + i, get_type(d, A_SRC0, false), is_macro);
}

static GenOperand get_ternary_src(Decoder *d, Slot slot, bool is_macro)
{
    if (get_part(d, slot, IS_IMM))
        return get_imm(d, slot);
    GenOperand src = get_location(d, slot, is_macro);
    uint8_t hstride = stride_from_code(get_part(d, slot, HSTRIDE));
    if (is_macro || slot == T_SRC2)
        return with_stride(src, is_macro ? 1 : hstride);
    const uint8_t vstrides[4] = {0, d->core == GEN11 ? 2 : 1, 4, 8};
    src.vstride = vstrides[get_part(d, slot, VSTRIDE)];
    src.hstride = hstride;
    src.width = (uint8_t)MAX(src.vstride / MAX(hstride, 1), 1);
    return src;
}

static void get_align1_ternary(Decoder *d, GenInst *inst)
{
    bool is_macro = inst->op == GEN_MADM;
    inst->dst = get_location(d, T_DST, is_macro);
    inst->dst.hstride = get_part(d, T_DST, HSTRIDE) + 1;
    for (unsigned i = 0; i < 3; i++)
        inst->src[i] = get_ternary_src(d, T_SRC0 + i, is_macro);
    if (inst->op != GEN_BFN)
        return;
    inst->function = get8(d, F_BFN_FUNCTION);
    inst->condition = bfn_conditions[get(d, F_BFN_CONDITION)];
    for (unsigned i = 0; i < 3; i++)
        inst->src[i].abs = inst->src[i].negate = false;
}

static void get_option(const Decoder *d, GenInst *inst, FieldId field, uint16_t option)
{
    if (get(d, field))
        inst->options |= option;
}

static void get_split_send(Decoder *d, GenInst *inst)
{
    GenSend *send = &inst->send;
    inst->dst = get_location(d, SEND_DST, false);
    inst->dst.hstride = 1;
    inst->src[0] = get_location(d, SEND_SRC0, false);
    inst->src[1] = get_location(d, SEND_SRC1, false);
    send->src1_regs = get8(d, F_SRC1_REGS);
    send->desc_in_a0 = get(d, F_DESC_IN_A0);
    send->ex_desc_in_a0 = get(d, F_EX_DESC_IN_A0);
    if (!send->ex_desc_in_a0) {
        send->ex_desc = get(d, F_EX_DESC);
        return;
    }
    send->ex_desc_dword = get8(d, F_EX_DESC_DWORD);
    /* Xe2 keeps an offset in the bits that the register leaves free. */
    bool has_bso = d->core < XE2 || send->sfid != GEN_SFID_UGM;
    if (has_bso)
        get_option(d, inst, F_EX_BSO, GEN_OPT_EX_BSO);
    if (d->core >= XE2)
        send->ex_desc =
            get(d, F_EX_DESC) & ~(EX_DESC_REGISTER_BITS | (has_bso ? EX_DESC_BSO_BIT : 0));
}

static void get_send(Decoder *d, GenInst *inst)
{
    GenSend *send = &inst->send;
    send->sfid = get8(d, F_FUNCTION);
    send->eot = get(d, F_EOT);
    get_option(d, inst, F_NO_SRC_DEP, GEN_OPT_NO_SRC_DEP);
    get_option(d, inst, F_SERIALIZE, GEN_OPT_SERIALIZE);
    if (d->core >= XE_LP || inst->options & GEN_OPT_SPLIT_SEND) {
        get_split_send(d, inst);
    } else {
        inst->dst = get_dst(d, false);
        inst->src[0] = d->core < GEN9 ? get_src(d, SRC0, false) : get_location(d, SRC0, false);
        if (d->core >= GEN9) {
            inst->src[0].subreg = 0;
            send->ex_desc = get(d, F_PLAIN_EX_DESC);
        }
        send->desc_in_a0 = !get_part(d, SRC1, IS_IMM);
    }
    if (!send->desc_in_a0)
        send->desc = get(d, F_DESC);
}

static void get_branch(Decoder *d, GenInst *inst, unsigned size)
{
    bool is_xe = d->core >= XE_LP, is_call = inst->op == GEN_CALL || inst->op == GEN_CALLA;
    bool may_take_register = is_call || inst->op == GEN_JMPI || inst->op == GEN_BRD ||
                             inst->op == GEN_BRC || inst->op == GEN_RET;
    Slot slot = !is_xe && (is_call || inst->op == GEN_JMPI) ? SRC1 : SRC0;
    get_option(d, inst, F_BRANCH_CONTROL, GEN_OPT_BRANCH_CONTROL);
    if (is_call) {
        inst->dst = get_dst(d, false);
        inst->dst.hstride = 1;
        inst->dst.type = is_xe ? GEN_D : inst->dst.type;
    }
    if (may_take_register && !get_part(d, slot, IS_IMM)) {
        inst->src[0] = get_src(d, slot, false);
        inst->src[0].type = is_xe ? GEN_D : inst->src[0].type;
        d->is_malformed |= inst->src[0].file != GEN_GRF;
        return;
    }
    int64_t unit = jump_unit(d->core, inst->op);
    int64_t jip = get_signed(d, slot == SRC1 ? PART_OF(SRC1, IMM) : F_JIP) * unit;
    inst->jip = (int32_t)(!is_xe && inst->op == GEN_JMPI ? jip + size : jip);
    if (d->core < GEN8 && inst->op == GEN_ELSE)
        inst->uip = inst->jip;
    else if (gen_has_trait(inst, GEN_TRAIT_UIP))
        inst->uip = (int32_t)(get_signed(d, F_UIP) * unit);
}

static bool get_opcode(Decoder *d, GenInst *inst)
{
    unsigned code = get(d, F_OPCODE), split_send = gen_ops[GEN_SEND].code[0] + OPCODE_SPLIT_SEND;
    if (d->core >= GEN9 && d->core < XE_LP && (code == split_send || code == split_send + 1)) {
        inst->options = GEN_OPT_SPLIT_SEND;
        code -= OPCODE_SPLIT_SEND;
    }
    for (; inst->op < GEN_NUM_OPCODES; inst->op++) {
        const GenOpInfo *info = &gen_ops[inst->op];
        if (info->code[d->core >= XE_LP] == code && d->core >= info->first_core &&
            d->core <= info->last_core)
            return true;
    }
    inst->op = GEN_ILLEGAL;
    return false;
}

static void get_controls(Decoder *d, GenInst *inst, unsigned num_srcs)
{
    d->is_malformed |= get(d, F_EXEC_SIZE) > 5 || get(d, F_PREDICATE) >= GEN_PRED_ANY;
    /* Compute code needs Align16 only where there is no other form. */
    d->is_malformed |=
        get(d, F_ALIGN16) != (d->core < GEN11 && (num_srcs == 3 || gen_is_macro(inst)));
    inst->exec_size = (uint8_t)(1u << get(d, F_EXEC_SIZE));
    inst->channel = get8(d, F_CHANNEL);
    inst->no_mask = get(d, F_NO_MASK);
    inst->predicate = get8(d, F_PREDICATE);
    if (d->core >= XE_HPC && inst->predicate >= PREDICATE_ANY_CODE)
        inst->predicate += GEN_PRED_ANY - PREDICATE_ANY_CODE;
    inst->invert_predicate = get(d, F_INVERT);
    inst->flag = inst->op == GEN_DIM ? 0 : get8(d, num_srcs == 3 ? F_TERNARY_FLAG : F_FLAG);
    inst->options |= get8(d, F_OPTIONS);
    if (d->core >= XE_LP)
        d->is_malformed |= !gen_decode_swsb(d->core, get(d, F_SWSB), inst);
    if (gen_has_trait(inst, GEN_TRAIT_NO_DST | GEN_TRAIT_SEND | GEN_TRAIT_BRANCH))
        return;
    inst->saturate = get(d, F_SATURATE);
    inst->writes_acc = get(d, F_WRITES_ACC);
    if (inst->op != GEN_MATH)
        inst->condition = get8(d, F_FUNCTION);
}

unsigned gen_decode(const GenCaps *caps, const void *code, size_t size, GenInst *inst)
{
    Decoder decoder = {.core = caps->core}, *d = &decoder;
    memset(inst, 0, sizeof *inst);
    memcpy(&d->bits, code, MIN(size, GEN_INST_BYTES));
    unsigned length = get(d, F_COMPACTED) ? GEN_COMPACT_BYTES : GEN_INST_BYTES;
    if (size < length || !get_opcode(d, inst))
        return 0;
    if (inst->op == GEN_MATH || inst->op == GEN_SYNC)
        inst->function = get8(d, F_FUNCTION);
    unsigned num_srcs = gen_num_srcs(caps, inst);
    if (length == GEN_COMPACT_BYTES) {
        d->bits = gen_expand(d->core, (uint64_t)d->bits, num_srcs ? num_srcs : 2);
        if (!d->bits)
            return 0;
        inst->options |= GEN_OPT_COMPACTED;
        if (inst->op == GEN_SYNC)
            inst->function = get8(d, F_FUNCTION);
    }

    get_controls(d, inst, num_srcs);
    if (gen_has_trait(inst, GEN_TRAIT_SEND))
        get_send(d, inst);
    else if (gen_has_trait(inst, GEN_TRAIT_BRANCH))
        get_branch(d, inst, length);
    else if (gen_has_trait(inst, GEN_TRAIT_NO_DST))
        inst->src[0] = num_srcs ? get_src(d, SRC0, false) : inst->src[0];
    else if (num_srcs < 3)
        get_basic(d, inst, num_srcs);
    else if (caps->has_align1_ternary)
        get_align1_ternary(d, inst);
    else
        get_align16_ternary(d, inst);
    return d->is_malformed ? 0 : length;
}
