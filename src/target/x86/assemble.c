/* Turns allocated instructions into bytes: fills in the registers, makes two-address instructions
 * of three-address ones, drops needless jumps and resolves the rest. */
#include "target/x86/func.h"

enum {
    NO_LABEL = UINT32_MAX,
    LOOP_ALIGN = 32,
    FUSED_ORDER_ROWS = X86_VFMADD213PS - X86_VFMADD132PS
};
enum { CALLERS_REGS = 1 << X86_RBX | 1 << X86_RBP | 0xf000 };

typedef struct Item {
    X86Inst inst;
    uint32_t label; /* that it jumps to or defines */
    bool is_label, is_loop;
    MachRef ref;
} Item;

typedef struct Assembler {
    X86Func *f;
    VEC(Item) items;
    uint32_t *num_jumps; /* by label */
    MachRef ref;         /* that is being turned into items */
} Assembler;

static void emit(Assembler *a, X86Inst inst)
{
    VEC_PUSH(a->f->mach.arena, a->items, {inst, NO_LABEL, .ref = a->ref});
}

static uint8_t number_of(const Assembler *a, const MachOperand *operand)
{
    return (uint8_t)(operand->place >> log2_u64(a->f->mach.vregs.data[operand->vreg].size));
}

static X86Inst move(const Assembler *a, unsigned file, unsigned to, unsigned from)
{
    static const X86Op loads[] = {
        [FILE_GENERAL] = X86_MOV, [FILE_VECTOR] = X86_VMOVUPS, [FILE_MASK] = X86_KMOVW};
    static const X86Op stores[] = {
        [FILE_GENERAL] = X86_STORE, [FILE_VECTOR] = X86_VSTOREUPS, [FILE_MASK] = X86_KSTOREW};
    return (X86Inst){
        .op = (uint16_t)(to == X86_IN_MEMORY ? stores : loads)[file],
        .size = (uint8_t)(file == FILE_VECTOR ? a->f->vector_bytes : 8),
        .regs = {(uint8_t)to, (uint8_t)from},
        .evex = a->f->host.has_avx512,
        .base = WORKSPACE_REG,
        .index = X86_NO_REG,
    };
}

static void emit_copy(Assembler *a, MachRef ref)
{
    const MachOperand *to = mach_operands(&a->f->mach, ref), *from = to + 1;
    unsigned to_file = a->f->mach.vregs.data[to->vreg].file,
             from_file = a->f->mach.vregs.data[from->vreg].file;
    if (to_file == from_file && to->place == from->place)
        return;
    X86Inst inst = move(a, MAX(to_file, from_file), to_file ? number_of(a, to) : X86_IN_MEMORY,
                        from_file ? number_of(a, from) : X86_IN_MEMORY);
    inst.displacement = (int32_t)(to_file ? from : to)->place;
    emit(a, inst);
}

/* Exchanges two inputs of a truth table, given as the bits that they have in its index. */
static int64_t swap_inputs(int64_t table, unsigned x, unsigned y)
{
    int64_t swapped = 0;
    for (unsigned row = 0; row < 8; row++)
        swapped |= (table >> (!(row & x) == !(row & y) ? row : row ^ x ^ y) & 1) << row;
    return swapped;
}

/* The result has landed on another input, so the inputs change places. */
static void retie_vector(X86Inst *inst, uint8_t tied, unsigned other)
{
    if (inst->op == X86_VPTERNLOGD) {
        inst->imm = swap_inputs(inst->imm, 4, other == 1 ? 2 : 1);
        inst->regs[other] = tied;
        return;
    }
    bool is_addend_tied = (inst->op - X86_VFMADD132PS) / FUSED_ORDER_ROWS % 3 == 2;
    if (is_addend_tied) {
        inst->op -= 2 * FUSED_ORDER_ROWS;
        inst->regs[2] = inst->regs[3 - other];
    }
    inst->regs[1] = tied;
}

static void emit_tied_general(Assembler *a, X86Inst inst, uint8_t tied)
{
    uint8_t result = inst.regs[0];
    bool has_source = x86_ops[inst.op].operands[1] == 'e';
    if (inst.op == X86_ADD || inst.op == X86_ADD_IMM) {
        emit(a, (X86Inst){X86_LEA,
                          inst.size,
                          {result, X86_IN_MEMORY},
                          .base = tied,
                          .index = has_source ? inst.regs[1] : X86_NO_REG,
                          .displacement = (int32_t)inst.imm});
        return;
    }
    if (has_source && inst.regs[1] == result && inst.op != X86_SUB) {
        inst.regs[1] = tied;
        inst.condition ^= inst.op == X86_CMOV;
        emit(a, inst);
        return;
    }
    if (has_source && inst.regs[1] == result)
        emit(a, move(a, FILE_GENERAL, inst.regs[1] = SPARE_REG, result));
    emit(a, move(a, FILE_GENERAL, result, tied));
    emit(a, inst);
}

static void emit_inst(Assembler *a, MachRef ref)
{
    const MachFunc *mach = &a->f->mach;
    X86Inst inst = a->f->templates.data[mach->insts.data[ref].data];
    const MachOperand *tied = NULL;
    MACH_EACH_OPERAND (operand, mach, ref) {
        uint8_t reg = number_of(a, operand);
        switch (operand->role) {
        case ROLE_BASE: inst.base = reg; break;
        case ROLE_INDEX: inst.index = reg; break;
        case ROLE_MASK: inst.mask = reg; break;
        case ROLE_TIED: tied = operand; break;
        case ROLE_SPARE: emit(a, move(a, FILE_GENERAL, SPARE_REG, reg)); break;
        default: inst.regs[operand->role] = reg; break;
        }
    }
    uint8_t from = tied ? number_of(a, tied) : inst.regs[0];
    if (from != inst.regs[0] && mach->vregs.data[tied->vreg].file == FILE_GENERAL) {
        emit_tied_general(a, inst, from);
        return;
    }
    if (from != inst.regs[0] && inst.regs[1] == inst.regs[0])
        retie_vector(&inst, from, 1);
    else if (from != inst.regs[0] && inst.regs[2] == inst.regs[0])
        retie_vector(&inst, from, 2);
    else if (from != inst.regs[0])
        emit(a, move(a, FILE_VECTOR, inst.regs[0], from));
    emit(a, inst);
}

static bool is_jump(const Item *item, X86Op op)
{
    return !item->is_label && item->inst.op == op;
}

static void add_label(Assembler *a, uint32_t label, bool is_loop)
{
    while (a->num_jumps[label]) {
        uint32_t end = a->items.len;
        while (a->items.data[end - 1].is_label)
            end--;
        Item *last = &a->items.data[end - 1];
        if (last->label == label) {
            memmove(last, last + 1, (a->items.len-- - end) * sizeof *last);
        } else if (end == a->items.len && end > 1 && is_jump(last, X86_JMP) &&
                   is_jump(last - 1, X86_JCC) && last[-1].label == label) {
            last[-1].label = last->label;
            last[-1].inst.condition ^= 1;
            a->items.len--;
        } else {
            break;
        }
        a->num_jumps[label]--;
    }
    if (is_loop || a->num_jumps[label])
        VEC_PUSH(a->f->mach.arena, a->items,
                 {.label = label, .is_label = true, .is_loop = is_loop});
}

static void add_jump(Assembler *a, const MachInst *jump)
{
    if (a->items.len && is_jump(&VEC_LAST(a->items), X86_JMP))
        return;
    VEC_PUSH(a->f->mach.arena, a->items,
             {{jump->data ? X86_JCC : X86_JMP, .condition = (uint8_t)jump->data},
              jump->label,
              .ref = a->ref});
    a->num_jumps[jump->label]++;
}

static void list_items(Assembler *a, const RegSet *used)
{
    const MachFunc *mach = &a->f->mach;
    bool is_kernel = a->f->fn->kernel;
    uint64_t saved = is_kernel ? used->words[0] & CALLERS_REGS : 0;
    if (is_kernel)
        emit(a, (X86Inst){X86_VZEROUPPER});
    for (uint8_t reg = 0; reg < 16; reg++)
        if (saved >> reg & 1)
            emit(a, (X86Inst){X86_PUSH, .regs = {reg}});
    MACH_EACH_INST (ref, mach) {
        const MachInst *inst = &mach->insts.data[a->ref = ref];
        if (inst->kind == MACH_TARGET)
            emit_inst(a, ref);
        else if (inst->kind == MACH_COPY)
            emit_copy(a, ref);
        else if (inst->kind == MACH_JUMP)
            add_jump(a, inst);
        else if (inst->kind == MACH_LABEL || inst->kind == MACH_LOOP)
            add_label(a, inst->label, inst->kind == MACH_LOOP);
    }
    a->ref = 0;
    for (uint8_t reg = 16; reg--;)
        if (saved >> reg & 1)
            emit(a, (X86Inst){X86_POP, .regs = {reg}});
    if (is_kernel)
        emit(a, (X86Inst){X86_VZEROUPPER});
    emit(a, (X86Inst){X86_RET});
}

/* Fills with no-ops of up to 8 bytes. */
static uint32_t pad(uint8_t *code, uint32_t offset, uint32_t alignment)
{
    static const uint8_t nops[8][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
    };
    for (uint32_t size; (size = MIN(-offset & (alignment - 1), 8)); offset += size)
        memcpy(code + offset, nops[size - 1], size);
    return offset;
}

/* Encodes the items, and returns where each starts and the last ends. */
static uint32_t *lay_out(const Assembler *a, uint8_t *bytes, uint32_t *label_offsets)
{
    uint32_t offset = 0;
    uint32_t *starts = NEW_UNINIT(a->f->mach.arena, uint32_t, a->items.len + 1), *start = starts;
    VEC_EACH (item, a->items) {
        *start++ = offset;
        if (item->is_label)
            label_offsets[item->label] = offset =
                pad(bytes, offset, item->is_loop ? LOOP_ALIGN : 1);
        else
            offset += x86_encode(&item->inst, bytes + offset);
    }
    *start = offset;
    return starts;
}

uint32_t x86_assemble(X86Func *f, const RegSet *used)
{
    Arena *arena = f->mach.arena;
    Assembler a = {.f = f, .num_jumps = NEW_ARRAY(arena, uint32_t, f->mach.num_labels)};
    VEC_RESERVE(arena, a.items, f->mach.insts.len + f->mach.insts.len / 4 + 32);
    list_items(&a, used);

    X86Code *code = f->code;
    buffer_align(&code->bytes, MAX_VECTOR_BYTES);
    uint32_t origin = code->bytes.len;
    buffer_append(&code->bytes, f->constants.data, f->constants.len);
    code->constant_bytes += f->constants.len;

    /* Offsets count from the entry, which is aligned for a loop. */
    uint32_t entry = code->bytes.len;
    uint32_t *label_offsets = NEW_UNINIT(arena, uint32_t, f->mach.num_labels);
    uint8_t *bytes = arena_alloc(arena, (size_t)a.items.len * X86_MAX_INST_BYTES +
                                            (size_t)f->mach.num_labels * LOOP_ALIGN);
    const uint32_t *starts = lay_out(&a, bytes, label_offsets);
    for (uint32_t i = 0; i < a.items.len; i++) {
        Item *item = &a.items.data[i];
        X86Inst *inst = &item->inst;
        uint32_t start = entry + starts[i], end = entry + starts[i + 1];
        if (item->is_label)
            continue;
        if (item->label != NO_LABEL)
            inst->imm = entry + label_offsets[item->label];
        bool has_target = item->label != NO_LABEL || inst->op == X86_CALL;
        if (has_target)
            inst->imm -= end;
        if (inst->base == X86_RIP)
            inst->displacement -= (int32_t)(end - origin);
        if (has_target || inst->base == X86_RIP)
            x86_encode(inst, bytes + starts[i]);
        code->num_insts++;
        if (f->job->notes)
            regalloc_mark(&f->mach, item->ref, start, &code->marks);
        if (code->text) {
            buffer_printf(code->text, "%8x:  ", start);
            x86_print(code->text, inst, end);
            buffer_putc(code->text, '\n');
        }
    }
    buffer_append(&code->bytes, bytes, starts[a.items.len]);
    return entry;
}
