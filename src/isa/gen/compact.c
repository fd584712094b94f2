/* The 8-byte form of instructions. Some fields are copied, and groups of others are replaced by an
 * index into a table that the hardware holds. Each format is described once, by a function that
 * moves its fields in whichever direction the Packer says; it is instantiated for both. */
#include "isa/gen/compact_tables.h"
#include "isa/gen/fields.h"

typedef struct Packer {
    bool expands;
    GenBits full;
    uint64_t compact;
    GenBits moved;   /* the bits of the full form that are accounted for */
    GenBits ignored; /* those that this instruction does not use, so any table entry will do */
    bool failed;
} Packer;

#define BITS(...) (&(const Field)FRAGMENTS(__VA_ARGS__))
#define MASK(...) field_bits(BITS(__VA_ARGS__), UINT64_MAX)

/* Moves a value between a field of the compact form and a field of the full one. */
FOLDED void copy(Packer *p, const Field *compact, const Field *full)
{
    if (p->expands)
        p->full |= field_bits(full, field_get(compact, p->compact));
    else
        p->compact |= (uint64_t)field_bits(compact, field_get(full, p->full));
    p->moved |= field_bits(full, UINT64_MAX);
}

typedef uint32_t Words __attribute__((vector_size(16), aligned(4)));

/* The index of an entry that equals the key where `care` is set, or -1. Like Intel's assembler, it
 * prefers one with zeroes elsewhere. */
static int search_narrow(const uint32_t *table, unsigned count, uint32_t key, uint32_t care)
{
    Words matches = {0}, bit = {1, 2, 4, 8};
    for (const Words *four = (const Words *)table; four < (const Words *)(table + count);
         four += 2, bit <<= 8)
        matches |= (((four[0] & care) == key) & bit) | (((four[1] & care) == key) & bit << 4);
    uint32_t found = matches[0] | matches[1] | matches[2] | matches[3];
    for (uint32_t rest = found; rest; rest &= rest - 1)
        if (table[__builtin_ctz(rest)] == key)
            return __builtin_ctz(rest);
    return __builtin_ffs((int)found) - 1;
}

static int search_wide(const uint64_t *table, unsigned count, uint64_t key)
{
    for (unsigned i = 0; i < count; i++)
        if (table[i] == key)
            return (int)i;
    return -1;
}

FOLDED void look_up(Packer *p, const Field *index, const Field *full, const void *table,
                    unsigned count, bool is_wide)
{
    p->moved |= field_bits(full, UINT64_MAX);
    if (p->expands) {
        uint64_t i = field_get(index, p->compact);
        uint64_t entry = is_wide ? ((const uint64_t *)table)[i] : ((const uint32_t *)table)[i];
        p->full |= field_bits(full, entry) & ~p->ignored;
    } else if (!p->failed) {
        uint64_t care = field_get(full, ~p->ignored), key = field_get(full, p->full) & care;
        int found = is_wide ? search_wide(table, count, key)
                            : search_narrow(table, count, (uint32_t)key, (uint32_t)care);
        p->failed = found < 0;
        p->compact |= (uint64_t)field_bits(index, (unsigned)found);
    }
}

#define LOOK_UP(p, index, full, table) \
    look_up(p, index, full, table, COUNT_OF(*(table)), sizeof(*(table))[0] == 8)

/* Whether the last source is an immediate, which takes the top 32 bits. When expanding, the types
 * have been looked up already. */
FOLDED bool claim_imm(Packer *p, Layout layout, unsigned num_srcs)
{
    bool has_imm = num_srcs == 1 ? field_get(&fields[PART_OF(SRC0, IS_IMM)][layout], p->full)
                                 : field_get(&fields[PART_OF(SRC1, IS_IMM)][layout], p->full);
    if (has_imm)
        p->ignored |= MASK(AT(127, 96));
    return has_imm;
}

/* Before Xe an immediate keeps 13 bits, and is sign-extended whatever its type. */
FOLDED void move_old_imm(Packer *p)
{
    const Field *field = BITS(AT(63, 56), UP(39, 35, 8));
    uint32_t imm = (uint32_t)(p->full >> 96);
    if (p->expands) {
        p->full |= (GenBits)(uint32_t)sign_extend(field_get(field, p->compact), 13) << 96;
    } else {
        p->compact |= (uint64_t)field_bits(field, imm);
        p->failed |= (uint32_t)sign_extend(imm, 13) != imm;
    }
}

FOLDED void move_old_basic(Packer *p, GenCore core, unsigned num_srcs)
{
    const Field *types = BITS(AT(17, 13)), *control = BITS(AT(12, 8));
    if (num_srcs == 1)
        p->ignored = core < GEN8 ? MASK(AT(127, 96)) : MASK(AT(127, 96), UP(94, 89, 32));
    if (core < GEN8) {
        if (num_srcs == 1 && field_get(&fields[PART_OF(SRC0, IS_IMM)][LAYOUT_GEN7], p->full))
            p->ignored |= MASK(AT(46, 44));
        LOOK_UP(p, control, BITS(AT(23, 8), UP(31, 31, 16), UP(90, 89, 17)), &gen7_control);
        LOOK_UP(p, types, BITS(AT(46, 32), UP(63, 61, 15)), &gen7_types);
    } else {
        LOOK_UP(p, control,
                BITS(BIT(8), UP(34, 34, 1), UP(10, 9, 2), UP(23, 12, 4), UP(31, 31, 16),
                     UP(33, 32, 17)),
                &gen7_control);
        LOOK_UP(p, types, BITS(AT(46, 35), UP(94, 89, 12), UP(63, 61, 18)),
                core == GEN11 ? &gen11_types : &gen8_types);
    }
    if (core < GEN8 ? claim_imm(p, LAYOUT_GEN7, num_srcs) : claim_imm(p, LAYOUT_GEN8, num_srcs)) {
        move_old_imm(p);
        if (num_srcs == 1)
            p->ignored |= MASK(AT(88, 64));
    } else {
        copy(p, BITS(AT(63, 56)), BITS(AT(108, 101)));
        LOOK_UP(p, BITS(AT(39, 35)), BITS(AT(120, 109)), &gen7_source);
    }
    LOOK_UP(p, BITS(AT(22, 18)), BITS(AT(52, 48), UP(68, 64, 5), UP(100, 96, 10)), &gen7_subregs);
    LOOK_UP(p, BITS(AT(34, 30)), BITS(AT(88, 77)), &gen7_source);
    copy(p, BITS(BIT(7), UP(23, 23, 1), UP(27, 24, 2)),
         BITS(BIT(30), UP(28, 28, 1), UP(27, 24, 2)));
    copy(p, BITS(AT(47, 40), UP(55, 48, 8)), BITS(AT(60, 53), UP(76, 69, 8)));
}

FOLDED void move_align16_ternary(Packer *p)
{
    copy(p, BITS(AT(31, 30), UP(18, 12, 2)), BITS(AT(31, 30), UP(62, 56, 2)));
    copy(p, BITS(BIT(28), UP(33, 32, 1)), BITS(BIT(64), UP(85, 85, 1), UP(106, 106, 2)));
    copy(p, BITS(AT(42, 34)), BITS(AT(75, 73), UP(96, 94, 3), UP(117, 115, 6)));
    copy(p, BITS(AT(63, 43)), BITS(AT(82, 76), UP(103, 97, 7), UP(124, 118, 14)));
    LOOK_UP(p, BITS(AT(9, 8)), BITS(AT(28, 8), UP(36, 32, 21)), &gen8_ternary_control);
    LOOK_UP(p, BITS(AT(11, 10)), BITS(AT(55, 37), UP(72, 65, 19), UP(93, 86, 27), UP(114, 107, 35)),
            &gen8_ternary_sources);
}

/* From Xe on an immediate keeps 12 bits: the high ones of a float, the low ones of an integer. */
FOLDED uint32_t widen_xe_imm(uint32_t bits, GenType type)
{
    switch (type) {
    case GEN_F: return bits << 20;
    case GEN_HF: return (bits << 4) * 0x10001;
    case GEN_D: return (uint32_t)sign_extend(bits, 12);
    case GEN_W: return (uint16_t)sign_extend(bits, 12) * 0x10001u;
    case GEN_UW: return bits * 0x10001;
    default: return bits;
    }
}

FOLDED void move_xe_imm(Packer *p, unsigned num_srcs)
{
    GenType type = (GenType)(p->full >> (num_srcs == 1 ? 40 : 88) & 15);
    uint32_t imm = (uint32_t)(p->full >> 96);
    if (p->expands) {
        p->full = (p->full & ~MASK(AT(127, 96))) |
                  (GenBits)widen_xe_imm((uint32_t)(p->compact >> 52), type) << 96;
    } else {
        uint32_t bits = (type == GEN_F ? imm >> 20 : type == GEN_HF ? imm >> 4 : imm) & 0xfff;
        p->compact |= (uint64_t)bits << 52;
        p->failed |= widen_xe_imm(bits, type) != imm;
    }
}

FOLDED void move_xe_basic(Packer *p, GenCore core, unsigned num_srcs)
{
    const Field *types =
        BITS(AT(43, 35), UP(50, 46, 9), UP(66, 66, 14), UP(91, 88, 15), UP(98, 98, 19));
    bool is_hpc = core >= XE_HPC;
    if (num_srcs == 1)
        p->ignored = MASK(AT(127, 96), UP(91, 88, 32), UP(47, 47, 36));
    if (!p->expands)
        claim_imm(p, LAYOUT_XE, num_srcs);
    if (is_hpc)
        LOOK_UP(p, BITS(AT(28, 26), UP(31, 30, 3)), types, core == XE2 ? &xe2_types : &hpc_types);
    else
        LOOK_UP(p, BITS(AT(34, 30)), types, &xe_types);

    if (claim_imm(p, LAYOUT_XE, num_srcs)) {
        move_xe_imm(p, num_srcs);
        if (num_srcs == 1)
            p->ignored |= MASK(AT(45, 44));
    } else {
        copy(p, BITS(AT(63, 56)), BITS(AT(111, 104)));
        if (is_hpc)
            LOOK_UP(p, BITS(AT(55, 52)),
                    BITS(AT(97, 96), UP(103, 99, 2), UP(118, 112, 7), UP(121, 120, 14)),
                    core == XE2 ? &xe2_src1 : &hpc_src1);
        else
            LOOK_UP(p, BITS(AT(55, 52)), BITS(AT(97, 96), UP(121, 112, 2)),
                    core == XE_LP ? &xe_src1 : &hpg_src1);
    }

    if (is_hpc) {
        LOOK_UP(p, BITS(AT(22, 18)),
                BITS(AT(28, 18), UP(32, 31, 11), UP(34, 34, 13), UP(95, 92, 14)),
                core == XE2 ? &xe2_control : &hpc_control);
        LOOK_UP(p, BITS(AT(51, 48)), BITS(BIT(33), UP(55, 51, 1), UP(71, 67, 6), UP(87, 87, 11)),
                core == XE2 ? &xe2_subregs : &hpc_subregs);
        LOOK_UP(p, BITS(AT(25, 23)), BITS(AT(45, 44), UP(65, 64, 2), UP(86, 80, 4)),
                core == XE2 ? &xe2_src0 : &hpc_src0);
    } else {
        LOOK_UP(p, BITS(AT(28, 24)), BITS(AT(28, 16), UP(34, 31, 13), UP(95, 92, 17)), &xe_control);
        LOOK_UP(p, BITS(AT(39, 35)), BITS(AT(55, 51), UP(71, 67, 5), UP(103, 99, 10)), &xe_subregs);
        LOOK_UP(p, BITS(AT(51, 48)), BITS(AT(45, 44), UP(65, 64, 2), UP(87, 80, 4)),
                core == XE_LP ? &xe_src0 : &hpg_src0);
    }
}

FOLDED void move_xe_ternary(Packer *p, GenCore core)
{
    const Field *subregs = BITS(AT(55, 51), UP(71, 67, 5), UP(103, 99, 10), UP(119, 115, 15));
    const Field *sources = BITS(BIT(35), UP(47, 43, 1), UP(66, 64, 6), UP(87, 83, 9),
                                UP(91, 91, 14), UP(98, 96, 15), UP(114, 112, 18));
    copy(p, BITS(AT(63, 48)), BITS(AT(127, 120), UP(111, 104, 8)));
    if (core >= XE_HPC) {
        LOOK_UP(p, BITS(AT(25, 22)), sources,
                core == XE2 ? &xe2_ternary_sources : &hpc_ternary_sources);
        LOOK_UP(p, BITS(AT(28, 26), UP(31, 30, 3)), subregs,
                core == XE2 ? &xe2_ternary_subregs : &hpc_ternary_subregs);
        LOOK_UP(p, BITS(AT(21, 18)),
                BITS(AT(28, 18), UP(32, 31, 11), UP(34, 34, 13), UP(42, 36, 14), UP(50, 48, 21),
                     UP(82, 80, 24), UP(90, 88, 27), UP(95, 92, 30)),
                core == XE2 ? &xe2_ternary_control : &hpc_ternary_control);
    } else {
        LOOK_UP(p, BITS(AT(34, 30)), sources,
                core == XE_LP ? &xe_ternary_sources : &hpg_ternary_sources);
        LOOK_UP(p, BITS(AT(39, 35)), subregs, &xe_ternary_subregs);
        LOOK_UP(p, BITS(AT(28, 24)),
                BITS(AT(28, 16), UP(34, 31, 13), UP(42, 36, 17), UP(50, 48, 24), UP(82, 80, 27),
                     UP(90, 88, 30), UP(95, 92, 33)),
                core == XE_LP ? &xe_ternary_control : &hpg_ternary_control);
    }
}

FOLDED void move(Packer *p, GenCore core, unsigned num_srcs)
{
    copy(p, BITS(AT(6, 0)), BITS(AT(6, 0)));
    if (core >= XE_LP) {
        copy(p, BITS(BIT(7), UP(47, 40, 1)), BITS(BIT(30), UP(79, 72, 1)));
        if (core >= XE_HPC)
            copy(p, BITS(AT(17, 8), UP(39, 32, 10)), BITS(AT(17, 8), UP(63, 56, 10)));
        else
            copy(p, BITS(AT(23, 8)), BITS(AT(15, 8), UP(63, 56, 8)));
        num_srcs == 3 ? move_xe_ternary(p, core) : move_xe_basic(p, core, num_srcs);
    } else if (num_srcs < 3) {
        move_old_basic(p, core, num_srcs);
    } else if (core == GEN8 || core == GEN9) {
        move_align16_ternary(p);
    } else {
        p->failed = true;
    }
}

bool gen_compact(GenCore core, GenBits full, unsigned num_srcs, uint64_t *compact)
{
    Packer p = {.full = full, .compact = (uint64_t)field_bits(&fields[F_COMPACTED][0], 1)};
    move(&p, core, num_srcs);
    *compact = p.compact;
    return !p.failed && !(full & ~(p.moved | p.ignored));
}

GenBits gen_expand(GenCore core, uint64_t compact, unsigned num_srcs)
{
    Packer p = {.expands = true, .compact = compact};
    move(&p, core, num_srcs);
    return p.failed ? 0 : p.full;
}
