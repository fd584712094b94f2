/* Merges the two sides of a copy when their exact live ranges do not meet.
 *
 * A per-lane register is live along the paths that a lane can take. Any other is also live past a
 * divergent jump, where the thread goes on with other lanes and may overwrite it. */
#include <stdlib.h>

#include "regalloc/intervals.h"
#include "regalloc/regalloc.h"

/* Exact ranges cost a step for each block that they cross, and merging them one for each range that
 * is compared or moves. Once a huge function has used its share, only what is quick is still done.
 */
enum { STEPS_PER_INST = 16, FREE_STEPS = 1 << 16, QUICK_STEPS = 64 };

/* Half-open, in half steps: an instruction reads at twice its position, and writes one later. */
typedef struct Range {
    uint32_t from, to;
} Range;
typedef VEC(Range) Ranges;

typedef enum Entry { ENTERED_BY_JUMPS, ENTERED_BY_THREAD, ENTERED_BY_LANES } Entry;

typedef struct Block {
    uint32_t first, last;
    Entry entry;                     /* what falls in from the block before */
    uint32_t label;                  /* plus 1, or 0 */
    uint32_t next_jump;              /* the next block that jumps where this one does */
    Vreg live_in, live_out, defines; /* the last register found to */
    uint32_t last_def;
} Block;

typedef struct Copy {
    MachRef ref;
    uint32_t depth, position;
} Copy;

typedef struct Coalescer {
    MachFunc *f;
    Intervals intervals;
    VEC(Block) blocks; /* from 1 */
    uint32_t *block_of, *first_jump;
    VEC(uint32_t) work;
    Ranges found;
    Ranges *ranges;
    Vreg *leader;
    int64_t steps_left;
} Coalescer;

static void find_blocks(Coalescer *c)
{
    MachFunc *f = c->f;
    c->block_of = NEW_UNINIT(f->arena, uint32_t, c->intervals.num_positions);
    c->first_jump = NEW_ARRAY(f->arena, uint32_t, f->num_labels);
    VEC_PUSH(f->arena, c->blocks, {0});
    const MachInst *jump = NULL;
    uint32_t *placed_at = NEW_ARRAY(f->arena, uint32_t, f->num_labels), last_divergent = 0;
    for (uint32_t position = 1; position < c->intervals.num_positions; position++) {
        const MachInst *inst = &f->insts.data[c->intervals.order[position]];
        bool is_label = inst->kind == MACH_LABEL || inst->kind == MACH_LOOP;
        if (position == 1 || is_label || jump) {
            /* Once a loop's lanes have all jumped out, the thread goes on after it. */
            bool loop_empties =
                jump && placed_at[jump->label] && placed_at[jump->label] < last_divergent;
            Entry entry = !jump || (jump->flags & MACH_CONDITIONAL)      ? ENTERED_BY_LANES
                          : jump->flags & MACH_DIVERGENT || loop_empties ? ENTERED_BY_THREAD
                                                                         : ENTERED_BY_JUMPS;
            VEC_PUSH(f->arena, c->blocks,
                     {.first = position, .entry = entry, .label = is_label ? inst->label + 1 : 0});
        }
        VEC_LAST(c->blocks).last = position;
        c->block_of[position] = c->blocks.len - 1;
        jump = inst->kind == MACH_JUMP ? inst : NULL;
        if (is_label)
            placed_at[inst->label] = position;
        if (jump && jump->flags & MACH_DIVERGENT)
            last_divergent = position;
        if (jump) {
            VEC_LAST(c->blocks).next_jump = c->first_jump[jump->label];
            c->first_jump[jump->label] = c->blocks.len - 1;
        }
    }
}

/* Blocks are mostly met backwards, so joining neighbours here leaves little to sort. */
static void add_range(Coalescer *c, uint32_t from, uint32_t to)
{
    if (c->found.len && VEC_LAST(c->found).from == to)
        VEC_LAST(c->found).from = from;
    else
        VEC_PUSH(c->f->arena, c->found, {from, to});
}

/* The register is live in the block up to `to`, from its last write there or from the start. */
static void live_until(Coalescer *c, Vreg vreg, uint32_t index, uint32_t to)
{
    Block *block = &c->blocks.data[index];
    add_range(c, block->defines == vreg ? block->last_def : 2 * block->first, to);
    if (block->defines != vreg && block->live_in != vreg) {
        block->live_in = vreg;
        VEC_PUSH(c->f->arena, c->work, index);
    }
}

static void live_out_of(Coalescer *c, Vreg vreg, uint32_t index)
{
    Block *block = &c->blocks.data[index];
    if (block->live_out == vreg || block->last < c->intervals.of[vreg].start)
        return;
    block->live_out = vreg;
    live_until(c, vreg, index, 2 * block->last + 2);
}

static int compare_ranges(const void *a, const void *b)
{
    uint32_t x = ((const Range *)a)->from, y = ((const Range *)b)->from;
    return (x > y) - (x < y);
}

static Ranges sorted_union(Coalescer *c)
{
    Range *found = c->found.data;
    for (uint32_t i = 1; i < c->found.len; i++) {
        if (found[i].from < found[i - 1].from) {
            qsort(found, c->found.len, sizeof *found, compare_ranges);
            break;
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->found.len; i++) {
        if (count && found[i].from <= found[count - 1].to)
            found[count - 1].to = MAX(found[count - 1].to, found[i].to);
        else
            found[count++] = found[i];
    }
    return (Ranges){arena_copy(c->f->arena, found, count * sizeof *found), count, count};
}

static Ranges whole_interval(Coalescer *c, const Interval *interval)
{
    c->work.len = c->found.len = 0;
    add_range(c, 2 * interval->start, 2 * interval->end + 2);
    return sorted_union(c);
}

static Ranges find_ranges(Coalescer *c, Vreg vreg)
{
    const Interval *interval = &c->intervals.of[vreg];
    const Mention *mentions = c->intervals.mentions;
    c->found.len = 0;
    for (uint32_t i = interval->first; i < interval->last_end;) {
        uint32_t position = mention_position(mentions[i]), flags = 0;
        while (i < interval->last_end && mention_position(mentions[i]) == position)
            flags |= mentions[i++];
        Block *block = &c->blocks.data[c->block_of[position]];
        if (flags & MACH_USE)
            live_until(c, vreg, c->block_of[position], 2 * position + 1);
        if (flags & MACH_DEF) {
            block->defines = vreg;
            block->last_def = 2 * position + !(flags & MACH_EARLY);
            if (c->f->insts.data[c->intervals.order[position]].kind != MACH_UNDEF)
                add_range(c, block->last_def, 2 * position + 2);
        }
    }
    Entry weakest = c->f->vregs.data[vreg].per_lane ? ENTERED_BY_LANES : ENTERED_BY_THREAD;
    for (int64_t quick_end = c->steps_left - QUICK_STEPS; c->work.len;) {
        if (--c->steps_left < MIN(quick_end, 0))
            return whole_interval(c, interval);
        uint32_t index = VEC_POP(c->work);
        const Block *block = &c->blocks.data[index];
        if (index > 1 && block->entry >= weakest)
            live_out_of(c, vreg, index - 1);
        /* The latest jump comes first. */
        for (uint32_t from = block->label ? c->first_jump[block->label - 1] : 0;
             from && c->blocks.data[from].last >= interval->start;
             from = c->blocks.data[from].next_jump) {
            if (--c->steps_left < MIN(quick_end, 0))
                return whole_interval(c, interval);
            live_out_of(c, vreg, from);
        }
    }
    return sorted_union(c);
}

static bool ranges_meet(const Ranges *few, const Ranges *many)
{
    VEC_EACH (range, *few) {
        uint32_t low = 0, high = many->len;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (many->data[middle].to <= range->from)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < many->len && many->data[low].from < range->to)
            return true;
    }
    return false;
}

/* Merges from the back, so that adding later ranges to a long list is cheap. */
static bool merge_ranges(Coalescer *c, const Ranges *few, Ranges *many)
{
    if (c->steps_left < 0 && many->len > QUICK_STEPS && few->len &&
        few->data[0].from < many->data[many->len - QUICK_STEPS].from)
        return false;
    uint32_t i = few->len, j = many->len, k = i + j;
    VEC_RESERVE(c->f->arena, *many, k);
    many->len = k;
    while (i)
        many->data[--k] =
            j && many->data[j - 1].from > few->data[i - 1].from ? many->data[--j] : few->data[--i];
    c->steps_left -= many->len - k;
    return true;
}

static Vreg leader_of(Coalescer *c, Vreg vreg)
{
    while (c->leader[vreg]) {
        Vreg up = c->leader[vreg];
        if (c->leader[up])
            c->leader[vreg] = c->leader[up];
        vreg = up;
    }
    return vreg;
}

static void try_merge(Coalescer *c, MachRef copy)
{
    const MachOperand *operands = mach_operands(c->f, copy);
    Vreg a = leader_of(c, operands[0].vreg), b = leader_of(c, operands[1].vreg);
    if (a != b) {
        Vreg few = c->ranges[a].len < c->ranges[b].len ? a : b, many = a ^ b ^ few;
        c->steps_left -= c->ranges[few].len;
        if ((c->steps_left < 0 && c->ranges[few].len > QUICK_STEPS) ||
            ranges_meet(&c->ranges[few], &c->ranges[many]) ||
            !merge_ranges(c, &c->ranges[few], &c->ranges[many]))
            return;
        c->leader[few] = many;
        VregInfo *info = &c->f->vregs.data[many];
        info->align = MAX(info->align, c->f->vregs.data[few].align);
    }
    mach_remove(c->f, copy);
}

static bool may_merge(const MachFunc *f, const MachOperand *operands)
{
    const VregInfo *a = &f->vregs.data[operands[0].vreg], *b = &f->vregs.data[operands[1].vreg];
    return a->file == b->file && a->size == b->size && a->per_lane == b->per_lane &&
           !a->never_merged && !b->never_merged && !a->remake && !b->remake &&
           !((operands[0].flags | operands[1].flags) & MACH_FIXED);
}

static int hottest_first(const void *a, const void *b)
{
    const Copy *x = a, *y = b;
    if (x->depth != y->depth)
        return x->depth > y->depth ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

void regalloc_coalesce(MachFunc *f)
{
    ArenaMark mark = arena_mark(f->arena);
    bool *wanted = NEW_ARRAY(f->arena, bool, f->vregs.len);
    VEC(Copy) copies = {0};
    VEC(uint32_t) outer_depths = {0};
    uint32_t depth = 0;
    MACH_EACH_INST (ref, f) {
        MachKind kind = f->insts.data[ref].kind;
        const MachOperand *operands = mach_operands(f, ref);
        if (kind == MACH_SCOPE || kind == MACH_LOOP) {
            VEC_PUSH(f->arena, outer_depths, depth);
            depth += kind == MACH_LOOP;
        } else if (kind == MACH_END_SCOPE && outer_depths.len) {
            depth = VEC_POP(outer_depths);
        } else if (kind == MACH_COPY && may_merge(f, operands)) {
            wanted[operands[0].vreg] = wanted[operands[1].vreg] = true;
            VEC_PUSH(f->arena, copies, {ref, depth, copies.len});
        }
    }
    if (copies.len) {
        Coalescer c = {
            .f = f,
            .intervals = intervals_find(f, wanted),
            .ranges = NEW_UNINIT(f->arena, Ranges, f->vregs.len),
            .leader = NEW_ARRAY(f->arena, Vreg, f->vregs.len),
            .steps_left = (int64_t)f->insts.len * STEPS_PER_INST + FREE_STEPS,
        };
        find_blocks(&c);
        for (Vreg vreg = 1; vreg < f->vregs.len; vreg++)
            if (wanted[vreg])
                c.ranges[vreg] = find_ranges(&c, vreg);
        qsort(copies.data, copies.len, sizeof *copies.data, hottest_first);
        VEC_EACH (copy, copies)
            try_merge(&c, copy->ref);
        VEC_EACH (operand, f->operands)
            operand->vreg = leader_of(&c, operand->vreg);
    }
    arena_release(f->arena, mark);
}
