/* Orders functions by a depth-first walk of their calls. */
#include "lower/lower.h"

typedef struct Visit {
    uint32_t func;
    Value next;
} Visit;

uint32_t *lower_call_order(const IrModule *module, Arena *arena)
{
    uint32_t num_funcs = module->funcs.len, count = 0;
    uint32_t *order = NEW_UNINIT(arena, uint32_t, num_funcs + 1);
    bool *seen = NEW_ARRAY(arena, bool, num_funcs);
    Visit *stack = NEW_UNINIT(arena, Visit, num_funcs);
    for (uint32_t root = 0; root < num_funcs; root++) {
        if (!module->funcs.data[root]->kernel)
            continue;
        stack[0] = (Visit){root, 1};
        for (uint32_t depth = 1; depth;) {
            Visit *top = &stack[depth - 1];
            const IrFunc *fn = module->funcs.data[top->func];
            while (top->next < fn->num_insts &&
                   (fn->insts[top->next].op != IR_CALL || seen[fn->insts[top->next].imm]))
                top->next++;
            if (top->next < fn->num_insts) {
                uint32_t callee = fn->insts[top->next].imm;
                seen[callee] = true;
                stack[depth++] = (Visit){callee, 1};
            } else if (--depth) {
                order[count++] = top->func;
            }
        }
    }
    for (uint32_t func = 0; func < num_funcs; func++)
        if (module->funcs.data[func]->kernel && module->funcs.data[func]->insts)
            order[count++] = func;
    order[count] = UINT32_MAX;
    return order;
}
