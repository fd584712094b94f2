#include "cli/stats.h"

#include <stdlib.h>

#define COLUMN(field, heading)                        \
    {                                                 \
#field, heading, offsetof(KernelStats, field) \
    }
static const struct {
    const char *key, *heading;
    size_t offset;
} columns[] = {
    COLUMN(lanes, "SIMD"),
    COLUMN(instructions, "instructions"),
    COLUMN(sends, " sends"),
    COLUMN(registers, "registers"),
    COLUMN(code_bytes, "code B"),
    COLUMN(spill_bytes, "spill B"),
    COLUMN(private_bytes, "private B"),
    COLUMN(local_bytes, "local B"),
};

static uint32_t figure(const KernelStats *stats, size_t column)
{
    return *(const uint32_t *)((const char *)stats + columns[column].offset);
}

void stats_print(Job *job, Bytes binary, Buffer *out)
{
    uint32_t count;
    const KernelStats *kernels = compiler_stats(job, binary, &count);
    size_t name_width = strlen("kernel");
    for (uint32_t k = 0; k < count; k++)
        name_width = MAX(name_width, strlen(kernels[k].name));
    buffer_printf(out, "  %-*s", (int)name_width, "kernel");
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        buffer_printf(out, "  %s", columns[c].heading);
    for (uint32_t k = 0; k < count; k++) {
        buffer_printf(out, "\n  %-*s", (int)name_width, kernels[k].name);
        for (size_t c = 0; c < COUNT_OF(columns); c++)
            buffer_printf(out, " %*u", (int)strlen(columns[c].heading) + 1, figure(&kernels[k], c));
    }
    buffer_putc(out, '\n');
}

json_t *stats_to_json(const KernelStats *stats)
{
    json_t *kernel = json_pack("{so}", "name", json_text(stats->name));
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        json_object_set_new(kernel, columns[c].key, json_integer(figure(stats, c)));
    return kernel;
}

json_t *json_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    char *ascii = string || !text ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *c = ascii; *c; c++)
        if (*c & 0x80)
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

void print_json(json_t *value, FILE *out)
{
    json_dumpf(value, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(value);
}
