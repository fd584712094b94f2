/* The linker of IR modules. */
#pragma once

#include "ir/ir.h"

/* Joins modules of one job, which it consumes. Each declaration becomes the exported definition of
 * its name. Two definitions of a name, and a declaration that does not match, fail the job; one
 * with no definition stays, and is an error if a kernel reaches it. */
IrModule *link_modules(IrModule *const *modules, uint32_t count);
