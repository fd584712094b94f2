/* Parses expressions, by precedence climbing. */
#include "clc/literal.h"
#include "clc/parser.h"

static Expr *parse_cast(Parser *p);
static Expr *parse_operators(Parser *p, unsigned least_precedence);

/* arguments: "(" [assignment ("," assignment)*] ")" */
uint32_t parse_arguments(Parser *p)
{
    uint32_t first = p->exprs.len;
    enter_nesting(p);
    expect(p, TOK_LPAREN);
    if (p->token.kind != TOK_RPAREN) {
        do
            VEC_PUSH(p->c->arena, p->exprs, parse_assignment(p));
        while (accept(p, TOK_COMMA));
    }
    expect(p, TOK_RPAREN);
    leave_nesting(p);
    return first;
}

static Expr *parse_call(Parser *p, Ident *name, SourceLoc loc)
{
    if (p->token.kind != TOK_LPAREN)
        return expr_error(p->c, loc,
                          name->symbol ? "taking the address of function '%s' is not allowed"
                                       : "use of undeclared identifier '%s'",
                          name->name);
    Expr *e = name->symbol ? NULL : parse_intrinsic(p, name, loc);
    if (e)
        return e;
    uint32_t first = parse_arguments(p);
    e = expr_named_call(p->c, loc, name, p->exprs.data + first, p->exprs.len - first);
    p->exprs.len = first;
    return e;
}

static Expr *parse_name(Parser *p)
{
    Ident *name = p->token.ident;
    SourceLoc loc = p->token.loc;
    const Symbol *symbol = name->symbol;
    if (symbol && symbol->kind == SYMBOL_TYPEDEF) {
        syntax_error(p, "unexpected type name '%s': expected expression", name->name);
        return expr_invalid(p->c);
    }
    advance(p);
    if (!symbol || symbol->kind == SYMBOL_FUNCTION)
        return parse_call(p, name, loc);
    if (symbol->kind == SYMBOL_VARIABLE)
        return expr_variable(p->c, loc, symbol->variable);
    return expr_const(p->c, loc, symbol->type, symbol->bits);
}

static Expr *parse_string(Parser *p)
{
    SourceLoc loc = p->token.loc;
    Buffer text = {.arena = p->c->arena};
    if (accept(p, TOK_FUNCTION_NAME))
        buffer_puts(&text, p->function ? p->function->name->name : "");
    else
        for (; p->token.kind == TOK_STRING; advance(p))
            literal_append_string(p->c, &p->token, &text);
    return expr_string_literal(p->c, loc, buffer_text(&text), text.len);
}

static Expr *parse_primary(Parser *p)
{
    Clc *c = p->c;
    const Token *token = &p->token;
    Literal literal;
    switch (token->kind) {
    case TOK_IDENT: return parse_name(p);
    case TOK_STRING:
    case TOK_FUNCTION_NAME: return parse_string(p);
    case TOK_GENERIC_SELECTION: return parse_generic_selection(p);
    case TOK_NUMBER: literal = literal_number(c, token); break;
    case TOK_CHAR: literal = (Literal){(uint32_t)literal_character(c, token), TYPE_INT}; break;
    case TOK_TRUE:
    case TOK_FALSE: literal = (Literal){token->kind == TOK_TRUE, TYPE_BOOL}; break;
    default:
        syntax_error(p,
                     token->kind == TOK_CARET ? "blocks are not supported" : "expected expression");
        return expr_invalid(c);
    }
    advance(p);
    return expr_const(c, p->previous.loc, &c->basic_types[literal.kind], literal.bits);
}

static Expr *parse_member(Parser *p, Expr *e)
{
    bool is_arrow = p->token.kind == TOK_ARROW;
    SourceLoc loc = p->token.loc;
    advance(p);
    const Ident *name = expect_name(p);
    if (!name)
        return expr_invalid(p->c);
    if (is_arrow && (e->type->kind == TYPE_RECORD || e->type->kind == TYPE_VECTOR))
        return expr_error(p->c, loc,
                          "member reference type '%s' is not a pointer; did you mean to use '.'?",
                          type_name(p->c, e->type->plain));
    return expr_member(p->c, p->previous.loc, is_arrow ? expr_deref(p->c, loc, e) : e, name);
}

/* postfix: primary ("[" expression "]" | "." name | "->" name | "++" | "--")* */
static Expr *parse_postfix(Parser *p, Expr *e)
{
    for (;;) {
        SourceLoc loc = p->token.loc;
        TokenKind kind = p->token.kind;
        if (kind == TOK_LBRACKET) {
            enter_nesting(p);
            advance(p);
            e = expr_subscript(p->c, loc, e, parse_expression(p));
            expect(p, TOK_RBRACKET);
            leave_nesting(p);
        } else if (kind == TOK_DOT || kind == TOK_ARROW) {
            e = parse_member(p, e);
        } else if (kind == TOK_INCREMENT || kind == TOK_DECREMENT) {
            advance(p);
            e = expr_increment(p->c, loc, kind, e, true);
        } else if (kind == TOK_LPAREN) {
            if (e->kind != EXPR_ERROR)
                e = expr_error(p->c, loc, "called object type '%s' is not a function",
                               type_name(p->c, e->type->plain));
            p->exprs.len = parse_arguments(p);
        } else {
            return e;
        }
    }
}

static Expr *parse_compound_literal(Parser *p, Type *type, SourceLoc loc)
{
    Clc *c = p->c;
    Variable *variable = NEW(c->arena, Variable);
    bool is_static = !p->function || type->space == SPACE_CONSTANT;
    AddressSpace space = !is_static                                ? SPACE_PRIVATE
                         : type->space || !c->has_global_variables ? SPACE_CONSTANT
                                                                   : SPACE_GLOBAL;
    *variable = (Variable){.type = type_in_space(c, type, space),
                           .loc = loc,
                           .is_static = is_static,
                           .is_defined = true};
    parse_initializer(p, variable);
    Expr *e = expr_variable(c, loc, variable);
    if (e->kind == EXPR_ERROR)
        return e;
    const Initializer *init = variable->init;
    if (!type_is_aggregate(type) && init->is_constant && init->count &&
        (is_static || type->kind == TYPE_VECTOR))
        return init->items[0].value;
    e->kind = EXPR_LITERAL;
    for (uint32_t i = 0; i < init->count; i++)
        if (init->items[i].value)
            expr_deepen(c, e, init->items[i].value);
    return e;
}

/* After "(" vector-type ")": arguments */
static Expr *parse_vector_literal(Parser *p, Type *type, SourceLoc loc)
{
    uint32_t first = parse_arguments(p), count = p->exprs.len - first;
    p->exprs.len = first;
    if (count != 1)
        return expr_vector(p->c, loc, type, p->exprs.data + first, count);
    Expr *only = p->exprs.data[first];
    /* In (float4)(p)[0] the parentheses only group. */
    if (!kind_is_arithmetic(only->type->element))
        only = parse_postfix(p, only);
    return expr_cast(p->c, loc, only, type);
}

/* After "(": type-name ")" (initializer | vector-literal | cast) */
static Expr *parse_after_type(Parser *p, SourceLoc loc)
{
    Type *type = parse_type_name(p);
    expect(p, TOK_RPAREN);
    if (p->token.kind == TOK_LBRACE)
        return parse_postfix(p, parse_compound_literal(p, type, loc));
    if (type->kind == TYPE_VECTOR && p->token.kind == TOK_LPAREN &&
        !starts_declaration(parser_peek(p)) && parser_peek(p)->kind != TOK_LBRACE)
        return parse_postfix(p, parse_vector_literal(p, type, loc));
    return expr_cast(p->c, loc, parse_cast(p), type);
}

/* After a "(" that no type follows: (expression | block | function-name) ")" */
static Expr *parse_grouped(Parser *p)
{
    Token first = p->token;
    if (first.kind == TOK_IDENT &&
        (!first.ident->symbol || first.ident->symbol->kind == SYMBOL_FUNCTION) &&
        parser_peek(p)->kind == TOK_RPAREN) {
        advance(p);
        advance(p);
        return parse_postfix(p, parse_call(p, first.ident, first.loc));
    }
    Expr *e = first.kind == TOK_LBRACE ? parse_statement_expression(p) : parse_expression(p);
    e->is_parenthesised = true;
    expect(p, TOK_RPAREN);
    return parse_postfix(p, e);
}

/* ("sizeof" | "_Alignof" | "vec_step") (cast | "(" type-name ")") */
static Expr *parse_measure(Parser *p, Token keyword)
{
    Clc *c = p->c;
    Type *type;
    if (p->token.kind == TOK_LPAREN && starts_declaration(parser_peek(p))) {
        advance(p);
        type = parse_type_name(p);
        expect(p, TOK_RPAREN);
        if (p->token.kind == TOK_LBRACE)
            type = parse_postfix(p, parse_compound_literal(p, type, keyword.loc))->type;
    } else {
        type = parse_cast(p)->type;
    }
    if (type->kind == TYPE_ERROR)
        return expr_invalid(c);
    if (keyword.kind == TOK_VEC_STEP ? !type_is_scalar(type) && type->kind != TYPE_VECTOR
                                     : !type_is_complete(type))
        return expr_error(c, keyword.loc, "invalid application of '%s' to type '%s'",
                          keyword.ident->name, type_name(c, type->plain));
    if (keyword.kind == TOK_VEC_STEP)
        return expr_const(c, keyword.loc, type_basic(c, TYPE_INT),
                          type->lanes == 3 ? 4 : type->lanes);
    return expr_const(c, keyword.loc, type_size(c),
                      keyword.kind == TOK_SIZEOF ? type->size : type->align);
}

/* What follows a prefix operator or a "(". */
static Expr *parse_prefixed(Parser *p, Token prefix)
{
    Clc *c = p->c;
    switch (prefix.kind) {
    case TOK_LPAREN:
        return starts_declaration(&p->token) ? parse_after_type(p, prefix.loc) : parse_grouped(p);
    case TOK_STAR: return expr_deref(c, prefix.loc, parse_cast(p));
    case TOK_AMPERSAND: return expr_address(c, prefix.loc, parse_cast(p));
    case TOK_INCREMENT:
    case TOK_DECREMENT: return expr_increment(c, prefix.loc, prefix.kind, parse_cast(p), false);
    case TOK_EXTENSION: return parse_cast(p);
    case TOK_SIZEOF:
    case TOK_ALIGNOF:
    case TOK_VEC_STEP: return parse_measure(p, prefix);
    default: return expr_unary(c, prefix.loc, prefix.kind, parse_cast(p));
    }
}

static Expr *parse_cast(Parser *p)
{
    static const bool is_prefix[NUM_TOKEN_KINDS] = {
        [TOK_LPAREN] = 1,    [TOK_STAR] = 1,      [TOK_AMPERSAND] = 1, [TOK_INCREMENT] = 1,
        [TOK_DECREMENT] = 1, [TOK_EXTENSION] = 1, [TOK_SIZEOF] = 1,    [TOK_ALIGNOF] = 1,
        [TOK_VEC_STEP] = 1,  [TOK_PLUS] = 1,      [TOK_MINUS] = 1,     [TOK_TILDE] = 1,
        [TOK_BANG] = 1,
    };
    if (!is_prefix[p->token.kind])
        return parse_postfix(p, parse_primary(p));
    enter_nesting(p);
    advance(p);
    Expr *e = parse_prefixed(p, p->previous);
    leave_nesting(p);
    return e;
}

/* After "?": [expression] ":" conditional. A chain of these is read by a loop. */
static Expr *parse_choices(Parser *p, Expr *condition)
{
    Clc *c = p->c;
    uint32_t first = p->exprs.len;
    SourceLoc loc = p->previous.loc;
    Expr *e = condition;
    do {
        VEC_PUSH(c->arena, p->exprs, e);
        VEC_PUSH(c->arena, p->exprs, p->token.kind == TOK_COLON ? NULL : parse_expression(p));
        expect(p, TOK_COLON);
        e = parse_operators(p, PRECEDENCE_CONDITIONAL + 1);
    } while (accept(p, TOK_QUESTION));
    while (p->exprs.len > first) {
        Expr *if_true = VEC_POP(p->exprs), *tested = VEC_POP(p->exprs);
        e = expr_conditional(c, p->exprs.len == first ? loc : tested->loc, tested, if_true, e);
    }
    return e;
}

static Expr *parse_operators(Parser *p, unsigned least_precedence)
{
    Expr *e = parse_cast(p);
    for (unsigned precedence; (precedence = token_precedence(p->token.kind)) >= least_precedence;) {
        TokenKind op = p->token.kind;
        SourceLoc loc = p->token.loc;
        advance(p);
        if (precedence != PRECEDENCE_ASSIGNMENT && op != TOK_QUESTION) {
            e = expr_binary(p->c, loc, op, e, parse_operators(p, precedence + 1));
            continue;
        }
        enter_nesting(p);
        e = op == TOK_QUESTION ? parse_choices(p, e)
                               : expr_binary(p->c, loc, op, e, parse_assignment(p));
        leave_nesting(p);
    }
    return e;
}

Expr *parse_expression(Parser *p)
{
    return parse_operators(p, PRECEDENCE_COMMA);
}

Expr *parse_assignment(Parser *p)
{
    return parse_operators(p, PRECEDENCE_ASSIGNMENT);
}

bool parse_integer(Parser *p, int64_t *value)
{
    SourceLoc loc = p->token.loc;
    enter_nesting(p);
    Expr *e = expr_value(p->c, parse_operators(p, PRECEDENCE_CONDITIONAL));
    leave_nesting(p);
    if (expr_integer(e, value))
        return true;
    if (e->kind != EXPR_ERROR)
        clc_error(p->c, loc, "expression is not an integer constant expression");
    return false;
}
