/* Decodes every kernel of some TeraScale objects, checks it, and encodes it to the same bytes. */
#include <stdio.h>

#include "object/r600_elf.h"

static void check_file(Job *job, void *path)
{
    Buffer bytes = {&job->arena};
    FILE *file = fopen(path, "rb");
    for (int c; file && (c = getc(file)) != EOF;)
        buffer_putc(&bytes, (char)c);
    if (!file || fclose(file) || !r600_elf_matches(bytes.data, bytes.len))
        diag_fatal(job, 0, "it is not a TeraScale object");
    const R600Object *object = r600_elf_read(job, bytes.data, bytes.len);
    VEC_EACH (kernel, object->kernels) {
        R600Code code = r600_kernel_code(job, object, kernel);
        R600Verdict verdict = r600_check(&job->arena, &code, kernel->limits);
        if (verdict.error)
            diag_fatal(job, 0, "%s: %s", kernel->info.name, verdict.error);
        Buffer again = {&job->arena};
        r600_encode(&code, &again);
        if (again.len != kernel->size ||
            memcmp(again.data, object->text.data + kernel->start, again.len) != 0)
            diag_fatal(job, 0, "%s encodes to other bytes", kernel->info.name);
    }
}

int main(int argc, char **argv)
{
    int failures = 0;
    for (int i = 1; i < argc; i++) {
        Job job;
        job_init(&job);
        if (job_run(&job, check_file, argv[i]) != STATUS_OK) {
            printf("%s: %s", argv[i], buffer_text(&job.log));
            failures++;
        }
        job_free(&job);
    }
    return failures > 0;
}
