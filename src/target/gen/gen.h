/* The back end for Intel GPUs. */
#pragma once

#include "ir/ir.h"
#include "ir/target.h"
#include "isa/gen/caps.h"

enum { GEN_MAX_GROUP_SIZE = 256 };

const TargetDesc *gen_target_desc(const GenCaps *caps);

/* Takes an optimised module, and appends its zebin to an empty buffer. */
void gen_compile(IrModule *module, const IrEnv *env, const GenDevice *device, Buffer *zebin);
