/* What the specification asks of each maths function. */
#pragma once

#include <mpfr.h>

#include "base/bits.h"

enum { HALF, FLOAT, DOUBLE, NUM_FORMATS };

/* Writes the true result, and what the function stores through its pointer if it has one. */
typedef void Reference(mpfr_t result, mpfr_t stored, mpfr_t *x);

typedef struct Function {
    const char *name;
    /* A letter for the result and each parameter: r is a real, i an int, and R and I are pointers
     * to those. */
    const char *shape;
    /* In ulps. 0 is correctly rounded, and a negative limit means that there is no such function.
     */
    double limit[NUM_FORMATS];
    /* One of these three. */
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    Reference *reference;
    /* The limits under relaxed maths, where they differ. An error may be within either the ulps or
     * the absolute error. */
    struct {
        double ulps, ulps_per_unit, absolute;
        double domain; /* the greatest |x| that they hold for, or 0 for any */
    } relaxed;
    bool is_approximate;      /* the relaxed limits always apply */
    bool may_flush;           /* denormal arguments and results go unchecked */
    bool has_negative_zeroes; /* where x < 0, an ulp is never smaller than that of 4 */
} Function;

extern const Function functions[];
extern const size_t num_functions;
