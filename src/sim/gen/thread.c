#include "sim/gen/thread.h"

#include <fenv.h>
#include <stdio.h>

#include "sim/gen/dispatch.h"

enum { TURN_INSTRUCTIONS = 1 << 16 };

static unsigned rounding_of(uint32_t control)
{
    return control >> CONTROL_ROUNDING_SHIFT & 3;
}

/* The host rounds as the running thread does, and to nearest between threads. */
static void switch_rounding(uint32_t from, uint32_t to)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (rounding_of(from) != rounding_of(to))
        fesetround(modes[rounding_of(to)]);
}

void thread_update_control(Thread *t)
{
    uint32_t control = load32(t->file + arf_offset(GEN_ARF_CONTROL));
    if (!t->group->code->model.has_denormal_modes)
        control = (control & ~CONTROL_FLOAT_DENORMALS) | CONTROL_HALF_DENORMALS;
    switch_rounding(t->control, control);
    t->control = control;
}

void thread_run(Thread *t)
{
    uint64_t limit = t->group->dispatch->program->settings.step_limit;
    t->turn_end = MIN(t->instructions + TURN_INSTRUCTIONS, limit);
    t->state = THREAD_READY;
    switch_rounding(0, t->control);
    for (const Step *step = t->resume; step;)
        step = step->run(t, step);
    switch_rounding(t->control, 0);
    if (t->state == THREAD_READY && t->instructions > limit)
        thread_fault(t, t->run_start, WHOLE_THREAD,
                     "is still running after %llu instructions; CRULLER_STEP_LIMIT sets the limit",
                     (unsigned long long)limit);
}

void thread_retire(Thread *t, const Inst *last, bool jumps)
{
    t->instructions += (uint64_t)(last + 1 - t->run_start);
    t->sends += last[1].sends_before - t->run_start->sends_before;
    if (t->group->scoreboard_cache)
        scoreboard_check(t, t->run_start, last, jumps);
    if (UNLIKELY(t->group->models_cycles))
        cycles_advance(&t->timeline, t->group->code, t->run_start, last, jumps);
}

static void describe(Fault *fault, const Thread *t, const Inst *inst, int lane, const char *format,
                     va_list args)
{
    bool names_lane = lane != WHOLE_THREAD && !inst->gen.no_mask;
    size_t id[3];
    dispatch_global_id(t->group, t->index, names_lane ? inst->gen.channel + (unsigned)lane : 0, id);
    int length = snprintf(fault->problem, sizeof fault->problem, "%swork-item (%zu, %zu, %zu) ",
                          names_lane ? "" : "the thread of ", id[0], id[1], id[2]);
    vsnprintf(fault->problem + length, sizeof fault->problem - (size_t)length, format, args);
    fault->inst = inst;
}

void thread_fault(Thread *t, const Inst *inst, int lane, const char *format, ...)
{
    fesetround(FE_TONEAREST);
    va_list args;
    va_start(args, format);
    describe(&t->group->fault, t, inst, lane, format, args);
    va_end(args);
    longjmp(t->group->on_fault, 1);
}

void thread_warn(Thread *t, const Inst *inst, int lane, const char *format, ...)
{
    if (t->group->warning.inst)
        return;
    va_list args;
    va_start(args, format);
    describe(&t->group->warning, t, inst, lane, format, args);
    va_end(args);
}
