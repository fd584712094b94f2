/* Encodes and decodes single instructions, by the tables of ops.def and fields.def. */
#include "isa/r600/fields.h"

const R600AluInfo r600_alu_ops[] = {
#define ALU(name, sources, old, new, ...) {#name, sources, {old, new}, __VA_ARGS__},
#include "isa/r600/ops.def"
};

const R600OpInfo r600_cf_ops[] = {
#define CF(name, format, ...) {#name, FORMAT_##format, {__VA_ARGS__}},
#include "isa/r600/ops.def"
};

const R600OpInfo r600_fetch_ops[] = {
#define FETCH(name, format, opcode, first) \
    {#name, FORMAT_##format, {(first) == R600 ? (opcode) : -1, opcode, opcode, opcode}},
#include "isa/r600/ops.def"
};

enum { LDS_OPCODE = 0x11 };

// clang-format off
#define IN(format) (1 << FORMAT_##format)
#define NONE {0}
#define BITS(first, width) {first, width, 0}
#define PART(first, width, shift) {first, width, shift}
#define FIELD(formats, member, ...) \
    {formats, offsetof(INST, member), sizeof(((INST *)0)->member), #member, \
     _Generic(((INST *)0)->member, bool: 1, uint8_t: UINT8_MAX, uint16_t: UINT16_MAX, \
              default: UINT32_MAX), {__VA_ARGS__}},
#define INST R600Cf
#define CF_FIELDS
const R600Field r600_cf_fields[] = {
#include "isa/r600/fields.def"
{0}};
#undef INST
#define INST R600Alu
#define ALU_FIELDS
const R600Field r600_alu_fields[] = {
#include "isa/r600/fields.def"
{0}};
#undef INST
#define INST R600Fetch
#define FETCH_FIELDS
const R600Field r600_fetch_fields[] = {
#include "isa/r600/fields.def"
{0}};
// clang-format on

static void pack(const R600Chip *chip, const R600Field *field, R600Format format, const void *inst,
                 uint64_t *words)
{
    for (; field->formats; field++) {
        R600Place place = field->places[chip->generation];
        if (field->formats >> format & 1)
            words[place.first / 64] |=
                (r600_get_field(inst, field) >> place.shift & low_mask(place.width))
                << place.first % 64;
    }
}

static void unpack(const R600Chip *chip, const R600Field *field, R600Format format,
                   const uint64_t *words, void *inst)
{
    for (; field->formats; field++) {
        if (!(field->formats >> format & 1))
            continue;
        R600Place place = field->places[chip->generation];
        uint64_t bits = words[place.first / 64] >> place.first % 64 & low_mask(place.width);
        r600_set_field(inst, field, bits << place.shift | r600_get_field(inst, field));
    }
}

uint64_t r600_encode_cf(const R600Chip *chip, R600Cf cf)
{
    uint64_t word = 0;
    cf.opcode = (uint8_t)r600_cf_ops[cf.op].opcodes[chip->generation];
    pack(chip, r600_cf_fields, r600_cf_ops[cf.op].format, &cf, &word);
    return word;
}

bool r600_decode_cf(const R600Chip *chip, uint64_t word, R600Cf *cf)
{
    /* An ALU clause's opcode is the top of the others' field, and theirs leave its high bit 0. */
    bool is_clause = word >> 61 & 1;
    R600Cf head = {0};
    unpack(chip, r600_cf_fields, is_clause ? FORMAT_CLAUSE : FORMAT_FLOW, &word, &head);
    for (uint8_t op = 0; op < NUM_CF_OPS; op++) {
        const R600OpInfo *info = &r600_cf_ops[op];
        if (info->opcodes[chip->generation] == head.opcode &&
            (info->format == FORMAT_CLAUSE) == is_clause) {
            *cf = (R600Cf){op};
            unpack(chip, r600_cf_fields, info->format, &word, cf);
            return r600_encode_cf(chip, *cf) == word;
        }
    }
    return false;
}

static R600Format alu_format(const R600AluInfo *info)
{
    return info->properties & ALU_LDS ? FORMAT_LDS : info->num_srcs == 3 ? FORMAT_OP3 : FORMAT_OP2;
}

uint64_t r600_encode_alu(const R600Chip *chip, R600Alu alu)
{
    const R600AluInfo *info = &r600_alu_ops[alu.op];
    uint64_t word = 0;
    alu.opcode = (uint16_t)info->opcodes[chip->generation >= EVERGREEN];
    if (info->properties & ALU_LDS) {
        alu.lds_opcode = (uint8_t)alu.opcode;
        alu.opcode = LDS_OPCODE;
    }
    pack(chip, r600_alu_fields, alu_format(info), &alu, &word);
    return word;
}

bool r600_decode_alu(const R600Chip *chip, uint64_t word, R600Alu *alu)
{
    bool is_new = chip->generation >= EVERGREEN;
    unsigned top = word >> 45 & 0x1f;
    R600Format format = top < 4                       ? FORMAT_OP2
                        : is_new && top == LDS_OPCODE ? FORMAT_LDS
                                                      : FORMAT_OP3;
    *alu = (R600Alu){0};
    unpack(chip, r600_alu_fields, format, &word, alu);
    int opcode = format == FORMAT_LDS ? alu->lds_opcode : alu->opcode;
    for (; alu->op < NUM_ALU_OPS; alu->op++) {
        const R600AluInfo *info = &r600_alu_ops[alu->op];
        if (info->opcodes[is_new] == opcode && alu_format(info) == format)
            return true;
    }
    return false;
}

void r600_encode_fetch(const R600Chip *chip, R600Fetch fetch, uint64_t words[FETCH_SLOTS])
{
    words[0] = words[1] = 0;
    fetch.opcode = (uint16_t)r600_fetch_ops[fetch.op].opcodes[chip->generation];
    pack(chip, r600_fetch_fields, r600_fetch_ops[fetch.op].format, &fetch, words);
}

bool r600_decode_fetch(const R600Chip *chip, const uint64_t words[FETCH_SLOTS], R600Fetch *fetch)
{
    for (uint8_t op = 0; op < NUM_FETCH_OPS; op++) {
        if (r600_fetch_ops[op].opcodes[chip->generation] != (int)(words[0] & 0x1f))
            continue;
        uint64_t again[FETCH_SLOTS];
        *fetch = (R600Fetch){op};
        unpack(chip, r600_fetch_fields, r600_fetch_ops[op].format, words, fetch);
        r600_encode_fetch(chip, *fetch, again);
        return !memcmp(again, words, sizeof again);
    }
    return false;
}
