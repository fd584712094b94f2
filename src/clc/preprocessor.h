/* The preprocessor, which gives the parser one token at a time. A pragma comes out as TOK_PRAGMA,
 * its tokens and TOK_NEWLINE. */
#pragma once

#include "clc/lexer.h"

/* Ident.builtin_macro */
typedef enum BuiltinMacro {
    MACRO_ORDINARY,
    MACRO_PREDEFINED, /* an ordinary one, which the program may have undefined since */
    MACRO_FILE,
    MACRO_FILE_NAME,
    MACRO_LINE,
    MACRO_COUNTER,
    MACRO_INCLUDE_LEVEL,
    MACRO_PRAGMA,
    MACRO_HAS_INCLUDE,
    MACRO_HAS_INCLUDE_NEXT,
    MACRO_HAS_ATTRIBUTE,
    MACRO_HAS_BUILTIN,
    MACRO_HAS_FEATURE,
    MACRO_IS_IDENTIFIER,
} BuiltinMacro;

/* These are reused, so expansion needs only as much memory as its deepest point. */
typedef struct TokenList {
    Token *data;
    uint32_t len, cap;
    struct TokenList *next_free;
} TokenList;

/* Tokens that are read before the file goes on. */
typedef struct Frame {
    const Token *at, *end;
    Macro *macro;       /* does not expand until the frame is left; may be NULL */
    TokenList *list;    /* freed when the frame is left; may be NULL */
    SourceLoc next_loc; /* while a macro's body is read in place; else 0 */
    bool is_barrier;    /* gives TOK_EOF at its end, and is left only by its maker */
} Frame;

/* A macro's argument, as ranges of two lists. */
typedef struct Argument {
    uint32_t start, end;
    uint32_t expanded_start, expanded_end;
    bool has_macros, is_expanded;
} Argument;

typedef struct Conditional {
    SourceLoc loc;
    bool was_taken, has_else;
    const Ident *guard; /* the macro of an #ifndef that comes first in its file */
} Conditional;

typedef struct OpenFile {
    Lexer lexer;
    Inclusion *inclusion;
    uint32_t outer_conditionals;
    bool has_tested; /* it has had a conditional */
} OpenFile;

typedef struct SavedMacro {
    Ident *name;
    Macro *macro;
} SavedMacro;

struct Preprocessor {
    Frame frame; /* the innermost; empty when the file is being read */
    VEC(Frame) outer_frames;
    OpenFile file;
    VEC(OpenFile) outer_files;
    VEC(Conditional) conditionals;
    VEC(Argument) arguments;
    VEC(SavedMacro) saved_macros;
    TokenList *free_lists;
    unsigned nesting;
    uint32_t counter;
    uint64_t expanded_tokens;
    Ident *defined, *va_args, *va_opt;
};

/* preprocessor.c: directives. */
void pp_begin(Clc *c);
static inline bool pp_is_for_directives(const Token *token)
{
    return token->kind == TOK_EOF || (token->kind == TOK_HASH && token->flags & TOKEN_STARTS_LINE);
}

/* Given such a token of the file, obeys directives and leaves files until another comes. */
void pp_pass_directives(Clc *c, Token *token);
/* Reads the rest of a pragma, and acts on it or passes it on. */
void pp_pragma(Clc *c, SourceLoc loc, Lexer *lexer);
/* Reads "name" or <name>, which starts at `token`, and finds the file. *name is NULL if malformed.
 */
SourceFile *pp_find_include(Clc *c, Token *token, uint32_t *dir, const char **name);

/* macro.c: definition and expansion. */
void pp_next(Clc *c, Token *token);
void pp_next_unexpanded(Clc *c, Token *token);
/* Reads the parameters and body. False after an error. */
bool macro_read_definition(Clc *c, Macro *macro, Lexer *lexer);
bool macros_are_equal(Clc *c, Macro *a, Macro *b);
TokenList *pp_new_list(Clc *c);
void pp_append(Clc *c, TokenList *list, const Token *tokens, uint32_t count);
/* The list is read next, and then freed. */
void pp_push_list(Clc *c, TokenList *list, bool is_barrier);
/* As a string literal. */
const char *pp_quote(Clc *c, const char *text);
/* Leaves the innermost barrier, and drops what is unread above it. */
void pp_pop_barrier(Clc *c);

/* condition.c: reads and evaluates the expression of #if, up to TOK_EOF. */
bool pp_condition(Clc *c, SourceLoc line_end);

/* print.c: appends the rest of the program. */
void pp_print(Clc *c, Buffer *out);

/* For __has_attribute and __has_builtin; from the parser. */
bool attribute_is_known(const Ident *name);
bool intrinsic_is_known(const Ident *name);
