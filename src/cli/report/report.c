/* cruller report: compiles with notes, and gathers code, source and profiles for one HTML page. */
#include "cli/report/report.h"

#include <sys/stat.h>
#include <unistd.h>

enum { FLAG_DEVICE, FLAG_OUTPUT, FLAG_KERNEL, FLAG_PROFILE };

static const Flag flags[] = {
    [FLAG_DEVICE] = {"-d", "--device", "DEVICE,...", "compile source for these, side by side"},
    [FLAG_OUTPUT] = {"-o", "--output", "FILE", "write there instead of to NAME.html"},
    [FLAG_KERNEL] = {"-k", "--kernel", "NAME", "show only this kernel"},
    [FLAG_PROFILE] = {NULL, "--profile", "FILE", "add the counts of 'run' or 'exec' --profile"},
};

/* A column of the page: one input for one device. */
typedef struct Build {
    const char *file;
    const Target *target;
} Build;

typedef struct Report {
    Cli *cli;
    VEC(SourceText) inputs;
    VEC(Build) builds;
    VEC(Subject) subjects;
    Suggestion kernel;
    bool is_shown[MAX_SOURCE_FILES];
} Report;

/* The notes are in the order of compiling, which is nearly that of the binary. */
static const KernelNotes *find_notes(const CodeNotes *notes, const char *name, uint32_t hint)
{
    for (uint32_t i = 0; i < notes->kernels.len; i++) {
        const KernelNotes *kernel = &notes->kernels.data[(hint + i) % notes->kernels.len];
        if (!strcmp(kernel->name, name))
            return kernel;
    }
    return NULL;
}

static void add_build(Report *r, SourceText input, const Target *target)
{
    Job *job = r->cli->job;
    const CodeNotes *notes = job->notes = NEW(&job->arena, CodeNotes);
    Bytes binary = compiler_build(job, &(CompileRequest){target, &r->cli->options, input});
    const KernelCode *codes = compiler_list(job, binary);
    job->notes = NULL;
    uint32_t count;
    const KernelStats *kernels = compiler_stats(job, binary, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = kernels[i].name;
        if (r->kernel.word && strcmp(name, r->kernel.word) != 0) {
            suggestion_consider(&r->kernel, name);
            continue;
        }
        VEC_PUSH(&job->arena, r->subjects,
                 {name, target, r->builds.len, &kernels[i], codes[i], find_notes(notes, name, i)});
    }
    VEC_PUSH(&job->arena, r->builds, {input.name, target});
}

/* Without -d, source is compiled for the devices of the binaries that it is compared with. */
static void add_builds(Report *r)
{
    Cli *cli = r->cli;
    Targets targets = cli_targets(cli, FLAG_DEVICE);
    bool are_given = targets.len;
    VEC_EACH (input, r->inputs) {
        const Target *own = compiler_binary_target(cli->job, source_bytes(*input));
        VEC_EACH (target, targets)
            own = own == *target ? NULL : own;
        if (own && !are_given)
            VEC_PUSH(cli->arena, targets, own);
    }
    VEC_EACH (input, r->inputs) {
        const Target *own = compiler_binary_target(cli->job, source_bytes(*input));
        if (!own && !targets.len)
            usage_error(cli, "give -d DEVICE; 'cruller devices' lists them");
        for (uint32_t i = 0; i < (own ? 1 : targets.len); i++)
            add_build(r, *input, own ? own : targets.data[i]);
    }
    if (!r->subjects.len && r->kernel.word)
        diag_fatal(cli->job, 0, "there is no kernel '%s'%s", r->kernel.word,
                   suggestion_text(cli->arena, &r->kernel));
    if (!r->subjects.len)
        diag_fatal(cli->job, 0, "'%s' has no kernel", r->inputs.data->name);
}

static void add_profiles(Report *r)
{
    Job *job = r->cli->job;
    VEC_EACH (path, r->cli->values[FLAG_PROFILE])
        if (!profile_apply(job, *path, r->subjects.data, r->subjects.len))
            buffer_printf(&job->log, "warning: '%s' has no launch of the code in this report\n",
                          *path);
    VEC_EACH (subject, r->subjects)
        if (subject->has_stale_launches && !subject->profile.rows)
            buffer_printf(&job->log,
                          "note: '%s' was profiled on %s with other code; give the same source "
                          "and build options\n",
                          subject->name, subject->target->name);
}

/* A label is its text. An instruction is a list, of which page.js names the items. */
static json_t *rows_to_json(Report *r, const Subject *subject)
{
    CodeMarks marks = subject->notes ? subject->notes->marks : (CodeMarks){0};
    CodeMark mark = {0};
    json_t *rows = json_array();
    for (uint32_t i = 0, next = 0; i < subject->code.rows.len; i++) {
        const CodeRow *row = &subject->code.rows.data[i];
        while (next < marks.len && marks.data[next].offset <= row->offset)
            mark = marks.data[next++];
        r->is_shown[source_line_file(mark.line)] |= mark.line != 0;
        RowCounts counts = subject->profile.rows ? subject->profile.rows[i] : (RowCounts){0};
        json_t *text = json_text(row->text);
        json_array_append_new(
            rows, row->is_label ? text
                                : json_pack("[oIIIiIII]", text, (json_int_t)row->offset,
                                            (json_int_t)mark.line, (json_int_t)mark.pressure,
                                            (int)mark.purpose, (json_int_t)counts.executions,
                                            (json_int_t)counts.lanes, (json_int_t)counts.bytes));
    }
    return rows;
}

static json_t *subject_to_json(Report *r, const Subject *subject)
{
    json_t *kernel = stats_to_json(subject->stats);
    json_object_set_new(kernel, "build", json_integer(subject->build));
    json_object_set_new(kernel, "rows", rows_to_json(r, subject));
    const KernelNotes *notes = subject->notes;
    if (notes)
        json_object_set_new(kernel, "notes",
                            json_pack("{sI si ss}", "line", (json_int_t)notes->line, "registers",
                                      (int)notes->num_regs, "reason", notes->width_reason));
    const KernelProfile *profile = &subject->profile;
    if (profile->rows)
        json_object_set_new(kernel, "profile",
                            json_pack("{sI sI sI sI}", "launches", (json_int_t)profile->launches,
                                      "work_items", (json_int_t)profile->work_items, "instructions",
                                      (json_int_t)profile->instructions, "cycles",
                                      (json_int_t)profile->cycles));
    return kernel;
}

/* Empty if the name, which #line or SPIR-V may have made up, is no file's. */
static Bytes find_source(const Report *r, const char *name)
{
    VEC_EACH (input, r->inputs)
        if (!strcmp(input->name, name) && compiler_classify(source_bytes(*input)) == INPUT_SOURCE)
            return source_bytes(*input);
    struct stat status;
    bool is_readable = !is_standard_stream(name) && !stat(name, &status) &&
                       S_ISREG(status.st_mode) && !access(name, R_OK);
    return is_readable ? source_bytes(read_program(r->cli->job, name)) : (Bytes){"", 0};
}

static json_t *file_to_json(const Report *r, const char *name)
{
    Bytes source = find_source(r, name);
    json_t *lines = json_array();
    for (const char *text = source.data, *end = text + source.size, *line_end; text < end;
         text = line_end + 1) {
        line_end = memchr(text, '\n', (size_t)(end - text));
        line_end = line_end ? line_end : end;
        json_array_append_new(
            lines, json_text(arena_strndup(r->cli->arena, text, (size_t)(line_end - text))));
    }
    return json_pack("{so so}", "name", json_text(name), "lines", lines);
}

static json_t *report_to_json(Report *r)
{
    const Job *job = r->cli->job;
    json_t *kernels = json_array(), *builds = json_array(), *files = json_array();
    VEC_EACH (subject, r->subjects)
        json_array_append_new(kernels, subject_to_json(r, subject));
    VEC_EACH (build, r->builds)
        json_array_append_new(builds,
                              json_pack("{so ss ss}", "file", json_text(build->file), "device",
                                        build->target->name, "title", build->target->description));
    for (uint32_t i = 0; i < MIN(job->files.len, MAX_SOURCE_FILES); i++)
        json_array_append_new(files,
                              r->is_shown[i] ? file_to_json(r, job->files.data[i]) : json_null());
    return json_pack("{si so so so}", "line_bits", SOURCE_LINE_BITS, "files", files, "builds",
                     builds, "kernels", kernels);
}

static void write_report(Cli *cli)
{
    if (!cli->operands.len)
        usage_error(cli, "no input file");
    Report *r = NEW(cli->arena, Report);
    r->cli = cli;
    r->kernel.word = cli_flag(cli, FLAG_KERNEL);
    VEC_EACH (path, cli->operands)
        VEC_PUSH(cli->arena, r->inputs, read_program(cli->job, *path));
    add_builds(r);
    add_profiles(r);
    json_t *data = report_to_json(r);
    Buffer page = {.arena = cli->arena};
    page_write(cli->job, data, &page);
    json_decref(data);
    write_file(cli->job, cli_output_path(cli, FLAG_OUTPUT, ".html"), buffer_bytes(&page));
}

const Command report_command = {
    .name = "report",
    .summary = "Show source beside machine code, as an HTML page",
    .usage = "FILE... [-d DEVICE,...] [--profile FILE] [-o FILE] [OPTION...]",
    .notes =
        "Each source gets a column for each device, and each binary a column of its own.\n\n"
        "Example:\n"
        "  cruller run blur.cl -d skl source=in.png radius=3 -o result=out.png --profile p.json\n"
        "  cruller report blur.cl -d skl --profile p.json\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .takes_build_options = true,
    .run = write_report,
};
