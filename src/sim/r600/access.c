/* Fetches, writes and local memory. Every address is checked, so a kernel reaches no memory but the
 * launch's, and a read of what has been written must have waited for the acknowledgement. */
#include <inttypes.h>
#include <math.h>

#include "sim/r600/wave.h"

#define NEVER_ACKNOWLEDGED UINT32_MAX

static const Dispatch *dispatch_of(const Wave *w)
{
    return w->group->dispatch;
}

/* What LLVM's code is known to do is only a warning there. */
#define wave_deviate(w, ...) \
    (dispatch_of(w)->program->object->is_foreign ? wave_warn : wave_fault)(w, __VA_ARGS__)

static uint32_t load(const void *from, unsigned size)
{
    uint32_t value = 0;
    memcpy(&value, from, size);
    return value;
}

static void complain(Wave *w, int lane, const Region *region, uint64_t address, unsigned size,
                     const char *verb)
{
    int64_t offset = region ? (int32_t)(address - region->address) : INT32_MAX;
    if (!region || offset < -(1 << 15) || offset > (int64_t)region->size + (1 << 15))
        wave_fault(w, lane, "%s %u bytes at address 0x%" PRIx64 ", outside every buffer", verb,
                   size, address);
    Region padded = {region->address, region->size + region->padding};
    (region_holds(&padded, address, size) ? wave_warn : wave_fault)(
        w, lane, "%s %u bytes at offset %" PRId64 " of %s, which has %" PRIu64 " bytes", verb, size,
        offset, region->name, region->size);
}

/* The region is NULL for the pool. */
static uint8_t *locate(Wave *w, uint64_t lane, const Region *region, uint64_t address,
                       unsigned size, bool writes)
{
    const char *verb = writes ? "writes" : "reads";
    if (!region) {
        address += dispatch_of(w)->pool_start;
        region = w->group->last_region;
        if (!region || !region_holds(region, address, size))
            region = w->group->last_region = memory_map_nearest(&dispatch_of(w)->memory, address);
    }
    if (UNLIKELY(!region || !region_holds(region, address, size)))
        complain(w, (int)lane, region, address, size, verb);
    if (UNLIKELY(address & (MIN(size, 4) - 1)))
        wave_deviate(w, (int)lane, "%s %u bytes of %s at an address that is not aligned", verb,
                     size, region->name);
    if (UNLIKELY(writes && region->read_only))
        wave_fault(w, (int)lane, "writes to %s, which is read-only", region->name);
    return region->data + (address - region->address);
}

/* Acknowledgements */

static uint32_t work_item(const Wave *w, uint64_t lane)
{
    return w->index * R600_MAX_LANES + (uint32_t)lane;
}

static void require_acknowledged(Wave *w, int lane, const Wave *writer, uint32_t number)
{
    if (number > writer->last_acknowledged)
        wave_deviate(w, lane, "reads what was written with no WAIT_ACK since");
}

static void note_write(Wave *w, uint64_t lane, uint32_t dword, uint32_t number)
{
    w->group->recent[dword % NUM_RECENT_WRITES] =
        (RecentWrite){dword, number, w->group->run, w->barriers_passed, work_item(w, lane)};
}

/* Without a barrier between them, another work-item's write is the program's own race. */
static void check_read(Wave *w, uint64_t lane, uint32_t dword)
{
    const RecentWrite *write = &w->group->recent[dword % NUM_RECENT_WRITES];
    if (write->dword == dword && write->run == w->group->run &&
        (write->work_item == work_item(w, lane) || write->barriers_passed < w->barriers_passed))
        require_acknowledged(w, (int)lane, &w->group->waves[write->work_item / R600_MAX_LANES],
                             write->number);
}

/* Fetches */

static Row *scratch_element(Wave *w, uint64_t lane, unsigned base, const Row *index, unsigned last)
{
    uint32_t offset = index ? index->lanes[lane] : 0;
    if (offset > last || base + offset >= dispatch_of(w)->kernel->scratch_elements)
        wave_fault(w, (int)lane, "reaches outside its private memory");
    return &w->scratch[(base + offset) * NUM_CHANNELS];
}

static uint32_t *scratch_write_of(const Wave *w, const Row *element)
{
    return &w->scratch_writes[(element - w->scratch) / NUM_CHANNELS];
}

static Color read_scratch(Wave *w, uint64_t lane, const Row *element)
{
    Color value;
    require_acknowledged(w, (int)lane, w, *scratch_write_of(w, element));
    for (unsigned i = 0; i < NUM_CHANNELS; i++)
        value.u[i] = element[i].lanes[lane];
    return value;
}

static uint32_t component(const Color *value, unsigned select)
{
    return select < NUM_CHANNELS ? value->u[select] : select == SWIZZLE_ONE ? float_bits(1) : 0;
}

static Color read_register(const Wave *w, uint64_t lane, unsigned gpr, unsigned swizzle)
{
    Color whole, chosen;
    for (unsigned i = 0; i < NUM_CHANNELS; i++)
        whole.u[i] = wave_gpr(w, gpr, i)->lanes[lane];
    for (unsigned i = 0; i < NUM_CHANNELS; i++)
        chosen.u[i] = component(&whole, swizzle_at(swizzle, i));
    return chosen;
}

/* The chip takes any array's layer from z. */
static Color image_coordinates(const Texture *texture, Color at)
{
    if (texture->is_array)
        at.u[texture->dimensions] = at.u[2];
    for (unsigned i = texture->dimensions + texture->is_array; i < 3; i++)
        at.u[i] = 0;
    return at;
}

static Color read_image(Wave *w, uint64_t lane, const R600Fetch *fetch)
{
    const Dispatch *d = dispatch_of(w);
    const Texture *texture =
        fetch->resource < RESOURCE_RETURNS ? d->textures[fetch->resource] : NULL;
    bool samples = fetch->op == FETCH_TEX_SAMPLE || fetch->op == FETCH_TEX_SAMPLE_LZ;
    if (!texture || (samples && fetch->sampler >= d->kernel->num_samplers))
        wave_fault(w, WHOLE_WAVE, "reads resource %u, or a sampler, where none is bound",
                   fetch->resource);
    Color at = image_coordinates(texture, read_register(w, lane, fetch->src, fetch->src_swizzle));
    if (!samples)
        return texture_fetch(texture, at.i);
    uint32_t sampler = d->samplers[fetch->sampler] & ~(uint32_t)SAMPLER_NORMALIZED;
    return texture_sample(texture, sampler | (fetch->normalised & 1), at.f);
}

static Color read_buffer(Wave *w, uint64_t lane, const R600Fetch *fetch)
{
    const Dispatch *d = dispatch_of(w);
    uint32_t index = wave_gpr(w, fetch->src, fetch->src_swizzle)->lanes[lane];
    unsigned size = r600_format_bytes(fetch->format);
    Color value = {0};
    if (fetch->resource == RESOURCE_RETURNS) {
        if (index != work_item(w, lane))
            wave_fault(w, (int)lane, "reads another's place in the return buffer");
        require_acknowledged(w, (int)lane, w, w->return_write);
        value.u[0] = w->returns.lanes[lane];
        return value;
    }
    if (!size || fetch->number_format != NUMBER_INTEGER || fetch->endian_swap || !fetch->resource ||
        fetch->resource > RESOURCE_ARGUMENTS)
        wave_fault(w, WHOLE_WAVE, "reads resource %u, where no buffer of that format is bound",
                   fetch->resource);
    const Region *region = fetch->resource == RESOURCE_TEXT        ? &d->program->text
                           : fetch->resource == RESOURCE_ARGUMENTS ? &d->arguments
                                                                   : NULL;
    uint32_t address = index + fetch->offset;
    memcpy(&value, locate(w, lane, region, address, size, false), size);
    for (unsigned at = 0; !region && at < size; at += 4)
        check_read(w, lane, (address + at) / 4);
    if (fetch->is_signed && size < 4)
        value.i[0] = (int32_t)sign_extend(value.u[0], 8 * size);
    return value;
}

void wave_fetch(Wave *w, const R600Fetch *fetch)
{
    const Row *index = fetch->is_indexed ? wave_gpr(w, fetch->src, fetch->src_swizzle) : NULL;
    EACH_BIT (lane, w->active) {
        Color value;
        if (fetch->op == FETCH_READ_SCRATCH)
            value = read_scratch(w, lane,
                                 scratch_element(w, lane, fetch->offset, index, fetch->array_size));
        else if (fetch->op == FETCH_VTX_READ && !fetch->uses_resource_format)
            value = read_buffer(w, lane, fetch);
        else
            value = read_image(w, lane, fetch);
        for (unsigned i = 0; i < NUM_CHANNELS; i++)
            if (swizzle_at(fetch->dst_swizzle, i) != SWIZZLE_MASKED)
                wave_gpr(w, fetch->dst, i)->lanes[lane] =
                    component(&value, swizzle_at(fetch->dst_swizzle, i));
    }
}

/* Writes */

/* `other` is the expected value, or the mask. */
static uint32_t updated(R600RatOp op, uint32_t old, uint32_t value, uint32_t other)
{
    switch (op) {
    case RAT_ATOMIC_CMPXCHG_INT: return old == other ? value : old;
    case RAT_ATOMIC_ADD: return old + value;
    case RAT_ATOMIC_SUB: return old - value;
    case RAT_ATOMIC_RSUB: return value - old;
    case RAT_ATOMIC_MIN_INT: return (int32_t)old < (int32_t)value ? old : value;
    case RAT_ATOMIC_MIN_UINT: return MIN(old, value);
    case RAT_ATOMIC_MAX_INT: return (int32_t)old > (int32_t)value ? old : value;
    case RAT_ATOMIC_MAX_UINT: return MAX(old, value);
    case RAT_ATOMIC_AND: return old & value;
    case RAT_ATOMIC_OR: return old | value;
    case RAT_ATOMIC_XOR: return old ^ value;
    case RAT_MSKOR: return (old & ~other) | value;
    case RAT_ATOMIC_INC_UINT: return old >= value ? 0 : old + 1;
    case RAT_ATOMIC_DEC_UINT: return !old || old > value ? value : old - 1;
    default: return value;
    }
}

static void store_dwords(Wave *w, uint64_t lane, uint64_t dword, const Color *data, uint32_t number)
{
    EACH_BIT (i, w->cf->mask) {
        memcpy(locate(w, lane, NULL, 4 * (dword + i), 4, true), &data->u[i], 4);
        note_write(w, lane, (uint32_t)(dword + i), number);
    }
}

/* Only the bytes that change need exist, since a buffer may start or end inside a dword. */
static void store_masked(Wave *w, uint64_t lane, uint64_t dword, uint32_t value, uint32_t mask)
{
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if (!((mask | value) >> shift & 0xff))
            continue;
        uint8_t *byte = locate(w, lane, NULL, 4 * dword + shift / 8, 1, true);
        *byte = (uint8_t)updated(RAT_MSKOR, *byte, value >> shift, mask >> shift);
    }
}

static void write_rat(Wave *w, uint64_t lane, Color at, const Color *data, uint32_t number)
{
    const Dispatch *d = dispatch_of(w);
    const R600Cf *cf = w->cf;
    const Texture *texture = cf->rat < R600_NUM_RATS ? d->rats[cf->rat] : NULL;
    if (cf->rat_op == RAT_STORE_TYPED ? !texture : cf->rat)
        wave_fault(w, WHOLE_WAVE, "writes RAT %u, where nothing of that kind is bound", cf->rat);
    if (cf->rat_op == RAT_STORE_TYPED) {
        void *pixel = texture_pixel(texture, image_coordinates(texture, at).i);
        if (pixel)
            pixel_write(texture->order, texture->type, pixel, *data);
        return;
    }
    if (cf->rat_op == RAT_STORE_RAW || cf->rat_op == RAT_STORE_DWORD) {
        store_dwords(w, lane, at.u[0], data, number);
        return;
    }
    note_write(w, lane, at.u[0], number);
    if (cf->rat_op == RAT_MSKOR) {
        store_masked(w, lane, at.u[0], data->u[SLOT_X], data->u[SLOT_W]);
        return;
    }
    uint32_t *word = (uint32_t *)locate(w, lane, NULL, 4 * (uint64_t)at.u[0], 4, true);
    uint32_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
    uint32_t other = data->u[d->code->chip->generation == CAYMAN ? SLOT_Z : SLOT_W];
    while (!__atomic_compare_exchange_n(word, &old,
                                        updated(cf->rat_op % RAT_RETURNS, old, data->u[0], other),
                                        true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        continue;
    if (cf->rat_op & RAT_RETURNS) {
        /* It goes where y says, and LLVM, which never reads it, leaves y unset. */
        w->returns.lanes[lane] = data->u[SLOT_Y] == work_item(w, lane) ? old : ~old;
        w->return_write = number;
    }
}

static void move_scratch(Wave *w, uint64_t lane, uint32_t number)
{
    const R600Cf *cf = w->cf;
    const Row *index = cf->type & WRITE_INDEXED ? wave_gpr(w, cf->index, 0) : NULL;
    Row *element = scratch_element(w, lane, cf->array_base, index, cf->array_size);
    bool is_r600 = dispatch_of(w)->code->chip->generation == R600;
    EACH_BIT (i, cf->mask) {
        uint32_t *gpr = &wave_gpr(w, cf->data, (unsigned)i)->lanes[lane];
        if (is_r600 && cf->type & WRITE_ACKNOWLEDGED)
            *gpr = element[i].lanes[lane];
        else
            element[i].lanes[lane] = *gpr;
    }
    *scratch_write_of(w, element) = number;
}

/* An export is of every lane that has not been killed, active or not. */
static void export_pixels(Wave *w)
{
    const Dispatch *d = dispatch_of(w);
    const R600Cf *cf = w->cf;
    if (cf->swizzle == 07777)
        return;
    if (cf->type || cf->array_base >= d->kernel->num_outputs)
        wave_fault(w, WHOLE_WAVE, "exports to a target that is not bound");
    unsigned size = d->kernel->outputs[cf->array_base].bytes;
    EACH_BIT (lane, w->alive) {
        size_t id[3];
        wave_global_id(w, (unsigned)lane, id);
        Color value = read_register(w, lane, cf->data, cf->swizzle);
        memcpy(locate(w, lane, NULL, d->outputs[cf->array_base] + id[0] * size, size, true), &value,
               size);
    }
}

void wave_write(Wave *w)
{
    const R600Cf *cf = w->cf;
    if (r600_cf_ops[cf->op].format == FORMAT_EXPORT) {
        export_pixels(w);
        return;
    }
    bool asks = cf->type & WRITE_ACKNOWLEDGED &&
                (cf->mark || !r600_has_compute(dispatch_of(w)->code->chip));
    uint32_t number = asks ? ++w->last_write : NEVER_ACKNOWLEDGED;
    EACH_BIT (lane, w->active) {
        if (cf->op == CF_MEM_SCRATCH) {
            move_scratch(w, lane, number);
            continue;
        }
        Color data = read_register(w, lane, cf->data, SWIZZLE_XYZW);
        Color at = read_register(w, lane, cf->index, SWIZZLE_XYZW);
        uint64_t element = cf->array_base + (uint64_t)(cf->type & WRITE_INDEXED ? at.u[0] : 0);
        if (cf->op == CF_MEM_EXPORT)
            store_dwords(w, lane, element * (cf->element_size + 1u), &data, number);
        else
            write_rat(w, lane, at, &data, number);
    }
}

/* Local memory */

void wave_access_local(Wave *w, R600AluOp op, LaneMask mask, const Row *const sources[3], Row *out)
{
    static const struct {
        uint8_t size, update;
        bool is_signed;
    } effects[NUM_ALU_OPS] = {
#define UPDATES(name, update) [ALU_LDS_##name] = {4, update}, [ALU_LDS_##name##_RET] = {4, update}
        UPDATES(ADD, RAT_ATOMIC_ADD),
        UPDATES(SUB, RAT_ATOMIC_SUB),
        UPDATES(MIN_INT, RAT_ATOMIC_MIN_INT),
        UPDATES(MAX_INT, RAT_ATOMIC_MAX_INT),
        UPDATES(MIN_UINT, RAT_ATOMIC_MIN_UINT),
        UPDATES(MAX_UINT, RAT_ATOMIC_MAX_UINT),
        UPDATES(AND, RAT_ATOMIC_AND),
        UPDATES(OR, RAT_ATOMIC_OR),
        UPDATES(XOR, RAT_ATOMIC_XOR),
        UPDATES(WRITE, RAT_STORE_RAW),
        UPDATES(CMPST, RAT_ATOMIC_CMPXCHG_INT),
        [ALU_LDS_BYTE_WRITE] = {1, RAT_STORE_RAW},
        [ALU_LDS_SHORT_WRITE] = {2, RAT_STORE_RAW},
        [ALU_LDS_READ_RET] = {4},
        [ALU_LDS_BYTE_READ_RET] = {1, .is_signed = true},
        [ALU_LDS_UBYTE_READ_RET] = {1},
        [ALU_LDS_SHORT_READ_RET] = {2, .is_signed = true},
        [ALU_LDS_USHORT_READ_RET] = {2},
    };
    const Dispatch *d = dispatch_of(w);
    Region local = {0, d->local_bytes, w->group->local_memory, "local memory",
                    .padding = d->launch->local_padding};
    unsigned size = effects[op].size, update = effects[op].update;
    const Row *values = sources[r600_alu_ops[op].num_srcs - 1];
    EACH_BIT (lane, mask) {
        uint8_t *at = locate(w, lane, &local, sources[0]->lanes[lane], size, update);
        uint32_t old = load(at, size);
        uint32_t value = updated(update, old, values->lanes[lane], sources[1]->lanes[lane]);
        if (update)
            memcpy(at, &value, size);
        out->lanes[lane] = effects[op].is_signed ? (uint32_t)sign_extend(old, 8 * size) : old;
    }
}
