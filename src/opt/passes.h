/* The passes that opt_module runs. Those that return a flag say whether they changed anything. */
#pragma once

#include "opt/opt.h"

/* An arm is named by its opener or its ELSE. */
static inline Value opener_of_arm(const IrFunc *fn, Value arm)
{
    return fn->insts[arm].op == IR_ELSE ? fn->insts[fn->insts[arm].imm].imm : arm;
}

/* For an IF whose first arm ends by leaving `loop` at `exit`, and whose second is empty, the
 * instruction after its END. */
static inline Value past_loop_exit(const IrFunc *fn, Value loop, Value test, Value exit)
{
    const IrInst *jump = &fn->insts[ir_skip_floating(fn, exit)];
    const IrInst *other = &fn->insts[fn->insts[test].imm + 1];
    bool is_test = jump->op == IR_EXIT && jump->imm <= loop && other->op == IR_EXIT &&
                   other->imm == test && !other->num_args;
    return is_test ? ir_end_of(fn, test) + 1 : NO_VALUE;
}

/* The same, where that arm does nothing else. */
static inline Value past_loop_test(const IrFunc *fn, Value loop, Value test)
{
    return past_loop_exit(fn, loop, test, test + 1);
}

/* Turns variables, and slots that are only accessed at known offsets, into SSA values. It takes a
 * raw function without labels too, and with an env inlines BUILTINs on the way. */
bool opt_promote(IrModule *module, IrFunc *fn, const IrEnv *env);
/* Also takes small slots that are indexed at run time, which become selects. */
bool opt_promote_indexed(IrModule *module, IrFunc *fn, const IrEnv *env);

/* Whether the target can call a function with this signature. */
bool opt_can_call(const IrEnv *env, const IrFunc *fn);
/* Inlines the CALLs that are flagged in `chosen`, an array with an entry for each instruction. */
void opt_inline_calls(IrModule *module, IrFunc *fn, const IrEnv *env, const bool *chosen);
/* A hook that replaces a BUILTIN, given an env. */
bool opt_expand_builtin(Rewriter *r, Value old);

bool opt_unroll(IrModule *module, IrFunc *fn, const IrEnv *env);

/* Gives a kernel a private copy of each by-value argument that is still read through its pointer.
 */
bool opt_copy_arguments(IrModule *module, IrFunc *fn, const IrEnv *env);
/* A hook that lets a PTR_ADD follow its base into another space. */
bool opt_retype_pointer(Rewriter *r, Value old);

/* Moves each instruction to just before the opener that `precedes` gives it, if any. Its
 * operands follow it. */
void opt_move_before(IrModule *module, IrFunc *fn, const IrEnv *env, Value *precedes);

/* The rest need an env, and a function without dead code. */
bool opt_resolve_spaces(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_share_tables(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_thread(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_sink_stores(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_lift(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_combine(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_share_branches(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_defer_stores(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_forward(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_carry(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_batch(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_merge(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_rotate(IrModule *module, IrFunc *fn, const IrEnv *env);
bool opt_hoist(IrModule *module, IrFunc *fn, const IrEnv *env);

/* A function's three stages: before inlining, after it, and last, if it stays in the program. */
void opt_make_ssa(IrModule *module, IrFunc *fn, const IrEnv *env);
void opt_free_slots(IrModule *module, IrFunc *fn, const IrEnv *env);
void opt_finish(IrModule *module, IrFunc *fn, const IrEnv *env);

/* Reports a pass as done, and removes the dead code that it left. */
void opt_clean_up(IrModule *module, IrFunc *fn, const char *pass);

/* The largest slot that is worth keeping in values. */
enum { MAX_PROMOTED_BYTES = 2048 };
