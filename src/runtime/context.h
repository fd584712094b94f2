/* A context. Nothing mutable is shared between contexts, so a forked child can make new ones. */
#pragma once

#include <pthread.h>

#include "runtime/device.h"

typedef void ContextCallback(const char *message, const void *data, size_t size, void *user_data);

struct _cl_context {
    Object object;
    DeviceList devices;
    Properties properties;
    size_t max_allocation;
    ContextCallback *notify;
    void *user_data;

    /* Guards all that changes in the context's objects. It is held only for bookkeeping: never
     * while a command, a build or a callback runs, nor while an object is released. */
    pthread_mutex_t lock;
    pthread_cond_t event_finished;
    void *svm_tree; /* a <search.h> tree of the SVM allocations */
    uint32_t num_svm_allocations;
    atomic_bool has_had_large_svm; /* which 32-bit offsets may not cover */
    cl_mem first_memory;           /* the list of its live buffers and images */
};

static inline void context_lock(cl_context context)
{
    pthread_mutex_lock(&context->lock);
}

static inline void context_unlock(cl_context context)
{
    pthread_mutex_unlock(&context->lock);
}

/* Tells the context's callback, and standard error if CRULLER_REPORT is set. */
void context_report(cl_context context, const char *format, ...) PRINTF_LIKE(2);
