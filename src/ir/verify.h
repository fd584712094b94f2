/* Checks the rules of ir.h and ops.def. */
#pragma once

#include "ir/ir.h"

/* Logs the first broken rule, with the function's text, and fails the job. */
void ir_verify(const IrModule *module, const IrFunc *fn);
