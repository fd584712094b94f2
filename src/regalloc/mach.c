#include "regalloc/mach.h"

void mach_init(MachFunc *f, Arena *arena, uint32_t expected_insts)
{
    *f = (MachFunc){.arena = arena};
    VEC_RESERVE(arena, f->insts, expected_insts);
    VEC_RESERVE(arena, f->operands, (size_t)expected_insts * 3);
    VEC_RESERVE(arena, f->vregs, expected_insts);
    VEC_PUSH(arena, f->insts, {0});
    VEC_PUSH(arena, f->vregs, {0});
}

Vreg mach_new_vreg(MachFunc *f, VregInfo info)
{
    VEC_PUSH(f->arena, f->vregs, info);
    return f->vregs.len - 1;
}

static void link_before(MachFunc *f, MachRef ref, MachRef before)
{
    MachInst *insts = f->insts.data;
    insts[ref].prev = insts[before].prev;
    insts[ref].next = before;
    insts[insts[before].prev].next = ref;
    insts[before].prev = ref;
}

MachRef mach_insert(MachFunc *f, MachRef before, MachInst head, const MachOperand *operands,
                    unsigned num_operands)
{
    head.first_operand = f->operands.len;
    head.num_operands = (uint16_t)num_operands;
    VEC_RESERVE(f->arena, f->operands, (size_t)f->operands.len + num_operands);
    for (unsigned i = 0; i < num_operands; i++)
        f->operands.data[f->operands.len++] = operands[i];
    VEC_PUSH(f->arena, f->insts, head);
    link_before(f, f->insts.len - 1, before);
    return f->insts.len - 1;
}

MachRef mach_insert_copy(MachFunc *f, MachRef before, MachOperand to, MachOperand from,
                         SourceLine line)
{
    MachInst head = {.kind = MACH_COPY, .flags = MACH_PURE, .line = line};
    return mach_insert(f, before, head, (MachOperand[]){to, from}, 2);
}

/* The removed instruction keeps its links, so a walk can go on from it. */
void mach_remove(MachFunc *f, MachRef ref)
{
    MachInst *insts = f->insts.data;
    insts[insts[ref].prev].next = insts[ref].next;
    insts[insts[ref].next].prev = insts[ref].prev;
}

void mach_move(MachFunc *f, MachRef ref, MachRef before)
{
    mach_remove(f, ref);
    link_before(f, ref, before);
}

MachRef mach_open_scope(MachFunc *f, MachKind kind, uint32_t label)
{
    VEC_PUSH(f->arena, f->open_scopes,
             mach_insert(f, 0, (MachInst){.kind = (uint8_t)kind, .label = label}, NULL, 0));
    return VEC_LAST(f->open_scopes);
}

void mach_close_scope(MachFunc *f)
{
    mach_insert(f, 0, (MachInst){.kind = MACH_END_SCOPE}, NULL, 0);
    f->open_scopes.len--;
}

static bool is_plain_use(const MachOperand *operand)
{
    return (operand->flags & (MACH_USE | MACH_DEF)) == MACH_USE;
}

/* An update counts as a read of the earlier writes only once it is known to stay. */
void mach_remove_dead(MachFunc *f)
{
    ArenaMark mark = arena_mark(f->arena);
    uint32_t *uses = NEW_ARRAY(f->arena, uint32_t, f->vregs.len);
    MACH_EACH_INST (ref, f)
        MACH_EACH_OPERAND (operand, f, ref)
            uses[operand->vreg] += is_plain_use(operand);
    for (MachRef ref = f->insts.data[0].prev; ref; ref = f->insts.data[ref].prev) {
        bool needed = !(f->insts.data[ref].flags & MACH_PURE);
        MACH_EACH_OPERAND (operand, f, ref)
            needed |= (operand->flags & MACH_DEF) && uses[operand->vreg];
        MACH_EACH_OPERAND (operand, f, ref) {
            if (needed)
                uses[operand->vreg] += (operand->flags & MACH_USE) && !is_plain_use(operand);
            else
                uses[operand->vreg] -= is_plain_use(operand);
        }
        if (!needed)
            mach_remove(f, ref);
    }
    arena_release(f->arena, mark);
}
