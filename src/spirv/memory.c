/* Variables, addresses, loads, stores and copies. */
#include "spirv/reader.h"

typedef struct Access {
    uint32_t align;
    unsigned flags;
} Access;

/* Of an address this far into an object. */
static uint32_t offset_align(uint32_t align, uint32_t offset)
{
    return offset ? MIN(align, offset & -offset) : align;
}

static Value add_offset(Reader *r, Value address, uint64_t offset)
{
    return offset ? ir_binary_imm(r->b, IR_PTR_ADD, address, offset) : address;
}

void spirv_load(Reader *r, const Type *type, Value address, uint32_t align, unsigned flags,
                Value *out)
{
    if (!type->lanes)
        return;
    if (spirv_is_aggregate(type)) {
        for (uint32_t i = 0; i < type->count; i++) {
            Member member = spirv_member(r, NULL, type, i);
            spirv_load(r, member.type, add_offset(r, address, member.offset),
                       offset_align(align, member.offset), flags, out + member.first_lane);
        }
        return;
    }
    ir_load(r->b, MAX(type->ir, IR_I8), address, ir_access(type->lanes, align), flags, out);
    for (uint32_t i = 0; type->ir == IR_I1 && i < type->lanes; i++)
        out[i] = ir_binary_imm(r->b, IR_INE, out[i], 0);
}

static void store(Reader *r, const Type *type, Value address, uint32_t align, unsigned flags,
                  const Value *lanes)
{
    if (!type->lanes)
        return;
    if (spirv_is_aggregate(type)) {
        for (uint32_t i = 0; i < type->count; i++) {
            Member member = spirv_member(r, NULL, type, i);
            store(r, member.type, add_offset(r, address, member.offset),
                  offset_align(align, member.offset), flags, lanes + member.first_lane);
        }
        return;
    }
    Value stored[MAX_LIB_LANES];
    for (uint32_t i = 0; i < type->lanes; i++)
        stored[i] = type->ir == IR_I1 ? ir_convert(r->b, IR_ZEXT, IR_I8, lanes[i]) : lanes[i];
    ir_store(r->b, address, stored, ir_access(type->lanes, align), flags);
}

Value spirv_new_slot(Reader *r, const Type *type, Decorations decorations)
{
    IrSlot slot = {type->size, MAX(type->align, decorations.align),
                   decorations.name ? decorations.name : ""};
    return ir_leaf(r->b, IR_SLOT, IR_PTR_PRIVATE, ir_add_slot(r->module, r->b->fn, slot));
}

static void emit_block_operation(Reader *r, IrOp op, Value to, Value from, Value size,
                                 Access access)
{
    IrInst head = {(uint8_t)op, .flags = (uint16_t)access.flags, .imm = ir_access(1, access.align)};
    ir_emit(r->b, head, (Value[]){to, from, size}, 3);
}

void spirv_copy(Reader *r, Value to, Value from, const Type *type)
{
    emit_block_operation(r, IR_COPY, to, from, ir_const(r->b, IR_I32, type->size),
                         (Access){type->align});
}

/* Reads the memory operands that start at *index, if there are any, and steps past them. */
static Access read_access(Reader *r, const Inst *inst, uint32_t *index, uint32_t natural_align)
{
    uint32_t mask = *index < inst->count ? inst->words[(*index)++] : 0;
    Access access = {natural_align, mask & SpvMemoryAccessVolatileMask ? IR_VOLATILE : 0};
    if (mask & SpvMemoryAccessAlignedMask)
        access.align = spirv_word(r, inst, (*index)++);
    /* An alignment of 0 is what some compilers write when they know none. */
    access.align = is_pow2(access.align) ? access.align : 1;
    return access;
}

static Access access_through(Reader *r, const Inst *inst, uint32_t index, const Type *type)
{
    Access access = read_access(r, inst, &index, type->align);
    access.flags |= spirv_id_at(r, inst, 0)->decorations.flags & IS_VOLATILE ? IR_VOLATILE : 0;
    return access;
}

static Value global_address(Reader *r, uint32_t id)
{
    uint32_t index = spirv_global(r, id);
    return ir_leaf(r->b, IR_GLOBAL, ir_pointer_type(r->module->globals.data[index].space), index);
}

/* A large constant is copied from memory. */
static void store_operand(Reader *r, const Inst *inst, uint32_t index, Value address, Access access)
{
    const Id *id = spirv_id_at(r, inst, index);
    bool is_blank = id->op == SpvOpConstantNull || id->op == SpvOpUndef;
    bool is_composite = id->op == SpvOpConstantComposite || id->op == SpvOpSpecConstantComposite;
    if (!(is_blank || is_composite) || !id->is_global || id->type->lanes <= MAX_LIB_LANES) {
        Operand value = spirv_operand(r, inst, index);
        store(r, value.type, address, access.align, access.flags, value.lanes);
        return;
    }
    Value size = ir_const(r->b, IR_I32, id->type->size);
    access.align = MIN(access.align, id->type->align);
    if (is_blank)
        emit_block_operation(r, IR_FILL, address, ir_const(r->b, IR_I8, 0), size, access);
    else
        emit_block_operation(r, IR_COPY, address, global_address(r, inst->words[index]), size,
                             access);
}

static Value translate_variable(Reader *r, const Inst *inst)
{
    const Type *type = spirv_pointee(r, inst, inst->type);
    Decorations decorations = spirv_decorations(r, inst);
    bool is_builtin = decorations.flags & IS_BUILTIN;
    if (r->ids[inst->id]->is_global && !is_builtin)
        return global_address(r, inst->id);
    Value slot = spirv_new_slot(r, type, decorations);
    if (is_builtin) {
        Value *lanes = spirv_new_lanes(r, inst, type);
        spirv_builtin_variable(r, inst, decorations.builtin, type, lanes);
        store(r, type, slot, type->align, 0, lanes);
    } else if (inst->count > 1) {
        store_operand(r, inst, 1, slot, (Access){type->align});
    }
    return slot;
}

static void translate_load(Reader *r, const Inst *inst, Value *out)
{
    Decorations decorations = spirv_id_at(r, inst, 0)->decorations;
    if (decorations.flags & IS_BUILTIN) {
        spirv_builtin_variable(r, inst, decorations.builtin, inst->type, out);
        return;
    }
    Access access = access_through(r, inst, 1, inst->type);
    spirv_load(r, inst->type, spirv_pointer(r, inst, 0), access.align, access.flags, out);
}

static void translate_store(Reader *r, const Inst *inst)
{
    Operand pointer = spirv_operand(r, inst, 0);
    const Type *type = spirv_pointee(r, inst, pointer.type);
    spirv_require(r, inst, pointer.type->ir != IR_PTR_CONSTANT, "memory that may be written");
    store_operand(r, inst, 1, pointer.lanes[0], access_through(r, inst, 2, type));
}

/* From version 1.4, the source may have memory operands of its own. */
static void translate_copy(Reader *r, const Inst *inst)
{
    Operand to = spirv_operand(r, inst, 0);
    const Type *type = spirv_pointee(r, inst, to.type);
    spirv_require(r, inst, to.type->ir != IR_PTR_CONSTANT, "memory that may be written");
    bool is_sized = inst->op == SpvOpCopyMemorySized;
    Value size = is_sized ? spirv_integer(r, inst, 2) : ir_const(r->b, IR_I32, type->size);
    uint32_t index = 2 + is_sized;
    Access access = read_access(r, inst, &index, is_sized ? 1 : type->align);
    Access source = read_access(r, inst, &index, access.align);
    emit_block_operation(r, IR_COPY, to.lanes[0], spirv_pointer(r, inst, 1), size,
                         (Access){MIN(access.align, source.align), access.flags | source.flags});
}

static Value step_by(Reader *r, Value address, Value index, uint32_t stride)
{
    uint64_t bits;
    index = ir_resize(r->b, ir_int_type(r->module->pointer_bytes), index, true);
    Value offset = ir_arith(r->b, IR_IMUL, IR_NO_SIGNED_WRAP, index,
                            ir_const(r->b, ir_type_of(r->b->fn, index), stride), NO_VALUE);
    return ir_get_const(r->b->fn, offset, &bits) && !bits
               ? address
               : ir_binary(r->b, IR_PTR_ADD, address, offset);
}

static Value translate_access_chain(Reader *r, const Inst *inst, bool has_element)
{
    Operand base = spirv_operand(r, inst, 0);
    const Type *type = spirv_pointee(r, inst, base.type);
    Value address = base.lanes[0];
    if (has_element)
        address = step_by(r, address, spirv_integer(r, inst, 1), type->size);
    for (uint32_t i = 1 + has_element; i < inst->count; i++) {
        if (type->kind == SpvOpTypeArray || type->kind == SpvOpTypeVector) {
            type = type->element;
            address = step_by(r, address, spirv_integer(r, inst, i), type->size);
        } else {
            Member member = spirv_member(r, inst, type, spirv_constant(r, inst, i, UINT64_MAX));
            type = member.type;
            address = add_offset(r, address, member.offset);
        }
    }
    return address;
}

static void translate_lifetime(Reader *r, const Inst *inst)
{
    Value pointer = spirv_pointer(r, inst, 0);
    IrInst slot = r->b->fn->insts[pointer];
    if (slot.op == IR_SLOT && spirv_word(r, inst, 1) >= r->b->fn->slots.data[slot.imm].size)
        ir_emit(r->b, (IrInst){IR_FORGET}, &pointer, 1);
}

static Value translate_difference(Reader *r, const Inst *inst)
{
    Builder *b = r->b;
    Operand first = spirv_operand(r, inst, 0);
    uint32_t stride = spirv_pointee(r, inst, first.type)->size;
    spirv_require(r, inst, inst->type->kind == SpvOpTypeInt, "an integer result");
    IrType wide = ir_int_type(r->module->pointer_bytes);
    Value second = ir_convert(b, IR_PTR_TO_INT, wide, *spirv_operand_like(r, inst, 1, first.type));
    Value bytes = ir_binary(b, IR_ISUB, ir_convert(b, IR_PTR_TO_INT, wide, first.lanes[0]), second);
    return ir_resize(b, inst->type->ir, ir_binary_imm(b, IR_SDIV, bytes, stride), true);
}

bool spirv_memory(Reader *r, const Inst *inst, Value *out)
{
    switch (inst->op) {
    case SpvOpVariable: *out = translate_variable(r, inst); break;
    case SpvOpLoad: translate_load(r, inst, out); break;
    case SpvOpStore: translate_store(r, inst); break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: translate_copy(r, inst); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: *out = translate_access_chain(r, inst, false); break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: *out = translate_access_chain(r, inst, true); break;
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop: translate_lifetime(r, inst); break;
    case SpvOpPtrDiff: *out = translate_difference(r, inst); break;
    case SpvOpSizeOf:
        *out = ir_const(r->b, IR_I32, spirv_pointee(r, inst, spirv_operand(r, inst, 0).type)->size);
        break;
    default: return false;
    }
    return true;
}
