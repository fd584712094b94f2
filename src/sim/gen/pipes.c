/* The rules follow RegDeps.cpp of Intel's assembler and Mesa's brw_fs_scoreboard.cpp. */
#include "sim/gen/pipes.h"

static unsigned message_regs(const GenInst *gen, const GenOperand *operand)
{
    const GenSend *send = &gen->send;
    if (operand == &gen->src[1])
        return MAX(send->src1_regs, send->ex_desc_in_a0);
    if (send->desc_in_a0)
        return 1;
    return operand == &gen->dst ? gen_send_dst_regs(send) : gen_send_src0_regs(send);
}

static Footprint footprint_of(const GenCaps *caps, const GenInst *gen, const GenOperand *operand)
{
    if (operand->file != GEN_GRF || operand->indirect)
        return (Footprint){0};
    unsigned size = gen_type_bytes(operand->type), stride = size, bytes;
    unsigned start = operand->reg * caps->reg_bytes + operand->subreg, lanes = gen->exec_size;
    if (gen_has_trait(gen, GEN_TRAIT_SEND)) {
        bytes = message_regs(gen, operand) * caps->reg_bytes;
    } else if (gen_has_trait(gen, GEN_TRAIT_BRANCH)) {
        bytes = operand == &gen->dst || gen->op == GEN_RET ? 8 : 4;
    } else {
        unsigned width = operand == &gen->dst ? lanes : MIN(MAX(operand->width, 1u), lanes);
        unsigned rows = lanes / width;
        bytes = ((rows - 1) * operand->vstride + (width - 1) * operand->hstride + 1) * size;
        if (rows == 1 || width == 1 || operand->vstride == width * operand->hstride)
            stride = MAX(width == 1 ? operand->vstride : operand->hstride, 1u) * size;
    }
    return (Footprint){(uint16_t)start, (uint16_t)(start + bytes), (uint8_t)MIN(stride, 128),
                       (uint8_t)size};
}

static bool has_source(const GenInst *gen, bool (*is_wanted)(GenType))
{
    for (unsigned i = 0; i < gen_ops[gen->op].num_srcs; i++)
        if (!gen_is_null(&gen->src[i]) && is_wanted(gen->src[i].type))
            return true;
    return false;
}

static bool is_long(GenType type)
{
    return gen_type_bytes(type) == 8;
}

static bool is_double(GenType type)
{
    return type == GEN_DF;
}

static bool is_integer(GenType type)
{
    return !gen_type_is_float(type);
}

static Pipe pipe_of(const Code *code, const GenInst *gen)
{
    const Model *model = &code->model;
    if (gen_has_trait(gen, GEN_TRAIT_SEND))
        return PIPE_UNORDERED;
    if (gen->op == GEN_MATH)
        return model->has_ordered_math ? PIPE_MATH : PIPE_UNORDERED;
    if (gen->op <= GEN_WAIT || gen->op == GEN_HALT)
        return PIPE_NONE;
    if (!model->has_many_pipes)
        return PIPE_FLOAT;
    if (gen_has_trait(gen, GEN_TRAIT_BRANCH))
        return PIPE_INT;
    if (model->long_pipe_is_for_doubles ? gen->dst.type == GEN_DF
                                        : is_long(gen->dst.type) || has_source(gen, is_long))
        return PIPE_LONG;
    return gen_type_is_float(gen->dst.type) ? PIPE_FLOAT : PIPE_INT;
}

static uint32_t awaited_pipes(const Code *code, const GenInst *gen)
{
    uint32_t all = (1 << NUM_ORDERED_PIPES) - 1;
    if (!code->model.has_many_pipes || gen->swsb.pipe == GEN_PIPE_ALL)
        return all;
    if (gen->swsb.pipe != GEN_PIPE_OWN)
        return 1u << (gen->swsb.pipe - GEN_PIPE_FLOAT + PIPE_FLOAT);
    /* A bare distance is in the pipe that the types of the sources suggest. */
    Pipe own = pipe_of(code, gen);
    if (own >= NUM_ORDERED_PIPES)
        return all;
    if (gen_has_trait(gen, GEN_TRAIT_BRANCH))
        return 1u << own;
    if (has_source(gen, code->model.long_pipe_is_for_doubles ? is_double : is_long))
        return 1u << PIPE_LONG;
    return 1u << (has_source(gen, is_integer) ? PIPE_INT : PIPE_FLOAT);
}

static Waits waits_of(const Code *code, const GenInst *gen)
{
    Waits waits = {gen->swsb.distance ? awaited_pipes(code, gen) : 0};
    /* Taking a token waits for whatever had it. */
    if (gen->swsb.use)
        *(gen->swsb.use == GEN_TOKEN_SRC ? &waits.reads : &waits.finishes) =
            1u << gen->swsb.token % NUM_TOKENS;
    if (gen->op == GEN_SYNC && (gen->function == GEN_SYNC_ALLRD || gen->function == GEN_SYNC_ALLWR))
        *(gen->function == GEN_SYNC_ALLRD ? &waits.reads : &waits.finishes) |=
            gen->src[0].file == GEN_IMM ? (uint32_t)gen->src[0].imm : UINT32_MAX;
    waits.reads |= waits.finishes;
    return waits;
}

void pipes_prepare(Job *job, Code *code)
{
    Usage *usage = NEW_UNINIT(&job->arena, Usage, code->insts.len);
    code->usages = usage;
    VEC_EACH (inst, code->insts) {
        const GenInst *gen = &inst->gen;
        *usage = (Usage){{footprint_of(code->caps, gen, &gen->dst)},
                         pipe_of(code, gen),
                         waits_of(code, gen),
                         gen_arf_use(code->caps, gen)};
        for (unsigned i = 0; i < 3; i++)
            usage->operands[1 + i] = footprint_of(code->caps, gen, &gen->src[i]);
        usage++;
    }
}
