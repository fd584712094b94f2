/* Plans control flow for hardware that has only if, else and loop, with a break and a continue of
 * the innermost loop.
 *
 * What follows an END with a single EXIT moves to that EXIT. Any other jump falls out through the
 * constructs between it and its target. If there is code in the way, the lane is first marked with
 * its target, and that code is guarded so that only unmarked lanes run it.
 *
 * The plan also keeps the jumps and labels that each lane takes by the IR, for liveness. */
#pragma once

#include "ir/ir.h"

/* `at` is an instruction. A mark is any number but UNMARKED, which every lane starts with. */
typedef enum StepKind {
    STEP_NOTHING,
    STEP_CODE, /* the instruction, which is not one of structure */
    STEP_IF,   /* the lanes where the IF's condition holds */
    STEP_UNLESS,
    STEP_IF_UNMARKED,
    STEP_IF_MARKED,
    STEP_ELSE,
    STEP_END_IF,
    STEP_LOOP,
    STEP_END_LOOP,
    STEP_BREAK,
    STEP_CONTINUE,
    STEP_PASS,   /* gives the jump's values to its phis */
    STEP_RESUME, /* the code after this END follows */
    STEP_MARK,   /* `at` is the mark */
    STEP_UNMARK, /* those that have the mark `at` */
    /* These two run nothing. Lanes that fail an IF go to the label of its ELSE, and a LOOP is a
     * label too. Label 0 is the function's end. */
    STEP_JUMP,
    STEP_LABEL,
} StepKind;

#define UNMARKED UINT32_MAX

typedef struct Step {
    StepKind kind;
    uint32_t at;
} Step;

typedef struct FlowPlan {
    VEC(Step) steps;
    bool has_marks;
} FlowPlan;

FlowPlan lower_exits(Arena *arena, const IrFunc *fn);
