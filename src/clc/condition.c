/* Evaluates the expression of #if and #elif in 64 bits. */
#include "clc/literal.h"
#include "clc/preprocessor.h"

typedef struct Number {
    uint64_t bits;
    bool is_unsigned;
} Number;

typedef struct Condition {
    Clc *c;
    Token token;
    SourceLoc line_end;
    unsigned depth;
    bool has_failed;
} Condition;

static void advance(Condition *state)
{
    pp_next(state->c, &state->token);
}

static Number fail(Condition *state, const char *message)
{
    if (!state->has_failed)
        clc_error(state->c, state->token.loc ? state->token.loc : state->line_end, "%s", message);
    state->has_failed = true;
    return (Number){0};
}

static Number read_defined(Condition *state)
{
    Token *token = &state->token;
    pp_next_unexpanded(state->c, token);
    bool has_paren = token->kind == TOK_LPAREN;
    if (has_paren)
        pp_next_unexpanded(state->c, token);
    if (token->kind != TOK_IDENT)
        return fail(state, "macro name must be an identifier");
    Number result = {token->ident->macro != NULL};
    if (has_paren && (pp_next_unexpanded(state->c, token), token->kind != TOK_RPAREN))
        return fail(state, "missing ')' after 'defined'");
    return result;
}

static Number read_operators(Condition *state, unsigned least_precedence, bool is_live);

static Number read_operand(Condition *state, bool is_live)
{
    Token token = state->token;
    Number value = {0};
    Literal literal;
    switch (token.kind) {
    case TOK_PLUS:
    case TOK_MINUS:
    case TOK_TILDE:
    case TOK_BANG:
        advance(state);
        value = read_operators(state, PRECEDENCE_UNARY, is_live);
        if (token.kind == TOK_BANG)
            return (Number){!value.bits};
        value.bits = token.kind == TOK_MINUS   ? -value.bits
                     : token.kind == TOK_TILDE ? ~value.bits
                                               : value.bits;
        return value;
    case TOK_LPAREN:
        advance(state);
        value = read_operators(state, PRECEDENCE_COMMA, is_live);
        if (state->token.kind != TOK_RPAREN)
            return fail(state, "expected ')' in preprocessor expression");
        break;
    case TOK_NUMBER:
        literal = literal_number(state->c, &token);
        if (kind_is_float(literal.kind))
            return fail(state, "floating point literal in preprocessor expression");
        value = (Number){literal.bits, literal.has_unsigned_suffix || literal.bits > INT64_MAX};
        break;
    case TOK_CHAR: value.bits = (uint64_t)literal_character(state->c, &token); break;
    case TOK_IDENT:
        value = token.ident == state->c->pp->defined ? read_defined(state)
                                                     : (Number){token.ident->keyword == TOK_TRUE};
        break;
    case TOK_EOF: return fail(state, "expected value in expression");
    default: return fail(state, "invalid token at start of a preprocessor expression");
    }
    advance(state);
    return value;
}

static Number apply(TokenKind op, Number left, Number right)
{
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    uint64_t x = left.bits, y = right.bits;
    int order = x == y ? 0 : (is_unsigned ? x < y : (int64_t)x < (int64_t)y) ? -1 : 1;
    uint64_t quotient = 0;
    switch (op) {
    case TOK_STAR: return (Number){x * y, is_unsigned};
    case TOK_SLASH:
    case TOK_PERCENT:
        if (y)
            quotient = is_unsigned       ? x / y
                       : y == UINT64_MAX ? -x
                                         : (uint64_t)((int64_t)x / (int64_t)y);
        return (Number){op == TOK_SLASH ? quotient : x - quotient * y, is_unsigned};
    case TOK_PLUS: return (Number){x + y, is_unsigned};
    case TOK_MINUS: return (Number){x - y, is_unsigned};
    case TOK_SHL: return (Number){y < 64 ? x << y : 0, left.is_unsigned};
    case TOK_SHR:
        y = MIN(y, 63);
        return (Number){left.is_unsigned ? x >> y : (uint64_t)((int64_t)x >> y), left.is_unsigned};
    case TOK_AMPERSAND: return (Number){x & y, is_unsigned};
    case TOK_BAR: return (Number){x | y, is_unsigned};
    case TOK_CARET: return (Number){x ^ y, is_unsigned};
    case TOK_LT: return (Number){order < 0};
    case TOK_LE: return (Number){order <= 0};
    case TOK_GT: return (Number){order > 0};
    case TOK_GE: return (Number){order >= 0};
    case TOK_EQ: return (Number){order == 0};
    case TOK_NE: return (Number){order != 0};
    case TOK_LOGICAL_AND: return (Number){x && y};
    case TOK_LOGICAL_OR: return (Number){x || y};
    default: return right;
    }
}

static Number read_choices(Condition *state, bool holds, bool is_live)
{
    Number if_true = read_operators(state, PRECEDENCE_COMMA, is_live && holds);
    if (state->token.kind != TOK_COLON)
        return fail(state, "expected ':' in preprocessor expression");
    advance(state);
    Number if_false = read_operators(state, PRECEDENCE_CONDITIONAL, is_live && !holds);
    return (Number){holds ? if_true.bits : if_false.bits,
                    if_true.is_unsigned || if_false.is_unsigned};
}

/* Division by zero is an error only where it `is_live`. */
static Number read_operators(Condition *state, unsigned least_precedence, bool is_live)
{
    if (++state->depth > MAX_NESTING)
        clc_fatal(state->c, state->line_end, "preprocessor expression is nested more than %d deep",
                  MAX_NESTING);
    Number left = read_operand(state, is_live);
    while (!state->has_failed) {
        TokenKind op = state->token.kind;
        unsigned precedence = token_precedence(op);
        if (precedence < least_precedence || precedence == PRECEDENCE_ASSIGNMENT)
            break;
        advance(state);
        if (op == TOK_QUESTION) {
            left = read_choices(state, left.bits, is_live);
            continue;
        }
        bool is_decided = op == (left.bits ? TOK_LOGICAL_OR : TOK_LOGICAL_AND);
        Number right = read_operators(state, precedence + 1, is_live && !is_decided);
        if ((op == TOK_SLASH || op == TOK_PERCENT) && !right.bits && is_live)
            return fail(state, "division by zero in preprocessor expression");
        left = apply(op, left, right);
    }
    state->depth--;
    return left;
}

bool pp_condition(Clc *c, SourceLoc line_end)
{
    Condition state = {c, .line_end = line_end};
    advance(&state);
    Number value = read_operators(&state, PRECEDENCE_COMMA, true);
    if (state.token.kind != TOK_EOF)
        fail(&state, "token is not a valid binary operator in a preprocessor subexpression");
    return value.bits && !state.has_failed;
}
