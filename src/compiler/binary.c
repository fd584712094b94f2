/* Tells what kind of input some bytes are, and reads, loads and runs program binaries. */
#include "check/check.h"
#include "compiler/backend.h"
#include "compiler/container.h"

static bool has_magic(Bytes input, const char magic[4])
{
    return input.size >= 4 && !memcmp(input.data, magic, 4);
}

InputKind compiler_classify(Bytes input)
{
    InputKind kind;
    if (container_kind(input, &kind))
        return kind;
    if (has_magic(input, "\x03\x02\x23\x07") || has_magic(input, "\x07\x23\x02\x03"))
        return INPUT_SPIRV;
    /* Other people's binaries too, so that they are refused as such and not as bad source. */
    bool is_binary = has_magic(input, "\177ELF") || is_archive(input) ||
                     has_magic(input, "BC\xc0\xde") || has_magic(input, "CTNI");
    return is_binary ? INPUT_EXECUTABLE : INPUT_SOURCE;
}

static const Backend *require_backend(Job *job, Bytes binary)
{
    const Backend *backend = backend_of_binary(binary);
    if (is_archive(binary))
        diag_fatal(job, 0,
                   "the input is an archive; 'cruller compile -d DEVICE' takes one binary "
                   "from it with -o, and lists it with -S");
    if (!backend)
        diag_fatal(job, 0,
                   "the binary is in no format that Cruller reads (for Intel's, "
                   "give ocloc '--format zebin')");
    return backend;
}

const Target *compiler_binary_target(Job *job, Bytes binary)
{
    InputKind kind = compiler_classify(binary);
    if (kind == INPUT_SOURCE || kind == INPUT_SPIRV || is_archive(binary))
        return NULL;
    const Target *target =
        container_kind(binary, &kind)
            ? target_find(container_read(job, binary).device)
            : target_of_model(require_backend(job, binary)->binary_model(job, binary));
    if (!target)
        diag_fatal(job, 0, "the binary is for a device that Cruller does not support");
    return target;
}

void require_binary_target(Job *job, Bytes binary, const Target *target)
{
    const Target *actual = compiler_binary_target(job, binary);
    if (!actual)
        diag_fatal(job, 0, "the input is not a program binary");
    if (actual->model != target->model)
        diag_fatal(job, 0, "the binary is for %s, not %s", actual->name, target->name);
}

void compiler_disassemble(Job *job, Bytes binary, const char *kernel, Buffer *out)
{
    uint32_t before = out->len;
    require_backend(job, binary)->disassemble(job, binary, kernel, out);
    if (kernel && out->len == before)
        diag_fatal(job, 0, "the binary has no kernel '%s'", kernel);
}

Bytes compiler_assemble(Job *job, SourceText listing)
{
    if (compiler_classify(source_bytes(listing)) != INPUT_SOURCE)
        diag_fatal(job, 0, "'%s' is not text; 'cruller disasm' lists a binary", listing.name);
    Scanner s = scanner_start(job, listing.name, listing.text, listing.length);
    while (scan_next_line(&s) && !scan_peek(&s))
        continue;
    if (!scan_take_word(&s, "//.device"))
        scan_fail(&s, "expected '//.device NAME', with which the listing of a GPU's code starts");
    Scanner place = scan_place(&s);
    const Target *target = target_find(scan_token(&s, "a device"));
    if (!target || !target->backend->assemble)
        scan_fail(&place, target ? "this device has no assembler" : "there is no such device");
    Buffer binary = {.arena = &job->arena};
    target->backend->assemble(&s, target, &binary);
    return buffer_bytes(&binary);
}

KernelStats *compiler_stats(Job *job, Bytes binary, uint32_t *count)
{
    KernelStatsList list = require_backend(job, binary)->stats(job, binary);
    *count = list.len;
    return list.data;
}

KernelCode *compiler_list(Job *job, Bytes binary)
{
    return require_backend(job, binary)->list(job, binary);
}

Executable *executable_load(Job *job, const Target *target, Bytes binary)
{
    binary = binary_for_target(job, binary, target);
    require_backend(job, binary);
    InputKind kind;
    if (target->is_checked && !container_kind(binary, &kind)) {
        target = target_of_model(target->model);
        check_note("cruller: note: a program is given as machine code, so it is checked only for "
                   "accesses outside its buffers\n");
    }
    Executable *executable = NEW(&job->arena, Executable);
    executable->target = target;
    target->backend->load(job, binary, executable);
    return executable;
}

void executable_unload(Executable *executable)
{
    if (executable->target->backend->unload)
        executable->target->backend->unload(executable);
}

Status executable_launch(Executable *executable, uint32_t kernel, Launch *launch)
{
    return executable->target->backend->launch(executable, kernel, launch);
}

/* The largest divisor that fills whole sub-groups, or failing that, the largest. */
static size_t best_divisor(size_t size, size_t limit, size_t lanes)
{
    size_t largest = 0;
    for (size_t divisor = MIN(size, limit); divisor; divisor--) {
        if (size % divisor)
            continue;
        if (divisor % lanes == 0)
            return divisor;
        largest = MAX(largest, divisor);
    }
    return MAX(largest, 1);
}

void executable_choose_local_size(const Executable *executable, uint32_t kernel, Launch *launch)
{
    enum { USUAL_GROUP_SIZE = 256 };
    const KernelInfo *info = &executable->kernels[kernel];
    size_t room = MIN(info->max_group_size, USUAL_GROUP_SIZE);
    for (unsigned i = 0; i < 3; i++) {
        launch->local_size[i] =
            info->required_group_size[0]
                ? info->required_group_size[i]
                : best_divisor(launch->global_size[i], room, i ? 1 : MAX(info->lanes, 1));
        room /= MAX(launch->local_size[i], 1);
    }
}
