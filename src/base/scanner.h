/* Reads assembly a line at a time. A copy of a scanner remembers a place, for a later error.
 *
 * Comments are C's, but end with their line. One that starts "//." and a letter is a directive,
 * so that other assemblers pass over what only Cruller needs. */
#pragma once

#include "base/job.h"

typedef struct Scanner {
    Job *job;
    const char *file;
    const char *at, *line_start, *line_end, *text_end;
    uint32_t line;
} Scanner;

/* Works on a copy of the text, and starts before its first line. */
Scanner scanner_start(Job *job, const char *file, const void *text, size_t size);
/* Fails unless the present line is used up. Returns false after the last. */
bool scan_next_line(Scanner *s);

/* Logs "FILE:LINE:COLUMN: error: MESSAGE", with the line and a caret, and fails the job. */
_Noreturn void scan_fail(const Scanner *s, const char *format, ...) PRINTF_LIKE(2);

/* The rest first pass over spaces and comments. A word is letters, digits and underscores. */

/* The next character; 0 at the end of the line, and '/' at a directive. */
char scan_peek(Scanner *s);
Scanner scan_place(Scanner *s);
bool scan_take(Scanner *s, const char *text);
void scan_expect(Scanner *s, const char *text);
/* Takes the text unless more of a word follows it. */
bool scan_take_word(Scanner *s, const char *text);
/* These fail, saying that they expected `what`, if there is none. A token ends at a space. */
const char *scan_word(Scanner *s, const char *what);
const char *scan_token(Scanner *s, const char *what);
/* Takes the rest of the line, comments and all. */
const char *scan_rest(Scanner *s);
/* In decimal, or in hexadecimal after "0x". */
uint64_t scan_number(Scanner *s, uint64_t most);
/* The same with a sign, as two's complement. It must fit so many bits, signed or not. */
uint64_t scan_integer(Scanner *s, unsigned bits);

/* Takes a word that an entry of the table starts with, and returns its index; or -1. */
int scan_choice(Scanner *s, const void *table, size_t count, size_t entry_size);
unsigned scan_require_choice(Scanner *s, const void *table, size_t count, size_t entry_size,
                             const char *what);
#define SCAN_CHOICE(s, table) scan_choice(s, table, COUNT_OF(table), sizeof *(table))
#define SCAN_REQUIRE_CHOICE(s, table, what) \
    scan_require_choice(s, table, COUNT_OF(table), sizeof *(table), what)

/* A definition or a use of a label or a symbol. */
typedef struct ScannedName {
    const char *text;
    uint32_t value;
    Scanner place;
} ScannedName;

typedef VEC(ScannedName) ScannedNames;

/* Call once all are defined. Fails at a second definition. */
void scanned_names_sort(ScannedNames *names);
/* The value of the definition. Fails at the use if there is none. */
uint32_t scanned_names_find(const ScannedNames *names, const ScannedName *use, const char *what);
