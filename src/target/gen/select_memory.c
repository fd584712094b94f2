/* Loads, stores, atomics, fences and barriers. */
#include "target/gen/select.h"

enum {
    MAX_CHANNELS = 4,
    BLOCK_ADDRESS_OFFSET = 8,
    MAX_BLOCK_BYTES = 64,
    BARRIER_ID_MASK = 0x8f000000
};

static const Arg none;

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
                                                 : GEN_SURFACE_STATELESS),
    };
}

/* A scalar at the start of a register, where a one-lane message finds it. */
static Arg scalar_row(Selector *s, Value v, unsigned offset, unsigned addend)
{
    GenType type = lane_type(int_type(inst_of(s, v)->type, false));
    Arg row = as_scalar(gen_new_block(s, type, gen_type_bytes(type) * (offset ? 1 : 8)));
    Arg from = gen_read(s, v, int_type(inst_of(s, v)->type, false),
                        TAKES_STRIDE | TAKES_ZERO_EXTENDED | (addend ? 0 : TAKES_IMMEDIATE));
    gen_emit(s, (Op){.op = addend ? GEN_ADD : GEN_MOV,
                     .dst = field_of(row, type, offset),
                     .src = {from, addend ? imm_arg(GEN_UD, addend) : none}});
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
    gen_emit(s, (Op){.op = GEN_ADD,
                     .dst = row,
                     .src = {gen_read(s, address, type, TAKES_STRIDE), imm_arg(GEN_D, offset)}});
    return row;
}

static Arg result_row(Selector *s, Value v)
{
    GenType type = natural_type(inst_of(s, v)->type);
    s->values[v].arg = is_varying(s, v)
                           ? gen_new_reg(s, type, true)
                           : as_scalar(gen_new_block(s, type, 8 * MAX(gen_type_bytes(type), 4)));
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
    send.header =
        scalar_row(s, inst->args[0], send.message.a64 ? 0 : BLOCK_ADDRESS_OFFSET, 4 * first);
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
    while (!is_varying(s, v) && count - first >= MAX_CHANNELS &&
           access_surface(inst) != SURFACE_LOCAL)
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
    Send send = {.message = message_for(s, inst, GEN_ATOMIC)};
    send.message.op = operations[inst->flags];
    send.message.data_bytes = (uint8_t)(ir_type_bits(inst->type) / 8);
    send.message.returns = s->values[v].num_uses;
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
static void emit_fence(Selector *s)
{
    Send send = {.message = {.kind = GEN_MSG_FENCE, .returns = true},
                 .header = whole_header(),
                 .is_scalar = true,
                 .num_results = 1};
    send.results[0] = as_scalar(gen_new_block(s, GEN_UD, 4));
    gen_send(s, &send);
    gen_emit(s, (Op){.op = GEN_MOV,
                     .dst = arf_arg(GEN_ARF_NULL, GEN_UD, 0),
                     .src = {send.results[0]},
                     .has_effect = true});
}

static void emit_barrier(Selector *s)
{
    Send send = {.message.kind = GEN_MSG_BARRIER, .is_scalar = true};
    if (!gen_recall(s, s->barrier_header, &send.header)) {
        MachRef resume = gen_begin_invariant(s);
        send.header = gen_new_block(s, GEN_UD, 4);
        MachRef ref = gen_emit(s, (Op){.op = GEN_AND,
                                       .dst = send.header,
                                       .src = {header_dword(2), imm_arg(GEN_UD, BARRIER_ID_MASK)},
                                       .lanes = 8,
                                       .no_mask = true});
        s->f->mach.vregs.data[send.header.vreg].remake = ref;
        s->barrier_header = gen_end_invariant(s, resume, send.header);
    }
    gen_send(s, &send);
    gen_emit(s,
             (Op){.op = GEN_WAIT, .src = {arf_arg(GEN_ARF_NOTIFY, GEN_UD, 0)}, .has_effect = true});
    s->f->kernel->num_barriers = 1;
}

/* Local memory keeps a thread's accesses in order by itself. */
void gen_select_sync(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    if (inst->imm & (IR_FENCE_GLOBAL | IR_FENCE_IMAGE))
        emit_fence(s);
    if (inst->op == IR_BARRIER)
        emit_barrier(s);
    else
        mach_insert(&s->f->mach, s->before,
                    (MachInst){.flags = MACH_ORDERED,
                               .data = gen_add_template(s, (Template){.kind = TEMPLATE_NOTHING})},
                    NULL, 0);
}
