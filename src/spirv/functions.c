/* Functions, calls and control flow. Blocks become labels, and each phi becomes variables that the
 * blocks before it set. Blocks are translated as branches reach them, so each comes after those
 * that dominate it, whatever the order in the module. */
#include <stdlib.h>

#include "spirv/reader.h"

struct PhiInput {
    uint32_t phi_at, operand;
    PhiInput *next;
};

typedef struct Case {
    uint64_t value;
    uint32_t block;
} Case;

enum { MAX_CASES_IN_A_ROW = 4 };

static const Type *function_type(Reader *r, const Inst *function)
{
    const Type *type = spirv_type_at(r, function, 1);
    spirv_require(r, function, type->kind == SpvOpTypeFunction, "a function type");
    if (type->lanes > MAX_VALUE_LANES || type->element->lanes > MAX_LIB_LANES)
        spirv_fail(r, function, "a function takes more than %d components, or returns more than %d",
                   MAX_VALUE_LANES, MAX_LIB_LANES);
    return type;
}

uint32_t spirv_function(Reader *r, uint32_t number)
{
    Id *id = r->ids[number];
    if (id->index)
        return id->index - 1;
    Inst inst = spirv_decode(r, id->at);
    const Type *type = function_type(r, &inst);
    const char *name = id->decorations.name;
    id->index =
        1 + ir_add_func(r->module, name ? name : arena_printf(&r->job->arena, ".%u", number));
    IrFunc *fn = r->module->funcs.data[id->index - 1];
    fn->param_types = type->lane_types;
    fn->num_params = type->lanes;
    fn->result_types = type->element->lane_types;
    fn->num_results = type->element->lanes;
    fn->is_exported = r->input->keep_exported && id->decorations.flags & IS_EXPORTED;
    /* DontInline is not followed: unoptimised modules have it on every function. */
    fn->inlining = inst.words[0] & SpvFunctionControlInlineMask ? INLINE_ALWAYS : INLINE_AUTO;
    VEC_PUSH(&r->job->arena, r->pending_functions, number);
    return id->index - 1;
}

static void translate_call(Reader *r, const Inst *inst, Value *out)
{
    const Id *callee = spirv_id_at(r, inst, 0);
    spirv_require(r, inst, callee->op == SpvOpFunction, "a function");
    Inst definition = spirv_decode(r, callee->at);
    const Type *type = function_type(r, &definition);
    Value *args = spirv_new_lanes(r, inst, type);
    for (uint32_t i = 0; i < type->count; i++) {
        Member param = type->members[i];
        memcpy(args + param.first_lane, spirv_operand_like(r, inst, 1 + i, param.type),
               param.type->lanes * sizeof *args);
    }
    ir_call(r->b, spirv_function(r, inst->words[0]), args, out);
}

bool spirv_call_or_phi(Reader *r, const Inst *inst, Value *out)
{
    if (inst->op == SpvOpFunctionCall)
        translate_call(r, inst, out);
    else if (inst->op == SpvOpPhi)
        for (uint32_t i = 0; i < inst->type->lanes; i++)
            out[i] = ir_leaf(r->b, IR_GET, inst->type->lane_types[i], r->ids[inst->id]->number + i);
    else
        return false;
    return true;
}

static Id *find_block(Reader *r, const Inst *inst, uint32_t number)
{
    Id *id = spirv_id(r, inst, number);
    spirv_require(r, inst,
                  id->op == SpvOpLabel && id->at > r->function_at && id->at < r->function_end,
                  "a block of this function");
    if (id->epoch != r->function_epoch) {
        id->epoch = r->function_epoch;
        id->is_queued = false;
        id->phi_inputs = NULL;
    }
    return id;
}

static void find_phis(Reader *r)
{
    Inst inst = spirv_decode(r, r->function_at);
    while (inst.op != SpvOpFunctionEnd)
        inst = spirv_decode(r, spirv_next(r, &inst));
    r->function_end = inst.at;
    for (uint32_t at = r->function_at; at < r->function_end; at = spirv_next(r, &inst)) {
        inst = spirv_decode(r, at);
        if (inst.op != SpvOpPhi)
            continue;
        r->ids[inst.id]->number = r->b->fn->num_vars;
        r->b->fn->num_vars += inst.type->lanes;
        for (uint32_t i = 0; i < inst.count; i += 2) {
            Id *parent = find_block(r, &inst, spirv_word(r, &inst, i + 1));
            PhiInput input = {at, i, parent->phi_inputs};
            parent->phi_inputs = arena_copy(&r->job->scratch, &input, sizeof input);
        }
    }
}

/* Only a phi reads its variables, so they may be set whichever way the block then goes. */
static void set_phi_inputs(Reader *r, const Id *block)
{
    for (const PhiInput *input = block->phi_inputs; input; input = input->next) {
        Inst phi = spirv_decode(r, input->phi_at);
        const Value *lanes = spirv_operand_like(r, &phi, input->operand, phi.type);
        for (uint32_t i = 0; i < phi.type->lanes; i++)
            ir_set(r->b, r->ids[phi.id]->number + i, lanes[i]);
    }
}

static uint32_t reach_block(Reader *r, const Inst *inst, uint32_t number)
{
    Id *block = find_block(r, inst, number);
    if (!block->is_queued) {
        block->is_queued = true;
        block->number = r->b->fn->num_labels++;
        VEC_PUSH(&r->job->arena, r->pending_blocks, number);
    }
    return block->number;
}

static void branch_if(Reader *r, const Inst *inst, Value condition, uint32_t block)
{
    ir_if(r->b, condition);
    ir_goto(r->b, reach_block(r, inst, block));
    ir_end(r->b, NULL);
}

static int compare_cases(const void *first, const void *second)
{
    const Case *a = first, *b = second;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (a->block > b->block) - (a->block < b->block);
}

static void search_cases(Reader *r, const Inst *inst, Value selector, const Case *cases,
                         uint32_t count)
{
    for (; count > MAX_CASES_IN_A_ROW; cases += count / 2, count -= count / 2) {
        ir_if(r->b, ir_binary_imm(r->b, IR_ULT, selector, cases[count / 2].value));
        search_cases(r, inst, selector, cases, count / 2);
        ir_end(r->b, NULL);
    }
    for (uint32_t i = 0; i < count; i++)
        branch_if(r, inst, ir_binary_imm(r->b, IR_IEQ, selector, cases[i].value), cases[i].block);
    ir_goto(r->b, reach_block(r, inst, spirv_word(r, inst, 1)));
}

static void translate_switch(Reader *r, const Inst *inst)
{
    Value selector = spirv_integer(r, inst, 0);
    unsigned bits = ir_type_bits(ir_type_of(r->b->fn, selector)), width = bits == 64 ? 2 : 1;
    Case *cases = NEW_UNINIT(&r->job->scratch, Case, inst->count);
    uint32_t count = 0;
    for (uint32_t i = 2; i < inst->count; i += width + 1) {
        uint32_t block = spirv_word(r, inst, i + width);
        uint64_t value = inst->words[i] | (uint64_t)inst->words[i + width - 1] << 32;
        cases[count++] = (Case){value & low_mask(bits), block};
    }
    qsort(cases, count, sizeof *cases, compare_cases);
    search_cases(r, inst, selector, cases, count);
}

static void translate_terminator(Reader *r, const Inst *inst)
{
    Operand condition;
    switch (inst->op) {
    case SpvOpBranch: ir_goto(r->b, reach_block(r, inst, spirv_word(r, inst, 0))); break;
    case SpvOpBranchConditional:
        condition = spirv_operand(r, inst, 0);
        spirv_require(r, inst, condition.type->kind == SpvOpTypeBool, "a bool");
        branch_if(r, inst, condition.lanes[0], spirv_word(r, inst, 1));
        ir_goto(r->b, reach_block(r, inst, spirv_word(r, inst, 2)));
        break;
    case SpvOpSwitch: translate_switch(r, inst); break;
    case SpvOpReturn:
        spirv_require(r, inst, !r->return_type->lanes, "a value to return");
        ir_return(r->b, NULL, 0);
        break;
    case SpvOpReturnValue:
        ir_return(r->b, spirv_operand_like(r, inst, 0, r->return_type), r->return_type->lanes);
        break;
    default: ir_unreachable(r->b);
    }
}

static void translate_block(Reader *r, const Id *block)
{
    r->block_epoch++;
    Inst inst = spirv_decode(r, block->at);
    for (;;) {
        inst = spirv_decode(r, spirv_next(r, &inst));
        if (inst.op >= SpvOpBranch && inst.op <= SpvOpUnreachable)
            break;
        spirv_require(r, &inst, inst.op != SpvOpLabel && inst.op != SpvOpFunctionEnd,
                      "a branch or a return");
        spirv_translate(r, &inst);
    }
    set_phi_inputs(r, block);
    translate_terminator(r, &inst);
}

/* A kernel's by-value argument comes as a pointer to its bytes. */
static void receive_parameter(Reader *r, const Inst *inst, uint32_t index, Member param)
{
    Builder *b = r->b;
    spirv_require(r, inst, spirv_same_lanes(inst->type, param.type), "the parameter's type");
    const KernelArg *arg = b->fn->kernel ? &b->fn->kernel->args[index] : NULL;
    Decorations decorations = spirv_decorations(r, inst);
    Value *lanes = spirv_new_lanes(r, inst, param.type);
    if (arg)
        *lanes = ir_leaf(b, IR_PARAM, b->fn->param_types[index], index);
    else
        for (uint32_t i = 0; i < param.type->lanes; i++)
            lanes[i] = ir_leaf(b, IR_PARAM, param.type->lane_types[i], param.first_lane + i);
    if (decorations.flags & IS_BY_VALUE) {
        const Type *type = spirv_pointee(r, inst, inst->type);
        Value copy = spirv_new_slot(r, type, decorations);
        spirv_copy(r, copy, *lanes, type);
        *lanes = copy;
    } else if (arg && arg->kind == ARG_VALUE) {
        spirv_load(r, inst->type, *lanes, inst->type->align, 0, lanes);
    }
    spirv_define(r, inst, lanes);
}

/* Steps past lines and debugging notes. */
static Inst next_in_header(Reader *r, Inst inst)
{
    do
        inst = spirv_decode(r, spirv_next(r, &inst));
    while (inst.op == SpvOpLine || inst.op == SpvOpNoLine || inst.op == SpvOpExtInst);
    return inst;
}

const Type *spirv_parameters(Reader *r, uint32_t id, Inst **params)
{
    Inst inst = spirv_decode(r, r->ids[id]->at);
    const Type *type = function_type(r, &inst);
    *params = NEW_UNINIT(&r->job->arena, Inst, type->count + 1);
    for (uint32_t i = 0; i <= type->count; i++) {
        (*params)[i] = inst = next_in_header(r, inst);
        bool starts_body = inst.op == SpvOpLabel || inst.op == SpvOpFunctionEnd;
        spirv_require(r, &inst, i < type->count ? inst.op == SpvOpFunctionParameter : starts_body,
                      "the parameters of the function's type");
    }
    return type;
}

void spirv_translate_function(Reader *r, uint32_t id, IrFunc *fn)
{
    Inst *params;
    const Type *type = spirv_parameters(r, id, &params);
    const Inst *entry = &params[type->count];
    if (entry->op == SpvOpFunctionEnd) {
        spirv_require(r, entry, !fn->kernel, "the body of a kernel");
        return;
    }
    ArenaMark mark = arena_mark(&r->job->scratch);
    ir_begin_raw(r->b, r->module, fn);
    r->function_epoch = ++r->block_epoch;
    r->function_at = r->ids[id]->at;
    r->return_type = type->element;
    for (uint32_t i = 0; i < type->count; i++)
        receive_parameter(r, &params[i], i, type->members[i]);
    find_phis(r);
    /* Nothing branches to the first block, so a function of one block has no labels. */
    translate_block(r, find_block(r, entry, entry->id));
    while (r->pending_blocks.len) {
        const Id *block = r->ids[VEC_POP(r->pending_blocks)];
        spirv_require(r, entry, block->at != entry->at, "no branch to the first block");
        ir_label(r->b, block->number);
        translate_block(r, block);
    }
    ir_finish(r->b);
    r->b->line = 0;
    arena_release(&r->job->scratch, mark);
}
