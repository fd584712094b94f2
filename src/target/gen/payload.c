/* A kernel's inputs. After the header in r0 come the local ids, a word for each lane, and then the
 * cross-thread data, which holds only what the kernel asks for. Each register of these is a virtual
 * one that starts in its fixed place, so it is free again after its last use. */
#include "target/gen/select.h"

enum { MAX_SAMPLERS = 16, MAX_SURFACES = 240, CROSS_THREAD_ALIGN = 32, MAX_PAYLOAD_REGS = 96 };

struct Payload {
    uint32_t size;
    VEC(Vreg) regs; /* of the cross-thread data; 0 until read */
    Arg local_ids[3], derived_ids[3];
    bool derives_ids;
    uint32_t *surfaces, *samplers; /* by argument, plus 1 */
    uint32_t num_samplers;
};

static ZebinArg *find_or_add(Selector *s, ZebinArgType type, uint32_t arg, uint32_t size,
                             uint32_t align)
{
    ZebinKernel *kernel = s->f->kernel;
    VEC_EACH (entry, kernel->payload)
        if (entry->type == type && entry->arg_index == arg)
            return entry;
    uint32_t offset = align_up32(s->payload->size, align);
    s->payload->size = offset + size;
    if (s->payload->size > MAX_PAYLOAD_REGS * s->f->caps->reg_bytes)
        diag_fatal(s->f->job, s->fn->line, "the arguments of '%s' pass the limit of %u bytes",
                   s->fn->name, MAX_PAYLOAD_REGS * s->f->caps->reg_bytes);
    VEC_PUSH(&s->f->job->arena, kernel->payload,
             {.type = type, .offset = offset, .size = size, .arg_index = arg});
    return &VEC_LAST(kernel->payload);
}

static Arg scalar_at(Selector *s, uint32_t offset, GenType type)
{
    Payload *payload = s->payload;
    unsigned reg_bytes = s->f->caps->reg_bytes;
    while (payload->regs.len <= offset / reg_bytes)
        VEC_PUSH(s->arena, payload->regs, 0);
    Vreg *vreg = &payload->regs.data[offset / reg_bytes];
    if (!*vreg) {
        *vreg = gen_new_block(s, GEN_UD, reg_bytes).vreg;
        s->f->mach.vregs.data[*vreg].never_merged = true;
    }
    return (Arg){
        .file = ARG_VIRTUAL, .vreg = *vreg, .offset = offset % reg_bytes, .type = (uint8_t)type};
}

Arg payload_of_arg(Selector *s, ZebinArgType type, uint32_t arg)
{
    return scalar_at(s, find_or_add(s, type, arg, 4, 4)->offset, GEN_D);
}

static Arg of_dimension(Selector *s, ZebinArgType type, unsigned dimension)
{
    return scalar_at(s, find_or_add(s, type, 0, 12, 4)->offset + 4 * dimension, GEN_D);
}

Arg payload_address(Selector *s, ZebinArgType type, uint32_t arg)
{
    unsigned bytes = s->f->module->pointer_bytes;
    return scalar_at(s, find_or_add(s, type, arg, bytes, bytes)->offset, unsigned_type(bytes));
}

static ZebinArg *value_entry(Selector *s, uint32_t arg)
{
    const KernelArg *info = &s->fn->kernel->args[arg];
    return find_or_add(s, ZEBIN_ARG_BY_VALUE, arg, info->size,
                       MIN(MAX(info->align, info->size >= 8 ? 8 : 4), 32));
}

/* A member of a packed struct is put together from its bytes. */
static Arg argument_bytes(Selector *s, uint32_t offset, GenType type)
{
    unsigned size = gen_type_bytes(type);
    if (offset % size == 0)
        return scalar_at(s, offset, type);
    Arg result = gen_new_reg(s, type, false);
    for (unsigned i = 0; i < size; i++)
        gen_emit(s, (Op){.op = GEN_MOV,
                         .dst = field_of(result, GEN_UB, i),
                         .src = {scalar_at(s, offset + i, GEN_UB)},
                         .updates = i});
    return result;
}

/* Words, in registers that are written whole. */
static Arg new_lane_words(Selector *s)
{
    Arg words = gen_new_block(s, GEN_UW, 2 * s->f->part_lanes);
    for (unsigned part = 1; part < s->f->num_parts; part++)
        gen_new_block(s, GEN_UW, 2 * s->f->part_lanes);
    return words;
}

Arg payload_lane_ids(Selector *s)
{
    if (s->lane_ids.file)
        return s->lane_ids;
    Arg ids = s->lane_ids = new_lane_words(s), second = ids;
    second.vreg++;
    gen_emit(s, (Op){.op = GEN_MOV,
                     .dst = ids,
                     .src = {imm_arg(GEN_UV, 0x76543210)},
                     .lanes = 8,
                     .no_mask = true});
    if (s->f->part_lanes > 8)
        gen_emit(s, (Op){.op = GEN_MOV,
                         .dst = field_of(ids, GEN_UW, 16),
                         .src = {imm_arg(GEN_UV, 0xfedcba98)},
                         .lanes = 8,
                         .no_mask = true,
                         .updates = true});
    if (s->f->lanes > 16)
        gen_emit(s, (Op){.op = GEN_ADD,
                         .dst = s->f->num_parts > 1 ? second : field_of(ids, GEN_UW, 32),
                         .src = {ids, imm_arg(GEN_UW, 16)},
                         .lanes = 16,
                         .no_mask = true,
                         .updates = s->f->num_parts == 1});
    return ids;
}

/* ocloc's validator takes a row of 16 local ids for 32 bytes, and the driver for a whole register.
 * With 64-byte registers they agree on no size for more than one dimension. */
static bool must_derive_ids(const GenFunc *f)
{
    if (f->caps->reg_bytes < 64 || f->lanes > 16)
        return false;
    for (const IrInst *inst = f->fn->insts; inst < f->fn->insts + f->fn->num_insts; inst++)
        if (inst->op == IR_SYSVAL &&
            (inst->imm - SYSVAL_GLOBAL_ID - 1 < 2 || inst->imm - SYSVAL_LOCAL_ID - 1 < 2))
            return true;
    return false;
}

/* From the item's number in its group. Half added to that makes the float quotients exact. */
static void derive_ids(Selector *s)
{
    Arg *ids = s->payload->derived_ids, none = {0};
    Arg first =
        gen_emit_new(s, GEN_MUL, GEN_D, field_of(header_dword(0), GEN_UB, THREAD_INDEX_BYTE),
                     imm_arg(GEN_UW, s->f->lanes));
    ids[2] = gen_emit_new(s, GEN_ADD, GEN_D, first, payload_lane_ids(s));
    for (unsigned dimension = 0; dimension < 2; dimension++) {
        Arg size = of_dimension(s, ZEBIN_ARG_LOCAL_SIZE, dimension),
            scale = gen_new_reg(s, GEN_F, false);
        gen_emit(s, (Op){.op = GEN_MATH,
                         .function = GEN_MATH_INV,
                         .dst = scale,
                         .src = {gen_emit_new(s, GEN_MOV, GEN_F, size, none)}});
        Arg item = ids[2], x = gen_emit_new(s, GEN_MOV, GEN_F, item, none);
        x = gen_emit_new(s, GEN_ADD, GEN_F, x, imm_arg(GEN_F, float_bits(0.5f)));
        ids[2] = gen_emit_new(s, GEN_MOV, GEN_D, gen_emit_new(s, GEN_MUL, GEN_F, x, scale), none);
        Arg before = gen_emit_new(s, GEN_MUL, GEN_D, ids[2], retype(size, GEN_UW));
        ids[dimension] = gen_emit_new(s, GEN_ADD, GEN_D, item, negated(before));
    }
}

static Arg local_id(Selector *s, unsigned dimension)
{
    Payload *payload = s->payload;
    Arg *ids = &(payload->derives_ids ? payload->derived_ids : payload->local_ids)[dimension];
    if (!ids->file && payload->derives_ids)
        derive_ids(s);
    else if (!ids->file)
        *ids = new_lane_words(s);
    return *ids;
}

static Arg group_id(unsigned dimension)
{
    static const uint8_t dwords[] = {1, 6, 7};
    return retype(header_dword(dwords[dimension]), GEN_D);
}

static Arg global_id(Selector *s, unsigned dimension)
{
    uint32_t required = s->fn->kernel->required_group_size[dimension];
    Arg size = required ? imm_arg(GEN_UW, required)
                        : retype(of_dimension(s, ZEBIN_ARG_ENQUEUED_LOCAL_SIZE, dimension), GEN_UW);
    Arg first = gen_emit_new(s, GEN_MUL, GEN_D, group_id(dimension), size);
    Arg offset = of_dimension(s, ZEBIN_ARG_GLOBAL_OFFSET, dimension), ids = local_id(s, dimension);
    if (!gen_has_op(s->f->caps, GEN_ADD3))
        return gen_emit_new(s, GEN_ADD, GEN_D, gen_emit_new(s, GEN_ADD, GEN_D, first, offset), ids);
    Arg sum = gen_new_reg(s, GEN_D, true);
    gen_emit(s, (Op){.op = GEN_ADD3, .dst = sum, .src = {first, ids, offset}});
    return sum;
}

/* Each lane's frame lies whole in the thread's scratch space, after the spills. */
static Arg frame(Selector *s)
{
    Arg scratch = s->f->caps->has_lsc
                      ? gen_scalar_constant(s, GEN_UD, 0)
                      : gen_emit_new(s, GEN_AND, GEN_UD, header_dword(SCRATCH_BASE_DWORD),
                                     imm_arg(GEN_UD, (uint32_t)SCRATCH_BASE_MASK));
    Arg base = gen_new_reg(s, GEN_UD, false);
    gen_emit(s, (Op){.op = GEN_ADD,
                     .dst = base,
                     .src = {scratch, imm_arg(GEN_UD, 0)},
                     .kind = TEMPLATE_SPILL_END});
    uint32_t size = s->f->memory->frame_bytes;
    Arg ids = payload_lane_ids(s);
    Arg offsets = size <= UINT16_MAX
                      ? gen_emit_new(s, GEN_MUL, GEN_UD, ids, imm_arg(GEN_UW, size))
                      : gen_emit_new(s, GEN_MUL, GEN_UD, gen_scalar_constant(s, GEN_UD, size), ids);
    return gen_emit_new(s, GEN_ADD, GEN_D, offsets, base);
}

static Arg segment_address(Selector *s, SegmentKind segment)
{
    GenType type = unsigned_type(s->f->module->pointer_bytes);
    Arg address = gen_new_reg(s, type, false);
    MachRef ref = gen_emit(s, (Op){.op = GEN_MOV,
                                   .dst = address,
                                   .src = {imm_arg(type, 0)},
                                   .kind = TEMPLATE_SEGMENT_ADDRESS,
                                   .detail = segment});
    s->f->mach.vregs.data[address.vreg].remake = ref;
    return address;
}

static Arg system_value(Selector *s, unsigned sysval)
{
    unsigned dimension = sysval < SYSVAL_WORK_DIM ? sysval % 3 : 0;
    switch ((IrSysval)(sysval - dimension)) {
    case SYSVAL_GLOBAL_ID: return global_id(s, dimension);
    case SYSVAL_GLOBAL_SIZE: return of_dimension(s, ZEBIN_ARG_GLOBAL_SIZE, dimension);
    case SYSVAL_GLOBAL_OFFSET: return of_dimension(s, ZEBIN_ARG_GLOBAL_OFFSET, dimension);
    case SYSVAL_GROUP_ID: return group_id(dimension);
    case SYSVAL_NUM_GROUPS: return of_dimension(s, ZEBIN_ARG_GROUP_COUNT, dimension);
    case SYSVAL_LOCAL_ID: return local_id(s, dimension);
    case SYSVAL_LOCAL_SIZE: return of_dimension(s, ZEBIN_ARG_LOCAL_SIZE, dimension);
    case SYSVAL_ENQUEUED_LOCAL_SIZE:
        return of_dimension(s, ZEBIN_ARG_ENQUEUED_LOCAL_SIZE, dimension);
    case SYSVAL_WORK_DIM: return payload_of_arg(s, ZEBIN_ARG_WORK_DIMENSIONS, 0);
    case SYSVAL_LANES: return imm_arg(GEN_D, s->f->lanes);
    case SYSVAL_LANE: return payload_lane_ids(s);
    case SYSVAL_PRINTF_BUFFER: return payload_address(s, ZEBIN_ARG_PRINTF_BUFFER, 0);
    case SYSVAL_CONSTANT_DATA: return segment_address(s, SEGMENT_CONSTANT);
    case SYSVAL_GLOBAL_DATA: return segment_address(s, SEGMENT_GLOBAL);
    default: return frame(s);
    }
}

Arg payload_leaf(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    if (inst->op == IR_SYSVAL)
        return system_value(s, inst->imm);
    const KernelArg *arg = &s->fn->kernel->args[inst->imm];
    if (arg->kind == ARG_VALUE)
        return argument_bytes(s, value_entry(s, inst->imm)->offset + inst->flags,
                              natural_type(inst->type));
    if (arg->kind == ARG_SAMPLER && !s->f->caps->has_sampler)
        return payload_of_arg(s, ZEBIN_ARG_SAMPLER_ADDRESS, inst->imm);
    if (arg->kind != ARG_POINTER)
        diag_fatal(s->f->job, s->line, "this device cannot compute with the image or sampler '%s'",
                   arg->name);
    if (inst->op == IR_ARG_BYTES)
        return payload_of_arg(s, ZEBIN_ARG_BUFFER_OFFSET, inst->imm);
    return retype(payload_address(s, ZEBIN_ARG_BY_POINTER, inst->imm), natural_type(inst->type));
}

unsigned payload_surface(Selector *s, uint32_t arg)
{
    ZebinKernel *kernel = s->f->kernel;
    if (!s->payload->surfaces[arg]) {
        if (kernel->bindings.len == MAX_SURFACES)
            diag_fatal(s->f->job, s->fn->line, "'%s' passes the limit of %u buffers and images",
                       s->fn->name, MAX_SURFACES);
        VEC_PUSH(&s->f->job->arena, kernel->bindings, {kernel->bindings.len, arg});
        s->payload->surfaces[arg] = kernel->bindings.len;
    }
    return s->payload->surfaces[arg] - 1;
}

static uint32_t new_sampler(Selector *s)
{
    if (s->payload->num_samplers == MAX_SAMPLERS)
        diag_fatal(s->f->job, s->fn->line, "'%s' passes the limit of %u samplers", s->fn->name,
                   MAX_SAMPLERS);
    return s->payload->num_samplers++;
}

unsigned payload_sampler(Selector *s, Value sampler)
{
    ZebinKernel *kernel = s->f->kernel;
    uint64_t bits;
    if (inst_of(s, sampler)->op == IR_PARAM)
        return s->payload->samplers[inst_of(s, sampler)->imm];
    if (!ir_get_const(s->fn, sampler, &bits))
        diag_fatal(s->f->job, s->line,
                   "this device needs to know at compile time which sampler is meant");
    VEC_EACH (known, kernel->samplers)
        if (known->bits == bits)
            return known->index;
    VEC_PUSH(&s->f->job->arena, kernel->samplers, {new_sampler(s), (uint32_t)bits});
    return VEC_LAST(kernel->samplers).index;
}

void payload_begin(Selector *s)
{
    const KernelInfo *info = s->fn->kernel;
    s->payload = NEW(s->arena, Payload);
    s->payload->derives_ids = must_derive_ids(s->f);
    s->payload->surfaces = NEW_ARRAY(s->arena, uint32_t, info->num_args);
    s->payload->samplers = NEW_ARRAY(s->arena, uint32_t, info->num_args);
    for (uint32_t arg = 0; arg < info->num_args; arg++)
        if (info->args[arg].kind == ARG_SAMPLER)
            s->payload->samplers[arg] = new_sampler(s);
}

/* The driver must hear of every argument, also of those that the code never reads. */
static void describe_argument(Selector *s, uint32_t arg)
{
    const KernelArg *info = &s->fn->kernel->args[arg];
    ZebinKernel *kernel = s->f->kernel;
    unsigned bytes = s->f->module->pointer_bytes;
    if (info->kind == ARG_VALUE) {
        value_entry(s, arg);
    } else if (info->kind == ARG_POINTER && !s->payload->surfaces[arg]) {
        find_or_add(s, ZEBIN_ARG_BY_POINTER, arg, bytes, bytes)->mode =
            info->space == SPACE_LOCAL ? ZEBIN_MODE_LOCAL : ZEBIN_MODE_STATELESS;
    } else {
        if (info->kind == ARG_IMAGE)
            payload_surface(s, arg);
        VEC_EACH (entry, kernel->payload)
            if (entry->type == ZEBIN_ARG_BY_POINTER && entry->arg_index == arg)
                entry->type = ZEBIN_ARG_BUFFER_ADDRESS;
        VEC_PUSH(&s->f->job->arena, kernel->payload,
                 {.type = ZEBIN_ARG_BY_POINTER,
                  .arg_index = arg,
                  .mode = ZEBIN_MODE_STATEFUL,
                  .sampler_index = s->payload->samplers[arg]});
    }
}

void payload_finish(Selector *s)
{
    GenFunc *f = s->f;
    Payload *payload = s->payload;
    for (uint32_t arg = 0; arg < s->fn->kernel->num_args; arg++)
        describe_argument(s, arg);

    unsigned reg_bytes = f->caps->reg_bytes, id_bytes = MAX(2 * f->lanes, reg_bytes);
    /* A driver that pushes the payload always sends some per-thread data. */
    unsigned dimensions = 3;
    while (dimensions > !f->caps->loads_own_payload && !payload->local_ids[dimensions - 1].file)
        dimensions--;
    if (dimensions)
        VEC_PUSH(&f->job->arena, f->kernel->per_thread,
                 {.type = ZEBIN_ARG_LOCAL_ID, .size = dimensions * id_bytes});
    VEC(MachOperand) operands = {0};
    for (unsigned dimension = 0; dimension < dimensions; dimension++)
        for (unsigned part = 0; payload->local_ids[dimension].file && part < f->num_parts; part++)
            VEC_PUSH(s->arena, operands,
                     {payload->local_ids[dimension].vreg + part, MACH_DEF | MACH_FIXED, ROLE_NONE,
                      reg_bytes + dimension * id_bytes + part * reg_bytes});
    for (uint32_t i = 0; i < payload->regs.len; i++)
        if (payload->regs.data[i])
            VEC_PUSH(s->arena, operands,
                     {payload->regs.data[i], MACH_DEF | MACH_FIXED, ROLE_NONE,
                      reg_bytes + dimensions * id_bytes + i * reg_bytes});
    f->cross_thread_bytes = align_up32(payload->size, CROSS_THREAD_ALIGN);
    f->cross_thread_regs = payload->regs.len;
    MachInst head = {.flags = MACH_PINNED,
                     .data = gen_add_template(s, (Template){.kind = TEMPLATE_NOTHING})};
    f->entry = mach_insert(&f->mach, mach_next(&f->mach, 0), head, operands.data, operands.len);
}
