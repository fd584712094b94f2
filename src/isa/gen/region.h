/* The geometry of operands. */
#pragma once

#include "isa/gen/inst.h"

static inline bool gen_is_scalar(const GenOperand *src)
{
    return !src->vstride && (!src->hstride || src->width == 1);
}

static inline bool gen_is_acc(const GenOperand *operand)
{
    return operand->file == GEN_ARF && (operand->reg & 0xf0) == GEN_ARF_ACC;
}
