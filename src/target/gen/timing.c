/* Rough costs for the scheduler. Only their proportions matter. */
#include "isa/gen/messages.h"
#include "regalloc/schedule.h"
#include "target/gen/func.h"

enum {
    ALU_LATENCY = 14,
    MATH_LATENCY = 22,
    LOCAL_LATENCY = 60,
    MEMORY_LATENCY = 200,
    SAMPLER_LATENCY = 300,
    BYTES_PER_CYCLE = 16,
    SLACK_REGS = 16, /* for alignment, and for the copies that gather a message */
};

static Timing timing_of(const void *context, MachRef ref)
{
    const GenFunc *f = context;
    const MachInst *source = &f->mach.insts.data[ref];
    if (source->kind != MACH_TARGET)
        return (Timing){2, source->kind == MACH_COPY ? ALU_LATENCY : 0};
    const GenInst *inst = &f->templates.data[source->data >> PART_BITS].inst;
    uint16_t issue = (uint16_t)MAX(
        inst->exec_size * MAX(gen_type_bytes(inst->dst.type), 4) / BYTES_PER_CYCLE, 2);
    if (inst->op == GEN_MATH)
        return (Timing){(uint16_t)(2 * issue), (uint16_t)(MATH_LATENCY + 2 * issue)};
    if (inst->op != GEN_SEND)
        return (Timing){issue, ALU_LATENCY + issue};
    if (!gen_send_dst_regs(&inst->send))
        return (Timing){issue, issue};
    bool is_local = f->caps->has_lsc ? inst->send.sfid == GEN_SFID_SLM
                                     : (inst->send.desc & 0xff) == GEN_SURFACE_LOCAL;
    return (Timing){issue, inst->send.sfid == GEN_SFID_SAMPLER ? SAMPLER_LATENCY
                           : is_local                          ? LOCAL_LATENCY
                                                               : MEMORY_LATENCY};
}

void gen_schedule(GenFunc *f, unsigned num_regs)
{
    ScheduleModel model = {.timing = timing_of, .context = f, .slow_latency = LOCAL_LATENCY};
    model.room[FILE_GRF] = (num_regs - MIN(num_regs, SLACK_REGS)) * f->caps->reg_bytes;
    model.room[FILE_FLAG] = 4u * f->caps->num_flags;
    mach_schedule(&f->mach, &model);
}
