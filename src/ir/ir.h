/* Cruller's IR: scalar SSA from one work-item's view, with structured control flow.
 *
 * A function is one array of instructions, and a value is its instruction's index. Passes do not
 * edit it: they copy it through the folding builder (builder.h, rewrite.h).
 *
 *     BLOCK arm END phis        IF arm ELSE arm END phis        LOOP phis arm END phis
 *
 * Every arm, and the function, ends with exactly one terminator and has no other at its own level.
 * EXIT names any enclosing opener, and passes values to the phis after its END; CONTINUE names any
 * enclosing LOOP, and passes values to the phis after that. An END that no EXIT reaches is followed
 * by UNREACHABLE. Lanes that took different paths meet again at END, and at the top of a LOOP.
 *
 * A value is visible from its definition to the end of its arm, so definitions precede uses,
 * dominance is nesting, and SSA is loop-closed. Only OP_FLOATS values are visible everywhere.
 *
 * Front ends make *raw* functions, which have variables (GET, SET) instead of phis and may have
 * dead code after a terminator. One that has LABEL and GOTO may use any value that dominates the
 * use. */
#pragma once

#include "base/job.h"
#include "base/kernel_info.h"
#include "ir/immediates.h"

typedef uint32_t Value;
enum { NO_VALUE = 0 }; /* instruction 0 is a NOP, and others may be */
enum { IR_MAX_COMPONENTS = 16, IR_MAX_CALL_DEPTH = 256 };

typedef enum IrType {
    IR_VOID,
    IR_I1, /* never in memory */
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_F16,
    IR_F32,
    IR_F64,
    /* In the order of AddressSpace. All take IrModule.pointer_bytes in memory, and NULL is 0. */
    IR_PTR_PRIVATE,
    IR_PTR_GLOBAL,
    IR_PTR_CONSTANT,
    IR_PTR_LOCAL,
    IR_PTR_GENERIC,
    IR_NUM_TYPES
} IrType;

typedef enum IrOp {
#define OP(name, ...) IR_##name,
#include "ir/ops.def"
#undef OP
    IR_NUM_OPS
} IrOp;

typedef enum IrSignature {
    SIG_VOID,
    SIG_ANY,   /* the row's comment says */
    SIG_TUPLE, /* read through EXTRACT */
    SIG_INT,   /* operands and result have one integer type */
    SIG_FLOAT, /* operands and result have one float type */
    SIG_SHIFT,
    SIG_INT_COMPARE,
    SIG_FLOAT_COMPARE,
    SIG_SELECT,
    SIG_CONVERT,
    SIG_PTR_ADD,
} IrSignature;

enum {
    OP_PURE = 1,     /* depends on its operands alone, and is safe to run when not asked for */
    OP_COMMUTES = 2, /* in the first two operands */
    OP_FLOATS = 4,
    OP_COSTLY = 8, /* not worth running speculatively */
    OP_READS = 16,
    OP_WRITES = 32,
    OP_CONVERGENT = 64, /* depends on which lanes run it together */
    OP_OPENS = 128,
    OP_TERMINATES = 256,
};

typedef struct IrOpInfo {
    const char *text;
    int8_t num_args;
    uint8_t signature;
    uint16_t properties;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_NUM_OPS];

/* IrInst.flags, by kind of operation. */
enum {
    IR_NO_SIGNED_WRAP = 1, /* IADD, ISUB, IMUL, SHL: the source language rules overflow out */

    IR_CONTRACT = 1, /* floats: may fuse with a neighbour that has this too */
    IR_NO_SIGNED_ZEROS = 2,
    IR_FINITE = 4,      /* no operand or result is a NaN or infinite */
    IR_APPROXIMATE = 8, /* may be reassociated, or computed through a reciprocal */
    IR_LOOSE = 16,      /* f32 FDIV within 2.5 ulp, FSQRT within 3 */

    IR_VOLATILE = 1,      /* LOAD, STORE, COPY, FILL */
    IR_NO_PADDING = 2,    /* COPY, only for the checker: every byte is a member's */
    IR_ONLY_COMPUTES = 1, /* CALL: of a function that has IrFunc.only_computes */
    IR_SIGNED = 1,        /* integer texels */

    /* LOOP: 0 leaves it to the optimiser, and other numbers are the count of `#pragma unroll`. */
    IR_UNROLL_NEVER = 1,
    IR_UNROLL_FULLY = 0xffff,
};

typedef struct IrInst {
    uint8_t op;   /* IrOp */
    uint8_t type; /* IrType of the result; of each component for a LOAD or an image read */
    uint16_t flags;
    uint32_t num_args;
    Value args[3]; /* with more than three, args[0] is their offset in IrFunc.extra_args */
    uint32_t imm;
    SourceLine line; /* 0 in the builtin library, whose code takes the line of the call */
} IrInst;

/* A work-item's private object. */
typedef struct IrSlot {
    uint32_t size, align;
    const char *name;
} IrSlot;

typedef enum IrInlining {
    INLINE_AUTO,
    INLINE_ALWAYS,
    INLINE_NEVER,
    INLINE_IF_CONSTANT, /* a builtin that stays a call unless its first argument is a constant */
} IrInlining;

/* Vectors are passed and returned as their components, and structs through private pointers.
 * A kernel has one parameter for each KernelArg, and nothing calls it: a front end puts the body
 * of a kernel that is also called in an ordinary function. A kernel's ARG_VALUE parameter is a
 * ptr.constant to its bytes, which the optimiser reads through ARG_BYTES. */
typedef struct IrFunc {
    const char *name;
    IrInst *insts; /* NULL for a declaration; from job_realloc, as is extra_args */
    Value *extra_args;
    uint32_t num_insts, num_extra_args;
    const uint8_t *param_types, *result_types; /* IrType */
    uint32_t num_params, num_results;
    VEC(IrSlot) slots;
    uint32_t num_vars, num_labels; /* a variable keeps one type */
    bool is_raw;
    bool only_computes; /* its results depend on its arguments alone, and it changes nothing */
    bool is_exported;   /* visible to other modules when linking */
    IrInlining inlining;
    uint32_t builtin;   /* one more than its index in the library, if it came from there */
    KernelInfo *kernel; /* NULL unless it is one */
    SourceLine line;
} IrFunc;

/* At `offset`, a global's initial bytes hold an addend to the address of another global. */
typedef struct IrRelocation {
    uint32_t offset, global;
} IrRelocation;

/* An object in the global, constant or local space. */
typedef struct IrGlobal {
    const char *name;
    AddressSpace space;
    uint32_t size, align;
    const uint8_t *bytes; /* NULL for zeroes, and in the local space */
    VEC(IrRelocation) relocations;
    bool is_exported, is_declaration;
} IrGlobal;

typedef struct IrLibrary IrLibrary;

/* Everything in it lives in job->arena, but for the instructions. */
typedef struct IrModule {
    Job *job;
    const IrLibrary *library;
    unsigned pointer_bytes;
    VEC(IrFunc *) funcs;
    VEC(IrGlobal) globals;
    uint32_t *library_globals; /* 1 + the index of each object imported from the library */
    bool had_gotos;
    /* For the switches `time` and `stop`. */
    uint64_t pass_started;
    unsigned optional_passes;
} IrModule;

IrModule *ir_new_module(Job *job, const IrLibrary *library, unsigned pointer_bytes);
/* These return the new index. A new function is a declaration with nothing but its name. */
uint32_t ir_add_func(IrModule *module, const char *name);
uint32_t ir_add_global(IrModule *module, IrGlobal global);
uint32_t ir_add_slot(IrModule *module, IrFunc *fn, IrSlot slot);

/* Turns a comparison into its negation, if there is one. */
bool ir_invert_compare(IrInst *inst);
/* Takes constant PTR_ADDs off an address. */
Value ir_split_address(const IrFunc *fn, Value address, int64_t *offset);
/* Takes a constant off an IADD that has IR_NO_SIGNED_WRAP. */
Value ir_split_sum(const IrFunc *fn, Value sum, int64_t *addend);

static inline const Value *ir_args(const IrFunc *fn, const IrInst *inst)
{
    return inst->num_args <= 3 ? inst->args : fn->extra_args + inst->args[0];
}

static inline Value *ir_mutable_args(IrFunc *fn, IrInst *inst)
{
    return inst->num_args <= 3 ? inst->args : fn->extra_args + inst->args[0];
}

static inline bool ir_has(const IrInst *inst, unsigned properties)
{
    return ir_ops[inst->op].properties & properties;
}

static inline bool ir_has_op(const IrFunc *fn, IrOp op)
{
    for (Value v = 1; v < fn->num_insts; v++)
        if (fn->insts[v].op == op)
            return true;
    return false;
}

static inline IrType ir_type_of(const IrFunc *fn, Value value)
{
    return (IrType)fn->insts[value].type;
}

/* Zero-extended from the type's width; a float's encoding. */
static inline uint64_t ir_const_bits(const IrInst *inst)
{
    return inst->args[0] | (uint64_t)inst->args[1] << 32;
}

static inline bool ir_get_const(const IrFunc *fn, Value value, uint64_t *bits)
{
    *bits = ir_const_bits(&fn->insts[value]);
    return fn->insts[value].op == IR_CONST;
}

static inline Value ir_skip_floating(const IrFunc *fn, Value v)
{
    while (ir_has(&fn->insts[v], OP_FLOATS))
        v++;
    return v;
}

/* The END of a BLOCK, LOOP or IF. */
static inline Value ir_end_of(const IrFunc *fn, Value opener)
{
    const IrInst *inst = &fn->insts[opener];
    return inst->op == IR_IF ? fn->insts[inst->imm].imm : inst->imm;
}

/* The LOOP or END that a jump's values go to: its phis are the instructions after it. */
static inline Value ir_jump_target(const IrFunc *fn, const IrInst *jump)
{
    return jump->op == IR_CONTINUE ? jump->imm : ir_end_of(fn, jump->imm);
}

/* The LOOP or END that a phi follows. */
static inline Value ir_phi_owner(const IrFunc *fn, Value phi)
{
    return phi - fn->insts[phi].imm - 1;
}

static inline uint32_t ir_count_phis(const IrFunc *fn, Value owner)
{
    uint32_t count = 0;
    while (fn->insts[owner + 1 + count].op == IR_PHI)
        count++;
    return count;
}

/* The imm of a memory operation. COPY and FILL have one component. */
static inline uint32_t ir_access(unsigned components, uint32_t align)
{
    return components | log2_u64(align) << 8;
}

static inline unsigned ir_access_components(const IrInst *inst)
{
    return inst->imm & 0xff;
}

static inline uint32_t ir_access_align(const IrInst *inst)
{
    return 1u << (inst->imm >> 8 & 0xff);
}

/* Of a LOAD or STORE. */
static inline IrType ir_access_type(const IrFunc *fn, const IrInst *inst)
{
    return inst->op == IR_LOAD ? inst->type : ir_type_of(fn, ir_args(fn, inst)[1]);
}

static inline bool ir_is_int(IrType type)
{
    return type >= IR_I1 && type <= IR_I64;
}

static inline bool ir_is_float(IrType type)
{
    return type >= IR_F16 && type <= IR_F64;
}

static inline bool ir_is_pointer(IrType type)
{
    return type >= IR_PTR_PRIVATE;
}

static inline IrType ir_pointer_type(AddressSpace space)
{
    return (IrType)(IR_PTR_PRIVATE + space);
}

static inline AddressSpace ir_pointer_space(IrType type)
{
    return (AddressSpace)(type - IR_PTR_PRIVATE);
}

static inline IrType ir_int_type(unsigned bytes)
{
    return (IrType)(IR_I8 + log2_u64(bytes));
}

/* 64 for a pointer, whose size in memory is ir_type_bytes. */
static inline unsigned ir_type_bits(IrType type)
{
    static const uint8_t bits[IR_NUM_TYPES] = {0, 1, 8, 16, 32, 64, 16, 32, 64, 64, 64, 64, 64, 64};
    return bits[type];
}

static inline unsigned ir_type_bytes(const IrModule *module, IrType type)
{
    return ir_is_pointer(type) ? module->pointer_bytes : ir_type_bits(type) / 8;
}
