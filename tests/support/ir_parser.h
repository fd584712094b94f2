/* Reads the IR's text form, which docs/ir.md describes. */
#pragma once

#include "ir/ir.h"

/* Adds the text's globals and functions to the module, or fails the job. */
void ir_parse(IrModule *module, const char *text);
