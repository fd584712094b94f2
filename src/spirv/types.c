/* SPIR-V's types: their lanes, and their layout in memory, which is that of OpenCL C. */
#include "spirv/reader.h"

bool spirv_is_aggregate(const Type *type)
{
    return type->members || type->kind == SpvOpTypeArray;
}

bool spirv_same_lanes(const Type *a, const Type *b)
{
    return a == b || (a->lanes == b->lanes && a->lanes <= MAX_VALUE_LANES &&
                      (!a->lanes || !memcmp(a->lane_types, b->lane_types, a->lanes)));
}

static Member member_of(const Type *type, uint32_t index)
{
    const Type *element = type->element;
    return type->members ? type->members[index]
                         : (Member){element, index * element->size, index * element->lanes};
}

Member spirv_member(Reader *r, const Inst *inst, const Type *type, uint64_t index)
{
    bool is_composite = spirv_is_aggregate(type) || type->kind == SpvOpTypeVector;
    spirv_require(r, inst, is_composite && index < type->count, "the index of a member");
    return member_of(type, (uint32_t)index);
}

const Type *spirv_pointee(Reader *r, const Inst *inst, const Type *pointer)
{
    spirv_require(r, inst, pointer->kind == SpvOpTypePointer && pointer->element, "a pointer");
    return pointer->element;
}

const char *spirv_type_name(Reader *r, const Type *type, bool is_signed)
{
    static const char numbers[][7] = {"void", "bool", "char",  "short", "int",
                                      "long", "half", "float", "double"};
    static const char shapes[][10] = {"1d", "1d_buffer", "1d_array", "2d", "2d_array", "3d"};
    Arena *arena = &r->job->arena;
    switch (type->kind) {
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeFloat: return numbers[type->ir];
    case SpvOpTypeInt: return arena_printf(arena, "%s%s", is_signed ? "" : "u", numbers[type->ir]);
    case SpvOpTypeVector:
        return arena_printf(arena, "%s%u", spirv_type_name(r, type->element, is_signed),
                            type->count);
    case SpvOpTypeImage: return arena_printf(arena, "image%s_t", shapes[type->shape]);
    case SpvOpTypeSampler: return "sampler_t";
    default: return "struct";
    }
}

/* Samplers and events take the room of the pointers that compilers make of them. */
static Type basic_type(Reader *r, SpvOp kind, IrType ir)
{
    bool is_handle = kind == SpvOpTypeSampler || kind == SpvOpTypeEvent;
    uint32_t size =
        is_handle ? r->module->pointer_bytes : ir_type_bytes(r->module, ir) + (ir == IR_I1);
    uint8_t lane = (uint8_t)ir;
    return (Type){kind, ir,          ir != IR_VOID, arena_copy(&r->job->arena, &lane, 1),
                  size, MAX(size, 1)};
}

const Type *spirv_basic_type(Reader *r, SpvOp kind, IrType ir)
{
    Type type = basic_type(r, kind, ir);
    return arena_copy(&r->job->arena, &type, sizeof type);
}

static IrType number_type(Reader *r, const Inst *inst)
{
    uint32_t bits = spirv_word(r, inst, 0);
    bool is_float = inst->op == SpvOpTypeFloat;
    if (!is_pow2(bits) || bits < (is_float ? 16 : 8) || bits > 64)
        spirv_fail(r, inst, "numbers of %u bits are not supported", bits);
    if (is_float && bits == 64 && !has_word(r->input->target->extensions, "cl_khr_fp64"))
        spirv_fail(r, NULL, "it needs cl_khr_fp64, which this device lacks");
    return is_float ? (IrType)(IR_F16 + log2_u64(bits / 16)) : ir_int_type(bits / 8);
}

static IrType pointer_type(Reader *r, const Inst *inst, SpvStorageClass class)
{
    switch (class) {
    case SpvStorageClassInput: /* a built-in variable is copied to private memory */
    case SpvStorageClassFunction: return IR_PTR_PRIVATE;
    case SpvStorageClassCrossWorkgroup: return IR_PTR_GLOBAL;
    case SpvStorageClassUniformConstant: return IR_PTR_CONSTANT;
    case SpvStorageClassWorkgroup: return IR_PTR_LOCAL;
    case SpvStorageClassGeneric: return IR_PTR_GENERIC;
    default: spirv_fail(r, inst, "storage class %u is not supported", class);
    }
}

static Type image_type(Reader *r, const Inst *inst)
{
    if (!r->input->target->has_images)
        spirv_fail(r, NULL, "it needs images, which this device lacks");
    Type type = basic_type(r, SpvOpTypeImage, IR_PTR_GLOBAL);
    bool is_multisampled = spirv_word(r, inst, 4), is_array = inst->words[3];
    if (is_multisampled || inst->words[2] == 1)
        spirv_fail(r, inst, "depth and multisampled images are not supported");
    switch (inst->words[1]) {
    case SpvDim1D: type.shape = is_array ? IMAGE_1D_ARRAY : IMAGE_1D; break;
    case SpvDim2D: type.shape = is_array ? IMAGE_2D_ARRAY : IMAGE_2D; break;
    case SpvDim3D: type.shape = IMAGE_3D; break;
    case SpvDimBuffer: type.shape = IMAGE_1D_BUFFER; break;
    default: spirv_fail(r, inst, "expected the dimensions of an OpenCL image");
    }
    type.access = inst->count > 7 ? ACCESS_READ + inst->words[7] % 3 : ACCESS_READ;
    return type;
}

/* Gives a vector or an aggregate its size and its lanes. */
static Type finish_composite(Reader *r, const Inst *inst, Type type, uint64_t size, uint64_t lanes)
{
    size = align_up(size, type.align);
    if (size > MAX_OBJECT_BYTES || ++type.depth > MAX_NESTING)
        spirv_fail(r, inst, "a type is larger than 1 GiB, or nests more than %d deep", MAX_NESTING);
    type.size = (uint32_t)size;
    type.lanes = (uint32_t)MIN(lanes, MAX_VALUE_LANES + 1);
    if (!lanes || lanes > MAX_VALUE_LANES)
        return type;
    uint8_t *lane_types = NEW_UNINIT(&r->job->arena, uint8_t, lanes);
    for (uint32_t i = 0; i < type.count; i++) {
        Member member = member_of(&type, i);
        if (member.type->lanes)
            memcpy(lane_types + member.first_lane, member.type->lane_types, member.type->lanes);
    }
    type.lane_types = lane_types;
    return type;
}

static Type vector_type(Reader *r, const Inst *inst)
{
    const Type *element = spirv_type_at(r, inst, 0);
    uint32_t count = spirv_word(r, inst, 1), room = count == 3 ? 4 : count;
    spirv_require(r, inst,
                  element->kind >= SpvOpTypeBool && element->kind <= SpvOpTypeFloat &&
                      is_pow2(room) && room >= 2 && room <= MAX_LIB_LANES,
                  "2, 3, 4, 8 or 16 scalars");
    Type type = {inst->op, element->ir, .align = room * element->size, .count = count, element};
    return finish_composite(r, inst, type, type.align, count);
}

static Type array_type(Reader *r, const Inst *inst)
{
    const Type *element = spirv_type_at(r, inst, 0);
    uint64_t count = spirv_constant(r, inst, 1, UINT64_MAX);
    spirv_require(r, inst, count <= MAX_OBJECT_BYTES, "a constant length of 2^30 at most");
    Type type = {inst->op, .align = element->align, element->depth, (uint32_t)count, element};
    return finish_composite(r, inst, type, count * element->size, count * element->lanes);
}

/* Also the parameters of a function, and the two parts of a sampled image. */
static Type struct_type(Reader *r, const Inst *inst, uint32_t first, const Type *last)
{
    bool is_packed = spirv_decorations(r, inst).flags & IS_PACKED;
    Type type = {inst->op, .align = 1, .count = inst->count - first + (last != NULL)};
    type.members = NEW_ARRAY(&r->job->arena, Member, type.count + 1);
    uint64_t size = 0, lanes = 0;
    for (uint32_t i = 0; i < type.count; i++) {
        const Type *member = first + i < inst->count ? spirv_type_at(r, inst, first + i) : last;
        uint32_t align = is_packed ? 1 : member->align;
        size = align_up(size, align);
        type.members[i] = (Member){member, (uint32_t)size, (uint32_t)lanes};
        size += member->size;
        lanes += member->lanes;
        type.align = MAX(type.align, align);
        type.depth = MAX(type.depth, member->depth);
    }
    return finish_composite(r, inst, type, size, lanes);
}

static void declare_forward_pointer(Reader *r, const Inst *inst)
{
    Id *id = spirv_id_at(r, inst, 0);
    spirv_require(r, inst, !id->type, "a pointer type that is not yet declared");
    id->op = SpvOpTypePointer;
    id->type = spirv_basic_type(r, id->op, pointer_type(r, inst, spirv_word(r, inst, 1)));
}

static void declare_pointer(Reader *r, const Inst *inst)
{
    Id *id = r->ids[inst->id];
    IrType ir = pointer_type(r, inst, spirv_word(r, inst, 0));
    if (id->type == r->void_type)
        id->type = spirv_basic_type(r, inst->op, ir);
    spirv_require(r, inst, id->type->ir == ir, "the storage class that was announced");
    ((Type *)id->type)->element = spirv_type_at(r, inst, 1);
}

void spirv_declare_type(Reader *r, const Inst *inst)
{
    Type type;
    switch (inst->op) {
    case SpvOpTypeForwardPointer: declare_forward_pointer(r, inst); return;
    case SpvOpTypePointer: declare_pointer(r, inst); return;
    case SpvOpTypeVoid:
    case SpvOpTypeOpaque: type = basic_type(r, inst->op, IR_VOID); break;
    case SpvOpTypeBool: type = basic_type(r, inst->op, IR_I1); break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: type = basic_type(r, inst->op, number_type(r, inst)); break;
    case SpvOpTypeSampler:
    case SpvOpTypeEvent: type = basic_type(r, inst->op, IR_I32); break;
    case SpvOpTypeImage: type = image_type(r, inst); break;
    case SpvOpTypeVector: type = vector_type(r, inst); break;
    case SpvOpTypeArray: type = array_type(r, inst); break;
    case SpvOpTypeStruct: type = struct_type(r, inst, 0, NULL); break;
    case SpvOpTypeSampledImage:
        spirv_require(r, inst,
                      inst->count == 1 && spirv_type_at(r, inst, 0)->kind == SpvOpTypeImage,
                      "an image");
        type = struct_type(r, inst, 0, spirv_basic_type(r, SpvOpTypeSampler, IR_I32));
        break;
    case SpvOpTypeFunction:
        spirv_word(r, inst, 0);
        type = struct_type(r, inst, 1, NULL);
        type.element = spirv_type_at(r, inst, 0);
        break;
    case SpvOpTypeDeviceEvent:
    case SpvOpTypeReserveId:
    case SpvOpTypeQueue:
    case SpvOpTypePipe: spirv_fail(r, inst, "pipes and device-side enqueue are not supported");
    default: return;
    }
    r->ids[inst->id]->type = arena_copy(&r->job->arena, &type, sizeof type);
}
