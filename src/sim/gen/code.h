/* A kernel's code, ready to run. Each instruction is decoded and checked once, and bound to a few
 * steps: most need one. A step is a handler and its operands, which are offsets into the thread's
 * register file. */
#pragma once

#include "base/job.h"
#include "isa/gen/messages.h"
#include "sim/gen/model.h"

typedef struct Thread Thread;
typedef struct Step Step;
typedef struct Inst Inst;
typedef struct Usage Usage;
typedef struct Cost Cost;

/* Returns the next step, or NULL when the thread stops running. */
typedef const Step *Handler(Thread *t, const Step *step);

typedef enum Shape { SHAPE_VECTOR, SHAPE_SCALAR, SHAPE_IMMEDIATE } Shape;

/* Which lanes a step writes: an index into Thread.masks. */
typedef enum MaskSource { MASK_ALL, MASK_ACTIVE, MASK_PREDICATED, NUM_MASKS } MaskSource;

struct Step {
    Handler *run;
    union {
        uint64_t immediate;
        const Inst *inst;
    };
    uint16_t dst, src[3];
    uint8_t shapes[3];
    uint8_t lanes;
    uint8_t mask, mask_shift;
    uint8_t detail; /* the handler's to define */
};

struct Inst {
    const Step *steps;
    const Inst *jip, *uip;
    uint32_t address;
    uint32_t sends_before; /* in the code, so that a run of instructions is counted at its end */
    GenInst gen;
    GenMessage message; /* of a send with immediate descriptors */
    GenMessageSize message_size;
};

/* What `ip` reads at the start of the kernel, and of the functions that all kernels share. */
enum { KERNEL_ADDRESS = 0, FUNCTIONS_ADDRESS = 1 << 30 };

typedef struct Code {
    const GenCaps *caps;
    Model model;
    const char *name;
    uint32_t register_bytes; /* of the general registers that the kernel asked for */
    uint32_t num_branches;
    bool is_pedantic; /* a doubtful hazard stops the launch, instead of drawing a warning */
    VEC(Inst) insts;  /* by address; each section ends with an illegal instruction */
    /* By instruction, where the scoreboard checker or the cycle model needs them. */
    const Usage *usages;
    const Cost *costs;
} Code;

/* Appends a section's instructions. These two fail the job at the first that breaks a rule. */
void code_decode(Job *job, Code *code, const uint8_t *bytes, uint32_t size, uint32_t address);
void code_bind(Job *job, Code *code);

/* NULL if no instruction starts there. */
const Inst *code_find(const Code *code, uint32_t address);

/* The problem, and a line with the instruction's offset and text. The second fails the job with it.
 */
const char *code_describe(Job *job, const Code *code, const Inst *inst, const char *problem);
_Noreturn void code_fail(Job *job, const Code *code, const Inst *inst, const char *problem);
