/* Variables outside functions, and the bytes that they start with. */
#include "spirv/reader.h"

uint32_t spirv_global(Reader *r, uint32_t number)
{
    Id *id = r->ids[number];
    if (id->index)
        return id->index - 1;
    Inst inst = spirv_decode(r, id->at);
    bool is_variable = inst.op == SpvOpVariable;
    const Type *type = is_variable ? spirv_pointee(r, &inst, inst.type) : inst.type;
    Decorations decorations = id->decorations;
    IrGlobal global = {.name = decorations.name ? decorations.name
                                                : arena_printf(&r->job->arena, ".%u", number),
                       .space = is_variable ? ir_pointer_space(inst.type->ir) : SPACE_CONSTANT,
                       .size = type->size,
                       .align = MAX(type->align, decorations.align),
                       .is_exported = decorations.flags & IS_EXPORTED,
                       .is_declaration = decorations.flags & IS_IMPORTED};
    spirv_require(r, &inst, global.space != SPACE_PRIVATE && global.space != SPACE_GENERIC,
                  "a variable in global, constant or local memory");
    id->index = 1 + ir_add_global(r->module, global);
    if (!is_variable || (inst.count > 1 && global.space != SPACE_LOCAL)) {
        uint32_t constant = is_variable ? inst.words[1] : number;
        const Id *value = spirv_id(r, &inst, constant);
        spirv_require(r, &inst, value->is_global && value->type->size == type->size,
                      "an initialiser of the variable's type");
        VEC_PUSH(&r->job->arena, r->pending_initialisers, (Initialiser){id->index - 1, constant});
    }
    return id->index - 1;
}

/* Follows constant offsets and casts back to what an address was made from. */
static IrInst split_address(const IrFunc *fn, Value address, uint64_t *offset)
{
    for (*offset = 0;; address = fn->insts[address].args[0]) {
        IrInst inst = fn->insts[address];
        uint64_t step;
        if ((inst.op == IR_PTR_ADD || inst.op == IR_IADD) && ir_get_const(fn, inst.args[1], &step))
            *offset += sign_extend(step, ir_type_bits(ir_type_of(fn, inst.args[1])));
        else if (inst.op != IR_PTR_CAST && inst.op != IR_PTR_TO_INT && inst.op != IR_INT_TO_PTR)
            return inst;
    }
}

static void write_lane(Reader *r, const Inst *inst, uint32_t index, uint32_t at, uint32_t size,
                       Value lane)
{
    uint64_t bits;
    IrInst base = split_address(r->b->fn, lane, &bits);
    IrGlobal *global = &r->module->globals.data[index];
    if (base.op == IR_GLOBAL && size == r->module->pointer_bytes)
        VEC_PUSH(&r->job->arena, global->relocations, (IrRelocation){at, base.imm});
    else if (base.op == IR_CONST)
        bits += ir_const_bits(&base);
    else if (base.op != IR_UNDEF)
        spirv_fail(r, inst, "the initialiser is neither a constant nor an address");
    if (!global->bytes)
        global->bytes = arena_zalloc(&r->job->arena, global->size);
    memcpy((uint8_t *)global->bytes + at, &bits, size);
}

static void write_lanes(Reader *r, const Inst *inst, uint32_t global, uint32_t at, Operand value)
{
    if (!spirv_is_aggregate(value.type) && value.type->lanes == 1) {
        write_lane(r, inst, global, at, value.type->size, value.lanes[0]);
        return;
    }
    for (uint32_t i = 0; value.type->lanes && i < value.type->count; i++) {
        Member member = spirv_member(r, inst, value.type, i);
        write_lanes(r, inst, global, at + member.offset,
                    (Operand){member.type, value.lanes + member.first_lane});
    }
}

/* Writes operand `index`. A composite goes member by member, since it may have too many lanes. */
static void write_constant(Reader *r, const Inst *user, uint32_t index, uint32_t global,
                           uint32_t at)
{
    const Id *id = spirv_id_at(r, user, index);
    if (id->op == SpvOpConstantNull || id->op == SpvOpUndef || !id->type->size)
        return;
    if (id->op != SpvOpConstantComposite && id->op != SpvOpSpecConstantComposite) {
        write_lanes(r, user, global, at, spirv_operand(r, user, index));
        return;
    }
    Inst inst = spirv_decode(r, id->at);
    for (uint32_t i = 0; i < inst.count; i++) {
        Member member = spirv_member(r, &inst, inst.type, i);
        const Type *given = spirv_id_at(r, &inst, i)->type;
        spirv_require(r, &inst,
                      given && given->size == member.type->size &&
                          given->depth == member.type->depth,
                      "a constant of the member's type");
        write_constant(r, &inst, i, global, at + member.offset);
    }
}

void spirv_write_initialisers(Reader *r)
{
    while (r->pending_initialisers.len) {
        Initialiser next = VEC_POP(r->pending_initialisers);
        const Id *id = r->ids[next.constant];
        Inst user = {id->op, id->at, .words = &next.constant, .count = 1};
        write_constant(r, &user, 0, next.global, 0);
    }
}

const char *spirv_constant_text(Reader *r, Value pointer)
{
    uint64_t offset;
    IrInst base = split_address(r->b->fn, pointer, &offset);
    if (base.op != IR_GLOBAL || base.type != IR_PTR_CONSTANT)
        return NULL;
    spirv_write_initialisers(r);
    const IrGlobal *global = &r->module->globals.data[base.imm];
    bool is_text = global->bytes && offset < global->size &&
                   memchr(global->bytes + offset, 0, global->size - offset);
    return is_text ? (const char *)global->bytes + offset : NULL;
}
