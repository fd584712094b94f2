/* Cuts a launch into groups and threads, and gives each thread its payload. */
#include "sim/gen/dispatch.h"

/* The hardware ignores the high bits of a local address. IGC sets this one, to tell 0 from NULL. */
enum { LOCAL_TAG = 1 << 28 };

/* A prologue loads whole blocks, so it may read this far past what it needs. */
enum { PAYLOAD_SLACK = 128 };

static bool has_packed_ids(const ZebinKernel *kernel)
{
    return kernel->per_thread.len && kernel->per_thread.data->type == ZEBIN_ARG_PACKED_LOCAL_IDS;
}

static void measure_groups(Job *job, Dispatch *d)
{
    const Launch *launch = d->launch;
    size_t items = 1, groups = 1;
    for (unsigned i = 0; i < 3; i++) {
        size_t local = launch->local_size[i], global = launch->global_size[i];
        items *= MIN(local, MAX_GROUP_SIZE + 1);
        if (!items || items > MAX_GROUP_SIZE)
            diag_fatal(job, 0, "a work-group must have from 1 to %d work-items", MAX_GROUP_SIZE);
        d->num_groups[i] = global / local + (global % local != 0);
        if (global > UINT32_MAX || launch->global_offset[i] > UINT32_MAX - global ||
            __builtin_mul_overflow(groups, d->num_groups[i], &groups))
            diag_fatal(job, 0, "global ids must fit 32 bits");
    }
    d->max_threads = (uint32_t)(items - 1) / d->kernel->info.lanes + 1;
}

/* As in Intel's driver, the hardware does where it can. */
static bool hardware_can_make_ids(const Dispatch *d)
{
    const size_t *local = d->launch->local_size, *global = d->launch->global_size;
    for (unsigned i = 0; i < 3; i++)
        if (global[i] % local[i] || (i < 2 && !is_pow2(local[i])))
            return false;
    return d->kernel->skip_per_thread_load && !has_packed_ids(d->kernel);
}

void dispatch_prepare(Job *job, Dispatch *d)
{
    const ZebinKernel *kernel = d->kernel;
    const GenCaps *caps = d->code->caps;
    measure_groups(job, d);
    dispatch_bind_arguments(job, d);
    if (kernel->per_thread.len)
        d->per_thread_bytes = align_up32(kernel->per_thread.data->size, caps->reg_bytes);
    /* A driver that pushes the payload always sends a register of per-thread data. */
    if (!caps->loads_own_payload)
        d->per_thread_bytes = MAX(d->per_thread_bytes, caps->reg_bytes);
    d->hardware_makes_ids = caps->loads_own_payload && hardware_can_make_ids(d);
    d->entry = code_find(d->code, d->hardware_makes_ids ? kernel->skip_per_thread_load : 0);
    d->register_payload_bytes =
        caps->loads_own_payload ? inline_bytes(kernel) : d->cross_thread_bytes;
    if (!d->entry)
        diag_fatal(job, 0, "%s has an entry point where no instruction starts", kernel->info.name);
    if (caps->reg_bytes + d->per_thread_bytes + d->register_payload_bytes > d->code->register_bytes)
        diag_fatal(job, 0, "the payload of %s does not fit its registers", kernel->info.name);
}

static size_t payload_bytes(const Dispatch *d)
{
    return d->cross_thread_bytes + d->max_threads * d->per_thread_bytes + PAYLOAD_SLACK;
}

size_t dispatch_group_bytes(const Dispatch *d)
{
    return payload_bytes(d) + d->local_bytes + d->launch->local_padding;
}

size_t dispatch_thread_bytes(const Dispatch *d)
{
    const ZebinKernel *kernel = d->kernel;
    return sizeof(Thread) + align_up(kernel->scratch_bytes[0], 64) +
           align_up(kernel->scratch_bytes[1], 64) + align_up(kernel->private_bytes, 64);
}

void dispatch_init_group(const Dispatch *d, Group *group, uint8_t *memory)
{
    group->dispatch = d;
    group->code = d->code;
    group->cross_thread = memory;
    memcpy(memory, d->cross_thread, d->cross_thread_bytes);
    memset(memory + d->cross_thread_bytes, 0, payload_bytes(d) - d->cross_thread_bytes);
    size_t skipped = inline_bytes(d->kernel);
    if (d->code->caps->loads_own_payload)
        group->payload = (Region){PAYLOAD_ADDRESS, payload_bytes(d) - skipped, memory + skipped,
                                  "the payload", .read_only = true};
    for (unsigned i = 0; i < 2; i++)
        group->local_memory[i] = (Region){i * LOCAL_TAG, d->local_bytes, memory + payload_bytes(d),
                                          "local memory", .padding = d->launch->local_padding};
}

void find_local_id(const ZebinKernel *kernel, const uint32_t size[3], uint32_t item, uint32_t id[3])
{
    const uint32_t *order = kernel->walk_order;
    bool is_ordered = order[0] < 3 && order[1] < 3 && order[0] != order[1];
    unsigned first = is_ordered ? order[0] : 0, second = is_ordered ? order[1] : 1;
    id[first] = item % size[first];
    item /= size[first];
    id[second] = item % size[second];
    id[3 - first - second] = item / size[second];
}

void dispatch_global_id(const Group *group, uint32_t thread, unsigned lane, size_t id[3])
{
    const Dispatch *d = group->dispatch;
    uint32_t local[3];
    find_local_id(d->kernel, group->size, thread * d->kernel->info.lanes + lane, local);
    for (unsigned i = 0; i < 3; i++)
        id[i] = d->launch->global_offset[i] + group->id[i] * d->launch->local_size[i] + local[i];
}

static uint8_t *local_ids_of(const Group *group, uint32_t thread)
{
    const Dispatch *d = group->dispatch;
    return group->cross_thread + d->cross_thread_bytes + thread * d->per_thread_bytes;
}

/* Rewrites what depends on the group's size, which is smaller at the far edges of a launch. */
static void reshape(Group *group)
{
    const Dispatch *d = group->dispatch;
    uint32_t lanes = d->kernel->info.lanes;
    group->num_items = group->size[0] * group->size[1] * group->size[2];
    group->num_threads = (group->num_items - 1) / lanes + 1;
    VEC_EACH (entry, d->kernel->payload)
        if (entry->type == ZEBIN_ARG_LOCAL_SIZE)
            memcpy(group->cross_thread + entry->offset, group->size,
                   MIN(entry->size, sizeof group->size));

    uint32_t row_bytes =
        has_packed_ids(d->kernel) ? 2 : align_up32(2 * lanes, d->code->caps->reg_bytes);
    for (uint32_t item = 0; item < group->num_items && d->kernel->per_thread.len; item++) {
        uint32_t id[3];
        find_local_id(d->kernel, group->size, item, id);
        uint8_t *ids = local_ids_of(group, item / lanes);
        for (uint32_t i = 0, at = item % lanes * 2; i < 3 && at < d->per_thread_bytes;
             at += row_bytes)
            memcpy(ids + at, &id[i++], 2);
    }
}

void dispatch_start_group(Group *group, size_t index)
{
    const Dispatch *d = group->dispatch;
    bool is_reshaped = false;
    for (unsigned i = 0; i < 3; i++) {
        size_t local = d->launch->local_size[i];
        group->id[i] = index % d->num_groups[i];
        index /= d->num_groups[i];
        uint32_t size = (uint32_t)MIN(local, d->launch->global_size[i] - group->id[i] * local);
        is_reshaped |= size != group->size[i];
        group->size[i] = size;
    }
    if (is_reshaped)
        reshape(group);
    group->barrier_arrivals = group->barriers_completed = 0;
    memset(group->local_memory->data, POISON_BYTE, d->local_bytes + d->launch->local_padding);
}

static void write_header(const Group *group, Thread *t)
{
    const GenCaps *caps = group->code->caps;
    bool counts_peers = group->code->model.barrier_counts_peers;
    uint32_t header[16] = {
        [0] = caps->loads_own_payload
                  ? PAYLOAD_ADDRESS - (uint32_t)group->dispatch->implicit_args.size
                  : 0,
        [1] = (uint32_t)group->id[0],
        [2] = counts_peers ? group->num_threads << 24 | t->index : BARRIER_NUMBER << 24,
        [4] = caps->loads_own_payload ? t->index : 0,
        [5] = SCRATCH_ADDRESS,
        [6] = (uint32_t)group->id[1],
        [7] = (uint32_t)group->id[2],
    };
    memcpy(t->file + FILE_GRF, header, caps->reg_bytes);
}

static void write_registers(const Group *group, Thread *t)
{
    const Dispatch *d = group->dispatch;
    const GenCaps *caps = d->code->caps;
    memset(t->file + FILE_GRF, POISON_BYTE, d->code->register_bytes);
    memset(t->file + FILE_ARF, POISON_BYTE, FILE_ACC + 4 * 64 - FILE_ARF);
    /* Every thread claims to be in the first slot of the first unit. */
    memset(t->file + arf_offset(GEN_ARF_MESSAGE), 0,
           arf_offset(GEN_ARF_IP) - arf_offset(GEN_ARF_MESSAGE));
    /* sr0.2 and sr0.3 are the dispatch and vector masks. */
    store32(t->file + arf_offset(GEN_ARF_STATE) + 8, t->call_mask);
    store32(t->file + arf_offset(GEN_ARF_STATE) + 12, t->call_mask);

    write_header(group, t);
    uint8_t *next = t->file + FILE_GRF + caps->reg_bytes;
    if (!caps->loads_own_payload || d->hardware_makes_ids)
        next = mempcpy(next, local_ids_of(group, t->index), d->per_thread_bytes);
    memcpy(next, group->cross_thread, d->register_payload_bytes);
}

static Region take_memory(uint8_t **next, uint64_t address, uint32_t size, const char *name)
{
    Region region = {address, size, size ? memset(*next, POISON_BYTE, size) : NULL, name};
    *next += align_up(size, 64);
    return region;
}

void dispatch_start_thread(Group *group, Thread *t, uint32_t index)
{
    const Dispatch *d = group->dispatch;
    const ZebinKernel *kernel = d->kernel;
    uint32_t lanes = MIN(kernel->info.lanes, group->num_items - index * kernel->info.lanes);
    t->group = group;
    t->index = index;
    t->masks[MASK_ALL] = UINT32_MAX;
    t->masks[MASK_ACTIVE] = t->call_mask = (uint32_t)low_mask(lanes);
    t->num_parked = t->barriers_signalled = t->barriers_passed = t->control = 0;
    t->instructions = t->sends = 0;
    if (group->scoreboard_cache)
        t->scoreboard = (Scoreboard){0};
    if (group->models_cycles)
        t->timeline = (Timeline){0};
    t->run_start = d->entry;
    t->resume = d->entry->steps;
    t->follows_partner =
        d->program->imitates_fusion && !kernel->needs_unfused_eus && index % 2 == 0;

    uint8_t *memory = (uint8_t *)(t + 1);
    for (unsigned slot = 0; slot < 2; slot++)
        t->scratch[slot] = take_memory(&memory, 0, kernel->scratch_bytes[slot], "scratch space");
    t->general_scratch = t->scratch[0];
    t->general_scratch.address = SCRATCH_ADDRESS;
    t->private_memory =
        take_memory(&memory, d->private_address, kernel->private_bytes, "private memory");
    write_registers(group, t);
    thread_update_control(t);
}
