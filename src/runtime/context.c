/* Creating and querying contexts. */
#include "runtime/context.h"

#include <stdio.h>

#include "runtime/svm.h"

static void destroy_context(void *object)
{
    cl_context context = object;
    svm_free_all(context);
    pthread_cond_destroy(&context->event_finished);
    pthread_mutex_destroy(&context->lock);
}

static cl_context new_context(const DeviceList *devices, const Properties *properties,
                              ContextCallback *notify, void *user_data)
{
    cl_context context = object_new(sizeof *context, OBJECT_CONTEXT, NULL, destroy_context);
    if (!context)
        return NULL;
    context->devices = *devices;
    context->properties = *properties;
    context->notify = notify;
    context->user_data = user_data;
    for (cl_uint i = 0; i < devices->count; i++) {
        size_t limit = device_max_allocation(devices->items[i]);
        context->max_allocation = MAX(context->max_allocation, limit);
    }
    pthread_mutex_init(&context->lock, NULL);
    pthread_cond_init(&context->event_finished, NULL);
    return context;
}

static cl_int check_context(Properties *properties, const cl_context_properties *list,
                            ContextCallback *notify, void *user_data)
{
    static const cl_properties known[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
    const cl_properties ours = (uintptr_t)platform_get();
    REQUIRE(properties_read(properties, list, known), CL_INVALID_PROPERTY);
    REQUIRE(properties_get(properties, CL_CONTEXT_PLATFORM, ours) == ours, CL_INVALID_PLATFORM);
    REQUIRE(properties_get(properties, CL_CONTEXT_INTEROP_USER_SYNC, 0) <= CL_TRUE,
            CL_INVALID_PROPERTY);
    REQUIRE(notify || !user_data, CL_INVALID_VALUE);
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *list, cl_uint num_devices,
                           const cl_device_id *devices, ContextCallback *notify, void *user_data,
                           cl_int *errcode_ret)
{
    Properties properties;
    DeviceList chosen;
    cl_int error = check_context(&properties, list, notify, user_data);
    if (!error)
        error = devices
                    ? device_list_choose(&chosen, &platform_get()->devices, num_devices, devices)
                    : CL_INVALID_VALUE;
    return CREATE(errcode_ret, error, new_context(&chosen, &properties, notify, user_data));
}

cl_context clCreateContextFromType(const cl_context_properties *list, cl_device_type type,
                                   ContextCallback *notify, void *user_data, cl_int *errcode_ret)
{
    Properties properties;
    DeviceList chosen;
    cl_int error = check_context(&properties, list, notify, user_data);
    if (!error)
        error = platform_select_devices(type, &chosen);
    return CREATE(errcode_ret, error, new_context(&chosen, &properties, notify, user_data));
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t size, void *value,
                        size_t *size_ret)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return REPLY(reply, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES: return REPLY(reply, cl_uint, context->devices.count);
    case CL_CONTEXT_DEVICES: return reply_devices(reply, &context->devices);
    case CL_CONTEXT_PROPERTIES:
        return reply_bytes(reply, context->properties.words, context->properties.bytes);
    default: return CL_INVALID_VALUE;
    }
}

void context_report(cl_context context, const char *format, ...)
{
    char message[2 * LAUNCH_MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (getenv("CRULLER_REPORT"))
        fprintf(stderr, "cruller: %s\n", message);
    if (context->notify)
        context->notify(message, NULL, 0, context->user_data);
}
