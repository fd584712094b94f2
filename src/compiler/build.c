/* The pipelines: from source, objects and libraries to a program binary. */
#include "compiler/backend.h"
#include "compiler/container.h"
#include "compiler/link.h"
#include "ir/library.h"
#include "opt/opt.h"
#include "spirv/spirv.h"

static ClcInput clc_input(const CompileRequest *request)
{
    return (ClcInput){request->input,   request->headers,      request->num_headers,
                      request->options, request->target->desc, &builtin_library};
}

static IrModule *front_end(Job *job, const CompileRequest *request, bool keep_exported)
{
    SourceText file = request->input;
    if (compiler_classify(source_bytes(file)) == INPUT_SPIRV)
        return spirv_compile(job,
                             &(SpirvInput){file.name, file.text, file.length, request->options,
                                           request->target->desc, &builtin_library, keep_exported});
    ClcInput input = clc_input(request);
    input.keep_exported = keep_exported;
    input.marks_members = request->target->is_checked;
    return clc_compile(job, &input);
}

static IrEnv optimise(IrModule *module, const Target *target, const BuildOptions *options)
{
    IrEnv env = {target->desc, options, .ids_fit_32_bits = target->desc->ids_fit_32_bits,
                 .uniform_groups = true};
    VEC_EACH (fn, module->funcs) {
        KernelInfo *kernel = (*fn)->kernel;
        if (kernel) {
            kernel->needs_uniform_groups |= target->desc->needs_uniform_groups;
            env.uniform_groups &= kernel->needs_uniform_groups;
        }
    }
    opt_module(module, &env);
    return env;
}

Bytes generate_code(IrModule *module, const Target *target, const BuildOptions *options)
{
    IrEnv env = optimise(module, target, options);
    Buffer binary = {.arena = &module->job->arena};
    target->backend->compile(module, &env, target, &binary);
    return buffer_bytes(&binary);
}

/* Gives the program's diagnostics, which are not given again, and puts it in a container. */
static Bytes check_and_pack(Job *job, const CompileRequest *request, InputKind kind)
{
    Bytes program = source_bytes(request->input);
    IrModule *module = front_end(job, request, false);
    if (kind == INPUT_EXECUTABLE)
        opt_check_calls(module);
    BuildOptions quiet = *request->options;
    quiet.no_warnings = true;
    quiet.warnings_are_errors = quiet.create_library = false;
    if (compiler_classify(program) == INPUT_SOURCE) {
        CompileRequest again = *request;
        again.options = &quiet;
        program = compiler_preprocess(job, &again);
    }
    Buffer options = {.arena = &job->arena};
    options_print(&quiet, &options);
    Container container = {kind, request->target->name};
    ContainerPart part = {{request->input.name, program.data, program.size}, options.data};
    if (request->target->is_checked && compiler_classify(program) == INPUT_SOURCE) {
        VEC_PUSH(&job->arena, part.originals, request->input);
        for (uint32_t i = 0; i < request->num_headers; i++)
            VEC_PUSH(&job->arena, part.originals, request->headers[i]);
    }
    VEC_PUSH(&job->arena, container.parts, part);
    return container_write(job, &container);
}

Bytes compiler_build(Job *job, const CompileRequest *request)
{
    Bytes input = source_bytes(request->input);
    switch (compiler_classify(input)) {
    case INPUT_EXECUTABLE: return binary_for_target(job, input, request->target);
    case INPUT_OBJECT:
    case INPUT_LIBRARY: return compiler_link(job, request->target, request->options, &input, 1);
    default:
        if (!request->target->backend->compile)
            return check_and_pack(job, request, INPUT_EXECUTABLE);
        return generate_code(front_end(job, request, false), request->target, request->options);
    }
}

Bytes compiler_preprocess(Job *job, const CompileRequest *request)
{
    if (compiler_classify(source_bytes(request->input)) != INPUT_SOURCE)
        diag_fatal(job, 0, "'%s' is not source code", request->input.name);
    Buffer text = {.arena = &job->arena};
    ClcInput input = clc_input(request);
    clc_preprocess(job, &input, &text);
    return buffer_bytes(&text);
}

Bytes compiler_compile_object(Job *job, const CompileRequest *request)
{
    Bytes program = source_bytes(request->input);
    InputKind kind = compiler_classify(program);
    if (kind == INPUT_EXECUTABLE)
        diag_fatal(job, 0, "'%s' is already an executable", request->input.name);
    if (kind == INPUT_OBJECT || kind == INPUT_LIBRARY) {
        require_binary_target(job, program, request->target);
        return program;
    }
    return check_and_pack(job, request, INPUT_OBJECT);
}

/* A linked program takes the liberties that all of its parts allow, and the care that any asks. */
static void merge_options(BuildOptions *whole, const BuildOptions *part)
{
    whole->no_optimise |= part->no_optimise;
    whole->correctly_rounded_divide_sqrt |= part->correctly_rounded_divide_sqrt;
    whole->denormals_are_zero &= part->denormals_are_zero;
    whole->mad_enable &= part->mad_enable;
    whole->no_signed_zeros &= part->no_signed_zeros;
    whole->finite_math &= part->finite_math;
    whole->unsafe_math &= part->unsafe_math;
    whole->fast_relaxed_math &= part->fast_relaxed_math;
}

/* For the files that the part has just added to the job. */
static void find_texts(Job *job, const ContainerPart *part, FileTexts *texts)
{
    while (texts->len < job->files.len) {
        const char *text = NULL;
        VEC_EACH (original, part->originals)
            text = strcmp(original->name, job->files.data[texts->len]) ? text : original->text;
        VEC_PUSH(&job->arena, *texts, text);
    }
}

static IrModule *link_parts(Job *job, const Target *target, const Container *container,
                            bool keep_exported, const BuildOptions **merged, FileTexts *texts)
{
    uint32_t count = container->parts.len;
    if (!count)
        diag_fatal(job, 0, "there is nothing to link");
    IrModule **modules = NEW_ARRAY(&job->arena, IrModule *, count);
    BuildOptions *parsed = NEW_ARRAY(&job->arena, BuildOptions, count);
    for (uint32_t i = 0; i < count; i++) {
        options_parse(job, &parsed[i], container->parts.data[i].options);
        CompileRequest request = {target, &parsed[i], container->parts.data[i].program};
        modules[i] = front_end(job, &request, keep_exported);
        merge_options(&parsed[0], &parsed[i]);
        if (texts)
            find_texts(job, &container->parts.data[i], texts);
    }
    *merged = parsed;
    return link_modules(modules, count);
}

IrModule *link_container(Job *job, const Target *target, Bytes binary, const BuildOptions **options,
                         FileTexts *texts)
{
    Container container = container_read(job, binary);
    return link_parts(job, target, &container, container.parts.len > 1, options, texts);
}

IrModule *optimise_container(Job *job, const Target *target, Bytes binary,
                             const BuildOptions **options)
{
    IrModule *module = link_container(job, target, binary, options, NULL);
    optimise(module, target, *options);
    return module;
}

/* The liberties among the link's own options are permissions, which we do not use. */
Bytes compiler_link(Job *job, const Target *target, const BuildOptions *options,
                    const Bytes *objects, uint32_t count)
{
    Container library = {INPUT_LIBRARY, target->name};
    for (uint32_t i = 0; i < count; i++) {
        Container object = container_read(job, objects[i]);
        require_binary_target(job, objects[i], target);
        VEC_EACH (part, object.parts)
            VEC_PUSH(&job->arena, library.parts, *part);
    }
    const BuildOptions *merged;
    IrModule *linked = link_parts(job, target, &library, true, &merged, NULL);
    if (!options->create_library && target->backend->compile)
        return generate_code(linked, target, merged);
    if (!options->create_library) {
        opt_check_calls(linked);
        library.kind = INPUT_EXECUTABLE;
    }
    return container_write(job, &library);
}
