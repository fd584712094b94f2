/* The values of number, character and string tokens. Each function reports what is malformed. */
#pragma once

#include "clc/context.h"

typedef struct Literal {
    uint64_t bits; /* a float's encoding */
    TypeKind kind;
    bool has_unsigned_suffix;
} Literal;

Literal literal_number(Clc *c, const Token *token);
int32_t literal_character(Clc *c, const Token *token);
void literal_append_string(Clc *c, const Token *token, Buffer *out);
