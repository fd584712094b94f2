/* Rewrites what a device lacks in terms of what it has. Each rewrite is here once, for all targets.
 */
#pragma once

#include "ir/builder.h"

typedef struct LowerCaps {
    bool has_int_divide;      /* of 32 bits */
    bool has_loose_divide;    /* f32 FDIV under IR_LOOSE */
    bool has_exact_divide;    /* FDIV and FSQRT, correctly rounded, in f32 and f64 */
    bool has_double_rounding; /* FFLOOR and its kin in f64 */
    bool has_local_atomics_64;
    bool has_unaligned_access; /* of up to 4 bytes */
    bool binds_buffers;        /* a kernel's buffer argument can be a surface of its own */
} LowerCaps;

/* Leaves no f16 arithmetic, only f16 conversions to and from f32; no division, multiply-high or
 * bit count but of i32; and nothing that `caps` denies. */
void lower_arithmetic(IrModule *module, IrFunc *fn, const IrEnv *env, const LowerCaps *caps);

/* The functions that have a body, callees first and kernels last. Ends with UINT32_MAX. */
uint32_t *lower_call_order(const IrModule *module, Arena *arena);

/* Emits a routine of the builtin library, casting the bits of its operands and its result. */
Value lower_call_routine(Builder *b, const char *name, IrType type, const Value *args);
