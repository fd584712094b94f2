/* Send descriptors. One table lists the forms of message: the bits that identify each, and where
 * its parameters lie. Encoding and decoding both read it. Sources: Mesa's brw_eu.h and the message
 * decoders of Intel's assembler. */
#include "isa/gen/messages.h"

/* The ways in which a descriptor holds something of a GenMessage. */
typedef enum Parameter {
    END,
    SURFACE,
    HEADER,
    CHANNELS,
    CHANNELS_OFF,
    LANES_16,      /* 1 for the wide form */
    LANES_8,       /* 1 for the narrow form */
    LANES_UNTYPED, /* 1 is wide and 2 narrow */
    LANES_SAMPLER, /* 1 is narrow and 2 wide */
    HIGH_LANES,
    SLOT_GROUP, /* 1 is the low lanes and 2 the high */
    LOG2_BYTES,
    LOG2_COUNT,
    IS_QWORD,
    OWORDS,
    LOG2_HWORDS,
    SCRATCH_OFFSET,
    INT_ATOMIC,
    FLOAT_ATOMIC,
    RETURNS,
    SAMPLER_INDEX,
    SAMPLER_OP,
    CONTROL,
    LSC_ATOMIC,
    LSC_BYTES,
    LSC_COUNT,
    LSC_BLOCK,
    LSC_A64,
    UNUSED,
} Parameter;

typedef struct Place {
    uint8_t parameter, low, length;
} Place;

enum { A64 = 1, HAS_HEADER = 2, CONSTANT_CACHE = 4, NARROW = 8, QWORDS = 16 };
enum { ANY_LSC_UNIT = 16 };

typedef struct Form {
    uint8_t kind, access, traits, sfid;
    uint8_t first_core, last_core;
    uint32_t bits; /* of the descriptor's low 20, outside the places */
    Place places[6];
} Form;

/* clang-format off */
#define TYPE(n) ((n) << 14)
#define BTI {SURFACE, 0, 8}
#define SIMT BTI, {HEADER, 19, 1}
#define INVALIDATE {CONTROL, 13, 1}
#define CACHING {CONTROL, 16, 4}
#define FORM(kind, access, traits, sfid, first, last, bits, ...) \
    {GEN_MSG_##kind, GEN_##access, traits, sfid, first, last, bits, {__VA_ARGS__}}
#define READ_WRITE(kind, traits, sfid, first, last, read, write, ...) \
    FORM(kind, READ, traits, sfid, first, last, read, __VA_ARGS__),  \
    FORM(kind, WRITE, traits, sfid, first, last, write, __VA_ARGS__)

enum { DC0 = GEN_SFID_DATA0, DC1 = GEN_SFID_DATA1, DCRO = GEN_SFID_CONSTANT, H = 1 << 19 };

static const Form forms[] = {
    READ_WRITE(LSC, 0, ANY_LSC_UNIT, XE_HPG, XE2, 0x100, 0x104,
               {LSC_A64, 7, 1}, {LSC_BYTES, 9, 3}, {LSC_COUNT, 12, 3}, CACHING),
    READ_WRITE(LSC_BLOCK, 0, ANY_LSC_UNIT, XE_HPG, XE2, 0x8100, 0x8104,
               {LSC_A64, 7, 1}, {LSC_BYTES, 9, 3}, {LSC_BLOCK, 12, 3}, CACHING),
    READ_WRITE(LSC_TYPED, 0, GEN_SFID_TGM, XE_HPG, XE2, 0x502, 0x506, {CHANNELS, 12, 4}, CACHING),
    READ_WRITE(LSC_QUAD, 0, ANY_LSC_UNIT, XE_HPG, XE2, 0x502, 0x506,
               {LSC_A64, 7, 1}, {CHANNELS, 12, 4}, CACHING),
    FORM(LSC_FENCE, READ, 0, ANY_LSC_UNIT, XE2, XE2, 0x01f, {CONTROL, 9, 6}, {UNUSED, 18, 1}),
    FORM(LSC_FENCE, READ, 0, ANY_LSC_UNIT, XE_HPG, XE2, 0x11f, {CONTROL, 9, 6}, {UNUSED, 18, 1}),
    FORM(LSC, ATOMIC, 0, ANY_LSC_UNIT, XE_HPG, XE2, 0x100,
         {LSC_ATOMIC, 0, 6}, {LSC_A64, 7, 1}, {LSC_BYTES, 9, 3}, CACHING),

    READ_WRITE(UNTYPED, 0, DC1, GEN75, XE_HPC, TYPE(0x01), TYPE(0x09),
               SIMT, {CHANNELS_OFF, 8, 4}, {LANES_UNTYPED, 12, 2}),
    READ_WRITE(UNTYPED, A64, DC1, GEN8, XE_HPC, TYPE(0x11), TYPE(0x19),
               BTI, {CHANNELS_OFF, 8, 4}, {LANES_UNTYPED, 12, 2}),
    READ_WRITE(UNTYPED, 0, DC0, GEN7, GEN7, TYPE(0x05), TYPE(0x0d),
               SIMT, {CHANNELS_OFF, 8, 4}, {LANES_UNTYPED, 12, 2}),
    READ_WRITE(BYTE_SCATTERED, 0, DC0, GEN7, XE_HPC, TYPE(0x04), TYPE(0x0c),
               SIMT, {LANES_16, 8, 1}, {LOG2_BYTES, 10, 2}, INVALIDATE),
    READ_WRITE(BYTE_SCATTERED, A64, DC1, GEN8, XE_HPC, TYPE(0x10), TYPE(0x1a),
               BTI, {LOG2_BYTES, 10, 2}, {LANES_16, 12, 1}, INVALIDATE),
    READ_WRITE(SCATTERED, 0, DC0, GEN7, XE_HPC, TYPE(0x03) | 0x200, TYPE(0x0b) | 0x200,
               SIMT, {LANES_16, 8, 1}, INVALIDATE),
    FORM(SCATTERED, READ, CONSTANT_CACHE, DCRO, GEN7, XE_HPC, TYPE(0x03) | 0x200,
         SIMT, {LANES_16, 8, 1}, INVALIDATE),
    READ_WRITE(SCATTERED, A64, DC1, GEN8, XE_HPC, TYPE(0x10) | 0x100, TYPE(0x1a) | 0x100,
               BTI, {LOG2_COUNT, 10, 2}, {LANES_16, 12, 1}, INVALIDATE),
    READ_WRITE(SCATTERED, A64 | QWORDS, DC1, GEN8, XE_HPC, TYPE(0x10) | 0x200, TYPE(0x1a) | 0x200,
               BTI, {LOG2_COUNT, 10, 2}, {LANES_16, 12, 1}, INVALIDATE),

    READ_WRITE(BLOCK, HAS_HEADER, DC0, GEN7, XE_HPC, H | TYPE(0x00), H | TYPE(0x08),
               BTI, {OWORDS, 8, 3}, INVALIDATE),
    FORM(UNALIGNED_BLOCK, READ, HAS_HEADER, DC0, GEN7, XE_HPC, H | TYPE(0x01), BTI, {OWORDS, 8, 3}),
    FORM(BLOCK, READ, HAS_HEADER | CONSTANT_CACHE, DCRO, GEN7, XE_HPC, H | TYPE(0x00),
         BTI, {OWORDS, 8, 3}, INVALIDATE),
    FORM(UNALIGNED_BLOCK, READ, HAS_HEADER | CONSTANT_CACHE, DCRO, GEN7, XE_HPC, H | TYPE(0x01),
         BTI, {OWORDS, 8, 3}),
    READ_WRITE(BLOCK, A64 | HAS_HEADER, DC1, GEN8, XE_HPC, H | TYPE(0x14), H | TYPE(0x15),
               BTI, {OWORDS, 8, 3}, INVALIDATE),
    FORM(UNALIGNED_BLOCK, READ, A64 | HAS_HEADER, DC1, GEN8, XE_HPC, H | TYPE(0x14) | 0x800,
         BTI, {OWORDS, 8, 3}, INVALIDATE),
    READ_WRITE(SCRATCH, HAS_HEADER, DC0, GEN7, XE_HPC, H | TYPE(0x10), H | TYPE(0x18),
               {SCRATCH_OFFSET, 0, 12}, {LOG2_HWORDS, 12, 2}, {CONTROL, 15, 2}),

    FORM(UNTYPED, ATOMIC, 0, DC1, GEN75, XE_HPC, TYPE(0x02),
         SIMT, {INT_ATOMIC, 8, 4}, {LANES_8, 12, 1}, {RETURNS, 13, 1}),
    FORM(UNTYPED, ATOMIC, 0, DC0, GEN7, GEN7, TYPE(0x06),
         SIMT, {INT_ATOMIC, 8, 4}, {LANES_8, 12, 1}, {RETURNS, 13, 1}),
    FORM(UNTYPED, ATOMIC, A64 | NARROW, DC1, GEN8, XE_HPC, TYPE(0x12),
         BTI, {INT_ATOMIC, 8, 4}, {IS_QWORD, 12, 1}, {RETURNS, 13, 1}),
    FORM(UNTYPED, ATOMIC, 0, DC1, GEN9, XE_HPC, TYPE(0x1b),
         SIMT, {FLOAT_ATOMIC, 8, 3}, {LANES_8, 12, 1}, {RETURNS, 13, 1}),
    FORM(UNTYPED, ATOMIC, A64 | NARROW, DC1, GEN9, XE_HPC, TYPE(0x1d),
         BTI, {FLOAT_ATOMIC, 8, 3}, {RETURNS, 13, 1}),

    READ_WRITE(TYPED, NARROW, DC1, GEN75, XE_HPC, TYPE(0x05), TYPE(0x0d),
               SIMT, {CHANNELS_OFF, 8, 4}, {SLOT_GROUP, 12, 2}),
    READ_WRITE(TYPED, NARROW, GEN_SFID_RENDER, GEN7, GEN7, TYPE(0x05), TYPE(0x0d),
               SIMT, {CHANNELS_OFF, 8, 4}, {HIGH_LANES, 13, 1}),
    FORM(SAMPLER, READ, 0, GEN_SFID_SAMPLER, GEN7, XE2, 0,
         SIMT, {SAMPLER_INDEX, 8, 4}, {SAMPLER_OP, 12, 5}, {LANES_SAMPLER, 17, 2}),

    FORM(FENCE, READ, HAS_HEADER, DC0, GEN7, XE_HPC, H | TYPE(0x07),
         BTI, {CONTROL, 8, 5}, {RETURNS, 13, 1}),
    /* Flushes the sampler's cache. */
    FORM(FENCE, READ, HAS_HEADER, GEN_SFID_SAMPLER, GEN7, XE_HPG, H | 0x7e000, BTI, {RETURNS, 12, 1}),
    FORM(END_OF_THREAD, READ, HAS_HEADER, GEN_SFID_SPAWNER, GEN7, XE_LP, 0x10, {END}),
    FORM(END_OF_THREAD, READ, HAS_HEADER, GEN_SFID_GATEWAY, XE_HPG, XE2, 0x10, {END}),
    FORM(BARRIER, READ, HAS_HEADER, GEN_SFID_GATEWAY, GEN7, GEN75, 0x8004, {END}),
    FORM(BARRIER, READ, HAS_HEADER, GEN_SFID_GATEWAY, GEN7, XE2, 0x04, {CONTROL, 14, 3}),
};

static const uint8_t lsc_atomics[32] = {
    [0x08] = GEN_ATOMIC_INC, GEN_ATOMIC_DEC, GEN_ATOMIC_LOAD, GEN_ATOMIC_XCHG, GEN_ATOMIC_ADD,
    GEN_ATOMIC_SUB, GEN_ATOMIC_IMIN, GEN_ATOMIC_IMAX, GEN_ATOMIC_UMIN, GEN_ATOMIC_UMAX,
    GEN_ATOMIC_CMPXCHG, GEN_ATOMIC_FADD, GEN_ATOMIC_FSUB, GEN_ATOMIC_FMIN, GEN_ATOMIC_FMAX,
    GEN_ATOMIC_FCMPXCHG, GEN_ATOMIC_AND, GEN_ATOMIC_OR, GEN_ATOMIC_XOR,
};
/* clang-format on */

static const uint8_t lsc_counts[8] = {1, 2, 3, 4, 8, 16, 32, 64};
static const uint8_t lsc_bytes[8] = {0, 0, 4, 8, 1, 2};
static const uint8_t block_owords[8] = {1, 0, 2, 4, 8};

enum { LSC_FLAT, LSC_BINDLESS, LSC_SURFACE_STATE, LSC_BINDING_TABLE };
enum { LSC_MODEL_SHIFT = 29, LSC_BTI_SHIFT = 24, LSC_OFFSET_SHIFT = 12 };
enum { FUNCTION_MASK = (1 << 20) - 1, DST_REGS_SHIFT = 20, SRC0_REGS_SHIFT = 25 };
enum { MAX_SRC_REGS = 15, MAX_DST_REGS = 31, NO_CODE = 1 << 20 };

static bool is_lsc(const GenMessage *m)
{
    return m->kind >= GEN_MSG_LSC;
}

static uint32_t find_code(const uint8_t *table, unsigned count, unsigned value)
{
    const uint8_t *found = value && value < 256 ? memchr(table, (int)value, count) : NULL;
    return found ? (uint32_t)(found - table) : NO_CODE;
}

static uint32_t exact_log2(unsigned value, unsigned unit)
{
    return is_pow2(value) && value >= unit ? log2_u64(value / unit) : NO_CODE;
}

/* A code too large for its place means that the form cannot express the message. */
static uint32_t encode_parameter(const GenCaps *caps, const GenMessage *m, Parameter parameter)
{
    bool is_wide = m->lanes > 8;
    switch (parameter) {
    case SURFACE: return m->a64 && !m->surface ? GEN_SURFACE_STATELESS : m->surface;
    case HEADER: return m->has_header;
    case CHANNELS: return m->channels ? m->channels : NO_CODE;
    case CHANNELS_OFF: return m->channels ? m->channels ^ 15u : NO_CODE;
    case LANES_16: return is_wide;
    case LANES_8: return !is_wide;
    case LANES_UNTYPED: return 2 - is_wide;
    case LANES_SAMPLER: return 1 + (m->lanes > caps->min_lanes);
    case HIGH_LANES: return m->high_lanes;
    case SLOT_GROUP: return 1 + m->high_lanes;
    case LOG2_BYTES:
        return m->data_bytes <= (m->a64 ? 8 : 4) ? exact_log2(m->data_bytes, 1) : NO_CODE;
    case LOG2_COUNT: return exact_log2(MAX(m->count, 1u), 1);
    case IS_QWORD: return m->data_bytes == 8;
    case OWORDS:
        return m->block_bytes % 16 ? NO_CODE : find_code(block_owords, 8, m->block_bytes / 16);
    case LOG2_HWORDS:
        if (caps->core < GEN8 && m->block_bytes >= 128)
            return m->block_bytes == 128 ? 3 : NO_CODE;
        return exact_log2(m->block_bytes, 32);
    case SCRATCH_OFFSET: return m->scratch_offset % 32 ? NO_CODE : m->scratch_offset / 32;
    case INT_ATOMIC: return m->op ? m->op : NO_CODE;
    case FLOAT_ATOMIC:
        return m->op > GEN_ATOMIC_LOAD && m->op <= GEN_ATOMIC_FCMPXCHG ? m->op - GEN_ATOMIC_LOAD
                                                                       : NO_CODE;
    case RETURNS: return m->returns;
    case SAMPLER_INDEX: return m->sampler;
    case SAMPLER_OP: return !caps->has_lod_zero && m->op >= GEN_SAMPLE_LZ ? NO_CODE : m->op;
    case CONTROL: return m->control;
    case LSC_ATOMIC: return find_code(lsc_atomics, COUNT_OF(lsc_atomics), m->op);
    case LSC_BYTES: return find_code(lsc_bytes, 8, m->data_bytes);
    case LSC_COUNT: return m->count > 8 ? NO_CODE : find_code(lsc_counts, 8, MAX(m->count, 1u));
    case LSC_BLOCK:
        return m->data_bytes < 4 ? NO_CODE
                                 : find_code(lsc_counts, 8, m->block_bytes / m->data_bytes);
    case LSC_A64: return m->a64;
    default: return 0;
    }
}

static void decode_parameter(const GenCaps *caps, GenMessage *m, Parameter parameter, unsigned code)
{
    uint8_t small = (uint8_t)code;
    switch (parameter) {
    case SURFACE: m->surface = small; break;
    case HEADER: m->has_header = code; break;
    case CHANNELS: m->channels = small; break;
    case CHANNELS_OFF: m->channels = small ^ 15; break;
    case LANES_16: m->lanes = code ? 16 : 8; break;
    case LANES_8: m->lanes = code ? 8 : 16; break;
    case LANES_UNTYPED: m->lanes = code == 1 ? 16 : 8; break;
    case LANES_SAMPLER: m->lanes = (uint8_t)(caps->min_lanes << (code == 2)); break;
    case HIGH_LANES: m->high_lanes = code; break;
    case SLOT_GROUP: m->high_lanes = code == 2; break;
    case LOG2_BYTES: m->data_bytes = (uint8_t)(1 << code); break;
    case LOG2_COUNT: m->count = (uint8_t)(1 << code); break;
    case IS_QWORD: m->data_bytes = code ? 8 : 4; break;
    case OWORDS: m->block_bytes = 16 * block_owords[code]; break;
    case LOG2_HWORDS:
        m->block_bytes = (uint16_t)(caps->core < GEN8 ? 32 * (code + 1) : 32u << code);
        break;
    case SCRATCH_OFFSET: m->scratch_offset = 32 * code; break;
    case INT_ATOMIC:
    case SAMPLER_OP: m->op = small; break;
    case FLOAT_ATOMIC: m->op = small + GEN_ATOMIC_LOAD; break;
    case RETURNS: m->returns = code; break;
    case SAMPLER_INDEX: m->sampler = small; break;
    case CONTROL: m->control = small; break;
    case LSC_ATOMIC: m->op = code < COUNT_OF(lsc_atomics) ? lsc_atomics[code] : 0; break;
    case LSC_BYTES: m->data_bytes = lsc_bytes[code]; break;
    case LSC_COUNT: m->count = lsc_counts[code]; break;
    case LSC_BLOCK: m->block_bytes = m->data_bytes * lsc_counts[code]; break;
    case LSC_A64: m->a64 = code; break;
    default: break;
    }
}

static unsigned atomic_operands(GenAtomic op)
{
    switch (op) {
    case GEN_ATOMIC_INC:
    case GEN_ATOMIC_DEC:
    case GEN_ATOMIC_PREDEC:
    case GEN_ATOMIC_LOAD: return 0;
    case GEN_ATOMIC_CMPXCHG:
    case GEN_ATOMIC_FCMPXCHG: return 2;
    default: return 1;
    }
}

static unsigned regs_for(const GenCaps *caps, unsigned bytes)
{
    return (bytes + caps->reg_bytes - 1) >> log2_u64(caps->reg_bytes);
}

GenMessageSize gen_message_size(const GenCaps *caps, const GenMessage *m)
{
    unsigned lanes = MAX(m->lanes, caps->min_lanes);
    unsigned row = regs_for(caps, lanes * MAX(m->data_bytes, 4u));
    unsigned address = regs_for(caps, lanes * (m->a64 ? 8 : 4));
    unsigned header = m->has_header, data = row * (unsigned)__builtin_popcount(m->channels);
    switch (m->kind) {
    case GEN_MSG_BYTE_SCATTERED: data = row; break;
    case GEN_MSG_SCATTERED:
    case GEN_MSG_LSC: data = row * MAX(m->count, 1u); break;
    case GEN_MSG_BLOCK:
    case GEN_MSG_UNALIGNED_BLOCK:
    case GEN_MSG_SCRATCH: header = 1, address = 0, data = regs_for(caps, m->block_bytes); break;
    case GEN_MSG_LSC_BLOCK: address = 1, data = regs_for(caps, m->block_bytes); break;
    case GEN_MSG_TYPED:
    case GEN_MSG_LSC_TYPED:
    case GEN_MSG_SAMPLER: address *= m->count; break;
    case GEN_MSG_LSC_FENCE:
    case GEN_MSG_FENCE:
    case GEN_MSG_BARRIER:
    case GEN_MSG_END_OF_THREAD: header = 1, address = 0, data = m->returns; break;
    default: break;
    }
    GenMessageSize size = {.header = (uint8_t)header, .address = (uint8_t)address};
    if (m->access == GEN_ATOMIC) {
        size.data = (uint8_t)(row * atomic_operands(m->op));
        size.response = (uint8_t)(m->returns ? row : 0);
    } else if (m->access == GEN_WRITE) {
        size.data = (uint8_t)data;
    } else {
        size.response = (uint8_t)data;
    }
    return size;
}

static bool is_on_core(const GenCaps *caps, const Form *form)
{
    return caps->core >= form->first_core && caps->core <= form->last_core;
}

static bool form_suits(const GenCaps *caps, const Form *form, const GenMessage *m)
{
    if (form->kind != m->kind || form->access != m->access || !is_on_core(caps, form))
        return false;
    if (is_lsc(m))
        return m->lanes <= caps->send_lanes;
    if (m->kind == GEN_MSG_SAMPLER)
        return caps->has_sampler && m->lanes <= caps->send_lanes;
    if (m->kind == GEN_MSG_TYPED && caps->core < GEN9 && !m->has_header)
        return false;
    bool has_count = m->kind == GEN_MSG_SCATTERED, is_atomic = m->access == GEN_ATOMIC;
    unsigned traits = (m->a64 ? A64 : 0) | (m->constant_cache ? CONSTANT_CACHE : 0) |
                      (has_count && m->data_bytes == 8 ? QWORDS : 0);
    bool is_narrow = form->traits & NARROW || (m->a64 && caps->core == GEN8);
    if (!m->a64 && ((has_count && m->count > 1) || (is_atomic && m->data_bytes == 8)))
        return false;
    return (form->traits & (A64 | CONSTANT_CACHE | QWORDS)) == traits &&
           (form->traits & HAS_HEADER || m->lanes <= (is_narrow ? caps->min_lanes : 16));
}

static bool encode_function(const GenCaps *caps, const Form *form, const GenMessage *m,
                            uint32_t *desc)
{
    *desc = form->bits;
    for (const Place *p = form->places; p < form->places + COUNT_OF(form->places) && p->parameter;
         p++) {
        uint32_t code = encode_parameter(caps, m, p->parameter);
        if (code >> p->length)
            return false;
        *desc |= code << p->low;
    }
    return true;
}

/* The width of GenMessage.offset in the extended descriptor. Through a surface state its low four
 * bits lie below the register's number and the rest above. */
static unsigned lsc_offset_bits(unsigned model)
{
    return model == LSC_FLAT ? 20 : model == LSC_BINDING_TABLE ? 12 : 17;
}

static bool encode_lsc_surface(const GenCaps *caps, const GenMessage *m, GenSend *send)
{
    bool is_local = m->surface == GEN_SURFACE_LOCAL;
    unsigned model = LSC_BINDING_TABLE;
    if (m->a64 || is_local || m->kind == GEN_MSG_LSC_FENCE)
        model = LSC_FLAT;
    else if (m->surface == GEN_SURFACE_BINDLESS || m->surface == GEN_SURFACE_STATE)
        model = m->surface == GEN_SURFACE_STATE ? LSC_SURFACE_STATE : LSC_BINDLESS;
    if (m->kind != GEN_MSG_LSC_TYPED)
        send->sfid = is_local ? GEN_SFID_SLM : GEN_SFID_UGM;
    send->desc |= model << LSC_MODEL_SHIFT;

    unsigned bits = lsc_offset_bits(model);
    uint32_t offset = (uint32_t)m->offset & (uint32_t)low_mask(bits);
    if (model == LSC_BINDLESS || model == LSC_SURFACE_STATE)
        offset = (offset & 15) | offset >> 4 << 7;
    send->ex_desc = offset << LSC_OFFSET_SHIFT;
    if (model == LSC_BINDING_TABLE)
        send->ex_desc |= (uint32_t)m->surface << LSC_BTI_SHIFT;
    return !m->offset ||
           (caps->has_lsc_offsets && sign_extend((uint32_t)m->offset, bits) == m->offset);
}

static void decode_lsc_surface(const GenCaps *caps, const GenSend *send, GenMessage *m)
{
    unsigned model = send->desc >> LSC_MODEL_SHIFT & 3;
    uint32_t offset = send->ex_desc >> LSC_OFFSET_SHIFT;
    if (model == LSC_FLAT) {
        m->surface = send->sfid == GEN_SFID_SLM ? GEN_SURFACE_LOCAL : GEN_SURFACE_STATELESS;
    } else if (model == LSC_BINDING_TABLE) {
        m->surface = (uint8_t)(send->ex_desc >> LSC_BTI_SHIFT);
    } else {
        m->surface = model == LSC_BINDLESS ? GEN_SURFACE_BINDLESS : GEN_SURFACE_STATE;
        offset = (offset & 15) | offset >> 7 << 4;
    }
    if (caps->has_lsc_offsets && m->kind != GEN_MSG_LSC_TYPED)
        m->offset = (int32_t)sign_extend(offset, lsc_offset_bits(model));
}

bool gen_encode_message(const GenCaps *caps, const GenMessage *m, GenInst *inst)
{
    GenSend *send = &inst->send;
    const Form *form = forms;
    while (!form_suits(caps, form, m) || !encode_function(caps, form, m, &send->desc))
        if (++form == forms + COUNT_OF(forms))
            return false;
    GenMessageSize size = gen_message_size(caps, m);
    unsigned src0_regs = size.header + size.address + size.data;
    if (inst->src[1].file != GEN_GRF)
        send->src1_regs = 0;
    else if (!send->src1_regs)
        send->src1_regs = size.data ? size.data : size.address;
    src0_regs -= send->src1_regs;
    send->sfid = form->sfid;
    send->eot = m->kind == GEN_MSG_END_OF_THREAD;
    send->desc |= src0_regs << SRC0_REGS_SHIFT | size.response << DST_REGS_SHIFT;
    if (is_lsc(m) && (send->src1_regs != size.data || !encode_lsc_surface(caps, m, send)))
        return false;
    return src0_regs && src0_regs <= MAX_SRC_REGS && size.response <= MAX_DST_REGS &&
           send->src1_regs <= (caps->has_swsb ? MAX_DST_REGS : MAX_SRC_REGS);
}

/* A descriptor has a form if decoding and encoding again gives the same bits. */
static bool decode_function(const GenCaps *caps, const Form *form, const GenInst *inst,
                            GenMessage *m)
{
    uint32_t desc = inst->send.desc & FUNCTION_MASK, again;
    unsigned sfid = inst->send.sfid;
    if (!is_on_core(caps, form) ||
        (form->sfid == ANY_LSC_UNIT ? sfid < GEN_SFID_TGM : sfid != form->sfid))
        return false;
    *m = (GenMessage){.kind = form->kind,
                      .access = form->access,
                      .count = 1,
                      .lanes = form->traits & NARROW ? caps->min_lanes : inst->exec_size,
                      .data_bytes = form->traits & QWORDS ? 8 : 4,
                      .a64 = form->traits & A64,
                      .has_header = form->traits & HAS_HEADER,
                      .constant_cache = form->traits & CONSTANT_CACHE};
    for (const Place *p = form->places; p < form->places + COUNT_OF(form->places); p++) {
        decode_parameter(caps, m, p->parameter, (unsigned)(desc >> p->low & low_mask(p->length)));
        if (p->parameter == UNUSED)
            desc &= ~((uint32_t)low_mask(p->length) << p->low);
    }
    return encode_function(caps, form, m, &again) && again == desc;
}

const char *gen_decode_message(const GenCaps *caps, const GenInst *inst, GenMessage *m)
{
    const GenSend *send = &inst->send;
    const Form *form = forms;
    while (!decode_function(caps, form, inst, m))
        if (++form == forms + COUNT_OF(forms))
            return "the message is not one that Cruller knows";
    if (send->eot != (m->kind == GEN_MSG_END_OF_THREAD))
        return "only the end-of-thread message ends a thread, and it always does";

    unsigned sent = gen_send_src0_regs(send) + send->src1_regs, received = gen_send_dst_regs(send);
    if (is_lsc(m)) {
        decode_lsc_surface(caps, send, m);
        m->returns = received && (m->access == GEN_ATOMIC || m->kind == GEN_MSG_LSC_FENCE);
    }
    /* Trailing coordinates, and the sampler's trailing channels, are left out by length alone. */
    unsigned row = regs_for(caps, MAX(m->lanes, caps->min_lanes) * 4u);
    if (m->kind == GEN_MSG_SAMPLER)
        m->channels = (uint8_t)low_mask(MIN(received / row, 4u));
    GenMessageSize size = gen_message_size(caps, m);
    if (m->kind == GEN_MSG_SAMPLER || m->kind == GEN_MSG_TYPED || m->kind == GEN_MSG_LSC_TYPED) {
        m->count = (uint8_t)((sent - MIN(sent, (unsigned)size.header + size.data)) / row);
        size = gen_message_size(caps, m);
    }
    if (sent != (unsigned)size.header + size.address + size.data || !m->count)
        return "the payload's length does not suit the message";
    bool is_prefetch = is_lsc(m) && m->access == GEN_READ && !received;
    return received == size.response || is_prefetch
               ? NULL
               : "the response's length does not suit the message";
}
