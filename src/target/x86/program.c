/* Loads a program: places its data, and surveys its kernels. */
#include "target/x86/program.h"

#include "ir/library.h"

enum {
    SEGMENT_ALIGN = 4096,
    LOOP_COST_FACTOR = 32,
    USUAL_SUB_GROUP_SIZE = 16, /* on every host, so that results do not depend on it */
    TYPICAL_GROUP_SIZE = 256,
    TYPICAL_FORMAT = 0x10b5 << 16 | 0x10de /* RGBA, float */
};

const TargetDesc *x86_target_desc(void)
{
    static const TargetDesc desc = {
        .pointer_bytes = 8,
        .queries =
            1u << QUERY_HAS_FAST_FMA | 1u << QUERY_HAS_FAST_DOUBLES | 1u << QUERY_HAS_FAST_DIVIDE,
        .extensions = COMMON_EXTENSIONS,
        .features = COMMON_FEATURES,
        .has_images = true,
        .keeps_bytes_apart = true,
        .has_calls = true,
    };
    return &desc;
}

typedef struct Survey {
    const IrModule *module;
    bool *is_seen; /* by function, and then by global */
    X86Kernel *kernel;
    KernelInfo *info;
} Survey;

static bool needs_groups(const IrInst *inst)
{
    bool is_of_group = (inst->imm >= SYSVAL_GROUP_ID && inst->imm < SYSVAL_NUM_GROUPS) ||
                       (inst->imm >= SYSVAL_LOCAL_ID && inst->imm < SYSVAL_ENQUEUED_LOCAL_SIZE);
    return inst->op == IR_BARRIER || inst->type == IR_PTR_LOCAL ||
           (inst->op == IR_SYSVAL && is_of_group);
}

static bool needs_sub_groups(const IrInst *inst)
{
    return inst->op == IR_BALLOT || inst->op == IR_SHUFFLE ||
           (inst->op == IR_SYSVAL && (inst->imm == SYSVAL_LANE || inst->imm == SYSVAL_LANES));
}

/* A volatile load, or an atomic that changes nothing, of memory that the host can reach. */
static bool rereads_memory(const IrFunc *fn, const IrInst *inst)
{
    const Value *args = ir_args(fn, inst);
    uint64_t operand;
    bool is_idle = inst->op == IR_ATOMIC &&
                   (inst->flags == ATOMIC_ADD || inst->flags == ATOMIC_OR) &&
                   ir_get_const(fn, args[1], &operand) && !operand;
    if (!is_idle && !(inst->op == IR_LOAD && inst->flags & IR_VOLATILE))
        return false;
    return ir_type_of(fn, args[0]) == IR_PTR_GLOBAL || ir_type_of(fn, args[0]) == IR_PTR_GENERIC;
}

static void survey(Survey *s, Arena *arena)
{
    VEC(uint32_t) pending = {0};
    VEC_PUSH(arena, pending, s->kernel->func);
    uint64_t cost = 1;
    while (pending.len) {
        const IrFunc *fn = s->module->funcs.data[VEC_POP(pending)];
        VEC_EACH (slot, fn->slots)
            s->info->private_bytes += slot->size;
        for (Value v = 1, loop_end = 0; v < fn->num_insts; v++) {
            const IrInst *inst = &fn->insts[v];
            loop_end = inst->op == IR_LOOP ? MAX(loop_end, inst->imm) : loop_end;
            s->kernel->has_loops |= v < loop_end || inst->op == IR_CALL;
            cost += v < loop_end ? LOOP_COST_FACTOR : 1;
            s->kernel->makes_pointers |=
                inst->op == IR_INT_TO_PTR ||
                ((inst->op == IR_LOAD || inst->op == IR_ARG_BYTES) && ir_is_pointer(inst->type));
            s->kernel->has_rows |= inst->op == IR_SYSVAL && inst->imm == SYSVAL_GLOBAL_ID + 1;
            s->kernel->ignores_groups &= !needs_groups(inst);
            if (needs_sub_groups(inst))
                s->info->lanes = USUAL_SUB_GROUP_SIZE;
            s->info->uses_printf |= inst->op == IR_SYSVAL && inst->imm == SYSVAL_PRINTF_BUFFER;
            s->info->may_poll |= (v < loop_end || !fn->kernel) && rereads_memory(fn, inst);
            if (inst->op != IR_CALL && inst->op != IR_GLOBAL)
                continue;
            bool *is_seen =
                &s->is_seen[inst->op == IR_CALL ? inst->imm : s->module->funcs.len + inst->imm];
            if (!*is_seen && inst->op == IR_CALL)
                VEC_PUSH(arena, pending, inst->imm);
            else if (!*is_seen && inst->type == IR_PTR_LOCAL)
                s->info->local_bytes += s->module->globals.data[inst->imm].size;
            *is_seen = true;
        }
    }
    s->kernel->cost = (uint32_t)MIN(cost, UINT32_MAX);
}

static void place_arguments(Arena *arena, X86Kernel *kernel, const KernelInfo *info)
{
    kernel->arg_offsets = NEW_UNINIT(arena, uint32_t, info->num_args);
    kernel->args_end = NUM_SYSVALS * SYSVAL_BYTES;
    for (uint32_t i = 0; i < info->num_args; i++) {
        const KernelArg *arg = &info->args[i];
        kernel->arg_offsets[i] = kernel->args_end;
        kernel->args_end += arg->kind == ARG_IMAGE ? (IMAGE_FIELD_DATA + 1) * IMAGE_FIELD_BYTES
                                                   : align_up32(MAX(arg->size, 1), 8);
    }
}

static void add_kernel(X86Program *program, uint32_t func)
{
    const IrModule *module = program->module;
    Job *job = module->job;
    ArenaMark mark = arena_mark(&job->scratch);
    X86Kernel *kernel = &program->kernels[program->num_kernels];
    KernelInfo *info = &program->infos[program->num_kernels++];
    *kernel = (X86Kernel){.func = func, .ignores_groups = true};
    *info = *module->funcs.data[func]->kernel;
    info->lanes = 1;
    info->max_group_size = X86_MAX_GROUP_SIZE;
    place_arguments(&job->arena, kernel, info);
    survey(&(Survey){module,
                     NEW_ARRAY(&job->scratch, bool, module->funcs.len + module->globals.len),
                     kernel, info},
           &job->scratch);
    info->lanes = info->required_lanes ?: info->lanes;
    if (info->lanes != 1 && info->lanes != 8 && info->lanes != 16 && info->lanes != 32)
        diag_fatal(job, module->funcs.data[func]->line,
                   "this device has no sub-groups of %u work-items", info->lanes);
    kernel->ignores_groups &= info->lanes == 1;
    arena_release(&job->scratch, mark);
}

/* Every variant shares the data, so all that any function refers to is placed now. */
static void place_data(X86Program *program)
{
    const IrModule *module = program->module;
    DataLayout *data = &program->data;
    data_init(data, module);
    VEC_EACH (fn, module->funcs)
        for (const IrInst *inst = (*fn)->insts; inst && inst < (*fn)->insts + (*fn)->num_insts;
             inst++)
            if (inst->op == IR_GLOBAL && inst->type != IR_PTR_LOCAL)
                data_place(data, inst->imm);
    for (unsigned i = 0; i < NUM_SEGMENTS; i++) {
        const Buffer *bytes = &data->segments[i].bytes;
        if (!bytes->data)
            continue;
        char *room =
            arena_alloc(&module->job->arena, bytes->len + SEGMENT_ALIGN + MAX_VECTOR_BYTES);
        program->segments[i] =
            memcpy(room + (-(uintptr_t)room & (SEGMENT_ALIGN - 1)), bytes->data, bytes->len);
    }
    for (unsigned i = 0; i < NUM_SEGMENTS; i++) {
        VEC_EACH (relocation, data->segments[i].relocations) {
            uintptr_t pointer;
            memcpy(&pointer, program->segments[i] + relocation->offset, sizeof pointer);
            pointer += (uintptr_t)program->segments[relocation->target];
            memcpy(program->segments[i] + relocation->offset, &pointer, sizeof pointer);
        }
    }
}

X86Program *x86_load(IrModule *module, const BuildOptions *options)
{
    Arena *arena = &module->job->arena;
    X86Program *program = NEW(arena, X86Program);
    *program = (X86Program){
        .module = module,
        .options = options,
        .debug = module->job->debug,
        .kernels = NEW_UNINIT(arena, X86Kernel, module->funcs.len),
        .infos = NEW_UNINIT(arena, KernelInfo, module->funcs.len),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (uint32_t func = 0; func < module->funcs.len; func++)
        if (module->funcs.data[func]->kernel && module->funcs.data[func]->insts)
            add_kernel(program, func);
    place_data(program);
    return program;
}

void x86_unload(X86Program *program)
{
    for (X86Kernel *kernel = program->kernels; kernel < program->kernels + program->num_kernels;
         kernel++) {
        for (Variant *next; kernel->variants; kernel->variants = next) {
            next = kernel->variants->next;
            x86_free_variant(kernel->variants);
        }
    }
}

const KernelInfo *x86_kernels(const X86Program *program, uint32_t *count)
{
    *count = program->num_kernels;
    return program->infos;
}

size_t x86_global_variable_bytes(const X86Program *program)
{
    return program->data.segments[SEGMENT_GLOBAL].bytes.len;
}

X86Listing x86_list(X86Program *program, uint32_t kernel, Job *job, Buffer *text)
{
    const KernelInfo *info = &program->infos[kernel];
    Shape shape = program->kernels[kernel].ignores_groups
                      ? (Shape){.widest = MAX_LANES, .divisor = MAX_LANES}
                      : (Shape){{TYPICAL_GROUP_SIZE, 1, 1}};
    shape.has_small_ids = shape.has_small_buffers = true;
    for (unsigned d = 0; shape.size[0] && info->required_group_size[0] && d < 3; d++)
        shape.size[d] = (uint16_t)MIN(info->required_group_size[d], X86_MAX_GROUP_SIZE);
    shape.has_distinct_buffers = !program->kernels[kernel].makes_pointers;
    uint32_t *traits = NEW_UNINIT(&job->arena, uint32_t, info->num_args);
    for (uint32_t i = 0; i < info->num_args; i++)
        traits[i] = info->args[i].kind == ARG_IMAGE
                        ? TYPICAL_FORMAT
                        : SAMPLER_ADDRESS_CLAMP_TO_EDGE | SAMPLER_FILTER_NEAREST;
    ArenaMark mark = arena_mark(&job->scratch);
    Compiled compiled =
        x86_compile_variant(job, program, &program->kernels[kernel], shape, traits, text);
    arena_release(&job->scratch, mark);
    return compiled.listing;
}
