/* Parses statements. */
#include <stdlib.h>

#include "clc/parser.h"

struct OpenSwitch {
    const StmtList *list;
    Type *type;
    SwitchCases *cases;
    SourceLoc default_loc;
};

static void parse_statement(Parser *p, StmtList *list);

static Stmt *append_stmt(Parser *p, StmtList *list, StmtKind kind, SourceLoc loc)
{
    bool has_body = kind >= STMT_IF && kind <= STMT_SWITCH;
    Stmt *stmt =
        has_body ? NEW(p->c->arena, Stmt) : arena_zalloc(p->c->arena, offsetof(Stmt, body));
    stmt->kind = (uint8_t)kind;
    stmt->loc = loc;
    *(list->last ? &list->last->next : &list->first) = stmt;
    return list->last = stmt;
}

static Expr *measured(Parser *p, Expr *e)
{
    p->deepest_expr = MAX(p->deepest_expr, e->depth);
    return e;
}

void append_declaration(Parser *p, StmtList *list, Variable *variable)
{
    append_stmt(p, list, STMT_DECLARE, variable->loc)->variable = variable;
    for (uint32_t i = 0; variable->init && i < variable->init->count; i++)
        if (variable->init->items[i].value)
            measured(p, variable->init->items[i].value);
}

/* block: "{" (declaration | statement)* "}" */
static void parse_block(Parser *p, StmtList *list)
{
    /* A pragma straight after the brace has been read by the time that the brace is passed. */
    bool contracts = p->c->contracts;
    open_brace(p);
    for (unsigned braces = p->open_braces; p->token.kind != TOK_RBRACE && p->token.kind != TOK_EOF;
         parser_recover(p, braces))
        parse_statement(p, list);
    p->c->contracts = contracts;
    close_brace(p);
}

static Stmt *parse_substatement(Parser *p, StmtList *list)
{
    bool is_block = p->token.kind == TOK_LBRACE;
    if (!is_block)
        enter_nesting(p);
    enter_scope(p);
    is_block ? parse_block(p, list) : parse_statement(p, list);
    leave_scope(p);
    if (!is_block)
        leave_nesting(p);
    return list->first;
}

static Expr *parse_condition(Parser *p)
{
    expect(p, TOK_LPAREN);
    Expr *e = measured(p, expr_test(p->c, parse_expression(p)));
    expect(p, TOK_RPAREN);
    return e;
}

/* A chain of `else if` is read by a loop, so that it may be of any length. */
static void parse_if(Parser *p, StmtList *list)
{
    Stmt *stmt = append_stmt(p, list, STMT_IF, p->token.loc);
    for (;;) {
        advance(p);
        stmt->expr = parse_condition(p);
        stmt->body = parse_substatement(p, &(StmtList){0});
        if (!accept(p, TOK_ELSE))
            return;
        if (p->token.kind != TOK_IF)
            break;
        stmt = stmt->otherwise = append_stmt(p, &(StmtList){0}, STMT_IF, p->token.loc);
    }
    stmt->otherwise = parse_substatement(p, &(StmtList){0});
}

static void parse_expression_statement(Parser *p, StmtList *list)
{
    SourceLoc loc = p->token.loc;
    Expr *e = measured(p, expr_value(p->c, parse_expression(p)));
    append_stmt(p, list, STMT_EXPR, loc)->expr = e;
    expect_semicolon(p, "expression");
}

static bool at_declaration(Parser *p)
{
    if (starts_declaration(&p->token))
        return true;
    if (p->token.kind != TOK_IDENT || p->token.ident->symbol)
        return false;
    return parser_peek(p)->kind == TOK_IDENT || parser_peek(p)->kind == TOK_STAR;
}

static void parse_loop(Parser *p, StmtList *list, uint16_t unroll)
{
    Token keyword = p->token;
    if (keyword.loc == p->unrolled_loc) {
        unroll = p->unroll;
        p->unrolled_loc = 0;
    }
    advance(p);
    enter_scope(p);
    if (keyword.kind == TOK_FOR) {
        expect(p, TOK_LPAREN);
        if (at_declaration(p))
            parse_declaration(p, list, NULL);
        else if (!accept(p, TOK_SEMICOLON))
            parse_expression_statement(p, list);
    }
    Stmt *loop = append_stmt(p, list, keyword.kind == TOK_DO ? STMT_DO : STMT_LOOP, keyword.loc);
    loop->unroll = unroll;
    if (keyword.kind == TOK_FOR) {
        if (p->token.kind != TOK_SEMICOLON)
            loop->expr = measured(p, expr_test(p->c, parse_expression(p)));
        expect(p, TOK_SEMICOLON);
        if (p->token.kind != TOK_RPAREN)
            loop->step = measured(p, expr_value(p->c, parse_expression(p)));
        expect(p, TOK_RPAREN);
    } else if (keyword.kind == TOK_WHILE) {
        loop->expr = parse_condition(p);
    }
    Stmt *outer = p->loop;
    p->loop = loop;
    loop->body = parse_substatement(p, &(StmtList){0});
    p->loop = outer;
    if (keyword.kind == TOK_DO) {
        if (!accept(p, TOK_WHILE))
            syntax_error(p, "expected 'while' in do/while loop");
        loop->expr = parse_condition(p);
        expect_semicolon(p, "do/while statement");
    }
    leave_scope(p);
}

/* Switches */

static int compare_ranges(const void *left, const void *right)
{
    const CaseRange *a = left, *b = right;
    return a->low != b->low ? (a->low < b->low ? -1 : 1) : a->index < b->index ? -1 : 1;
}

static void parse_switch(Parser *p, StmtList *list)
{
    Clc *c = p->c;
    Stmt *stmt = append_stmt(p, list, STMT_SWITCH, p->token.loc);
    advance(p);
    stmt->expr = expr_promote(c, parse_condition(p));
    if (!kind_is_integer(stmt->expr->type->kind) && stmt->expr->kind != EXPR_ERROR)
        stmt->expr =
            expr_error(c, stmt->loc, "statement requires expression of integer type ('%s' invalid)",
                       type_name(c, stmt->expr->type->plain));
    SwitchCases *cases = stmt->cases = NEW(c->arena, SwitchCases);
    StmtList body = {0};
    OpenSwitch open = {&body, stmt->expr->type, cases}, *outer = p->open_switch;
    uint32_t first = p->cases.len;
    p->open_switch = &open;
    stmt->body = parse_substatement(p, &body);
    p->open_switch = outer;

    cases->num_ranges = p->cases.len - first;
    cases->ranges =
        arena_copy(c->arena, p->cases.data + first, cases->num_ranges * sizeof(CaseRange));
    p->cases.len = first;
    if (!open.default_loc)
        cases->default_index = cases->num_labels;
    qsort(cases->ranges, cases->num_ranges, sizeof(CaseRange), compare_ranges);
    for (uint32_t i = 1; i < cases->num_ranges; i++) {
        if (cases->ranges[i].low <= cases->ranges[i - 1].high) {
            clc_error(c, cases->ranges[i].loc, "duplicate case value");
            clc_note(c, cases->ranges[i - 1].loc, "previous case defined here");
        }
    }
}

/* "case" constant ["..." constant] ":" | "default" ":" */
static void parse_case(Parser *p, StmtList *list)
{
    Clc *c = p->c;
    Token keyword = p->token;
    advance(p);
    SourceLoc loc = p->token.loc;
    int64_t low = 0;
    bool has_range = keyword.kind == TOK_CASE && parse_integer(p, &low);
    int64_t high = low;
    if (keyword.kind == TOK_CASE && accept(p, TOK_ELLIPSIS))
        has_range &= parse_integer(p, &high);
    expect(p, TOK_COLON);
    OpenSwitch *open = p->open_switch;
    if (!open) {
        clc_error(c, keyword.loc, "'%s' statement not in switch statement", keyword.ident->name);
        return;
    }
    uint32_t index = append_stmt(p, list, STMT_CASE, keyword.loc)->index =
        open->cases->num_labels++;
    p->function->has_goto |= list != open->list;
    if (keyword.kind == TOK_DEFAULT) {
        if (open->default_loc)
            clc_error(c, keyword.loc, "multiple default labels in one switch");
        open->default_loc = keyword.loc;
        open->cases->default_index = index;
    }
    CaseRange range = {case_key(open->type, (uint64_t)low), case_key(open->type, (uint64_t)high),
                       index, loc};
    if (has_range && range.low <= range.high)
        VEC_PUSH(c->arena, p->cases, range);
}

/* Jumps */

static uint32_t label_index(Parser *p, Ident *name, SourceLoc loc)
{
    if (!name->label) {
        VEC_PUSH(p->c->arena, p->labels, (Label){name, loc});
        name->label = p->labels.len;
    }
    return name->label - 1;
}

static void parse_label(Parser *p, StmtList *list)
{
    Token name = p->token;
    advance(p);
    advance(p);
    uint32_t index = label_index(p, name.ident, name.loc);
    Label *label = &p->labels.data[index];
    if (label->is_defined)
        report_redefinition(p, name.loc, name.ident, label->loc);
    *label = (Label){name.ident, name.loc, true};
    append_stmt(p, list, STMT_LABEL, name.loc)->index = index;
}

static void parse_return(Parser *p, Stmt *stmt)
{
    Clc *c = p->c;
    const char *name = p->function->name->name;
    Type *result = p->function->type->base;
    if (p->token.kind == TOK_SEMICOLON) {
        if (result->kind != TYPE_VOID && result->kind != TYPE_ERROR)
            clc_error(c, stmt->loc, "non-void function '%s' should return a value", name);
        return;
    }
    Expr *e = parse_expression(p);
    if (result->kind == TYPE_VOID && e->type->kind != TYPE_VOID && e->kind != EXPR_ERROR)
        e = expr_error(c, stmt->loc, "void function '%s' should not return a value", name);
    stmt->expr = measured(p, expr_convert_implicitly(c, e, result, FOR_RESULT));
}

static void parse_jump(Parser *p, StmtList *list)
{
    Token keyword = p->token;
    advance(p);
    if (keyword.kind == TOK_RETURN) {
        parse_return(p, append_stmt(p, list, STMT_RETURN, keyword.loc));
    } else if (keyword.kind == TOK_GOTO) {
        Ident *name = expect_name(p);
        p->function->has_goto = true;
        if (name)
            append_stmt(p, list, STMT_GOTO, keyword.loc)->index =
                label_index(p, name, p->previous.loc);
    } else if (keyword.kind == TOK_BREAK) {
        if (!p->loop && !p->open_switch)
            clc_error(p->c, keyword.loc, "'break' statement not in loop or switch statement");
        append_stmt(p, list, STMT_BREAK, keyword.loc);
    } else if (p->loop) {
        p->loop->has_continue = true;
        append_stmt(p, list, STMT_CONTINUE, keyword.loc);
    } else {
        clc_error(p->c, keyword.loc, "'continue' statement not in loop statement");
    }
    expect_semicolon(p, "jump statement");
}

static bool at_loop(const Parser *p)
{
    return p->token.kind == TOK_FOR || p->token.kind == TOK_WHILE || p->token.kind == TOK_DO;
}

static void parse_attributed(Parser *p, StmtList *list)
{
    Attributes attributes = {0};
    parse_attributes(p, &attributes);
    if (at_loop(p))
        parse_loop(p, list, attributes.unroll);
    else if (at_declaration(p))
        parse_declaration(p, list, &attributes);
    else
        parse_statement(p, list);
}

static void parse_labels(Parser *p, StmtList *list)
{
    for (;;) {
        if (p->token.kind == TOK_CASE || p->token.kind == TOK_DEFAULT)
            parse_case(p, list);
        else if (p->token.kind == TOK_IDENT && parser_peek(p)->kind == TOK_COLON)
            parse_label(p, list);
        else
            return;
    }
}

/* Declarations are taken wherever a statement is. */
static void parse_statement(Parser *p, StmtList *list)
{
    const Stmt *before = list->last;
    parse_labels(p, list);
    while (accept(p, TOK_EXTENSION))
        continue;
    switch (p->token.kind) {
    case TOK_LBRACE: parse_substatement(p, list); break;
    case TOK_SEMICOLON: advance(p); break;
    case TOK_IF: parse_if(p, list); break;
    case TOK_FOR:
    case TOK_WHILE:
    case TOK_DO: parse_loop(p, list, 0); break;
    case TOK_SWITCH: parse_switch(p, list); break;
    case TOK_RETURN:
    case TOK_GOTO:
    case TOK_BREAK:
    case TOK_CONTINUE: parse_jump(p, list); break;
    case TOK_STATIC_ASSERT: parse_static_assert(p); break;
    case TOK_ASM: syntax_error(p, "inline assembly is not supported"); break;
    case TOK_ATTRIBUTE:
        enter_nesting(p);
        parse_attributed(p, list);
        leave_nesting(p);
        break;
    default:
        if (at_declaration(p))
            parse_declaration(p, list, NULL);
        else if (p->token.kind != TOK_RBRACE || list->last == before)
            parse_expression_statement(p, list);
    }
}

void parse_function_body(Parser *p, Function *function)
{
    StmtList list = {0};
    p->function = function;
    parse_block(p, &list);
    function->body = list.first;
    function->num_labels = p->labels.len;
    VEC_EACH (label, p->labels) {
        if (!label->is_defined)
            clc_error(p->c, label->loc, "use of undeclared label '%s'", label->name->name);
        label->name->label = 0;
    }
    p->labels.len = 0;
    p->function = NULL;
}

/* Its value is that of its last statement, if that is an expression. */
Expr *parse_statement_expression(Parser *p)
{
    Clc *c = p->c;
    SourceLoc loc = p->token.loc;
    if (!p->function) {
        syntax_error(p, "statement expression not allowed at file scope");
        return expr_invalid(c);
    }
    unsigned outer_depth = p->deepest_expr;
    p->deepest_expr = 0;
    StmtList list = {0};
    parse_substatement(p, &list);
    Expr *e = expr_new(c, EXPR_BYTES(result), EXPR_STATEMENTS, loc, type_basic(c, TYPE_VOID));
    expr_deepen(c, e, &(Expr){.depth = p->deepest_expr & 0x7ff});
    p->deepest_expr = outer_depth;
    e->body = list.first;
    e->result = NULL;
    if (!list.last || list.last->kind != STMT_EXPR)
        return e;
    Stmt **link = &e->body;
    while (*link != list.last)
        link = &(*link)->next;
    *link = NULL;
    e->result = list.last->expr;
    e->type = e->result->type->plain;
    return e->result->kind == EXPR_ERROR ? e->result : e;
}
