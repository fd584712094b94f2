/* The scheduler. A command counts its obstacles: the unfinished events of its wait list, the
 * barrier before it, and "an older command is unfinished". It runs when the count reaches 0. */
#include "runtime/command.h"

static bool is_finished(cl_event event)
{
    return event->status <= CL_COMPLETE;
}

static cl_ulong profiling_time(cl_command_queue queue)
{
    return queue->flags & CL_QUEUE_PROFILING_ENABLE ? device_clock() : 0;
}

/* ---- Callbacks ---- */

/* Under the lock. Returns those that the event's status makes due, oldest first. */
static EventCallback *take_due_callbacks(cl_event event)
{
    EventCallback *due = NULL;
    for (EventCallback **link = &event->callbacks, *callback; (callback = *link);) {
        if (event->status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        callback->next = due;
        due = callback;
    }
    return due;
}

static void run_callbacks(EventCallback *due)
{
    for (EventCallback *next; due; due = next) {
        next = due->next;
        cl_int status = due->event->status;
        due->function(due->event, status < 0 ? status : due->status, due->user_data);
        free(due);
    }
}

static void *run_overdue_callback(void *argument)
{
    EventCallback *callback = argument;
    cl_event event = callback->event;
    run_callbacks(callback);
    object_release(event);
    return NULL;
}

/* Commands end so early that most callbacks are due when they are set. The caller may hold a lock
 * that the callback takes, or be a callback in an endless chain, so it gets a thread of its own.
 * Other applications expect it to have run, so we wait for that, but only briefly. */
static void start_overdue_callback(EventCallback *callback)
{
    enum { PATIENCE_NANOSECONDS = 2000000, SECOND = 1000000000 };
    object_retain(callback->event);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_overdue_callback, callback)) {
        run_overdue_callback(callback);
        return;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += PATIENCE_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / SECOND;
    deadline.tv_nsec %= SECOND;
    if (pthread_timedjoin_np(thread, NULL, &deadline))
        pthread_detach(thread);
}

void event_add_callback(EventCallback *callback)
{
    cl_event event = callback->event;
    context_lock(event->object.context);
    bool is_overdue = event->status <= callback->status;
    if (!is_overdue) {
        callback->next = event->callbacks;
        event->callbacks = callback;
    }
    context_unlock(event->object.context);
    if (is_overdue)
        start_overdue_callback(callback);
}

/* ---- Running ---- */

static void release_held(cl_event command)
{
    while (command->num_held)
        object_release(command->held[--command->num_held]);
}

/* Drops the reference that kept the command alive in its queue. */
static void run_command(cl_event command)
{
    cl_command_queue queue = command->queue;
    cl_int status = command->is_cancelled ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : 0;
    command->started_at = profiling_time(queue);
    if (!status && command->body && (status = command->body(queue, command->payload)))
        queue->unreported_failure = status;
    command->ended_at = profiling_time(queue);
    release_held(command);
    event_finish(command, status);
    object_release(command);
}

static void *run_ready_commands(void *argument)
{
    cl_command_queue queue = argument;
    for (;;) {
        context_lock(queue->object.context);
        cl_event command = queue->first_ready;
        if (!command)
            break;
        queue->first_ready = command->next_ready;
        if (!command->is_cancelled)
            command->status = CL_RUNNING;
        EventCallback *due = take_due_callbacks(command);
        context_unlock(queue->object.context);
        run_callbacks(due);
        run_command(command);
    }
    queue->has_worker = false;
    context_unlock(queue->object.context);
    object_release(queue);
    return NULL;
}

/* Under the lock. If the command's queue needs a worker, it joins the `idle` list. */
static void make_ready(cl_event command, cl_command_queue *idle)
{
    cl_command_queue queue = command->queue;
    *(queue->first_ready ? &queue->last_ready->next_ready : &queue->first_ready) = command;
    queue->last_ready = command;
    if (queue->has_worker)
        return;
    queue->has_worker = true;
    queue->next_idle = *idle;
    *idle = object_retain(queue);
}

static void start_workers(cl_command_queue idle)
{
    for (cl_command_queue next; idle; idle = next) {
        next = idle->next_idle;
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_ready_commands, idle) == 0)
            pthread_detach(thread);
        else
            run_ready_commands(idle);
    }
}

static void remove_obstacle(cl_event command, cl_command_queue *idle)
{
    if (--command->num_obstacles == 0)
        make_ready(command, idle);
}

static void leave_queue(cl_event command, cl_command_queue *idle)
{
    cl_command_queue queue = command->queue;
    cl_event older = command->older, newer = command->newer;
    *(older ? &older->newer : &queue->oldest) = newer;
    *(newer ? &newer->older : &queue->newest) = older;
    if (queue->barrier == command)
        queue->barrier = NULL;
    if (!older && newer && newer->follows_all_older)
        remove_obstacle(newer, idle);
}

bool event_finish(cl_event event, cl_int status)
{
    cl_context context = event->object.context;
    context_lock(context);
    if (is_finished(event)) {
        context_unlock(context);
        return false;
    }
    atomic_store_explicit(&event->status, status, memory_order_release);
    cl_command_queue idle = NULL;
    if (event->queue)
        leave_queue(event, &idle);
    for (Waiter *waiter = event->first_waiter; waiter; waiter = waiter->next) {
        waiter->command->is_cancelled |= status < 0 && waiter->inherits_failure;
        remove_obstacle(waiter->command, &idle);
    }
    EventCallback *due = take_due_callbacks(event);
    pthread_cond_broadcast(&context->event_finished);
    context_unlock(context);
    run_callbacks(due);
    start_workers(idle);
    return true;
}

/* ---- Waiting ---- */

cl_int event_wait(cl_event event)
{
    if (!is_finished(event)) {
        cl_context context = event->object.context;
        context_lock(context);
        while (!is_finished(event))
            pthread_cond_wait(&context->event_finished, &context->lock);
        context_unlock(context);
    }
    return event->status;
}

static cl_int take_failure(cl_command_queue queue)
{
    return queue->unreported_failure ? atomic_exchange(&queue->unreported_failure, 0) : 0;
}

cl_int queue_finish(cl_command_queue queue)
{
    cl_context context = queue->object.context;
    context_lock(context);
    for (uint64_t end = queue->num_enqueued; queue->oldest && queue->oldest->sequence < end;)
        pthread_cond_wait(&context->event_finished, &context->lock);
    context_unlock(context);
    return take_failure(queue);
}

/* ---- Enqueueing ---- */

static void destroy_event(void *object)
{
    cl_event event = object;
    for (EventCallback *callback = event->callbacks, *next; callback; callback = next) {
        next = callback->next;
        free(callback);
    }
    release_held(event);
    object_release(event->queue);
}

static cl_event new_event(cl_context context, cl_command_type type, size_t size)
{
    cl_event event = object_new(size, OBJECT_EVENT, context, destroy_event);
    if (event) {
        event->type = type;
        atomic_init(&event->status, CL_SUBMITTED);
    }
    return event;
}

cl_event event_new_user(cl_context context)
{
    return new_event(context, CL_COMMAND_USER, sizeof(struct _cl_event));
}

cl_int command_check(const Enqueue *enqueue)
{
    TRY(object_check(enqueue->queue, OBJECT_QUEUE, NULL));
    REQUIRE(list_is_consistent(enqueue->waits, enqueue->num_waits), CL_INVALID_EVENT_WAIT_LIST);
    for (cl_uint i = 0; i < enqueue->num_waits; i++) {
        REQUIRE(object_is(enqueue->waits[i], OBJECT_EVENT), CL_INVALID_EVENT_WAIT_LIST);
        TRY(object_check(enqueue->waits[i], OBJECT_EVENT, enqueue->queue->object.context));
    }
    return CL_SUCCESS;
}

cl_event command_new(const Enqueue *enqueue, CommandBody *body, size_t payload_bytes,
                     uint32_t max_held)
{
    size_t entries_at = sizeof(struct _cl_event);
    size_t held_at = entries_at + ((size_t)enqueue->num_waits + 1) * sizeof(Waiter);
    size_t payload_at = align_up(held_at + max_held * sizeof(void *), _Alignof(max_align_t));
    if (payload_bytes > SIZE_MAX - payload_at)
        return NULL;
    cl_command_queue queue = enqueue->queue;
    cl_event command = new_event(queue->object.context, enqueue->type, payload_at + payload_bytes);
    if (!command)
        return NULL;
    command->queue = object_retain(queue);
    command->queued_at = profiling_time(queue);
    command->body = body;
    command->own_entries = (Waiter *)((char *)command + entries_at);
    command->held = (void **)((char *)command + held_at);
    command->payload = (char *)command + payload_at;
    return command;
}

void command_hold(cl_event command, void *object)
{
    if (object)
        command->held[command->num_held++] = object_retain(object);
}

static void wait_for(cl_event command, cl_event event, bool inherits_failure)
{
    if (is_finished(event)) {
        command->is_cancelled |= event->status < 0 && inherits_failure;
        return;
    }
    Waiter *entry = &command->own_entries[command->num_obstacles++];
    *entry = (Waiter){NULL, command, inherits_failure};
    *(event->first_waiter ? &event->last_waiter->next : &event->first_waiter) = entry;
    event->last_waiter = entry;
}

static void join_queue(cl_event command, const Enqueue *enqueue)
{
    cl_command_queue queue = command->queue;
    for (cl_uint i = 0; i < enqueue->num_waits; i++)
        wait_for(command, enqueue->waits[i], true);
    if (queue->barrier)
        wait_for(command, queue->barrier, false);

    bool in_order = !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    bool is_barrier = command->type == CL_COMMAND_BARRIER;
    bool waits_for_queue =
        (is_barrier || command->type == CL_COMMAND_MARKER) && !enqueue->num_waits;
    command->follows_all_older = in_order || waits_for_queue;
    command->num_obstacles += command->follows_all_older && queue->oldest;
    if (is_barrier && !in_order)
        queue->barrier = command;

    command->sequence = queue->num_enqueued++;
    command->older = queue->newest;
    *(queue->newest ? &queue->newest->newer : &queue->oldest) = command;
    queue->newest = command;
}

cl_int command_submit(cl_event command, const Enqueue *enqueue)
{
    cl_command_queue queue = enqueue->queue, idle = NULL;
    bool is_watched = enqueue->event_ret || enqueue->blocking;
    if (is_watched)
        object_retain(command);

    context_lock(queue->object.context);
    join_queue(command, enqueue);
    bool runs_here = !command->num_obstacles && !command->may_wait_for_host;
    if (!command->num_obstacles && !runs_here)
        make_ready(command, &idle);
    context_unlock(queue->object.context);
    if (runs_here)
        run_command(command);
    start_workers(idle);

    cl_int error = CL_SUCCESS;
    if (enqueue->blocking && !(error = event_wait(command)))
        error = take_failure(queue);
    if (enqueue->event_ret && !error)
        *enqueue->event_ret = command;
    else if (is_watched)
        object_release(command);
    return error;
}

cl_int command_enqueue(const Enqueue *enqueue, CommandBody *body, const void *payload, size_t size,
                       void *first_held, void *second_held)
{
    cl_event command = command_new(enqueue, body, size, 2);
    REQUIRE(command, CL_OUT_OF_HOST_MEMORY);
    if (size)
        memcpy(command->payload, payload, size);
    command_hold(command, first_held);
    command_hold(command, second_held);
    return command_submit(command, enqueue);
}
