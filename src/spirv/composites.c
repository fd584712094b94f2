/* Instructions that only choose among lanes. */
#include "spirv/reader.h"

static void copy_lanes(Value *to, const Value *from, const Type *type)
{
    memcpy(to, from, type->lanes * sizeof *to);
}

static void construct(Reader *r, const Inst *inst, Value *out)
{
    uint32_t filled = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        Operand part = spirv_operand(r, inst, i);
        spirv_require(r, inst, part.type->lanes <= inst->type->lanes - filled,
                      "fewer constituents");
        copy_lanes(out + filled, part.lanes, part.type);
        filled += part.type->lanes;
    }
}

/* The member that the literal indices from operand `first` lead to. */
static Member find_member(Reader *r, const Inst *inst, const Type *type, uint32_t first)
{
    Member found = {type};
    for (uint32_t i = first; i < inst->count; i++) {
        Member inner = spirv_member(r, inst, found.type, inst->words[i]);
        found = (Member){inner.type, .first_lane = found.first_lane + inner.first_lane};
    }
    return found;
}

static void extract(Reader *r, const Inst *inst, Value *out)
{
    Operand whole = spirv_operand(r, inst, 0);
    Member member = find_member(r, inst, whole.type, 1);
    spirv_require(r, inst, spirv_same_lanes(member.type, inst->type), "the member's type");
    copy_lanes(out, whole.lanes + member.first_lane, member.type);
}

static void insert(Reader *r, const Inst *inst, Value *out)
{
    Member member = find_member(r, inst, inst->type, 2);
    copy_lanes(out, spirv_operand_like(r, inst, 1, inst->type), inst->type);
    copy_lanes(out + member.first_lane, spirv_operand_like(r, inst, 0, member.type), member.type);
}

static Operand vector_operand(Reader *r, const Inst *inst, uint32_t index)
{
    Operand vector = spirv_operand(r, inst, index);
    spirv_require(r, inst, vector.type->kind == SpvOpTypeVector, "a vector");
    return vector;
}

static void shuffle(Reader *r, const Inst *inst, Value *out)
{
    Operand first = vector_operand(r, inst, 0), second = vector_operand(r, inst, 1);
    for (uint32_t i = 0; i < inst->type->lanes; i++) {
        uint32_t choice = spirv_word(r, inst, 2 + i), beyond = choice - first.type->lanes;
        out[i] = choice < first.type->lanes    ? first.lanes[choice]
                 : beyond < second.type->lanes ? second.lanes[beyond]
                                               : ir_undef(r->b, first.type->ir);
    }
}

static Value extract_dynamic(Reader *r, const Inst *inst)
{
    Operand vector = vector_operand(r, inst, 0);
    Value choices[MAX_LIB_LANES] = {[3] = vector.lanes[0]};
    copy_lanes(choices, vector.lanes, vector.type);
    unsigned count = vector.type->lanes;
    return library_pick(r->b, choices, count == 3 ? 4 : count, spirv_integer(r, inst, 1));
}

static void insert_dynamic(Reader *r, const Inst *inst, Value *out)
{
    Operand vector = vector_operand(r, inst, 0);
    Value component = *spirv_operand_like(r, inst, 1, vector.type->element);
    Value index = spirv_integer(r, inst, 2);
    for (uint32_t i = 0; i < vector.type->lanes; i++)
        out[i] = ir_ternary(r->b, IR_SELECT, ir_binary_imm(r->b, IR_IEQ, index, i), component,
                            vector.lanes[i]);
}

static void choose(Reader *r, const Inst *inst, Value *out)
{
    Operand condition = spirv_operand(r, inst, 0);
    bool is_scalar = condition.type->lanes == 1;
    spirv_require(r, inst,
                  condition.type->ir == IR_I1 &&
                      (is_scalar || condition.type->lanes == inst->type->lanes),
                  "a bool, or one for each component");
    const Value *if_true = spirv_operand_like(r, inst, 1, inst->type);
    const Value *if_false = spirv_operand_like(r, inst, 2, inst->type);
    for (uint32_t i = 0; i < inst->type->lanes; i++)
        out[i] = ir_ternary(r->b, IR_SELECT, condition.lanes[is_scalar ? 0 : i], if_true[i],
                            if_false[i]);
}

bool spirv_composite(Reader *r, const Inst *inst, Value *out)
{
    switch (inst->op) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
    case SpvOpSampledImage:
    case SpvOpCopyObject:
    case SpvOpCopyLogical: construct(r, inst, out); break;
    case SpvOpImage: *out = spirv_operand(r, inst, 0).lanes[0]; break;
    case SpvOpCompositeExtract: extract(r, inst, out); break;
    case SpvOpCompositeInsert: insert(r, inst, out); break;
    case SpvOpVectorShuffle: shuffle(r, inst, out); break;
    case SpvOpVectorExtractDynamic:
        if (!spirv_builtin_component(r, inst, out))
            *out = extract_dynamic(r, inst);
        break;
    case SpvOpVectorInsertDynamic: insert_dynamic(r, inst, out); break;
    case SpvOpSelect: choose(r, inst, out); break;
    default: return false;
    }
    return true;
}
