/* Finds the values of operands, and hands each instruction to the file that translates it. */
#include "spirv/reader.h"

Value *spirv_new_lanes(Reader *r, const Inst *inst, const Type *type)
{
    if (type->lanes > MAX_VALUE_LANES)
        spirv_fail(r, inst, "a value has more than %d components", MAX_VALUE_LANES);
    return NEW_ARRAY(&r->job->scratch, Value, type->lanes + MAX_LIB_LANES);
}

/* The one check on results, so that the translators need check only their operands. */
void spirv_define(Reader *r, const Inst *inst, const Value *lanes)
{
    for (uint32_t i = 0; i < inst->type->lanes; i++)
        spirv_require(r, inst,
                      lanes[i] && ir_type_of(r->b->fn, lanes[i]) == inst->type->lane_types[i],
                      "another result type");
    Id *id = r->ids[inst->id];
    id->lanes = lanes;
    id->epoch = id->is_global ? r->block_epoch : r->function_epoch;
}

static uint32_t sampler_bits(Reader *r, const Inst *inst)
{
    uint32_t filter = spirv_word(r, inst, 2) ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST;
    spirv_require(r, inst, inst->words[0] <= SpvSamplerAddressingModeRepeatMirrored,
                  "an addressing mode");
    return inst->words[0] * SAMPLER_ADDRESS_CLAMP_TO_EDGE |
           (inst->words[1] ? SAMPLER_NORMALIZED : 0) | filter;
}

static uint64_t literal_bits(Reader *r, const Inst *inst)
{
    spirv_require(r, inst, inst->type->kind == SpvOpTypeInt || inst->type->kind == SpvOpTypeFloat,
                  "a number type");
    return spirv_word(r, inst, 0) |
           (inst->type->size == 8 ? (uint64_t)spirv_word(r, inst, 1) << 32 : 0);
}

static bool translate_constant(Reader *r, const Inst *inst, Value *out)
{
    Builder *b = r->b;
    switch (inst->op) {
    case SpvOpConstant:
    case SpvOpSpecConstant: *out = ir_const(b, inst->type->ir, literal_bits(r, inst)); return true;
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: *out = ir_const(b, IR_I1, true); return true;
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse: *out = ir_const(b, IR_I1, false); return true;
    case SpvOpConstantSampler: *out = ir_const(b, IR_I32, sampler_bits(r, inst)); return true;
    case SpvOpConstantNull:
    case SpvOpUndef:
        for (uint32_t i = 0; i < inst->type->lanes; i++) {
            IrType type = inst->type->lane_types[i];
            out[i] = inst->op == SpvOpUndef ? ir_undef(b, type) : ir_const(b, type, 0);
        }
        return true;
    default: return false;
    }
}

static void set_line(Reader *r, const Inst *inst)
{
    Id *file = spirv_id_at(r, inst, 0);
    spirv_require(r, inst, file->op == SpvOpString, "the name of a file");
    if (!file->index) {
        Inst name = spirv_decode(r, file->at);
        file->index = 1 + job_add_file(r->job, spirv_string(r, &name, 0));
    }
    r->b->line = source_line(file->index - 1, spirv_word(r, inst, 1));
}

static bool translate_note(Reader *r, const Inst *inst)
{
    if (inst->op == SpvOpLine)
        set_line(r, inst);
    else if (inst->op == SpvOpNoLine)
        r->b->line = 0;
    else
        return inst->op == SpvOpNop || inst->op == SpvOpLoopMerge ||
               inst->op == SpvOpSelectionMerge;
    return true;
}

void spirv_translate(Reader *r, const Inst *inst)
{
    Value *out = spirv_new_lanes(r, inst, inst->type);
    if (!translate_constant(r, inst, out) && !spirv_memory(r, inst, out) &&
        !spirv_composite(r, inst, out) && !spirv_conversion(r, inst, out) &&
        !spirv_arithmetic(r, inst, out) && !spirv_call_or_phi(r, inst, out) &&
        !spirv_extended(r, inst, out) && !spirv_image(r, inst, out) &&
        !spirv_synchronisation(r, inst, out) && !translate_note(r, inst))
        spirv_fail(r, inst, "the instruction is not supported here");
    if (inst->id)
        spirv_define(r, inst, out);
}

/* The operations that the specification allows in OpSpecConstantOp, and others as harmless. */
static bool is_constant_operation(SpvOp op)
{
    return (op >= SpvOpAccessChain && op <= SpvOpInBoundsPtrAccessChain) ||
           (op >= SpvOpVectorShuffle && op <= SpvOpCompositeInsert) ||
           (op >= SpvOpConvertFToU && op <= SpvOpNot);
}

static void translate_global(Reader *r, const Inst *user, const Id *id)
{
    Inst inst = spirv_decode(r, id->at);
    bool is_value = inst.op == SpvOpUndef || inst.op == SpvOpVariable ||
                    (inst.op >= SpvOpConstantTrue && inst.op <= SpvOpSpecConstantOp);
    spirv_require(r, user, is_value, "a value");
    if (inst.op == SpvOpSpecConstantOp) {
        inst.op = spirv_word(r, &inst, 0);
        spirv_require(r, &inst, is_constant_operation(inst.op), "an operation on constants");
        inst.words++;
        inst.count--;
    }
    if (++r->nesting > MAX_NESTING)
        spirv_fail(r, &inst, "constants nest more than %d deep", MAX_NESTING);
    spirv_translate(r, &inst);
    r->nesting--;
}

Operand spirv_operand(Reader *r, const Inst *inst, uint32_t index)
{
    Id *id = spirv_id_at(r, inst, index);
    if (id->is_global && id->epoch != r->block_epoch)
        translate_global(r, inst, id);
    else if (!id->is_global && (id->epoch != r->function_epoch || !id->lanes))
        spirv_fail(r, inst, "%%%u has no value here", inst->words[index]);
    return (Operand){id->type, id->lanes};
}

const Value *spirv_operand_like(Reader *r, const Inst *inst, uint32_t index, const Type *type)
{
    Operand operand = spirv_operand(r, inst, index);
    if (!spirv_same_lanes(operand.type, type))
        spirv_fail(r, inst, "%%%u has the wrong type", inst->words[index]);
    return operand.lanes;
}

Value spirv_integer(Reader *r, const Inst *inst, uint32_t index)
{
    Operand operand = spirv_operand(r, inst, index);
    spirv_require(r, inst, operand.type->kind == SpvOpTypeInt, "an integer");
    return operand.lanes[0];
}

Value spirv_pointer(Reader *r, const Inst *inst, uint32_t index)
{
    Operand operand = spirv_operand(r, inst, index);
    spirv_pointee(r, inst, operand.type);
    return operand.lanes[0];
}

uint64_t spirv_constant(Reader *r, const Inst *inst, uint32_t index, uint64_t otherwise)
{
    uint64_t bits;
    Value value = spirv_integer(r, inst, index);
    return ir_get_const(r->b->fn, value, &bits) ? bits : otherwise;
}
