/* AMD TeraScale GPUs: target/r600 writes ELF objects, and sim/r600 runs those and LLVM's. */
#include "target/r600/r600.h"
#include "compiler/backend.h"
#include "object/r600_text.h"
#include "sim/r600/sim.h"

static size_t describe(Target *targets, size_t room)
{
    size_t count = 0;
    for (const R600Chip *chip; count < room && (chip = r600_chip_at(count)); count++)
        targets[count] = (Target){.name = chip->name,
                                  .description = chip->title,
                                  .is_simulated = true,
                                  .max_group_size = R600_MAX_GROUP_SIZE,
                                  .local_memory_bytes = r600_local_bytes(chip),
                                  .desc = r600_target_desc(chip),
                                  .backend = &r600_backend,
                                  .model = chip};
    return count;
}

static const void *find_model(const char *name)
{
    return r600_find_chip(name);
}

static void compile(IrModule *module, const IrEnv *env, const Target *target, Buffer *binary)
{
    r600_compile(module, env, target->model, binary);
}

static bool recognises(Bytes binary)
{
    return r600_elf_matches(binary.data, binary.size);
}

static const void *binary_model(Job *job, Bytes binary)
{
    return r600_elf_read(job, binary.data, binary.size)->chip;
}

static void disassemble(Job *job, Bytes binary, const char *name, Buffer *out)
{
    r600_object_list(job, r600_elf_read(job, binary.data, binary.size), name, out);
}

static void assemble(Scanner *listing, const Target *target, Buffer *binary)
{
    r600_elf_write(binary, r600_object_assemble(listing, target->model));
}

static KernelCode *list_kernels(Job *job, Bytes binary)
{
    const R600Object *object = r600_elf_read(job, binary.data, binary.size);
    KernelCode *codes = NEW_ARRAY(&job->arena, KernelCode, object->kernels.len);
    for (uint32_t i = 0; i < object->kernels.len; i++) {
        const R600Kernel *kernel = &object->kernels.data[i];
        R600Code code = r600_kernel_code(job, object, kernel);
        R600Lines lines = r600_lines(&job->arena, &code);
        VEC_EACH (line, lines) {
            Buffer text = {&job->arena};
            r600_print_line(line, &text);
            VEC_PUSH(&job->arena, codes[i].rows,
                     {line->address * SLOT_BYTES, line->kind > LINE_ALU, text.data});
        }
        codes[i].identity = code_identity(object->text.data + kernel->start, kernel->size);
    }
    return codes;
}

/* An instruction is an ALU bundle, and a send is a fetch or a write. */
static KernelStats kernel_stats(Job *job, const R600Object *object, const R600Kernel *kernel)
{
    R600Code code = r600_kernel_code(job, object, kernel);
    uint32_t private_bytes = kernel->info.private_bytes, lanes = object->chip->lanes;
    KernelStats stats = {
        .name = kernel->info.name,
        .lanes = lanes,
        .instructions = code.bundles.len,
        .sends = code.fetches.len,
        .code_bytes = kernel->size,
        .registers = kernel->limits.num_gprs,
        .spill_bytes = kernel->spill_elements * ELEMENT_BYTES * lanes,
        .private_bytes = private_bytes,
        .local_bytes = kernel->info.local_bytes,
    };
    VEC_EACH (cf, code.cf)
        stats.sends += r600_cf_ops[cf->op].format >= FORMAT_MEMORY;
    return stats;
}

static KernelStatsList stats(Job *job, Bytes binary)
{
    const R600Object *object = r600_elf_read(job, binary.data, binary.size);
    KernelStatsList list = {0};
    VEC_EACH (kernel, object->kernels)
        VEC_PUSH(&job->arena, list, kernel_stats(job, object, kernel));
    return list;
}

static void load(Job *job, Bytes binary, Executable *executable)
{
    const R600Object *object = r600_elf_read(job, binary.data, binary.size);
    KernelInfo *kernels = NEW_ARRAY(&job->arena, KernelInfo, object->kernels.len);
    KernelArg *untyped = NEW_ARRAY(&job->arena, KernelArg, MAX_UNTYPED_ARGS);
    for (unsigned i = 0; i < MAX_UNTYPED_ARGS; i++)
        untyped[i] = (KernelArg){"", "", ARG_VALUE, .size = sizeof(UntypedArg)};
    for (uint32_t i = 0; i < object->kernels.len; i++) {
        kernels[i] = object->kernels.data[i].info;
        if (object->is_foreign) {
            kernels[i].has_untyped_args = true;
            kernels[i].args = untyped;
            kernels[i].num_args = MAX_UNTYPED_ARGS;
        }
    }
    executable->kernels = kernels;
    executable->num_kernels = object->kernels.len;
    executable->global_variable_bytes = object->variables.len;
    executable->state = r600_sim_load(job, object);
}

static Status launch(Executable *executable, uint32_t kernel, Launch *request)
{
    return r600_sim_launch(executable->state, kernel, request);
}

const Backend r600_backend = {
    .describe = describe,
    .find_model = find_model,
    .compile = compile,
    .recognises = recognises,
    .binary_model = binary_model,
    .disassemble = disassemble,
    .assemble = assemble,
    .stats = stats,
    .list = list_kernels,
    .load = load,
    .launch = launch,
};
