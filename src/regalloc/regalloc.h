/* Register allocation for every target: coalesce, allocate each register file, then the memory. */
#pragma once

#include "base/code_notes.h"
#include "regalloc/mach.h"

typedef struct RegFile {
    uint8_t id;
    uint16_t num_regs;
    uint16_t reg_bytes;
    uint16_t unit_bytes; /* values smaller than a register share one, in up to 16 units */
    RegSet reserved;
    bool reuses_operands;   /* a result is best placed over the first operand that dies */
    uint8_t spill_file;     /* allocated after this one */
    uint16_t spill_granule; /* a spilled value takes a multiple of this many bytes there */
} RegFile;

typedef struct RegUsage {
    RegSet touched;
    uint32_t num_spilled;
} RegUsage;

/* Gives the two sides of a copy one virtual register, and drops the copy, where that is safe. */
void regalloc_coalesce(MachFunc *f);

/* Gives a place to each operand in the file, and inserts copies, spills and reloads. Returns false
 * if some instruction needs more registers than there are. */
bool regalloc_file(MachFunc *f, const RegFile *file, RegUsage *usage);

/* Places the spills from offset `base` on, and returns where they end. */
uint32_t regalloc_memory(MachFunc *f, uint32_t base);

/* The share of the executed instructions that spill or reload, guessed and rounded up. */
unsigned regalloc_spill_percent(const MachFunc *f);

/* Fails the job unless, on every path, each read in the file finds the value last written. */
void regalloc_check(MachFunc *f, const RegFile *file);

/* Fills f->pressure, unless it is of a file with wider registers. regalloc_file calls it. */
void regalloc_note_pressure(MachFunc *f, const RegFile *file);

/* Notes that the code of an allocated instruction starts at `offset`. `ref` may be 0. */
void regalloc_mark(const MachFunc *f, MachRef ref, uint32_t offset, CodeMarks *marks);
