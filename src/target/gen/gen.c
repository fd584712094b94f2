/* Lowers and analyses each function, and has each kernel compiled and linked. */
#include "target/gen/gen.h"

#include "ir/pressure.h"
#include "ir/uniformity.h"
#include "opt/opt.h"
#include "target/gen/compiler.h"
#include "target/gen/halves.h"

enum { KEEP_DOUBLE_DENORMALS = 0x40, KEEP_SINGLE_DENORMALS = 0x80, KEEP_HALF_DENORMALS = 0x400 };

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

static void take_notes(const Compiler *c, const FuncList *funcs, const ZebinKernel *kernel)
{
    uint32_t index = VEC_LAST(*funcs);
    KernelNotes notes = {kernel->info.name, c->module->funcs.data[index]->line,
                         MIN(c->code[index]->num_regs, kernel->num_regs),
                         gen_explain_width(c, index)};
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
    gen_compile_widest(c, &funcs, &kernel);
    gen_link_kernel(c, &funcs, &kernel);
    if (c->job->notes)
        take_notes(c, &funcs, &kernel);
    kernel.info.lanes = c->code[index]->lanes;
    kernel.info.local_bytes = c->memory[index].local_bytes;
    VEC_PUSH(&c->job->arena, c->zebin.kernels, kernel);
}

/* Where lanes may have parted, a thread may run a store with none of its own, so that needs a mask.
 */
static void mask_parted_stores(const IrFunc *fn, bool *varying)
{
    Value parted_from = fn->kernel ? fn->num_insts : 0;
    for (Value v = 1, loop = NO_VALUE; v < parted_from; v++) {
        if (fn->insts[v].op == IR_LOOP && v > fn->insts[loop].imm)
            loop = v;
        if (fn->insts[v].op == IR_RETURN && varying[v])
            parted_from = v < fn->insts[loop].imm ? loop : v;
    }
    for (Value v = 1, parted_until = 0; v < fn->num_insts; v++) {
        if (ir_has(&fn->insts[v], OP_OPENS) && (varying[v] || varying[ir_end_of(fn, v)]))
            parted_until = MAX(parted_until, ir_end_of(fn, v));
        varying[v] |= fn->insts[v].op == IR_STORE && (v < parted_until || v > parted_from);
    }
}

/* Two threads of a group on fused EUs share one instruction pointer: each runs the blocks that the
 * other needs, unmasked instructions included. That does no harm while uniform values are the same
 * in both, so whatever may differ from thread to thread is taken to vary. */
static void vary_between_threads(Compiler *c, const IrFunc *fn, bool *varying)
{
    bool may_spread = false;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        bool differs = inst->op == IR_BALLOT || inst->op == IR_SHUFFLE ||
                       (inst->op == IR_LOAD && inst->flags & IR_VOLATILE);
        may_spread |= differs && !varying[v];
        varying[v] |= differs;
    }
    if (may_spread)
        ir_spread_varying(&c->job->scratch, fn, varying);
    if (c->caps->runs_idle_blocks)
        mask_parted_stores(fn, varying);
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
    LowerCaps by_halves = lowering;
    by_halves.has_int64 = false;
    for (const uint32_t *func = c.order; *func != UINT32_MAX; func++) {
        IrFunc *fn = module->funcs.data[*func];
        opt_dce(module, fn, env);
        if (lowering.has_int64 && gen_prefers_halves(fn)) {
            lower_types(module, (uint32_t[]){*func, UINT32_MAX}, env, &by_halves);
            opt_dce(module, fn, env);
        }
        opt_pass_done(module, fn, "lowered");
        analyse(&c, *func);
        if (!gen_fits_registers(&c, *func, caps->max_lanes, USUAL_REGS) &&
            opt_reorder(module, fn, env))
            analyse(&c, *func);
        if (fn->kernel)
            compile_kernel(&c, *func);
    }
    gen_add_segments(&c, &data);
    zebin_write(zebin, &c.zebin);
    arena_release(&job->scratch, mark);
}
