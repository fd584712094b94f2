/* The order of commands, events and callbacks. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "fixture.h"

static cl_event store(cl_command_queue on, cl_mem buffer, cl_int value, cl_event after)
{
    cl_event done;
    OK(clEnqueueFillBuffer(on, buffer, &value, 4, 0, 4, after != NULL, after ? &after : NULL,
                           &done));
    return done;
}

static cl_command_queue new_queue(cl_command_queue_properties flags)
{
    return MAKE(clCreateCommandQueueWithProperties, context, device,
                (cl_queue_properties[]){CL_QUEUE_PROPERTIES, flags, 0});
}

#define RELEASE_EVENTS(...) release_events((cl_event[]){__VA_ARGS__, NULL})
static void release_events(const cl_event *events)
{
    while (*events)
        OK(clReleaseEvent(*events++));
}

TEST(a_user_event_holds_back_an_in_order_queue)
{
    cl_mem buffer = new_buffer(4, NULL);
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_event first = store(queue, buffer, 1, gate), second = store(queue, buffer, 2, NULL);
    assert_int_equal(status_of(second), CL_SUBMITTED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_int_equal(read_int(queue, buffer, 0), 2);
    assert_int_equal(status_of(first), CL_COMPLETE);
    RELEASE_EVENTS(gate, first, second);
    OK(clReleaseMemObject(buffer));
}

TEST(commands_overtake_out_of_order_but_never_pass_a_barrier)
{
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = new_buffer(4, NULL);
    cl_event gate = MAKE(clCreateUserEvent, context), marker;
    cl_event held = store(loose, buffer, 1, gate);
    OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &marker));
    cl_event overtaker = store(loose, buffer, 2, NULL);
    OK(clWaitForEvents(1, &overtaker));
    OK(clEnqueueBarrierWithWaitList(loose, NO_EVENTS));
    cl_event last = store(loose, buffer, 3, NULL);
    assert_int_equal(read_int(queue, buffer, 0), 2);
    assert_int_equal(status_of(marker), CL_SUBMITTED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(loose));
    assert_int_equal(read_int(queue, buffer, 0), 3);
    RELEASE_EVENTS(gate, held, marker, overtaker, last);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(loose));
}

TEST(a_failure_cancels_a_long_chain_and_nothing_else)
{
    cl_mem buffer = new_buffer(4, &(cl_int){5});
    cl_event gate = MAKE(clCreateUserEvent, context), last = store(queue, buffer, 1, gate);
    for (int i = 0; i < 100000; i++) {
        cl_event previous = last;
        last = store(queue, buffer, 1, previous);
        RELEASE_EVENTS(previous);
    }
    OK(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, true, 0, 4, &(cl_int){0}, 1, &last, NULL),
                     CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(read_int(queue, buffer, 0), 5);
    RELEASE_EVENTS(gate, last);
    OK(clReleaseMemObject(buffer));
}

typedef struct Calls {
    sem_t done;
    cl_event next_gate;
    cl_int statuses[3], count;
} Calls;

static void record_call(cl_event event, cl_int status, void *user_data)
{
    Calls *calls = user_data;
    calls->statuses[calls->count++] = status;
    if (status == CL_COMPLETE) {
        clSetUserEventStatus(calls->next_gate, CL_COMPLETE);
        clReleaseEvent(event);
    }
    if (status != CL_RUNNING)
        sem_post(&calls->done);
}

TEST(callbacks_run_in_turn_and_may_call_opencl)
{
    cl_mem buffer = new_buffer(4, NULL);
    cl_event gate = MAKE(clCreateUserEvent, context), event = store(queue, buffer, 1, gate);
    Calls calls = {.next_gate = MAKE(clCreateUserEvent, context)};
    sem_init(&calls.done, 0, 0);
    cl_event later = store(queue, buffer, 2, calls.next_gate);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        OK(clSetEventCallback(event, status, record_call, &calls));
    sem_wait(&calls.done); /* the one that was already due has a thread of its own */
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&calls.done);
    assert_memory_equal(calls.statuses, ((cl_int[]){CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}), 12);
    assert_int_equal(read_int(queue, buffer, 0), 2);
    RELEASE_EVENTS(gate, later, calls.next_gate);
    OK(clReleaseMemObject(buffer));
}

typedef struct Relay {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int laps_left;
} Relay;

static void run_next_lap(cl_event event, cl_int status, void *user_data)
{
    Relay *relay = user_data;
    clReleaseEvent(event);
    pthread_mutex_lock(&relay->lock);
    bool is_last = --relay->laps_left == 0;
    pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
    if (!is_last && !clEnqueueMarkerWithWaitList(queue, 0, NULL, &event))
        clSetEventCallback(event, status, run_next_lap, relay);
}

TEST(a_callback_may_take_its_setters_lock_and_set_another)
{
    static Relay relay = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 1000};
    cl_event event;
    pthread_mutex_lock(&relay.lock);
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, run_next_lap, &relay));
    assert_int_equal(relay.laps_left, 1000);
    while (relay.laps_left)
        pthread_cond_wait(&relay.changed, &relay.lock);
    pthread_mutex_unlock(&relay.lock);
}

TEST(a_kernel_may_poll_the_host_and_the_host_its_event)
{
    if (is_simulated())
        skip();
    const char *source = "kernel void k(volatile global int *p) { while (!(READ)); p[1] = *p; }";
    const char *reads[] = {"-DREAD=*p", "-DREAD=atomic_add(p,0)", "-DREAD=atomic_or(p,0)"};
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        atomic_int words[2] = {0};
        cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof words, words);
        cl_kernel kernel = new_kernel(context, source, reads[i]);
        cl_event event;
        OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        OK(launch(queue, kernel, 1, &event));
        assert_int_not_equal(status_of(event), CL_COMPLETE);
        words[0] = 6;
        while (status_of(event) != CL_COMPLETE)
            sched_yield();
        assert_int_equal(read_int(queue, buffer, 1), 6);
        OK(clReleaseEvent(event) | clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    }
}

TEST(released_objects_live_until_their_commands_end)
{
    cl_command_queue other = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = new_buffer(4, &(cl_int){8});
    cl_event gate = MAKE(clCreateUserEvent, context), done;
    cl_int value = 0;
    OK(clEnqueueReadBuffer(other, buffer, false, 0, 4, &value, 1, &gate, &done));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(other));
    assert_int_equal(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
                     CL_PROFILING_INFO_NOT_AVAILABLE);
    cl_ulong opened_at;
    OK(clGetHostTimer(device, &opened_at));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &done));
    assert_int_equal(value, 8);
    assert_in_range(opened_at,
                    QUERY(cl_ulong, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_QUEUED),
                    QUERY(cl_ulong, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_START));
    RELEASE_EVENTS(gate, done);
}

enum { THREADS = 4, ROUNDS = 300 };

static void *count_up(void *original)
{
    cl_kernel kernel = clCloneKernel(original, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        launch(queue, kernel, 1, NULL);
        if (i % 7 == 0)
            clFinish(queue);
    }
    clReleaseKernel(kernel);
    return NULL;
}

TEST(threads_that_share_a_queue_take_turns)
{
    cl_mem buffer = new_buffer(4, &(cl_int){0});
    cl_kernel kernel = new_kernel(context, "kernel void k(global int *p) { ++*p; }", NULL);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, count_up, kernel));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    assert_int_equal(read_int(queue, buffer, 0), THREADS * ROUNDS);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_user_event_holds_back_an_in_order_queue),
        cmocka_unit_test(commands_overtake_out_of_order_but_never_pass_a_barrier),
        cmocka_unit_test(a_failure_cancels_a_long_chain_and_nothing_else),
        cmocka_unit_test(callbacks_run_in_turn_and_may_call_opencl),
        cmocka_unit_test(a_callback_may_take_its_setters_lock_and_set_another),
        cmocka_unit_test(a_kernel_may_poll_the_host_and_the_host_its_event),
        cmocka_unit_test(released_objects_live_until_their_commands_end),
        cmocka_unit_test(threads_that_share_a_queue_take_turns),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
