#include "regalloc/bank.h"

void bank_init(Bank *bank, Arena *arena, const RegFile *file)
{
    *bank = (Bank){.file = file,
                   .reg_shift = log2_u64(file->reg_bytes),
                   .unit_shift = log2_u64(file->unit_bytes)};
    bank->owners = NEW_ARRAY(arena, Vreg, file->num_regs * file->reg_bytes / file->unit_bytes);
    for (unsigned i = 0; i * 64 < file->num_regs; i++)
        bank->usable.words[i] = low_mask(file->num_regs - i * 64) & ~file->reserved.words[i];
    bank->free = bank->usable;
}

static uint16_t unit_mask(const Bank *bank, uint32_t place, uint32_t size)
{
    uint32_t reg_bytes = bank->file->reg_bytes;
    return (uint16_t)(low_mask(MIN(size, reg_bytes) >> bank->unit_shift)
                      << ((place & (reg_bytes - 1)) >> bank->unit_shift));
}

void bank_take(Bank *bank, uint32_t place, uint32_t size, Vreg owner)
{
    uint16_t units = unit_mask(bank, place, size);
    for (uint32_t at = place; at < place + size; at += bank->file->reg_bytes) {
        unsigned reg = bank_reg(bank, at);
        bank->busy_units[reg] |= units;
        bank->owners[at >> bank->unit_shift] = owner;
        bitset_clear(bank->free.words, reg);
        bitset_set(bank->touched.words, reg);
        if (size < bank->file->reg_bytes)
            bitset_set(bank->shared.words, reg);
    }
}

void bank_release(Bank *bank, uint32_t place, uint32_t size)
{
    uint16_t units = unit_mask(bank, place, size);
    for (uint32_t at = place; at < place + size; at += bank->file->reg_bytes) {
        unsigned reg = bank_reg(bank, at);
        bank->busy_units[reg] &= (uint16_t)~units;
        bank->owners[at >> bank->unit_shift] = 0;
        if (!bank->busy_units[reg] && bitset_test(bank->usable.words, reg)) {
            bitset_set(bank->free.words, reg);
            bitset_clear(bank->shared.words, reg);
        }
    }
}

bool bank_fits(const Bank *bank, uint32_t place, uint32_t size, const RegSet *avoid)
{
    if ((uint64_t)place + size > (uint32_t)bank->file->num_regs << bank->reg_shift)
        return false;
    uint16_t units = unit_mask(bank, place, size);
    for (unsigned reg = bank_reg(bank, place); reg <= bank_reg(bank, place + size - 1); reg++)
        if ((bank->busy_units[reg] & units) || !bitset_test(bank->usable.words, reg) ||
            bitset_test(avoid->words, reg))
            return false;
    return true;
}

static uint32_t find_in_shared(const Bank *bank, uint32_t size, uint32_t align, const RegSet *avoid)
{
    uint16_t full = unit_mask(bank, 0, bank->file->reg_bytes);
    for (size_t word = COUNT_OF(avoid->words); word--;) {
        for (uint64_t regs = bank->shared.words[word] & ~avoid->words[word]; regs;
             regs ^= UINT64_C(1) << log2_u64(regs)) {
            unsigned reg = (unsigned)word * 64 + log2_u64(regs);
            for (uint32_t at = 0; bank->busy_units[reg] != full && at < bank->file->reg_bytes;
                 at += align)
                if (!(bank->busy_units[reg] & unit_mask(bank, at, size)))
                    return (reg << bank->reg_shift) + at;
        }
    }
    return NO_PLACE;
}

uint32_t bank_find(const Bank *bank, uint32_t size, uint32_t align, const RegSet *avoid,
                   bool from_top)
{
    if (size < bank->file->reg_bytes) {
        uint32_t place = find_in_shared(bank, size, align, avoid);
        if (place != NO_PLACE)
            return place;
    }
    uint64_t aligned = UINT64_MAX / low_mask(MAX(align >> bank->reg_shift, 1));
    for (size_t i = 0; i < COUNT_OF(avoid->words); i++) {
        size_t word = from_top ? COUNT_OF(avoid->words) - 1 - i : i;
        for (uint64_t regs = bank->free.words[word] & ~avoid->words[word] & aligned; regs;) {
            unsigned bit = from_top ? log2_u64(regs) : (unsigned)__builtin_ctzll(regs);
            uint32_t place = ((uint32_t)word * 64 + bit) << bank->reg_shift;
            if (bank_fits(bank, place, size, avoid))
                return place;
            regs ^= UINT64_C(1) << bit;
        }
    }
    return NO_PLACE;
}

unsigned bank_owners(const Bank *bank, unsigned reg, Vreg owners[BANK_MAX_UNITS])
{
    const Vreg *units = bank->owners + (reg << bank->reg_shift >> bank->unit_shift);
    unsigned count = 0;
    unsigned num_units =
        bitset_test(bank->shared.words, reg) ? 1u << (bank->reg_shift - bank->unit_shift) : 1;
    for (unsigned unit = 0; unit < num_units; unit++)
        if (units[unit])
            owners[count++] = units[unit];
    return count;
}
