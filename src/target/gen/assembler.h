/* What the parts of the assembler share. */
#pragma once

#include "isa/gen/messages.h"
#include "target/gen/branches.h"
#include "target/gen/scoreboard.h"

typedef struct Branch {
    uint32_t offset;
    uint32_t jip_label, uip_label;
    GenInst inst;
} Branch;

typedef struct SoftGoto SoftGoto;

typedef struct Assembler {
    GenFunc *f;
    const GenCaps *caps;
    FuncCode *code;
    Scoreboard *scoreboard; /* NULL where the hardware has its own */
    SoftGoto *soft_goto;    /* NULL where the hardware has goto */
    bool has_far_jumps;
    VEC(uint8_t) bytes;
    uint32_t *label_offsets;
    VEC(Branch) branches;
} Assembler;

/* Legalises and encodes. */
void asm_emit(Assembler *a, const GenInst *inst);
/* Takes a legal instruction, and returns where it went. */
uint32_t asm_encode(Assembler *a, GenInst *inst, bool may_compact);
/* Its targets are filled in at the end. A JIP of NO_LABEL is the next instruction. */
void asm_branch(Assembler *a, GenInst *inst, uint32_t jip_label, uint32_t uip_label);
/* An instruction that is changed once the code is linked. */
void asm_fixup(Assembler *a, const Template *t, const GenInst *inst);
void asm_align(Assembler *a, unsigned alignment);
void asm_apply_condition(GenInst *inst, Condition condition);
GenOperand asm_register(const Assembler *a, unsigned file, uint32_t place, GenType type,
                        unsigned stride, bool is_dst);
GenInst asm_whole_move(const Assembler *a, unsigned to_file, uint32_t to, unsigned from_file,
                       uint32_t from, unsigned size);

static inline GenInst asm_scalar(GenOpcode op, GenOperand to, GenOperand x, GenOperand y)
{
    return (GenInst){.op = (uint8_t)op,
                     .exec_size = 1,
                     .no_mask = true,
                     .dst = gen_dst(to.file, to.reg, to.subreg, to.type, 1),
                     .src = {x, y}};
}

/* soft_goto.c: control flow where the hardware has no goto */
void soft_goto_begin(Assembler *a, Steps steps);
void soft_goto_flow(Assembler *a, const Step *step); /* any but a STEP_INST */
void soft_goto_mask(Assembler *a);                   /* comes before each STEP_INST */
void soft_goto_call(Assembler *a, const Template *t, const GenInst *call);
void soft_goto_return(Assembler *a, const GenInst *ret);

/* thread_memory.c: the messages that move whole registers */
void asm_prologue(Assembler *a);
void asm_spill(Assembler *a, GenAccess access, uint32_t place, uint32_t offset, unsigned size);
