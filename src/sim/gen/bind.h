/* Turns instructions into steps. A source is brought into a packed vector or a scalar of the type
 * that the operation works in, and the result is converted and stored. Whatever already has the
 * right form is used in place. */
#pragma once

#include "sim/gen/lanes.h"
#include "sim/gen/thread.h"

/* Lanes in the register file, or an immediate. */
typedef struct Value {
    uint8_t shape;
    uint8_t type; /* a GenType or TYPE_WIDE */
    uint16_t offset;
    uint64_t immediate; /* extended by its type */
} Value;

typedef struct Binder {
    Job *job;
    const Code *code;
    bool keeps_wide_acc;
    VEC(Step) steps;

    /* Of the current instruction. */
    Inst *inst;
    const GenInst *gen;
    uint8_t mask, mask_shift;
    uint32_t temporaries_end;
    Value latest; /* the result of the last step, if that can be sent elsewhere */
    uint8_t latest_input_bytes;
} Binder;

/* One of these follows bind_start. */
void bind_start(Binder *b, Inst *inst);
void bind_arithmetic(Binder *b);
void bind_flow(Binder *b);
void bind_send(Binder *b);
/* Follows the steps of an operation whose destination is ip. */
void bind_jump_by_ip(Binder *b);

_Noreturn void bind_fail(const Binder *b, const char *problem);

/* Appends a step that has the instruction, its lanes and its mask. */
Step *bind_step(Binder *b, Handler *handler);

/* Evaluates the predicate into Thread.truth, and with `masks` makes later steps obey it. */
void bind_predicate(Binder *b, bool masks);

/* Where the bytes at a direct operand lie. Fails unless the thread has them all. */
uint16_t bind_locate(const Binder *b, const GenOperand *operand, unsigned bytes);

static inline unsigned type_bytes(unsigned type)
{
    return type == TYPE_WIDE ? 16 : gen_type_bytes(type);
}

static inline unsigned type_bits(unsigned type)
{
    return 8 * type_bytes(type);
}

static inline bool type_is_signed(unsigned type)
{
    return type & GEN_TYPE_SIGNED;
}

static inline Value retyped(Value value, unsigned type)
{
    value.type = (uint8_t)type;
    return value;
}

static inline Value immediate(unsigned type, uint64_t bits)
{
    return (Value){SHAPE_IMMEDIATE, (uint8_t)type, .immediate = bits};
}

Value bind_temporary(Binder *b, unsigned type, Shape shape);

/* The result has the type of x. Unused inputs are NO_VALUE. */
#define NO_VALUE ((Value){SHAPE_SCALAR})
Value bind_map(Binder *b, Primitive primitive, unsigned detail, Value x, Value y, Value z);

/* Sets Thread.truth, and with `sets_flag` the instruction's flag. */
void bind_test(Binder *b, Primitive primitive, Value x, Value y, bool sets_flag);

/* As mov does: integers wrap, and floats clamp to an integer's range. */
Value bind_convert(Binder *b, Value value, unsigned type);

/* Clamps an integer to the range of a type, and keeps its own. */
Value bind_clamp(Binder *b, Value value, unsigned type);

/* Applies no modifier. */
Value bind_read(Binder *b, const GenOperand *source);

/* These write the instruction's lanes. The value has the size of the destination's type. */
void bind_write(Binder *b, const GenOperand *destination, Value value);
void bind_store(Binder *b, uint16_t offset, Value value);
