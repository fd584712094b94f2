/* The one list of targets: the devices of each back end in turn. */
#include <pthread.h>

#include "compiler/backend.h"

enum { MAX_TARGETS = 96 };

static const Backend *const backends[] = {&cpu_backend, &gen_backend, &r600_backend};

/* Written once, before any use. */
static Target targets[MAX_TARGETS], checked_targets[MAX_TARGETS];
static size_t num_targets;

static void describe_targets(void)
{
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        num_targets += backends[i]->describe(targets + num_targets, MAX_TARGETS - num_targets);
}

const Target *target_list(size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_targets);
    *count = num_targets;
    return targets;
}

const Target *target_of_model(const void *model)
{
    size_t count;
    const Target *list = target_list(&count);
    for (size_t i = 0; i < count; i++)
        if (list[i].model == model)
            return &list[i];
    return NULL;
}

const Target *target_find(const char *name)
{
    const void *model = NULL;
    for (size_t i = 0; i < COUNT_OF(backends) && !model; i++)
        model = backends[i]->find_model(name);
    return target_of_model(model);
}

const Target *target_default(void)
{
    return target_find("cpu") ?: target_find("skl");
}

static void describe_checked_targets(void)
{
    for (size_t i = 0; i < num_targets; i++) {
        checked_targets[i] = targets[i];
        checked_targets[i].is_checked = true;
        checked_targets[i].backend = &check_backend;
    }
}

const Target *target_checked(const Target *target)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_checked_targets);
    return &checked_targets[target - targets];
}

const Backend *backend_of_binary(Bytes binary)
{
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (backends[i]->recognises(binary))
            return backends[i];
    return NULL;
}
