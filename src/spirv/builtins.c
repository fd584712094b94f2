/* Calls into the builtin library, and the built-in variables, which are its work-item functions. */
#include "spirv/reader.h"

enum { NO_MATCH = -1000 };

static bool is_signed_kind(unsigned kind)
{
    return kind == LIB_CHAR || kind == LIB_SHORT || kind == LIB_INT || kind == LIB_LONG;
}

/* An integer may be resized, but its own width is better, and better still the wanted sign. */
static int rank_value(LibType param, const Type *type, bool is_signed, bool may_resize)
{
    param.is_pointer = false;
    IrType ir = library_ir_type(param);
    if (param.kind >= LIB_IMAGE)
        return type->kind == SpvOpTypeImage && param.kind == LIB_IMAGE + type->shape ? 0 : NO_MATCH;
    if (!ir || !type->ir)
        return !ir && !type->lanes ? 0 : NO_MATCH;
    if (param.lanes != type->lanes ||
        (param.kind == LIB_SAMPLER) != (type->kind == SpvOpTypeSampler))
        return NO_MATCH;
    if (ir != type->ir)
        return may_resize && ir_is_int(ir) && ir_is_int(type->ir) ? 0 : NO_MATCH;
    return 2 + (is_signed_kind(param.kind) == is_signed);
}

static int rank_argument(LibType param, const Type *type, bool is_signed)
{
    if (!param.is_pointer)
        return rank_value(param, type, is_signed, true);
    if (type->kind != SpvOpTypePointer || !type->element ||
        (param.space != SPACE_GENERIC && param.space != ir_pointer_space(type->ir)))
        return NO_MATCH;
    return param.kind == LIB_VOID ? 0 : rank_value(param, type->element, is_signed, false);
}

static unsigned lanes_of_call(const Operand *args, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const Type *type = args[i].type;
        type = type->kind == SpvOpTypePointer && type->element ? type->element : type;
        if (type->kind == SpvOpTypeVector)
            return type->lanes;
    }
    return 1;
}

static LibSignature resolve(Reader *r, const Inst *inst, const char *name, bool is_signed,
                            const Operand *args, unsigned count, const Type *result)
{
    const IrLibrary *library = r->module->library;
    LibOverloads overloads = library_overloads(library, name);
    unsigned lanes = lanes_of_call(args, count);
    LibSignature best, offered[2];
    int best_rank = -1;
    for (uint32_t func = overloads.first; func < overloads.first + overloads.count; func++)
        for (unsigned n = library_signatures(library, func, lanes, offered); n--;) {
            if (offered[n].num_params != count)
                continue;
            int rank = MIN(rank_value(offered[n].result, result, is_signed, true), 0);
            for (unsigned i = 0; i < count; i++)
                rank += rank_argument(offered[n].params[i], args[i].type, is_signed);
            if (rank > best_rank) {
                best = offered[n];
                best_rank = rank;
            }
        }
    if (best_rank < 0)
        spirv_fail(r, inst, "no function '%s' has these types", name);
    return best;
}

static Value adapt(Reader *r, Value lane, IrType to)
{
    IrType from = ir_type_of(r->b->fn, lane);
    if (from == to || !ir_is_int(from))
        return lane;
    return to == IR_I1 ? ir_binary_imm(r->b, IR_INE, lane, 0) : ir_resize(r->b, to, lane, false);
}

void spirv_call(Reader *r, const Inst *inst, const char *name, bool is_signed, const Operand *args,
                unsigned count, const Type *result, Value *out)
{
    LibSignature signature = resolve(r, inst, name, is_signed, args, count, result);
    Value passed[MAX_LIB_PARAMS * MAX_LIB_LANES], *next = passed;
    for (unsigned i = 0; i < count; i++)
        for (uint32_t lane = 0; lane < args[i].type->lanes; lane++)
            *next++ = adapt(r, args[i].lanes[lane], library_ir_type(signature.params[i]));
    library_call(r->b, &signature, passed, out);
    for (uint32_t lane = 0; lane < result->lanes; lane++)
        out[lane] = adapt(r, out[lane], result->ir);
}

void spirv_call_with(Reader *r, const Inst *inst, const char *name, bool is_signed, uint32_t first,
                     unsigned count, Value *out)
{
    Operand args[MAX_LIB_PARAMS];
    spirv_require(r, inst, count <= MAX_LIB_PARAMS, "the operands of a built-in function");
    for (unsigned i = 0; i < count; i++)
        args[i] = spirv_operand(r, inst, first + i);
    spirv_call(r, inst, name, is_signed, args, count, inst->type, out);
}

typedef struct Variable {
    uint16_t builtin;
    bool has_dimensions;
    char function[29];
} Variable;

static const Variable variables[] = {
    {SpvBuiltInGlobalInvocationId, true, "get_global_id"},
    {SpvBuiltInGlobalSize, true, "get_global_size"},
    {SpvBuiltInGlobalOffset, true, "get_global_offset"},
    {SpvBuiltInLocalInvocationId, true, "get_local_id"},
    {SpvBuiltInWorkgroupSize, true, "get_local_size"},
    {SpvBuiltInEnqueuedWorkgroupSize, true, "get_enqueued_local_size"},
    {SpvBuiltInWorkgroupId, true, "get_group_id"},
    {SpvBuiltInNumWorkgroups, true, "get_num_groups"},
    {SpvBuiltInWorkDim, false, "get_work_dim"},
    {SpvBuiltInGlobalLinearId, false, "get_global_linear_id"},
    {SpvBuiltInLocalInvocationIndex, false, "get_local_linear_id"},
    {SpvBuiltInSubgroupSize, false, "get_sub_group_size"},
    {SpvBuiltInSubgroupMaxSize, false, "get_max_sub_group_size"},
    {SpvBuiltInNumSubgroups, false, "get_num_sub_groups"},
    {SpvBuiltInNumEnqueuedSubgroups, false, "get_enqueued_num_sub_groups"},
    {SpvBuiltInSubgroupId, false, "get_sub_group_id"},
    {SpvBuiltInSubgroupLocalInvocationId, false, "get_sub_group_local_id"},
    {SpvBuiltInSubgroupEqMask, false, "get_sub_group_eq_mask"},
    {SpvBuiltInSubgroupGeMask, false, "get_sub_group_ge_mask"},
    {SpvBuiltInSubgroupGtMask, false, "get_sub_group_gt_mask"},
    {SpvBuiltInSubgroupLeMask, false, "get_sub_group_le_mask"},
    {SpvBuiltInSubgroupLtMask, false, "get_sub_group_lt_mask"},
};

static const Variable *find_variable(Reader *r, const Inst *inst, SpvBuiltIn builtin)
{
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (variables[i].builtin == builtin)
            return &variables[i];
    spirv_fail(r, inst, "built-in variable %u is not supported", builtin);
}

void spirv_builtin_variable(Reader *r, const Inst *inst, SpvBuiltIn builtin, const Type *type,
                            Value *out)
{
    const Variable *variable = find_variable(r, inst, builtin);
    if (!variable->has_dimensions) {
        spirv_call(r, inst, variable->function, false, NULL, 0, type, out);
        return;
    }
    spirv_require(r, inst, type->kind == SpvOpTypeVector, "a vector for the built-in variable");
    for (uint32_t lane = 0; lane < type->lanes; lane++) {
        Value dimension = ir_const(r->b, IR_I32, lane);
        spirv_call(r, inst, variable->function, false, &(Operand){r->int_type, &dimension}, 1,
                   type->element, out + lane);
    }
}

bool spirv_builtin_component(Reader *r, const Inst *extract, Value *out)
{
    const Id *vector = spirv_id_at(r, extract, 0);
    if (vector->op != SpvOpLoad)
        return false;
    Inst load = spirv_decode(r, vector->at);
    Decorations decorations = spirv_id_at(r, &load, 0)->decorations;
    if (!(decorations.flags & IS_BUILTIN))
        return false;
    const Variable *variable = find_variable(r, extract, decorations.builtin);
    if (variable->has_dimensions)
        spirv_call_with(r, extract, variable->function, false, 1, 1, out);
    return variable->has_dimensions;
}
