/* One message on its way to a shared unit. */
#pragma once

#include "sim/gen/dispatch.h"

typedef struct Request {
    Thread *thread;
    const Inst *inst;
    const GenMessage *message;
    const GenMessageSize *size;
    uint32_t mask; /* of the message's lanes */
    uint32_t ex_desc;
    /* Each has the registers that `size` counts. The response may overlap the others. */
    const uint8_t *header, *addresses, *data;
    uint8_t *response;
} Request;

void serve_memory(const Request *request);
void serve_block(const Request *request);
void serve_scratch(const Request *request);
void serve_typed(const Request *request);
void serve_sampler(const Request *request);

/* The message's entry in the binding table, or its bindless surface; NULL if there is none. */
const Surface *request_surface(const Request *request);

/* The bytes of a row that has an element for each lane. */
static inline unsigned request_row_bytes(const Request *request, unsigned element_bytes)
{
    const GenCaps *caps = request->thread->group->code->caps;
    return MAX(request->message->lanes, caps->min_lanes) * element_bytes;
}
