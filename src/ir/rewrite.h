/* The shape of nearly every pass: copy a function through the builder, replacing some instructions.
 *
 * The copy follows constant conditions, skips what has become unreachable, and maps floating values
 * on first use. */
#pragma once

#include "ir/builder.h"

typedef struct Rewriter Rewriter;

/* Sees each reachable instruction but for the floating ones, PHI, ELSE and END. Returns false to
 * have it copied. Otherwise it has emitted the replacement, and given its value to rewrite_define
 * or rewrite_define_tuple; for an opener, it has replaced the whole construct and defined its phis.
 */
typedef bool RewriteHook(Rewriter *r, Value old);

/* Returns the replacement of a floating value, or NO_VALUE to have it copied. A replacement that
 * does not float is asked for again at each use. */
typedef Value RewriteFloatHook(Rewriter *r, Value old);

struct Rewriter {
    Builder *b;
    const IrFunc *old;
    Value *map; /* old value to new; an old opener to its new label */
    RewriteHook *hook;
    RewriteFloatHook *float_hook; /* may be NULL */
    void *context;
};

/* Replaces fn's instructions with their copy. Either hook may be NULL. */
void rewrite_func(IrModule *module, IrFunc *fn, const IrEnv *env, RewriteHook *hook,
                  RewriteFloatHook *float_hook, void *context);

Value rewrite_value(Rewriter *r, Value old);
/* The new value of operand `index` of an old instruction. */
Value rewrite_arg(Rewriter *r, Value old, uint32_t index);
/* Emits the plain copy of an instruction that is not structure, and defines it. */
void rewrite_copy(Rewriter *r, Value old);
/* Defines the EXTRACTs of an old tuple, which the copy then passes over. */
void rewrite_define_tuple(Rewriter *r, Value old, const Value *components);

static inline void rewrite_define(Rewriter *r, Value old, Value replacement)
{
    r->map[old] = replacement;
}
