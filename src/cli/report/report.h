/* The parts of `cruller report`. The command gathers JSON, and the page's scripts draw it. */
#pragma once

#include "cli/stats.h"

typedef struct RowCounts {
    int64_t executions, lanes, bytes;
} RowCounts;

/* The sum of a profile's launches of one kernel's code. */
typedef struct KernelProfile {
    int64_t launches, work_items, instructions, cycles;
    RowCounts *rows; /* one for each of the code's; NULL if it was never launched */
} KernelProfile;

/* A kernel as one compiler built it for one device. */
typedef struct Subject {
    const char *name;
    const Target *target;
    uint32_t build; /* its column of the page */
    const KernelStats *stats;
    KernelCode code;
    const KernelNotes *notes; /* NULL for a binary that was not compiled here */
    KernelProfile profile;
    bool has_stale_launches; /* the profile has its name and device, with other code */
} Subject;

/* Adds each launch in the file to the subjects that it is of. Returns how many found one. */
size_t profile_apply(Job *job, const char *path, Subject *subjects, size_t count);

/* Appends the whole page. */
void page_write(Job *job, const json_t *data, Buffer *out);
