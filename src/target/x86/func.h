/* A function on its way from IR to bytes.
 *
 * A kernel runs a work-group. It takes one argument, the workspace: the system values, 8 bytes
 * each, then the kernel's arguments, then what the compiler reserves, and last the local memory. */
#pragma once

#include "ir/ir.h"
#include "isa/x86/inst.h"
#include "regalloc/regalloc.h"
#include "target/x86/host.h"

enum { FILE_GENERAL = 1, FILE_VECTOR, FILE_MASK };

/* rax is the assembler's. */
enum { WORKSPACE_REG = X86_RDI, SPARE_REG = X86_RAX };

enum { SYSVAL_BYTES = 8, IMAGE_FIELD_BYTES = 8, MAX_VECTOR_BYTES = 64 };

/* Roles 0-3 are the instruction's operands. */
typedef enum Role { ROLE_BASE = 4, ROLE_INDEX, ROLE_MASK, ROLE_TIED, ROLE_SPARE } Role;

/* The functions of a variant. Each is its constants and then its instructions. */
typedef struct X86Code {
    Buffer bytes;
    Buffer *text;    /* the listing, or NULL */
    CodeMarks marks; /* if the job takes notes */
    uint32_t num_insts, constant_bytes;
} X86Code;

typedef struct X86Callee {
    uint32_t entry;
    MachClobbers clobbers;
} X86Callee;

typedef struct X86Func {
    Job *job;
    const IrFunc *fn;
    X86Host host;
    const bool *varying;
    const uint32_t *arg_offsets;
    unsigned lanes;
    bool is_one_run;                  /* all its chunks follow one another along x */
    unsigned vector_bytes, num_parts; /* a 32-bit value takes a vector for each part */
    uint32_t offsets_row;             /* room in the workspace for a vector of offsets */
    const X86Callee *callees;         /* by function */
    X86Code *code;

    MachFunc mach;
    VEC(X86Inst) templates; /* by MachInst.data */
    VEC(uint8_t) constants; /* whole vectors, which X86_RIP displacements count into */
} X86Func;

void x86_select(X86Func *f);

/* Appends to the code, and returns the entry. A kernel saves those of `used` that its caller owns.
 */
uint32_t x86_assemble(X86Func *f, const RegSet *used);
