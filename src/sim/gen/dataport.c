/* Reads, writes and atomics on buffers, local memory and scratch space. Every address goes through
 * `locate`, so a kernel reaches no memory but the launch's. */
#include <inttypes.h>
#include <math.h>

#include "base/half.h"
#include "sim/gen/send.h"

/* What a message does in each lane. */
typedef struct Access {
    unsigned bytes, alignment;
} Access;

static const char *verb(const Request *r)
{
    return r->message->access == GEN_READ ? "reads" : "writes";
}

/* The one region of a message to a surface; NULL if its addresses choose the region. */
static const Region *surface_region(const Request *r)
{
    Thread *t = r->thread;
    unsigned index = r->message->surface;
    if (index == GEN_SURFACE_LOCAL || index == GEN_SURFACE_STATELESS ||
        index == GEN_SURFACE_STATELESS_INCOHERENT || r->message->a64)
        return NULL;
    const Surface *surface = request_surface(r);
    if (!surface || surface->kind == SURFACE_IMAGE)
        thread_fault(t, r->inst, WHOLE_THREAD, "%s surface %u, where no buffer is bound", verb(r),
                     index);
    return surface->kind == SURFACE_BUFFER ? &surface->buffer
                                           : &t->scratch[surface->kind - SURFACE_SCRATCH];
}

static bool is_near(const Region *region, uint64_t address)
{
    enum { MARGIN = 1 << 15 };
    return region->size && address + MARGIN - region->address < region->size + 2 * MARGIN;
}

/* The region that holds an address, or else one to name in the complaint. */
static const Region *region_at(const Request *r, uint64_t address)
{
    Thread *t = r->thread;
    const MemoryMap *map = &t->group->dispatch->memory;
    if (r->message->surface == GEN_SURFACE_LOCAL)
        return &t->group->local_memory[is_near(&t->group->local_memory[1], address)];
    if (!r->message->a64 && region_holds(&t->group->dispatch->implicit_args, address, 1))
        return &t->group->dispatch->implicit_args;
    if (!r->message->a64 && (address < FIRST_NARROW_ADDRESS || !map->is_narrow))
        return is_near(&t->group->payload, address) ? &t->group->payload : &t->general_scratch;
    const Region *nearest = memory_map_nearest(map, address);
    if (nearest && region_holds(nearest, address, 1))
        return nearest;
    return nearest && !is_near(&t->private_memory, address) ? nearest : &t->private_memory;
}

/* Returns only if the access is harmless on hardware: into the padding after the region. */
static void complain(const Request *r, int lane, const Region *region, uint64_t address,
                     Access access)
{
    Thread *t = r->thread;
    int64_t offset = (int64_t)(address - region->address);
    Region padded = {region->address, region->size + region->padding};
    bool is_in_padding = region_holds(&padded, address, access.bytes);
    if (!region->address)
        offset = (int32_t)offset;
    else if (address < 4096 || offset < -(1 << 20) || offset > (int64_t)region->size + (1 << 20))
        thread_fault(t, r->inst, lane, "%s %u bytes at address 0x%" PRIx64 ", outside every buffer",
                     verb(r), access.bytes, address);
    if (!region_holds(region, address, access.bytes))
        (is_in_padding ? thread_warn : thread_fault)(
            t, r->inst, lane,
            "%s %u bytes at offset %" PRId64 " of %s, which has %" PRIu64 " bytes", verb(r),
            access.bytes, offset, region->name, region->size);
    if (address % access.alignment)
        thread_fault(t, r->inst, lane,
                     "%s offset %" PRId64 " of %s with a message that needs %u-byte alignment",
                     verb(r), offset, region->name, access.alignment);
    if (region->read_only && r->message->access != GEN_READ)
        thread_fault(t, r->inst, lane, "writes to %s, which is read-only", region->name);
}

static inline bool is_allowed(const Request *r, const Region *region, uint64_t address,
                              Access access)
{
    return region_holds(region, address, access.bytes) && !(address & (access.alignment - 1)) &&
           !(region->read_only && r->message->access != GEN_READ);
}

/* On hardware a thread with no lanes runs only what its partner needs, and the two have the same
 * uniform addresses. Here it runs more, so its stray reads are no fault. They give poison. */
static const Region *poison_at(Thread *t, uint64_t address, unsigned bytes)
{
    t->stray = (Region){address, bytes, memset(t->file + FILE_BYTES - bytes, POISON_BYTE, bytes)};
    return &t->stray;
}

/* `fixed` is what surface_region gave. Returns a region whose memory the access may use. */
static const Region *locate(const Request *r, const Region *fixed, int lane, uint64_t address,
                            Access access)
{
    const Region *region = fixed ? fixed : region_at(r, address);
    if (LIKELY(is_allowed(r, region, address, access)))
        return region;
    if (thread_is_idle(r->thread) && r->message->access == GEN_READ)
        return poison_at(r->thread, address, access.bytes);
    complain(r, lane, region, address, access);
    return region;
}

static inline uint64_t address_of(const Request *r, unsigned lane)
{
    uint64_t address;
    if (!r->message->a64)
        return load32(r->addresses + 4 * lane) + (uint32_t)r->message->offset;
    memcpy(&address, r->addresses + 8 * lane, sizeof address);
    return address + (uint64_t)r->message->offset;
}

static void locate_lanes(const Request *r, uint32_t mask, Access access, uint8_t **pointers)
{
    const Region *fixed = surface_region(r);
    unsigned shift = r->message->kind == GEN_MSG_SCATTERED && !r->message->a64 ? 2 : 0;
    uint64_t start = 0, count = 0; /* of the addresses that the last lane's region allows */
    uint8_t *data = NULL;
    EACH_LANE (lane, mask) {
        uint64_t address = address_of(r, lane) << shift;
        if (UNLIKELY(address - start >= count || address & (access.alignment - 1))) {
            const Region *region = locate(r, fixed, (int)lane, address, access);
            start = region->address;
            count = region->size + 1 - MIN(access.bytes, region->size + 1);
            data = region->data;
        }
        pointers[lane] = data + (address - start);
    }
}

static uint64_t combine(GenAtomic op, unsigned bytes, uint64_t old, uint64_t a, uint64_t b)
{
    switch (op) {
    case GEN_ATOMIC_AND: return old & a;
    case GEN_ATOMIC_OR: return old | a;
    case GEN_ATOMIC_XOR: return old ^ a;
    case GEN_ATOMIC_XCHG: return a;
    case GEN_ATOMIC_INC: return old + 1;
    case GEN_ATOMIC_DEC:
    case GEN_ATOMIC_PREDEC: return old - 1;
    case GEN_ATOMIC_ADD: return old + a;
    case GEN_ATOMIC_SUB: return old - a;
    case GEN_ATOMIC_REVSUB: return a - old;
    case GEN_ATOMIC_IMAX: return sign_extend(a, 8 * bytes) > sign_extend(old, 8 * bytes) ? a : old;
    case GEN_ATOMIC_IMIN: return sign_extend(a, 8 * bytes) < sign_extend(old, 8 * bytes) ? a : old;
    case GEN_ATOMIC_UMAX: return MAX(old, a);
    case GEN_ATOMIC_UMIN: return MIN(old, a);
    case GEN_ATOMIC_CMPXCHG: return old == a ? b : old;
    case GEN_ATOMIC_FMAX:
        return sized_float_bits(fmax(sized_float_value(old, bytes), sized_float_value(a, bytes)),
                                bytes);
    case GEN_ATOMIC_FMIN:
        return sized_float_bits(fmin(sized_float_value(old, bytes), sized_float_value(a, bytes)),
                                bytes);
    case GEN_ATOMIC_FCMPXCHG:
        return sized_float_value(old, bytes) == sized_float_value(a, bytes) ? b : old;
    case GEN_ATOMIC_FADD:
        return sized_float_bits(sized_float_value(old, bytes) + sized_float_value(a, bytes), bytes);
    case GEN_ATOMIC_FSUB:
        return sized_float_bits(sized_float_value(old, bytes) - sized_float_value(a, bytes), bytes);
    case GEN_ATOMIC_LOAD: break;
    }
    return old;
}

/* Local memory belongs to one host thread, so it needs no locked instruction. */
#define DEFINE_ATOMIC(T)                                                                       \
    static uint64_t atomic_##T(const GenMessage *m, void *pointer, uint64_t a, uint64_t b)     \
    {                                                                                          \
        T *cell = pointer, old = __atomic_load_n(cell, __ATOMIC_RELAXED);                      \
        if (m->surface == GEN_SURFACE_LOCAL)                                                   \
            *cell = (T)combine(m->op, sizeof(T), old, (T)a, (T)b);                             \
        else                                                                                   \
            while (!__atomic_compare_exchange_n(cell, &old,                                    \
                                                (T)combine(m->op, sizeof(T), old, (T)a, (T)b), \
                                                true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))     \
                continue;                                                                      \
        return (T)(old - (m->op == GEN_ATOMIC_PREDEC));                                        \
    }

DEFINE_ATOMIC(uint16_t)
DEFINE_ATOMIC(uint32_t)
DEFINE_ATOMIC(uint64_t)

static void run_atomics(const Request *r, uint32_t mask, uint8_t **pointers)
{
    const GenMessage *m = r->message;
    size_t slot = MAX(m->data_bytes, 4u), row = request_row_bytes(r, (unsigned)slot);
    size_t data_bytes = r->size->data * (size_t)r->thread->group->code->caps->reg_bytes;
    uint64_t olds[MAX_LANES];
    EACH_LANE (lane, mask) {
        uint64_t operands[2] = {0};
        for (size_t i = 0; i < 2 && i * row < data_bytes; i++)
            memcpy(&operands[i], r->data + i * row + lane * slot, slot);
        olds[lane] =
            (m->data_bytes == 8   ? atomic_uint64_t
             : m->data_bytes == 4 ? atomic_uint32_t
                                  : atomic_uint16_t)(m, pointers[lane], operands[0], operands[1]);
    }
    if (r->size->response)
        EACH_LANE (lane, mask)
            memcpy(r->response + lane * slot, &olds[lane], slot);
}

/* Moves one row. Inlined for each size, so that the copies are single moves. */
static inline __attribute__((always_inline)) void move_row(const Request *r, uint32_t mask,
                                                           uint8_t **pointers, size_t row_offset,
                                                           size_t memory_offset, size_t bytes)
{
    size_t slot = MAX(bytes, 4);
    if (r->message->access == GEN_WRITE) {
        const uint8_t *row = r->data + row_offset;
        EACH_LANE (lane, mask)
            memcpy(pointers[lane] + memory_offset, row + lane * slot, bytes);
        return;
    }
    /* LSC extends narrow data with zeroes; the older messages leave the rest undefined. */
    uint64_t rest = r->message->kind == GEN_MSG_LSC ? 0 : POISON_BYTE * UINT64_C(0x01010101);
    uint8_t *row = r->response + row_offset;
    EACH_LANE (lane, mask) {
        uint64_t value = rest;
        memcpy(&value, pointers[lane] + memory_offset, bytes);
        memcpy(row + lane * slot, &value, slot);
    }
}

/* Whether all the lanes have dwords that follow one another, as they most often do. */
static bool is_contiguous(const Request *r, uint32_t mask)
{
    const GenMessage *m = r->message;
    if (mask != low_mask(m->lanes) || m->lanes % 8 || (m->kind == GEN_MSG_SCATTERED && !m->a64))
        return false;
    uint64_t first = address_of(r, 0), differences = 0;
    if (address_of(r, 1) != first + 4)
        return false;
    for (unsigned lane = 2; lane < m->lanes; lane++)
        differences |= address_of(r, lane) ^ (first + 4 * lane);
    return !differences;
}

/* Returns false, having done nothing, unless one region plainly allows it all. */
static bool move_contiguous(const Request *r)
{
    uint64_t address = address_of(r, 0), bytes = 4 * (uint64_t)r->message->lanes;
    const Region *region = surface_region(r);
    region = region ? region : region_at(r, address);
    if (!is_allowed(r, region, address, (Access){(unsigned)bytes, 4}))
        return false;
    uint8_t *memory = region->data + (address - region->address);
    if (r->message->access == GEN_READ)
        memcpy(r->response, memory, bytes);
    else
        memcpy(memory, r->data, bytes);
    return true;
}

void serve_memory(const Request *r)
{
    const GenMessage *m = r->message;
    bool has_channels = m->kind == GEN_MSG_UNTYPED || m->kind == GEN_MSG_LSC_QUAD;
    bool is_atomic = m->access == GEN_ATOMIC;
    unsigned bytes = has_channels && !is_atomic ? 4 : m->data_bytes;
    uint64_t elements = is_atomic ? 1 : has_channels ? m->channels : low_mask(MAX(m->count, 1));
    bool is_loose = m->kind == GEN_MSG_BYTE_SCATTERED ||
                    (m->kind == GEN_MSG_LSC && !is_atomic && elements == 1);
    Access access = {bytes * (log2_u64(elements | 1) + 1), is_loose ? 1 : bytes};

    uint32_t mask = r->mask & (uint32_t)low_mask(m->lanes);
    if (r->header && m->kind == GEN_MSG_UNTYPED)
        mask &= load32(r->header + 28);
    if (elements == 1 && bytes == 4 && !is_atomic && is_contiguous(r, mask) && move_contiguous(r))
        return;
    uint8_t *pointers[MAX_LANES];
    locate_lanes(r, mask, access, pointers);
    if (is_atomic) {
        run_atomics(r, mask, pointers);
        return;
    }
    size_t row_bytes = request_row_bytes(r, MAX(bytes, 4));
    for (size_t row = 0; elements; elements &= elements - 1, row += row_bytes) {
        size_t offset = (size_t)__builtin_ctzll(elements) * bytes;
        switch (bytes) {
        case 1: move_row(r, mask, pointers, row, offset, 1); break;
        case 2: move_row(r, mask, pointers, row, offset, 2); break;
        case 4: move_row(r, mask, pointers, row, offset, 4); break;
        default: move_row(r, mask, pointers, row, offset, 8);
        }
    }
}

void serve_block(const Request *r)
{
    const GenMessage *m = r->message;
    Access access = {m->block_bytes, m->kind == GEN_MSG_BLOCK ? 16 : 4};
    uint64_t address;
    if (m->kind == GEN_MSG_LSC_BLOCK) {
        address = address_of(r, 0);
        access.alignment = m->data_bytes;
    } else if (m->a64) {
        memcpy(&address, r->header, sizeof address);
    } else {
        address = (uint64_t)load32(r->header + 8) * (m->kind == GEN_MSG_BLOCK ? 16 : 1);
    }
    const Region *fixed = surface_region(r);
    /* A stateless message adds the base in its header, where a copy of r0 has the scratch space. */
    if (!fixed && !m->a64 && r->header && m->surface != GEN_SURFACE_LOCAL)
        address += load32(r->header + 20) & ~1023u;
    const Region *region = locate(r, fixed, WHOLE_THREAD, address, access);
    uint8_t *memory = region->data + (address - region->address);
    if (m->access == GEN_READ)
        memcpy(r->response, memory, access.bytes);
    else
        memcpy(memory, r->data, access.bytes);
}

void serve_scratch(const Request *r)
{
    const GenMessage *m = r->message;
    uint64_t address = (uint64_t)(load32(r->header + 20) & ~1023u) + m->scratch_offset;
    const Region *region = locate(r, NULL, WHOLE_THREAD, address, (Access){m->block_bytes, 1});
    uint8_t *memory = region->data + (address - region->address);
    const uint8_t *from = m->access == GEN_READ ? memory : r->data;
    uint8_t *to = m->access == GEN_READ ? r->response : memory;
    unsigned lanes = r->inst->gen.exec_size;
    if (r->mask == low_mask(lanes)) {
        memcpy(to, from, m->block_bytes);
        return;
    }
    for (unsigned dword = 0; dword < m->block_bytes / 4u; dword++)
        if (r->mask >> dword % lanes & 1)
            memcpy(to + 4 * dword, from + 4 * dword, 4);
}
