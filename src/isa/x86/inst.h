/* x86-64 instructions, with their encoder and their printer. */
#pragma once

#include "base/buffer.h"

typedef enum X86Op {
#define X86_OP(name, ...) X86_##name,
#include "isa/x86/ops.def"
#undef X86_OP
    X86_NUM_OPS
} X86Op;

enum { X86_LEGACY = 1, X86_VEX = 2, X86_EVEX = 4, X86_BOTH = X86_VEX | X86_EVEX };
enum { X86_PREFIX_NONE, X86_PREFIX_66, X86_PREFIX_F3, X86_PREFIX_F2, X86_PREFIX_LOCK };
enum { X86_MAP_ONE, X86_MAP_0F, X86_MAP_0F38, X86_MAP_0F3A };
enum { X86_W0, X86_W1, X86_EVEX_W1, X86_SIZED };

typedef struct X86OpInfo {
    char mnemonic[16];
    char operands[5];
    uint8_t encodings, prefix, map, opcode, w, extension;
} X86OpInfo;

extern const X86OpInfo x86_ops[X86_NUM_OPS];

enum { X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI };
/* Stand where a register's number would. */
enum { X86_IN_MEMORY = 0x80, X86_NO_REG, X86_RIP };

/* A condition with its low bit flipped is its opposite. */
typedef enum X86Condition {
    X86_BELOW = 2,
    X86_ABOVE_OR_EQUAL,
    X86_EQUAL,
    X86_NOT_EQUAL,
    X86_BELOW_OR_EQUAL,
    X86_ABOVE,
    X86_LESS = 12,
    X86_GREATER_OR_EQUAL,
    X86_LESS_OR_EQUAL,
    X86_GREATER,
} X86Condition;

typedef struct X86Inst {
    uint16_t op;     /* X86Op */
    uint8_t size;    /* bytes of its general operands, or of its whole vectors */
    uint8_t regs[4]; /* in the order of the row's operands */
    uint8_t condition;
    bool evex;   /* where the row has both encodings */
    bool zeroes; /* the lanes that `mask` leaves out */
    uint8_t mask;
    uint8_t base, index, scale_log2;
    int32_t displacement; /* from the end of the instruction if the base is X86_RIP */
    int64_t imm;          /* or a jump's distance from its end */
} X86Inst;

enum { X86_MAX_INST_BYTES = 15 };

/* Returns the size, which depends on no distance from X86_RIP or of a jump. */
unsigned x86_encode(const X86Inst *inst, uint8_t *out);

/* Appends Intel's syntax with no newline. Targets are offsets, counted so that it ends at `end`. */
void x86_print(Buffer *out, const X86Inst *inst, uint32_t end);
