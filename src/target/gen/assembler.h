/* What the parts of the assembler share. */
#pragma once

#include "isa/gen/messages.h"
#include "target/gen/branches.h"
#include "target/gen/scoreboard.h"

typedef struct Branch {
    uint32_t offset;
    const Step *step;
    GenInst inst;
} Branch;

typedef struct Assembler {
    GenFunc *f;
    const GenCaps *caps;
    FuncCode *code;
    Scoreboard *scoreboard; /* NULL where the hardware has its own */
    VEC(uint8_t) bytes;
    uint32_t *label_offsets;
    VEC(Branch) branches;
} Assembler;

/* Legalises and encodes. */
void asm_emit(Assembler *a, const GenInst *inst);
void asm_align(Assembler *a, unsigned alignment);
GenOperand asm_register(const Assembler *a, unsigned file, uint32_t place, GenType type,
                        unsigned stride, bool is_dst);
GenInst asm_whole_move(const Assembler *a, unsigned to_file, uint32_t to, unsigned from_file,
                       uint32_t from, unsigned size);

/* thread_memory.c: the messages that move whole registers */
void asm_prologue(Assembler *a);
void asm_spill(Assembler *a, GenAccess access, uint32_t place, uint32_t offset, unsigned size);
