/* Finds data races. Each word of memory remembers its last write and two of the accesses that may
 * share it since; a word that is used in parts remembers them for each byte.
 *
 * A work-group's time steps at each barrier and fence. An access comes before another of its group
 * if a barrier for that memory lies between them. It comes before one of any group if its own has
 * since made a fence and then an atomic operation, and the other has made an atomic one too. */
#include <sched.h>

#include "check/group.h"

enum { WORD_BYTES = 4, LOCKED_BYTES = 256, SPLIT = 7 /* in place of the write's kind */ };

struct Cell {
    Access write, shared[2];
};

static size_t count_words(const Region *region)
{
    return region->size / WORD_BYTES + 1;
}

bool region_open(Run *run, Region *region)
{
    Cell *none = NULL;
    if (!region->cells)
        atomic_compare_exchange_strong(
            &region->cells, &none,
            run_allocate(run, count_words(region) * (1 + WORD_BYTES) * sizeof(Cell)));
    return region->cells;
}

void races_unlock(Group *g)
{
    if (g->held)
        atomic_flag_clear_explicit(g->held, memory_order_release);
    g->held = NULL;
}

void races_lock(Group *g, const Spot *spot)
{
    if (spot->object->space != SPACE_GLOBAL)
        return;
    uintptr_t address = (uintptr_t)spot->object->data + spot->offset;
    atomic_flag *lock = &g->run->locks[address / LOCKED_BYTES % NUM_LOCKS].flag;
    if (lock == g->held)
        return;
    races_unlock(g);
    for (unsigned tries = 1; atomic_flag_test_and_set_explicit(lock, memory_order_acquire); tries++)
        if (tries % 64 == 0)
            sched_yield();
    g->held = lock;
}

static bool is_of_group(const Group *g, Access access)
{
    return access.item - g->first_item < g->size;
}

/* Whether an access is sure to be over before the lane's present one. */
static inline bool is_over(const Group *g, bool is_local, Access earlier, uint32_t lane)
{
    const Clock *clock = &g->clocks[is_local];
    const Run *run = g->run;
    uint32_t other = earlier.item - g->first_item;
    if (!earlier.item || other == lane)
        return true;
    if (!is_local && other >= g->size)
        return g->has_acquired &&
               earlier.time < run->published[(earlier.item - 1) / run->group_size];
    if (earlier.time < MAX(clock->barrier, clock->published))
        return true;
    return (other ^ lane) < run->sub_group_size &&
           earlier.time < clock->sub_group_barriers[lane >> log2_u64(run->sub_group_size)];
}

static bool conflict(AccessKind a, AccessKind b)
{
    static const uint8_t compatible[] = {
        [READS] = 1 << READS | 1 << READS_ATOMICALLY,
        [WRITES] = 0,
        [REWRITES] = 1 << REWRITES,
        [READS_ATOMICALLY] = 1 << READS | 1 << READS_ATOMICALLY | 1 << WRITES_ATOMICALLY,
        [WRITES_ATOMICALLY] = 1 << READS_ATOMICALLY | 1 << WRITES_ATOMICALLY,
    };
    return !(compatible[a] >> b & 1);
}

/* Returns an access that races with this one, or none. */
static inline Access visit(const Group *g, bool is_local, Cell *cell, Access now, uint32_t lane)
{
    Access rival = {0};
    bool is_settled = is_over(g, is_local, cell->write, lane);
    if (!is_settled && now.kind != REWRITES)
        rival = cell->write;
    for (unsigned i = 0; i < COUNT_OF(cell->shared); i++)
        if (conflict(cell->shared[i].kind, now.kind) &&
            !is_over(g, is_local, cell->shared[i], lane))
            rival = cell->shared[i];

    if (now.kind == WRITES || (now.kind == REWRITES && is_settled))
        cell->write = now;
    else if (is_over(g, is_local, cell->shared[0], lane) &&
             (cell->shared[0].item != now.item || cell->shared[0].kind <= now.kind))
        cell->shared[0] = now;
    /* Another group's access is kept, since no barrier of this one will cover it. */
    else if (is_local || !cell->shared[1].item || is_of_group(g, cell->shared[1]) ||
             !is_of_group(g, cell->shared[0]))
        cell->shared[1] = now;
    return rival;
}

bool races_record(Group *g, const Spot *spot, unsigned size, AccessKind kind)
{
    const Object *object = spot->object;
    const Region *region = object->region;
    Cell *words = region->cells, *bytes = words + count_words(region);
    Access now = access_now(g, spot->lane, kind), rival = {0};
    size_t at = (size_t)(object->data - region->data) + spot->offset;
    for (size_t end = at + size; at < end;) {
        Cell *word = &words[at / WORD_BYTES];
        bool is_whole = word->write.kind != SPLIT && at % WORD_BYTES == 0 && end - at >= WORD_BYTES;
        if (!is_whole && word->write.kind != SPLIT) {
            for (size_t i = 0; i < WORD_BYTES; i++)
                bytes[at - at % WORD_BYTES + i] = *word;
            word->write.kind = SPLIT;
        }
        Access found =
            visit(g, object->space == SPACE_LOCAL, is_whole ? word : &bytes[at], now, spot->lane);
        rival = found.item ? found : rival;
        at += is_whole ? WORD_BYTES : 1;
    }
    if (LIKELY(!rival.item))
        return false;
    bool spans_barrier = is_of_group(g, rival) && rival.time < g->last_barrier;
    faults_add(&g->faults,
               &(Fault){FAULT_RACE, now, rival, (uint32_t)(object - g->objects), spot->offset, size,
                        .spans_barrier = spans_barrier, .count = 1});
    return true;
}

static bool covers(unsigned fences, bool is_local)
{
    return fences & (is_local ? IR_FENCE_LOCAL : IR_FENCE_GLOBAL);
}

void races_start_group(Group *g)
{
    g->has_acquired = false;
    g->clocks[0].fence = g->clocks[1].fence = 0;
    races_barrier(g, IR_FENCE_LOCAL | IR_FENCE_GLOBAL);
}

void races_barrier(Group *g, unsigned fences)
{
    g->last_barrier = ++g->now;
    for (unsigned is_local = 0; is_local < COUNT_OF(g->clocks); is_local++)
        if (covers(fences, is_local))
            g->clocks[is_local].barrier = g->now;
}

/* The library makes a sub-group's barrier a fence, since its lanes run in step. */
void races_fence(Group *g, unsigned fences)
{
    bool is_barrier = g->builtin && !strcmp(g->builtin->fn.name, "sub_group_barrier");
    g->now++;
    for (unsigned is_local = 0; is_local < COUNT_OF(g->clocks); is_local++) {
        Clock *clock = &g->clocks[is_local];
        if (!covers(fences, is_local))
            continue;
        clock->fence = g->now;
        if (is_barrier)
            EACH_LANE (lane, g)
                clock->sub_group_barriers[lane / g->run->sub_group_size] = g->now;
    }
}

void races_atomic(Group *g)
{
    g->has_acquired = true;
    for (Clock *clock = g->clocks; clock < g->clocks + COUNT_OF(g->clocks); clock++)
        clock->published = clock->fence;
    if (g->clocks[0].fence)
        g->run->published[g->index] = g->clocks[0].fence;
}
