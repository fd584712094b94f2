/* Lays out an allocated function's jumps: drops and folds those that it can, and places the joins.
 */
#pragma once

#include "target/gen/func.h"

typedef enum StepKind { STEP_INST, STEP_LABEL, STEP_JOIN, STEP_JUMP } StepKind;

typedef struct Condition {
    bool is_set, inverted;
    uint8_t flag;
} Condition;

typedef struct Step {
    StepKind kind;
    GenOpcode op;        /* of a jump: JMPI, GOTO or WHILE */
    Condition condition; /* of a jump, or of a move that one used to skip */
    bool goes_back;
    MachRef ref;
    uint32_t label;
    uint32_t resume; /* the next join where lanes may be waiting, or NO_LABEL; not for STEP_INST */
} Step;

enum { NO_LABEL = UINT32_MAX };

typedef VEC(Step) Steps;

/* A STEP_JOIN defines its label too. */
Steps gen_lay_out_branches(const GenFunc *f);
