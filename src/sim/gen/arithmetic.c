/* What each arithmetic instruction means, in primitives.
 *
 * The hardware computes integers with more bits than any operand has. Here an operation works in
 * the narrowest type that gives the same answer: one as wide as the destination if the result just
 * wraps, and otherwise one that holds every value exactly. */
#include "isa/gen/region.h"
#include "sim/gen/bind.h"

/* The values that an integer can have. */
typedef struct Range {
    unsigned bits; /* without a sign */
    bool is_signed;
} Range;

static Value unary(Binder *b, Primitive primitive, Value x)
{
    return bind_map(b, primitive, 0, x, NO_VALUE, NO_VALUE);
}

static Value binary(Binder *b, Primitive primitive, Value x, Value y)
{
    return bind_map(b, primitive, 0, x, y, NO_VALUE);
}

static unsigned num_sources(const GenInst *gen)
{
    bool has_one = gen->op == GEN_SMOV || (gen->op == GEN_MATH && gen_is_null(&gen->src[1]));
    return has_one ? 1 : gen_ops[gen->op].num_srcs;
}

static Range range_of(const GenOperand *operand)
{
    bool is_signed = type_is_signed(operand->type);
    if (operand->file == GEN_IMM && !(operand->type & GEN_TYPE_VECTOR) &&
        !(operand->imm >> (type_bits(operand->type) - 1)))
        return (Range){log2_u64(operand->imm | 1) + 1, false};
    bool may_grow = operand->negate || operand->abs;
    return (Range){type_bits(operand->type) - (is_signed && !may_grow),
                   is_signed || operand->negate};
}

static Range range_of_sources(const GenInst *gen)
{
    Range all = {0};
    for (unsigned i = 0; i < num_sources(gen); i++) {
        Range one = range_of(&gen->src[i]);
        all = (Range){MAX(all.bits, one.bits), all.is_signed || one.is_signed};
    }
    return all;
}

static unsigned type_holding(Range range)
{
    if (range.bits < 32 || (range.bits == 32 && !range.is_signed))
        return range.bits < 32 ? GEN_D : GEN_UD;
    if (range.bits < 64 || (range.bits == 64 && !range.is_signed))
        return range.bits < 64 ? GEN_Q : GEN_UQ;
    return TYPE_WIDE;
}

static bool keeps_wide_result(const Binder *b)
{
    const GenInst *gen = b->gen;
    return b->keeps_wide_acc && gen_is_integer_dword(gen->dst.type) &&
           (gen_is_acc(&gen->dst) || gen->writes_acc);
}

/* For an operation whose result's low bits depend only on its sources' low bits. */
static unsigned wrapping_type(const Binder *b, unsigned result_bits)
{
    const GenInst *gen = b->gen;
    if (gen->saturate || gen->condition == GEN_COND_OVERFLOW || gen_type_is_float(gen->dst.type))
        return type_holding((Range){result_bits, true});
    return gen_type_bytes(gen->dst.type) == 8 || keeps_wide_result(b) ? GEN_Q : GEN_D;
}

/* A half result is computed as a double, so that it is rounded once. */
static unsigned float_type(const GenInst *gen)
{
    unsigned type = GEN_F;
    for (unsigned i = 0; i < num_sources(gen); i++)
        if (gen->src[i].type == GEN_DF)
            type = GEN_DF;
    return gen->dst.type == GEN_HF ? GEN_DF : type;
}

static Value modified(Binder *b, const GenOperand *operand, Value value)
{
    if (gen_has_trait(b->gen, GEN_TRAIT_LOGIC) && b->code->model.negate_inverts)
        return operand->negate ? unary(b, DO_NOT, value) : value;
    if (operand->abs && gen_type_is_float(value.type))
        value = unary(b, DO_FABS, value);
    else if (operand->abs && type_is_signed(operand->type))
        value = retyped(unary(b, DO_ABS, retyped(value, value.type | GEN_TYPE_SIGNED)), value.type);
    return operand->negate ? unary(b, DO_NEGATE, value) : value;
}

static Value read_as(Binder *b, const GenOperand *operand, unsigned type)
{
    return bind_convert(b, bind_read(b, operand), type);
}

static Value source(Binder *b, unsigned index, unsigned type)
{
    return modified(b, &b->gen->src[index], read_as(b, &b->gen->src[index], type));
}

/* Extended with zeroes whatever its type. */
static Value source_bits(Binder *b, unsigned index, unsigned type)
{
    const GenOperand *operand = &b->gen->src[index];
    Value value = operand->negate || operand->abs || operand->type & GEN_TYPE_VECTOR
                      ? source(b, index, type)
                      : bind_read(b, operand);
    return bind_convert(b, bind_convert(b, value, operand->type & 3), type);
}

static Value apply(Binder *b, Primitive primitive, unsigned detail, unsigned type)
{
    Value inputs[3] = {NO_VALUE, NO_VALUE, NO_VALUE};
    for (unsigned i = 0; i < num_sources(b->gen); i++)
        inputs[i] = source(b, i, type);
    return bind_map(b, primitive, detail, inputs[0], inputs[1], inputs[2]);
}

/* The implicit accumulator lines up with the destination. */
static GenOperand accumulator(const Binder *b, unsigned type)
{
    const GenOperand *dst = &b->gen->dst;
    GenOperand acc = gen_src(GEN_ARF, GEN_ARF_ACC, dst->indirect ? 0 : dst->subreg, type, 1);
    acc.hstride = 1;
    return acc;
}

static Value wide_accumulator(const Binder *b, const GenOperand *acc)
{
    unsigned offset = bind_locate(b, acc, 4u * b->gen->exec_size) - FILE_ACC;
    return (Value){SHAPE_VECTOR, GEN_Q, (uint16_t)(FILE_WIDE_ACC + 2 * offset)};
}

static void compare(Binder *b, Value x, Value y, bool sets_flag)
{
    switch (b->gen->condition) {
    case GEN_COND_EQ: bind_test(b, DO_EQUAL, x, y, sets_flag); break;
    case GEN_COND_NE: bind_test(b, DO_NOT_EQUAL, x, y, sets_flag); break;
    case GEN_COND_LT: bind_test(b, DO_LESS, x, y, sets_flag); break;
    case GEN_COND_GT: bind_test(b, DO_LESS, y, x, sets_flag); break;
    case GEN_COND_LE: bind_test(b, DO_LESS_OR_EQUAL, x, y, sets_flag); break;
    case GEN_COND_GE: bind_test(b, DO_LESS_OR_EQUAL, y, x, sets_flag); break;
    case GEN_COND_UNORDERED: bind_test(b, DO_UNORDERED, x, y, sets_flag); break;
    default: bind_fail(b, "the operation does not take this condition");
    }
}

static unsigned comparable_type(unsigned type)
{
    return type == GEN_HF ? GEN_F : type_bytes(type) < 4 ? GEN_D : type;
}

/* A condition looks at the result as it is stored. */
static void test_result(Binder *b, Value exact, Value result)
{
    if (b->gen->condition != GEN_COND_OVERFLOW) {
        result = bind_convert(b, result, comparable_type(result.type));
        compare(b, result, immediate(result.type, 0), true);
    } else if (gen_type_is_float(result.type)) {
        bind_fail(b, "the simulator does not support the overflow condition on floats");
    } else {
        bind_test(b, DO_NOT_EQUAL, exact, bind_convert(b, result, exact.type), true);
    }
}

/* Saturates and converts the result, and writes the flag, the accumulator and the destination. */
static void finish(Binder *b, Value exact, bool sets_flag)
{
    const GenInst *gen = b->gen;
    unsigned type = gen->dst.type;
    Value result = exact;
    if (gen->saturate && gen_type_is_float(type))
        result = unary(b, DO_SATURATE, bind_convert(b, result, type == GEN_HF ? GEN_DF : type));
    else if (gen->saturate && !gen_type_is_float(result.type))
        result = bind_clamp(b, result, type);
    GenOperand acc = gen_is_acc(&gen->dst) ? gen->dst : accumulator(b, type);
    Value wide = keeps_wide_result(b) ? bind_convert(b, result, GEN_Q) : NO_VALUE;
    result = bind_convert(b, result, type);
    if (sets_flag && gen->condition)
        test_result(b, exact, result);
    if (keeps_wide_result(b) || gen->writes_acc)
        b->latest = NO_VALUE;
    if (keeps_wide_result(b))
        bind_store(b, wide_accumulator(b, &acc).offset, wide);
    if (gen->writes_acc)
        bind_write(b, &acc, result);
    bind_write(b, &gen->dst, result);
}

static bool has_float_sources(const GenInst *gen)
{
    return gen_type_is_float(gen->src[0].type);
}

/* The type in which sources can be compared and chosen between. */
static unsigned exact_type(const GenInst *gen)
{
    return has_float_sources(gen) ? float_type(gen) : type_holding(range_of_sources(gen));
}

/* Whether the first sources' bits go to the destination untouched, denormals included. */
static bool moves_bits(const GenInst *gen, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (gen->src[i].type != gen->dst.type || gen->src[i].negate || gen->src[i].abs)
            return false;
    return !gen->saturate;
}

static Value move(Binder *b)
{
    const GenOperand *operand = &b->gen->src[0];
    if (!operand->negate && !operand->abs && !b->gen->saturate)
        return bind_read(b, operand);
    if (has_float_sources(b->gen))
        return source(b, 0, float_type(b->gen));
    unsigned type = wrapping_type(b, range_of(operand).bits);
    if (type == TYPE_WIDE && gen_type_is_float(b->gen->dst.type))
        type = GEN_DF;
    return source(b, 0, operand->abs && type != GEN_DF ? exact_type(b->gen) : type);
}

/* Takes the first source where Thread.truth holds, and the second elsewhere. */
static Value choose(Binder *b)
{
    unsigned type = moves_bits(b->gen, 2) ? b->gen->dst.type : exact_type(b->gen);
    Value x = source(b, 0, type);
    return binary(b, DO_SELECT, x, source(b, 1, type));
}

static Value select_by_condition(Binder *b)
{
    unsigned type = exact_type(b->gen), condition = b->gen->condition;
    bool is_float = gen_type_is_float(type);
    if (condition == GEN_COND_LT || condition == GEN_COND_LE)
        return apply(b, is_float ? DO_FMIN : DO_MIN, 0, type);
    if (condition == GEN_COND_GT || condition == GEN_COND_GE)
        return apply(b, is_float ? DO_FMAX : DO_MAX, 0, type);
    Value x = source(b, 0, type), y = source(b, 1, type);
    compare(b, x, y, false);
    return binary(b, DO_SELECT, x, y);
}

static void bind_select(Binder *b)
{
    const GenInst *gen = b->gen;
    if (gen->op == GEN_CSEL) {
        bind_predicate(b, true);
        Value tested = source(b, 2, comparable_type(gen->src[2].type));
        compare(b, tested, immediate(tested.type, 0), false);
        finish(b, choose(b), false);
    } else if (gen->condition || !gen->predicate) {
        bind_predicate(b, true);
        finish(b, gen->condition ? select_by_condition(b) : move(b), false);
    } else {
        bind_predicate(b, false);
        finish(b, choose(b), false);
    }
}

static void bind_compare(Binder *b)
{
    const GenInst *gen = b->gen;
    unsigned type = exact_type(gen);
    Value x = source(b, 0, type), y = source(b, 1, type);
    if (gen->op == GEN_CMPN && gen_type_is_float(type)) {
        /* A NaN in the second source makes every condition but "not equal" hold. */
        bool is_less = gen->condition == GEN_COND_LT, is_greater = gen->condition == GEN_COND_GT;
        Value one = bind_convert(b, immediate(GEN_D, 1), type), zero = immediate(type, 0);
        bind_test(b, DO_UNORDERED, y, y, false);
        x = binary(b, DO_SELECT, is_greater ? one : zero, x);
        y = binary(b, DO_SELECT, is_less ? one : zero, y);
    }
    compare(b, x, y, true);
    if (gen_is_null(&gen->dst))
        return;
    Value ones = immediate(gen->dst.type & 3, UINT64_MAX);
    bind_write(b, &gen->dst, binary(b, DO_SELECT, ones, immediate(ones.type, 0)));
}

static void bind_carry(Binder *b)
{
    bool adds = b->gen->op == GEN_ADDC;
    Value x = source(b, 0, GEN_UD), y = source(b, 1, GEN_UD);
    Value result = binary(b, adds ? DO_ADD : DO_SUBTRACT, x, y);
    Value carry = binary(b, adds ? DO_CARRY : DO_BORROW, x, y);
    if (b->gen->condition == GEN_COND_OVERFLOW)
        bind_test(b, DO_NOT_EQUAL, carry, immediate(GEN_UD, 0), true);
    else if (b->gen->condition)
        test_result(b, result, result);
    GenOperand acc = accumulator(b, GEN_UD);
    bind_write(b, &acc, carry);
    bind_write(b, &b->gen->dst, result);
}

/* A mul has left the product with the second source's low word in the accumulator. */
static void bind_multiply_upper(Binder *b)
{
    const GenInst *gen = b->gen;
    GenOperand acc = accumulator(b, GEN_UD);
    if (gen->op == GEN_MACL || (!gen->writes_acc && b->code->model.plain_mach_is_low)) {
        Value x = source(b, 0, GEN_UD), y = source(b, 1, GEN_UD);
        finish(b, bind_map(b, DO_ADD_UPPER_PRODUCT, 0, bind_read(b, &acc), x, y), true);
        return;
    }
    Value x = source(b, 0, GEN_Q);
    Value upper = binary(b, DO_AND, source(b, 1, GEN_Q), immediate(GEN_Q, ~UINT64_C(0xffff)));
    Value wide = wide_accumulator(b, &acc);
    bind_store(b, wide.offset, bind_map(b, DO_MAD, 0, wide, x, upper));
    bind_write(b, &acc, bind_convert(b, wide, GEN_UD));
    wide.offset += 4;
    Value high = bind_convert(b, wide, gen->dst.type);
    if (gen->condition)
        test_result(b, high, high);
    bind_write(b, &gen->dst, high);
}

static Value shift(Binder *b)
{
    const GenInst *gen = b->gen;
    bool is_long = gen_type_bytes(gen->src[0].type) == 8 || gen_type_bytes(gen->dst.type) == 8;
    unsigned count_mask = is_long ? 63 : 31;
    Range range = range_of(&gen->src[0]);
    if (gen->op == GEN_SHL)
        return apply(b, DO_SHIFT_LEFT, count_mask, wrapping_type(b, range.bits + count_mask));
    unsigned type = is_long ? GEN_UQ : GEN_UD;
    if (gen->op == GEN_ASR && type_is_signed(gen->src[0].type))
        return apply(b, DO_SHIFT_RIGHT, count_mask, type | GEN_TYPE_SIGNED);
    Value x = source_bits(b, 0, type);
    return bind_map(b, DO_SHIFT_RIGHT, count_mask, x, source(b, 1, type), NO_VALUE);
}

static Value rotate(Binder *b)
{
    unsigned type = b->gen->src[0].type & 3;
    Value count = source(b, 1, GEN_UD);
    if (b->gen->op == GEN_ROR)
        count = unary(b, DO_NEGATE, count);
    count = bind_convert(b, count, type);
    return binary(b, DO_ROTATE_LEFT, source(b, 0, type), count);
}

static Value add(Binder *b, unsigned type)
{
    /* One step instead of two for the commonest modifier. */
    const GenOperand *subtrahend = &b->gen->src[1];
    if (!subtrahend->negate || subtrahend->abs)
        return apply(b, DO_ADD, 0, type);
    Value x = source(b, 0, type);
    return binary(b, DO_SUBTRACT, x, read_as(b, subtrahend, type));
}

static Value multiply(Binder *b, unsigned type)
{
    Value x = source(b, 0, type), y = source(b, 1, type);
    if (!b->code->caps->has_dword_mul && type_bytes(b->gen->src[1].type) == 4)
        y = binary(b, DO_AND, y, immediate(type, 0xffff));
    return binary(b, DO_MULTIPLY, x, y);
}

static Value multiply_accumulate(Binder *b, Primitive primitive, unsigned type)
{
    GenOperand acc = accumulator(b, b->gen->dst.type);
    Value sum = keeps_wide_result(b) ? bind_convert(b, wide_accumulator(b, &acc), type)
                                     : read_as(b, &acc, type);
    Value x = source(b, 0, type);
    return bind_map(b, primitive, 0, sum, x, source(b, 1, type));
}

static Value dot_bytes(Binder *b, unsigned type)
{
    const GenOperand *src = b->gen->src;
    unsigned signs = type_is_signed(src[1].type) | type_is_signed(src[2].type) << 1;
    Value x = source(b, 1, GEN_D);
    Value dot = bind_map(b, DO_DOT_BYTES, signs, x, source(b, 2, GEN_D), NO_VALUE);
    dot = bind_convert(b, dot, type);
    return binary(b, DO_ADD, source(b, 0, type), dot);
}

static Value integer_math(Binder *b)
{
    const GenInst *gen = b->gen;
    Value x = source(b, 0, GEN_Q), y = source(b, 1, GEN_Q);
    if (gen->function == GEN_MATH_IREM)
        return binary(b, DO_REMAINDER, x, y);
    if (gen->function == GEN_MATH_IDIV) {
        GenOperand after = gen->dst;
        unsigned reg_bytes = b->code->caps->reg_bytes;
        after.reg += (uint8_t)((4u * gen->exec_size + reg_bytes - 1) / reg_bytes);
        bind_write(b, &after, bind_convert(b, binary(b, DO_REMAINDER, x, y), after.type));
    }
    return bind_map(b, DO_QUOTIENT, type_is_signed(gen->src[0].type), x, y, NO_VALUE);
}

static Value integer_operation(Binder *b)
{
    const GenInst *gen = b->gen;
    unsigned bits = range_of_sources(gen).bits;
    unsigned sum = wrapping_type(b, bits + 2), product = wrapping_type(b, 2 * bits + 1);
    unsigned dword = type_is_signed(gen->src[0].type) ? GEN_D : GEN_UD;
    switch (gen->op) {
    case GEN_NOT: return apply(b, DO_NOT, 0, sum);
    case GEN_AND: return apply(b, DO_AND, 0, sum);
    case GEN_OR: return apply(b, DO_OR, 0, sum);
    case GEN_XOR: return apply(b, DO_XOR, 0, sum);
    case GEN_BFN: return apply(b, DO_LOOK_UP, gen->function, GEN_UD);
    case GEN_SHL:
    case GEN_SHR:
    case GEN_ASR: return shift(b);
    case GEN_ROL:
    case GEN_ROR: return rotate(b);
    case GEN_BFREV: return apply(b, DO_REVERSE, 0, GEN_UD);
    case GEN_BFE: return apply(b, DO_EXTRACT, 0, type_is_signed(gen->dst.type) ? GEN_D : GEN_UD);
    case GEN_BFI1: return apply(b, DO_FIELD_MASK, 0, GEN_UD);
    case GEN_BFI2: return apply(b, DO_INSERT, 0, GEN_UD);
    case GEN_LZD: return apply(b, DO_LEADING_ZEROS, 0, GEN_UD);
    case GEN_FBH: return apply(b, DO_FIRST_HIGH, 0, dword);
    case GEN_FBL: return apply(b, DO_FIRST_LOW, 0, GEN_UD);
    case GEN_CBIT: return unary(b, DO_COUNT_ONES, source_bits(b, 0, GEN_UD));
    case GEN_ADD: return add(b, sum);
    case GEN_ADD3: return apply(b, DO_ADD3, 0, sum);
    case GEN_AVG: {
        Value x = source(b, 0, GEN_Q), one = immediate(GEN_Q, 1);
        x = bind_map(b, DO_ADD3, 0, x, source(b, 1, GEN_Q), one);
        return bind_map(b, DO_SHIFT_RIGHT, 1, x, one, NO_VALUE);
    }
    case GEN_MUL: return multiply(b, product);
    case GEN_MAD: return apply(b, DO_MAD, 0, product);
    case GEN_MAC: return multiply_accumulate(b, DO_MAD, wrapping_type(b, 2 * bits + 32));
    case GEN_DP4A: return dot_bytes(b, sum);
    case GEN_MATH: return integer_math(b);
    default: bind_fail(b, "the simulator does not support this operation");
    }
}

/* math.invm and math.rsqtm give an estimate for madm to refine, or set the flag and give the
 * final answer. */
static Value start_macro(Binder *b, unsigned type)
{
    bool divides = b->gen->function == GEN_MATH_INVM;
    Value x = source(b, 0, type), y = divides ? source(b, 1, type) : unary(b, DO_SQRT, x);
    Value answer = divides ? binary(b, DO_DIVIDE, x, y) : y, estimate = unary(b, DO_INVERSE, y);
    bind_test(b, DO_EXTREME, x, y, true);
    return binary(b, DO_SELECT, answer, estimate);
}

static Value float_math(Binder *b, unsigned type)
{
    switch (b->gen->function) {
    case GEN_MATH_INV: return apply(b, DO_INVERSE, 0, type);
    case GEN_MATH_LOG: return apply(b, DO_LOG2, 0, type);
    case GEN_MATH_EXP: return apply(b, DO_EXP2, 0, type);
    case GEN_MATH_SQRT: return apply(b, DO_SQRT, 0, type);
    case GEN_MATH_RSQRT: return apply(b, DO_RSQRT, 0, type);
    case GEN_MATH_SIN: return apply(b, DO_SIN, 0, type);
    case GEN_MATH_COS: return apply(b, DO_COS, 0, type);
    case GEN_MATH_FDIV: return apply(b, DO_DIVIDE, 0, type);
    case GEN_MATH_POW: return apply(b, DO_POWER, 0, type);
    case GEN_MATH_INVM:
    case GEN_MATH_RSQRTM: return start_macro(b, type);
    default: bind_fail(b, "the operation does not take these types");
    }
}

static Value interpolate(Binder *b, unsigned type)
{
    Value share = source(b, 0, type), one = bind_convert(b, immediate(GEN_D, 1), type);
    Value rest = binary(b, DO_ADD, one, unary(b, DO_NEGATE, share));
    rest = binary(b, DO_MULTIPLY, rest, source(b, 2, type));
    return bind_map(b, DO_FMA, 0, rest, share, source(b, 1, type));
}

static Value float_operation(Binder *b)
{
    unsigned type = float_type(b->gen);
    switch (b->gen->op) {
    case GEN_ADD: return add(b, type);
    case GEN_MUL: return apply(b, DO_MULTIPLY, 0, type);
    case GEN_MAD:
    case GEN_MADM: return apply(b, DO_FMA, 0, type);
    case GEN_MAC: return multiply_accumulate(b, DO_FMA, type);
    case GEN_LRP: return interpolate(b, type);
    case GEN_FRC: return apply(b, DO_FRACTION, 0, type);
    case GEN_RNDU: return apply(b, DO_CEILING, 0, type);
    case GEN_RNDD: return apply(b, DO_FLOOR, 0, type);
    case GEN_RNDE: return apply(b, DO_ROUND_EVEN, 0, type);
    case GEN_RNDZ: return apply(b, DO_TRUNCATE, 0, type);
    case GEN_MATH: return float_math(b, type);
    default: bind_fail(b, "the simulator does not support this operation");
    }
}

/* Before :hf, these two instructions converted halves that were held in words. */
static void bind_half_conversion(Binder *b)
{
    if (b->gen->op == GEN_F16TO32) {
        finish(b, bind_convert(b, retyped(read_as(b, &b->gen->src[0], GEN_UW), GEN_HF), GEN_F),
               true);
    } else {
        Value half = retyped(bind_convert(b, source(b, 0, GEN_F), GEN_HF), GEN_UW);
        bind_write(b, &b->gen->dst, bind_convert(b, half, b->gen->dst.type & 3));
    }
}

/* smov moves the lanes that its second source has bits for. */
static const Step *narrow_mask(Thread *t, const Step *step)
{
    t->masks[MASK_PREDICATED] = step_mask(t, step) & load32(t->file + step->src[0]);
    return step + 1;
}

static void bind_scattered_move(Binder *b)
{
    Value lanes = unary(b, DO_COPY, source(b, 1, GEN_UD));
    bind_step(b, narrow_mask)->src[0] = lanes.offset;
    b->mask = MASK_PREDICATED;
    b->mask_shift = 0;
    finish(b, move(b), true);
}

void bind_arithmetic(Binder *b)
{
    const GenInst *gen = b->gen;
    if (gen->op == GEN_SEL || gen->op == GEN_CSEL) {
        bind_select(b);
        return;
    }
    bind_predicate(b, true);
    switch (gen->op) {
    case GEN_MOV:
    case GEN_MOVI:
    case GEN_DIM: finish(b, move(b), true); break;
    case GEN_SMOV: bind_scattered_move(b); break;
    case GEN_F16TO32:
    case GEN_F32TO16: bind_half_conversion(b); break;
    case GEN_CMP:
    case GEN_CMPN: bind_compare(b); break;
    case GEN_ADDC:
    case GEN_SUBB: bind_carry(b); break;
    case GEN_MACH:
    case GEN_MACL: bind_multiply_upper(b); break;
    default:
        finish(b, has_float_sources(gen) ? float_operation(b) : integer_operation(b),
               gen->op != GEN_MATH);
    }
}
