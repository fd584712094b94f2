/* The figures are those that IGC schedules by, in visa/LocalScheduler/LatencyTable.{h,cpp}. */
#include "sim/gen/cycles.h"

#include "sim/gen/thread.h"

typedef struct Costs {
    /* Cycles to issue one register's worth of lanes. */
    uint8_t issue, math_issue;
    /* Cycles until a result can be used. */
    uint16_t alu, accumulator, flag, math, branch;
    uint16_t local, dataport, lsc, sampler, barrier;
    uint16_t send_read; /* until a message's payload starts to leave the registers */
} Costs;

static const Costs before_xe = {2, 4, 14, 14, 14, 22, 14, 400, 400, 400, 300, 200, 2};
static const Costs from_xe = {1, 4, 10, 6, 16, 17, 23, 28, 146, 200, 214, 30, 8};

typedef struct Timing {
    unsigned issue, read, latency;
} Timing;

static Timing time_send(const Costs *costs, const Inst *inst)
{
    const GenSend *send = &inst->gen.send;
    unsigned sent = gen_send_src0_regs(send) + send->src1_regs, latency = costs->dataport;
    if (send->sfid == GEN_SFID_SAMPLER)
        latency = costs->sampler;
    else if (send->sfid == GEN_SFID_GATEWAY)
        latency = costs->barrier;
    else if (inst->message.surface == GEN_SURFACE_LOCAL)
        latency = costs->local;
    else if (send->sfid >= GEN_SFID_TGM)
        latency = costs->lsc;
    /* Each register of the payload and of the response takes a cycle. */
    return (Timing){costs->issue + sent, costs->send_read + sent,
                    latency + sent + gen_send_dst_regs(send)};
}

static bool takes_two_passes(const GenInst *gen)
{
    switch (gen->op) {
    case GEN_MATH: return gen->function == GEN_MATH_FDIV || gen->function == GEN_MATH_POW;
    case GEN_BFE:
    case GEN_BFI1:
    case GEN_BFI2:
    case GEN_BFREV:
    case GEN_CBIT:
    case GEN_FBH:
    case GEN_FBL:
    case GEN_LRP:
    case GEN_MAC:
    case GEN_MACH: return true;
    default: return false;
    }
}

static Timing time_instruction(const Code *code, const Costs *costs, const GenInst *gen)
{
    if (gen_has_trait(gen, GEN_TRAIT_BRANCH | GEN_TRAIT_NO_DST))
        return (Timing){costs->issue, 0, costs->issue};
    unsigned lane_bytes = gen->dst.type == GEN_HF && gen->src[0].type == GEN_HF ? 2 : 4;
    bool is_gather = false;
    for (unsigned i = 0; i < gen_ops[gen->op].num_srcs; i++) {
        lane_bytes =
            MAX(lane_bytes, MAX(gen_type_bytes(gen->src[i].type), gen_type_bytes(gen->dst.type)));
        is_gather |= gen->src[i].indirect && gen->src[i].vstride == GEN_VSTRIDE_PER_ROW;
    }
    unsigned passes =
        is_gather ? gen->exec_size : MAX(gen->exec_size * lane_bytes / code->caps->reg_bytes, 1u);
    if (costs == &before_xe && takes_two_passes(gen))
        passes *= 2;
    if (gen->op == GEN_MATH)
        return (Timing){passes * costs->math_issue, 0,
                        costs->math + (passes - 1) * costs->math_issue};
    unsigned kind = gen->dst.file == GEN_ARF ? gen->dst.reg & 0xf0 : GEN_ARF_NULL;
    unsigned latency =
        kind == GEN_ARF_ACC ? costs->accumulator
        : kind != GEN_ARF_NULL || (gen->condition && gen->op != GEN_SEL && gen->op != GEN_CSEL)
            ? costs->flag
            : costs->alu;
    return (Timing){passes * costs->issue, 0, latency + (passes - 1) * costs->issue};
}

typedef struct Span {
    unsigned first, end;
} Span;

static Span one_arf(unsigned reg)
{
    return (Span){256 + reg, 256 + reg + 1};
}

static Span registers_of(const Code *code, const GenInst *gen, const GenOperand *operand)
{
    if (operand->indirect)
        return one_arf(GEN_ARF_ADDRESS);
    if (operand->file == GEN_ARF && !gen_is_null(operand))
        return one_arf(operand->reg);
    Footprint bytes = footprint_of(code->caps, gen, operand);
    unsigned shift = log2_u64(code->caps->reg_bytes);
    return (Span){bytes.start >> shift,
                  MIN((bytes.end + code->caps->reg_bytes - 1u) >> shift, 256)};
}

static void await(Timeline *time, const uint64_t *times, Span span)
{
    for (unsigned i = span.first; i < span.end; i++)
        time->now = MAX(time->now, times[i]);
}

static void mark(uint64_t *times, Span span, uint64_t when)
{
    for (unsigned i = span.first; i < span.end; i++)
        times[i] = MAX(times[i], when);
}

static void await_annotation(Timeline *time, const Code *code, const GenInst *gen)
{
    Waits waits = waits_of(code, gen);
    EACH_LANE (pipe, waits.pipes)
        time->now = MAX(time->now, time->in_pipes[pipe][(gen->swsb.distance - 1) % 7]);
    EACH_LANE (token, waits.reads)
        time->now = MAX(time->now, (waits.finishes >> token & 1 ? time->token_finished
                                                                : time->token_read)[token]);
}

static void note_annotation(Timeline *time, const Code *code, const GenInst *gen, Timing timing)
{
    Pipe pipe = pipe_of(code, gen);
    if (pipe < NUM_ORDERED_PIPES) {
        uint64_t *finishes = time->in_pipes[pipe];
        memmove(finishes + 1, finishes, sizeof time->in_pipes[pipe] - sizeof *finishes);
        finishes[0] = time->now + timing.latency;
    } else if (gen->swsb.use == GEN_TOKEN_SET) {
        time->token_read[gen->swsb.token % NUM_TOKENS] = time->now + MAX(timing.read, timing.issue);
        time->token_finished[gen->swsb.token % NUM_TOKENS] = time->now + timing.latency;
    }
}

static void advance(Timeline *time, const Code *code, const Costs *costs, const Inst *inst)
{
    const GenInst *gen = &inst->gen;
    bool is_send = gen_has_trait(gen, GEN_TRAIT_SEND), has_swsb = code->caps->has_swsb;
    Span dst = gen->dst.indirect ? (Span){0} : registers_of(code, gen, &gen->dst), sources[3];
    Span flag = one_arf(GEN_ARF_FLAG + gen->flag / 2), acc = one_arf(GEN_ARF_ACC);
    /* With a software scoreboard, general registers stall an instruction only as it says. */
    for (unsigned i = 0; i < 3; i++) {
        sources[i] = registers_of(code, gen, &gen->src[i]);
        if (!has_swsb || sources[i].first >= 256)
            await(time, time->written, sources[i]);
    }
    if (has_swsb) {
        await_annotation(time, code, gen);
    } else if (dst.first < 256) {
        await(time, time->read, dst);
        if (!(gen->options & GEN_OPT_NO_DD_CHECK))
            await(time, time->written, dst);
    }
    if (gen->predicate)
        await(time, time->written, flag);
    if (gen_has_trait(gen, GEN_TRAIT_READS_ACC))
        await(time, time->written, acc);
    if (gen->op == GEN_WAIT || (gen->op == GEN_SYNC && gen->function == GEN_SYNC_BAR))
        time->now = MAX(time->now, time->barrier_done);

    Timing timing = is_send ? time_send(costs, inst) : time_instruction(code, costs, gen);
    uint64_t done = time->now + timing.latency;
    mark(time->written, dst, done);
    if (gen->condition && gen->op != GEN_SEL && gen->op != GEN_CSEL)
        mark(time->written, flag, done);
    if (gen->writes_acc)
        mark(time->written, acc, done);
    for (unsigned i = 0; i < 2 && is_send; i++)
        mark(time->read, sources[i].first < 256 ? sources[i] : (Span){0}, time->now + timing.read);
    if (is_send && inst->message.kind == GEN_MSG_BARRIER)
        time->barrier_done = done;
    if (has_swsb)
        note_annotation(time, code, gen, timing);
    time->now += timing.issue;
}

void cycles_advance(Timeline *time, const Code *code, const Inst *first, const Inst *last,
                    bool jumps)
{
    const Costs *costs = code->caps->has_swsb ? &from_xe : &before_xe;
    for (const Inst *inst = first; inst <= last; inst++)
        advance(time, code, costs, inst);
    time->now += jumps ? costs->branch : 0;
}
