/* Spreads a launch's work-groups over the pool. A group's threads take turns on one worker. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/code_notes.h"
#include "base/pool.h"
#include "base/printf_buffer.h"
#include "sim/gen/igc_printf.h"
#include "sim/gen/tally.h"

/* Groups are dealt out in pieces of at least this many threads, to pay for waking a worker. */
enum { GRAIN_THREADS = 8 };

typedef struct Worker {
    Group *group; /* allocated when the worker first takes part */
    size_t failed_group;
    Fault fault;
} Worker;

typedef struct Run {
    GenProgram *program;
    uint32_t kernel;
    Launch *launch;
    SimCounts counts;
    Dispatch dispatch;
    Worker *workers;
    SimProgress progress;
    /* Groups below it still run, so the fault reported does not depend on timing. */
    atomic_size_t first_failed_group;
} Run;

static ScoreboardShelf *shelf_of(const Dispatch *d)
{
    return &d->program->codes[d->kernel - d->program->zebin->kernels.data].shelf;
}

static void free_group(Group *group)
{
    for (uint32_t i = 0; i < group->dispatch->max_threads; i++)
        free(group->threads[i]);
    scoreboard_return_cache(shelf_of(group->dispatch), group->scoreboard_cache);
    free(group->tallies);
    free(group);
}

static Group *new_group(const Dispatch *d, SimProgress *progress)
{
    size_t head = align_up(sizeof(Group) + d->max_threads * sizeof(Thread *), 64);
    Group *group = aligned_alloc(64, align_up(head + dispatch_group_bytes(d), 64));
    if (!group)
        return NULL;
    memset(group, 0, head);
    group->threads = (Thread **)(group + 1);
    dispatch_init_group(d, group, (uint8_t *)group + head);
    group->models_cycles = d->program->settings.profile;
    group->progress = progress;
    if ((group->models_cycles &&
         !(group->tallies = calloc(d->code->insts.len, sizeof(SimTally)))) ||
        (d->code->caps->has_swsb &&
         !(group->scoreboard_cache = scoreboard_take_cache(shelf_of(d), d->code)))) {
        free_group(group);
        return NULL;
    }
    return group;
}

/* Runs the thread in a slot. If it ends, the last live thread takes the slot. */
static bool take_turn(Group *group, uint32_t slot, uint32_t *num_live)
{
    Thread *t = group->threads[slot];
    thread_run(t);
    if (t->state != THREAD_ENDED) {
        sim_progress_advance(group->progress, 0);
        return true;
    }
    group->counts.threads++;
    group->counts.instructions += t->instructions;
    group->counts.sends += t->sends;
    group->counts.cycles += group->models_cycles ? t->timeline.now : 0;
    group->threads[slot] = group->threads[--*num_live];
    group->threads[*num_live] = t;
    return false;
}

static bool can_run(const Thread *t)
{
    return t->state == THREAD_READY || t->barriers_passed < t->group->barriers_completed;
}

static void run_group(const Run *run, Group *group, size_t index)
{
    dispatch_start_group(group, index);
    uint32_t num_live = 0;
    for (uint32_t i = 0; i < group->num_threads; i++) {
        Thread **slot = &group->threads[num_live];
        if (!*slot && !(*slot = aligned_alloc(64, dispatch_thread_bytes(group->dispatch))))
            longjmp(group->on_fault, 1);
        dispatch_start_thread(group, *slot, i);
        if (group->tallies)
            tally_run(*slot);
        take_turn(group, num_live++, &num_live);
    }
    while (num_live && index < run->first_failed_group) {
        bool any_ran = false;
        for (uint32_t slot = 0; slot < num_live;) {
            bool runs = can_run(group->threads[slot]);
            any_ran |= runs;
            slot += !runs || take_turn(group, slot, &num_live);
        }
        if (!any_ran)
            thread_fault(group->threads[0], group->threads[0]->resume->inst, WHOLE_THREAD,
                         "waits at a barrier that %u of its group's %u threads never reach",
                         group->num_threads - num_live, group->num_threads);
    }
    sim_progress_advance(group->progress, 1);
}

static void run_groups(void *context, size_t begin, size_t end, unsigned worker_index)
{
    Run *run = context;
    Worker *worker = &run->workers[worker_index];
    volatile size_t index = begin;
    if (!worker->group)
        worker->group = new_group(&run->dispatch, &run->progress);
    if (worker->group) {
        if (!setjmp(worker->group->on_fault)) {
            for (; index < end && index < run->first_failed_group; index++)
                run_group(run, worker->group, index);
            return;
        }
        worker->fault = worker->group->fault;
    }
    worker->failed_group = index;
    size_t first = run->first_failed_group;
    while (index < first && !atomic_compare_exchange_weak(&run->first_failed_group, &first, index))
        continue;
}

static void collect(Run *run, const Fault **fault, Fault *warning)
{
    for (Worker *worker = run->workers; worker < run->workers + pool_size(); worker++) {
        if (worker->failed_group == run->first_failed_group && worker->failed_group != SIZE_MAX)
            *fault = &worker->fault;
        if (!worker->group)
            continue;
        if (!warning->inst)
            *warning = worker->group->warning;
        const SimCounts *counts = &worker->group->counts;
        run->counts.threads += counts->threads;
        run->counts.instructions += counts->instructions;
        run->counts.sends += counts->sends;
        run->counts.cycles += counts->cycles;
        if (worker->group->tallies)
            tally_collect(run->dispatch.code, worker->group->tallies, run->counts.tallies.data);
        free_group(worker->group);
    }
}

static void launch_in_job(Job *job, void *context)
{
    Run *run = context;
    GenProgram *program = run->program;
    CHECK(job, run->kernel < program->zebin->kernels.len);
    Dispatch *d = &run->dispatch;
    *d = (Dispatch){program, &program->zebin->kernels.data[run->kernel],
                    program_code(job, program, run->kernel), run->launch};
    dispatch_prepare(job, d);
    run->workers = NEW_UNINIT(&job->arena, Worker, pool_size());
    for (unsigned i = 0; i < pool_size(); i++)
        run->workers[i] = (Worker){.failed_group = SIZE_MAX};
    MemoryRange printf_buffer = run->launch->printf_buffer;
    bool prints_as_igc = d->kernel->info.uses_printf && printf_buffer.size >= PRINTF_HEADER_BYTES &&
                         program->zebin->sections[ZEBIN_STRINGS].size;
    uint32_t printf_start = prints_as_igc ? load32(printf_buffer.data) : 0;

    if (program->settings.profile) {
        run->counts.code_id = code_identity(d->kernel->code.data, d->kernel->code.size);
        run->counts.tallies.len = d->code->insts.len;
        run->counts.tallies.data = NEW_ARRAY(&job->arena, SimTally, d->code->insts.len);
    }

    size_t num_groups = d->num_groups[0] * d->num_groups[1] * d->num_groups[2];
    sim_progress_start(&run->progress, program->settings.shows_progress ? d->code->name : NULL,
                       num_groups);
    pool_run(run_groups, run, num_groups, GRAIN_THREADS / d->max_threads);
    sim_progress_end(&run->progress);

    const Fault *fault = NULL;
    Fault warning = {0};
    collect(run, &fault, &warning);
    if (prints_as_igc)
        igc_printf_translate(job, &d->memory, printf_buffer, printf_start);
    if (fault && !fault->inst)
        job_out_of_memory(job);
    if (fault)
        code_fail(job, d->code, fault->inst, fault->problem);
    if (warning.inst)
        snprintf(run->launch->message, sizeof run->launch->message, "warning: %s",
                 code_describe(job, d->code, warning.inst, warning.problem));
    if (program->settings.profile)
        sim_append_profile(job, program->settings.profile, program->device->name, &d->kernel->info,
                           run->launch, &run->counts);
}

Status gen_sim_launch(GenProgram *program, uint32_t kernel, Launch *launch, SimCounts *counts)
{
    Run run = {program, kernel, launch, .first_failed_group = SIZE_MAX};
    Status status = sim_run_launch(launch_in_job, &run, launch);
    if (counts)
        *counts = run.counts;
    return status;
}
