/* What the files that handle builtin calls share. */
#pragma once

#include "clc/builtin.h"
#include "ir/library.h"

typedef enum BuiltinKind {
    BUILTIN_LIBRARY,   /* signature */
    BUILTIN_OPERATION, /* head */
    BUILTIN_SHUFFLE,
    BUILTIN_PRINTF,
} BuiltinKind;

struct BuiltinCall {
    BuiltinKind kind;
    union {
        LibSignature signature;
        IrInst head;
    };
};

/* A call that is being checked. */
typedef struct CallSite {
    Clc *c;
    const char *name;
    SourceLoc loc;
    Expr **args;
    uint32_t count;
} CallSite;

Expr *builtin_expr(const CallSite *site, Type *type, BuiltinCall call);

/* Chooses among the overloads, for vectors of this many lanes, and converts the arguments. Gives
 * NULL if none suits, or if the call is ambiguous, which it then says. */
Expr *builtin_resolve(const CallSite *site, LibOverloads overloads, unsigned lanes,
                      bool *is_ambiguous);

/* A parameter's or result's type as the library stores it. */
LibType builtin_library_type(const Type *type);

/* `__ir_NAME`, which only the library may use. `args` holds the lanes of each argument in turn. */
Expr *builtin_check_operation(CallSite site, const char *text);
void builtin_generate_operation(IrGen *g, const Expr *call, const Value *args, uint32_t count,
                                Value *out);
