/* `if (a && b)` first computes a truth value through a phi, and then branches on it. Where one way
 * into the phi is a constant that leads to a mere jump, the second IF moves into the other way. */
#include "ir/uses.h"
#include "opt/passes.h"

enum { MAX_DEPTH = 16 };

typedef struct Thread {
    Value second;        /* the IF on the phi, or on its negation */
    bool is_first_known; /* which arm of the first IF passes the constant */
    Value jump;          /* all that the second IF does then */
} Thread;

typedef struct Threader {
    Thread *threads; /* for each IF */
    unsigned depth;
} Threader;

/* The terminator of an arm that holds nothing else. */
static Value lone_terminator(const IrFunc *fn, Value arm)
{
    Value v = ir_skip_floating(fn, arm + 1);
    return ir_has(&fn->insts[v], OP_TERMINATES) ? v : NO_VALUE;
}

static bool is_exit_from(const IrInst *jump, Value opener)
{
    return jump->op == IR_EXIT && jump->imm == opener;
}

static Thread find_thread(const IrFunc *fn, const IrUses *uses, Value first)
{
    const IrInst *insts = fn->insts;
    Value middle = insts[first].imm, end = insts[middle].imm, phi = end + 1;
    if (insts[phi].op != IR_PHI || insts[phi].type != IR_I1 || uses[phi].count != 1 ||
        uses[first].count != 2)
        return (Thread){0};
    Value condition = phi, second = ir_skip_floating(fn, phi + 1);
    if (insts[second].op == IR_NOT && insts[second].args[0] == phi && uses[second].count == 1)
        second = ir_skip_floating(fn, (condition = second) + 1);
    const IrInst *exits[] = {&insts[middle - 1], &insts[end - 1]};
    if (insts[second].op != IR_IF || insts[second].args[0] != condition)
        return (Thread){0};
    for (int i = 0; i < 2; i++)
        if (!is_exit_from(exits[i], first))
            return (Thread){0};
    for (int i = 0; i < 2; i++) {
        uint64_t known;
        if (!ir_get_const(fn, exits[i]->args[0], &known) ||
            !lone_terminator(fn, i ? middle : first))
            continue;
        Value jump = lone_terminator(fn, known == (condition == phi) ? second : insts[second].imm);
        if (jump)
            return (Thread){second, i == 0, jump};
    }
    return (Thread){0};
}

static bool thread_hook(Rewriter *r, Value first)
{
    Threader *t = r->context;
    const IrFunc *old = r->old;
    if (old->insts[first].op != IR_IF)
        return false;
    Thread thread = t->threads[first];
    if (thread.second == first)
        return true;
    if (!thread.second || t->depth == MAX_DEPTH)
        return false;
    Value middle = old->insts[first].imm, end = ir_end_of(old, first);
    Value last = (thread.is_first_known ? end : middle) - 1,
          second_end = ir_end_of(old, thread.second);
    Value *results = &r->map[second_end + 1];
    /* A jump that leaves comes first, so that what the other way loads stays visible. */
    bool jumps_first =
        thread.is_first_known || !is_exit_from(&old->insts[thread.jump], thread.second);
    Value condition = rewrite_arg(r, first, 0);
    if (jumps_first != thread.is_first_known)
        condition = ir_unary(r->b, IR_NOT, condition);
    Value label = r->map[thread.second] = ir_if(r->b, condition);
    if (jumps_first) {
        rewrite_range(r, thread.jump, thread.jump + 1);
        ir_else(r->b);
    }
    t->depth++;
    rewrite_range(r, (thread.is_first_known ? middle : first) + 1, last);
    if (r->b->is_reachable) {
        r->map[end + 1] = rewrite_arg(r, last, 0);
        rewrite_range(r, end + 2, second_end + 1);
        ir_exit(r->b, label, results, ir_count_phis(old, second_end));
    }
    t->depth--;
    if (!jumps_first) {
        ir_else(r->b);
        r->map[thread.second] = label;
        rewrite_range(r, thread.jump, thread.jump + 1);
    }
    ir_end(r->b, results);
    /* The copy goes on to the second IF, which is done. */
    r->map[end + 1] = ir_undef(r->b, IR_I1);
    t->threads[thread.second].second = thread.second;
    return true;
}

bool opt_thread(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Value v = 1;
    while (v < fn->num_insts && (fn->insts[v].op != IR_PHI || fn->insts[v].type != IR_I1))
        v++;
    if (v == fn->num_insts)
        return false;
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    IrUses *uses = ir_find_uses(scratch, fn);
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        if (inst->op == IR_EXIT)
            uses[inst->imm].count++;
    Threader t = {NEW_ARRAY(scratch, Thread, fn->num_insts)};
    bool *is_second = NEW_ARRAY(scratch, bool, fn->num_insts), has_work = false;
    for (v = 1; v < fn->num_insts; v++) {
        if (fn->insts[v].op != IR_IF || is_second[v])
            continue;
        t.threads[v] = find_thread(fn, uses, v);
        has_work |= is_second[t.threads[v].second] = t.threads[v].second;
    }
    if (has_work)
        rewrite_func(module, fn, env, thread_hook, NULL, &t);
    arena_release(scratch, mark);
    return has_work;
}
