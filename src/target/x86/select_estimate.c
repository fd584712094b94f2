/* Reciprocals and roots of floats without the divider: the processor's estimate, of 14 bits with
 * AVX-512 and otherwise of 12, and one correction. Each is within 1.1 ulp. */
#include "target/x86/select.h"

enum {
    SMALLER_MAGNITUDE = 6, /* of VRANGEPS, to which a NaN is the larger */
    /* Of VFIXUPIMMPS, a nibble for each class of number: 1 gives the number itself. */
    KEEP_ZERO_AND_INFINITY = 1 << 4 * 2 | 1 << 4 * 5,
};

/* The longer correction that AVX2 needs is only quicker than a root and a division together. */
bool x86_has_estimate(const Selector *s, const IrInst *inst)
{
    return inst->op == IR_FRSQRT || (s->f->host.has_avx512 && inst->type == IR_F32 &&
                                     (inst->op == IR_FRCP || inst->op == IR_FSQRT));
}

static Operand number(Selector *s, float value)
{
    return x86_splat(s, 4, float_bits(value));
}

/* x * y + z, or with VFNMADD213PS z - x * y. */
static Operand fused(Selector *s, X86Op op, Operand x, Operand y, Operand z)
{
    Operand result = x86_new_vectors(s, 1);
    x86_emit(s, (Emit){op, .args = {result, x86_in_register(s, y), z}, .tied = x});
    return result;
}

static Operand product(Selector *s, Operand x, Operand y)
{
    return x86_vector_op(s, X86_VMULPS, x, y, 0);
}

/* Where an estimate is 0 or infinite its error is not a number, and any positive one will do. */
static Operand reciprocal(Selector *s, Operand x)
{
    Operand estimate = x86_vector_op(s, X86_VRCP14PS, x, NO_OPERAND, 0);
    Operand error = fused(s, X86_VFNMADD213PS, x, estimate, number(s, 1));
    error = x86_vector_op(s, X86_VRANGEPS, error, number(s, 1), SMALLER_MAGNITUDE);
    return fused(s, X86_VFMADD213PS, error, estimate, estimate);
}

/* Both roots are their estimate times (1 - error)^(-1/2) = 1 + error / 2 + 3 error^2 / 8 + ... */
Operand x86_estimate(Selector *s, IrOp op, Operand x)
{
    if (op == IR_FRCP)
        return reciprocal(s, x);
    bool is_fine = s->f->host.has_avx512;
    Operand inverse = x86_vector_op(s, is_fine ? X86_VRSQRT14PS : X86_VRSQRTPS, x, NO_OPERAND, 0);
    Operand root = product(s, x, inverse), estimate = op == IR_FSQRT ? root : inverse;
    Operand error =
        fused(s, X86_VFNMADD213PS, op == IR_FSQRT ? inverse : root, estimate, number(s, 1));
    if (op == IR_FRSQRT)
        error = x86_vector_op(s, X86_VMINPS, error, number(s, 1), 0);
    Operand step = product(s, error, estimate), slope = number(s, 0.5f);
    if (!is_fine)
        slope = fused(s, X86_VFMADD213PS, error, number(s, 0.375f), slope);
    Operand result = fused(s, X86_VFMADD213PS, step, slope, estimate);
    if (op == IR_FRSQRT)
        return result;
    Operand fixed = x86_new_vectors(s, 1);
    x86_emit(s, (Emit){X86_VFIXUPIMMPS, .args = {fixed, x, x86_splat(s, 4, KEEP_ZERO_AND_INFINITY)},
                       .tied = result});
    return fixed;
}
