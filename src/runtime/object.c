/* The lifetime of objects, and the entry points that are the same for every kind. */
#include "runtime/object.h"

#include "runtime/device.h"

struct DestructorCallback {
    DestructorCallback *next;
    ObjectCallback *function;
    void *user_data;
};

void *object_new(size_t size, ObjectKind kind, cl_context context, void (*destroy)(void *))
{
    Object *object = malloc(size);
    if (!object)
        return NULL;
    *object = (Object){&dispatch_table, kind, 1, object_retain(context), destroy};
    memset(object + 1, 0, size - sizeof *object);
    return object;
}

void *object_retain(void *handle)
{
    Object *object = handle;
    if (object)
        atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
    return object;
}

void object_release(void *handle)
{
    Object *object = handle;
    if (!object || atomic_fetch_sub(&object->references, 1) != 1)
        return;
    for (DestructorCallback *callback = object->callbacks, *next; callback; callback = next) {
        next = callback->next;
        callback->function(object, callback->user_data);
        free(callback);
    }
    if (object->destroy)
        object->destroy(object);
    cl_context context = object->context;
    /* Under the checker no handle is used twice, but for events, which are too many. */
    bool is_kept = object->kind != OBJECT_EVENT && platform_get()->is_checked;
    *(volatile ObjectKind *)&object->kind = OBJECT_FREED;
    if (!is_kept)
        free(object);
    object_release(context);
}

static cl_int invalid_handle_error(ObjectKind kind)
{
    switch (kind) {
    case OBJECT_PLATFORM: return CL_INVALID_PLATFORM;
    case OBJECT_DEVICE: return CL_INVALID_DEVICE;
    case OBJECT_CONTEXT: return CL_INVALID_CONTEXT;
    case OBJECT_QUEUE: return CL_INVALID_COMMAND_QUEUE;
    case OBJECT_MEMORY: return CL_INVALID_MEM_OBJECT;
    case OBJECT_SAMPLER: return CL_INVALID_SAMPLER;
    case OBJECT_PROGRAM: return CL_INVALID_PROGRAM;
    case OBJECT_KERNEL: return CL_INVALID_KERNEL;
    default: return CL_INVALID_EVENT;
    }
}

cl_int object_check(const void *handle, ObjectKind kind, cl_context context)
{
    REQUIRE(object_is(handle, kind), invalid_handle_error(kind));
    REQUIRE(!context || ((const Object *)handle)->context == context, CL_INVALID_CONTEXT);
    return CL_SUCCESS;
}

#define RETAIN_AND_RELEASE(Name, Handle, kind) \
    cl_int clRetain##Name(Handle handle)       \
    {                                          \
        TRY(object_check(handle, kind, NULL)); \
        object_retain(handle);                 \
        return CL_SUCCESS;                     \
    }                                          \
    cl_int clRelease##Name(Handle handle)      \
    {                                          \
        TRY(object_check(handle, kind, NULL)); \
        object_release(handle);                \
        return CL_SUCCESS;                     \
    }

RETAIN_AND_RELEASE(Context, cl_context, OBJECT_CONTEXT)
RETAIN_AND_RELEASE(CommandQueue, cl_command_queue, OBJECT_QUEUE)
RETAIN_AND_RELEASE(MemObject, cl_mem, OBJECT_MEMORY)
RETAIN_AND_RELEASE(Sampler, cl_sampler, OBJECT_SAMPLER)
RETAIN_AND_RELEASE(Program, cl_program, OBJECT_PROGRAM)
RETAIN_AND_RELEASE(Kernel, cl_kernel, OBJECT_KERNEL)
RETAIN_AND_RELEASE(Event, cl_event, OBJECT_EVENT)

/* The callbacks run newest first. */
static cl_int add_destructor(void *handle, ObjectKind kind, ObjectCallback *function,
                             void *user_data)
{
    TRY(object_check(handle, kind, NULL));
    REQUIRE(function, CL_INVALID_VALUE);
    Object *object = handle;
    DestructorCallback *callback = malloc(sizeof *callback);
    REQUIRE(callback, CL_OUT_OF_HOST_MEMORY);
    *callback = (DestructorCallback){NULL, function, user_data};
    callback->next = atomic_exchange(&object->callbacks, callback);
    return CL_SUCCESS;
}

cl_int clSetContextDestructorCallback(cl_context context, void (*notify)(cl_context, void *),
                                      void *user_data)
{
    return add_destructor(context, OBJECT_CONTEXT, (ObjectCallback *)notify, user_data);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*notify)(cl_mem, void *),
                                        void *user_data)
{
    return add_destructor(memory, OBJECT_MEMORY, (ObjectCallback *)notify, user_data);
}
