/* The state of one run of the front end, and its diagnostics. */
#pragma once

#include "clc/ast.h"
#include "clc/clc.h"

/* What is accepted; docs/limits.md lists these. */
enum {
    MAX_ERRORS = 20,
    MAX_WARNINGS = 100,
    MAX_NESTING = 256, /* of brackets, statements, types and macro calls in arguments */
    MAX_EXPR_DEPTH = 2000,
    MAX_PARAMS = 1024,
    MAX_INCLUDE_DEPTH = 200,
    MAX_TOKEN_BYTES = 65535,
    MAX_SOURCE_BYTES = 256 << 20,   /* with every inclusion counted */
    MAX_EXPANDED_TOKENS = 16 << 20, /* made by all macro expansions together */
    MAX_OBJECT_BYTES = 1 << 30,
};

typedef struct Sources Sources;
typedef struct Preprocessor Preprocessor;

typedef struct IdentTable {
    Ident **slots;
    uint32_t mask, count;
} IdentTable;

struct Clc {
    Job *job;
    Arena *arena; /* holds everything of the front end's that the IR does not keep */
    const ClcInput *input;
    const BuildOptions *options;
    unsigned language; /* 100, 110, 120, 200 or 300 */
    bool has_generic_space, has_global_variables, has_double, has_half;
    bool contracts; /* FP_CONTRACT is on */

    IdentTable idents;
    Sources *sources;
    Preprocessor *pp;
    unsigned num_warnings;
    bool is_muted;    /* the parser is lost after a syntax error */
    bool drops_notes; /* the last warning was not shown */

    Type *basic_types;
    Type *vector_types[NUM_BASIC_TYPES][MAX_LANES + 1];
    Type *image_types[IMAGE_3D + 1][ACCESS_READ_WRITE + 1];
    Type *atomic_types[NUM_BASIC_TYPES];

    VEC(Function *) functions; /* in the order of their first declarations */
    VEC(Variable *) globals;   /* those of program scope */
};

/* Parses and checks the whole program, or fails the job. */
Clc *clc_check(Job *job, const ClcInput *input);
/* Lowers what is reached. Afterwards Function.ir_index tells where each function went. */
IrModule *clc_lower(Clc *c);

/* These log a message with its line, caret and trails. Checking goes on after an error. */
void clc_error(Clc *c, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3);
void clc_verror(Clc *c, SourceLoc loc, const char *format, va_list args);
void clc_warning(Clc *c, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3);
void clc_note(Clc *c, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void clc_fatal(Clc *c, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3);

Ident *clc_intern(Clc *c, const char *text, size_t length);
/* Whether the target lists this extension or feature. */
bool clc_target_has(const Clc *c, const char *name);
