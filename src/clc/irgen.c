/* Lowers the kernels, and then each function and global that they reach. */
#include "clc/irgen.h"

static const char *keep(IrGen *g, const char *text)
{
    return arena_strdup(&g->c->job->arena, text);
}

static void append_mangled(Clc *c, Buffer *out, const Type *type)
{
    for (; type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY; type = type->base)
        buffer_printf(out, "%c%u%s_", type->kind == TYPE_POINTER ? 'p' : 'a',
                      type->kind == TYPE_POINTER ? type->base->space : type->length,
                      type->base->qualifiers & QUALIFIER_CONST ? "c" : "");
    for (const char *at = type_specifier_name(c, type); *at; at++)
        buffer_putc(out, strchr(" ()", *at) ? '_' : *at);
    if (type->kind == TYPE_IMAGE)
        buffer_printf(out, "%u", type->access);
}

/* A kernel that is called has its body in a function of its own. */
static const char *callable_name(IrGen *g, const Function *function)
{
    Buffer name = {.arena = &g->c->job->arena};
    buffer_printf(&name, function->is_kernel ? "%s.body" : "%s", function->name->name);
    for (uint32_t i = 0; function->attributes.is_overloadable && i < function->type->length; i++) {
        buffer_putc(&name, '.');
        append_mangled(g->c, &name, function->type->params[i]->type);
    }
    return name.data;
}

static bool is_exported(const Function *function)
{
    return function->attributes.is_library || function->is_kernel ||
           (!function->is_static && !(function->is_inline && function->is_defined));
}

uint32_t irgen_function_index(IrGen *g, Function *function)
{
    if (function->ir_index)
        return function->ir_index - 1;
    uint32_t index = ir_add_func(g->module, callable_name(g, function));
    function->ir_index = 1 + index;
    IrFunc *fn = g->module->funcs.data[index];
    const Type *type = function->type, *result = type->base;
    Buffer types = {.arena = &g->c->job->arena};
    memset(buffer_extend(&types, result->lanes), result->ir, result->lanes);
    for (uint32_t i = 0; i < type->length; i++) {
        const Type *param = type->params[i]->type;
        memset(buffer_extend(&types, param->lanes), param->ir, param->lanes);
    }
    /* A struct result's pointer is the first parameter instead. */
    fn->num_results = result->kind == TYPE_RECORD ? 0 : result->lanes;
    fn->num_params = types.len - fn->num_results;
    fn->result_types = (const uint8_t *)types.data;
    fn->param_types = fn->result_types + fn->num_results;
    fn->inlining = function->attributes.inlining;
    fn->is_exported =
        is_exported(function) && (g->c->input->keep_exported || !function->is_defined);
    fn->line = g->c->input->is_library ? 0 : source_line_at(g->c, function->loc);
    if (function->is_defined)
        VEC_PUSH(g->c->arena, g->pending_functions, function);
    return index;
}

static void begin_function(IrGen *g, Function *function, IrFunc *fn)
{
    g->function = function;
    g->kernel = fn->kernel;
    ir_begin_raw(g->b, g->module, fn);
    fn->num_labels = function->has_goto ? function->num_labels : 0;
    g->b->line = fn->line;
}

static void end_function(IrGen *g)
{
    if (g->b->is_reachable)
        irgen_return(g, NULL);
    ir_finish(g->b);
}

/* A struct is used where the caller put it. */
static void bind_parameter(IrGen *g, Variable *param, const Value *values)
{
    if (param->type->kind == TYPE_RECORD) {
        param->place = values[0];
        return;
    }
    Place place = irgen_variable_place(g, param);
    irgen_write(g, &place, values);
}

static void lower_function(IrGen *g, Function *function)
{
    IrFunc *fn = g->module->funcs.data[function->ir_index - 1];
    begin_function(g, function, fn);
    uint32_t next = 0;
    if (function->type->base->kind == TYPE_RECORD)
        g->result_address = ir_leaf(g->b, IR_PARAM, IR_PTR_PRIVATE, next++);
    for (uint32_t i = 0; i < function->type->length; i++) {
        Variable *param = function->type->params[i];
        Value values[MAX_LANES];
        for (unsigned lane = 0; lane < param->type->lanes; lane++)
            values[lane] = ir_leaf(g->b, IR_PARAM, param->type->ir, next++);
        bind_parameter(g, param, values);
    }
    irgen_statements(g, function->body);
    end_function(g);
}

/* Kernels */

static const char *argument_type_name(IrGen *g, const Variable *param)
{
    const Type *type = param->type, *named = param->spelled_type ? param->spelled_type->type : NULL;
    Buffer stars = {.arena = g->c->arena};
    for (; (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) &&
           !(named && types_match(type, named));
         type = type->base)
        buffer_puts(&stars, type->kind == TYPE_POINTER ? "*" : "");
    return arena_printf(&g->c->job->arena, "%s%s",
                        named ? param->spelled_type->name->name : type_specifier_name(g->c, type),
                        buffer_text(&stars));
}

static KernelArg describe_argument(IrGen *g, const Variable *param)
{
    const Type *type = param->type;
    KernelArg arg = {param->name ? keep(g, param->name->name) : "", argument_type_name(g, param)};
    if (type->kind == TYPE_POINTER) {
        const Type *pointee = type->base;
        arg.kind = ARG_POINTER;
        arg.space = pointee->space;
        arg.align = pointee->kind == TYPE_VOID ? 1 : pointee->align;
        arg.qualifiers = (pointee->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)) |
                         (type->qualifiers & QUALIFIER_RESTRICT) |
                         (arg.space == SPACE_CONSTANT ? QUALIFIER_CONST : 0);
    } else if (type->kind == TYPE_IMAGE) {
        arg.kind = ARG_IMAGE;
        arg.space = SPACE_GLOBAL;
        arg.access = type->access;
        arg.shape = type->shape;
    } else {
        arg.kind = type->kind == TYPE_SAMPLER ? ARG_SAMPLER : ARG_VALUE;
        arg.size = type->size;
        arg.align = type->align;
    }
    return arg;
}

static const char *describe_attributes(IrGen *g, const FunctionAttributes *attributes)
{
    Buffer text = {.arena = &g->c->job->arena};
    const uint32_t *required = attributes->required_group_size, *hint = attributes->group_size_hint;
    if (required[0])
        buffer_printf(&text, " reqd_work_group_size(%u,%u,%u)", required[0], required[1],
                      required[2]);
    if (hint[0])
        buffer_printf(&text, " work_group_size_hint(%u,%u,%u)", hint[0], hint[1], hint[2]);
    if (attributes->vector_hint)
        buffer_printf(&text, " vec_type_hint(%s)", type_name(g->c, attributes->vector_hint));
    if (attributes->required_lanes)
        buffer_printf(&text, " intel_reqd_sub_group_size(%u)", attributes->required_lanes);
    return text.len ? text.data + 1 : "";
}

static IrFunc *declare_kernel(IrGen *g, const Function *function)
{
    Clc *c = g->c;
    Arena *arena = &c->job->arena;
    uint32_t count = function->type->length;
    KernelInfo *info = NEW(arena, KernelInfo);
    *info = (KernelInfo){keep(g, function->name->name),
                         describe_attributes(g, &function->attributes),
                         NEW_UNINIT(arena, KernelArg, count),
                         count,
                         .required_lanes = function->attributes.required_lanes,
                         .needs_uniform_groups = c->language < 200 || c->options->uniform_groups};
    memcpy(info->required_group_size, function->attributes.required_group_size,
           sizeof info->required_group_size);
    uint8_t *types = NEW_UNINIT(arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const Variable *param = function->type->params[i];
        info->args[i] = describe_argument(g, param);
        types[i] = info->args[i].kind == ARG_VALUE ? IR_PTR_CONSTANT : param->type->ir;
    }
    uint32_t index = ir_add_func(g->module, info->name);
    IrFunc *fn = g->module->funcs.data[index];
    fn->param_types = types;
    fn->num_params = count;
    fn->kernel = info;
    fn->line = source_line_at(c, function->loc);
    return fn;
}

/* Gives the argument as a function would be passed it. */
static void receive_argument(IrGen *g, uint32_t index, const Type *type, Value *out)
{
    Value param = out[0] = ir_leaf(g->b, IR_PARAM, g->b->fn->param_types[index], index);
    if (type->kind == TYPE_RECORD)
        irgen_copy(g, out[0] = irgen_temporary(g, type), param, type->size, type->plain->align, 0);
    else if (g->kernel->args[index].kind == ARG_VALUE)
        irgen_load(g, type->plain, param, out);
}

static void lower_kernel(IrGen *g, Function *function)
{
    begin_function(g, function, declare_kernel(g, function));
    bool is_shared = function->is_called || g->c->input->keep_exported;
    uint32_t count = function->type->length;
    Value *args = NEW_UNINIT(g->c->arena, Value, is_shared ? count * MAX_LANES : MAX_LANES),
          *next = args;
    for (uint32_t i = 0; i < count; i++) {
        Variable *param = function->type->params[i];
        receive_argument(g, i, param->type, next);
        if (is_shared)
            next += param->type->lanes;
        else
            bind_parameter(g, param, next);
    }
    if (is_shared)
        ir_call(g->b, irgen_function_index(g, function), args, NULL);
    else
        irgen_statements(g, function->body);
    end_function(g);
}

IrModule *clc_lower(Clc *c)
{
    Job *job = c->job;
    const ClcInput *input = c->input;
    IrGen state = {c, ir_new_module(job, input->library, input->target->pointer_bytes),
                   .float_flags = ir_float_flags(c->options)},
          *g = &state;
    g->b = &g->builder;
    ArenaMark mark = arena_mark(&job->scratch);
    VEC_EACH (each, c->functions) {
        if ((*each)->is_defined && (*each)->is_kernel)
            lower_kernel(g, *each);
        else if ((*each)->is_defined && input->keep_exported && is_exported(*each))
            irgen_function_index(g, *each);
        arena_release(&job->scratch, mark);
    }
    for (uint32_t i = 0; i < g->pending_functions.len; i++) {
        lower_function(g, g->pending_functions.data[i]);
        arena_release(&job->scratch, mark);
    }
    VEC_EACH (each, c->globals)
        if (input->keep_exported && (*each)->is_exported && (*each)->is_defined)
            irgen_global_index(g, *each);
    for (uint32_t i = 0; i < g->pending_globals.len; i++) {
        irgen_define_global(g, g->pending_globals.data[i]);
        arena_release(&job->scratch, mark);
    }
    return g->module;
}
