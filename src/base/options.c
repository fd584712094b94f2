/* Reads OpenCL's build options, and writes back those that still matter after preprocessing. */
#include "base/options.h"

#include <ctype.h>
#include <strings.h>

#define FIELD(name) offsetof(BuildOptions, name)
enum { NO_EFFECT = 0 };

/* Options without a value. Those with no effect grant a freedom that we do not use, or ask for
 * what we always give. */
static const struct {
    char name[40];
    uint16_t field;
} switches[] = {
    {"-w", FIELD(no_warnings)},
    {"-Werror", FIELD(warnings_are_errors)},
    {"-cl-opt-disable", FIELD(no_optimise)},
    {"-O0", FIELD(no_optimise)},
    {"-cl-single-precision-constant", FIELD(single_precision_constants)},
    {"-cl-denorms-are-zero", FIELD(denormals_are_zero)},
    {"-cl-fp32-correctly-rounded-divide-sqrt", FIELD(correctly_rounded_divide_sqrt)},
    {"-cl-uniform-work-group-size", FIELD(uniform_groups)},
    {"-cl-mad-enable", FIELD(mad_enable)},
    {"-cl-no-signed-zeros", FIELD(no_signed_zeros)},
    {"-cl-no-signed-zeroes", FIELD(no_signed_zeros)}, /* as the linker's option is spelt */
    {"-cl-finite-math-only", FIELD(finite_math)},
    {"-cl-unsafe-math-optimizations", FIELD(unsafe_math)},
    {"-cl-fast-relaxed-math", FIELD(fast_relaxed_math)},
    {"-create-library", FIELD(create_library)},
    {"-cl-kernel-arg-info", FIELD(kernel_arg_info)},
    {"-enable-link-options", NO_EFFECT},
    {"-cl-strict-aliasing", NO_EFFECT},
    {"-cl-no-subgroup-ifp", NO_EFFECT},
    {"-g", NO_EFFECT},
    {"-O1", NO_EFFECT},
    {"-O2", NO_EFFECT},
    {"-O3", NO_EFFECT},
    {"-Wall", NO_EFFECT},
    {"-Wextra", NO_EFFECT},
};

static const struct {
    char name[6];
    uint16_t version;
} languages[] = {{"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120}, {"CL2.0", 200}, {"CL3.0", 300}};

static const char language_option[] = "-cl-std=";

const char *options_switch_name(size_t index)
{
    return index < COUNT_OF(switches) ? switches[index].name : NULL;
}

static void add_implied(BuildOptions *options)
{
    options->finite_math |= options->fast_relaxed_math;
    options->unsafe_math |= options->fast_relaxed_math;
    options->no_signed_zeros |= options->unsafe_math;
    options->mad_enable |= options->unsafe_math;
}

static bool take_switch(BuildOptions *options, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(word, switches[i].name) != 0)
            continue;
        if (switches[i].field != NO_EFFECT)
            *((bool *)options + switches[i].field) = true;
        add_implied(options);
        return true;
    }
    return starts_with(word, "-Wno-");
}

static unsigned parse_language(Job *job, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (!strcasecmp(name, languages[i].name))
            return languages[i].version;
    diag_fatal(job, 0, "invalid value '%s' in '-cl-std=': use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0",
               name);
}

unsigned options_take(Job *job, BuildOptions *options, const char *const *words, unsigned count)
{
    const char *word = words[0];
    if (word[0] != '-' || !word[1])
        return 0;
    if (starts_with(word, language_option)) {
        options->language = parse_language(job, word + strlen(language_option));
        return 1;
    }
    if (!strchr("DUI", word[1]))
        return take_switch(options, word);

    bool is_joined = word[2];
    if (!is_joined && count < 2)
        diag_fatal(job, 0, "argument to '%s' is missing", word);
    const char *value = is_joined ? word + 2 : words[1];
    if (word[1] == 'I')
        VEC_PUSH(&job->arena, options->include_dirs, value);
    else if (!*value || *value == '=' || *value == '-' || isdigit((unsigned char)*value))
        diag_fatal(job, 0, "'-%c %s' does not start with a macro name", word[1], value);
    else
        VEC_PUSH(&job->arena, options->macros, (MacroOption){value, word[1] == 'U'});
    return is_joined ? 1 : 2;
}

/* The length of the character constant at `text`, or 0. */
static size_t character_constant_length(const char *text)
{
    size_t close = text[0] == '\'' && text[1] ? 2 + (text[1] == '\\' && text[2]) : 0;
    return close && text[close] == '\'' ? close + 1 : 0;
}

/* Copies one word to `out` and returns the text after it. Double quotes group and are dropped, and
 * a backslash protects a double quote or a space; other backslashes belong to the path or the
 * macro. Single quotes group only around a whole word or value, for elsewhere they are C's. */
static const char *split_word(Job *job, const char *text, Buffer *out)
{
    char quote = 0;
    while (*text && (quote || !isspace((unsigned char)*text))) {
        bool starts_value = !out->len || (out->len == 2 && out->data[0] == '-');
        size_t literal = quote || starts_value ? 0 : character_constant_length(text);
        if (literal) {
            buffer_append(out, text, literal);
            text += literal;
        } else if (*text == quote) {
            quote = 0;
            text++;
        } else if (!quote && (*text == '"' || (*text == '\'' && starts_value))) {
            quote = *text++;
        } else {
            text += *text == '\\' && (text[1] == '"' || (text[1] == ' ' && !quote));
            buffer_putc(out, *text++);
        }
    }
    if (quote)
        diag_fatal(job, 0, "the build options lack a closing %c", quote);
    return text;
}

void options_parse(Job *job, BuildOptions *options, const char *text)
{
    VEC(const char *) words = {0};
    while (text && *text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        Buffer word = {.arena = &job->arena};
        text = split_word(job, text, &word);
        VEC_PUSH(&job->arena, words, buffer_text(&word));
    }
    for (unsigned i = 0, used; i < words.len; i += used) {
        used = options_take(job, options, words.data + i, words.len - i);
        if (!used)
            diag_fatal(job, 0, "unknown build option '%s'", words.data[i]);
    }
}

void options_print(const BuildOptions *options, Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (options->language == languages[i].version)
            buffer_printf(out, "%s%s ", language_option, languages[i].name);
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        unsigned field = switches[i].field;
        bool is_alias = i && field == switches[i - 1].field;
        if (field != NO_EFFECT && !is_alias && *((const bool *)options + field))
            buffer_printf(out, "%s ", switches[i].name);
    }
}
