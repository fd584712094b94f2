/* Steps that move operands of any region between the registers and packed vectors. */
#include "sim/gen/bind.h"

enum { INDIRECT_DESTINATION = 3 };

/* The bytes between a region's elements and rows. It is packed into Step.immediate. */
typedef struct Strides {
    uint16_t element, row;
    uint8_t width_shift;
} Strides;

static Strides strides_of(const GenOperand *operand, bool is_destination)
{
    unsigned bytes = gen_type_bytes(operand->type);
    if (is_destination)
        return (Strides){.row = (uint16_t)(operand->hstride * bytes)};
    return (Strides){
        (uint16_t)(operand->hstride * bytes),
        (uint16_t)(operand->vstride == GEN_VSTRIDE_PER_ROW ? 0 : operand->vstride * bytes),
        (uint8_t)log2_u64(operand->width | 1)};
}

static inline unsigned lane_offset(Strides strides, unsigned lane)
{
    unsigned row = lane >> strides.width_shift;
    return row * strides.row + (lane - (row << strides.width_shift)) * strides.element;
}

/* Where the elements lie evenly, the bytes from one to the next; otherwise -1. */
static int even_stride(Strides strides, unsigned lanes)
{
    if (lanes == 1)
        return 0;
    unsigned stride = lane_offset(strides, 1);
    return lanes <= 1u << strides.width_shift || strides.row == stride << strides.width_shift
               ? (int)stride
               : -1;
}

#define DEFINE_MOVES(bytes)                                                      \
    static const Step *gather_##bytes(Thread *t, const Step *step)               \
    {                                                                            \
        Strides strides;                                                         \
        memcpy(&strides, &step->immediate, sizeof strides);                      \
        uint8_t *to = t->file + step->dst, *from = t->file + step->src[0];       \
        for (unsigned lane = 0, lanes = step->lanes; lane < lanes; lane++)       \
            memcpy(to + lane * bytes, from + lane_offset(strides, lane), bytes); \
        return step + 1;                                                         \
    }                                                                            \
    static const Step *scatter_##bytes(Thread *t, const Step *step)              \
    {                                                                            \
        uint8_t *to = t->file + step->dst, *from = t->file + step->src[0];       \
        size_t to_stride = step->detail,                                         \
               from_stride = step->shapes[0] == SHAPE_VECTOR ? bytes : 0;        \
        EACH_LANE (lane, step_mask(t, step))                                     \
            memmove(to + lane * to_stride, from + lane * from_stride, bytes);    \
        return step + 1;                                                         \
    }

DEFINE_MOVES(1)
DEFINE_MOVES(2)
DEFINE_MOVES(4)
DEFINE_MOVES(8)

#define BY_SIZE(name, bytes) \
    ((bytes) == 1 ? name##_1 : (bytes) == 2 ? name##_2 : (bytes) == 4 ? name##_4 : name##_8)

static uint32_t indirect_offset(Thread *t, const Inst *inst, const GenOperand *operand,
                                unsigned lane)
{
    Strides strides = strides_of(operand, operand == &inst->gen.dst);
    unsigned bytes = gen_type_bytes(operand->type), word = operand->subreg;
    if (operand->vstride == GEN_VSTRIDE_PER_ROW)
        word += lane >> strides.width_shift;
    else if (inst->gen.op == GEN_MOVI && operand != &inst->gen.dst)
        word += lane, lane = 0;
    uint16_t base;
    memcpy(&base, t->file + arf_offset(GEN_ARF_ADDRESS) + word % 32 * 2, sizeof base);
    uint32_t offset = (uint16_t)(base + operand->offset) + lane_offset(strides, lane);
    if (offset + bytes > t->group->code->register_bytes || offset % bytes)
        thread_fault(t, inst, (int)lane, "has the indirect address %u, which is %s", offset,
                     offset % bytes ? "not aligned" : "beyond the registers");
    return offset;
}

/* Step.detail is the number of the source, or INDIRECT_DESTINATION. */
static const Step *move_indirect(Thread *t, const Step *step)
{
    const Inst *inst = step->inst;
    bool is_source = step->detail != INDIRECT_DESTINATION;
    const GenOperand *operand = is_source ? &inst->gen.src[step->detail] : &inst->gen.dst;
    uint32_t bytes = gen_type_bytes(operand->type), start = UINT16_MAX, end = 0;
    EACH_LANE (lane, step_mask(t, step)) {
        uint32_t offset = indirect_offset(t, inst, operand, lane);
        uint8_t *element = t->file + FILE_GRF + offset;
        if (is_source)
            memcpy(t->file + step->dst + lane * bytes, element, bytes);
        else
            memcpy(element,
                   t->file + step->src[0] + (step->shapes[0] == SHAPE_VECTOR ? lane * bytes : 0),
                   bytes);
        start = MIN(start, offset);
        end = MAX(end, offset + bytes);
    }
    if (t->group->scoreboard_cache)
        scoreboard_note_indirect(t, inst, is_source, start, end);
    return step + 1;
}

/* These registers are computed only when something reads them. */
static const Step *refresh_live_registers(Thread *t, const Step *step)
{
    uint64_t time = t->instructions + (uint64_t)(step->inst - t->run_start);
    store32(t->file + arf_offset(GEN_ARF_CHANNEL_ENABLE), t->masks[MASK_ACTIVE]);
    store32(t->file + arf_offset(GEN_ARF_IP), step->inst->address);
    memcpy(t->file + arf_offset(GEN_ARF_TIMESTAMP), &time, sizeof time);
    return step + 1;
}

static const Step *update_control(Thread *t, const Step *step)
{
    thread_update_control(t);
    return step + 1;
}

static bool is_arf(const GenOperand *operand, unsigned kind)
{
    return operand->file == GEN_ARF && (operand->reg & 0xf0) == kind;
}

uint16_t bind_locate(const Binder *b, const GenOperand *operand, unsigned bytes)
{
    unsigned number = operand->reg % 16, reg_bytes = b->code->caps->reg_bytes;
    unsigned base = arf_offset(operand->reg), start = number * 4, limit = 64;
    if (operand->file == GEN_GRF)
        base = FILE_GRF, start = operand->reg * reg_bytes, limit = b->code->register_bytes;
    else if (is_arf(operand, GEN_ARF_ACC))
        base = FILE_ACC, start = number * reg_bytes, limit = ACC_BYTES;
    else if (!is_arf(operand, GEN_ARF_FLAG))
        start = number * 16;
    start += operand->subreg;
    if (operand->indirect || operand->file == GEN_IMM || start + bytes > limit)
        bind_fail(b, "an operand lies beyond the registers that the kernel has");
    return (uint16_t)(base + start);
}

static uint16_t locate_region(const Binder *b, const GenOperand *operand, Strides strides)
{
    unsigned last = 0;
    for (unsigned lane = 0; lane < b->gen->exec_size; lane++)
        last = MAX(last, lane_offset(strides, lane));
    return bind_locate(b, operand, last + gen_type_bytes(operand->type));
}

Value bind_read(Binder *b, const GenOperand *source)
{
    unsigned type = source->type, bytes = gen_type_bytes(type);
    if (source->file == GEN_IMM) {
        bool extends = type_is_signed(type) && !(type & GEN_TYPE_VECTOR);
        return immediate(type,
                         extends ? (uint64_t)sign_extend(source->imm, 8 * bytes) : source->imm);
    }
    if (gen_is_null(source))
        return immediate(type, 0);
    if (source->indirect) {
        Value value = bind_temporary(b, type, SHAPE_VECTOR);
        Step *step = bind_step(b, move_indirect);
        step->dst = value.offset;
        step->detail = (uint8_t)(source - b->gen->src);
        return value;
    }
    if (is_arf(source, GEN_ARF_CHANNEL_ENABLE) || is_arf(source, GEN_ARF_IP) ||
        is_arf(source, GEN_ARF_TIMESTAMP))
        bind_step(b, refresh_live_registers);

    Strides strides = strides_of(source, false);
    int stride = even_stride(strides, b->gen->exec_size);
    Value value = {stride ? SHAPE_VECTOR : SHAPE_SCALAR, (uint8_t)type,
                   locate_region(b, source, strides)};
    if (stride == 0 || stride == (int)bytes)
        return value;
    /* Spaced elements are the low parts of wider ones. */
    if (stride > (int)bytes && stride <= 8 && is_pow2((unsigned)stride))
        return retyped(bind_convert(b, retyped(value, log2_u64((unsigned)stride)), type & 3), type);
    Value packed = bind_temporary(b, type, SHAPE_VECTOR);
    Step *step = bind_step(b, BY_SIZE(gather, bytes));
    memcpy(&step->immediate, &strides, sizeof strides);
    step->dst = packed.offset;
    step->src[0] = value.offset;
    return packed;
}

static void scatter(Binder *b, const GenOperand *destination, Value value)
{
    unsigned bytes = gen_type_bytes(destination->type);
    Strides strides = strides_of(destination, true);
    uint16_t offset = destination->indirect ? 0 : locate_region(b, destination, strides);
    bool may_overlap = destination->indirect
                           ? value.offset < FILE_ARF
                           : value.offset < offset + b->gen->exec_size * strides.row &&
                                 offset < value.offset + b->gen->exec_size * bytes;
    if (value.shape == SHAPE_IMMEDIATE || may_overlap)
        value = bind_map(b, DO_COPY, 0, value, NO_VALUE, NO_VALUE);
    Step *step = bind_step(b, destination->indirect ? move_indirect : BY_SIZE(scatter, bytes));
    step->dst = offset;
    step->src[0] = value.offset;
    step->shapes[0] = value.shape;
    step->detail = destination->indirect ? INDIRECT_DESTINATION : (uint8_t)strides.row;
}

void bind_write(Binder *b, const GenOperand *destination, Value value)
{
    if (gen_is_null(destination))
        return;
    if (destination->indirect || (destination->hstride != 1 && b->gen->exec_size > 1))
        scatter(b, destination, value);
    else
        bind_store(b, bind_locate(b, destination, b->gen->exec_size * type_bytes(value.type)),
                   value);
    if (is_arf(destination, GEN_ARF_CONTROL))
        bind_step(b, update_control);
}
