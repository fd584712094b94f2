#include "lower/data.h"

enum { MAX_SEGMENT_BYTES = 1 << 30 };

typedef VEC(uint32_t) Pending;

void data_init(DataLayout *data, const IrModule *module)
{
    *data = (DataLayout){.module = module};
    for (unsigned i = 0; i < NUM_SEGMENTS; i++)
        data->segments[i].bytes.arena = &module->job->arena;
}

static uint32_t place_bytes(DataLayout *data, uint32_t index, Pending *pending)
{
    Job *job = data->module->job;
    while (data->offsets.len <= index)
        VEC_PUSH(&job->arena, data->offsets, 0);
    if (!data->offsets.data[index]) {
        const IrGlobal *global = &data->module->globals.data[index];
        Buffer *bytes = &data->segments[data_segment_of(global)].bytes;
        if (global->is_declaration)
            diag_fatal(job, 0, "'%s' is used but never defined", global->name);
        if (global->size > MAX_SEGMENT_BYTES - bytes->len)
            diag_fatal(job, 0, "program-scope data passes the limit of 1 GiB at '%s'",
                       global->name);
        buffer_align(bytes, MAX(global->align, 4));
        data->offsets.data[index] = bytes->len + 1;
        void *start = buffer_extend(bytes, global->size);
        if (global->bytes)
            memcpy(start, global->bytes, global->size);
        if (global->relocations.len)
            VEC_PUSH(&job->arena, *pending, index);
    }
    return data->offsets.data[index] - 1;
}

uint32_t data_place(DataLayout *data, uint32_t global)
{
    const IrModule *module = data->module;
    Pending pending = {0};
    uint32_t offset = place_bytes(data, global, &pending);
    while (pending.len) {
        uint32_t index = VEC_POP(pending);
        const IrGlobal *holder = &module->globals.data[index];
        Segment *segment = &data->segments[data_segment_of(holder)];
        VEC_EACH (relocation, holder->relocations) {
            uint32_t target = place_bytes(data, relocation->global, &pending);
            uint32_t at = data->offsets.data[index] - 1 + relocation->offset;
            uint64_t pointer = 0;
            memcpy(&pointer, segment->bytes.data + at, module->pointer_bytes);
            pointer += target;
            memcpy(segment->bytes.data + at, &pointer, module->pointer_bytes);
            VEC_PUSH(&module->job->arena, segment->relocations,
                     {at, data_segment_of(&module->globals.data[relocation->global])});
        }
    }
    return offset;
}
