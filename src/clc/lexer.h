/* Splits text into preprocessing tokens. */
#pragma once

#include "clc/source.h"

typedef struct Lexer {
    const char *at, *start, *end; /* a 0 and TEXT_PADDING more bytes follow the end */
    SourceLoc start_loc;
    uint8_t flags;     /* of the next token */
    bool in_directive; /* the end of the line gives TOK_NEWLINE, and is not passed */
} Lexer;

/* For text that is in no file, whose tokens the caller locates. Makes its own copy. */
Lexer lexer_for_text(Clc *c, const char *text, size_t length);
void lexer_next(Clc *c, Lexer *lexer, Token *token);
/* Stops at the end of the line, past any comments and line splices. */
void lexer_skip_line(Clc *c, Lexer *lexer);
/* Stops after the next # that starts a line; false at the end of the text. */
bool lexer_skip_to_directive(Clc *c, Lexer *lexer);

static inline SourceLoc lexer_loc(const Lexer *lexer, const char *at)
{
    return lexer->start_loc + (uint32_t)(at - lexer->start);
}

const char *punctuator_text(TokenKind kind);
/* Not ended by a 0. */
const char *token_spelling(const Token *token, size_t *length);
const char *token_text(Clc *c, const Token *token);

/* Gives a new identifier its meaning as a keyword, predefined macro, type or constant. */
void names_predeclare(Clc *c, Ident *ident);

static inline bool ident_is(const Ident *ident, const char *name)
{
    return ident->length == strlen(name) && !memcmp(ident->name, name, strlen(name));
}
