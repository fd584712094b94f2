/* compile-builtins OUTPUT.c INCLUDE_FOLDER FILE.cl...
 *
 * Makes the builtin library in three rounds. The first reads only declarations, so that in the
 * second every file can call the exported functions of all. Such calls stay calls, which keeps the
 * library small; the third round inlines those that are no bigger inlined. */
#include <stdlib.h>

#include "builtins/tool/tables.h"
#include "clc/builtin_call.h"
#include "opt/opt.h"

enum { MAX_INLINED_OPERATIONS = 6 };

typedef struct Build {
    const char *output, *include_folder;
    char **paths;
    uint32_t num_files;
    BuildOptions options;
    ClcInput *inputs;
    VEC(Entry) entries;
} Build;

static const TargetDesc any_target = {
    .pointer_bytes = 8,
    .extensions = "cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes cl_khr_int64_base_atomics "
                  "cl_khr_int64_extended_atomics cl_khr_subgroups",
    .features = "__opencl_c_int64 __opencl_c_fp64 __opencl_c_images __opencl_c_3d_image_writes "
                "__opencl_c_read_write_images __opencl_c_generic_address_space "
                "__opencl_c_program_scope_global_variables __opencl_c_atomic_order_acq_rel "
                "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
                "__opencl_c_subgroups",
    .has_images = true,
    .has_calls = true,
};

static SourceText read_source(Job *job, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        diag_fatal(job, 0, "cannot read '%s'", path);
    Buffer text = {.arena = &job->arena};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        buffer_append(&text, block, size);
    fclose(file);
    return (SourceText){path, buffer_text(&text), text.len};
}

static bool is_exported(const Function *function)
{
    return function->attributes.is_library && function->is_defined;
}

static void declare_file(Job *job, Build *build, uint32_t file)
{
    ClcInput input = build->inputs[file];
    input.skips_bodies = true;
    Clc *c = clc_check(job, &input);
    for (uint32_t i = 0, position = 0; i < c->functions.len; i++) {
        const Function *function = c->functions.data[i];
        if (!is_exported(function))
            continue;
        const Type *type = function->type;
        CHECK(job, type->length <= MAX_LIB_PARAMS);
        Entry entry = {arena_strdup(&job->arena, function->name->name),
                       true,
                       function->attributes.library_rules,
                       type->length,
                       {builtin_library_type(type->base)},
                       file,
                       position++};
        for (unsigned p = 0; p < entry.arity; p++)
            entry.types[1 + p] = builtin_library_type(type->params[p]->type);
        VEC_PUSH(&job->arena, build->entries, entry);
    }
}

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order                ? order
           : a->file != b->file ? (int)(a->file - b->file)
                                : (int)(a->position - b->position);
}

static void refuse_duplicates(Job *job, const Build *build)
{
    const Entry *end = build->entries.data + build->entries.len;
    for (const Entry *a = build->entries.data; a < end; a++)
        for (const Entry *b = a + 1; b < end && !strcmp(a->name, b->name); b++)
            if (!memcmp(a->types + 1, b->types + 1, sizeof a->types - sizeof *a->types) &&
                !((a->rules ^ b->rules) & RULE_ONLY_VECTORS))
                diag_fatal(job, 0, "'%s' is defined twice, in %s and in %s", a->name,
                           build->paths[a->file], build->paths[b->file]);
}

/* Static functions that were not inlined join the library, where every call is a BUILTIN. */
static void adopt_callees(Job *job, Build *build, IrModule *module)
{
    uint32_t *adopted = NEW_ARRAY(&job->arena, uint32_t, module->funcs.len);
    VEC_EACH (caller, module->funcs) {
        for (uint32_t i = 0; (*caller)->insts && i < (*caller)->num_insts; i++) {
            IrInst *call = &(*caller)->insts[i];
            if (call->op != IR_CALL)
                continue;
            if (!adopted[call->imm]) {
                IrFunc *callee = module->funcs.data[call->imm];
                adopted[call->imm] = build->entries.len;
                VEC_PUSH(&job->arena, build->entries,
                         (Entry){callee->name, .module = module, .fn = callee});
            }
            call->op = IR_BUILTIN;
            call->imm = adopted[call->imm];
        }
    }
}

static void compile_file(Job *job, Build *build, uint32_t file, const IrLibrary *declarations)
{
    build->inputs[file].library = declarations;
    Clc *c = clc_check(job, &build->inputs[file]);
    IrModule *module = clc_lower(c);
    IrFunc **exported = NEW_UNINIT(&job->arena, IrFunc *, c->functions.len), **next = exported;
    VEC_EACH (function, c->functions)
        if (is_exported(*function))
            *next++ = module->funcs.data[(*function)->ir_index - 1];
    opt_module(module, NULL);
    VEC_EACH (entry, build->entries) {
        if (entry->is_exported && entry->file == file) {
            entry->module = module;
            entry->fn = exported[entry->position];
        }
    }
    adopt_callees(job, build, module);
}

static bool is_tiny(const IrFunc *fn)
{
    unsigned operations = 0;
    for (const IrInst *inst = fn->insts + 1; inst < fn->insts + fn->num_insts; inst++)
        operations += !ir_has(inst, OP_FLOATS | OP_TERMINATES) && inst->op != IR_EXTRACT;
    return operations <= MAX_INLINED_OPERATIONS &&
           (fn->inlining == INLINE_AUTO || fn->inlining == INLINE_ALWAYS);
}

static bool inline_if_tiny(Rewriter *r, Value old)
{
    const IrInst *call = &r->old->insts[old];
    if (call->op != IR_BUILTIN)
        return false;
    IrFunc callee = library_func(r->b->module->library, call->imm);
    if (!is_tiny(&callee))
        return false;
    Value args[UINT8_MAX], results[UINT8_MAX];
    for (uint32_t i = 0; i < call->num_args; i++)
        args[i] = rewrite_arg(r, old, i);
    opt_inline_builtin(r->b, call->imm, args, results);
    rewrite_define_tuple(r, old, results);
    return true;
}

static Tables *current_tables(Job *job, const Build *build)
{
    return tables_build(job, build->entries.data, build->entries.len);
}

static void write_library(Job *job, const Build *build)
{
    const Tables *tables = current_tables(job, build);
    FILE *out = fopen(build->output, "w");
    if (out)
        tables_write(tables, out);
    if (!out || ferror(out) | fclose(out))
        diag_fatal(job, 0, "cannot write '%s'", build->output);
}

static void run(Job *job, void *context)
{
    Build *build = context;
    build->options.language = 300;
    VEC_PUSH(&job->arena, build->options.include_dirs, build->include_folder);
    build->inputs = NEW_ARRAY(&job->arena, ClcInput, build->num_files);
    for (uint32_t file = 0; file < build->num_files; file++) {
        build->inputs[file] =
            (ClcInput){read_source(job, build->paths[file]), .options = &build->options,
                       .target = &any_target, .keep_exported = true, .is_library = true};
        declare_file(job, build, file);
    }
    qsort(build->entries.data, build->entries.len, sizeof(Entry), compare_entries);
    refuse_duplicates(job, build);

    const IrLibrary *declarations = &current_tables(job, build)->library;
    for (uint32_t file = 0; file < build->num_files; file++)
        compile_file(job, build, file, declarations);

    const IrLibrary *bodies = &current_tables(job, build)->library;
    VEC_EACH (entry, build->entries) {
        entry->module->library = bodies;
        rewrite_func(entry->module, entry->fn, NULL, inline_if_tiny, NULL, NULL);
        opt_dce(entry->module, entry->fn, NULL);
        opt_pass_done(entry->module, entry->fn, "library");
    }
    write_library(job, build);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: compile-builtins OUTPUT.c INCLUDE_FOLDER FILE.cl...\n", stderr);
        return 2;
    }
    Build build = {argv[1], argv[2], argv + 3, (uint32_t)argc - 3};
    Job job;
    job_init(&job);
    Status status = job_run(&job, run, &build);
    fputs(buffer_text(&job.log), stderr);
    job_free(&job);
    return status != STATUS_OK;
}
