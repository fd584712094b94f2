/* A whole TeraScale binary as assembly, and back. docs/assembler.md describes the directives. */
#pragma once

#include "base/scanner.h"
#include "object/r600_elf.h"

/* Lists one kernel with the data, or all if `kernel` is NULL. Appends nothing if there is no such
 * kernel. */
void r600_object_list(Job *job, const R600Object *object, const char *kernel, Buffer *out);

/* Reads the lines that follow the one which names the device. */
R600Object *r600_object_assemble(Scanner *s, const R600Chip *chip);
