/* Instruction selection. An i1 is 0 or all ones, and a narrow integer has any upper bits.
 *
 * An operation may look through its operands to theirs; what that leaves unused is removed later.
 */
#pragma once

#include "ir/ranges.h"
#include "ir/uses.h"
#include "target/r600/func.h"

typedef struct Selected {
    Src src;
    Src extended[2]; /* with zeroes and with its sign */
    Src terms[2];    /* if it was selected as a plain associative operation */
} Selected;

typedef struct Selector {
    Func *f;
    const IrFunc *fn;
    const IrRange *ranges;
    Selected *values;
    bool has_bit_fields; /* and the other integer operations that came with Evergreen */
    Vreg first_of_run;   /* registers from here on were made since the last control flow */
    Src return_slot;
    bool *is_written; /* by surface */
    const IrUses *uses;
    /* On R600. */
    Vreg outputs[R600_MAX_OUTPUTS][NUM_CHANNELS], has_output;
} Selector;

Src r600_alu(Selector *s, R600AluOp op, Src a, Src b, Src c);
/* `dst` is 0 for an operation with no result. */
void r600_alu_to(Selector *s, Vreg dst, R600AluOp op, Src a, Src b, Src c);
void r600_flow(Selector *s, Flow flow);
/* `is_clean` says that a narrow integer's upper bits are 0. */
void r600_define(Selector *s, Value v, Src src, bool is_clean);
/* The dword of constant buffer 0 at a byte offset. */
Src r600_argument(Selector *s, uint32_t offset);
/* The low 32 bits of high:low >> shift, for a shift of 1 to 31. */
Src r600_funnel(Selector *s, Src high, Src low, unsigned shift);

void r600_select_alu(Selector *s, Value v);
/* Leaves active the lanes where an i1 is as wanted. */
void r600_select_condition(Selector *s, Value condition, bool wanted);

void r600_begin_memory(Selector *s);
void r600_select_memory(Selector *s, Value v);
void r600_select_image(Selector *s, Value v);
void r600_finish_memory(Selector *s);
Src r600_fetch_dword(Selector *s, unsigned resource, Src address, uint32_t offset);

static const Src NO_SRC;

static inline Src imm(uint32_t bits)
{
    return (Src){FROM_IMMEDIATE, .value = bits};
}

static inline Src reg(Vreg vreg)
{
    return (Src){FROM_VREG, .value = vreg};
}

static inline const IrInst *inst_of(const Selector *s, Value v)
{
    return &s->fn->insts[v];
}

static inline Src src_of(const Selector *s, Value v)
{
    return s->values[v].src;
}

static inline Src extended(const Selector *s, Value v, bool is_signed)
{
    return s->values[v].extended[is_signed];
}

/* How many operations of this run must follow one another to make it. */
static inline uint32_t depth_of(const Selector *s, Src src)
{
    return src.kind == FROM_VREG && src.value >= s->first_of_run ? s->f->homes.data[src.value].depth
                                                                 : 0;
}

static inline Src unary(Selector *s, R600AluOp op, Src a)
{
    return r600_alu(s, op, a, NO_SRC, NO_SRC);
}

static inline Src binary(Selector *s, R600AluOp op, Src a, Src b)
{
    return r600_alu(s, op, a, b, NO_SRC);
}
