/* What each core can do, and the devices that have it. */
#include "isa/gen/caps.h"

#include <stdlib.h>
#include <strings.h>

/* clang-format off */
#define NARROW .reg_bytes = 32, .num_flags = 2, .min_lanes = 8, .send_lanes = 16
#define WIDE .reg_bytes = 64, .num_flags = 4, .min_lanes = 16, .send_lanes = 32, \
    .has_native_simd32 = true
#define SMALL .max_regs = 128, .local_bytes = 64 << 10, .has_dataport = true, .has_sampler = true
#define DIVIDERS .has_int_divide = true, .has_float_divide = true
#define SINCE_GEN8 .max_lanes = 32, .has_half = true, .has_a64 = true, .has_denormals = true, \
    .has_inverted_sources = true, .has_free_math_sources = true
#define SINCE_GEN9 SINCE_GEN8, .has_split_send = true, .has_lod_zero = true
#define SINCE_GEN11 SINCE_GEN9, .has_align1_ternary = true, .has_local_fence = true, \
    .goto_takes_true_lanes = true
#define SINCE_XE SINCE_GEN11, .has_swsb = true
#define SINCE_XE_HPG SINCE_XE, .max_regs = 256, .has_aligned_regions = true, .has_lsc = true, \
    .loads_own_payload = true
#define FULL_64_BITS .has_int64 = true, .has_double = true, .has_ieee_macros = true

const GenCaps gen_caps[GEN_NUM_CORES] = {
    {GEN7, NARROW, SMALL, DIVIDERS, .max_lanes = 16, .barrier_id_mask = 0x0f000000,
     .has_short_jumps = true, .has_small_scratch = true},
    {GEN75, NARROW, SMALL, DIVIDERS, .max_lanes = 16, .barrier_id_mask = 0x0f000000,
     .has_double = true},
    {GEN8, NARROW, SMALL, DIVIDERS, SINCE_GEN8, FULL_64_BITS, .barrier_id_mask = 0x0f000000,
     .has_dword_mul = true},
    {GEN9, NARROW, SMALL, DIVIDERS, SINCE_GEN9, FULL_64_BITS, .barrier_id_mask = 0x8f000000,
     .has_dword_mul = true},
    {GEN11, NARROW, SMALL, DIVIDERS, SINCE_GEN11, .barrier_id_mask = 0x7f000000},
    {XE_LP, NARROW, SMALL, SINCE_XE, .barrier_id_mask = 0x7f000000, .has_int_divide = true,
     .has_fused_eus = true, .runs_idle_blocks = true},
    {XE_HPG, NARROW, SINCE_XE_HPG, .local_bytes = 64 << 10, .has_fused_eus = true,
     .has_dataport = true, .has_sampler = true},
    {XE_HPC, WIDE, SINCE_XE_HPG, FULL_64_BITS, .local_bytes = 128 << 10, .has_dataport = true},
    {XE2, WIDE, SINCE_XE_HPG, FULL_64_BITS, .local_bytes = 128 << 10, .has_lsc_offsets = true,
     .has_sampler = true},
};

/* The Atoms restrict the regions of 64-bit operands and of products of two dwords. Code that has
 * neither is safe. */
static const GenCaps gen9_atom = {GEN9, NARROW, SMALL, DIVIDERS, SINCE_GEN9,
    .barrier_id_mask = 0x8f000000};

static const GenDevice devices[] = {
    {"ivb", "Ivy Bridge", "gen7", GEN7, 13, 0x0162,
     {{0x0152, 0x0152}, {0x0156, 0x0156}, {0x015a, 0x016a}}},
    {"hsw", "Haswell", "gen7.5", GEN75, 14, 0x0412,
     {{0x0402, 0x042e}, {0x0a02, 0x0a2e}, {0x0c02, 0x0c2e}, {0x0d02, 0x0d2e}}},
    {"bdw", "Broadwell", "gen8", GEN8, 16, 0x1616, {{0x1602, 0x163e}}},
    {"skl", "Skylake", "gen9", GEN9, 18, 0x1912, {{0x1902, 0x193d}}},
    {"kbl", "Kaby Lake", "aml", GEN9, 19, 0x5912, {{0x5902, 0x593b}, {0x87c0, 0x87c0}}},
    {"cfl", "Coffee Lake", "whl cml", GEN9, 20, 0x3e92,
     {{0x3e90, 0x3ea9}, {0x9b21, 0x9bf6}, {0x87ca, 0x87ca}}},
    {"apl", "Apollo Lake", "bxt", GEN9, 22, 0x5a84,
     {{0x0a84, 0x0a84}, {0x1a84, 0x1a85}, {0x5a84, 0x5a85}}, .is_atom = true},
    {"glk", "Gemini Lake", "", GEN9, 23, 0x3185, {{0x3184, 0x3185}}, .is_atom = true},
    {"icllp", "Ice Lake", "icl gen11", GEN11, 26, 0x8a52, {{0x8a50, 0x8a71}}},
    {"lkf", "Lakefield", "", GEN11, 27, 0x9840, {{0x9840, 0x9840}}},
    {"ehl", "Elkhart Lake", "jsl", GEN11, 28, 0x4571, {{0x4500, 0x4571}, {0x4e51, 0x4e71}}},
    {"tgllp", "Tiger Lake", "tgl gen12lp xe-lp", XE_LP, 29, 0x9a49, {{0x9a40, 0x9af8}}},
    {"rkl", "Rocket Lake", "", XE_LP, 30, 0x4c8a, {{0x4c80, 0x4c9a}}},
    {"adl-s", "Alder Lake S", "adls rpl-s", XE_LP, 31, 0x4680,
     {{0x4680, 0x4693}, {0xa780, 0xa78b}}},
    {"adl-p", "Alder Lake P", "adlp rpl-p", XE_LP, 32, 0x46a6,
     {{0x4626, 0x462a}, {0x46a0, 0x46c3}, {0xa720, 0xa721}, {0xa7a0, 0xa7ad}}},
    {"adl-n", "Alder Lake N", "adln", XE_LP, 33, 0x46d0, {{0x46d0, 0x46d4}}},
    {"dg1", "Iris Xe MAX", "", XE_LP, 1210, 0x4905, {{0x4905, 0x4909}}},
    {"dg2", "Alchemist", "dg2-g10 dg2-g11 dg2-g12 acm-g10 acm-g11 acm-g12 ats-m150 ats-m75 xe-hpg",
     XE_HPG, 1270, 0x56a0, {{0x5690, 0x56c2}, {0x4f80, 0x4f88}}},
    {"pvc", "Ponte Vecchio", "pvc-sdv pvc-vg xe-hpc", XE_HPC, 1271, 0x0bd5,
     {{0x0bd0, 0x0bdb}, {0x0b69, 0x0b6e}}},
    {"bmg", "Battlemage", "bmg-g21 bmg-g31 xe2 xe2-hpg", XE2, 1274, 0xe20b, {{0xe202, 0xe223}}},
    {"lnl", "Lunar Lake", "lnl-m xe2-lpg", XE2, 1275, 0x64a0, {{0x6420, 0x6420}, {0x64a0, 0x64b0}}},
};
/* clang-format on */

const GenCaps *gen_caps_to_compile(const GenDevice *device)
{
    return device->is_atom ? &gen9_atom : &gen_caps[device->core];
}

const GenDevice *gen_device_at(unsigned index)
{
    return index < COUNT_OF(devices) ? &devices[index] : NULL;
}

static bool has_pci_id(const GenDevice *device, const char *text)
{
    if (strncasecmp(text, "0x", 2))
        return false;
    char *end;
    unsigned long id = strtoul(text, &end, 16);
    for (unsigned i = 0; id && !*end && i < COUNT_OF(device->pci_ranges); i++)
        if (id >= device->pci_ranges[i][0] && id <= device->pci_ranges[i][1])
            return true;
    return false;
}

const GenDevice *gen_find_device(const char *name)
{
    for (const GenDevice *device = devices; device < devices + COUNT_OF(devices); device++)
        if (has_word(device->name, name) || has_word(device->aliases, name) ||
            has_pci_id(device, name))
            return device;
    return NULL;
}

const GenDevice *gen_device_of_family(uint32_t product_family)
{
    for (const GenDevice *device = devices; device < devices + COUNT_OF(devices); device++)
        if (device->product_family == product_family)
            return device;
    return NULL;
}
