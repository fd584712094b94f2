/* The software scoreboard of Xe: which pipe runs an instruction, and which annotations exist. */
#pragma once

#include "isa/gen/inst.h"

/* Whether the instruction takes a token. */
static inline bool gen_is_unordered(const GenCaps *caps, const GenInst *inst)
{
    return gen_has_trait(inst, GEN_TRAIT_SEND) || (inst->op == GEN_MATH && caps->core < XE_HPC);
}

/* A write to cr0 waits for everything in the pipes, and the next instruction waits for it. */
static inline bool gen_sets_mode(const GenInst *inst)
{
    return inst->dst.file == GEN_ARF && inst->dst.reg == GEN_ARF_CONTROL;
}

/* Of an instruction that runs in order. Xe-LP has only the first pipe. */
GenPipe gen_pipe_of(const GenCaps *caps, const GenInst *inst);

/* Whether a distance with no letter, on this instruction, counts in that pipe. */
bool gen_bare_distance_covers(const GenCaps *caps, const GenInst *inst, GenPipe pipe);

/* A bit for each word of the flags, and then for each accumulator. The hardware makes a read of
 * these wait for the write. From Xe-HPG on, a write must itself wait for their uses in other pipes
 * (IGC's SWSB_G4IR.cpp). Both sets are empty before that. */
typedef struct GenArfUse {
    uint16_t reads, writes;
} GenArfUse;

GenArfUse gen_arf_use(const GenCaps *caps, const GenInst *inst);

/* Returns -1 if the instruction's annotation has no encoding. */
int gen_encode_swsb(GenCore core, const GenInst *inst);
bool gen_decode_swsb(GenCore core, unsigned code, GenInst *inst);

/* Changes the annotation of an encoded instruction, in either form, to that of `inst`. */
void gen_patch_swsb(const GenCaps *caps, const GenInst *inst, void *code);
