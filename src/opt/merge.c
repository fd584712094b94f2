/* Joins neighbouring accesses of straight code into one with several components: loads where the
 * first stood, and stores where the last did. On the way a load loses the unused components at its
 * ends, and a store that a later one overwrites disappears. */
#include "opt/alias.h"

#include "ir/uniformity.h"

/* Wider groups hold too many registers, unless all lanes share them. */
enum { MAX_OPEN = 16, MAX_BYTES = 16, MAX_UNIFORM_BYTES = 64, MAX_DISTANCE = 512 };

/* The best that any access of the run claims for a base. */
typedef struct Alignment {
    int64_t offset;
    uint32_t bytes;
} Alignment;

typedef struct Group {
    Location at;
    IrOp op;
    IrType type;
    Value first, last;
    Alignment *alignment;
    uint32_t reads_seen, writes_seen;
    bool is_changed;
    Value values[IR_MAX_COMPONENTS]; /* new ones, during the copy */
} Group;

typedef struct Merger {
    const IrModule *module;
    const IrFunc *fn;
    Arena *arena;
    Group **group_of;
    Group *open[MAX_OPEN];
    uint32_t num_opened;
    History reads, writes;
    const bool *varying;
    bool has_work;
    bool keeps_bytes_apart;
    const bool *is_scattered; /* the addresses that are an exception to that; may be NULL */
} Merger;

static bool is_uniform(Merger *m, const Location *at)
{
    if (at->spaces & 1 << SPACE_PRIVATE)
        return false;
    if (!m->varying)
        m->varying = ir_find_varying(m->arena, m->fn);
    return !m->varying[at->base];
}

static int64_t gap_between(const Location *x, const Location *y)
{
    return MAX(x->start, y->start) - MIN(x->end, y->end);
}

static bool can_join(Merger *m, const Group *group, Value v, const Location *at)
{
    const IrInst *inst = &m->fn->insts[v];
    IrType type = ir_access_type(m->fn, inst);
    int64_t size = ir_type_bytes(m->module, type);
    int64_t span = MAX(at->end, group->at.end) - MIN(at->start, group->at.start);
    bool stays_apart =
        size < 4 && m->keeps_bytes_apart && !(m->is_scattered && m->is_scattered[at->base]);
    if (stays_apart || group->at.base != at->base || group->op != inst->op ||
        v - group->first > MAX_DISTANCE || ir_type_bits(type) != ir_type_bits(group->type) ||
        (at->start - group->at.start) % size ||
        (type != group->type && ir_is_pointer(MAX(type, group->type))) ||
        span > size * IR_MAX_COMPONENTS)
        return false;
    bool grows = span > MAX(at->end - at->start, group->at.end - group->at.start);
    if (grows && span > MAX_BYTES &&
        (inst->op == IR_STORE || span > MAX_UNIFORM_BYTES || !is_uniform(m, at)))
        return false;
    bool touches = gap_between(&group->at, at) <= 0;
    /* A gap is worth reading only if one wide access covers it. */
    if (inst->op == IR_LOAD)
        return (touches || (size >= 4 && span <= MAX_BYTES) || (size >= 4 && is_uniform(m, at))) &&
               !history_overlaps(&m->writes, m->fn, group->writes_seen, at);
    return touches && !history_overlaps(&m->writes, m->fn, group->writes_seen, &group->at) &&
           !history_overlaps(&m->reads, m->fn, group->reads_seen, &group->at);
}

static int64_t offset_of(const IrFunc *fn, const IrInst *access, Value base)
{
    int64_t offset = 0;
    if (ir_args(fn, access)[0] != base)
        ir_split_address(fn, ir_args(fn, access)[0], &offset);
    return offset;
}

static Group *find_group(Merger *m, Value v, const Location *at)
{
    const IrInst *inst = &m->fn->insts[v];
    Group *nearest = NULL;
    Alignment *alignment = NULL;
    for (uint32_t i = 1; i <= MIN(m->num_opened, MAX_OPEN); i++) {
        Group *group = m->open[(m->num_opened - i) % MAX_OPEN];
        alignment = group->at.base == at->base ? group->alignment : alignment;
        if ((!nearest || MAX(gap_between(&group->at, at), 0) < gap_between(&nearest->at, at)) &&
            can_join(m, group, v, at))
            nearest = group;
    }
    if (nearest) {
        nearest->is_changed = true;
        return nearest;
    }
    alignment = alignment ?: NEW(m->arena, Alignment);
    Group *group = m->open[m->num_opened++ % MAX_OPEN] = NEW(m->arena, Group);
    *group = (Group){*at,
                     inst->op,
                     ir_access_type(m->fn, inst),
                     v,
                     .alignment = alignment,
                     .writes_seen = m->writes.count};
    group->is_changed =
        at->end - at->start < ir_access_components(inst) * ir_type_bytes(m->module, group->type);
    return group;
}

static void visit_access(Merger *m, Value v)
{
    const IrInst *inst = &m->fn->insts[v];
    Location at = alias_location(m->module, m->fn, v);
    Group *group = m->group_of[v] = find_group(m, v, &at);
    m->has_work |= group->is_changed;
    group->at.start = MIN(group->at.start, at.start);
    group->at.end = MAX(group->at.end, at.end);
    group->last = v;
    if (ir_access_align(inst) > group->alignment->bytes)
        *group->alignment = (Alignment){offset_of(m->fn, inst, at.base), ir_access_align(inst)};
    if (inst->op == IR_LOAD) {
        history_add(&m->reads, at);
        return;
    }
    history_add(&m->writes, group->at);
    group->reads_seen = m->reads.count;
    group->writes_seen = m->writes.count;
}

static void emit_group(Rewriter *r, Group *group)
{
    uint32_t size = ir_type_bytes(r->b->module, group->type);
    uint32_t common =
        (uint32_t)(group->at.start - group->alignment->offset) | group->alignment->bytes;
    uint32_t access =
        ir_access((uint32_t)(group->at.end - group->at.start) / size, common & -common);
    Value address = ir_binary_imm(r->b, IR_PTR_ADD, rewrite_value(r, group->at.base),
                                  (uint64_t)group->at.start);
    if (group->op == IR_LOAD)
        ir_load(r->b, group->type, address, access, 0, group->values);
    else
        ir_store(r->b, address, group->values, access, 0);
}

static bool merge_hook(Rewriter *r, Value old)
{
    Group *group = ((Group **)r->context)[old];
    if (!group || !group->is_changed)
        return false;
    const IrInst *inst = &r->old->insts[old];
    int64_t first = (offset_of(r->old, inst, group->at.base) - group->at.start) /
                    (int64_t)ir_type_bytes(r->b->module, group->type);
    for (uint32_t i = 1; i < inst->num_args; i++)
        group->values[first + i - 1] =
            ir_convert(r->b, IR_BITCAST, group->type, rewrite_arg(r, old, i));
    if (old == (inst->op == IR_LOAD ? group->first : group->last))
        emit_group(r, group);
    for (Value v = old + 1; r->old->insts[v].op == IR_EXTRACT; v++)
        rewrite_define(
            r, v,
            ir_convert(r->b, IR_BITCAST, inst->type, group->values[first + r->old->insts[v].imm]));
    return true;
}

/* Part of a dword would be no quicker to gather. */
static bool keep_whole_dwords(const Merger *m)
{
    bool has_work = false;
    for (Value v = 1; v < m->fn->num_insts; v++)
        if (m->group_of[v])
            has_work |= m->group_of[v]->is_changed &=
                (m->group_of[v]->at.end - m->group_of[v]->at.start) % 4 == 0;
    return has_work;
}

static bool merge(IrModule *module, IrFunc *fn, const IrEnv *env, const bool *is_scattered)
{
    Merger m = {module, fn, &module->job->scratch,
                .keeps_bytes_apart = env && env->target->keeps_bytes_apart,
                .is_scattered = is_scattered};
    ArenaMark mark = arena_mark(m.arena);
    m.group_of = NEW_ARRAY(m.arena, Group *, fn->num_insts);
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (is_plain_access(inst))
            visit_access(&m, v);
        else if (ir_has(inst, OP_OPENS | OP_TERMINATES))
            m.num_opened = 0;
        else if (ir_has(inst, OP_READS | OP_WRITES))
            history_add(counts_as_write(inst) ? &m.writes : &m.reads,
                        alias_location(module, fn, v));
    }
    if (is_scattered)
        m.has_work = keep_whole_dwords(&m);
    if (m.has_work)
        rewrite_func(module, fn, env, merge_hook, NULL, m.group_of);
    arena_release(m.arena, mark);
    return m.has_work;
}

bool opt_merge(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    return merge(module, fn, env, NULL);
}

void opt_merge_scattered(IrModule *module, IrFunc *fn, const IrEnv *env, const bool *is_scattered)
{
    if (merge(module, fn, env, is_scattered))
        opt_clean_up(module, fn, "merge");
}
