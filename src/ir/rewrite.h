/* The shape of nearly every pass: copy a function through the builder, replacing some instructions.
 *
 * The copy follows constant conditions, skips what has become unreachable, and maps floating values
 * on first use. */
#pragma once

#include "ir/builder.h"

typedef struct Rewriter Rewriter;

/* Sees each reachable instruction but for the floating ones, PHI, EXTRACT, ELSE and END. Returns
 * false to have it copied. Otherwise it has emitted the replacement, and given its value to
 * rewrite_define or rewrite_define_tuple; for an opener, it has replaced the whole construct and
 * defined its phis.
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

/* The same in steps, for a pass that walks the function itself. Finishing releases the scratch
 * memory taken since the start. */
typedef struct Rewrite {
    Rewriter r;
    Builder b;
    IrFunc old;
    ArenaMark mark;
} Rewrite;

void rewrite_start(Rewrite *w, IrModule *module, IrFunc *fn, const IrEnv *env);
void rewrite_finish(Rewrite *w);

/* Prepares to copy from any function into a builder, with no hooks. */
void rewrite_begin(Rewriter *r, Builder *b, const IrFunc *old);
/* Copies the instructions from `first` up to `end`, and may do so more than once. */
void rewrite_range(Rewriter *r, Value first, Value end);

Value rewrite_floating(Rewriter *r, Value old);

static inline Value rewrite_value(Rewriter *r, Value old)
{
    return r->map[old] ? r->map[old] : rewrite_floating(r, old);
}

/* The new value of operand `index` of an old instruction. */
static inline Value rewrite_arg(Rewriter *r, Value old, uint32_t index)
{
    return rewrite_value(r, ir_args(r->old, &r->old->insts[old])[index]);
}

/* The new values of all its operands, in scratch memory. */
Value *rewrite_args(Rewriter *r, Value old);

/* Emits the plain copy of what a hook was shown, and defines it and its EXTRACTs. */
void rewrite_copy(Rewriter *r, Value old);
void rewrite_copy_with(Rewriter *r, Value old, const Value *args);
/* Defines the EXTRACTs of an old tuple, which the copy then passes over. */
void rewrite_define_tuple(Rewriter *r, Value old, const Value *components);

static inline void rewrite_define(Rewriter *r, Value old, Value replacement)
{
    r->map[old] = replacement;
}
