/* Reads each file once, and gives every inclusion and every macro expansion its own range of
 * locations, so that 32 bits say where a token is and how it came there. */
#include "clc/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

void sources_init(Clc *c)
{
    c->sources = NEW(c->arena, Sources);
    c->sources->next_loc = 1;
    c->sources->next_macro_loc = LOC_IN_MACRO;
}

static uint32_t file_index_of(Clc *c, const char *name)
{
    Job *job = c->job;
    for (uint32_t i = 0; i < MIN(job->files.len, MAX_SOURCE_FILES); i++)
        if (!strcmp(job->files.data[i], name))
            return i;
    return job_add_file(job, arena_strdup(&job->arena, name));
}

static char *allocate_text(Clc *c, const char *name, size_t length)
{
    if (length > MAX_SOURCE_BYTES)
        clc_fatal(c, 0, "'%s' is larger than %d MiB", name, MAX_SOURCE_BYTES >> 20);
    return arena_alloc(c->arena, length + 1 + TEXT_PADDING);
}

static SourceFile *new_file(Clc *c, const char *name, char *text, size_t length)
{
    memset(text + length, 0, 1 + TEXT_PADDING);
    if (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2))
        clc_fatal(c, 0, "'%s' is UTF-16; save it as UTF-8", name);
    if (!memcmp(text, "\xef\xbb\xbf", 3)) {
        text += 3;
        length -= 3;
    }
    if (!memchr(text, '\n', length))
        for (char *at = text; (at = memchr(at, '\r', (size_t)(text + length - at)));)
            *at = '\n';
    SourceFile *file = NEW(c->arena, SourceFile);
    uint32_t index = file_index_of(c, name);
    *file = (SourceFile){c->job->files.data[index], text, (uint32_t)length, index};
    return file;
}

SourceFile *source_from_text(Clc *c, const char *name, const char *text, size_t length)
{
    char *copy = allocate_text(c, name, length);
    if (length)
        memcpy(copy, text, length);
    return new_file(c, name, copy, length);
}

static SourceFile *read_file(Clc *c, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    VEC_EACH (known, c->sources->files)
        if ((*known)->inode == status.st_ino && (*known)->device == status.st_dev)
            return *known;

    /* Nothing may fail the job while the file is open. */
    size_t size = (size_t)status.st_size, length = 0;
    char *text = allocate_text(c, path, size);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    for (ssize_t got; length < size && (got = read(descriptor, text + length, size - length)) > 0;)
        length += (size_t)got;
    close(descriptor);

    SourceFile *file = new_file(c, path, text, length);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    VEC_PUSH(c->arena, c->sources->files, file);
    return file;
}

static SourceFile *given_header(Clc *c, const char *name)
{
    while (name[0] == '.' && name[1] == '/')
        name += 2;
    for (uint32_t i = 0; i < c->input->num_headers; i++) {
        const SourceText *header = &c->input->headers[i];
        if (strcmp(header->name, name))
            continue;
        VEC_EACH (known, c->sources->files)
            if (!(*known)->inode && !strcmp((*known)->path, name))
                return *known;
        VEC_PUSH(c->arena, c->sources->files,
                 source_from_text(c, name, header->text, header->length));
        return VEC_LAST(c->sources->files);
    }
    return NULL;
}

SourceFile *source_find(Clc *c, const char *name, const SourceFile *from, uint32_t *dir)
{
    SourceFile *file = given_header(c, name);
    if (file || name[0] == '/')
        return file ? file : read_file(c, name);
    const char *slash = from ? strrchr(from->path, '/') : NULL;
    if (slash) {
        char *path = arena_printf(c->arena, "%.*s/%s", (int)(slash - from->path), from->path, name);
        if ((file = given_header(c, path)) || (file = read_file(c, path)))
            return file;
    }
    while (*dir < c->options->include_dirs.len) {
        const char *folder = c->options->include_dirs.data[(*dir)++];
        if ((file = read_file(c, arena_printf(c->arena, "%s/%s", folder, name))))
            return file;
    }
    return read_file(c, name);
}

Inclusion *source_include(Clc *c, SourceFile *file, SourceLoc directive)
{
    Sources *sources = c->sources;
    enum { LEAST_BYTES = 256 }; /* so that the limit also bounds the number of inclusions */
    if (sources->next_loc + file->length > MAX_SOURCE_BYTES)
        clc_fatal(c, directive, "the program and what it includes exceed %d MiB",
                  MAX_SOURCE_BYTES >> 20);
    Inclusion *inclusion = NEW(c->arena, Inclusion);
    *inclusion = (Inclusion){file, sources->next_loc, directive};
    sources->next_loc += MAX(file->length + 1, LEAST_BYTES);
    VEC_PUSH(c->arena, sources->inclusions, inclusion);
    return inclusion;
}

SourceLoc source_expand(Clc *c, const Macro *macro, SourceLoc call)
{
    Sources *sources = c->sources;
    if (UNLIKELY(sources->num_expansions == sources->max_expansions)) {
        sources->max_expansions = MAX(sources->max_expansions * 2, 64);
        sources->expansions =
            job_realloc(c->job, sources->expansions, sources->max_expansions * sizeof(Expansion));
    }
    SourceLoc start = sources->next_macro_loc;
    sources->expansions[sources->num_expansions++] = (Expansion){start, call, macro};
    sources->next_macro_loc += macro->length;
    return start;
}

/* The last index below `count` whose key, an expression of i_, is at most `wanted`; or 0. */
#define LAST_AT_MOST(count, key, wanted)                   \
    __extension__({                                        \
        uint32_t low_ = 0;                                 \
        for (uint32_t left_ = (count); left_ > 1;) {       \
            uint32_t half_ = left_ / 2, i_ = low_ + half_; \
            low_ = (key) <= (wanted) ? i_ : low_;          \
            left_ -= half_;                                \
        }                                                  \
        low_;                                              \
    })

const Expansion *source_expansion_at(const Clc *c, SourceLoc loc)
{
    const Expansion *all = c->sources->expansions;
    return &all[LAST_AT_MOST(c->sources->num_expansions, all[i_].start, loc)];
}

static void find_lines(Clc *c, SourceFile *file)
{
    VEC(uint32_t) starts = {0};
    VEC_RESERVE(c->arena, starts, file->length / 32 + 1);
    const char *end = file->text + file->length;
    VEC_PUSH(c->arena, starts, 0);
    for (const char *at = file->text; (at = memchr(at, '\n', (size_t)(end - at)));)
        VEC_PUSH(c->arena, starts, (uint32_t)(++at - file->text));
    file->num_lines = starts.len;
    VEC_PUSH(c->arena, starts, file->length + 1);
    file->line_starts = starts.data;
}

static uint32_t line_index(Clc *c, SourceFile *file, uint32_t offset)
{
    if (!file->line_starts)
        find_lines(c, file);
    return LAST_AT_MOST(file->num_lines, file->line_starts[i_], offset);
}

void source_mark_line(Clc *c, Inclusion *inclusion, SourceLoc loc, uint32_t line, const char *name)
{
    uint32_t offset = loc - inclusion->start;
    uint32_t current =
        inclusion->marks.len ? VEC_LAST(inclusion->marks).file_index : inclusion->file->index;
    LineMark mark = {offset, name ? file_index_of(c, name) : current,
                     line - 1 - line_index(c, inclusion->file, offset)};
    VEC_PUSH(c->arena, inclusion->marks, mark);
}

Position source_position(Clc *c, SourceLoc loc)
{
    while (loc & LOC_IN_MACRO)
        loc = source_expansion_at(c, loc)->call;
    Inclusion **all = c->sources->inclusions.data;
    const Inclusion *inclusion = all[LAST_AT_MOST(c->sources->inclusions.len, all[i_]->start, loc)];
    SourceFile *file = inclusion->file;
    uint32_t offset = MIN(loc - inclusion->start, file->length), line = line_index(c, file, offset);
    uint32_t start = file->line_starts[line];
    Position position = {inclusion,          file->index, line + 1,
                         offset - start + 1, start,       file->line_starts[line + 1] - 1};

    const LineMark *marks = inclusion->marks.data;
    if (marks && marks[0].offset <= offset) {
        const LineMark *mark = &marks[LAST_AT_MOST(inclusion->marks.len, marks[i_].offset, offset)];
        position.file_index = mark->file_index;
        position.line += mark->shift;
    }
    return position;
}

SourceLine source_find_line(Clc *c, SourceLoc loc)
{
    if (!loc)
        return 0;
    Sources *sources = c->sources;
    Position position = source_position(c, loc);
    if (loc & LOC_IN_MACRO) {
        const Expansion *expansion = source_expansion_at(c, loc);
        sources->line_start = expansion->start;
        sources->line_end = expansion->start + expansion->macro->length;
    } else {
        sources->line_start = position.inclusion->start + position.line_start;
        sources->line_end = position.inclusion->start + position.line_end;
    }
    return sources->line = source_line(position.file_index, position.line);
}
