/* The hardware's limits on how many lanes an instruction has and how far its operands reach. The
 * checker reports them and the legaliser halves until they hold. Sources: "Register Region
 * Restrictions" in Intel's manuals, as Mesa's brw_eu_validate.c and IGC's HWConformity.cpp read it.
 */
#include "isa/gen/region.h"

/* 32 lanes that are 8 bytes apart may take four registers. */
static bool may_span_four(const GenCaps *caps, const GenInst *inst, unsigned step, unsigned end)
{
    return caps->has_native_simd32 && inst->exec_size == 32 && step == 8 &&
           end <= 4u * caps->reg_bytes;
}

static bool has_row_across_registers(const GenCaps *caps, const GenOperand *src, unsigned lanes)
{
    unsigned bytes = gen_type_bytes(src->type), step = src->vstride * bytes;
    unsigned last = (src->width - 1u) * src->hstride * bytes + bytes - 1;
    if (last < step && !(src->subreg & (step - 1)) && step <= caps->reg_bytes)
        return false;
    for (unsigned lane = 0, start = src->subreg; lane < lanes; lane += src->width, start += step)
        if ((start ^ (start + last)) >= caps->reg_bytes)
            return true;
    return false;
}

static const char *check_src_reach(const GenCaps *caps, const GenInst *inst, const GenOperand *src,
                                   bool is_ternary)
{
    unsigned lanes = inst->exec_size;
    if (UNLIKELY(src->vstride == GEN_VSTRIDE_PER_ROW)) {
        unsigned rows = lanes / MAX(src->width, 1u);
        return src->subreg + rows > (caps->core < GEN8 ? 8 : 16)
                   ? "a region needs more address registers than there are"
                   : NULL;
    }
    if (src->vstride & (src->vstride - 1) || src->vstride > 32 || src->hstride == 3 ||
        src->hstride > 4)
        return "a source's stride has no encoding";
    unsigned end = gen_src_end(src, lanes);
    if (end > 2u * caps->reg_bytes &&
        !may_span_four(caps, inst, gen_stride(src, lanes) << (src->type & 3), end))
        return "a source spans more than two registers";
    if (src->width > 1 && !src->indirect && !is_ternary && end > caps->reg_bytes &&
        has_row_across_registers(caps, src, lanes))
        return "a row of a region crosses from one register to the next";
    return NULL;
}

/* How many lanes of the destination start before this byte. */
static unsigned dst_lanes_before(const GenInst *inst, unsigned byte)
{
    unsigned step = gen_dst_step(&inst->dst);
    return byte <= inst->dst.subreg
               ? 0
               : MIN((byte - inst->dst.subreg + step - 1) / step, inst->exec_size);
}

static bool is_split_unevenly(const GenInst *inst, unsigned byte)
{
    unsigned before = dst_lanes_before(inst, byte);
    return before && before != inst->exec_size && 2 * before != inst->exec_size;
}

/* Gen7 runs an instruction that writes two registers as two halves, a register apart. */
static const char *check_gen7_halves(const GenInst *inst, const GenOperand *src, unsigned num_srcs)
{
    unsigned lanes = inst->exec_size, second = src->subreg + gen_lane_offset(src, lanes / 2);
    if (gen_src_end(src, lanes) <= 32) {
        bool widens_words = gen_type_bytes(src->type) == 2 && gen_stride(src, lanes) == 1 &&
                            gen_type_bytes(inst->dst.type) == 4 && inst->dst.hstride == 1;
        return widens_words ? NULL : "a source in one register feeds a destination in two";
    }
    if (gen_src_end(src, lanes / 2) > 32 || second < 32 ||
        (num_srcs > 1 && second != src->subreg + 32u))
        return "each register of the destination must come from the same place in one of the "
               "source";
    return NULL;
}

/* The rules of Gen7 and Gen8 about how the lanes fall over registers. */
static const char *check_old_spans(const GenCaps *caps, const GenInst *inst, unsigned num_srcs)
{
    bool writes_two = gen_dst_end(&inst->dst, inst->exec_size) > 32;
    for (const GenOperand *src = inst->src; src < inst->src + num_srcs; src++) {
        if (src->file == GEN_IMM || src->indirect || gen_is_scalar(src))
            continue;
        if (!writes_two && gen_src_end(src, inst->exec_size) > 32 && is_split_unevenly(inst, 16))
            return "from a source in two registers, the writes must be even over the halves of one";
        const char *rule =
            writes_two && caps->core < GEN8 ? check_gen7_halves(inst, src, num_srcs) : NULL;
        if (rule)
            return rule;
    }
    return NULL;
}

static const char *check_gen7_lanes(const GenCaps *caps, const GenInst *inst, uint32_t types,
                                    unsigned num_srcs)
{
    unsigned lanes = inst->exec_size;
    if (lanes == 32 && (!inst->no_mask || inst->condition))
        return "32 lanes can have no execution mask and no condition";
    if (!inst->no_mask && !gen_is_null(&inst->dst) && gen_dst_end(&inst->dst, lanes) > 32 &&
        lanes != (types & GEN_TYPES_64 ? 8 : 16))
        return "the second register of the destination would take the wrong channels";
    if (lanes <= 8)
        return NULL;
    if (caps->core == GEN75)
        return inst->op == GEN_BFI1 || inst->op == GEN_BFI2 ? "bfi1 and bfi2 have at most 8 lanes"
                                                            : NULL;
    if (num_srcs == 3)
        return "a three-source instruction has at most 8 lanes";
    if (inst->op == GEN_CMP && types & GEN_TYPES_32 && !gen_is_null(&inst->dst))
        return "a compare of dwords into a register has at most 8 lanes";
    return NULL;
}

static const char *check_lanes(const GenCaps *caps, const GenInst *inst, unsigned num_srcs)
{
    unsigned lanes = inst->exec_size, dwords = caps->reg_bytes / 4u;
    uint32_t types = gen_src_types(inst, num_srcs) | 1u << inst->dst.type;
    if (num_srcs == 3 && lanes == 2 && !caps->has_align1_ternary && !(types & GEN_TYPES_64))
        return "an Align16 instruction cannot have two lanes of dwords";
    if (UNLIKELY(caps->core < GEN8)) {
        const char *rule = check_gen7_lanes(caps, inst, types, num_srcs);
        if (rule)
            return rule;
    }
    if (lanes <= dwords)
        return NULL;
    switch (inst->op) {
    case GEN_MACH:
    case GEN_MACL:
    case GEN_ADDC:
    case GEN_SUBB: return "the accumulator holds one register of integer dwords";
    case GEN_MATH:
        if (inst->function >= GEN_MATH_IDIV && inst->function <= GEN_MATH_IREM)
            return "an integer division has at most 8 lanes";
        if (lanes > 2 * dwords || (types & 1 << GEN_HF && !caps->has_swsb))
            return "math has too many lanes for its type";
        break;
    }
    if (!caps->has_swsb && gen_is_acc(&inst->dst) && gen_is_integer_dword(inst->dst.type))
        return "the accumulator holds one register of integer dwords";
    if (num_srcs == 3 && lanes > 2 * dwords && (inst->condition || !caps->has_align1_ternary))
        return "a three-source instruction of 32 lanes needs Align1 and no condition";
    bool is_mixed = (types & GEN_TYPES_MIXED_FLOAT) == GEN_TYPES_MIXED_FLOAT && inst->op != GEN_MOV;
    if (is_mixed && (inst->dst.type == GEN_F || inst->dst.hstride == 1))
        return "mixing :f and :hf is limited to one register of floats";
    return NULL;
}

const char *gen_check_size(const GenCaps *caps, const GenInst *inst, unsigned num_srcs)
{
    const GenOperand *dst = &inst->dst;
    const char *rule;
    bool writes = !gen_is_null(dst);
    unsigned end = gen_dst_end(dst, inst->exec_size);
    if (writes && end > 2u * caps->reg_bytes && !may_span_four(caps, inst, gen_dst_step(dst), end))
        return "the destination spans more than two registers";
    if (dst->hstride == 3 || dst->hstride > 4)
        return "the destination's stride has no encoding";
    for (const GenOperand *src = inst->src; src < inst->src + num_srcs; src++)
        if (src->file != GEN_IMM && (src->vstride | src->hstride) &&
            (rule = check_src_reach(caps, inst, src, num_srcs == 3)))
            return rule;
    if (UNLIKELY(caps->core <= GEN8 || inst->op == GEN_MATH) && writes && !dst->indirect &&
        dst->hstride) {
        if (is_split_unevenly(inst, caps->reg_bytes) && end <= 2u * caps->reg_bytes)
            return "the writes must be even over the destination's two registers";
        if (caps->core <= GEN8 && (rule = check_old_spans(caps, inst, num_srcs)))
            return rule;
    }
    return check_lanes(caps, inst, num_srcs);
}
