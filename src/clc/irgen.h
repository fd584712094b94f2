/* Turns checked functions into raw IR.
 *
 * A value is type->lanes IR values of type->ir, in an array with room for MAX_LANES. A bool is an
 * i1, and an i8 in memory. A struct is one value: a pointer, into any space, to its bytes. */
#pragma once

#include "clc/source.h"
#include "ir/builder.h"

typedef struct JumpTargets JumpTargets;

typedef struct IrGen {
    Clc *c;
    IrModule *module;
    Builder builder, *b; /* b points to builder */
    Function *function;
    KernelInfo *kernel;   /* NULL outside a kernel */
    unsigned float_flags; /* what the build options allow */

    VEC(Function *) pending_functions;
    VEC(Variable *) pending_globals;
    const JumpTargets *jumps;
    uint32_t case_labels;    /* the label of the first case of the innermost switch */
    VEC(const Expr *) chain; /* binary operators whose left operands are being lowered */
    const Value *saved;      /* what EXPR_SAVED gives */
    Value result_address;
} IrGen;

void irgen_expr(IrGen *g, const Expr *e, Value *out);
/* For a type with one lane. */
Value irgen_scalar(IrGen *g, const Expr *e);
/* An i1: whether a scalar is not zero. */
Value irgen_condition(IrGen *g, const Expr *e);

/* A scalar or vector in memory, with the type's alignment and volatility. */
void irgen_load(IrGen *g, const Type *type, Value address, Value *out);
void irgen_store(IrGen *g, const Type *type, Value address, const Value *values);
/* The address of a new private object. */
Value irgen_temporary(IrGen *g, const Type *type);

/* The function's index in the module, for ir_call. It will be lowered in its turn. Its parameters
 * are the lanes of each argument in order, after the address for a struct result. */
uint32_t irgen_function_index(IrGen *g, Function *function);

/* The rest is shared by the irgen*.c files alone. */

static inline void irgen_locate(IrGen *g, SourceLoc loc)
{
    if (loc && !g->c->input->is_library)
        g->b->line = source_line_at(g->c, loc);
}

/* Where an lvalue is: some lanes of a scalar or vector that lies in variables or in memory. */
typedef struct Place {
    const Type *type; /* of the whole */
    Value address;    /* NO_VALUE for variables */
    uint32_t first_var;
    Value index; /* if given, it chooses one of `lanes` */
    unsigned count;
    uint8_t lanes[MAX_LANES];
} Place;

static inline bool variable_is_in_memory(const Variable *variable)
{
    return variable->is_static || variable->needs_memory || type_is_aggregate(variable->type) ||
           variable->type->qualifiers & QUALIFIER_VOLATILE;
}

/* irgen_place.c */
Place irgen_place(IrGen *g, const Expr *e);
Place irgen_variable_place(IrGen *g, Variable *variable);
void irgen_read(IrGen *g, const Place *place, Value *out);
void irgen_write(IrGen *g, const Place *place, const Value *values);
/* Of an lvalue in memory, or of any struct. */
Value irgen_address(IrGen *g, const Expr *e);
/* Copies what is not padding, with IR_NO_PADDING. */
void irgen_copy_members(IrGen *g, Value to, Value from, const Type *type);
Value irgen_offset(IrGen *g, Value address, uint32_t offset);
void irgen_copy(IrGen *g, Value to, Value from, uint32_t size, uint32_t align, unsigned flags);
/* values[index], for an index that is not constant. */
Value irgen_choose(IrGen *g, const Value *values, unsigned count, Value index);
uint32_t irgen_new_vars(IrGen *g, unsigned count);
void irgen_set_vars(IrGen *g, uint32_t first, const Type *type, const Value *values);
void irgen_get_vars(IrGen *g, uint32_t first, const Type *type, Value *out);

/* irgen_init.c */
uint32_t irgen_global_index(IrGen *g, Variable *variable);
/* Works out the bytes of a global that has been given an index. */
void irgen_define_global(IrGen *g, const Variable *variable);
/* Starts the life of an automatic variable. */
void irgen_declare(IrGen *g, Variable *variable);

/* irgen_stmt.c */
void irgen_statements(IrGen *g, const Stmt *list);
void irgen_return(IrGen *g, const Expr *result);
