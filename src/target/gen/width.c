/* Compiles a kernel, with the functions that it calls, at the widest SIMD width that fits. */
#include "target/gen/compiler.h"

enum {
    FORCED_SPILL_REGS = 12, /* grows by the step until the code fits */
    FORCED_SPILL_STEP = 4,
    OVERHEAD_REGS = 6, /* the header, the spare register and uniform values */
    /* SIMD16 is worth some trouble: SIMD8 issues twice the instructions for the same work. */
    PREFERRED_LANES = 16,
    TOLERATED_SPILL_PERCENT = 6,
    ANY_SPILLS = 100,
};

static uint32_t *places_of(const GenFunc *f, MachRef ref)
{
    unsigned count = f->mach.insts.data[ref].num_operands;
    uint32_t *places = NEW_UNINIT(&f->job->arena, uint32_t, count);
    for (unsigned i = 0; i < count; i++)
        places[i] = mach_operands(&f->mach, ref)[i].place;
    return places;
}

static bool allocate(GenFunc *f, FuncCode *code)
{
    const GenCaps *caps = f->caps;
    uint16_t flag_bytes = f->lanes > 16 ? 4 : 2;
    RegFile files[] = {
        {.id = FILE_FLAG,
         .num_regs = (uint16_t)(caps->num_flags * 4 / flag_bytes),
         .reg_bytes = flag_bytes,
         .unit_bytes = flag_bytes,
         .spill_file = FILE_GRF,
         .spill_granule = 4},
        {.id = FILE_GRF,
         .num_regs = (uint16_t)f->num_regs,
         .reg_bytes = caps->reg_bytes,
         .unit_bytes = 4,
         .spill_file = MACH_MEMORY,
         .spill_granule = caps->reg_bytes},
    };
    if (!gen_has_op(caps, GEN_GOTO))
        bitset_set(files[0].reserved.words, RUNNING_FLAG);
    bitset_set(files[1].reserved.words, HEADER_REG);
    for (unsigned reg = MIN(code->num_regs, gen_first_spare(f)); reg < f->num_regs; reg++)
        bitset_set(files[1].reserved.words, reg);
    mach_remove_dead(&f->mach);
    regalloc_coalesce(&f->mach);
    gen_schedule(f, f->kernel ? code->num_regs : code->num_regs / 2);
    for (unsigned i = 0; i < COUNT_OF(files); i++) {
        RegUsage usage;
        if (!regalloc_file(&f->mach, &files[i], &usage))
            return false;
        if (f->job->debug.verify)
            regalloc_check(&f->mach, &files[i]);
        code->clobbers.regs[files[i].id] = usage.touched;
        code->num_spilled = usage.num_spilled;
    }
    if (code->num_spilled) {
        code->spill_end = regalloc_memory(&f->mach, code->spill_end);
        code->spill_percent = regalloc_spill_percent(&f->mach);
    }
    return true;
}

static FuncCode *compile_func(Compiler *c, uint32_t index, unsigned lanes, unsigned num_regs,
                              ZebinKernel *kernel)
{
    const IrFunc *fn = c->module->funcs.data[index];
    FuncCode *code = c->code[index];
    if (!kernel && code && code->lanes == lanes && code->num_regs == num_regs)
        return code;
    code = c->code[index] = NEW(&c->job->arena, FuncCode);
    *code = (FuncCode){.lanes = lanes, .num_regs = num_regs};
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
        if (inst->op == IR_CALL)
            code->spill_end = MAX(code->spill_end, c->code[inst->imm]->spill_end);

    ArenaMark mark = arena_mark(&c->job->scratch);
    unsigned part_lanes = MIN(lanes, c->caps->send_lanes);
    GenFunc f = {
        .job = c->job,
        .caps = c->caps,
        .module = c->module,
        .fn = fn,
        .varying = c->varying[index],
        .memory = &c->memory[index],
        .callees = c->code,
        .kernel = kernel,
        .float_mode = kernel && c->uses_floats[index] && c->caps->has_denormals ? c->float_mode : 0,
        .lanes = lanes,
        .part_lanes = part_lanes,
        .num_parts = lanes / part_lanes,
        .num_regs = MAX(num_regs, USUAL_REGS),
    };
    gen_select(&f);
    code->has_global_atomics = f.has_global_atomics;
    code->fits = allocate(&f, code);
    if (code->fits)
        gen_assemble(&f, code);
    if (code->fits && !kernel) {
        code->param_places = places_of(&f, f.entry);
        code->result_places = places_of(&f, f.exit);
    }
    arena_release(&c->job->scratch, mark);
    return code;
}

static bool try_compile(Compiler *c, const FuncList *funcs, unsigned lanes, unsigned num_regs,
                        unsigned spill_percent, ZebinKernel *kernel)
{
    uint32_t index = VEC_LAST(*funcs);
    *kernel = (ZebinKernel){.info = *c->module->funcs.data[index]->kernel,
                            .num_regs = MAX(num_regs, USUAL_REGS)};
    VEC_EACH (func, *funcs) {
        const FuncCode *code =
            compile_func(c, *func, lanes, num_regs, *func == index ? kernel : NULL);
        if (!code->fits || code->spill_percent > spill_percent)
            return false;
        kernel->has_global_atomics |= code->has_global_atomics;
    }
    return gen_scratch_bytes(c->code[index], &c->memory[index]) <= MAX_SCRATCH_BYTES;
}

bool gen_fits_registers(const Compiler *c, uint32_t index, unsigned lanes, unsigned regs)
{
    return c->pressure[index] * lanes * 4 <= (regs - OVERHEAD_REGS) * c->caps->reg_bytes;
}

static bool is_mostly_qwords(const IrFunc *fn)
{
    uint32_t count = 0;
    for (Value v = 1; v < fn->num_insts; v++)
        count += ir_type_bits(ir_type_of(fn, v)) == 64;
    return count > fn->num_insts / 2;
}

/* At the preferred width a kernel may also take twice the registers, or spill a little. That gains
 * nothing for qwords, which go eight lanes at a time anyway. */
static bool is_roomy(const Compiler *c, uint32_t index, unsigned lanes)
{
    return gen_fits_registers(c, index, lanes, USUAL_REGS) ||
           (lanes == PREFERRED_LANES && gen_fits_registers(c, index, lanes, 2 * USUAL_REGS) &&
            !is_mostly_qwords(c->module->funcs.data[index]));
}

static unsigned widest_lanes(const Compiler *c, uint32_t index)
{
    const uint32_t *size = c->module->funcs.data[index]->kernel->required_group_size;
    uint64_t group_size = size[0] ? (uint64_t)size[0] * size[1] * size[2] : UINT32_MAX;
    unsigned lanes = c->caps->max_lanes;
    while (lanes > c->caps->min_lanes && (group_size <= lanes / 2 || !is_roomy(c, index, lanes)))
        lanes /= 2;
    return lanes;
}

static bool try_width(Compiler *c, const FuncList *funcs, unsigned lanes, bool is_last,
                      ZebinKernel *kernel)
{
    if (c->job->debug.spill) {
        for (unsigned regs = FORCED_SPILL_REGS; regs <= USUAL_REGS; regs += FORCED_SPILL_STEP)
            if (try_compile(c, funcs, lanes, regs, ANY_SPILLS, kernel))
                return true;
        return false;
    }
    if (!is_last && lanes != PREFERRED_LANES)
        return try_compile(c, funcs, lanes, USUAL_REGS, 0, kernel);
    /* Twice the registers leave room for half the threads, which still beats spilling. */
    unsigned most = c->caps->max_regs;
    return (most > USUAL_REGS && gen_fits_registers(c, VEC_LAST(*funcs), lanes, USUAL_REGS) &&
            try_compile(c, funcs, lanes, USUAL_REGS, 0, kernel)) ||
           try_compile(c, funcs, lanes, most, is_last ? ANY_SPILLS : TOLERATED_SPILL_PERCENT,
                       kernel);
}

void gen_compile_widest(Compiler *c, const FuncList *funcs, ZebinKernel *kernel)
{
    const IrFunc *fn = c->module->funcs.data[VEC_LAST(*funcs)];
    const DebugOptions *debug = &c->job->debug;
    unsigned required = fn->kernel->required_lanes, forced = required ? required : debug->simd;
    if (required &&
        (!is_pow2(required) || required < c->caps->min_lanes || required > c->caps->max_lanes))
        diag_fatal(c->job, fn->line, "this device has no sub-groups of %u work-items", required);
    unsigned widest = is_pow2(forced) ? MIN(MAX(forced, c->caps->min_lanes), c->caps->max_lanes)
                                      : widest_lanes(c, VEC_LAST(*funcs));
    for (unsigned lanes = widest; lanes >= (required ? required : c->caps->min_lanes); lanes /= 2)
        if (try_width(c, funcs, lanes, forced || lanes == c->caps->min_lanes, kernel))
            return;
    diag_fatal(c->job, fn->line,
               "'%s' needs more private memory than the device's %u KiB for each work-item",
               fn->name, MAX_SCRATCH_BYTES / 1024 / (required ? required : c->caps->min_lanes));
}

const char *gen_explain_width(const Compiler *c, uint32_t index)
{
    Arena *arena = &c->job->arena;
    const KernelInfo *info = c->module->funcs.data[index]->kernel;
    const uint32_t *size = info->required_group_size;
    unsigned lanes = c->code[index]->lanes;
    if (info->required_lanes || is_pow2(c->job->debug.simd))
        return info->required_lanes ? "The kernel requires this sub-group size."
                                    : "CRULLER_DEBUG forces the width.";
    if (lanes == c->caps->max_lanes)
        return "The widest that the device has.";
    if (size[0] && (uint64_t)size[0] * size[1] * size[2] <= lanes)
        return "One thread of this width holds the whole of the required work-group.";
    if (lanes < widest_lanes(c, index))
        return arena_printf(arena, "SIMD%u was tried, and did not fit the registers.", 2 * lanes);
    return arena_printf(arena,
                        "A work-item has about %u dwords live at once. At SIMD%u they would fill "
                        "%u registers, which is too many.",
                        c->pressure[index], 2 * lanes,
                        c->pressure[index] * 2 * lanes * 4 / c->caps->reg_bytes);
}
