/* Appends machine instructions, and keeps the constants that they read. */
#include "target/x86/select.h"

static Operand new_series(Selector *s, uint8_t file, unsigned size, unsigned count)
{
    Operand first = {OPERAND_REG, .steps = count > 1, .vreg = s->f->mach.vregs.len};
    while (count--)
        mach_new_vreg(&s->f->mach,
                      (VregInfo){.size = (uint16_t)size, .align = (uint16_t)size, .file = file});
    return first;
}

Operand x86_new_general(Selector *s)
{
    return new_series(s, FILE_GENERAL, 8, 1);
}

Operand x86_new_vectors(Selector *s, unsigned count)
{
    return new_series(s, FILE_VECTOR, s->f->vector_bytes, count);
}

Operand x86_new_masks(Selector *s, unsigned count)
{
    return s->f->host.has_avx512 ? new_series(s, FILE_MASK, 2, count) : x86_new_vectors(s, count);
}

/* A series is consecutive registers or constants, or else a list that `index` finds. */
Operand x86_nth(const Selector *s, Operand series, unsigned index)
{
    if (!series.steps)
        return series;
    if (series.kind == OPERAND_REG && series.index) {
        Operand listed = s->lists.data[series.index - 1 + index];
        listed.inverted = series.inverted;
        return listed;
    }
    series.steps = false;
    if (series.kind == OPERAND_REG)
        series.vreg += index;
    else
        series.displacement += (int32_t)(index * s->f->vector_bytes);
    return series;
}

typedef struct Operands {
    MachOperand list[8];
    unsigned count;
} Operands;

static void add(Operands *operands, Vreg vreg, unsigned flags, unsigned role)
{
    if (vreg)
        operands->list[operands->count++] = (MachOperand){vreg, (uint8_t)flags, (uint8_t)role};
}

MachRef x86_emit(Selector *s, Emit e)
{
    X86Func *f = s->f;
    X86Inst inst = {
        .op = (uint16_t)e.op,
        .size = (uint8_t)(e.size ? e.size : f->vector_bytes),
        .condition = (uint8_t)e.condition,
        .evex = f->host.has_avx512,
        .zeroes = e.zeroes && e.mask.kind,
        .imm = e.imm,
    };
    Operands operands;
    operands.count = 0;
    bool writes = e.args[0].kind == OPERAND_REG && !(e.flags & WRITES_NOTHING);
    if (writes)
        add(&operands, e.args[0].vreg,
            MACH_DEF | (e.flags & READS_FIRST ? MACH_USE : 0) |
                (e.flags & WRITES_EARLY ? MACH_EARLY : 0),
            0);
    add(&operands, e.tied.vreg, MACH_USE, e.op == X86_CMPXCHG ? ROLE_SPARE : ROLE_TIED);
    for (unsigned i = writes; i < 4 && e.args[i].kind; i++) {
        const Operand *arg = &e.args[i];
        if (arg->kind == OPERAND_REG) {
            /* A gather clears its mask as it goes. */
            add(&operands, arg->vreg,
                MACH_USE | (e.op >= X86_VGATHERDPS && e.op <= X86_VGATHERQPD ? MACH_DEF : 0), i);
            continue;
        }
        inst.regs[i] = X86_IN_MEMORY;
        inst.base = arg->kind == OPERAND_CONSTANT ? X86_RIP : WORKSPACE_REG;
        inst.index = X86_NO_REG;
        inst.scale_log2 = arg->scale_log2;
        inst.displacement = arg->displacement;
        add(&operands, arg->vreg, MACH_USE, ROLE_BASE);
        add(&operands, arg->index, MACH_USE, ROLE_INDEX);
    }
    add(&operands, e.mask.vreg,
        MACH_USE | (e.op >= X86_KGATHERDPS && e.op <= X86_KSCATTERQPD ? MACH_DEF : 0), ROLE_MASK);
    VEC_PUSH(s->arena, f->templates, inst);
    MachInst head = {.flags = writes && !(e.flags & HAS_EFFECT) ? MACH_PURE : MACH_PINNED,
                     .data = f->templates.len - 1,
                     .line = s->line};
    return mach_insert(&f->mach, s->before, head, operands.list, operands.count);
}

/* The exclusive or of any register with itself is zero, and waits for nothing. */
static MachRef load(Selector *s, Operand to, Operand from)
{
    static const uint8_t zeroes[MAX_VECTOR_BYTES];
    if (from.kind == OPERAND_CONSTANT &&
        !memcmp(s->f->constants.data + from.displacement, zeroes, s->f->vector_bytes))
        return x86_emit(s, (Emit){X86_VXORPS, 16, {to}});
    return x86_emit(s, (Emit){X86_VMOVUPS, .args = {to, from}});
}

void x86_copy(Selector *s, Operand to, Operand from)
{
    if (from.kind == OPERAND_REG)
        mach_insert_copy(&s->f->mach, s->before, mach_def(to.vreg), mach_use(from.vreg), s->line);
    else
        load(s, to, from);
}

Operand x86_constant(Selector *s, const void *lanes)
{
    X86Func *f = s->f;
    uint64_t words[3];
    memcpy(words, lanes, sizeof words);
    uint32_t *slot = &s->constant_slots[(words[0] + 3 * words[1] + 5 * words[2]) *
                                            UINT64_C(0x9e3779b97f4a7c15) >>
                                        56];
    if (!*slot || memcmp(f->constants.data + *slot - 1, lanes, f->vector_bytes) != 0)
        *slot = (uint32_t)x86_constant_series(s, lanes, 1).displacement + 1;
    return (Operand){OPERAND_CONSTANT, .displacement = (int32_t)(*slot - 1)};
}

Operand x86_constant_series(Selector *s, const void *lanes, unsigned count)
{
    X86Func *f = s->f;
    uint32_t offset = f->constants.len, size = count * f->vector_bytes;
    VEC_RESERVE(s->arena, f->constants, offset + size);
    memcpy(f->constants.data + offset, lanes, size);
    f->constants.len += size;
    return (Operand){OPERAND_CONSTANT, .steps = count > 1, .displacement = (int32_t)offset};
}

Operand x86_splat(Selector *s, unsigned lane_bytes, uint64_t bits)
{
    uint64_t lanes[MAX_VECTOR_BYTES / 8];
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        lanes[i] = lane_bytes == 8 ? bits : (uint32_t)bits * UINT64_C(0x100000001);
    return x86_constant(s, lanes);
}

Operand x86_in_register(Selector *s, Operand vector)
{
    if (vector.kind == OPERAND_REG)
        return vector;
    Operand reg = x86_new_vectors(s, 1);
    MachRef ref = load(s, reg, vector);
    if (vector.kind == OPERAND_CONSTANT)
        s->f->mach.vregs.data[reg.vreg].remake = ref;
    return reg;
}

Operand x86_vector_op(Selector *s, X86Op op, Operand x, Operand y, int64_t imm)
{
    /* Only EVEX can shift straight from memory. */
    if (y.kind || x86_ops[op].operands[0] == 'v')
        x = x86_in_register(s, x);
    Operand result = x86_ops[op].operands[0] == 'k' ? x86_new_masks(s, 1) : x86_new_vectors(s, 1);
    x86_emit(s, (Emit){op, .args = {result, x, y}, .imm = imm});
    return result;
}

Operand x86_general_op(Selector *s, X86Op op, unsigned size, Operand tied, Operand source,
                       int64_t imm)
{
    Operand result = x86_new_general(s);
    x86_emit(s, (Emit){op, size, {result, source}, tied, imm});
    return result;
}
