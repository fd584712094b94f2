/* A kernel as text that assembles, and back.
 *
 * llc's listing leaves some fields out. The parser gives those their usual values, and a line where
 * one has another ends with "//.set FIELD=VALUE". A jump's target ends with "//.label NAME". */
#pragma once

#include "base/scanner.h"
#include "isa/r600/inst.h"

/* Each reads what its r600_print_ writes. A label's text is left NULL if there is none. */
R600Cf r600_parse_cf(Scanner *s, const R600Chip *chip, ScannedName *label);
R600Fetch r600_parse_fetch(Scanner *s, const R600Chip *chip);
R600Alu r600_parse_alu(Scanner *s);

void r600_write_kernel(Job *job, const R600Code *code, Buffer *out);

/* A kernel that is being read. Start one as `{.code.chip = chip}`. */
typedef struct R600Assembly {
    R600Code code;
    ScannedNames labels, clauses; /* the values of the second count in `bodies` */
    ScannedNames targets;         /* whose values are the CF words that use them */
    VEC(R600Cf) bodies;           /* the kind and the extent of each clause */
    uint32_t num_literals;        /* that the last bundle has been given */
    bool is_in_bundle;
} R600Assembly;

void r600_read_line(R600Assembly *assembly, Scanner *s);
/* Appends the code. `end` is where the kernel's text stops. */
void r600_finish_kernel(R600Assembly *assembly, const Scanner *end, Buffer *out);
