/* The back end for AMD TeraScale GPUs. */
#pragma once

#include "ir/ir.h"
#include "ir/target.h"
#include "isa/r600/chips.h"

const TargetDesc *r600_target_desc(const R600Chip *chip);

/* Takes a module after opt_module, and appends an ELF object. */
void r600_compile(IrModule *module, const IrEnv *env, const R600Chip *chip, Buffer *binary);
