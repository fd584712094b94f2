/* Shows a job's log to a person. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

#define BOLD "\033[1m"
#define GREEN "\033[1;32m"
#define PLAIN "\033[0m"

static const struct {
    const char *label, *colour;
} severities[] = {{"internal error: ", "\033[1;31m"},
                  {"fatal error: ", "\033[1;31m"},
                  {"error: ", "\033[1;31m"},
                  {"warning: ", "\033[1;35m"},
                  {"note: ", "\033[1;36m"}};

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb")) &&
           isatty(STDERR_FILENO);
}

static void print_line(FILE *out, const char *line, int length, bool colour)
{
    for (size_t i = 0; i < COUNT_OF(severities); i++) {
        int width = (int)strlen(severities[i].label);
        const char *label = memmem(line, length, severities[i].label, width);
        int place = label ? (int)(label - line) : 0;
        if (!label || (place && (place < 2 || !starts_with(label - 2, ": "))))
            continue;
        fprintf(out, "%s%.*s%s%s%s%.*s%s\n", colour ? BOLD : "", place ? place : 9,
                place ? line : "cruller: ", colour ? severities[i].colour : "", severities[i].label,
                colour ? PLAIN BOLD : "", length - place - width, label + width,
                colour ? PLAIN : "");
        return;
    }
    bool is_caret = colour && memchr(line, '^', length) && (int)strspn(line, " \t|~^") >= length;
    fprintf(out, is_caret ? GREEN "%.*s" PLAIN "\n" : "%.*s\n", length, line);
}

void print_log(const char *log)
{
    if (!log)
        log = "error: out of memory";
    bool colour = *log && wants_colour();
    while (*log) {
        size_t length = strcspn(log, "\n");
        print_line(stderr, log, (int)length, colour);
        log += length + (log[length] == '\n');
    }
}

char *copy_log(const Job *job, const char *file)
{
    const char *text = buffer_text(&job->log);
    const char *ending = job->status == STATUS_NO_MEMORY ? "error: out of memory\n" : "";
    bool adds_name = file && job->status != STATUS_OK && !strstr(text, file);
    char *log;
    return asprintf(&log, "%s%s%s%s", adds_name ? file : "", adds_name ? ": " : "", text, ending) <
                   0
               ? NULL
               : log;
}
