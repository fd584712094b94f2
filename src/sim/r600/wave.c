/* Runs a wave's control flow. A lane is active, or waits on the stack for an ELSE or a POP, or has
 * left the body of the innermost loop by a break or a continue. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/r600/wave.h"

static void local_id(const Wave *w, unsigned lane, uint32_t id[3])
{
    const Dispatch *d = w->group->dispatch;
    uint32_t linear = w->index * d->code->chip->lanes + lane;
    for (unsigned i = 0; i < 3; i++) {
        id[i] = linear % (uint32_t)d->launch->local_size[i];
        linear /= (uint32_t)d->launch->local_size[i];
    }
}

void wave_global_id(const Wave *w, unsigned lane, size_t id[3])
{
    const Launch *launch = w->group->dispatch->launch;
    uint32_t local[3];
    local_id(w, lane, local);
    for (unsigned i = 0; i < 3; i++)
        id[i] = launch->global_offset[i] + w->group->id[i] * launch->local_size[i] + local[i];
}

static void describe(const Wave *w, char text[MESSAGE_BYTES], int lane, const char *format,
                     va_list args)
{
    char problem[MESSAGE_BYTES / 2];
    size_t id[3];
    wave_global_id(w, lane == WHOLE_WAVE ? 0 : (unsigned)lane, id);
    vsnprintf(problem, sizeof problem, format, args);
    snprintf(text, MESSAGE_BYTES, "%swork-item (%zu, %zu, %zu) %s, at CF %td: %s",
             lane == WHOLE_WAVE ? "the wave of " : "", id[0], id[1], id[2], problem,
             w->cf - w->group->dispatch->code->cf.data, r600_cf_ops[w->cf->op].name);
}

void wave_fault(Wave *w, int lane, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe(w, w->group->fault, lane, format, args);
    va_end(args);
    longjmp(w->group->on_fault, 1);
}

void wave_warn(Wave *w, int lane, const char *format, ...)
{
    if (*w->group->warning)
        return;
    va_list args;
    va_start(args, format);
    describe(w, w->group->warning, lane, format, args);
    va_end(args);
}

void wave_start(Wave *w)
{
    const Dispatch *d = w->group->dispatch;
    unsigned lanes = d->code->chip->lanes, count = MIN(lanes, d->group_size - w->index * lanes);
    uint32_t elements = d->kernel->scratch_elements;
    *w = (Wave){w->group,
                w->index,
                .alive = low_mask(count),
                .active = low_mask(count),
                .stack = w->stack,
                .scratch_writes = w->scratch_writes,
                .gprs = w->gprs,
                .scratch = w->scratch};
    memset(w->gprs, POISON_BYTE, d->kernel->limits.num_gprs * NUM_CHANNELS * sizeof(Row));
    memset(w->scratch_writes, 0, elements * sizeof *w->scratch_writes);
    memset(w->scratch, POISON_BYTE, elements * NUM_CHANNELS * sizeof(Row));
    for (unsigned lane = 0; lane < count; lane++) {
        uint32_t id[3];
        local_id(w, lane, id);
        for (unsigned i = 0; i < 3; i++) {
            wave_gpr(w, R600_LOCAL_ID_GPR, i)->lanes[lane] = id[i];
            wave_gpr(w, R600_GROUP_ID_GPR, i)->lanes[lane] = w->group->id[i];
        }
    }
}

static void push(Wave *w, bool is_loop)
{
    if (w->depth == MAX_FRAMES)
        wave_fault(w, WHOLE_WAVE, "overflows the stack");
    w->stack[w->depth++] = (StackFrame){w->active, w->broken, w->continued, w->loop};
    if (is_loop) {
        w->loop = w->depth;
        w->broken = w->continued = 0;
    }
}

/* Those of the top frame's lanes that are still in the loop's body. */
static LaneMask waiting_lanes(Wave *w)
{
    if (w->depth == w->loop)
        wave_fault(w, WHOLE_WAVE, "has no branch on top of its stack");
    return w->stack[w->depth - 1].active & ~(w->broken | w->continued) & w->alive;
}

static void pop(Wave *w, unsigned count)
{
    for (; count; count--, w->depth--)
        w->active = waiting_lanes(w);
}

static void jump_if_idle(Wave *w)
{
    if (w->active)
        return;
    pop(w, w->cf->pop_count);
    w->next_cf = w->cf->address;
}

static void leave_body(Wave *w, LaneMask *leavers)
{
    if (!w->loop)
        wave_fault(w, WHOLE_WAVE, "is in no loop");
    *leavers |= w->active;
    w->active = 0;
    if (w->stack[w->loop - 1].active & ~(w->broken | w->continued))
        return;
    w->depth = w->loop;
    w->next_cf = w->cf->address;
}

static void end_loop(Wave *w)
{
    if (!w->loop || w->depth != w->loop)
        wave_fault(w, WHOLE_WAVE, "has no loop on top of its stack");
    w->active |= w->continued;
    w->continued = 0;
    if (w->active) {
        w->next_cf = w->cf->address;
        return;
    }
    StackFrame frame = w->stack[--w->depth];
    w->active = frame.active & w->alive;
    w->broken = frame.outer_broken;
    w->continued = frame.outer_continued;
    w->loop = frame.outer_loop;
}

static void run_clause(Wave *w)
{
    const R600Cf *cf = w->cf;
    if (!w->active)
        return;
    w->steps += cf->length;
    if (r600_is_alu_clause(cf)) {
        w->group->counts.cycles += cf->length;
        wave_run_alu_clause(w);
        return;
    }
    w->group->counts.sends += cf->length;
    for (uint32_t i = cf->first; i < cf->first + cf->length; i++)
        wave_fetch(w, &w->group->dispatch->code->fetches.data[i]);
}

static void step(Wave *w)
{
    const R600Cf *cf = w->cf;
    switch ((R600CfOp)cf->op) {
    case CF_NOP:
    case CF_CF_END:
    case CF_CALL_FS: break;
    case CF_PUSH: push(w, false); break;
    case CF_POP: pop(w, cf->pop_count); break;
    case CF_JUMP: jump_if_idle(w); break;
    case CF_ELSE:
        w->active = waiting_lanes(w) & ~w->active;
        jump_if_idle(w);
        break;
    case CF_LOOP_START_DX10:
        if (w->active)
            push(w, true);
        jump_if_idle(w);
        break;
    case CF_LOOP_BREAK: leave_body(w, &w->broken); break;
    case CF_CONTINUE: leave_body(w, &w->continued); break;
    case CF_END_LOOP: end_loop(w); break;
    case CF_WAIT_ACK: w->last_acknowledged = w->last_write; break;
    case CF_ALU_PUSH_BEFORE: push(w, false); /* fall through */
    case CF_TEX:
    case CF_VTX:
    case CF_ALU:
    case CF_ALU_POP_AFTER:
    case CF_ALU_POP2_AFTER:
        run_clause(w);
        pop(w, cf->op == CF_ALU_POP2_AFTER ? 2 : cf->op == CF_ALU_POP_AFTER);
        break;
    default:
        w->group->counts.sends++;
        wave_write(w);
        break;
    }
}

static void tally(const Wave *w)
{
    CfTally *counts = &w->group->tallies[w->next_cf - 1];
    counts->visits++;
    counts->runs += w->active != 0;
    counts->lanes += (unsigned)__builtin_popcountll(w->active);
}

void wave_run(Wave *w)
{
    const Dispatch *d = w->group->dispatch;
    for (uint32_t barriers = w->barriers_passed; !w->has_ended && w->barriers_passed == barriers;) {
        if (w->next_cf >= d->code->cf.len)
            wave_fault(w, WHOLE_WAVE, "runs past the end of the program");
        w->cf = &d->code->cf.data[w->next_cf++];
        if (++w->steps > d->program->settings.step_limit)
            wave_fault(w, WHOLE_WAVE,
                       "passes the limit of %" PRIu64 " instructions (CRULLER_STEP_LIMIT)",
                       d->program->settings.step_limit);
        if (UNLIKELY(w->group->tallies))
            tally(w);
        if (w->cf->op == CF_END_LOOP)
            sim_progress_advance(w->group->progress, 0);
        step(w);
        w->has_ended = w->cf->ends_program || w->cf->op == CF_CF_END;
    }
}
