/* The software scoreboard of Xe: which pipe runs an instruction, and which annotations exist. */
#pragma once

#include "isa/gen/inst.h"

/* Whether the instruction takes a token. */
static inline bool gen_is_unordered(const GenCaps *caps, const GenInst *inst)
{
    return gen_has_trait(inst, GEN_TRAIT_SEND) || (inst->op == GEN_MATH && caps->core < XE_HPC);
}

/* Of an instruction that runs in order. Xe-LP has only the first pipe. */
GenPipe gen_pipe_of(const GenCaps *caps, const GenInst *inst);

/* Whether a distance with no letter, on this instruction, counts in that pipe. */
bool gen_bare_distance_covers(const GenCaps *caps, const GenInst *inst, GenPipe pipe);

/* Returns -1 if the instruction's annotation has no encoding. */
int gen_encode_swsb(GenCore core, const GenInst *inst);
bool gen_decode_swsb(GenCore core, unsigned code, GenInst *inst);

/* Changes the annotation of an encoded instruction, in either form, to that of `inst`. */
void gen_patch_swsb(const GenCaps *caps, const GenInst *inst, void *code);
