/* Fills one bundle: finds slots and bank swizzles for as many operations as the chip's ports allow.
 */
#pragma once

#include "target/r600/func.h"

typedef struct Member {
    uint32_t node; /* the bundler's */
    const AluOp *alu;
    R600Read reads[3];
    uint8_t channel; /* of its result; ANY_CHANNEL until the bundle is closed, if it is free */
    /* Set here. */
    uint8_t kind, slots, swizzle; /* R600Slots, and a bit for each slot that it takes */
} Member;

/* All zeroes but the chip is empty. */
typedef struct OpenBundle {
    const R600Chip *chip;
    Member members[NUM_SLOTS];
    unsigned count, width; /* members, and the slots that they take */
    unsigned trans;        /* the member in the t slot, plus 1 */
    bool has_exclusive;
    uint32_t literals[MAX_LITERALS];
    unsigned num_literals;
    ConstantPorts constants;
    GprPorts ports;
} OpenBundle;

/* Leaves the bundle as it was if there is no room. */
bool bundle_add(OpenBundle *bundle, Member member);
/* Gives the free members the channels with the least load. */
void bundle_close(OpenBundle *bundle, const int load[NUM_CHANNELS]);
/* `choices` has a bit for each channel. */
unsigned lightest_channel(const int load[NUM_CHANNELS], unsigned choices);
