/* The entry points of events. */
#include "runtime/command.h"

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    return CREATE(errcode_ret, object_check(context, OBJECT_CONTEXT, NULL),
                  event_new_user(context));
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    REQUIRE(object_is(event, OBJECT_EVENT) && !event->queue, CL_INVALID_EVENT);
    REQUIRE(status <= CL_COMPLETE, CL_INVALID_VALUE);
    object_retain(event); /* a callback or a woken thread may release it */
    bool was_unfinished = event_finish(event, status);
    object_release(event);
    return was_unfinished ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    REQUIRE(count && events, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        TRY(object_check(events[i], OBJECT_EVENT, i ? events[0]->object.context : NULL));
    bool failed = false;
    for (cl_uint i = 0; i < count; i++)
        failed |= event_wait(events[i]) < 0;
    return failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int status, EventFunction *function, void *user_data)
{
    TRY(object_check(event, OBJECT_EVENT, NULL));
    REQUIRE(function && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    EventCallback *callback = malloc(sizeof *callback);
    REQUIRE(callback, CL_OUT_OF_HOST_MEMORY);
    *callback = (EventCallback){NULL, event, status, function, user_data};
    event_add_callback(callback);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value,
                      size_t *size_ret)
{
    TRY(object_check(event, OBJECT_EVENT, NULL));
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return REPLY(reply, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return REPLY(reply, cl_context, event->object.context);
    case CL_EVENT_COMMAND_TYPE: return REPLY(reply, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return REPLY(reply, cl_int, event->status);
    case CL_EVENT_REFERENCE_COUNT: return REPLY(reply, cl_uint, event->object.references);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *size_ret)
{
    TRY(object_check(event, OBJECT_EVENT, NULL));
    REQUIRE(event->queue && event->queue->flags & CL_QUEUE_PROFILING_ENABLE &&
                event->status == CL_COMPLETE,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT: return REPLY(reply, cl_ulong, event->queued_at);
    case CL_PROFILING_COMMAND_START: return REPLY(reply, cl_ulong, event->started_at);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return REPLY(reply, cl_ulong, event->ended_at);
    default: return CL_INVALID_VALUE;
    }
}
