/* Numbers a function's instructions, and finds where each virtual register is read and written.
 *
 * A register's interval runs from its first mention to its last, and on to the end of any loop that
 * mentions it but began after it. It has no holes, which is what lanes that have parted need: the
 * thread runs both arms, and neither may use the registers of the other's values. */
#pragma once

#include "regalloc/mach.h"

typedef struct Interval {
    uint32_t start, end;      /* positions; start is 0 if it is never mentioned */
    uint32_t first, last_end; /* its mentions are Intervals.mentions[first .. last_end) */
} Interval;

/* A position, shifted above the operand's MACH_USE, MACH_DEF and MACH_EARLY. */
typedef uint32_t Mention;
enum { MENTION_FLAG_BITS = 3 };

typedef struct Intervals {
    MachRef *order;      /* by position, from 1 */
    uint32_t *scope_end; /* by the position of a scope or loop */
    uint32_t num_positions;
    Interval *of; /* by virtual register */
    Mention *mentions;
} Intervals;

/* Covers the virtual registers for which `wanted` is set. */
Intervals intervals_find(MachFunc *f, const bool *wanted);
Intervals intervals_find_in_file(MachFunc *f, unsigned file);

static inline uint32_t mention_position(Mention mention)
{
    return mention >> MENTION_FLAG_BITS;
}
