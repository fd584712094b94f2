#include "base/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { MOST_SHOWN_COLUMNS = 240 };

Scanner scanner_start(Job *job, const char *file, const void *text, size_t size)
{
    char *copy = arena_strndup(&job->arena, text, size), *end = copy + size;
    if (!memchr(copy, '\n', size))
        for (char *at = copy; (at = strchr(at, '\r'));)
            *at = '\n';
    copy += starts_with(copy, "\xef\xbb\xbf") ? 3 : 0;
    return (Scanner){job, file, copy, copy, copy, end};
}

bool scan_next_line(Scanner *s)
{
    if (scan_peek(s) || s->at < s->line_end)
        scan_fail(s, starts_with(s->at, "//.") ? "no such directive can stand here"
                                               : "expected the end of the line");
    const char *start = s->line_end + (s->line > 0);
    if (start >= s->text_end)
        return false;
    s->at = s->line_start = start;
    s->line_end = memchr(start, '\n', (size_t)(s->text_end - start));
    s->line_end = s->line_end ? s->line_end : s->text_end;
    s->line++;
    return true;
}

void scan_fail(const Scanner *s, const char *format, ...)
{
    Buffer *log = &s->job->log;
    size_t column = (size_t)(s->at - s->line_start);
    buffer_printf(log, "%s:%u:%zu: error: ", s->file, MAX(s->line, 1u), column + 1);
    va_list args;
    va_start(args, format);
    buffer_vprintf(log, format, args);
    va_end(args);
    if (column < MOST_SHOWN_COLUMNS) {
        buffer_putc(log, '\n');
        for (const char *c = s->line_start;
             c < MIN(s->line_end, s->line_start + MOST_SHOWN_COLUMNS); c++)
            buffer_putc(log, iscntrl((uint8_t)*c) ? ' ' : *c);
        buffer_printf(log, "\n%*s^", (int)column, "");
    }
    buffer_putc(log, '\n');
    s->job->num_errors++;
    job_fail(s->job, STATUS_BAD_INPUT);
}

char scan_peek(Scanner *s)
{
    while (s->at < s->line_end) {
        const char *c = s->at;
        if (isspace((uint8_t)*c)) {
            s->at++;
        } else if (c[0] == '/' && c[1] == '/' && !(c[2] == '.' && isalpha((uint8_t)c[3]))) {
            s->at = s->line_end;
        } else if (c[0] == '/' && c[1] == '*') {
            const char *end = memmem(c + 2, (size_t)(s->line_end - c - 2), "*/", 2);
            if (!end)
                scan_fail(s, "a comment must end on its own line");
            s->at = end + 2;
        } else {
            return *c;
        }
    }
    return 0;
}

Scanner scan_place(Scanner *s)
{
    scan_peek(s);
    return *s;
}

bool scan_take(Scanner *s, const char *text)
{
    bool matches = scan_peek(s) == *text && starts_with(s->at, text);
    s->at += matches ? strlen(text) : 0;
    return matches;
}

void scan_expect(Scanner *s, const char *text)
{
    if (!scan_take(s, text))
        scan_fail(s, "expected '%s'", text);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((uint8_t)text[length]) || text[length] == '_')
        length++;
    return length;
}

bool scan_take_word(Scanner *s, const char *text)
{
    return *text && scan_peek(s) == *text && starts_with(s->at, text) &&
           !word_length(s->at + strlen(text)) && scan_take(s, text);
}

static const char *take_text(Scanner *s, size_t length, const char *what)
{
    if (!length && what)
        scan_fail(s, "expected %s", what);
    s->at += length;
    return arena_strndup(&s->job->arena, s->at - length, length);
}

const char *scan_word(Scanner *s, const char *what)
{
    scan_peek(s);
    return take_text(s, word_length(s->at), what);
}

const char *scan_token(Scanner *s, const char *what)
{
    scan_peek(s);
    return take_text(s, strcspn(s->at, " \t\r\n"), what);
}

const char *scan_rest(Scanner *s)
{
    const char *end = s->line_end;
    s->at += s->at < end && *s->at == ' ';
    end -= end > s->at && end[-1] == '\r';
    return take_text(s, strnlen(s->at, (size_t)(end - s->at)), NULL);
}

uint64_t scan_number(Scanner *s, uint64_t most)
{
    if (!isdigit((uint8_t)scan_peek(s)))
        scan_fail(s, "expected a number");
    char *end;
    errno = 0;
    uint64_t number = strtoull(s->at, &end, (s->at[1] | 32) == 'x' ? 16 : 10);
    if (errno || number > most)
        scan_fail(s, "this number can be at most %llu", (unsigned long long)most);
    s->at = end;
    return number;
}

uint64_t scan_integer(Scanner *s, unsigned bits)
{
    return scan_take(s, "-") ? -scan_number(s, UINT64_C(1) << (bits - 1))
                             : scan_number(s, low_mask(bits));
}

int scan_choice(Scanner *s, const void *table, size_t count, size_t entry_size)
{
    for (size_t i = 0; i < count; i++)
        if (scan_take_word(s, (const char *)table + i * entry_size))
            return (int)i;
    return -1;
}

unsigned scan_require_choice(Scanner *s, const void *table, size_t count, size_t entry_size,
                             const char *what)
{
    int index = scan_choice(s, table, count, entry_size), length = (int)word_length(s->at);
    if (index < 0 && length)
        scan_fail(s, "'%.*s' is not %s", MIN(length, MOST_SHOWN_COLUMNS), s->at, what);
    if (index < 0)
        scan_fail(s, "expected %s", what);
    return (unsigned)index;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const ScannedName *)a)->text, ((const ScannedName *)b)->text);
}

void scanned_names_sort(ScannedNames *names)
{
    if (names->len)
        qsort(names->data, names->len, sizeof *names->data, compare_names);
    for (uint32_t i = 1; i < names->len; i++) {
        const ScannedName *a = &names->data[i - 1], *b = a + 1;
        if (!compare_names(a, b))
            scan_fail(a->place.line > b->place.line ? &a->place : &b->place,
                      "'%s' is already defined on line %u", a->text,
                      MIN(a->place.line, b->place.line));
    }
}

uint32_t scanned_names_find(const ScannedNames *names, const ScannedName *use, const char *what)
{
    const ScannedName *found =
        names->len ? bsearch(use, names->data, names->len, sizeof *use, compare_names) : NULL;
    if (!found)
        scan_fail(&use->place, "there is no %s '%s'", what, use->text);
    return found->value;
}
