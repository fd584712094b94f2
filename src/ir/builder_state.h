/* What the parts of the builder share: builder.c appends and numbers values, control.c builds
 * constructs, and the fold_ files hold the simplifications. */
#pragma once

#include "ir/builder.h"

typedef enum Mark {
    MARK_NONE,
    MARK_HIDDEN, /* its arm has ended */
    MARK_FALSE,  /* an i1 whose value is known here */
    MARK_TRUE,
    MARK_GUARD, /* an IF that only its empty second arm exits */
} Mark;

typedef struct NumberedValue {
    uint32_t hash;
    Value value;
} NumberedValue;

/* Of the pure instructions whose newest operand is one value. */
typedef struct Users {
    Value first[3];
} Users;

/* The jumps to one place, newest first. A link is one more than an index of BuilderState.jumps. */
typedef struct Jump {
    Value at;
    uint32_t older;
} Jump;

typedef enum PendingElse {
    ELSE_NONE,
    ELSE_PLAIN,
    ELSE_SKIPPED, /* the condition is known, and the opener is a BLOCK */
    ELSE_TAKEN,
} PendingElse;

typedef struct Construct {
    Value label;  /* as the caller knows it */
    Value opener; /* NO_VALUE if it was opened in unreachable code */
    Value arm;    /* the opener or the ELSE */
    uint32_t exits, continues;
    uint32_t num_facts;
    PendingElse pending_else;
    bool was_reachable;
} Construct;

/* The arrays that grow are on the job's heap, so that callers may release scratch as they build. */
struct BuilderState {
    uint32_t inst_capacity, extra_capacity;
    uint8_t *marks; /* a Mark for each instruction */
    Users *users;   /* for each instruction */
    NumberedValue *table;
    uint32_t table_size, num_numbered;
    VEC(Construct) open;
    VEC(Jump) jumps;
    VEC(Value) facts; /* the values marked true or false */
    unsigned fold_depth;
};

Value builder_append(Builder *b, IrInst head, const Value *args, uint32_t num_args);
/* The visible instruction that equals this pure one, or NO_VALUE. */
Value builder_find(const Builder *b, const IrInst *inst);

/* These give something simpler than the instruction, or NO_VALUE. */
Value fold_leaf(Builder *b, const IrInst *inst);
Value fold_pure(Builder *b, const IrInst *inst);
