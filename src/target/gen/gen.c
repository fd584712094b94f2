/* Compiles each kernel, with the functions that it calls, at the widest SIMD width that fits. */
#include "target/gen/gen.h"

#include "ir/pressure.h"
#include "ir/uniformity.h"
#include "opt/opt.h"
#include "target/gen/func.h"

enum {
    FORCED_SPILL_REGS = 12, /* grows by the step until the code fits */
    FORCED_SPILL_STEP = 4,
    OVERHEAD_REGS = 6, /* the header, the spare register and uniform values */
};

enum { KEEP_DOUBLE_DENORMALS = 0x40, KEEP_SINGLE_DENORMALS = 0x80, KEEP_HALF_DENORMALS = 0x400 };

typedef struct Compiler {
    Job *job;
    IrModule *module;
    const GenCaps *caps;
    const uint32_t *order;
    FuncMemory *memory;
    bool **varying;
    unsigned *pressure;
    bool *uses_floats;
    unsigned float_mode;
    FuncCode **code; /* each function's latest */
    Zebin zebin;
} Compiler;

typedef VEC(uint32_t) FuncList;

enum {
    QUERIES = 1u << QUERY_HAS_NATIVE_MATH | 1u << QUERY_HAS_FAST_FMA | 1u << QUERY_F2I_SATURATES
};

/* cl_khr_subgroups promises that sub-groups make progress independently. */
#define DESC(common_extensions, ...)                                                               \
    {                                                                                              \
        .extensions = common_extensions " cl_khr_subgroups", .features = COMMON_FEATURES,          \
        .has_images = true, .has_calls = true, .ids_fit_32_bits = true, .has_small_buffers = true, \
        .issues_in_order = true, __VA_ARGS__                                                       \
    }

const TargetDesc *gen_target_desc(const GenCaps *caps)
{
    static const TargetDesc usual =
        DESC(COMMON_EXTENSIONS, .pointer_bytes = 8, .queries = QUERIES | 1u << QUERY_HAS_SAMPLER);
    static const TargetDesc without_sampler =
        DESC(COMMON_EXTENSIONS, .pointer_bytes = 8, .queries = QUERIES);
    static const TargetDesc gen7 =
        DESC(EXTENSIONS_BUT_ATOMICS_64, .pointer_bytes = 4,
             .queries = QUERIES | 1u << QUERY_HAS_SAMPLER, .flushes_denormals = true);
    return !caps->has_a64 ? &gen7 : caps->has_sampler ? &usual : &without_sampler;
}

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
    if (code->num_spilled)
        code->spill_end = regalloc_memory(&f->mach, code->spill_end);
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

/* The kernel's functions, callees first. */
static FuncList reached_from(const Compiler *c, uint32_t kernel)
{
    Arena *arena = &c->job->arena;
    uint32_t num_callees = 0;
    while (!c->module->funcs.data[c->order[num_callees]]->kernel)
        num_callees++;
    FuncList list = {0};
    bool *is_called = num_callees ? NEW_ARRAY(arena, bool, c->module->funcs.len) : NULL;
    for (uint32_t i = num_callees + 1; num_callees && i--;) {
        const IrFunc *fn = c->module->funcs.data[i == num_callees ? kernel : c->order[i]];
        for (Value v = 1; (i == num_callees || is_called[c->order[i]]) && v < fn->num_insts; v++)
            if (fn->insts[v].op == IR_CALL)
                is_called[fn->insts[v].imm] = true;
    }
    for (uint32_t i = 0; i < num_callees; i++)
        if (is_called[c->order[i]])
            VEC_PUSH(arena, list, c->order[i]);
    VEC_PUSH(arena, list, kernel);
    return list;
}

static bool try_compile(Compiler *c, const FuncList *funcs, unsigned lanes, unsigned num_regs,
                        bool may_spill, ZebinKernel *kernel)
{
    uint32_t index = VEC_LAST(*funcs);
    *kernel = (ZebinKernel){.info = *c->module->funcs.data[index]->kernel,
                            .num_regs = MAX(num_regs, USUAL_REGS)};
    VEC_EACH (func, *funcs) {
        const FuncCode *code =
            compile_func(c, *func, lanes, num_regs, *func == index ? kernel : NULL);
        if (!code->fits || (code->num_spilled && !may_spill))
            return false;
        kernel->has_global_atomics |= code->has_global_atomics;
    }
    return gen_scratch_bytes(c->code[index], &c->memory[index]) <= MAX_SCRATCH_BYTES;
}

static bool is_roomy(const Compiler *c, uint32_t index, unsigned lanes)
{
    return c->pressure[index] * lanes * 4 <= (USUAL_REGS - OVERHEAD_REGS) * c->caps->reg_bytes;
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

static void choose_and_compile(Compiler *c, const FuncList *funcs, ZebinKernel *kernel)
{
    const IrFunc *fn = c->module->funcs.data[VEC_LAST(*funcs)];
    const DebugOptions *debug = &c->job->debug;
    unsigned required = fn->kernel->required_lanes, forced = required ? required : debug->simd;
    if (required &&
        (!is_pow2(required) || required < c->caps->min_lanes || required > c->caps->max_lanes))
        diag_fatal(c->job, fn->line, "this device has no sub-groups of %u work-items", required);
    unsigned widest = is_pow2(forced) ? MIN(MAX(forced, c->caps->min_lanes), c->caps->max_lanes)
                                      : widest_lanes(c, VEC_LAST(*funcs));
    for (unsigned lanes = widest; lanes >= (required ? required : c->caps->min_lanes); lanes /= 2) {
        bool is_last = forced || debug->spill || lanes == c->caps->min_lanes;
        bool has_more_regs = c->caps->max_regs > USUAL_REGS && !debug->spill;
        for (unsigned regs = debug->spill ? FORCED_SPILL_REGS : USUAL_REGS; regs <= USUAL_REGS;
             regs += FORCED_SPILL_STEP)
            if (try_compile(c, funcs, lanes, regs, is_last && !has_more_regs, kernel))
                return;
        /* Twice the registers leave room for half the threads, which still beats spilling. */
        if (is_last && has_more_regs &&
            try_compile(c, funcs, lanes, c->caps->max_regs, true, kernel))
            return;
    }
    diag_fatal(c->job, fn->line,
               "'%s' needs more private memory than the device's %u KiB for each work-item",
               fn->name, MAX_SCRATCH_BYTES / 1024 / (required ? required : c->caps->min_lanes));
}

/* An immediate ends its instruction. From Xe on, one of 64 bits has its low dword last. */
static void add_relocation(Compiler *c, ZebinKernel *kernel, const CodeFixup *fixup,
                           uint32_t offset)
{
    Arena *arena = &c->job->arena;
    uint32_t last_dword = offset + GEN_INST_BYTES - 4;
    if (gen_type_bytes(fixup->inst.src[0].type) < 8) {
        VEC_PUSH(
            arena, kernel->code.relocations,
            {fixup->is_high ? ZEBIN_ADDRESS_HIGH : ZEBIN_ADDRESS_LOW, last_dword, fixup->detail});
    } else if (c->caps->has_swsb) {
        VEC_PUSH(arena, kernel->code.relocations, {ZEBIN_ADDRESS_LOW, last_dword, fixup->detail});
        VEC_PUSH(arena, kernel->code.relocations,
                 {ZEBIN_ADDRESS_HIGH, last_dword - 4, fixup->detail});
    } else {
        VEC_PUSH(arena, kernel->code.relocations,
                 {ZEBIN_ADDRESS_64, last_dword - 4, fixup->detail});
    }
}

/* The kernel comes first, and its callees follow inside its symbol. */
static void link_kernel(Compiler *c, const FuncList *funcs, ZebinKernel *kernel)
{
    Buffer bytes = c->code[VEC_LAST(*funcs)]->bytes;
    for (uint32_t i = funcs->len - 1; i--;) {
        FuncCode *code = c->code[funcs->data[i]];
        code->start = bytes.len;
        buffer_append(&bytes, code->bytes.data, code->bytes.len);
    }
    VEC_EACH (func, *funcs) {
        VEC_EACH (fixup, c->code[*func]->fixups) {
            uint32_t offset = c->code[*func]->start + fixup->offset;
            if (fixup->kind == TEMPLATE_CALL) {
                gen_aim(c->caps, &fixup->inst, (int32_t)(c->code[fixup->detail]->start - offset));
                gen_encode(c->caps, &fixup->inst, false, bytes.data + offset);
            } else {
                add_relocation(c, kernel, fixup, offset);
            }
        }
    }
    kernel->code.data = (const uint8_t *)bytes.data;
    kernel->code.size = bytes.len;
}

static const char *explain_width(const Compiler *c, uint32_t index)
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

static void take_notes(const Compiler *c, const FuncList *funcs, const ZebinKernel *kernel)
{
    uint32_t index = VEC_LAST(*funcs);
    KernelNotes notes = {kernel->info.name, c->module->funcs.data[index]->line,
                         MIN(c->code[index]->num_regs, kernel->num_regs), explain_width(c, index)};
    for (uint32_t i = funcs->len; i--;) {
        const FuncCode *code = c->code[funcs->data[i]];
        VEC_EACH (mark, code->marks) {
            VEC_PUSH(&c->job->arena, notes.marks, *mark);
            VEC_LAST(notes.marks).offset += code->start;
        }
    }
    VEC_PUSH(&c->job->arena, c->job->notes->kernels, notes);
}

static void compile_kernel(Compiler *c, uint32_t index)
{
    const IrFunc *fn = c->module->funcs.data[index];
    if (c->memory[index].local_bytes > c->caps->local_bytes)
        diag_fatal(c->job, fn->line, "'%s' needs %u bytes of local memory, and the device has %u",
                   fn->name, c->memory[index].local_bytes, c->caps->local_bytes);
    FuncList funcs = reached_from(c, index);
    ZebinKernel kernel;
    choose_and_compile(c, &funcs, &kernel);
    link_kernel(c, &funcs, &kernel);
    if (c->job->notes)
        take_notes(c, &funcs, &kernel);
    kernel.info.lanes = c->code[index]->lanes;
    kernel.info.local_bytes = c->memory[index].local_bytes;
    VEC_PUSH(&c->job->arena, c->zebin.kernels, kernel);
}

/* Symbol i is the start of segment i. */
static void add_segments(Compiler *c, const DataLayout *data)
{
    static const ZebinSymbol symbols[NUM_SEGMENTS] = {{"__constants", ZEBIN_CONSTANTS},
                                                      {"__globals", ZEBIN_GLOBALS}};
    for (unsigned i = 0; i < (data->segments[SEGMENT_GLOBAL].bytes.data     ? 2
                              : data->segments[SEGMENT_CONSTANT].bytes.data ? 1
                                                                            : 0);
         i++) {
        const Segment *segment = &data->segments[i];
        ZebinSection *section = &c->zebin.sections[symbols[i].section];
        section->data = (const uint8_t *)segment->bytes.data;
        section->size = MAX(segment->bytes.len, 1);
        VEC_EACH (relocation, segment->relocations) {
            int64_t addend = 0;
            memcpy(&addend, segment->bytes.data + relocation->offset, c->module->pointer_bytes);
            VEC_PUSH(&c->job->arena, section->relocations,
                     {c->module->pointer_bytes == 8 ? ZEBIN_ADDRESS_64 : ZEBIN_ADDRESS_LOW,
                      relocation->offset, relocation->target, addend});
        }
        VEC_PUSH(&c->job->arena, c->zebin.symbols,
                 {symbols[i].name, symbols[i].section, 0, section->size});
    }
}

/* Two threads of a group on fused EUs share one instruction pointer: each runs the blocks that the
 * other needs, unmasked instructions included. That does no harm while uniform values are the same
 * in both, so whatever may differ from thread to thread is taken to vary. Stores are masked too. */
static void vary_between_threads(Compiler *c, const IrFunc *fn, bool *varying)
{
    bool may_spread = false;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        bool differs = inst->op == IR_BALLOT || inst->op == IR_SHUFFLE ||
                       (inst->op == IR_LOAD && inst->flags & IR_VOLATILE);
        may_spread |= differs && !varying[v];
        varying[v] |= differs || inst->op == IR_STORE;
    }
    if (may_spread)
        ir_spread_varying(&c->job->scratch, fn, varying);
}

static void analyse(Compiler *c, uint32_t index)
{
    const IrFunc *fn = c->module->funcs.data[index];
    bool *varying = ir_find_varying(&c->job->scratch, fn);
    if (c->caps->has_fused_eus)
        vary_between_threads(c, fn, varying);
    c->varying[index] = varying;
    c->pressure[index] = ir_estimate_pressure(&c->job->scratch, fn, varying, c->pressure);
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++) {
        IrSignature signature = ir_ops[inst->op].signature;
        c->uses_floats[index] |= signature == SIG_FLOAT || signature == SIG_FLOAT_COMPARE ||
                                 inst->op == IR_F2F ||
                                 (inst->op == IR_CALL && c->uses_floats[inst->imm]);
    }
}

void gen_compile(IrModule *module, const IrEnv *env, const GenDevice *device, Buffer *zebin)
{
    Job *job = module->job;
    const GenCaps *caps = gen_caps_to_compile(device);
    LowerCaps lowering = {.has_int_divide = caps->has_int_divide,
                          .has_loose_divide = caps->has_float_divide,
                          .has_int64 = caps->has_int64 && !job->debug.narrow,
                          /* OpenCL demands denormal doubles. */
                          .has_double =
                              caps->has_double && caps->has_denormals && !job->debug.narrow,
                          .has_fma = !job->debug.narrow,
                          .has_half_conversions = !job->debug.narrow,
                          .has_unaligned_access = true,
                          .has_unsigned_conversions = true,
                          .has_wide_conversions = true,
                          .has_bit_counts = true,
                          .surface_align = 4,
                          .binds_buffers = true};
    ArenaMark mark = arena_mark(&job->scratch);
    /* A routine may bring functions of its own into the module. */
    for (uint32_t func = 0; func < module->funcs.len; func++)
        if (module->funcs.data[func]->insts)
            lower_arithmetic(module, module->funcs.data[func], env, &lowering);
    uint32_t num_funcs = module->funcs.len;
    Compiler c = {
        .job = job,
        .module = module,
        .caps = caps,
        .order = lower_call_order(module, &job->scratch),
        .varying = NEW_ARRAY(&job->scratch, bool *, num_funcs),
        .pressure = NEW_ARRAY(&job->scratch, unsigned, num_funcs),
        .uses_floats = NEW_ARRAY(&job->scratch, bool, num_funcs),
        .code = NEW_ARRAY(&job->scratch, FuncCode *, num_funcs),
        .float_mode = KEEP_HALF_DENORMALS | KEEP_DOUBLE_DENORMALS |
                      (env->options->denormals_are_zero ? 0 : KEEP_SINGLE_DENORMALS),
        .zebin.product_family = device->product_family,
    };
    DataLayout data;
    data_init(&data, module);
    c.memory = lower_pointers(module, c.order, env, &lowering, &data);
    lower_types(module, c.order, env, &lowering);
    for (const uint32_t *func = c.order; *func != UINT32_MAX; func++) {
        IrFunc *fn = module->funcs.data[*func];
        opt_dce(module, fn, env);
        opt_pass_done(module, fn, "lowered");
        analyse(&c, *func);
        if (!is_roomy(&c, *func, caps->max_lanes) && opt_reorder(module, fn, env))
            analyse(&c, *func);
        if (fn->kernel)
            compile_kernel(&c, *func);
    }
    add_segments(&c, &data);
    zebin_write(zebin, &c.zebin);
    arena_release(&job->scratch, mark);
}
