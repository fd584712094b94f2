/* The rows of fields.def, which the encoder packs and the assembler knows by name. */
#pragma once

#include "isa/r600/inst.h"

typedef struct R600Place {
    uint8_t first, width, shift;
} R600Place;

typedef struct R600Field {
    uint16_t formats;
    uint8_t offset, size; /* of the member */
    char name[24];
    uint32_t greatest; /* that the member holds */
    R600Place places[R600_NUM_GENERATIONS];
} R600Field;

/* Each ends with a row of zeroes. */
extern const R600Field r600_cf_fields[], r600_alu_fields[], r600_fetch_fields[];

static inline uint32_t r600_get_field(const void *inst, const R600Field *field)
{
    const void *at = (const char *)inst + field->offset;
    return field->size == 1   ? *(const uint8_t *)at
           : field->size == 2 ? *(const uint16_t *)at
                              : *(const uint32_t *)at;
}

static inline void r600_set_field(void *inst, const R600Field *field, uint64_t value)
{
    memcpy((char *)inst + field->offset, &value, field->size);
}
