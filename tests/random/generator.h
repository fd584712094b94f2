/* What the two halves of the generator share. Each program first draws its own tastes, since some
 * faults show only where other features are absent. */
#pragma once

#include "random/program.h"

/* A loop, switch or tangle that is being generated. */
typedef struct Open {
    NodeKind kind;
    unsigned id;
    unsigned num_labels, num_placed; /* or cases */
    Node *counter;                   /* a tangle's counts its gotos down */
    struct Open *outer;
} Open;

/* Of the function that is being generated. */
typedef struct Frame {
    int func;
    Node *global_index, *local_index; /* of the work-item, from 0 */
    Open *open;
    Node *recent[8]; /* expressions to use again */
    bool is_diverged;
} Frame;

enum { NUM_STATEMENT_KINDS = 12 };

typedef struct Generator {
    Program *p;
    uint64_t state;
    Frame frame;
    unsigned num_items, group_items, num_ids;
    unsigned num_sizes;    /* that are arguments */
    unsigned shift;        /* added to small indices, in copies of one statement */
    int budget;            /* of statements */
    bool wants_uniform;    /* expressions */
    bool reads_neighbours; /* elements of local arrays */
    /* Tastes. Those that are not masks or weights are percentages. */
    unsigned kinds, vectors, structs, pointers, uniforms, rare_operators, uninitialised;
    unsigned num_vars, depth;
    bool ignores_groups;
    unsigned weights[NUM_STATEMENT_KINDS];
} Generator;

uint64_t random_word(Generator *g);

static inline unsigned below(Generator *g, unsigned limit)
{
    return (unsigned)(random_word(g) % limit);
}

static inline bool chance(Generator *g, unsigned percent)
{
    return below(g, 100) < percent;
}

#define ONE_OF(g, ...) \
    ((const unsigned[]){__VA_ARGS__})[below(g, COUNT_OF(((const unsigned[]){__VA_ARGS__})))]

/* C leaves the order of arguments open, so at most one of them may draw random numbers. */
Node *new_node(Generator *g, NodeKind kind, const Type *type, uint64_t value, Node *x, Node *y);
Node *add_kid(Node *node, Node *kid);
Node *var_node(Generator *g, const Var *var);
Node *integer(Generator *g, const Type *type, int64_t value);
Node *operation(Generator *g, Operator op, Node *x, Node *y);
Node *operation_by(Generator *g, Operator op, Node *x, int64_t y);
Node *converted(Generator *g, const Type *type, Node *x);
Node *element_of(Generator *g, Node *array, Node *index);
Node *part_of(Generator *g, Node *whole, unsigned i);
Node *address_node(Generator *g, Node *place, AddressSpace space);

const Type *random_number_type(Generator *g);
const Type *random_type(Generator *g, unsigned depth);
/* A constant, or a kernel's argument with that value. */
Node *random_size(Generator *g, const Type *type, unsigned value);
Node *query(Generator *g, const Type *type, Query which, unsigned dimension);
/* An id of the work-item against a bound. */
Node *random_guard(Generator *g);
Node *random_constant(Generator *g, const Type *type);
Node *random_expr(Generator *g, const Type *type, unsigned depth);
Node *random_condition(Generator *g, unsigned depth);
/* NULL if there is none. */
const Var *random_var(Generator *g, bool writes);
/* A number or a struct in the variable, or in what it points to. */
Node *random_part(Generator *g, const Var *var, bool writes, unsigned depth);
Node *random_pointer(Generator *g, const Type *type, unsigned depth);
