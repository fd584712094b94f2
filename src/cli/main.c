/* The cruller command: chooses a subcommand, runs it and reports how it ended. */
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/stats.h"

static const Command *const commands[] = {&compile_command, &disasm_command, &asm_command,
                                          &report_command,  &run_command,    &exec_command,
                                          &devices_command, &ocloc_command};

typedef struct Invocation {
    Cli cli;
    const char *const *words; /* the program's name first */
    unsigned count;
} Invocation;

static void print_overview(FILE *out)
{
    fputs("Usage: cruller COMMAND [ARGUMENT...]\n\n"
          "Compile OpenCL programs to machine code, and run them.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help  show this text, or after a command, its own\n"
          "  --version   show the version\n\n"
          "The exit status is 0 for success, 1 for bad input and 2 for bad usage.\n",
          out);
}

static const Command *find_command(Cli *cli, const char *name)
{
    Suggestion suggestion = {name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i]->name))
            return commands[i];
        suggestion_consider(&suggestion, commands[i]->name);
    }
    usage_error(cli, "unknown %s '%s'%s", name[0] == '-' ? "option" : "command", name,
                suggestion_text(cli->arena, &suggestion));
}

static void dispatch(Job *job, void *context)
{
    Invocation *call = context;
    Cli *cli = &call->cli;
    bool is_link = call->count && !strcmp(path_stem(&job->arena, call->words[0]), "ocloc");
    if (!is_link && call->count < 2) {
        print_overview(stderr);
        cli->exit_code = EXIT_BAD_USAGE;
        return;
    }
    const char *name = is_link ? ocloc_command.name : call->words[1];
    unsigned first = is_link ? 1 : 2;
    if (!strcmp(name, "--version")) {
        puts("cruller " CRULLER_VERSION);
    } else if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        if (call->count > first)
            cli_print_help(find_command(cli, call->words[first]));
        else
            print_overview(stdout);
    } else {
        cli->command = find_command(cli, name);
        if (cli_parse(cli, call->words + first, call->count - first))
            cli->command->run(cli);
        else
            cli_print_help(cli->command);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        diag_fatal(job, 0, "cannot write to standard output: %s", strerror(errno));
}

/* Page faults would be a third of a large compile. So freed memory is kept, and all but the start
 * of the heap is in huge pages; a small compile stays in the start, as it takes long to clear one.
 * Returns the block that puts the heap's top just there. */
static void *tune_heap(void)
{
#ifdef M_TOP_PAD
    enum { RESERVED = 128 << 20, HUGE_PAGE = 2 << 20, SMALL_START = 320 << 10 };
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_TOP_PAD, RESERVED);
    char *spacer = malloc(SMALL_START / 2); /* more than the heap has, so it grows */
    mallopt(M_TOP_PAD, HUGE_PAGE);
    if (spacer) {
        size_t gap = HUGE_PAGE - ((uintptr_t)spacer + SMALL_START) % HUGE_PAGE;
        madvise(spacer + gap + SMALL_START, RESERVED, MADV_HUGEPAGE);
        return realloc(spacer, gap);
    }
#endif
    return NULL;
}

/* Otherwise Jansson would leave out what it has no room for, and give the rest as if whole. */
static void *allocate_or_exit(size_t size)
{
    void *block = malloc(size);
    if (!block) {
        print_log(NULL);
        _exit(EXIT_BAD_INPUT);
    }
    return block;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    void *spacer = tune_heap();
    signal(SIGXFSZ, do_nothing); /* the write fails instead; unlike SIG_IGN, exec undoes this */
    json_set_alloc_funcs(allocate_or_exit, free);
    Job job;
    job_init(&job);
    Invocation call = {{&job, &job.arena}, (const char *const *)argv, (unsigned)argc};
    Status status = job_run(&job, dispatch, &call);
    int exit_code = call.cli.exit_code;
    if (status != STATUS_OK || job.log.len) {
        char *log = copy_log(&job, NULL);
        print_log(log);
        free(log);
    }
    if (status != STATUS_OK && exit_code == EXIT_BAD_USAGE) {
        const Command *command = call.cli.command;
        fprintf(stderr, "Try 'cruller %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
    }
    job_free(&job);
    free(spacer);
    return status != STATUS_OK && !exit_code ? EXIT_BAD_INPUT : exit_code;
}
