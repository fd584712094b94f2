/* What the parser's rules share: tokens, recovery from errors, pragmas and scopes. */
#include "clc/parser.h"

const Token *parser_peek(Parser *p)
{
    if (p->token.kind == TOK_EOF)
        return &p->token;
    if (!p->has_ahead) {
        parser_fetch(p, &p->ahead);
        p->has_ahead = true;
    }
    return &p->ahead;
}

static void get_lost(Parser *p)
{
    if (p->c->is_muted)
        return;
    p->c->is_muted = true;
    p->hidden = p->token;
    p->token.kind = TOK_EOF;
}

void syntax_error(Parser *p, const char *format, ...)
{
    const Token *token = &p->token;
    va_list args;
    va_start(args, format);
    if (token->kind != TOK_OTHER)
        clc_verror(p->c, token->loc, format, args);
    else if (token->text[0] == '"' || token->text[0] == '\'')
        clc_error(p->c, token->loc, "missing terminating %c character", token->text[0]);
    else
        clc_error(p->c, token->loc, "unexpected character in program");
    va_end(args);
    get_lost(p);
}

void parser_missing(Parser *p, TokenKind kind)
{
    syntax_error(p, "expected '%s'", punctuator_text(kind));
}

void expect_semicolon(Parser *p, const char *after)
{
    if (accept(p, TOK_SEMICOLON) || p->c->is_muted)
        return;
    if (p->token.kind == TOK_OTHER) {
        parser_missing(p, TOK_SEMICOLON);
        return;
    }
    size_t length;
    token_spelling(&p->previous, &length);
    SourceLoc loc = p->previous.loc;
    clc_error(p->c, loc & LOC_IN_MACRO ? loc : loc + (uint32_t)length, "expected ';' after %s",
              after);
    if (!(p->token.flags & TOKEN_STARTS_LINE) && p->token.kind != TOK_RBRACE)
        get_lost(p);
}

Ident *expect_name(Parser *p)
{
    if (accept(p, TOK_IDENT))
        return p->previous.ident;
    syntax_error(p, "expected identifier");
    return NULL;
}

void open_brace(Parser *p)
{
    enter_nesting(p);
    p->open_braces += p->token.kind == TOK_LBRACE;
    expect(p, TOK_LBRACE);
}

void close_brace(Parser *p)
{
    leave_nesting(p);
    p->open_braces -= p->token.kind == TOK_RBRACE && p->open_braces;
    expect(p, TOK_RBRACE);
}

void parser_recover(Parser *p, unsigned open_braces)
{
    if (LIKELY(!p->c->is_muted) || p->hidden.kind == TOK_EOF)
        return;
    p->c->is_muted = false;
    p->token = p->hidden;
    unsigned depth = p->open_braces - open_braces;
    p->open_braces = open_braces;
    for (; p->token.kind != TOK_EOF; advance(p)) {
        TokenKind kind = p->token.kind;
        if (kind == TOK_RBRACE && !depth && open_braces)
            return;
        depth += kind == TOK_LBRACE;
        depth -= kind == TOK_RBRACE && depth;
        if (!depth && (kind == TOK_SEMICOLON || kind == TOK_RBRACE)) {
            advance(p);
            if (p->token.kind != TOK_ELSE)
                return;
        }
    }
    get_lost(p);
}

/* Pragmas */

static bool accept_word(Parser *p, const char *word)
{
    bool is_word = p->token.kind == TOK_IDENT || p->token.kind > TOK_ASSIGN;
    return is_word && ident_is(p->token.ident, word) && accept(p, p->token.kind);
}

/* #pragma clang loop unroll(...) unroll_count(N) */
static uint16_t parse_loop_hints(Parser *p)
{
    for (; p->token.kind != TOK_NEWLINE && p->token.kind != TOK_EOF; advance(p)) {
        if (accept_word(p, "unroll_count"))
            return parse_unroll_count(p);
        if (accept_word(p, "unroll") && accept(p, TOK_LPAREN))
            return accept_word(p, "disable") ? IR_UNROLL_NEVER : IR_UNROLL_FULLY;
    }
    return 0;
}

/* #pragma pack([push | pop] [,] [N]) */
static void parse_packing(Parser *p)
{
    if (!accept(p, TOK_LPAREN))
        return;
    if (accept_word(p, "push"))
        VEC_PUSH(p->c->arena, p->saved_packings, p->packing);
    else if (accept_word(p, "pop"))
        p->packing = p->saved_packings.len ? VEC_POP(p->saved_packings) : 0;
    else if (p->token.kind == TOK_RPAREN)
        p->packing = 0;
    accept(p, TOK_COMMA);
    int64_t bytes;
    if (p->token.kind == TOK_NUMBER && parse_integer(p, &bytes) && is_pow2((uint64_t)bytes))
        p->packing = (uint32_t)bytes;
}

static void parse_extension(Parser *p)
{
    Token name = p->token;
    if (accept(p, TOK_IDENT) && accept(p, TOK_COLON) && accept_word(p, "enable") &&
        !ident_is(name.ident, "all") && !clc_target_has(p->c, name.ident->name))
        clc_warning(p->c, name.loc, "unsupported OpenCL extension '%s' - ignoring",
                    name.ident->name);
}

/* Returns what the pragma asks of the next loop. Unknown ones are ignored. */
static uint16_t parse_pragma(Parser *p)
{
    if (accept_word(p, "unroll"))
        return p->token.kind == TOK_NEWLINE ? IR_UNROLL_FULLY : parse_unroll_count(p);
    if (accept_word(p, "nounroll"))
        return IR_UNROLL_NEVER;
    if (accept_word(p, "clang"))
        return accept_word(p, "loop") ? parse_loop_hints(p) : 0;
    if (accept_word(p, "pack")) {
        parse_packing(p);
    } else if (accept_word(p, "OPENCL") || accept_word(p, "STDC")) {
        if (accept_word(p, "FP_CONTRACT"))
            p->c->contracts = !accept_word(p, "OFF");
        else if (accept_word(p, "EXTENSION"))
            parse_extension(p);
    }
    return 0;
}

/* A pragma may stand between any two tokens, so it is parsed as they are fetched. */
void parser_pass_pragmas(Parser *p, Token *token)
{
    Token current = p->token, previous = p->previous, next = *token;
    uint16_t unroll = 0;
    enter_nesting(p);
    while (next.kind == TOK_PRAGMA) {
        p->token = next;
        advance(p);
        uint16_t asked = parse_pragma(p);
        unroll = asked ? asked : unroll;
        if (p->c->is_muted)
            p->token = p->hidden;
        p->c->is_muted = false;
        while (p->token.kind != TOK_NEWLINE && p->token.kind != TOK_EOF)
            advance(p);
        pp_next(p->c, &next);
    }
    leave_nesting(p);
    if (next.kind == TOK_IDENT)
        next.kind = next.ident->keyword;
    if (unroll) {
        p->unroll = unroll;
        p->unrolled_loc = next.loc;
    }
    p->token = current;
    p->previous = previous;
    *token = next;
}

/* Scopes */

static Symbol **binding_of(Ident *name, SymbolKind kind)
{
    return kind == SYMBOL_TAG ? &name->tag : &name->symbol;
}

void enter_scope(Parser *p)
{
    p->scope++;
}

void leave_scope(Parser *p)
{
    for (Symbol *symbol; (symbol = p->symbols) && symbol->scope == p->scope;) {
        *binding_of(symbol->name, symbol->kind) = symbol->shadowed;
        p->symbols = symbol->next_in_scope;
        symbol->next_in_scope = p->free_symbols;
        p->free_symbols = symbol;
    }
    p->scope--;
}

Symbol *declare_symbol(Parser *p, SymbolKind kind, Ident *name, SourceLoc loc)
{
    Symbol *symbol = p->free_symbols, **binding = binding_of(name, kind);
    if (symbol)
        p->free_symbols = symbol->next_in_scope;
    else
        symbol = NEW_UNINIT(p->c->arena, Symbol, 1);
    *symbol =
        (Symbol){name, *binding, p->symbols, .loc = loc, .scope = p->scope, .kind = (uint8_t)kind};
    return *binding = p->symbols = symbol;
}

void report_redefinition(Parser *p, SourceLoc loc, const Ident *name, SourceLoc previous)
{
    clc_error(p->c, loc, "redefinition of '%s'", name->name);
    clc_note(p->c, previous, "previous definition is here");
}
