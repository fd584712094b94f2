/* Checked devices. A binary is a container, which the checker interprets; the device's own compiler
 * still says what a kernel may be launched with, and how large its sub-groups are. */
#include "check/check.h"
#include "compiler/backend.h"

static void load(Job *job, Bytes binary, Executable *executable)
{
    const Target *device = compiler_binary_target(job, binary);
    const BuildOptions *options;
    Bytes native = binary;
    if (device->backend->compile) {
        IrModule *module = link_container(job, device, binary, &options, NULL);
        native = generate_code(module, device, options);
    }
    Executable *plain = executable_load(job, device, native);
    KernelInfo *kernels =
        arena_copy(&job->arena, plain->kernels, plain->num_kernels * sizeof *kernels);
    executable->kernels = kernels;
    executable->num_kernels = plain->num_kernels;
    executable->global_variable_bytes = plain->global_variable_bytes;
    executable_unload(plain);

    FileTexts texts = {0};
    IrModule *module = link_container(job, executable->target, binary, &options, &texts);
    executable->state = check_load(module, options, texts.data);
    for (KernelInfo *kernel = kernels; kernel < kernels + executable->num_kernels; kernel++)
        kernel->uses_printf = check_uses_printf(executable->state, kernel->name);
}

static Status launch(Executable *executable, uint32_t kernel, Launch *request)
{
    return check_launch(executable->state, &executable->kernels[kernel], request);
}

const Backend check_backend = {.load = load, .launch = launch};
