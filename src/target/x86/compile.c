/* Takes one variant of a kernel from the optimised module to machine code. */
#include "lower/lanes/lanes.h"
#include "target/x86/compiler.h"

enum { FORCED_SPILL_REGS = 6 };

/* Returns the bytes of local memory. */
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
        .has_unaligned_vectors = true,
        .has_qword_access = true,
        .interleaves_private = true,
        .binds_buffers = c->shape.has_small_buffers,
        .binds_images = true,
        .binds_segments = true,
        .shares_sysvals = true,
    };
    EACH_FUNC (func, c)
        lower_arithmetic(c->module, c->module->funcs.data[*func], &c->env, &caps);
    DataLayout data = c->program->data;
    /* The kernel is function 0. */
    const FuncMemory *memory = lower_pointers(c->module, c->order, &c->env, &caps, &data);
    CHECK(c->job, data.offsets.len == c->program->data.offsets.len);
    if (memory->local_bytes > X86_LOCAL_MEMORY_BYTES)
        diag_fatal(c->job, c->fn->line,
                   "'%s' needs %u bytes of local memory, and the device has %u", c->fn->name,
                   memory->local_bytes, X86_LOCAL_MEMORY_BYTES);
    plan->frame_bytes = memory->frame_bytes;
    lanes_lower(c->module, c->order, plan);
    return memory->local_bytes;
}

static MachClobbers allocate(X86Func *f)
{
    uint16_t vector_bytes = (uint16_t)f->vector_bytes;
    RegFile files[] = {
        {FILE_GENERAL, 16, 8, 8, {{1 << SPARE_REG | 1 << X86_RSP | 1 << WORKSPACE_REG}}},
        {FILE_VECTOR, (uint16_t)num_vector_regs(&f->host), vector_bytes, vector_bytes},
        {FILE_MASK, 8, 2, 2, {{1}}}, /* k0 means "no mask" */
    };
    MachClobbers touched = {0};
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
        touched.regs[files[i].id] = usage.touched;
    }
    return touched;
}

static void take_notes(const Compiler *c, const X86Func *f)
{
    unsigned registers = num_vector_regs(&c->host);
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
             {c->fn->kernel->name, c->fn->line, registers, reason, f->code->marks});
}

/* Callees come first, so that their callers know where they are and what registers they touch. */
static void generate(const Compiler *c, LanePlan *plan, Compiled *compiled)
{
    Arena *scratch = &c->job->scratch;
    X86Callee *callees = NEW_UNINIT(scratch, X86Callee, c->module->funcs.len);
    unsigned vector_bytes = c->host.has_avx512 && c->lanes >= 16 ? 64 : 32;
    X86Func common = {
        .job = c->job,
        .host = c->host,
        .arg_offsets = c->kernel->arg_offsets,
        .lanes = c->lanes,
        .is_one_run = !c->num_chunks && !c->kernel->has_rows,
        .vector_bytes = vector_bytes,
        .num_parts = MAX(c->lanes * 4 / vector_bytes, 1),
        .offsets_row = lanes_reserve(c->module, plan, MAX_VECTOR_BYTES),
        .callees = callees,
        .code = &compiled->code,
    };
    compiled->workspace_bytes = plan->workspace_end;
    EACH_FUNC (func, c) {
        ArenaMark mark = arena_mark(scratch);
        X86Func f = common;
        f.fn = c->module->funcs.data[*func];
        f.varying = lanes_find_varying(scratch, f.fn);
        x86_select(&f);
        callees[*func].clobbers = allocate(&f);
        compiled->workspace_bytes = regalloc_memory(&f.mach, compiled->workspace_bytes);
        callees[*func].entry = x86_assemble(&f, &callees[*func].clobbers.regs[FILE_GENERAL]);
        arena_release(scratch, mark);
    }
    compiled->entry = callees->entry;
    compiled->listing = (X86Listing){
        .lanes = c->lanes,
        .instructions = compiled->code.num_insts,
        .code_bytes = compiled->code.bytes.len - compiled->code.constant_bytes,
        .registers = (uint32_t)__builtin_popcountll(callees->clobbers.regs[FILE_VECTOR].words[0]),
        .spill_bytes = compiled->workspace_bytes - plan->workspace_end,
    };
    if (c->job->notes)
        take_notes(c, &common);
}

Compiled x86_compile_variant(Job *job, const X86Program *program, const X86Kernel *kernel,
                             Shape shape, const uint32_t *traits, Buffer *text)
{
    job->debug = program->debug;
    job->files = program->module->job->files;
    job->files.cap = job->files.len;
    Compiler c = {job,
                  program,
                  kernel,
                  shape,
                  traits,
                  x86_host(&job->debug),
                  .sub_group_size = program->infos[kernel - program->kernels].lanes};
    x86_specialise(&c);
    x86_form_chunks(&c);
    bool avx512 = c.host.has_avx512;
    LanePlan plan = {{avx512, avx512, avx512, avx512 ? 32 : 16},
                     c.lanes,
                     shape.has_small_buffers,
                     c.num_chunks,
                     .workspace_end = kernel->args_end};
    Compiled compiled = {{{&job->arena}, text}, .local_bytes = lower(&c, &plan)};
    generate(&c, &plan, &compiled);
    return compiled;
}
