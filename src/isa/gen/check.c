/* The hardware's rules for one instruction; those about its size are in check_size.c. The hardware
 * reports no breach: it computes something else. Sources: Intel's manuals, as Mesa's
 * brw_eu_validate.c and IGC's HWConformity.cpp read them, and the encodings themselves. */
#include "isa/gen/fields.h"
#include "isa/gen/messages.h"
#include "isa/gen/region.h"
#include "isa/gen/swsb.h"

#define REQUIRE(condition, rule)    \
    do {                            \
        if (UNLIKELY(!(condition))) \
            return rule;            \
    } while (0)

#define APPLY(check)                 \
    do {                             \
        const char *broken_ = check; \
        REQUIRE(!broken_, broken_);  \
    } while (0)

enum { FIRST_EOT_REG = 112, MAX_INDIRECT_OFFSET = 511 };

/* What the rules ask about most. */
typedef struct Facts {
    const GenCaps *caps;
    const GenInst *inst;
    unsigned num_srcs;
    uint32_t src_types, types; /* a bit for each GenType; the second has the destination's too */
} Facts;

static const char *check_controls(const GenCaps *caps, const GenInst *inst)
{
    unsigned lanes = inst->exec_size;
    REQUIRE(inst->op != GEN_ILLEGAL && gen_has_op(caps, inst->op),
            "this hardware has no such operation");
    REQUIRE((is_pow2(lanes) && lanes <= 32) || inst->op == GEN_NOP,
            "the execution size is a power of two up to 32");
    REQUIRE(!(inst->channel & ~(caps->has_native_simd32 ? 24 : 28)),
            "the first channel has no encoding");
    REQUIRE(!(inst->channel & (lanes - 1)) || !gen_depends_on_channel(inst),
            "the first channel is a multiple of the execution size");
    if (inst->predicate || inst->condition) {
        REQUIRE(inst->flag < 2 * caps->num_flags, "there is no such flag register");
        REQUIRE(inst->flag % 2 * 16 + inst->channel + lanes <= 32 ||
                    (inst->op == GEN_SEL && !inst->predicate),
                "the channels run past the end of the flag register");
        REQUIRE(inst->predicate <= GEN_PRED_NORMAL ||
                    (inst->predicate >= GEN_PRED_ANY) == caps->has_native_simd32,
                "this hardware has no such predicate");
        REQUIRE(inst->condition <= GEN_COND_UNORDERED && inst->condition != GEN_COND_LE + 1,
                "there is no such condition");
    }
    if (caps->has_swsb)
        REQUIRE(gen_encode_swsb(caps->core, inst) >= 0,
                "the scoreboard annotation has no encoding");
    return NULL;
}

static const char *check_payload(const GenCaps *caps, const GenOperand *operand, unsigned regs)
{
    if (gen_is_null(operand))
        return NULL;
    REQUIRE(operand->file == GEN_GRF && !operand->indirect && !operand->subreg &&
                !operand->negate && !operand->abs,
            "a send's operands are whole general registers");
    REQUIRE(operand->reg + MAX(regs, 1u) <= caps->max_regs,
            "a message runs past the last register");
    return NULL;
}

static const char *check_send(const GenCaps *caps, const GenInst *inst)
{
    const GenSend *send = &inst->send;
    const GenOperand *dst = &inst->dst, *src0 = &inst->src[0], *src1 = &inst->src[1];
    unsigned src0_regs = send->desc_in_a0 ? 1 : gen_send_src0_regs(send);
    unsigned dst_regs = send->desc_in_a0 ? 0 : gen_send_dst_regs(send);
    APPLY(check_payload(caps, dst, dst_regs));
    APPLY(check_payload(caps, src0, src0_regs));
    APPLY(check_payload(caps, src1, send->src1_regs));
    REQUIRE(src0->file == GEN_GRF && src0_regs, "a send needs a payload");
    REQUIRE(!gen_is_split_send(inst) || caps->has_split_send,
            "this hardware has no second payload");
    REQUIRE(!gen_is_null(src1) || !send->src1_regs,
            "the second payload has a length and no register");
    REQUIRE(!inst->condition && !inst->saturate, "a send has no condition and does not saturate");
    if (src1->file == GEN_GRF && caps->core < XE_HPC)
        REQUIRE(src0->reg + src0_regs <= src1->reg || src1->reg + send->src1_regs <= src0->reg,
                "a send's payloads overlap");
    if (send->eot && caps->core < XE2)
        REQUIRE(src0->reg >= FIRST_EOT_REG && (gen_is_null(src1) || src1->reg >= FIRST_EOT_REG),
                "the end of a thread is sent from r112 or above");
    if ((caps->core == GEN8 || caps->core == GEN9) && dst->file == GEN_GRF &&
        dst->reg + dst_regs == 128)
        REQUIRE(src0->reg + src0_regs <= dst->reg,
                "a response that overlaps the payload must not reach r127");
    bool is_lsc = caps->has_lsc && send->sfid >= GEN_SFID_TGM;
    if (is_lsc && !send->desc_in_a0 && (send->desc & 0x803b) == 0x8000)
        REQUIRE(inst->exec_size == 1, "a transposed message has one lane");
    return NULL;
}

static const char *check_branch(const GenCaps *caps, const GenInst *inst)
{
    REQUIRE(!inst->condition && !inst->saturate, "a branch has no condition and does not saturate");
    REQUIRE(inst->op != GEN_JMPI || (inst->exec_size == 1 && inst->no_mask),
            "jmpi has one lane and no mask");
    REQUIRE(!inst->predicate || (inst->op != GEN_ELSE && inst->op != GEN_ENDIF),
            "else and endif have no predicate");
    REQUIRE(inst->exec_size < 32 || caps->core >= GEN8, "a branch has at most 16 lanes");
    if (inst->op == GEN_CALL || inst->op == GEN_CALLA || inst->op == GEN_RET) {
        const GenOperand *link = inst->op == GEN_RET ? &inst->src[0] : &inst->dst;
        REQUIRE(link->file == GEN_GRF && !link->indirect && link->subreg % 8 == 0,
                "a return address is an aligned pair of dwords");
    }
    if (inst->src[0].file == GEN_GRF)
        return inst->src[0].indirect ? "a branch's register is not indirect" : NULL;
    REQUIRE((inst->jip | inst->uip) % GEN_COMPACT_BYTES == 0, "a jump lands inside an instruction");
    if (caps->core < GEN8 && inst->op != GEN_JMPI && jump_unit(caps->core, inst->op) > 1)
        REQUIRE(inst->jip / 8 == (int16_t)(inst->jip / 8) &&
                    inst->uip / 8 == (int16_t)(inst->uip / 8),
                "a jump goes too far");
    return NULL;
}

static const char *check_architecture_register(const GenCaps *caps, const GenOperand *operand,
                                               unsigned end)
{
    unsigned number = operand->reg & 15;
    switch (operand->reg - number) {
    case GEN_ARF_NULL: REQUIRE(!number, "there is no such register"); break;
    case GEN_ARF_FLAG:
        REQUIRE(number < caps->num_flags && end <= 4, "there is no such flag register");
        break;
    case GEN_ARF_ADDRESS:
        REQUIRE(!number && end <= (caps->core < GEN8 ? 16 : 32),
                "there is no such address register");
        break;
    case GEN_ARF_ACC:
        REQUIRE(gen_type_bytes(operand->type) > 1 || caps->has_swsb,
                "the accumulator holds no bytes");
        break;
    }
    return NULL;
}

FOLDED const char *check_location(const GenCaps *caps, const GenOperand *operand, unsigned end)
{
    if (UNLIKELY(operand->indirect)) {
        REQUIRE(operand->offset >= -MAX_INDIRECT_OFFSET - 1 &&
                    operand->offset <= MAX_INDIRECT_OFFSET,
                "an indirect offset has ten bits");
        return NULL;
    }
    REQUIRE(operand->subreg < caps->reg_bytes &&
                !(operand->subreg & (gen_type_bytes(operand->type) - 1)),
            "a subregister is aligned to its type and lies inside the register");
    if (operand->file == GEN_ARF)
        return check_architecture_register(caps, operand, end);
    REQUIRE(operand->reg * caps->reg_bytes + end <= (unsigned)caps->max_regs * caps->reg_bytes,
            "an operand runs past the last register");
    return NULL;
}

static const char *check_region(const GenOperand *src, unsigned lanes)
{
    REQUIRE(is_pow2(src->width) && src->width <= MIN(lanes, 16),
            "a region's width is a power of two up to the execution size");
    REQUIRE(src->width > 1 || !src->hstride, "a region of width 1 has no horizontal stride");
    if (src->vstride == GEN_VSTRIDE_PER_ROW)
        return src->indirect ? NULL : "only an indirect region has an address for each row";
    REQUIRE(lanes > 1 || !src->vstride, "the region of a single lane is <0;1,0>");
    REQUIRE(src->width != lanes || !src->hstride || src->vstride == src->width * src->hstride,
            "a region of one row has the vertical stride of that row");
    REQUIRE(src->vstride || src->hstride || src->width == 1, "a scalar's region has width 1");
    return NULL;
}

static const char *check_imm(const Facts *f, unsigned index)
{
    const GenInst *inst = f->inst;
    GenType type = inst->src[index].type;
    REQUIRE(gen_type_bytes(type) > 1, "an immediate is never a byte");
    if (f->num_srcs == 3) {
        REQUIRE(f->caps->has_align1_ternary && index != 1 && gen_type_bytes(type) == 2 &&
                    !(type & GEN_TYPE_VECTOR),
                "a three-source immediate is 16 bits in src0 or src2, from Gen11 on");
        return NULL;
    }
    REQUIRE(index == f->num_srcs - 1, "only the last source may be an immediate");
    if (gen_type_bytes(type) == 8)
        REQUIRE(f->num_srcs == 1 && (f->caps->core >= GEN8 || inst->op == GEN_DIM) &&
                    !(f->caps->has_swsb && inst->condition),
                "this instruction has no room for a 64-bit immediate");
    if (type & GEN_TYPE_VECTOR)
        REQUIRE(inst->dst.subreg % 16 == 0 || inst->dst.indirect,
                "a vector immediate needs a destination aligned to 16 bytes");
    return NULL;
}

static const char *check_src(const Facts *f, unsigned index)
{
    const GenCaps *caps = f->caps;
    const GenInst *inst = f->inst;
    const GenOperand *src = &inst->src[index];
    if (src->file == GEN_IMM)
        return check_imm(f, index);
    APPLY(check_location(caps, src, gen_src_end(src, inst->exec_size)));
    if (f->num_srcs < 3 && !gen_is_macro(inst))
        APPLY(check_region(src, inst->exec_size));
    if (src->negate || src->abs) {
        REQUIRE(!gen_has_trait(inst, GEN_TRAIT_NO_MODS),
                "this operation takes no source modifiers");
        REQUIRE(!src->abs || !gen_has_trait(inst, GEN_TRAIT_LOGIC) || caps->core < GEN8,
                "a logic operation has no abs");
    }
    if (UNLIKELY(src->file == GEN_ARF)) {
        REQUIRE(!gen_is_null(src) || gen_is_null(&inst->dst) || (inst->op == GEN_MOVI && index),
                "a source is the null register");
        REQUIRE(!index || gen_is_null(src) ||
                    (gen_is_acc(src) &&
                     (caps->has_swsb || (caps->has_align1_ternary && f->num_srcs == 3))),
                "an architecture register can only be src0");
    }
    if (index && gen_type_bytes(src->type) == 1)
        REQUIRE(caps->core < XE_HPC || src->subreg % 2 == 0, "only src0 can start at an odd byte");
    if (caps->has_native_simd32 && !(f->types & GEN_TYPES_FLOAT) && index < 2)
        REQUIRE(!gen_packs_out_of_place(inst, src),
                "narrow integers are packed out of their lanes' places");
    if (caps->has_aligned_regions) {
        REQUIRE(!gen_is_misaligned(inst, src, f->types),
                "a source is not laid out as the destination is");
        REQUIRE(src->vstride != GEN_VSTRIDE_PER_ROW ||
                    !(1u << src->type & (GEN_TYPES_FLOAT | GEN_TYPES_64)),
                "floats and 64-bit types cannot have an address for each row");
    }
    return NULL;
}

static const char *check_types(const Facts *f)
{
    const GenCaps *caps = f->caps;
    const GenInst *inst = f->inst;
    uint32_t types = f->types, floats = f->src_types & GEN_TYPES_FLOAT;
    REQUIRE(caps->has_int64 || !(types & GEN_TYPES_INT64), "this hardware has no 64-bit integers");
    REQUIRE(caps->has_double || !(types & 1 << GEN_DF), "this hardware has no doubles");
    REQUIRE(caps->has_half || !(types & 1 << GEN_HF), "this hardware has no halves");
    REQUIRE(!floats || floats == f->src_types, "the sources mix integers with floats");
    REQUIRE(!gen_has_trait(inst, GEN_TRAIT_INTEGER) || !(types & GEN_TYPES_FLOAT),
            "this operation is for integers");
    REQUIRE(!gen_has_trait(inst, GEN_TRAIT_FLOAT) || floats, "this operation is for floats");
    if (!(types & GEN_TYPES_64))
        return NULL;
    REQUIRE(!(floats & 1 << GEN_DF) || floats == 1 << GEN_DF,
            "the sources mix doubles with other floats");
    /* IGC gives 64-bit arithmetic a byte as its other source. */
    bool is_wide_already = f->src_types & GEN_TYPES_INT64 && 1 << inst->dst.type & GEN_TYPES_INT64;
    REQUIRE(!(types & (GEN_TYPES_8 | 1 << GEN_HF)) || gen_is_null(&inst->dst) || is_wide_already,
            "nothing converts between a 64-bit type and a byte or a half");
    return NULL;
}

static const char *check_dst(const Facts *f)
{
    const GenInst *inst = f->inst;
    const GenOperand *dst = &inst->dst;
    REQUIRE(dst->file != GEN_IMM && !(dst->type & GEN_TYPE_VECTOR),
            "the destination is a register");
    if (gen_is_null(dst))
        return NULL;
    REQUIRE(dst->hstride, "the destination's stride is not 0");
    APPLY(check_location(f->caps, dst, gen_dst_end(dst, inst->exec_size)));
    if (inst->exec_size == 1)
        return NULL;

    unsigned bytes = gen_type_bytes(dst->type), step = gen_dst_step(dst),
             subreg = dst->indirect ? 0 : dst->subreg;
    unsigned exec_bytes = f->src_types & GEN_TYPES_64 ? 8 : f->src_types & GEN_TYPES_32 ? 4 : 2;
    if (f->types & 1 << GEN_HF && f->types & ~GEN_TYPES_FLOAT)
        REQUIRE(step == 4 && subreg % 4 == 0,
                "between halves and integers the destination is strided by dwords");
    if (bytes >= exec_bytes || (bytes == 1 && gen_is_raw_move(inst)))
        return NULL;
    if (dst->type == GEN_HF && step == 2 && f->caps->core >= GEN9)
        return subreg % 16 ? "halves packed from floats are aligned to 16 bytes" : NULL;
    REQUIRE(step == exec_bytes || (bytes == 1 && step > exec_bytes),
            "a narrow destination has the stride of the execution type");
    REQUIRE((subreg & (exec_bytes - 1)) <= (bytes == 1) || dst->type == GEN_HF,
            "a narrow destination has the alignment of the execution type");
    return NULL;
}

static const char *check_align16(const Facts *f)
{
    const GenInst *inst = f->inst;
    const GenOperand *dst = &inst->dst;
    uint32_t others = f->types & ~(f->caps->core == GEN9 ? GEN_TYPES_MIXED_FLOAT : 0);
    REQUIRE(!others || (others == f->types && is_pow2(f->src_types)),
            "the sources of an Align16 instruction have one type");
    REQUIRE(type_codes[dst->type][TYPES_ALIGN16] && type_codes[inst->src[0].type][TYPES_ALIGN16] &&
                (inst->op != GEN_MAD || gen_type_is_float(dst->type)),
            "an Align16 instruction has no such type");
    REQUIRE(dst->file == GEN_GRF, "the operands of an Align16 instruction are general registers");
    /* A single lane runs as the channel that matches its place in the 16 bytes. */
    bool is_free = inst->exec_size == 1 && inst->no_mask && !inst->predicate && !inst->condition;
    REQUIRE(dst->hstride == 1 && (dst->subreg % 16 == 0 || is_free),
            "an Align16 destination is packed and aligned to 16 bytes");
    for (const GenOperand *src = inst->src; src < inst->src + 3; src++) {
        REQUIRE(src->file == GEN_GRF,
                "the operands of an Align16 instruction are general registers");
        REQUIRE(gen_is_scalar(src) ||
                    (gen_stride(src, MAX(inst->exec_size, 2u)) == 1 && src->subreg % 16 == 0),
                "an Align16 source is a scalar, or packed and aligned to 16 bytes");
    }
    return NULL;
}

static const char *check_ternary(const Facts *f)
{
    const GenCaps *caps = f->caps;
    const GenInst *inst = f->inst;
    const GenOperand *dst = &inst->dst, *src = inst->src;
    REQUIRE(!(dst->indirect || src[0].indirect || src[1].indirect || src[2].indirect),
            "a three-source instruction has no indirect operands");
    if (!caps->has_align1_ternary)
        return check_align16(f);
    REQUIRE(!(f->types & GEN_TYPES_FLOAT) || !(f->types & ~GEN_TYPES_FLOAT),
            "a three-source instruction does not convert to or from floats");
    REQUIRE(dst->hstride <= 2 &&
                dst->subreg % (caps->core < XE_HPG ? 8 : caps->reg_bytes / 32) == 0,
            "a three-source destination has no encoding for this stride or offset");
    REQUIRE(caps->has_swsb || (src[0].file != GEN_ARF && src[2].file != GEN_ARF),
            "of three sources only src1 can be the accumulator");
    for (unsigned i = 0; i < 3 && !gen_is_macro(inst); i++) {
        unsigned vstride = src[i].vstride, hstride = src[i].hstride;
        bool has_code = i == 2 ? gen_stride(&src[i], 32) <= 4
                               : (vstride == 0 || vstride == (caps->has_swsb ? 1 : 2) ||
                                  vstride == 4 || vstride == 8) &&
                                     (hstride ? vstride == src[i].width * hstride
                                              : src[i].width == MAX(vstride, 1));
        REQUIRE(has_code || src[i].file == GEN_IMM, "a three-source region has no encoding");
    }
    return NULL;
}

static const char *check_math(const Facts *f)
{
    const GenCaps *caps = f->caps;
    const GenInst *inst = f->inst;
    unsigned function = inst->function;
    bool is_division = function >= GEN_MATH_IDIV && function <= GEN_MATH_IREM;
    bool exists = function >= GEN_MATH_INVM   ? caps->has_ieee_macros && function <= GEN_MATH_RSQRTM
                  : is_division               ? caps->has_int_divide
                  : function >= GEN_MATH_FDIV ? caps->has_float_divide
                                              : function && function <= GEN_MATH_COS;
    REQUIRE(exists, "this hardware has no such math function");
    REQUIRE(!inst->condition, "math has no condition");
    uint32_t allowed = is_division          ? 1 << GEN_D | 1 << GEN_UD
                       : gen_is_macro(inst) ? 1 << GEN_F | 1 << GEN_DF
                                            : GEN_TYPES_MIXED_FLOAT;
    REQUIRE(!(f->types & ~allowed) && (!is_division || is_pow2(f->src_types)),
            "this math function has no such types");
    REQUIRE(inst->dst.file == GEN_GRF && !inst->dst.indirect, "math takes general registers");
    for (const GenOperand *src = inst->src; src < inst->src + f->num_srcs; src++) {
        REQUIRE(src->file == GEN_IMM ? caps->core >= GEN8 : src->file == GEN_GRF && !src->indirect,
                "math takes general registers");
        REQUIRE(!is_division || !(src->negate || src->abs),
                "an integer division takes no source modifiers");
    }
    return NULL;
}

static const char *check_multiply(const Facts *f)
{
    const GenOperand *src = f->inst->src;
    if (f->src_types & GEN_TYPES_FLOAT)
        return NULL;
    REQUIRE(!(f->src_types & GEN_TYPES_INT64), "64-bit integers cannot be multiplied");
    if (gen_is_integer_dword(src[1].type)) {
        REQUIRE(gen_is_integer_dword(src[0].type),
                "a dword times a narrower integer has the dword in src0");
        /* Gen7 reads the low word of src1, and mach does the rest. */
        REQUIRE(f->caps->has_dword_mul || f->caps->core < GEN8 || f->types & GEN_TYPES_INT64,
                "this hardware multiplies a dword only by a word");
    } else if (gen_is_integer_dword(src[0].type) && f->caps->has_swsb) {
        REQUIRE(!src[1].negate && !src[1].abs,
                "the word that multiplies a dword takes no modifier");
    }
    return NULL;
}

static const char *check_operation(const Facts *f)
{
    const GenInst *inst = f->inst;
    switch (inst->op) {
    case GEN_MATH: return check_math(f);
    case GEN_MUL: return check_multiply(f);
    case GEN_CMP:
    case GEN_CMPN:
        REQUIRE(inst->condition, "a compare needs a condition");
        if (f->caps->core < GEN8 && inst->dst.file == GEN_ARF)
            REQUIRE(gen_is_null(&inst->dst) && inst->options & GEN_OPT_SWITCH,
                    "a compare writes a general register, or null with Switch");
        break;
    case GEN_SEL:
        REQUIRE(!inst->condition != !inst->predicate, "sel has either a predicate or a condition");
        break;
    case GEN_CSEL:
        REQUIRE(inst->condition && !inst->predicate, "csel has a condition and no predicate");
        break;
    case GEN_ADDC:
    case GEN_SUBB:
        REQUIRE(inst->dst.type == GEN_UD && inst->src[0].type == GEN_UD,
                "addc and subb are for :ud");
        break;
    case GEN_BFN:
        REQUIRE(memchr(bfn_conditions, inst->condition, sizeof bfn_conditions),
                "there is no such condition");
        break;
    case GEN_ROL:
    case GEN_ROR:
        REQUIRE(!(f->types & GEN_TYPES_64) || f->caps->has_native_simd32,
                "this operation has no 64-bit form");
        break;
    case GEN_LZD:
    case GEN_FBH:
    case GEN_FBL:
    case GEN_CBIT:
    case GEN_BFREV:
    case GEN_AVG:
    case GEN_MACH:
    case GEN_ADD3: REQUIRE(!(f->types & GEN_TYPES_64), "this operation has no 64-bit form"); break;
    case GEN_FRC:
    case GEN_RNDD:
    case GEN_RNDE:
    case GEN_RNDU:
    case GEN_RNDZ:
        REQUIRE(!(f->src_types & GEN_TYPES_64), "this operation has no 64-bit form");
        break;
    }
    return NULL;
}

static const char *check_synchronisation(const GenCaps *caps, const GenInst *inst)
{
    const GenOperand *src = &inst->src[0];
    REQUIRE(inst->op != GEN_WAIT || (src->file == GEN_ARF && src->reg == GEN_ARF_NOTIFY),
            "wait takes the notification register");
    if (src->file != GEN_IMM)
        return check_location(caps, src, gen_src_end(src, 1));
    REQUIRE(src->type == GEN_UD, "sync's immediate is :ud");
    return NULL;
}

const char *gen_check(const GenCaps *caps, const GenInst *inst)
{
    APPLY(check_controls(caps, inst));
    if (gen_has_trait(inst, GEN_TRAIT_SEND))
        return check_send(caps, inst);
    if (gen_has_trait(inst, GEN_TRAIT_BRANCH))
        return check_branch(caps, inst);
    if (gen_has_trait(inst, GEN_TRAIT_NO_DST))
        return check_synchronisation(caps, inst);

    Facts facts = {caps, inst, gen_num_srcs(caps, inst)}, *f = &facts;
    f->src_types =
        gen_src_types(inst, inst->op == GEN_MOVI || inst->op == GEN_SMOV ? 1 : f->num_srcs);
    f->types = f->src_types | 1u << inst->dst.type;
    REQUIRE(!(inst->channel & (gen_channel_unit(caps, f->types) - 1)),
            "only 64-bit types can start at a nibble of the mask");
    APPLY(check_types(f));
    APPLY(gen_check_size(caps, inst, f->num_srcs));
    APPLY(check_dst(f));
    for (unsigned i = 0; i < f->num_srcs; i++)
        APPLY(check_src(f, i));
    if (f->num_srcs == 3)
        APPLY(check_ternary(f));
    return check_operation(f);
}
