/* cruller devices, and the reading of device names for every subcommand. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/stats.h"

enum { FLAG_JSON };

static const Flag flags[] = {[FLAG_JSON] = {NULL, "--json", NULL, "print them as JSON"}};

static void consider_target(Cli *cli, Suggestion *suggestion, const Target *target)
{
    const char *word = suggestion->word;
    suggestion_consider(suggestion, target->name);
    Words aliases = split_words(cli->arena, target->aliases ?: "", " ");
    VEC_EACH (alias, aliases)
        suggestion_consider(suggestion, *alias);
    suggestion_consider(suggestion, target->description);
    if (suggestion->nearest == target->description)
        suggestion->nearest = target->name;
    else if (*word && !suggestion->nearest && strcasestr(target->description, word))
        *suggestion = (Suggestion){word, target->name, 0};
}

const Target *cli_target(Cli *cli, const char *name)
{
    const Target *target = target_find(name);
    if (target)
        return target;
    size_t count;
    const Target *targets = target_list(&count);
    Suggestion suggestion = {name};
    Buffer names = {.arena = cli->arena};
    for (size_t i = 0; i < count; i++) {
        consider_target(cli, &suggestion, &targets[i]);
        buffer_printf(&names, " %s", targets[i].name);
    }
    usage_error(cli, "unknown device '%s'%s\n  The devices are:%s", name,
                suggestion_text(cli->arena, &suggestion), buffer_text(&names));
}

Targets cli_targets(Cli *cli, unsigned flag)
{
    Targets targets = {0};
    VEC_EACH (list, cli->values[flag]) {
        Words names = split_words(cli->arena, *list, ",");
        VEC_EACH (name, names) {
            const Target *target = cli_target(cli, *name);
            bool is_new = true;
            VEC_EACH (earlier, targets)
                is_new &= *earlier != target;
            if (is_new)
                VEC_PUSH(cli->arena, targets, target);
        }
    }
    return targets;
}

void cli_set_up_simulators(Cli *cli, const char *profile)
{
    const char *terminal = getenv("TERM");
    if (!(terminal && !strcmp(terminal, "dumb")) && setenv("CRULLER_PROGRESS", "1", false))
        job_out_of_memory(cli->job);
    if (!profile)
        return;
    /* Made now, so that a bad path is told at once and a child may change its folder. */
    char path[PATH_MAX];
    FILE *file = fopen(profile, "a");
    if (!file || fclose(file) || !realpath(profile, path))
        diag_fatal(cli->job, 0, "cannot write '%s': %s", profile, strerror(errno));
    if (setenv("CRULLER_PROFILE", path, true))
        job_out_of_memory(cli->job);
}

static json_t *target_json(Arena *arena, const Target *target)
{
    json_t *extensions = json_array();
    Words names = split_words(arena, target->desc->extensions, " ");
    VEC_EACH (name, names)
        if (**name)
            json_array_append_new(extensions, json_string(*name));
    return json_pack("{ss ss sb si si so}", "name", target->name, "description",
                     target->description, "simulated", target->is_simulated, "max_group_size",
                     target->max_group_size, "local_memory_bytes", target->local_memory_bytes,
                     "extensions", extensions);
}

static void list_devices(Cli *cli)
{
    if (cli->operands.len)
        usage_error(cli, "unexpected argument '%s'", cli->operands.data[0]);
    size_t count;
    const Target *targets = target_list(&count);
    json_t *list = cli_flag(cli, FLAG_JSON) ? json_array() : NULL;
    for (const Target *target = targets; target < targets + count; target++) {
        if (list)
            json_array_append_new(list, target_json(cli->arena, target));
        else
            printf("%-10s%-32s%s\n", target->name, target->description,
                   target->is_simulated ? "simulated" : "native");
    }
    if (list)
        print_json(list, stdout);
}

const Command devices_command = {
    .name = "devices",
    .summary = "List the devices",
    .usage = "[--json]",
    .notes = "An Intel device may also be given by ocloc's name for it, or by a PCI id (0x1912).\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .run = list_devices,
};
