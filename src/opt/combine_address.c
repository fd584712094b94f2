/* Moves the constant part of an offset outwards, so that a[i] and a[i + 1] share a base.
 *
 * Where no object reaches 2 GiB, an offset is decided by its low 32 bits, and is computed in those
 * with no regard for wrapping. Elsewhere a constant leaves an extension only if that is exact. */
#include "opt/combine.h"

#include <stdlib.h>

enum { MAX_DEPTH = 9, MAX_SMALL_OFFSET = 1 << 15 };

typedef struct Splitter {
    const Combiner *c;
    IrType type; /* in which the offset is computed */
} Splitter;

/* How the terms being looked at are extended to the offset's type. */
typedef enum Extension { AS_THEY_ARE, SIGNED, UNSIGNED } Extension;

typedef struct Parts {
    uint64_t constant;
    uint64_t signature; /* a hash of the rest */
} Parts;

typedef struct Offset {
    Parts parts;
    Value add;
} Offset;

static bool is_exact(const Splitter *s, const IrInst *inst, Extension extension)
{
    if (!extension || (inst->op == IR_OR && extension == UNSIGNED))
        return true;
    IrRange x = s->c->ranges[inst->args[0]], y = s->c->ranges[inst->args[1]];
    if (s->c->old->insts[inst->args[1]].op != IR_CONST)
        return false;
    if (extension == SIGNED)
        return inst->flags & IR_NO_SIGNED_WRAP || (inst->op != IR_IMUL && inst->op != IR_SHL &&
                                                   y.min >= 0 && x.max + y.max <= INT32_MAX);
    return inst->op == IR_IADD && x.possible + y.possible <= UINT32_MAX;
}

/* Whether the search goes on into an instruction's operands. */
static bool enters(const Splitter *s, Value v, Extension *extension)
{
    const IrFunc *old = s->c->old;
    const IrInst *inst = &old->insts[v];
    switch (inst->op) {
    case IR_SEXT:
    case IR_ZEXT:
        if (s->type == IR_I64)
            *extension = inst->op == IR_SEXT ? SIGNED : UNSIGNED;
        return ir_type_of(old, inst->args[0]) == IR_I32;
    case IR_TRUNC: return s->type == IR_I32;
    case IR_OR:
        return !(s->c->ranges[inst->args[0]].possible & s->c->ranges[inst->args[1]].possible) &&
               is_exact(s, inst, *extension);
    case IR_SHL:
    case IR_IMUL:
        if (old->insts[inst->args[1]].op != IR_CONST ||
            (inst->op == IR_SHL && ir_const_bits(&old->insts[inst->args[1]]) > 30))
            return false; /* fall through */
    case IR_IADD:
    case IR_ISUB: return is_exact(s, inst, *extension);
    default: return false;
    }
}

static Parts split(const Splitter *s, Value v, Extension extension, unsigned depth)
{
    const IrInst *inst = &s->c->old->insts[v];
    if (inst->op == IR_CONST)
        return (Parts){extension == UNSIGNED ? ir_const_bits(inst) : (uint64_t)s->c->ranges[v].min};
    if (depth == MAX_DEPTH || !enters(s, v, &extension)) {
        uint64_t mixed = (inst->op == IR_ZEXT || inst->op == IR_SEXT ? inst->args[0] : v) *
                         UINT64_C(0x9e3779b97f4a7c15);
        return (Parts){0, mixed ^ mixed >> 29};
    }
    Parts x = split(s, inst->args[0], extension, depth + 1);
    if (inst->num_args == 1)
        return x;
    Parts y = split(s, inst->args[1], extension, depth + 1);
    switch (inst->op) {
    case IR_SHL: return (Parts){x.constant << y.constant, x.signature << y.constant};
    case IR_IMUL: return (Parts){x.constant * y.constant, x.signature * y.constant};
    case IR_ISUB: return (Parts){x.constant - y.constant, x.signature - y.signature};
    default: return (Parts){x.constant + y.constant, x.signature + y.signature};
    }
}

static Value variable_part(const Splitter *s, Value v, Extension extension, unsigned depth)
{
    Builder *b = s->c->b;
    const IrInst *inst = &s->c->old->insts[v];
    if (inst->op == IR_CONST)
        return ir_const(b, s->type, 0);
    Extension outer = extension;
    if (depth == MAX_DEPTH || !enters(s, v, &extension))
        return ir_resize(b, s->type, combined(s->c, v), outer != UNSIGNED);
    Value x = variable_part(s, inst->args[0], extension, depth + 1);
    if (inst->num_args == 1)
        return x;
    if (inst->op == IR_SHL || inst->op == IR_IMUL)
        return ir_binary_imm(b, inst->op, x, (uint64_t)s->c->ranges[inst->args[1]].min);
    Value y = variable_part(s, inst->args[1], extension, depth + 1);
    return ir_binary(b, inst->op == IR_ISUB ? IR_ISUB : IR_IADD, x, y);
}

static bool has_small_objects(const Combiner *c, const IrInst *add)
{
    int64_t offset;
    IrOp base = c->old->insts[ir_split_address(c->old, add->args[0], &offset)].op;
    if (base == IR_CONST || base == IR_INT_TO_PTR)
        return c->b->module->pointer_bytes == 4;
    return add->type == IR_PTR_PRIVATE || add->type == IR_PTR_LOCAL ||
           c->b->env->target->has_small_buffers;
}

static Splitter splitter_for(const Combiner *c, const IrInst *add, Extension *extension)
{
    Splitter s = {c, has_small_objects(c, add) ? IR_I32 : IR_I64};
    *extension = s.type > ir_type_of(c->old, add->args[1]) ? SIGNED : AS_THEY_ARE;
    return s;
}

static int by_signature(const void *first, const void *second)
{
    uint64_t x = ((const Offset *)first)->parts.signature,
             y = ((const Offset *)second)->parts.signature;
    return (x > y) - (x < y);
}

bool *combine_find_shared_offsets(const Combiner *c)
{
    Arena *scratch = &c->b->module->job->scratch;
    bool *is_shared = NEW_ARRAY(scratch, bool, c->old->num_insts);
    VEC(Offset) offsets = {0};
    for (Value v = 1; v < c->old->num_insts; v++) {
        const IrInst *inst = &c->old->insts[v];
        if (inst->op != IR_PTR_ADD || c->old->insts[inst->args[1]].op == IR_CONST)
            continue;
        Extension extension;
        Splitter s = splitter_for(c, inst, &extension);
        VEC_PUSH(scratch, offsets, (Offset){split(&s, inst->args[1], extension, 0), v});
    }
    if (offsets.len)
        qsort(offsets.data, offsets.len, sizeof(Offset), by_signature);
    for (uint32_t first = 0, end = 0; first < offsets.len; first = end) {
        bool differ = false;
        for (; end < offsets.len && !by_signature(&offsets.data[first], &offsets.data[end]); end++)
            differ |= offsets.data[end].parts.constant != offsets.data[first].parts.constant;
        for (uint32_t i = first; i < end; i++)
            is_shared[offsets.data[i].add] = differ;
    }
    return is_shared;
}

Value combine_address(const Combiner *c, Value add)
{
    const IrInst *inst = &c->old->insts[add];
    Value offset = inst->args[1];
    if (c->old->insts[offset].op == IR_CONST)
        return NO_VALUE;
    Extension extension;
    Splitter s = splitter_for(c, inst, &extension);
    int64_t constant = sign_extend(split(&s, offset, extension, 0).constant, ir_type_bits(s.type));
    Value base = combined(c, inst->args[0]);
    bool is_too_far =
        s.type == IR_I32 && (constant < -MAX_SMALL_OFFSET || constant > MAX_SMALL_OFFSET);
    if (!c->shares_offset[add] || is_too_far)
        return ir_binary(c->b, IR_PTR_ADD, base,
                         ir_resize(c->b, s.type, combined(c, offset), true));
    base = ir_binary(c->b, IR_PTR_ADD, base, variable_part(&s, offset, extension, 0));
    return ir_binary_imm(c->b, IR_PTR_ADD, base, (uint64_t)constant);
}
