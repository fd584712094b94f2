/* Text in iga64's syntax to machine code: the inverse of print.c. */
#pragma once

#include "base/scanner.h"
#include "isa/gen/inst.h"

typedef struct GenJump {
    GenInst inst;
    uint32_t offset;
    Scanner place;
    ScannedName jip, uip; /* their text is NULL where there is no label */
} GenJump;

/* A run of code with labels of its own. Start one as `{caps, .code.arena = arena}`. */
typedef struct GenAssembly {
    const GenCaps *caps;
    Buffer code;
    ScannedNames labels;
    VEC(GenJump) jumps;
} GenAssembly;

/* Takes the labels and the instruction of a line, and stops before any directive. An instruction
 * that says {Compacted} is compacted if it still can be. One that breaks a rule fails the job. */
void gen_parse_line(GenAssembly *assembly, Scanner *s);

/* Resolves the jumps. */
void gen_parse_finish(GenAssembly *assembly);
