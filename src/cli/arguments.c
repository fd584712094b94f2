/* Reads a subcommand's arguments by its table of flags, which also gives its help. OpenCL's build
 * options may be among them, and as those are long words after one dash, getopt cannot serve. */
#include <ctype.h>

#include "cli/cli.h"

void usage_error(Cli *cli, const char *format, ...)
{
    Buffer message = {.arena = cli->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    cli->exit_code = EXIT_BAD_USAGE;
    diag_fatal(cli->job, 0, "%s", buffer_text(&message));
}

Words split_words(Arena *arena, const char *text, const char *separators)
{
    Words words = {0};
    char *rest = arena_strdup(arena, text);
    while (rest)
        VEC_PUSH(arena, words, strsep(&rest, separators));
    return words;
}

enum { LONGEST_SUGGESTED = 48 };

/* Insertions, deletions, replacements and swaps of neighbours count as one each. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                bool differs = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]);
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *name)
{
    size_t length = strlen(suggestion->word), name_length = name ? strlen(name) : 0;
    if (!name || MAX(length, name_length) > LONGEST_SUGGESTED)
        return;
    size_t distance = edit_distance(suggestion->word, length, name, name_length);
    bool is_near = distance <= (length + 1) / 3 || (length > 2 && strstr(name, suggestion->word));
    if (is_near && (!suggestion->nearest || distance < suggestion->distance))
        *suggestion = (Suggestion){suggestion->word, name, distance};
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion)
{
    return suggestion->nearest ? arena_printf(arena, "; did you mean '%s'?", suggestion->nearest)
                               : "";
}

/* The value in NAME=VALUE or -nVALUE, "" if the word is just the name, and otherwise NULL. */
static const char *match_flag(const Flag *flag, const char *name, const char *word)
{
    if (!name || !starts_with(word, name))
        return NULL;
    const char *rest = word + strlen(name);
    if (!*rest)
        return rest;
    if (flag->value && *rest == '=' && rest[1])
        return rest + 1;
    return flag->value && strlen(name) == 2 ? rest : NULL;
}

/* Returns how many words it used. */
static unsigned take_flag(Cli *cli, const char *const *words, unsigned count)
{
    Suggestion suggestion = {words[0]};
    for (unsigned i = 0; i < cli->command->num_flags; i++) {
        const Flag *flag = &cli->command->flags[i];
        const char *value = match_flag(flag, flag->name, words[0]);
        value = value ? value : match_flag(flag, flag->long_name, words[0]);
        if (!value) {
            suggestion_consider(&suggestion, strlen(words[0]) > 2 ? flag->name : NULL);
            suggestion_consider(&suggestion, flag->long_name);
            continue;
        }
        bool is_separate = flag->value && !*value;
        if (is_separate && count < 2)
            usage_error(cli, "'%s' needs a value: %s %s", words[0], words[0], flag->value);
        VEC_PUSH(cli->arena, cli->values[i], is_separate ? words[1] : value);
        return 1 + is_separate;
    }
    for (size_t i = 0; cli->command->takes_build_options && options_switch_name(i); i++)
        suggestion_consider(&suggestion, options_switch_name(i));
    usage_error(cli, "unknown option '%s'%s", words[0], suggestion_text(cli->arena, &suggestion));
}

bool cli_parse(Cli *cli, const char *const *words, unsigned count)
{
    const Command *command = cli->command;
    bool flags_ended = false;
    cli->exit_code = EXIT_BAD_USAGE; /* for a failure in options_take */
    for (unsigned i = 0, used; i < count; i += used) {
        const char *word = words[i];
        used = 1;
        if (flags_ended || word[0] != '-' || !word[1]) {
            VEC_PUSH(cli->arena, cli->operands, word);
            flags_ended |= command->operand_ends_flags;
        } else if (!strcmp(word, "--")) {
            flags_ended = true;
        } else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
            cli->exit_code = 0;
            return false;
        } else {
            used = command->takes_build_options
                       ? options_take(cli->job, &cli->options, words + i, count - i)
                       : 0;
            used = used ? used : take_flag(cli, words + i, count - i);
        }
    }
    cli->exit_code = 0;
    return true;
}

static void print_flag(const Flag *flag)
{
    enum { HELP_COLUMN = 28 };
    int width = printf("  %s%s%s %s", flag->name ? flag->name : "",
                       flag->name && flag->long_name ? ", " : "",
                       flag->long_name ? flag->long_name : "", flag->value ? flag->value : "");
    printf("%*s%s\n", MAX(HELP_COLUMN - width, 1), "", flag->help);
}

void cli_print_help(const Command *command)
{
    static const Flag build_options[] = {
        {"-D", NULL, "NAME[=VALUE]", "define a macro; -U NAME undefines one"},
        {"-I", NULL, "FOLDER", "search the folder for included files"},
        {"-w", "-Werror", NULL, "hide warnings, or make them errors"},
        {"-cl-...", NULL, NULL, "OpenCL's build options, such as -cl-fast-relaxed-math"},
    };
    printf("Usage: cruller %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
           command->summary);
    for (unsigned i = 0; i < command->num_flags; i++)
        print_flag(&command->flags[i]);
    for (unsigned i = 0; command->takes_build_options && i < COUNT_OF(build_options); i++)
        print_flag(&build_options[i]);
    print_flag(&(Flag){"-h", "--help", NULL, "show this text"});
    if (command->notes)
        printf("\n%s", command->notes);
}
