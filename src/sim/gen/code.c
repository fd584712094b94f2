#include "sim/gen/code.h"

#include "sim/gen/bind.h"

const char *code_describe(Job *job, const Code *code, const Inst *inst, const char *problem)
{
    Buffer text = {.arena = &job->arena};
    uint32_t offset = inst->address % FUNCTIONS_ADDRESS;
    gen_print(&text, code->caps, &inst->gen, offset);
    Buffer squeezed = {.arena = &job->arena};
    for (const char *c = buffer_text(&text); *c; c++)
        if (*c != ' ' || (squeezed.len && c[1] != ' ' && c[1]))
            buffer_putc(&squeezed, *c);
    return arena_printf(&job->arena, "%s\n  in %s at offset 0x%x: %s", problem,
                        inst->address < FUNCTIONS_ADDRESS ? code->name : "a function", offset,
                        buffer_text(&squeezed));
}

void code_fail(Job *job, const Code *code, const Inst *inst, const char *problem)
{
    diag_fatal(job, 0, "%s", code_describe(job, code, inst, problem));
}

void code_decode(Job *job, Code *code, const uint8_t *bytes, uint32_t size, uint32_t address)
{
    VEC_RESERVE(&job->arena, code->insts, code->insts.len + size / GEN_COMPACT_BYTES + 1);
    for (uint32_t offset = 0, length; offset < size; offset += length) {
        Inst inst = {.address = address + offset};
        length = gen_decode(code->caps, bytes + offset, size - offset, &inst.gen);
        if (!length)
            diag_fatal(job, 0, "the bytes at offset 0x%x of %s are not an instruction", offset,
                       code->name);
        const char *breach = inst.gen.op == GEN_ILLEGAL ? NULL : gen_check(code->caps, &inst.gen);
        if (breach)
            code_fail(job, code, &inst, breach);
        VEC_PUSH(&job->arena, code->insts, inst);
    }
    VEC_PUSH(&job->arena, code->insts, (Inst){.address = address + size, .gen.exec_size = 1});
}

const Inst *code_find(const Code *code, uint32_t address)
{
    const Inst *inst = code->insts.data;
    for (uint32_t count = code->insts.len; count > 1; count -= count / 2)
        inst += inst[count / 2].address <= address ? count / 2 : 0;
    return inst->address == address ? inst : NULL;
}

static bool reads_wide_accumulator(const Code *code)
{
    VEC_EACH (inst, code->insts)
        if (inst->gen.op == GEN_MACH && (inst->gen.writes_acc || !code->model.plain_mach_is_low))
            return true;
    return false;
}

void code_bind(Job *job, Code *code)
{
    Binder b = {.job = job, .code = code, .keeps_wide_acc = reads_wide_accumulator(code)};
    uint32_t *first_steps = NEW_UNINIT(&job->scratch, uint32_t, code->insts.len), sends = 0;
    VEC_RESERVE(&job->arena, b.steps, code->insts.len * 2);
    for (uint32_t i = 0; i < code->insts.len; i++) {
        Inst *inst = &code->insts.data[i];
        first_steps[i] = b.steps.len;
        inst->sends_before = sends;
        sends += gen_has_trait(&inst->gen, GEN_TRAIT_SEND);
        code->num_branches += gen_may_jump(&inst->gen);
        bind_start(&b, inst);
        if (gen_has_trait(&inst->gen, GEN_TRAIT_SEND))
            bind_send(&b);
        else if (gen_has_trait(&inst->gen, GEN_TRAIT_BRANCH | GEN_TRAIT_NO_DST))
            bind_flow(&b);
        else
            bind_arithmetic(&b);
        if (gen_may_jump(&inst->gen) && !gen_has_trait(&inst->gen, GEN_TRAIT_BRANCH))
            bind_jump_by_ip(&b);
    }
    for (uint32_t i = 0; i < code->insts.len; i++)
        code->insts.data[i].steps = &b.steps.data[first_steps[i]];
    arena_free(&job->scratch);
}
