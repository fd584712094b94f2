/* The builtin library: optimised IR, made from src/builtins at build time and used in place. */
#pragma once

#include "ir/builder.h"

/* Linked into cruller_core. */
extern const IrLibrary builtin_library;

enum { NO_BUILTIN = -1 };

/* Finds a function by its name, which has no overloads. */
int32_t library_find(const IrLibrary *library, const char *name);

/* A view of the function, valid for ever. Its calls are BUILTINs, and its GLOBALs index the
 * library's objects, which library_import_global brings into a module, once each. */
IrFunc library_func(const IrLibrary *library, uint32_t index);
uint32_t library_import_global(IrModule *module, uint32_t index);

/* What follows is for front ends. */

typedef enum LibKind {
    LIB_VOID,
    LIB_BOOL,
    LIB_CHAR,
    LIB_UCHAR,
    LIB_SHORT,
    LIB_USHORT,
    LIB_INT,
    LIB_UINT,
    LIB_LONG,
    LIB_ULONG,
    LIB_HALF,
    LIB_FLOAT,
    LIB_DOUBLE,
    LIB_SAMPLER,
    LIB_EVENT,
    LIB_IMAGE, /* plus the ImageShape */
} LibKind;

/* A scalar, vector or image, or a pointer to a scalar or vector. A generic pointer stands for a
 * private, global or local one too, and for a constant one if it points to const. */
typedef struct LibType {
    uint8_t kind, lanes;
    bool is_pointer, is_atomic;
    uint8_t space, qualifiers; /* of the pointee */
    uint8_t access;            /* of an image; ACCESS_READ_WRITE stands for any */
} LibType;

enum { MAX_LIB_PARAMS = 8, MAX_LIB_LANES = 16 };

/* One overload as a program sees it. */
typedef struct LibSignature {
    uint32_t func;
    uint8_t repeats; /* more than 1 if the function is applied to each component */
    uint8_t num_params;
    bool returns_size; /* the result is as wide as a pointer, whatever its type says */
    LibType result, params[MAX_LIB_PARAMS];
} LibSignature;

/* The functions of one name have consecutive indices. */
typedef struct LibOverloads {
    uint32_t first, count;
} LibOverloads;

LibOverloads library_overloads(const IrLibrary *library, const char *name);

/* Writes the overloads that a function offers to a call whose vectors, if any, have this many
 * lanes, and returns how many there are. */
unsigned library_signatures(const IrLibrary *library, uint32_t func, unsigned lanes,
                            LibSignature out[2]);

/* Of each lane. */
IrType library_ir_type(LibType type);

/* `args` holds the lanes of each argument in turn. A pointer may be into any space that its
 * parameter stands for. */
void library_call(Builder *b, const LibSignature *signature, const Value *args, Value *results);

/* One component of `shuffle`: the choice that the low bits of an integer select. There are 2, 4, 8,
 * 16 or 32 choices. */
Value library_pick(Builder *b, const Value *choices, unsigned count, Value index);

typedef struct PrintfArg {
    Value lanes[MAX_LIB_LANES];
    unsigned num_lanes;
} PrintfArg;

/* The first argument is the format, whose text is given too if it is known. Integers have been
 * promoted, and floats need not be. Returns the i32 result. */
Value library_printf(Builder *b, const char *format, const PrintfArg *args, uint32_t count);
