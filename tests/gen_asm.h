/* Shorthand for writing Intel instructions in tests. */
#pragma once

#include "base/job.h"
#include "isa/gen/messages.h"

/* clang-format off */
#define AT(r, s, t) .file = GEN_GRF, .reg = r, .subreg = s, .type = GEN_##t
#define DST(r, s, stride, t) {AT(r, s, t), .hstride = stride}
#define REGION(r, s, v, w, h, t, ...) \
    {AT(r, s, t), .vstride = v, .width = w, .hstride = h, __VA_ARGS__}
#define SRC(r, s, stride, t, ...) REGION(r, s, stride, 1, 0, t, __VA_ARGS__)
#define OUT(r, t) DST(r, 0, 1, t)
#define IN(r, t) SRC(r, 0, 1, t)
#define IMM(bits, t) {.file = GEN_IMM, .type = GEN_##t, .imm = bits}
#define ARF_OUT(r, t) {.reg = GEN_ARF_##r, .type = GEN_##t, .hstride = 1}
#define ARF_IN(r, stride, t) {.reg = GEN_ARF_##r, .type = GEN_##t, .vstride = stride, .width = 1}

/* The operands, and then any other fields by name. */
#define INST(name, lanes, ...) {.op = GEN_##name, .exec_size = lanes, .dst = __VA_ARGS__}
#define SRCS(...) .src = {__VA_ARGS__}
/* clang-format on */

typedef struct Listing {
    const GenCaps *caps;
    const GenInst *insts;
    unsigned count;
    char text[2048];
} Listing;

static inline void write_listing(Job *job, void *context)
{
    Listing *listing = context;
    char *end = listing->text, *limit = end + sizeof listing->text - 3;
    for (unsigned i = 0; i < listing->count && end < limit; i++) {
        Buffer line = {.arena = &job->arena};
        gen_print(&line, listing->caps, &listing->insts[i], 0);
        if (i)
            end = stpcpy(end, "; ");
        for (const char *c = line.data + strspn(line.data, " "); *c && end < limit; c++)
            if (c[0] != ' ' || c[1] != ' ')
                *end++ = *c;
    }
}

/* The instructions on one line, with single spaces. */
static inline Listing listing_of(GenCore core, const GenInst *insts, unsigned count)
{
    Listing listing = {&gen_caps[core], insts, count};
    Job job;
    job_init(&job);
    job_run(&job, write_listing, &listing);
    job_free(&job);
    return listing;
}

static inline uint32_t next_random(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*seed >> 32) * limit >> 32);
}
