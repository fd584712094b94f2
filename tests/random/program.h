/* A random OpenCL program as a tree, with its launch and its inputs.
 *
 * The generator only aims at a well-defined program. The evaluator, which shares no code with the
 * compiler, makes it one: it guards or removes whatever turns out to be undefined. */
#pragma once

#include <stdio.h>

#include "base/bits.h"
#include "base/kernel_info.h"

enum { MAX_KIDS = 16, MAX_FIELDS = 5, MAX_VALUE_BYTES = 512, MAX_GROUP_ITEMS = 192 };
enum { MAX_NODES = 1 << 16, MAX_TYPES = 2048, MAX_VARS = 1024, MAX_FUNCS = 6, MAX_IDS = 4096 };

/* Each signed integer comes before its unsigned twin. */
typedef enum Kind {
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    HALF,
    FLOAT,
    DOUBLE,
    STRUCT,
    ARRAY,
    POINTER,
} Kind;

typedef struct Type {
    Kind kind;
    unsigned count; /* of lanes, fields or elements */
    unsigned size, align;
    const struct Type *element; /* of a vector, array or pointer */
    AddressSpace space;         /* of a pointer's target */
    const struct Type *fields[MAX_FIELDS];
    unsigned offsets[MAX_FIELDS];
} Type;

/* How the evaluator holds a pointer: an address, and the array that it may move in. */
typedef struct Pointer {
    uint32_t at, first, end;
} Pointer;

typedef enum Operator {
#define OPERATOR(name, ...) name,
#include "random/operators.def"
#undef OPERATOR
    NUM_OPERATORS
} Operator;

typedef enum Domain { ON_INTS, ON_FLOATS, COMPARES, UPDATES } Domain;

typedef struct OperatorInfo {
    Domain domain;
    unsigned arity;
    const char *text, *guarded_text;
} OperatorInfo;

extern const OperatorInfo operators[NUM_OPERATORS];

typedef enum Query {
    GLOBAL_ID,
    LOCAL_ID,
    GROUP_ID,
    GLOBAL_SIZE,
    LOCAL_SIZE,
    NUM_GROUPS,
    GLOBAL_OFFSET,
    NUM_ID_QUERIES
} Query;

/* The comments give the kids, and then the meaning of `value`. */
typedef enum NodeKind {
    /* Places. */
    N_VAR,     /* ; the variable */
    N_INDEX,   /* array or pointer, index */
    N_FIELD,   /* struct; the field */
    N_SWIZZLE, /* vector; four bits for each lane */
    N_VECTOR,  /* pointer; through vloadn or vstoren */
    /* Other expressions, which have no effects. */
    N_CONST,
    N_LIST,    /* the first lanes, fields or elements; one lane stands for all */
    N_QUERY,   /* ; three times the Query, plus the dimension */
    N_OPERATE, /* operands; the Operator */
    N_CONVERT, /* number; whether it saturates */
    N_RETYPE,  /* number or pointer */
    N_ADDRESS, /* place */
    N_CHOOSE,  /* condition, if true, if false */
    N_LOGIC,   /* two conditions; whether it is || */
    /* Statements. */
    N_BLOCK,  /* statements */
    N_ASSIGN, /* place, value */
    N_ATOMIC, /* pointer, operand, and perhaps a variable for the old value; the Operator */
    N_CALL,   /* a variable for the result, arguments; the function */
    N_IF,     /* condition, then, else */
    N_LOOP,   /* condition, step, body; a LoopStyle */
    N_SWITCH, /* selector, body */
    N_TANGLE, /* a body with labels and gotos */
    N_CASE,   /* ; the constant, or DEFAULT_CASE */
    N_LABEL,  /* ; its number */
    N_GOTO,   /* ; the label's number */
    N_BREAK,
    N_CONTINUE,
    N_RETURN, /* the value, but for a kernel */
    N_BARRIER,
} NodeKind;

enum { DEFAULT_CASE = 0xffff };
typedef enum LoopStyle { LOOP_FOR, LOOP_DO, LOOP_UNROLLED, LOOP_ROLLED, NUM_LOOP_STYLES } LoopStyle;

typedef struct Node {
    NodeKind kind;
    const Type *type; /* NULL for a statement */
    uint64_t value;
    unsigned id;          /* of a loop, switch or tangle, or of the one that this belongs to */
    AddressSpace space;   /* of a place */
    bool is_guarded;      /* takes the form that is defined for all operands */
    const uint8_t *bytes; /* of a constant; NULL for zero */
    unsigned num_kids;
    struct Node *kids[MAX_KIDS];
} Node;

/* A buffer is an array that is a parameter of the kernel. */
typedef struct Var {
    const Type *type;
    AddressSpace space;
    int func; /* -1 at program scope */
    bool is_param, is_read_only, is_volatile;
    bool is_alias;    /* of the buffer before it */
    Node *init;       /* for a kernel's parameter, the argument */
    uint32_t address; /* the evaluator's */
    /* What the generator intends. */
    bool is_uniform;
    unsigned stride, pattern; /* of the elements that each work-item owns */
    Operator update;          /* of a counter, which has no stride */
} Var;

typedef struct Func {
    const Type *result;
    Node *body; /* NULL while it is being generated */
    bool is_noinline;
} Func;

typedef struct Range {
    unsigned dimensions;
    size_t global[3], local[3], offset[3];
} Range;

/* Function 0 is the kernel. The variables of a function are in the order of their declarations. */
typedef struct Program {
    Range range;
    bool requires_group_size;
    bool contracts; /* so only exact products of floats are well-defined */
    unsigned num_nodes, num_types, num_vars, num_funcs;
    size_t num_bytes;
    Func funcs[MAX_FUNCS];
    Var vars[MAX_VARS];
    Type types[MAX_TYPES];
    Node nodes[MAX_NODES];
    uint8_t bytes[16 << 20];
} Program;

static inline bool is_number(const Type *type)
{
    return type->kind <= DOUBLE;
}

static inline bool is_integer(const Type *type)
{
    return type->kind <= ULONG;
}

static inline bool is_signed(const Type *type)
{
    return is_integer(type) && type->kind % 2 == 0;
}

static inline unsigned lane_bytes(const Type *type)
{
    return is_integer(type) ? 1u << type->kind / 2 : 2u << (type->kind - HALF);
}

/* The type and offset of a lane, field or element. */
static inline const Type *part_type(const Type *type, unsigned i)
{
    return type->kind == STRUCT ? type->fields[i] : type->element;
}

static inline unsigned part_offset(const Type *type, unsigned i)
{
    return type->kind == STRUCT ? type->offsets[i] : i * type->element->size;
}

/* program.c */
const Type *number_type(Program *p, Kind kind, unsigned lanes);
const Type *array_type(Program *p, const Type *element, unsigned count);
const Type *pointer_type(Program *p, const Type *element, AddressSpace space);
const Type *struct_type(Program *p, const Type *const *fields, unsigned count);
/* Turns a statement into an empty one, and anything but a pointer into zero. */
bool erase_node(Node *node);

/* numbers.c: a lane is its bits, zero-extended. */
uint64_t get_lane(const Type *type, const uint8_t *bytes, unsigned lane);
void set_lane(const Type *type, uint8_t *bytes, unsigned lane, uint64_t bits);
long double lane_value(const Type *type, uint64_t bits);
uint64_t float_lane(const Type *type, long double value);

typedef enum Definition { DEFINED, NEEDS_GUARD, UNDEFINED } Definition;

/* These give the guarded result, and raise *definition if need be. */
uint64_t operate(Operator op, const Type *type, const uint64_t *operands, Definition *definition);
uint64_t convert(const Type *to, const Type *from, uint64_t bits, bool saturates,
                 Definition *definition);

void generate_program(Program *p, uint64_t seed);
void print_program(FILE *out, const Program *p);

/* Repairs the program and runs it. Gives the memory at the end, by Var.address, or NULL. */
const uint8_t *evaluate_program(Program *p);

/* run.c */
typedef enum Outcome {
    AGREES,
    UNSUPPORTED,
    DIFFERS,
    REFUSED,
    INTERNAL_ERROR,
    LAUNCH_FAILED,
    CRASHED
} Outcome;

typedef struct Setting {
    const char *device;
    const char *
        switches; /* of CRULLER_DEBUG, "O0" for -cl-opt-disable, and "huge" for a buffer of 4 GiB */
} Setting;

/* In a process of its own. If `explains`, prints the build log and what went wrong. */
Outcome run_program(const Program *p, const uint8_t *expected, Setting setting, bool explains);
