/* The IR as text, for dumps and tests. docs/ir.md describes the form. */
#pragma once

#include "ir/ir.h"

const char *ir_type_name(IrType type);

void ir_print_func(Buffer *out, const IrModule *module, const IrFunc *fn);
void ir_print_module(Buffer *out, const IrModule *module);
