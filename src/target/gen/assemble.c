/* Turns allocated instructions into bytes: fills in the registers, expands copies and spills, has
 * the legaliser split each, and resolves the jumps. */
#include "isa/gen/messages.h"
#include "isa/gen/split.h"
#include "target/gen/branches.h"

enum { MAX_SCRATCH_BLOCK_BYTES = 128, INDIRECT_LANES = 8 };

typedef struct Branch {
    uint32_t offset;
    const Step *step;
    Condition condition;
} Branch;

typedef struct Assembler {
    GenFunc *f;
    const GenCaps *caps;
    FuncCode *code;
    VEC(uint8_t) bytes;
    uint32_t *label_offsets;
    VEC(Branch) branches;
} Assembler;

static void encode(Assembler *a, const GenInst *inst, bool may_compact)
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

static void emit(Assembler *a, const GenInst *inst)
{
    GenInst pieces[GEN_MAX_PIECES];
    unsigned count = gen_split(a->caps, inst, GEN_NO_TEMPORARY, pieces);
    CHECK(a->f->job, count);
    for (unsigned i = 0; i < count; i++)
        encode(a, &pieces[i], true);
}

static void add_place(const Assembler *a, GenOperand *operand, uint32_t place)
{
    unsigned shift = operand->file == GEN_GRF ? log2_u64(a->caps->reg_bytes) : 2;
    place += operand->subreg;
    operand->reg = (uint8_t)(operand->reg + (place >> shift));
    operand->subreg = (uint8_t)(place & low_mask(shift));
}

static GenOperand register_at(const Assembler *a, unsigned file, uint32_t place, GenType type,
                              unsigned stride, bool is_dst)
{
    GenOperand operand =
        (is_dst ? gen_dst : gen_src)(file == FILE_FLAG ? GEN_ARF : GEN_GRF,
                                     file == FILE_FLAG ? GEN_ARF_FLAG : 0, 0, type, stride);
    add_place(a, &operand, place);
    return operand;
}

static void apply_condition(GenInst *inst, Condition condition)
{
    if (condition.is_set) {
        inst->predicate = GEN_PRED_NORMAL;
        inst->invert_predicate = condition.inverted;
        inst->flag = condition.flag;
    }
}

static GenInst whole_move(const Assembler *a, unsigned to_file, uint32_t to, unsigned from_file,
                          uint32_t from, unsigned size)
{
    GenType type = size == 2 ? GEN_UW : GEN_UD;
    return (GenInst){
        .op = GEN_MOV,
        .exec_size = (uint8_t)MAX(size / 4, 1),
        .no_mask = true,
        .dst = register_at(a, to_file, to, type, 1, true),
        .src = {register_at(a, from_file, from, type, size > 4, false)},
    };
}

/* A value that shares its register goes by way of the spare one. */
static void emit_spill(Assembler *a, GenAccess access, uint32_t place, uint32_t offset,
                       unsigned size)
{
    unsigned reg_bytes = a->caps->reg_bytes;
    uint32_t spare = SPARE_REG * reg_bytes;
    if (size < reg_bytes) {
        GenInst move = access == GEN_WRITE ? whole_move(a, FILE_GRF, spare, FILE_GRF, place, size)
                                           : whole_move(a, FILE_GRF, place, FILE_GRF, spare, size);
        if (access == GEN_WRITE)
            emit(a, &move);
        emit_spill(a, access, spare, offset, reg_bytes);
        if (access == GEN_READ)
            emit(a, &move);
        return;
    }
    for (unsigned done = 0; done < size; done += MAX_SCRATCH_BLOCK_BYTES) {
        unsigned bytes = MIN(size - done, MAX_SCRATCH_BLOCK_BYTES);
        GenMessage message = {.kind = GEN_MSG_SCRATCH,
                              .access = (uint8_t)access,
                              .lanes = bytes > reg_bytes ? 16 : 8,
                              .block_bytes = (uint16_t)bytes,
                              .scratch_offset = offset + done};
        GenInst send = {.op = GEN_SEND,
                        .exec_size = message.lanes,
                        .no_mask = true,
                        .dst = gen_dst(GEN_ARF, GEN_ARF_NULL, 0, GEN_UD, 1),
                        .src = {gen_src(GEN_GRF, HEADER_REG, 0, GEN_UD, 0)}};
        *(access == GEN_READ ? &send.dst : &send.src[1]) =
            register_at(a, FILE_GRF, place + done, GEN_UD, 0, access == GEN_READ);
        CHECK(a->f->job, gen_encode_message(a->caps, &message, &send));
        emit(a, &send);
    }
}

static void emit_copy(Assembler *a, const Step *step)
{
    const MachFunc *mach = &a->f->mach;
    const MachOperand *to = mach_operands(mach, step->ref), *from = to + 1;
    const VregInfo *target = &mach->vregs.data[to->vreg], *source = &mach->vregs.data[from->vreg];
    if (target->file == MACH_MEMORY) {
        emit_spill(a, GEN_WRITE, from->place, to->place, source->size);
    } else if (source->file == MACH_MEMORY) {
        emit_spill(a, GEN_READ, to->place, from->place, target->size);
    } else {
        GenInst move = whole_move(a, target->file, to->place, source->file, from->place,
                                  MIN(target->size, source->size));
        if (target->per_lane) {
            move.exec_size = (uint8_t)a->f->part_lanes;
            move.channel = target->tag;
            move.no_mask = false;
            move.dst.type = move.src[0].type = (uint8_t)log2_u64(target->size / a->f->part_lanes);
        }
        apply_condition(&move, step->condition);
        emit(a, &move);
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
            emit(a, &clear);
        }
        emit(a, &address);
        emit(a, &move);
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
    MACH_EACH_OPERAND (operand, mach, step->ref) {
        if (operand->role == ROLE_FLAG)
            inst.flag = (uint8_t)(operand->place / 2);
        else if (operand->role != ROLE_NONE)
            add_place(a,
                      operand->role == ROLE_DST ? &inst.dst : &inst.src[operand->role - ROLE_SRC0],
                      operand->place);
    }
    apply_condition(&inst, step->condition);
    switch (t->kind) {
    case TEMPLATE_SHUFFLE: emit_shuffle(a, &inst); break;
    case TEMPLATE_CALL:
    case TEMPLATE_SEGMENT_ADDRESS:
        VEC_PUSH(&a->f->job->arena, a->code->fixups, {a->bytes.len, t->kind, t->detail, inst});
        encode(a, &inst, false);
        break;
    case TEMPLATE_SPILL_END:
        inst.src[1].imm = gen_frames_start(a->code, a->f->memory);
        emit(a, &inst);
        break;
    default: emit(a, &inst); break;
    }
}

static void reserve_branch(Assembler *a, const Step *step, Condition condition)
{
    VEC_PUSH(a->f->mach.arena, a->branches, {a->bytes.len, step, condition});
    VEC_RESERVE(a->f->mach.arena, a->bytes, a->bytes.len + GEN_INST_BYTES);
    a->bytes.len += GEN_INST_BYTES;
}

/* Where goto takes the lanes that fail its predicate, all go by way of a flag and its opposite. */
static void add_branch(Assembler *a, const Step *step)
{
    Condition condition = step->condition;
    if (step->kind == STEP_JUMP && step->op == GEN_GOTO && a->caps->core < GEN11) {
        if (!condition.is_set) {
            condition.is_set = true;
            reserve_branch(a, step, condition);
        }
        condition.inverted = !condition.inverted;
    }
    reserve_branch(a, step, condition);
}

static GenInst branch_inst(const Assembler *a, const Branch *branch)
{
    const Step *step = branch->step;
    uint32_t offset = branch->offset;
    GenOpcode op = step->kind == STEP_JOIN ? GEN_JOIN : step->op;
    GenInst inst = {.op = (uint8_t)op,
                    .exec_size = (uint8_t)(op == GEN_JMPI ? 1 : a->f->lanes),
                    .no_mask = op == GEN_JMPI};
    apply_condition(&inst, branch->condition);
    int32_t to_target = (int32_t)(a->label_offsets[step->label] - offset);
    if (op == GEN_JMPI || op == GEN_WHILE) {
        inst.jip = to_target;
    } else {
        inst.jip = step->resume == NO_LABEL ? GEN_INST_BYTES
                                            : (int32_t)(a->label_offsets[step->resume] - offset);
        inst.uip = op == GEN_GOTO ? to_target : 0;
    }
    return inst;
}

void gen_assemble(GenFunc *f, FuncCode *code)
{
    Arena *scratch = f->mach.arena;
    Steps steps = gen_lay_out_branches(f);
    Assembler a = {.f = f,
                   .caps = f->caps,
                   .code = code,
                   .label_offsets = NEW_UNINIT(scratch, uint32_t, f->mach.num_labels)};
    VEC_RESERVE(scratch, a.bytes, (size_t)steps.len * GEN_INST_BYTES);
    VEC_EACH (step, steps) {
        if (f->job->notes)
            regalloc_mark(&f->mach, step->ref, a.bytes.len, &code->marks);
        if (step->kind == STEP_LABEL || step->kind == STEP_JOIN)
            a.label_offsets[step->label] = a.bytes.len;
        if (step->kind == STEP_JOIN || step->kind == STEP_JUMP) {
            add_branch(&a, step);
        } else if (step->kind == STEP_INST) {
            (f->mach.insts.data[step->ref].kind == MACH_COPY ? emit_copy : emit_inst)(&a, step);
        }
    }
    VEC_EACH (branch, a.branches) {
        GenInst inst = branch_inst(&a, branch);
        gen_encode(f->caps, &inst, false, a.bytes.data + branch->offset);
    }
    code->bytes = (Buffer){.arena = &f->job->arena};
    buffer_append(&code->bytes, a.bytes.data, a.bytes.len);
}
