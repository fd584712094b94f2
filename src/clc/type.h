/* The types of OpenCL C. But for arrays and what holds them, equal types are one object. */
#pragma once

#include "clc/token.h"
#include "ir/ir.h"

enum { MAX_LANES = 16 };

/* size_t and its kin, enums and memory_order are integers here. Each unsigned kind follows its
 * signed one. */
typedef enum TypeKind {
    TYPE_ERROR, /* of an expression that has been reported; it causes no more errors */
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_HALF,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_SAMPLER, /* an i32 */
    TYPE_EVENT,   /* an i32 */
    NUM_BASIC_TYPES,
    TYPE_VECTOR = NUM_BASIC_TYPES,
    TYPE_POINTER,
    TYPE_IMAGE,  /* a ptr.global */
    TYPE_ATOMIC, /* atomic_flag is atomic_int */
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
} TypeKind;

/* Beside the QUALIFIER_ bits of kernel_info.h: the type names its address space. */
enum { QUALIFIER_SPACE = 8 };

typedef struct Type Type;
typedef struct Variable Variable;

typedef struct Member {
    Ident *name; /* NULL for an anonymous struct or union */
    Type *type;
    SourceLoc loc;
    uint32_t offset;
} Member;

typedef struct Record {
    Ident *tag, *typedef_name; /* either may be NULL */
    Member *members;
    uint32_t num_members;
    uint32_t depth; /* of the types nested in it */
    bool is_union, is_complete, has_const_member;
} Record;

#define UNKNOWN_LENGTH UINT32_MAX

struct Type {
    uint8_t kind;       /* TypeKind */
    uint8_t element;    /* the TypeKind of a vector's components; otherwise `kind` */
    uint8_t lanes;      /* the IR values that hold it: 0 for void, 1 unless it is a vector */
    uint8_t ir;         /* the IrType of each; i1 for bool */
    uint8_t qualifiers; /* an array has its elements' */
    uint8_t space;  /* AddressSpace of an object of this type; ask `base` where a pointer points */
    uint8_t shape;  /* ImageShape */
    uint8_t access; /* ArgAccess of an image */
    uint32_t size, align;
    uint32_t length; /* an array's elements, or a function's parameters */
    uint16_t depth;  /* of pointers, arrays and functions in it */
    bool is_variadic;
    Type *base;  /* the component, pointee, element, atomic value or result */
    Type *plain; /* without qualifiers, address space or extra alignment */
    union {
        Record *record;
        Variable **params;
    };
    Type *next_variant, *pointer;
};

void types_init(Clc *c);
Type *type_basic(Clc *c, TypeKind kind);
Type *type_size(Clc *c);    /* size_t */
Type *type_ptrdiff(Clc *c); /* ptrdiff_t */
/* One lane gives the scalar. */
Type *type_vector(Clc *c, TypeKind element, unsigned lanes);
Type *type_image(Clc *c, ImageShape shape, ArgAccess access);
Type *type_atomic(Clc *c, TypeKind value);
/* A pointee without an address space is private. */
Type *type_pointer(Clc *c, Type *pointee);
Type *type_array(Clc *c, Type *element, uint32_t length);
Type *type_function(Clc *c, Type *result, Variable **params, uint32_t count);
Type *type_record(Clc *c, Ident *tag, bool is_union);
void type_complete_record(Type *type, uint32_t size, uint32_t align);

/* These add const, volatile or restrict; replace the address space; and replace the alignment. */
Type *type_qualified(Clc *c, Type *type, unsigned qualifiers);
Type *type_in_space(Clc *c, Type *type, AddressSpace space);
Type *type_aligned(Clc *c, Type *type, uint32_t align);

/* What comparing two values of this type gives: int, or a vector of signed integers. */
Type *type_of_comparison(Clc *c, const Type *type);
/* A typedef name that the language declares, such as float4 or image2d_t; or NULL. */
Type *type_predeclared(Clc *c, const Ident *name);
/* Ignores the qualifiers of the two types themselves. */
bool types_match(const Type *a, const Type *b);
bool type_is_complete(const Type *type);
/* As it is written in source, such as "__global const float4 *". */
const char *type_name(Clc *c, const Type *type);
/* Of a type that is no pointer, array or function, without its qualifiers. */
const char *type_specifier_name(Clc *c, const Type *type);

static inline bool kind_is_integer(unsigned kind)
{
    return kind >= TYPE_BOOL && kind <= TYPE_ULONG;
}

static inline bool kind_is_float(unsigned kind)
{
    return kind >= TYPE_HALF && kind <= TYPE_DOUBLE;
}

static inline bool kind_is_arithmetic(unsigned kind)
{
    return kind >= TYPE_BOOL && kind <= TYPE_DOUBLE;
}

static inline bool kind_is_signed(unsigned kind)
{
    return kind == TYPE_CHAR || kind == TYPE_SHORT || kind == TYPE_INT || kind == TYPE_LONG;
}

static inline bool type_is_scalar(const Type *type)
{
    return kind_is_arithmetic(type->kind) || type->kind == TYPE_POINTER;
}

static inline bool type_is_aggregate(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}
