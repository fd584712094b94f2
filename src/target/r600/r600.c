/* Compiles each kernel, with everything inlined, into one ELF object. */
#include "target/r600/r600.h"

#include "opt/passes.h"
#include "target/r600/func.h"

enum { MAX_PRIVATE_BYTES = MAX_INDEXED_ELEMENTS * ELEMENT_BYTES };

#define ARITHMETIC_EXTENSIONS \
    "cl_khr_fp16 cl_khr_fp64 cl_khr_icd cl_khr_il_program cl_khr_spirv_no_integer_wrap_decoration"
#define ARITHMETIC_FEATURES "__opencl_c_int64 __opencl_c_fp64 __opencl_c_generic_address_space"
#define DESC(its_queries, ...)                                                                 \
    {                                                                                          \
        4, 1u << QUERY_HAS_SAMPLER | 1u << QUERY_HAS_NATIVE_MATH | (its_queries), __VA_ARGS__, \
            .flushes_denormals = true, .needs_uniform_groups = true, .ids_fit_32_bits = true,  \
            .has_small_buffers = true                                                          \
    }
#define COMPUTE_DESC(its_queries)                                                               \
    DESC(its_queries,                                                                           \
         "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "                      \
         "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                \
         "cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes " ARITHMETIC_EXTENSIONS,   \
         ARITHMETIC_FEATURES " __opencl_c_images __opencl_c_3d_image_writes "                   \
                             "__opencl_c_program_scope_global_variables "                       \
                             "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst " \
                             "__opencl_c_atomic_scope_device "                                  \
                             "__opencl_c_work_group_collective_functions",                      \
         .has_images = true)

const TargetDesc *r600_target_desc(const R600Chip *chip)
{
    static const TargetDesc subset = DESC(0, ARITHMETIC_EXTENSIONS, ARITHMETIC_FEATURES);
    static const TargetDesc whole[] = {COMPUTE_DESC(0), COMPUTE_DESC(1u << QUERY_HAS_FAST_FMA)};
    return r600_has_compute(chip) ? &whole[chip->has_fma] : &subset;
}

static void compile_kernel(IrModule *module, IrFunc *fn, const IrEnv *env, const FuncMemory *memory,
                           R600Object *object)
{
    Job *job = module->job;
    const R600Chip *chip = object->chip;
    R600Kernel kernel = {*fn->kernel};
    kernel.info.local_bytes = r600_has_compute(chip) ? memory->local_bytes : 0;
    kernel.info.private_bytes = memory->frame_bytes;
    kernel.info.uses_printf = memory->sysvals >> SYSVAL_PRINTF_BUFFER & 1;
    opt_dce(module, fn, env);
    opt_pass_done(module, fn, "lowered");
    r600_prepare(module, fn, env, chip, &kernel);
    if (kernel.info.local_bytes > r600_local_bytes(chip))
        diag_fatal(job, fn->line, "'%s' needs %u bytes of local memory, and the device has %u",
                   fn->name, memory->local_bytes, r600_local_bytes(chip));
    if (memory->frame_bytes > MAX_PRIVATE_BYTES)
        diag_fatal(job, fn->line, "'%s' needs %u bytes of private memory, and the device has %d",
                   fn->name, memory->frame_bytes, MAX_PRIVATE_BYTES);

    ArenaMark mark = arena_mark(&job->scratch);
    Func f = {job, chip,    fn,
              env, &kernel, r600_place_args(&job->scratch, kernel.info.args, kernel.info.num_args)};
    r600_select(&f);
    r600_allocate(&f);
    if (kernel.scratch_elements > R600_MAX_SCRATCH_ELEMENTS)
        diag_fatal(job, fn->line, "'%s' has more values than the device's scratch memory holds",
                   fn->name);
    r600_assemble(&f, &object->text);
    arena_release(&job->scratch, mark);
    VEC_PUSH(&job->arena, object->kernels, kernel);
}

/* The constants lead the text, so their offsets are the addresses that fetches use. */
static void add_data(Arena *arena, const DataLayout *data, R600Object *object)
{
    object->text = data->segments[SEGMENT_CONSTANT].bytes;
    buffer_align(&object->text, 4);
    object->constant_bytes = object->text.len;
    object->variables = data->segments[SEGMENT_GLOBAL].bytes;
    buffer_align(&object->variables, 4);
    for (uint32_t holder = 0; holder < NUM_SEGMENTS; holder++)
        VEC_EACH (relocation, data->segments[holder].relocations)
            VEC_PUSH(arena, object->pointers, {holder, relocation->offset, relocation->target});
}

void r600_compile(IrModule *module, const IrEnv *env, const R600Chip *chip, Buffer *binary)
{
    Job *job = module->job;
    LowerCaps lowering = {.has_fma = chip->has_fma,
                          .has_unsigned_conversions = true,
                          .has_bit_counts = r600_has_compute(chip),
                          .interleaves_private = true,
                          .binds_segments = true,
                          .binds_buffers = true};
    IrEnv own_env = *env;
    own_env.lanes = 1;
    ArenaMark mark = arena_mark(&job->scratch);
    for (uint32_t func = 0; func < module->funcs.len; func++) {
        IrFunc *fn = module->funcs.data[func];
        uint32_t size = fn->num_insts;
        if (fn->insts)
            lower_arithmetic(module, fn, &own_env, &lowering);
        /* Half of a division depends only on the divisor. */
        if (fn->num_insts > size && !env->options->no_optimise)
            opt_hoist(module, fn, &own_env);
    }
    const uint32_t *order = lower_call_order(module, &job->scratch);
    DataLayout data;
    data_init(&data, module);
    FuncMemory *memory = lower_pointers(module, order, &own_env, &lowering, &data);
    lower_types(module, order, &own_env, &lowering);
    R600Object object = {chip};
    add_data(&job->arena, &data, &object);
    for (const uint32_t *func = order; *func != UINT32_MAX; func++)
        if (module->funcs.data[*func]->kernel)
            compile_kernel(module, module->funcs.data[*func], &own_env, &memory[*func], &object);
    r600_elf_write(binary, &object);
    arena_release(&job->scratch, mark);
}
