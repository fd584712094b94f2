/* Control flow for Gen7, which has no goto or join and whose call is limited to two lanes.
 *
 * The joins are numbered in order. Each lane has a word that holds the number of the join that it
 * waits for, and runs once the thread has passed that join. One flag holds the lanes that run. The
 * thread itself moves only by jmpi, and skips a region if no bit of the flag is set:
 *
 *     (f0.0)          mov (16)    r127:uw 3            // goto the third join
 *                     cmp (16)    (le)f1.1 r127:uw 2
 *     (W&~f1.1.any16h) jmpi       NEXT_JOIN
 *     (f1.1)          if (16)                          // only if some lanes may be waiting
 *                     ...
 *                     endif (16)
 *
 * This is how Beignet runs these parts. Calls go through ip, as in Intel's video shaders. */
#include "target/gen/assembler.h"

enum {
    MAX_JOINS = UINT16_MAX,
    MAX_REGION_BYTES = 128 << 10, /* half of what an `if` can jump */
};

struct SoftGoto {
    const Step *end;
    uint16_t *join_numbers; /* by label; NULL if the function has no joins */
    unsigned joins_passed;
    uint32_t after_last_join; /* an offset in the code */
    bool lanes_may_wait;
    bool is_in_region;
    uint32_t region_start;
};

static GenOperand waits_for(const Assembler *a, bool is_dst)
{
    return (is_dst ? gen_dst : gen_src)(GEN_GRF, a->f->num_regs - 1, 0, GEN_UW, 1);
}

static GenInst region_opener(const Assembler *a)
{
    return (GenInst){.op = GEN_IF,
                     .exec_size = (uint8_t)a->f->lanes,
                     .predicate = GEN_PRED_NORMAL,
                     .flag = RUNNING_FLAG};
}

static void close_region(Assembler *a)
{
    SoftGoto *g = a->soft_goto;
    if (!g->is_in_region)
        return;
    GenInst opener = region_opener(a);
    opener.jip = opener.uip = (int32_t)(a->bytes.len - g->region_start);
    gen_encode(a->caps, &opener, false, a->bytes.data + g->region_start);
    asm_emit(a, &(GenInst){.op = GEN_ENDIF, .exec_size = opener.exec_size, .jip = GEN_INST_BYTES});
    g->is_in_region = false;
}

void soft_goto_mask(Assembler *a)
{
    SoftGoto *g = a->soft_goto;
    if (a->bytes.len - g->region_start > MAX_REGION_BYTES)
        close_region(a);
    if (!g->lanes_may_wait || g->is_in_region)
        return;
    GenInst opener = region_opener(a);
    g->region_start = asm_encode(a, &opener, false);
    g->is_in_region = true;
}

static void send_lanes(Assembler *a, unsigned join, Condition condition)
{
    GenInst move = {.op = GEN_MOV,
                    .exec_size = (uint8_t)a->f->lanes,
                    .dst = waits_for(a, true),
                    .src = {gen_imm(GEN_UW, join)}};
    asm_apply_condition(&move, condition);
    soft_goto_mask(a);
    asm_emit(a, &move);
}

static void find_running_lanes(Assembler *a)
{
    asm_emit(a, &(GenInst){
                    .op = GEN_CMP,
                    .exec_size = (uint8_t)a->f->lanes,
                    .condition = GEN_COND_LE,
                    .flag = RUNNING_FLAG,
                    .src = {waits_for(a, false), gen_imm(GEN_UW, a->soft_goto->joins_passed)},
                });
}

/* A compare leaves the bits of disabled lanes as they are, so those are cleared first. */
static void start_active_lanes(Assembler *a)
{
    GenOperand flag = asm_register(a, FILE_FLAG, 2 * RUNNING_FLAG, GEN_UW, 1, true);
    GenInst clear = asm_scalar(GEN_MOV, flag, gen_imm(GEN_UW, 0), (GenOperand){0});
    asm_emit(a, &clear);
    send_lanes(a, 0, (Condition){0});
    find_running_lanes(a);
}

void soft_goto_begin(Assembler *a, Steps steps)
{
    const GenFunc *f = a->f;
    SoftGoto *g = a->soft_goto = NEW(f->mach.arena, SoftGoto);
    g->end = steps.data + steps.len;
    unsigned count = 0;
    VEC_EACH (step, steps) {
        if (step->kind != STEP_JOIN)
            continue;
        if (count == MAX_JOINS)
            diag_fatal(f->job, f->fn->line, "'%s' has too many branches for this device",
                       f->fn->name);
        if (!count)
            g->join_numbers = NEW_UNINIT(f->mach.arena, uint16_t, f->mach.num_labels);
        g->join_numbers[step->label] = (uint16_t)++count;
    }
    if (count)
        start_active_lanes(a);
}

static GenInst plain_jump(void)
{
    return (GenInst){.op = GEN_JMPI, .exec_size = 1, .no_mask = true};
}

/* One that may have to become an addition to ip can have no predicate. */
static void add_jump(Assembler *a, GenInst jump, uint32_t label)
{
    if (a->has_far_jumps && jump.predicate) {
        jump.invert_predicate = !jump.invert_predicate;
        jump.jip = 2 * GEN_INST_BYTES;
        asm_emit(a, &jump);
        jump = plain_jump();
    }
    asm_branch(a, &jump, label, NO_LABEL);
}

static void jump_if_lanes_run(Assembler *a, bool any, uint32_t label)
{
    GenInst jump = plain_jump();
    jump.predicate = a->f->lanes == 8 ? GEN_PRED_ANY8H : GEN_PRED_ANY16H;
    jump.invert_predicate = !any;
    jump.flag = RUNNING_FLAG;
    add_jump(a, jump, label);
}

static void add_goto(Assembler *a, const Step *step)
{
    send_lanes(a, a->soft_goto->join_numbers[step->label], step->condition);
    close_region(a);
    if (step + 1 < a->soft_goto->end && step[1].kind == STEP_JOIN)
        return;
    if (step->condition.is_set) {
        find_running_lanes(a);
        jump_if_lanes_run(a, false, step->resume);
    } else {
        add_jump(a, plain_jump(), step->resume);
    }
}

/* A join follows, for the lanes that do not go round again. */
static void add_while(Assembler *a, const Step *step)
{
    send_lanes(a, a->soft_goto->joins_passed + 1, (Condition){0});
    send_lanes(a, 0, step->condition);
    close_region(a);
    find_running_lanes(a);
    jump_if_lanes_run(a, true, step->label);
}

static void add_uniform_jump(Assembler *a, const Step *step)
{
    /* The lanes that go back must not wait again for the joins that they have come by. */
    if (step->goes_back && a->label_offsets[step->label] < a->soft_goto->after_last_join)
        send_lanes(a, 0, (Condition){0});
    close_region(a);
    GenInst jump = plain_jump();
    asm_apply_condition(&jump, step->condition);
    add_jump(a, jump, step->label);
}

static void add_label(Assembler *a, const Step *step)
{
    SoftGoto *g = a->soft_goto;
    close_region(a);
    a->label_offsets[step->label] = a->bytes.len;
    if (step->kind != STEP_JOIN)
        return;
    g->joins_passed++;
    find_running_lanes(a);
    if (step->resume != NO_LABEL)
        jump_if_lanes_run(a, false, step->resume);
    g->after_last_join = a->bytes.len;
}

void soft_goto_flow(Assembler *a, const Step *step)
{
    if (step->kind != STEP_JUMP)
        add_label(a, step);
    else
        (step->op == GEN_GOTO    ? add_goto
         : step->op == GEN_WHILE ? add_while
                                 : add_uniform_jump)(a, step);
    a->soft_goto->lanes_may_wait = step->resume != NO_LABEL;
}

static const GenOperand ip = {.file = GEN_ARF, .type = GEN_UD, .reg = GEN_ARF_IP, .width = 1};

/* A callee uses the words of its own lanes. It leaves the flag as it was, since they all return. */
void soft_goto_call(Assembler *a, const Template *t, const GenInst *call)
{
    GenInst save = asm_scalar(GEN_ADD, call->dst, ip, gen_imm(GEN_UD, 2 * GEN_INST_BYTES));
    GenInst jump = plain_jump();
    asm_encode(a, &save, false);
    asm_fixup(a, t, &jump);
    if (a->soft_goto->join_numbers)
        send_lanes(a, 0, (Condition){0});
}

void soft_goto_return(Assembler *a, const GenInst *ret)
{
    GenOperand link = gen_src(GEN_GRF, ret->src[0].reg, ret->src[0].subreg, GEN_UD, 0);
    GenInst move = asm_scalar(GEN_MOV, ip, link, (GenOperand){0});
    asm_encode(a, &move, false);
}

bool gen_aim(const GenCaps *caps, GenInst *branch, int32_t distance)
{
    branch->jip = distance;
    int32_t units = (distance - GEN_INST_BYTES) / GEN_COMPACT_BYTES;
    if (branch->op != GEN_JMPI || !caps->has_short_jumps || units == (int16_t)units)
        return true;
    if (branch->predicate)
        return false;
    *branch = asm_scalar(GEN_ADD, ip, ip, gen_imm(GEN_D, (uint32_t)distance));
    return true;
}
