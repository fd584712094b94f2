/* Steps that compute and convert. */
#include "sim/gen/bind.h"

void bind_start(Binder *b, Inst *inst)
{
    b->inst = inst;
    b->gen = &inst->gen;
    b->mask = inst->gen.no_mask ? MASK_ALL : MASK_ACTIVE;
    b->mask_shift = inst->gen.no_mask ? 0 : inst->gen.channel % MAX_LANES;
    b->temporaries_end = FILE_TEMPORARIES;
    b->latest = NO_VALUE;
    if (inst->gen.exec_size > MAX_LANES)
        bind_fail(b, "the execution size is above 32");
}

void bind_fail(const Binder *b, const char *problem)
{
    code_fail(b->job, b->code, b->inst, problem);
}

Step *bind_step(Binder *b, Handler *handler)
{
    b->latest = NO_VALUE;
    VEC_PUSH(&b->job->arena, b->steps,
             (Step){handler, .inst = b->inst, .lanes = b->gen->exec_size, .mask = b->mask,
                    .mask_shift = b->mask_shift});
    return &VEC_LAST(b->steps);
}

Value bind_temporary(Binder *b, unsigned type, Shape shape)
{
    Value value = {(uint8_t)shape, (uint8_t)type, (uint16_t)b->temporaries_end};
    b->temporaries_end += align_up32(b->gen->exec_size * type_bytes(type), 32);
    CHECK(b->job, b->temporaries_end < FILE_BYTES);
    return value;
}

static Handler *find_handler(const Binder *b, Primitive primitive, unsigned type)
{
    Handler *(*find)(Primitive, unsigned) = lanes_handler;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        find = lanes_handler_avx2;
#endif
    bool only_moves = primitive == DO_COPY || primitive == DO_SELECT;
    Handler *handler = find(primitive, type);
    if (!handler && (only_moves || !gen_type_is_float(type)))
        handler = find(primitive, type & 3);
    if (!handler)
        bind_fail(b, "the operation does not take these types");
    return handler;
}

static Step *append(Binder *b, Primitive primitive, Value inputs[3])
{
    /* A step has room for one immediate. */
    const Value *constant = NULL;
    for (Value *input = inputs; input < inputs + 3; input++) {
        if (input->shape == SHAPE_IMMEDIATE && constant)
            *input = bind_map(b, DO_COPY, 0, *input, NO_VALUE, NO_VALUE);
        else if (input->shape == SHAPE_IMMEDIATE)
            constant = input;
    }
    Step *step = bind_step(b, find_handler(b, primitive, inputs[0].type));
    step->immediate = constant ? constant->immediate : 0;
    for (unsigned i = 0; i < 3; i++) {
        step->src[i] = inputs[i].offset;
        step->shapes[i] = inputs[i].shape;
    }
    return step;
}

static Value map_to(Binder *b, Primitive primitive, unsigned type, Value inputs[3])
{
    bool varies = primitive == DO_SELECT || primitive == DO_NIBBLES || primitive == DO_FROM_MINI;
    for (unsigned i = 0; i < 3; i++)
        varies |= inputs[i].shape == SHAPE_VECTOR;
    Step *step = append(b, primitive, inputs);
    b->latest = bind_temporary(b, type, varies ? SHAPE_VECTOR : SHAPE_SCALAR);
    b->latest_input_bytes = (uint8_t)type_bytes(inputs[0].type);
    step->dst = b->latest.offset;
    step->lanes = varies ? step->lanes : 1;
    step->mask = MASK_ALL;
    step->mask_shift = 0;
    return b->latest;
}

Value bind_map(Binder *b, Primitive primitive, unsigned detail, Value x, Value y, Value z)
{
    Value result = map_to(b, primitive, x.type, (Value[]){x, y, z});
    VEC_LAST(b->steps).detail = (uint8_t)detail;
    return result;
}

void bind_test(Binder *b, Primitive primitive, Value x, Value y, bool sets_flag)
{
    Step *step = append(b, primitive, (Value[]){x, y, NO_VALUE});
    step->dst = sets_flag ? flag_offset(b->gen) : arf_offset(GEN_ARF_NULL);
    step->detail = flag_shift(b->gen);
}

/* Whether the last step would overwrite an input that it has yet to read, if it wrote there. */
static bool clobbers_input(const Binder *b, uint16_t offset, unsigned element_bytes)
{
    const Step *step = &VEC_LAST(b->steps);
    unsigned lanes = b->gen->exec_size;
    for (unsigned i = 0; i < 3 && lanes > 1; i++) {
        bool is_vector = step->shapes[i] == SHAPE_VECTOR;
        unsigned start = step->src[i],
                 end = start + b->latest_input_bytes * (is_vector ? lanes : 1);
        bool coincides = is_vector && start == offset && b->latest_input_bytes == element_bytes;
        if (!coincides && start < offset + lanes * element_bytes && offset < end)
            return true;
    }
    return false;
}

void bind_store(Binder *b, uint16_t offset, Value value)
{
    if (!b->latest.offset || value.offset != b->latest.offset)
        value = bind_map(b, DO_COPY, 0, value, NO_VALUE, NO_VALUE);
    if (clobbers_input(b, offset, type_bytes(value.type)))
        bind_map(b, DO_COPY, 0, value, NO_VALUE, NO_VALUE);
    Step *step = &VEC_LAST(b->steps);
    step->dst = offset;
    step->lanes = b->gen->exec_size;
    step->mask = b->mask;
    step->mask_shift = b->mask_shift;
    b->latest = NO_VALUE;
}

static Value cast(Binder *b, Primitive primitive, unsigned type, Value value)
{
    return map_to(b, primitive, type, (Value[]){value, NO_VALUE, NO_VALUE});
}

Value bind_clamp(Binder *b, Value value, unsigned type)
{
    unsigned bits = type_bits(type) - type_is_signed(type);
    unsigned own_bits = type_bits(value.type) - type_is_signed(value.type);
    if (type_is_signed(value.type) && (bits < own_bits || !type_is_signed(type))) {
        Value least = immediate(value.type, type_is_signed(type) ? ~low_mask(bits) : 0);
        value = bind_map(b, DO_MAX, 0, value, least, NO_VALUE);
    }
    if (bits < own_bits) {
        Value most = immediate(bits == 64 ? GEN_UQ : GEN_Q, low_mask(bits));
        value = bind_map(b, DO_MIN, 0, value, bind_convert(b, most, value.type), NO_VALUE);
    }
    return value;
}

static Value convert_integer(Binder *b, Value value, unsigned type)
{
    unsigned from = type_bytes(value.type), to = type_bytes(type);
    /* Handlers extend an immediate to 128 bits by its top bit. */
    if (value.shape == SHAPE_IMMEDIATE && (to <= 8 || value.type != GEN_UQ)) {
        unsigned bits = MIN(8 * to, 64);
        return immediate(type, type_is_signed(type) ? (uint64_t)sign_extend(value.immediate, bits)
                                                    : value.immediate & low_mask(bits));
    }
    if (from == to)
        return retyped(value, type);
    if (to < 4)
        return cast(b, to == 1 ? DO_TO_BYTE : DO_TO_WORD, type, bind_convert(b, value, GEN_UD));
    if (to == 16)
        return cast(b, DO_TO_WIDE, type, from == 8 ? value : bind_convert(b, value, GEN_Q));
    return cast(b, to == 4 ? DO_TO_DWORD : DO_TO_QWORD, type, value);
}

static Value float_to_integer(Binder *b, Value value, unsigned type)
{
    if (type_bytes(type) < 4)
        return bind_convert(b, bind_clamp(b, bind_convert(b, value, GEN_D), type), type);
    Primitive primitive = type == GEN_D    ? DO_CLAMP_TO_D
                          : type == GEN_UD ? DO_CLAMP_TO_UD
                          : type == GEN_Q  ? DO_CLAMP_TO_Q
                                           : DO_CLAMP_TO_UQ;
    return cast(b, primitive, type, value);
}

/* The elements line up with the destination's words, so a dword destination gets every other one.
 * IGC's MergeScalars.cpp relies on that. */
static Value unpack_nibbles(Binder *b, Value value)
{
    unsigned words = MAX(b->gen->dst.hstride * gen_type_bytes(b->gen->dst.type) / 2, 1);
    Value bits = retyped(value, value.type == GEN_V ? GEN_D : GEN_UD);
    return bind_map(b, DO_NIBBLES, words, bits, NO_VALUE, NO_VALUE);
}

Value bind_convert(Binder *b, Value value, unsigned type)
{
    if (value.type == GEN_VF)
        value = cast(b, DO_FROM_MINI, GEN_F, retyped(value, GEN_UD));
    else if (value.type & GEN_TYPE_VECTOR)
        value = unpack_nibbles(b, value);
    else if (value.type == GEN_HF && type != GEN_HF)
        value = cast(b, DO_FROM_HALF, GEN_F, retyped(value, GEN_UW));
    if (value.type == type)
        return value;
    if (type == GEN_HF)
        return cast(b, DO_TO_HALF, type, bind_convert(b, value, GEN_DF));
    if (!gen_type_is_float(type))
        return gen_type_is_float(value.type) ? float_to_integer(b, value, type)
                                             : convert_integer(b, value, type);
    if (type_bytes(value.type) < 4)
        value = bind_convert(b, value, GEN_D);
    return cast(b, type == GEN_F ? DO_TO_FLOAT : DO_TO_DOUBLE, type, value);
}
