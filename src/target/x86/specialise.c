/* Copies a kernel and what it calls, and optimises them for what is known of a launch. */
#include "ir/library.h"
#include "lower/lanes/lanes.h"
#include "lower/lower.h"
#include "opt/opt.h"
#include "target/x86/compiler.h"

/* In instructions: what inlining may add to a program, and what is never worth a call. */
enum { MAX_GROWTH = 1 << 15, MIN_CALLED_SIZE = 1 << 7 };

static void *heap_copy(Job *job, const void *data, size_t size)
{
    return size ? memcpy(job_realloc(job, NULL, size), data, size) : NULL;
}

/* Holds the kernel, as function 0, and what it reaches. The globals are fixed, and so shared. */
static IrModule *copy_module(Job *job, const IrModule *original, uint32_t kernel)
{
    IrModule *module = ir_new_module(job, original->library, original->pointer_bytes);
    module->globals = original->globals;
    module->globals.cap = module->globals.len;
    ArenaMark mark = arena_mark(&job->scratch);
    uint32_t *copies = NEW_ARRAY(&job->scratch, uint32_t, original->funcs.len);
    ir_add_func(module, NULL);
    *module->funcs.data[0] = *original->funcs.data[kernel];
    for (uint32_t index = 0; index < module->funcs.len; index++) {
        IrFunc *fn = module->funcs.data[index];
        fn->insts = heap_copy(job, fn->insts, fn->num_insts * sizeof *fn->insts);
        fn->extra_args =
            heap_copy(job, fn->extra_args, fn->num_extra_args * sizeof *fn->extra_args);
        fn->slots.data = arena_copy(&job->arena, fn->slots.data,
                                    (fn->slots.cap = fn->slots.len) * sizeof *fn->slots.data);
        for (IrInst *call = fn->insts; call < fn->insts + fn->num_insts; call++) {
            if (call->op != IR_CALL)
                continue;
            if (!copies[call->imm]) {
                copies[call->imm] = ir_add_func(module, NULL);
                *VEC_LAST(module->funcs) = *original->funcs.data[call->imm];
            }
            call->imm = copies[call->imm];
        }
    }
    arena_release(&job->scratch, mark);
    return module;
}

/* Arguments and sizes */

static Value known_leaf(Rewriter *r, Value old)
{
    const Compiler *c = r->context;
    const IrInst *inst = &r->old->insts[old];
    if (inst->op == IR_PARAM && r->old->kernel &&
        r->old->kernel->args[inst->imm].kind == ARG_SAMPLER)
        return ir_const(r->b, IR_I32, c->traits[inst->imm]);
    unsigned known_end = c->shape.is_irregular ? SYSVAL_ENQUEUED_LOCAL_SIZE : SYSVAL_WORK_DIM;
    if (inst->op == IR_SYSVAL && c->shape.size[0] && inst->imm >= SYSVAL_LOCAL_SIZE &&
        inst->imm < known_end)
        return ir_const(r->b, IR_I32, c->shape.size[inst->imm % 3]);
    return NO_VALUE;
}

static bool known_inst(Rewriter *r, Value old)
{
    const Compiler *c = r->context;
    const IrInst *inst = &r->old->insts[old];
    Builder *b = r->b;
    if (c->sub_group_size == 1 && (inst->op == IR_BALLOT || inst->op == IR_SHUFFLE)) {
        rewrite_define(r, old,
                       inst->op == IR_BALLOT
                           ? ir_convert(b, IR_ZEXT, IR_I64, rewrite_arg(r, old, 0))
                           : rewrite_arg(r, old, 0));
        return true;
    }
    if (inst->op != IR_IMAGE_INFO)
        return false;
    const IrInst *handle = &r->old->insts[inst->args[0]];
    if (handle->op != IR_PARAM)
        diag_fatal(c->job, inst->line,
                   "this device needs to know at compile time which image is meant");
    uint32_t format = c->traits[handle->imm];
    IrInst field = {IR_ARG_BYTES, inst->type, (uint16_t)((inst->imm + 1) * IMAGE_FIELD_BYTES),
                    .imm = handle->imm};
    rewrite_define(r, old,
                   inst->imm == IMAGE_FIELD_DATA            ? rewrite_arg(r, old, 0)
                   : inst->imm == IMAGE_FIELD_CHANNEL_ORDER ? ir_const(b, IR_I32, format >> 16)
                   : inst->imm == IMAGE_FIELD_CHANNEL_TYPE  ? ir_const(b, IR_I32, format & 0xffff)
                                                            : ir_emit(b, field, NULL, 0));
    return true;
}

/* Calls */

/* Such a routine folds to very little, now that the image's format is known. */
static bool depends_on_format(const IrModule *module, const IrFunc *fn)
{
    return fn->builtin &&
           library_func(module->library, fn->builtin - 1).inlining == INLINE_IF_CONSTANT;
}

/* Keeps as calls the functions that are called more than once and pass `limit` with what is inlined
 * in them. Returns how much the rest add to the program. */
static int64_t keep_calls(IrModule *module, const uint32_t *order, const uint32_t *num_calls,
                          int64_t limit)
{
    int64_t *sizes = NEW_ARRAY(&module->job->scratch, int64_t, module->funcs.len), growth = 0;
    for (; *order != UINT32_MAX; order++) {
        IrFunc *fn = module->funcs.data[*order];
        fn->inlining = INLINE_ALWAYS;
        if (depends_on_format(module, fn))
            continue;
        int64_t size = fn->num_insts;
        for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++)
            size += inst->op == IR_CALL ? sizes[inst->imm] : 0;
        if (fn->kernel || (num_calls[*order] > 1 && size > limit))
            fn->inlining = INLINE_NEVER;
        *(fn->inlining == INLINE_NEVER ? &growth : &sizes[*order]) += size;
        growth -= fn->num_insts;
    }
    return growth;
}

/* A call loses what is known of its operands' strides, so only a program that would grow too much
 * keeps any, and those of its largest functions. */
static void choose_calls(IrModule *module)
{
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    const uint32_t *order = lower_call_order(module, scratch);
    uint32_t *num_calls = NEW_ARRAY(scratch, uint32_t, module->funcs.len);
    VEC_EACH (fn, module->funcs)
        for (const IrInst *inst = (*fn)->insts; inst < (*fn)->insts + (*fn)->num_insts; inst++)
            if (inst->op == IR_CALL)
                num_calls[inst->imm]++;
    int64_t limit = MAX_GROWTH;
    while (keep_calls(module, order, num_calls, limit) > MAX_GROWTH && limit > MIN_CALLED_SIZE)
        limit /= 2;
    arena_release(scratch, mark);
}

static void restrict_arguments(Arena *arena, IrFunc *fn)
{
    KernelInfo *info = fn->kernel = arena_copy(arena, fn->kernel, sizeof *info);
    info->args = arena_copy(arena, info->args, info->num_args * sizeof *info->args);
    for (uint32_t i = 0; i < info->num_args; i++)
        info->args[i].qualifiers |= QUALIFIER_RESTRICT;
}

static void merge_scattered_bytes(Compiler *c)
{
    ArenaMark mark = arena_mark(&c->job->scratch);
    const bool *is_scattered = lanes_find_scattered_bytes(&c->job->scratch, c->fn);
    if (is_scattered && !c->env.options->no_optimise)
        opt_merge_scattered(c->module, c->fn, &c->env, is_scattered);
    arena_release(&c->job->scratch, mark);
}

void x86_specialise(Compiler *c)
{
    c->module = copy_module(c->job, c->program->module, c->kernel->func);
    c->fn = c->module->funcs.data[0];
    if (c->shape.has_distinct_buffers)
        restrict_arguments(&c->job->arena, c->fn);
    c->target = *x86_target_desc();
    c->target.has_small_buffers = c->shape.has_small_buffers;
    c->target.gathers_slowly = true; /* only now is it known which buffers are apart */
    c->env = (IrEnv){&c->target, c->program->options, .ids_fit_32_bits = c->shape.has_small_ids,
                     .lanes = c->sub_group_size, .has_fixed_globals = true};
    VEC_EACH (fn, c->module->funcs)
        rewrite_func(c->module, *fn, &c->env, known_inst, known_leaf, c);
    if (c->module->funcs.len > 1)
        choose_calls(c->module);
    opt_module(c->module, &c->env);
    merge_scattered_bytes(c);
    c->target.has_calls = false; /* so that lowering adds none */
    c->order = lower_call_order(c->module, &c->job->arena);
    EACH_FUNC (func, c)
        opt_reorder(c->module, c->module->funcs.data[*func], &c->env);
}
