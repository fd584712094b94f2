/* Reads files and obeys their directives. */
#include "clc/preprocessor.h"

#include <stdlib.h>

#include "clc/literal.h"

static void enter_file(Clc *c, SourceFile *file, SourceLoc directive, uint32_t next_dir)
{
    Preprocessor *pp = c->pp;
    if (pp->outer_files.len >= MAX_INCLUDE_DEPTH)
        clc_fatal(c, directive, "#include nested more than %d deep", MAX_INCLUDE_DEPTH);
    if (pp->file.inclusion)
        VEC_PUSH(c->arena, pp->outer_files, pp->file);
    Inclusion *inclusion = source_include(c, file, directive);
    inclusion->next_dir = next_dir;
    const char *text = file->text;
    Lexer lexer = {text, text, text + file->length, inclusion->start, TOKEN_STARTS_LINE};
    pp->file = (OpenFile){lexer, inclusion, pp->conditionals.len};
}

void pp_begin(Clc *c)
{
    Preprocessor *pp = c->pp = NEW(c->arena, Preprocessor);
    pp->defined = clc_intern(c, "defined", strlen("defined"));
    pp->va_args = clc_intern(c, "__VA_ARGS__", strlen("__VA_ARGS__"));
    pp->va_opt = clc_intern(c, "__VA_OPT__", strlen("__VA_OPT__"));
    const SourceText *source = &c->input->source;
    enter_file(c, source_from_text(c, source->name, source->text, source->length), 0, 0);

    Buffer lines = {.arena = c->arena};
    VEC_EACH (option, c->options->macros) {
        const char *text = option->text;
        int name_length = (int)strcspn(text, "=\n");
        const char *body = text[name_length] == '=' ? text + name_length + 1 : "1";
        if (option->undefine)
            buffer_printf(&lines, "#undef %.*s\n\n", name_length, text);
        else
            buffer_printf(&lines, "#define %.*s %.*s\n\n", name_length, text,
                          (int)strcspn(body, "\n"), body);
    }
    if (lines.len)
        enter_file(c, source_from_text(c, "<command line>", lines.data, lines.len), 0, 0);
}

static void next_in_directive(Clc *c, Token *token)
{
    lexer_next(c, &c->pp->file.lexer, token);
}

/* The rest of the line is what pp_next gives, until pp_pop_barrier. */
static void push_rest_of_line(Clc *c, Token token)
{
    TokenList *list = pp_new_list(c);
    for (; token.kind != TOK_NEWLINE; next_in_directive(c, &token))
        pp_append(c, list, &token, 1);
    pp_push_list(c, list, true);
}

static Ident *read_macro_name(Clc *c, SourceLoc *loc)
{
    Token token;
    next_in_directive(c, &token);
    *loc = token.loc;
    if (token.kind == TOK_IDENT && token.ident != c->pp->defined)
        return token.ident;
    clc_error(c, token.loc,
              token.kind == TOK_NEWLINE ? "macro name missing"
              : token.kind == TOK_IDENT ? "'defined' cannot be used as a macro name"
                                        : "macro name must be an identifier");
    return NULL;
}

static void set_macro(Ident *name, Macro *macro)
{
    name->macro = macro;
    name->builtin_macro = MIN(name->builtin_macro, MACRO_PREDEFINED);
}

static void define(Clc *c)
{
    Macro *macro = NEW(c->arena, Macro);
    Ident *name = macro->name = read_macro_name(c, &macro->loc);
    if (!name || !macro_read_definition(c, macro, &c->pp->file.lexer))
        return;
    if (name->macro && !macros_are_equal(c, name->macro, macro)) {
        clc_warning(c, macro->loc, "'%s' macro redefined", name->name);
        clc_note(c, name->macro->loc, "previous definition is here");
    }
    set_macro(name, macro);
}

SourceFile *pp_find_include(Clc *c, Token *token, uint32_t *dir, const char **name)
{
    *name = NULL;
    if (token->kind == TOK_STRING) {
        *name = arena_strndup(c->arena, token->text + 1, token->length - 2u);
        return source_find(c, *name, *dir ? NULL : c->pp->file.inclusion->file, dir);
    }
    if (token->kind != TOK_LT)
        return NULL;
    Buffer path = {.arena = c->arena};
    bool expands = token->loc & LOC_IN_MACRO;
    for (;;) {
        (expands ? pp_next : pp_next_unexpanded)(c, token);
        if (token->kind == TOK_EOF)
            return NULL;
        if (token->kind == TOK_GT)
            break;
        if (path.len && token->flags & TOKEN_AFTER_SPACE)
            buffer_putc(&path, ' ');
        buffer_puts(&path, token_text(c, token));
    }
    *name = buffer_text(&path);
    return source_find(c, *name, NULL, dir);
}

static void include(Clc *c, bool is_next)
{
    Token token;
    next_in_directive(c, &token);
    SourceLoc loc = token.loc;
    push_rest_of_line(c, token);
    pp_next(c, &token);
    uint32_t dir = is_next ? c->pp->file.inclusion->next_dir : 0;
    const char *name;
    SourceFile *file = pp_find_include(c, &token, &dir, &name);
    pp_pop_barrier(c);
    if (!name)
        clc_error(c, loc, "expected \"FILENAME\" or <FILENAME>");
    else if (!file)
        clc_fatal(c, loc, "'%s' file not found", name);
    else if (!file->is_once && !(file->guard && file->guard->macro)) {
        c->pp->file.lexer.in_directive = false;
        enter_file(c, file, loc, dir);
    }
}

/* `#line N "name"`, or the marker `# N "name"`. */
static void set_line(Clc *c, Token token)
{
    SourceLoc loc = token.loc;
    push_rest_of_line(c, token);
    Token name;
    pp_next(c, &token);
    pp_next(c, &name);
    pp_pop_barrier(c);
    char *end = NULL;
    unsigned long line = token.kind == TOK_NUMBER ? strtoul(token_text(c, &token), &end, 10) : 0;
    if (!end || *end || line > INT32_MAX) {
        clc_error(c, loc, "#line directive requires a positive integer argument");
        return;
    }
    Buffer path = {.arena = c->arena};
    if (name.kind == TOK_STRING)
        literal_append_string(c, &name, &path);
    OpenFile *file = &c->pp->file;
    if (file->lexer.at < file->lexer.end)
        source_mark_line(c, file->inclusion, lexer_loc(&file->lexer, file->lexer.at + 1),
                         (uint32_t)line, path.data);
}

static void report_text(Clc *c, SourceLoc loc, bool is_error)
{
    Lexer *lexer = &c->pp->file.lexer;
    const char *start = lexer->at + strspn(lexer->at, " \t");
    (is_error ? clc_error : clc_warning)(c, loc, "%.*s", (int)strcspn(start, "\r\n"), start);
}

/* push_macro("NAME") and pop_macro("NAME") */
static void save_or_restore_macro(Clc *c, const TokenList *line, bool saves)
{
    Preprocessor *pp = c->pp;
    if (line->len < 5 || line->data[3].kind != TOK_STRING)
        return;
    Ident *name = clc_intern(c, line->data[3].text + 1, line->data[3].length - 2u);
    if (saves) {
        VEC_PUSH(c->arena, pp->saved_macros, (SavedMacro){name, name->macro});
        return;
    }
    for (uint32_t i = pp->saved_macros.len; i--;) {
        SavedMacro *saved = &pp->saved_macros.data[i];
        if (saved->name == name) {
            name->macro = saved->macro;
            memmove(saved, saved + 1, (--pp->saved_macros.len - i) * sizeof *saved);
            return;
        }
    }
}

void pp_pragma(Clc *c, SourceLoc loc, Lexer *lexer)
{
    TokenList *line = pp_new_list(c);
    Token token = {TOK_PRAGMA, 0, sizeof "#pragma" - 1, loc, .text = "#pragma"};
    const Ident *name = c->pp->defined;
    for (bool expands = false;; lexer_next(c, lexer, &token)) {
        if (!lexer->start_loc)
            token.loc = loc;
        token.flags |= expands ? 0 : TOKEN_NEVER_EXPANDS;
        pp_append(c, line, &token, 1);
        if (token.kind == TOK_NEWLINE)
            break;
        if (line->len == 2 && token.kind == TOK_IDENT) {
            name = token.ident;
            expands = ident_is(name, "unroll") || ident_is(name, "pack") || ident_is(name, "clang");
        }
    }
    bool saves = ident_is(name, "push_macro");
    if (saves || ident_is(name, "pop_macro")) {
        save_or_restore_macro(c, line, saves);
        line->len = 0;
    } else if (ident_is(name, "once")) {
        c->pp->file.inclusion->file->is_once = true;
        line->len = 0;
    }
    pp_push_list(c, line, false);
}

/* Conditionals */

typedef enum Directive {
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELIFDEF,
    DIRECTIVE_ELIFNDEF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_DEFINE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_INCLUDE_NEXT,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_LINE,
    DIRECTIVE_ERROR,
    DIRECTIVE_WARNING,
    DIRECTIVE_IDENT,
    DIRECTIVE_UNKNOWN,
} Directive;

static const char directive_names[DIRECTIVE_UNKNOWN][16] = {
    "if",     "ifdef", "ifndef", "elif",    "elifdef", "elifndef",
    "else",   "endif", "define", "undef",   "include", "include_next",
    "pragma", "line",  "error",  "warning", "ident",
};

static Directive read_directive_name(Clc *c, Token *token)
{
    c->pp->file.lexer.in_directive = true;
    next_in_directive(c, token);
    if (token->kind != TOK_IDENT)
        return DIRECTIVE_UNKNOWN;
    /* A name is padded with zeroes to a multiple of eight bytes. */
    Directive directive = 0;
    while (directive < DIRECTIVE_UNKNOWN &&
           (memcmp(directive_names[directive], token->ident->name, 8) ||
            (token->ident->length >= 8 && strcmp(directive_names[directive], token->ident->name))))
        directive++;
    return directive;
}

static bool read_condition(Clc *c, Directive directive, const Ident **tested)
{
    if (directive == DIRECTIVE_ELSE)
        return true;
    if (directive != DIRECTIVE_IF && directive != DIRECTIVE_ELIF) {
        SourceLoc loc;
        *tested = read_macro_name(c, &loc);
        bool wants_defined = directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_ELIFDEF;
        return *tested && ((*tested)->macro != NULL) == wants_defined;
    }
    Token token;
    next_in_directive(c, &token);
    push_rest_of_line(c, token);
    bool holds = pp_condition(c, lexer_loc(&c->pp->file.lexer, c->pp->file.lexer.at));
    pp_pop_barrier(c);
    return holds;
}

/* Whether the next token of the file from `lexer` on is at `loc`, or is its end if loc is 0. */
static bool next_token_is_at(Clc *c, Lexer lexer, SourceLoc loc)
{
    Token token;
    lexer.in_directive = false;
    lexer_next(c, &lexer, &token);
    return loc ? token.loc == loc : token.kind == TOK_EOF;
}

/* Handles #elif, #else or #endif, and says whether the text after it is live. */
static bool continue_conditional(Clc *c, Directive directive, SourceLoc loc)
{
    Preprocessor *pp = c->pp;
    if (pp->conditionals.len == pp->file.outer_conditionals) {
        clc_error(c, loc, "#%s without #if", directive_names[directive]);
        return true;
    }
    Conditional *conditional = &VEC_LAST(pp->conditionals);
    if (directive == DIRECTIVE_ENDIF) {
        if (conditional->guard && next_token_is_at(c, pp->file.lexer, 0))
            pp->file.inclusion->file->guard = conditional->guard;
        pp->conditionals.len--;
        return true;
    }
    if (conditional->has_else)
        clc_error(c, loc, "#%s after #else", directive_names[directive]);
    conditional->has_else |= directive == DIRECTIVE_ELSE;
    conditional->guard = NULL;
    const Ident *tested;
    return !conditional->was_taken &&
           (conditional->was_taken = read_condition(c, directive, &tested));
}

/* Stops in the directive that ends the dead text. */
static void skip_dead_groups(Clc *c)
{
    for (unsigned depth = 0; lexer_skip_to_directive(c, &c->pp->file.lexer);) {
        Token token;
        Directive directive = read_directive_name(c, &token);
        if (directive <= DIRECTIVE_IFNDEF)
            depth++;
        else if (depth)
            depth -= directive == DIRECTIVE_ENDIF;
        else if (directive <= DIRECTIVE_ENDIF && continue_conditional(c, directive, token.loc))
            return;
    }
}

static void open_conditional(Clc *c, Directive directive, SourceLoc hash, SourceLoc loc)
{
    Preprocessor *pp = c->pp;
    const Ident *tested = NULL;
    Conditional conditional = {loc, read_condition(c, directive, &tested)};
    if (directive == DIRECTIVE_IFNDEF && !pp->file.has_tested) {
        Lexer from_start = pp->file.lexer;
        from_start.at = from_start.start;
        conditional.guard = next_token_is_at(c, from_start, hash) ? tested : NULL;
    }
    pp->file.has_tested = true;
    VEC_PUSH(c->arena, pp->conditionals, conditional);
    if (!conditional.was_taken)
        skip_dead_groups(c);
}

static void obey_directive(Clc *c, SourceLoc hash)
{
    Lexer *lexer = &c->pp->file.lexer;
    Token token;
    Directive directive = read_directive_name(c, &token);
    SourceLoc loc = token.loc;
    Ident *name;
    switch (directive) {
    case DIRECTIVE_IF ... DIRECTIVE_IFNDEF: open_conditional(c, directive, hash, loc); break;
    case DIRECTIVE_ELIF ... DIRECTIVE_ENDIF:
        if (!continue_conditional(c, directive, loc))
            skip_dead_groups(c);
        break;
    case DIRECTIVE_DEFINE: define(c); break;
    case DIRECTIVE_UNDEF:
        if ((name = read_macro_name(c, &loc)))
            set_macro(name, NULL);
        break;
    case DIRECTIVE_INCLUDE:
    case DIRECTIVE_INCLUDE_NEXT: include(c, directive == DIRECTIVE_INCLUDE_NEXT); break;
    case DIRECTIVE_PRAGMA: pp_pragma(c, hash, lexer); break;
    case DIRECTIVE_LINE:
        next_in_directive(c, &token);
        set_line(c, token);
        break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING: report_text(c, loc, directive == DIRECTIVE_ERROR); break;
    case DIRECTIVE_IDENT: break;
    case DIRECTIVE_UNKNOWN:
        if (token.kind == TOK_NUMBER)
            set_line(c, token);
        else if (token.kind != TOK_NEWLINE)
            clc_error(c, loc, "invalid preprocessing directive");
        break;
    }
    if (lexer->in_directive && *lexer->at != '\n')
        lexer_skip_line(c, lexer);
    lexer->in_directive = false;
}

/* False at the end of the program. */
static bool leave_file(Clc *c)
{
    Preprocessor *pp = c->pp;
    while (pp->conditionals.len > pp->file.outer_conditionals)
        clc_error(c, VEC_POP(pp->conditionals).loc, "unterminated conditional directive");
    if (!pp->outer_files.len)
        return false;
    pp->file = VEC_POP(pp->outer_files);
    return true;
}

void pp_pass_directives(Clc *c, Token *token)
{
    Preprocessor *pp = c->pp;
    while (pp_is_for_directives(token)) {
        if (token->kind == TOK_HASH)
            obey_directive(c, token->loc);
        else if (!leave_file(c))
            return;
        if (pp->frame.at != pp->frame.end) {
            *token = *pp->frame.at++;
            return;
        }
        lexer_next(c, &pp->file.lexer, token);
    }
}
