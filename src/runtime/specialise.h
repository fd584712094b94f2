/* Specialisation constants. Setting one rewrites its default value in a copy of the SPIR-V module,
 * so the compiler never hears of them. Modules are aligned to 4 bytes. */
#pragma once

#include "runtime/api.h"

/* Puts the module in the host's byte order, and checks its header and its instructions' lengths. */
bool il_prepare(void *module, size_t module_size);
/* The module is prepared. */
cl_int il_specialise(void *module, size_t module_size, cl_uint id, const void *value, size_t size);
