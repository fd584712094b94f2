/* cruller run: builds a program, launches one kernel once, and saves or prints what it made. */
#include <signal.h>
#include <unistd.h>

#include "base/printf_buffer.h"
#include "check/check.h"
#include "cli/kernel_args.h"

enum {
    FLAG_DEVICE,
    FLAG_KERNEL,
    FLAG_GLOBAL,
    FLAG_LOCAL,
    FLAG_OFFSET,
    FLAG_OUT,
    FLAG_PRINT,
    FLAG_PROFILE,
    FLAG_CHECK,
    FLAG_SAME_VALUE
};

static const Flag flags[] = {
    [FLAG_DEVICE] = {"-d", "--device", "DEVICE", "run on this; see 'cruller devices'"},
    [FLAG_KERNEL] = {"-k", "--kernel", "NAME", "the kernel, if the program has several"},
    [FLAG_GLOBAL] = {NULL, "--global", "SIZE", "work-items; by default the first file's size"},
    [FLAG_LOCAL] = {NULL, "--local", "SIZE", "work-items in a group; by default a good size"},
    [FLAG_OFFSET] = {NULL, "--offset", "SIZE", "the global id of the first work-item"},
    [FLAG_OUT] = {"-o", "--out", "NAME=FILE", "save an array as .npy, .png, .txt, .csv or raw"},
    [FLAG_PRINT] = {"-p", "--print", "NAME", "print a buffer or image"},
    [FLAG_PROFILE] = {NULL, "--profile", "FILE", "append the simulator's counts, as a JSON line"},
    [FLAG_CHECK] = CHECK_FLAG,
    [FLAG_SAME_VALUE] = SAME_VALUE_FLAG,
};

typedef struct Output {
    uint32_t arg;
    const char *path; /* NULL to print it */
} Output;

typedef VEC(Output) Outputs;

typedef struct Run {
    Cli *cli;
    Executable *executable;
    Shape global, local, offset;
} Run;

static Shape size_flag(Cli *cli, unsigned flag)
{
    const char *text = cli_flag(cli, flag);
    Shape shape = shape_parse(text ? text : "");
    size_t count = flag == FLAG_OFFSET ? 1 : shape_count(shape);
    if (text && (!shape.dimensions || shape.dimensions > 3 || !count || count == SIZE_MAX))
        usage_error(cli, "%s %s: expected one to three sizes, as in 1024 or 640x480",
                    flags[flag].long_name, text);
    return shape;
}

static uint32_t choose_kernel(Cli *cli, const Executable *executable)
{
    const char *name = cli_flag(cli, FLAG_KERNEL);
    if (!executable->num_kernels)
        diag_fatal(cli->job, 0, "'%s' has no kernel", cli->operands.data[0]);
    Suggestion suggestion = {name ? name : ""};
    Buffer list = {.arena = cli->arena};
    for (uint32_t i = 0; i < executable->num_kernels; i++) {
        const KernelInfo *kernel = &executable->kernels[i];
        if (name ? !strcmp(name, kernel->name) : executable->num_kernels == 1)
            return i;
        suggestion_consider(&suggestion, kernel->name);
        buffer_printf(&list, "\n%s", kernel_signature(cli->arena, kernel));
    }
    if (!name)
        usage_error(cli, "choose a kernel with -k NAME:%s", list.data);
    usage_error(cli, "there is no kernel '%s'%s%s", name, suggestion_text(cli->arena, &suggestion),
                list.data);
}

/* Takes NAME=VALUE apart, and returns the argument's index. */
static uint32_t split_assignment(const KernelArgs *args, const char *word, const char **value)
{
    const char *equals = strchr(word, '=');
    if (!equals || !equals[1])
        usage_error(args->cli, "expected NAME=VALUE, not '%s'\n%s", word,
                    kernel_signature(args->cli->arena, args->kernel));
    *value = equals + 1;
    return kernel_args_find(args, arena_strndup(args->cli->arena, word, (size_t)(equals - word)));
}

static Outputs read_assignments(Cli *cli, KernelArgs *args)
{
    const char *value;
    for (uint32_t i = 1; i < cli->operands.len; i++) {
        uint32_t arg = split_assignment(args, cli->operands.data[i], &value);
        if (args->texts[arg])
            usage_error(cli, "'%s' gives an argument a second value", cli->operands.data[i]);
        args->texts[arg] = value;
    }
    Outputs outputs = {0};
    VEC_EACH (word, cli->values[FLAG_OUT]) {
        uint32_t arg = split_assignment(args, *word, &value);
        VEC_PUSH(cli->arena, outputs, (Output){arg, value});
    }
    VEC_EACH (name, cli->values[FLAG_PRINT])
        VEC_PUSH(cli->arena, outputs, (Output){kernel_args_find(args, *name)});
    VEC_EACH (output, outputs) {
        const KernelArg *arg = &args->kernel->args[output->arg];
        const char **text = &args->texts[output->arg];
        *text = *text ? *text : "zeros";
        if (!kernel_arg_has_array(arg) || !strcmp(*text, "null"))
            usage_error(cli, "'%s' cannot be an output: it is not a buffer or an image", arg->name);
    }
    return outputs;
}

static void copy_sizes(Cli *cli, Shape given, unsigned flag, unsigned work_dim, size_t sizes[3])
{
    if (given.dimensions > work_dim)
        usage_error(cli, "%s has more dimensions than the global size", flags[flag].long_name);
    for (unsigned i = 0; i < 3; i++)
        sizes[i] = i < given.dimensions ? given.size[i] : flag != FLAG_OFFSET;
}

static void check_sizes(const Run *run, const KernelArgs *args, const Launch *launch)
{
    Cli *cli = run->cli;
    const KernelInfo *kernel = args->kernel;
    const Target *target = run->executable->target;
    const uint32_t *required = kernel->required_group_size;
    const size_t *local = launch->local_size;
    Shape group = {launch->work_dim, {local[0], local[1], local[2]}};
    for (unsigned i = 0; i < 3; i++) {
        if (required[0] && local[i] != required[i])
            usage_error(cli, "the kernel requires --local %ux%ux%u", required[0], required[1],
                        required[2]);
        if (kernel->needs_uniform_groups && launch->global_size[i] % local[i])
            usage_error(cli, "the local size %s does not divide the global size %s",
                        shape_text(cli->arena, group), shape_text(cli->arena, args->global));
        if (target->desc->ids_fit_32_bits &&
            (Number)launch->global_offset[i] + launch->global_size[i] > UINT32_MAX)
            usage_error(cli, "global ids on %s must fit in 32 bits", target->name);
    }
    if (shape_count(group) > kernel->max_group_size)
        usage_error(cli, "a group of this kernel has at most %u work-items on %s, not %s",
                    kernel->max_group_size, target->name, shape_text(cli->arena, group));
    if (args->local_bytes + kernel->local_bytes > target->local_memory_bytes)
        usage_error(cli, "the launch needs %zu bytes of local memory, and %s has %u",
                    args->local_bytes + kernel->local_bytes, target->name,
                    target->local_memory_bytes);
}

static void explain_fault(int signal_number)
{
    (void)signal_number;
    static const char text[] = "cruller: error: the kernel used memory that is not its own; "
                               "a simulated device, such as '-d skl', says where\n";
    (void)!write(STDERR_FILENO, text, sizeof text - 1);
    _exit(EXIT_BAD_INPUT);
}

static void launch_kernel(const Run *run, uint32_t kernel, const KernelArgs *args)
{
    Cli *cli = run->cli;
    Launch launch = {.work_dim = args->global.dimensions, .args = args->values};
    copy_sizes(cli, args->global, FLAG_GLOBAL, launch.work_dim, launch.global_size);
    copy_sizes(cli, run->offset, FLAG_OFFSET, launch.work_dim, launch.global_offset);
    copy_sizes(cli, run->local, FLAG_LOCAL, 3, launch.local_size);
    if (!run->local.dimensions)
        executable_choose_local_size(run->executable, kernel, &launch);
    check_sizes(run, args, &launch);

    MemoryRange *text = &launch.printf_buffer;
    if (args->kernel->uses_printf) {
        *text = (MemoryRange){arena_zalloc(cli->arena, PRINTF_BUFFER_BYTES), PRINTF_BUFFER_BYTES};
        printf_buffer_reset(text->data, text->size);
    }
    signal(SIGSEGV, run->executable->target->is_simulated ? SIG_DFL : explain_fault);
    Status status = executable_launch(run->executable, kernel, &launch);
    signal(SIGSEGV, SIG_DFL);
    if (text->data)
        printf_buffer_print(text->data, text->size, stdout);
    if (status == STATUS_NO_MEMORY)
        job_out_of_memory(cli->job);
    if (status != STATUS_OK)
        diag_fatal(cli->job, 0, "%s: %s", args->kernel->name, launch.message);
}

/* Before the launch, which may be long, and before any other output has replaced a file. */
static void check_output(Cli *cli, const Array *array, const char *path)
{
    if (file_format(path) == FORMAT_FOREIGN)
        usage_error(cli, "cannot encode '%s': name it " FORMAT_NAMES ", or .raw", path);
    if (file_format(path) == FORMAT_PNG)
        picture_check(cli->job, array, path);
    if (is_same_file(path, cli->operands.data[0]))
        usage_error(cli, "the output '%s' would replace the program", path);
    require_writable(cli->job, path);
}

static void save(Cli *cli, const Array *array, const char *path)
{
    Buffer file = {.arena = cli->arena};
    switch (path ? file_format(path) : FORMAT_TEXT) {
    case FORMAT_NUMPY: npy_encode(array, &file); break;
    case FORMAT_PNG: picture_encode(cli->job, array, path, &file); break;
    case FORMAT_TEXT: table_encode(array, ' ', &file); break;
    case FORMAT_CSV: table_encode(array, ',', &file); break;
    default: break;
    }
    write_file(cli->job, path ? path : "-",
               file.len ? buffer_bytes(&file) : (Bytes){array->data, array_bytes(array)});
}

static void run_loaded(Job *job, void *context)
{
    (void)job;
    const Run *run = context;
    Cli *cli = run->cli;
    uint32_t kernel = choose_kernel(cli, run->executable);
    KernelArgs args = kernel_args_new(cli, &run->executable->kernels[kernel]);
    args.global = run->global;
    Outputs outputs = read_assignments(cli, &args);
    kernel_args_bind(&args);
    VEC_EACH (output, outputs)
        if (output->path)
            check_output(cli, &args.arrays[output->arg], output->path);
    launch_kernel(run, kernel, &args);
    VEC_EACH (output, outputs) {
        if (!output->path && cli->values[FLAG_PRINT].len > 1)
            printf("%s:\n", args.kernel->args[output->arg].name);
        save(cli, &args.arrays[output->arg], output->path);
    }
}

static void run_kernel(Cli *cli)
{
    Job *job = cli->job;
    if (!cli->operands.len)
        usage_error(cli, "no input file");
    Run run = {cli, NULL, size_flag(cli, FLAG_GLOBAL), size_flag(cli, FLAG_LOCAL),
               size_flag(cli, FLAG_OFFSET)};
    const char *device = cli_flag(cli, FLAG_DEVICE);
    CompileRequest request = {device ? cli_target(cli, device) : NULL, &cli->options,
                              read_program(job, cli->operands.data[0])};
    if (!request.target)
        request.target = compiler_binary_target(job, source_bytes(request.input));
    if (!request.target)
        request.target = target_default();
    if (cli_flag(cli, FLAG_PROFILE) && !request.target->is_simulated)
        usage_error(cli, "--profile needs a simulated device, such as -d skl");
    cli_set_up_simulators(cli, cli_flag(cli, FLAG_PROFILE));
    if (cli_set_up_checker(cli, FLAG_CHECK, FLAG_SAME_VALUE, FLAG_PROFILE))
        request.target = target_checked(request.target);
    run.executable = executable_load(job, request.target, compiler_build(job, &request));
    if (run.executable->num_kernels && run.executable->kernels->has_untyped_args)
        diag_fatal(job, 0,
                   "the binary does not describe its arguments, so only an application can set "
                   "them; use 'cruller exec'");
    Status status = job_run(job, run_loaded, &run);
    executable_unload(run.executable);
    if (status != STATUS_OK)
        job_fail(job, status);
    if (check_num_reports())
        cli->exit_code = EXIT_BAD_INPUT;
}

const Command run_command = {
    .name = "run",
    .summary = "Run a kernel on files or generated data",
    .usage = "FILE [-d DEVICE] --global SIZE [NAME=VALUE...] [OPTION...]",
    .notes =
        "A SIZE is 1024, 640x480 or 64x64x64. Kernel arguments are given by name:\n"
        "  n=100  centre=0.5,-1      a scalar; a vector\n"
        "  a=iota  b=random:4096     zeros, ones, iota or random; one element per work-item,\n"
        "                            unless a :SIZE follows\n"
        "  a=1,2,3  b=7:100          a list; numbers repeated to a size\n"
        "  a=x.npy  b=in.png         a file, converted to the argument's type; also .txt and .csv\n"
        "  a=x.bin  b=book.txt:raw   a file's bytes\n"
        "  a=in.png:uchar4           a :TYPE, for images, typedefs and structs, or to override\n"
        "  scratch=256               local memory, in elements\n"
        "  s=linear,clamp            a sampler\n"
        "An output that is given no value starts as zeros.\n\n"
        "Examples:\n"
        "  cruller run saxpy.cl -d skl --global 8 a=2 x=iota y=ones --print y\n"
        "  cruller run blur.cl -d skl source=photo.png radius=3 --out result=blurred.png\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .takes_build_options = true,
    .run = run_kernel,
};
