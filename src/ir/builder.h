/* Appends instructions to a function.
 *
 * A raw builder appends what it is given, and folds only operations on constants. An SSA builder
 * also simplifies, numbers pure values, and drops phis whose inputs agree and constructs that no
 * longer branch; so any call may return an older value. Never hold an IrInst pointer across one. */
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

typedef struct BuilderState BuilderState;

typedef struct Builder {
    IrModule *module;
    IrFunc *fn;
    const IrEnv *env;  /* may be NULL */
    SourceLine line;   /* given to what is appended */
    bool is_reachable; /* false from a terminator until an ELSE, a reached END or a LABEL */
    BuilderState *state;
} Builder;

/* Both start fn's instructions afresh, and use job->scratch until ir_finish, which leaves it to the
 * caller to release. ir_finish ends a reachable function with UNREACHABLE. */
void ir_begin_raw(Builder *b, IrModule *module, IrFunc *fn);
void ir_begin(Builder *b, IrModule *module, IrFunc *fn, const IrEnv *env);
void ir_finish(Builder *b);

/* Any operation but those of structure. Takes op, type, flags and imm from `head`. */
Value ir_emit(Builder *b, IrInst head, const Value *args, uint32_t num_args);

/* The result's type follows from the operands. */
Value ir_unary(Builder *b, IrOp op, Value x);
Value ir_binary(Builder *b, IrOp op, Value x, Value y);
Value ir_ternary(Builder *b, IrOp op, Value x, Value y, Value z);
Value ir_arith(Builder *b, IrOp op, unsigned flags, Value x, Value y,
               Value z); /* unused: NO_VALUE */
/* The liberties with floats that the build options allow, as IrInst.flags. */
unsigned ir_float_flags(const BuildOptions *options);
/* y is a constant of x's type; an i32 for a shift; an i64 for PTR_ADD. */
Value ir_binary_imm(Builder *b, IrOp op, Value x, uint64_t y);
Value ir_convert(Builder *b, IrOp op, IrType to, Value x);
/* Truncates, extends or does nothing. */
Value ir_resize(Builder *b, IrType to, Value x, bool is_signed);

Value ir_const(Builder *b, IrType type, uint64_t bits);
Value ir_const_float(Builder *b, IrType type, double value);
Value ir_undef(Builder *b, IrType type);
/* An operation with an imm and no operands: PARAM, SLOT, GLOBAL, SYSVAL, GET, BARRIER and so on. */
Value ir_leaf(Builder *b, IrOp op, IrType type, uint32_t imm);

/* These append the EXTRACTs too, and write one value for each component or result. */
void ir_load(Builder *b, IrType type, Value address, uint32_t access, unsigned flags, Value *out);
void ir_store(Builder *b, Value address, const Value *values, uint32_t access, unsigned flags);
void ir_call(Builder *b, uint32_t func, const Value *args, Value *results);
void ir_emit_tuple(Builder *b, IrInst head, const Value *args, uint32_t num_args,
                   uint32_t num_results, Value *out);

/* Gives the components of a LOAD from a constant table or a kernel's by-value argument. */
bool ir_fold_load(Builder *b, const IrInst *load, Value address, Value *out);

/* The f32 that an f64 exactly equals, if that is plain to see, or NO_VALUE. */
Value ir_as_single(Builder *b, Value x);

/* Openers return the label that jumps name. Code that is still reachable at ir_else or ir_end
 * exits to that construct's END with no values, so a loop repeats only by ir_continue. An IF that
 * is ended without ir_else gets an empty one. */
Value ir_block(Builder *b);
Value ir_if(Builder *b, Value condition);
void ir_else(Builder *b);
Value ir_loop(Builder *b, unsigned unroll, const Value *first, uint32_t count, Value *phis);
/* Writes the value of each phi, if the END is reached; `results` is NULL if the exits pass none. */
void ir_end(Builder *b, Value *results);

/* These do nothing where code is unreachable. */
void ir_exit(Builder *b, Value label, const Value *values, uint32_t count);
void ir_continue(Builder *b, Value loop, const Value *values, uint32_t count);
void ir_return(Builder *b, const Value *values, uint32_t count);
void ir_unreachable(Builder *b);

/* Raw functions only. Variables and labels are numbered by fn->num_vars++ and fn->num_labels++. */
void ir_set(Builder *b, uint32_t var, Value value);
void ir_label(Builder *b, uint32_t label);
void ir_goto(Builder *b, uint32_t label);
