/* Loads a program, and spreads a launch's work-groups over the pool. A group's waves take turns on
 * one worker, from barrier to barrier. */
#include <stdatomic.h>
#include <stdio.h>

#include "base/pool.h"
#include "sim/r600/wave.h"

enum { GRAIN_WAVES = 8, DATA_ALIGNMENT = 128 };

static void *allocate_aligned(Arena *arena, size_t size)
{
    char *block = arena_alloc(arena, size + DATA_ALIGNMENT);
    return block + -(uintptr_t)block % DATA_ALIGNMENT;
}

static Region place_data(Job *job, R600Program *program, const Buffer *bytes, uint32_t size,
                         const char *name, bool read_only)
{
    Region region = {0, size, allocate_aligned(&job->arena, size), name, read_only};
    memcpy(region.data, buffer_text(bytes), size);
    region.address = size ? memory_map_add(&job->arena, &program->memory, region) : 0;
    return region;
}

R600Program *r600_sim_load(Job *job, const R600Object *object)
{
    R600Program *program = NEW(&job->arena, R600Program);
    *program = (R600Program){object, sim_read_settings(job), .memory.is_narrow = true};
    Region *data = program->data;
    data[R600_CONSTANTS] = place_data(job, program, &object->text, object->constant_bytes,
                                      "the program's constants", true);
    data[R600_VARIABLES] = place_data(job, program, &object->variables, object->variables.len,
                                      "the program's variables", false);
    VEC_EACH (pointer, object->pointers) {
        uint32_t address;
        memcpy(&address, data[pointer->holder].data + pointer->offset, sizeof address);
        address += (uint32_t)data[pointer->target].address;
        memcpy(data[pointer->holder].data + pointer->offset, &address, sizeof address);
    }
    program->text = object->is_foreign
                        ? (Region){0, object->text.len, (uint8_t *)object->text.data, "the text"}
                        : data[R600_CONSTANTS];
    program->text.address = 0;
    program->codes = NEW_ARRAY(&job->arena, R600Code, object->kernels.len);
    program->verdicts = NEW_ARRAY(&job->arena, R600Verdict, object->kernels.len);
    for (uint32_t i = 0; i < object->kernels.len; i++) {
        const R600Kernel *kernel = &object->kernels.data[i];
        program->codes[i] = r600_kernel_code(job, object, kernel);
        program->verdicts[i] = r600_check(&job->arena, &program->codes[i], kernel->limits);
    }
    return program;
}

typedef struct Worker {
    Group *group;
    size_t failed_group;
} Worker;

typedef struct Run {
    Dispatch dispatch;
    Launch *launch;
    const R600Verdict *verdict;
    Worker *workers;
    SimProgress progress;
    /* Groups below it still run, so the fault reported does not depend on timing. */
    atomic_size_t first_failed_group;
} Run;

static Group *new_group(Arena *arena, const Dispatch *d, SimProgress *progress)
{
    Group *group = memset(allocate_aligned(arena, sizeof *group), 0, sizeof *group);
    size_t elements = d->kernel->scratch_elements, vector_bytes = NUM_CHANNELS * sizeof(Row);
    group->dispatch = d;
    group->progress = progress;
    if (d->program->settings.profile)
        group->tallies = NEW_ARRAY(arena, CfTally, d->code->cf.len);
    group->local_memory = arena_alloc(arena, d->local_bytes + d->launch->local_padding);
    group->waves = allocate_aligned(arena, d->num_waves * sizeof(Wave));
    for (uint32_t i = 0; i < d->num_waves; i++)
        group->waves[i] = (Wave){
            group,
            i,
            .stack = NEW_UNINIT(arena, StackFrame, MAX_FRAMES),
            .scratch_writes = NEW_UNINIT(arena, uint32_t, elements),
            .gprs = allocate_aligned(arena, MAX(d->kernel->limits.num_gprs, 2) * vector_bytes),
            .scratch = allocate_aligned(arena, elements * vector_bytes),
        };
    return group;
}

static void run_group(Group *group, size_t index)
{
    const Dispatch *d = group->dispatch;
    Wave *end = group->waves + d->num_waves;
    for (unsigned i = 0; i < 3; index /= d->num_groups[i++])
        group->id[i] = (uint32_t)(index % d->num_groups[i]);
    group->run++;
    memset(group->local_memory, POISON_BYTE, d->local_bytes + d->launch->local_padding);
    for (Wave *w = group->waves; w < end; w++)
        wave_start(w);
    /* The chip's barrier does not wait for a wave that has ended. */
    for (bool is_running = true; is_running;) {
        is_running = false;
        for (Wave *w = group->waves; w < end; w++) {
            wave_run(w);
            is_running |= !w->has_ended;
        }
    }
    group->counts.threads += d->num_waves;
    for (Wave *w = group->waves; w < end; w++)
        group->counts.instructions += w->steps;
    sim_progress_advance(group->progress, 1);
}

static void run_groups(void *context, size_t begin, size_t end, unsigned worker_index)
{
    Run *run = context;
    Worker *worker = &run->workers[worker_index];
    volatile size_t index = begin;
    if (!setjmp(worker->group->on_fault)) {
        for (; index < end && index < run->first_failed_group; index++)
            run_group(worker->group, index);
        return;
    }
    worker->failed_group = index;
    size_t first = run->first_failed_group;
    while (index < first && !atomic_compare_exchange_weak(&run->first_failed_group, &first, index))
        continue;
}

static void append_profile(Job *job, const Run *run, SimCounts *total)
{
    const Dispatch *d = &run->dispatch;
    CfTally *sums = run->workers->group->tallies;
    for (const Worker *worker = run->workers + 1; worker < run->workers + pool_size(); worker++) {
        for (uint32_t i = 0; i < d->code->cf.len; i++) {
            sums[i].visits += worker->group->tallies[i].visits;
            sums[i].runs += worker->group->tallies[i].runs;
            sums[i].lanes += worker->group->tallies[i].lanes;
        }
    }
    r600_tally_lines(&job->arena, d, sums, total);
    sim_append_profile(job, d->program->settings.profile, d->code->chip->name, &d->kernel->info,
                       run->launch, total);
}

static void launch_in_job(Job *job, void *context)
{
    Run *run = context;
    Dispatch *d = &run->dispatch;
    const R600Object *object = d->program->object;
    const char *warning = run->verdict->deviation;
    if (run->verdict->error || (warning && !object->is_foreign))
        diag_fatal(job, 0, "%s", run->verdict->error ?: warning);
    r600_bind_launch(job, d);
    run->workers = NEW_UNINIT(&job->arena, Worker, pool_size());
    for (unsigned i = 0; i < pool_size(); i++)
        run->workers[i] = (Worker){new_group(&job->arena, d, &run->progress), SIZE_MAX};

    size_t num_groups = (size_t)d->num_groups[0] * d->num_groups[1] * d->num_groups[2];
    sim_progress_start(&run->progress,
                       d->program->settings.shows_progress ? d->kernel->info.name : NULL,
                       num_groups);
    pool_run(run_groups, run, num_groups, MAX(GRAIN_WAVES / d->num_waves, 1));
    sim_progress_end(&run->progress);

    SimCounts total = {0};
    for (const Worker *worker = run->workers; worker < run->workers + pool_size(); worker++) {
        const Group *group = worker->group;
        if (*group->fault && worker->failed_group == run->first_failed_group)
            diag_fatal(job, 0, "%s", group->fault);
        warning = *group->warning ? group->warning : warning;
        total.threads += group->counts.threads;
        total.instructions += group->counts.instructions;
        total.sends += group->counts.sends;
        total.cycles += group->counts.cycles;
    }
    if (warning)
        snprintf(run->launch->message, sizeof run->launch->message, "warning: %s", warning);
    if (d->program->settings.profile)
        append_profile(job, run, &total);
}

Status r600_sim_launch(const R600Program *program, uint32_t kernel, Launch *launch)
{
    Run run = {{program, &program->object->kernels.data[kernel], &program->codes[kernel], launch},
               launch,
               &program->verdicts[kernel],
               .first_failed_group = SIZE_MAX};
    return sim_run_launch(launch_in_job, &run, launch);
}
