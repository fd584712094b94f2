/* Instruction selection for code whose control flow is the same in all lanes.
 *
 * A uniform integer is in a general register, and a uniform float in every lane of a vector, so
 * that floats have one set of rules. A varying value is consecutive vectors, twice as many if it
 * has 64 bits. Narrow integers take 32 bits, of which the upper are undefined. A varying i1 is a
 * mask for each part: a mask register with AVX-512, and otherwise a vector. */
#pragma once

#include "ir/uses.h"
#include "target/x86/func.h"

typedef enum OperandKind {
    OPERAND_NONE,
    OPERAND_REG,
    OPERAND_CONSTANT, /* a vector at `displacement` among the constants */
    OPERAND_MEMORY,   /* with no base, it is in the workspace */
} OperandKind;

typedef struct Operand {
    uint8_t kind;
    bool steps;    /* it is the first of a series; otherwise it stands for each of them */
    bool inverted; /* a mask that holds the opposite of its value */
    uint8_t scale_log2;
    Vreg vreg; /* or the base */
    Vreg index;
    int32_t displacement;
} Operand;

enum {
    READS_FIRST = 1, /* as well as writing it */
    WRITES_NOTHING = 2,
    WRITES_EARLY = 4,
    HAS_EFFECT = 8,
};

typedef struct Emit {
    X86Op op;
    unsigned size; /* 0 for the function's vectors */
    Operand args[4];
    Operand tied; /* what the first operand holds beforehand, if that is another register */
    int64_t imm;
    X86Condition condition;
    Operand mask;
    bool zeroes;
    unsigned flags;
} Emit;

/* A value's other form, which can be used again while the scope that made it is open. */
typedef struct Cached {
    Operand operand;
    MachScope scope;
} Cached;

typedef struct ValueState {
    Operand home; /* none for a floating value, or for a test that its reader makes */
    Cached general, vector;
    bool is_zero_extended; /* a narrow one whose lanes have no other bits */
} ValueState;

typedef struct OpenLoop {
    Value opener;
    MachRef ref;
    MachScope outside;
} OpenLoop;

enum { CONSTANT_SLOTS = 256 };

typedef struct Selector {
    X86Func *f;
    const IrFunc *fn;
    Arena *arena;
    ValueState *values;
    const IrUses *uses;
    SourceLine line;
    MachRef before; /* where instructions go; 0 is the end */
    VEC(OpenLoop) loops;
    VEC(Operand) lists;
    Operand prefetched;                      /* the latest */
    uint32_t constant_slots[CONSTANT_SLOTS]; /* offsets plus 1, by a hash of the contents */
} Selector;

/* emit.c */
Operand x86_new_general(Selector *s);
Operand x86_new_vectors(Selector *s, unsigned count);
Operand x86_new_masks(Selector *s, unsigned count);
Operand x86_nth(const Selector *s, Operand series, unsigned index);
MachRef x86_emit(Selector *s, Emit e);
void x86_copy(Selector *s, Operand to, Operand from);
Operand x86_constant(Selector *s, const void *lanes);
Operand x86_constant_series(Selector *s, const void *lanes, unsigned count);
Operand x86_splat(Selector *s, unsigned lane_bytes, uint64_t bits);
Operand x86_in_register(Selector *s, Operand vector);
/* One instruction into a new vector. Only the last source may be in memory. */
Operand x86_vector_op(Selector *s, X86Op op, Operand x, Operand y, int64_t imm);
Operand x86_general_op(Selector *s, X86Op op, unsigned size, Operand tied, Operand source,
                       int64_t imm);

/* values.c: reading IR values */
Operand x86_general(Selector *s, Value v);
Operand x86_vector(Selector *s, Value v); /* may be a constant in memory */
Operand x86_vector_register(Selector *s, Value v);
Operand x86_lane_steps(Selector *s, uint32_t step, uint32_t first);
Operand x86_mask(Selector *s, Value v); /* may be inverted */
Operand x86_true_mask(Selector *s, Value v);
Operand x86_address(Selector *s, Value address, bool has_index);
bool x86_small_constant(const Selector *s, Value v, int64_t *value);
/* Makes v of vectors that were computed one by one. */
enum { MAX_VECTORS = 16 };
void x86_define_vectors(Selector *s, Value v, const Operand *vectors);
unsigned x86_vector_count(const Selector *s, Value v);

/* lanes.c: moving data between lanes */
Operand x86_half(Selector *s, Operand vector, unsigned which);
Operand x86_join_halves(Selector *s, Operand low, Operand high);
Operand x86_permute(Selector *s, const Operand *sources, const uint8_t *dwords);
Operand x86_pick_dwords(Selector *s, Operand low, Operand high, unsigned which);
Operand x86_pack_lanes(Selector *s, Operand vector, unsigned lane_bytes);
void x86_select_shuffle(Selector *s, Value v);
void x86_transpose(Selector *s, Operand quads[4]);
Operand x86_mask_for(Selector *s, Operand masks, unsigned index, bool is_wide);

/* select_scalar.c */
void x86_select_scalar(Selector *s, Value v);
X86Condition x86_test(Selector *s, Value v); /* sets the flags */
Operand x86_extended_general(Selector *s, Value v, bool is_signed);

void x86_select_vector(Selector *s, Value v);
Operand x86_extended_vector(Selector *s, Value v, unsigned index, bool is_signed);
Operand x86_blend(Selector *s, Operand mask, Operand taken, Operand other, bool is_wide);
bool x86_has_estimate(const Selector *s, const IrInst *inst);
Operand x86_estimate(Selector *s, IrOp op, Operand x);
void x86_select_conversion(Selector *s, Value v);
void x86_select_mask(Selector *s, Value v);
Operand x86_compare_floats(Selector *s, IrOp op, bool is_wide, Operand x, Operand y);
Operand x86_greater(Selector *s, bool is_wide, bool is_signed, Operand x, Operand y);
void x86_select_memory(Selector *s, Value v);

static inline const IrInst *inst_of(const Selector *s, Value v)
{
    return &s->fn->insts[v];
}

static inline bool is_varying(const Selector *s, Value v)
{
    return s->f->varying[v];
}

static inline bool is_wide(const Selector *s, Value v)
{
    return ir_type_bits(inst_of(s, v)->type) == 64;
}

static inline bool lives_in_general(const Selector *s, Value v)
{
    return !is_varying(s, v) && ir_is_int(inst_of(s, v)->type);
}

static inline unsigned general_size(const Selector *s, Value v)
{
    return is_wide(s, v) ? 8 : 4;
}

static inline unsigned dwords_per_vector(const Selector *s)
{
    return s->f->vector_bytes / 4;
}

static inline Operand in_workspace(uint32_t offset)
{
    return (Operand){OPERAND_MEMORY, .displacement = (int32_t)offset};
}

static inline Operand displaced(Operand memory, int64_t bytes)
{
    memory.displacement += (int32_t)bytes;
    return memory;
}

#define NO_OPERAND ((Operand){0})
