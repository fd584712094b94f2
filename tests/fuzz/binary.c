/* Lists and loads a GPU binary, and simulates its kernels, which must keep to their buffers. */
#include "base/printf_buffer.h"
#include "fuzz/fuzz.h"

enum { SIDE = 8, BUFFER_BYTES = 4096, MAX_VALUE_BYTES = 1 << 16, MAX_GROUP = 64 };
enum { RGBA = 0x10b5, UNORM_INT8 = 0x10d2 };

static LaunchArg new_arg(Arena *arena, const KernelArg *info)
{
    if (info->kind == ARG_VALUE)
        return (LaunchArg){.value = memset(arena_alloc(arena, info->size), 1, info->size)};
    if (info->kind == ARG_SAMPLER)
        return (LaunchArg){.sampler = SAMPLER_FILTER_LINEAR | SAMPLER_ADDRESS_CLAMP};
    if (info->kind == ARG_POINTER && info->space == SPACE_LOCAL)
        return (LaunchArg){.local_bytes = BUFFER_BYTES};
    void *data = arena_zalloc(arena, BUFFER_BYTES);
    if (info->kind == ARG_POINTER)
        return (LaunchArg){.buffer.range = {data, BUFFER_BYTES}};
    return (LaunchArg){
        .image = {data, info->shape, SIDE, 1, 1, 1, 4 * SIDE, 4 * SIDE, RGBA, UNORM_INT8}};
}

static void launch(Arena *arena, Executable *executable, uint32_t kernel)
{
    const KernelInfo *info = &executable->kernels[kernel];
    LaunchArg *args = NEW_ARRAY(arena, LaunchArg, info->num_args);
    for (uint32_t i = 0; i < info->num_args; i++) {
        if (info->args[i].size > MAX_VALUE_BYTES)
            return;
        args[i] = new_arg(arena, &info->args[i]);
    }
    Launch launch = {3, .args = args};
    for (unsigned d = 0; d < 3; d++)
        launch.global_size[d] = launch.local_size[d] = d ? 1 : MIN(info->max_group_size, MAX_GROUP);
    if (info->uses_printf) {
        launch.printf_buffer = (MemoryRange){arena_zalloc(arena, BUFFER_BYTES), BUFFER_BYTES};
        printf_buffer_reset(launch.printf_buffer.data, BUFFER_BYTES);
    }
    if (info->max_group_size)
        executable_launch(executable, kernel, &launch);
}

static void run(Job *job, void *context)
{
    Bytes binary = *(Bytes *)context;
    const Target *target = compiler_binary_target(job, binary);
    if (!target || !target->is_simulated || compiler_classify(binary) != INPUT_EXECUTABLE)
        return;
    if (binary.size % 4 == 1) {
        compiler_disassemble(job, binary, NULL, &(Buffer){.arena = &job->arena});
        compiler_stats(job, binary, &(uint32_t){0});
    }
    Executable *executable = executable_load(job, target, binary);
    for (uint32_t i = 0; i < MIN(executable->num_kernels, 4); i++)
        launch(&job->arena, executable, i);
    executable_unload(executable);
}

FUZZ_TARGET(const uint8_t *data, size_t size)
{
    setenv("CRULLER_STEP_LIMIT", "3000", false);
    return fuzz_job(run, data, size);
}
