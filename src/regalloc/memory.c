/* Packs spills into memory: one whose interval has ended gives its place to the next of its size.
 */
#include "regalloc/intervals.h"
#include "regalloc/regalloc.h"

enum { NUM_SIZE_CLASSES = 17 };

static unsigned size_class(const MachFunc *f, Vreg vreg)
{
    return log2_u64(2u * f->vregs.data[vreg].size - 1);
}

uint32_t regalloc_memory(MachFunc *f, uint32_t base)
{
    ArenaMark mark = arena_mark(f->arena);
    Intervals intervals = intervals_find_in_file(f, MACH_MEMORY);
    uint32_t *places = NEW_UNINIT(f->arena, uint32_t, f->vregs.len);
    Vreg *next = NEW_UNINIT(f->arena, Vreg, f->vregs.len);
    Vreg *first_ending = NEW_ARRAY(f->arena, Vreg, intervals.num_positions);
    Vreg first_free[NUM_SIZE_CLASSES] = {0};
    uint32_t end = base;
    for (uint32_t position = 1; position < intervals.num_positions; position++) {
        MACH_EACH_OPERAND (operand, f, intervals.order[position]) {
            Vreg vreg = operand->vreg;
            Interval *interval = &intervals.of[vreg];
            if (f->vregs.data[vreg].file != MACH_MEMORY)
                continue;
            if (interval->start == position) {
                Vreg *reused = &first_free[size_class(f, vreg)];
                if (*reused) {
                    places[vreg] = places[*reused];
                    *reused = next[*reused];
                } else {
                    places[vreg] = align_up32(end, f->vregs.data[vreg].align);
                    end = places[vreg] + (1u << size_class(f, vreg));
                }
                next[vreg] = first_ending[interval->end];
                first_ending[interval->end] = vreg;
                interval->start = 0;
            }
            operand->place = places[vreg];
        }
        for (Vreg vreg = first_ending[position], following; vreg; vreg = following) {
            following = next[vreg];
            next[vreg] = first_free[size_class(f, vreg)];
            first_free[size_class(f, vreg)] = vreg;
        }
    }
    arena_release(f->arena, mark);
    return end;
}
