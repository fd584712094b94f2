/* Finds a send's payload and passes it to its unit. The gateway's messages are served here. */
#include "sim/gen/send.h"

#include <stdatomic.h>

#include "sim/gen/bind.h"
#include "sim/gen/tally.h"

enum { MAX_PAYLOAD_BYTES = (15 + 32) * 64 };

static void signal_barrier(const Request *r)
{
    Thread *t = r->thread;
    Group *group = t->group;
    const uint8_t *header = r->header ? r->header : r->addresses;
    bool is_right = group->code->model.barrier_counts_peers
                        ? header[10] == (uint8_t)group->num_threads && header[11] == header[10]
                        : header[11] == BARRIER_NUMBER;
    if (!group->dispatch->kernel->num_barriers)
        thread_fault(t, r->inst, WHOLE_THREAD, "uses a barrier that .ze_info does not ask for");
    if (!is_right)
        thread_fault(t, r->inst, WHOLE_THREAD, "signals a barrier whose header is not from r0.2");
    if (thread_is_idle(t))
        return;
    if (t->barriers_signalled++ != t->barriers_passed)
        thread_fault(t, r->inst, WHOLE_THREAD, "signals a barrier before passing the last one");
    if (++group->barrier_arrivals == group->num_threads) {
        group->barrier_arrivals = 0;
        group->barriers_completed++;
    }
}

static void end_thread(Thread *t, const Inst *inst)
{
    if (t->num_parked)
        thread_fault(t, inst, WHOLE_THREAD, "ends while lanes 0x%x wait at offset 0x%x",
                     t->parked[0].lanes, t->parked[0].at->address);
    thread_retire(t, inst, false);
    t->state = THREAD_ENDED;
}

static void serve(const Request *r)
{
    switch ((GenMessageKind)r->message->kind) {
    case GEN_MSG_UNTYPED:
    case GEN_MSG_BYTE_SCATTERED:
    case GEN_MSG_SCATTERED:
    case GEN_MSG_LSC:
    case GEN_MSG_LSC_QUAD: serve_memory(r); break;
    case GEN_MSG_BLOCK:
    case GEN_MSG_UNALIGNED_BLOCK:
    case GEN_MSG_LSC_BLOCK: serve_block(r); break;
    case GEN_MSG_SCRATCH: serve_scratch(r); break;
    case GEN_MSG_TYPED:
    case GEN_MSG_LSC_TYPED: serve_typed(r); break;
    case GEN_MSG_SAMPLER: serve_sampler(r); break;
    case GEN_MSG_FENCE:
    case GEN_MSG_LSC_FENCE: atomic_thread_fence(memory_order_seq_cst); break;
    case GEN_MSG_BARRIER: signal_barrier(r); break;
    case GEN_MSG_END_OF_THREAD: break;
    }
}

/* Whether an extended descriptor in a0 is just the offset of a surface state. */
static bool holds_only_surface(const Code *code, const GenInst *gen)
{
    return gen->options & GEN_OPT_EX_BSO || !code->model.bindless_shift;
}

const Surface *request_surface(const Request *r)
{
    const Dispatch *dispatch = r->thread->group->dispatch;
    uint32_t index = r->message->surface;
    if (index == GEN_SURFACE_BINDLESS || index == GEN_SURFACE_STATE) {
        bool is_plain = holds_only_surface(dispatch->code, &r->inst->gen);
        index = (r->ex_desc >> (is_plain ? 0 : dispatch->code->model.bindless_shift)) /
                SURFACE_STATE_BYTES;
    }
    const Surface *surface = index < dispatch->num_surfaces ? &dispatch->surfaces[index] : NULL;
    return surface && surface->kind ? surface : NULL;
}

/* Decodes the message, and returns NULL or what is wrong with it. */
static const char *understand(const Code *code, const GenInst *gen, GenMessage *message,
                              GenMessageSize *size)
{
    const char *problem = gen_decode_message(code->caps, gen, message);
    if (problem)
        return problem;
    *size = gen_message_size(code->caps, message);
    const GenOperand *operands[] = {&gen->dst, &gen->src[0], &gen->src[1]};
    unsigned lengths[] = {gen_send_dst_regs(&gen->send), gen_send_src0_regs(&gen->send),
                          gen->send.src1_regs};
    for (unsigned i = 0; i < 3; i++) {
        if (!lengths[i] || (i == 0 && gen_is_null(&gen->dst)))
            continue;
        if (operands[i]->file != GEN_GRF || operands[i]->indirect ||
            (operands[i]->reg + lengths[i]) * code->caps->reg_bytes > code->register_bytes)
            return "a message lies beyond the registers that the kernel has";
    }
    return NULL;
}

static void deliver(Request *r, const GenInst *gen)
{
    Thread *t = r->thread;
    size_t reg_bytes = t->group->code->caps->reg_bytes;
    unsigned first_regs = gen_send_src0_regs(&gen->send);
    unsigned data_start = r->size->header + r->size->address;
    const uint8_t *first = t->file + FILE_GRF + gen->src[0].reg * reg_bytes;
    const uint8_t *second = t->file + FILE_GRF + gen->src[1].reg * reg_bytes;
    uint8_t joined[MAX_PAYLOAD_BYTES];
    r->data = second;
    if (gen->send.src1_regs && first_regs != data_start) {
        memcpy(mempcpy(joined, first, first_regs * reg_bytes), second,
               MIN(gen->send.src1_regs, 32) * reg_bytes);
        first = joined;
    }
    if (first == joined || !gen->send.src1_regs)
        r->data = first + data_start * reg_bytes;
    r->header = r->size->header ? first : NULL;
    r->addresses = first + r->size->header * reg_bytes;
    r->response =
        t->file + (gen_is_null(&gen->dst) ? FILE_TEMPORARIES : FILE_GRF + gen->dst.reg * reg_bytes);
    bool is_prefetch = r->size->response && !gen_send_dst_regs(&gen->send);
    if (UNLIKELY(t->group->tallies))
        tally_message(r);
    if (!is_prefetch)
        serve(r);
}

static uint32_t live_ex_desc(const Thread *t, const GenSend *send)
{
    return load32(t->file + arf_offset(GEN_ARF_ADDRESS) + send->ex_desc_dword % 16 * 4);
}

static void deliver_with_live_descriptors(Request r)
{
    Thread *t = r.thread;
    GenInst gen = r.inst->gen;
    if (gen.send.desc_in_a0)
        gen.send.desc = load32(t->file + arf_offset(GEN_ARF_ADDRESS));
    if (gen.send.ex_desc_in_a0 && !holds_only_surface(t->group->code, &gen)) {
        gen.send.ex_desc = r.ex_desc;
        gen.send.src1_regs = r.ex_desc >> 6 & 31;
    }
    GenMessage message;
    GenMessageSize size;
    const char *problem = understand(t->group->code, &gen, &message, &size);
    if (problem)
        thread_fault(t, r.inst, WHOLE_THREAD, "sends a bad message: %s", problem);
    r.message = &message;
    r.size = &size;
    deliver(&r, &gen);
}

/* Step.detail says that the message is known only now. */
static const Step *run_send(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    const GenSend *send = &inst->gen.send;
    Request r = {t,
                 inst,
                 &inst->message,
                 &inst->message_size,
                 step_mask(t, step),
                 send->ex_desc_in_a0 ? live_ex_desc(t, send) : send->ex_desc};
    if (r.mask && step->detail)
        deliver_with_live_descriptors(r);
    else if (r.mask)
        deliver(&r, &inst->gen);
    if (!send->eot)
        return step + 1;
    end_thread(t, inst);
    return NULL;
}

void bind_send(Binder *b)
{
    Inst *inst = b->inst;
    const GenSend *send = &inst->gen.send;
    bool is_live =
        send->desc_in_a0 || (send->ex_desc_in_a0 && !holds_only_surface(b->code, b->gen));
    const char *problem =
        is_live ? NULL : understand(b->code, b->gen, &inst->message, &inst->message_size);
    if (problem)
        bind_fail(b, problem);
    bind_predicate(b, true);
    bind_step(b, run_send)->detail = is_live;
}
