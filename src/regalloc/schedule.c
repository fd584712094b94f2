/* A list scheduler that falls back on the given order. The pressure of that order is known at every
 * point, so it can bound what moving an instruction up adds, and never causes a spill. */
#include "regalloc/schedule.h"

#include "regalloc/intervals.h"

enum { MAX_RUN = 512, WINDOW = 160, NO_NODE = UINT16_MAX };

typedef struct Edge {
    uint16_t to, latency;
    uint32_t next;
} Edge;

typedef struct Node {
    MachRef ref;
    Timing timing;
    uint32_t first_edge; /* to the nodes that must follow it */
    uint32_t height;     /* cycles from its start to the end of the run */
    uint32_t ready_at;
    uint16_t num_waits;
    uint16_t adds[MACH_MAX_FILES]; /* bytes that become live at it, less those that only it reads */
    bool is_done;
} Node;

/* A virtual register's last write in the run, and the reads since. */
typedef struct History {
    uint32_t run;
    uint16_t writer;
    uint32_t first_reader;
} History;

typedef struct Scheduler {
    MachFunc *f;
    const ScheduleModel *model;
    Intervals intervals;
    int32_t (*pressure)[MACH_MAX_FILES]; /* by position */
    History *history;                    /* by virtual register; 0 stands for memory */
    VEC(Edge) edges;
    Node nodes[MAX_RUN];
    uint32_t first_position, count;
    uint16_t ready[MAX_RUN]; /* in the given order */
    uint32_t num_ready;
} Scheduler;

static void measure_pressure(Scheduler *s)
{
    MachFunc *f = s->f;
    bool *wanted = memset(arena_alloc(f->arena, f->vregs.len), true, f->vregs.len);
    s->intervals = intervals_find(f, wanted);
    s->pressure = arena_zalloc(f->arena, (s->intervals.num_positions + 1) * sizeof *s->pressure);
    for (Vreg vreg = 1; vreg < f->vregs.len; vreg++) {
        const VregInfo *info = &f->vregs.data[vreg];
        s->pressure[s->intervals.of[vreg].start][info->file] += info->size;
        s->pressure[s->intervals.of[vreg].end][info->file] -= info->size;
    }
    for (uint32_t position = 1; position < s->intervals.num_positions; position++)
        for (unsigned file = 0; file < MACH_MAX_FILES; file++)
            s->pressure[position][file] += s->pressure[position - 1][file];
}

static void add_edge(Scheduler *s, uint16_t from, uint16_t to, uint16_t latency)
{
    if (from == NO_NODE || from == to)
        return;
    VEC_PUSH(s->f->arena, s->edges, {to, latency, s->nodes[from].first_edge});
    s->nodes[from].first_edge = s->edges.len - 1;
    s->nodes[to].num_waits++;
}

static void order_access(Scheduler *s, uint16_t node, Vreg vreg, bool writes)
{
    History *history = &s->history[vreg];
    if (history->run != s->first_position)
        *history = (History){s->first_position, NO_NODE};
    if (history->writer != NO_NODE)
        add_edge(s, history->writer, node, vreg ? s->nodes[history->writer].timing.latency : 0);
    if (!writes) {
        VEC_PUSH(s->f->arena, s->edges, {node, 0, history->first_reader});
        history->first_reader = s->edges.len - 1;
        return;
    }
    for (uint32_t reader = history->first_reader; reader; reader = s->edges.data[reader].next)
        add_edge(s, s->edges.data[reader].to, node, 0);
    *history = (History){s->first_position, node};
}

static void build_graph(Scheduler *s)
{
    const MachFunc *f = s->f;
    s->edges.len = 0;
    VEC_PUSH(f->arena, s->edges, {0});
    for (uint16_t i = 0; i < s->count; i++) {
        Node *node = &s->nodes[i];
        unsigned flags = f->insts.data[node->ref].flags;
        if (flags & (MACH_ORDERED | MACH_READS_MEMORY))
            order_access(s, i, 0, flags & MACH_ORDERED);
        MACH_EACH_OPERAND (operand, f, node->ref) {
            const VregInfo *info = &f->vregs.data[operand->vreg];
            order_access(s, i, operand->vreg, operand->flags & MACH_DEF);
            if (s->intervals.of[operand->vreg].start == s->first_position + i)
                node->adds[info->file] += info->size;
        }
        MACH_EACH_OPERAND (operand, f, node->ref) {
            const VregInfo *info = &f->vregs.data[operand->vreg];
            const Interval *interval = &s->intervals.of[operand->vreg];
            if (interval->last_end - interval->first == 2 && interval->end == s->first_position + i)
                node->adds[info->file] -= MIN(node->adds[info->file], info->size);
        }
    }
    for (uint32_t i = s->count; i--;) {
        Node *node = &s->nodes[i];
        node->height = node->timing.latency;
        for (const Edge *edge = &s->edges.data[node->first_edge]; edge != s->edges.data;
             edge = &s->edges.data[edge->next])
            node->height = MAX(node->height, edge->latency + s->nodes[edge->to].height);
    }
}

static void make_ready(Scheduler *s, uint16_t node)
{
    uint32_t i = s->num_ready++;
    for (; i && s->ready[i - 1] > node; i--)
        s->ready[i] = s->ready[i - 1];
    s->ready[i] = node;
}

static bool is_better(const Node *a, const Node *b, uint32_t now)
{
    uint32_t a_starts = MAX(a->ready_at, now), b_starts = MAX(b->ready_at, now);
    return a_starts != b_starts ? a_starts < b_starts : a->height > b->height;
}

/* The first ready node is the next in the given order, and is always allowed. `ahead` has the bytes
 * that the nodes which were moved up keep live. */
static uint32_t choose(const Scheduler *s, const int32_t *ahead, uint32_t now)
{
    int32_t peak[MACH_MAX_FILES] = {0};
    uint32_t best = 0, scanned = s->ready[0];
    for (uint32_t i = 1; i < s->num_ready && s->ready[i] < s->ready[0] + WINDOW; i++) {
        const Node *node = &s->nodes[s->ready[i]];
        if (!is_better(node, &s->nodes[s->ready[best]], now))
            continue;
        for (; scanned <= s->ready[i]; scanned++)
            for (unsigned file = 0; file < MACH_MAX_FILES; file++)
                peak[file] = MAX(peak[file], s->pressure[s->first_position + scanned][file]);
        bool fits = true;
        for (unsigned file = 0; file < MACH_MAX_FILES; file++)
            fits &= !node->adds[file] ||
                    peak[file] + ahead[file] + node->adds[file] <= (int32_t)s->model->room[file];
        if (fits)
            best = i;
    }
    return best;
}

static void schedule_run(Scheduler *s)
{
    build_graph(s);
    s->num_ready = 0;
    for (uint16_t i = 0; i < s->count; i++)
        if (!s->nodes[i].num_waits)
            make_ready(s, i);
    MachRef after = mach_next(s->f, s->nodes[s->count - 1].ref);
    int32_t ahead[MACH_MAX_FILES] = {0};
    for (uint32_t now = 0, next = 0; s->num_ready;) {
        uint32_t chosen = choose(s, ahead, now);
        Node *node = &s->nodes[s->ready[chosen]];
        memmove(s->ready + chosen, s->ready + chosen + 1,
                (--s->num_ready - chosen) * sizeof *s->ready);
        mach_move(s->f, node->ref, after);
        node->is_done = true;
        for (unsigned file = 0; file < MACH_MAX_FILES; file++)
            ahead[file] += node->adds[file];
        for (; next < s->count && s->nodes[next].is_done; next++)
            for (unsigned file = 0; file < MACH_MAX_FILES; file++)
                ahead[file] -= s->nodes[next].adds[file];

        now = MAX(now, node->ready_at);
        for (const Edge *edge = &s->edges.data[node->first_edge]; edge != s->edges.data;
             edge = &s->edges.data[edge->next]) {
            Node *follower = &s->nodes[edge->to];
            follower->ready_at = MAX(follower->ready_at, now + edge->latency);
            if (!--follower->num_waits)
                make_ready(s, edge->to);
        }
        now += node->timing.issue;
    }
}

static bool can_move(const MachFunc *f, MachRef ref)
{
    const MachInst *inst = &f->insts.data[ref];
    bool is_pinned = inst->kind > MACH_UNDEF || (inst->flags & (MACH_CALL | MACH_PINNED));
    MACH_EACH_OPERAND (operand, f, ref)
        is_pinned |= operand->flags & MACH_FIXED;
    return !is_pinned;
}

void mach_schedule(MachFunc *f, const ScheduleModel *model)
{
    ArenaMark mark = arena_mark(f->arena);
    Scheduler *s = NEW_UNINIT(f->arena, Scheduler, 1);
    s->f = f;
    s->model = model;
    s->history = NEW_ARRAY(f->arena, History, f->vregs.len);
    memset(&s->edges, 0, sizeof s->edges);
    measure_pressure(s);
    for (uint32_t position = 1, loop_end = 0; position < s->intervals.num_positions;) {
        bool is_worth_it = position < loop_end;
        s->first_position = position;
        for (s->count = 0; s->count < MAX_RUN && position < s->intervals.num_positions;
             s->count++) {
            MachRef ref = s->intervals.order[position];
            if (f->insts.data[ref].kind == MACH_LOOP)
                loop_end = MAX(loop_end, s->intervals.scope_end[position]);
            position++;
            if (!can_move(f, ref))
                break;
            s->nodes[s->count] = (Node){.ref = ref, .timing = model->timing(model->context, ref)};
            is_worth_it |= s->nodes[s->count].timing.latency >= model->slow_latency;
        }
        if (is_worth_it && s->count > 2)
            schedule_run(s);
    }
    arena_release(f->arena, mark);
}
