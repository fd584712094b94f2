/* Image reads, writes and queries. */
#include <CL/cl.h>

#include "spirv/reader.h"

static Operand image_operand(Reader *r, const Inst *inst)
{
    Operand image = spirv_operand(r, inst, 0);
    spirv_require(r, inst, image.type->kind == SpvOpTypeImage, "an image");
    return image;
}

static Value image_field(Reader *r, Operand image, IrImageField field)
{
    return ir_emit(r->b, (IrInst){IR_IMAGE_INFO, IR_I32, .imm = field}, image.lanes, 1);
}

static void query_size(Reader *r, const Inst *inst, Value *out)
{
    Operand image = image_operand(r, inst);
    ImageShape shape = image.type->shape;
    spirv_require(r, inst, ir_is_int(inst->type->ir) && inst->type->ir != IR_I1, "integers");
    Value *next = out;
    *next++ = image_field(r, image, IMAGE_FIELD_WIDTH);
    if (shape >= IMAGE_2D)
        *next++ = image_field(r, image, IMAGE_FIELD_HEIGHT);
    if (shape == IMAGE_3D)
        *next++ = image_field(r, image, IMAGE_FIELD_DEPTH);
    if (shape == IMAGE_1D_ARRAY || shape == IMAGE_2D_ARRAY)
        *next++ = image_field(r, image, IMAGE_FIELD_LAYERS);
    for (; out < next; out++)
        *out = ir_resize(r->b, inst->type->ir, *out, false);
}

/* SPIR-V numbers channel orders and types from 0. */
static Value query_format(Reader *r, const Inst *inst, IrImageField field, uint32_t first)
{
    return ir_binary_imm(r->b, IR_ISUB, image_field(r, image_operand(r, inst), field), first);
}

/* One read or write. */
typedef struct Transfer {
    const char *verb;
    Operand args[3];
    unsigned count;
    const Type *texel;
    uint32_t mask; /* of the image operands */
} Transfer;

static void call_with_suffix(Reader *r, const Inst *inst, const Transfer *t, const char *suffix,
                             Value *out)
{
    spirv_call(r, inst, arena_printf(&r->job->arena, "%s_image%s", t->verb, suffix), true, t->args,
               t->count, inst->type, out);
}

/* Before version 1.4, only the image says whether its integers have a sign. */
static void transfer_by_format(Reader *r, const Inst *inst, const Transfer *t, Value *out)
{
    Builder *b = r->b;
    Value type = image_field(r, t->args[0], IMAGE_FIELD_CHANNEL_TYPE);
    uint32_t first_var = b->fn->num_vars;
    b->fn->num_vars += inst->type->lanes;
    ir_if(b, ir_binary_imm(b, IR_ULT, type, CL_UNSIGNED_INT8));
    for (int arm = 0; arm < 2; arm++) {
        if (arm)
            ir_else(b);
        call_with_suffix(r, inst, t, arm ? "ui" : "i", out);
        for (uint32_t i = 0; i < inst->type->lanes; i++)
            ir_set(b, first_var + i, out[i]);
    }
    ir_end(b, NULL);
    for (uint32_t i = 0; i < inst->type->lanes; i++)
        out[i] = ir_leaf(b, IR_GET, inst->type->ir, first_var + i);
}

static void transfer(Reader *r, const Inst *inst, Value *out)
{
    bool is_write = inst->op == SpvOpImageWrite;
    uint32_t mask_index = 2 + is_write;
    Transfer t = {is_write ? "write" : "read", .texel = inst->type,
                  .mask = mask_index < inst->count ? inst->words[mask_index] : 0};
    if (inst->op == SpvOpImageSampleExplicitLod) {
        Operand both = spirv_operand(r, inst, 0);
        spirv_require(r, inst, both.type->kind == SpvOpTypeSampledImage, "a sampled image");
        for (; t.count < 2; t.count++)
            t.args[t.count] = (Operand){both.type->members[t.count].type, both.lanes + t.count};
    } else {
        t.args[t.count++] = image_operand(r, inst);
    }
    t.args[t.count++] = spirv_operand(r, inst, 1);
    if (is_write)
        t.texel = (t.args[t.count++] = spirv_operand(r, inst, 2)).type;

    if (ir_is_float(t.texel->ir))
        call_with_suffix(r, inst, &t, t.texel->ir == IR_F16 ? "h" : "f", out);
    else if (t.mask & (SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask))
        call_with_suffix(r, inst, &t, t.mask & SpvImageOperandsSignExtendMask ? "i" : "ui", out);
    else
        transfer_by_format(r, inst, &t, out);
}

bool spirv_image(Reader *r, const Inst *inst, Value *out)
{
    switch (inst->op) {
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageRead:
    case SpvOpImageWrite: transfer(r, inst, out); break;
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod: query_size(r, inst, out); break;
    case SpvOpImageQueryOrder: *out = query_format(r, inst, IMAGE_FIELD_CHANNEL_ORDER, CL_R); break;
    case SpvOpImageQueryFormat:
        *out = query_format(r, inst, IMAGE_FIELD_CHANNEL_TYPE, CL_SNORM_INT8);
        break;
    default: return false;
    }
    return true;
}
