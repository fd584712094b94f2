#include "regalloc/intervals.h"

/* Leaves each register's number of mentions in last_end, and returns their sum. */
static uint32_t number_positions(MachFunc *f, const bool *wanted, Intervals *out)
{
    VEC(uint32_t) scopes = {0};
    uint32_t position = 0, total = 0;
    MACH_EACH_INST (ref, f) {
        out->order[++position] = ref;
        MachKind kind = f->insts.data[ref].kind;
        if (kind == MACH_SCOPE || kind == MACH_LOOP)
            VEC_PUSH(f->arena, scopes, position);
        else if (kind == MACH_END_SCOPE && scopes.len)
            out->scope_end[VEC_POP(scopes)] = position;
        MACH_EACH_OPERAND (operand, f, ref) {
            out->of[operand->vreg].last_end += wanted[operand->vreg];
            total += wanted[operand->vreg];
        }
    }
    out->num_positions = position + 1;
    return total;
}

Intervals intervals_find(MachFunc *f, const bool *wanted)
{
    Intervals out = {
        .order = NEW_UNINIT(f->arena, MachRef, f->insts.len),
        .scope_end = NEW_UNINIT(f->arena, uint32_t, f->insts.len),
        .of = NEW_ARRAY(f->arena, Interval, f->vregs.len),
    };
    out.mentions = NEW_UNINIT(f->arena, Mention, number_positions(f, wanted, &out));
    for (uint32_t vreg = 0, offset = 0; vreg < f->vregs.len; vreg++) {
        uint32_t count = out.of[vreg].last_end;
        out.of[vreg].first = out.of[vreg].last_end = offset;
        offset += count;
    }

    VEC(uint32_t) loops = {0};
    for (uint32_t position = 1; position < out.num_positions; position++) {
        MachRef ref = out.order[position];
        if (f->insts.data[ref].kind == MACH_LOOP)
            VEC_PUSH(f->arena, loops, position);
        else if (loops.len && out.scope_end[VEC_LAST(loops)] == position)
            loops.len--;
        MACH_EACH_OPERAND (operand, f, ref) {
            if (!wanted[operand->vreg])
                continue;
            Interval *interval = &out.of[operand->vreg];
            out.mentions[interval->last_end++] =
                position << MENTION_FLAG_BITS |
                (operand->flags & (MACH_USE | MACH_DEF | MACH_EARLY));
            if (!interval->start)
                interval->start = position;
            if (interval->end >= position)
                continue;
            interval->end = position;
            for (uint32_t i = loops.len; i-- && loops.data[i] > interval->start;)
                interval->end = out.scope_end[loops.data[i]];
        }
    }
    return out;
}

Intervals intervals_find_in_file(MachFunc *f, unsigned file)
{
    bool *wanted = NEW_ARRAY(f->arena, bool, f->vregs.len);
    for (Vreg vreg = 1; vreg < f->vregs.len; vreg++)
        wanted[vreg] = f->vregs.data[vreg].file == file;
    return intervals_find(f, wanted);
}
