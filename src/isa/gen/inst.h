/* One decoded instruction, the same for every generation, with its encoder, decoder, printer and
 * rule checker. Fields hold meanings, not bit patterns, and all zeroes is the plain case. */
#pragma once

#include "base/code_notes.h"
#include "isa/gen/caps.h"

typedef enum GenOpcode {
#define GEN_OP(name, ...) GEN_##name,
#include "isa/gen/opcodes.def"
#undef GEN_OP
    GEN_NUM_OPCODES
} GenOpcode;

enum {
    GEN_TRAIT_NO_DST = 1 << 0,
    GEN_TRAIT_WHOLE = 1 << 1, /* never split */
    GEN_TRAIT_INTEGER = 1 << 2,
    GEN_TRAIT_FLOAT = 1 << 3,
    GEN_TRAIT_LOGIC = 1 << 4, /* `negate` inverts the bits, from Gen8 on */
    GEN_TRAIT_NO_MODS = 1 << 5,
    GEN_TRAIT_READS_ACC = 1 << 6,
    GEN_TRAIT_SEND = 1 << 7,
    GEN_TRAIT_BRANCH = 1 << 8,
    GEN_TRAIT_JIP = 1 << 9,
    GEN_TRAIT_UIP = 1 << 10,
};

typedef struct GenOpInfo {
    char mnemonic[8];
    uint16_t traits;
    uint8_t num_srcs;
    uint8_t code[2]; /* before Xe, and from Xe on */
    uint8_t first_core, last_core;
} GenOpInfo;

extern const GenOpInfo gen_ops[GEN_NUM_OPCODES];

static inline bool gen_has_op(const GenCaps *caps, GenOpcode op)
{
    return caps->core >= gen_ops[op].first_core && caps->core <= gen_ops[op].last_core;
}

/* The low two bits are log2 of the size in bytes. The vectors are immediates: eight 4-bit integers
 * that act as words, or four 8-bit floats. */
typedef enum GenType {
    GEN_UB = 0,
    GEN_UW,
    GEN_UD,
    GEN_UQ,
    GEN_B = 4,
    GEN_W,
    GEN_D,
    GEN_Q,
    GEN_HF = 9,
    GEN_F,
    GEN_DF,
    GEN_UV = 17,
    GEN_V = 21,
    GEN_VF = 26,
} GenType;

enum { GEN_TYPE_SIGNED = 4, GEN_TYPE_FLOAT = 8, GEN_TYPE_VECTOR = 16 };

static inline unsigned gen_type_bytes(GenType type)
{
    return 1u << (type & 3);
}

static inline bool gen_type_is_float(GenType type)
{
    return type & GEN_TYPE_FLOAT;
}

typedef enum GenFile { GEN_ARF, GEN_GRF, GEN_IMM } GenFile;

/* Register numbers in GEN_ARF; the low four bits count within a kind (f1 is GEN_ARF_FLAG + 1). */
enum {
    GEN_ARF_NULL = 0x00,
    GEN_ARF_ADDRESS = 0x10,
    GEN_ARF_ACC = 0x20, /* from Gen8 to Gen11, acc2-acc9 are mme0-mme7; from Xe on, acc8-acc15 */
    GEN_ARF_FLAG = 0x30,
    GEN_ARF_CHANNEL_ENABLE = 0x40,
    GEN_ARF_MESSAGE = 0x50,
    GEN_ARF_STACK = 0x60,
    GEN_ARF_STATE = 0x70,
    GEN_ARF_CONTROL = 0x80,
    GEN_ARF_NOTIFY = 0x90,
    GEN_ARF_IP = 0xa0,
    GEN_ARF_DEPENDENCY = 0xb0,
    GEN_ARF_TIMESTAMP = 0xc0,
    GEN_ARF_FLOW = 0xd0,
    GEN_ARF_DEBUG = 0xf0,
};

enum {
    GEN_VSTRIDE_PER_ROW = 0xff, /* an indirect region with an address register for each row */
    GEN_NO_MME = 8,
};

/* Lane i of a source is at element (i / width) * vstride + (i % width) * hstride. A destination
 * has only hstride. All zeroes is the null register. */
typedef struct GenOperand {
    uint8_t file; /* GenFile */
    uint8_t type; /* GenType */
    uint8_t reg;
    uint8_t subreg; /* in bytes; if indirect, the number of the word of a0 */
    uint8_t vstride, width, hstride;
    bool negate : 1;
    bool abs : 1;
    bool indirect : 1;
    uint8_t mme : 4; /* in madm, math.invm and math.rsqtm: 0-7 or GEN_NO_MME */
    union {
        uint64_t imm;   /* zero-extended from its type; the encoder repeats 16-bit values */
        int64_t offset; /* bytes added to an indirect address */
    };
} GenOperand;

typedef enum GenPredicate {
    GEN_PRED_NONE,
    GEN_PRED_NORMAL,
    GEN_PRED_ANYV,
    GEN_PRED_ALLV,
    GEN_PRED_ANY2H,
    GEN_PRED_ALL2H,
    GEN_PRED_ANY4H,
    GEN_PRED_ALL4H,
    GEN_PRED_ANY8H,
    GEN_PRED_ALL8H,
    GEN_PRED_ANY16H,
    GEN_PRED_ALL16H,
    GEN_PRED_ANY32H,
    GEN_PRED_ALL32H,
    GEN_PRED_ANY,
    GEN_PRED_ALL, /* over the execution size; from Xe-HPC on, the only groups */
} GenPredicate;

typedef enum GenCondition {
    GEN_COND_NONE,
    GEN_COND_EQ,
    GEN_COND_NE,
    GEN_COND_GT,
    GEN_COND_GE,
    GEN_COND_LT,
    GEN_COND_LE,
    GEN_COND_OVERFLOW = 8,
    GEN_COND_UNORDERED,
} GenCondition;

typedef enum GenMathFunction {
    GEN_MATH_INV = 1,
    GEN_MATH_LOG,
    GEN_MATH_EXP,
    GEN_MATH_SQRT,
    GEN_MATH_RSQRT,
    GEN_MATH_SIN,
    GEN_MATH_COS,
    GEN_MATH_FDIV = 9,
    GEN_MATH_POW,
    GEN_MATH_IDIV, /* the quotient, and the remainder in the registers after it */
    GEN_MATH_IQUOT,
    GEN_MATH_IREM,
    GEN_MATH_INVM,
    GEN_MATH_RSQRTM, /* these two set the flag of lanes that are finished */
} GenMathFunction;

typedef enum GenSyncFunction {
    GEN_SYNC_NOP,
    GEN_SYNC_ALLRD = 2,
    GEN_SYNC_ALLWR,
    GEN_SYNC_FLUSH = 12,
    GEN_SYNC_FENCE,
    GEN_SYNC_BAR,
    GEN_SYNC_HOST,
} GenSyncFunction;

/* Bits of GenInst.options. */
enum {
    GEN_OPT_ATOMIC = 1 << 0,
    GEN_OPT_SWITCH = 1 << 1,
    GEN_OPT_NO_DD_CLEAR = 1 << 2,
    GEN_OPT_NO_DD_CHECK = 1 << 3,
    GEN_OPT_BREAKPOINT = 1 << 4,
    GEN_OPT_BRANCH_CONTROL = 1 << 5, /* the ".b" of if, else and goto */
    GEN_OPT_NO_SRC_DEP = 1 << 6,
    GEN_OPT_SERIALIZE = 1 << 7,
    GEN_OPT_EX_BSO = 1 << 8,     /* the extended descriptor's register holds a surface offset */
    GEN_OPT_SPLIT_SEND = 1 << 9, /* `sends` even with a null src[1]; a register there implies it */
    GEN_OPT_COMPACTED = 1 << 10, /* set by the decoder, for the printer */
};

typedef enum GenPipe {
    GEN_PIPE_OWN, /* "@N": inferred from the instruction */
    GEN_PIPE_ALL,
    GEN_PIPE_FLOAT,
    GEN_PIPE_INT,
    GEN_PIPE_LONG,
    GEN_PIPE_MATH,
} GenPipe;

typedef enum GenTokenUse {
    GEN_TOKEN_NONE,
    GEN_TOKEN_SET,
    GEN_TOKEN_DST,
    GEN_TOKEN_SRC,
    GEN_TOKEN_NO_ACC, /* NoAccSBSet, which names no token */
} GenTokenUse;

typedef struct GenSwsb {
    uint8_t distance; /* 1-7, or 0 for none */
    uint8_t pipe;     /* GenPipe */
    uint8_t use;      /* GenTokenUse */
    uint8_t token;
} GenSwsb;

typedef struct GenSend {
    uint32_t desc;
    uint32_t ex_desc; /* without the unit, the end of thread and the length of src[1] */
    uint8_t sfid;     /* GenSfid */
    uint8_t src1_regs;
    bool eot : 1;
    bool desc_in_a0 : 1;    /* the descriptor is a0.0 */
    bool ex_desc_in_a0 : 1; /* the extended descriptor is the dword of a0 below */
    uint8_t ex_desc_dword;
} GenSend;

typedef struct GenInst {
    uint8_t op;        /* GenOpcode */
    uint8_t exec_size; /* 1 to 32 */
    uint8_t channel;   /* the first channel of the masks and the flag: a multiple of 4 */
    uint8_t predicate; /* GenPredicate */
    uint8_t flag;      /* of the predicate and the condition, in words: f1.0 is 2 */
    uint8_t condition; /* GenCondition */
    uint8_t function;  /* GenMathFunction, GenSyncFunction, or the truth table of bfn */
    bool no_mask : 1;
    bool invert_predicate : 1;
    bool saturate : 1;
    bool writes_acc : 1; /* AccWrEn */
    uint16_t options;
    GenSwsb swsb;
    union {
        GenSend send;
        /* Bytes from the start of this instruction, for jmpi too (calla: from the start of the
         * code). A branch whose src[0] is a register goes where that says instead. */
        struct {
            int32_t jip, uip;
        };
    };
    GenOperand dst, src[3];
} GenInst;

static inline bool gen_has_trait(const GenInst *inst, unsigned traits)
{
    return gen_ops[inst->op].traits & traits;
}

static inline bool gen_is_null(const GenOperand *operand)
{
    return operand->file == GEN_ARF && operand->reg == GEN_ARF_NULL;
}

/* The condition of sel and csel only chooses a source. */
static inline bool gen_sets_flag(const GenInst *inst)
{
    return inst->condition && inst->op != GEN_SEL && inst->op != GEN_CSEL;
}

/* A branch, or any other operation that writes ip. */
static inline bool gen_may_jump(const GenInst *inst)
{
    return gen_has_trait(inst, GEN_TRAIT_BRANCH) ||
           (inst->dst.file == GEN_ARF && inst->dst.reg == GEN_ARF_IP);
}

/* Whether the operands name math macro registers instead of subregisters. */
static inline bool gen_is_macro(const GenInst *inst)
{
    return inst->op == GEN_MADM || (inst->op == GEN_MATH && inst->function >= GEN_MATH_INVM);
}

static inline bool gen_is_split_send(const GenInst *inst)
{
    return inst->src[1].file == GEN_GRF || inst->options & GEN_OPT_SPLIT_SEND ||
           inst->send.ex_desc_in_a0;
}

static inline unsigned gen_num_srcs(const GenCaps *caps, const GenInst *inst)
{
    if (inst->op == GEN_MATH)
        return inst->function >= GEN_MATH_FDIV && inst->function <= GEN_MATH_INVM ? 2 : 1;
    return gen_ops[inst->op].num_srcs + (inst->op == GEN_MOVI && caps->core >= GEN11);
}

/* The region <stride;1,0>, which gen_split makes legal; a stride of 0 is a scalar. */
static inline GenOperand gen_src(GenFile file, unsigned reg, unsigned subreg, GenType type,
                                 unsigned stride)
{
    return (GenOperand){.file = (uint8_t)file,
                        .type = (uint8_t)type,
                        .reg = (uint8_t)reg,
                        .subreg = (uint8_t)subreg,
                        .vstride = (uint8_t)stride,
                        .width = 1};
}

static inline GenOperand gen_dst(GenFile file, unsigned reg, unsigned subreg, GenType type,
                                 unsigned stride)
{
    return (GenOperand){.file = (uint8_t)file,
                        .type = (uint8_t)type,
                        .reg = (uint8_t)reg,
                        .subreg = (uint8_t)subreg,
                        .hstride = (uint8_t)MAX(stride, 1)};
}

static inline GenOperand gen_imm(GenType type, uint64_t bits)
{
    unsigned width = type & GEN_TYPE_VECTOR ? 32 : 8 * gen_type_bytes(type);
    return (GenOperand){.file = GEN_IMM, .type = (uint8_t)type, .imm = bits & low_mask(width)};
}

enum { GEN_INST_BYTES = 16, GEN_COMPACT_BYTES = 8 };

/* Encodes an instruction that passes gen_check, and returns its size; `out` has room for
 * GEN_INST_BYTES either way. Branches are never compacted, so they can be encoded again in place
 * once their targets are known. */
unsigned gen_encode(const GenCaps *caps, const GenInst *inst, bool may_compact, void *out);

/* Returns the instruction's size, or 0 if the bytes are not an instruction or are cut short.
 * Align16 three-source operands come back as ordinary regions. */
unsigned gen_decode(const GenCaps *caps, const void *code, size_t size, GenInst *inst);

/* Returns NULL, or the hardware rule that the instruction breaks. */
const char *gen_check(const GenCaps *caps, const GenInst *inst);

/* Appends iga64's text with no newline. Targets are labels, "L" and their offset in the code, so
 * `offset` says where this instruction is. */
void gen_print(Buffer *out, const GenCaps *caps, const GenInst *inst, uint32_t offset);

/* These append a row, or a line, for each instruction and label. They return false if some bytes
 * did not decode. */
bool gen_list(Arena *arena, const GenCaps *caps, const void *code, size_t size, CodeRows *rows);
bool gen_disassemble(Buffer *out, const GenCaps *caps, const void *code, size_t size);
