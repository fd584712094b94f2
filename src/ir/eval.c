/* The pure operations, one value at a time. */
#include "ir/eval_rules.h"

double ir_float_value(IrType type, uint64_t bits)
{
    return eval_float_value(type, bits);
}

uint64_t ir_float_bits(IrType type, double value)
{
    return eval_float_bits(type, value);
}

uint64_t ir_eval(IrOp op, IrType type, const IrConst *args)
{
    return eval_operation(op, ir_ops[op], type, args);
}

uint64_t ir_eval_atomic(IrAtomic op, unsigned bits, uint64_t old, const uint64_t *operands)
{
    uint64_t x = operands[0];
    bool is_less = sign_extend(x, bits) < sign_extend(old, bits);
    switch (op) {
    case ATOMIC_ADD: return old + x;
    case ATOMIC_SUB: return old - x;
    case ATOMIC_AND: return old & x;
    case ATOMIC_OR: return old | x;
    case ATOMIC_XOR: return old ^ x;
    case ATOMIC_SMIN: return is_less ? x : old;
    case ATOMIC_SMAX: return is_less ? old : x;
    case ATOMIC_UMIN: return MIN(old, x);
    case ATOMIC_UMAX: return MAX(old, x);
    case ATOMIC_CMPXCHG: return old == operands[1] ? x : old;
    default: return x;
    }
}

uint64_t ir_eval_image_field(const ImageView *image, IrImageField field)
{
    uint64_t fields[] = {image->width,     image->height,        image->depth,
                         image->layers,    image->channel_order, image->channel_type,
                         image->row_pitch, image->slice_pitch,   (uintptr_t)image->data};
    return fields[field];
}
