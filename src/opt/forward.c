/* Replaces a loaded value by the one that an earlier load or store left at the same address.
 *
 * A cache remembers each component with the moment it was seen, and a hit holds if no write since
 * then may overlap it. A loop counts all its writes at its top. */
#include "opt/alias.h"

/* Keeping a value for longer than this many instructions costs more than loading it again. */
enum { CACHE_SIZE = 256, MAX_DISTANCE = 1024, MAX_LOOP_WRITES = 16 };

typedef struct Known {
    Value base, value;
    int64_t offset;
    Value at, arm_end;
    uint32_t moment;
} Known;

typedef struct Forwarder {
    const IrModule *module;
    const IrFunc *fn;
    Known *cache;
    History writes;
    Value *replacements; /* for each EXTRACT */
    bool found_any;
} Forwarder;

static Known *entry_for(const Forwarder *f, Value base, int64_t offset)
{
    return &f->cache[(base * 0x9e3779b1u + (uint32_t)offset * 0x85ebca6bu) >> 24];
}

static bool can_stand_for(IrType have, IrType want)
{
    return have == want ||
           (!ir_is_pointer(MAX(have, want)) && ir_type_bits(have) == ir_type_bits(want));
}

static void visit_load(Forwarder *f, Value load, Value arm_end)
{
    const IrFunc *fn = f->fn;
    Location at = alias_location(f->module, fn, load);
    unsigned size = ir_type_bytes(f->module, fn->insts[load].type), first = IR_MAX_COMPONENTS;
    for (Value v = load + 1; fn->insts[v].op == IR_EXTRACT; v++)
        first = MIN(first, fn->insts[v].imm);
    int64_t origin = at.start - first * size;
    for (Value v = load + 1; fn->insts[v].op == IR_EXTRACT; v++) {
        at.start = origin + fn->insts[v].imm * size;
        at.end = at.start + size;
        Known *known = entry_for(f, at.base, at.start);
        if (known->base == at.base && known->offset == at.start && known->arm_end > v &&
            v - known->at < MAX_DISTANCE &&
            can_stand_for(ir_type_of(fn, known->value), ir_type_of(fn, v)) &&
            !history_overlaps(&f->writes, fn, known->moment, &at)) {
            f->replacements[v] = known->value;
            f->found_any = true;
        } else {
            *known = (Known){at.base, v, at.start, v, arm_end, f->writes.count};
        }
    }
}

static void visit_write(Forwarder *f, Value v, Value arm_end)
{
    const IrInst *inst = &f->fn->insts[v];
    Location at = alias_location(f->module, f->fn, v);
    history_add(&f->writes, at);
    for (uint32_t i = 1; is_plain_access(inst) && i < inst->num_args; i++) {
        Value value = ir_args(f->fn, inst)[i];
        int64_t offset = at.start + (i - 1) * ir_type_bytes(f->module, ir_type_of(f->fn, value));
        *entry_for(f, at.base, offset) =
            (Known){at.base, value, offset, v, arm_end, f->writes.count};
    }
}

static void visit_loop(Forwarder *f, Value loop)
{
    Value end = f->fn->insts[loop].imm;
    Location rest = {.spaces = end - loop > MAX_DISTANCE ? ~0u : 0};
    for (Value v = loop, count = 0; v < end && end - loop <= MAX_DISTANCE; v++) {
        if (!counts_as_write(&f->fn->insts[v]))
            continue;
        Location at = alias_location(f->module, f->fn, v);
        if (count++ < MAX_LOOP_WRITES)
            history_add(&f->writes, at);
        else
            rest.spaces |= at.spaces;
    }
    history_add(&f->writes, rest);
}

static bool forward_hook(Rewriter *r, Value old)
{
    const Value *replacements = r->context;
    if (r->old->insts[old].op != IR_LOAD)
        return false;
    rewrite_copy(r, old);
    for (Value v = old + 1; r->old->insts[v].op == IR_EXTRACT; v++)
        if (replacements[v])
            rewrite_define(r, v,
                           ir_convert(r->b, IR_BITCAST, ir_type_of(r->old, v),
                                      rewrite_value(r, replacements[v])));
    return true;
}

bool opt_forward(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Forwarder f = {module, fn, NEW_ARRAY(scratch, Known, CACHE_SIZE)};
    f.replacements = NEW_ARRAY(scratch, Value, fn->num_insts);
    VEC(Value) arm_ends = {0};
    VEC_PUSH(scratch, arm_ends, fn->num_insts);
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        arm_ends.len -= inst->op == IR_ELSE || inst->op == IR_END;
        if (ir_has(inst, OP_OPENS) || inst->op == IR_ELSE)
            VEC_PUSH(scratch, arm_ends, inst->imm);
        if (inst->op == IR_LOOP)
            visit_loop(&f, v);
        else if (counts_as_write(inst))
            visit_write(&f, v, VEC_LAST(arm_ends));
        else if (inst->op == IR_LOAD)
            visit_load(&f, v, VEC_LAST(arm_ends));
    }
    if (f.found_any)
        rewrite_func(module, fn, env, forward_hook, NULL, f.replacements);
    arena_release(scratch, mark);
    return f.found_any;
}
