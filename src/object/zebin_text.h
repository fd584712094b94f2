/* A whole zebin as assembly, and back. Instructions are in iga64's syntax, and all else is in
 * directives, which iga64 takes for comments. docs/assembler.md describes them. */
#pragma once

#include "base/scanner.h"
#include "isa/gen/caps.h"
#include "object/zebin.h"

/* By ZebinRelocationType. */
static const char zebin_relocation_names[][18] = {"", "address", "low", "high",
                                                  "per_thread_offset"};

/* Lists one kernel with the data, or all if `kernel` is NULL. Appends nothing if there is no such
 * kernel, and fails the job if some code does not decode. */
void zebin_list(Job *job, const Zebin *zebin, const GenDevice *device, const char *kernel,
                Buffer *out);

/* Reads the lines that follow the one which names the device. */
Zebin *zebin_assemble(Scanner *s, const GenDevice *device);
