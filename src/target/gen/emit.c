/* Appends templates and their machine instructions, and tracks the scopes that they stand in. */
#include "isa/gen/split.h"
#include "target/gen/select.h"

static Arg virtual_arg(Vreg vreg, GenType type, unsigned stride)
{
    return (Arg){
        .file = ARG_VIRTUAL, .vreg = vreg, .type = (uint8_t)type, .stride = (uint8_t)stride};
}

/* The parts of a varying value are consecutive virtual registers, tagged with their channel. */
Arg gen_new_reg(Selector *s, GenType type, bool varying)
{
    GenFunc *f = s->f;
    unsigned stride = MAX(gen_type_bytes(type), 4);
    uint16_t size = (uint16_t)(varying ? stride * f->part_lanes : stride);
    VregInfo info = {.size = size, .align = size, .file = FILE_GRF, .per_lane = varying};
    Vreg first = mach_new_vreg(&f->mach, info);
    for (unsigned part = 1; varying && part < f->num_parts; part++) {
        info.tag = (uint8_t)(part * f->part_lanes);
        mach_new_vreg(&f->mach, info);
    }
    return virtual_arg(first, type, varying ? stride : 0);
}

Arg gen_new_block(Selector *s, GenType type, unsigned size)
{
    uint16_t reg_bytes = s->f->caps->reg_bytes;
    VregInfo info = {
        .size = (uint16_t)align_up(size, reg_bytes), .align = reg_bytes, .file = FILE_GRF};
    return virtual_arg(mach_new_vreg(&s->f->mach, info), type, gen_type_bytes(type));
}

Arg gen_new_scalar_row(Selector *s, GenType type)
{
    return as_scalar(gen_new_block(s, type, s->f->caps->min_lanes * MAX(gen_type_bytes(type), 4)));
}

Arg gen_new_flag(Selector *s)
{
    uint16_t size = s->f->lanes > 16 ? 4 : 2;
    Vreg vreg =
        mach_new_vreg(&s->f->mach, (VregInfo){.size = size, .align = size, .file = FILE_FLAG});
    return (Arg){.file = ARG_FLAG, .vreg = vreg, .type = (uint8_t)unsigned_type(size)};
}

uint32_t gen_add_template(Selector *s, Template t)
{
    VEC_PUSH(s->arena, s->f->templates, t);
    return (s->f->templates.len - 1) << PART_BITS;
}

GenOperand gen_operand(Arg arg, bool is_dst)
{
    if (arg.file == ARG_UNSET)
        return (GenOperand){0};
    if (arg.file == ARG_IMMEDIATE)
        return gen_imm(arg.type, arg.imm);
    GenFile file = arg.file == ARG_ARF || arg.file == ARG_FLAG ? GEN_ARF : GEN_GRF;
    unsigned reg = arg.file == ARG_FLAG ? GEN_ARF_FLAG : arg.file == ARG_VIRTUAL ? 0 : arg.vreg;
    GenOperand operand =
        (is_dst ? gen_dst : gen_src)(file, reg, arg.offset, arg.type, arg.stride >> (arg.type & 3));
    operand.negate = arg.negate || arg.invert;
    operand.abs = arg.abs;
    return operand;
}

static bool is_virtual(const Arg *arg)
{
    return arg->file == ARG_VIRTUAL || arg->file == ARG_FLAG;
}

static MachOperand operand_for(const Arg *arg, unsigned part, Role role, unsigned flags)
{
    return (MachOperand){.vreg = arg->vreg + (arg->stride ? part : 0),
                         .flags = (uint8_t)flags,
                         .role = (uint8_t)role};
}

/* From Gen11 on, only the first source can be a region of bytes. */
static void widen_bytes(Selector *s, Arg *src)
{
    Arg bytes = *src;
    bytes.negate = bytes.abs = bytes.invert = false;
    Arg dwords = gen_emit_new(s, GEN_MOV, lane_type(bytes.type), bytes, (Arg){0});
    *src = (Arg){.file = dwords.file,
                 .vreg = dwords.vreg,
                 .type = bytes.type | GEN_UW,
                 .stride = dwords.stride,
                 .negate = src->negate,
                 .abs = src->abs,
                 .invert = src->invert};
}

MachRef gen_emit(Selector *s, Op op)
{
    GenFunc *f = s->f;
    bool in_parts = op.dst.stride && !op.lanes;
    if (f->caps->has_align1_ternary && op.src[1].file && gen_type_bytes(op.src[1].type) == 1)
        widen_bytes(s, &op.src[1]);
    Template t = {
        .kind = op.kind,
        .detail = op.detail,
        .inst =
            {
                .op = (uint8_t)op.op,
                .exec_size = (uint8_t)(in_parts ? f->part_lanes : MAX(op.lanes, 1)),
                .channel = (uint8_t)op.channel,
                .predicate = op.predicate.file ? GEN_PRED_NORMAL : GEN_PRED_NONE,
                .invert_predicate = op.predicate.negate,
                .condition = (uint8_t)op.condition,
                .function = (uint8_t)op.function,
                .no_mask = op.no_mask || !op.dst.stride,
                .saturate = op.saturate,
                .writes_acc = op.op == GEN_MACH,
                .options = (uint16_t)op.options,
                .dst = gen_operand(op.dst, true),
            },
    };
    for (unsigned i = 0; i < 3 && op.src[i].file; i++)
        t.inst.src[i] = gen_operand(op.src[i], false);
    uint32_t data = gen_add_template(s, t);

    MachRef ref = 0;
    unsigned temporary_bytes = gen_realignment_regs(f->caps, &t.inst) * f->caps->reg_bytes;
    for (unsigned part = 0; part < (in_parts ? f->num_parts : 1); part++) {
        MachOperand operands[6];
        unsigned count = 0;
        if (is_virtual(&op.dst))
            operands[count++] = operand_for(
                &op.dst, part, ROLE_DST, MACH_DEF | (op.updates && !op.flag.file ? MACH_USE : 0));
        for (unsigned i = 0; i < 3; i++)
            if (is_virtual(&op.src[i]))
                operands[count++] = operand_for(&op.src[i], part, ROLE_SRC0 + i, MACH_USE);
        if (op.flag.file)
            operands[count++] =
                operand_for(&op.flag, 0, ROLE_FLAG, MACH_DEF | (op.updates || part ? MACH_USE : 0));
        else if (op.predicate.file)
            operands[count++] = operand_for(&op.predicate, 0, ROLE_FLAG, MACH_USE);
        if (temporary_bytes) {
            /* The temporary is written before the sources are read, so none may be released. */
            operands[0].flags |= operands[0].flags == MACH_DEF ? MACH_EARLY : 0;
            operands[count++] = (MachOperand){gen_new_block(s, GEN_UD, temporary_bytes).vreg,
                                              MACH_DEF | MACH_EARLY, ROLE_TEMPORARY};
        }
        MachInst head = {
            .flags = op.has_effect ? MACH_PINNED : MACH_PURE, .data = data | part, .line = s->line};
        ref = mach_insert(&f->mach, s->before, head, operands, count);
    }
    return ref;
}

Arg gen_emit_new(Selector *s, GenOpcode op, GenType type, Arg a, Arg b)
{
    Arg dst = gen_new_reg(s, type, a.stride || b.stride);
    gen_emit(s, (Op){.op = op, .dst = dst, .src = {a, b}});
    return dst;
}

static bool is_whole(const Selector *s, Arg arg, Arg like)
{
    const VregInfo *vregs = s->f->mach.vregs.data;
    return arg.file == like.file && !arg.offset && !has_modifiers(arg) &&
           arg.stride == like.stride && gen_type_bytes(arg.type) == gen_type_bytes(like.type) &&
           vregs[arg.vreg].size == vregs[like.vreg].size &&
           vregs[arg.vreg].per_lane == vregs[like.vreg].per_lane;
}

Arg gen_pack(Selector *s, Arg to, Arg low, Arg high)
{
    gen_emit(s, (Op){.op = GEN_MOV, .dst = retype(to, GEN_UD), .src = {low}});
    gen_emit(s,
             (Op){.op = GEN_MOV, .dst = field_of(to, GEN_UD, 4), .src = {high}, .updates = true});
    return to;
}

static void extend_by_halves(Selector *s, Arg to, Arg from)
{
    Arg high = imm_arg(GEN_D, 0);
    if (from.type & GEN_TYPE_SIGNED)
        high = from.file == ARG_IMMEDIATE
                   ? imm_arg(GEN_D, from.imm >> 32)
                   : gen_emit_new(s, GEN_ASR, GEN_D, from, imm_arg(GEN_UD, 31));
    gen_pack(s, to, from, high);
}

/* `to` is a whole register. A plain copy is left for the allocator to remove. */
void gen_move(Selector *s, Arg to, Arg from)
{
    if (is_whole(s, from, to)) {
        for (unsigned part = 0; part < (to.stride ? s->f->num_parts : 1); part++)
            mach_insert_copy(&s->f->mach, s->before, mach_def(to.vreg + part),
                             mach_use(from.vreg + part), s->line);
        return;
    }
    if (gen_type_bytes(from.type) == 1 && gen_type_bytes(to.type) == 8)
        from = gen_emit_new(s, GEN_MOV, lane_type(from.type), from, (Arg){0});
    if (gen_type_bytes(from.type) < gen_type_bytes(to.type) && gen_type_bytes(to.type) == 8 &&
        !s->f->caps->has_int64) {
        extend_by_halves(s, to, from);
        return;
    }
    GenOpcode op = from.invert ? GEN_NOT : GEN_MOV;
    from.invert = false;
    if (!from.negate && !from.abs && gen_type_is_float(from.type))
        from.type &= (uint8_t)~GEN_TYPE_FLOAT;
    to.type =
        (uint8_t)(gen_type_is_float(from.type) ? from.type
                                               : lane_type(unsigned_type(gen_type_bytes(to.type)) |
                                                           (from.type & GEN_TYPE_SIGNED)));
    gen_emit(s, (Op){.op = op, .dst = to, .src = {from}});
}

MachRef gen_mark(Selector *s, MachKind kind, uint32_t label)
{
    return mach_insert(&s->f->mach, s->before, (MachInst){.kind = (uint8_t)kind, .label = label},
                       NULL, 0);
}

void gen_open_scope(Selector *s, MachKind kind, uint32_t label)
{
    MachRef ref = mach_open_scope(&s->f->mach, kind, label);
    if (kind == MACH_LOOP && !s->outer_loop) {
        s->outer_loop = ref;
        s->outer_loop_depth = s->f->mach.open_scopes.len - 1;
    }
}

void gen_close_scope(Selector *s)
{
    mach_close_scope(&s->f->mach);
    if (s->f->mach.open_scopes.len == s->outer_loop_depth)
        s->outer_loop = 0;
}

bool gen_recall(const Selector *s, uint32_t cached, Arg *arg)
{
    if (!cached)
        return false;
    const Cached *entry = &s->cache.data[cached - 1];
    *arg = entry->arg;
    return mach_is_open(&s->f->mach, entry->scope);
}

uint32_t gen_remember_at(Selector *s, Arg arg, uint32_t depth)
{
    VEC_PUSH(s->arena, s->cache, {arg, mach_scope_at(&s->f->mach, depth)});
    return s->cache.len;
}

uint32_t gen_remember(Selector *s, Arg arg)
{
    return gen_remember_at(s, arg, s->f->mach.open_scopes.len - 1);
}

MachRef gen_begin_invariant(Selector *s)
{
    MachRef resume = s->before;
    if (!resume)
        s->before = s->outer_loop;
    return resume;
}

uint32_t gen_end_invariant(Selector *s, MachRef resume, Arg arg)
{
    s->before = resume;
    return gen_remember_at(s, arg,
                           (s->outer_loop ? s->outer_loop_depth : s->f->mach.open_scopes.len) - 1);
}
