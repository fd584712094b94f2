/* A *bundle* is the components of one vector. The search goes back from each store, through bundles
 * whose members are the same operation, to loads and to uniform values. Bundles that meet form a
 * family, which is flat unless it meets anything else, or anything else reads a member. */
#include "ir/uses.h"
#include "lower/lanes/analysis.h"

typedef struct Bundle {
    Value members[IR_MAX_COMPONENTS];
    uint32_t count;
    Value access;      /* the store of which it is the value, or the load that gives it */
    uint32_t num_uses; /* by other bundles */
    uint32_t parent;   /* in its family */
    bool is_spoilt;    /* of the family, at its root */
} Bundle;

typedef struct Finder {
    Arena *arena;
    const IrFunc *fn;
    const bool *varying, *is_whole;
    const Stride *strides;
    VEC(Bundle) bundles; /* from 1 */
    uint32_t *bundle_of; /* by value */
    Value *next_source;  /* a list from each LOOP or END through what gives its phis values */
} Finder;

static bool is_dense_vector(const Finder *f, Value v)
{
    const IrInst *inst = &f->fn->insts[v];
    Stride stride = f->strides[ir_args(f->fn, inst)[0]];
    unsigned count = ir_access_components(inst), surface = access_surface(inst);
    return count > 1 && f->is_whole[v] && surface != SURFACE_FLAT && surface != SURFACE_PRIVATE &&
           stride.certainty == STRIDE_EXACT &&
           (uint32_t)stride.step == count * ir_type_bits(ir_access_type(f->fn, inst)) / 8;
}

static uint32_t family_of(Finder *f, uint32_t index)
{
    Bundle *bundles = f->bundles.data;
    while (bundles[index].parent != index)
        index = bundles[index].parent = bundles[bundles[index].parent].parent;
    return index;
}

static uint32_t add_bundle(Finder *f, const Value *members, uint32_t count)
{
    uint32_t index = f->bundles.len;
    VEC_PUSH(f->arena, f->bundles, {.count = count, .parent = index});
    memcpy(VEC_LAST(f->bundles).members, members, count * sizeof *members);
    return index;
}

/* Adds what a bundle reads to its family. Returns false if that is no bundle. */
static bool meet(Finder *f, uint32_t reader, const Value *values)
{
    uint32_t count = f->bundles.data[reader].count, index = f->bundle_of[*values], alike = 1;
    while (alike < count && values[alike] == *values)
        alike++;
    if (alike == count)
        return !f->varying[*values];
    if (!index) {
        index = add_bundle(f, values, count);
        for (uint32_t i = 0; i < count; i++) {
            VEC_LAST(f->bundles).is_spoilt |= f->bundle_of[values[i]] || !f->varying[values[i]];
            f->bundle_of[values[i]] = f->bundle_of[values[i]] ?: index;
        }
    }
    Bundle *read = &f->bundles.data[index];
    if (read->count != count || memcmp(read->members, values, count * sizeof *values) != 0)
        return false;
    read->num_uses++;
    uint32_t own = family_of(f, reader), other = family_of(f, index);
    f->bundles.data[own].is_spoilt |= f->bundles.data[other].is_spoilt;
    f->bundles.data[other].parent = own;
    return true;
}

static bool meet_phi_values(Finder *f, uint32_t index, const Bundle *phis)
{
    const IrFunc *fn = f->fn;
    Value owner = ir_phi_owner(fn, *phis->members), values[IR_MAX_COMPONENTS];
    for (uint32_t i = 0; i < phis->count; i++)
        if (ir_phi_owner(fn, phis->members[i]) != owner || f->varying[owner])
            return false;
    for (Value source = owner; source; source = f->next_source[source]) {
        if (fn->insts[source].op == IR_END)
            continue;
        for (uint32_t i = 0; i < phis->count; i++)
            values[i] = ir_args(fn, &fn->insts[source])[fn->insts[phis->members[i]].imm];
        if (!meet(f, index, values))
            return false;
    }
    return true;
}

static bool meet_operands(Finder *f, uint32_t index)
{
    Bundle bundle = f->bundles.data[index];
    const IrInst *insts = f->fn->insts, *first = &insts[*bundle.members];
    if (bundle.access)
        return meet(f, index, bundle.members);
    for (uint32_t i = 0; i < bundle.count; i++) {
        const IrInst *inst = &insts[bundle.members[i]];
        if (inst->op != first->op || inst->type != first->type || inst->flags != first->flags ||
            (inst->op == IR_EXTRACT && (inst->imm != i || inst->args[0] != first->args[0])))
            return false;
    }
    if (first->op == IR_PHI)
        return meet_phi_values(f, index, &bundle);
    if (first->op == IR_EXTRACT) {
        Value load = f->bundles.data[index].access = first->args[0];
        return insts[load].op == IR_LOAD && ir_access_components(&insts[load]) == bundle.count &&
               is_dense_vector(f, load);
    }
    if (ir_ops[first->op].signature < SIG_INT)
        return false;
    for (uint32_t k = 0; k < first->num_args; k++) {
        Value values[IR_MAX_COMPONENTS];
        for (uint32_t i = 0; i < bundle.count; i++)
            values[i] = insts[bundle.members[i]].args[k];
        if (!meet(f, index, values))
            return false;
    }
    return true;
}

static void link_sources(Finder *f)
{
    f->next_source = NEW_ARRAY(f->arena, Value, f->fn->num_insts);
    for (Value v = 1; v < f->fn->num_insts; v++) {
        if (!is_jump(&f->fn->insts[v]))
            continue;
        Value *first = &f->next_source[ir_jump_target(f->fn, &f->fn->insts[v])];
        f->next_source[v] = *first;
        *first = v;
    }
}

bool *lanes_find_flat(Arena *arena, const IrFunc *fn, const bool *varying, const Stride *strides,
                      const bool *is_whole)
{
    bool *is_flat = NEW_ARRAY(arena, bool, fn->num_insts);
    Finder f = {arena, fn, varying, is_whole, strides};
    VEC_PUSH(arena, f.bundles, {0});
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_STORE && is_dense_vector(&f, v)) {
            add_bundle(&f, ir_args(fn, inst) + 1, inst->num_args - 1);
            VEC_LAST(f.bundles).access = v;
        }
    }
    uint32_t first_inner = f.bundles.len;
    if (first_inner == 1)
        return is_flat;
    f.bundle_of = NEW_ARRAY(arena, uint32_t, fn->num_insts);
    link_sources(&f);
    for (uint32_t i = 1; i < f.bundles.len; i++)
        if (f.bundles.data[family_of(&f, i)].is_spoilt || !meet_operands(&f, i))
            f.bundles.data[family_of(&f, i)].is_spoilt = true;
    const IrUses *uses = ir_find_uses(arena, fn);
    for (uint32_t i = first_inner; i < f.bundles.len; i++)
        for (uint32_t k = 0; k < f.bundles.data[i].count; k++)
            if (uses[f.bundles.data[i].members[k]].count != f.bundles.data[i].num_uses)
                f.bundles.data[family_of(&f, i)].is_spoilt = true;
    for (uint32_t i = 1; i < f.bundles.len; i++)
        is_flat[f.bundles.data[i].access] = !f.bundles.data[family_of(&f, i)].is_spoilt;
    return is_flat;
}
