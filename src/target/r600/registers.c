/* Gives GPRs to bundled code, by a linear scan in each channel.
 *
 * If they run out, the code is bundled again with less freedom, and then with the values that are
 * least in use kept in scratch memory: stored after each write, and loaded before each read. */
#include "regalloc/intervals.h"
#include "target/r600/func.h"

enum {
    FILE_OTHER_SPILLS = FILE_GPR + 1,
    WIDE_WINDOW = 256,
    NARROW_WINDOW = 32,
    FORCED_SPILL_GPRS = 7,
    RELOAD_GPRS = 4, /* kept free while choosing what to spill */
};

typedef enum Outcome { FITS, FITS_WITH_SPILLS, DOES_NOT_FIT } Outcome;

typedef struct Scan {
    Func *f;
    unsigned num_gprs;
    Intervals intervals;
    uint32_t *times; /* by position: a bundle reads at an even time, and writes one later */
    Vreg *first_in_group, *next_in_group;
    bool *is_placed;
    Vreg owners[R600_USABLE_GPRS][NUM_CHANNELS];
    uint32_t busy_until[R600_USABLE_GPRS][NUM_CHANNELS];
    Outcome outcome;
} Scan;

static Vreg first_member(const Scan *s, Vreg vreg)
{
    uint32_t group = s->f->homes.data[vreg].group;
    return group ? s->first_in_group[group] : vreg;
}

#define EACH_MEMBER(member, s, vreg) \
    for (Vreg member = first_member(s, vreg); member; (member) = (s)->next_in_group[member])

static uint32_t end_time(const Scan *s, Vreg vreg)
{
    const Interval *interval = &s->intervals.of[vreg];
    Mention last = s->intervals.mentions[interval->last_end - 1];
    return s->times[interval->end] + (mention_position(last) == interval->end && last & MACH_DEF);
}

/* How good a value is to spill: long in a register, and seldom mentioned. 0 if it cannot be. */
static float idleness(const Scan *s, Vreg vreg, uint32_t now)
{
    const Interval *interval = &s->intervals.of[vreg];
    if (s->f->homes.data[vreg].is_spill_temporary)
        return 0;
    return (float)(end_time(s, vreg) - now + 1) / (float)(interval->last_end - interval->first);
}

static void spill(Scan *s, Vreg vreg)
{
    EACH_MEMBER (member, s, vreg) {
        Home *home = &s->f->homes.data[member];
        if (s->is_placed[member] && !home->is_spilled &&
            s->owners[home->gpr][home->channel] == member)
            s->busy_until[home->gpr][home->channel] = 0;
        home->is_spilled = s->is_placed[member] = true;
    }
    s->outcome = MAX(s->outcome, FITS_WITH_SPILLS);
}

/* Returns the GPR that it has freed, or num_gprs if the value itself is spilled. */
static unsigned make_room(Scan *s, Vreg vreg, unsigned channels, uint32_t now)
{
    unsigned best = s->num_gprs;
    float best_idleness = idleness(s, vreg, now);
    for (unsigned gpr = 0; gpr < s->num_gprs; gpr++) {
        float least = __FLT_MAX__;
        EACH_BIT (channel, channels)
            if (s->busy_until[gpr][channel] >= now)
                least = MIN(least, idleness(s, s->owners[gpr][channel], now));
        if (least > best_idleness)
            best = gpr, best_idleness = least;
    }
    if (best_idleness == 0)
        s->outcome = DOES_NOT_FIT;
    else if (best == s->num_gprs)
        spill(s, vreg);
    EACH_BIT (channel, best < s->num_gprs ? channels : 0)
        if (s->busy_until[best][channel] >= now)
            spill(s, s->owners[best][channel]);
    return best;
}

static bool is_free(const Scan *s, unsigned gpr, unsigned channels, uint32_t now)
{
    EACH_BIT (channel, channels)
        if (s->busy_until[gpr][channel] >= now)
            return false;
    return true;
}

/* A group takes its GPR when its first member is written. */
static void place(Scan *s, Vreg vreg, uint32_t now)
{
    Home *homes = s->f->homes.data;
    unsigned channels = 0, gpr = homes[vreg].has_fixed_gpr ? homes[vreg].gpr : 0;
    EACH_MEMBER (member, s, vreg)
        channels |= 1u << homes[member].channel;
    while (gpr < s->num_gprs && !is_free(s, gpr, channels, now))
        gpr++;
    if (gpr == s->num_gprs && (gpr = make_room(s, vreg, channels, now)) == s->num_gprs)
        return;
    EACH_MEMBER (member, s, vreg) {
        homes[member].gpr = (uint8_t)gpr;
        s->is_placed[member] = true;
        s->owners[gpr][homes[member].channel] = member;
        s->busy_until[gpr][homes[member].channel] = end_time(s, member);
    }
    s->f->kernel->limits.num_gprs = MAX(s->f->kernel->limits.num_gprs, gpr + 1);
}

/* A result that is only ever forwarded is not written, unless the encoding has no way to say so. */
static void drop_unread_results(Func *f)
{
    bool *is_read = NEW_ARRAY(f->mach.arena, bool, f->mach.vregs.len);
    MACH_EACH_INST (ref, &f->mach)
        MACH_EACH_OPERAND (operand, &f->mach, ref)
            is_read[operand->vreg] |= operand->flags & MACH_USE;
    MACH_EACH_INST (ref, &f->mach) {
        const Op *op = op_of(f, ref);
        if (f->mach.insts.data[ref].kind == MACH_UNDEF ||
            (op->kind == OP_ALU && r600_alu_ops[op->alu.op].num_srcs < 3))
            MACH_EACH_OPERAND (operand, &f->mach, ref)
                operand->vreg = is_read[operand->vreg] ? operand->vreg : 0;
    }
}

static Outcome assign(Func *f, unsigned num_gprs)
{
    MachFunc *mach = &f->mach;
    ArenaMark mark = arena_mark(mach->arena);
    Scan s = {f,
              num_gprs,
              intervals_find_in_file(mach, FILE_GPR),
              NEW_ARRAY(mach->arena, uint32_t, mach->insts.len),
              NEW_ARRAY(mach->arena, Vreg, f->num_groups + 1),
              NEW_ARRAY(mach->arena, Vreg, mach->vregs.len),
              NEW_ARRAY(mach->arena, bool, mach->vregs.len)};
    for (uint32_t position = 1; position < s.intervals.num_positions; position++) {
        const Op *op = op_of(f, s.intervals.order[position]);
        s.times[position] =
            s.times[position - 1] + (op->kind == OP_ALU && op->alu.joins_bundle ? 0 : 2);
    }
    for (Vreg vreg = 1; vreg < f->homes.len; vreg++) {
        Home *home = &f->homes.data[vreg];
        home->is_spilled = false;
        if (home->group && s.intervals.of[vreg].start) {
            s.next_in_group[vreg] = s.first_in_group[home->group];
            s.first_in_group[home->group] = vreg;
        }
    }
    for (uint32_t position = 1; position < s.intervals.num_positions && s.outcome != DOES_NOT_FIT;
         position++)
        MACH_EACH_OPERAND (operand, mach, s.intervals.order[position])
            if (s.intervals.of[operand->vreg].start == position && !s.is_placed[operand->vreg])
                place(&s, operand->vreg, s.times[position] + !!(operand->flags & MACH_DEF));
    arena_release(mach->arena, mark);
    return s.outcome;
}

/* Spilling */

static Vreg slot_of(Func *f, Vreg *slots, Vreg vreg)
{
    if (!slots[vreg]) {
        slots[vreg] = r600_new_vreg(f, f->homes.data[vreg].channel);
        f->mach.vregs.data[slots[vreg]] = (VregInfo){ELEMENT_BYTES, ELEMENT_BYTES, MACH_MEMORY};
    }
    return slots[vreg];
}

/* Each operand gets a register of its own, in the value's channel and with the same companions. */
static void spill_operands(Func *f, MachRef ref, Vreg *slots)
{
    MachFunc *mach = &f->mach;
    MachRef next = mach_next(mach, ref);
    uint32_t first_group = f->num_groups + 1;
    bool is_alu = op_of(f, ref)->kind == OP_ALU;
    for (unsigned i = 0; i < mach->insts.data[ref].num_operands; i++) {
        MachOperand old = mach_operands(mach, ref)[i];
        Home home = f->homes.data[old.vreg];
        if (!home.is_spilled)
            continue;
        Vreg slot = slot_of(f, slots, old.vreg);
        if (mach->insts.data[ref].kind == MACH_UNDEF) {
            mach_operands(mach, ref)->vreg = slot;
            return;
        }
        Vreg temporary = mach_operands(mach, ref)[i].vreg = r600_new_vreg(f, home.channel);
        f->homes.data[temporary] =
            (Home){home.group && !is_alu ? first_group + (old.role == ROLE_ADDRESS) : 0,
                   .fixed_channel = home.channel, .is_spill_temporary = true};
        f->num_groups = first_group + 1;
        bool reads = old.flags & MACH_USE;
        f->homes.data[temporary].has_fixed_gpr = home.has_fixed_gpr && !reads;
        f->homes.data[temporary].gpr = home.gpr;
        MachOperand load[] = {use_as(slot, ROLE_SPILL), def_as(temporary, home.channel)};
        MachOperand store[] = {use_as(temporary, home.channel), def_as(slot, ROLE_SPILL)};
        Op op = r600_scratch_op(f->chip, reads, 1u << home.channel);
        op.memory = MEMORY_UNCHANGING; /* its slot orders it */
        r600_insert(f, reads ? ref : next, op, reads ? load : store, 2);
    }
}

static void insert_spills(Func *f)
{
    Vreg *slots = NEW_ARRAY(f->mach.arena, Vreg, f->mach.vregs.len);
    for (MachRef ref = mach_next(&f->mach, 0), next; ref; ref = next) {
        next = mach_next(&f->mach, ref);
        spill_operands(f, ref, slots);
    }
}

/* A spill keeps its channel, so each channel of the scratch elements is packed by itself. */
static void place_spills(Func *f)
{
    VEC(Vreg) slots = {0};
    for (Vreg vreg = 1; vreg < f->mach.vregs.len; vreg++)
        if (f->mach.vregs.data[vreg].file == MACH_MEMORY)
            VEC_PUSH(f->mach.arena, slots, vreg);
    R600Kernel *kernel = f->kernel;
    uint32_t first = kernel->scratch_elements;
    for (unsigned channel = 0; channel < NUM_CHANNELS; channel++) {
        VEC_EACH (slot, slots)
            f->mach.vregs.data[*slot].file =
                f->homes.data[*slot].fixed_channel == channel ? MACH_MEMORY : FILE_OTHER_SPILLS;
        uint32_t end = regalloc_memory(&f->mach, first * ELEMENT_BYTES) / ELEMENT_BYTES;
        kernel->scratch_elements = MAX(kernel->scratch_elements, end);
    }
    kernel->spill_elements = kernel->scratch_elements - first;
}

/* Leaves the code as it was unless it fits. */
static Outcome attempt(Func *f, uint32_t window, unsigned num_gprs, bool may_spill)
{
    MachFunc *mach = &f->mach;
    ArenaMark mark = arena_mark(mach->arena);
    size_t inst_bytes = mach->insts.len * sizeof(MachInst);
    size_t operand_bytes = mach->operands.len * sizeof(MachOperand);
    void *insts = arena_copy(mach->arena, mach->insts.data, inst_bytes);
    void *operands = arena_copy(mach->arena, mach->operands.data, operand_bytes);
    r600_bundle(f, window);
    drop_unread_results(f);
    f->kernel->limits.num_gprs = R600_GROUP_ID_GPR + 1;
    Outcome outcome = assign(f, num_gprs);
    if (outcome == FITS_WITH_SPILLS && may_spill &&
        assign(f, num_gprs - RELOAD_GPRS) == DOES_NOT_FIT)
        assign(f, num_gprs);
    if (outcome != FITS) {
        memcpy(mach->insts.data, insts, inst_bytes);
        memcpy(mach->operands.data, operands, operand_bytes);
    }
    arena_release(mach->arena, mark);
    return outcome;
}

void r600_allocate(Func *f)
{
    unsigned num_gprs = f->job->debug.spill ? FORCED_SPILL_GPRS : R600_USABLE_GPRS;
    if (attempt(f, WIDE_WINDOW, num_gprs, false) == FITS)
        return;
    uint32_t window = NARROW_WINDOW;
    for (Outcome outcome; (outcome = attempt(f, window, num_gprs, true)) != FITS;) {
        if (outcome == FITS_WITH_SPILLS)
            insert_spills(f);
        else
            window /= 2;
        CHECK(f->job, window);
    }
    place_spills(f);
}
