/* Builds the tables of ir/library_tables.h, in memory and as C. */
#pragma once

#include <stdio.h>

#include "ir/library_tables.h"

/* A function of the library. Those that are exported come first, sorted by name. */
typedef struct Entry {
    const char *name;
    bool is_exported;
    unsigned rules, arity;
    LibType types[1 + MAX_LIB_PARAMS]; /* the result's, then each parameter's */
    uint32_t file, position;           /* where it is defined; position counts exported functions */
    IrModule *module;
    IrFunc *fn; /* has no CALL; NULL until it is compiled */
} Entry;

typedef struct Tables {
    Job *job;
    uint16_t names[LIB_NAME_SLOTS];
    VEC(LibFunc) funcs;
    VEC(LibType) types;
    VEC(LibGlobal) globals;
    VEC(IrInst) insts;
    VEC(Value) extra_args;
    VEC(IrSlot) slots;
    Buffer bytes;
    IrLibrary library; /* a view of the above */
} Tables;

Tables *tables_build(Job *job, const Entry *entries, uint32_t count);

/* Writes a C file that defines builtin_library. */
void tables_write(const Tables *tables, FILE *out);
