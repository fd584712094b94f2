/* Loads, stores and atomics. An access that leaves its object is reported and not made: a load
 * then gives 0. */
#include "check/group.h"
#include "ir/eval.h"

/* A pointer that is farther from an object was not made from it. */
#define FARTHEST_OFFSET (UINT64_C(1) << 40)

/* Up to 8 bytes, and which of their bits were never written. */
typedef struct Datum {
    uint64_t bits, unset;
} Datum;

/* What an instruction asks of memory in each lane. */
typedef struct Request {
    const Register *address;
    uint64_t size;
    uint32_t align;
    AccessKind kind;
} Request;

/* Objects */

static bool has_narrow_pointers(const Group *g)
{
    return g->run->program->module->pointer_bytes < sizeof(uint64_t);
}

/* Prefers the object that holds the address to one that starts a little after it. */
static Object *find_flat(const Group *g, uint64_t address)
{
    Object *first = g->objects + g->run->first_flat, *end = g->objects + g->run->num_objects;
    Object *after = first;
    for (Object *high = end; after < high;) {
        Object *middle = after + (high - after) / 2;
        if (middle->flat_address <= address)
            after = middle + 1;
        else
            high = middle;
    }
    uint64_t beyond = after > first ? address - after[-1].flat_address : UINT64_MAX;
    beyond -= after > first ? MIN(beyond, after[-1].size) : 0;
    uint64_t before = after < end ? after->flat_address - address : UINT64_MAX;
    return MIN(beyond, before) > FLAT_MARGIN ? NULL : beyond <= before ? after - 1 : after;
}

Object *find_object(const Group *g, uint64_t pointer)
{
    uint64_t number = pointer >> SPAN_BITS;
    if (UNLIKELY(number < FIRST_OBJECT))
        return has_narrow_pointers(g) ? NULL : find_flat(g, pointer);
    return number < g->run->first_shared ? &g->objects[number] : NULL;
}

uint64_t pointer_to_number(const Group *g, uint64_t pointer)
{
    const Object *object = has_narrow_pointers(g) ? find_object(g, pointer) : NULL;
    return object ? (uint32_t)(pointer - object->address + object->flat_address) : pointer;
}

uint64_t number_to_pointer(const Group *g, uint64_t number)
{
    const Object *object = has_narrow_pointers(g) ? find_flat(g, number) : NULL;
    return object ? number - object->flat_address + object->address : number;
}

void forget_object(const Object *object, uint32_t first_lane, uint32_t count)
{
    memset(object->written + first_lane * object->size, 0, count * object->size);
}

/* Readies an object for its first use by a work-group. Each thread has its own local memory. */
static bool open_object(Group *g, Object *object)
{
    if (object->space == SPACE_LOCAL && !object->data) {
        Region *region = run_allocate(g->run, sizeof *region + 2 * object->size);
        if (!region)
            return false;
        object->data = (uint8_t *)(region + 1);
        object->written = object->data + object->size;
        *(object->region = region) = (Region){object->data, object->size};
    }
    if (object->space == SPACE_LOCAL)
        forget_object(object, 0, 1);
    if (!object->data || (object->tracks_writes && !region_open(g->run, object->region)))
        return false;
    object->last_group = g->index + 1;
    return true;
}

/* Finding where an access goes */

static void fault_at(Group *g, FaultKind kind, const Spot *spot, const Request *request)
{
    faults_add(&g->faults,
               &(Fault){kind, access_now(g, spot->lane, request->kind),
                        .object = spot->object ? (uint32_t)(spot->object - g->objects) : 0,
                        .offset = spot->offset, .size = request->size, .count = 1});
}

static void check_rules(Group *g, const Spot *spot, const Request *request)
{
    const BufferRules *rules = &spot->object->rules;
    bool writes = is_write(request->kind);
    if (writes && rules->is_read_only)
        fault_at(g, FAULT_READ_ONLY, spot, request);
    if (request->kind != WRITES && rules->is_write_only)
        fault_at(g, FAULT_WRITE_ONLY, spot, request);
    if ((writes || rules->is_mapped_for_writing) && spot->offset < rules->mapped_end &&
        spot->offset + request->size > rules->mapped_start)
        fault_at(g, FAULT_MAPPED, spot, request);
}

static void stray(Group *g, const Request *request, Spot spot, uint64_t pointer)
{
    if (spot.offset + FARTHEST_OFFSET > 2 * FARTHEST_OFFSET)
        spot = (Spot){spot.lane, NULL, pointer};
    fault_at(g, spot.object ? FAULT_OUTSIDE : FAULT_NO_OBJECT, &spot, request);
    g->has_strayed = true;
}

static Spot locate(Group *g, const Request *request, uint32_t lane)
{
    uint64_t pointer = column_at(&request->address->bits, lane);
    Object *object = find_object(g, pointer);
    Spot spot = {lane, object, pointer - (object ? object->address : 0)}, refused = {lane};
    if (UNLIKELY(column_at(&request->address->unset, lane)))
        return refused;
    if (UNLIKELY(!object || spot.offset > object->size ||
                 request->size > object->size - spot.offset)) {
        stray(g, request, spot, pointer);
        return refused;
    }
    if (UNLIKELY(object->last_group != g->index + 1) && !open_object(g, object))
        return refused;
    if (UNLIKELY(pointer & (request->align - 1)))
        fault_at(g, FAULT_MISALIGNED, &spot, request);
    if (UNLIKELY(object->space == SPACE_CONSTANT && is_write(request->kind))) {
        fault_at(g, FAULT_READ_ONLY, &spot, request);
        return refused;
    }
    check_rules(g, &spot, request);
    return spot;
}

/* Fills g->spots. A lane that stays inside the object that the last one could use is not asked
 * more.
 */
static void locate_lanes(Group *g, const Request *request)
{
    const Column address = request->address->bits;
    bool is_defined = !has_unset_lanes(g, request->address);
    uint64_t base = 0, room = 0, low_bits = request->align - 1;
    Object *object = NULL;
    Spot *spot = g->spots;
    EACH_LANE (lane, g) {
        uint64_t pointer = column_at(&address, lane);
        if (LIKELY(pointer - base < room && !(pointer & low_bits))) {
            *spot++ = (Spot){lane, object, pointer - base};
            continue;
        }
        uint64_t faults_before = g->faults.total;
        object = (*spot++ = locate(g, request, lane)).object;
        bool is_free =
            object && is_defined && g->faults.total == faults_before && !object->rules.mapped_end;
        base = is_free ? object->address : 0;
        room = is_free ? object->size - request->size + 1 : 0;
    }
}

static Request make_request(Group *g, const Frame *frame, const IrInst *inst, uint32_t index,
                            AccessKind kind)
{
    const Register *address = operand(g, frame, inst, index);
    if (has_unset_lanes(g, address)) {
        const Object *object = find_object(g, column_at(&address->bits, g->active[0]));
        if (g->builtin && object && object->is_internal)
            doubt_builtin(g, address);
        else
            fault_unset_use(g, FAULT_UNSET_ADDRESS, address);
    }
    return (Request){address, 0, ir_access_align(inst), kind};
}

/* Moving bytes */

static inline uint64_t get_bytes(const uint8_t *from, unsigned size)
{
    uint64_t bits = 0;
    switch (size) {
    case 1: return *from;
    case 2: memcpy(&bits, from, 2); return bits;
    case 4: memcpy(&bits, from, 4); return bits;
    default: memcpy(&bits, from, 8); return bits;
    }
}

static inline void put_bytes(uint8_t *to, uint64_t bits, unsigned size)
{
    switch (size) {
    case 1: memcpy(to, &bits, 1); break;
    case 2: memcpy(to, &bits, 2); break;
    case 4: memcpy(to, &bits, 4); break;
    default: memcpy(to, &bits, 8);
    }
}

static inline uint64_t position_of(const Spot *spot)
{
    return spot->offset +
           (spot->object->space == SPACE_PRIVATE ? spot->lane * spot->object->size : 0);
}

static inline Datum peek(const Spot *spot, unsigned size)
{
    const Object *object = spot->object;
    uint64_t at = position_of(spot);
    return (Datum){get_bytes(object->data + at, size),
                   object->written ? ~get_bytes(object->written + at, size) & low_mask(8 * size)
                                   : 0};
}

static inline void poke(const Spot *spot, unsigned size, Datum datum)
{
    const Object *object = spot->object;
    uint64_t at = position_of(spot);
    put_bytes(object->data + at, datum.bits, size);
    if (object->written)
        put_bytes(object->written + at, ~datum.unset, size);
}

static inline Datum read_datum(Group *g, const Spot *spot, unsigned size, AccessKind kind)
{
    if (!spot->object)
        return (Datum){0};
    if (spot->object->tracks_reads) {
        races_lock(g, spot);
        /* The race is the fault, and not what it may have left unwritten. */
        if (races_record(g, spot, size, kind))
            return (Datum){peek(spot, size).bits};
    }
    return peek(spot, size);
}

static inline void write_datum(Group *g, const Spot *spot, unsigned size, Datum datum)
{
    if (spot->object->tracks_writes) {
        races_lock(g, spot);
        bool is_same = !g->run->reports_same_value && peek(spot, size).bits == datum.bits;
        races_record(g, spot, size, is_same ? REWRITES : WRITES);
    }
    poke(spot, size, datum);
}

static void fault_unset_store(Group *g, const Spot *spot, Origin origin)
{
    faults_add(&g->faults, &(Fault){FAULT_UNSET_STORE, access_now(g, spot->lane, WRITES),
                                    .object = (uint32_t)(spot->object - g->objects),
                                    .offset = spot->offset, .origin = origin, .count = 1});
}

/* The instructions */

static void load_component(Group *g, const Request *request, uint32_t count, IrType type,
                           unsigned size, Register *result)
{
    uint64_t *bits = column_replace(&result->bits), *unset = NULL;
    column_fill(&result->unset, 0);
    for (Spot *spot = g->spots, *end = spot + count; spot < end; spot->offset += size, spot++) {
        Datum datum = read_datum(g, spot, size, request->kind);
        bits[spot->lane] = ir_is_pointer(type) ? number_to_pointer(g, datum.bits) : datum.bits;
        if (LIKELY(!datum.unset))
            continue;
        unset = unset ? unset : column_edit(g, &result->unset);
        unset[spot->lane] = datum.unset;
        result->origin = (Origin){(uint32_t)(spot->object - g->objects)};
    }
}

/* Before OpenCL 2.0, a volatile load is the only atomic one. */
static void load(Group *g, const Frame *frame, const IrInst *inst)
{
    unsigned size = ir_type_bytes(g->run->program->module, inst->type);
    Request request =
        make_request(g, frame, inst, 0, inst->flags & IR_VOLATILE ? READS_ATOMICALLY : READS);
    request.size = size * ir_access_components(inst);
    /* Where all lanes read the same bytes, two of them are enough to find any race. */
    const Register *address = request.address;
    const Object *object = address->bits.form != VARYING && !has_unset_lanes(g, address)
                               ? find_object(g, address->bits.common)
                               : NULL;
    bool is_common = object && object->space != SPACE_PRIVATE;
    uint32_t count = is_common ? MIN(g->num_active, 1u + object->tracks_reads) : g->num_active;
    if (!is_common)
        locate_lanes(g, &request);
    for (uint32_t i = 0; is_common && i < count; i++)
        g->spots[i] = locate(g, &request, g->active[i ? g->num_active - 1 : 0]);
    g->tuple = g->loaded;
    for (Register *result = g->loaded; result < g->loaded + ir_access_components(inst); result++) {
        load_component(g, &request, count, inst->type, size, result);
        if (is_common) {
            column_fill(&result->bits, result->bits.lanes[g->active[0]]);
            column_fill(&result->unset, column_at(&result->unset, g->active[0]));
        }
    }
}

static void store(Group *g, const Frame *frame, const IrInst *inst)
{
    IrType type = ir_access_type(&frame->code->fn, inst);
    unsigned size = ir_type_bytes(g->run->program->module, type);
    Request request = make_request(g, frame, inst, 0, WRITES);
    request.size = size * ir_access_components(inst);
    locate_lanes(g, &request);
    const Spot *end = g->spots + g->num_active;
    /* An asynchronous copy moves the unused fourth components of 3-vectors too. */
    bool may_pad = g->builtin && inst->num_args > 2 && starts_with(g->builtin->fn.name, "async_");
    for (uint32_t i = 1; i < inst->num_args; i++) {
        const Register value = *operand(g, frame, inst, i);
        for (Spot *spot = g->spots; spot < end; spot->offset += size, spot++) {
            if (!spot->object)
                continue;
            Datum datum = {column_at(&value.bits, spot->lane),
                           column_at(&value.unset, spot->lane) & low_mask(8 * size)};
            if (ir_is_pointer(type))
                datum.bits = pointer_to_number(g, datum.bits);
            if (UNLIKELY(datum.unset) && spot->object->space == SPACE_GLOBAL &&
                !(may_pad && 4 * i > 3 * (inst->num_args - 1))) {
                fault_unset_store(g, spot, value.origin);
                datum.unset = 0;
            }
            write_datum(g, spot, size, datum);
        }
    }
}

/* A COPY, or with no source a FILL. Some of a copy's bytes may be padding, unless it says not. */
static void move_block(Group *g, const IrInst *inst, Spot to, Spot from, uint64_t size,
                       uint8_t byte)
{
    Spot first = to;
    bool has_unset = false, has_written = false;
    for (uint64_t step; size; size -= step, to.offset += step, from.offset += step) {
        uint64_t offsets = to.offset | from.offset | 8;
        step = MIN(offsets & -offsets, UINT64_C(1) << log2_u64(size));
        Datum datum = {UINT64_MAX / 0xff * byte & low_mask(8 * (unsigned)step)};
        if (inst->op == IR_COPY)
            datum = read_datum(g, &from, (unsigned)step, READS);
        first = has_unset ? first : to;
        has_unset |= datum.unset != 0;
        has_written |= datum.unset != low_mask(8 * (unsigned)step);
        if (inst->flags & IR_NO_PADDING && to.object->space == SPACE_GLOBAL)
            datum.unset = 0;
        write_datum(g, &to, (unsigned)step, datum);
    }
    if (has_unset && to.object->space == SPACE_GLOBAL &&
        (inst->flags & IR_NO_PADDING || !has_written))
        fault_unset_store(g, &first, (Origin){(uint32_t)(from.object - g->objects)});
}

static void move_blocks(Group *g, const Frame *frame, const IrInst *inst)
{
    bool is_copy = inst->op == IR_COPY;
    Request to = make_request(g, frame, inst, 0, WRITES);
    Request from =
        is_copy ? make_request(g, frame, inst, 1, READS) : (Request){operand(g, frame, inst, 1)};
    const Register *size = operand(g, frame, inst, 2);
    if (has_unset_lanes(g, size))
        fault_unset_use(g, FAULT_UNSET_ADDRESS, size);
    EACH_LANE (lane, g) {
        to.size = from.size = column_at(&size->bits, lane);
        if (!to.size)
            continue;
        Spot source = is_copy ? locate(g, &from, lane) : (Spot){0}, target = locate(g, &to, lane);
        if (target.object)
            move_block(g, inst, target, source, to.size,
                       (uint8_t)column_at(&from.address->bits, lane));
    }
}

static void atomic(Group *g, const Frame *frame, const IrInst *inst, Register *result)
{
    unsigned size = ir_type_bytes(g->run->program->module, inst->type);
    Request request = make_request(g, frame, inst, 0, WRITES_ATOMICALLY);
    request.size = request.align = size;
    const Register *x = operand(g, frame, inst, 1),
                   *y = operand(g, frame, inst, inst->num_args - 1);
    uint64_t *bits = column_replace(&result->bits), *unset = column_replace(&result->unset);
    races_atomic(g);
    EACH_LANE (lane, g) {
        Spot spot = locate(g, &request, lane);
        bits[lane] = unset[lane] = 0;
        if (!spot.object)
            continue;
        races_lock(g, &spot);
        bool is_racing = spot.object->tracks_writes && races_record(g, &spot, size, request.kind);
        Datum old = peek(&spot, size);
        old.unset = is_racing ? 0 : old.unset;
        uint64_t operands[] = {column_at(&x->bits, lane), column_at(&y->bits, lane)};
        Datum new = {ir_eval_atomic(inst->flags, 8 * size, old.bits, operands),
                     column_at(&x->unset, lane) | column_at(&y->unset, lane)};
        result->origin = new.unset ? x->origin : (Origin){(uint32_t)(spot.object - g->objects)};
        new.unset |= inst->flags == ATOMIC_XCHG ? 0 : old.unset;
        if (new.unset && spot.object->space == SPACE_GLOBAL) {
            fault_unset_store(g, &spot, result->origin);
            new.unset = old.unset = 0;
        }
        poke(&spot, size, new);
        bits[lane] = old.bits;
        unset[lane] = old.unset;
    }
}

static void forget(Group *g, const Frame *frame, const IrInst *inst)
{
    const Object *slot = find_object(g, operand(g, frame, inst, 0)->bits.common);
    EACH_LANE (lane, g)
        forget_object(slot, lane, 1);
}

void access_memory(Group *g, const Frame *frame, const IrInst *inst, Register *result)
{
    switch (inst->op) {
    case IR_LOAD:
        g->has_acquired |= inst->flags & IR_VOLATILE;
        load(g, frame, inst);
        break;
    case IR_STORE: store(g, frame, inst); break;
    case IR_ATOMIC: atomic(g, frame, inst, result); break;
    case IR_FORGET: forget(g, frame, inst); break;
    default: move_blocks(g, frame, inst);
    }
    races_unlock(g);
}
