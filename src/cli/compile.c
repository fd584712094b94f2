/* cruller compile. Each pair of a file and a device is a task with a job of its own. Tasks run on
 * all cores and write their own files; what they have to say is printed afterwards, in order. */
#include <stdlib.h>
#include <unistd.h>

#include "base/pool.h"
#include "cli/stats.h"

enum {
    FLAG_DEVICE,
    FLAG_OUTPUT,
    FLAG_LIST,
    FLAG_PREPROCESS,
    FLAG_OBJECT,
    FLAG_LINK,
    FLAG_STATS,
    FLAG_JSON,
    FLAG_DEPFILE,
    FLAG_DEPFILE_NAME,
    FLAG_DEPFILE_TARGET,
    FLAG_DEPFILE_PHONY,
};

static const Flag flags[] = {
    [FLAG_DEVICE] = {"-d", "--device", "DEVICE,...", "compile for these; see 'cruller devices'"},
    [FLAG_OUTPUT] = {"-o", "--output", "OUT", "the output file, or a folder for the outputs"},
    [FLAG_LIST] = {"-S", NULL, NULL, "give assembly"},
    [FLAG_PREPROCESS] = {"-E", NULL, NULL, "give preprocessed source"},
    [FLAG_OBJECT] = {"-c", NULL, NULL, "give an object, to be linked later"},
    [FLAG_LINK] = {NULL, "--link", NULL, "link all the files into one program"},
    [FLAG_STATS] = {NULL, "--stats", NULL, "print the figures of each kernel"},
    [FLAG_JSON] = {NULL, "--json", NULL, "print outcomes, diagnostics and figures as JSON"},
    [FLAG_DEPFILE] = {"-MD", "-MMD", NULL,
                      "write a Make rule of the files read, beside the output"},
    [FLAG_DEPFILE_NAME] = {"-MF", NULL, "FILE", "write that rule to FILE"},
    [FLAG_DEPFILE_TARGET] = {"-MT", NULL, "TARGET", "name this target in it"},
    [FLAG_DEPFILE_PHONY] = {"-MP", NULL, NULL, "add an empty rule for each header"},
};

typedef struct Task {
    const Cli *cli;
    const SourceText *inputs; /* one, unless linking; the text is NULL until it is read */
    uint32_t num_inputs;
    const Target *target; /* NULL if a binary is to say */
    const char *output;
    Status status;
    /* From malloc, as they outlive the job. */
    char *log, *table, *printed;
    size_t printed_size;
    json_t *kernels;
    bool lacks_device;
} Task;

typedef VEC(Task) Tasks;

static void *keep(Job *job, Bytes bytes)
{
    char *copy = calloc(bytes.size + 1, 1);
    if (!copy)
        job_out_of_memory(job);
    return memcpy(copy, bytes.data, bytes.size);
}

static void put_make_word(Buffer *rule, const char *path)
{
    for (; *path; path++) {
        if (strchr(" \t#$:", *path))
            buffer_putc(rule, *path == '$' ? '$' : '\\');
        buffer_putc(rule, *path);
    }
}

static void write_depfile(Job *job, const Task *task)
{
    const char *name = cli_flag(task->cli, FLAG_DEPFILE_NAME);
    const char *target = cli_flag(task->cli, FLAG_DEPFILE_TARGET);
    Buffer rule = {.arena = &job->arena}, headers = rule;
    if (target)
        buffer_puts(&rule, target);
    else
        put_make_word(&rule, task->output);
    buffer_putc(&rule, ':');
    Words paths = {0};
    for (uint32_t i = 0; i < task->num_inputs; i++)
        VEC_PUSH(&job->arena, paths, task->inputs[i].name);
    VEC_EACH (path, job->files)
        VEC_PUSH(&job->arena, paths, *path);
    VEC_EACH (path, paths) {
        const char **first = paths.data;
        while (strcmp(*first, *path) != 0)
            first++;
        if (first != path || access(*path, F_OK) != 0) /* #line may name anything */
            continue;
        buffer_puts(&rule, " \\\n  ");
        put_make_word(&rule, *path);
        if (cli_flag(task->cli, FLAG_DEPFILE_PHONY) && path >= paths.data + task->num_inputs) {
            put_make_word(&headers, *path);
            buffer_puts(&headers, ":\n");
        }
    }
    buffer_printf(&rule, "\n%s", buffer_text(&headers));
    if (!name)
        name = arena_printf(&job->arena, "%.*s%s.d", (int)(basename(task->output) - task->output),
                            task->output, path_stem(&job->arena, task->output));
    write_file(job, name, buffer_bytes(&rule));
}

static CompileRequest read_request(Job *job, Task *task, SourceText input)
{
    if (!input.text)
        input = read_program(job, input.name);
    if (!task->target)
        task->target = compiler_binary_target(job, source_bytes(input));
    if (!task->target && cli_flag(task->cli, FLAG_PREPROCESS))
        task->target = target_default();
    task->lacks_device = !task->target;
    if (task->lacks_device)
        diag_fatal(job, 0, "no device for '%s': give -d DEVICE, from those of 'cruller devices'",
                   input.name);
    return (CompileRequest){task->target, &task->cli->options, input};
}

static Bytes produce(Job *job, Task *task)
{
    const Cli *cli = task->cli;
    if (cli_flag(cli, FLAG_LINK)) {
        Bytes *objects = NEW_ARRAY(&job->arena, Bytes, task->num_inputs);
        for (uint32_t i = 0; i < task->num_inputs; i++) {
            CompileRequest request = read_request(job, task, task->inputs[i]);
            objects[i] = compiler_compile_object(job, &request);
        }
        return compiler_link(job, task->target, &cli->options, objects, task->num_inputs);
    }
    CompileRequest request = read_request(job, task, task->inputs[0]);
    if (cli_flag(cli, FLAG_PREPROCESS))
        return compiler_preprocess(job, &request);
    if (cli_flag(cli, FLAG_OBJECT))
        return compiler_compile_object(job, &request);
    bool is_built = compiler_classify(source_bytes(request.input)) == INPUT_EXECUTABLE;
    if (is_built && !cli_flag(cli, FLAG_OUTPUT) && !cli_flag(cli, FLAG_LIST))
        task->output = NULL; /* a copy that nobody asked for */
    return compiler_build(job, &request);
}

static void perform(Job *job, void *context)
{
    Task *task = context;
    const Cli *cli = task->cli;
    Bytes result = produce(job, task);
    Buffer text = {.arena = &job->arena};
    if (compiler_classify(result) == INPUT_EXECUTABLE && cli_flag(cli, FLAG_JSON)) {
        uint32_t count;
        const KernelStats *kernels = compiler_stats(job, result, &count);
        task->kernels = json_array();
        for (uint32_t i = 0; i < count; i++)
            json_array_append_new(task->kernels, stats_to_json(&kernels[i]));
    } else if (cli_flag(cli, FLAG_STATS) && !cli_flag(cli, FLAG_JSON)) {
        buffer_printf(&text, "%s for %s:\n", task->inputs[0].name, task->target->name);
        stats_print(job, result, &text);
        task->table = keep(job, buffer_bytes(&text));
    }
    if (cli_flag(cli, FLAG_LIST)) {
        text.len = 0;
        compiler_disassemble(job, result, NULL, &text);
        result = buffer_bytes(&text);
    }
    if (!task->output)
        return;
    for (uint32_t i = 0; i < task->num_inputs; i++)
        if (is_same_file(task->output, task->inputs[i].name))
            diag_fatal(job, 0, "the output '%s' would replace the input", task->output);
    if (cli_flag(cli, FLAG_DEPFILE) || cli_flag(cli, FLAG_DEPFILE_NAME))
        write_depfile(job, task);
    if (is_standard_stream(task->output)) {
        task->printed = keep(job, result);
        task->printed_size = result.size;
    } else {
        write_file(job, task->output, result);
    }
}

static void perform_tasks(void *context, size_t begin, size_t end, unsigned worker)
{
    (void)worker;
    for (Task *task = (Task *)context + begin; task < (Task *)context + end; task++) {
        Job job;
        job_init(&job);
        task->status = job_run(&job, perform, task);
        task->log = copy_log(&job, task->num_inputs == 1 ? task->inputs->name : NULL);
        job_free(&job);
    }
}

static bool gives_text(const Cli *cli)
{
    return cli_flag(cli, FLAG_LIST) || cli_flag(cli, FLAG_PREPROCESS);
}

static void refuse_together(Cli *cli, unsigned first, unsigned second)
{
    const Flag *a = &flags[first], *b = &flags[second];
    if (cli_flag(cli, first) && cli_flag(cli, second))
        usage_error(cli, "%s and %s do not go together", a->name ? a->name : a->long_name,
                    b->name ? b->name : b->long_name);
}

static void check_usage(Cli *cli)
{
    if (!cli->operands.len)
        usage_error(cli, "no input file");
    refuse_together(cli, FLAG_PREPROCESS, FLAG_OBJECT);
    static const unsigned need_code[] = {FLAG_LIST, FLAG_LINK, FLAG_STATS};
    for (size_t i = 0; i < COUNT_OF(need_code); i++) {
        refuse_together(cli, FLAG_PREPROCESS, need_code[i]);
        refuse_together(cli, FLAG_OBJECT, need_code[i]);
    }
    if (cli->options.create_library && !cli_flag(cli, FLAG_LINK))
        usage_error(cli, "-create-library needs --link");
    if (cli->options.create_library && (cli_flag(cli, FLAG_LIST) || cli_flag(cli, FLAG_STATS)))
        usage_error(cli, "a library has no machine code for -S or --stats");
    const char *output = cli_flag(cli, FLAG_OUTPUT);
    if (output && !*output)
        usage_error(cli, "the name after -o is empty");
    bool is_printed = output ? is_standard_stream(output) : gives_text(cli);
    if (is_printed && !gives_text(cli) && isatty(STDOUT_FILENO))
        usage_error(cli, "not writing a binary to a terminal; -S gives assembly");
    if (is_printed && cli_flag(cli, FLAG_DEPFILE) && !cli_flag(cli, FLAG_DEPFILE_NAME))
        usage_error(cli, "-MD needs an output file or -MF");
}

static Tasks plan_tasks(Cli *cli, Targets targets)
{
    SourceText *inputs = NEW_ARRAY(cli->arena, SourceText, cli->operands.len);
    for (uint32_t i = 0; i < cli->operands.len; i++) {
        const char *path = cli->operands.data[i];
        inputs[i] = is_standard_stream(path) ? read_program(cli->job, path) : (SourceText){path};
    }
    uint32_t inputs_per_task = cli_flag(cli, FLAG_LINK) ? cli->operands.len : 1;
    Tasks tasks = {0};
    for (uint32_t i = 0; i < cli->operands.len; i += inputs_per_task)
        for (uint32_t t = 0; t < MAX(targets.len, 1); t++)
            VEC_PUSH(
                cli->arena, tasks,
                (Task){cli, &inputs[i], inputs_per_task, targets.len ? targets.data[t] : NULL});
    return tasks;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void name_outputs(Cli *cli, Tasks tasks, bool names_devices)
{
    const char *output = cli_flag(cli, FLAG_OUTPUT);
    if (!output && gives_text(cli))
        output = "-";
    bool is_printed = output && is_standard_stream(output);
    if (tasks.len > 1 && (cli_flag(cli, FLAG_DEPFILE_NAME) || (is_printed && !gives_text(cli))))
        usage_error(cli, "'%s' takes one file and one device", is_printed ? "-o -" : "-MF");
    if (is_printed || (output && tasks.len == 1 && *basename(output) && !is_folder(output))) {
        VEC_EACH (task, tasks)
            task->output = output;
        return;
    }
    if (output && *basename(output) && !is_folder(output))
        usage_error(cli, "there are %u outputs, so -o needs a folder; '%s/' would make one",
                    tasks.len, output);
    const char *extension = cli_flag(cli, FLAG_LIST)         ? "s"
                            : cli_flag(cli, FLAG_PREPROCESS) ? "i"
                            : cli_flag(cli, FLAG_OBJECT)     ? "o"
                                                             : "bin";
    Words names = {0};
    VEC_EACH (task, tasks) {
        const char *stem = task->inputs->text ? "stdin" : path_stem(cli->arena, task->inputs->name);
        task->output = arena_printf(cli->arena, "%s%s%s.%s%s%s", output ? output : "",
                                    output && *basename(output) ? "/" : "", stem,
                                    names_devices ? task->target->name : "",
                                    names_devices ? "." : "", extension);
        VEC_PUSH(cli->arena, names, task->output);
    }
    qsort(names.data, names.len, sizeof *names.data, compare_paths);
    for (uint32_t i = 1; i < names.len; i++)
        if (!strcmp(names.data[i - 1], names.data[i]))
            usage_error(cli, "two inputs would both be written to '%s'", names.data[i]);
    if (output)
        make_folders(cli->job, output);
}

static json_t *outcome_json(const Task *task)
{
    bool is_ok = task->status == STATUS_OK;
    return json_pack("{so ss? sb so so so}", "file", json_text(task->inputs->name), "device",
                     task->target ? task->target->name : NULL, "ok", is_ok, "output",
                     json_text(is_ok ? task->output : NULL), "log", json_text(task->log), "kernels",
                     task->kernels ? task->kernels : json_array());
}

static void report(Cli *cli, Tasks tasks)
{
    const char *first_output = tasks.data[0].output;
    FILE *figures = first_output && is_standard_stream(first_output) ? stderr : stdout;
    json_t *outcomes = cli_flag(cli, FLAG_JSON) ? json_array() : NULL;
    const char *last_log = "";
    VEC_EACH (task, tasks) {
        bool is_repeat = task->log && last_log && !strcmp(task->log, last_log);
        if (!is_repeat && !(outcomes && figures == stderr))
            print_log(task->log);
        last_log = task->log;
        if (task->printed)
            write_file(cli->job, "-", (Bytes){task->printed, task->printed_size});
        if (task->table) {
            fflush(stdout);
            fputs(task->table, figures);
        }
        if (outcomes)
            json_array_append_new(outcomes, outcome_json(task));
        if (task->status != STATUS_OK && cli->exit_code != EXIT_BAD_USAGE)
            cli->exit_code = task->lacks_device ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
    }
    if (outcomes)
        print_json(outcomes, figures);
    VEC_EACH (task, tasks) {
        free(task->log);
        free(task->table);
        free(task->printed);
    }
}

static void compile(Cli *cli)
{
    check_usage(cli);
    Targets targets = cli_targets(cli, FLAG_DEVICE);
    Tasks tasks = plan_tasks(cli, targets);
    name_outputs(cli, tasks, targets.len > 1);
    pool_run(perform_tasks, tasks.data, tasks.len, 1);
    report(cli, tasks);
}

const Command compile_command = {
    .name = "compile",
    .summary = "Compile programs to machine code",
    .usage = "FILE... -d DEVICE [-o OUT] [-S | -E | -c] [OPTION...]",
    .notes = "A file may hold source, an object or a binary, and '-' is a standard stream.\n"
             "Without -o, NAME.cl gives NAME.bin, or NAME.DEVICE.bin for several devices, and\n"
             "-S and -E print their text.\n\n"
             "Examples:\n"
             "  cruller compile blur.cl -d skl -DRADIUS=3 --stats\n"
             "  cruller compile kernels/*.cl -d skl,kbl -o out/ -MD\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .takes_build_options = true,
    .run = compile,
};
