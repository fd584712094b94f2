/* Turns checked functions into raw IR.
 *
 * A value is type->lanes IR values of type->ir, in an array with room for MAX_LANES. A bool is an
 * i1, and an i8 in memory. A struct is one value: a pointer, into any space, to its bytes. */
#pragma once

#include "clc/context.h"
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
    const Value *saved; /* what EXPR_SAVED gives */
    Value result_address;
} IrGen;

void irgen_expr(IrGen *g, const Expr *e, Value *out);
/* For a type with one lane. */
Value irgen_scalar(IrGen *g, const Expr *e);
/* An i1: whether a scalar is not zero. */
Value irgen_condition(IrGen *g, const Expr *e);

/* One lane, converted as a cast does; a vector type stands for its components. */
Value irgen_convert(IrGen *g, Value value, const Type *from, const Type *to);
/* as_TYPE. */
void irgen_reinterpret(IrGen *g, const Value *in, const Type *from, const Type *to, Value *out);

/* A scalar or vector in memory, with the type's alignment and volatility. */
void irgen_load(IrGen *g, const Type *type, Value address, Value *out);
void irgen_store(IrGen *g, const Type *type, Value address, const Value *values);
/* The address of a new private object. */
Value irgen_temporary(IrGen *g, const Type *type);

/* The function's index in the module, for ir_call. It will be lowered in its turn. Its parameters
 * are the lanes of each argument in order, after the address for a struct result. */
uint32_t irgen_function_index(IrGen *g, Function *function);
