/* The simplifications that the builder tries on every pure instruction. A rule returns something no
 * dearer, made of operations that any target with the original has, or NO_VALUE. Rules that need
 * use counts or ranges, or that bring in new operations, are in opt/combine.c. */
#pragma once

#include "ir/builder_state.h"

/* An instruction and its operands, copied because emitting moves them. */
typedef struct Fold {
    Builder *b;
    IrOp op;
    IrType type;
    unsigned flags;
    Value x, y, z;
    IrInst left, right; /* the definitions of x and y */
    bool has_k;         /* y is the constant k */
    uint64_t k;
    bool has_inner; /* x's second operand is the constant `inner` */
    uint64_t inner;
    unsigned width; /* of x */
    uint64_t ones;
} Fold;

Value fold_int(const Fold *f);
Value fold_shift(const Fold *f);
Value fold_int_compare(const Fold *f);

static inline bool is_const(const IrFunc *fn, Value value, uint64_t wanted)
{
    uint64_t bits;
    return ir_get_const(fn, value, &bits) && bits == wanted;
}

static inline bool is_extension(const IrInst *inst)
{
    return inst->op == IR_ZEXT || inst->op == IR_SEXT;
}

static inline IrType source_type(const Fold *f, const IrInst *inst)
{
    return ir_type_of(f->b->fn, inst->args[0]);
}

static inline Value fold_const(const Fold *f, uint64_t bits)
{
    return ir_const(f->b, f->type, bits);
}
