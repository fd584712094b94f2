/* The builtin library: optimised IR, made from src/builtins at build time and used in place. */
#pragma once

#include "ir/ir.h"

enum { NO_BUILTIN = -1 };

/* Finds a function by its name, which has no overloads. */
int32_t library_find(const IrLibrary *library, const char *name);

/* A view of the function, valid for ever. Its calls are BUILTINs, and its GLOBALs index the
 * library's constants, which library_import_global brings into a module, once each. */
IrFunc library_func(const IrLibrary *library, uint32_t index);
uint32_t library_import_global(IrModule *module, uint32_t index);
