/* cruller ocloc: the compile command of Intel's ocloc 22.43, with its flags, device lists, file
 * names and archives. */
#include <ar.h>
#include <strings.h>

#include "cli/cli.h"

enum {
    FLAG_FILE,
    FLAG_DEVICE,
    FLAG_OUTPUT,
    FLAG_FOLDER,
    FLAG_OPTIONS,
    FLAG_NO_SUFFIX,
    FLAG_OPTIONS_NAME,
    FLAG_QUIET,
    FLAG_FORMAT,
    FLAG_INTERNAL_OPTIONS,
    FLAG_SPIRV,
    FLAG_64,
    FLAG_NO_IR,
    FLAG_CACHE,
    FLAG_CACHE_FOLDER,
};

static const Flag flags[] = {
    [FLAG_FILE] = {"-file", NULL, "FILE", "the program"},
    [FLAG_DEVICE] = {"-device", NULL, "LIST", "names, versions, PCI ids, families or FIRST:LAST"},
    [FLAG_OUTPUT] = {"-output", NULL, "NAME", "the output's base name"},
    [FLAG_FOLDER] = {"-out_dir", NULL, "FOLDER", "the output's folder"},
    [FLAG_OPTIONS] = {"-options", NULL, "TEXT", "OpenCL's build options"},
    [FLAG_NO_SUFFIX] = {"-output_no_suffix", NULL, NULL, "add nothing to the base name"},
    [FLAG_OPTIONS_NAME] = {"-options_name", NULL, NULL, "end the name with the build options"},
    [FLAG_QUIET] = {"-q", NULL, NULL, "print only diagnostics"},
    [FLAG_FORMAT] = {NULL, "--format", "zebin", "the only format"},
    [FLAG_INTERNAL_OPTIONS] = {"-internal_options", NULL, "''", "must be empty"},
    [FLAG_SPIRV] = {"-spirv_input", NULL, NULL, "no effect: input is judged by its content"},
    [FLAG_64] = {"-64", NULL, NULL, "no effect: pointers have 64 bits"},
    [FLAG_NO_IR] = {"-exclude_ir", NULL, NULL, "no effect: binaries hold no IR"},
    [FLAG_CACHE] = {"-allow_caching", NULL, NULL, "no effect: nothing is cached"},
    [FLAG_CACHE_FOLDER] = {"-cache_dir", NULL, "FOLDER", "likewise"},
};

/* In ocloc's order, which ranges follow. */
typedef struct Product {
    const char *device, *version, *suffix;
    const char *names; /* its families and other names */
} Product;

static const Product products[] = {
    {"bdw", "8.0.0", "Gen8core", "gen8"},
    {"skl", "9.0.9", "Gen9core", "gen9"},
    {"kbl", "9.1.9", "Gen9core", "gen9"},
    {"cfl", "9.2.9", "Gen9core", "gen9"},
    {"apl", "9.3.0", "Gen9lp", "gen9 bxt"},
    {"glk", "9.4.0", "Gen9lp", "gen9"},
    {"whl", "9.5.0", "Gen9core", "gen9"},
    {"aml", "9.6.0", "Gen9core", "gen9"},
    {"cml", "9.7.0", "Gen9core", "gen9"},
    {"icllp", "11.0.0", "Gen11lp", "gen11"},
    {"lkf", "11.1.0", "Gen11lp", "gen11"},
    {"ehl", "11.2.0", "Gen11lp", "gen11 jsl"},
    {"tgllp", "12.0.0", "Gen12LPlp", "gen12lp"},
    {"rkl", "12.1.0", "Gen12LPlp", "gen12lp"},
    {"adl-s", "12.2.0", "Gen12LPlp", "gen12lp"},
    {"adl-p", "12.3.0", "Gen12LPlp", "gen12lp"},
    {"adl-n", "12.4.0", "Gen12LPlp", "gen12lp"},
    {"dg1", "12.10.0", "Gen12LPlp", "gen12lp"},
    {"acm-g10", "12.55.8", "XE_HPG_COREdg2", "xe xe-hpg dg2-g10 ats-m150"},
    {"acm-g11", "12.56.5", "XE_HPG_COREdg2", "xe xe-hpg dg2-g11 ats-m75"},
    {"acm-g12", "12.57.0", "XE_HPG_COREdg2", "xe xe-hpg dg2-g12"},
    {"pvc", "12.60.7", "XE_HPC_COREpvc", "xe xe-hpc"},
    /* As later versions of ocloc name them. */
    {"bmg", "20.1.0", "bmg", "xe2 xe2-hpg"},
    {"lnl", "20.4.4", "lnl", "xe2 xe2-lpg"},
};

typedef VEC(const Product *) Products;

/* The products of a name, which are neighbours. */
typedef struct ProductRange {
    const Product *first, *last;
} ProductRange;

static ProductRange find_products(Cli *cli, const char *name)
{
    ProductRange range = {0};
    for (const Product *each = products; each < products + COUNT_OF(products); each++)
        if (!strcasecmp(name, each->device) || !strcmp(name, each->version) ||
            has_word(each->names, name))
            range = (ProductRange){range.first ? range.first : each, each};
    if (range.first)
        return range;
    const Target *target = cli_target(cli, name);
    for (const Product *each = products; each < products + COUNT_OF(products); each++)
        if (target_find(each->device) == target)
            return (ProductRange){each, each};
    usage_error(cli, "ocloc has no file name for %s; use 'cruller compile'", name);
}

static Products parse_device_list(Cli *cli, const char *list)
{
    Products chosen = {0};
    Words items = split_words(cli->arena, list, ",");
    VEC_EACH (item, items) {
        Words ends = split_words(cli->arena, *item, ":");
        const char *first = ends.data[0], *last = VEC_LAST(ends);
        ProductRange range = {*first ? find_products(cli, first).first : products,
                              *last ? find_products(cli, last).last
                                    : products + COUNT_OF(products) - 1};
        if (ends.len > 2 || (!*first && !*last) || range.first > range.last)
            usage_error(cli, "'%s' is not a device or a range of them", *item);
        for (const Product *each = range.first; each <= range.last; each++)
            VEC_PUSH(cli->arena, chosen, each);
    }
    return chosen;
}

static void add_member(Buffer *archive, const char *name, Bytes contents)
{
    buffer_printf(archive, "%s/%*s%-12d%-6d%-6d%-8o%-10zu" ARFMAG, name, 15 - (int)strlen(name), "",
                  0, 0, 0, 0644, contents.size);
    buffer_append(archive, contents.data, contents.size);
    buffer_align(archive, 2);
}

/* The driver reads a binary in place, so a member of spaces goes before it to align it. */
static void add_binary(Buffer *archive, const Product *product, unsigned index, Bytes binary)
{
    enum { ALIGNMENT = 8 };
    size_t padding = ALIGNMENT - (archive->len + 2 * sizeof(struct ar_hdr)) % ALIGNMENT;
    add_member(archive, arena_printf(archive->arena, "pad_%u", index),
               (Bytes){"        ", padding});
    add_member(archive, arena_printf(archive->arena, "64.%s", product->version), binary);
}

static const char *output_name(Cli *cli, const Product *only)
{
    const char *given = cli_flag(cli, FLAG_OUTPUT), *options = cli_flag(cli, FLAG_OPTIONS);
    Buffer name = {.arena = cli->arena};
    buffer_puts(&name, given ? given : path_stem(cli->arena, cli_flag(cli, FLAG_FILE)));
    if (!only) {
        buffer_puts(&name, given ? "" : ".ar");
        return name.data;
    }
    if (!cli_flag(cli, FLAG_NO_SUFFIX))
        buffer_printf(&name, "_%s.bin", only->suffix);
    for (; cli_flag(cli, FLAG_OPTIONS_NAME) && options && *options; options++)
        buffer_putc(&name, *options == ' ' ? '_' : *options);
    return name.data;
}

static void check_usage(Cli *cli)
{
    if (cli->operands.len > 1 ||
        (cli->operands.len && strcmp(cli->operands.data[0], "compile") != 0))
        usage_error(cli, "cannot honour '%s': only ocloc's compile command is here",
                    VEC_LAST(cli->operands));
    if (!cli_flag(cli, FLAG_FILE) || !cli_flag(cli, FLAG_DEVICE))
        usage_error(cli, "both -file and -device are needed");
    const char *format = cli_flag(cli, FLAG_FORMAT),
               *internal = cli_flag(cli, FLAG_INTERNAL_OPTIONS);
    if (format && strcmp(format, "zebin") != 0)
        usage_error(cli, "cannot honour '--format %s': the only format is zebin", format);
    if (internal && internal[strspn(internal, " ")])
        usage_error(cli, "cannot honour '-internal_options %s'", internal);
}

static void compile_as_ocloc(Cli *cli)
{
    Job *job = cli->job;
    check_usage(cli);
    const char *list = cli_flag(cli, FLAG_DEVICE);
    Products chosen = parse_device_list(cli, list);
    bool is_fat =
        chosen.len > 1 || strchr(list, ':') || strcasestr(list, "gen") || strcasestr(list, "xe");
    options_parse(job, &cli->options, cli_flag(cli, FLAG_OPTIONS));
    CompileRequest request = {NULL, &cli->options, read_program(job, cli_flag(cli, FLAG_FILE))};
    Buffer archive = {.arena = cli->arena};
    buffer_puts(&archive, ARMAG);
    Bytes binary = {0};
    for (unsigned i = 0; i < chosen.len; i++) {
        const Target *target = target_find(chosen.data[i]->device);
        if (target != request.target) {
            request.target = target;
            binary = compiler_build(job, &request);
            cli->options.no_warnings = true; /* once is enough */
        }
        if (is_fat)
            add_binary(&archive, chosen.data[i], i, binary);
    }

    const char *path = output_name(cli, is_fat ? NULL : chosen.data[0]);
    const char *folder = cli_flag(cli, FLAG_FOLDER);
    if (folder && *folder) {
        make_folders(job, folder);
        path = arena_printf(cli->arena, "%s/%s", folder, path);
    }
    write_file(job, path, is_fat ? buffer_bytes(&archive) : binary);
    for (unsigned i = 0; i < chosen.len && !cli_flag(cli, FLAG_QUIET); i++)
        printf("Build succeeded%s%s.\n", is_fat ? " for : " : "",
               is_fat ? chosen.data[i]->device : "");
}

const Command ocloc_command = {
    .name = "ocloc",
    .summary = "Compile with the flags of Intel's ocloc",
    .usage = "[compile] -file FILE -device LIST [OPTION...]",
    .notes =
        "A link to cruller that is named ocloc does the same. Several devices give an archive.\n"
        "No .spv file is written, and any other flag of ocloc is an error.\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .run = compile_as_ocloc,
};
