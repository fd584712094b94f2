/* Which virtual register holds each part of a register file, and where there is room. */
#pragma once

#include "regalloc/regalloc.h"

enum { NO_PLACE = UINT32_MAX, BANK_MAX_UNITS = 16 };

typedef struct Bank {
    const RegFile *file;
    unsigned reg_shift, unit_shift;
    RegSet usable, free, shared, touched; /* shared: holds values smaller than itself */
    uint16_t busy_units[MACH_MAX_REGS];
    Vreg *owners; /* by unit; set at a value's first unit in each register that it touches */
} Bank;

void bank_init(Bank *bank, Arena *arena, const RegFile *file);
void bank_take(Bank *bank, uint32_t place, uint32_t size, Vreg owner);
void bank_release(Bank *bank, uint32_t place, uint32_t size);
/* `avoid` counts as taken. */
bool bank_fits(const Bank *bank, uint32_t place, uint32_t size, const RegSet *avoid);
uint32_t bank_find(const Bank *bank, uint32_t size, uint32_t align, const RegSet *avoid,
                   bool from_top);
/* Lists the values that touch a register, and returns how many. */
unsigned bank_owners(const Bank *bank, unsigned reg, Vreg owners[BANK_MAX_UNITS]);

static inline unsigned bank_reg(const Bank *bank, uint32_t place)
{
    return place >> bank->reg_shift;
}

static inline void bank_mark(const Bank *bank, RegSet *set, uint32_t place, uint32_t size,
                             bool value)
{
    for (unsigned reg = bank_reg(bank, place); reg <= bank_reg(bank, place + size - 1); reg++)
        (value ? bitset_set : bitset_clear)(set->words, reg);
}

static inline RegSet regset_union(RegSet a, const RegSet *b)
{
    for (size_t i = 0; i < COUNT_OF(a.words); i++)
        a.words[i] |= b->words[i];
    return a;
}
