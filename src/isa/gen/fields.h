/* The bit layout of instructions, shared by the encoder, the decoder and the compactor. Where the
 * layout and the field are constants, an access folds to a shift and a mask. */
#pragma once

#include "isa/gen/inst.h"

/* Sanitizers would instrument every copy before it folds, which takes minutes. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define FOLDED static inline __attribute__((always_inline))
#else
#define FOLDED static inline
#endif

typedef unsigned __int128 GenBits;

typedef enum Layout { LAYOUT_GEN7, LAYOUT_GEN8, LAYOUT_XE, LAYOUT_XE_HPC, NUM_LAYOUTS } Layout;

FOLDED Layout layout_of(GenCore core)
{
    return core < GEN8     ? LAYOUT_GEN7
           : core < XE_LP  ? LAYOUT_GEN8
           : core < XE_HPC ? LAYOUT_XE
                           : LAYOUT_XE_HPC;
}

/* `length` bits of the value, from bit `shift` up, lie at bit `low` of the instruction. */
typedef struct Fragment {
    uint8_t low, length, shift;
} Fragment;

enum { MAX_FRAGMENTS = 8 };

typedef struct Field {
    Fragment fragments[MAX_FRAGMENTS];
} Field;

/* clang-format off */
#define UP(high, low, shift) {low, (high) - (low) + 1, shift}
#define AT(high, low) UP(high, low, 0)
#define BIT(n) AT(n, n)
#define FRAGMENTS(...) {{__VA_ARGS__}}
#define NONE ({0})
#define XE_DESC (AT(91, 81), UP(121, 113, 11), UP(55, 51, 20), UP(71, 67, 25), UP(123, 122, 30))
#define XE_EX_DESC (UP(47, 35, 11), UP(65, 64, 24), UP(97, 96, 26), UP(127, 124, 28))
#define COLUMNS(a, b, c, d) {FRAGMENTS a, FRAGMENTS b, FRAGMENTS c, FRAGMENTS d}

/* The place of an operand: in a basic, a two-payload send, an Align1 ternary or an Align16 ternary
 * instruction. */
typedef enum Slot {
    DST, SRC0, SRC1,
    SEND_DST, SEND_SRC0, SEND_SRC1,
    T_DST, T_SRC0, T_SRC1, T_SRC2,
    A_DST, A_SRC0, A_SRC1, A_SRC2,
    NUM_SLOTS
} Slot;

typedef enum Part {
    IS_GRF, IS_ARF, IS_IMM, IS_HALF, TYPE, REG, SUBREG, MME, MODIFIERS, HSTRIDE, WIDTH, VSTRIDE,
    INDIRECT, ADDRESS, OFFSET, IMM, SWIZZLE, REPLICATE,
    NUM_PARTS
} Part;

/* A field's name, or part_of an operand. */
typedef enum FieldId {
#define FIELD(name, ...) F_##name,
#define PART(...)
#include "isa/gen/fields.def"
#undef FIELD
#undef PART
    FIRST_PART
} FieldId;

#define PART_OF(slot, part) (FIRST_PART + (slot) * NUM_PARTS + (part))

static const Field fields[PART_OF(NUM_SLOTS, 0)][NUM_LAYOUTS] = {
#define FIELD(name, ...) [F_##name] = COLUMNS(__VA_ARGS__),
#define PART(slot, part, ...) [PART_OF(slot, part)] = COLUMNS(__VA_ARGS__),
#include "isa/gen/fields.def"
#undef FIELD
#undef PART
};

typedef enum TypeColumn {
    TYPES_GEN7, TYPES_GEN7_IMM, TYPES_GEN11, TYPES_GEN11_IMM, TYPES_XE, TYPES_XE_IMM,
    TYPES_ALIGN16, TYPES_GEN11_TERNARY,
    NUM_TYPE_COLUMNS
} TypeColumn;

/* One more than each type's code, or 0 if it has none. In an Align1 ternary instruction, bit 3 of
 * the code is F_TERNARY_FLOAT. */
#define CODE(n) ((n) + 1)
static const uint8_t type_codes[GEN_VF + 1][NUM_TYPE_COLUMNS] = {
    [GEN_UB] = {CODE(4),  0,        CODE(4),  0,        CODE(0),  0,        0,       CODE(4)},
    [GEN_B]  = {CODE(5),  0,        CODE(5),  0,        CODE(4),  0,        0,       CODE(5)},
    [GEN_UW] = {CODE(2),  CODE(2),  CODE(2),  CODE(2),  CODE(1),  CODE(1),  0,       CODE(2)},
    [GEN_W]  = {CODE(3),  CODE(3),  CODE(3),  CODE(3),  CODE(5),  CODE(5),  0,       CODE(3)},
    [GEN_UD] = {CODE(0),  CODE(0),  CODE(0),  CODE(0),  CODE(2),  CODE(2),  CODE(2), CODE(0)},
    [GEN_D]  = {CODE(1),  CODE(1),  CODE(1),  CODE(1),  CODE(6),  CODE(6),  CODE(1), CODE(1)},
    [GEN_UQ] = {CODE(8),  CODE(8),  CODE(6),  CODE(6),  CODE(3),  CODE(3),  0,       0},
    [GEN_Q]  = {CODE(9),  CODE(9),  CODE(7),  CODE(7),  CODE(7),  CODE(7),  0,       0},
    [GEN_HF] = {CODE(10), CODE(11), CODE(8),  CODE(8),  CODE(9),  CODE(9),  CODE(4), CODE(8)},
    [GEN_F]  = {CODE(7),  CODE(7),  CODE(9),  CODE(9),  CODE(10), CODE(10), CODE(0), CODE(9)},
    [GEN_DF] = {CODE(6),  CODE(10), CODE(10), CODE(10), CODE(11), CODE(11), CODE(3), CODE(10)},
    [GEN_UV] = {0,        CODE(4),  0,        CODE(4),  0,        CODE(0),  0,       0},
    [GEN_V]  = {0,        CODE(6),  0,        CODE(5),  0,        CODE(4),  0,       0},
    [GEN_VF] = {0,        CODE(5),  0,        CODE(11), 0,        CODE(8),  0,       0},
};
#undef CODE
/* clang-format on */

FOLDED TypeColumn type_column(GenCore core, Slot slot, bool is_imm)
{
    if (slot >= A_DST)
        return TYPES_ALIGN16;
    if (slot >= T_DST)
        return core == GEN11 ? TYPES_GEN11_TERNARY : TYPES_XE;
    return (core < GEN11 ? TYPES_GEN7 : core == GEN11 ? TYPES_GEN11 : TYPES_XE) + is_imm;
}

FOLDED uint64_t field_get(const Field *field, GenBits bits)
{
    uint64_t value = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < MAX_FRAGMENTS; i++) {
        Fragment f = field->fragments[i];
        value |= ((uint64_t)(bits >> f.low) & low_mask(f.length)) << f.shift;
    }
    return value;
}

/* Drops the bits of the value that the field has no room for. */
FOLDED GenBits field_bits(const Field *field, uint64_t value)
{
    GenBits bits = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < MAX_FRAGMENTS; i++) {
        Fragment f = field->fragments[i];
        bits |= (GenBits)(value >> f.shift & low_mask(f.length)) << f.low;
    }
    return bits;
}

enum {
    OPCODE_SPLIT_SEND = 2, /* before Xe, turns the code of send or sendc into sends or sendsc */
    VSTRIDE_PER_ROW_CODE = 15,
    SWIZZLE_XYZW = 0xe4,
    SWIZZLE_XYXY = 0x44, /* a scalar double in the low half of 16 bytes */
    SWIZZLE_ZWZW = 0xee,
    PREDICATE_ANY_CODE = 2,          /* from Xe-HPC on */
    EX_DESC_REGISTER_BITS = 7 << 16, /* F_EX_DESC_DWORD lies over these */
    EX_DESC_BSO_BIT = 1 << 15,
};

/* The conditions that bfn can encode. */
static const uint8_t bfn_conditions[4] = {GEN_COND_NONE, GEN_COND_EQ, GEN_COND_GT, GEN_COND_LT};

/* Before Gen8 most jumps count 8-byte units. */
FOLDED int jump_unit(GenCore core, GenOpcode op)
{
    bool counts_bytes = op == GEN_JMPI || op == GEN_CALL || op == GEN_CALLA;
    return core >= GEN8 || (core == GEN75 && counts_bytes) ? 1 : 8;
}

/* Returns false if the instruction has no compact form. */
bool gen_compact(GenCore core, GenBits full, unsigned num_srcs, uint64_t *compact);
GenBits gen_expand(GenCore core, uint64_t compact, unsigned num_srcs);
