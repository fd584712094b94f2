/* Compiles and launches a program, and compares its buffers with the evaluator's. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/check.h"
#include "compiler/compiler.h"
#include "random/program.h"

enum { MAX_SECONDS = 10, PAGE_BYTES = 4096, MAX_ARGS = 48 };

typedef struct Build {
    const Target *target;
    SourceText source;
    const char *options;
    Executable *executable;
} Build;

static void build(Job *job, void *context)
{
    Build *b = context;
    BuildOptions options = {0};
    options_parse(job, &options, b->options);
    Bytes binary = compiler_build(job, &(CompileRequest){b->target, &options, b->source});
    b->executable = executable_load(job, b->target, binary);
}

/* It ends at a page that cannot be touched. */
static uint8_t *new_buffer(const Var *var)
{
    size_t size = align_up32(var->type->size, 4), room = align_up32((uint32_t)size, PAGE_BYTES);
    uint8_t *start =
        mmap(NULL, room + PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + room, PAGE_BYTES, PROT_NONE);
    if (var->init->bytes)
        memcpy(start + room - size, var->init->bytes, var->type->size);
    return start + room - size;
}

/* Padding and the bits of a NaN may differ. Returns the number of lanes that do otherwise. */
static unsigned count_wrong(const Type *type, const uint8_t *got, const uint8_t *wanted,
                            unsigned at, bool explains)
{
    unsigned wrong = 0;
    for (unsigned i = 0; i < type->count; i++) {
        if (!is_number(type)) {
            wrong += count_wrong(part_type(type, i), got, wanted, at + part_offset(type, i),
                                 explains && wrong < 6);
            continue;
        }
        uint64_t x = get_lane(type, got + at, i), y = get_lane(type, wanted + at, i);
        if (x == y || (isnan(lane_value(type, x)) && isnan(lane_value(type, y))))
            continue;
        if (explains)
            printf("byte %u: %#" PRIx64 ", not %#" PRIx64 "\n", at + part_offset(type, i), x, y);
        wrong++;
    }
    return wrong;
}

static Outcome launch_and_compare(const Program *p, Executable *executable, const uint8_t *expected,
                                  bool explains)
{
    const Var *params[MAX_ARGS];
    LaunchArg args[MAX_ARGS] = {0};
    unsigned count = 0;
    for (const Var *var = p->vars; var < p->vars + p->num_vars; var++) {
        if (var->func || !var->is_param)
            continue;
        if (var->is_alias)
            args[count] = args[count - 1];
        else if (var->space == SPACE_LOCAL)
            args[count].local_bytes = var->type->size;
        else if (var->space == SPACE_PRIVATE)
            args[count].value = new_buffer(var);
        else
            args[count].buffer.range = (MemoryRange){new_buffer(var), var->type->size};
        params[count++] = var;
    }
    Launch launch = {p->range.dimensions, .args = args};
    /* The CPU device then uses 64-bit offsets. */
    if (strstr(getenv("CRULLER_DEBUG"), "huge"))
        args[0].buffer.range.size = UINT32_MAX;
    memcpy(launch.global_size, p->range.global, sizeof launch.global_size);
    memcpy(launch.local_size, p->range.local, sizeof launch.local_size);
    memcpy(launch.global_offset, p->range.offset, sizeof launch.global_offset);
    Status status = executable_launch(executable, 0, &launch);
    if (explains)
        puts(launch.message);
    Outcome outcome = status ? LAUNCH_FAILED : AGREES;
    for (unsigned i = 0; i < count && !outcome; i++) {
        const Var *var = params[i];
        unsigned wrong = var->space == SPACE_GLOBAL
                             ? count_wrong(var->type, args[i].buffer.range.data,
                                           expected + var->address, 0, explains)
                             : 0;
        if (wrong && explains)
            printf("%u wrong in v%td\n", wrong, var - p->vars);
        outcome = wrong ? DIFFERS : AGREES;
    }
    return outcome;
}

static bool can_launch(const TargetDesc *device, const Range *range)
{
    for (unsigned d = 0; d < 3; d++)
        if ((device->needs_uniform_groups && range->global[d] % range->local[d]) ||
            (device->ids_fit_32_bits && range->offset[d] + range->global[d] > UINT32_MAX))
            return false;
    return true;
}

static Outcome run_here(const Program *p, const uint8_t *expected, Setting setting, bool explains)
{
    char *text, switches[256], options[256];
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    print_program(stream, p);
    fclose(stream);
    snprintf(switches, sizeof switches, "verify,%s", setting.switches);
    for (char *plus; (plus = strchr(switches, '+'));)
        *plus = ',';
    setenv("CRULLER_DEBUG", switches, true);
    snprintf(options, sizeof options, "-w -cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt %s",
             strstr(switches, "O0") ? "-cl-opt-disable" : "");
    Job job;
    job_init(&job);
    Build b = {target_find(setting.device), {"random.cl", text, length}, options};
    if (strstr(switches, "check"))
        b.target = target_checked(b.target);
    if (!can_launch(b.target->desc, &p->range))
        return UNSUPPORTED;
    Status status = job_run(&job, build, &b);
    if (explains)
        fputs(buffer_text(&job.log), stdout);
    if (status && (strstr(buffer_text(&job.log), "this device has no 64-bit atomics") ||
                   strstr(buffer_text(&job.log), "the first chip with that")))
        return UNSUPPORTED;
    if (status)
        return status == STATUS_BAD_INPUT ? REFUSED : INTERNAL_ERROR;
    Outcome outcome = launch_and_compare(p, b.executable, expected, explains);
    return check_num_reports() ? DIFFERS : outcome;
}

Outcome run_program(const Program *p, const uint8_t *expected, Setting setting, bool explains)
{
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_SECONDS, MAX_SECONDS});
        setvbuf(stdout, NULL, _IONBF, 0);
        _exit((int)run_here(p, expected, setting, explains) << 1);
    }
    int status;
    if (waitpid(child, &status, 0) < 0)
        abort();
    if (explains && WIFSIGNALED(status))
        puts(strsignal(WTERMSIG(status)));
    /* A sanitizer exits with 1. */
    return WIFEXITED(status) && WEXITSTATUS(status) % 2 == 0 ? (Outcome)(WEXITSTATUS(status) >> 1)
                                                             : CRASHED;
}
