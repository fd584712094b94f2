/* Build options, which must also read back from their printed form. */
#include "fuzz/fuzz.h"

static void parse(Job *job, void *context)
{
    const Bytes *input = context;
    BuildOptions first = {0}, second = {0};
    Buffer once = {.arena = &job->arena}, twice = once;
    options_parse(job, &first, arena_strndup(&job->arena, input->data, input->size));
    options_print(&first, &once);
    options_parse(job, &second, buffer_text(&once));
    options_print(&second, &twice);
    CHECK(job, !strcmp(buffer_text(&once), buffer_text(&twice)));
}

FUZZ_TARGET(const uint8_t *data, size_t size)
{
    return fuzz_job(parse, data, size);
}
