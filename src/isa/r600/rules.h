/* The hardware's rules, as Mesa's r600_asm.c and r600_shader.c state them. The compiler asks the
 * same questions as the checker. */
#pragma once

#include "isa/r600/inst.h"

typedef enum ReadKind {
    READ_NOTHING,
    READ_GPR,
    READ_CONSTANT, /* from the constant cache */
    READ_IMMEDIATE,
    READ_FORWARDED,
} ReadKind;

typedef struct R600Read {
    uint8_t kind, channel;
    uint32_t id; /* equal for reads of one register or constant, and not 0 */
} R600Read;

/* What a bundle's operations have claimed; all zeroes at first. */
typedef struct GprPorts {
    uint32_t ids[3][NUM_CHANNELS]; /* by cycle */
} GprPorts;

typedef struct ConstantPorts {
    uint32_t ids[4];
} ConstantPorts;

enum { NUM_VECTOR_SWIZZLES = 6, NUM_TRANS_SWIZZLES = 4 };

/* These leave the ports half claimed if they fail. */
bool r600_claim_gprs(GprPorts *ports, const R600Read reads[3], bool is_trans, unsigned swizzle);
bool r600_claim_constants(const R600Chip *chip, ConstantPorts *ports, const R600Read reads[3]);

typedef struct StackDepth {
    unsigned loops, pushes;
} StackDepth;

unsigned r600_stack_entries(const R600Chip *chip, StackDepth depth);
/* Whether ALU_PUSH_BEFORE may be what brings the stack to this depth. */
bool r600_may_push_before(const R600Chip *chip, StackDepth depth);

typedef struct R600Limits {
    unsigned num_gprs, stack_entries;
} R600Limits;

/* Each is NULL, or says what is wrong and where. */
typedef struct R600Verdict {
    const char *error;
    const char *deviation; /* a breach that LLVM's code is known to make */
} R600Verdict;

R600Verdict r600_check(Arena *arena, const R600Code *code, R600Limits limits);
