/* Wave sizes and errata are those of Mesa's r600_asm.c and r600_shader.c. */
#include "isa/r600/chips.h"

#include <strings.h>

static const R600Chip chips[] = {
    {"r600", "", "AMD Radeon HD 2900 (R600)", R600, 1, 64},
    {"r630", "rv630", "AMD Radeon HD 2600 (R600)", R600, 2, 32},
    {"rs880", "rv610", "AMD Radeon HD 4200 (R600)", R600, 3, 16},
    {"rv670", "", "AMD Radeon HD 3800 (R600)", R600, 4, 64},
    {"rv710", "", "AMD Radeon HD 4300 (R700)", R700, 5, 32},
    {"rv730", "", "AMD Radeon HD 4600 (R700)", R700, 6, 32},
    {"rv770", "rv740", "AMD Radeon HD 4800 (R700)", R700, 7, 64},
    {"cedar", "palm", "AMD Radeon HD 5400 (Evergreen)", EVERGREEN, 8, 32, .has_push_erratum = true},
    {"redwood", "", "AMD Radeon HD 5600 (Evergreen)", EVERGREEN, 11, 64, .has_push_erratum = true},
    {"juniper", "", "AMD Radeon HD 5700 (Evergreen)", EVERGREEN, 10, 64},
    {"cypress", "hemlock", "AMD Radeon HD 5800 (Evergreen)", EVERGREEN, 9, 64, .has_fma = true},
    {"sumo", "sumo2", "AMD Radeon HD 6550D (Evergreen)", EVERGREEN, 12, 64,
     .has_push_erratum = true},
    {"caicos", "", "AMD Radeon HD 6400 (Evergreen)", EVERGREEN, 14, 64, .has_push_erratum = true},
    {"turks", "", "AMD Radeon HD 6600 (Evergreen)", EVERGREEN, 16, 64, .has_push_erratum = true},
    {"barts", "", "AMD Radeon HD 6800 (Evergreen)", EVERGREEN, 13, 64, .has_push_erratum = true},
    {"cayman", "aruba", "AMD Radeon HD 6900 (Cayman)", CAYMAN, 15, 64, .has_fma = true},
};

const R600Chip *r600_chip_at(size_t index)
{
    return index < COUNT_OF(chips) ? &chips[index] : NULL;
}

const R600Chip *r600_find_chip(const char *name)
{
    for (const R600Chip *chip = chips; *name && chip < chips + COUNT_OF(chips); chip++)
        if (!strcasecmp(chip->name, name) || !strcasecmp(chip->alias, name))
            return chip;
    return NULL;
}

const R600Chip *r600_chip_of_machine(unsigned elf_machine)
{
    for (const R600Chip *chip = chips; chip < chips + COUNT_OF(chips); chip++)
        if (chip->elf_machine == elf_machine)
            return chip;
    return NULL;
}
