/* Functions that IGC calls through a stack cannot see the payload, so they read the launch's sizes
 * and their local ids from memory. The layout is ImplicitArgsV0 of Intel's driver. */
#include "sim/gen/dispatch.h"

typedef struct ImplicitArgs {
    uint8_t size, version, work_dim, lanes;
    uint32_t local_size[3];
    uint64_t global_size[3], printf_buffer, global_offset[3], local_ids;
    uint32_t num_groups[3], padding;
    uint64_t unused[2];
} ImplicitArgs;

/* Each thread has a row of at least 16 words for each dimension. */
static Region local_id_table(Arena *arena, const Dispatch *d)
{
    uint32_t lanes = d->kernel->info.lanes, row = MAX(lanes, 16), size[3], id[3];
    uint16_t *table = NEW_ARRAY(arena, uint16_t, 3 * row * d->max_threads);
    for (unsigned i = 0; i < 3; i++)
        size[i] = (uint32_t)d->launch->local_size[i];
    for (uint32_t item = 0; item < size[0] * size[1] * size[2]; item++) {
        find_local_id(d->kernel, size, item, id);
        for (unsigned i = 0; i < 3; i++)
            table[(item / lanes * 3 + i) * row + item % lanes] = (uint16_t)id[i];
    }
    return (Region){0, 3 * sizeof *table * row * d->max_threads, (uint8_t *)table,
                    "the table of local ids", .read_only = true};
}

Region implicit_args_of(Arena *arena, Dispatch *d)
{
    const Launch *launch = d->launch;
    ImplicitArgs *args = arena_zalloc(arena, IMPLICIT_ARGS_BYTES);
    Region printf_buffer = {0, launch->printf_buffer.size, launch->printf_buffer.data,
                            "the buffer of printf"};
    *args =
        (ImplicitArgs){sizeof *args,
                       0,
                       (uint8_t)launch->work_dim,
                       (uint8_t)d->kernel->info.lanes,
                       .printf_buffer = memory_map_add(arena, &d->memory, printf_buffer),
                       .local_ids = memory_map_add(arena, &d->memory, local_id_table(arena, d))};
    for (unsigned i = 0; i < 3; i++) {
        args->local_size[i] = (uint32_t)launch->local_size[i];
        args->global_size[i] = launch->global_size[i];
        args->global_offset[i] = launch->global_offset[i];
        args->num_groups[i] = (uint32_t)d->num_groups[i];
    }
    return (Region){PAYLOAD_ADDRESS - IMPLICIT_ARGS_BYTES, IMPLICIT_ARGS_BYTES, (uint8_t *)args,
                    "the implicit arguments", .read_only = true};
}

bool skips_implicit_args(const Zebin *zebin, const ZebinKernel *kernel)
{
    VEC_EACH (relocation, kernel->code.relocations)
        if (relocation->symbol < zebin->symbols.len &&
            !strcmp(zebin->symbols.data[relocation->symbol].name, IMPLICIT_ARGS_SYMBOL))
            return kernel->has_stack_calls;
    return false;
}
