/* Entry points: what the OpenCL API knows of each kernel and its arguments. */
#include "spirv/reader.h"

static void add_attribute(EntryPoint *entry, const char *name, const char *value)
{
    buffer_printf(&entry->attributes, "%s%s(%s)", entry->attributes.len ? " " : "", name, value);
}

static void read_size(Reader *r, const Inst *inst, EntryPoint *entry, const char *attribute,
                      uint32_t size[3])
{
    for (uint32_t i = 0; i < 3; i++) {
        size[i] = inst->op == SpvOpExecutionModeId ? (uint32_t)spirv_constant(r, inst, 2 + i, 0)
                                                   : spirv_word(r, inst, 2 + i);
        spirv_require(r, inst, size[i], "a work-group size that is not 0");
    }
    add_attribute(entry, attribute,
                  arena_printf(&r->job->arena, "%u,%u,%u", size[0], size[1], size[2]));
}

static void set_mode(Reader *r, const Inst *inst, EntryPoint *entry)
{
    KernelInfo *info = entry->info;
    uint32_t hint[3];
    switch (spirv_word(r, inst, 1)) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        read_size(r, inst, entry, "reqd_work_group_size", info->required_group_size);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        read_size(r, inst, entry, "work_group_size_hint", hint);
        break;
    case SpvExecutionModeSubgroupSize:
        info->required_lanes = spirv_word(r, inst, 2);
        spirv_require(r, inst, is_pow2(info->required_lanes), "a power of two");
        break;
    /* Kernels share functions, so what one of them asks holds for all. */
    case SpvExecutionModeContractionOff: r->float_flags &= ~IR_CONTRACT; break;
    default: break;
    }
}

void spirv_set_execution_mode(Reader *r, const Inst *inst)
{
    for (uint32_t link = spirv_id_at(r, inst, 0)->entry_point; link;) {
        EntryPoint *entry = &r->entry_points.data[link - 1];
        set_mode(r, inst, entry);
        link = entry->alias;
    }
}

static KernelArg describe_pointer(Reader *r, const Inst *param, KernelArg arg)
{
    const Type *pointee = spirv_pointee(r, param, param->type);
    unsigned flags = spirv_decorations(r, param).flags;
    arg.kind = ARG_POINTER;
    arg.space = ir_pointer_space(param->type->ir);
    spirv_require(r, param, arg.space != SPACE_PRIVATE && arg.space != SPACE_GENERIC,
                  "a kernel argument in global, constant or local memory");
    arg.type_name = arena_printf(&r->job->arena, "%s*", spirv_type_name(r, pointee, true));
    arg.align = pointee->align;
    arg.qualifiers = (flags & IS_RESTRICT ? QUALIFIER_RESTRICT : 0) |
                     (flags & IS_VOLATILE ? QUALIFIER_VOLATILE : 0) |
                     (flags & IS_READ_ONLY || arg.space == SPACE_CONSTANT ? QUALIFIER_CONST : 0);
    return arg;
}

static KernelArg describe_argument(Reader *r, const Inst *param)
{
    Decorations decorations = spirv_decorations(r, param);
    bool is_by_value = decorations.flags & IS_BY_VALUE;
    const Type *type = is_by_value ? spirv_pointee(r, param, param->type) : param->type;
    KernelArg arg = {decorations.name ? decorations.name : "", spirv_type_name(r, type, true)};
    switch (is_by_value ? SpvOpTypeStruct : type->kind) {
    case SpvOpTypePointer: return describe_pointer(r, param, arg);
    case SpvOpTypeSampler: arg.kind = ARG_SAMPLER; return arg;
    case SpvOpTypeImage:
        arg.kind = ARG_IMAGE;
        arg.space = SPACE_GLOBAL;
        arg.access = type->access;
        arg.shape = type->shape;
        return arg;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeStruct:
        arg.size = type->size;
        arg.align = MAX(type->align, is_by_value ? decorations.align : 0);
        return arg;
    default: spirv_fail(r, param, "expected the type of a kernel argument");
    }
}

void spirv_translate_kernel(Reader *r, EntryPoint *entry)
{
    if (r->ids[entry->function]->op != SpvOpFunction)
        spirv_fail(r, NULL, "kernel '%s' is not a function", entry->info->name);
    Inst *params;
    const Type *type = spirv_parameters(r, entry->function, &params);
    spirv_require(r, params, !type->element->lanes, "a kernel that returns nothing");
    KernelInfo *info = entry->info;
    info->attributes = buffer_text(&entry->attributes);
    info->num_args = type->count;
    info->args = NEW_ARRAY(&r->job->arena, KernelArg, type->count);
    uint8_t *param_types = NEW_ARRAY(&r->job->arena, uint8_t, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        info->args[i] = describe_argument(r, &params[i]);
        param_types[i] =
            (uint8_t)(info->args[i].kind == ARG_VALUE ? IR_PTR_CONSTANT : params[i].type->ir);
    }
    uint32_t index = ir_add_func(r->module, info->name);
    IrFunc *fn = r->module->funcs.data[index];
    fn->kernel = info;
    fn->param_types = param_types;
    fn->num_params = type->count;
    spirv_translate_function(r, entry->function, fn);
}
