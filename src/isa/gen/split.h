/* The legaliser. It takes an instruction of up to 32 channels on physical registers, and yields
 * legal instructions that compute the same.
 *
 * It halves until no operand spans too many registers and the execution size suits the operation,
 * gives every source a legal region, and carries predicates, flags and channels to the pieces. It
 * orders the pieces so that none overwrites what a later one reads, and where no order will do,
 * copies the source to the temporary first.
 *
 * What splitting cannot cure, so that the caller must avoid it (gen_check names each):
 * - A destination narrower than the execution type (the widest source; bytes count as words) has
 *   the stride and alignment of that type: `mov r1<2>:w r2:d`. Only a plain byte-to-byte mov may
 *   write packed bytes. A destination's stride is 1, 2 or 4.
 * - Nothing converts directly between a byte or :hf and a 64-bit type. Between :hf and an integer
 *   the destination is strided and aligned to dwords.
 * - Only mov mixes integer with float sources, or :df with any other type.
 * - Only the last source of two may be an immediate, and never a byte. A 64-bit immediate needs a
 *   one-source instruction.
 * - An integer mul with a dword and a word source has the dword in src0. A 64-bit source cannot be
 *   multiplied; :d times :d into :q can where has_int64.
 * - Without has_align1_ternary, three-source operands are general registers of one type (:f, :df,
 *   :d or :ud), packed and 16-byte aligned, or scalar sources. mad is for floats alone.
 * - math takes general registers, packed or scalar, and an immediate src1; :f or :hf, or dwords of
 *   one type with no modifiers for the integer functions.
 * - The accumulator is an explicit source only as src0. It holds 8 integer dwords (16 with 64-byte
 *   registers), so a mul and mach pair goes through gen_split_pair.
 * - With 64-byte registers, narrow integers are packed closer only in their lanes' places.
 *
 * With has_aligned_regions, a source that is not scalar must have the byte stride and the offset in
 * its register of the destination, if that is a float or any type has 64 bits. The legaliser copies
 * one that does not to the temporary. Without has_int64 it moves 64-bit values as dwords. */
#pragma once

#include "isa/gen/inst.h"

enum { GEN_MAX_PIECES = 96, GEN_NO_TEMPORARY = 0 };

/* Fills `pieces` and returns their number, or 0 if a temporary is needed and there is none.
 * `temporary` is the first of as many free registers as the overlapping sources take when packed.
 * Sends and branches come back as they are. */
unsigned gen_split(const GenCaps *caps, const GenInst *inst, unsigned temporary,
                   GenInst pieces[GEN_MAX_PIECES]);

/* How many registers of temporary has_aligned_regions asks for. The answer does not change when
 * operands move by whole registers. */
unsigned gen_realignment_regs(const GenCaps *caps, const GenInst *inst);

/* The same as gen_split for two instructions of one size of which the second reads the accumulator
 * that the first writes (addc or subb and its mov, mul and mach): each piece is followed by its
 * partner. */
unsigned gen_split_pair(const GenCaps *caps, const GenInst *first, const GenInst *second,
                        unsigned temporary, GenInst pieces[GEN_MAX_PIECES]);
