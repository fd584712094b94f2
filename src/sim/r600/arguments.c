/* Plays the driver: fills constant buffer 0, and binds memory, images and samplers. */
#include "sim/r600/wave.h"

/* Generic pointers keep their space in the top bit or two. */
#define POOL_END UINT64_C(0x80000000)

typedef struct Binder {
    Arena *arena;
    Dispatch *d;
    const KernelArg *args;
    const LaunchArg *values;
    uint32_t num_args;
} Binder;

/* Gives the arguments of a binary with no metadata the kinds that they were set with. */
static void adopt_untyped(Binder *b)
{
    KernelArg *args = NEW_ARRAY(b->arena, KernelArg, MAX_UNTYPED_ARGS);
    LaunchArg *values = NEW_ARRAY(b->arena, LaunchArg, MAX_UNTYPED_ARGS);
    for (b->num_args = 0; b->num_args < MAX_UNTYPED_ARGS; b->num_args++) {
        const UntypedArg *arg = b->values[b->num_args].value;
        if (!arg->size)
            break;
        args[b->num_args] =
            (KernelArg){"",
                        "",
                        arg->kind,
                        arg->space,
                        .size = arg->size,
                        .align = is_pow2(arg->size) ? arg->size : MIN(arg->size & -arg->size, 4)};
        values[b->num_args] = arg->kind == ARG_VALUE ? (LaunchArg){arg->bytes} : arg->pointer;
    }
    b->args = args;
    b->values = values;
}

static uint32_t share(const Binder *b, Region region)
{
    uint64_t address = memory_map_add(b->arena, &b->d->memory, region);
    if (address + region.size > POOL_END)
        diag_fatal(b->arena->job, 0, "the buffers do not fit this device's memory");
    /* Mesa's pool starts with a buffer, and LLVM's global atomics work only at its address 0: they
     * give a count of bytes for one of dwords. */
    if (b->d->program->object->is_foreign && !b->d->pool_start)
        b->d->pool_start = (uint32_t)address;
    return address ? (uint32_t)address - b->d->pool_start : 0;
}

static uint32_t bind_pointer(const Binder *b, uint32_t index)
{
    const KernelArg *arg = &b->args[index];
    const LaunchArg *value = &b->values[index];
    Dispatch *d = b->d;
    if (arg->space == SPACE_LOCAL) {
        uint64_t start = align_up(d->local_bytes, MAX(arg->align, 4));
        d->local_bytes = (uint32_t)MIN(start + MIN(value->local_bytes, UINT32_MAX), UINT32_MAX);
        return (uint32_t)start;
    }
    const char *name = *arg->name ? arena_printf(b->arena, "argument '%s'", arg->name)
                                  : arena_printf(b->arena, "argument %u", index);
    Region buffer = {0, value->buffer.range.size, value->buffer.range.data, name,
                     .padding = (uint32_t)value->buffer.padding};
    return share(b, buffer) + (uint32_t)value->buffer.offset;
}

static void bind_image(const Binder *b, const ImageView *image, R600ArgPlace place)
{
    if (!pixel_size(image->channel_order, image->channel_type))
        diag_fatal(b->arena->job, 0, "an image has an unknown format");
    uint32_t fields[R600_IMAGE_DWORDS] = {image->width,  image->height,        image->depth,
                                          image->layers, image->channel_order, image->channel_type};
    memcpy(b->d->arguments.data + place.offset, fields, sizeof fields);
    Texture *texture = NEW(b->arena, Texture);
    *texture = texture_of(image);
    if (place.resource)
        b->d->textures[place.resource] = texture;
    if (place.rat)
        b->d->rats[place.rat] = texture;
}

static void bind_argument(const Binder *b, uint32_t index, R600ArgPlace place)
{
    const LaunchArg *value = &b->values[index];
    uint8_t *to = b->d->arguments.data + place.offset;
    switch (b->args[index].kind) {
    case ARG_VALUE: memcpy(to, value->value, b->args[index].size); break;
    case ARG_POINTER: memcpy(to, &(uint32_t){bind_pointer(b, index)}, 4); break;
    case ARG_IMAGE: bind_image(b, &value->image, place); break;
    case ARG_SAMPLER: memcpy(to, &value->sampler, 4); break;
    }
}

static void describe_launch(const Binder *b, uint32_t *head, uint32_t *tail)
{
    Dispatch *d = b->d;
    const Launch *launch = d->launch;
    d->group_size = 1;
    for (unsigned i = 0; i < 3; i++) {
        size_t global = launch->global_size[i], local = launch->local_size[i];
        if (!local || global % local || local > R600_MAX_GROUP_SIZE / d->group_size)
            diag_fatal(b->arena->job, 0, "work-groups must be alike, and of at most %d work-items",
                       R600_MAX_GROUP_SIZE);
        d->group_size *= (uint32_t)local;
        head[HEAD_NUM_GROUPS + i] = d->num_groups[i] = (uint32_t)(global / local);
        head[HEAD_GLOBAL_SIZE + i] = (uint32_t)global;
        head[HEAD_LOCAL_SIZE + i] = (uint32_t)local;
        tail[TAIL_GLOBAL_OFFSET + i] = (uint32_t)launch->global_offset[i];
    }
    d->num_waves = (d->group_size - 1) / d->code->chip->lanes + 1;
    tail[TAIL_WORK_DIM] = launch->work_dim;
    tail[TAIL_CONSTANTS] = (uint32_t)d->program->data[R600_CONSTANTS].address;
    tail[TAIL_VARIABLES] = (uint32_t)d->program->data[R600_VARIABLES].address;
    tail[TAIL_PRINTF_BUFFER] =
        share(b, (Region){0, launch->printf_buffer.size, launch->printf_buffer.data,
                          "the buffer of printf"});
}

void r600_bind_launch(Job *job, Dispatch *d)
{
    const R600Kernel *kernel = d->kernel;
    const Launch *launch = d->launch;
    Binder b = {&job->arena, d, kernel->info.args, launch->args, kernel->info.num_args};
    if (d->program->object->is_foreign)
        adopt_untyped(&b);
    R600ArgPlace *places = r600_place_args(b.arena, b.args, b.num_args);
    uint32_t size = places[b.num_args].offset + 4 * TAIL_DWORDS;
    uint32_t *dwords = arena_zalloc(b.arena, size);
    d->arguments = (Region){0, size, (uint8_t *)dwords, "the arguments"};
    d->memory = memory_map_copy(b.arena, &d->program->memory);
    d->local_bytes = kernel->info.local_bytes;
    for (uint32_t i = 0; i < launch->num_shared; i++)
        share(&b,
              (Region){0, launch->shared[i].size, launch->shared[i].data, "a shared allocation"});
    for (uint32_t i = 0; i < b.num_args; i++)
        bind_argument(&b, i, places[i]);
    describe_launch(&b, dwords, dwords + places[b.num_args].offset / 4);
    memory_map_seal(&d->memory);
    for (uint32_t i = 0; i < kernel->num_samplers; i++) {
        R600Sampler sampler = kernel->samplers[i];
        d->samplers[i] = sampler.arg ? b.values[sampler.arg - 1].sampler : sampler.bits;
    }
    for (uint32_t i = 0; i < kernel->num_outputs; i++)
        d->outputs[i] = dwords[places[kernel->outputs[i].arg].offset / 4];
    if (d->local_bytes > r600_local_bytes(d->code->chip))
        diag_fatal(job, 0, "%s needs %u bytes of local memory, and the device has %u",
                   kernel->info.name, d->local_bytes, r600_local_bytes(d->code->chip));
}
