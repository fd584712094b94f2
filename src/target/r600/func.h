/* A kernel on its way to TeraScale code: prepare, select, bundle, assign registers, assemble.
 *
 * A virtual register is one channel of a GPR. The channel decides the slot of the operation that
 * writes it, so the bundler chooses channels, and GPR numbers come afterwards. */
#pragma once

#include "lower/pointers.h"
#include "object/r600_elf.h"
#include "regalloc/regalloc.h"

enum { FILE_GPR = 1, ANY_CHANNEL = NUM_CHANNELS, MAX_INDEXED_ELEMENTS = 1 << 12 };

typedef enum SrcKind {
    FROM_NOWHERE,
    FROM_VREG,
    FROM_IMMEDIATE,
    FROM_ARGUMENT,
    FROM_SPECIAL
} SrcKind;

typedef struct Src {
    uint8_t kind;
    bool negate, absolute;
    uint32_t value; /* a Vreg, bits, a dword of constant buffer 0, or an R600Src.select */
} Src;

typedef enum OpKind { OP_ALU, OP_FETCH, OP_WRITE, OP_FLOW } OpKind;
typedef enum Memory {
    MEMORY_UNCHANGING,
    MEMORY_POOL,
    MEMORY_SCRATCH,
    MEMORY_LOCAL,
    NUM_MEMORIES
} Memory;

typedef enum Flow {
    FLOW_ENTRY, /* defines the registers that the chip fills */
    FLOW_IF,    /* follows the predicate's operation */
    FLOW_ELSE,
    FLOW_END_IF,
    FLOW_LOOP,
    FLOW_END_LOOP,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_FENCE,
    FLOW_END,
} Flow;

/* MachOperand.role is an ALU source's index or a component of the data, or one of these. Defs come
 * after uses. */
enum { ROLE_ADDRESS = NUM_CHANNELS, ROLE_RESULT, ROLE_SPILL };

typedef struct AluOp {
    uint8_t op;
    Src src[3];
    /* From the bundler. */
    uint8_t slots, channel, swizzle;
    uint8_t forwarded[3]; /* the slot of the previous bundle that holds the source, plus 1 */
    bool joins_bundle;
} AluOp;

/* What MachInst.data indexes; the first is FLOW_ENTRY, which stands for the markers too. Registers
 * and channels are filled in by the assembler. */
typedef struct Op {
    uint8_t kind, memory;
    bool starts_clause;
    union {
        AluOp alu;
        R600Fetch fetch;
        R600Cf write;
        Flow flow;
    };
} Op;

typedef struct Home {
    uint32_t group; /* those with the same number share a GPR; 0 is none */
    uint32_t depth; /* see depth_of */
    uint8_t fixed_channel, channel, gpr;
    bool has_fixed_gpr, is_spill_temporary, is_spilled;
} Home;

typedef struct Func {
    Job *job;
    const R600Chip *chip;
    const IrFunc *fn;
    const IrEnv *env;
    R600Kernel *kernel;
    const R600ArgPlace *places;
    MachFunc mach;
    VEC(Op) ops;
    VEC(Home) homes; /* by virtual register */
    uint32_t num_groups;
    SourceLine line; /* given to what is appended */
} Func;

/* Refuses what is beyond the chip, and leaves each access one instruction:
 *   - an access has at most four components, and a local one has one;
 *   - a bound buffer's address includes its base;
 *   - a private address counts scratch elements, and that of a write to the pool dwords;
 *   - a store to the pool that is aligned to 1 has a shifted value, and a mask;
 *   - on R700 a store of four dwords counts in those, and on R600 the address names an output. */
void r600_prepare(IrModule *module, IrFunc *fn, const IrEnv *env, const R600Chip *chip,
                  R600Kernel *kernel);
void r600_select(Func *f);
/* Reorders the code into clauses and bundles, looking `window` operations ahead, and gives every
 * register a channel. A forwarded source's operand loses its register. */
void r600_bundle(Func *f, uint32_t window);
/* Bundles and assigns GPRs, with spills if need be. Sets the kernel's count of each. */
void r600_allocate(Func *f);
void r600_assemble(Func *f, Buffer *text);

Vreg r600_new_vreg(Func *f, unsigned channel);
MachRef r600_insert(Func *f, MachRef before, Op op, const MachOperand *operands, unsigned count);
/* A read or write of the channels of a scratch element that are in the mask. */
Op r600_scratch_op(const R600Chip *chip, bool reads, unsigned mask);
/* The R600Src.select that needs no literal, or SRC_LITERAL. */
unsigned r600_inline_constant(uint32_t bits);

static inline Op *op_of(const Func *f, MachRef ref)
{
    return &f->ops.data[f->mach.insts.data[ref].data];
}

static inline unsigned alu_properties(const Op *op)
{
    return op->kind == OP_ALU ? r600_alu_ops[op->alu.op].properties : 0;
}

static inline R600Read read_of_argument(Src src)
{
    return (R600Read){READ_CONSTANT, src.value % NUM_CHANNELS, src.value / NUM_CHANNELS + 1};
}

static inline MachOperand use_as(Vreg vreg, unsigned role)
{
    return (MachOperand){vreg, MACH_USE, (uint8_t)role};
}

static inline MachOperand def_as(Vreg vreg, unsigned role)
{
    return (MachOperand){vreg, MACH_DEF, (uint8_t)role};
}
