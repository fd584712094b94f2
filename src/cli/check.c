/* --check: turns the checker on, and makes a fault in any process the command's failure. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/check.h"
#include "cli/cli.h"

enum { EXIT_BY_SIGNAL = 128 };

bool cli_set_up_checker(Cli *cli, unsigned check_flag, unsigned same_value_flag,
                        unsigned profile_flag)
{
    const char *mode = cli_flag(cli, same_value_flag) ? CHECK_SAME_VALUE
                       : cli_flag(cli, check_flag)    ? "1"
                                                      : NULL;
    if (mode && cli_flag(cli, profile_flag))
        usage_error(cli,
                    "--check runs no machine code, so there is nothing for --profile to count");
    if (mode && setenv(CHECK_VARIABLE, mode, true))
        job_out_of_memory(cli->job);
    return mode;
}

/* A terminal signals the child itself; what anyone else sends is passed on. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    return WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

bool cli_supervise(Cli *cli)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder == '/' ? folder : P_tmpdir;
    char *path = arena_printf(cli->arena, "%s/cruller-check-XXXXXX", folder);
    int tally = mkstemp(path);
    if (tally < 0 || setenv(CHECK_TALLY_VARIABLE, path, true))
        diag_fatal(cli->job, 0, "cannot make a file in '%s': %s", folder, strerror(errno));

    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = fork();
    int fork_error = errno;
    if (child > 0)
        cli->exit_code = wait_for(child, &signals);
    struct stat file = {0};
    fstat(tally, &file);
    close(tally);
    if (child)
        unlink(path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child < 0)
        diag_fatal(cli->job, 0, "cannot start a process: %s", strerror(fork_error));
    if (child && file.st_size) {
        fprintf(stderr, "cruller: the checker found %jd fault%s\n", (intmax_t)file.st_size,
                file.st_size == 1 ? "" : "s");
        cli->exit_code = cli->exit_code ? cli->exit_code : EXIT_BAD_INPUT;
    }
    return child;
}
