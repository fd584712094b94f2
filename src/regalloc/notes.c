/* Register pressure and spills, for a report and for the choice of a width. */
#include "regalloc/intervals.h"
#include "regalloc/regalloc.h"

void regalloc_note_pressure(MachFunc *f, const RegFile *file)
{
    if (file->reg_bytes < f->pressure_reg_bytes)
        return;
    Intervals intervals = intervals_find_in_file(f, file->id);
    int64_t *changes = NEW_ARRAY(f->arena, int64_t, intervals.num_positions + 1), bytes = 0;
    for (Vreg vreg = 1; vreg < f->vregs.len; vreg++) {
        const Interval *interval = &intervals.of[vreg];
        if (interval->start) {
            changes[interval->start] += f->vregs.data[vreg].size;
            changes[MAX(interval->end, interval->start + 1)] -= f->vregs.data[vreg].size;
        }
    }
    f->pressure_reg_bytes = file->reg_bytes;
    f->pressure.data = NEW_ARRAY(f->arena, uint32_t, f->insts.len);
    f->pressure.len = f->insts.len;
    for (uint32_t position = 1; position < intervals.num_positions; position++) {
        bytes += changes[position];
        f->pressure.data[intervals.order[position]] =
            (uint32_t)((bytes + file->reg_bytes - 1) / file->reg_bytes);
    }
}

static CodePurpose purpose_of(const MachFunc *f, MachRef ref)
{
    if (f->insts.data[ref].kind != MACH_COPY)
        return CODE_ORDINARY;
    const MachOperand *to = mach_operands(f, ref), *from = to + 1;
    return f->vregs.data[to->vreg].file == MACH_MEMORY     ? CODE_SPILL
           : f->vregs.data[from->vreg].file == MACH_MEMORY ? CODE_RELOAD
                                                           : CODE_ORDINARY;
}

unsigned regalloc_spill_percent(const MachFunc *f)
{
    enum { TURNS_LOG = 3, MAX_DEPTH = 4 };
    VEC(uint32_t) outer_depths = {0};
    uint64_t all = 1, spills = 0;
    uint32_t depth = 0;
    MACH_EACH_INST (ref, f) {
        MachKind kind = f->insts.data[ref].kind;
        uint64_t weight = UINT64_C(1) << TURNS_LOG * MIN(depth, MAX_DEPTH);
        if (kind == MACH_SCOPE || kind == MACH_LOOP) {
            VEC_PUSH(f->arena, outer_depths, depth);
            depth += kind == MACH_LOOP;
        } else if (kind == MACH_END_SCOPE && outer_depths.len) {
            depth = VEC_POP(outer_depths);
        } else if (kind <= MACH_COPY) {
            all += weight;
            spills += purpose_of(f, ref) == CODE_ORDINARY ? 0 : weight;
        }
    }
    return (unsigned)(100 * spills / all) + (spills > 0);
}

void regalloc_mark(const MachFunc *f, MachRef ref, uint32_t offset, CodeMarks *marks)
{
    /* What the allocator added has the pressure of what comes before it. */
    uint32_t pressure = ref && ref < f->pressure.len ? f->pressure.data[ref]
                        : marks->len                 ? VEC_LAST(*marks).pressure
                                                     : 0;
    VEC_PUSH(&f->arena->job->arena, *marks,
             {offset, f->insts.data[ref].line, pressure, purpose_of(f, ref)});
}
