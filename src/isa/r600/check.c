/* Checks a whole kernel against the rules that need no running of it. */
#include "isa/r600/rules.h"

typedef struct Checker {
    Arena *arena;
    const R600Code *code;
    R600Limits limits;
    R600Verdict verdict;
    const R600Cf *cf;
    const R600Alu *alu; /* the operation in hand, if any */
    /* Of the clause. */
    unsigned previous_slots, queued;
    bool has_address;
} Checker;

static void note(Checker *c, const char **finding, const char *problem)
{
    if (*finding)
        return;
    Buffer text = {.arena = c->arena};
    buffer_printf(&text, "%s, at CF %td: ", problem, c->cf - c->code->cf.data);
    if (c->alu)
        r600_print_alu(c->alu, &text);
    else
        r600_print_cf(c->cf, &text);
    *finding = text.data;
}

static void require(Checker *c, bool holds, const char *problem)
{
    if (!holds)
        note(c, &c->verdict.error, problem);
}

static void expect(Checker *c, bool holds, const char *problem)
{
    if (!holds)
        note(c, &c->verdict.deviation, problem);
}

static void check_gpr(Checker *c, unsigned gpr)
{
    require(c, gpr < c->limits.num_gprs, "a register is beyond those that the kernel reserves");
}

static R600Read check_src(Checker *c, R600Src src)
{
    R600Read read = {READ_NOTHING, src.channel, src.select + 1u + src.is_relative * SRC_CONSTANTS};
    unsigned constant = src.select - (unsigned)SRC_CONSTANTS;
    require(c, !src.is_relative || (c->has_address && src.select < SRC_CONSTANTS),
            "a relative source is no register, or follows no MOVA of its clause");
    if (src.select < SRC_CONSTANTS) {
        check_gpr(c, src.select);
        read.kind = READ_GPR;
    } else if (constant < NUM_LOCKS * LOCK_WINDOW) {
        require(c, constant % LOCK_WINDOW < c->cf->locks[constant / LOCK_WINDOW].lines * LOCK_LINE,
                "a constant is not locked");
        read.kind = READ_CONSTANT;
    } else if (src.select >= SRC_ZERO && src.select <= SRC_LITERAL) {
        read.kind = READ_IMMEDIATE;
    } else if (src.select == SRC_PV || src.select == SRC_PS) {
        require(c, c->previous_slots >> (src.select == SRC_PS ? SLOT_T : src.channel) & 1,
                "the previous bundle of the clause left no such result");
        read.kind = READ_FORWARDED;
    } else {
        require(c,
                r600_has_compute(c->code->chip) &&
                    (src.select == SRC_QUEUE_POP || src.select == SRC_WAVE_ID ||
                     src.select == SRC_ENGINE_ID),
                "a source is unknown");
    }
    return read;
}

static bool is_repeated(const R600Bundle *bundle, const R600Alu *alu, unsigned count)
{
    for (unsigned slot = 0; slot < count; slot++)
        if (!(bundle->used >> slot & 1) || bundle->slots[slot].op != alu->op ||
            memcmp(bundle->slots[slot].src, alu->src, sizeof alu->src) != 0)
            return false;
    return true;
}

static void check_slot(Checker *c, const R600Bundle *bundle, unsigned slot)
{
    const R600Alu *alu = c->alu;
    R600Slots slots = r600_slots(c->code->chip, alu->op);
    require(c, slots != SLOTS_NO, "the chip lacks the operation");
    (alu->op == ALU_FLT_TO_INT ? expect : require)(c, slots != SLOTS_V || slot != SLOT_T,
                                                   "a vector operation is in the t slot");
    if (slots == SLOTS_V3 || slots == SLOTS_V4)
        require(c, is_repeated(bundle, alu, slots == SLOTS_V3 ? 3 : 4),
                "the operation is not repeated over its slots");
    if (alu->op == ALU_MBCNT_32LO_ACCUM_PREV_INT)
        require(c, slot < SLOT_W && bundle->used >> slot & 2, "there is no result to accumulate");
    require(c, !alu->index_mode && !alu->lds_offset && alu->predicate != 1, "a mode is unknown");
    if (!r600_writes_gpr(alu))
        return;
    check_gpr(c, alu->gpr);
    require(c, !alu->is_relative || c->has_address, "a relative write follows no MOVA");
    const R600Alu *other = &bundle->slots[alu->channel];
    if (slot == SLOT_T && bundle->used >> alu->channel & 1 && r600_writes_gpr(other))
        expect(c,
               other->gpr != alu->gpr || other->is_relative != alu->is_relative ||
                   other->predicate != alu->predicate,
               "two slots write one channel of a register");
}

static void check_bundle(Checker *c, const R600Bundle *bundle, bool is_last)
{
    GprPorts gprs = {0};
    ConstantPorts constants = {0};
    unsigned results = 0, exclusive = 0, properties = 0;
    bool pops = false, loads_address = false;
    EACH_BIT (slot, bundle->used) {
        const R600Alu *alu = c->alu = &bundle->slots[slot];
        const R600AluInfo *info = &r600_alu_ops[alu->op];
        R600Read reads[3] = {0};
        for (unsigned i = 0; i < info->num_srcs; i++) {
            reads[i] = check_src(c, alu->src[i]);
            pops |= alu->src[i].select == SRC_QUEUE_POP;
        }
        check_slot(c, bundle, (unsigned)slot);
        require(c,
                alu->bank_swizzle < (slot == SLOT_T ? NUM_TRANS_SWIZZLES : NUM_VECTOR_SWIZZLES) &&
                    r600_claim_gprs(&gprs, reads, slot == SLOT_T, alu->bank_swizzle),
                "the bank swizzle has no read port for a source");
        require(c, r600_claim_constants(c->code->chip, &constants, reads),
                "the bundle reads too many constants");
        require(c, is_last || !(alu->updates_mask || info->properties & ALU_BARRIER),
                "the operation must end its clause");
        exclusive += !!(info->properties & ALU_ONE_PER_BUNDLE);
        properties |= info->properties;
        loads_address |= alu->op == ALU_MOVA_INT;
        results |= (info->properties & ALU_ONE_PER_BUNDLE ? 0u : 1u) << slot;
    }
    require(c, exclusive <= 1, "the bundle has two predicate, kill, LDS or barrier operations");
    require(c, !pops || c->queued, "the LDS queue is read while empty");
    c->queued += !!(properties & ALU_QUEUES) - (pops && c->queued);
    c->has_address |= loads_address;
    c->previous_slots = results;
    c->alu = NULL;
}

static void check_alu_clause(Checker *c)
{
    const R600Cf *cf = c->cf;
    unsigned slots = 0;
    c->previous_slots = c->queued = 0;
    c->has_address = false;
    for (unsigned i = 0; i < NUM_LOCKS; i++)
        require(c, !cf->locks[i].bank && cf->locks[i].lines <= 2, "a lock is not of the arguments");
    for (uint32_t i = 0; i < cf->length; i++) {
        const R600Bundle *bundle = &c->code->bundles.data[cf->first + i];
        check_bundle(c, bundle, i + 1 == cf->length);
        slots += r600_bundle_slots(bundle);
    }
    require(c, slots <= R600_MAX_CLAUSE_SLOTS, "the clause has too many slots");
    require(c, !c->queued, "the clause leaves results in the LDS queue");
}

static void check_fetch_clause(Checker *c)
{
    const R600Cf *cf = c->cf;
    uint8_t written[R600_NUM_GPRS] = {0};
    require(c, cf->length <= r600_max_clause_fetches(c->code->chip), "the clause is too long");
    for (uint32_t i = cf->first; i < cf->first + cf->length; i++) {
        const R600Fetch *fetch = &c->code->fetches.data[i];
        bool is_texture = r600_fetch_ops[fetch->op].format == FORMAT_TEXTURE;
        unsigned num_srcs = is_texture ? 4 : fetch->op == FETCH_VTX_READ || fetch->is_indexed;
        check_gpr(c, fetch->src);
        check_gpr(c, fetch->dst);
        require(c,
                is_texture ? cf->op == CF_TEX : cf->op == CF_VTX || r600_has_compute(c->code->chip),
                "a fetch is in the wrong kind of clause");
        require(c, !fetch->src_is_relative && !fetch->dst_is_relative && !fetch->index_modes,
                "a fetch is relative");
        for (unsigned k = 0; k < num_srcs; k++)
            require(c, !(written[fetch->src] >> swizzle_at(fetch->src_swizzle, k) & 1),
                    "a fetch's address comes from its own clause");
        for (unsigned k = 0; k < NUM_CHANNELS; k++)
            written[fetch->dst] |=
                (uint8_t)((swizzle_at(fetch->dst_swizzle, k) != SWIZZLE_MASKED) << k);
    }
}

static void check_write(Checker *c)
{
    const R600Cf *cf = c->cf;
    check_gpr(c, cf->data);
    check_gpr(c, cf->index);
    require(c, !cf->is_relative && !cf->burst_count && !cf->rat_index_mode,
            "a write is relative, or a burst");
    if (r600_cf_ops[cf->op].format != FORMAT_RAT)
        return;
    bool is_cayman = c->code->chip->generation == CAYMAN;
    require(
        c, r600_rat_name(cf->rat_op) && cf->rat_op != (is_cayman ? RAT_STORE_RAW : RAT_STORE_DWORD),
        "the chip lacks the RAT operation");
    require(c, cf->type & WRITE_INDEXED, "a RAT operation has no index");
}

/* The stack is as deep along every path, so following the one with no jump taken is enough. */
static void check_stack(Checker *c, StackDepth *depth)
{
    const R600Cf *cf = c->cf;
    unsigned pops = cf->op == CF_POP              ? cf->pop_count
                    : cf->op == CF_ALU_POP2_AFTER ? 2
                                                  : cf->op == CF_ALU_POP_AFTER;
    bool needs_loop = cf->op == CF_END_LOOP || cf->op == CF_LOOP_BREAK || cf->op == CF_CONTINUE;
    require(c, pops <= depth->pushes && (depth->loops || !needs_loop), "the stack underflows");
    depth->pushes += (cf->op == CF_PUSH || cf->op == CF_ALU_PUSH_BEFORE) - pops;
    depth->loops += (cf->op == CF_LOOP_START_DX10) - (unsigned)(cf->op == CF_END_LOOP);
    expect(c, r600_stack_entries(c->code->chip, *depth) <= c->limits.stack_entries,
           "the stack is deeper than the kernel reserves");
    if (cf->op == CF_ALU_PUSH_BEFORE)
        expect(c, r600_may_push_before(c->code->chip, *depth),
               "ALU_PUSH_BEFORE is unsafe at this depth of the stack");
}

R600Verdict r600_check(Arena *arena, const R600Code *code, R600Limits limits)
{
    Checker c = {arena, code, limits, .cf = code->cf.data};
    StackDepth depth = {0};
    require(&c, limits.num_gprs <= R600_NUM_GPRS, "the kernel reserves too many registers");
    VEC_EACH (cf, code->cf) {
        c.cf = cf;
        if (r600_is_alu_clause(cf))
            check_alu_clause(&c);
        else if (r600_is_fetch_clause(cf))
            check_fetch_clause(&c);
        else if (r600_cf_ops[cf->op].format != FORMAT_FLOW)
            check_write(&c);
        else
            require(&c, cf->address < code->cf.len && !cf->condition,
                    "a jump leaves the program, or tests a constant");
        check_stack(&c, &depth);
        require(&c, !cf->ends_program || (cf->op != CF_END_LOOP && cf->op != CF_POP),
                "the instruction cannot end a program");
    }
    require(&c, !depth.loops && !depth.pushes, "the program ends with the stack in use");
    return c.verdict;
}
