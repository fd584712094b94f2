/* The recursive-descent parser, which checks as it goes.
 *
 * After a syntax error it is *lost*: it sees only TOK_EOF and reports nothing, so every rule
 * returns without a test of its own, until a list of statements or declarations recovers. */
#pragma once

#include "clc/preprocessor.h"
#include "clc/sema.h"

typedef struct Attributes {
    FunctionAttributes function;
    uint32_t align;
    uint32_t vector_lanes, vector_bytes;
    uint16_t unroll;
    bool is_packed;
} Attributes;

typedef struct Specifiers {
    Type *type;
    const Symbol *typedef_name;
    Attributes attributes;
    SourceLoc loc;
    TokenKind storage; /* TOK_EOF if none is given */
    bool is_inline, is_kernel;
    bool is_inferred; /* __auto_type */
} Specifiers;

typedef struct Declarator {
    Ident *name; /* NULL if it is abstract */
    Type *type;
    SourceLoc loc;
    Attributes attributes; /* with those of the specifiers */
} Declarator;

/* One step from a declaration's base type towards the declared one. */
typedef struct Derivation {
    TypeKind kind;
    uint8_t qualifiers, space;
    bool is_variadic;
    SourceLoc loc;
    uint32_t length;
    Variable **params;
} Derivation;

typedef struct Label {
    Ident *name;
    SourceLoc loc; /* of its definition, or else of its first use */
    bool is_defined;
} Label;

typedef struct StmtList {
    Stmt *first, *last;
} StmtList;

/* A part of the object that is being initialised, and a position among the parts of one. */
typedef struct Part {
    Type *type;
    uint32_t offset;
} Part;

typedef struct Cursor {
    Part whole;
    uint32_t index;
} Cursor;

typedef struct OpenSwitch OpenSwitch;

typedef struct Parser {
    Clc *c;
    Token token, previous, ahead;
    Token hidden; /* the current token, while the parser is lost */
    bool has_ahead;
    unsigned nesting, open_braces;

    Symbol *symbols, *free_symbols; /* the first lists those in scope, innermost first */
    uint16_t scope;                 /* 0 at program scope */

    Function *function; /* the one being defined */
    VEC(Label) labels;
    Stmt *loop;
    OpenSwitch *open_switch;
    unsigned deepest_expr; /* in the innermost statement expression */

    SourceLoc unrolled_loc; /* of the token after `#pragma unroll` */
    uint16_t unroll;
    uint32_t packing; /* from `#pragma pack`; 0 if none */
    VEC(uint32_t) saved_packings;

    /* Stacks for lists that are still being read. */
    VEC(Expr *) exprs;
    VEC(Derivation) derivations;
    VEC(Variable *) params;
    VEC(Member) members;
    VEC(InitItem) items;
    VEC(Cursor) cursors;
    VEC(CaseRange) cases;
} Parser;

/* parser.c: tokens, recovery, pragmas and scopes. */
void parser_pass_pragmas(Parser *p, Token *token);

static inline void parser_fetch(Parser *p, Token *token)
{
    pp_next(p->c, token);
    if (token->kind == TOK_IDENT)
        token->kind = token->ident->keyword;
    else if (UNLIKELY(token->kind == TOK_PRAGMA))
        parser_pass_pragmas(p, token);
}

static inline void advance(Parser *p)
{
    if (UNLIKELY(p->token.kind == TOK_EOF))
        return;
    p->previous = p->token;
    if (p->has_ahead) {
        p->token = p->ahead;
        p->has_ahead = false;
    } else {
        parser_fetch(p, &p->token);
    }
}

static inline bool accept(Parser *p, TokenKind kind)
{
    if (p->token.kind != kind)
        return false;
    advance(p);
    return true;
}

const Token *parser_peek(Parser *p);
/* Reports at the current token, and gets lost. */
void syntax_error(Parser *p, const char *format, ...) PRINTF_LIKE(2);
void parser_missing(Parser *p, TokenKind kind);

static inline void expect(Parser *p, TokenKind kind)
{
    if (UNLIKELY(!accept(p, kind)))
        parser_missing(p, kind);
}

/* `after` completes "expected ';' after". */
void expect_semicolon(Parser *p, const char *after);
/* NULL after an error. */
Ident *expect_name(Parser *p);
void open_brace(Parser *p);
void close_brace(Parser *p);
/* If lost, skips to the next statement or declaration among this many open braces. */
void parser_recover(Parser *p, unsigned open_braces);

static inline void enter_nesting(Parser *p)
{
    if (UNLIKELY(++p->nesting > MAX_NESTING))
        clc_fatal(p->c, p->token.loc, "the program is nested more than %d deep", MAX_NESTING);
}

static inline void leave_nesting(Parser *p)
{
    p->nesting--;
}

void enter_scope(Parser *p);
void leave_scope(Parser *p);
Symbol *declare_symbol(Parser *p, SymbolKind kind, Ident *name, SourceLoc loc);
void report_redefinition(Parser *p, SourceLoc loc, const Ident *name, SourceLoc previous);

static inline bool starts_declaration(const Token *token)
{
    return token->kind >= TOK_ATTRIBUTE || (token->kind == TOK_IDENT && token->ident->symbol &&
                                            token->ident->symbol->kind == SYMBOL_TYPEDEF);
}

/* parse_expr.c */
Expr *parse_expression(Parser *p);
Expr *parse_assignment(Parser *p);
/* Gives false after an error. */
bool parse_integer(Parser *p, int64_t *value);
/* Pushes the arguments on p->exprs, and returns where they start. */
uint32_t parse_arguments(Parser *p);

/* parse_intrinsic.c: as_TYPE and the __builtin_ forms, from after the name; NULL for other names.
 */
Expr *parse_intrinsic(Parser *p, Ident *name, SourceLoc loc);
Expr *parse_generic_selection(Parser *p);

/* parse_attribute.c */
void parse_attributes(Parser *p, Attributes *attributes);
void parse_alignas(Parser *p, Attributes *attributes);
uint16_t parse_unroll_count(Parser *p);
void merge_function_attributes(FunctionAttributes *into, const FunctionAttributes *from);

/* parse_type.c and parse_record.c */
void parse_specifiers(Parser *p, Specifiers *specifiers);
void parse_declarator(Parser *p, const Specifiers *specifiers, Declarator *declarator);
Type *parse_type_name(Parser *p);
Type *parse_record(Parser *p);
Type *parse_enum(Parser *p);

/* parse_init.c: sets the variable's initialiser, and the length of an array that has none. */
void parse_initializer(Parser *p, Variable *variable);
void set_initializer(Parser *p, Variable *variable, Expr *value);

/* parse_decl.c: `list` is NULL at program scope. */
void parse_declaration(Parser *p, StmtList *list, const Attributes *leading);
void parse_static_assert(Parser *p);
void parse_program(Clc *c);

/* parse_stmt.c */
void append_declaration(Parser *p, StmtList *list, Variable *variable);
void parse_function_body(Parser *p, Function *function);
Expr *parse_statement_expression(Parser *p);
