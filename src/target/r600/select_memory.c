/* Selects fetches, writes, local memory and images. */
#include "target/r600/select.h"

enum { MAX_OPERANDS = 2 * NUM_CHANNELS, MAX_FETCH_OFFSET = UINT16_MAX - ELEMENT_BYTES };

typedef struct Operands {
    MachOperand list[MAX_OPERANDS];
    unsigned count;
} Operands;

/* Operands that must share a register */

static Home *home_of(const Selector *s, Src src)
{
    return &s->f->homes.data[src.value];
}

static void pin(Selector *s, Vreg vreg, unsigned channel, uint32_t group)
{
    s->f->homes.data[vreg].fixed_channel = (uint8_t)channel;
    s->f->homes.data[vreg].group = group;
    s->f->mach.vregs.data[vreg].never_merged = true;
}

/* The results of one fetch have consecutive numbers, and may take any channels. */
static bool may_take_channel(const Selector *s, Src src, unsigned channel)
{
    if (src.kind != FROM_VREG)
        return false;
    const Home *home = home_of(s, src), *homes = s->f->homes.data;
    if (home->fixed_channel != ANY_CHANNEL)
        return home->fixed_channel == channel;
    for (Vreg other = src.value - MIN(src.value, 3);
         home->group && other < MIN(src.value + 4, s->f->homes.len); other++)
        if (homes[other].group == home->group && homes[other].fixed_channel == channel)
            return false;
    return src.value >= s->first_of_run;
}

static bool is_in_place(const Selector *s, const Src sources[NUM_CHANNELS])
{
    const Src *first = NULL;
    for (const Src *src = sources; src < sources + NUM_CHANNELS; src++) {
        if (!src->kind)
            continue;
        if (!may_take_channel(s, *src, (unsigned)(src - sources)) ||
            (first &&
             (!home_of(s, *src)->group || home_of(s, *src)->group != home_of(s, *first)->group)))
            return false;
        for (const Src *earlier = sources; earlier < src; earlier++)
            if (earlier->kind && earlier->value == src->value)
                return false;
        first = first ?: src;
    }
    return true;
}

/* Brings the sources into the channels of one register, by computing them there if possible. */
static void gather(Selector *s, Operands *operands, const Src sources[NUM_CHANNELS],
                   bool is_address)
{
    bool stays = is_in_place(s, sources);
    uint32_t group = ++s->f->num_groups;
    for (unsigned channel = 0; channel < NUM_CHANNELS; channel++) {
        Src src = sources[channel];
        if (!src.kind)
            continue;
        if (!stays && !(may_take_channel(s, src, channel) && !home_of(s, src)->group &&
                        src.value >= s->first_of_run))
            src = unary(s, ALU_MOV, src);
        pin(s, src.value, channel, stays ? home_of(s, src)->group : group);
        operands->list[operands->count++] = use_as(src.value, is_address ? ROLE_ADDRESS : channel);
    }
}

static void gather_values(Selector *s, Operands *operands, const Value *values, unsigned count)
{
    Src sources[NUM_CHANNELS] = {0};
    for (unsigned i = 0; i < count; i++)
        sources[i] = src_of(s, values[i]);
    gather(s, operands, sources, false);
}

static void add_index(Selector *s, Operands *operands, Src index)
{
    gather(s, operands, (Src[NUM_CHANNELS]){index}, true);
}

/* Fetches */

/* `wanted` has a bit for each component. */
static void emit_fetch(Selector *s, Op op, Operands operands, unsigned wanted, Src *results)
{
    uint32_t group = is_pow2(wanted) ? 0 : ++s->f->num_groups;
    EACH_BIT (i, wanted) {
        results[i] = reg(r600_new_vreg(s->f, ANY_CHANNEL));
        if (group || op.kind == OP_WRITE)
            pin(s, results[i].value, op.kind == OP_WRITE ? (unsigned)i : ANY_CHANNEL, group);
        operands.list[operands.count++] = def_as(results[i].value, (unsigned)i);
    }
    r600_insert(s->f, 0, op, operands.list, operands.count);
}

static unsigned wanted_components(const Selector *s, Value tuple)
{
    unsigned wanted = 0;
    for (const IrInst *inst = inst_of(s, tuple + 1); inst->op == IR_EXTRACT || inst->op == IR_NOP;
         inst++)
        wanted |= inst->op == IR_EXTRACT ? 1u << inst->imm : 0;
    return wanted;
}

static void define_components(Selector *s, Value tuple, const Src *results)
{
    for (Value v = tuple + 1; inst_of(s, v)->op == IR_EXTRACT || inst_of(s, v)->op == IR_NOP; v++)
        if (inst_of(s, v)->op == IR_EXTRACT)
            r600_define(s, v, results[inst_of(s, v)->imm], true);
}

static Operands fetch_address(Selector *s, Src address)
{
    if (address.kind != FROM_VREG)
        address = unary(s, ALU_MOV, address);
    return (Operands){{use_as(address.value, ROLE_ADDRESS)}, 1};
}

static Op buffer_fetch(Memory memory, unsigned resource, unsigned bytes, uint32_t offset)
{
    uint8_t format = DATA_8;
    while (r600_format_bytes(format) != bytes)
        format++;
    return (Op){OP_FETCH, (uint8_t)memory,
                .fetch = {FETCH_VTX_READ, .resource = (uint8_t)resource, .offset = (uint16_t)offset,
                          .format = format, .number_format = NUMBER_INTEGER, .no_zero = true,
                          .fetch_type = FETCH_NO_INDEX_OFFSET, .is_mega = true,
                          .mega_count = (uint8_t)(bytes - 1)}};
}

Src r600_fetch_dword(Selector *s, unsigned resource, Src address, uint32_t offset)
{
    Src result;
    Memory memory = resource == RESOURCE_RETURNS ? MEMORY_POOL : MEMORY_UNCHANGING;
    emit_fetch(s, buffer_fetch(memory, resource, 4, offset), fetch_address(s, address), 1, &result);
    return result;
}

static Memory memory_of(const Selector *s, unsigned surface)
{
    if (surface < SURFACE_BUFFER)
        return surface == SURFACE_SEGMENT + SEGMENT_CONSTANT ? MEMORY_UNCHANGING : MEMORY_POOL;
    const KernelArg *arg = &s->fn->kernel->args[surface - SURFACE_BUFFER];
    bool is_apart = arg->qualifiers & QUALIFIER_RESTRICT && !s->is_written[surface] &&
                    !s->is_written[SURFACE_FLAT];
    return arg->space == SPACE_CONSTANT || is_apart ? MEMORY_UNCHANGING : MEMORY_POOL;
}

static void load_buffer(Selector *s, const IrInst *inst, unsigned wanted, Src *results)
{
    unsigned surface = access_surface(inst);
    bool is_text = surface == SURFACE_SEGMENT + SEGMENT_CONSTANT;
    Value address = inst->args[0];
    const IrInst *sum = inst_of(s, address);
    uint64_t offset = 0;
    /* The fetch's own addition does not wrap, and the text starts at 0. */
    if (sum->op == IR_IADD && ir_get_const(s->fn, sum->args[1], &offset) &&
        offset <= MAX_FETCH_OFFSET && (!is_text || s->ranges[sum->args[0]].min >= 0))
        address = sum->args[0];
    else
        offset = 0;
    Op op = buffer_fetch(memory_of(s, surface), is_text ? RESOURCE_TEXT : RESOURCE_POOL,
                         (log2_u64(wanted) + 1) * ir_type_bits(inst->type) / 8, (uint32_t)offset);
    emit_fetch(s, op, fetch_address(s, src_of(s, address)), wanted, results);
}

static Op scratch_access(Selector *s, bool reads, unsigned mask, Src index, Operands *operands)
{
    Op op = r600_scratch_op(s->f->chip, reads, mask);
    uint32_t last = s->f->kernel->scratch_elements - 1;
    bool is_indexed = index.kind != FROM_IMMEDIATE || index.value > last;
    uint16_t base = is_indexed ? 0 : (uint16_t)index.value, size = is_indexed ? (uint16_t)last : 0;
    if (op.kind == OP_FETCH) {
        op.fetch.offset = base;
        op.fetch.array_size = size;
        op.fetch.is_indexed = is_indexed;
        if (is_indexed)
            *operands = fetch_address(s, index);
    } else {
        op.write.array_base = base;
        op.write.array_size = size;
        op.write.type |= is_indexed ? WRITE_INDEXED : 0;
        if (is_indexed)
            add_index(s, operands, index);
    }
    return op;
}

/* The result of an LDS operation comes through a queue. */
static Src local_result(Selector *s, R600AluOp op, Src address, Src b, Src c)
{
    r600_alu_to(s, 0, op, address, b, c);
    Src result = unary(s, ALU_MOV, (Src){FROM_SPECIAL, .value = SRC_QUEUE_POP});
    s->f->mach.vregs.data[result.value].never_merged = true;
    return result;
}

static void select_load(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    unsigned wanted = wanted_components(s, v), bits = ir_type_bits(inst->type);
    Src address = src_of(s, inst->args[0]), results[NUM_CHANNELS];
    if (!wanted)
        return;
    if (access_surface(inst) == SURFACE_LOCAL) {
        R600AluOp op = bits == 8    ? ALU_LDS_UBYTE_READ_RET
                       : bits == 16 ? ALU_LDS_USHORT_READ_RET
                                    : ALU_LDS_READ_RET;
        results[0] = local_result(s, op, address, NO_SRC, NO_SRC);
    } else if (access_surface(inst) == SURFACE_PRIVATE) {
        Operands operands = {0};
        Op op = scratch_access(s, true, wanted, address, &operands);
        emit_fetch(s, op, operands, wanted, results);
    } else {
        load_buffer(s, inst, wanted, results);
    }
    define_components(s, v, results);
}

/* Writes */

static Op rat_write(R600CfOp op, unsigned rat_op, unsigned mask)
{
    return (Op){OP_WRITE, MEMORY_POOL,
                .write = {(uint8_t)op, .rat_op = (uint8_t)rat_op, .type = WRITE_INDEXED,
                          .mask = (uint8_t)mask}};
}

static void store_output(Selector *s, uint32_t output, const Value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        r600_alu_to(s, s->outputs[output][i], ALU_MOV, src_of(s, values[i]), NO_SRC, NO_SRC);
    r600_alu_to(s, s->has_output, ALU_MOV, imm(1), NO_SRC, NO_SRC);
}

static void select_store(Selector *s, const IrInst *inst)
{
    const Value *args = ir_args(s->fn, inst);
    unsigned count = inst->num_args - 1, bits = ir_type_bits(ir_type_of(s->fn, args[1]));
    R600Generation generation = s->f->chip->generation;
    Src address = src_of(s, args[0]);
    Operands operands = {0};
    Op op = rat_write(CF_MEM_RAT_CACHELESS, generation == CAYMAN ? RAT_STORE_DWORD : RAT_STORE_RAW,
                      (unsigned)low_mask(count));
    if (access_surface(inst) == SURFACE_LOCAL) {
        r600_alu_to(s, 0,
                    bits == 8    ? ALU_LDS_BYTE_WRITE
                    : bits == 16 ? ALU_LDS_SHORT_WRITE
                                 : ALU_LDS_WRITE,
                    address, src_of(s, args[1]), NO_SRC);
        return;
    }
    if (access_surface(inst) == SURFACE_PRIVATE) {
        op = scratch_access(s, false, op.write.mask, address, &operands);
    } else if (generation == R600) {
        store_output(s, address.value, args + 1, count);
        return;
    } else {
        add_index(s, &operands, address);
    }
    if (generation == R700 && op.memory == MEMORY_POOL) {
        op.write.op = CF_MEM_EXPORT;
        op.write.element_size = (uint8_t)(count - 1);
    }
    if (ir_access_align(inst) == 1) {
        op = rat_write(CF_MEM_RAT, RAT_MSKOR, 0xf);
        gather(s, &operands, (Src[]){src_of(s, args[1]), NO_SRC, NO_SRC, src_of(s, args[2])},
               false);
    } else {
        gather_values(s, &operands, args + 1, count);
    }
    r600_insert(s->f, 0, op, operands.list, operands.count);
}

static void select_atomic(Selector *s, Value v)
{
    static const uint8_t ops[][2] = {
        [ATOMIC_ADD] = {RAT_ATOMIC_ADD, ALU_LDS_ADD},
        [ATOMIC_SUB] = {RAT_ATOMIC_SUB, ALU_LDS_SUB},
        [ATOMIC_AND] = {RAT_ATOMIC_AND, ALU_LDS_AND},
        [ATOMIC_OR] = {RAT_ATOMIC_OR, ALU_LDS_OR},
        [ATOMIC_XOR] = {RAT_ATOMIC_XOR, ALU_LDS_XOR},
        [ATOMIC_SMIN] = {RAT_ATOMIC_MIN_INT, ALU_LDS_MIN_INT},
        [ATOMIC_SMAX] = {RAT_ATOMIC_MAX_INT, ALU_LDS_MAX_INT},
        [ATOMIC_UMIN] = {RAT_ATOMIC_MIN_UINT, ALU_LDS_MIN_UINT},
        [ATOMIC_UMAX] = {RAT_ATOMIC_MAX_UINT, ALU_LDS_MAX_UINT},
        [ATOMIC_XCHG] = {RAT_STORE_RAW + RAT_RETURNS, ALU_LDS_WRITE},
        [ATOMIC_CMPXCHG] = {RAT_ATOMIC_CMPXCHG_INT, ALU_LDS_CMPST},
    };
    const IrInst *inst = inst_of(s, v);
    bool compares = inst->flags == ATOMIC_CMPXCHG, returns = s->uses[v].count;
    Src address = src_of(s, inst->args[0]), value = src_of(s, inst->args[1]);
    Src expected = compares ? src_of(s, inst->args[2]) : NO_SRC;
    if (access_surface(inst) == SURFACE_LOCAL) {
        /* The form that returns comes next in ops.def. */
        R600AluOp op = ops[inst->flags][1] + returns;
        Src b = compares ? expected : value, c = compares ? value : NO_SRC;
        if (returns)
            r600_define(s, v, local_result(s, op, address, b, c), true);
        else
            r600_alu_to(s, 0, op, address, b, c);
        return;
    }
    unsigned rat_op = ops[inst->flags][0] | (returns ? RAT_RETURNS : 0);
    Src data[NUM_CHANNELS] = {value, rat_op & RAT_RETURNS ? s->return_slot : NO_SRC};
    data[s->f->chip->generation == CAYMAN ? SLOT_Z : SLOT_W] = expected;
    Operands operands = {0};
    add_index(s, &operands, address);
    gather(s, &operands, data, false);
    r600_insert(s->f, 0, rat_write(CF_MEM_RAT, rat_op, 0xf), operands.list, operands.count);
    if (returns)
        r600_define(s, v, r600_fetch_dword(s, RESOURCE_RETURNS, s->return_slot, 0), true);
}

void r600_select_memory(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    switch (inst->op) {
    case IR_LOAD: select_load(s, v); break;
    case IR_STORE: select_store(s, inst); break;
    case IR_ATOMIC: select_atomic(s, v); break;
    case IR_BARRIER: r600_alu_to(s, 0, ALU_GROUP_BARRIER, NO_SRC, NO_SRC, NO_SRC); break;
    default:
        CHECK(s->f->job, inst->op == IR_FENCE);
        r600_flow(s, FLOW_FENCE);
        break;
    }
}

/* Images */

static uint8_t sampler_index(Selector *s, const IrInst *user, Value sampler)
{
    const IrInst *inst = inst_of(s, sampler);
    R600Kernel *kernel = s->f->kernel;
    if (inst->op != IR_CONST && inst->op != IR_PARAM)
        diag_fatal(s->f->job, user->line,
                   "this device needs to know at compile time which sampler is meant");
    R600Sampler wanted =
        inst->op == IR_CONST ? (R600Sampler){inst->args[0]} : (R600Sampler){0, inst->imm + 1};
    uint8_t index = 0;
    while (index < kernel->num_samplers &&
           memcmp(&kernel->samplers[index], &wanted, sizeof wanted) != 0)
        index++;
    if (index == R600_MAX_SAMPLERS)
        diag_fatal(s->f->job, user->line, "a kernel of this device may use %d samplers",
                   R600_MAX_SAMPLERS);
    kernel->samplers[index] = wanted;
    kernel->num_samplers = MAX(kernel->num_samplers, index + 1u);
    return index;
}

/* Any array's layer goes in z. Returns the swizzle that reads them. */
static uint16_t add_coordinates(Selector *s, Operands *operands, const IrInst *inst, unsigned first,
                                unsigned count)
{
    bool is_array = inst->imm == IMAGE_1D_ARRAY || inst->imm == IMAGE_2D_ARRAY;
    Src sources[NUM_CHANNELS] = {0};
    uint16_t swizzle = 0;
    for (unsigned i = 0; i < count; i++)
        sources[is_array && i == count - 1 ? SLOT_Z : i] =
            src_of(s, ir_args(s->fn, inst)[first + i]);
    if (is_array && inst->op == IR_IMAGE_SAMPLE)
        sources[SLOT_Z] = unary(s, ALU_RNDNE, sources[SLOT_Z]);
    for (unsigned i = 0; i < NUM_CHANNELS; i++) {
        if (!sources[i].kind && i < SLOT_W && inst->op == IR_IMAGE_WRITE &&
            (i < SLOT_Z || is_array))
            sources[i] = imm(0);
        swizzle |= (uint16_t)((sources[i].kind ? i : SWIZZLE_ZERO) << 3 * i);
    }
    gather(s, operands, sources, true);
    return swizzle;
}

/* The instruction says whether coordinates are normalised, so an argument's sampler needs both. */
static void sample(Selector *s, const IrInst *inst, Op op, Operands operands, unsigned wanted,
                   Src *results)
{
    Value sampler = ir_args(s->fn, inst)[1];
    Src bits = src_of(s, sampler), normalised[NUM_CHANNELS];
    op.fetch.op = FETCH_TEX_SAMPLE_LZ;
    op.fetch.sampler = sampler_index(s, inst, sampler);
    bool is_known = bits.kind == FROM_IMMEDIATE;
    if (!is_known || !(bits.value & SAMPLER_NORMALIZED))
        emit_fetch(s, op, operands, wanted, results);
    op.fetch.normalised = inst->imm == IMAGE_3D ? 7 : 3;
    if (!is_known || bits.value & SAMPLER_NORMALIZED)
        emit_fetch(s, op, operands, wanted, is_known ? results : normalised);
    if (is_known)
        return;
    Src is_normalised = binary(s, ALU_AND_INT, bits, imm(SAMPLER_NORMALIZED));
    EACH_BIT (i, wanted)
        results[i] = r600_alu(s, ALU_CNDE_INT, is_normalised, results[i], normalised[i]);
}

static void read_image(Selector *s, Value v, uint32_t arg)
{
    const IrInst *inst = inst_of(s, v);
    unsigned wanted = wanted_components(s, v), first = inst->op == IR_IMAGE_SAMPLE ? 2 : 1;
    bool may_change = s->fn->kernel->args[arg].access == ACCESS_READ_WRITE;
    Op op = {OP_FETCH, may_change ? MEMORY_POOL : MEMORY_UNCHANGING,
             .fetch = {FETCH_TEX_LD, .resource = (uint8_t)s->f->places[arg].resource}};
    Operands operands = {0};
    Src results[NUM_CHANNELS];
    if (!wanted)
        return;
    op.fetch.src_swizzle = add_coordinates(s, &operands, inst, first, inst->num_args - first);
    if (inst->imm == IMAGE_1D_BUFFER) {
        op = buffer_fetch(op.memory, op.fetch.resource, ELEMENT_BYTES, 0);
        op.fetch.uses_resource_format = true;
    }
    if (inst->op == IR_IMAGE_SAMPLE)
        sample(s, inst, op, operands, wanted, results);
    else
        emit_fetch(s, op, operands, wanted, results);
    define_components(s, v, results);
}

void r600_select_image(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v), *handle = inst_of(s, ir_args(s->fn, inst)[0]);
    if (handle->op != IR_PARAM)
        diag_fatal(s->f->job, inst->line,
                   "this device needs to know at compile time which image is meant");
    R600ArgPlace place = s->f->places[handle->imm];
    if (inst->op == IR_IMAGE_INFO) {
        r600_define(s, v, r600_argument(s, place.offset + 4 * inst->imm), true);
    } else if (inst->op == IR_IMAGE_WRITE) {
        unsigned first_texel = inst->num_args - NUM_CHANNELS;
        Operands operands = {0};
        Op op = rat_write(CF_MEM_RAT, RAT_STORE_TYPED, 0xf);
        op.write.rat = (uint8_t)place.rat;
        add_coordinates(s, &operands, inst, 1, first_texel - 1);
        gather_values(s, &operands, ir_args(s->fn, inst) + first_texel, NUM_CHANNELS);
        r600_insert(s->f, 0, op, operands.list, operands.count);
    } else {
        read_image(s, v, handle->imm);
    }
}

/* The kernel's start and end */

static Src find_return_slot(Selector *s)
{
    enum { WAVES_PER_ENGINE = 256 };
    Vreg lane = r600_new_vreg(s->f, SLOT_X);
    r600_alu_to(s, lane, ALU_MBCNT_32LO_ACCUM_PREV_INT, imm(UINT32_MAX), NO_SRC, NO_SRC);
    Src wave = r600_alu(s, ALU_MULADD_UINT24, imm(WAVES_PER_ENGINE),
                        (Src){FROM_SPECIAL, .value = SRC_ENGINE_ID},
                        (Src){FROM_SPECIAL, .value = SRC_WAVE_ID});
    return r600_alu(s, ALU_MULADD_UINT24, wave, imm(R600_MAX_LANES), reg(lane));
}

void r600_begin_memory(Selector *s)
{
    Func *f = s->f;
    s->is_written = NEW_ARRAY(f->mach.arena, bool, SURFACE_BUFFER + s->fn->kernel->num_args);
    for (const IrInst *inst = s->fn->insts; inst < s->fn->insts + s->fn->num_insts; inst++) {
        if (inst->op == IR_STORE || inst->op == IR_ATOMIC)
            s->is_written[access_surface(inst)] = true;
        if (inst->op == IR_ATOMIC && !s->return_slot.kind)
            s->return_slot = find_return_slot(s);
    }
    for (uint32_t output = 0; output < f->kernel->num_outputs; output++) {
        f->num_groups++;
        for (unsigned i = 0; i < f->kernel->outputs[output].bytes / 4; i++) {
            MachOperand part = mach_def(s->outputs[output][i] = r600_new_vreg(f, i));
            f->homes.data[part.vreg].group = f->num_groups;
            mach_insert(&f->mach, 0, (MachInst){MACH_UNDEF}, &part, 1);
        }
    }
    if (f->chip->generation == R600)
        s->has_output = unary(s, ALU_MOV, imm(0)).value;
    s->first_of_run = f->homes.len;
}

/* A pixel shader must export something. */
void r600_finish_memory(Selector *s)
{
    const R600Kernel *kernel = s->f->kernel;
    if (!s->has_output)
        return;
    r600_alu_to(s, 0, ALU_KILLE_INT, reg(s->has_output), imm(0), NO_SRC);
    for (uint16_t output = 0; output < MAX(kernel->num_outputs, 1); output++) {
        Operands operands = {0};
        uint16_t swizzle = 07777;
        for (unsigned i = 0; i < kernel->outputs[output].bytes / 4; i++) {
            operands.list[operands.count++] = use_as(s->outputs[output][i], i);
            swizzle ^= (uint16_t)((SWIZZLE_MASKED ^ i) << 3 * i);
        }
        R600Cf export = {output + 1u < kernel->num_outputs ? CF_EXPORT : CF_EXPORT_DONE,
                         .element_size = 3, .array_base = output, .swizzle = swizzle};
        r600_insert(s->f, 0, (Op){OP_WRITE, MEMORY_POOL, .write = export}, operands.list,
                    operands.count);
    }
}
