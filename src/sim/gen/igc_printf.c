/* A record is the format's address, then each argument: its type, a count if it is a vector, and
 * its value. The source is print_formatter.cpp of Intel's driver. */
#include "sim/gen/igc_printf.h"

#include "base/printf_buffer.h"

enum { FIRST_VECTOR_TYPE = 9 };

static const struct {
    uint8_t kind, bytes;
} types[] = {
    [1] = {PRINTF_INTEGER, 1}, {PRINTF_INTEGER, 2}, {PRINTF_INTEGER, 4},
    {PRINTF_FLOAT, 4},         {PRINTF_STRING, 8},  {PRINTF_INTEGER, 8},
    {PRINTF_INTEGER, 8},       {PRINTF_FLOAT, 8},   [FIRST_VECTOR_TYPE] = {PRINTF_INTEGER, 1},
    {PRINTF_INTEGER, 2},       {PRINTF_INTEGER, 4}, {PRINTF_INTEGER, 8},
    {PRINTF_FLOAT, 4},         {PRINTF_FLOAT, 8},
};

typedef struct Translator {
    const MemoryMap *memory;
    const char *next, *end;
    Buffer out;
} Translator;

static bool take(Translator *t, void *to, size_t size)
{
    if (size > (size_t)(t->end - t->next))
        return false;
    memcpy(to, t->next, size);
    t->next += size;
    return true;
}

static void append_item(Translator *t, PrintfKind kind, unsigned bytes, uint32_t count,
                        const void *data)
{
    buffer_append(&t->out, &(uint32_t){printf_item(kind, bytes, count)}, 4);
    buffer_append(&t->out, data, bytes * count);
    buffer_align(&t->out, 4);
}

/* NULL unless the address is that of a string in the launch's memory. */
static const char *translate_string(Translator *t)
{
    uint64_t address;
    if (!take(t, &address, sizeof address))
        return NULL;
    const Region *region = memory_map_nearest(t->memory, address);
    if (!region || !region_holds(region, address, 1))
        return NULL;
    const char *text = (const char *)region->data + (address - region->address);
    const char *end =
        memchr(text, 0, MIN(region->address + region->size - address, PRINTF_BUFFER_BYTES));
    if (end)
        append_item(t, PRINTF_STRING, 1, (uint32_t)(end + 1 - text), text);
    return end ? text : NULL;
}

static bool translate_argument(Translator *t)
{
    uint32_t type, count = 1;
    if (!take(t, &type, sizeof type) || type >= COUNT_OF(types) || !types[type].bytes)
        return false;
    if (types[type].kind == PRINTF_STRING)
        return translate_string(t);
    uint64_t values[16];
    if ((type >= FIRST_VECTOR_TYPE && !take(t, &count, sizeof count)) || count > COUNT_OF(values) ||
        !take(t, values, count * MAX(types[type].bytes, 4u)))
        return false;
    append_item(t, types[type].kind, types[type].bytes, count, values);
    return true;
}

static bool translate_record(Translator *t)
{
    const char *format = translate_string(t);
    if (!format)
        return false;
    while ((format = strchr(format, '%'))) {
        PrintfConversion conversion;
        format = printf_parse(format, &conversion);
        if (conversion.letter && conversion.letter != '%' && !translate_argument(t))
            return false;
    }
    return true;
}

void igc_printf_translate(Job *job, const MemoryMap *memory, MemoryRange buffer, uint32_t start)
{
    char *bytes = buffer.data;
    uint32_t used;
    memcpy(&used, bytes, sizeof used);
    size_t end = MIN(used, buffer.size);
    if (end <= start)
        return;
    Translator t = {memory, bytes + start, bytes + end, {.arena = &job->arena}};
    uint32_t complete = 0;
    for (;; complete = t.out.len) {
        buffer_extend(&t.out, 4);
        if (!translate_record(&t) || t.out.len > buffer.size - start)
            break;
        memcpy(t.out.data + complete, &(uint32_t){t.out.len - complete}, 4);
    }
    memset(bytes + start, 0, end - start);
    memcpy(bytes + start, t.out.data, complete);
    memcpy(bytes, &(uint32_t){start + complete}, 4);
}
