/* The optimiser. Each pass replaces a function's instructions and runs in about linear time. */
#pragma once

#include "ir/rewrite.h"

/* Turns raw functions into optimised SSA, callees first. Afterwards no BUILTIN or QUERY is left
 * (given an env), a function that no kernel reaches is a declaration, and a function that is still
 * called has no barrier, image handle, sampler or sub-group operation in it or below it. Recursion,
 * and a call of a function that was never defined, fail the job. */
void opt_module(IrModule *module, const IrEnv *env);

/* Fails the job as opt_module would, and changes nothing. */
void opt_check_calls(IrModule *module);

/* Removes unused values, phis, slots and constructs. */
void opt_dce(IrModule *module, IrFunc *fn, const IrEnv *env);

/* Orders straight-line code to need fewer registers, and says whether it changed anything. */
bool opt_reorder(IrModule *module, IrFunc *fn, const IrEnv *env);

/* Emits the body of function `index` of the library in place of a call. */
void opt_inline_builtin(Builder *b, uint32_t index, const Value *args, Value *results);
/* The same, or a call if the builtin asks for one and the target has calls. Needs an env. */
void opt_emit_builtin(Builder *b, uint32_t index, const Value *args, Value *results);

/* Honours CRULLER_DEBUG's verify, dump and time. Call it after every pass. */
void opt_pass_done(IrModule *module, const IrFunc *fn, const char *pass);

/* For a target that keeps bytes apart: joins those at the flagged addresses into dwords. */
void opt_merge_scattered(IrModule *module, IrFunc *fn, const IrEnv *env, const bool *is_scattered);
