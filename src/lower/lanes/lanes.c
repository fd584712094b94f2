/* Lays out the workspace, and runs the passes. */
#include "lower/lanes/calls.h"
#include "opt/passes.h"

enum { MAX_WORKSPACE_BYTES = 1 << 30, VECTOR_ALIGN = 64 };

uint32_t lanes_reserve(const IrModule *module, LanePlan *plan, uint64_t bytes)
{
    uint32_t offset = align_up32(plan->workspace_end, VECTOR_ALIGN);
    if (offset + bytes > MAX_WORKSPACE_BYTES)
        diag_fatal(module->job, module->funcs.data[0]->line,
                   "a work-group's private memory passes the limit of 1 GiB");
    plan->workspace_end = offset + (uint32_t)bytes;
    return offset;
}

static void rebuild_ssa(IrModule *module, IrFunc *fn, const char *raw_name, const char *name)
{
    opt_pass_done(module, fn, raw_name);
    opt_promote(module, fn, NULL);
    opt_clean_up(module, fn, name);
}

void lanes_lower(IrModule *module, const uint32_t *order, LanePlan *plan)
{
    uint32_t count = 0;
    for (; order[count] != UINT32_MAX; count++)
        opt_clean_up(module, module->funcs.data[order[count]], "lowered");
    IrFunc *kernel = module->funcs.data[order[count - 1]];
    LaneProgram program = {module, plan, ir_has_op(kernel, IR_BARRIER)};
    lanes_split_at_guards(&program, kernel);
    opt_clean_up(module, kernel, "guards");
    lanes_place_memory(&program);
    lanes_place_calls(&program);
    while (count--) {
        lanes_linearise(&program, order[count]);
        rebuild_ssa(module, module->funcs.data[order[count]], "linearise", "masks");
    }
    lanes_loop_over_chunks(&program, kernel);
    rebuild_ssa(module, kernel, "regions", "group");
}
