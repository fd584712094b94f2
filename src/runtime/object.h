/* The header of every OpenCL object: its kind, its reference count and its context. */
#pragma once

#include <stdatomic.h>

#include "runtime/api.h"

/* The values are unlikely to be met by chance behind a bad handle. */
typedef enum ObjectKind {
    OBJECT_FREED = 0x6372756c,
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
} ObjectKind;

typedef struct DestructorCallback DestructorCallback;
typedef void ObjectCallback(void *object, void *user_data);

typedef struct Object {
    const cl_icd_dispatch *dispatch; /* the ICD loader looks here */
    ObjectKind kind;
    atomic_uint references;
    cl_context context;            /* retained; NULL in a context */
    void (*destroy)(void *object); /* frees what the object owns; may be NULL */
    _Atomic(DestructorCallback *) callbacks;
} Object;

/* It changes only before the platform is first handed out. */
extern cl_icd_dispatch dispatch_table;

static inline bool object_is(const void *handle, ObjectKind kind)
{
    const Object *object = handle;
    return object && object->dispatch == &dispatch_table && object->kind == kind;
}

/* Zeroed, with one reference; NULL if memory runs out. */
void *object_new(size_t size, ObjectKind kind, cl_context context, void (*destroy)(void *));
/* These accept NULL. */
void *object_retain(void *handle);
void object_release(void *handle);

/* Checks the kind of a handle, and that it belongs to the context if one is given. */
cl_int object_check(const void *handle, ObjectKind kind, cl_context context);
