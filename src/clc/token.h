/* Tokens, identifiers and source locations. */
#pragma once

#include "base/bits.h"

typedef struct Clc Clc;
typedef struct Macro Macro;
typedef struct Symbol Symbol;

/* One byte of one inclusion of a file, or with LOC_IN_MACRO one token of one expansion of a macro.
 * 0 is "nowhere". */
typedef uint32_t SourceLoc;
#define LOC_IN_MACRO UINT32_C(0x80000000)

typedef enum TokenKind {
    TOK_EOF,
    TOK_NEWLINE, /* at the end of a directive */
    TOK_IDENT,
    TOK_NUMBER,
    TOK_CHAR,
    TOK_STRING,
    TOK_OTHER,       /* a byte that starts no token, or a quote that is never closed */
    TOK_PRAGMA,      /* then the pragma's tokens, and TOK_NEWLINE */
    TOK_PARAMETER,   /* in a macro's body; `length` is its index */
    TOK_PLACEMARKER, /* an empty operand of ## */
#define PUNCTUATOR(name, text) TOK_##name,
#define KEYWORD(name) TOK_##name,
#include "clc/tokens.def"
    NUM_TOKEN_KINDS
} TokenKind;

/* A name, interned, with everything that it means at this point of the program. */
typedef struct Ident {
    Macro *macro;
    Symbol *symbol, *tag;
    uint32_t hash;
    uint16_t length;
    uint8_t keyword; /* the TokenKind that the parser sees */
    uint8_t builtin_macro;
    uint32_t label;     /* 1 + its index among the current function's labels */
    uint16_t parameter; /* 1 + its index among the parameters of the macro being defined */
    char name[];        /* ends with 0 */
} Ident;

enum {
    TOKEN_AFTER_SPACE = 1,
    TOKEN_STARTS_LINE = 2,
    TOKEN_NEVER_EXPANDS = 4, /* a macro's name, met inside its own expansion */
};

typedef struct Token {
    uint8_t kind; /* TokenKind */
    uint8_t flags;
    uint16_t length; /* of `text` */
    SourceLoc loc;
    union {
        Ident *ident;     /* identifiers and keywords */
        const char *text; /* all others */
    };
} Token;

enum {
    PRECEDENCE_COMMA = 1,
    PRECEDENCE_ASSIGNMENT,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_UNARY = 14,
};

/* How tightly a binary operator binds; 0 for any other token. */
static inline unsigned token_precedence(TokenKind kind)
{
    __extension__ static const uint8_t precedences[NUM_TOKEN_KINDS] = {
        [TOK_COMMA] = PRECEDENCE_COMMA,
        [TOK_PLUS_ASSIGN... TOK_ASSIGN] = PRECEDENCE_ASSIGNMENT,
        [TOK_QUESTION] = PRECEDENCE_CONDITIONAL,
        [TOK_LOGICAL_OR] = 4,
        [TOK_LOGICAL_AND] = 5,
        [TOK_BAR] = 6,
        [TOK_CARET] = 7,
        [TOK_AMPERSAND] = 8,
        [TOK_EQ... TOK_NE] = 9,
        [TOK_LT... TOK_GE] = 10,
        [TOK_SHL... TOK_SHR] = 11,
        [TOK_PLUS... TOK_MINUS] = 12,
        [TOK_STAR... TOK_PERCENT] = 13,
    };
    return precedences[kind];
}
