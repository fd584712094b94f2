/* Turns a launch's arguments into objects, and runs its work-groups on the pool. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/denormals.h"
#include "base/pool.h"
#include "check/group.h"

/* Most of a large block is never touched, so it is mapped and not reserved. */
enum { LEAST_MAPPED_BYTES = 64 << 10, USUAL_LANES = 64 };

struct Block {
    Block *next;
    size_t size;
    _Alignas(max_align_t) char data[];
};

void *run_allocate(Run *run, size_t size)
{
    size += sizeof(Block);
    Block *block = size < LEAST_MAPPED_BYTES
                       ? calloc(1, size)
                       : mmap(NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!block || block == MAP_FAILED) {
        run->is_stopped = run->is_out_of_memory = true;
        return NULL;
    }
    pthread_mutex_lock(&run->lock);
    *block = (Block){run->blocks, size};
    run->blocks = block;
    pthread_mutex_unlock(&run->lock);
    return block->data;
}

static void free_blocks(Run *run)
{
    for (Block *block = run->blocks, *next; block; block = next) {
        next = block->next;
        if (block->size < LEAST_MAPPED_BYTES)
            free(block);
        else
            munmap(block, block->size);
    }
}

#define ALLOCATE(run, pointer, count) ((pointer) = run_allocate(run, (count) * sizeof *(pointer)))

/* Objects */

static uint64_t add_object(Run *run, Object object, uint64_t *flat_end)
{
    place_object(&object, run->num_objects, flat_end);
    run->objects[run->num_objects++] = object;
    return object.address;
}

static bool is_shared(const Launch *launch, const void *data)
{
    for (uint32_t i = 0; i < launch->num_shared; i++)
        if ((uintptr_t)data - (uintptr_t)launch->shared[i].data < launch->shared[i].size)
            return true;
    return false;
}

/* A buffer that is given twice is one object, so that its pointers are equal. */
static uint64_t bind_buffer(Run *run, const KernelArg *info, const LaunchArg *arg,
                            uint64_t *flat_end)
{
    MemoryRange range = arg->buffer.range;
    if (!range.data || is_shared(run->launch, range.data))
        return (uintptr_t)range.data + arg->buffer.offset;
    bool may_write = !(info->qualifiers & QUALIFIER_CONST) && !arg->buffer.rules.is_read_only;
    for (uint32_t i = run->program->objects.len; i < run->num_objects; i++) {
        Object *same = &run->objects[i];
        if (same->data == range.data && same->size == range.size && same->space == info->space &&
            !same->image && same->rules.is_read_only == arg->buffer.rules.is_read_only &&
            same->rules.is_write_only == arg->buffer.rules.is_write_only) {
            same->tracks_reads |= may_write;
            return same->address;
        }
    }
    return add_object(run,
                      (Object){info->space == SPACE_GLOBAL ? "global buffer" : "constant buffer",
                               info->name, info->space, range.size, .data = range.data,
                               .written = arg->buffer.written, .rules = arg->buffer.rules,
                               .tracks_reads = may_write,
                               .tracks_writes = info->space == SPACE_GLOBAL},
                      flat_end);
}

static uint64_t bind_argument(Run *run, const KernelArg *info, const LaunchArg *arg,
                              uint64_t *flat_end)
{
    const ImageView *image = &arg->image;
    Object object = {.name = info->name, .space = info->space};
    if (info->kind == ARG_SAMPLER)
        return arg->sampler;
    if (info->kind == ARG_VALUE) {
        object = (Object){"argument", info->name, SPACE_CONSTANT, info->size,
                          .data = (void *)arg->value};
    } else if (info->kind == ARG_IMAGE) {
        object.kind = "image";
        object.size = MAX(image->row_pitch * image->height,
                          image->slice_pitch * image->depth * image->layers);
        object.data = image->data;
        object.image = image;
        object.tracks_writes = true;
        object.tracks_reads = info->access != ACCESS_READ;
    } else if (info->space == SPACE_LOCAL) {
        object.kind = "local buffer";
        object.size = arg->local_bytes;
        object.tracks_reads = object.tracks_writes = true;
    } else {
        return bind_buffer(run, info, arg, flat_end);
    }
    return add_object(run, object, flat_end);
}

static int by_data(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)(*(Object *const *)first)->data;
    uintptr_t b = (uintptr_t)(*(Object *const *)second)->data;
    return (a > b) - (a < b);
}

/* Reads are recorded wherever some object of the region may be written. */
static void make_regions(Run *run, Object **sorted, Region *regions)
{
    size_t count = 0;
    for (Object *object = run->objects; object < run->objects + run->num_objects; object++)
        if (object->tracks_writes && object->space == SPACE_GLOBAL)
            sorted[count++] = object;
    qsort(sorted, count, sizeof(Object *), by_data);
    for (size_t first = 0, end; first < count; first = end) {
        Region *region = regions++;
        bool tracks_reads = false;
        region->data = sorted[first]->data;
        for (end = first; end < count; end++) {
            size_t offset = (uintptr_t)sorted[end]->data - (uintptr_t)region->data;
            if (end > first && offset >= region->size)
                break;
            region->size = MAX(region->size, offset + sorted[end]->size);
            tracks_reads |= sorted[end]->tracks_reads;
        }
        for (size_t i = first; i < end; i++) {
            sorted[i]->region = region;
            sorted[i]->tracks_reads = tracks_reads;
        }
    }
}

static bool bind_objects(Run *run)
{
    const Launch *launch = run->launch;
    const KernelInfo *kernel = run->code->fn.kernel;
    run->num_objects = run->program->objects.len;
    size_t room = run->num_objects + kernel->num_args + 1 + launch->num_shared;
    Object **sorted = run_allocate(run, room * sizeof(Object *));
    Region *regions;
    if (!sorted || !ALLOCATE(run, regions, room) || !ALLOCATE(run, run->objects, room) ||
        !ALLOCATE(run, run->arguments, kernel->num_args))
        return false;
    memcpy(run->objects, run->program->objects.data, run->num_objects * sizeof(Object));
    uint64_t flat_end = run->program->flat_end;
    for (uint32_t i = 0; i < kernel->num_args; i++)
        run->arguments[i] = bind_argument(run, &kernel->args[i], &launch->args[i], &flat_end);
    run->printf_buffer =
        add_object(run,
                   (Object){"the output of printf", "", SPACE_GLOBAL, launch->printf_buffer.size,
                            .data = launch->printf_buffer.data},
                   &flat_end);
    run->first_shared = run->num_objects;
    bool has_host_pointers = run->program->module->pointer_bytes == sizeof(void *);
    run->first_flat = has_host_pointers ? run->first_shared : FIRST_OBJECT;
    for (uint32_t i = 0; has_host_pointers && i < launch->num_shared; i++) {
        MemoryRange range = launch->shared[i];
        Object *object = &run->objects[run->num_objects++];
        *object = (Object){"shared allocation",
                           "",
                           SPACE_GLOBAL,
                           range.size,
                           (uintptr_t)range.data,
                           (uintptr_t)range.data,
                           range.data,
                           .tracks_reads = true,
                           .tracks_writes = true};
        for (uint32_t arg = kernel->num_args; arg--;)
            if (kernel->args[arg].kind == ARG_POINTER &&
                run->arguments[arg] - object->address < object->size)
                object->name = kernel->args[arg].name;
    }
    make_regions(run, sorted, regions);
    return true;
}

/* Work-groups */

Position item_position(const Run *run, uint32_t item)
{
    const Launch *launch = run->launch;
    size_t group = (item - 1) / run->group_size, lane = (item - 1) % run->group_size;
    Position at;
    for (unsigned d = 0; d < 3; d++) {
        at.group[d] = group % run->num_groups[d];
        size_t first = at.group[d] * launch->local_size[d];
        at.size[d] = MIN(launch->local_size[d], launch->global_size[d] - first);
        at.local[d] = lane % at.size[d];
        at.global[d] = launch->global_offset[d] + first + at.local[d];
        group /= run->num_groups[d];
        lane /= at.size[d];
    }
    return at;
}

static void give_lanes(Run *run, Register *registers, size_t count)
{
    uint64_t *lanes;
    if (!ALLOCATE(run, lanes, 2 * count * run->num_lanes))
        return;
    for (size_t i = 0; i < count; i++) {
        registers[i].bits = (Column){lanes + i * run->num_lanes, 0, SPREAD};
        registers[i].unset = (Column){lanes + (count + i) * run->num_lanes, 0, SPREAD};
    }
}

static Group *new_group(Run *run)
{
    const FrameSize *need = &run->code->whole;
    size_t size = run->num_lanes, words = bitset_words(size);
    Group *g;
    if (!ALLOCATE(run, g, 1) || !ALLOCATE(run, g->objects, run->num_objects) ||
        !ALLOCATE(run, g->registers, need->registers) || !ALLOCATE(run, g->active, size) ||
        !ALLOCATE(run, g->masks, 2 * need->depth * words) || !ALLOCATE(run, g->spots, size) ||
        !ALLOCATE(run, g->slots, 2 * need->slot_bytes * size) ||
        !ALLOCATE(run, g->clocks[0].sub_group_barriers, size) ||
        !ALLOCATE(run, g->clocks[1].sub_group_barriers, size))
        return NULL;
    g->run = run;
    g->mask_words = (uint32_t)words;
    memcpy(g->objects, run->objects, run->num_objects * sizeof(Object));
    give_lanes(run, g->registers, need->registers);
    give_lanes(run, g->sysvals, COUNT_OF(g->sysvals));
    give_lanes(run, g->literals, COUNT_OF(g->literals));
    give_lanes(run, g->loaded, COUNT_OF(g->loaded));
    return g;
}

static void set_ids(Group *g, const Position *first, unsigned d, size_t stride)
{
    Column *local = &g->sysvals[SYSVAL_LOCAL_ID + d].bits;
    Column *global = &g->sysvals[SYSVAL_GLOBAL_ID + d].bits;
    column_fill(local, 0);
    column_fill(global, first->global[d]);
    if (first->size[d] == 1)
        return;
    for (size_t lane = 0, id = 0; lane < g->size; id = id + 1 == first->size[d] ? 0 : id + 1) {
        for (size_t end = lane + stride; lane < end; lane++) {
            column_replace(local)[lane] = id;
            column_replace(global)[lane] = first->global[d] + id;
        }
    }
}

static void add_more_groups(Group *g)
{
    g->size = MIN(g->run->num_lanes, g->run->num_items - (g->first_item - 1));
    for (uint32_t lane = 0; lane < g->size; lane++) {
        Position at = item_position(g->run, g->first_item + lane);
        for (unsigned d = 0; d < g->run->launch->work_dim; d++) {
            column_replace(&g->sysvals[SYSVAL_LOCAL_ID + d].bits)[lane] = at.local[d];
            column_replace(&g->sysvals[SYSVAL_GLOBAL_ID + d].bits)[lane] = at.global[d];
            column_replace(&g->sysvals[SYSVAL_GROUP_ID + d].bits)[lane] = at.group[d];
        }
    }
}

static void start_group(Group *g, uint32_t index)
{
    const Run *run = g->run;
    const Launch *launch = run->launch;
    g->index = index;
    g->first_item = index * run->num_lanes + 1;
    g->num_strays = 0;
    Position first = item_position(run, g->first_item);
    g->size = (uint32_t)(first.size[0] * first.size[1] * first.size[2]);
    Register *sysvals = g->sysvals;
    for (size_t d = 0, stride = 1; d < 3; stride *= first.size[d++]) {
        set_ids(g, &first, (unsigned)d, stride);
        register_fill(&sysvals[SYSVAL_GLOBAL_SIZE + d], launch->global_size[d]);
        register_fill(&sysvals[SYSVAL_GLOBAL_OFFSET + d], launch->global_offset[d]);
        register_fill(&sysvals[SYSVAL_GROUP_ID + d], first.group[d]);
        register_fill(&sysvals[SYSVAL_NUM_GROUPS + d], run->num_groups[d]);
        register_fill(&sysvals[SYSVAL_LOCAL_SIZE + d], first.size[d]);
        register_fill(&sysvals[SYSVAL_ENQUEUED_LOCAL_SIZE + d], launch->local_size[d]);
    }
    register_fill(&sysvals[SYSVAL_WORK_DIM], launch->work_dim);
    register_fill(&sysvals[SYSVAL_LANES], run->sub_group_size);
    register_fill(&sysvals[SYSVAL_PRINTF_BUFFER], run->printf_buffer);
    if (run->num_lanes > run->group_size)
        add_more_groups(g);
    uint64_t *lanes = column_replace(&sysvals[SYSVAL_LANE].bits);
    for (uint32_t lane = 0; lane < g->size; lane++)
        lanes[lane] =
            (lane < run->group_size ? lane : lane % run->group_size) & (run->sub_group_size - 1);
}

static void run_groups(void *context, size_t begin, size_t end, unsigned worker)
{
    Run *run = context;
    if (!run->groups[worker])
        run->groups[worker] = new_group(run);
    flush_denormals(run->program->options->denormals_are_zero);
    for (size_t index = begin; index < end && !run->is_stopped; index++) {
        start_group(run->groups[worker], (uint32_t)index);
        run_group(run->groups[worker]);
    }
    flush_denormals(false);
}

static void run_and_report(Run *run)
{
    size_t num_groups = ((size_t)run->num_items + run->num_lanes - 1) / run->num_lanes;
    unsigned workers = pool_size();
    run->groups = run_allocate(run, workers * sizeof(Group *));
    if (!run->groups || !ALLOCATE(run, run->published, num_groups) ||
        !ALLOCATE(run, run->locks, NUM_LOCKS) || !bind_objects(run))
        return;
    pool_run(run_groups, run, num_groups, (USUAL_LANES - 1) / run->num_lanes + 1);
    Faults all = {.len = 0};
    for (unsigned worker = 0; worker < workers; worker++)
        for (uint32_t i = 0; run->groups[worker] && i < run->groups[worker]->faults.len; i++)
            faults_add(&all, &run->groups[worker]->faults.list[i]);
    if (all.len)
        faults_print(run, &all);
}

Status check_launch(CheckProgram *program, const KernelInfo *kernel, Launch *launch)
{
    const size_t *local = launch->local_size;
    const char *mode = getenv(CHECK_VARIABLE);
    Run run = {program,
               find_kernel_code(program, kernel->name),
               launch,
               (uint32_t)(local[0] * local[1] * local[2]),
               MAX(kernel->lanes, 1),
               .reports_same_value = mode && !strcmp(mode, CHECK_SAME_VALUE),
               .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t num_items = run.group_size;
    bool may_share_lanes = !run.code->cooperates;
    for (unsigned d = 0; d < 3; d++) {
        run.num_groups[d] = (launch->global_size[d] + local[d] - 1) / local[d];
        may_share_lanes &= launch->global_size[d] % local[d] == 0;
        if (__builtin_mul_overflow(num_items, run.num_groups[d], &num_items) ||
            num_items >= UINT32_MAX) {
            strcpy(launch->message, "a launch of 2^32 work-items or more cannot be checked");
            return STATUS_BAD_INPUT;
        }
    }
    run.num_items = (uint32_t)num_items;
    run.num_lanes = run.group_size;
    if (may_share_lanes && run.group_size < USUAL_LANES)
        run.num_lanes *= MAX(MIN(USUAL_LANES, run.num_items) / run.group_size, 1);
    run_and_report(&run);
    free_blocks(&run);
    if (run.is_out_of_memory)
        return STATUS_NO_MEMORY;
    if (run.is_stopped)
        strcpy(launch->message, "stopped, since a fault seems to keep a loop from ending");
    return run.is_stopped ? STATUS_BAD_INPUT : STATUS_OK;
}
