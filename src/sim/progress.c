#include "sim/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DRAW_MS = 1000, REDRAW_MS = 200, BAR_WIDTH = 20 };

#define CLEAR_LINE "\r\033[K"

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void sim_progress_start(SimProgress *progress, const char *kernel, size_t num_groups)
{
    *progress = (SimProgress){kernel, num_groups, .start_ms = now_ms(), .due_ms = FIRST_DRAW_MS};
}

void sim_progress_advance(SimProgress *progress, size_t groups)
{
    if (!progress->kernel)
        return;
    size_t groups_done = atomic_fetch_add(&progress->groups_done, groups) + groups;
    double done = (double)groups_done / (double)progress->num_groups;
    int64_t elapsed = now_ms() - progress->start_ms, due = progress->due_ms;
    if (elapsed < due ||
        !atomic_compare_exchange_strong(&progress->due_ms, &due, elapsed + REDRAW_MS))
        return;
    int filled = (int)(done * BAR_WIDTH);
    dprintf(STDERR_FILENO, CLEAR_LINE "simulating %.30s [%.*s%*s] %3d%%, %d s", progress->kernel,
            filled, "####################", BAR_WIDTH - filled, "", (int)(done * 100),
            (int)(elapsed / 1000));
}

void sim_progress_end(const SimProgress *progress)
{
    if (progress->due_ms > FIRST_DRAW_MS)
        dprintf(STDERR_FILENO, CLEAR_LINE);
}
