/* The checked program. Every conversion is a node, scalar constants are folded, and reading an
 * lvalue is implicit. A node is allocated only as far as the fields that its kind uses. */
#pragma once

#include "clc/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;
typedef struct BuiltinCall BuiltinCall; /* defined by builtin*.c */

typedef enum ExprKind {
    EXPR_ERROR,
    EXPR_CONST,       /* bits: as an IR constant has them */
    EXPR_VARIABLE,    /* variable; a string literal is one too */
    EXPR_LITERAL,     /* variable: a compound literal, initialised here */
    EXPR_DEREF,       /* left, offset */
    EXPR_MEMBER,      /* left, offset */
    EXPR_SWIZZLE,     /* left, swizzle: a lane in each four bits */
    EXPR_ELEMENT,     /* left[right] of a vector */
    EXPR_ADDRESS,     /* left */
    EXPR_CONVERT,     /* left, lane by lane; a scalar goes to every lane */
    EXPR_REINTERPRET, /* left */
    EXPR_UNARY,       /* op (an IrOp), left */
    EXPR_BINARY,      /* op (an IrOp), left, right */
    EXPR_COMPARE,     /* op (a TokenKind), left, right */
    EXPR_LOGICAL,     /* op (IR_AND or IR_OR), left, right */
    EXPR_INDEX,       /* op (IR_IADD or IR_ISUB), the pointer left, the integer right */
    EXPR_ASSIGN,      /* left = right */
    EXPR_UPDATE,      /* left = right, which holds an EXPR_SAVED of left; op: gives the old value */
    EXPR_SAVE,        /* right, which holds EXPR_SAVEDs of left */
    EXPR_SAVED,
    EXPR_CONDITIONAL, /* left ? right : otherwise */
    EXPR_COMMA,       /* left, right */
    EXPR_VECTOR,      /* args, whose lanes are joined */
    EXPR_SHUFFLE,     /* args: two vectors, then a constant index into them for each lane */
    EXPR_MEMORY,      /* op (IR_COPY or IR_FILL), args: its three operands */
    EXPR_CALL,        /* function, args */
    EXPR_BUILTIN,     /* builtin, args */
    EXPR_STATEMENTS,  /* body, and then `result`, which may be NULL */
} ExprKind;

struct Expr {
    uint8_t kind, op;
    uint16_t depth : 11;
    bool contracts : 1; /* FP_CONTRACT is on here */
    bool is_lvalue : 1;
    bool is_constant : 1;     /* its value may initialise a static object */
    bool is_static_place : 1; /* its address may */
    bool is_parenthesised : 1;
    SourceLoc loc;
    Type *type; /* only an lvalue's has qualifiers */
    union {
        uint64_t bits;
        Variable *variable;
        Expr *left;
        Expr **args;
        Stmt *body;
    };
    union {
        Expr *right, *result;
        uint64_t swizzle;
        uint32_t offset, num_args;
    };
    union {
        Expr *otherwise;
        Function *function;
        const BuiltinCall *builtin;
    };
};

static inline unsigned swizzle_lane(uint64_t swizzle, unsigned index)
{
    return swizzle >> 4 * index & 15;
}

/* One scalar, vector or whole struct of an initialiser; or, for a char array, a string. */
typedef struct InitItem {
    Expr *value; /* NULL for zeroes */
    uint32_t offset, size;
} InitItem;

/* Later items override earlier ones, and what none covers is zero. */
typedef struct Initializer {
    uint32_t count;
    bool may_overlap, is_constant;
    InitItem items[];
} Initializer;

struct Variable {
    Ident *name; /* may be NULL */
    Type *type;  /* always names its address space */
    union {
        Initializer *init;          /* may be NULL */
        const char *string;         /* of a string literal */
        const Symbol *spelled_type; /* the typedef that a parameter was declared with, if any */
    };
    SourceLoc loc;
    uint32_t place; /* 1 + its IR variable, slot or global; a struct parameter's address */
    bool is_static; /* it is an IrGlobal */
    bool is_string, is_parameter;
    bool is_defined, is_exported;
    bool needs_memory; /* its address is taken */
};

typedef enum StmtKind {
    STMT_EXPR,    /* expr */
    STMT_DECLARE, /* variable */
    STMT_IF,      /* expr, body, otherwise */
    STMT_LOOP,    /* expr (may be NULL), body, step */
    STMT_DO,      /* expr, body */
    STMT_SWITCH,  /* expr, body, cases */
    STMT_CASE,    /* index: its number in the switch */
    STMT_LABEL,   /* index */
    STMT_GOTO,    /* index */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, /* expr, which may be NULL */
} StmtKind;

/* Orders the values of the switch's type as unsigned numbers. It is its own inverse. */
static inline uint64_t case_key(const Type *type, uint64_t bits)
{
    unsigned width = type->size * 8;
    return (bits ^ (uint64_t)kind_is_signed(type->kind) << (width - 1)) & low_mask(width);
}

/* The bounds are keys. */
typedef struct CaseRange {
    uint64_t low, high;
    uint32_t index;
    SourceLoc loc;
} CaseRange;

typedef struct SwitchCases {
    CaseRange *ranges; /* sorted */
    uint32_t num_ranges, num_labels;
    uint32_t default_index; /* num_labels if there is none */
} SwitchCases;

/* `body` and `otherwise` are lists. Braces make no node, and a label stands in its list before what
 * it labels. */
struct Stmt {
    uint8_t kind;
    bool has_continue;
    uint16_t unroll; /* as a LOOP's flags */
    SourceLoc loc;
    Stmt *next;
    union {
        Expr *expr;
        Variable *variable;
        uint32_t index;
    };
    Stmt *body;
    union {
        Stmt *otherwise;
        Expr *step;
        SwitchCases *cases;
    };
};

typedef struct FunctionAttributes {
    bool is_overloadable;
    /* library(RULES): the builtin library exports it. Its name is not brought into scope. */
    bool is_library;
    uint16_t library_rules;
    IrInlining inlining;
    uint32_t required_group_size[3], group_size_hint[3], required_lanes;
    Type *vector_hint;
} FunctionAttributes;

struct Function {
    Ident *name;
    Type *type; /* its params are those of the definition, if there is one */
    Function *next_overload;
    Stmt *body;
    FunctionAttributes attributes;
    SourceLoc loc;
    uint32_t num_labels;
    uint32_t ir_index; /* 1 + its index in IrModule.funcs, once it has one */
    bool is_defined, is_kernel, is_static, is_inline, is_called;
    bool has_goto; /* or a case label nested in another statement */
};

typedef enum SymbolKind {
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_TYPEDEF,
    SYMBOL_CONSTANT,
    SYMBOL_TAG,
} SymbolKind;

/* What a name means in one scope. */
struct Symbol {
    Ident *name;
    Symbol *shadowed, *next_in_scope;
    Type *type; /* unless it is a variable or a function */
    union {
        Variable *variable;
        Function *function; /* the first overload */
        uint64_t bits;
    };
    SourceLoc loc; /* 0 if it is predeclared */
    uint16_t scope;
    uint8_t kind;
};
