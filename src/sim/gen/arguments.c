/* Binds a launch's arguments and lays out its cross-thread data, as .ze_info describes. */
#include "base/pixel.h"
#include "sim/gen/dispatch.h"

enum {
    BINDING_TABLE_SIZE = 240,
    FIRST_BINDLESS_ARGUMENT = SCRATCH_SURFACE + 2,
    MAX_PAYLOAD_BYTES = 1 << 16,
    MAX_THREAD_MEMORY = 1 << 27,
    PAYLOAD_ALIGNMENT = 32,
};

typedef struct Patcher {
    Job *job;
    Dispatch *d;
    uint64_t *addresses; /* of each pointer argument, on the device or in local memory */
} Patcher;

static bool suits(const ZebinArg *entry, const KernelArg *arg)
{
    if (entry->type == ZEBIN_ARG_BY_VALUE)
        return arg->kind == ARG_VALUE && entry->source_offset <= arg->size;
    if (entry->type == ZEBIN_ARG_BY_POINTER)
        return arg->kind != ARG_VALUE &&
               (arg->kind != ARG_SAMPLER || entry->sampler_index < MAX_SAMPLERS);
    if (entry->type <= ZEBIN_ARG_BUFFER_SIZE)
        return arg->kind == ARG_POINTER && arg->space != SPACE_LOCAL;
    return arg->kind == (entry->type < ZEBIN_ARG_SAMPLER_ADDRESS ? ARG_IMAGE : ARG_SAMPLER);
}

static const char *find_flaw(const GenCaps *caps, const ZebinKernel *kernel)
{
    const KernelInfo *info = &kernel->info;
    if (!is_pow2(info->lanes) || info->lanes > MAX_LANES)
        return "its SIMD size";
    if (kernel->num_regs > caps->max_regs || !kernel->num_regs)
        return "its number of registers";
    if (MAX(MAX(kernel->scratch_bytes[0], kernel->scratch_bytes[1]), kernel->private_bytes) >
        MAX_THREAD_MEMORY)
        return "more than 128 MiB of memory for a thread";
    VEC_EACH (entry, kernel->payload) {
        if ((uint64_t)entry->offset + entry->size > MAX_PAYLOAD_BYTES ||
            (entry->has_surface && entry->surface >= BINDING_TABLE_SIZE) ||
            (zebin_belongs_to_argument(entry->type) &&
             (entry->arg_index >= info->num_args || !suits(entry, &info->args[entry->arg_index]))))
            return "a payload argument";
    }
    VEC_EACH (entry, kernel->per_thread)
        if (entry->offset || entry->size > 3 * 64 || kernel->per_thread.len > 1)
            return "the layout of its local ids";
    VEC_EACH (binding, kernel->bindings)
        if (binding->surface >= BINDING_TABLE_SIZE || binding->arg_index >= info->num_args)
            return "a binding table entry";
    VEC_EACH (sampler, kernel->samplers)
        if (sampler->index >= MAX_SAMPLERS)
            return "a sampler's index";
    if (kernel->inline_data_bytes > caps->reg_bytes)
        return "its inline data";
    return NULL;
}

void check_kernel_description(Job *job, const GenCaps *caps, const ZebinKernel *kernel)
{
    const char *flaw = find_flaw(caps, kernel);
    if (flaw)
        diag_fatal(job, 0, "the device cannot run %s, because of %s", kernel->info.name, flaw);
}

uint32_t cross_thread_bytes(const ZebinKernel *kernel)
{
    uint32_t end = 0;
    VEC_EACH (entry, kernel->payload)
        end = MAX(end, entry->offset + entry->size);
    return align_up32(end, PAYLOAD_ALIGNMENT);
}

uint32_t inline_bytes(const ZebinKernel *kernel)
{
    return MIN(kernel->inline_data_bytes, cross_thread_bytes(kernel));
}

static void place_local_argument(Patcher *p, uint32_t index)
{
    Dispatch *d = p->d;
    uint32_t alignment = d->kernel->info.args[index].align;
    uint64_t start = align_up(d->local_bytes, is_pow2(alignment) ? alignment : 128);
    p->addresses[index] = start;
    d->local_bytes =
        (uint32_t)MIN(start + MIN(d->launch->args[index].local_bytes, UINT32_MAX), UINT32_MAX);
}

static bool takes_buffer_offset(const ZebinKernel *kernel, uint32_t index)
{
    VEC_EACH (entry, kernel->payload)
        if (entry->type == ZEBIN_ARG_BUFFER_OFFSET && entry->arg_index == index)
            return true;
    return false;
}

static Surface place_argument(Patcher *p, uint32_t index)
{
    const KernelArg *arg = &p->d->kernel->info.args[index];
    const LaunchArg *value = &p->d->launch->args[index];
    Arena *arena = &p->job->arena;
    if (arg->kind == ARG_IMAGE) {
        if (!pixel_size(value->image.channel_order, value->image.channel_type))
            diag_fatal(p->job, 0, "argument %u is an image of an unknown format", index);
        Texture texture = texture_of(&value->image);
        return (Surface){SURFACE_IMAGE, .image = arena_copy(arena, &texture, sizeof texture)};
    }
    if (arg->kind == ARG_POINTER && arg->space == SPACE_LOCAL)
        place_local_argument(p, index);
    if (arg->kind != ARG_POINTER || arg->space == SPACE_LOCAL)
        return (Surface){SURFACE_UNBOUND};
    MemoryRange range = value->buffer.range;
    const char *name = *arg->name ? arena_printf(arena, "argument '%s'", arg->name)
                                  : arena_printf(arena, "argument %u", index);
    Region buffer = {.name = name};
    if (range.data)
        buffer =
            (Region){0, range.size, range.data, name, .padding = (uint32_t)value->buffer.padding};
    p->addresses[index] = memory_map_add(arena, &p->d->memory, buffer) + value->buffer.offset;
    /* As with Intel's driver, the surface starts at the offset if the kernel cannot add that. */
    size_t offset = value->buffer.offset;
    if (offset && !takes_buffer_offset(p->d->kernel, index)) {
        buffer.data += offset;
        buffer.size -= offset;
    }
    return (Surface){SURFACE_BUFFER, buffer};
}

static uint64_t share(Patcher *p, MemoryRange range, const char *name)
{
    return memory_map_add(&p->job->arena, &p->d->memory, (Region){0, range.size, range.data, name});
}

/* Code that samples in software may read an image's pixels through its address. */
static uint64_t image_address(Patcher *p, const ImageView *image)
{
    size_t size = image->slice_pitch * (image->depth * image->layers - 1) +
                  image->row_pitch * (image->height - 1) +
                  (size_t)image->width * pixel_size(image->channel_order, image->channel_type);
    return share(p, (MemoryRange){image->data, size}, "an image");
}

static uint64_t bindless_handle(const Dispatch *d, uint32_t surface)
{
    return (uint64_t)surface * SURFACE_STATE_BYTES << d->code->model.bindless_shift;
}

static uint64_t pointer_value(Patcher *p, const ZebinArg *entry)
{
    Dispatch *d = p->d;
    const LaunchArg *value = &d->launch->args[entry->arg_index];
    ArgKind kind = d->kernel->info.args[entry->arg_index].kind;
    if (kind == ARG_SAMPLER) {
        d->samplers[entry->sampler_index] = (uint8_t)(value->sampler | SAMPLER_IS_BOUND);
        return entry->sampler_index * SAMPLER_STATE_BYTES;
    }
    if (entry->mode == ZEBIN_MODE_BINDLESS)
        return bindless_handle(d, FIRST_BINDLESS_ARGUMENT + entry->arg_index);
    if (kind == ARG_IMAGE)
        return entry->mode == ZEBIN_MODE_STATELESS ? image_address(p, &value->image) : 0;
    return p->addresses[entry->arg_index];
}

static uint64_t argument_value(Patcher *p, const ZebinArg *entry)
{
    const LaunchArg *value = &p->d->launch->args[entry->arg_index];
    const ImageView *image = &value->image;
    switch (entry->type) {
    case ZEBIN_ARG_BY_POINTER: return pointer_value(p, entry);
    case ZEBIN_ARG_BUFFER_ADDRESS: return p->addresses[entry->arg_index];
    case ZEBIN_ARG_BUFFER_OFFSET: return value->buffer.offset;
    case ZEBIN_ARG_BUFFER_SIZE: return value->buffer.range.size - value->buffer.offset;
    case ZEBIN_ARG_IMAGE_WIDTH: return image->width;
    case ZEBIN_ARG_IMAGE_HEIGHT: return image->height;
    case ZEBIN_ARG_IMAGE_DEPTH: return image->depth;
    case ZEBIN_ARG_IMAGE_ARRAY_SIZE: return image->layers;
    case ZEBIN_ARG_IMAGE_CHANNEL_TYPE: return image->channel_type;
    case ZEBIN_ARG_IMAGE_CHANNEL_ORDER: return image->channel_order;
    case ZEBIN_ARG_FLAT_IMAGE_BASE: return image_address(p, image);
    case ZEBIN_ARG_FLAT_IMAGE_WIDTH:
        return image->width * pixel_size(image->channel_order, image->channel_type) - 1;
    case ZEBIN_ARG_FLAT_IMAGE_HEIGHT: return image->height - 1;
    case ZEBIN_ARG_FLAT_IMAGE_PITCH: return image->row_pitch - 1;
    case ZEBIN_ARG_SAMPLER_ADDRESS: {
        /* Where the kernel samples in software, this carries the whole sampler. */
        if (!p->d->code->caps->has_sampler)
            return value->sampler;
        /* Intel's driver has its own numbers for these. */
        static const uint8_t modes[8] = {0, 2, 1, 3, 4};
        return modes[(value->sampler & SAMPLER_ADDRESS_MASK) / 2];
    }
    case ZEBIN_ARG_SAMPLER_NORMALIZED: return value->sampler & SAMPLER_NORMALIZED ? 8 : 0;
    case ZEBIN_ARG_SAMPLER_SNAP:
        return (value->sampler & ~SAMPLER_NORMALIZED) ==
                       (SAMPLER_ADDRESS_CLAMP | SAMPLER_FILTER_NEAREST)
                   ? UINT32_MAX
                   : 0;
    default: return 0; /* no mipmaps and no samples */
    }
}

static uint64_t section_value(Dispatch *d, const ZebinArg *entry)
{
    bool is_global = entry->type == ZEBIN_ARG_GLOBAL_BASE;
    const Region *section = &d->program->sections[is_global ? ZEBIN_GLOBALS : ZEBIN_CONSTANTS];
    bool is_bindless = entry->mode == ZEBIN_MODE_BINDLESS;
    uint32_t surface = is_bindless ? d->num_surfaces - 1 - is_global : entry->surface;
    if (is_bindless || entry->has_surface) {
        d->surfaces[surface] = (Surface){SURFACE_BUFFER, *section};
        d->surfaces[surface].buffer.address = 0;
        d->surfaces[surface].buffer.name =
            is_global ? "the program's variables" : "the program's constants";
    }
    return is_bindless ? bindless_handle(d, surface) : section->address;
}

static uint64_t launch_value(Patcher *p, const ZebinArg *entry)
{
    Dispatch *d = p->d;
    switch (entry->type) {
    case ZEBIN_ARG_WORK_DIMENSIONS: return d->launch->work_dim;
    case ZEBIN_ARG_PRIVATE_BASE: return d->private_address;
    case ZEBIN_ARG_PRINTF_BUFFER: return share(p, d->launch->printf_buffer, "the buffer of printf");
    case ZEBIN_ARG_IMPLICIT_ARGS:
        return memory_map_add(&p->job->arena, &d->memory, implicit_args_of(&p->job->arena, d));
    case ZEBIN_ARG_INLINE_SAMPLER: return (uint64_t)entry->sampler_index * SAMPLER_STATE_BYTES;
    case ZEBIN_ARG_CONST_BASE:
    case ZEBIN_ARG_GLOBAL_BASE: return section_value(d, entry);
    default:
        diag_fatal(p->job, 0, "%s needs the payload argument %s, which the simulator lacks",
                   d->kernel->info.name, zebin_arg_type_name(entry->type));
    }
}

static const size_t *sizes_of(const Dispatch *d, ZebinArgType type)
{
    switch (type) {
    case ZEBIN_ARG_LOCAL_SIZE:
    case ZEBIN_ARG_ENQUEUED_LOCAL_SIZE: return d->launch->local_size;
    case ZEBIN_ARG_GROUP_COUNT: return d->num_groups;
    case ZEBIN_ARG_GLOBAL_SIZE: return d->launch->global_size;
    case ZEBIN_ARG_GLOBAL_OFFSET: return d->launch->global_offset;
    default: return NULL;
    }
}

static void patch(Patcher *p, const ZebinArg *entry)
{
    Dispatch *d = p->d;
    uint8_t *to = d->cross_thread + entry->offset;
    const size_t *sizes = sizes_of(d, entry->type);
    if (sizes) {
        for (size_t i = 0; i < 3 && 4 * i + 4 <= entry->size; i++)
            store32(to + 4 * i, (uint32_t)sizes[i]);
    } else if (entry->type == ZEBIN_ARG_BY_VALUE) {
        uint32_t left = d->kernel->info.args[entry->arg_index].size - entry->source_offset;
        memcpy(to, (const char *)d->launch->args[entry->arg_index].value + entry->source_offset,
               MIN(entry->size, left));
    } else {
        uint64_t value =
            (zebin_belongs_to_argument(entry->type) ? argument_value : launch_value)(p, entry);
        memcpy(to, &value, MIN(entry->size, sizeof value));
    }
}

void dispatch_bind_arguments(Job *job, Dispatch *d)
{
    const ZebinKernel *kernel = d->kernel;
    Arena *arena = &job->arena;
    Patcher p = {job, d, NEW_ARRAY(arena, uint64_t, kernel->info.num_args)};
    d->memory = memory_map_copy(arena, &d->program->memory);
    d->private_address = memory_map_reserve(arena, &d->memory, kernel->private_bytes);
    d->local_bytes = kernel->info.local_bytes;
    d->num_surfaces = FIRST_BINDLESS_ARGUMENT + kernel->info.num_args + 2;
    d->surfaces = NEW_ARRAY(arena, Surface, d->num_surfaces);
    d->surfaces[SCRATCH_SURFACE].kind = SURFACE_SCRATCH;
    d->surfaces[SCRATCH_SURFACE + 1].kind = SURFACE_SCRATCH + 1;

    for (uint32_t i = 0; i < kernel->info.num_args; i++)
        d->surfaces[FIRST_BINDLESS_ARGUMENT + i] = place_argument(&p, i);
    VEC_EACH (binding, kernel->bindings)
        d->surfaces[binding->surface] = d->surfaces[FIRST_BINDLESS_ARGUMENT + binding->arg_index];
    VEC_EACH (sampler, kernel->samplers)
        d->samplers[sampler->index] = (uint8_t)(sampler->bits | SAMPLER_IS_BOUND);
    for (uint32_t i = 0; i < d->launch->num_shared; i++)
        share(&p, d->launch->shared[i], "a shared allocation");

    d->cross_thread_bytes = cross_thread_bytes(kernel);
    d->cross_thread = arena_zalloc(arena, d->cross_thread_bytes);
    VEC_EACH (entry, kernel->payload)
        patch(&p, entry);
    if (skips_implicit_args(d->program->zebin, kernel))
        d->implicit_args = implicit_args_of(arena, d);
    memory_map_seal(&d->memory);
    if (d->local_bytes > d->code->caps->local_bytes)
        diag_fatal(job, 0, "%s needs %u bytes of local memory, and the device has %u",
                   kernel->info.name, d->local_bytes, d->code->caps->local_bytes);
}
