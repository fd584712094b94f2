/* Reads instructions and their operands, and never past the end of either. */
#define SPV_ENABLE_UTILITY_CODE
#include "spirv/reader.h"

extern inline void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type);

void spirv_fail(Reader *r, const Inst *inst, const char *format, ...)
{
    Buffer message = {.arena = &r->job->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    if (inst)
        buffer_printf(&message, " (opcode %u at byte %#x)", inst->op, inst->at * 4);
    diag_fatal(r->job, r->b->line, "SPIR-V module '%s': %s", r->input->name, message.data);
}

void spirv_require(Reader *r, const Inst *inst, bool holds, const char *what)
{
    if (!holds)
        spirv_fail(r, inst, "expected %s", what);
}

Inst spirv_decode(Reader *r, uint32_t at)
{
    spirv_require(r, NULL, at < r->num_words, "more instructions");
    uint32_t length = r->words[at] >> SpvWordCountShift;
    Inst inst = {r->words[at] & SpvOpCodeMask, at, 0, r->void_type, r->words + at + 1, length - 1};
    spirv_require(r, &inst, length && length <= r->num_words - at, "a whole instruction");
    bool has_result, has_type;
    SpvHasResultAndType(inst.op, &has_result, &has_type);
    if (has_type)
        inst.type = spirv_type_at(r, &inst, 0);
    if (has_result)
        spirv_id(r, &inst, inst.id = spirv_word(r, &inst, has_type));
    inst.words += has_type + has_result;
    inst.count -= has_type + has_result;
    return inst;
}

uint32_t spirv_next(const Reader *r, const Inst *inst)
{
    return inst->at + (r->words[inst->at] >> SpvWordCountShift);
}

Id *spirv_id(Reader *r, const Inst *inst, uint32_t id)
{
    if (!id || id >= r->bound)
        spirv_fail(r, inst, "%%%u is outside the module's bound", id);
    if (!r->ids[id])
        r->ids[id] = NEW(&r->job->arena, Id);
    return r->ids[id];
}

uint32_t spirv_word(Reader *r, const Inst *inst, uint32_t index)
{
    spirv_require(r, inst, index < inst->count, "more operands");
    return inst->words[index];
}

const char *spirv_string(Reader *r, const Inst *inst, uint32_t index)
{
    spirv_word(r, inst, index);
    const char *text = (const char *)(inst->words + index);
    spirv_require(r, inst, memchr(text, 0, (inst->count - index) * sizeof *inst->words),
                  "a string");
    return text;
}

Id *spirv_id_at(Reader *r, const Inst *inst, uint32_t index)
{
    return spirv_id(r, inst, spirv_word(r, inst, index));
}

const Type *spirv_type_at(Reader *r, const Inst *inst, uint32_t index)
{
    const Id *id = spirv_id_at(r, inst, index);
    if (!id->type || id->type->kind != id->op)
        spirv_fail(r, inst, "%%%u is not a type", inst->words[index]);
    return id->type;
}

Decorations spirv_decorations(Reader *r, const Inst *inst)
{
    return inst->id ? r->ids[inst->id]->decorations : (Decorations){0};
}
