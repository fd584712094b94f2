/* How the builtin library is stored. Tables refer to each other by index, so that they need no
 * relocation and a compile touches only the pages of what it uses. */
#pragma once

#include "ir/library.h"

typedef struct LibFunc {
    uint32_t name;     /* in `bytes` */
    uint32_t ir_types; /* in `bytes`: those of the parameters, then those of the results */
    uint32_t first_inst, num_insts;
    uint32_t first_extra_arg, num_extra_args;
    uint16_t first_slot, num_slots;
    uint16_t first_type;    /* in `types`: the result's, then each parameter's */
    uint16_t rules;         /* RULE_ bits */
    uint16_t num_overloads; /* that start with this one */
    uint8_t arity, num_params, num_results, inlining;
} LibFunc;

typedef struct LibGlobal {
    uint32_t name, data; /* in `bytes`; data is 0 for none */
    uint32_t size, align;
    AddressSpace space;
} LibGlobal;

enum { LIB_NAME_SLOTS = 4096 };

struct IrLibrary {
    /* Open addressing by library_hash: 1 + the first function of a name, or 0. */
    const uint16_t *names;
    const LibFunc *funcs;
    const LibType *types;
    const LibGlobal *globals;
    const IrInst *insts;
    const Value *extra_args;
    const IrSlot *slots;
    const uint8_t *bytes;
    uint32_t num_globals;
};

/* FNV-1a. */
static inline uint32_t library_hash(const char *name)
{
    uint32_t hash = 2166136261;
    while (*name)
        hash = (hash ^ (uint8_t)*name++) * 16777619;
    return hash % LIB_NAME_SLOTS;
}
