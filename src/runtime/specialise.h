/* Specialisation constants. Setting one rewrites its default value in a copy of the SPIR-V module,
 * so the compiler never hears of them. Modules are aligned to 4 bytes. */
#pragma once

#include "runtime/api.h"

/* Checks only the header and the lengths of the instructions. */
bool il_is_well_formed(const void *module, size_t module_size);
/* The module is well formed. */
cl_int il_specialise(void *module, size_t module_size, cl_uint id, const void *value, size_t size);
