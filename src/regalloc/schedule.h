/* Reorders straight-line code before allocation, so that slow instructions start early. */
#pragma once

#include "regalloc/mach.h"

typedef struct Timing {
    uint16_t issue;   /* cycles until the next instruction can start */
    uint16_t latency; /* cycles until its results can be read */
} Timing;

typedef struct ScheduleModel {
    Timing (*timing)(const void *context, MachRef ref);
    const void *context;
    uint16_t slow_latency; /* outside loops, a run with nothing this slow is left as it is */
    /* An instruction moves up only where that keeps each file's live bytes within these. */
    uint32_t room[MACH_MAX_FILES];
} ScheduleModel;

void mach_schedule(MachFunc *f, const ScheduleModel *model);
