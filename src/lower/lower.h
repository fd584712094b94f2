/* Rewrites what a device lacks in terms of what it has. Each rewrite is here once, for all targets.
 */
#pragma once

#include "ir/builder.h"

typedef struct LowerCaps {
    bool has_int64, has_double;
    bool has_fma;              /* of f32; FMAD is left to the back end either way */
    bool has_half_conversions; /* to and from f32 */
    bool has_local_atomics_64;
    bool has_int_divide;           /* of 32 bits */
    bool has_loose_divide;         /* f32 FDIV under IR_LOOSE */
    bool has_exact_divide;         /* FDIV and FSQRT, correctly rounded, in f32 and f64 */
    bool has_double_rounding;      /* FFLOOR and its kin in f64 */
    bool has_unsigned_conversions; /* U2F and F2U of 32 bits */
    bool has_wide_conversions;     /* between floats and i64 */
    bool has_bit_counts;           /* CLZ, CTZ and POPCOUNT */
    bool divides_in_doubles;       /* which beats the routines for 32 bits */
    bool has_qword_access;
    bool interleaves_private; /* by dwords: a frame starts at 0, and is reached by aligned pieces */
    bool binds_segments;      /* program-scope data is a surface too */
    bool shares_sysvals;      /* any function can read them */
    bool binds_images;        /* as buffers: a handle is the address of the pixels */
    unsigned surface_align;   /* a bound buffer that is aligned less starts inside its surface */
    bool has_unaligned_access; /* of up to 4 bytes */
    bool has_unaligned_vectors;
    bool binds_buffers; /* a kernel's buffer argument can be a surface of its own */
} LowerCaps;

/* Leaves no f16 arithmetic, only f16 conversions to and from f32; no division, multiply-high or
 * bit count but of i32; and nothing that `caps` denies. */
void lower_arithmetic(IrModule *module, IrFunc *fn, const IrEnv *env, const LowerCaps *caps);

/* Follows lower_pointers, and leaves dead code. Floats that `caps` denies become integers. Without
 * has_int64 an i64 becomes two i32, the low one first, in phis, calls and ARG_BYTES too. What is
 * left of it:
 *   - a PACK, CONST or UNDEF that is a flat address, an operand of an ATOMIC, or cast to f64;
 *   - a kernel's PARAM, a SYSVAL, an ATOMIC, a BALLOT, an IMAGE_INFO or a cast from f64, which is
 *     used in those ways or read through TRUNC and HIGH.
 * The carry of x + y is ZEXT(ULT(x + y, x)), and the borrow of x - y is ZEXT(ULT(x, y)). */
void lower_types(IrModule *module, const uint32_t *order, const IrEnv *env, const LowerCaps *caps);

/* The functions that have a body, callees first and kernels last. Ends with UINT32_MAX. */
uint32_t *lower_call_order(const IrModule *module, Arena *arena);

/* Takes a small constant term out of an offset and returns it, to be added where that is free. */
uint64_t lower_take_displacement(const Builder *b, Value *offset);

/* What is left of a signed 32-bit offset into so large an object, less such a term, still fits. */
enum { MAX_DISPLACEMENT = 1 << 24, MAX_BOUND_BYTES = SMALL_BUFFER_BYTES - 2 * MAX_DISPLACEMENT };

/* Emits a routine of the builtin library, casting the bits of its operands and its result. A long
 * one is a call, if the target has calls, of a function that joins the module. */
Value lower_call_routine(Builder *b, const char *name, IrType type, const Value *args);
