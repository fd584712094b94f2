#include "ir/uses.h"

enum { NEAR = 48 };

IrUses *ir_find_uses(Arena *arena, const IrFunc *fn)
{
    IrUses *uses = NEW_ARRAY(arena, IrUses, fn->num_insts);
    for (Value v = fn->num_insts; --v;) {
        const Value *args = ir_args(fn, &fn->insts[v]);
        for (uint32_t i = 0; i < fn->insts[v].num_args; i++)
            uses[args[i]] = (IrUses){uses[args[i]].count + 1, v};
    }
    return uses;
}

bool ir_has_one_near_use(const IrFunc *fn, const IrUses *uses, Value value)
{
    if (uses[value].count != 1 || uses[value].first - value > NEAR)
        return false;
    for (Value between = value + 1; between < uses[value].first; between++)
        if (fn->insts[between].op == IR_LOOP)
            return false;
    return true;
}
