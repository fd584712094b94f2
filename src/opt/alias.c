#include "opt/alias.h"

enum { MAX_OBJECT_SEARCH = 8 };
enum {
    SHARED_SPACES = 1 << SPACE_GLOBAL | 1 << SPACE_LOCAL,
    ALL_SPACES = SHARED_SPACES | 1 << SPACE_PRIVATE
};

static unsigned spaces_of(const IrFunc *fn, Value pointer)
{
    AddressSpace space = ir_pointer_space(ir_type_of(fn, pointer));
    return space == SPACE_GENERIC ? ALL_SPACES : space == SPACE_CONSTANT ? 0 : 1u << space;
}

static Value object_of(const IrFunc *fn, Value pointer)
{
    for (unsigned i = 0; i < MAX_OBJECT_SEARCH && fn->insts[pointer].op == IR_PTR_ADD; i++)
        pointer = fn->insts[pointer].args[0];
    IrOp op = fn->insts[pointer].op;
    return op == IR_SLOT || op == IR_GLOBAL || op == IR_PARAM ? pointer : NO_VALUE;
}

Location alias_location(const IrModule *module, const IrFunc *fn, Value v)
{
    const IrInst *inst = &fn->insts[v];
    const Value *args = ir_args(fn, inst);
    switch (inst->op) {
    case IR_LOAD:
    case IR_STORE:
    case IR_FORGET: break;
    case IR_COPY: return (Location){.spaces = spaces_of(fn, args[0]) | spaces_of(fn, args[1])};
    case IR_FILL: return (Location){.spaces = spaces_of(fn, args[0])};
    case IR_ATOMIC: return (Location){.spaces = SHARED_SPACES | spaces_of(fn, args[0])};
    case IR_CALL:
    case IR_BUILTIN: return (Location){.spaces = is_computing_call(inst) ? 0 : ALL_SPACES};
    case IR_IMAGE_READ:
    case IR_IMAGE_SAMPLE: return (Location){.spaces = 1 << SPACE_GLOBAL};
    default: return (Location){.spaces = SHARED_SPACES};
    }
    Location at = {.spaces = spaces_of(fn, args[0])};
    if (inst->flags & IR_VOLATILE) {
        at.spaces |= at.spaces & SHARED_SPACES ? SHARED_SPACES : 0;
        return at;
    }
    at.base = ir_split_address(fn, args[0], &at.start);
    at.object = object_of(fn, at.base);
    if (at.start != (int32_t)at.start) {
        at.base = args[0];
        at.start = 0;
    }
    if (inst->op == IR_FORGET) {
        at.end = INT32_MAX;
        return at;
    }
    unsigned size = ir_type_bytes(module, ir_access_type(fn, inst));
    unsigned first = 0, end = ir_access_components(inst);
    if (inst[1].op == IR_EXTRACT) {
        first = end;
        end = 0;
        for (inst++; inst->op == IR_EXTRACT; inst++) {
            first = MIN(first, inst->imm);
            end = MAX(end, inst->imm + 1);
        }
    }
    at.end = at.start + end * size;
    at.start += first * size;
    return at;
}

static bool is_unshared_argument(const IrFunc *fn, const IrInst *object)
{
    return object->op == IR_PARAM && fn->kernel &&
           (object->type == IR_PTR_LOCAL ||
            fn->kernel->args[object->imm].qualifiers & QUALIFIER_RESTRICT);
}

bool alias_may_overlap(const IrFunc *fn, const Location *x, const Location *y)
{
    if (!(x->spaces & y->spaces))
        return false;
    if (x->base && x->base == y->base)
        return x->start < y->end && y->start < x->end;
    if (!x->object || !y->object || x->object == y->object)
        return true;
    const IrInst *first = &fn->insts[x->object], *second = &fn->insts[y->object];
    if (first->op == IR_SLOT || second->op == IR_SLOT ||
        (first->op == IR_GLOBAL && second->op == IR_GLOBAL))
        return false;
    return !is_unshared_argument(fn, first) && !is_unshared_argument(fn, second);
}

bool history_overlaps(const History *history, const IrFunc *fn, uint32_t since,
                      const Location *location)
{
    if (history->count - since > HISTORY_LENGTH)
        return location->spaces;
    for (uint32_t i = since; i < history->count; i++)
        if (alias_may_overlap(fn, &history->entries[i % HISTORY_LENGTH], location))
            return true;
    return false;
}
