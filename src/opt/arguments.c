/* Back ends read a kernel's by-value arguments only through ARG_BYTES, at fixed offsets. */
#include "opt/passes.h"

static bool is_by_value(const IrFunc *fn, const IrInst *inst)
{
    return inst->op == IR_PARAM && fn->kernel->args[inst->imm].kind == ARG_VALUE;
}

static Value copy_to_slot(Builder *b, uint32_t index)
{
    const KernelArg *arg = &b->fn->kernel->args[index];
    if (arg->size > UINT16_MAX)
        diag_fatal(b->module->job, b->fn->line, "argument '%s' of kernel '%s' is too large",
                   arg->name, b->fn->name);
    IrSlot slot = {arg->size, MAX(arg->align, 4), arg->name};
    Value address = ir_leaf(b, IR_SLOT, IR_PTR_PRIVATE, ir_add_slot(b->module, b->fn, slot));
    uint32_t step = MIN(arg->size & -arg->size, 4);
    for (uint32_t at = 0; at < arg->size; at += step) {
        IrInst head = {IR_ARG_BYTES, (uint8_t)ir_int_type(step), (uint16_t)at, .imm = index};
        Value bytes = ir_emit(b, head, NULL, 0);
        ir_store(b, ir_binary_imm(b, IR_PTR_ADD, address, at), &bytes, ir_access(1, step), 0);
    }
    return address;
}

bool opt_retype_pointer(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    if (inst->op != IR_PTR_ADD)
        return false;
    Value base = rewrite_arg(r, old, 0);
    rewrite_define(r, old, ir_binary(r->b, IR_PTR_ADD, base, rewrite_arg(r, old, 1)));
    return true;
}

bool opt_copy_arguments(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    Value v = fn->kernel ? 1 : fn->num_insts;
    while (v < fn->num_insts && !is_by_value(fn, &fn->insts[v]))
        v++;
    if (v == fn->num_insts)
        return false;
    Rewrite w;
    rewrite_start(&w, module, fn, env);
    w.b.line = fn->line;
    for (; v < w.old.num_insts; v++)
        if (is_by_value(fn, &w.old.insts[v]))
            rewrite_define(&w.r, v, copy_to_slot(&w.b, w.old.insts[v].imm));
    w.r.hook = opt_retype_pointer;
    rewrite_range(&w.r, 1, w.old.num_insts);
    rewrite_finish(&w);
    return true;
}
