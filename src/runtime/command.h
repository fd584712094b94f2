/* Queues, and commands with their events, which are one object.
 *
 * A command that has nothing to wait for runs at once on the thread that enqueues it: every device
 * is the host's own cores, so handing it over would only add latency. Any other command runs, when
 * its turn comes, on a thread that its queue keeps for as long as it has such work. */
#pragma once

#include "runtime/context.h"

struct _cl_command_queue {
    Object object;
    cl_device_id device;
    cl_command_queue_properties flags;
    Properties properties;

    /* Under the context's lock. */
    cl_event oldest, newest;          /* the unfinished commands */
    cl_event barrier;                 /* the newest unfinished one, in an out-of-order queue */
    cl_event first_ready, last_ready; /* for the worker */
    bool has_worker;
    cl_command_queue next_idle; /* while its worker is about to be started */
    uint64_t num_enqueued;
    atomic_int unreported_failure; /* of a kernel, for the next call that waits on the queue */
};

typedef void EventFunction(cl_event event, cl_int status, void *user_data);
typedef struct EventCallback {
    struct EventCallback *next;
    cl_event event;
    cl_int status;
    EventFunction *function;
    void *user_data;
} EventCallback;

/* An entry in the list of commands that wait for an event. The waiting command owns it. */
typedef struct Waiter {
    struct Waiter *next;
    cl_event command;
    bool inherits_failure;
} Waiter;

/* Returns CL_COMPLETE or an error. */
typedef cl_int CommandBody(cl_command_queue queue, void *payload);

struct _cl_event {
    Object object;
    cl_command_queue queue; /* retained; NULL in a user event */
    cl_command_type type;
    atomic_int status;
    cl_ulong queued_at, started_at, ended_at;

    CommandBody *body; /* NULL if the command only orders others */
    void *payload;
    bool may_wait_for_host; /* so it must not run on the thread that enqueues it */
    void **held;            /* objects retained until the command has run */
    uint32_t num_held;
    Waiter *own_entries;

    /* Under the context's lock. */
    uint64_t sequence;
    cl_event older, newer, next_ready;
    uint32_t num_obstacles;
    bool follows_all_older, is_cancelled;
    Waiter *first_waiter, *last_waiter;
    EventCallback *callbacks;
};

/* The parameters that all clEnqueue calls share. */
typedef struct Enqueue {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint num_waits;
    const cl_event *waits;
    cl_event *event_ret;
    bool blocking;
} Enqueue;

/* The last parameters of a clEnqueue call, and the Enqueue that they make with `queue`. */
#define EVENT_PARAMETERS cl_uint num_waits, const cl_event *waits, cl_event *event_ret
#define ENQUEUE(type, ...) (&(Enqueue){queue, type, num_waits, waits, event_ret, __VA_ARGS__})

/* Checks the queue and the wait list. The other functions rely on it. */
cl_int command_check(const Enqueue *enqueue);

/* The payload is zeroed. Returns NULL if memory runs out. */
cl_event command_new(const Enqueue *enqueue, CommandBody *body, size_t payload_bytes,
                     uint32_t max_held);
/* Accepts NULL. */
void command_hold(cl_event command, void *object);
/* Takes over the reference that command_new gave. */
cl_int command_submit(cl_event command, const Enqueue *enqueue);
/* All three, for a payload that can be copied and two objects, either of which may be NULL. */
cl_int command_enqueue(const Enqueue *enqueue, CommandBody *body, const void *payload, size_t size,
                       void *first_held, void *second_held);

cl_event event_new_user(cl_context context);
/* Returns false if the event had already finished. */
bool event_finish(cl_event event, cl_int status);
/* Returns its final status. */
cl_int event_wait(cl_event event);
/* Takes over the callback, whose status its event may have reached already. */
void event_add_callback(EventCallback *callback);
/* Waits for the commands enqueued so far. */
cl_int queue_finish(cl_command_queue queue);
