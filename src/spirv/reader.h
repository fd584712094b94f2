/* What the files of the SPIR-V front end share.
 *
 * One scan records types, decorations, and where each function and constant stands. Functions are
 * then translated as they are reached. A value of any type is a list of IR values, its *lanes*: an
 * aggregate's are those of its members in turn. A constant is translated like any other
 * instruction, in each block that uses it, and the builder folds it. */
#pragma once

#include <spirv/unified1/spirv.h>

#include "ir/library.h"
#include "spirv/spirv.h"

enum { MAX_VALUE_LANES = 1024, MAX_NESTING = 128, MAX_OBJECT_BYTES = 1 << 30 };

typedef struct Type Type;

typedef struct Member {
    const Type *type;
    uint32_t offset, first_lane;
} Member;

struct Type {
    SpvOp kind;     /* the instruction that declares it */
    IrType ir;      /* of each lane, unless it is an aggregate */
    uint32_t lanes; /* more than MAX_VALUE_LANES stands for any such number */
    const uint8_t *lane_types;
    uint32_t size, align, depth;
    uint32_t count;      /* of components, elements, members or parameters */
    const Type *element; /* or what is pointed to, or returned */
    Member *members;     /* or parameters */
    ImageShape shape;
    ArgAccess access;
};

typedef struct Inst {
    SpvOp op;
    uint32_t at;           /* the index of its first word */
    uint32_t id;           /* of the result, or 0 */
    const Type *type;      /* of the result; void if there is none */
    const uint32_t *words; /* the operands that follow those two */
    uint32_t count;
} Inst;

typedef struct Operand {
    const Type *type;
    const Value *lanes;
} Operand;

enum {
    IS_BUILTIN = 1,
    IS_EXPORTED = 2,
    IS_IMPORTED = 4,
    IS_PACKED = 8,
    IS_BY_VALUE = 16,
    IS_RESTRICT = 32,
    IS_READ_ONLY = 64,
    IS_VOLATILE = 128,
    IS_SATURATED = 256,
    HAS_ROUNDING = 512,
    HAS_NO_SIGNED_WRAP = 1024,
};

typedef struct Decorations {
    uint16_t flags, float_flags;
    IrRounding rounding;
    SpvBuiltIn builtin;
    uint32_t align;
    const char *name; /* for linking, if it has one */
} Decorations;

typedef struct PhiInput PhiInput;

/* All that is known of one result id. */
typedef struct Id {
    SpvOp op;       /* of its definition; SpvOpNop before that */
    uint32_t at;    /* where that stands */
    bool is_global; /* it stands outside functions */
    Decorations decorations;
    const Type *type; /* the one that it names, or that its value has */
    /* One more than its index among the module's functions or globals, or the job's files. */
    uint32_t index;
    uint32_t entry_point; /* one more than the index of the last that names this function */

    /* The rest holds while `epoch` is the reader's: its block's for a constant, else its
     * function's. */
    uint32_t epoch;
    const Value *lanes;
    uint32_t number;      /* a block's label; the first variable of a phi */
    bool is_queued;       /* of a block */
    PhiInput *phi_inputs; /* what a block passes on */
} Id;

typedef struct EntryPoint {
    uint32_t function;
    uint32_t alias; /* as Id.entry_point, for the one before */
    KernelInfo *info;
    Buffer attributes;
} EntryPoint;

typedef struct Initialiser {
    uint32_t global, constant;
} Initialiser;

typedef struct Reader {
    Job *job;
    const SpirvInput *input;
    IrModule *module;
    const uint32_t *words;
    uint32_t num_words, bound;
    Id **ids;
    const Type *void_type, *int_type;
    VEC(EntryPoint) entry_points;
    VEC(uint32_t) pending_functions;
    VEC(Initialiser) pending_initialisers;
    unsigned float_flags; /* what the options and the execution modes allow */

    Builder builder, *b; /* b points to builder */
    uint32_t function_epoch, block_epoch;
    uint32_t function_at, function_end; /* in words */
    const Type *return_type;
    VEC(uint32_t) pending_blocks;
    unsigned nesting; /* of constants that are being translated */
} Reader;

/* decode.c */

_Noreturn void spirv_fail(Reader *r, const Inst *inst, const char *format, ...) PRINTF_LIKE(3);
/* Fails with "expected WHAT". */
void spirv_require(Reader *r, const Inst *inst, bool holds, const char *what);
Inst spirv_decode(Reader *r, uint32_t at);
uint32_t spirv_next(const Reader *r, const Inst *inst);
Id *spirv_id(Reader *r, const Inst *inst, uint32_t id);
/* These read operand `index` of an instruction. */
uint32_t spirv_word(Reader *r, const Inst *inst, uint32_t index);
const char *spirv_string(Reader *r, const Inst *inst, uint32_t index);
Id *spirv_id_at(Reader *r, const Inst *inst, uint32_t index);
const Type *spirv_type_at(Reader *r, const Inst *inst, uint32_t index);
Decorations spirv_decorations(Reader *r, const Inst *inst);

/* types.c */

const Type *spirv_basic_type(Reader *r, SpvOp kind, IrType ir);
/* Does nothing if the instruction declares no type. */
void spirv_declare_type(Reader *r, const Inst *inst);
bool spirv_is_aggregate(const Type *type);
/* Whether the lanes of the two are alike. */
bool spirv_same_lanes(const Type *a, const Type *b);
/* Of a vector, array or struct. */
Member spirv_member(Reader *r, const Inst *inst, const Type *type, uint64_t index);
const Type *spirv_pointee(Reader *r, const Inst *inst, const Type *pointer);
/* As OpenCL C spells a number type, a vector or an image. */
const char *spirv_type_name(Reader *r, const Type *type, bool is_signed);

/* values.c */

/* Translates an instruction that does not end a block, and records its value. */
void spirv_translate(Reader *r, const Inst *inst);
void spirv_define(Reader *r, const Inst *inst, const Value *lanes);
Value *spirv_new_lanes(Reader *r, const Inst *inst, const Type *type);
Operand spirv_operand(Reader *r, const Inst *inst, uint32_t index);
/* These fail unless the operand has lanes like those of `type`; is one integer; is a pointer. */
const Value *spirv_operand_like(Reader *r, const Inst *inst, uint32_t index, const Type *type);
Value spirv_integer(Reader *r, const Inst *inst, uint32_t index);
Value spirv_pointer(Reader *r, const Inst *inst, uint32_t index);
/* Gives `otherwise` for an integer that is not a constant. */
uint64_t spirv_constant(Reader *r, const Inst *inst, uint32_t index, uint64_t otherwise);

/* globals.c */

/* The index in the module of a variable, or of a constant that is wanted in memory. */
uint32_t spirv_global(Reader *r, uint32_t id);
void spirv_write_initialisers(Reader *r);
/* The text that a pointer into constant memory is known to point at, or NULL. */
const char *spirv_constant_text(Reader *r, Value pointer);

/* functions.c and kernels.c */

/* The function's index in the module. It will be translated in its turn. */
uint32_t spirv_function(Reader *r, uint32_t id);
/* Gives the type of a function. `params` gets each parameter, then the instruction after them. */
const Type *spirv_parameters(Reader *r, uint32_t id, Inst **params);
void spirv_translate_function(Reader *r, uint32_t id, IrFunc *fn);
void spirv_set_execution_mode(Reader *r, const Inst *inst);
void spirv_translate_kernel(Reader *r, EntryPoint *entry);

/* memory.c */

void spirv_load(Reader *r, const Type *type, Value address, uint32_t align, unsigned flags,
                Value *out);
Value spirv_new_slot(Reader *r, const Type *type, Decorations decorations);
void spirv_copy(Reader *r, Value to, Value from, const Type *type);

/* builtins.c */

/* Calls the library's function, in the overload that suits the operands and gives a `result`.
 * SPIR-V's integers have no sign, so `is_signed` chooses. A bool may stand for an int. */
void spirv_call(Reader *r, const Inst *inst, const char *name, bool is_signed, const Operand *args,
                unsigned count, const Type *result, Value *out);
/* The arguments are `count` operands from `first`, and the result is the instruction's. */
void spirv_call_with(Reader *r, const Inst *inst, const char *name, bool is_signed, uint32_t first,
                     unsigned count, Value *out);
void spirv_builtin_variable(Reader *r, const Inst *inst, SpvBuiltIn builtin, const Type *type,
                            Value *out);
/* Translates OpVectorExtractDynamic, if it is of a built-in variable, back into a call such as
 * get_global_size(n). Unlike the instruction, that is defined for any n. */
bool spirv_builtin_component(Reader *r, const Inst *extract, Value *out);

/* One family of instructions each. They write the result's lanes, or return false for an
 * instruction of another family. `out` has room for MAX_LIB_LANES more than the result has. */
bool spirv_arithmetic(Reader *r, const Inst *inst, Value *out);
bool spirv_composite(Reader *r, const Inst *inst, Value *out);
bool spirv_conversion(Reader *r, const Inst *inst, Value *out);
bool spirv_memory(Reader *r, const Inst *inst, Value *out);
bool spirv_call_or_phi(Reader *r, const Inst *inst, Value *out);
bool spirv_extended(Reader *r, const Inst *inst, Value *out);
bool spirv_synchronisation(Reader *r, const Inst *inst, Value *out);
bool spirv_image(Reader *r, const Inst *inst, Value *out);
