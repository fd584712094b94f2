/* The software scoreboard's annotation, to and from its code. An instruction may carry a distance,
 * a token, or one of a few pairs of both. */
#include "isa/gen/swsb.h"

#include "isa/gen/region.h"

typedef struct SwsbPair {
    uint8_t pipe, use;
} SwsbPair;

typedef struct SwsbFormat {
    uint8_t token_bits;
    uint8_t num_pipes;
    uint8_t pipe_codes[GEN_PIPE_MATH + 1];
    uint8_t use_codes[GEN_TOKEN_SRC + 1];
    /* By kind of instruction, then by the bits above the distance, less one. */
    SwsbPair pairs[3][3];
} SwsbFormat;

enum { KIND_OTHER, KIND_MATH, KIND_SEND };
enum { DISTANCE_BITS = 3, NO_ACC_CODE = 0xf0 };

/* clang-format off */
#define PAIR(pipe, use) {GEN_PIPE_##pipe, GEN_TOKEN_##use}
static const SwsbFormat formats[] = {
    /* Xe-LP */
    {4, 1, {0}, {0, 0x40, 0x20, 0x30}, {{PAIR(OWN, DST)}, {PAIR(OWN, SET)}, {PAIR(OWN, SET)}}},
    /* Xe-HPG */
    {4, 5, {0, 0x08, 0x10, 0x18, 0x50}, {0, 0x40, 0x20, 0x30},
     {{PAIR(OWN, DST)}, {PAIR(OWN, SET)}, {PAIR(ALL, SET)}}},
    /* Xe-HPC and Xe2, where math completes in order */
    {5, 6, {0, 0x08, 0x10, 0x18, 0x20, 0x28}, {0, 0xc0, 0x80, 0xa0},
     {{PAIR(OWN, DST), PAIR(OWN, SRC), PAIR(ALL, DST)},
      {PAIR(OWN, DST), PAIR(OWN, SRC), PAIR(ALL, DST)},
      {PAIR(ALL, SET), PAIR(FLOAT, SET), PAIR(INT, SET)}}},
};
/* clang-format on */

static const SwsbFormat *format_of(GenCore core)
{
    return &formats[MIN(core, XE_HPC) - XE_LP];
}

static const SwsbPair *pairs_of(const SwsbFormat *format, const GenInst *inst)
{
    if (gen_has_trait(inst, GEN_TRAIT_SEND))
        return format->pairs[KIND_SEND];
    return format->pairs[inst->op == GEN_MATH ? KIND_MATH : KIND_OTHER];
}

int gen_encode_swsb(GenCore core, const GenInst *inst)
{
    const SwsbFormat *format = format_of(core);
    GenSwsb swsb = inst->swsb;
    if (swsb.use == GEN_TOKEN_NO_ACC)
        return core >= XE_HPC && !swsb.distance ? NO_ACC_CODE : -1;
    if (swsb.distance >> DISTANCE_BITS || swsb.token >> format->token_bits ||
        swsb.use > GEN_TOKEN_SRC)
        return -1;
    if (!swsb.distance)
        return swsb.use ? format->use_codes[swsb.use] | swsb.token : 0;
    if (!swsb.use)
        return swsb.pipe < format->num_pipes ? format->pipe_codes[swsb.pipe] | swsb.distance : -1;
    const SwsbPair *pairs = pairs_of(format, inst);
    for (int i = 0; i < 3; i++)
        if (pairs[i].pipe == swsb.pipe && pairs[i].use == swsb.use)
            return ((i + 1) << DISTANCE_BITS | swsb.distance) << format->token_bits | swsb.token;
    return -1;
}

bool gen_decode_swsb(GenCore core, unsigned code, GenInst *inst)
{
    const SwsbFormat *format = format_of(core);
    uint8_t token = (uint8_t)(code & low_mask(format->token_bits));
    unsigned pair = code >> format->token_bits >> DISTANCE_BITS;
    if (pair) {
        SwsbPair meaning = pairs_of(format, inst)[pair - 1];
        inst->swsb = (GenSwsb){code >> format->token_bits & 7, meaning.pipe, meaning.use, token};
        return true;
    }
    for (uint8_t pipe = 0; pipe < format->num_pipes; pipe++) {
        if ((code & ~7u) == format->pipe_codes[pipe]) {
            inst->swsb = (GenSwsb){.distance = code & 7, .pipe = pipe};
            return true;
        }
    }
    for (uint8_t use = GEN_TOKEN_SET; use <= GEN_TOKEN_SRC; use++) {
        if (code - token == format->use_codes[use]) {
            inst->swsb = (GenSwsb){.use = use, .token = token};
            return true;
        }
    }
    inst->swsb = (GenSwsb){.use = GEN_TOKEN_NO_ACC};
    return code == NO_ACC_CODE;
}

void gen_patch_swsb(const GenCaps *caps, const GenInst *inst, void *code)
{
    uint32_t word, mask = (uint32_t)low_mask(caps->core < XE_HPC ? 8 : 10) << 8;
    memcpy(&word, code, sizeof word);
    word = (word & ~mask) | (uint32_t)gen_encode_swsb(caps->core, inst) << 8;
    memcpy(code, &word, sizeof word);
}

GenPipe gen_pipe_of(const GenCaps *caps, const GenInst *inst)
{
    if (caps->core == XE_LP)
        return GEN_PIPE_FLOAT;
    if (inst->op == GEN_MATH)
        return GEN_PIPE_MATH;
    if (gen_has_trait(inst, GEN_TRAIT_BRANCH))
        return GEN_PIPE_INT;
    return inst->dst.type == GEN_DF            ? GEN_PIPE_LONG
           : gen_type_is_float(inst->dst.type) ? GEN_PIPE_FLOAT
                                               : GEN_PIPE_INT;
}

/* The hardware infers the pipe from the sources' types. This trusts that only where the destination
 * says the same. */
bool gen_bare_distance_covers(const GenCaps *caps, const GenInst *inst, GenPipe pipe)
{
    if (caps->core == XE_LP)
        return true;
    if (gen_has_trait(inst, GEN_TRAIT_NO_DST | GEN_TRAIT_SEND | GEN_TRAIT_BRANCH))
        return false;
    uint32_t types = gen_src_types(inst, gen_num_srcs(caps, inst));
    GenPipe inferred = types & GEN_TYPES_64       ? GEN_PIPE_LONG
                       : types & ~GEN_TYPES_FLOAT ? GEN_PIPE_INT
                                                  : GEN_PIPE_FLOAT;
    return inferred == pipe && (gen_is_unordered(caps, inst) || gen_pipe_of(caps, inst) == pipe);
}

enum { FLAG_WORDS = 8, FIRST_ACC_BIT = 1 << FLAG_WORDS };

static unsigned arf_bits(const GenOperand *operand)
{
    if (operand->file != GEN_ARF)
        return 0;
    unsigned number = operand->reg & 15u;
    if (gen_is_acc(operand))
        return FIRST_ACC_BIT << number;
    return operand->reg - number != GEN_ARF_FLAG ? 0
                                                 : (gen_type_bytes(operand->type) > 2 ? 3u : 1u)
                                                       << (2 * number + operand->subreg / 2u % 2);
}

GenArfUse gen_arf_use(const GenCaps *caps, const GenInst *inst)
{
    if (caps->core < XE_HPG)
        return (GenArfUse){0};
    unsigned flag = (inst->exec_size > 16 ? 3u : 1u)
                    << (inst->flag | inst->channel / 16) % FLAG_WORDS;
    unsigned reads = (inst->predicate ? flag : 0) | arf_bits(&inst->src[0]) |
                     arf_bits(&inst->src[1]) | arf_bits(&inst->src[2]) |
                     (gen_has_trait(inst, GEN_TRAIT_READS_ACC) ? FIRST_ACC_BIT : 0);
    unsigned writes = (gen_sets_flag(inst) ? flag : 0) | arf_bits(&inst->dst) |
                      (inst->writes_acc ? FIRST_ACC_BIT : 0);
    return (GenArfUse){(uint16_t)reads, (uint16_t)writes};
}
