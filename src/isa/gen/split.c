/* The legaliser; split.h says what it promises.
 *
 * It works on a group, which is one instruction or a pair joined by the accumulator. `cut` halves
 * the group until every piece is legal. If the pieces could overwrite each other's sources, they
 * are put in a safe order, or else the sources are copied away and the group is cut again. */
#include "isa/gen/split.h"

#include "isa/gen/region.h"

typedef struct Splitter {
    const GenCaps *caps;
    GenInst *pieces;
    unsigned num_pieces;
    unsigned temporary;     /* the next free register */
    bool one_register_each; /* no piece may write two registers */
    bool failed;

    /* Of the group that was cut last. */
    unsigned first_piece;
    uint8_t piece_of[32]; /* for each lane, counted in groups from the first */
    uint32_t *readers_of; /* if wanted: for each of those, the set that reads what it writes */
    bool is_tangled;      /* an indirect operand may be anywhere */
} Splitter;

typedef struct Group {
    const GenInst *insts;
    unsigned count;
} Group;

/* Moves an operand on by some bytes. */
static void advance(const GenCaps *caps, GenOperand *operand, unsigned bytes)
{
    if (operand->indirect) {
        operand->offset += bytes;
        return;
    }
    bytes += operand->subreg;
    operand->reg += (uint8_t)(bytes >> log2_u64(caps->reg_bytes));
    operand->subreg = (uint8_t)(bytes & (caps->reg_bytes - 1u));
}

static void set_region(GenOperand *src, unsigned vstride, unsigned width, unsigned hstride)
{
    src->vstride = (uint8_t)vstride;
    src->width = (uint8_t)width;
    src->hstride = (uint8_t)hstride;
}

/* Of the regions with this stride, picks one that is legal and, if possible, has a compact form. */
static void choose_region(const GenCaps *caps, GenOperand *src, unsigned lanes, bool is_ternary)
{
    unsigned stride = gen_stride(src, lanes);
    if (stride == GEN_NOT_LINEAR) {
        src->width = (uint8_t)MIN(src->width, lanes);
        return;
    }
    set_region(src, stride, 1, 0);
    if (is_ternary) {
        if (stride && stride <= 4 && (stride > 1 || !caps->has_swsb))
            set_region(src, 8, 8 / stride, stride);
    } else if (stride == 1 && lanes >= 4 && !caps->has_aligned_regions && !src->indirect) {
        unsigned bytes = gen_type_bytes(src->type), width = lanes < 8 || bytes == 8 ? 4 : 8;
        if (!(src->subreg & (width * bytes - 1)))
            set_region(src, width, width, 1);
    }
}

/* The lanes of `whole` from `first` on. Within a pair, each piece has the accumulator to itself. */
static void slice(const GenCaps *caps, const GenInst *whole, unsigned first, unsigned lanes,
                  bool is_paired, GenInst *piece)
{
    unsigned num_srcs = gen_num_srcs(caps, whole);
    GenOperand *dst = &piece->dst;
    *piece = *whole;
    piece->exec_size = (uint8_t)lanes;
    if (first && gen_depends_on_channel(whole))
        piece->channel += (uint8_t)first;
    if (gen_is_null(dst)) {
        if (!dst->hstride)
            *dst = gen_dst(GEN_ARF, GEN_ARF_NULL, 0, whole->src[0].type | !(whole->src[0].type & 3),
                           1);
        if (caps->core < GEN8 && (piece->op == GEN_CMP || piece->op == GEN_CMPN))
            piece->options |= GEN_OPT_SWITCH;
    } else if (first && !(is_paired && gen_is_acc(dst))) {
        advance(caps, dst, first * gen_dst_step(dst));
    }
    if (lanes == 1 && dst->hstride > 2 && gen_dst_step(dst) > 8)
        dst->hstride = 1;
    for (GenOperand *src = piece->src; src < piece->src + num_srcs; src++) {
        if (src->file == GEN_IMM)
            continue;
        if (first && src->vstride == GEN_VSTRIDE_PER_ROW) {
            src->subreg += (uint8_t)(first / src->width);
            advance(caps, src, gen_lane_offset(src, first % src->width));
        } else if (first && !(is_paired && gen_is_acc(src))) {
            advance(caps, src, gen_lane_offset(src, first));
        }
        choose_region(caps, src, lanes, num_srcs == 3);
    }
}

/* Where IGC splits although the hardware does not ask for it. Its choices are the ones that have
 * run on real parts. */
static bool is_better_split(const Splitter *s, const GenInst *inst, unsigned num_srcs)
{
    const GenCaps *caps = s->caps;
    const GenOperand *dst = &inst->dst;
    unsigned lanes = inst->exec_size, dst_end = gen_dst_end(dst, lanes),
             two_regs = 2u * caps->reg_bytes;
    if (s->one_register_each && dst->file == GEN_GRF && dst_end > caps->reg_bytes)
        return true;
    if (lanes <= 8)
        return false;
    if (inst->op == GEN_CMP && !caps->has_native_simd32) {
        uint32_t types = gen_src_types(inst, 2);
        if (types & GEN_TYPES_64 || (types & GEN_TYPES_32 && (caps->core < GEN8 || lanes == 32)))
            return true;
    }
    if (!caps->has_native_simd32 || lanes < 32)
        return dst_end > two_regs;

    /* Four registers are only for packed 64-bit operands, and a narrower source cancels that for
     * an integer destination. */
    if (dst_end > two_regs && (gen_type_bytes(dst->type) < 8 || dst->hstride > 1 || dst->indirect))
        return true;
    for (const GenOperand *src = inst->src; src < inst->src + num_srcs; src++) {
        if (src->file == GEN_IMM || gen_is_scalar(src) ||
            (gen_type_bytes(src->type) == 8 && !src->indirect))
            continue;
        if (gen_src_end(src, lanes) > two_regs || (dst_end > two_regs && dst->type != GEN_DF))
            return true;
    }
    return false;
}

static bool can_halve(const GenCaps *caps, const GenInst *inst, unsigned lanes)
{
    uint32_t types = gen_src_types(inst, gen_num_srcs(caps, inst)) | 1u << inst->dst.type;
    if (lanes == 1 || inst->predicate >= GEN_PRED_ANY || gen_is_macro(inst) || types >> GEN_UV)
        return false;
    return !gen_depends_on_channel(inst) || lanes / 2 >= gen_channel_unit(caps, types);
}

static void cut(Splitter *s, Group group, unsigned first, unsigned lanes)
{
    const GenCaps *caps = s->caps;
    if (s->num_pieces + group.count > GEN_MAX_PIECES) {
        s->failed = true;
        return;
    }
    bool is_legal = true, is_better_halved = false;
    for (unsigned i = 0; i < group.count; i++) {
        GenInst *piece = &s->pieces[s->num_pieces + i];
        unsigned num_srcs = gen_num_srcs(caps, &group.insts[i]);
        slice(caps, &group.insts[i], first, lanes, group.count > 1, piece);
        is_legal &= !gen_check_size(caps, piece, num_srcs);
        is_better_halved |= is_better_split(s, piece, num_srcs);
    }
    if (is_legal && !is_better_halved) {
        memset(s->piece_of + first, (int)((s->num_pieces - s->first_piece) >> (group.count - 1)),
               lanes);
        s->num_pieces += group.count;
    } else if (can_halve(caps, group.insts, lanes) &&
               can_halve(caps, &group.insts[group.count - 1], lanes)) {
        cut(s, group, first, lanes / 2);
        cut(s, group, first + lanes / 2, lanes / 2);
    } else {
        s->failed = true;
    }
}

static void cut_all(Splitter *s, Group group)
{
    s->first_piece = s->num_pieces;
    cut(s, group, 0, group.insts->exec_size);
}

static unsigned start_of(const GenCaps *caps, const GenOperand *operand)
{
    return operand->reg * caps->reg_bytes + operand->subreg;
}

/* When a lane is computed: the hardware takes a piece's destination one register at a time. */
static unsigned turn_of(const Splitter *s, const GenOperand *dst, unsigned lane)
{
    return s->piece_of[lane] << 8 | (dst->subreg + lane * gen_dst_step(dst)) / s->caps->reg_bytes;
}

/* Whether, with the pieces in order, some byte of the source is written before it is read. */
static bool overwrites(Splitter *s, const GenOperand *dst, const GenOperand *src, unsigned lanes)
{
    if (src->file != GEN_GRF || dst->file != GEN_GRF)
        return false;
    if (src->indirect || dst->indirect) {
        s->is_tangled = true;
        return s->piece_of[lanes - 1];
    }
    unsigned from = start_of(s->caps, src), to = start_of(s->caps, dst), step = gen_dst_step(dst);
    unsigned written = gen_dst_end(dst, lanes) - dst->subreg;
    if (from >= to + written || to >= from + gen_src_end(src, lanes) - src->subreg)
        return false;
    if (from == to && gen_stride(src, lanes) << (src->type & 3) == step)
        return false;

    bool is_overwritten = false;
    for (unsigned reader = 0; reader < lanes; reader++) {
        for (unsigned i = 0; i < gen_type_bytes(src->type); i++) {
            unsigned byte = from + gen_lane_offset(src, reader) + i - to;
            if (byte >= written || byte % step >= gen_type_bytes(dst->type))
                continue;
            if (s->readers_of)
                s->readers_of[s->piece_of[byte / step]] |= 1u << s->piece_of[reader];
            is_overwritten |= turn_of(s, dst, byte / step) < turn_of(s, dst, reader);
        }
    }
    return is_overwritten;
}

static bool group_overwrites(Splitter *s, Group group, const GenOperand *src)
{
    bool is_overwritten = false;
    for (const GenInst *inst = group.insts; inst < group.insts + group.count; inst++)
        is_overwritten |= overwrites(s, &inst->dst, src, inst->exec_size);
    return is_overwritten;
}

static bool overwrites_any_source(Splitter *s, Group group)
{
    bool is_overwritten = false;
    for (const GenInst *inst = group.insts; inst < group.insts + group.count; inst++)
        for (unsigned i = 0; i < gen_num_srcs(s->caps, inst); i++)
            is_overwritten |= group_overwrites(s, group, &inst->src[i]);
    return is_overwritten;
}

/* Puts each piece after all that read what it writes, if there is such an order. */
static bool reorder(Splitter *s, Group group)
{
    uint32_t readers_of[32] = {0};
    s->readers_of = readers_of;
    overwrites_any_source(s, group);
    s->readers_of = NULL;
    GenInst *pieces = s->pieces + s->first_piece, ordered[GEN_MAX_PIECES];
    unsigned count = s->num_pieces - s->first_piece, size = group.count;
    uint32_t waiting = (uint32_t)low_mask(count / size);
    for (unsigned placed = 0; waiting; placed += size) {
        unsigned i = 0;
        while (i < 32 && !(waiting >> i & 1 && !(readers_of[i] & waiting & ~(1u << i))))
            i++;
        if (i == 32 || s->is_tangled)
            return false;
        memcpy(ordered + placed, pieces + i * size, size * sizeof *pieces);
        waiting &= ~(1u << i);
    }
    memcpy(pieces, ordered, count * sizeof *pieces);
    return true;
}

static unsigned take_temporary(Splitter *s, unsigned bytes)
{
    unsigned reg = s->temporary;
    s->failed |= reg == GEN_NO_TEMPORARY;
    s->temporary += (bytes + s->caps->reg_bytes - 1) / s->caps->reg_bytes;
    return reg;
}

static void legalise(Splitter *s, Group group);

/* A move of 64-bit values as two of dwords, which may go anywhere and need no 64-bit type. */
static void move_dwords(Splitter *s, const GenInst *whole)
{
    GenInst move = *whole;
    GenOperand *src = &move.src[0];
    move.dst.type = src->type = GEN_UD;
    move.dst.hstride *= 2;
    set_region(src, src->vstride == GEN_VSTRIDE_PER_ROW ? src->vstride : 2u * src->vstride,
               src->width, 2u * src->hstride);
    if (src->file == GEN_IMM)
        *src = gen_imm(GEN_UD, whole->src[0].imm);
    legalise(s, (Group){&move, 1});
    advance(s->caps, &move.dst, 4);
    if (src->file == GEN_IMM)
        *src = gen_imm(GEN_UD, whole->src[0].imm >> 32);
    else
        advance(s->caps, src, 4);
    legalise(s, (Group){&move, 1});
}

/* Copies a source to the temporary, and makes the instruction read it there. */
static void copy_source(Splitter *s, const GenInst *inst, GenOperand *src)
{
    const GenCaps *caps = s->caps;
    GenType bits = src->type & 3;
    bool is_scalar = gen_is_scalar(src);
    bool follows_dst = caps->has_aligned_regions && !is_scalar && !inst->dst.indirect &&
                       gen_dst_step(&inst->dst) >= gen_type_bytes(bits) &&
                       gen_dst_step(&inst->dst) <= 4 * gen_type_bytes(bits);
    GenInst move = {.op = GEN_MOV,
                    .exec_size = is_scalar ? 1 : inst->exec_size,
                    .no_mask = is_scalar || inst->no_mask,
                    .channel = is_scalar ? 0 : inst->channel,
                    .src[0] = *src};
    move.dst = gen_dst(GEN_GRF, 0, follows_dst ? inst->dst.subreg & -gen_type_bytes(bits) : 0, bits,
                       follows_dst ? gen_dst_step(&inst->dst) >> bits : 1);
    move.dst.reg = (uint8_t)take_temporary(s, gen_dst_end(&move.dst, move.exec_size));
    move.src[0].type = (uint8_t)bits;
    move.src[0].negate = move.src[0].abs = false;
    if (s->failed)
        return;

    /* Nothing else is in the temporary, so the mask may go if the copy needs finer pieces. */
    Splitter inner = {caps, s->pieces, s->num_pieces};
    for (unsigned attempt = 0; attempt < 2; attempt++, move.no_mask = true) {
        inner = (Splitter){caps, s->pieces, s->num_pieces};
        if (bits == GEN_UQ && (!caps->has_int64 || caps->has_aligned_regions))
            move_dwords(&inner, &move);
        else
            cut_all(&inner, (Group){&move, 1});
        if (!inner.failed)
            break;
    }
    s->num_pieces = inner.num_pieces;
    s->failed = inner.failed;

    GenOperand copy = gen_src(GEN_GRF, move.dst.reg, move.dst.subreg, src->type,
                              is_scalar ? 0 : move.dst.hstride);
    copy.negate = src->negate;
    copy.abs = src->abs;
    *src = copy;
}

/* Cuts the group again, so that its overlaps do no harm. */
static void resolve_overlap(Splitter *s, Group group)
{
    Splitter plain = *s;
    s->num_pieces = s->first_piece;
    s->one_register_each = true;
    cut_all(s, group);
    s->one_register_each = false;
    if (!s->failed && reorder(s, group))
        return;

    s->failed = false;
    s->num_pieces = s->first_piece;
    GenInst insts[2];
    memcpy(insts, group.insts, group.count * sizeof *insts);
    for (GenInst *inst = insts; inst < insts + group.count; inst++)
        for (GenOperand *src = inst->src; src < inst->src + gen_num_srcs(s->caps, inst); src++)
            if (group_overwrites(&plain, group, src))
                copy_source(s, inst, src);
    cut_all(s, (Group){insts, group.count});
}

static void legalise(Splitter *s, Group group)
{
    cut_all(s, group);
    bool is_one_step = s->num_pieces == s->first_piece + 1 &&
                       gen_dst_end(&group.insts->dst, group.insts->exec_size) <= s->caps->reg_bytes;
    if (!s->failed && !is_one_step && overwrites_any_source(s, group))
        resolve_overlap(s, group);
}

/* A bit for each source that has_aligned_regions forbids. */
static unsigned misaligned_sources(const GenCaps *caps, const GenInst *inst)
{
    unsigned num_srcs = gen_num_srcs(caps, inst), misaligned = 0;
    uint32_t types = gen_src_types(inst, num_srcs) | 1u << inst->dst.type;
    for (unsigned i = 0; i < num_srcs; i++)
        misaligned |= (unsigned)gen_is_misaligned(inst, &inst->src[i], types) << i;
    return misaligned;
}

/* Such a move can be made with other types. */
static bool only_copies(const GenInst *inst)
{
    return gen_is_raw_move(inst) && !inst->condition && inst->dst.file == GEN_GRF &&
           inst->src[0].file != GEN_ARF;
}

unsigned gen_realignment_regs(const GenCaps *caps, const GenInst *inst)
{
    if (!caps->has_aligned_regions || only_copies(inst))
        return 0;
    unsigned regs =
        (gen_dst_end(&inst->dst, inst->exec_size) + caps->reg_bytes - 1) / caps->reg_bytes;
    return regs * (unsigned)__builtin_popcount(misaligned_sources(caps, inst));
}

/* Handles an instruction that has a misaligned source. */
static bool realign(Splitter *s, const GenInst *inst)
{
    unsigned misaligned = misaligned_sources(s->caps, inst);
    if (LIKELY(!misaligned))
        return false;

    GenInst fixed = *inst;
    if (!only_copies(inst)) {
        for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
            if (misaligned >> i & 1)
                copy_source(s, inst, &fixed.src[i]);
    } else if (gen_type_bytes(inst->dst.type) == 8) {
        move_dwords(s, inst);
        return true;
    } else {
        fixed.dst.type = fixed.src[0].type = inst->dst.type & 3;
    }
    legalise(s, (Group){&fixed, 1});
    return true;
}

unsigned gen_split(const GenCaps *caps, const GenInst *inst, unsigned temporary,
                   GenInst pieces[GEN_MAX_PIECES])
{
    if (gen_has_trait(inst, GEN_TRAIT_WHOLE | GEN_TRAIT_NO_DST)) {
        pieces[0] = *inst;
        return 1;
    }
    Splitter s = {caps, pieces, .temporary = temporary};
    if (gen_type_bytes(inst->dst.type) == 8 && !caps->has_int64 && inst->dst.type != GEN_DF &&
        only_copies(inst))
        move_dwords(&s, inst);
    else if (!caps->has_aligned_regions || !realign(&s, inst))
        legalise(&s, (Group){inst, 1});
    return s.failed ? 0 : s.num_pieces;
}

/* Ivy Bridge takes the accumulator of channels 8-15 from acc1, which holds no integers. Those
 * pieces run unmasked as channels 0-7 into the temporary, and a mov applies the mask. */
static void avoid_second_accumulator(Splitter *s)
{
    unsigned reg = GEN_NO_TEMPORARY;
    for (GenInst *piece = s->pieces + 1; piece < s->pieces + s->num_pieces; piece++) {
        if (piece->op != GEN_MACH || !(piece->channel & 8))
            continue;
        GenInst move = {.op = GEN_MOV,
                        .exec_size = piece->exec_size,
                        .channel = piece->channel,
                        .no_mask = piece->no_mask,
                        .predicate = piece->predicate,
                        .invert_predicate = piece->invert_predicate,
                        .flag = piece->flag,
                        .dst = piece->dst};
        for (GenInst *half = piece - 1; half <= piece; half++) {
            half->channel = half->predicate = 0;
            half->no_mask = true;
        }
        if (gen_is_null(&move.dst))
            continue;
        reg = reg ? reg : take_temporary(s, s->caps->reg_bytes);
        s->failed |= s->num_pieces == GEN_MAX_PIECES;
        if (s->failed)
            return;
        piece->dst = gen_dst(GEN_GRF, reg, 0, move.dst.type, 1);
        move.src[0] = gen_src(GEN_GRF, reg, 0, move.dst.type, 1);
        piece++;
        memmove(piece + 1, piece, (size_t)(s->pieces + s->num_pieces++ - piece) * sizeof *piece);
        slice(s->caps, &move, 0, move.exec_size, false, piece);
    }
}

unsigned gen_split_pair(const GenCaps *caps, const GenInst *first, const GenInst *second,
                        unsigned temporary, GenInst pieces[GEN_MAX_PIECES])
{
    Splitter s = {caps, pieces, .temporary = temporary};
    legalise(&s, (Group){(GenInst[]){*first, *second}, 2});
    if (caps->core == GEN7 && !s.failed)
        avoid_second_accumulator(&s);
    return s.failed ? 0 : s.num_pieces;
}
