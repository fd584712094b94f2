/* Folds the faults of a launch, and puts them into words. */
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check/group.h"

enum { MAX_QUOTED_BYTES = 200 };

/* What the process has printed. */
static struct {
    pthread_mutex_t lock;
    void *keys; /* a <search.h> tree */
    atomic_uint count;
} printed = {PTHREAD_MUTEX_INITIALIZER};

static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool print_once(const char *key, const char *text)
{
    pthread_mutex_lock(&printed.lock);
    bool is_new = !tfind(key, &printed.keys, compare_keys);
    char *copy = is_new ? strdup(key) : NULL;
    if (copy && !tsearch(copy, &printed.keys, compare_keys))
        free(copy);
    pthread_mutex_unlock(&printed.lock);
    if (is_new)
        fputs(text, stderr);
    return is_new;
}

void check_note(const char *text)
{
    print_once(text, text);
}

void check_report(const char *key, const char *text)
{
    if (!print_once(key, text))
        return;
    printed.count++;
    const char *path = getenv(CHECK_TALLY_VARIABLE);
    int tally = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (path && (tally < 0 || write(tally, "!", 1) != 1))
        check_note("cruller: warning: cannot tell 'cruller exec' of the fault\n");
    if (tally >= 0)
        close(tally);
}

unsigned check_num_reports(void)
{
    return printed.count;
}

/* Folding */

/* A race is the same one whichever side came first. */
static bool are_alike(const Fault *a, const Fault *b)
{
    SourceLine x = a->access.line, y = b->access.line;
    if (a->kind != b->kind || a->object != b->object)
        return false;
    if (a->kind != FAULT_RACE)
        return x == y && is_write(a->access.kind) == is_write(b->access.kind);
    return (x == y && a->other.line == b->other.line) || (x == b->other.line && a->other.line == y);
}

void faults_add(Faults *faults, const Fault *fault)
{
    faults->total += fault->count;
    for (Fault *known = faults->list + faults->len; known-- > faults->list;) {
        if (are_alike(known, fault)) {
            uint64_t count = known->count + fault->count;
            if (fault->access.item < known->access.item)
                *known = *fault;
            known->count = count;
            return;
        }
    }
    if (faults->len < MAX_FAULTS)
        faults->list[faults->len++] = *fault;
}

void fault_unset_use(Group *g, FaultKind kind, const Register *reg)
{
    g->has_strayed = true;
    EACH_LANE (lane, g)
        if (column_at(&reg->unset, lane))
            faults_add(&g->faults, &(Fault){kind, access_now(g, lane, READS), .origin = reg->origin,
                                            .count = 1});
}

/* Words */

typedef struct Writer {
    const Run *run;
    Faults *faults;
    Arena *arena;
} Writer;

static const char *file_name(const Writer *w, SourceLine where)
{
    return w->run->program->module->job->files.data[source_line_file(where)];
}

static const char *read_line(const Writer *w, SourceLine where)
{
    const char *text = w->run->program->texts[source_line_file(where)];
    FILE *file =
        text ? fmemopen((void *)text, strlen(text), "r") : fopen(file_name(w, where), "re");
    char line[MAX_QUOTED_BYTES + 1] = "";
    uint32_t number = 1, wanted = source_line_number(where);
    for (int c; file && number < wanted && (c = getc(file)) != EOF;)
        number += c == '\n';
    if (file && !fgets(line, sizeof line, file))
        *line = 0;
    if (file)
        fclose(file);
    return arena_strndup(w->arena, line, strcspn(line, "\r\n"));
}

/* "FILE:LINE: LEVEL: MESSAGE", and the line itself. */
static const char *located(const Writer *w, SourceLine where, const char *level,
                           const char *message)
{
    if (!where)
        return arena_printf(w->arena, "cruller: %s: %s\n", level, message);
    const char *line = read_line(w, where);
    uint32_t number = source_line_number(where);
    return arena_printf(w->arena, "%s:%u: %s: %s\n%s", file_name(w, where), number, level, message,
                        *line ? arena_printf(w->arena, "%5u | %s\n", number, line) : "");
}

static const char *object_text(const Writer *w, uint32_t number)
{
    const Object *object = &w->run->objects[number];
    return object->name && *object->name
               ? arena_printf(w->arena, "%s '%s'", object->kind, object->name)
               : object->kind;
}

static const char *ids_text(const Writer *w, const size_t ids[3])
{
    unsigned count = w->run->launch->work_dim;
    return count == 1   ? arena_printf(w->arena, "%zu", ids[0])
           : count == 2 ? arena_printf(w->arena, "(%zu,%zu)", ids[0], ids[1])
                        : arena_printf(w->arena, "(%zu,%zu,%zu)", ids[0], ids[1], ids[2]);
}

static const char *item_text(const Writer *w, Access access)
{
    Position at = item_position(w->run, access.item);
    return arena_printf(w->arena, "work-item %s (local id %s in group %s)", ids_text(w, at.global),
                        ids_text(w, at.local), ids_text(w, at.group));
}

static const char *access_text(Access access)
{
    return access.kind == WRITES_ATOMICALLY ? "atomic operation"
           : is_write(access.kind)          ? "write"
                                            : "read";
}

static const char *headline(const Writer *w, const Fault *fault)
{
    const Object *target = &w->run->objects[fault->object];
    const char *object = object_text(w, fault->object);
    if (fault->kind <= FAULT_PIXEL)
        object = arena_printf(w->arena, fault->access.kind == WRITES_ATOMICALLY ? "on %s" : "of %s",
                              object);
    const char *format = NULL;
    switch (fault->kind) {
    case FAULT_PIXEL:
    case FAULT_OUTSIDE: format = "out-of-bounds %s %s"; break;
    case FAULT_MISALIGNED: format = "misaligned %s %s"; break;
    case FAULT_READ_ONLY:
        format = target->rules.is_read_only ? "%s %s, which is CL_MEM_READ_ONLY"
                                            : "%s %s, which is read-only";
        break;
    case FAULT_WRITE_ONLY: format = "%s %s, which is CL_MEM_WRITE_ONLY"; break;
    case FAULT_MAPPED: format = "%s %s while the host has it mapped"; break;
    case FAULT_NO_OBJECT:
        format = fault->offset < FLAT_MARGIN ? "out-of-bounds %s through a null pointer"
                                             : "out-of-bounds %s through a pointer to no object";
        break;
    case FAULT_RACE: return arena_printf(w->arena, "data race on %s", object);
    case FAULT_BARRIER: return "divergent barrier";
    case FAULT_UNSET_BRANCH: return "a branch depends on an uninitialised value";
    case FAULT_UNSET_ADDRESS: return "an address depends on an uninitialised value";
    case FAULT_UNSET_STORE:
        return arena_printf(w->arena, "an uninitialised value is stored to %s", object);
    }
    return arena_printf(w->arena, format, access_text(fault->access), object);
}

static void write_details(const Writer *w, const Fault *fault, Buffer *out)
{
    const char *item = item_text(w, fault->access);
    if (fault->kind == FAULT_BARRIER) {
        Position at = item_position(w->run, fault->access.item);
        buffer_printf(out, "  %" PRIu64 " of %zu work-items reach it: %s does, and %s does not\n",
                      fault->size, at.size[0] * at.size[1] * at.size[2], item,
                      item_text(w, fault->other));
    } else if (fault->kind == FAULT_NO_OBJECT) {
        buffer_printf(out, "  %s of %" PRIu64 " bytes at address %#" PRIx64 " by %s\n",
                      access_text(fault->access), fault->size, fault->offset, item);
    } else if (fault->kind == FAULT_PIXEL) {
        const ImageView *image = w->run->objects[fault->object].image;
        buffer_printf(out, "  %s of pixel (%d,%d,%d) of %ux%ux%u by %s\n",
                      access_text(fault->access), fault->pixel[0], fault->pixel[1], fault->pixel[2],
                      image->width, image->height, image->depth, item);
    } else if (fault->size) {
        buffer_printf(out, "  %s of %" PRIu64 " bytes at offset %" PRId64 " of %" PRIu64 " by %s\n",
                      access_text(fault->access), fault->size, (int64_t)fault->offset,
                      w->run->objects[fault->object].size, item);
    } else {
        buffer_printf(out, "  by %s\n", item);
    }
    buffer_printf(out, "  in kernel '%s'", w->run->code->fn.kernel->name);
    if (fault->count > 1)
        buffer_printf(out, ", %" PRIu64 " times in this launch", fault->count);
    buffer_putc(out, '\n');
}

static void write_note(const Writer *w, const Fault *fault, Buffer *out)
{
    if (fault->kind == FAULT_RACE)
        buffer_puts(out,
                    located(w, fault->other.line, "note",
                            arena_printf(w->arena, "the other access is a%s %s by %s",
                                         fault->other.kind == WRITES_ATOMICALLY ? "n" : "",
                                         access_text(fault->other), item_text(w, fault->other))));
    else if (fault->origin.object)
        buffer_printf(out, "  the value comes from bytes of %s that were never written\n",
                      object_text(w, fault->origin.object));
    else if (fault->origin.line)
        buffer_puts(out, located(w, fault->origin.line, "note",
                                 "it comes from here, where it gets no value"));
    if (fault->spans_barrier)
        buffer_printf(out, "  a barrier lies between them, but its flags lack CLK_%s_MEM_FENCE\n",
                      w->run->objects[fault->object].space == SPACE_LOCAL ? "LOCAL" : "GLOBAL");
}

static int by_place(const void *first, const void *second)
{
    const Fault *a = first, *b = second;
    if (a->access.line != b->access.line)
        return a->access.line < b->access.line ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->object != b->object
               ? (a->object < b->object ? -1 : 1)
               : (a->other.line > b->other.line) - (a->other.line < b->other.line);
}

static void print_all(Job *job, void *context)
{
    Writer *w = context;
    w->arena = &job->arena;
    qsort(w->faults->list, w->faults->len, sizeof(Fault), by_place);
    for (const Fault *fault = w->faults->list; fault < w->faults->list + w->faults->len; fault++) {
        const char *message = headline(w, fault);
        SourceLine here = fault->access.line;
        SourceLine there = fault->kind == FAULT_RACE ? fault->other.line : here;
        Buffer text = {.arena = w->arena};
        buffer_puts(&text, located(w, here, "error", message));
        write_details(w, fault, &text);
        write_note(w, fault, &text);
        check_report(arena_printf(w->arena, "%s %s", located(w, MIN(here, there), "", message),
                                  located(w, MAX(here, there), "", w->run->code->fn.name)),
                     text.data);
    }
}

void faults_print(const Run *run, Faults *faults)
{
    Job job;
    job_init(&job);
    if (job_run(&job, print_all, &(Writer){run, faults}) != STATUS_OK)
        check_report("memory", "cruller: error: a kernel has faults, and memory has run out\n");
    job_free(&job);
}
