/* A module on its way to a zebin. */
#pragma once

#include "target/gen/func.h"

typedef struct Compiler {
    Job *job;
    IrModule *module;
    const GenCaps *caps;
    const uint32_t *order;
    FuncMemory *memory;
    bool **varying;
    unsigned *pressure;
    bool *uses_floats;
    unsigned float_mode;
    FuncCode **code; /* each function's latest */
    Zebin zebin;
} Compiler;

/* A kernel's functions, callees first. */
typedef VEC(uint32_t) FuncList;

/* width.c */
bool gen_fits_registers(const Compiler *c, uint32_t index, unsigned lanes, unsigned regs);
void gen_compile_widest(Compiler *c, const FuncList *funcs, ZebinKernel *kernel);
const char *gen_explain_width(const Compiler *c, uint32_t index);

/* link.c */
void gen_link_kernel(Compiler *c, const FuncList *funcs, ZebinKernel *kernel);
void gen_add_segments(Compiler *c, const DataLayout *data);
