/* The rules of opt_combine. Each looks at the old function, whose ranges and uses are known, and
 * returns the new value or NO_VALUE. */
#pragma once

#include "ir/ranges.h"
#include "opt/passes.h"

typedef struct Uses {
    uint32_t all;
    uint32_t as_addend;  /* by sums that could absorb a product */
    uint32_t as_divisor; /* by divisions that may go through a reciprocal */
    Value divided_by;    /* in a UDIV or SDIV */
} Uses;

typedef struct Combiner {
    Rewriter *r;
    Builder *b;
    const IrFunc *old;
    const IrRange *ranges;
    Uses *uses;
    const bool *shares_offset; /* for each PTR_ADD; see combine_find_shared_offsets */
} Combiner;

Value combine_division(const Combiner *c, const IrInst *inst);
/* Flags the PTR_ADDs whose offset differs from another's by a constant. */
bool *combine_find_shared_offsets(const Combiner *c);
Value combine_address(const Combiner *c, Value add);

static inline Value combined(const Combiner *c, Value old)
{
    return rewrite_value(c->r, old);
}
