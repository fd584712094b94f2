/* Assembly for a GPU. What assembles must list again. */
#include "fuzz/fuzz.h"

static void assemble(Job *job, void *context)
{
    const Bytes *text = context;
    Bytes binary = compiler_assemble(job, (SourceText){"fuzz.s", text->data, text->size});
    compiler_disassemble(job, binary, NULL, &(Buffer){.arena = &job->arena});
}

FUZZ_TARGET(const uint8_t *data, size_t size)
{
    /* This directive may ask for a gigabyte. */
    return memmem(data, size, "zeroes", 6) ? 0 : fuzz_job(assemble, data, size);
}
