/* Float operations in terms of integer ones, for devices without doubles, FMA or halves. */
#pragma once

#include "lower/lower.h"

/* `from` is the type of the first operand. */
bool soft_float_replaces(const IrInst *inst, IrType from, const LowerCaps *caps);
Value soft_float_emit(Builder *b, const IrInst *inst, const Value *args);

/* FNEG or FABS, on the bits. */
Value soft_float_sign(Builder *b, IrOp op, Value x);
