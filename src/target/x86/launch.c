/* Runs a launch: fills a workspace for each thread, and calls the kernel once for each work-group.
 * A kernel that cannot tell which group it is in is called for runs along x instead. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/denormals.h"
#include "base/pool.h"
#include "lower/lanes/lanes.h"
#include "target/x86/program.h"

enum {
    WORKSPACE_ALIGN = 128,
    STACK_WORKSPACE_BYTES = 4096,
    MAX_RUN_LENGTH = 8192,
    MAX_SHORT_ROW = 32,
    STACKED_ROWS = 32,
    /* In a kernel's units of cost: what is worth handing to another thread. */
    COST_OF_SHARING = 1 << 18,
    COST_OF_NANOSECOND = 16,
    COST_DECAY = 4,
    RUNS_PER_THREAD = 16,
};

/* A box of work-groups, or of runs, that all have one shape. */
typedef struct Box {
    const X86Program *program;
    X86Kernel *kernel;
    const KernelInfo *info;
    const Launch *launch;
    const Variant *variant;
    size_t first[3], count[3], step[3];
    size_t workspace_bytes;
    char *workspaces;
    size_t num_done;
    bool is_timed;
} Box;

static void put(char *workspace, uint32_t offset, uint64_t value)
{
    memcpy(workspace + offset, &value, sizeof value);
}

static void put_sysval(char *workspace, unsigned sysval, uint64_t value)
{
    put(workspace, sysval * SYSVAL_BYTES, value);
}

static void put_image(char *workspace, uint32_t offset, const ImageView *image)
{
    const uint64_t fields[] = {
        [IMAGE_FIELD_WIDTH] = image->width,         [IMAGE_FIELD_HEIGHT] = image->height,
        [IMAGE_FIELD_DEPTH] = image->depth,         [IMAGE_FIELD_LAYERS] = image->layers,
        [IMAGE_FIELD_ROW_PITCH] = image->row_pitch, [IMAGE_FIELD_SLICE_PITCH] = image->slice_pitch,
    };
    put(workspace, offset, (uintptr_t)image->data);
    memcpy(workspace + offset + IMAGE_FIELD_BYTES, fields, sizeof fields);
}

/* Returns the end of the local memory. Writes nothing if `workspace` is NULL. */
static size_t put_local_arguments(const Box *box, char *workspace)
{
    size_t end = box->variant->local_bytes;
    for (uint32_t i = 0; i < box->info->num_args; i++) {
        if (box->info->args[i].kind != ARG_POINTER || box->info->args[i].space != SPACE_LOCAL)
            continue;
        end = align_up(end, WORKSPACE_ALIGN);
        if (workspace)
            put(workspace, box->kernel->arg_offsets[i], end);
        end += box->launch->args[i].local_bytes;
    }
    return box->variant->local_offset + end + (end ? LOCAL_MARGIN_BYTES : 0);
}

static size_t groups_along(const Launch *launch, unsigned d)
{
    return (launch->global_size[d] + launch->local_size[d] - 1) / launch->local_size[d];
}

static void fill_workspace(const Box *box, char *workspace)
{
    const Launch *launch = box->launch;
    for (unsigned d = 0; d < 3; d++) {
        put_sysval(workspace, SYSVAL_GLOBAL_SIZE + d, launch->global_size[d]);
        put_sysval(workspace, SYSVAL_GLOBAL_OFFSET + d, launch->global_offset[d]);
        put_sysval(workspace, SYSVAL_NUM_GROUPS + d, groups_along(launch, d));
        put_sysval(workspace, SYSVAL_ENQUEUED_LOCAL_SIZE + d, launch->local_size[d]);
    }
    put_sysval(workspace, SYSVAL_WORK_DIM, launch->work_dim);
    put_sysval(workspace, SYSVAL_PRINTF_BUFFER, (uintptr_t)launch->printf_buffer.data);
    put_sysval(workspace, SYSVAL_CONSTANT_DATA,
               (uintptr_t)box->program->segments[SEGMENT_CONSTANT]);
    put_sysval(workspace, SYSVAL_GLOBAL_DATA, (uintptr_t)box->program->segments[SEGMENT_GLOBAL]);
    put_sysval(workspace, SYSVAL_LOCAL_MEMORY, (uintptr_t)workspace + box->variant->local_offset);
    for (uint32_t i = 0; i < box->info->num_args; i++) {
        const KernelArg *info = &box->info->args[i];
        const LaunchArg *arg = &launch->args[i];
        uint32_t offset = box->kernel->arg_offsets[i];
        if (info->kind == ARG_VALUE)
            memcpy(workspace + offset, arg->value, info->size);
        else if (info->kind == ARG_IMAGE)
            put_image(workspace, offset, &arg->image);
        else if (info->kind == ARG_POINTER && info->space != SPACE_LOCAL)
            put(workspace, offset, (uintptr_t)arg->buffer.range.data + arg->buffer.offset);
    }
    put_local_arguments(box, workspace);
}

static void run_pieces(const Box *box, size_t begin, size_t end, unsigned worker)
{
    const Launch *launch = box->launch;
    char *workspace = box->workspaces + worker * box->workspace_bytes;
    size_t at[3] = {begin % box->count[0], begin / box->count[0] % box->count[1],
                    begin / box->count[0] / box->count[1]};
    flush_denormals(box->program->options->denormals_are_zero);
    for (; begin < end; begin++) {
        for (unsigned d = 0; d < 3; d++) {
            put_sysval(workspace, SYSVAL_GROUP_ID + d, box->first[d] + at[d]);
            put_sysval(workspace, SYSVAL_GLOBAL_ID + d,
                       launch->global_offset[d] + (box->first[d] + at[d]) * box->step[d]);
        }
        size_t length = MIN(box->step[0], launch->global_size[0] - at[0] * box->step[0]);
        put_sysval(workspace, SYSVAL_RUN_LENGTH, length);
        put_sysval(workspace, SYSVAL_NUM_CHUNKS,
                   (length + box->variant->lanes - 1) >> log2_u64(box->variant->lanes));
        box->variant->run(workspace);
        for (unsigned d = 0; d < 3 && ++at[d] == box->count[d]; d++)
            at[d] = 0;
    }
    flush_denormals(false);
}

static size_t items_per_piece(const Box *box)
{
    return box->step[0] * box->step[1] * box->step[2];
}

/* A high cost is forgotten slowly, since long launches may alternate with short ones. */
static void run_and_time(void *context, size_t begin, size_t end, unsigned worker)
{
    const Box *box = context;
    uint64_t start = box->is_timed && !begin ? clock_nanoseconds(CLOCK_MONOTONIC) : 0;
    run_pieces(box, box->num_done + begin, box->num_done + end, worker);
    if (!start)
        return;
    uint64_t cost = (clock_nanoseconds(CLOCK_MONOTONIC) - start) * COST_OF_NANOSECOND /
                    (end * items_per_piece(box));
    box->kernel->timed_cost =
        (uint32_t)MIN(MAX(cost, box->kernel->timed_cost / COST_DECAY), COST_OF_SHARING) + 1;
}

static size_t grain_for(const Box *box, uint32_t cost)
{
    return COST_OF_SHARING / cost / items_per_piece(box) + 1;
}

static Status run_next(Box *box, size_t pieces)
{
    size_t grain = grain_for(box, MAX(box->kernel->cost, box->kernel->timed_cost));
    unsigned workers = pieces > grain ? pool_size() : 1;
    _Alignas(WORKSPACE_ALIGN) char small[STACK_WORKSPACE_BYTES];
    size_t total = workers * box->workspace_bytes;
    box->workspaces = total <= sizeof small ? small : aligned_alloc(WORKSPACE_ALIGN, total);
    if (!box->workspaces)
        return STATUS_NO_MEMORY;
    for (unsigned worker = 0; worker < workers; worker++)
        fill_workspace(box, box->workspaces + worker * box->workspace_bytes);
    pool_run(run_and_time, box, pieces, grain);
    if (box->workspaces != small)
        free(box->workspaces);
    box->workspaces = NULL;
    box->num_done += pieces;
    return STATUS_OK;
}

static void cut_into_runs(Box *box)
{
    const size_t *global = box->launch->global_size;
    size_t length = global[0] * global[1] * global[2] / ((size_t)RUNS_PER_THREAD * pool_size());
    length = align_up(MIN(MAX(length, 1), MIN(global[0], MAX_RUN_LENGTH)), box->variant->lanes);
    for (unsigned d = 0; d < 3; d++) {
        box->step[d] = d ? 1 : length;
        box->count[d] = (global[d] + box->step[d] - 1) / box->step[d];
    }
}

/* Only the clock can tell whether a launch is small if the kernel has loops. The first time, one
 * piece goes ahead to find out. */
static Status run_box(X86Program *program, Box *box, Shape shape, Launch *launch)
{
    X86Kernel *kernel = box->kernel;
    Variant *variant;
    Status status = x86_acquire_variant(program, (uint32_t)(kernel - program->kernels), shape,
                                        launch, &variant);
    if (status != STATUS_OK)
        return status;
    box->variant = variant;
    if (!shape.size[0])
        cut_into_runs(box);
    box->workspace_bytes = align_up(put_local_arguments(box, NULL), WORKSPACE_ALIGN);
    size_t pieces = box->count[0] * box->count[1] * box->count[2];
    box->num_done = 0;
    box->is_timed = kernel->has_loops && pieces > 1 &&
                    pieces / grain_for(box, kernel->cost) < MIN(pieces, pool_size());
    if (box->is_timed && !kernel->timed_cost)
        status = run_next(box, 1);
    if (status == STATUS_OK)
        status = run_next(box, pieces - box->num_done);
    x86_release_variant(program, variant);
    return status;
}

static MemoryRange memory_of(const KernelArg *info, const LaunchArg *arg)
{
    if (info->kind == ARG_IMAGE)
        return (MemoryRange){arg->image.data,
                             MAX(arg->image.row_pitch * arg->image.height,
                                 arg->image.slice_pitch * arg->image.depth * arg->image.layers)};
    return info->kind == ARG_POINTER && info->space != SPACE_LOCAL ? arg->buffer.range
                                                                   : (MemoryRange){0};
}

static bool are_distinct(const KernelInfo *info, const Launch *launch)
{
    for (uint32_t i = 0; i < info->num_args; i++) {
        MemoryRange x = memory_of(&info->args[i], &launch->args[i]);
        for (uint32_t k = 0; x.size && k < i; k++) {
            MemoryRange y = memory_of(&info->args[k], &launch->args[k]);
            if ((uintptr_t)x.data < (uintptr_t)y.data + y.size &&
                (uintptr_t)y.data < (uintptr_t)x.data + x.size)
                return false;
        }
    }
    return true;
}

static Shape shape_of_memory(const X86Kernel *kernel, const KernelInfo *info, const Launch *launch)
{
    Shape shape = {.has_small_ids = true, .has_small_buffers = true};
    for (unsigned d = 0; d < 3; d++)
        shape.has_small_ids &= launch->global_offset[d] + launch->global_size[d] <= UINT32_MAX;
    shape.has_distinct_buffers = !kernel->makes_pointers && are_distinct(info, launch);
    for (uint32_t i = 0; i < info->num_args; i++)
        shape.has_small_buffers &=
            memory_of(&info->args[i], &launch->args[i]).size <= MAX_BOUND_BYTES;
    for (uint32_t i = 0; i < launch->num_shared; i++)
        shape.has_small_buffers &= launch->shared[i].size <= MAX_BOUND_BYTES;
    return shape;
}

static Status run_rows(X86Program *program, Box *box, Shape shape, Launch *launch)
{
    size_t width = launch->global_size[0], rows = launch->global_size[1] * launch->global_size[2];
    const size_t *group = launch->local_size;
    shape.has_lone_items = box->kernel->has_loops && group[0] * group[1] * group[2] == 1 &&
                           width * rows <= (size_t)RUNS_PER_THREAD * pool_size();
    shape.widest = (uint8_t)MIN(UINT64_C(1) << log2_u64(2 * width - 1), MAX_LANES);
    shape.divisor = (uint8_t)MIN(width & -width, MAX_LANES);
    return run_box(program, box, shape, launch);
}

/* Bit d of `edges` chooses the smaller groups at the far end of dimension d. */
static Status run_groups(X86Program *program, Box *box, Shape shape, const size_t size[3],
                         Launch *launch)
{
    const size_t *global = launch->global_size;
    Status status = STATUS_OK;
    for (unsigned edges = 0; edges < 8 && status == STATUS_OK; edges++) {
        shape.is_irregular = edges || size != launch->local_size;
        for (unsigned d = 0; d < 3; d++) {
            bool is_edge = edges >> d & 1;
            shape.size[d] = (uint16_t)(is_edge ? global[d] % size[d] : size[d]);
            box->first[d] = is_edge ? global[d] / size[d] : 0;
            box->count[d] = is_edge ? shape.size[d] != 0 : global[d] / size[d];
            box->step[d] = size[d];
        }
        if (box->count[0] && box->count[1] && box->count[2])
            status = run_box(program, box, shape, launch);
    }
    return status;
}

Status x86_launch(X86Program *program, uint32_t kernel, Launch *launch)
{
    Box box = {program, &program->kernels[kernel], &program->infos[kernel], launch};
    Shape shape = shape_of_memory(box.kernel, box.info, launch);
    const size_t *global = launch->global_size;
    if (!global[0] || !global[1] || !global[2])
        return STATUS_OK;
    if (!box.kernel->ignores_groups)
        return run_groups(program, &box, shape, launch->local_size, launch);
    /* Rows that are too short to be worth a call each are stacked. */
    size_t height = MIN(global[1] & -global[1], STACKED_ROWS),
           depth = MIN(global[2] & -global[2], STACKED_ROWS / height);
    if (global[0] <= MAX_SHORT_ROW && height * depth > 1)
        return run_groups(program, &box, shape, (size_t[]){global[0], height, depth}, launch);
    return run_rows(program, &box, shape, launch);
}
