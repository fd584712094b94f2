/* The entry points of queues, and the commands that only order others. */
#include "runtime/command.h"

enum {
    HOST_QUEUE_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
    DEVICE_QUEUE_FLAGS = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
};

static cl_command_queue new_queue(cl_context context, cl_device_id device, cl_bitfield flags,
                                  const Properties *properties)
{
    cl_command_queue queue = object_new(sizeof *queue, OBJECT_QUEUE, context, NULL);
    if (queue) {
        queue->device = device;
        queue->flags = flags;
        queue->properties = *properties;
    }
    return queue;
}

static cl_int check_queue(cl_context context, cl_device_id device, cl_bitfield flags)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    REQUIRE(device_list_find(&context->devices, device) >= 0, CL_INVALID_DEVICE);
    REQUIRE(!(flags & ~(cl_bitfield)HOST_QUEUE_FLAGS), CL_INVALID_VALUE);
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties flags, cl_int *errcode_ret)
{
    return CREATE(errcode_ret, check_queue(context, device, flags),
                  new_queue(context, device, flags, &(Properties){0}));
}

static cl_int check_queue_properties(cl_context context, cl_device_id device,
                                     const cl_queue_properties *list, Properties *properties)
{
    static const cl_properties known[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0};
    bool is_readable = properties_read(properties, list, known);
    cl_bitfield flags = properties_get(properties, CL_QUEUE_PROPERTIES, 0);
    TRY(check_queue(context, device, flags & ~(cl_bitfield)DEVICE_QUEUE_FLAGS));
    REQUIRE(is_readable, CL_INVALID_VALUE);
    if (flags & CL_QUEUE_ON_DEVICE)
        return flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? CL_INVALID_QUEUE_PROPERTIES
                                                              : CL_INVALID_VALUE;
    REQUIRE(!(flags & DEVICE_QUEUE_FLAGS) && !properties_get(properties, CL_QUEUE_SIZE, 0),
            CL_INVALID_VALUE);
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list,
                                                    cl_int *errcode_ret)
{
    Properties properties;
    return CREATE(errcode_ret, check_queue_properties(context, device, list, &properties),
                  new_queue(context, device, properties_get(&properties, CL_QUEUE_PROPERTIES, 0),
                            &properties));
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t size,
                             void *value, size_t *size_ret)
{
    TRY(object_check(queue, OBJECT_QUEUE, NULL));
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_QUEUE_CONTEXT: return REPLY(reply, cl_context, queue->object.context);
    case CL_QUEUE_DEVICE: return REPLY(reply, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return REPLY(reply, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES: return REPLY(reply, cl_bitfield, queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return reply_bytes(reply, queue->properties.words, queue->properties.bytes);
    case CL_QUEUE_DEVICE_DEFAULT: return REPLY(reply, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: return CL_INVALID_COMMAND_QUEUE;
    default: return CL_INVALID_VALUE;
    }
}

/* Commands are submitted as they are enqueued. */
cl_int clFlush(cl_command_queue queue)
{
    return object_check(queue, OBJECT_QUEUE, NULL);
}

cl_int clFinish(cl_command_queue queue)
{
    TRY(object_check(queue, OBJECT_QUEUE, NULL));
    return queue_finish(queue);
}

static cl_int enqueue_ordering(const Enqueue *enqueue)
{
    TRY(command_check(enqueue));
    return command_enqueue(enqueue, NULL, NULL, 0, NULL, NULL);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENT_PARAMETERS)
{
    return enqueue_ordering(ENQUEUE(CL_COMMAND_MARKER));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, EVENT_PARAMETERS)
{
    return enqueue_ordering(ENQUEUE(CL_COMMAND_BARRIER));
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event_ret)
{
    TRY(object_check(queue, OBJECT_QUEUE, NULL));
    REQUIRE(event_ret, CL_INVALID_VALUE);
    return clEnqueueMarkerWithWaitList(queue, 0, NULL, event_ret);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    TRY(object_check(queue, OBJECT_QUEUE, NULL));
    REQUIRE(count && events, CL_INVALID_VALUE);
    cl_int error = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
