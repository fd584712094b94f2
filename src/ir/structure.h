/* Turns any control flow into constructs. */
#pragma once

#include "ir/ir.h"

/* Rebuilds a raw function without LABEL or GOTO; it stays raw. With `as_block_ips`, all of it is
 * built the way that otherwise only irreducible regions are. */
void ir_structure(IrModule *module, IrFunc *fn, bool as_block_ips);
