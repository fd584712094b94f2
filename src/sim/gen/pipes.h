/* Which registers an instruction uses and which pipe it runs in, for the scoreboard checker and the
 * cycle model. */
#pragma once

#include "isa/gen/swsb.h"
#include "sim/gen/code.h"

/* The bytes from start to end of the general registers, of which each `stride` begins with `size`
 * that are used. It is empty for other operands, and for indirect ones. */
typedef struct Footprint {
    uint16_t start, end;
    uint8_t stride, size;
} Footprint;

static inline bool footprint_covers(Footprint footprint, unsigned byte)
{
    return (byte - footprint.start) % footprint.stride < footprint.size;
}

static inline bool footprints_overlap(Footprint a, Footprint b)
{
    for (unsigned byte = MAX(a.start, b.start); byte < MIN(a.end, b.end); byte++)
        if (footprint_covers(a, byte) && footprint_covers(b, byte))
            return true;
    return false;
}

/* The pipes that run in order come first. */
typedef enum Pipe {
    PIPE_FLOAT,
    PIPE_INT,
    PIPE_LONG,
    PIPE_MATH,
    NUM_ORDERED_PIPES,
    PIPE_UNORDERED = NUM_ORDERED_PIPES, /* tracked by a token */
    PIPE_NONE,
} Pipe;

enum { NUM_TOKENS = 32 };

/* What an instruction's SWSB annotation waits for, as sets. */
typedef struct Waits {
    uint32_t pipes;           /* the instruction at its distance in each, and all before that */
    uint32_t reads, finishes; /* tokens whose sources have been read, or whose results written */
} Waits;

struct Usage {
    Footprint operands[4]; /* the destination, then the sources */
    Pipe pipe;
    Waits waits;
    GenArfUse arf;
};

/* Fills code->usages. */
void pipes_prepare(Job *job, Code *code);
