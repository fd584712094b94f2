/* OpenCL's arithmetic on one lane, in terms of the host's. */
#include <math.h>

#include "base/half.h"
#include "random/program.h"

typedef __int128 Wide;

uint64_t get_lane(const Type *type, const uint8_t *bytes, unsigned lane)
{
    uint64_t bits = 0;
    for (unsigned size = lane_bytes(type), i = size; i--;)
        bits = bits << 8 | bytes[lane * size + i];
    return bits;
}

void set_lane(const Type *type, uint8_t *bytes, unsigned lane, uint64_t bits)
{
    for (unsigned size = lane_bytes(type), i = 0; i < size; i++, bits >>= 8)
        bytes[lane * size + i] = (uint8_t)bits;
}

static Wide integer_value(const Type *type, uint64_t bits)
{
    return is_signed(type) ? (Wide)sign_extend(bits, 8 * lane_bytes(type)) : (Wide)bits;
}

static Wide saturate(const Type *type, Wide x)
{
    Wide greatest = low_mask(8 * lane_bytes(type) - is_signed(type));
    return MIN(MAX(x, is_signed(type) ? -greatest - 1 : 0), greatest);
}

typedef union FloatBits {
    uint64_t bits;
    float single;
    double wide;
} FloatBits;

long double lane_value(const Type *type, uint64_t bits)
{
    switch (type->kind) {
    case HALF: return half_to_float((uint16_t)bits);
    case FLOAT: return (FloatBits){bits}.single;
    case DOUBLE: return (FloatBits){bits}.wide;
    default: return is_signed(type) ? (long double)sign_extend(bits, 8 * lane_bytes(type)) : bits;
    }
}

uint64_t float_lane(const Type *type, long double value)
{
    if (type->kind == HALF)
        return half_from_double((double)value);
    return type->kind == FLOAT ? (uint32_t)(FloatBits){.single = (float)value}.bits
                               : (FloatBits){.wide = (double)value}.bits;
}

/* A device may flush single denormals. */
static uint64_t rounded(const Type *type, long double value, Definition *definition)
{
    if (type->kind == FLOAT && value != 0 && fabsl(value) < 0x1p-126L)
        *definition = UNDEFINED;
    return float_lane(type, value);
}

/* Rounding twice is harmless, but for FMA: a double has over twice the precision of the rest. */
static double on_floats(Operator op, Kind kind, double x, double y, double z,
                        Definition *definition)
{
    bool has_either_sign = op == COPYSIGN ? isnan(y) : x == 0 && y == 0 && 1 / x != 1 / y;
    if ((op == COPYSIGN || op == FMIN || op == FMAX) && has_either_sign)
        *definition = UNDEFINED;
    switch (op) {
    case FADD: return x + y;
    case FSUB: return x - y;
    case FMUL: return x * y;
    case FNEG: return -x;
    case FABS: return fabs(x);
    case FMA: return kind == FLOAT ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case FDIV: return x / y;
    case SQRT: return sqrt(x);
    case FMIN: return fmin(x, y);
    case FMAX: return fmax(x, y);
    case FLOOR: return floor(x);
    case CEIL: return ceil(x);
    case TRUNC: return trunc(x);
    case RINT: return rint(x);
    default: return copysign(x, y);
    }
}

static bool compare(Operator op, long double x, long double y)
{
    return op == LT   ? x < y
           : op == LE ? x <= y
           : op == GT ? x > y
           : op == GE ? x >= y
                      : (x == y) == (op == EQ);
}

static Wide on_bits(Operator op, unsigned width, uint64_t x, unsigned count)
{
    switch (op) {
    case ROTATE: return x << count % width | x >> (width - count % width) % width;
    case CLZ: return x ? __builtin_clzll(x) - (64 - width) : width;
    case CTZ: return x ? (unsigned)__builtin_ctzll(x) : width;
    default: return __builtin_popcountll(x);
    }
}

static Wide on_integers(Operator op, const Type *type, const uint64_t *bits, Definition *definition)
{
    Wide x = integer_value(type, bits[0]), y = integer_value(type, bits[1]);
    unsigned width = 8 * lane_bytes(type), promoted = type->count == 1 ? MAX(width, 32) : width;
    Wide product = (Wide)((unsigned __int128)x * (unsigned __int128)y);
    if ((op == DIV || op == REM) && (!y || (y == -1 && saturate(type, -x) != -x))) {
        *definition = MAX(*definition, NEEDS_GUARD);
        y = 1;
    }
    switch (op) {
    case UPDATE_ADD:
    case ADD: return x + y;
    case UPDATE_SUB:
    case SUB: return x - y;
    case MUL: return product;
    case UPDATE_AND:
    case AND: return x & y;
    case UPDATE_OR:
    case OR: return x | y;
    case UPDATE_XOR:
    case XOR: return x ^ y;
    case SHL: return bits[0] << bits[1] % promoted;
    case SHR: return x >> bits[1] % promoted;
    case DIV: return x / y;
    case REM: return x % y;
    case NEG: return -x;
    case NOT: return ~x;
    case UPDATE_MIN:
    case LEAST: return MIN(x, y);
    case UPDATE_MAX:
    case GREATEST: return MAX(x, y);
    case ABS: return x < 0 ? -x : x;
    case ABS_DIFF: return x < y ? y - x : x - y;
    case ADD_SAT: return saturate(type, x + y);
    case SUB_SAT: return saturate(type, x - y);
    case HADD: return (x + y) >> 1;
    case RHADD: return (x + y + 1) >> 1;
    case MUL_HI: return product >> width;
    case BITSELECT: return (bits[0] & ~bits[2]) | (bits[1] & bits[2]);
    case EXCHANGE: return y;
    default: return on_bits(op, width, bits[0], (unsigned)bits[1]);
    }
}

uint64_t operate(Operator op, const Type *type, const uint64_t *operands, Definition *definition)
{
    if (operators[op].domain == COMPARES) {
        bool holds = compare(op, lane_value(type, operands[0]), lane_value(type, operands[1]));
        return type->count == 1 ? holds : -(uint64_t)holds;
    }
    if (operators[op].domain == ON_FLOATS) {
        double x[3];
        for (unsigned i = 0; i < 3; i++)
            x[i] = (double)lane_value(type, operands[i]);
        return rounded(type, on_floats(op, type->kind, x[0], x[1], x[2], definition), definition);
    }
    Wide result = on_integers(op, type, operands, definition);
    const Type *computed = type->count == 1 && type->kind < INT ? &(Type){INT} : type;
    if (operators[op].guarded_text && is_signed(computed) && saturate(computed, result) != result)
        *definition = MAX(*definition, NEEDS_GUARD);
    return (uint64_t)result;
}

uint64_t convert(const Type *to, const Type *from, uint64_t bits, bool saturates,
                 Definition *definition)
{
    if (!is_integer(to))
        return rounded(to, lane_value(from, bits), definition);
    if (is_integer(from))
        return (uint64_t)(saturates ? saturate(to, integer_value(from, bits))
                                    : integer_value(from, bits));
    long double value = lane_value(from, bits);
    Wide whole = isnan(value) ? 0 : (Wide)fminl(fmaxl(value, -0x1p70L), 0x1p70L);
    if (isnan(value) || saturate(to, whole) != whole)
        *definition = MAX(*definition, NEEDS_GUARD);
    return (uint64_t)saturate(to, whole);
}
