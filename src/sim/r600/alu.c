/* Runs ALU clauses. An operation is a loop over lanes that the C compiler vectorises.
 *
 * Floats flush denormals, as the chip does in the mode that its drivers set. */
#include <float.h>
#include <math.h>

#include "base/half.h"
#include "sim/r600/wave.h"

enum { CHUNK = 16 };
#define SIGN_BIT UINT32_C(0x80000000)

static inline uint32_t flushed(uint32_t bits)
{
    return bits & (bits & 0x7f800000 ? UINT32_MAX : SIGN_BIT);
}

static inline float real(uint32_t bits)
{
    return float_from_bits(flushed(bits));
}

static inline uint32_t bits_of(float x)
{
    return flushed(float_bits(x));
}

static inline float product(float x, float y)
{
    return real(float_bits(x * y));
}

/* DirectX 9's, in which 0 times anything is 0. */
static inline float legacy_product(float x, float y)
{
    return x == 0 || y == 0 ? 0 : product(x, y);
}

static inline float bounded(float x)
{
    return isinf(x) ? copysignf(FLT_MAX, x) : x;
}

static inline uint32_t to_integer(float x, double least, double greatest)
{
    return isnan(x) ? 0 : (uint32_t)(int64_t)fmin(fmax(x, least), greatest);
}

static inline uint32_t field(uint32_t x, uint32_t offset, uint32_t width, bool is_signed)
{
    offset &= 31, width &= 31;
    uint32_t shifted = is_signed ? (uint32_t)((int32_t)x >> offset) : x >> offset;
    uint32_t sign = is_signed ? 1u << width >> 1 : 0;
    return ((shifted & ((1u << width) - 1)) ^ sign) - sign;
}

static inline uint32_t reversed(uint32_t x)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    return __builtin_bswap32((x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4);
}

static inline uint32_t count_below(uint64_t mask, unsigned lane)
{
    return (uint32_t)__builtin_popcountll(mask & low_mask(lane));
}

/* R600 takes angles in radians, and later chips in turns. */
static void compute(R600AluOp op, double radians, unsigned count, uint32_t *restrict out,
                    const uint32_t *restrict in0, const uint32_t *restrict in1,
                    const uint32_t *restrict in2)
{
#define A in0[i]
#define B in1[i]
#define C in2[i]
#define X real(A)
#define Y real(B)
#define Z real(C)
#define SIGNED(x) ((int32_t)(x))
#define U24(x) ((uint64_t)((x)&0xffffff))
#define S24(x) sign_extend(x, 24)
#define INT(name, expression)                         \
    case ALU_##name:                                  \
        for (size_t i = 0; i < (count & -CHUNK); i++) \
            out[i] = (uint32_t)(expression);          \
        break;
#define FLOAT(name, expression) INT(name, bits_of((float)(expression)))
#define TEST(name, expression) INT(name, -(uint32_t)(expression))
#define CHOOSE(name, expression) INT(name, C ^ ((B ^ C) & -(uint32_t)(expression)))
    // clang-format off
    switch (op) {
    INT(MOV, A)
    INT(MOVA_INT, A)
    FLOAT(ADD, X + Y)
    FLOAT(MUL, legacy_product(X, Y))
    FLOAT(MUL_IEEE, X * Y)
    FLOAT(MULADD, legacy_product(X, Y) + Z)
    FLOAT(MULADD_IEEE, product(X, Y) + Z)
    FLOAT(FMA, fmaf(X, Y, Z))
    FLOAT(MAX, X >= Y ? X : Y)
    FLOAT(MIN, X < Y ? X : Y)
    FLOAT(MAX_DX10, X >= Y || Y != Y ? X : Y)
    FLOAT(MIN_DX10, X < Y || Y != Y ? X : Y)
    FLOAT(SETE, X == Y)
    FLOAT(SETGT, X > Y)
    FLOAT(SETGE, X >= Y)
    FLOAT(SETNE, X != Y)
    case ALU_PRED_SETE: TEST(SETE_DX10, X == Y)
    case ALU_KILLGT:
    case ALU_PRED_SETGT: TEST(SETGT_DX10, X > Y)
    case ALU_PRED_SETGE: TEST(SETGE_DX10, X >= Y)
    case ALU_PRED_SETNE: TEST(SETNE_DX10, X != Y)
    case ALU_KILLE_INT:
    case ALU_PRED_SETE_INT: TEST(SETE_INT, A == B)
    case ALU_PRED_SETGT_INT: TEST(SETGT_INT, SIGNED(A) > SIGNED(B))
    case ALU_PRED_SETGE_INT: TEST(SETGE_INT, SIGNED(A) >= SIGNED(B))
    case ALU_PRED_SETNE_INT: TEST(SETNE_INT, A != B)
    case ALU_PRED_SETGT_UINT: TEST(SETGT_UINT, A > B)
    case ALU_PRED_SETGE_UINT: TEST(SETGE_UINT, A >= B)
    CHOOSE(CNDE, X == 0)
    CHOOSE(CNDGT, X > 0)
    CHOOSE(CNDGE, X >= 0)
    CHOOSE(CNDE_INT, A == 0)
    CHOOSE(CNDGT_INT, SIGNED(A) > 0)
    CHOOSE(CNDGE_INT, SIGNED(A) >= 0)
    FLOAT(FRACT, X - floorf(X))
    FLOAT(TRUNC, truncf(X))
    FLOAT(CEIL, ceilf(X))
    FLOAT(RNDNE, rintf(X))
    FLOAT(FLOOR, floorf(X))
    INT(ASHR, SIGNED(A) >> (B & 31))
    INT(LSHR, A >> (B & 31))
    INT(LSHL, A << (B & 31))
    INT(AND_INT, A & B)
    INT(OR_INT, A | B)
    INT(XOR_INT, A ^ B)
    INT(NOT_INT, ~A)
    INT(ADD_INT, A + B)
    INT(SUB_INT, A - B)
    INT(MAX_INT, MAX(SIGNED(A), SIGNED(B)))
    INT(MIN_INT, MIN(SIGNED(A), SIGNED(B)))
    INT(MAX_UINT, MAX(A, B))
    INT(MIN_UINT, MIN(A, B))
    INT(ADDC_UINT, A + B < A)
    INT(SUBB_UINT, A < B)
    case ALU_MULLO_UINT: INT(MULLO_INT, A * B)
    INT(MULHI_INT, (int64_t)SIGNED(A) * SIGNED(B) >> 32)
    INT(MULHI, (uint64_t)A * B >> 32)
    INT(MUL_UINT24, U24(A) * U24(B))
    INT(MULHI_UINT24, U24(A) * U24(B) >> 32)
    INT(MULADD_UINT24, U24(A) * U24(B) + C)
    INT(MUL_INT24, S24(A) * S24(B))
    INT(MULHI_INT24, S24(A) * S24(B) >> 32)
    INT(MULADD_INT24, S24(A) * S24(B) + C)
    INT(RECIP_UINT, A > 1 ? (UINT64_C(1) << 32) / A : UINT32_MAX)
    INT(BFREV_INT, reversed(A))
    INT(BFM_INT, ((1u << (A & 31)) - 1) << (B & 31))
    INT(BFE_UINT, field(A, B, C, false))
    INT(BFE_INT, field(A, B, C, true))
    INT(BFI_INT, (A & B) | (~A & C))
    INT(BIT_ALIGN_INT, ((uint64_t)A << 32 | B) >> (C & 31))
    INT(BCNT_INT, __builtin_popcount(A))
    INT(FFBH_UINT, A ? __builtin_clz(A) : -1)
    INT(FFBL_INT, A ? __builtin_ctz(A) : -1)
    INT(MBCNT_32HI_INT, count_below((uint64_t)A << 32, (unsigned)i))
    INT(MBCNT_32LO_ACCUM_PREV_INT, count_below(A, (unsigned)i) + B)
    FLOAT(EXP_IEEE, exp2f(X))
    FLOAT(LOG_CLAMPED, bounded(log2f(X)))
    FLOAT(LOG_IEEE, log2f(X))
    FLOAT(RECIP_CLAMPED, bounded(1 / X))
    FLOAT(RECIP_IEEE, 1 / X)
    FLOAT(RECIPSQRT_CLAMPED, bounded((float)(1 / sqrt(X))))
    FLOAT(RECIPSQRT_IEEE, 1 / sqrt(X))
    FLOAT(SQRT_IEEE, sqrtf(X))
    FLOAT(SIN, fabs(X * radians) <= 4 ? sin(X * radians) : NAN)
    FLOAT(COS, fabs(X * radians) <= 4 ? cos(X * radians) : NAN)
    INT(FLT_TO_INT, to_integer(rintf(X), INT32_MIN, INT32_MAX))
    INT(FLT_TO_UINT, to_integer(X, 0, UINT32_MAX))
    FLOAT(INT_TO_FLT, SIGNED(A))
    FLOAT(UINT_TO_FLT, A)
    INT(FLT32_TO_FLT16, half_from_double(X))
    FLOAT(FLT16_TO_FLT32, half_to_float((uint16_t)A))
    default: break;
    }
    // clang-format on
}

typedef struct Clause {
    Wave *w;
    Group *group;
    const R600Bundle *bundle;
    unsigned count; /* of lanes up to the last active one, in whole chunks */
    Row *results, *previous;
    bool pops;
} Clause;

static uint32_t uniform_source(const Clause *c, R600Src src)
{
    static const uint32_t inline_values[] = {0, 0x3f800000, 1, UINT32_MAX, 0x3f000000};
    unsigned constant = src.select - (unsigned)SRC_CONSTANTS;
    if (src.select >= SRC_ZERO)
        return src.select == SRC_LITERAL ? c->bundle->literals[src.channel]
                                         : inline_values[src.select - SRC_ZERO];
    if (constant >= NUM_LOCKS * LOCK_WINDOW)
        return src.select == SRC_WAVE_ID ? c->w->index : 0;
    const Region *arguments = &c->group->dispatch->arguments;
    unsigned vector =
        c->w->cf->locks[constant / LOCK_WINDOW].first_line * LOCK_LINE + constant % LOCK_WINDOW;
    uint32_t offset = (vector * NUM_CHANNELS + src.channel) * 4, value;
    if (!region_holds(arguments, offset, sizeof value))
        wave_fault(c->w, WHOLE_WAVE, "reads byte %u of its arguments, which are not all set",
                   offset);
    memcpy(&value, arguments->data + offset, sizeof value);
    return value;
}

static uint32_t *relative_lane(const Clause *c, unsigned gpr, unsigned channel, uint64_t lane)
{
    uint32_t index = gpr + c->group->address.lanes[lane];
    if (index >= c->group->dispatch->kernel->limits.num_gprs)
        wave_fault(c->w, (int)lane, "indexes register %d, which the kernel does not reserve",
                   (int32_t)index);
    return &wave_gpr(c->w, index, channel)->lanes[lane];
}

static const Row *read_source(Clause *c, R600Src src, LaneMask mask, Row *spare)
{
    const Row *row = spare;
    if (src.is_relative) {
        EACH_BIT (lane, mask)
            spare->lanes[lane] = *relative_lane(c, src.select, src.channel, lane);
    } else if (src.select < SRC_CONSTANTS) {
        row = wave_gpr(c->w, src.select, src.channel);
    } else if (src.select >= SRC_PV) {
        row = &c->previous[src.select == SRC_PS ? SLOT_T : src.channel];
    } else if (src.select == SRC_QUEUE_POP) {
        row = &c->group->queue[c->group->queue_head % QUEUE_LENGTH];
        c->pops = true;
    } else {
        uint32_t value = uniform_source(c, src);
        for (size_t i = 0; i < (c->count & -CHUNK); i++)
            spare->lanes[i] = value;
    }
    if (!src.negate && !src.absolute)
        return row;
    uint32_t kept = src.absolute ? ~SIGN_BIT : UINT32_MAX, flipped = src.negate ? SIGN_BIT : 0;
    Row copy = *row;
    for (size_t i = 0; i < R600_MAX_LANES; i++)
        spare->lanes[i] = (copy.lanes[i] & kept) ^ flipped;
    return spare;
}

static LaneMask lanes_of(const Wave *w, const R600Alu *alu)
{
    return !alu->predicate
               ? w->active
               : w->active & (alu->predicate == PREDICATE_IF_SET ? w->predicate : ~w->predicate);
}

static void run_operation(Clause *c, unsigned slot)
{
    static const float scales[] = {1, 2, 4, 0.5f};
    const R600Alu *alu = &c->bundle->slots[slot];
    const R600AluInfo *info = &r600_alu_ops[alu->op];
    Group *group = c->group;
    LaneMask mask = lanes_of(c->w, alu);
    const Row *in[3] = {group->sources, group->sources, group->sources};
    Row *out = &c->results[slot];
    for (unsigned i = 0; i < info->num_srcs; i++)
        in[i] = read_source(c, alu->src[i], mask, &group->sources[i]);
    if (alu->op == ALU_MBCNT_32LO_ACCUM_PREV_INT)
        in[1] = out + 1;
    if (info->properties & ALU_LDS) {
        if (info->properties & ALU_QUEUES) {
            if (group->queue_tail - group->queue_head == QUEUE_LENGTH)
                wave_fault(c->w, WHOLE_WAVE, "overfills the LDS queue");
            out = &group->queue[group->queue_tail++ % QUEUE_LENGTH];
        }
        wave_access_local(c->w, alu->op, mask, in, out);
        return;
    }
    compute(alu->op, group->dispatch->code->chip->generation == R600 ? 1 : 2 * M_PI, c->count,
            out->lanes, in[0]->lanes, in[1]->lanes, in[2]->lanes);
    for (unsigned i = 0; (alu->clamp || alu->scale) && i < c->count; i++) {
        float x = real(out->lanes[i]) * scales[alu->scale];
        out->lanes[i] = bits_of(alu->clamp ? fminf(fmaxf(x, 0), 1) : x);
    }
}

static void blend(uint32_t *restrict to, const uint32_t *restrict from, uint32_t mask)
{
#define EIGHT_BITS(x) (x), (x) << 1, (x) << 2, (x) << 3, (x) << 4, (x) << 5, (x) << 6, (x) << 7
    static const uint32_t bits[] = {EIGHT_BITS(1u), EIGHT_BITS(0x100u), EIGHT_BITS(0x10000u),
                                    EIGHT_BITS(0x1000000u)};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        to[i] ^= (to[i] ^ from[i]) & -(uint32_t)((mask & bits[i]) != 0);
}

static void write_result(const Clause *c, const R600Alu *alu, const Row *result, LaneMask mask)
{
    Row *to = alu->op == ALU_MOVA_INT ? &c->group->address : wave_gpr(c->w, alu->gpr, alu->channel);
    if (alu->is_relative) {
        EACH_BIT (lane, mask)
            *relative_lane(c, alu->gpr, alu->channel, lane) = result->lanes[lane];
    } else if (mask == c->w->alive) {
        *to = *result;
    } else {
        blend(to->lanes, result->lanes, (uint32_t)mask);
        if (mask >> 32)
            blend(to->lanes + 32, result->lanes + 32, (uint32_t)(mask >> 32));
    }
}

/* Every read comes before any write. The slots run from t down, as a sum over slots does. */
static void run_bundle(Clause *c)
{
    Wave *w = c->w;
    const R600Bundle *bundle = c->bundle;
    LaneMask active = w->active, predicate = w->predicate;
    c->pops = false;
    for (unsigned slot = NUM_SLOTS; slot--;)
        if (bundle->used >> slot & 1)
            run_operation(c, slot);
    c->group->queue_head += c->pops;
    EACH_BIT (slot, bundle->used) {
        const R600Alu *alu = &bundle->slots[slot];
        unsigned properties = r600_alu_ops[alu->op].properties;
        LaneMask mask = lanes_of(w, alu), holds = 0;
        Row *result = &c->results[slot];
        if (properties & (ALU_PREDICATE | ALU_KILL)) {
            EACH_BIT (lane, mask) {
                holds |= (LaneMask)(result->lanes[lane] & 1) << lane;
                result->lanes[lane] = result->lanes[lane] ? 0 : float_bits(1);
            }
            w->alive &= properties & ALU_KILL ? ~holds : UINT64_MAX;
            predicate = alu->updates_predicate ? holds | (predicate & ~mask) : predicate;
            active = alu->updates_mask ? holds | (active & ~mask) : active;
        }
        w->barriers_passed += !!(properties & ALU_BARRIER);
        if (r600_writes_gpr(alu) || alu->op == ALU_MOVA_INT)
            write_result(c, alu, result, mask);
    }
    w->active = active & w->alive;
    w->predicate = predicate;
}

void wave_run_alu_clause(Wave *w)
{
    Group *group = w->group;
    Clause c = {w, group, .count = (log2_u64(w->active) + CHUNK) & -CHUNK};
    for (uint32_t i = 0; i < w->cf->length; i++) {
        c.bundle = &group->dispatch->code->bundles.data[w->cf->first + i];
        c.results = group->results[i % 2];
        c.previous = group->results[!(i % 2)];
        run_bundle(&c);
    }
}
