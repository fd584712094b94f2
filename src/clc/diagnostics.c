/* Writes errors, warnings and notes to the job's log, in the form that clang gives them. */
#include "clc/source.h"

enum { SHOWN_COLUMNS = 160, SHOWN_MACROS = 6, TAB_STOP = 8 };

static void log_includers(Clc *c, const Inclusion *inclusion)
{
    if (!inclusion->directive)
        return;
    Position at = source_position(c, inclusion->directive);
    log_includers(c, at.inclusion);
    buffer_printf(&c->job->log, "In file included from %s:%u:\n", c->job->files.data[at.file_index],
                  at.line);
}

/* The length of the printable UTF-8 character that starts here, or 0. */
static unsigned printable_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    unsigned length = text[0] < 0xc2 ? 0 : text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    for (unsigned i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return text[0] > 0xf4 ? 0 : length;
}

/* Shows the line, or the part of a long one round the caret. */
static void log_excerpt(Buffer *log, const Position *at)
{
    const unsigned char *text = (const unsigned char *)at->inclusion->file->text;
    uint32_t caret = at->line_start + at->column - 1, start = at->line_start, end = at->line_end;
    if (end > start && text[end - 1] == '\r')
        end--;
    unsigned column = 0, caret_column = 0;
    if (end - start > SHOWN_COLUMNS && caret - start > SHOWN_COLUMNS / 2) {
        start = caret - SHOWN_COLUMNS / 2;
        buffer_puts(log, "...");
        column = 3;
    }
    uint32_t shown_end = MIN(end, start + SHOWN_COLUMNS);
    for (uint32_t i = start; i < shown_end;) {
        unsigned length = printable_length(text + i);
        unsigned width = length ? 1 : text[i] == '\t' ? TAB_STOP - column % TAB_STOP : 4;
        if (length)
            buffer_append(log, text + i, length);
        else if (text[i] == '\t')
            buffer_printf(log, "%*s", (int)width, "");
        else
            buffer_printf(log, "<%02X>", text[i]);
        column += width;
        i += MAX(length, 1);
        if (i <= caret)
            caret_column = column;
    }
    buffer_printf(log, "%s\n%*s^\n", shown_end < end ? "..." : "", (int)caret_column, "");
}

static void log_message(Clc *c, SourceLoc loc, const char *level, const char *message)
{
    Buffer *log = &c->job->log;
    if (!loc) {
        buffer_printf(log, "%s: %s\n", level, message);
        return;
    }
    Position at = source_position(c, loc);
    if (at.inclusion != c->sources->last_reported && strcmp(level, "note")) {
        log_includers(c, at.inclusion);
        c->sources->last_reported = at.inclusion;
    }
    buffer_printf(log, "%s:%u:%u: %s: %s\n", c->job->files.data[at.file_index], at.line, at.column,
                  level, message);
    log_excerpt(log, &at);
}

/* Outermost first; of a long trail, the innermost few. */
static void log_macro_trail(Clc *c, SourceLoc loc, unsigned room)
{
    if (!(loc & LOC_IN_MACRO) || !room)
        return;
    const Expansion *expansion = source_expansion_at(c, loc);
    log_macro_trail(c, expansion->call, room - 1);
    const Macro *macro = expansion->macro;
    SourceLoc spelling = macro->body[loc - expansion->start].loc;
    if (spelling)
        log_message(c, spelling, "note",
                    arena_printf(c->arena, "expanded from macro '%s'", macro->name->name));
}

static void report(Clc *c, SourceLoc loc, const char *level, const char *format, va_list args)
{
    Buffer message = {.arena = c->arena};
    buffer_vprintf(&message, format, args);
    log_message(c, loc, level, buffer_text(&message));
    log_macro_trail(c, loc, SHOWN_MACROS);
}

void clc_verror(Clc *c, SourceLoc loc, const char *format, va_list args)
{
    if ((c->drops_notes = c->is_muted))
        return;
    if (c->job->num_errors >= MAX_ERRORS)
        clc_fatal(c, 0, "too many errors emitted, stopping now");
    c->job->num_errors++;
    report(c, loc, "error", format, args);
}

void clc_error(Clc *c, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    clc_verror(c, loc, format, args);
    va_end(args);
}

void clc_warning(Clc *c, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    c->drops_notes = c->is_muted || c->options->no_warnings || c->num_warnings++ >= MAX_WARNINGS;
    if (!c->drops_notes && c->options->warnings_are_errors)
        clc_verror(c, loc, format, args);
    else if (!c->drops_notes)
        report(c, loc, "warning", format, args);
    va_end(args);
}

void clc_note(Clc *c, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (loc && !c->drops_notes)
        report(c, loc, "note", format, args);
    va_end(args);
}

void clc_fatal(Clc *c, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(c, loc, "fatal error", format, args);
    va_end(args);
    c->job->num_errors++;
    job_fail(c->job, STATUS_BAD_INPUT);
}
