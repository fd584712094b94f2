/* Moves whole registers from and to a thread's own memory: its payload, and its spills. These use
 * only the spare registers, so they need no allocation. */
#include "target/gen/assembler.h"

enum {
    MAX_BLOCK_REGS = 4,
    SCRATCH_MESSAGE_REACH = 128 << 10,
    OWORD_BYTES = 16,
    HEADER_ADDRESS_DWORD = 2,
    PAYLOAD_BASE_MASK = ~63,
    SURFACE_STATE_SHIFT = 4,
    SCRATCH_UNIT_SHIFT = 10,
    SMALL_SCRATCH_BYTES = 12 << 10,
    SCRATCH_SIZE_DWORD = 3, /* of r0, in its low four bits */
    LARGEST_SCRATCH_CODE = 11,
    THREAD_ID_MASK = 0x1ff, /* beside the base of the scratch space */
};

static GenOperand dword_of(unsigned reg, unsigned index)
{
    return gen_src(GEN_GRF, reg, 4 * index, GEN_UD, 0);
}

static void emit_scalar(Assembler *a, GenOpcode op, GenOperand to, GenOperand x, GenOperand y)
{
    GenInst inst = asm_scalar(op, to, x, y);
    asm_emit(a, &inst);
}

static void emit_move(Assembler *a, GenOperand to, GenOperand from)
{
    emit_scalar(a, GEN_MOV, to, from, (GenOperand){0});
}

static void emit_copy(Assembler *a, uint32_t to, uint32_t from, unsigned size)
{
    GenInst move = asm_whole_move(a, FILE_GRF, to, FILE_GRF, from, size);
    asm_emit(a, &move);
}

/* `first` has the header or the address. A write's data follows it, unless `data` is a register. */
static void emit_block(Assembler *a, GenMessage message, unsigned first, unsigned data)
{
    message.lanes = message.kind == GEN_MSG_LSC_BLOCK          ? 1
                    : message.block_bytes > a->caps->reg_bytes ? 16
                                                               : 8;
    message.data_bytes = 4;
    GenInst send = {.op = GEN_SEND,
                    .exec_size = message.lanes,
                    .no_mask = true,
                    .dst = gen_dst(GEN_ARF, GEN_ARF_NULL, 0, GEN_UD, 1),
                    .src = {dword_of(first, 0)}};
    if (message.access == GEN_READ)
        send.dst = gen_dst(GEN_GRF, data, 0, GEN_UD, 1);
    else if (data)
        send.src[1] = dword_of(data, 0);
    CHECK(a->f->job, gen_encode_message(a->caps, &message, &send));
    gen_address_scratch(a->caps, &message, &send);
    asm_emit(a, &send);
}

/* A stateless block adds the base in its header, where r0 has the scratch space. The data may be in
 * the only spare register, so the header lends a dword for the offset and gets it back. */
static void emit_far_block(Assembler *a, GenMessage message, unsigned header, unsigned data)
{
    GenOperand lent = dword_of(header, HEADER_ADDRESS_DWORD);
    GenOperand saved = gen_src(GEN_ARF, GEN_ARF_ADDRESS, 0, GEN_UD, 0);
    emit_move(a, saved, lent);
    emit_move(a, lent, gen_imm(GEN_UD, message.scratch_offset / OWORD_BYTES));
    message.kind = GEN_MSG_BLOCK;
    message.surface = GEN_SURFACE_STATELESS;
    message.scratch_offset = 0;
    emit_block(a, message, header, data);
    emit_move(a, lent, saved);
}

/* Returns how many bytes it moved. */
static unsigned spill_block(Assembler *a, GenAccess access, uint32_t place, uint32_t offset,
                            unsigned size)
{
    const GenCaps *caps = a->caps;
    unsigned reg_bytes = caps->reg_bytes, spare = gen_first_spare(a->f), data = place / reg_bytes;
    bool gathers = access == GEN_WRITE && !caps->has_split_send;
    unsigned regs = MIN(1u << log2_u64(size / reg_bytes), gathers ? 2 : MAX_BLOCK_REGS);
    GenMessage message = {.kind = GEN_MSG_SCRATCH,
                          .access = (uint8_t)access,
                          .block_bytes = (uint16_t)(regs * reg_bytes),
                          .scratch_offset = offset};
    if (caps->has_lsc) {
        message.kind = GEN_MSG_LSC_BLOCK;
        message.surface = GEN_SURFACE_STATE;
        emit_move(a, dword_of(spare, 0), gen_imm(GEN_UD, offset));
        emit_block(a, message, spare, data);
        return message.block_bytes;
    }
    if (gathers) {
        emit_copy(a, spare * reg_bytes, HEADER_REG, reg_bytes);
        if (data != spare + 1)
            emit_copy(a, (spare + 1) * reg_bytes, place, message.block_bytes);
    }
    (offset + message.block_bytes > SCRATCH_MESSAGE_REACH ? emit_far_block : emit_block)(
        a, message, gathers ? spare : HEADER_REG, gathers ? 0 : data);
    return message.block_bytes;
}

/* A value that shares its register goes by way of a spare one. */
void asm_spill(Assembler *a, GenAccess access, uint32_t place, uint32_t offset, unsigned size)
{
    unsigned reg_bytes = a->caps->reg_bytes;
    if (size >= reg_bytes) {
        for (unsigned done = 0; done < size;)
            done += spill_block(a, access, place + done, offset + done, size - done);
        return;
    }
    uint32_t spare = MIN(gen_first_spare(a->f) + 1, a->f->num_regs - 1) * reg_bytes;
    if (access == GEN_WRITE)
        emit_copy(a, spare, place, size);
    spill_block(a, access, spare, offset, reg_bytes);
    if (access == GEN_READ)
        emit_copy(a, place, spare, size);
}

/* The payload is reached as IGC does: through a header of zeroes before Xe-HPC, and then by LSC. */
static GenOperand begin_payload_address(Assembler *a, unsigned reg)
{
    bool has_header = !a->caps->has_native_simd32;
    if (has_header)
        asm_emit(a, &(GenInst){.op = GEN_MOV,
                               .exec_size = 8,
                               .no_mask = true,
                               .dst = gen_dst(GEN_GRF, reg, 0, GEN_UD, 1),
                               .src = {gen_imm(GEN_UD, 0)}});
    GenOperand address = dword_of(reg, has_header ? HEADER_ADDRESS_DWORD : 0);
    emit_scalar(a, GEN_AND, address, dword_of(HEADER_REG, 0), gen_imm(GEN_D, PAYLOAD_BASE_MASK));
    return address;
}

static void load_payload(Assembler *a, GenOperand address, unsigned first, unsigned count)
{
    bool has_header = address.subreg;
    for (unsigned regs; count; count -= regs, first += regs) {
        regs = MIN(1u << log2_u64(count), MAX_BLOCK_REGS);
        GenMessage message = {.kind = has_header ? GEN_MSG_UNALIGNED_BLOCK : GEN_MSG_LSC_BLOCK,
                              .surface = has_header ? GEN_SURFACE_STATELESS_INCOHERENT
                                                    : GEN_SURFACE_STATELESS,
                              .block_bytes = (uint16_t)(regs * a->caps->reg_bytes)};
        emit_block(a, message, address.reg, first);
        if (count > regs)
            emit_scalar(a, GEN_ADD, address, address, gen_imm(GEN_UW, message.block_bytes));
    }
}

/* In memory the cross-thread data comes first, then each thread's local ids. Where the hardware
 * makes the ids itself, the thread starts after the code that loads them. */
static unsigned load_local_ids(Assembler *a)
{
    const GenFunc *f = a->f;
    unsigned id_bytes = f->kernel->per_thread.data->size, id_regs = id_bytes / a->caps->reg_bytes;
    unsigned spare = gen_first_spare(f);
    GenOperand address = begin_payload_address(a, spare), own = dword_of(spare + 1, 0);
    emit_scalar(a, GEN_MUL, own, gen_src(GEN_GRF, HEADER_REG, THREAD_INDEX_BYTE, GEN_UB, 0),
                gen_imm(GEN_UW, id_bytes));
    GenInst sum = asm_scalar(GEN_ADD3, address, address, own);
    sum.src[2] = gen_imm(GEN_UW, f->cross_thread_bytes);
    asm_emit(a, &sum);
    load_payload(a, address, 1, id_regs);
    asm_align(a, ZEBIN_ENTRY_ALIGNMENT);
    f->kernel->skip_per_thread_load = a->bytes.len;
    return id_regs;
}

static void load_inputs(Assembler *a)
{
    const GenFunc *f = a->f;
    unsigned id_regs = f->kernel->per_thread.len ? load_local_ids(a) : 0;
    if (f->cross_thread_regs)
        load_payload(a, begin_payload_address(a, gen_first_spare(f) + 1), 1 + id_regs,
                     f->cross_thread_regs);
}

/* Where the hardware's scratch space is too small, the driver allocates a buffer with room for
 * every thread. r0 is made to point at this one's part, so the rest of the code sees no difference.
 */
static void move_scratch_to_buffer(Assembler *a, uint32_t bytes)
{
    const GenFunc *f = a->f;
    ZebinKernel *kernel = f->kernel;
    kernel->private_bytes = bytes;
    VEC_PUSH(&f->job->arena, kernel->payload, {ZEBIN_ARG_PRIVATE_BASE, f->cross_thread_bytes, 4});
    unsigned buffer_reg =
        1 + (kernel->per_thread.data->size + f->cross_thread_bytes) / a->caps->reg_bytes;
    GenOperand base = dword_of(HEADER_REG, SCRATCH_BASE_DWORD),
               size = dword_of(HEADER_REG, SCRATCH_SIZE_DWORD),
               part = dword_of(gen_first_spare(f), 0);
    emit_scalar(a, GEN_AND, part, base, gen_imm(GEN_UD, THREAD_ID_MASK));
    emit_scalar(a, GEN_MUL, part, part, gen_imm(GEN_UW, bytes >> SCRATCH_UNIT_SHIFT));
    emit_scalar(a, GEN_SHL, part, part, gen_imm(GEN_UD, SCRATCH_UNIT_SHIFT));
    emit_scalar(a, GEN_ADD, part, part, dword_of(buffer_reg, 0));
    emit_scalar(a, GEN_AND, base, base, gen_imm(GEN_UD, ~SCRATCH_BASE_MASK));
    emit_scalar(a, GEN_OR, base, base, part);
    emit_scalar(a, GEN_OR, size, size, gen_imm(GEN_UD, LARGEST_SCRATCH_CODE));
}

static void claim_scratch(Assembler *a, uint32_t bytes)
{
    const GenFunc *f = a->f;
    bytes = align_up32(bytes, 1 << SCRATCH_UNIT_SHIFT);
    if (!a->caps->has_small_scratch)
        f->kernel->scratch_bytes[0] = 1u << log2_u64(2 * (uint64_t)bytes - 1);
    else if (bytes <= SMALL_SCRATCH_BYTES)
        f->kernel->scratch_bytes[0] = bytes;
    else
        move_scratch_to_buffer(a, bytes);
    if (a->caps->has_lsc) {
        GenOperand state = dword_of(gen_first_spare(f), 0);
        emit_scalar(a, GEN_AND, state, dword_of(HEADER_REG, SCRATCH_BASE_DWORD),
                    gen_imm(GEN_D, SCRATCH_BASE_MASK));
        emit_scalar(a, GEN_SHR,
                    gen_src(GEN_ARF, GEN_ARF_ADDRESS, 4 * SCRATCH_STATE_DWORD, GEN_UD, 0), state,
                    gen_imm(GEN_UD, SURFACE_STATE_SHIFT));
    }
}

void asm_prologue(Assembler *a)
{
    if (a->caps->loads_own_payload)
        load_inputs(a);
    uint64_t scratch = gen_scratch_bytes(a->code, a->f->memory);
    if (scratch && scratch <= MAX_SCRATCH_BYTES)
        claim_scratch(a, (uint32_t)scratch);
}
