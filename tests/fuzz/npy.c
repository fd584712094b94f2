/* NumPy files. Writing an array again reads all of it. */
#include "cli/array.h"
#include "fuzz/fuzz.h"

static void decode(Job *job, void *context)
{
    Array array = npy_decode(job, *(Bytes *)context, "fuzz.npy");
    npy_encode(&array, &(Buffer){.arena = &job->arena});
}

FUZZ_TARGET(const uint8_t *data, size_t size)
{
    return fuzz_job(decode, data, size);
}
