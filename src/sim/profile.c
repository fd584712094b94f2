#include "sim/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_STEP_LIMIT UINT64_C(10000000000)

SimSettings sim_read_settings(Job *job)
{
    SimSettings settings = {.step_limit = DEFAULT_STEP_LIMIT};
    const char *profile = getenv("CRULLER_PROFILE"), *limit = getenv("CRULLER_STEP_LIMIT");
    if (profile && *profile)
        settings.profile = arena_strdup(&job->arena, profile);
    if (limit && *limit) {
        if (limit[strspn(limit, "0123456789")])
            diag_fatal(job, 0, "CRULLER_STEP_LIMIT is '%s', which is not a number", limit);
        uint64_t steps = strtoull(limit, NULL, 10);
        settings.step_limit = steps ? steps : UINT64_MAX;
    }
    const char *progress = getenv("CRULLER_PROGRESS");
    settings.shows_progress = progress && !strcmp(progress, "1") && isatty(STDERR_FILENO);
    return settings;
}

/* An entry of "runs" holds up to the next, so a basic block takes one. */
static void put_tallies(Buffer *line, const SimCounts *counts)
{
    buffer_printf(line, ", \"code\": %u, \"runs\": [", counts->code_id);
    VEC_EACH (tally, counts->tallies) {
        bool is_first = tally == counts->tallies.data;
        if (is_first || tally->executions != tally[-1].executions ||
            tally->lanes != tally[-1].lanes)
            buffer_printf(line, "%s[%u,%" PRIu64 ",%" PRIu64 "]", is_first ? "" : ",",
                          tally->offset, tally->executions, tally->lanes);
    }
    buffer_puts(line, "], \"traffic\": [");
    uint32_t start = line->len;
    VEC_EACH (tally, counts->tallies)
        if (tally->bytes)
            buffer_printf(line, "%s[%u,%" PRIu64 "]", line->len > start ? "," : "", tally->offset,
                          tally->bytes);
    buffer_putc(line, ']');
}

void sim_append_profile(Job *job, const char *path, const char *device, const KernelInfo *kernel,
                        const Launch *launch, const SimCounts *counts)
{
    Buffer line = {.arena = &job->arena};
    buffer_puts(&line, "{\"kernel\": \"");
    for (const unsigned char *c = (const unsigned char *)kernel->name; *c; c++)
        buffer_printf(&line, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    const size_t *global = launch->global_size, *local = launch->local_size;
    buffer_printf(&line,
                  "\", \"device\": \"%s\", \"work_items\": %zu, \"group_size\": %zu, "
                  "\"lanes\": %u, \"threads\": %" PRIu64 ", \"instructions\": %" PRIu64
                  ", \"sends\": %" PRIu64 ", \"cycles\": %" PRIu64,
                  device, global[0] * global[1] * global[2], local[0] * local[1] * local[2],
                  kernel->lanes, counts->threads, counts->instructions, counts->sends,
                  counts->cycles);
    if (counts->tallies.len)
        put_tallies(&line, counts);
    buffer_puts(&line, "}\n");

    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    int error = file < 0 || write(file, line.data, line.len) < 0 ? errno : 0;
    if (file >= 0)
        close(file);
    if (error)
        diag_fatal(job, 0, "cannot write the profile '%s': %s", path, strerror(error));
}

Status sim_run_launch(void (*body)(Job *job, void *context), void *context, Launch *launch)
{
    Job job;
    job_init(&job);
    launch->message[0] = 0;
    Status status = job_run(&job, body, context);
    if (status != STATUS_OK) {
        const char *text = status == STATUS_NO_MEMORY ? "out of memory\n" : buffer_text(&job.log);
        text += starts_with(text, "error: ") ? strlen("error: ") : 0;
        snprintf(launch->message, sizeof launch->message, "%.*s", (int)strlen(text) - 1, text);
    }
    job_free(&job);
    return status;
}
