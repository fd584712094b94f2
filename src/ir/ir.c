#include "ir/ir.h"

const IrOpInfo ir_ops[IR_NUM_OPS] = {
#define OP(name, ...) {__VA_ARGS__},
#include "ir/ops.def"
#undef OP
};

IrModule *ir_new_module(Job *job, const IrLibrary *library, unsigned pointer_bytes)
{
    IrModule *module = NEW(&job->arena, IrModule);
    *module = (IrModule){.job = job, .library = library, .pointer_bytes = pointer_bytes};
    return module;
}

uint32_t ir_add_func(IrModule *module, const char *name)
{
    IrFunc *fn = NEW(&module->job->arena, IrFunc);
    fn->name = name;
    VEC_PUSH(&module->job->arena, module->funcs, fn);
    return module->funcs.len - 1;
}

uint32_t ir_add_global(IrModule *module, IrGlobal global)
{
    VEC_PUSH(&module->job->arena, module->globals, global);
    return module->globals.len - 1;
}

uint32_t ir_add_slot(IrModule *module, IrFunc *fn, IrSlot slot)
{
    VEC_PUSH(&module->job->arena, fn->slots, slot);
    return fn->slots.len - 1;
}

bool ir_invert_compare(IrInst *inst)
{
    static const uint8_t inverses[IR_NUM_OPS] = {
        [IR_IEQ] = IR_INE, [IR_INE] = IR_IEQ, [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT,
        [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT, [IR_FEQ] = IR_FNE, [IR_FNE] = IR_FEQ,
        [IR_FLT] = IR_FLE, [IR_FLE] = IR_FLT,
    };
    bool is_ordering = inst->op == IR_FLT || inst->op == IR_FLE;
    if (!inverses[inst->op] || (is_ordering && !(inst->flags & IR_FINITE)))
        return false;
    inst->op = inverses[inst->op];
    if (!ir_has(inst, OP_COMMUTES)) {
        Value first = inst->args[0];
        inst->args[0] = inst->args[1];
        inst->args[1] = first;
    }
    return true;
}

Value ir_split_address(const IrFunc *fn, Value address, int64_t *offset)
{
    uint64_t sum = 0, bits;
    for (const IrInst *add;
         (add = &fn->insts[address])->op == IR_PTR_ADD && ir_get_const(fn, add->args[1], &bits);
         address = add->args[0])
        sum += (uint64_t)sign_extend(bits, ir_type_bits(ir_type_of(fn, add->args[1])));
    *offset = (int64_t)sum;
    return address;
}

Value ir_split_sum(const IrFunc *fn, Value sum, int64_t *addend)
{
    const IrInst *add = &fn->insts[sum];
    uint64_t bits;
    bool splits = add->op == IR_IADD && add->flags & IR_NO_SIGNED_WRAP &&
                  ir_get_const(fn, add->args[1], &bits);
    *addend = splits ? sign_extend(bits, ir_type_bits(add->type)) : 0;
    return splits ? add->args[0] : sum;
}
