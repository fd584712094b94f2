/* Gives a function's values and variables few registers, so that a work-group's stay in the cache.
 *
 * A life is one interval of the instructions' order. It covers both arms of a branch and the whole
 * of a loop that uses it, so an instruction may write the lanes of its result that are not active.
 */
#include "check/program.h"

typedef struct Life {
    Value first, last; /* first is NO_VALUE for a variable that lives from the function's start */
    Value scope_end;   /* of the arm that declares a variable */
    Value next_set;    /* of a variable, while walking backwards */
    uint32_t reg;
} Life;

typedef struct Release {
    uint32_t reg;
    struct Release *next;
} Release;

typedef struct Allocator {
    Arena *arena;
    Code *code;
    const IrFunc *fn;
    Life *values, *vars;
    bool *is_alias; /* a GET whose variable does not change while it lives */
    VEC(Value) loops;
    VEC(uint32_t) spare;
    Release **releases; /* after each instruction */
} Allocator;

static void find_nesting(Allocator *a)
{
    VEC(Value) closers = {0};
    VEC_PUSH(a->arena, closers, a->fn->num_insts);
    for (Value v = 1; v < a->fn->num_insts; v++) {
        const IrInst *inst = &a->fn->insts[v];
        Step *step = &a->code->steps[v];
        closers.len -= inst->op == IR_ELSE || inst->op == IR_END;
        step->closer = VEC_LAST(closers);
        if (ir_has(inst, OP_OPENS))
            step->detail = closers.len - 1;
        if (ir_has(inst, OP_OPENS) || inst->op == IR_ELSE)
            VEC_PUSH(a->arena, closers, inst->imm);
        a->code->own.depth = MAX(a->code->own.depth, closers.len);
    }
}

static void use(Allocator *a, Life *life, Value at)
{
    for (uint32_t i = a->loops.len; i-- && a->loops.data[i] > life->first;)
        at = a->fn->insts[a->loops.data[i]].imm;
    life->last = MAX(life->last, at);
}

static void find_lives(Allocator *a)
{
    for (Value v = 1; v < a->fn->num_insts; v++) {
        const IrInst *inst = &a->fn->insts[v];
        a->values[v] = (Life){v, MAX(v, a->values[v].last)};
        for (uint32_t i = 0; i < inst->num_args; i++)
            use(a, &a->values[ir_args(a->fn, inst)[i]], v);
        if (inst->op == IR_LOOP)
            VEC_PUSH(a->arena, a->loops, v);
        a->loops.len -= inst->op == IR_END && a->fn->insts[inst->imm].op == IR_LOOP;
        if (inst->op != IR_GET && inst->op != IR_SET)
            continue;
        Life *var = &a->vars[inst->imm];
        if (!var->last && inst->op == IR_SET)
            *var = (Life){v, .scope_end = a->code->steps[v].closer};
        else if (v > var->scope_end)
            var->first = NO_VALUE;
        use(a, var, v);
    }
}

static void find_aliases(Allocator *a)
{
    for (Value v = a->fn->num_insts; --v;) {
        const IrInst *inst = &a->fn->insts[v];
        if (inst->op == IR_SET) {
            a->vars[inst->imm].next_set = v;
        } else if (inst->op == IR_GET) {
            Life *var = &a->vars[inst->imm];
            a->is_alias[v] = !var->next_set || var->next_set > a->values[v].last;
            if (a->is_alias[v])
                var->last = MAX(var->last, a->values[v].last);
        }
    }
}

static uint32_t take(Allocator *a, Value last)
{
    Release *release = NEW_UNINIT(a->arena, Release, 1);
    release->reg = a->spare.len ? VEC_POP(a->spare) : (uint32_t)a->code->own.registers++;
    release->next = a->releases[last];
    return (a->releases[last] = release)->reg;
}

/* Jumps fill a phi's incoming register from anywhere in the construct. */
static void take_incoming(Allocator *a, Value owner, Value last)
{
    for (Value phi = owner + 1; phi < a->fn->num_insts && a->fn->insts[phi].op == IR_PHI; phi++)
        a->code->steps[phi].detail = take(a, MAX(phi, last));
}

static void assign(Allocator *a, Value v)
{
    const IrInst *inst = &a->fn->insts[v];
    Step *step = &a->code->steps[v];
    if (ir_has(inst, OP_OPENS)) {
        take_incoming(a, v, ir_end_of(a->fn, v));
        take_incoming(a, ir_end_of(a->fn, v), NO_VALUE);
    } else if (inst->op == IR_SET) {
        Life *var = &a->vars[inst->imm];
        step->detail = var->first == v;
        step->reg = var->reg = step->detail ? take(a, var->last) : var->reg;
    } else if (inst->op == IR_GET) {
        step->detail = a->vars[inst->imm].reg;
        step->reg = a->is_alias[v] ? step->detail : take(a, a->values[v].last);
    } else if (inst->op == IR_PARAM) {
        step->reg = inst->imm;
    } else if (inst->type && !ir_has(inst, OP_FLOATS)) {
        step->reg = take(a, a->values[v].last);
    }
}

void assign_registers(Job *job, Code *code)
{
    const IrFunc *fn = &code->fn;
    Arena *scratch = &job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Allocator a = {scratch,
                   code,
                   fn,
                   NEW_ARRAY(scratch, Life, fn->num_insts),
                   NEW_ARRAY(scratch, Life, fn->num_vars),
                   NEW_ARRAY(scratch, bool, fn->num_insts),
                   .releases = NEW_ARRAY(scratch, Release *, fn->num_insts)};
    code->steps = NEW_ARRAY(&job->arena, Step, fn->num_insts);
    find_nesting(&a);
    find_lives(&a);
    find_aliases(&a);
    uint32_t first_var = fn->num_params + fn->num_results;
    for (Life *var = a.vars; var < a.vars + fn->num_vars; var++)
        if (var->last && !var->first)
            var->reg = first_var + code->num_undeclared++;
    code->own.registers = first_var + code->num_undeclared;
    for (Value v = 1; v < fn->num_insts; v++) {
        assign(&a, v);
        for (const Release *release = a.releases[v]; release; release = release->next)
            VEC_PUSH(scratch, a.spare, release->reg);
    }
    arena_release(scratch, mark);
}
