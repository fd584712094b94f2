/* Carries out what hoisting and lifting have decided. */
#include "opt/passes.h"

typedef struct Moves {
    const Value *precedes;
    Value *next; /* a list, from each opener, of what moves before it */
} Moves;

static bool move_hook(Rewriter *r, Value old)
{
    const Moves *moves = r->context;
    if (!ir_has(&r->old->insts[old], OP_OPENS))
        return moves->precedes[old];
    SourceLine line = r->b->line;
    for (Value v = moves->next[old]; v; v = moves->next[v]) {
        r->b->line = r->old->insts[v].line;
        rewrite_copy(r, v);
    }
    r->b->line = line;
    return false;
}

void opt_move_before(IrModule *module, IrFunc *fn, const IrEnv *env, Value *precedes)
{
    Moves moves = {precedes, NEW_ARRAY(&module->job->scratch, Value, fn->num_insts)};
    for (Value v = fn->num_insts; --v;) {
        const IrInst *inst = &fn->insts[v];
        Value opener = precedes[v];
        if (!opener)
            continue;
        for (uint32_t i = 0; i < inst->num_args; i++) {
            Value arg = inst->args[i];
            if (arg > opener && !ir_has(&fn->insts[arg], OP_FLOATS) &&
                (!precedes[arg] || precedes[arg] > opener))
                precedes[arg] = opener;
        }
        if (inst->op != IR_EXTRACT) {
            moves.next[v] = moves.next[opener];
            moves.next[opener] = v;
        }
    }
    rewrite_func(module, fn, env, move_hook, NULL, &moves);
}
