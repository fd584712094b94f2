/* Compiles one variant of a kernel, on a private copy of the module. */
#include "ir/pressure.h"
#include "ir/uniformity.h"
#include "lower/lanes/lanes.h"
#include "opt/passes.h"
#include "target/x86/program.h"

enum {
    MIN_VECTOR_LANES = 8,
    MIN_FLATTENED_ITEMS = 4,
    MAX_DOUBLED_INSTS = 10000,
    FORCED_SPILL_REGS = 6
};

typedef struct Compiler {
    Job *job;
    IrModule *module;
    IrFunc *fn;
    IrEnv env;
    TargetDesc target;
    X86Host host;
    Shape shape;
    const uint32_t *traits;
    const X86Program *program;
    unsigned sub_group_size; /* above 1, a chunk is a sub-group */
    unsigned lanes, wanted_lanes, pressure;
    bool is_flattened; /* a chunk's lanes run across the rows of the group */
    Value body, tail;  /* the blocks that RETURN leaves, before and after the last barrier */
} Compiler;

static void *heap_copy(Job *job, const void *data, size_t size)
{
    return size ? memcpy(job_realloc(job, NULL, size), data, size) : NULL;
}

/* Holds the kernel, as function 0, and what it reaches. The globals are fixed, and so shared. */
static IrModule *copy_module(Job *job, const IrModule *original, uint32_t kernel)
{
    IrModule *module = ir_new_module(job, original->library, original->pointer_bytes);
    module->globals = original->globals;
    module->globals.cap = module->globals.len;
    ArenaMark mark = arena_mark(&job->scratch);
    uint32_t *copies = NEW_ARRAY(&job->scratch, uint32_t, original->funcs.len);
    ir_add_func(module, NULL);
    *module->funcs.data[0] = *original->funcs.data[kernel];
    for (uint32_t index = 0; index < module->funcs.len; index++) {
        IrFunc *fn = module->funcs.data[index];
        fn->insts = heap_copy(job, fn->insts, fn->num_insts * sizeof *fn->insts);
        fn->extra_args =
            heap_copy(job, fn->extra_args, fn->num_extra_args * sizeof *fn->extra_args);
        fn->slots.data = arena_copy(&job->arena, fn->slots.data,
                                    (fn->slots.cap = fn->slots.len) * sizeof *fn->slots.data);
        for (IrInst *call = fn->insts; call < fn->insts + fn->num_insts; call++) {
            if (call->op != IR_CALL)
                continue;
            if (!copies[call->imm]) {
                copies[call->imm] = ir_add_func(module, NULL);
                *VEC_LAST(module->funcs) = *original->funcs.data[call->imm];
            }
            call->imm = copies[call->imm];
        }
    }
    arena_release(&job->scratch, mark);
    return module;
}

/* Arguments and sizes */

static Value known_leaf(Rewriter *r, Value old)
{
    const Compiler *c = r->context;
    const IrInst *inst = &r->old->insts[old];
    if (inst->op == IR_PARAM && r->old->kernel &&
        r->old->kernel->args[inst->imm].kind == ARG_SAMPLER)
        return ir_const(r->b, IR_I32, c->traits[inst->imm]);
    unsigned known_end = c->shape.is_irregular ? SYSVAL_ENQUEUED_LOCAL_SIZE : SYSVAL_WORK_DIM;
    if (inst->op == IR_SYSVAL && c->shape.size[0] && inst->imm >= SYSVAL_LOCAL_SIZE &&
        inst->imm < known_end)
        return ir_const(r->b, IR_I32, c->shape.size[inst->imm % 3]);
    return NO_VALUE;
}

static bool known_inst(Rewriter *r, Value old)
{
    const Compiler *c = r->context;
    const IrInst *inst = &r->old->insts[old];
    Builder *b = r->b;
    if (c->sub_group_size == 1 && (inst->op == IR_BALLOT || inst->op == IR_SHUFFLE)) {
        rewrite_define(r, old,
                       inst->op == IR_BALLOT
                           ? ir_convert(b, IR_ZEXT, IR_I64, rewrite_arg(r, old, 0))
                           : rewrite_arg(r, old, 0));
        return true;
    }
    if (inst->op != IR_IMAGE_INFO)
        return false;
    const IrInst *handle = &r->old->insts[inst->args[0]];
    if (handle->op != IR_PARAM)
        diag_fatal(c->job, inst->line,
                   "this device needs to know at compile time which image is meant");
    uint32_t format = c->traits[handle->imm];
    IrInst field = {IR_ARG_BYTES, inst->type, (uint16_t)((inst->imm + 1) * IMAGE_FIELD_BYTES),
                    .imm = handle->imm};
    rewrite_define(r, old,
                   inst->imm == IMAGE_FIELD_DATA            ? rewrite_arg(r, old, 0)
                   : inst->imm == IMAGE_FIELD_CHANNEL_ORDER ? ir_const(b, IR_I32, format >> 16)
                   : inst->imm == IMAGE_FIELD_CHANNEL_TYPE  ? ir_const(b, IR_I32, format & 0xffff)
                                                            : ir_emit(b, field, NULL, 0));
    return true;
}

/* Lanes */

static uint32_t num_items(const Compiler *c)
{
    return (uint32_t)c->shape.size[0] * c->shape.size[1] * c->shape.size[2];
}

/* Lanes leave such a loop one by one, and it lasts as long as the slowest. With no memory or
 * division to wait for, a second vector is enough to keep the processor busy. */
static bool has_uneven_arithmetic_loop(const IrFunc *fn, const bool *varying)
{
    Value last_access = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        last_access = ir_has(inst, OP_READS | OP_WRITES | OP_COSTLY) ? v : last_access;
        if (inst->op == IR_END && fn->insts[inst->imm].op == IR_LOOP && last_access < inst->imm &&
            (varying[v] || varying[inst->imm]))
            return true;
    }
    return false;
}

/* More vectors in flight hide latency, which is worth some spilling. */
static unsigned wanted_lanes(Compiler *c)
{
    Arena *scratch = &c->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    const bool *varying = ir_find_varying(scratch, c->fn);
    c->pressure = ir_estimate_pressure(scratch, c->fn, varying, NULL);
    unsigned registers = c->host.has_avx512 ? 32 : 16;
    unsigned parts = c->pressure > 2 * registers || c->fn->num_insts > MAX_DOUBLED_INSTS ? 1
                     : 2 * c->pressure > registers || ir_has_op(c->fn, IR_BARRIER) ||
                             has_uneven_arithmetic_loop(c->fn, varying)
                         ? 2
                         : 4;
    arena_release(scratch, mark);
    return lanes_suggest_count(scratch, c->fn, parts * (c->host.has_avx512 ? 16 : 8));
}

static void choose_lanes(Compiler *c)
{
    if (c->sub_group_size > 1) {
        c->lanes = c->wanted_lanes = c->sub_group_size;
        c->is_flattened = c->shape.size[0] % c->lanes && num_items(c) > c->shape.size[0];
        return;
    }
    unsigned forced = c->job->debug.simd, most = c->host.has_avx512 ? MAX_LANES : MAX_LANES / 2;
    unsigned lanes = c->wanted_lanes = is_pow2(forced) ? MIN(forced, most) : wanted_lanes(c);
    const uint16_t *size = c->shape.size;
    uint32_t width = size[0] ? size[0] : c->shape.widest, total = num_items(c);
    c->is_flattened = size[0] && width < MIN_VECTOR_LANES && total > width;
    if (c->is_flattened)
        width = total;
    while (!forced && lanes > MIN_VECTOR_LANES &&
           (width <= lanes / 2 || (size[0] && width % lanes && width % MIN_VECTOR_LANES == 0)))
        lanes /= 2;
    c->lanes = lanes < MIN_VECTOR_LANES || (!forced && width < MIN_FLATTENED_ITEMS) ? 1 : lanes;
}

static uint32_t chunks_per_row(const Compiler *c)
{
    const uint16_t *size = c->shape.size;
    return ((c->is_flattened ? num_items(c) : size[0]) + c->lanes - 1) / c->lanes;
}

static uint32_t num_chunks(const Compiler *c)
{
    return chunks_per_row(c) *
           (c->is_flattened ? 1 : (uint32_t)c->shape.size[1] * c->shape.size[2]);
}

/* The work-item's place in its row, or in its whole group if that is flattened. */
static Value column(const Compiler *c, Builder *b)
{
    Value chunk = ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_CHUNK);
    if (num_chunks(c) > chunks_per_row(c))
        chunk = ir_binary_imm(b, IR_UREM, chunk, chunks_per_row(c));
    Value first =
        num_chunks(c) == 1 ? ir_const(b, IR_I32, 0) : ir_binary_imm(b, IR_IMUL, chunk, c->lanes);
    return c->lanes == 1 ? first
                         : ir_binary(b, IR_IADD, first, ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_LANE));
}

static Value local_id(const Compiler *c, Builder *b, unsigned dimension)
{
    const uint16_t *size = c->shape.size;
    if (size[dimension] == 1 || (dimension && !size[0]))
        return ir_const(b, IR_I32, 0);
    if (!dimension)
        return c->is_flattened ? ir_binary_imm(b, IR_UREM, column(c, b), size[0]) : column(c, b);
    Value row = c->is_flattened
                    ? ir_binary_imm(b, IR_UDIV, column(c, b), size[0])
                    : ir_binary_imm(b, IR_UDIV, ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_CHUNK),
                                    chunks_per_row(c));
    return dimension == 1 && size[2] == 1
               ? row
               : ir_binary_imm(b, dimension == 1 ? IR_UREM : IR_UDIV, row, size[1]);
}

/* The workspace has the global ids of the first work-item. */
static Value id_in_chunk(Rewriter *r, Value old)
{
    const Compiler *c = r->context;
    const IrInst *inst = &r->old->insts[old];
    Builder *b = r->b;
    if (inst->op != IR_SYSVAL)
        return NO_VALUE;
    if (inst->imm == SYSVAL_LANE && c->sub_group_size == 1)
        return ir_const(b, IR_I32, 0);
    if (inst->imm >= SYSVAL_LOCAL_ID && inst->imm < SYSVAL_LOCAL_SIZE)
        return local_id(c, b, inst->imm % 3);
    if (inst->imm >= SYSVAL_GLOBAL_SIZE)
        return NO_VALUE;
    Value first = ir_leaf(b, IR_SYSVAL, inst->type, inst->imm);
    return ir_binary(b, IR_IADD, first, ir_resize(b, inst->type, local_id(c, b, inst->imm), false));
}

static bool leave_body(Rewriter *r, Value old)
{
    const Compiler *c = r->context;
    if (r->old->insts[old].op != IR_RETURN)
        return false;
    ir_exit(r->b, c->tail ? c->tail : c->body, NULL, 0);
    return true;
}

/* The first instruction after whatever at the top level holds the last barrier. */
static Value after_barriers(const IrFunc *fn)
{
    Value after = 1, top_end = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        if (v > top_end)
            top_end = ir_has(&fn->insts[v], OP_OPENS) ? ir_end_of(fn, v) : v;
        if (fn->insts[v].op == IR_BARRIER)
            after = top_end + 1;
    }
    while (fn->insts[after].op == IR_PHI)
        after++;
    return after;
}

static void assign_lanes(Compiler *c)
{
    Rewrite w;
    rewrite_start(&w, c->module, c->fn, &c->env);
    w.r.hook = leave_body;
    w.r.float_hook = id_in_chunk;
    w.r.context = c;
    const uint16_t *size = c->shape.size;
    uint32_t width = c->is_flattened ? num_items(c) : size[0] ? size[0] : c->shape.divisor;
    Value exists = ir_const(&w.b, IR_I1, 1);
    if (width % c->lanes)
        exists = ir_binary(&w.b, IR_SLT, column(c, &w.b),
                           size[0] ? ir_const(&w.b, IR_I32, width)
                                   : ir_leaf(&w.b, IR_SYSVAL, IR_I32, SYSVAL_RUN_LENGTH));
    c->body = ir_if(&w.b, exists);
    Value tail = after_barriers(&w.old);
    rewrite_range(&w.r, 1, tail);
    c->tail = ir_block(&w.b);
    rewrite_range(&w.r, tail, w.old.num_insts);
    ir_end(&w.b, NULL);
    ir_end(&w.b, NULL);
    ir_return(&w.b, NULL, 0);
    rewrite_finish(&w);
    opt_clean_up(c->module, c->fn, "chunks");
}

/* The pipeline */

static void restrict_arguments(Arena *arena, IrFunc *fn)
{
    KernelInfo *info = fn->kernel = arena_copy(arena, fn->kernel, sizeof *info);
    info->args = arena_copy(arena, info->args, info->num_args * sizeof *info->args);
    for (uint32_t i = 0; i < info->num_args; i++)
        info->args[i].qualifiers |= QUALIFIER_RESTRICT;
}

static void specialise(Compiler *c)
{
    if (c->shape.has_distinct_buffers)
        restrict_arguments(&c->job->arena, c->fn);
    c->target = *x86_target_desc();
    c->target.has_calls = false;
    c->target.has_small_buffers = c->shape.has_small_buffers;
    c->env = (IrEnv){&c->target, c->program->options, .ids_fit_32_bits = c->shape.has_small_ids,
                     .lanes = c->sub_group_size, .has_fixed_globals = true};
    VEC_EACH (fn, c->module->funcs)
        rewrite_func(c->module, *fn, &c->env, known_inst, known_leaf, c);
    opt_module(c->module, &c->env);
}

static uint32_t lower(Compiler *c, LanePlan *plan)
{
    bool avx512 = c->host.has_avx512;
    LowerCaps caps = {
        .has_int64 = true,
        .has_double = true,
        .has_fma = true,
        .has_half_conversions = true,
        .has_local_atomics_64 = true,
        .has_exact_divide = true,
        .has_double_rounding = true,
        .divides_in_doubles = true,
        .has_unsigned_conversions = avx512,
        .has_wide_conversions = avx512,
        .has_bit_counts = c->host.has_vector_popcount,
        .has_unaligned_access = true,
        .has_qword_access = true,
        .interleaves_private = true,
        .binds_buffers = c->shape.has_small_buffers,
        .binds_images = true,
        .binds_segments = true,
    };
    lower_arithmetic(c->module, c->fn, &c->env, &caps);
    const uint32_t *order = lower_call_order(c->module, &c->job->arena);
    DataLayout data = c->program->data;
    const FuncMemory *memory = &lower_pointers(c->module, order, &c->env, &caps, &data)[*order];
    CHECK(c->job, data.offsets.len == c->program->data.offsets.len);
    if (memory->local_bytes > X86_LOCAL_MEMORY_BYTES)
        diag_fatal(c->job, c->fn->line,
                   "'%s' needs %u bytes of local memory, and the device has %u", c->fn->name,
                   memory->local_bytes, X86_LOCAL_MEMORY_BYTES);
    opt_clean_up(c->module, c->fn, "lowered");
    lanes_split_at_guards(c->module, c->fn, plan);
    opt_clean_up(c->module, c->fn, "guards");
    plan->frame_bytes = memory->frame_bytes;
    lanes_linearise(c->module, c->fn, plan);
    opt_pass_done(c->module, c->fn, "linearise");
    opt_promote(c->module, c->fn, NULL);
    opt_clean_up(c->module, c->fn, "masks");
    lanes_loop_over_chunks(c->module, c->fn, plan);
    opt_pass_done(c->module, c->fn, "regions");
    opt_promote(c->module, c->fn, NULL);
    opt_clean_up(c->module, c->fn, "group");
    return memory->local_bytes;
}

static RegSet allocate(X86Func *f, X86Listing *listing)
{
    uint16_t vector_bytes = (uint16_t)f->vector_bytes;
    RegFile files[] = {
        {FILE_GENERAL, 16, 8, 8, {{1 << SPARE_REG | 1 << X86_RSP | 1 << WORKSPACE_REG}}},
        {FILE_VECTOR, f->host.has_avx512 ? 32 : 16, vector_bytes, vector_bytes},
        {FILE_MASK, 8, 2, 2, {{1}}}, /* k0 means "no mask" */
    };
    RegSet general = {0};
    mach_remove_dead(&f->mach);
    regalloc_coalesce(&f->mach);
    for (unsigned i = 0; i < 2u + f->host.has_avx512; i++) {
        RegUsage usage;
        files[i].reuses_operands = true;
        files[i].spill_granule = files[i].reg_bytes;
        if (f->job->debug.spill)
            files[i].num_regs = FORCED_SPILL_REGS + (files[i].id == FILE_GENERAL ? 3 : 0);
        CHECK(f->job, regalloc_file(&f->mach, &files[i], &usage));
        if (f->job->debug.verify)
            regalloc_check(&f->mach, &files[i]);
        if (files[i].id == FILE_GENERAL)
            general = usage.touched;
        if (files[i].id == FILE_VECTOR)
            listing->registers = (uint32_t)__builtin_popcountll(usage.touched.words[0]);
    }
    return general;
}

static void take_notes(const Compiler *c, const X86Func *f)
{
    unsigned registers = c->host.has_avx512 ? 32 : 16;
    const char *reason =
        c->sub_group_size > 1         ? "The lanes are a sub-group."
        : is_pow2(c->job->debug.simd) ? "CRULLER_DEBUG forces the width."
        : c->lanes != c->wanted_lanes
            ? "The rows of the work-group would not fill more lanes."
            : arena_printf(&c->job->arena,
                           "A work-item has about %u dwords live at once. Each takes %u of the %u "
                           "vector registers: up to four, as long as all fit.",
                           c->pressure, f->num_parts, registers);
    VEC_PUSH(&c->job->arena, c->job->notes->kernels,
             {c->fn->kernel->name, c->fn->line, registers, reason, f->marks});
}

Compiled x86_compile_variant(Job *job, const X86Program *program, const X86Kernel *kernel,
                             Shape shape, const uint32_t *traits, Buffer *text)
{
    job->debug = program->debug;
    job->files = program->module->job->files;
    job->files.cap = job->files.len;
    Compiler c = {.job = job,
                  .module = copy_module(job, program->module, kernel->func),
                  .host = x86_host(&job->debug),
                  .shape = shape,
                  .traits = traits,
                  .program = program,
                  .sub_group_size = program->infos[kernel - program->kernels].lanes};
    c.fn = c.module->funcs.data[0];
    specialise(&c);
    opt_reorder(c.module, c.fn, &c.env);
    choose_lanes(&c);
    assign_lanes(&c);
    bool avx512 = c.host.has_avx512;
    LanePlan plan = {{avx512, avx512, avx512, avx512 ? 32 : 16},
                     c.lanes,
                     shape.has_small_buffers,
                     num_chunks(&c),
                     .workspace_end = kernel->args_end};
    Compiled compiled = {.listing.lanes = c.lanes, .local_bytes = lower(&c, &plan)};

    unsigned vector_bytes = avx512 && c.lanes >= 16 ? 64 : 32;
    X86Func f = {
        .job = job,
        .fn = c.fn,
        .host = c.host,
        .varying = lanes_find_varying(&job->scratch, c.fn),
        .arg_offsets = kernel->arg_offsets,
        .lanes = c.lanes,
        .vector_bytes = vector_bytes,
        .num_parts = MAX(c.lanes * 4 / vector_bytes, 1),
        .offsets_row = lanes_reserve(c.module, &plan, MAX_VECTOR_BYTES),
    };
    x86_select(&f);
    RegSet general = allocate(&f, &compiled.listing);
    compiled.workspace_bytes = regalloc_memory(&f.mach, plan.workspace_end);
    compiled.code = x86_assemble(&f, &general, text);
    if (job->notes)
        take_notes(&c, &f);
    compiled.listing.spill_bytes = compiled.workspace_bytes - plan.workspace_end;
    compiled.listing.instructions = compiled.code.num_insts;
    compiled.listing.code_bytes = compiled.code.size - compiled.code.entry;
    return compiled;
}
