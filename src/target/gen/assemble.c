/* Turns allocated instructions into bytes: fills in the registers, expands copies and spills, has
 * the legaliser split each, and resolves the jumps. */
#include "isa/gen/split.h"
#include "target/gen/assembler.h"

enum { INDIRECT_LANES = 8 };

static void append(Assembler *a, const GenInst *inst, bool may_compact)
{
    Job *job = a->f->job;
    const char *broken = job->debug.verify ? gen_check(a->caps, inst) : NULL;
    if (broken) {
        gen_print(&job->log, a->caps, inst, 0);
        buffer_putc(&job->log, '\n');
        job_check_failed(job, __FILE_NAME__, __LINE__, broken);
    }
    VEC_RESERVE(a->f->mach.arena, a->bytes, a->bytes.len + GEN_INST_BYTES);
    a->bytes.len += gen_encode(a->caps, inst, may_compact, a->bytes.data + a->bytes.len);
}

uint32_t asm_encode(Assembler *a, GenInst *inst, bool may_compact)
{
    if (a->scoreboard) {
        GenInst syncs[MAX_SYNCS];
        unsigned count = scoreboard_annotate(a->scoreboard, inst, a->bytes.data, syncs);
        for (unsigned i = 0; i < count; i++)
            append(a, &syncs[i], true);
        scoreboard_placed(a->scoreboard, a->bytes.len);
    }
    uint32_t offset = a->bytes.len;
    append(a, inst, may_compact);
    return offset;
}

static void encode_pieces(Assembler *a, GenInst *pieces, unsigned count)
{
    CHECK(a->f->job, count);
    for (unsigned i = 0; i < count; i++)
        asm_encode(a, &pieces[i], true);
}

static void emit_with(Assembler *a, const GenInst *inst, unsigned temporary)
{
    GenInst pieces[GEN_MAX_PIECES];
    encode_pieces(a, pieces, gen_split(a->caps, inst, temporary, pieces));
}

void asm_emit(Assembler *a, const GenInst *inst)
{
    emit_with(a, inst, GEN_NO_TEMPORARY);
}

void asm_align(Assembler *a, unsigned alignment)
{
    while (a->bytes.len % alignment)
        append(a, &(GenInst){.op = GEN_SYNC, .exec_size = 1, .no_mask = true},
               a->bytes.len % GEN_INST_BYTES);
}

static void add_place(const Assembler *a, GenOperand *operand, uint32_t place)
{
    unsigned shift = operand->file == GEN_GRF ? log2_u64(a->caps->reg_bytes) : 2;
    place += operand->subreg;
    operand->reg = (uint8_t)(operand->reg + (place >> shift));
    operand->subreg = (uint8_t)(place & low_mask(shift));
}

GenOperand asm_register(const Assembler *a, unsigned file, uint32_t place, GenType type,
                        unsigned stride, bool is_dst)
{
    GenOperand operand =
        (is_dst ? gen_dst : gen_src)(file == FILE_FLAG ? GEN_ARF : GEN_GRF,
                                     file == FILE_FLAG ? GEN_ARF_FLAG : 0, 0, type, stride);
    add_place(a, &operand, place);
    return operand;
}

void asm_apply_condition(GenInst *inst, Condition condition)
{
    if (condition.is_set) {
        inst->predicate = GEN_PRED_NORMAL;
        inst->invert_predicate = condition.inverted;
        inst->flag = condition.flag;
    }
}

GenInst asm_whole_move(const Assembler *a, unsigned to_file, uint32_t to, unsigned from_file,
                       uint32_t from, unsigned size)
{
    GenType type = size == 2 ? GEN_UW : GEN_UD;
    return (GenInst){
        .op = GEN_MOV,
        .exec_size = (uint8_t)MAX(size / 4, 1),
        .no_mask = true,
        .dst = asm_register(a, to_file, to, type, 1, true),
        .src = {asm_register(a, from_file, from, type, size > 4, false)},
    };
}

static void emit_copy(Assembler *a, const Step *step)
{
    const MachFunc *mach = &a->f->mach;
    const MachOperand *to = mach_operands(mach, step->ref), *from = to + 1;
    const VregInfo *target = &mach->vregs.data[to->vreg], *source = &mach->vregs.data[from->vreg];
    if (target->file == MACH_MEMORY) {
        asm_spill(a, GEN_WRITE, from->place, to->place, source->size);
    } else if (source->file == MACH_MEMORY) {
        asm_spill(a, GEN_READ, to->place, from->place, target->size);
    } else {
        GenInst move = asm_whole_move(a, target->file, to->place, source->file, from->place,
                                      MIN(target->size, source->size));
        if (target->per_lane) {
            move.exec_size = (uint8_t)a->f->part_lanes;
            move.channel = target->tag;
            move.no_mask = false;
            move.dst.type = move.src[0].type = (uint8_t)log2_u64(target->size / a->f->part_lanes);
        }
        asm_apply_condition(&move, step->condition);
        asm_emit(a, &move);
    }
}

/* Every lane's address must lie in the register file, whether or not the lane is active. */
static void emit_shuffle(Assembler *a, const GenInst *shuffle)
{
    unsigned lanes = MIN(shuffle->exec_size, INDIRECT_LANES);
    for (unsigned first = 0; first < shuffle->exec_size; first += lanes) {
        GenInst address = {
            .op = GEN_ADD,
            .exec_size = (uint8_t)lanes,
            .channel = (uint8_t)(shuffle->channel + first),
            .no_mask = shuffle->no_mask,
            .dst = gen_dst(GEN_ARF, GEN_ARF_ADDRESS, 0, GEN_UW, 1),
            .src = {shuffle->src[1],
                    gen_imm(GEN_UW, (uint64_t)shuffle->src[0].reg * a->caps->reg_bytes)},
        };
        add_place(a, &address.src[0], 4 * first);
        GenInst move = address;
        move.op = GEN_MOV;
        move.dst = shuffle->dst;
        add_place(a, &move.dst, 4 * first);
        move.src[0] = (GenOperand){.file = GEN_GRF,
                                   .type = GEN_UD,
                                   .indirect = true,
                                   .vstride = lanes > 1 ? GEN_VSTRIDE_PER_ROW : 0,
                                   .width = 1};
        move.src[1] = (GenOperand){0};
        if (lanes > 1) {
            GenInst clear = {.op = GEN_MOV,
                             .exec_size = (uint8_t)lanes,
                             .no_mask = true,
                             .dst = address.dst,
                             .src = {address.src[1]}};
            asm_emit(a, &clear);
        }
        asm_emit(a, &address);
        asm_emit(a, &move);
    }
}

/* The accumulator takes the product with the low word first, and mach adds the rest. */
static void emit_multiply_high(Assembler *a, const GenInst *high)
{
    GenInst low = *high, pieces[GEN_MAX_PIECES];
    low.op = GEN_MUL;
    low.writes_acc = false;
    low.dst.file = GEN_ARF;
    low.dst.reg = GEN_ARF_ACC;
    low.src[1].type = GEN_UW;
    low.src[1].vstride *= 2;
    encode_pieces(a, pieces, gen_split_pair(a->caps, &low, high, gen_first_spare(a->f), pieces));
}

void asm_fixup(Assembler *a, const Template *t, const GenInst *inst)
{
    GenInst pieces[GEN_MAX_PIECES];
    unsigned count = gen_split(a->caps, inst, GEN_NO_TEMPORARY, pieces);
    for (unsigned i = 0; i < count; i++) {
        uint32_t offset = asm_encode(a, &pieces[i], false);
        VEC_PUSH(&a->f->job->arena, a->code->fixups, {offset, t->kind, t->detail, i, pieces[i]});
    }
}

static void emit_inst(Assembler *a, const Step *step)
{
    const MachFunc *mach = &a->f->mach;
    const MachInst *source = &mach->insts.data[step->ref];
    const Template *t = &a->f->templates.data[source->data >> PART_BITS];
    GenInst inst = t->inst;
    inst.channel =
        (uint8_t)(inst.channel + (source->data & low_mask(PART_BITS)) * a->f->part_lanes);
    unsigned temporary = GEN_NO_TEMPORARY;
    MACH_EACH_OPERAND (operand, mach, step->ref) {
        if (operand->role == ROLE_FLAG)
            inst.flag = (uint8_t)(operand->place / 2);
        else if (operand->role == ROLE_TEMPORARY)
            temporary = operand->place / a->caps->reg_bytes;
        else if (operand->role != ROLE_NONE)
            add_place(a,
                      operand->role == ROLE_DST ? &inst.dst : &inst.src[operand->role - ROLE_SRC0],
                      operand->place);
    }
    asm_apply_condition(&inst, step->condition);
    switch (t->kind) {
    case TEMPLATE_SHUFFLE: emit_shuffle(a, &inst); break;
    case TEMPLATE_MULTIPLY_HIGH: emit_multiply_high(a, &inst); break;
    case TEMPLATE_CALL: (a->soft_goto ? soft_goto_call : asm_fixup)(a, t, &inst); break;
    case TEMPLATE_SEGMENT_ADDRESS: asm_fixup(a, t, &inst); break;
    case TEMPLATE_SPILL_END:
        inst.src[1].imm = gen_frames_start(a->code, a->f->memory);
        asm_emit(a, &inst);
        break;
    default:
        if (a->soft_goto && inst.op == GEN_RET)
            soft_goto_return(a, &inst);
        else
            emit_with(a, &inst, temporary);
    }
}

void asm_branch(Assembler *a, GenInst *inst, uint32_t jip_label, uint32_t uip_label)
{
    if (a->scoreboard && jip_label != NO_LABEL)
        scoreboard_will_jump(a->scoreboard, jip_label);
    uint32_t offset = asm_encode(a, inst, false);
    VEC_PUSH(a->f->mach.arena, a->branches, {offset, jip_label, uip_label, *inst});
}

/* A fused thread may come to the end of a loop with no lanes, and a while then lets it out. */
static GenOpcode branch_opcode(const GenCaps *caps, const Step *step)
{
    if (step->kind == STEP_JOIN)
        return GEN_JOIN;
    if (caps->has_fused_eus && step->op == GEN_JMPI && step->goes_back && !step->condition.is_set)
        return GEN_WHILE;
    return step->op;
}

static void add_branch(Assembler *a, const Step *step, Condition condition)
{
    GenOpcode op = branch_opcode(a->caps, step);
    GenInst inst = {.op = (uint8_t)op,
                    .exec_size = (uint8_t)(op == GEN_JMPI ? 1 : a->f->lanes),
                    .no_mask = op == GEN_JMPI};
    asm_apply_condition(&inst, condition);
    asm_branch(a, &inst, op == GEN_JOIN || op == GEN_GOTO ? step->resume : step->label,
               op == GEN_GOTO ? step->label : NO_LABEL);
}

static void emit_flow(Assembler *a, const Step *step)
{
    Condition condition = step->condition;
    if (step->kind != STEP_JUMP) {
        a->label_offsets[step->label] = a->bytes.len;
        if (a->scoreboard)
            scoreboard_label(a->scoreboard, step->label);
    } else if (step->op == GEN_GOTO && !a->caps->goto_takes_true_lanes) {
        /* The lanes that fail the predicate go, so all go by way of a flag and its opposite. */
        if (!condition.is_set) {
            condition.is_set = true;
            add_branch(a, step, condition);
        }
        condition.inverted = !condition.inverted;
    }
    if (step->kind != STEP_LABEL)
        add_branch(a, step, condition);
}

static bool resolve_branch(const Assembler *a, Branch *branch)
{
    GenInst *inst = &branch->inst;
    if (branch->uip_label != NO_LABEL)
        inst->uip = (int32_t)(a->label_offsets[branch->uip_label] - branch->offset);
    if (!gen_aim(a->caps, inst,
                 branch->jip_label == NO_LABEL
                     ? GEN_INST_BYTES
                     : (int32_t)(a->label_offsets[branch->jip_label] - branch->offset)))
        return false;
    gen_encode(a->caps, inst, false, a->bytes.data + branch->offset);
    return true;
}

/* Returns false if a jump does not reach. */
static bool emit_steps(Assembler *a, Steps steps)
{
    const GenFunc *f = a->f;
    if (!gen_has_op(a->caps, GEN_GOTO))
        soft_goto_begin(a, steps);
    VEC_EACH (step, steps) {
        if (f->job->notes)
            regalloc_mark(&f->mach, step->ref, a->bytes.len, &a->code->marks);
        if (step->kind != STEP_INST) {
            (a->soft_goto ? soft_goto_flow : emit_flow)(a, step);
            continue;
        }
        if (a->soft_goto)
            soft_goto_mask(a);
        (f->mach.insts.data[step->ref].kind == MACH_COPY ? emit_copy : emit_inst)(a, step);
    }
    VEC_EACH (branch, a->branches)
        if (!resolve_branch(a, branch))
            return false;
    return true;
}

void gen_assemble(GenFunc *f, FuncCode *code)
{
    Arena *scratch = f->mach.arena;
    Steps steps = gen_lay_out_branches(f);
    Assembler a = {.f = f,
                   .caps = f->caps,
                   .code = code,
                   .scoreboard = f->caps->has_swsb ? scoreboard_new(f, f->kernel) : NULL,
                   .label_offsets = NEW_UNINIT(scratch, uint32_t, f->mach.num_labels)};
    VEC_RESERVE(scratch, a.bytes, (size_t)steps.len * GEN_INST_BYTES);
    if (f->kernel)
        asm_prologue(&a);
    uint32_t prologue_bytes = a.bytes.len;
    if (!emit_steps(&a, steps)) {
        a.bytes.len = prologue_bytes;
        a.branches.len = code->fixups.len = code->marks.len = 0;
        a.has_far_jumps = true;
        CHECK(f->job, emit_steps(&a, steps));
    }
    code->bytes = (Buffer){.arena = &f->job->arena};
    buffer_append(&code->bytes, a.bytes.data, a.bytes.len);
}
