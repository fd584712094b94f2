/* cruller exec: points the system's ICD loader at Cruller alone, and becomes the program. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

enum { FLAG_DEVICE, FLAG_PROFILE, FLAG_CHECK, FLAG_SAME_VALUE };

static const Flag flags[] = {
    [FLAG_DEVICE] = {"-d", "--device", "DEVICE,...", "the devices that the program sees"},
    [FLAG_PROFILE] = {NULL, "--profile", "FILE", "append a JSON line for each simulated launch"},
    [FLAG_CHECK] = CHECK_FLAG,
    [FLAG_SAME_VALUE] = SAME_VALUE_FLAG,
};

/* Relative to the command, so that a build tree or an installation can be moved. */
static const char *find_driver(Cli *cli)
{
    static const char *const folders[] = {CRULLER_INSTALLED_LIBS, CRULLER_BUILT_LIBS};
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path))
        diag_fatal(cli->job, 0, "cannot find this command's own file: %s", strerror(errno));
    const char *home = arena_strndup(cli->arena, path, (size_t)(strrchr(path, '/') - path));
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (realpath(arena_printf(cli->arena, "%s/%s/" CRULLER_ICD_NAME, home, folders[i]), path))
            return arena_strdup(cli->arena, path);
    diag_fatal(cli->job, 0, "cannot find the driver, %s/%s/" CRULLER_ICD_NAME, home, folders[0]);
}

static void exec_program(Cli *cli)
{
    Targets targets = cli_targets(cli, FLAG_DEVICE);
    if (!cli->operands.len)
        usage_error(cli, "no program to run");
    Buffer names = {.arena = cli->arena};
    VEC_EACH (target, targets)
        buffer_printf(&names, "%s%s", names.len ? "," : "", (*target)->name);

    /* ocl-icd takes a library in the first variable, and Khronos's loader in the second. */
    const char *driver = find_driver(cli);
    if (setenv("OCL_ICD_VENDORS", driver, true) || setenv("OCL_ICD_FILENAMES", driver, true) ||
        setenv("CRULLER_REPORT", "1", false) ||
        (names.len && setenv("CRULLER_DEVICES", names.data, true)))
        job_out_of_memory(cli->job);
    cli_set_up_simulators(cli, cli_flag(cli, FLAG_PROFILE));
    if (cli_set_up_checker(cli, FLAG_CHECK, FLAG_SAME_VALUE, FLAG_PROFILE) && cli_supervise(cli))
        return;
    VEC_PUSH(cli->arena, cli->operands, NULL);
    execvp(cli->operands.data[0], (char *const *)cli->operands.data);
    diag_fatal(cli->job, 0, "cannot run '%s': %s", cli->operands.data[0], strerror(errno));
}

const Command exec_command = {
    .name = "exec",
    .summary = "Run an OpenCL application on Cruller's devices",
    .usage = "[-d DEVICE] [--check] -- PROGRAM [ARGUMENT...]",
    .notes = "The program and its children see one platform, Cruller. The reason for a failed\n"
             "launch goes to standard error. The exit status is the program's.\n\n"
             "Example:\n"
             "  cruller exec -d skl -- clinfo\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .operand_ends_flags = true,
    .run = exec_program,
};
