/* Assigns one register file and spills, in a single scan.
 *
 * A value keeps its place until its interval ends or it is evicted, farthest next use first. An
 * evicted value is stored after each of its writes, so memory is right wherever a reload stands and
 * no edge needs repair. A reloaded value stays until its scope ends. If an enclosing loop has
 * already read the evicted value from its place, it is reloaded there at the top of that loop. */
#include "regalloc/bank.h"
#include "regalloc/intervals.h"

enum { LOOP_DISTANCE = 1 << 20 };

typedef struct Resident {
    uint32_t place;
    uint32_t since;   /* the position at which it got its place */
    uint32_t mention; /* the first that is not behind the scan */
    uint32_t group;   /* the operand list that wants it at group_offset, or 0 */
    uint32_t group_offset;
    uint32_t wanted_place; /* plus 1 */
    Vreg next_ending;
    Vreg slot;
    bool is_written, was_evicted;
} Resident;

typedef struct Group {
    uint32_t place, size, align;
    uint32_t first_operand;
} Group;

typedef struct Scope {
    uint32_t begin, end, first_reload;
} Scope;

typedef struct Allocator {
    MachFunc *f;
    const RegFile *file;
    Bank bank;
    Intervals intervals;
    Resident *values;
    uint32_t num_values;
    Vreg *first_ending; /* by position */
    VEC(Group) groups;
    VEC(Scope) scopes, loops;
    VEC(Vreg) reloads;
    VEC(Group) temporaries;
    uint32_t *calls_before; /* by position; NULL without calls */
    RegSet call_clobbers;
    RegSet promised; /* to groups that are not yet complete */
    RegSet locked;   /* the current instruction's */
    uint32_t position, num_spilled;
    MachRef ref;
    bool failed;
} Allocator;

static const RegSet no_regs;

static const VregInfo *info_of(const Allocator *a, Vreg vreg)
{
    return &a->f->vregs.data[vreg];
}

static bool is_ours(const Allocator *a, const MachOperand *operand)
{
    return info_of(a, operand->vreg)->file == a->file->id;
}

/* Inserting an instruction moves the operands, so they are fetched again each time. */
static MachOperand *operand_at(const Allocator *a, unsigned index)
{
    return mach_operands(a->f, a->ref) + index;
}

static unsigned group_length(const MachFunc *f, MachRef ref, unsigned first)
{
    unsigned end = first + 1;
    while (end < f->insts.data[ref].num_operands &&
           (mach_operands(f, ref)[end].flags & MACH_ADJACENT))
        end++;
    return end - first;
}

static Group measure_group(const Allocator *a, const MachOperand *members, unsigned count)
{
    Group group = {.place = NO_PLACE, .align = info_of(a, members->vreg)->align};
    for (unsigned i = 0; i < count; i++)
        group.size += info_of(a, members[i].vreg)->size;
    return group;
}

/* Hints */

static void note_group(Allocator *a, MachRef ref, unsigned first, unsigned count)
{
    const MachOperand *members = mach_operands(a->f, ref) + first;
    Group group = measure_group(a, members, count);
    group.first_operand = (uint32_t)(members - a->f->operands.data);
    for (uint32_t i = 0, offset = 0; i < count; offset += info_of(a, members[i++].vreg)->size) {
        Resident *value = &a->values[members[i].vreg];
        if (!value->group) {
            value->group = a->groups.len;
            value->group_offset = offset;
        }
    }
    VEC_PUSH(a->f->arena, a->groups, group);
}

static void find_hints(Allocator *a)
{
    MachFunc *f = a->f;
    VEC_PUSH(f->arena, a->groups, {0});
    if (f->clobbers.len)
        a->calls_before = NEW_ARRAY(f->arena, uint32_t, a->intervals.num_positions + 1);
    for (uint32_t position = 1; position < a->intervals.num_positions; position++) {
        MachRef ref = a->intervals.order[position];
        const MachInst *inst = &f->insts.data[ref];
        const MachOperand *operands = mach_operands(f, ref);
        if (a->calls_before)
            a->calls_before[position + 1] = a->calls_before[position] + !!(inst->flags & MACH_CALL);
        if (inst->flags & MACH_CALL)
            a->call_clobbers =
                regset_union(a->call_clobbers, &f->clobbers.data[inst->label].regs[a->file->id]);
        if (inst->kind == MACH_COPY && is_ours(a, operands) && is_ours(a, operands + 1)) {
            if ((operands[0].flags & MACH_FIXED) &&
                a->intervals.of[operands[1].vreg].end == position)
                a->values[operands[1].vreg].wanted_place = operands[0].place + 1;
        }
        for (unsigned i = 0; i + 1 < inst->num_operands; i++)
            if ((operands[i + 1].flags & MACH_ADJACENT) &&
                (operands[i].flags & (MACH_ADJACENT | MACH_DEF)) == 0 && is_ours(a, operands + i))
                note_group(a, ref, i, group_length(f, ref, i));
    }
}

static bool crosses_call(const Allocator *a, Vreg vreg)
{
    return a->calls_before &&
           a->calls_before[a->intervals.of[vreg].end] > a->calls_before[a->position + 1];
}

/* Eviction */

static void occupy(Allocator *a, Vreg vreg, uint32_t place)
{
    a->values[vreg].place = place;
    a->values[vreg].since = a->position;
    bank_take(&a->bank, place, info_of(a, vreg)->size, vreg);
    if (a->values[vreg].was_evicted)
        VEC_PUSH(a->f->arena, a->reloads, vreg);
}

static void vacate(Allocator *a, Vreg vreg)
{
    if (a->values[vreg].place != NO_PLACE)
        bank_release(&a->bank, a->values[vreg].place, info_of(a, vreg)->size);
    a->values[vreg].place = NO_PLACE;
}

/* The positions of a value's mentions on either side of the scan, or 0 and UINT32_MAX. */
static void nearest_mentions(Allocator *a, Vreg vreg, uint32_t *previous, uint32_t *next)
{
    const Interval *interval = &a->intervals.of[vreg];
    const Mention *mentions = a->intervals.mentions;
    uint32_t i = a->values[vreg].mention;
    while (i < interval->last_end && mention_position(mentions[i]) < a->position)
        i++;
    a->values[vreg].mention = i;
    *previous = i > interval->first ? mention_position(mentions[i - 1]) : 0;
    *next = i < interval->last_end ? mention_position(mentions[i]) : UINT32_MAX;
}

static uint64_t distance_to_use(Allocator *a, Vreg vreg)
{
    uint32_t previous, next;
    nearest_mentions(a, vreg, &previous, &next);
    uint64_t penalty = 1;
    for (uint32_t i = a->loops.len; i--; penalty += LOOP_DISTANCE) {
        const Scope *loop = &a->loops.data[i];
        if (next <= loop->end)
            break;
        if (previous > loop->begin && a->values[vreg].since < loop->begin)
            return penalty + (loop->end - a->position) + (previous - loop->begin) / 2;
    }
    return penalty + (next - a->position);
}

static void insert_reload(Allocator *a, Vreg vreg, uint32_t place, MachRef before)
{
    MachOperand to = {.vreg = vreg, .flags = MACH_DEF, .place = place};
    MachRef remake = info_of(a, vreg)->remake;
    if (remake) {
        to.role = mach_operands(a->f, remake)->role;
        mach_insert(a->f, before, a->f->insts.data[remake], &to, 1);
    } else {
        mach_insert_copy(a->f, before, to, mach_use(a->values[vreg].slot),
                         a->f->insts.data[a->ref].line);
    }
}

static void evict(Allocator *a, Vreg vreg)
{
    Resident *value = &a->values[vreg];
    if (!value->was_evicted && !info_of(a, vreg)->remake) {
        uint16_t size = (uint16_t)align_up(info_of(a, vreg)->size, a->file->spill_granule);
        value->slot = mach_new_vreg(
            a->f,
            (VregInfo){.size = size, .align = a->file->spill_granule, .file = a->file->spill_file});
        a->num_spilled++;
    }
    value->was_evicted = true;
    uint32_t previous, next;
    nearest_mentions(a, vreg, &previous, &next);
    if (next == a->position)
        previous = next;
    for (uint32_t i = a->loops.len; i-- && a->loops.data[i].begin > value->since;) {
        uint32_t top = a->loops.data[i].begin;
        if (previous > top)
            insert_reload(a, vreg, value->place, mach_next(a->f, a->intervals.order[top]));
    }
    vacate(a, vreg);
}

/* A value whose remaining mentions all follow in this scope can simply be moved. */
static bool try_move(Allocator *a, Vreg vreg, const RegSet *keep_out)
{
    VregInfo info = *info_of(a, vreg);
    if (a->intervals.of[vreg].end >= VEC_LAST(a->scopes).end || info.remake ||
        a->values[vreg].was_evicted)
        return false;
    RegSet avoid = regset_union(a->locked, keep_out);
    uint32_t from = a->values[vreg].place;
    uint32_t to = bank_find(&a->bank, info.size, info.align, &avoid, true);
    if (to == NO_PLACE)
        return false;
    mach_insert_copy(a->f, a->ref, (MachOperand){vreg, MACH_DEF, 0, to},
                     (MachOperand){vreg, MACH_USE, 0, from}, a->f->insts.data[a->ref].line);
    vacate(a, vreg);
    occupy(a, vreg, to);
    return true;
}

static void displace(Allocator *a, Vreg vreg, const RegSet *keep_out)
{
    if (!try_move(a, vreg, keep_out))
        evict(a, vreg);
}

static void clear_window(Allocator *a, uint32_t place, uint32_t size)
{
    RegSet window = {0};
    bank_mark(&a->bank, &window, place, size, true);
    for (unsigned reg = bank_reg(&a->bank, place); reg <= bank_reg(&a->bank, place + size - 1);
         reg++) {
        Vreg owners[BANK_MAX_UNITS];
        for (unsigned i = bank_owners(&a->bank, reg, owners); i--;) {
            uint32_t at = a->values[owners[i]].place;
            if (at < place + size && at + info_of(a, owners[i])->size > place)
                displace(a, owners[i], &window);
        }
    }
}

static float eviction_cost(Allocator *a, Vreg vreg)
{
    bool is_cheap = a->values[vreg].was_evicted || info_of(a, vreg)->remake;
    return (is_cheap ? 1.0f : 2.0f) / (float)distance_to_use(a, vreg);
}

/* Empties the cheapest window of whole registers that the current instruction does not need. */
static uint32_t make_room(Allocator *a, uint32_t size, uint32_t align)
{
    unsigned count = bank_reg(&a->bank, size - 1) + 1, step = MAX(bank_reg(&a->bank, align), 1);
    uint32_t best = NO_PLACE;
    float best_cost = 0;
    for (unsigned first = 0; first + count <= a->file->num_regs; first += step) {
        float cost = 0;
        unsigned reg = first;
        for (Vreg last = 0; reg < first + count; reg++) {
            if (!bitset_test(a->bank.usable.words, reg) || bitset_test(a->locked.words, reg))
                break;
            Vreg owners[BANK_MAX_UNITS];
            for (unsigned i = bank_owners(&a->bank, reg, owners); i--; last = owners[i])
                cost += owners[i] == last ? 0 : eviction_cost(a, owners[i]);
        }
        if (reg == first + count && (best == NO_PLACE || cost < best_cost)) {
            best = first << a->bank.reg_shift;
            best_cost = cost;
        }
    }
    if (best == NO_PLACE) {
        a->failed = true;
        return NO_PLACE;
    }
    clear_window(a, best, count << a->bank.reg_shift);
    return best;
}

/* Choosing places */

static uint32_t find_room(Allocator *a, uint32_t size, uint32_t align, bool across_call)
{
    RegSet tolerable = across_call ? a->call_clobbers : no_regs;
    RegSet best = regset_union(tolerable, &a->promised);
    bool from_top = across_call || size < a->file->reg_bytes;
    uint32_t place = bank_find(&a->bank, size, align, &best, from_top);
    if (place == NO_PLACE)
        place = bank_find(&a->bank, size, align, &tolerable, true);
    if (place == NO_PLACE && across_call)
        place = bank_find(&a->bank, size, align, &no_regs, true);
    return place == NO_PLACE ? make_room(a, size, align) : place;
}

static bool suits(const Allocator *a, uint32_t place, uint32_t size, uint32_t align)
{
    return !(place & (align - 1)) && bank_fits(&a->bank, place, size, &no_regs);
}

static void promise(Allocator *a, Group *group, uint32_t place)
{
    group->place = place;
    if (place != NO_PLACE)
        bank_mark(&a->bank, &a->promised, place, group->size, true);
}

static uint32_t hinted_place(Allocator *a, Vreg vreg)
{
    const Resident *value = &a->values[vreg];
    Group *group = &a->groups.data[value->group];
    if (value->wanted_place)
        return value->wanted_place - 1;
    if (value->group && group->size) {
        if (group->place == NO_PLACE)
            promise(a, group, bank_find(&a->bank, group->size, group->align, &a->promised, false));
        if (group->place != NO_PLACE)
            return group->place + value->group_offset;
    }
    return NO_PLACE;
}

static uint32_t choose_place(Allocator *a, Vreg vreg, uint32_t copied_from)
{
    VregInfo info = *info_of(a, vreg);
    bool across_call = crosses_call(a, vreg);
    if (!across_call) {
        uint32_t place = hinted_place(a, vreg);
        if (suits(a, place, info.size, info.align))
            return place;
        if (suits(a, copied_from, info.size, info.align))
            return copied_from;
    }
    return find_room(a, info.size, info.align, across_call);
}

/* Uses */

static void lock(Allocator *a, uint32_t place, uint32_t size)
{
    bank_mark(&a->bank, &a->locked, place, size, true);
}

static void reload(Allocator *a, Vreg vreg, uint32_t place, MachRef before)
{
    insert_reload(a, vreg, place, before);
    occupy(a, vreg, place);
}

/* Puts a use at `place`, which is free unless the value is already there. */
static void bring_to(Allocator *a, unsigned index, uint32_t place)
{
    Vreg vreg = operand_at(a, index)->vreg;
    uint32_t from = a->values[vreg].place, size = info_of(a, vreg)->size;
    if (from == NO_PLACE) {
        reload(a, vreg, place, a->ref);
    } else if (from != place) {
        mach_insert_copy(a->f, a->ref, (MachOperand){vreg, MACH_DEF, 0, place},
                         (MachOperand){vreg, MACH_USE, 0, from}, a->f->insts.data[a->ref].line);
        bank_take(&a->bank, place, size, 0);
        VEC_PUSH(a->f->arena, a->temporaries, {.place = place, .size = size});
    }
    lock(a, place, size);
    operand_at(a, index)->place = place;
}

/* How many members are in place if the group starts at `place`, or -1 if it cannot. */
static int members_in_place(const Allocator *a, unsigned first, unsigned count, uint32_t place)
{
    int found = 0;
    for (unsigned i = 0; i < count; i++) {
        Vreg vreg = operand_at(a, first + i)->vreg;
        const VregInfo *info = info_of(a, vreg);
        if (a->values[vreg].place == place)
            found++;
        else if (!suits(a, place, info->size, info->align))
            return -1;
        place += info->size;
    }
    return found;
}

static void place_use_group(Allocator *a, unsigned first, unsigned count)
{
    uint32_t best = NO_PLACE;
    int most = 0;
    for (uint32_t i = 0, offset = 0; i < count && most < (int)count; i++) {
        Vreg vreg = operand_at(a, first + i)->vreg;
        uint32_t place = a->values[vreg].place;
        int found = place == NO_PLACE || place < offset
                        ? -1
                        : members_in_place(a, first, count, place - offset);
        if (found > most) {
            most = found;
            best = place - offset;
        }
        offset += info_of(a, vreg)->size;
    }
    for (unsigned i = 0; i < count; i++) {
        Group *group = &a->groups.data[a->values[operand_at(a, first + i)->vreg].group];
        if (group->size && a->f->operands.data + group->first_operand == operand_at(a, first)) {
            if (group->place != NO_PLACE)
                bank_mark(&a->bank, &a->promised, group->place, group->size, false);
            group->size = 0;
        }
    }
    if (best == NO_PLACE) {
        Group group = measure_group(a, operand_at(a, first), count);
        best = find_room(a, group.size, group.align, false);
    }
    for (unsigned i = 0; i < count && !a->failed; i++) {
        bring_to(a, first + i, best);
        best += info_of(a, operand_at(a, first + i)->vreg)->size;
    }
}

/* A masked write keeps the other lanes, so it too needs the old value. */
static bool needs_old_value(const Allocator *a, const MachOperand *operand)
{
    return (operand->flags & MACH_USE) ||
           (a->values[operand->vreg].is_written && info_of(a, operand->vreg)->per_lane);
}

static void place_uses(Allocator *a)
{
    unsigned count = a->f->insts.data[a->ref].num_operands;
    MACH_EACH_OPERAND (operand, a->f, a->ref)
        if (is_ours(a, operand) && a->values[operand->vreg].place != NO_PLACE)
            lock(a, a->values[operand->vreg].place, info_of(a, operand->vreg)->size);
    for (unsigned i = 0, length; i < count && !a->failed; i += length) {
        MachOperand operand = *operand_at(a, i);
        length = group_length(a->f, a->ref, i);
        if (!is_ours(a, &operand) || !needs_old_value(a, &operand))
            continue;
        uint32_t place = a->values[operand.vreg].place;
        if (length > 1) {
            place_use_group(a, i, length);
            continue;
        }
        if ((operand.flags & MACH_FIXED) && place != operand.place) {
            place = operand.place;
            clear_window(a, place, info_of(a, operand.vreg)->size);
        } else if (place == NO_PLACE) {
            place = choose_place(a, operand.vreg, NO_PLACE);
        }
        if (!a->failed)
            bring_to(a, i, place);
    }
}

/* Definitions */

static void release_ending(Allocator *a)
{
    for (Vreg vreg = a->first_ending[a->position]; vreg; vreg = a->values[vreg].next_ending)
        vacate(a, vreg);
    VEC_EACH (temporary, a->temporaries)
        bank_release(&a->bank, temporary->place, temporary->size);
    a->temporaries.len = 0;
}

/* A result may take over the registers of an operand that dies here, if their lanes line up.
 * Those stay locked, so that nothing is moved into them before the instruction. */
static uint32_t release_alike(Allocator *a, const VregInfo *result)
{
    uint32_t first = NO_PLACE;
    MACH_EACH_OPERAND (operand, a->f, a->ref) {
        const VregInfo *info = info_of(a, operand->vreg);
        if (is_ours(a, operand) && !(operand->flags & MACH_DEF) &&
            a->intervals.of[operand->vreg].end == a->position && info->size == result->size &&
            info->per_lane == result->per_lane) {
            first = first == NO_PLACE ? operand->place : first;
            vacate(a, operand->vreg);
        }
    }
    return first;
}

static void place_def_group(Allocator *a, unsigned first, unsigned count)
{
    Group all = measure_group(a, operand_at(a, first), count);
    const Resident *leader = &a->values[operand_at(a, first)->vreg];
    const Group *wanted = &a->groups.data[leader->group];
    uint32_t place = leader->group && wanted->place != NO_PLACE
                         ? wanted->place + leader->group_offset
                         : NO_PLACE;
    if (!suits(a, place, all.size, all.align))
        place = find_room(a, all.size, all.align, crosses_call(a, operand_at(a, first)->vreg));
    for (unsigned i = 0; i < count && !a->failed; i++) {
        Vreg vreg = operand_at(a, first + i)->vreg;
        const Resident *value = &a->values[vreg];
        Group *group = &a->groups.data[value->group];
        if (value->group && group->place == NO_PLACE && place >= value->group_offset &&
            bank_reg(&a->bank, place - value->group_offset + group->size) < a->file->num_regs)
            promise(a, group, place - value->group_offset);
        occupy(a, vreg, place);
        place += info_of(a, vreg)->size;
    }
}

static void place_def(Allocator *a, unsigned index, uint32_t released)
{
    MachOperand operand = *operand_at(a, index);
    uint32_t place = operand.place;
    if (operand.flags & MACH_FIXED) {
        clear_window(a, place, info_of(a, operand.vreg)->size);
    } else {
        bool is_copy = a->f->insts.data[a->ref].kind == MACH_COPY && is_ours(a, operand_at(a, 1));
        place = choose_place(a, operand.vreg,
                             is_copy                    ? operand_at(a, 1)->place
                             : a->file->reuses_operands ? released
                                                        : NO_PLACE);
    }
    if (!a->failed)
        occupy(a, operand.vreg, place);
}

static void destroy_clobbered(Allocator *a)
{
    const RegSet *clobbers = &a->f->clobbers.data[a->f->insts.data[a->ref].label].regs[a->file->id];
    MACH_EACH_OPERAND (operand, a->f, a->ref)
        if (is_ours(a, operand) && !(operand->flags & MACH_DEF) &&
            a->intervals.of[operand->vreg].end == a->position)
            vacate(a, operand->vreg);
    for (unsigned reg = 0; reg < a->file->num_regs; reg++) {
        Vreg owners[BANK_MAX_UNITS];
        if (bitset_test(clobbers->words, reg))
            for (unsigned i = bank_owners(&a->bank, reg, owners); i--;)
                displace(a, owners[i], clobbers);
    }
    a->bank.touched = regset_union(a->bank.touched, clobbers);
}

static void place_defs(Allocator *a)
{
    unsigned count = a->f->insts.data[a->ref].num_operands;
    for (unsigned i = 0, length; i < count && !a->failed; i += length) {
        MachOperand operand = *operand_at(a, i);
        length = group_length(a->f, a->ref, i);
        if (!is_ours(a, &operand) || !(operand.flags & MACH_DEF))
            continue;
        if (length > 1) {
            place_def_group(a, i, length);
        } else if (a->values[operand.vreg].place == NO_PLACE) {
            place_def(a, i,
                      operand.flags & MACH_EARLY ? NO_PLACE
                                                 : release_alike(a, info_of(a, operand.vreg)));
        }
        for (unsigned k = i; k < i + length && !a->failed; k++) {
            MachOperand *member = operand_at(a, k);
            member->place = a->values[member->vreg].place;
            a->values[member->vreg].is_written = true;
            lock(a, member->place, info_of(a, member->vreg)->size);
        }
    }
}

/* A value that arrives in a call's way is moved at once: from an inner scope, it could only be
 * evicted. */
static void move_clear_of_calls(Allocator *a)
{
    MachRef ref = a->ref;
    for (unsigned i = 0; i < a->f->insts.data[ref].num_operands; i++) {
        MachOperand operand = mach_operands(a->f, ref)[i];
        if (!(operand.flags & MACH_DEF) || !(operand.flags & MACH_FIXED) || !is_ours(a, &operand) ||
            !crosses_call(a, operand.vreg) ||
            !bitset_test(a->call_clobbers.words, bank_reg(&a->bank, operand.place)))
            continue;
        a->ref = mach_next(a->f, ref);
        try_move(a, operand.vreg, &a->call_clobbers);
    }
    a->ref = ref;
}

/* Scopes */

static bool is_innermost(const Allocator *a, const Scope *loop)
{
    for (uint32_t position = loop->begin + 1; position < loop->end; position++)
        if (a->f->insts.data[a->intervals.order[position]].kind == MACH_LOOP)
            return false;
    return true;
}

/* Reloads what an innermost loop reads ahead of it, as far as there are free registers. */
static void reload_ahead(Allocator *a, const Scope *loop)
{
    for (uint32_t position = loop->begin + 1; position < loop->end; position++) {
        MachRef ref = a->intervals.order[position];
        for (unsigned i = 0; i < a->f->insts.data[ref].num_operands; i++) {
            Vreg vreg = mach_operands(a->f, ref)[i].vreg;
            if (vreg >= a->num_values || !a->values[vreg].was_evicted ||
                a->values[vreg].place != NO_PLACE)
                continue;
            uint32_t place = bank_find(&a->bank, info_of(a, vreg)->size, info_of(a, vreg)->align,
                                       &no_regs, true);
            if (place != NO_PLACE) {
                reload(a, vreg, place, a->ref);
                a->values[vreg].since--;
            }
        }
    }
}

static void open_scope(Allocator *a, bool is_loop)
{
    Scope scope = {a->position, a->intervals.scope_end[a->position]};
    if (is_loop && a->num_spilled && is_innermost(a, &scope))
        reload_ahead(a, &scope);
    scope.first_reload = a->reloads.len;
    VEC_PUSH(a->f->arena, a->scopes, scope);
    if (is_loop)
        VEC_PUSH(a->f->arena, a->loops, scope);
}

static void close_scope(Allocator *a)
{
    Scope scope = VEC_POP(a->scopes);
    if (a->loops.len && VEC_LAST(a->loops).begin == scope.begin)
        a->loops.len--;
    while (a->reloads.len > scope.first_reload)
        vacate(a, VEC_POP(a->reloads));
}

static void store_after_writes(Allocator *a)
{
    MachFunc *f = a->f;
    for (uint32_t position = 1; position < a->intervals.num_positions; position++) {
        MachRef ref = a->intervals.order[position];
        MachInst inst = f->insts.data[ref];
        for (unsigned i = 0; i < inst.num_operands; i++) {
            MachOperand written = mach_operands(f, ref)[i];
            if (!(written.flags & MACH_DEF) || !is_ours(a, &written) ||
                !a->values[written.vreg].slot)
                continue;
            MachOperand slot = mach_def(a->values[written.vreg].slot);
            if (inst.kind == MACH_UNDEF)
                mach_insert(f, inst.next, inst, &slot, 1);
            else
                mach_insert_copy(f, inst.next, slot,
                                 (MachOperand){written.vreg, MACH_USE, 0, written.place},
                                 inst.line);
        }
    }
}

bool regalloc_file(MachFunc *f, const RegFile *file, RegUsage *usage)
{
    if (f->arena->job->notes)
        regalloc_note_pressure(f, file);
    Allocator a = {.f = f, .file = file, .num_values = f->vregs.len};
    a.intervals = intervals_find_in_file(f, file->id);
    a.values = NEW_UNINIT(f->arena, Resident, f->vregs.len);
    a.first_ending = NEW_ARRAY(f->arena, Vreg, a.intervals.num_positions);
    for (Vreg vreg = 0; vreg < f->vregs.len; vreg++) {
        const Interval *interval = &a.intervals.of[vreg];
        a.values[vreg] = (Resident){.place = NO_PLACE,
                                    .mention = interval->first,
                                    .next_ending = a.first_ending[interval->end]};
        a.first_ending[interval->end] = vreg;
    }
    bank_init(&a.bank, f->arena, file);
    find_hints(&a);
    VEC_PUSH(f->arena, a.scopes, {.end = UINT32_MAX});

    for (a.position = 1; a.position < a.intervals.num_positions && !a.failed; a.position++) {
        a.ref = a.intervals.order[a.position];
        MachInst inst = f->insts.data[a.ref];
        bool matters = inst.flags & MACH_CALL;
        MACH_EACH_OPERAND (operand, f, a.ref)
            matters |= is_ours(&a, operand);
        if (inst.kind == MACH_SCOPE || inst.kind == MACH_LOOP) {
            open_scope(&a, inst.kind == MACH_LOOP);
        } else if (inst.kind == MACH_END_SCOPE) {
            close_scope(&a);
        } else if (matters) {
            a.locked = no_regs;
            place_uses(&a);
            if (inst.flags & MACH_CALL)
                destroy_clobbered(&a);
            place_defs(&a);
            if (a.calls_before && !a.failed)
                move_clear_of_calls(&a);
        }
        release_ending(&a);
    }
    if (a.num_spilled && !a.failed)
        store_after_writes(&a);
    *usage = (RegUsage){a.bank.touched, a.num_spilled};
    return !a.failed;
}
