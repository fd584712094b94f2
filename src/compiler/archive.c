/* Fat binaries, as ocloc writes them: an ar archive with a member for each device. */
#include <ar.h>
#include <stdlib.h>

#include "compiler/backend.h"

bool is_archive(Bytes input)
{
    return input.size >= SARMAG && !memcmp(input.data, ARMAG, SARMAG);
}

Bytes binary_for_target(Job *job, Bytes input, const Target *target)
{
    if (!is_archive(input)) {
        require_binary_target(job, input, target);
        return input;
    }
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= input.size;) {
        const struct ar_hdr *header = (const void *)((const char *)input.data + at);
        const char *size = arena_strndup(&job->arena, header->ar_size, sizeof header->ar_size);
        Bytes member = {header + 1, strtoull(size, NULL, 10)};
        at += sizeof *header;
        if (member.size > input.size - at)
            diag_fatal(job, 0, "the archive is cut short");
        const Backend *backend = backend_of_binary(member);
        if (backend && backend->binary_model(job, member) == target->model)
            return member;
        at += align_up(member.size, 2);
    }
    diag_fatal(job, 0, "the archive has no binary for %s in a format that Cruller reads",
               target->name);
}
