/* The host CPU. Its binary is a container of source, which target/x86 compiles when launched. */
#include <stdlib.h>

#include "compiler/backend.h"
#include "compiler/container.h"
#include "target/x86/x86.h"

static const char device_name[] = "cpu";

static size_t describe(Target *targets, size_t room)
{
    if (!room || !x86_host_is_capable())
        return 0;
    *targets = (Target){.name = device_name,
                        .description = "Host CPU (x86-64)",
                        .max_group_size = X86_MAX_GROUP_SIZE,
                        .local_memory_bytes = X86_LOCAL_MEMORY_BYTES,
                        .desc = x86_target_desc(),
                        .backend = &cpu_backend,
                        .model = device_name};
    return 1;
}

static const void *find_model(const char *name)
{
    return strcasecmp(name, device_name) ? NULL : device_name;
}

static bool recognises(Bytes binary)
{
    InputKind kind;
    return container_kind(binary, &kind) && kind == INPUT_EXECUTABLE;
}

static const void *binary_model(Job *job, Bytes binary)
{
    return find_model(container_read(job, binary).device);
}

static void load(Job *job, Bytes binary, Executable *executable)
{
    const BuildOptions *options;
    IrModule *module =
        optimise_container(job, compiler_binary_target(job, binary), binary, &options);
    X86Program *program = executable->state = x86_load(module, options);
    executable->kernels = x86_kernels(program, &executable->num_kernels);
    executable->global_variable_bytes = x86_global_variable_bytes(program);
}

static void disassemble(Job *job, Bytes binary, const char *kernel, Buffer *out)
{
    Executable loaded;
    load(job, binary, &loaded);
    for (uint32_t i = 0; i < loaded.num_kernels; i++) {
        if (kernel && strcmp(kernel, loaded.kernels[i].name) != 0)
            continue;
        buffer_printf(out, "%s:\n", loaded.kernels[i].name);
        buffer_printf(out, "; %u lanes\n", x86_list(loaded.state, i, job, out).lanes);
    }
}

static KernelStatsList stats(Job *job, Bytes binary)
{
    Executable loaded;
    load(job, binary, &loaded);
    KernelStatsList list = {0};
    for (uint32_t i = 0; i < loaded.num_kernels; i++) {
        const KernelInfo *info = &loaded.kernels[i];
        X86Listing code = x86_list(loaded.state, i, job, NULL);
        VEC_PUSH(&job->arena, list,
                 {.name = info->name,
                  .lanes = code.lanes,
                  .instructions = code.instructions,
                  .code_bytes = code.code_bytes,
                  .registers = code.registers,
                  .spill_bytes = code.spill_bytes,
                  .private_bytes = info->private_bytes,
                  .local_bytes = info->local_bytes});
    }
    return list;
}

/* Each line of the assembly is "OFFSET:  TEXT". */
static KernelCode *list_kernels(Job *job, Bytes binary)
{
    Executable loaded;
    load(job, binary, &loaded);
    KernelCode *codes = NEW_ARRAY(&job->arena, KernelCode, loaded.num_kernels);
    for (uint32_t i = 0; i < loaded.num_kernels; i++) {
        Buffer text = {.arena = &job->arena};
        x86_list(loaded.state, i, job, &text);
        for (char *rest = text.data, *line; *(line = strsep(&rest, "\n"));) {
            uint32_t offset = (uint32_t)strtoul(line, &line, 16);
            VEC_PUSH(&job->arena, codes[i].rows, {offset, false, line + strspn(line, ": ")});
        }
    }
    return codes;
}

static void unload(Executable *executable)
{
    x86_unload(executable->state);
}

static Status launch(Executable *executable, uint32_t kernel, Launch *request)
{
    return x86_launch(executable->state, kernel, request);
}

const Backend cpu_backend = {
    .describe = describe,
    .find_model = find_model,
    .recognises = recognises,
    .binary_model = binary_model,
    .disassemble = disassemble,
    .stats = stats,
    .list = list_kernels,
    .load = load,
    .unload = unload,
    .launch = launch,
};
