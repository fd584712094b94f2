/* Any cut is correct, since promotion can assemble an access from several pieces or from part of
 * one. Pieces follow the accesses, and where widths are mixed they are 32-bit words. */
#include "opt/slots.h"

enum { MAX_INDEXED_PLACES = 16, FREE_SELECTS = 16, SELECTS_PER_ACCESS = 3 };

typedef struct ByteUse {
    uint8_t sizes; /* of the scalars that cover it, each a power of two */
    uint8_t type;  /* of one that starts here */
} ByteUse;

typedef struct SlotUse {
    bool is_named;
    uint32_t accesses, selects;
    ByteUse *bytes;
} SlotUse;

typedef struct Planner {
    const IrModule *module;
    const IrFunc *fn;
    Arena *arena;
    bool allow_indexing;
    SlotPlan plan;
    SlotUse *uses;
} Planner;

uint32_t slots_access_size(const IrModule *module, const IrFunc *fn, const IrInst *inst)
{
    uint64_t size;
    if (inst->op == IR_LOAD || inst->op == IR_STORE)
        return ir_access_components(inst) * ir_type_bytes(module, ir_access_type(fn, inst));
    return inst->op != IR_FORGET && ir_get_const(fn, inst->args[2], &size) &&
                   size <= MAX_PROMOTED_BYTES
               ? (uint32_t)size
               : UINT32_MAX;
}

static void note_scalars(Planner *p, Place place, uint32_t size, IrType type)
{
    SlotUse *use = &p->uses[place.slot - 1];
    uint32_t slot_size = p->plan.layouts[place.slot - 1].size;
    uint32_t step = ir_type_bytes(p->module, type);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t at = (uint32_t)place.offset + i;
        if (at >= slot_size)
            continue;
        ByteUse *byte = &use->bytes[at];
        if (!(i & (step - 1)) && step > byte->sizes)
            byte->type = (uint8_t)type;
        byte->sizes |= (uint8_t)step;
    }
}

/* Returns whether the slot can still be promoted. */
static bool note_access(Planner *p, const IrInst *inst, Place place)
{
    const SlotLayout *layout = &p->plan.layouts[place.slot - 1];
    SlotUse *use = &p->uses[place.slot - 1];
    uint32_t size = slots_access_size(p->module, p->fn, inst);
    /* Nothing can watch a volatile integer whose address goes nowhere. A float is left alone, since
     * programs make it volatile to have it rounded. */
    bool is_lone_integer = (inst->op == IR_LOAD || inst->op == IR_STORE) && size == layout->size &&
                           ir_is_int(ir_access_type(p->fn, inst));
    if ((inst->flags & IR_VOLATILE && !is_lone_integer) || size == UINT32_MAX)
        return false;
    if (inst->op == IR_COPY || inst->op == IR_FILL) {
        if (inst->op == IR_COPY && ir_access_align(inst) < 4 && place.offset != UNKNOWN_OFFSET)
            note_scalars(p, place, size, ir_int_type(ir_access_align(inst)));
        use->accesses += size / 4;
        return place.offset != UNKNOWN_OFFSET;
    }
    use->accesses += ir_access_components(inst);
    if (place.offset != UNKNOWN_OFFSET) {
        note_scalars(p, place, size, ir_access_type(p->fn, inst));
        return true;
    }
    uint32_t num_places = layout->size / slots_index_step(layout, inst);
    if (!p->allow_indexing || num_places > MAX_INDEXED_PLACES || size > layout->size)
        return false;
    use->selects += num_places * ir_access_components(inst);
    note_scalars(p, (Place){place.slot, 0}, layout->size, ir_access_type(p->fn, inst));
    return true;
}

static bool note_use(Planner *p, Value user, uint32_t position, Place place)
{
    const IrInst *inst = &p->fn->insts[user];
    uint64_t bits;
    switch (inst->op) {
    case IR_PTR_ADD:
        if (place.offset != UNKNOWN_OFFSET && ir_get_const(p->fn, inst->args[1], &bits)) {
            int64_t step = sign_extend(bits, ir_type_bits(ir_type_of(p->fn, inst->args[1])));
            if (step != (int16_t)step || place.offset != (int16_t)place.offset)
                return false;
            place.offset += (int32_t)step;
        } else {
            place.offset = UNKNOWN_OFFSET;
        }
        p->plan.places[user] = place;
        return true;
    case IR_PTR_CAST:
        p->plan.places[user] = place;
        return inst->type == IR_PTR_GENERIC || inst->type == IR_PTR_PRIVATE;
    case IR_FORGET: return true;
    case IR_STORE: return position == 0 && note_access(p, inst, place);
    case IR_LOAD:
    case IR_COPY:
    case IR_FILL: return note_access(p, inst, place);
    default: return false;
    }
}

static void note_slot(Planner *p, Value v)
{
    uint32_t index = p->fn->insts[v].imm;
    const IrSlot *slot = &p->fn->slots.data[index];
    SlotLayout *layout = &p->plan.layouts[index];
    p->plan.places[v] = (Place){index + 1, 0};
    *layout = (SlotLayout){slot->size > MAX_PROMOTED_BYTES, slot->size, MAX(slot->align, 1)};
    p->uses[index].is_named = true;
    if (!layout->stays)
        p->uses[index].bytes = NEW_ARRAY(p->arena, ByteUse, slot->size);
}

static unsigned piece_size(const ByteUse *bytes, uint32_t offset, uint32_t slot_size)
{
    for (unsigned size = 8; size > 1; size /= 2) {
        if (offset % size || offset + size > slot_size)
            continue;
        unsigned sizes = 0;
        for (unsigned i = 0; i < size; i++)
            sizes |= bytes[offset + i].sizes;
        if (size == 8 ? sizes == 8 : !sizes || sizes >= size)
            return size;
    }
    return 1;
}

static void cut_into_pieces(Planner *p, SlotLayout *layout, const ByteUse *bytes)
{
    layout->piece_at = NEW_UNINIT(p->arena, uint32_t, layout->size);
    for (uint32_t offset = 0; offset < layout->size;) {
        unsigned size = piece_size(bytes, offset, layout->size);
        IrType type = bytes[offset].type;
        if (ir_type_bytes(p->module, type) != size)
            type = ir_int_type(size);
        VEC_PUSH(p->arena, p->plan.pieces, (Piece){(uint16_t)offset, (uint8_t)size, (uint8_t)type});
        while (size--)
            layout->piece_at[offset++] = p->plan.pieces.len - 1;
    }
}

SlotPlan slots_plan(const IrModule *module, const IrFunc *fn, bool allow_indexing)
{
    Planner p = {module, fn, &module->job->scratch, allow_indexing};
    if (!fn->slots.len)
        return p.plan;
    p.plan.places = NEW_ARRAY(p.arena, Place, fn->num_insts);
    p.plan.layouts = NEW_ARRAY(p.arena, SlotLayout, fn->slots.len);
    p.uses = NEW_ARRAY(p.arena, SlotUse, fn->slots.len);
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        const Value *args = ir_args(fn, inst);
        if (inst->op == IR_SLOT)
            note_slot(&p, v);
        for (uint32_t i = 0; i < inst->num_args; i++) {
            Place place = p.plan.places[args[i]];
            if (place.slot && !p.plan.layouts[place.slot - 1].stays && !note_use(&p, v, i, place))
                p.plan.layouts[place.slot - 1].stays = true;
        }
    }
    bool any = false;
    for (uint32_t i = 0; i < fn->slots.len; i++) {
        const SlotUse *use = &p.uses[i];
        SlotLayout *layout = &p.plan.layouts[i];
        layout->stays |=
            !use->is_named || use->selects > FREE_SELECTS + SELECTS_PER_ACCESS * use->accesses;
        if (!layout->stays)
            cut_into_pieces(&p, layout, use->bytes);
        any |= !layout->stays;
    }
    return any ? p.plan : (SlotPlan){0};
}
