/* What the subcommands share. All of them run under one job: a failure is logged there and unwinds
 * to main, which prints it. */
#pragma once

#include <stdio.h>

#include "compiler/compiler.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, MAX_FLAGS = 24 };

typedef VEC(const char *) Words;

typedef struct Flag {
    const char *name, *long_name; /* either may be NULL */
    const char *value;            /* what help calls its value, if it takes one */
    const char *help;
} Flag;

typedef struct Cli Cli;

typedef struct Command {
    const char *name, *summary, *usage, *notes;
    const Flag *flags;
    unsigned num_flags;
    bool takes_build_options;
    bool operand_ends_flags;
    void (*run)(Cli *cli);
} Command;

struct Cli {
    Job *job;
    Arena *arena;
    const Command *command;
    Words values[MAX_FLAGS]; /* each use of each of the command's flags */
    Words operands;
    BuildOptions options;
    int exit_code; /* a failed job with none exits with EXIT_BAD_INPUT */
};

extern const Command compile_command, disasm_command, asm_command, report_command, run_command,
    exec_command, devices_command, ocloc_command;

/* arguments.c */

/* Returns false if the words ask for help. */
bool cli_parse(Cli *cli, const char *const *words, unsigned count);
void cli_print_help(const Command *command);
_Noreturn void usage_error(Cli *cli, const char *format, ...) PRINTF_LIKE(2);
Words split_words(Arena *arena, const char *text, const char *separators);

/* The flag's last value, "" if it takes none, and NULL if it was not given. */
static inline const char *cli_flag(const Cli *cli, unsigned flag)
{
    return cli->values[flag].len ? VEC_LAST(cli->values[flag]) : NULL;
}

/* The nearest of the names that are shown to it. Start one as `Suggestion s = {wrong_word}`. */
typedef struct Suggestion {
    const char *word, *nearest;
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);
/* "; did you mean 'NAME'?", or "" if no name was near. */
const char *suggestion_text(Arena *arena, const Suggestion *suggestion);

/* devices.c */

typedef VEC(const Target *) Targets;

const Target *cli_target(Cli *cli, const char *name);
/* From every use of a flag that takes a comma list, each device once. */
Targets cli_targets(Cli *cli, unsigned flag);

/* Has the simulators, here or in a child, show progress and append to `profile` if it is given. */
void cli_set_up_simulators(Cli *cli, const char *profile);

/* check.c */

#define CHECK_FLAG                                                           \
    {                                                                        \
        NULL, "--check", NULL, "report bad accesses, races and other faults" \
    }
#define SAME_VALUE_FLAG                                                            \
    {                                                                              \
        NULL, "--check-same-value", NULL, "also report racing stores of one value" \
    }

/* Turns the checker on, for this process and its children, if either of its flags was given. */
bool cli_set_up_checker(Cli *cli, unsigned check_flag, unsigned same_value_flag,
                        unsigned profile_flag);
/* Forks. Returns false in the child, and in the parent true, once the child has ended and the exit
 * code says what the checker found. */
bool cli_supervise(Cli *cli);

/* files.c: the path "-" is a standard stream. */

static inline bool is_standard_stream(const char *path)
{
    return !strcmp(path, "-");
}

Bytes read_file(Job *job, const char *path);
SourceText read_program(Job *job, const char *path);
/* Replaces the file whole, or fails the job and leaves it as it was. */
void write_file(Job *job, const char *path, Bytes contents);
/* Fails the job if write_file surely would. */
void require_writable(Job *job, const char *path);
void make_folders(Job *job, const char *path);
bool is_folder(const char *path);
/* Without folders and extension. */
const char *path_stem(Arena *arena, const char *path);
bool is_same_file(const char *a, const char *b);
/* The flag's value, or the first operand's stem with the extension. Never one of the operands. */
const char *cli_output_path(Cli *cli, unsigned flag, const char *extension);

/* terminal.c */

/* Writes diagnostics to standard error, in colour if it is a terminal that wants it. */
void print_log(const char *log);
/* The job's log, and the reason for a failure that could not be logged; from malloc. A log that
 * says nothing of `file`, if that is given, gains its name. */
char *copy_log(const Job *job, const char *file);
