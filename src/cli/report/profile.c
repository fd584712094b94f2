/* Reads a profile's JSON lines, and spreads each launch's counts over the rows of its code. */
#include "cli/report/report.h"

static int64_t number_at(const json_t *entry, size_t index)
{
    return MAX(json_integer_value(json_array_get(entry, index)), 0);
}

static void add(int64_t *sum, int64_t more)
{
    if (__builtin_add_overflow(*sum, more, sum))
        *sum = INT64_MAX;
}

static void add_field(int64_t *sum, const json_t *launch, const char *key)
{
    add(sum, MAX(json_integer_value(json_object_get(launch, key)), 0));
}

/* Moves on to the last entry of the list that starts at or before the offset. */
static const json_t *entry_for(const json_t *list, size_t *next, uint32_t offset)
{
    while (*next < json_array_size(list) && number_at(json_array_get(list, *next), 0) <= offset)
        ++*next;
    return *next ? json_array_get(list, *next - 1) : NULL;
}

static void add_launch(Subject *subject, const json_t *launch)
{
    KernelProfile *profile = &subject->profile;
    profile->launches++;
    add_field(&profile->work_items, launch, "work_items");
    add_field(&profile->instructions, launch, "instructions");
    add_field(&profile->cycles, launch, "cycles");
    const json_t *runs = json_object_get(launch, "runs"),
                 *traffic = json_object_get(launch, "traffic");
    size_t next_run = 0, next_message = 0;
    for (uint32_t i = 0; i < subject->code.rows.len; i++) {
        uint32_t offset = subject->code.rows.data[i].offset;
        const json_t *run = entry_for(runs, &next_run, offset),
                     *message = entry_for(traffic, &next_message, offset);
        add(&profile->rows[i].executions, number_at(run, 1));
        add(&profile->rows[i].lanes, number_at(run, 2));
        if (number_at(message, 0) == offset)
            add(&profile->rows[i].bytes, number_at(message, 1));
    }
}

size_t profile_apply(Job *job, const char *path, Subject *subjects, size_t count)
{
    Bytes file = read_file(job, path);
    size_t num_used = 0, line = 1;
    const char *text = file.data, *file_end = text + file.size;
    if (file.size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
        text += 3;
    for (const char *end; text < file_end; text = end + 1, line++) {
        end = memchr(text, '\n', (size_t)(file_end - text));
        end = end ? end : file_end;
        if (end == text || (end == text + 1 && *text == '\r'))
            continue;
        json_error_t error;
        const char *kernel, *device;
        json_int_t identity = -1;
        json_t *launch = json_loadb(text, (size_t)(end - text), 0, &error);
        if (!launch || json_unpack_ex(launch, &error, 0, "{ss ss s?I}", "kernel", &kernel, "device",
                                      &device, "code", &identity)) {
            json_decref(launch);
            diag_fatal(job, 0, "line %zu of '%s' is not a profile's: %s", line, path, error.text);
        }
        for (Subject *s = subjects; s < subjects + count; s++) {
            if (strcmp(kernel, s->name) != 0 || strcmp(device, s->target->name) != 0)
                continue;
            s->has_stale_launches |= identity != s->code.identity;
            if (identity != s->code.identity)
                continue;
            if (!s->profile.rows)
                s->profile.rows = NEW_ARRAY(&job->arena, RowCounts, s->code.rows.len);
            add_launch(s, launch);
            num_used++;
        }
        json_decref(launch);
    }
    return num_used;
}
