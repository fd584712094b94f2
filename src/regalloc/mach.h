/* Machine code before register allocation, in a form that every target shares.
 *
 * A function is a list of instructions on virtual registers. The list keeps the IR's nesting as
 * scopes: control enters a scope only at its start, and a jump goes only to a label of its own or
 * an enclosing scope. A virtual register may be written many times, and is written before it is
 * read. What an instruction does is the target's business, behind `data`. */
#pragma once

#include "base/job.h"

typedef uint32_t Vreg;    /* 0 is none */
typedef uint32_t MachRef; /* an instruction; 0 is the head of the circular list */

/* Register files are numbered by the target. File 0 is memory for spills. */
enum { MACH_MEMORY = 0 };

typedef struct VregInfo {
    uint16_t size, align; /* in bytes */
    uint8_t file;
    /* Its writes leave the inactive lanes' parts alone, so lanes that part may keep different
     * values in it. A write to anything else replaces the whole, whichever lanes are active. */
    bool per_lane;
    bool never_merged;
    uint8_t tag;    /* the target's */
    MachRef remake; /* its one write, which reads nothing and may be repeated instead of a reload */
} VregInfo;

enum {
    MACH_USE = 1,
    MACH_DEF = 2,
    MACH_EARLY = 4,    /* a def that may not share a register with any use */
    MACH_ADJACENT = 8, /* lies right after the previous operand; both are whole registers */
    MACH_FIXED = 16,   /* `place` is given */
};

typedef struct MachOperand {
    Vreg vreg;
    uint8_t flags;
    uint8_t role;   /* the target's */
    uint32_t place; /* byte offset in its file, once allocated */
} MachOperand;

typedef enum MachKind {
    MACH_TARGET,
    MACH_COPY,  /* def, use. Between two files it is a spill or a reload, and copies every lane. */
    MACH_UNDEF, /* def; emits nothing */
    MACH_LABEL,
    MACH_JUMP,
    MACH_DEAD_END, /* nothing gets here */
    MACH_SCOPE,
    MACH_LOOP, /* a label and a scope; the only target of backward jumps */
    MACH_END_SCOPE,
} MachKind;

enum {
    MACH_PURE = 1,        /* may go if nothing reads what it writes */
    MACH_CONDITIONAL = 2, /* a jump that some lanes, or all, may not take */
    MACH_DIVERGENT = 4,   /* a jump after which the thread may go on, with other lanes */
    MACH_CALL = 8, /* destroys MachFunc.clobbers[label] of each file, between reading and writing */
    MACH_ORDERED = 16, /* keeps its order with the others that have this or MACH_READS_MEMORY */
    MACH_READS_MEMORY = 32,
    MACH_PINNED = 64, /* nothing moves past it */
};

typedef struct MachInst {
    uint8_t kind, flags;
    uint16_t num_operands;
    uint32_t first_operand;
    uint32_t label; /* of a label, loop or jump */
    uint32_t data;  /* the target's */
    SourceLine line;
    MachRef prev, next;
} MachInst;

enum { MACH_MAX_REGS = 256, MACH_MAX_FILES = 4 };

typedef struct RegSet {
    uint64_t words[MACH_MAX_REGS / 64];
} RegSet;

typedef struct MachClobbers {
    RegSet regs[MACH_MAX_FILES];
} MachClobbers;

typedef struct MachFunc {
    Arena *arena;
    VEC(MachInst) insts;
    VEC(MachOperand) operands;
    VEC(VregInfo) vregs;
    VEC(MachClobbers) clobbers;
    uint32_t num_labels;
    VEC(MachRef) open_scopes; /* while instructions are being appended */
    VEC(uint32_t) pressure;   /* by instruction, if the job takes notes */
    uint16_t pressure_reg_bytes;
} MachFunc;

void mach_init(MachFunc *f, Arena *arena, uint32_t expected_insts);
Vreg mach_new_vreg(MachFunc *f, VregInfo info);

/* Inserts before `before`; 0 appends. Takes kind, flags, label, data and line from `head`. */
MachRef mach_insert(MachFunc *f, MachRef before, MachInst head, const MachOperand *operands,
                    unsigned num_operands);
MachRef mach_insert_copy(MachFunc *f, MachRef before, MachOperand to, MachOperand from,
                         SourceLine line);
void mach_remove(MachFunc *f, MachRef ref);
void mach_move(MachFunc *f, MachRef ref, MachRef before);

/* What is made in a scope can be used again for as long as that is open. */
typedef struct MachScope {
    uint32_t depth;
    MachRef opener; /* 0 for none */
} MachScope;

/* These append. `kind` is MACH_SCOPE, or MACH_LOOP with its label. */
MachRef mach_open_scope(MachFunc *f, MachKind kind, uint32_t label);
void mach_close_scope(MachFunc *f);

static inline MachScope mach_scope_at(const MachFunc *f, uint32_t depth)
{
    return (MachScope){depth, f->open_scopes.data[depth]};
}

static inline MachScope mach_current_scope(const MachFunc *f)
{
    return mach_scope_at(f, f->open_scopes.len - 1);
}

static inline bool mach_is_open(const MachFunc *f, MachScope scope)
{
    return scope.depth < f->open_scopes.len && f->open_scopes.data[scope.depth] == scope.opener;
}

/* Removes pure instructions whose results nothing reads. */
void mach_remove_dead(MachFunc *f);

static inline MachOperand mach_use(Vreg vreg)
{
    return (MachOperand){.vreg = vreg, .flags = MACH_USE};
}

static inline MachOperand mach_def(Vreg vreg)
{
    return (MachOperand){.vreg = vreg, .flags = MACH_DEF};
}

static inline MachOperand *mach_operands(const MachFunc *f, MachRef ref)
{
    return f->operands.data + f->insts.data[ref].first_operand;
}

static inline MachRef mach_next(const MachFunc *f, MachRef ref)
{
    return f->insts.data[ref].next;
}

#define MACH_EACH_INST(ref, f) for (MachRef ref = mach_next(f, 0); ref; (ref) = mach_next(f, ref))

/* Nothing may be inserted while this runs. */
#define MACH_EACH_OPERAND(operand, f, ref)                                           \
    for (MachOperand *operand = mach_operands(f, ref),                               \
                     *operand##_end = (operand) + (f)->insts.data[ref].num_operands; \
         (operand) < operand##_end; (operand)++)
