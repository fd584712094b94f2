/* The geometry of operands, and the rules about it that the checker and the legaliser share. */
#pragma once

#include "isa/gen/inst.h"

enum { GEN_NOT_LINEAR = 0x100 };

static inline bool gen_is_scalar(const GenOperand *src)
{
    return !src->vstride && (!src->hstride || src->width == 1);
}

static inline bool gen_is_acc(const GenOperand *operand)
{
    return operand->file == GEN_ARF && (operand->reg & 0xf0) == GEN_ARF_ACC;
}

static inline bool gen_is_integer_dword(GenType type)
{
    return type == GEN_D || type == GEN_UD;
}

/* Bytes from the first lane of a source to another. */
static inline unsigned gen_lane_offset(const GenOperand *src, unsigned lane)
{
    unsigned row = lane >> log2_u64(src->width | 1), column = lane & (src->width - 1u);
    return (row * src->vstride + column * src->hstride) << (src->type & 3);
}

static inline unsigned gen_dst_step(const GenOperand *dst)
{
    return (unsigned)dst->hstride << (dst->type & 3);
}

/* Bytes from the start of the operand's first register to the end of its last element. An indirect
 * address is taken to be the start of a register. */
static inline unsigned gen_src_end(const GenOperand *src, unsigned lanes)
{
    return (src->indirect ? 0 : src->subreg) + gen_lane_offset(src, lanes - 1) +
           gen_type_bytes(src->type);
}

static inline unsigned gen_dst_end(const GenOperand *dst, unsigned lanes)
{
    return (dst->indirect ? 0 : dst->subreg) + gen_dst_step(dst) * (lanes - 1) +
           gen_type_bytes(dst->type);
}

/* The elements from each lane of a source to the next, or GEN_NOT_LINEAR. */
static inline unsigned gen_stride(const GenOperand *src, unsigned lanes)
{
    if (src->vstride == GEN_VSTRIDE_PER_ROW)
        return GEN_NOT_LINEAR;
    if (src->width <= 1)
        return lanes > 1 ? src->vstride : 0;
    if (src->width >= lanes || src->vstride == src->width * src->hstride)
        return lanes > 1 ? src->hstride : 0;
    return GEN_NOT_LINEAR;
}

/* A bit for each GenType. */
static inline uint32_t gen_src_types(const GenInst *inst, unsigned num_srcs)
{
    uint32_t types = 0;
    for (unsigned i = 0; i < num_srcs; i++)
        types |= 1u << inst->src[i].type;
    return types;
}

enum {
    GEN_TYPES_8 = 1 << GEN_UB | 1 << GEN_B,
    GEN_TYPES_32 = 1 << GEN_UD | 1 << GEN_D | 1 << GEN_F | 1 << GEN_VF,
    GEN_TYPES_INT64 = 1 << GEN_UQ | 1 << GEN_Q,
    GEN_TYPES_64 = GEN_TYPES_INT64 | 1 << GEN_DF,
    GEN_TYPES_FLOAT = 1 << GEN_HF | 1 << GEN_F | 1 << GEN_DF | 1 << GEN_VF,
    GEN_TYPES_MIXED_FLOAT = 1 << GEN_HF | 1 << GEN_F,
};

/* A mov that copies bits. */
static inline bool gen_is_raw_move(const GenInst *inst)
{
    const GenOperand *src = &inst->src[0];
    return inst->op == GEN_MOV && !inst->saturate && !src->negate && !src->abs &&
           (src->type | GEN_TYPE_SIGNED) == (inst->dst.type | GEN_TYPE_SIGNED);
}

/* Whether GenInst.channel picks bits of the execution mask or of a flag. */
static inline bool gen_depends_on_channel(const GenInst *inst)
{
    return !inst->no_mask || inst->predicate || gen_sets_flag(inst);
}

/* The unit of GenInst.channel for an instruction with operands of these types. */
static inline unsigned gen_channel_unit(const GenCaps *caps, uint32_t types)
{
    return caps->has_native_simd32 || (caps->core == GEN7 && !(types & GEN_TYPES_64)) ? 8 : 4;
}

/* Whether a source is where the floating-point and 64-bit pipes of has_aligned_regions cannot take
 * it from. `types` has those of all the operands. */
static inline bool gen_is_misaligned(const GenInst *inst, const GenOperand *src, uint32_t types)
{
    const GenOperand *dst = &inst->dst;
    if (!(gen_type_is_float(dst->type) || types & GEN_TYPES_64) || src->file == GEN_IMM ||
        src->indirect)
        return false;
    unsigned stride = gen_stride(src, inst->exec_size);
    if (!stride || gen_is_null(dst) || dst->indirect)
        return stride == GEN_NOT_LINEAR;
    /* Halves that meet floats may be packed. */
    if (types == GEN_TYPES_MIXED_FLOAT && stride == 1 && dst->hstride == 1 &&
        src->type != dst->type)
        return (src->subreg | dst->subreg) % 16;
    return stride << (src->type & 3) != gen_dst_step(dst) || src->subreg != dst->subreg;
}

/* With 64-byte registers, narrow integers can be packed closer only if each lane keeps its place
 * among the lanes that fit a register. */
static inline bool gen_packs_out_of_place(const GenInst *inst, const GenOperand *src)
{
    const GenOperand *dst = &inst->dst;
    unsigned from = gen_stride(src, inst->exec_size) << (src->type & 3), to = gen_dst_step(dst);
    if (dst->file != GEN_GRF || dst->indirect || src->indirect || to >= 4 || from <= to || from > 8)
        return false;
    return dst->subreg / to % (64 / from) != src->subreg / from;
}

/* The rules that an instruction of fewer lanes may satisfy. For all but sends and branches. */
const char *gen_check_size(const GenCaps *caps, const GenInst *inst, unsigned num_srcs);
