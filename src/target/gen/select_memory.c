/* Loads, stores, atomics, fences and barriers. */
#include "target/gen/select.h"

enum {
    MAX_CHANNELS = 4,
    BLOCK_ADDRESS_OFFSET = 8,
    MAX_BLOCK_BYTES = 64,
    THREAD_COUNT_BYTE = 11, /* of r0, and of a barrier's header with the byte before it */
    BARRIER_SKIPS_ENDED_THREADS = 0x100,
    LSC_FENCE_DEVICE = 3 | 2 << 3, /* its scope, and invalidate the first cache */
};

static GenMessage message_for(Selector *s, const IrInst *inst, GenAccess access)
{
    unsigned surface = access_surface(inst);
    return (GenMessage){
        .kind = GEN_MSG_UNTYPED,
        .access = (uint8_t)access,
        .data_bytes = 4,
        .a64 = ir_type_of(s->fn, ir_args(s->fn, inst)[0]) == IR_I64,
        .surface =
            (uint8_t)(surface >= SURFACE_BUFFER  ? payload_surface(s, surface - SURFACE_BUFFER)
                      : surface == SURFACE_LOCAL ? GEN_SURFACE_LOCAL
                      : surface == SURFACE_PRIVATE && s->f->caps->has_lsc ? GEN_SURFACE_STATE
                                                                          : GEN_SURFACE_STATELESS),
    };
}

/* Adds a small constant to an address. */
static void emit_offset(Selector *s, Arg to, Arg from, unsigned addend)
{
    Arg amount = imm_arg(GEN_UD, addend);
    if (gen_type_bytes(to.type) < 8 || s->f->caps->has_int64) {
        gen_emit(s, (Op){.op = GEN_ADD, .dst = to, .src = {from, amount}});
        return;
    }
    Arg low = retype(to, GEN_UD), carry = gen_new_reg(s, GEN_D, to.stride);
    gen_emit(s, (Op){.op = GEN_ADD, .dst = low, .src = {retype(from, GEN_UD), amount}});
    gen_emit(s, (Op){.op = GEN_CMP,
                     .dst = retype(carry, GEN_UD),
                     .src = {low, amount},
                     .condition = GEN_COND_LT,
                     .flag = gen_new_flag(s)});
    gen_emit(s, (Op){.op = GEN_ADD,
                     .dst = field_of(to, GEN_D, 4),
                     .src = {field_of(from, GEN_D, 4), negated(carry)},
                     .updates = true});
}

static bool is_scalar_row(const Selector *s, Arg view, GenType type, unsigned offset)
{
    if (view.file != ARG_VIRTUAL || view.offset != offset || has_modifiers(view) ||
        gen_type_bytes(view.type) != gen_type_bytes(type))
        return false;
    const VregInfo *info = &s->f->mach.vregs.data[view.vreg];
    return !info->per_lane && info->size == s->f->caps->min_lanes * MAX(gen_type_bytes(type), 4);
}

/* A scalar at the start of a register, where a one-lane message finds it. */
static Arg scalar_row(Selector *s, Value v, unsigned offset, unsigned addend)
{
    GenType bits = int_type(inst_of(s, v)->type, false), type = lane_type(bits);
    Arg view = gen_view(s, v);
    if (!addend && is_scalar_row(s, view, bits, offset)) {
        view.offset = 0;
        return view;
    }
    Arg row = gen_new_scalar_row(s, type), to = field_of(row, type, offset);
    bool is_pair = type == GEN_UQ && !s->f->caps->has_int64;
    Arg from = gen_read(s, v, bits,
                        TAKES_STRIDE |
                            (is_pair ? 0 : TAKES_ZERO_EXTENDED | (addend ? 0 : TAKES_IMMEDIATE)));
    if (addend)
        emit_offset(s, to, from, addend);
    else
        gen_emit(s, (Op){.op = GEN_MOV, .dst = to, .src = {from}});
    return row;
}

static Arg address_row(Selector *s, Value address, unsigned offset, bool is_scalar)
{
    if (is_scalar)
        return scalar_row(s, address, 0, offset);
    if (!offset)
        return gen_read_packed(s, address);
    GenType type = natural_type(inst_of(s, address)->type);
    Arg row = gen_new_reg(s, type, true);
    emit_offset(s, row, gen_read(s, address, type, TAKES_STRIDE), offset);
    return row;
}

static Arg result_row(Selector *s, Value v)
{
    GenType type = natural_type(inst_of(s, v)->type);
    s->values[v].arg = is_varying(s, v) ? gen_new_reg(s, type, true) : gen_new_scalar_row(s, type);
    return s->values[v].arg;
}

static bool is_in_dwords(const IrInst *inst, IrType type)
{
    return ir_type_bits(type) == 32 && ir_access_align(inst) >= 4;
}

static void use_bytes(GenMessage *message, IrType type)
{
    message->kind = GEN_MSG_BYTE_SCATTERED;
    message->data_bytes = (uint8_t)(ir_type_bits(type) / 8);
    message->channels = 0;
}

/* A block message with a flat 32-bit address would add a base from its header. */
static bool loads_blocks(const Selector *s, const IrInst *inst)
{
    return inst->op == IR_LOAD && ir_access_components(inst) >= MAX_CHANNELS &&
           (s->f->caps->has_lsc || access_surface(inst) >= SURFACE_BUFFER ||
            ir_type_of(s->fn, inst->args[0]) == IR_I64);
}

unsigned gen_address_offset(const Selector *s, const IrInst *inst)
{
    bool has_header =
        loads_blocks(s, inst) && !s->f->caps->has_lsc && ir_type_of(s->fn, inst->args[0]) != IR_I64;
    return has_header ? BLOCK_ADDRESS_OFFSET : 0;
}

/* Uniform components come packed in a block, instead of one to a register. */
static unsigned load_block(Selector *s, Value v, const Value *components, unsigned first,
                           unsigned left)
{
    const IrInst *inst = inst_of(s, v);
    Send send = {.message = message_for(s, inst, GEN_READ),
                 .is_scalar = true,
                 .is_volatile = inst->flags & IR_VOLATILE,
                 .num_results = 1};
    unsigned bytes = MIN(4u << log2_u64(left), MAX_BLOCK_BYTES);
    send.message.kind = GEN_MSG_UNALIGNED_BLOCK;
    send.message.block_bytes = (uint16_t)bytes;
    send.header = scalar_row(s, inst->args[0], gen_address_offset(s, inst), 4 * first);
    send.results[0] = as_scalar(gen_new_block(s, natural_type(inst->type), bytes));
    gen_send(s, &send);
    for (unsigned i = 0; i < bytes / 4; i++)
        if (components[first + i])
            s->values[components[first + i]].arg =
                field_of(send.results[0], natural_type(inst->type), 4 * i);
    return bytes / 4;
}

static void select_load(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    unsigned count = ir_access_components(inst), first = 0;
    Value components[16];
    gen_find_components(s, v, components);
    while (loads_blocks(s, inst) && !is_varying(s, v) && count - first >= MAX_CHANNELS)
        first += load_block(s, v, components, first, count - first);
    for (; first < count; first += MAX_CHANNELS) {
        Send send = {.message = message_for(s, inst, GEN_READ),
                     .is_scalar = !is_varying(s, v),
                     .is_volatile = inst->flags & IR_VOLATILE};
        for (unsigned i = first; i < MIN(count, first + MAX_CHANNELS); i++) {
            if (components[i]) {
                send.message.channels |= (uint8_t)(1 << (i - first));
                send.results[send.num_results++] = result_row(s, components[i]);
            }
        }
        if (!send.num_results)
            continue;
        if (!is_in_dwords(inst, inst->type))
            use_bytes(&send.message, inst->type);
        send.address[send.num_address++] = address_row(s, inst->args[0], 4 * first, send.is_scalar);
        gen_send(s, &send);
    }
}

static void select_store(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    const Value *args = ir_args(s->fn, inst);
    unsigned count = inst->num_args - 1;
    for (unsigned first = 0; first < count; first += MAX_CHANNELS) {
        Send send = {.message = message_for(s, inst, GEN_WRITE),
                     .is_scalar = !is_varying(s, v),
                     .num_data = MIN(count - first, MAX_CHANNELS)};
        send.message.channels = (uint8_t)low_mask(send.num_data);
        if (!is_in_dwords(inst, ir_type_of(s->fn, args[1])))
            use_bytes(&send.message, ir_type_of(s->fn, args[1]));
        for (unsigned i = 0; i < send.num_data; i++)
            send.data[i] = send.is_scalar ? scalar_row(s, args[1 + first + i], 0, 0)
                                          : gen_read_packed(s, args[1 + first + i]);
        send.address[send.num_address++] = address_row(s, args[0], 4 * first, send.is_scalar);
        gen_send(s, &send);
    }
}

static void select_atomic(Selector *s, Value v)
{
    static const uint8_t operations[] = {
        [ATOMIC_ADD] = GEN_ATOMIC_ADD,         [ATOMIC_SUB] = GEN_ATOMIC_SUB,
        [ATOMIC_AND] = GEN_ATOMIC_AND,         [ATOMIC_OR] = GEN_ATOMIC_OR,
        [ATOMIC_XOR] = GEN_ATOMIC_XOR,         [ATOMIC_SMIN] = GEN_ATOMIC_IMIN,
        [ATOMIC_SMAX] = GEN_ATOMIC_IMAX,       [ATOMIC_UMIN] = GEN_ATOMIC_UMIN,
        [ATOMIC_UMAX] = GEN_ATOMIC_UMAX,       [ATOMIC_XCHG] = GEN_ATOMIC_XCHG,
        [ATOMIC_CMPXCHG] = GEN_ATOMIC_CMPXCHG,
    };
    const IrInst *inst = inst_of(s, v);
    if (inst->type == IR_I64 && !s->f->caps->has_a64)
        diag_fatal(s->f->job, s->line, "this device has no 64-bit atomics");
    Send send = {.message = message_for(s, inst, GEN_ATOMIC)};
    send.message.op = operations[inst->flags];
    send.message.data_bytes = (uint8_t)(ir_type_bits(inst->type) / 8);
    send.message.returns = s->uses[v].count;
    uint64_t step;
    if ((inst->flags == ATOMIC_ADD || inst->flags == ATOMIC_SUB) &&
        ir_get_const(s->fn, inst->args[1], &step) && step == 1)
        send.message.op = inst->flags == ATOMIC_ADD ? GEN_ATOMIC_INC : GEN_ATOMIC_DEC;
    else
        for (unsigned i = inst->num_args; --i;)
            send.data[send.num_data++] = gen_read_packed(s, inst->args[i]);
    send.address[send.num_address++] = gen_read_packed(s, inst->args[0]);
    if (send.message.returns)
        send.results[send.num_results++] = result_row(s, v);
    s->f->has_global_atomics |= access_surface(inst) != SURFACE_LOCAL;
    gen_send(s, &send);
}

void gen_select_memory(Selector *s, Value v)
{
    IrOp op = inst_of(s, v)->op;
    (op == IR_LOAD ? select_load : op == IR_STORE ? select_store : select_atomic)(s, v);
}

/* Reading the fence's result makes the thread wait for it. */
static void emit_fence(Selector *s, GenMessageKind kind, unsigned surface, unsigned control)
{
    Send send = {.message = {.kind = (uint8_t)kind,
                             .surface = (uint8_t)surface,
                             .control = (uint8_t)control,
                             .returns = true},
                 .header = whole_header(),
                 .is_scalar = true,
                 .is_volatile = true,
                 .num_results = 1};
    send.results[0] = as_scalar(gen_new_block(s, GEN_UD, 4));
    gen_send(s, &send);
    gen_emit(s, (Op){.op = GEN_MOV,
                     .dst = arf_arg(GEN_ARF_NULL, GEN_UD, 0),
                     .src = {send.results[0]},
                     .has_effect = true});
}

/* It names the group's barrier, or says how many threads signal it and how many wait. */
static Arg barrier_header(Selector *s)
{
    const GenCaps *caps = s->f->caps;
    Op op = {.op = GEN_AND,
             .dst = gen_new_block(s, GEN_UD, 4),
             .src = {header_dword(2), imm_arg(GEN_UD, caps->barrier_id_mask)},
             .lanes = 8,
             .no_mask = true};
    if (caps->barrier_id_mask) {
        MachRef ref = gen_emit(s, op);
        s->f->mach.vregs.data[op.dst.vreg].remake = ref;
        return op.dst;
    }
    Arg threads = field_of(header_dword(0), GEN_UB, THREAD_COUNT_BYTE);
    Arg twice = gen_emit_new(s, GEN_MUL, GEN_UD, threads, imm_arg(GEN_UW, 0x101));
    op.op = GEN_OR;
    op.src[0] = gen_emit_new(s, GEN_SHL, GEN_UD, twice, imm_arg(GEN_UD, 16));
    op.src[1].imm = caps->has_dataport ? 0 : BARRIER_SKIPS_ENDED_THREADS;
    gen_emit(s, op);
    return op.dst;
}

static void emit_barrier(Selector *s)
{
    Send send = {.message.kind = GEN_MSG_BARRIER, .is_scalar = true};
    if (!gen_recall(s, s->barrier_header, &send.header)) {
        MachRef resume = gen_begin_invariant(s);
        send.header = barrier_header(s);
        s->barrier_header = gen_end_invariant(s, resume, send.header);
    }
    gen_send(s, &send);
    if (s->f->caps->has_swsb)
        gen_emit(s, (Op){.op = GEN_SYNC, .function = GEN_SYNC_BAR, .has_effect = true});
    else
        gen_emit(
            s,
            (Op){.op = GEN_WAIT, .src = {arf_arg(GEN_ARF_NOTIFY, GEN_UD, 0)}, .has_effect = true});
    s->f->kernel->num_barriers = 1;
}

/* Before Gen11, local memory keeps a thread's accesses in order by itself. A barrier's fence need
 * only reach the group, which shares its first cache. */
void gen_select_sync(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    const GenCaps *caps = s->f->caps;
    unsigned by_lsc =
        !caps->has_lsc ? 0 : IR_FENCE_GLOBAL | (caps->has_dataport ? 0 : IR_FENCE_IMAGE);
    if (inst->imm & IR_FENCE_LOCAL && caps->has_local_fence)
        emit_fence(s, caps->has_lsc ? GEN_MSG_LSC_FENCE : GEN_MSG_FENCE, GEN_SURFACE_LOCAL, 0);
    if (inst->imm & by_lsc)
        emit_fence(s, GEN_MSG_LSC_FENCE, 0, inst->op == IR_BARRIER ? 0 : LSC_FENCE_DEVICE);
    if (inst->imm & (IR_FENCE_GLOBAL | IR_FENCE_IMAGE) & ~by_lsc)
        emit_fence(s, GEN_MSG_FENCE, 0, 0);
    if (inst->op == IR_BARRIER)
        emit_barrier(s);
    else
        mach_insert(&s->f->mach, s->before,
                    (MachInst){.flags = MACH_ORDERED,
                               .data = gen_add_template(s, (Template){.kind = TEMPLATE_NOTHING})},
                    NULL, 0);
}
