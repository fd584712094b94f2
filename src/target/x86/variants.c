/* Keeps each kernel's compiled variants. Their pages are never writable and executable at once. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "lower/lanes/lanes.h"
#include "target/x86/program.h"

enum { MAX_VARIANTS = 64, LOCAL_ALIGN = 128 };

typedef struct Request {
    const X86Program *program;
    const X86Kernel *kernel;
    Variant *variant;
} Request;

static void compile(Job *job, void *context)
{
    const Request *request = context;
    Variant *variant = request->variant;
    bool is_dumped = !strcmp(request->program->debug.dump, "code");
    Compiled compiled = x86_compile_variant(job, request->program, request->kernel, variant->shape,
                                            variant->traits, is_dumped ? &job->log : NULL);
    const Buffer *code = &compiled.code.bytes;
    void *pages = mmap(NULL, code->len, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
        job_out_of_memory(job);
    variant->pages = memcpy(pages, code->data, code->len);
    variant->pages_bytes = code->len;
    if (mprotect(pages, code->len, PROT_READ | PROT_EXEC))
        diag_fatal(job, 0, "the system does not let this process run generated code");
    variant->run = __extension__(void (*)(void *))((char *)pages + compiled.entry);
    variant->lanes = compiled.listing.lanes;
    variant->local_offset =
        align_up32(MAX(compiled.workspace_bytes, LOCAL_MARGIN_BYTES), LOCAL_ALIGN);
    variant->local_bytes = compiled.local_bytes;
}

void x86_free_variant(Variant *variant)
{
    if (variant->pages)
        munmap(variant->pages, variant->pages_bytes);
    free(variant);
}

static Status make_variant(const X86Program *program, uint32_t kernel, Shape shape, Launch *launch,
                           Variant **made)
{
    const KernelInfo *info = &program->infos[kernel];
    Variant *variant = calloc(1, sizeof *variant + info->num_args * sizeof *variant->traits);
    if (!variant)
        return STATUS_NO_MEMORY;
    variant->shape = shape;
    for (uint32_t i = 0; i < info->num_args; i++)
        variant->traits[i] = trait_of(&info->args[i], &launch->args[i]);
    Job job;
    job_init(&job);
    Status status = job_run_on_new_stack(&job, compile,
                                         &(Request){program, &program->kernels[kernel], variant});
    if (status == STATUS_OK) {
        *made = variant;
    } else {
        snprintf(launch->message, sizeof launch->message, "%s", buffer_text(&job.log));
        x86_free_variant(variant);
    }
    /* There is no build log to hold what CRULLER_DEBUG asked for. */
    if (program->debug.dump[0] || program->debug.time)
        fputs(buffer_text(&job.log), stderr);
    job_free(&job);
    return status;
}

static bool suits(const Variant *variant, const KernelInfo *info, const Shape *shape,
                  const Launch *launch)
{
    if (memcmp(&variant->shape, shape, sizeof *shape) != 0)
        return false;
    for (uint32_t i = 0; i < info->num_args; i++)
        if (variant->traits[i] != trait_of(&info->args[i], &launch->args[i]))
            return false;
    return true;
}

/* Takes the variant that suits out of the list. If there is none, makes room for one. */
static Variant *take_from(Variant **link, const KernelInfo *info, const Shape *shape,
                          const Launch *launch)
{
    for (unsigned count = 1; *link; count++) {
        Variant *variant = *link;
        bool is_wanted = suits(variant, info, shape, launch);
        if (!is_wanted && (count < MAX_VARIANTS || variant->users)) {
            link = &variant->next;
            continue;
        }
        *link = variant->next;
        if (is_wanted)
            return variant;
        x86_free_variant(variant);
    }
    return NULL;
}

Status x86_acquire_variant(X86Program *program, uint32_t kernel, Shape shape, Launch *launch,
                           Variant **acquired)
{
    Variant **list = &program->kernels[kernel].variants;
    pthread_mutex_lock(&program->lock);
    Variant *variant = take_from(list, &program->infos[kernel], &shape, launch);
    if (!variant) {
        pthread_mutex_unlock(&program->lock);
        Status status = make_variant(program, kernel, shape, launch, &variant);
        if (status != STATUS_OK)
            return status;
        pthread_mutex_lock(&program->lock);
    }
    variant->users++;
    variant->next = *list;
    *list = variant;
    pthread_mutex_unlock(&program->lock);
    *acquired = variant;
    return STATUS_OK;
}

void x86_release_variant(X86Program *program, Variant *variant)
{
    pthread_mutex_lock(&program->lock);
    variant->users--;
    pthread_mutex_unlock(&program->lock);
}
