/* TeraScale instructions as plain structs, and their encoding.
 *
 * A program is a list of control-flow (CF) words. Some of those run a clause that lies further on:
 * either fetches, or ALU bundles of up to five operations. Addresses count 8-byte slots from the
 * kernel's start. */
#pragma once

#include "base/buffer.h"
#include "isa/r600/chips.h"

typedef enum R600AluOp {
#define ALU(name, ...) ALU_##name,
#include "isa/r600/ops.def"
    NUM_ALU_OPS
} R600AluOp;

typedef enum R600CfOp {
#define CF(name, ...) CF_##name,
#include "isa/r600/ops.def"
    NUM_CF_OPS
} R600CfOp;

typedef enum R600FetchOp {
#define FETCH(name, ...) FETCH_##name,
#include "isa/r600/ops.def"
    NUM_FETCH_OPS
} R600FetchOp;

typedef enum R600RatOp {
#define RAT(name, opcode) RAT_##name = (opcode),
#include "isa/r600/ops.def"
    RAT_RETURNS = 32
} R600RatOp;

typedef enum R600Format {
    FORMAT_FLOW,
    FORMAT_CLAUSE,
    FORMAT_MEMORY,
    FORMAT_EXPORT,
    FORMAT_RAT,
    FORMAT_OP2,
    FORMAT_OP3,
    FORMAT_LDS,
    FORMAT_VERTEX,
    FORMAT_READ,
    FORMAT_TEXTURE,
} R600Format;

typedef enum R600Slots { SLOTS_NO, SLOTS_V, SLOTS_T, SLOTS_VT, SLOTS_V3, SLOTS_V4 } R600Slots;

enum {
    ALU_PREDICATE = 1,
    ALU_KILL = 2,
    ALU_BARRIER = 4,
    ALU_LDS = 8,
    ALU_QUEUES = 16, /* its result goes to the queue that SRC_QUEUE_POP reads */
    ALU_ONE_PER_BUNDLE = ALU_PREDICATE | ALU_KILL | ALU_BARRIER | ALU_LDS,
};

typedef struct R600AluInfo {
    char name[26];
    uint8_t num_srcs;
    int16_t opcodes[2];
    uint8_t slots[R600_NUM_GENERATIONS];
    uint8_t properties;
} R600AluInfo;

typedef struct R600OpInfo {
    char name[18];
    uint8_t format;
    int16_t opcodes[R600_NUM_GENERATIONS];
} R600OpInfo;

extern const R600AluInfo r600_alu_ops[NUM_ALU_OPS];
extern const R600OpInfo r600_cf_ops[NUM_CF_OPS], r600_fetch_ops[NUM_FETCH_OPS];

enum { SLOT_X, SLOT_Y, SLOT_Z, SLOT_W, SLOT_T, NUM_SLOTS, NUM_CHANNELS = SLOT_T };
enum { SLOT_BYTES = 8, FETCH_SLOTS = 2, MAX_LITERALS = 4, ELEMENT_BYTES = 16 };

/* R600Src.select. Those below SRC_CONSTANTS are registers. */
enum {
    SRC_CONSTANTS = 128, /* a window for each lock of the clause */
    LOCK_WINDOW = 32,
    LOCK_LINE = 16,
    NUM_LOCKS = 2,
    SRC_QUEUE_POP = 221,
    SRC_WAVE_ID = 231,
    SRC_ENGINE_ID = 233,
    SRC_ZERO = 248,
    SRC_ONE,
    SRC_ONE_INT,
    SRC_MINUS_ONE_INT,
    SRC_HALF,
    SRC_LITERAL,
    SRC_PV, /* the results of the previous bundle */
    SRC_PS,
};

/* A swizzle has three bits for each channel: a component, or one of these. */
enum { SWIZZLE_ZERO = 4, SWIZZLE_ONE = 5, SWIZZLE_MASKED = 7, SWIZZLE_XYZW = 03210 };

enum { PREDICATE_OFF, PREDICATE_IF_CLEAR = 2, PREDICATE_IF_SET };

/* R600Cf.type of a write to memory. On R600 the second bit makes it a read instead. */
enum { WRITE_INDEXED = 1, WRITE_ACKNOWLEDGED = 2 };

enum {
    DATA_8 = 0x01,
    DATA_16 = 0x05,
    DATA_32 = 0x0d,
    DATA_32_32 = 0x1d,
    DATA_32_32_32 = 0x2f,
    DATA_32_32_32_32 = 0x22,
    NUMBER_INTEGER = 1,
    FETCH_NO_INDEX_OFFSET = 2,
};

typedef struct R600Src {
    uint16_t select;
    uint8_t channel;
    bool is_relative, negate, absolute;
} R600Src;

/* In these three, `op` decides the encoding, and the encoder fills in the opcodes. `origin`
 * is not encoded: a compiler may note there what it made the instruction from. */
typedef struct R600Alu {
    uint8_t op, lds_opcode;
    uint16_t opcode;
    R600Src src[3];
    uint8_t gpr, channel;
    bool writes, is_relative, clamp, is_last;
    bool updates_mask, updates_predicate, fog_merge;
    uint8_t scale, bank_swizzle, predicate, index_mode, lds_offset;
    uint32_t origin;
} R600Alu;

typedef struct R600Fetch {
    uint8_t op;
    uint16_t opcode;
    uint8_t resource, sampler, src, dst;
    uint16_t src_swizzle, dst_swizzle, offset, array_size;
    uint8_t format, number_format, endian_swap, fetch_type, mega_count, structured, index_modes;
    uint8_t element_size, burst_count, modifier, lod_bias, normalised;
    bool src_is_relative, dst_is_relative, whole_quad, is_signed, no_zero, uses_resource_format;
    bool no_stride, is_mega, alternate_constants, is_uncached, is_indexed;
    uint32_t origin;
} R600Fetch;

typedef struct R600Lock {
    uint8_t bank, first_line, lines;
} R600Lock;

typedef struct R600Cf {
    uint8_t op, opcode;
    uint32_t address;
    uint8_t count; /* of slots or fetches, less one */
    uint8_t pop_count, constant, condition, call_count, jump_table;
    bool ends_program, valid_pixel_mode, whole_quad_mode, barrier, alternate_constants;
    R600Lock locks[NUM_LOCKS];
    uint8_t rat, rat_op, rat_index_mode, type, data, index, element_size, mask, burst_count;
    uint16_t array_base, array_size, swizzle;
    bool is_relative, mark;
    bool has_stray_end; /* LLVM sets Evergreen's bit in Cayman's exports too */
    /* Not encoded: the clause's bundles or fetches in its R600Code. */
    uint32_t first, length;
    uint32_t origin;
} R600Cf;

typedef struct R600Bundle {
    R600Alu slots[NUM_SLOTS];
    uint8_t used; /* a bit for each slot */
    uint8_t num_literals;
    uint32_t literals[MAX_LITERALS];
} R600Bundle;

typedef struct R600Code {
    const R600Chip *chip;
    VEC(R600Cf) cf;
    VEC(R600Fetch) fetches;
    VEC(R600Bundle) bundles;
} R600Code;

/* Decoding fails on an unknown operation, and on any bit that encoding would not give back. */
uint64_t r600_encode_cf(const R600Chip *chip, R600Cf cf);
uint64_t r600_encode_alu(const R600Chip *chip, R600Alu alu);
void r600_encode_fetch(const R600Chip *chip, R600Fetch fetch, uint64_t words[FETCH_SLOTS]);
bool r600_decode_cf(const R600Chip *chip, uint64_t word, R600Cf *cf);
bool r600_decode_alu(const R600Chip *chip, uint64_t word, R600Alu *alu);
bool r600_decode_fetch(const R600Chip *chip, const uint64_t words[FETCH_SLOTS], R600Fetch *fetch);

/* Reads a kernel into the job's arena, or fails the job. */
R600Code r600_decode(Job *job, const R600Chip *chip, const char *name, const void *bytes,
                     size_t size);
/* Appends the CF words, then the fetch clauses, then the ALU clauses, as LLVM lays them out. Sets
 * each clause's address and count. */
void r600_encode(R600Code *code, Buffer *out);

/* Puts the operation in the slot that the chip would. False if that is taken, or out of order. */
bool r600_add_to_bundle(const R600Chip *chip, R600Bundle *bundle, R600Alu alu);

typedef enum R600LineKind {
    LINE_CF,
    LINE_FETCH,
    LINE_ALU,
    LINE_LITERALS,
    LINE_PAD,
    LINE_HEADING,
} R600LineKind;

typedef struct R600Line {
    R600LineKind kind;
    uint32_t address;
    const R600Cf *cf; /* that it is, or whose clause it is in */
    const void *inst; /* an R600Cf, R600Fetch or R600Alu, or two literals */
} R600Line;

typedef VEC(R600Line) R600Lines;

/* The lines of the listing of code that was decoded or encoded, in the order of r600_encode. */
R600Lines r600_lines(Arena *arena, const R600Code *code);

/* In the style of llc's listing. */
void r600_print_line(const R600Line *line, Buffer *out);
void r600_print_cf(const R600Cf *cf, Buffer *out);
void r600_print_fetch(const R600Fetch *fetch, Buffer *out);
void r600_print_alu(const R600Alu *alu, Buffer *out);
/* NULL if it is unknown. */
const char *r600_rat_name(unsigned rat_op);

static inline R600Slots r600_slots(const R600Chip *chip, R600AluOp op)
{
    return op == ALU_FMA && !chip->has_fma ? SLOTS_NO : r600_alu_ops[op].slots[chip->generation];
}

static inline bool r600_is_alu_clause(const R600Cf *cf)
{
    return r600_cf_ops[cf->op].format == FORMAT_CLAUSE;
}

static inline bool r600_is_fetch_clause(const R600Cf *cf)
{
    return cf->op == CF_TEX || cf->op == CF_VTX;
}

static inline bool r600_writes_gpr(const R600Alu *alu)
{
    const R600AluInfo *info = &r600_alu_ops[alu->op];
    return !(info->properties & ALU_LDS) && (info->num_srcs == 3 || alu->writes);
}

static inline unsigned r600_bundle_slots(const R600Bundle *bundle)
{
    return (unsigned)__builtin_popcount(bundle->used) + (bundle->num_literals + 1u) / 2;
}

static inline unsigned swizzle_at(unsigned swizzle, unsigned channel)
{
    return swizzle >> 3 * channel & 7;
}

/* 0 for a format that is not plain integers. */
static inline unsigned r600_format_bytes(unsigned format)
{
    switch (format) {
    case DATA_8: return 1;
    case DATA_16: return 2;
    case DATA_32: return 4;
    case DATA_32_32: return 8;
    case DATA_32_32_32: return 12;
    case DATA_32_32_32_32: return 16;
    default: return 0;
    }
}

#define EACH_BIT(bit, mask)                                                                       \
    for (uint64_t bit##_left = (mask), bit; bit##_left && (bit = __builtin_ctzll(bit##_left), 1); \
         bit##_left &= bit##_left - 1)
