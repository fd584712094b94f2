/* The TeraScale chips, under LLVM's names, and how they differ. */
#pragma once

#include "base/bits.h"

typedef enum R600Generation { R600, R700, EVERGREEN, CAYMAN, R600_NUM_GENERATIONS } R600Generation;

typedef struct R600Chip {
    char name[8], alias[8], title[40];
    uint8_t generation;
    uint8_t elf_machine; /* in e_flags */
    uint8_t lanes;       /* of a wave */
    bool has_fma;
    bool has_push_erratum; /* ALU_PUSH_BEFORE fails at the edge of a stack entry */
} R600Chip;

enum {
    R600_MAX_LANES = 64,
    R600_MAX_GROUP_SIZE = 256,
    R600_NUM_GPRS = 128,
    R600_USABLE_GPRS = 124, /* the rest are a clause's temporaries */
    R600_MAX_CLAUSE_SLOTS = 128,
    R600_MAX_STACK_ENTRIES = 255,
};

/* These return NULL if there is none. */
const R600Chip *r600_chip_at(size_t index);
const R600Chip *r600_find_chip(const char *name);
const R600Chip *r600_chip_of_machine(unsigned elf_machine);

static inline bool r600_has_trans_slot(const R600Chip *chip)
{
    return chip->generation != CAYMAN;
}

/* RATs, general local memory, barriers and atomics. */
static inline bool r600_has_compute(const R600Chip *chip)
{
    return chip->generation >= EVERGREEN;
}

static inline unsigned r600_max_clause_fetches(const R600Chip *chip)
{
    return chip->generation == R600 ? 8 : 16;
}

static inline uint32_t r600_local_bytes(const R600Chip *chip)
{
    return chip->generation == CAYMAN ? 8160 * 4 : r600_has_compute(chip) ? 8192 * 4 : 0;
}
