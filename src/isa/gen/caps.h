/* Intel's GPU cores and the devices built on them. Code outside isa/gen tests the capabilities,
 * never the core. */
#pragma once

#include "base/bits.h"

typedef enum GenCore {
    GEN7,   /* Ivy Bridge */
    GEN75,  /* Haswell */
    GEN8,   /* Broadwell */
    GEN9,   /* Skylake */
    GEN11,  /* Ice Lake */
    XE_LP,  /* Tiger Lake */
    XE_HPG, /* Alchemist */
    XE_HPC, /* Ponte Vecchio */
    XE2,    /* Battlemage */
    GEN_NUM_CORES
} GenCore;

typedef struct GenCaps {
    GenCore core;
    uint8_t reg_bytes;    /* 32 or 64 */
    uint8_t num_flags;    /* 32-bit flag registers */
    uint8_t min_lanes;    /* the narrowest kernel */
    uint8_t max_lanes;    /* the widest that can branch */
    uint8_t send_lanes;   /* the most lanes in one memory message */
    uint16_t max_regs;    /* 256 where a kernel may ask for the large register file; else 128 */
    uint32_t local_bytes; /* the most local memory that a work-group may have */

    uint32_t barrier_id_mask; /* in r0.2; 0 where a barrier's header counts the threads instead */

    bool has_inverted_sources;  /* `negate` inverts a source of a logic operation */
    bool has_denormals;         /* of :f, and cr0's switches for them */
    bool has_free_math_sources; /* immediates, and modifiers, which iga64 drops on Gen7.5 */
    bool has_int64;             /* :q and :uq */
    bool has_double;            /* :df */
    bool has_half;              /* :hf */
    bool has_dword_mul;         /* mul of two :d sources; otherwise src1 is a word */
    bool has_int_divide;        /* math.iqot and math.irem */
    bool has_float_divide;      /* math.fdiv and math.pow */
    bool has_ieee_macros;       /* madm, math.invm and math.rsqtm */
    bool has_align1_ternary;    /* three-source instructions take strides, words and immediates */
    bool has_aligned_regions;   /* see "What splitting cannot cure" in split.h */
    bool has_native_simd32;     /* 32 lanes of dwords fit one instruction */
    bool has_swsb;              /* software tracks dependencies: GenInst.swsb */
    bool has_fused_eus;         /* pairs of threads share an instruction pointer */
    bool runs_idle_blocks;  /* and one with no lanes may still run unmasked code: IGC's NoMask WA */
    bool has_short_jumps;   /* jmpi reaches 256 KiB, as Beignet has it */
    bool has_small_scratch; /* up to 12 KiB for a thread; otherwise a power of two up to 2 MiB */
    bool goto_takes_true_lanes; /* otherwise a forward goto takes those that fail its predicate */

    bool has_a64;        /* messages with 64-bit addresses */
    bool has_split_send; /* a message may have a second payload in src[1] */
    bool has_lsc;        /* GEN_MSG_LSC and its kin */
    bool has_lsc_offsets;
    bool has_dataport; /* the older memory messages */
    bool has_sampler;
    bool has_lod_zero; /* GEN_SAMPLE_LZ and GEN_SAMPLE_LD_LZ, and typed messages without a header */
    bool has_local_fence;   /* local memory needs a fence of its own */
    bool loads_own_payload; /* a prologue loads the local ids and the arguments */
} GenCaps;

extern const GenCaps gen_caps[GEN_NUM_CORES];

/* A product family. Intel's driver loads a binary only on the family that it names. */
typedef struct GenDevice {
    char name[8];
    char title[24];
    char aliases[80]; /* separated by spaces */
    GenCore core;
    uint16_t product_family; /* as a zebin's note gives it */
    uint16_t pci_id;         /* of a typical part */
    uint16_t pci_ranges[4][2];
    bool is_atom;
} GenDevice;

/* Those of its core, less any that the device has only in part. */
const GenCaps *gen_caps_to_compile(const GenDevice *device);

/* The devices in order of age; NULL past the last. The first of each core is its usual one. */
const GenDevice *gen_device_at(unsigned index);
/* By name, by alias or by PCI id ("0x1912"), in either case; or NULL. */
const GenDevice *gen_find_device(const char *name);
const GenDevice *gen_device_of_family(uint32_t product_family);
