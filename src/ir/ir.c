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
