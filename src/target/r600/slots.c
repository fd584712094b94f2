#include "target/r600/slots.h"

enum { VECTOR_SLOTS = 0xf };

unsigned lightest_channel(const int load[NUM_CHANNELS], unsigned choices)
{
    /* Writes need x, so it is given out last. */
    unsigned best = log2_u64(choices);
    for (unsigned channel = best; channel--;)
        if (choices >> channel & 1 && load[channel] < load[best])
            best = channel;
    return best;
}

/* The vector slots that a member must have; 0 if any one will do. */
static unsigned demanded_slots(const Member *m)
{
    unsigned own = m->channel == ANY_CHANNEL ? 0 : 1u << m->channel;
    if (m->alu->op == ALU_MBCNT_32LO_ACCUM_PREV_INT)
        return 3 * own;
    return m->kind == SLOTS_V4 ? VECTOR_SLOTS : m->kind == SLOTS_V3 ? 7 | own : own;
}

static unsigned width_of(const Member *m)
{
    return MAX((unsigned)__builtin_popcount(demanded_slots(m)), 1);
}

/* The chip puts an operation in t only if it must go there, or its channel's slot is taken. */
static bool slots_suffice(const OpenBundle *b, unsigned trans)
{
    unsigned taken = 0, width = 0;
    for (unsigned i = 0; i < b->count; i++) {
        const Member *m = &b->members[i];
        if (i + 1 == trans)
            continue;
        if (m->kind == SLOTS_T || taken & demanded_slots(m))
            return false;
        taken |= demanded_slots(m);
        width += width_of(m);
    }
    if (width > NUM_CHANNELS || !trans)
        return width <= NUM_CHANNELS;
    const Member *m = &b->members[trans - 1];
    return m->kind == SLOTS_T ||
           (m->kind == SLOTS_VT && (width == NUM_CHANNELS ||
                                    (m->channel == ANY_CHANNEL ? width : taken >> m->channel & 1)));
}

/* Swizzles differ for a vector slot only in the cycles of the registers that it reads. */
static unsigned distinct_swizzles(const Member *m, bool is_trans)
{
    static const uint8_t by_sources[8] = {0x01, 0x15, 0x0b, 0x3f, 0x23, 0x3f, 0x3f, 0x3f};
    unsigned sources = 0;
    for (unsigned i = 0; i < 3; i++)
        sources |= (m->reads[i].kind == READ_GPR ? 1u : 0) << i;
    return is_trans ? (1 << NUM_TRANS_SWIZZLES) - 1 : by_sources[sources];
}

static bool find_swizzles(OpenBundle *b, unsigned first, const GprPorts *claimed)
{
    if (first == b->count) {
        b->ports = *claimed;
        return true;
    }
    Member *m = &b->members[first];
    EACH_BIT (swizzle, distinct_swizzles(m, first + 1 == b->trans)) {
        GprPorts ports = *claimed;
        if (r600_claim_gprs(&ports, m->reads, first + 1 == b->trans, (unsigned)swizzle) &&
            find_swizzles(b, first + 1, &ports)) {
            m->swizzle = (uint8_t)swizzle;
            return true;
        }
    }
    return false;
}

/* Each channel has three cycles, whatever the swizzles. */
static bool ports_suffice(const OpenBundle *b, const Member *m)
{
    GprPorts ports = b->ports;
    for (const R600Read *read = m->reads; read < m->reads + 3; read++) {
        uint32_t *spare = NULL;
        bool is_read = read->kind != READ_GPR;
        for (unsigned cycle = 0; cycle < 3 && !is_read; cycle++) {
            uint32_t *port = &ports.ids[cycle][read->channel];
            is_read = *port == read->id;
            spare = *port ? spare : port;
        }
        if (!is_read && !spare)
            return false;
        if (!is_read)
            *spare = read->id;
    }
    return true;
}

static bool arrange(OpenBundle *b)
{
    unsigned old_trans = b->trans, newest = b->count;
    if (slots_suffice(b, old_trans) &&
        (find_swizzles(b, newest - 1, &b->ports) || find_swizzles(b, 0, &(GprPorts){0})))
        return true;
    for (b->trans = r600_has_trans_slot(b->chip) ? newest : 0; b->trans; b->trans--)
        if (b->trans != old_trans && slots_suffice(b, b->trans) &&
            find_swizzles(b, 0, &(GprPorts){0}))
            return true;
    b->trans = old_trans;
    return false;
}

/* Returns the new count, which may be too great. */
static unsigned add_literals(OpenBundle *b, const AluOp *alu)
{
    unsigned count = b->num_literals;
    for (const Src *src = alu->src; src < alu->src + 3; src++) {
        if (src->kind != FROM_IMMEDIATE || r600_inline_constant(src->value) != SRC_LITERAL)
            continue;
        unsigned index = 0;
        while (index < count && b->literals[index] != src->value)
            index++;
        if (index == MAX_LITERALS)
            return index + 1;
        b->literals[index] = src->value;
        count += index == count;
    }
    return count;
}

bool bundle_add(OpenBundle *b, Member member)
{
    bool is_exclusive = r600_alu_ops[member.alu->op].properties & ALU_ONE_PER_BUNDLE;
    member.kind = (uint8_t)r600_slots(b->chip, member.alu->op);
    if (b->width + width_of(&member) > NUM_CHANNELS + (unsigned)r600_has_trans_slot(b->chip) ||
        (is_exclusive && b->has_exclusive) ||
        (member.kind == SLOTS_T && b->trans && b->members[b->trans - 1].kind == SLOTS_T))
        return false;
    ConstantPorts constants = b->constants;
    unsigned num_literals = add_literals(b, member.alu);
    if (num_literals > MAX_LITERALS || !r600_claim_constants(b->chip, &constants, member.reads) ||
        !ports_suffice(b, &member))
        return false;
    b->members[b->count++] = member;
    if (!arrange(b)) {
        b->count--;
        return false;
    }
    b->width += width_of(&member);
    b->has_exclusive |= is_exclusive;
    b->num_literals = num_literals;
    b->constants = constants;
    return true;
}

void bundle_close(OpenBundle *b, const int load[NUM_CHANNELS])
{
    unsigned taken = 0;
    Member *trans = b->trans ? &b->members[b->trans - 1] : NULL;
    for (Member *m = b->members; m < b->members + b->count; m++)
        taken |= m->slots = m == trans ? 0 : (uint8_t)demanded_slots(m);
    for (Member *m = b->members; m < b->members + b->count; m++) {
        if (m == trans || m->channel != ANY_CHANNEL)
            continue;
        unsigned choices = m->slots ?: VECTOR_SLOTS & ~taken;
        bool has_result = !r600_alu_ops[m->alu->op].properties;
        m->channel = (uint8_t)lightest_channel(load, has_result ? choices : choices & -choices);
        taken |= m->slots |= (uint8_t)(1 << m->channel);
    }
    if (trans && trans->channel == ANY_CHANNEL)
        trans->channel =
            (uint8_t)lightest_channel(load, trans->kind == SLOTS_T ? VECTOR_SLOTS : taken);
    if (trans)
        trans->slots = 1 << SLOT_T;
}
