#include "lower/lanes/calls.h"

enum { CHUNK_ROW, MASK_ROW, FIRST_VALUE_ROW };

void lanes_place_calls(LaneProgram *program)
{
    IrModule *module = program->module;
    program->callees = NEW_ARRAY(&module->job->arena, LaneCallee, module->funcs.len);
    for (uint32_t i = 0; i < module->funcs.len; i++) {
        IrFunc *fn = module->funcs.data[i];
        if (!fn->insts || fn->kernel)
            continue;
        uint64_t num_rows = FIRST_VALUE_ROW + MAX(fn->num_params, fn->num_results);
        program->callees[i] =
            (LaneCallee){lanes_reserve(module, program->plan, num_rows * row_bytes(program->plan)),
                         NEW_ARRAY(&module->job->arena, bool, fn->num_params)};
        fn->num_params = fn->num_results = 0;
        fn->only_computes = false; /* it now writes its rows */
    }
}

static Value row_address(const LaneMemory *m, const LaneCallee *callee, uint32_t row)
{
    return lanes_workspace_at(m->b, callee->rows + row * row_bytes(m->plan));
}

/* A uniform value fills its row too, since other calls may pass one that varies. */
static void put(const LaneMemory *m, const LaneCallee *callee, uint32_t row, Value value)
{
    lanes_store_value(m->b, row_address(m, callee, row), value, m->plan->lanes > 1);
}

static Value take(const LaneMemory *m, const LaneCallee *callee, uint32_t row, IrType type,
                  bool varies)
{
    return lanes_load_value(m->b, type, row_address(m, callee, row), varies && m->plan->lanes > 1);
}

void lanes_call(const LaneMemory *m, Rewriter *r, Value call, const bool *varying)
{
    Builder *b = m->b;
    const IrInst *inst = &r->old->insts[call];
    LaneCallee *callee = &m->program->callees[inst->imm];
    lanes_store_value(b, row_address(m, callee, CHUNK_ROW), m->chunk, false);
    put(m, callee, MASK_ROW, m->mask);
    callee->is_masked |= !is_true(b, m->mask) && m->plan->lanes > 1;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        put(m, callee, FIRST_VALUE_ROW + i, rewrite_arg(r, call, i));
        callee->varies[i] |= varying[ir_args(r->old, inst)[i]] && m->plan->lanes > 1;
    }
    Value guard = m->may_be_empty ? ir_if(b, lanes_any(b, m->mask, false)) : NO_VALUE;
    ir_call(b, inst->imm, NULL, NULL);
    if (guard)
        ir_end(b, NULL);
    for (Value v = call + 1; r->old->insts[v].op == IR_EXTRACT; v++)
        rewrite_define(
            r, v,
            take(m, callee, FIRST_VALUE_ROW + r->old->insts[v].imm, ir_type_of(r->old, v), true));
}

void lanes_enter(LaneMemory *m, Rewriter *r, const LaneCallee *own)
{
    m->chunk = take(m, own, CHUNK_ROW, IR_I32, false);
    if (own->is_masked)
        m->mask = take(m, own, MASK_ROW, IR_I1, true);
    for (Value v = 1; v < r->old->num_insts; v++) {
        const IrInst *inst = &r->old->insts[v];
        if (inst->op == IR_PARAM)
            rewrite_define(
                r, v,
                take(m, own, FIRST_VALUE_ROW + inst->imm, inst->type, own->varies[inst->imm]));
        else if (inst->op == IR_SYSVAL && inst->imm == SYSVAL_CHUNK)
            rewrite_define(r, v, m->chunk);
    }
}

void lanes_return(const LaneMemory *m, Rewriter *r, const LaneCallee *own, Value old)
{
    for (uint32_t i = 0; i < r->old->insts[old].num_args; i++)
        put(m, own, FIRST_VALUE_ROW + i, rewrite_arg(r, old, i));
    ir_return(m->b, NULL, 0);
}
