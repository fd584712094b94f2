/* Conversions between numbers and between pointers, and bit casts. */
#include "spirv/reader.h"

typedef enum Class { INTEGER, FLOAT, POINTER, OTHER } Class;

typedef struct Conversion {
    uint16_t opcode;
    uint8_t op, from, to;
    bool is_from_signed, is_to_signed;
} Conversion;

static const Conversion conversions[] = {
    {SpvOpUConvert, IR_ZEXT, INTEGER, INTEGER, false, false},
    {SpvOpSConvert, IR_SEXT, INTEGER, INTEGER, true, true},
    {SpvOpSatConvertSToU, IR_NOP, INTEGER, INTEGER, true, false},
    {SpvOpSatConvertUToS, IR_NOP, INTEGER, INTEGER, false, true},
    {SpvOpConvertFToU, IR_F2U, FLOAT, INTEGER, false, false},
    {SpvOpConvertFToS, IR_F2S, FLOAT, INTEGER, false, true},
    {SpvOpConvertUToF, IR_U2F, INTEGER, FLOAT, false},
    {SpvOpConvertSToF, IR_S2F, INTEGER, FLOAT, true},
    {SpvOpFConvert, IR_F2F, FLOAT, FLOAT},
    {SpvOpConvertPtrToU, IR_PTR_TO_INT, POINTER, INTEGER},
    {SpvOpConvertUToPtr, IR_INT_TO_PTR, INTEGER, POINTER},
    {SpvOpPtrCastToGeneric, IR_PTR_CAST, POINTER, POINTER},
    {SpvOpGenericCastToPtr, IR_PTR_CAST, POINTER, POINTER},
    {SpvOpGenericCastToPtrExplicit, IR_PTR_CAST, POINTER, POINTER},
};

static Class class_of(const Type *type)
{
    return type->kind == SpvOpTypePointer             ? POINTER
           : ir_is_float(type->ir)                    ? FLOAT
           : ir_is_int(type->ir) && type->ir != IR_I1 ? INTEGER
                                                      : OTHER;
}

static unsigned lane_bits(const Reader *r, IrType type)
{
    return ir_is_pointer(type) ? 8 * r->module->pointer_bytes : ir_type_bits(type);
}

static Value to_integer(Reader *r, Value lane)
{
    IrType type = ir_type_of(r->b->fn, lane);
    if (ir_is_int(type))
        return lane;
    return ir_convert(r->b, ir_is_float(type) ? IR_BITCAST : IR_PTR_TO_INT,
                      ir_int_type(lane_bits(r, type) / 8), lane);
}

/* Takes the low bits, or extends with zeroes. */
static Value from_integer(Reader *r, IrType type, Value bits)
{
    if (type == IR_I1)
        return ir_binary_imm(r->b, IR_INE, ir_binary_imm(r->b, IR_AND, bits, 1), 0);
    bits = ir_resize(r->b, ir_int_type(lane_bits(r, type) / 8), bits, false);
    return ir_convert(r->b, ir_is_float(type) ? IR_BITCAST : IR_INT_TO_PTR, type, bits);
}

static Value join_lanes(Reader *r, const Value *parts, unsigned count, unsigned part_bits)
{
    Builder *b = r->b;
    if (count == 2 && part_bits == 32)
        return ir_binary(b, IR_PACK, to_integer(r, parts[0]), to_integer(r, parts[1]));
    IrType type = ir_int_type(count * part_bits / 8);
    Value joined = ir_resize(b, type, to_integer(r, parts[0]), false);
    for (unsigned i = 1; i < count; i++) {
        Value part = ir_resize(b, type, to_integer(r, parts[i]), false);
        joined = ir_binary(b, IR_OR, joined, ir_binary_imm(b, IR_SHL, part, i * part_bits));
    }
    return joined;
}

static void translate_bitcast(Reader *r, const Inst *inst, Value *out)
{
    Operand from = spirv_operand(r, inst, 0);
    const Type *to = inst->type;
    unsigned from_bits = lane_bits(r, from.type->ir), to_bits = lane_bits(r, to->ir);
    spirv_require(r, inst, to_bits && from_bits * from.type->lanes == to_bits * to->lanes,
                  "types of one size");
    for (uint32_t i = 0; i < to->lanes; i++) {
        const Value *first = from.lanes + i * to_bits / from_bits;
        unsigned shift = i * to_bits % from_bits;
        if (from.type->ir == to->ir)
            out[i] = *first;
        else if (to_bits > from_bits)
            out[i] = from_integer(r, to->ir, join_lanes(r, first, to_bits / from_bits, from_bits));
        else
            out[i] =
                from_integer(r, to->ir, ir_binary_imm(r->b, IR_LSHR, to_integer(r, *first), shift));
    }
}

static Value convert_lane(Reader *r, const Conversion *c, IrType to, Value lane)
{
    Builder *b = r->b;
    if (c->from == INTEGER && c->to == INTEGER)
        return ir_resize(b, to, lane, c->is_from_signed);
    if (c->from != c->to && (c->from == POINTER || c->to == POINTER))
        return from_integer(r, to, to_integer(r, lane));
    if (c->op == IR_PTR_CAST && ir_type_of(b->fn, lane) != to)
        lane = ir_convert(b, IR_PTR_CAST, IR_PTR_GENERIC, lane);
    return ir_convert(b, c->op, to, lane);
}

/* Rounding modes and saturation are the library's. */
static void convert_by_library(Reader *r, const Inst *inst, const Conversion *c, Operand from,
                               Value *out)
{
    Decorations decorations = spirv_decorations(r, inst);
    IrRounding usual = c->to == INTEGER ? ROUND_RTZ : ROUND_RTE;
    Value modes[] = {
        ir_const(r->b, IR_I32, c->op == IR_NOP || decorations.flags & IS_SATURATED),
        ir_const(r->b, IR_I32, decorations.flags & HAS_ROUNDING ? decorations.rounding : usual)};
    const Type *scalar = inst->type->lanes > 1 ? inst->type->element : inst->type;
    const char *name =
        arena_printf(&r->job->arena, "__convert_%s", spirv_type_name(r, scalar, c->is_to_signed));
    Operand args[] = {from, {r->int_type, &modes[0]}, {r->int_type, &modes[1]}};
    spirv_call(r, inst, name, c->is_from_signed, args, COUNT_OF(args), inst->type, out);
}

bool spirv_conversion(Reader *r, const Inst *inst, Value *out)
{
    if (inst->op == SpvOpBitcast) {
        translate_bitcast(r, inst, out);
        return true;
    }
    const Conversion *c = conversions;
    while (c->opcode != inst->op)
        if (++c == conversions + COUNT_OF(conversions))
            return false;
    Operand from = spirv_operand(r, inst, 0);
    spirv_require(r, inst,
                  class_of(from.type) == c->from && class_of(inst->type) == c->to &&
                      from.type->lanes == inst->type->lanes,
                  "types that suit the conversion");
    if (c->op == IR_NOP || spirv_decorations(r, inst).flags & (IS_SATURATED | HAS_ROUNDING))
        convert_by_library(r, inst, c, from, out);
    else
        for (uint32_t i = 0; i < from.type->lanes; i++)
            out[i] = convert_lane(r, c, inst->type->ir, from.lanes[i]);
    return true;
}
