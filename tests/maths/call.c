#include "maths/call.h"

#include "clc/clc.h"
#include "ir/library.h"
#include "support/interp.h"

struct Callee {
    Interp interp;
    const IrFunc *fn;
};

static const char *type_name(char letter, const char *real)
{
    return letter == 'i' || letter == 'I' ? "int" : real;
}

Callee *callee_compile(Job *job, const char *name, const char *shape, const char *real)
{
    Buffer source = {.arena = &job->arena}, args = {.arena = &job->arena};
    buffer_printf(&source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n%s subject(",
                  type_name(shape[0], real));
    for (int i = 1; shape[i]; i++) {
        const char *comma = i > 1 ? ", " : "";
        buffer_printf(&source, "%s%s %sx%d", comma, type_name(shape[i], real),
                      strchr("RI", shape[i]) ? "*" : "", i);
        buffer_printf(&args, "%sx%d", comma, i);
    }
    buffer_printf(&source, ") { return %s(%s); }\n", name, args.data);

    TargetDesc target = {
        .pointer_bytes = 8, .extensions = "cl_khr_fp16 cl_khr_fp64", .features = ""};
    ClcInput input = {.source = {"subject.cl", source.data, source.len},
                      .options = NEW(&job->arena, BuildOptions),
                      .target = &target,
                      .library = &builtin_library,
                      .keep_exported = true};
    Callee *callee = NEW(&job->arena, Callee);
    callee->interp.module = clc_compile(job, &input);
    callee->fn = callee->interp.module->funcs.data[0];
    return callee;
}

uint64_t callee_run(Callee *callee, uint32_t queries, const uint64_t *args)
{
    uint64_t result;
    callee->interp.queries = queries;
    interp_run(&callee->interp, callee->fn, args, &result);
    return result;
}
