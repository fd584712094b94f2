/* Turns bundled code into CF words and clauses. Sizes the stack, works round its errata, and waits
 * for writes where something could otherwise overtake them. */
#include "target/r600/func.h"

enum { MAX_KERNEL_BYTES = SLOT_BYTES << 22 }; /* by the address of an ALU clause */

/* An open IF or LOOP. */
typedef struct Frame {
    uint32_t start, middle; /* its JUMP or LOOP_START, and its ELSE or 0 */
    uint32_t first_leaver;  /* among Assembler.leavers */
    unsigned unacknowledged;
} Frame;

typedef struct Assembler {
    Func *f;
    Arena *arena;
    R600Code code;
    VEC(Frame) frames;
    VEC(uint32_t) leavers; /* breaks and continues that await the end of their loop */
    StackDepth depth;
    MachRef ref; /* that is being assembled */
    /* These have a bit for each Memory. */
    uint8_t *loop_writes; /* by the MachRef of a loop's start */
    unsigned unacknowledged, awaited;
} Assembler;

static uint32_t add_cf(Assembler *a, R600Cf cf)
{
    cf.barrier = true;
    cf.origin = cf.origin ?: a->ref;
    VEC_PUSH(a->arena, a->code.cf, cf);
    return a->code.cf.len - 1;
}

static void add_before_last(Assembler *a, R600Cf cf)
{
    R600Cf last = VEC_POP(a->code.cf);
    add_cf(a, cf);
    add_cf(a, last);
}

/* Returns whether a WAIT_ACK is needed, and takes it that one is made. */
static bool awaits(Assembler *a, unsigned memories)
{
    if (!(a->unacknowledged & memories) || a->code.chip->generation == R600)
        return false;
    a->awaited |= a->unacknowledged;
    a->unacknowledged = 0;
    return true;
}

static unsigned memory_bit(const Op *op)
{
    bool is_scratch =
        op->kind == OP_FETCH ? op->fetch.op == FETCH_READ_SCRATCH : op->write.op == CF_MEM_SCRATCH;
    return 1u << (is_scratch ? MEMORY_SCRATCH : op->memory);
}

static const Home *home_of(const Assembler *a, const MachOperand *operand)
{
    return &a->f->homes.data[operand->vreg];
}

/* ALU */

static R600Src plain_source(Assembler *a, R600Bundle *bundle, Src src)
{
    R600Src out = {(uint16_t)src.value, .negate = src.negate, .absolute = src.absolute};
    if (src.kind == FROM_ARGUMENT) {
        unsigned vector = src.value / NUM_CHANNELS, lock = vector / LOCK_WINDOW;
        VEC_LAST(a->code.cf).locks[lock] = (R600Lock){0, (uint8_t)(2 * lock), 2};
        out.select = (uint16_t)(SRC_CONSTANTS + vector);
        out.channel = src.value % NUM_CHANNELS;
    } else if (src.kind == FROM_IMMEDIATE) {
        out.select = (uint16_t)r600_inline_constant(src.value);
        if (out.select != SRC_LITERAL)
            return out;
        while (out.channel < bundle->num_literals && bundle->literals[out.channel] != src.value)
            out.channel++;
        bundle->literals[out.channel] = src.value;
        if (out.channel == bundle->num_literals)
            bundle->num_literals++;
    }
    return out;
}

static void assemble_alu(Assembler *a, MachRef ref, const Op *op)
{
    if (op->starts_clause)
        add_cf(a, (R600Cf){CF_ALU, .first = a->code.bundles.len});
    if (!op->alu.joins_bundle) {
        VEC_PUSH(a->arena, a->code.bundles, {0});
        VEC_LAST(a->code.cf).length++;
    }
    R600Bundle *bundle = &VEC_LAST(a->code.bundles);
    bool is_predicate = alu_properties(op) & ALU_PREDICATE;
    R600Alu alu = {op->alu.op,
                   .channel = op->alu.channel,
                   .bank_swizzle = op->alu.swizzle,
                   .updates_mask = is_predicate,
                   .updates_predicate = is_predicate,
                   .origin = ref};
    for (unsigned i = 0; i < r600_alu_ops[alu.op].num_srcs; i++)
        alu.src[i] = plain_source(a, bundle, op->alu.src[i]);
    MACH_EACH_OPERAND (operand, &a->f->mach, ref) {
        const Home *home = home_of(a, operand);
        if (operand->flags & MACH_DEF) {
            alu.writes = operand->vreg;
            alu.gpr = operand->vreg ? home->gpr : 0;
            continue;
        }
        unsigned slot = op->alu.forwarded[operand->role] - 1u;
        alu.src[operand->role].select = operand->vreg    ? home->gpr
                                        : slot == SLOT_T ? SRC_PS
                                                         : SRC_PV;
        alu.src[operand->role].channel = operand->vreg ? home->channel : slot % NUM_CHANNELS;
    }
    EACH_BIT (slot, op->alu.slots) {
        R600Alu *copy = &bundle->slots[slot];
        *copy = alu;
        if (slot == SLOT_T || slot == alu.channel)
            continue;
        copy->channel = (uint8_t)slot;
        copy->writes = false;
        copy->op = alu.op == ALU_MBCNT_32LO_ACCUM_PREV_INT ? ALU_MBCNT_32HI_INT : alu.op;
    }
    bundle->used |= op->alu.slots;
    if (alu.op == ALU_GROUP_BARRIER && awaits(a, 1 << MEMORY_POOL))
        add_before_last(a, (R600Cf){CF_WAIT_ACK});
}

/* Fetches and writes */

static void assemble_fetch(Assembler *a, MachRef ref, const Op *op)
{
    if (op->starts_clause)
        add_cf(a, (R600Cf){r600_has_compute(a->code.chip) ? CF_TEX : CF_VTX,
                           .first = a->code.fetches.len});
    if (awaits(a, memory_bit(op)))
        add_before_last(a, (R600Cf){CF_WAIT_ACK});
    R600Fetch fetch = op->fetch;
    fetch.dst_swizzle = 07777;
    fetch.origin = ref;
    MACH_EACH_OPERAND (operand, &a->f->mach, ref) {
        const Home *home = home_of(a, operand);
        if (operand->role == ROLE_SPILL) {
            fetch.offset = (uint16_t)(operand->place / ELEMENT_BYTES);
        } else if (operand->role == ROLE_ADDRESS) {
            fetch.src = home->gpr;
            if (r600_fetch_ops[fetch.op].format != FORMAT_TEXTURE)
                fetch.src_swizzle = home->channel;
        } else {
            fetch.dst = home->gpr;
            fetch.dst_swizzle ^= (uint16_t)((SWIZZLE_MASKED ^ operand->role) << 3 * home->channel);
        }
    }
    VEC_PUSH(a->arena, a->code.fetches, fetch);
    VEC_LAST(a->code.cf).length++;
}

static void assemble_write(Assembler *a, MachRef ref, const Op *op)
{
    R600Cf cf = op->write;
    MACH_EACH_OPERAND (operand, &a->f->mach, ref) {
        if (operand->role == ROLE_SPILL)
            cf.array_base = (uint16_t)(operand->place / ELEMENT_BYTES);
        else
            *(operand->role == ROLE_ADDRESS ? &cf.index : &cf.data) = home_of(a, operand)->gpr;
    }
    a->unacknowledged |= memory_bit(op);
    add_cf(a, cf);
}

static void ask_for_acknowledgements(Assembler *a)
{
    VEC_EACH (cf, a->code.cf) {
        if (r600_cf_ops[cf->op].format >= FORMAT_MEMORY &&
            a->awaited >> (cf->op == CF_MEM_SCRATCH ? MEMORY_SCRATCH : MEMORY_POOL) & 1) {
            cf->type |= WRITE_ACKNOWLEDGED;
            cf->mark = true;
        }
    }
}

static void find_loop_writes(Assembler *a)
{
    const Func *f = a->f;
    VEC(MachRef) loops = {0};
    VEC_PUSH(a->arena, loops, 0);
    MACH_EACH_INST (ref, &f->mach) {
        const Op *op = op_of(f, ref);
        if (op->kind == OP_WRITE) {
            a->loop_writes[VEC_LAST(loops)] |= (uint8_t)memory_bit(op);
        } else if (op->kind == OP_FLOW && op->flow == FLOW_LOOP) {
            VEC_PUSH(a->arena, loops, ref);
        } else if (op->kind == OP_FLOW && op->flow == FLOW_END_LOOP) {
            uint8_t writes = a->loop_writes[VEC_POP(loops)];
            a->loop_writes[VEC_LAST(loops)] |= writes;
        }
    }
}

/* Control flow */

static void open_frame(Assembler *a, R600CfOp op)
{
    R600Limits *limits = &a->f->kernel->limits;
    limits->stack_entries = MAX(limits->stack_entries, r600_stack_entries(a->code.chip, a->depth));
    VEC_PUSH(a->arena, a->frames,
             {add_cf(a, (R600Cf){(uint8_t)op}), 0, a->leavers.len, a->unacknowledged});
}

static void begin_if(Assembler *a)
{
    a->depth.pushes++;
    if (r600_may_push_before(a->code.chip, a->depth))
        VEC_LAST(a->code.cf).op = CF_ALU_PUSH_BEFORE;
    else
        add_before_last(a, (R600Cf){CF_PUSH, .address = a->code.cf.len});
    open_frame(a, CF_JUMP);
}

static void end_if(Assembler *a)
{
    Frame frame = VEC_POP(a->frames);
    /* With no second arm, what would jump to the ELSE goes to the POP. */
    if (frame.middle && frame.middle == a->code.cf.len - 1) {
        a->code.cf.len--;
        frame.middle = 0;
    }
    if (VEC_LAST(a->code.cf).op == CF_ALU)
        VEC_LAST(a->code.cf).op = CF_ALU_POP_AFTER;
    else
        add_cf(a, (R600Cf){CF_POP, .address = a->code.cf.len + 1, .pop_count = 1});
    R600Cf *last_jump = &a->code.cf.data[frame.middle ?: frame.start];
    a->code.cf.data[frame.start].address = frame.middle;
    last_jump->address = a->code.cf.len;
    last_jump->pop_count = 1;
    a->depth.pushes--;
    a->unacknowledged |= frame.unacknowledged;
}

static void end_loop(Assembler *a)
{
    Frame frame = VEC_POP(a->frames);
    uint32_t end = add_cf(a, (R600Cf){CF_END_LOOP, .address = frame.start + 1});
    a->code.cf.data[frame.start].address = end + 1;
    while (a->leavers.len > frame.first_leaver)
        a->code.cf.data[VEC_POP(a->leavers)].address = end;
    a->depth.loops--;
    a->unacknowledged |= frame.unacknowledged;
}

static void assemble_flow(Assembler *a, MachRef ref, Flow flow)
{
    switch (flow) {
    case FLOW_ENTRY: break;
    case FLOW_IF: begin_if(a); break;
    case FLOW_ELSE:
        VEC_LAST(a->frames).middle = add_cf(a, (R600Cf){CF_ELSE});
        a->unacknowledged = VEC_LAST(a->frames).unacknowledged |= a->unacknowledged;
        break;
    case FLOW_END_IF: end_if(a); break;
    case FLOW_LOOP:
        a->depth.loops++;
        a->unacknowledged |= a->loop_writes[ref];
        open_frame(a, CF_LOOP_START_DX10);
        break;
    case FLOW_END_LOOP: end_loop(a); break;
    case FLOW_BREAK:
    case FLOW_CONTINUE:
        VEC_PUSH(a->arena, a->leavers,
                 add_cf(a, (R600Cf){flow == FLOW_BREAK ? CF_LOOP_BREAK : CF_CONTINUE}));
        break;
    case FLOW_FENCE:
        if (awaits(a, 1 << MEMORY_POOL))
            add_cf(a, (R600Cf){CF_WAIT_ACK});
        break;
    case FLOW_END:
        add_cf(a, a->code.chip->generation == CAYMAN ? (R600Cf){CF_CF_END}
                                                     : (R600Cf){.ends_program = true});
        break;
    }
}

static void take_notes(Func *f, const R600Code *code)
{
    KernelNotes notes = {f->kernel->info.name, f->fn->line, R600_USABLE_GPRS,
                         "Every wave of this chip has this width."};
    regalloc_note_pressure(&f->mach, &(RegFile){FILE_GPR, .reg_bytes = ELEMENT_BYTES});
    R600Lines lines = r600_lines(f->mach.arena, code);
    VEC_EACH (line, lines) {
        if (line->kind > LINE_ALU)
            continue;
        MachRef ref = line->kind == LINE_CF    ? line->cf->origin
                      : line->kind == LINE_ALU ? ((const R600Alu *)line->inst)->origin
                                               : ((const R600Fetch *)line->inst)->origin;
        regalloc_mark(&f->mach, ref, line->address * SLOT_BYTES, &notes.marks);
        MACH_EACH_OPERAND (operand, &f->mach, ref)
            if (operand->role == ROLE_SPILL &&
                (line->kind == LINE_FETCH || line->cf->op == CF_MEM_SCRATCH))
                VEC_LAST(notes.marks).purpose =
                    operand->flags & MACH_DEF ? CODE_SPILL : CODE_RELOAD;
    }
    VEC_PUSH(&f->job->arena, f->job->notes->kernels, notes);
}

void r600_assemble(Func *f, Buffer *text)
{
    Arena *arena = f->mach.arena;
    R600Kernel *kernel = f->kernel;
    Assembler a = {
        f, arena, {f->chip}, .loop_writes = NEW_ARRAY(arena, uint8_t, f->mach.insts.len)};
    find_loop_writes(&a);
    MACH_EACH_INST (ref, &f->mach) {
        const Op *op = op_of(f, a.ref = ref);
        if (op->kind == OP_FLOW)
            assemble_flow(&a, ref, op->flow);
        else
            (op->kind == OP_ALU     ? assemble_alu
             : op->kind == OP_FETCH ? assemble_fetch
                                    : assemble_write)(&a, ref, op);
    }
    ask_for_acknowledgements(&a);
    if (kernel->limits.stack_entries > R600_MAX_STACK_ENTRIES)
        diag_fatal(f->job, f->fn->line,
                   "'%s' nests its loops and branches deeper than the device's stack", f->fn->name);
    buffer_align(text, R600_KERNEL_ALIGNMENT);
    kernel->start = text->len;
    r600_encode(&a.code, text);
    kernel->size = text->len - kernel->start;
    if (kernel->size > MAX_KERNEL_BYTES)
        diag_fatal(f->job, f->fn->line, "'%s' passes the device's limit of 32 MiB of code",
                   f->fn->name);
    if (f->job->notes)
        take_notes(f, &a.code);
    if (f->job->debug.verify) {
        R600Verdict verdict = r600_check(arena, &a.code, kernel->limits);
        if (verdict.error || verdict.deviation)
            diag_fatal(f->job, f->fn->line, "the code of '%s' breaks a rule: %s", f->fn->name,
                       verdict.error ?: verdict.deviation);
    }
}
