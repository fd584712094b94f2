/* Calls of the builtin functions, which no header declares. */
#pragma once

#include "clc/irgen.h"
#include "clc/sema.h"

/* Checks a call whose arguments have been through expr_value and hold no error. `own` lists the
 * program's overloadable functions of that name, none of which matches exactly; it may be NULL.
 * Gives NULL, and reports nothing, if no builtin has the name, or if `own` is given and no builtin
 * suits. `args` may be changed but not kept. */
Expr *builtin_check_call(Clc *c, Ident *name, SourceLoc loc, Function *own, Expr **args,
                         uint32_t count);

/* Evaluates the arguments of an EXPR_BUILTIN, and the call. */
void builtin_generate(IrGen *g, const Expr *call, Value *out);
