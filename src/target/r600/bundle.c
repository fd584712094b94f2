/* A list scheduler for each run of code between two pieces of control flow.
 *
 * The operation with the most fetches, and then the most bundles, still to come after it goes
 * first. So addresses are computed early, and their fetches share a clause. */
#include "target/r600/slots.h"

enum {
    FETCH_HEIGHT = 1 << 14,
    MAX_BUNDLE_SLOTS = NUM_SLOTS + MAX_LITERALS / 2,
    MAX_REFUSALS = 12, /* of operations by one bundle */
    /* With this many more values live than at its start, a run looks only a little way ahead. */
    EASY_LOAD = 96,
    SHORT_WINDOW = 32,
};

typedef struct Node {
    MachRef ref;
    uint32_t height, num_waits, first_edge;
    uint32_t earliest; /* bundle */
    uint8_t kind;
    bool is_done, pops; /* the LDS queue */
} Node;

/* Lists of nodes: those that wait for one, and those that have read a register. */
typedef struct Link {
    uint32_t node, next;
    bool may_share_bundle;
} Link;

/* Of a register or a memory. Nodes are numbered through the whole function, from 1. */
typedef struct Tracker {
    uint32_t writer, first_reader, reader_run;
    uint32_t mentions_left, bundle;
    uint8_t slot; /* where that bundle wrote it */
    bool is_live;
} Tracker;

typedef struct Bundler {
    Func *f;
    uint32_t window;
    Tracker *trackers, memories[NUM_MEMORIES];
    Node *nodes;
    VEC(Link) links;
    /* The run: its nodes, those that have entered the window, and what it ends before. */
    uint32_t first, oldest, admitted, end, closer;
    MachRef boundary;
    VEC(uint32_t) ready; /* the most urgent last */
    uint32_t bundle, clause_slots;
    int load[NUM_CHANNELS], easy_load;
} Bundler;

static Op *op_at(const Bundler *b, uint32_t node)
{
    return op_of(b->f, b->nodes[node].ref);
}

static bool ends_clause(const Op *op)
{
    return alu_properties(op) & (ALU_PREDICATE | ALU_KILL | ALU_BARRIER);
}

/* Dependences */

static void add_edge(Bundler *b, uint32_t from, uint32_t to, bool may_share_bundle)
{
    if (from < b->first || from == to)
        return;
    VEC_PUSH(b->f->mach.arena, b->links, {to, b->nodes[from].first_edge, may_share_bundle});
    b->nodes[from].first_edge = b->links.len - 1;
    b->nodes[to].num_waits++;
}

static void track(Bundler *b, Tracker *t, uint32_t node, bool writes)
{
    if (t->reader_run != b->first)
        t->first_reader = 0;
    t->reader_run = b->first;
    add_edge(b, t->writer, node, false);
    if (!writes) {
        VEC_PUSH(b->f->mach.arena, b->links, {node, t->first_reader});
        t->first_reader = b->links.len - 1;
        return;
    }
    for (; t->first_reader; t->first_reader = b->links.data[t->first_reader].next)
        add_edge(b, b->links.data[t->first_reader].node, node, true);
    t->writer = node;
}

static void add_node(Bundler *b, MachRef ref)
{
    const Op *op = op_of(b->f, ref);
    uint32_t node = b->end++;
    b->nodes[node] = (Node){ref, .kind = op->kind,
                            .pops = op->kind == OP_ALU && op->alu.src[0].kind == FROM_SPECIAL};
    MACH_EACH_OPERAND (operand, &b->f->mach, ref)
        track(b, &b->trackers[operand->vreg], node, operand->flags & MACH_DEF);
    if (op->memory)
        track(b, &b->memories[op->memory], node, op->kind != OP_FETCH);
    if (op->kind == OP_FETCH && op->fetch.resource == RESOURCE_RETURNS)
        track(b, &b->memories[op->memory], node, true);
    if (b->nodes[node].pops)
        add_edge(b, b->memories[MEMORY_LOCAL].writer, node, false);
}

static void find_heights(Bundler *b)
{
    for (uint32_t index = b->end; index-- > b->first;) {
        Node *node = &b->nodes[index];
        for (uint32_t i = node->first_edge; i; i = b->links.data[i].next) {
            const Link *edge = &b->links.data[i];
            node->height = MAX(node->height, b->nodes[edge->node].height + !edge->may_share_bundle);
        }
        if (node->kind == OP_FETCH)
            node->height = MIN((node->height | (FETCH_HEIGHT - 1)) + 1, INT32_MAX);
        else if (node->kind == OP_ALU && !node->height)
            node->height = 1;
    }
}

/* The ready list */

/* The LDS queue is emptied at once, so that no clause ends with a result in it. A write would end
 * the clause, so it lets arithmetic go first. */
static uint64_t urgency(const Bundler *b, uint32_t index)
{
    const Node *node = &b->nodes[index];
    uint32_t height = node->kind == OP_WRITE ? node->height & -FETCH_HEIGHT : node->height;
    return (uint64_t)(node->pops ? UINT32_MAX : height) << 32 | ~index;
}

static void offer(Bundler *b, uint32_t node)
{
    if (b->nodes[node].num_waits || node >= b->admitted || node == b->closer)
        return;
    VEC_PUSH(b->f->mach.arena, b->ready, node);
    uint64_t own = urgency(b, node);
    uint32_t *at = &VEC_LAST(b->ready);
    for (; at > b->ready.data && urgency(b, at[-1]) > own; at--)
        *at = at[-1];
    *at = node;
}

static void slide_window(Bundler *b)
{
    while (b->oldest < b->end && b->nodes[b->oldest].is_done)
        b->oldest++;
    while (b->admitted < b->end && (b->admitted < b->oldest + b->window ||
                                    alu_properties(op_at(b, b->admitted - 1)) & ALU_QUEUES))
        offer(b, b->admitted++);
}

static bool is_eligible(const Bundler *b, uint32_t node)
{
    return node < b->oldest + SHORT_WINDOW || b->nodes[node].pops ||
           b->load[0] + b->load[1] + b->load[2] + b->load[3] < b->easy_load;
}

static void take(Bundler *b, uint32_t index)
{
    b->ready.len--;
    memmove(b->ready.data + index, b->ready.data + index + 1,
            (b->ready.len - index) * sizeof(uint32_t));
}

/* Returns whether something that waited may join the same bundle. */
static bool release(Bundler *b, uint32_t index)
{
    Node *node = &b->nodes[index];
    bool frees_any = false;
    node->is_done = true;
    mach_move(&b->f->mach, node->ref, b->boundary);
    for (uint32_t i = node->first_edge; i; i = b->links.data[i].next) {
        const Link *edge = &b->links.data[i];
        Node *next = &b->nodes[edge->node];
        next->earliest = MAX(next->earliest, b->bundle + !edge->may_share_bundle);
        next->num_waits--;
        offer(b, edge->node);
        frees_any |= !next->num_waits && next->earliest <= b->bundle;
    }
    return frees_any;
}

/* Channels */

static void count_mentions(Bundler *b, MachRef ref)
{
    MACH_EACH_OPERAND (operand, &b->f->mach, ref) {
        Tracker *t = &b->trackers[operand->vreg];
        bool is_live = --t->mentions_left && operand->role != ROLE_SPILL;
        b->load[b->f->homes.data[operand->vreg].channel] += is_live - t->is_live;
        t->is_live = is_live;
    }
}

/* For an instruction whose registers have no slot to go by. */
static void choose_channels(Bundler *b, MachRef ref)
{
    Home *homes = b->f->homes.data;
    unsigned choices = 0xf;
    MACH_EACH_OPERAND (operand, &b->f->mach, ref)
        if (operand->flags & MACH_DEF)
            choices &= ~(1u << homes[operand->vreg].channel);
    MACH_EACH_OPERAND (operand, &b->f->mach, ref) {
        Home *home = &homes[operand->vreg];
        if (home->channel != ANY_CHANNEL)
            continue;
        home->channel =
            (uint8_t)lightest_channel(b->load, operand->flags & MACH_DEF ? choices : 0xf);
        choices &= operand->flags & MACH_DEF ? ~(1u << home->channel) : 0xf;
    }
    count_mentions(b, ref);
}

/* Bundles and clauses */

static Member member_for(Bundler *b, uint32_t node)
{
    const Op *op = op_at(b, node);
    Member m = {node, &op->alu,
                .channel = alu_properties(op) & (ALU_LDS | ALU_BARRIER) ? SLOT_X : ANY_CHANNEL};
    for (unsigned i = 0; i < 3; i++) {
        Src src = op->alu.src[i];
        if (src.kind == FROM_ARGUMENT)
            m.reads[i] = read_of_argument(src);
        else if (src.kind == FROM_IMMEDIATE)
            m.reads[i].kind = READ_IMMEDIATE;
    }
    MACH_EACH_OPERAND (operand, &b->f->mach, b->nodes[node].ref) {
        Home *home = &b->f->homes.data[operand->vreg];
        if (operand->flags & MACH_DEF) {
            m.channel = home->channel;
            continue;
        }
        if (home->channel == ANY_CHANNEL) /* it is undefined */
            home->channel = SLOT_W;
        bool is_forwarded = b->clause_slots && b->trackers[operand->vreg].bundle == b->bundle - 1;
        m.reads[operand->role] =
            (R600Read){is_forwarded ? READ_FORWARDED : READ_GPR, home->channel, operand->vreg};
    }
    return m;
}

static void commit(Bundler *b, OpenBundle *bundle)
{
    bundle_close(bundle, b->load);
    for (const Member *m = bundle->members; m < bundle->members + bundle->count; m++) {
        Op *op = op_at(b, m->node);
        op->starts_clause = !b->clause_slots && m == bundle->members;
        op->alu.joins_bundle = m != bundle->members;
        op->alu.slots = m->slots;
        op->alu.channel = m->channel;
        op->alu.swizzle = m->swizzle;
        for (unsigned i = 0; i < 3; i++)
            op->alu.forwarded[i] =
                m->reads[i].kind == READ_FORWARDED ? b->trackers[m->reads[i].id].slot + 1 : 0;
    }
    for (const Member *m = bundle->members; m < bundle->members + bundle->count; m++) {
        MachRef ref = b->nodes[m->node].ref;
        MACH_EACH_OPERAND (operand, &b->f->mach, ref) {
            if (!(operand->flags & MACH_DEF))
                continue;
            b->f->homes.data[operand->vreg].channel = m->channel;
            b->trackers[operand->vreg].bundle = b->bundle;
            b->trackers[operand->vreg].slot = m->slots >> SLOT_T ? SLOT_T : m->channel;
        }
        count_mentions(b, ref);
        MACH_EACH_OPERAND (operand, &b->f->mach, ref)
            if (operand->flags & MACH_USE && m->reads[operand->role].kind == READ_FORWARDED)
                operand->vreg = 0;
    }
    b->clause_slots += bundle->width + (bundle->num_literals + 1) / 2;
    b->bundle++;
}

static bool may_join(const Bundler *b, uint32_t node)
{
    return b->nodes[node].kind == OP_ALU && b->nodes[node].earliest <= b->bundle &&
           is_eligible(b, node) &&
           !(alu_properties(op_at(b, node)) & ALU_QUEUES &&
             b->clause_slots + 2 * MAX_BUNDLE_SLOTS > R600_MAX_CLAUSE_SLOTS);
}

static void make_bundle(Bundler *b)
{
    bool is_queued = b->ready.len && b->nodes[VEC_LAST(b->ready)].pops;
    if (b->clause_slots + (is_queued ? 1 : 2) * MAX_BUNDLE_SLOTS > R600_MAX_CLAUSE_SLOTS)
        b->clause_slots = 0;
    OpenBundle bundle = {b->f->chip};
    unsigned width = NUM_CHANNELS + (unsigned)r600_has_trans_slot(bundle.chip), refusals = 0;
    for (uint32_t i = b->ready.len; i-- && bundle.width < width && refusals < MAX_REFUSALS;) {
        uint32_t node = b->ready.data[i];
        if (!may_join(b, node))
            continue;
        if (!bundle_add(&bundle, member_for(b, node))) {
            refusals++;
            continue;
        }
        take(b, i);
        uint32_t before = b->ready.len;
        i = release(b, node) ? b->ready.len : i + b->ready.len - before;
    }
    slide_window(b);
    if (b->oldest == b->closer && b->nodes[b->closer].earliest <= b->bundle &&
        bundle_add(&bundle, member_for(b, b->closer)))
        release(b, b->closer);
    CHECK(b->f->job, bundle.count);
    commit(b, &bundle);
}

/* Issues what is ready now; what that frees must wait for another clause. */
static void make_transfers(Bundler *b, OpKind kind)
{
    uint32_t chosen[16], count = 0, most = r600_max_clause_fetches(b->f->chip);
    for (uint32_t i = b->ready.len; i-- && count < most;) {
        uint32_t node = b->ready.data[i];
        if (b->nodes[node].kind == kind && (kind == OP_WRITE || is_eligible(b, node))) {
            chosen[count++] = node;
            take(b, i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        op_at(b, chosen[i])->starts_clause = !i;
        choose_channels(b, b->nodes[chosen[i]].ref);
        release(b, chosen[i]);
    }
    b->clause_slots = 0;
    b->bundle++;
}

static OpKind next_kind(const Bundler *b)
{
    for (uint32_t i = b->ready.len; i--;)
        if (is_eligible(b, b->ready.data[i]))
            return b->nodes[b->ready.data[i]].kind;
    return OP_ALU;
}

static void schedule_run(Bundler *b)
{
    find_heights(b);
    b->oldest = b->admitted = b->first;
    b->closer = b->end > b->first && ends_clause(op_at(b, b->end - 1)) ? b->end - 1 : 0;
    b->easy_load = b->load[0] + b->load[1] + b->load[2] + b->load[3] + EASY_LOAD;
    b->clause_slots = 0;
    for (slide_window(b); b->oldest < b->end; slide_window(b)) {
        OpKind kind = next_kind(b);
        if (kind == OP_ALU)
            make_bundle(b);
        else
            make_transfers(b, kind);
        if (kind == OP_FETCH)
            make_transfers(b, OP_WRITE);
    }
    b->first = b->end;
    b->links.len = 1;
}

void r600_bundle(Func *f, uint32_t window)
{
    MachFunc *mach = &f->mach;
    ArenaMark mark = arena_mark(mach->arena);
    Bundler b = {f,
                 window,
                 NEW_ARRAY(mach->arena, Tracker, mach->vregs.len),
                 .nodes = NEW_UNINIT(mach->arena, Node, mach->insts.len + 1),
                 .first = 1,
                 .end = 1,
                 .bundle = 2};
    VEC_PUSH(mach->arena, b.links, {0});
    VEC_EACH (home, f->homes)
        home->channel = home->fixed_channel;
    MACH_EACH_INST (ref, mach)
        if (mach->insts.data[ref].kind == MACH_TARGET)
            MACH_EACH_OPERAND (operand, mach, ref)
                b.trackers[operand->vreg].mentions_left++;
    for (MachRef ref = mach_next(mach, 0), next; ref; ref = next) {
        next = mach_next(mach, ref);
        if (mach->insts.data[ref].kind != MACH_TARGET)
            continue;
        const Op *op = op_of(f, ref);
        if (op->kind != OP_FLOW)
            add_node(&b, ref);
        if (op->kind == OP_FLOW || ends_clause(op)) {
            b.boundary = op->kind == OP_FLOW ? ref : next;
            schedule_run(&b);
        }
        if (op->kind == OP_FLOW)
            count_mentions(&b, ref);
    }
    arena_release(mach->arena, mark);
}
