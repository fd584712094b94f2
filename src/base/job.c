#include "base/job.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct HeapBlock {
    HeapBlock *next, **link;
};

static void parse_debug_switch(DebugOptions *debug, const char *word)
{
    debug->verify |= !strcmp(word, "verify");
    debug->spill |= !strcmp(word, "spill");
    debug->block_ips |= !strcmp(word, "block-ips");
    debug->calls |= !strcmp(word, "calls");
    debug->narrow |= !strcmp(word, "narrow");
    debug->fused |= !strcmp(word, "fused");
    debug->time |= !strcmp(word, "time");
    debug->avx2 |= !strcmp(word, "avx2");
    if (!strncmp(word, "simd=", 5))
        debug->simd = (unsigned)strtoul(word + 5, NULL, 10);
    if (!strncmp(word, "stop=", 5))
        debug->stop = (unsigned)strtoul(word + 5, NULL, 10);
    if (!strncmp(word, "dump=", 5))
        snprintf(debug->dump, sizeof debug->dump, "%s", word + 5);
}

void job_init(Job *job)
{
    *job = (Job){.arena.job = job, .scratch.job = job, .log.arena = &job->arena};
    const char *switches = getenv("CRULLER_DEBUG");
    if (!switches)
        return;
    char list[256], *rest = list;
    snprintf(list, sizeof list, "%s", switches);
    for (const char *word; (word = strsep(&rest, ","));)
        parse_debug_switch(&job->debug, word);
}

void job_free(Job *job)
{
    for (HeapBlock *block = job->heap, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    job->heap = NULL;
    arena_free(&job->scratch);
    arena_free(&job->arena);
}

static void run_guarded(Job *job, void (*body)(Job *, void *), void *context)
{
    jmp_buf on_failure;
    job->on_failure = &on_failure;
    job->status = STATUS_OK;
    if (!setjmp(on_failure)) {
        body(job, context);
        job->status = job->num_errors ? STATUS_BAD_INPUT : STATUS_OK;
    }
}

Status job_run(Job *job, void (*body)(Job *, void *), void *context)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return STATUS_NO_MEMORY;
    locale_t callers_locale = uselocale(c_locale);
    fenv_t callers_mode;
    fegetenv(&callers_mode);
    fesetenv(FE_DFL_ENV);
    jmp_buf *outer = job->on_failure;

    run_guarded(job, body, context);

    job->on_failure = outer;
    fesetenv(&callers_mode);
    uselocale(callers_locale);
    freelocale(c_locale);
    return job->status;
}

typedef struct JobCall {
    Job *job;
    void (*body)(Job *, void *);
    void *context;
    Status status;
} JobCall;

static void *run_call(void *argument)
{
    JobCall *call = argument;
    call->status = job_run(call->job, call->body, call->context);
    return NULL;
}

Status job_run_on_new_stack(Job *job, void (*body)(Job *, void *), void *context)
{
    enum { STACK_BYTES = 32 << 20 };
    JobCall call = {job, body, context, STATUS_NO_MEMORY};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, run_call, &call) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return call.status;
}

static void link_block(Job *job, HeapBlock *block)
{
    *block = (HeapBlock){job->heap, &job->heap};
    if (block->next)
        block->next->link = &block->next;
    job->heap = block;
}

static HeapBlock *unlink_block(void *bytes)
{
    if (!bytes)
        return NULL;
    HeapBlock *block = (HeapBlock *)bytes - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    return block;
}

void *job_realloc(Job *job, void *block, size_t size)
{
    HeapBlock *old = unlink_block(block);
    HeapBlock *moved = realloc(old, sizeof *moved + size);
    if (!moved) {
        free(old);
        job_out_of_memory(job);
    }
    link_block(job, moved);
    return moved + 1;
}

void job_release(Job *job, void *block)
{
    (void)job;
    free(unlink_block(block));
}

void job_fail(Job *job, Status status)
{
    job->status = status;
    longjmp(*job->on_failure, 1);
}

void job_out_of_memory(Job *job)
{
    job_fail(job, STATUS_NO_MEMORY);
}

void job_check_failed(Job *job, const char *file, int line, const char *condition)
{
    buffer_printf(&job->log, "internal error: %s:%d: %s does not hold\n", file, line, condition);
    job_fail(job, STATUS_INTERNAL);
}

void diag_fatal(Job *job, SourceLine where, const char *format, ...)
{
    if (where && source_line_file(where) < job->files.len)
        buffer_printf(&job->log, "%s:%u: ", job->files.data[source_line_file(where)],
                      source_line_number(where));
    buffer_puts(&job->log, "error: ");
    va_list args;
    va_start(args, format);
    buffer_vprintf(&job->log, format, args);
    va_end(args);
    buffer_putc(&job->log, '\n');
    job->num_errors++;
    job_fail(job, STATUS_BAD_INPUT);
}

uint32_t job_add_file(Job *job, const char *name)
{
    VEC_PUSH(&job->arena, job->files, name);
    return job->files.len - 1;
}
