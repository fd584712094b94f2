#include "sim/gen/tally.h"

void tally_run(const Thread *t)
{
    SimTally *tally = &t->group->tallies[t->run_start - t->group->code->insts.data];
    tally->executions++;
    tally->lanes += (unsigned)__builtin_popcount(t->masks[MASK_ACTIVE]);
}

static unsigned bytes_of_lane(const GenMessage *message)
{
    if (message->access == GEN_ATOMIC)
        return MAX(message->data_bytes, 4u);
    switch (message->kind) {
    case GEN_MSG_UNTYPED:
    case GEN_MSG_TYPED:
    case GEN_MSG_SAMPLER:
    case GEN_MSG_LSC_QUAD:
    case GEN_MSG_LSC_TYPED: return 4u * (unsigned)__builtin_popcount(message->channels);
    case GEN_MSG_BYTE_SCATTERED: return message->data_bytes;
    case GEN_MSG_SCATTERED:
    case GEN_MSG_LSC: return (unsigned)message->data_bytes * message->count;
    default: return 0;
    }
}

void tally_message(const Request *r)
{
    const Group *group = r->thread->group;
    group->tallies[r->inst - group->code->insts.data].bytes +=
        r->message->block_bytes ? r->message->block_bytes
                                : bytes_of_lane(r->message) * (unsigned)__builtin_popcount(r->mask);
}

void tally_collect(const Code *code, const SimTally *worker, SimTally *launch)
{
    SimTally run = {0};
    for (uint32_t i = 0; i < code->insts.len; i++) {
        const Inst *inst = &code->insts.data[i];
        launch[i].offset = inst->address;
        launch[i].executions += run.executions += worker[i].executions;
        launch[i].lanes += run.lanes += worker[i].lanes;
        launch[i].bytes += worker[i].bytes;
        if (gen_may_jump(&inst->gen) ||
            (gen_has_trait(&inst->gen, GEN_TRAIT_SEND) && inst->gen.send.eot))
            run = (SimTally){0};
    }
}
