/* Checks an allocation without trusting the allocator: tracks which virtual register each unit of
 * the file holds, over every path that a lane can take. */
#include "regalloc/regalloc.h"

enum { HOLDS_NOTHING = 0 };

typedef struct Checker {
    MachFunc *f;
    const RegFile *file;
    uint32_t num_units;
    Vreg *holds;     /* by unit */
    Vreg **at_label; /* what all the jumps so far agree on */
    bool is_reachable, changed;
} Checker;

static void write_units(Checker *c, uint32_t place, uint32_t size, Vreg vreg)
{
    for (uint32_t at = place; at < place + size; at += c->file->unit_bytes)
        c->holds[at / c->file->unit_bytes] = vreg;
}

static bool holds(const Checker *c, const MachOperand *operand)
{
    uint32_t end = operand->place + c->f->vregs.data[operand->vreg].size;
    for (uint32_t at = operand->place; at < end; at += c->file->unit_bytes)
        if (c->holds[at / c->file->unit_bytes] != operand->vreg)
            return false;
    return true;
}

static void flow_to(Checker *c, uint32_t label)
{
    Vreg *there = c->at_label[label];
    if (!there) {
        c->at_label[label] = arena_copy(c->f->arena, c->holds, c->num_units * sizeof *there);
        c->changed = true;
        return;
    }
    for (uint32_t unit = 0; unit < c->num_units; unit++) {
        if (there[unit] != c->holds[unit] && there[unit] != HOLDS_NOTHING) {
            there[unit] = HOLDS_NOTHING;
            c->changed = true;
        }
    }
}

static void run_inst(Checker *c, MachRef ref, bool strict)
{
    MachFunc *f = c->f;
    const MachInst *inst = &f->insts.data[ref];
    Job *job = f->arena->job;
    MACH_EACH_OPERAND (operand, f, ref) {
        const VregInfo *info = &f->vregs.data[operand->vreg];
        if (info->file != c->file->id || !strict)
            continue;
        CHECK(job, operand->place + info->size <= c->num_units * c->file->unit_bytes);
        CHECK(job, !(operand->flags & MACH_USE) || holds(c, operand));
        if (operand->flags & MACH_ADJACENT)
            CHECK(job, operand->place == operand[-1].place + f->vregs.data[operand[-1].vreg].size);
    }
    for (unsigned reg = 0; (inst->flags & MACH_CALL) && reg < c->file->num_regs; reg++)
        if (bitset_test(f->clobbers.data[inst->label].regs[c->file->id].words, reg))
            write_units(c, reg * c->file->reg_bytes, c->file->reg_bytes, HOLDS_NOTHING);
    const MachOperand *operands = mach_operands(f, ref);
    bool is_move =
        inst->kind == MACH_COPY && (operands[0].vreg == operands[1].vreg ||
                                    f->vregs.data[operands[1].vreg].file == c->file->spill_file);
    MACH_EACH_OPERAND (operand, f, ref) {
        const VregInfo *info = &f->vregs.data[operand->vreg];
        if (info->file != c->file->id || !(operand->flags & MACH_DEF))
            continue;
        for (uint32_t unit = 0; !is_move && !info->remake && unit < c->num_units; unit++)
            if (c->holds[unit] == operand->vreg)
                c->holds[unit] = HOLDS_NOTHING;
        write_units(c, operand->place, info->size, operand->vreg);
    }
}

static void run_func(Checker *c, bool strict)
{
    memset(c->holds, 0, c->num_units * sizeof *c->holds);
    c->is_reachable = true;
    MACH_EACH_INST (ref, c->f) {
        const MachInst *inst = &c->f->insts.data[ref];
        if (inst->kind == MACH_LABEL || inst->kind == MACH_LOOP) {
            if (c->is_reachable)
                flow_to(c, inst->label);
            c->is_reachable = c->at_label[inst->label];
            if (c->is_reachable)
                memcpy(c->holds, c->at_label[inst->label], c->num_units * sizeof *c->holds);
        }
        if (!c->is_reachable)
            continue;
        run_inst(c, ref, strict);
        c->is_reachable = inst->kind != MACH_DEAD_END;
        if (inst->kind == MACH_JUMP) {
            flow_to(c, inst->label);
            c->is_reachable = inst->flags & MACH_CONDITIONAL;
        }
    }
}

void regalloc_check(MachFunc *f, const RegFile *file)
{
    ArenaMark mark = arena_mark(f->arena);
    Checker c = {.f = f,
                 .file = file,
                 .num_units = (uint32_t)file->num_regs * file->reg_bytes / file->unit_bytes};
    c.holds = NEW_UNINIT(f->arena, Vreg, c.num_units);
    c.at_label = NEW_ARRAY(f->arena, Vreg *, f->num_labels);
    do {
        c.changed = false;
        run_func(&c, false);
    } while (c.changed);
    run_func(&c, true);
    arena_release(f->arena, mark);
}
