/* Runs IR directly, one work-item at a time, as the reference that tests hold passes to.
 *
 * Functions may be raw or SSA. A value is its bits, zero-extended, and a pointer is a host address,
 * so the module has 8-byte pointers. The work-item is alone in its sub-group, barriers do nothing,
 * and there is no sampler: an image's handle points to an ImageView. Undefined values and fresh
 * slots hold junk, the same on every run. */
#pragma once

#include "ir/ir.h"

typedef struct InterpFrame InterpFrame;

/* Start one as `Interp interp = {.module = module}`, under job_run. Globals keep their contents
 * from one run to the next. */
typedef struct Interp {
    IrModule *module;
    uint64_t sysvals[NUM_SYSVALS];
    uint32_t queries; /* a bit for each IrQuery that holds */
    /* The memory behind local pointer arguments, for casts from the generic space. */
    const void *local_memory;
    size_t local_size;
    int estimate_error; /* added to the encoding of what FRCP and FRSQRT give */
    uint64_t steps;     /* instructions run so far */
    uint64_t max_steps; /* more than this fails the job; 0 sets no limit */

    VEC(uint8_t *) globals;
    InterpFrame *frame;
} Interp;

/* Takes a value for each parameter and writes one for each result. Reaching UNREACHABLE, or a
 * function with no body, fails the job. */
void interp_run(Interp *interp, const IrFunc *fn, const uint64_t *args, uint64_t *results);
void interp_run_builtin(Interp *interp, uint32_t index, const uint64_t *args, uint64_t *results);
