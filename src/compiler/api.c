/* The functions of cruller.h. A result keeps copies, so that a compile's working memory goes as
 * soon as it ends. Figures are found when first asked for, as the CPU's take a whole back end. */
#include <pthread.h>
#include <stdlib.h>

#include "compiler/compiler.h"

struct cruller_result {
    cruller_status status;
    char *log;
    void *binary;
    size_t binary_size;
    pthread_mutex_t lock; /* of the rest */
    bool has_figures;
    cruller_kernel *kernels;
    size_t num_kernels;
};

typedef struct Call {
    const char *device, *options;
    SourceText input;
    cruller_result *result;
} Call;

const char *cruller_version(void)
{
    return CRULLER_VERSION;
}

const char *cruller_device(size_t index)
{
    size_t count;
    const Target *targets = target_list(&count);
    return index < count ? targets[index].name : NULL;
}

static void *copy_out(Job *job, const void *data, size_t size)
{
    void *copy = malloc(MAX(size, 1));
    if (!copy)
        job_out_of_memory(job);
    return size ? memcpy(copy, data, size) : copy;
}

static void compile(Job *job, void *context)
{
    const Call *call = context;
    BuildOptions options = {0};
    CompileRequest request = {target_find(call->device), &options, call->input};
    if (!request.target)
        diag_fatal(job, 0, "unknown device '%s'", call->device);
    options_parse(job, &options, call->options);
    Bytes binary = compiler_build(job, &request);
    call->result->binary = copy_out(job, binary.data, binary.size);
    call->result->binary_size = binary.size;
}

static void find_figures(Job *job, void *context)
{
    cruller_result *result = context;
    uint32_t count;
    const KernelStats *kernels =
        compiler_stats(job, (Bytes){result->binary, result->binary_size}, &count);
    result->kernels = copy_out(job, kernels, count * sizeof *kernels);
    for (size_t i = 0; i < count; result->num_kernels = ++i)
        result->kernels[i].name = copy_out(job, kernels[i].name, strlen(kernels[i].name) + 1);
}

cruller_result *cruller_compile(const char *device, const char *name, const void *program,
                                size_t size, const char *options)
{
    static const cruller_status statuses[] = {
        [STATUS_OK] = CRULLER_OK,
        [STATUS_BAD_INPUT] = CRULLER_BAD_INPUT,
        [STATUS_NO_MEMORY] = CRULLER_NO_MEMORY,
        [STATUS_INTERNAL] = CRULLER_INTERNAL_ERROR,
    };
    cruller_result *result = calloc(1, sizeof *result);
    if (!result)
        return NULL;
    pthread_mutex_init(&result->lock, NULL);
    SourceText input = {name ? name : "<source>", program ? program : "", program ? size : 0};
    Call call = {device ? device : "", options, input, result};
    Job job;
    job_init(&job);
    result->status = statuses[job_run_on_new_stack(&job, compile, &call)];
    result->log = strdup(buffer_text(&job.log));
    job_free(&job);
    if (!result->log)
        result->status = CRULLER_NO_MEMORY;
    return result;
}

cruller_status cruller_result_status(const cruller_result *result)
{
    return result ? result->status : CRULLER_NO_MEMORY;
}

const char *cruller_result_log(const cruller_result *result)
{
    return cruller_result_status(result) == CRULLER_NO_MEMORY ? "error: out of memory\n"
                                                              : result->log;
}

const void *cruller_result_binary(const cruller_result *result, size_t *size)
{
    bool is_ok = cruller_result_status(result) == CRULLER_OK;
    if (size)
        *size = is_ok ? result->binary_size : 0;
    return is_ok ? result->binary : NULL;
}

const cruller_kernel *cruller_result_kernel(const cruller_result *result, size_t index)
{
    if (cruller_result_status(result) != CRULLER_OK)
        return NULL;
    cruller_result *own = (cruller_result *)result;
    pthread_mutex_lock(&own->lock);
    if (!own->has_figures) {
        Job job;
        job_init(&job);
        job_run_on_new_stack(&job, find_figures, own);
        job_free(&job);
        own->has_figures = true;
    }
    pthread_mutex_unlock(&own->lock);
    return index < result->num_kernels ? &result->kernels[index] : NULL;
}

void cruller_result_free(cruller_result *result)
{
    if (!result)
        return;
    for (size_t i = 0; i < result->num_kernels; i++)
        free((char *)result->kernels[i].name);
    free(result->kernels);
    free(result->binary);
    free(result->log);
    pthread_mutex_destroy(&result->lock);
    free(result);
}
