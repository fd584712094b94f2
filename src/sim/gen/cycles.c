/* The figures are those that IGC schedules by, in visa/LocalScheduler/LatencyTable.{h,cpp}. */
#include "sim/gen/cycles.h"

#include "sim/gen/thread.h"

typedef struct Latencies {
    /* Cycles to issue one register's worth of lanes. */
    uint8_t issue, math_issue;
    /* Cycles until a result can be used. */
    uint16_t alu, accumulator, flag, math, branch;
    uint16_t local, dataport, lsc, sampler, barrier;
    uint16_t send_read; /* until a message's payload starts to leave the registers */
} Latencies;

static const Latencies before_xe = {2, 4, 14, 14, 14, 22, 14, 400, 400, 400, 300, 200, 2};
static const Latencies from_xe = {1, 4, 10, 6, 16, 17, 23, 28, 146, 200, 214, 30, 8};

typedef struct Timing {
    unsigned issue, read, latency;
} Timing;

static Timing time_send(const Latencies *figures, const Inst *inst)
{
    const GenSend *send = &inst->gen.send;
    unsigned sent = gen_send_src0_regs(send) + send->src1_regs, latency = figures->dataport;
    if (send->sfid == GEN_SFID_SAMPLER)
        latency = figures->sampler;
    else if (send->sfid == GEN_SFID_GATEWAY)
        latency = figures->barrier;
    else if (inst->message.surface == GEN_SURFACE_LOCAL)
        latency = figures->local;
    else if (send->sfid >= GEN_SFID_TGM)
        latency = figures->lsc;
    /* Each register of the payload and of the response takes a cycle. */
    return (Timing){figures->issue + sent, figures->send_read + sent,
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

static Timing time_instruction(const Code *code, const Latencies *figures, const GenInst *gen)
{
    if (gen_has_trait(gen, GEN_TRAIT_BRANCH | GEN_TRAIT_NO_DST))
        return (Timing){figures->issue, 0, figures->issue};
    unsigned lane_bytes = gen->dst.type == GEN_HF && gen->src[0].type == GEN_HF ? 2 : 4;
    bool is_gather = false;
    for (unsigned i = 0; i < gen_ops[gen->op].num_srcs; i++) {
        lane_bytes =
            MAX(lane_bytes, MAX(gen_type_bytes(gen->src[i].type), gen_type_bytes(gen->dst.type)));
        is_gather |= gen->src[i].indirect && gen->src[i].vstride == GEN_VSTRIDE_PER_ROW;
    }
    unsigned passes =
        is_gather ? gen->exec_size : MAX(gen->exec_size * lane_bytes / code->caps->reg_bytes, 1u);
    if (figures == &before_xe && takes_two_passes(gen))
        passes *= 2;
    if (gen->op == GEN_MATH)
        return (Timing){passes * figures->math_issue, 0,
                        figures->math + (passes - 1) * figures->math_issue};
    unsigned kind = gen->dst.file == GEN_ARF ? gen->dst.reg & 0xf0 : GEN_ARF_NULL;
    unsigned latency = kind == GEN_ARF_ACC                          ? figures->accumulator
                       : kind != GEN_ARF_NULL || gen_sets_flag(gen) ? figures->flag
                                                                    : figures->alu;
    return (Timing){passes * figures->issue, 0, latency + (passes - 1) * figures->issue};
}

/* Entries of Timeline.written. */
typedef struct Span {
    uint16_t first, end;
} Span;

struct Cost {
    Timing timing;
    uint8_t num_reads, num_writes;
    Span reads[6], writes[3];
    Span payloads[2]; /* of a send, which hardware keeps from being overwritten */
    Span overwritten;
};

/* All the registers that are neither address, accumulator nor flag count as one. */
static Span arf_span(unsigned reg)
{
    uint16_t index = (uint16_t)(FIRST_TIMED_ARF + MIN(reg, GEN_ARF_CHANNEL_ENABLE));
    return (Span){index, index + 1};
}

static Span span_of(const Code *code, const GenOperand *operand, Footprint bytes)
{
    if (operand->file == GEN_ARF && !gen_is_null(operand))
        return arf_span(operand->reg);
    unsigned reg_bytes = code->caps->reg_bytes;
    return (Span){(uint16_t)(bytes.start / reg_bytes),
                  (uint16_t)MIN((bytes.end + reg_bytes - 1) / reg_bytes, FIRST_TIMED_ARF)};
}

static void add_span(Span *list, uint8_t *count, Span span)
{
    if (span.first < span.end)
        list[(*count)++] = span;
}

/* With a software scoreboard, general registers stall an instruction only as its annotation says.
 */
static bool is_tracked(const Code *code, Span span)
{
    return !code->caps->has_swsb || span.first >= FIRST_TIMED_ARF;
}

static Cost cost_of(const Code *code, const Inst *inst, const Usage *usage)
{
    const Latencies *figures = code->caps->has_swsb ? &from_xe : &before_xe;
    const GenInst *gen = &inst->gen;
    bool is_send = gen_has_trait(gen, GEN_TRAIT_SEND);
    Cost cost = {is_send ? time_send(figures, inst) : time_instruction(code, figures, gen)};
    for (unsigned i = 0; i < 3; i++) {
        const GenOperand *source = &gen->src[i];
        Span span = source->indirect ? arf_span(GEN_ARF_ADDRESS)
                                     : span_of(code, source, usage->operands[1 + i]);
        if (is_tracked(code, span))
            add_span(cost.reads, &cost.num_reads, span);
        if (is_send && i < 2 && source->file == GEN_GRF && !source->indirect &&
            is_tracked(code, span))
            cost.payloads[i] = span;
    }
    Span dst = span_of(code, &gen->dst, usage->operands[0]);
    Span flag = arf_span(GEN_ARF_FLAG + gen->flag / 2);
    if (is_tracked(code, dst))
        add_span(cost.writes, &cost.num_writes, dst);
    if (gen->dst.file == GEN_GRF && is_tracked(code, dst) && !(gen->options & GEN_OPT_NO_DD_CHECK))
        cost.overwritten = dst;
    if (gen->predicate)
        add_span(cost.reads, &cost.num_reads, flag);
    if (gen_sets_flag(gen))
        add_span(cost.writes, &cost.num_writes, flag);
    if (gen_has_trait(gen, GEN_TRAIT_READS_ACC))
        add_span(cost.reads, &cost.num_reads, arf_span(GEN_ARF_ACC));
    if (gen->writes_acc)
        add_span(cost.writes, &cost.num_writes, arf_span(GEN_ARF_ACC));
    else if (is_send && inst->message.kind == GEN_MSG_BARRIER)
        add_span(cost.writes, &cost.num_writes, arf_span(GEN_ARF_NOTIFY));
    if (gen->op == GEN_SYNC && gen->function == GEN_SYNC_BAR)
        add_span(cost.reads, &cost.num_reads, arf_span(GEN_ARF_NOTIFY));
    return cost;
}

void cycles_prepare(Job *job, Code *code)
{
    Cost *costs = NEW_UNINIT(&job->arena, Cost, code->insts.len);
    for (uint32_t i = 0; i < code->insts.len; i++)
        costs[i] = cost_of(code, &code->insts.data[i], &code->usages[i]);
    code->costs = costs;
}

static uint64_t latest(uint64_t now, const uint64_t *times, Span span)
{
    for (unsigned i = span.first; i < span.end; i++)
        now = MAX(now, times[i]);
    return now;
}

static void mark(uint64_t *times, Span span, uint64_t when)
{
    for (unsigned i = span.first; i < span.end; i++)
        times[i] = MAX(times[i], when);
}

/* Returns when the instruction issues, which is `now` or later. */
static uint64_t follow_annotation(Timeline *time, uint64_t now, GenSwsb swsb, const Usage *usage,
                                  Timing timing)
{
    EACH_LANE (pipe, usage->waits.pipes)
        now = MAX(now, time->in_pipes[pipe][(time->issued[pipe] - swsb.distance) % 8]);
    EACH_LANE (token, usage->waits.reads)
        now = MAX(now, (usage->waits.finishes >> token & 1 ? time->token_finished
                                                           : time->token_read)[token]);
    if (usage->pipe < NUM_ORDERED_PIPES) {
        time->in_pipes[usage->pipe][time->issued[usage->pipe]++ % 8] = now + timing.latency;
    } else if (swsb.use == GEN_TOKEN_SET) {
        time->token_read[swsb.token % NUM_TOKENS] = now + MAX(timing.read, timing.issue);
        time->token_finished[swsb.token % NUM_TOKENS] = now + timing.latency;
    }
    return now;
}

void cycles_advance(Timeline *time, const Code *code, const Inst *first, const Inst *last,
                    bool jumps)
{
    bool has_swsb = code->caps->has_swsb;
    uint64_t now = time->now;
    for (const Inst *inst = first; inst <= last; inst++) {
        const Cost *cost = &code->costs[inst - code->insts.data];
        for (unsigned i = 0; i < cost->num_reads; i++)
            now = latest(now, time->written, cost->reads[i]);
        if (has_swsb) {
            now = follow_annotation(time, now, inst->gen.swsb,
                                    &code->usages[inst - code->insts.data], cost->timing);
        } else {
            now = latest(latest(now, time->written, cost->overwritten), time->read,
                         cost->overwritten);
            for (unsigned i = 0; i < 2; i++)
                mark(time->read, cost->payloads[i], now + cost->timing.read);
        }
        for (unsigned i = 0; i < cost->num_writes; i++)
            mark(time->written, cost->writes[i], now + cost->timing.latency);
        now += cost->timing.issue;
    }
    time->now = now + (jumps ? (has_swsb ? from_xe : before_xe).branch : 0);
}
