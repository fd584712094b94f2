/* A work-group's function on its way from IR to bytes.
 *
 * It takes one argument, the workspace: the system values, 8 bytes each, then the kernel's
 * arguments, then what the compiler reserves, and last the local memory. */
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

typedef struct X86Func {
    Job *job;
    const IrFunc *fn;
    X86Host host;
    const bool *varying;
    const uint32_t *arg_offsets;
    unsigned lanes;
    unsigned vector_bytes, num_parts; /* a 32-bit value takes a vector for each part */
    uint32_t offsets_row;             /* room in the workspace for a vector of offsets */

    MachFunc mach;
    VEC(X86Inst) templates; /* by MachInst.data */
    VEC(uint8_t) constants; /* whole vectors, which X86_RIP displacements count into */
    CodeMarks marks;        /* if the job takes notes */
} X86Func;

void x86_select(X86Func *f);

typedef struct X86Code {
    const uint8_t *bytes; /* the constants, then the instructions */
    uint32_t size, entry, num_insts;
} X86Code;

/* Saves those of `used` that the caller owns. Appends a listing unless `text` is NULL. */
X86Code x86_assemble(X86Func *f, const RegSet *used, Buffer *text);
