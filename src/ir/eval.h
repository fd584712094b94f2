/* The meaning of the pure operations, for the folder, the front ends and the interpreter. */
#pragma once

#include "base/launch.h"
#include "ir/ir.h"

typedef struct IrConst {
    IrType type;
    uint64_t bits; /* as ir_const_bits gives them */
} IrConst;

/* Gives the bits of a result of `type`, for any pure operation that has operands but IMAGE_INFO.
 * Division by zero gives 0, F2S and F2U saturate, FMAD is fused, denormals are kept, and PTR_CAST
 * changes no bits. */
uint64_t ir_eval(IrOp op, IrType type, const IrConst *args);
/* What an ATOMIC leaves in memory, given its operands after the address. */
uint64_t ir_eval_atomic(IrAtomic op, unsigned bits, uint64_t old, const uint64_t *operands);
uint64_t ir_eval_image_field(const ImageView *image, IrImageField field);

double ir_float_value(IrType type, uint64_t bits);
/* Rounds to nearest even. */
uint64_t ir_float_bits(IrType type, double value);
