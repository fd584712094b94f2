/* Macro definition and expansion.
 *
 * An expansion is a frame of tokens on a stack. Its macro is disabled while the frame is there, and
 * a name met while its macro is disabled is marked for good; that gives the standard's rescanning
 * with no hide sets. An object-like macro is read in place. A function-like one is substituted into
 * a list, and each argument is expanded at most once, under a barrier frame. */
#include "clc/preprocessor.h"

enum { MAX_MACRO_PARAMS = 4096 };

TokenList *pp_new_list(Clc *c)
{
    TokenList *list = c->pp->free_lists;
    if (!list)
        return NEW(c->arena, TokenList);
    c->pp->free_lists = list->next_free;
    list->len = 0;
    return list;
}

static void free_list(Preprocessor *pp, TokenList *list)
{
    list->next_free = pp->free_lists;
    pp->free_lists = list;
}

/* Room for `count` more tokens. */
static inline Token *reserve(Clc *c, TokenList *list, uint32_t count)
{
    VEC_RESERVE(c->arena, *list, (size_t)list->len + count);
    return list->data + list->len;
}

static inline void push_token(Clc *c, TokenList *list, const Token *token)
{
    *reserve(c, list, 1) = *token;
    list->len++;
}

void pp_append(Clc *c, TokenList *list, const Token *tokens, uint32_t count)
{
    Token *to = reserve(c, list, count);
    for (uint32_t i = 0; i < count; i++)
        to[i] = tokens[i];
    list->len += count;
}

static inline void push_frame(Clc *c, Frame frame)
{
    VEC_PUSH(c->arena, c->pp->outer_frames, c->pp->frame);
    c->pp->frame = frame;
    if (frame.macro)
        frame.macro->is_expanding = true;
}

static inline void pop_frame(Preprocessor *pp)
{
    if (pp->frame.macro)
        pp->frame.macro->is_expanding = false;
    if (pp->frame.list)
        free_list(pp, pp->frame.list);
    pp->frame = VEC_POP(pp->outer_frames);
}

static Frame frame_of(TokenList *list)
{
    return (Frame){list->data, list->len ? list->data + list->len : list->data, .list = list};
}

void pp_push_list(Clc *c, TokenList *list, bool is_barrier)
{
    push_frame(c, frame_of(list));
    c->pp->frame.is_barrier = is_barrier;
}

void pp_pop_barrier(Clc *c)
{
    while (!c->pp->frame.is_barrier)
        pop_frame(c->pp);
    pop_frame(c->pp);
}

static inline void next_unexpanded(Clc *c, Token *token)
{
    Preprocessor *pp = c->pp;
    while (pp->frame.at == pp->frame.end) {
        if (!pp->outer_frames.len) {
            lexer_next(c, &pp->file.lexer, token);
            if (UNLIKELY(pp_is_for_directives(token)))
                pp_pass_directives(c, token);
            return;
        }
        if (pp->frame.is_barrier) {
            *token = (Token){TOK_EOF};
            return;
        }
        pop_frame(pp);
    }
    *token = *pp->frame.at++;
    if (pp->frame.next_loc)
        token->loc = pp->frame.next_loc++;
}

void pp_next_unexpanded(Clc *c, Token *token)
{
    next_unexpanded(c, token);
}

static void count_tokens(Clc *c, SourceLoc loc, uint64_t count)
{
    if (UNLIKELY((c->pp->expanded_tokens += count) > MAX_EXPANDED_TOKENS))
        clc_fatal(c, loc, "macro expansion makes more than %d tokens", MAX_EXPANDED_TOKENS);
}

/* Definitions */

static bool read_parameters(Clc *c, Macro *macro, Lexer *lexer, TokenList *names)
{
    Token token;
    lexer_next(c, lexer, &token);
    if (token.kind == TOK_RPAREN)
        return true;
    for (;; lexer_next(c, lexer, &token)) {
        macro->is_variadic = token.kind == TOK_ELLIPSIS;
        if (macro->is_variadic)
            token.ident = c->pp->va_args;
        if (names->len == MAX_MACRO_PARAMS)
            clc_fatal(c, token.loc, "macro has more than %d parameters", MAX_MACRO_PARAMS);
        const char *fault = token.kind != TOK_IDENT && !macro->is_variadic
                                ? "invalid token in macro parameter list"
                            : token.ident->parameter ? "duplicate macro parameter name"
                                                     : NULL;
        if (fault) {
            clc_error(c, token.loc, "%s", fault);
            return false;
        }
        push_token(c, names, &token);
        macro->num_params = token.ident->parameter = (uint16_t)names->len;
        lexer_next(c, lexer, &token);
        if (token.kind == TOK_ELLIPSIS && !macro->is_variadic) {
            macro->is_variadic = true;
            lexer_next(c, lexer, &token);
        }
        if (token.kind == TOK_RPAREN)
            return true;
        if (token.kind != TOK_COMMA || macro->is_variadic) {
            clc_error(c, token.loc, "missing ')' in macro parameter list");
            return false;
        }
    }
}

static bool is_va_opt(const Clc *c, const Macro *macro, const Token *token)
{
    return macro->is_variadic && token->kind == TOK_IDENT && token->ident == c->pp->va_opt;
}

/* The index of the `)` that ends the __VA_OPT__ at `index`, or 0. */
static uint32_t va_opt_end(const Clc *c, const Macro *macro, uint32_t index)
{
    unsigned depth = 0;
    for (uint32_t i = index + 1; i < macro->length && !is_va_opt(c, macro, &macro->body[i]); i++) {
        depth += macro->body[i].kind == TOK_LPAREN;
        if (!depth)
            break;
        if (macro->body[i].kind == TOK_RPAREN && !--depth)
            return i;
    }
    return 0;
}

static bool check_operators(Clc *c, Macro *macro)
{
    for (uint32_t i = 0; i < macro->length; i++) {
        const Token *token = &macro->body[i];
        bool is_last = i + 1 == macro->length;
        const char *fault = NULL;
        if (token->kind == TOK_PASTE) {
            if (!i || is_last)
                fault = "'##' cannot appear at either end of a macro expansion";
        } else if (token->kind == TOK_HASH && macro->is_function) {
            if (is_last || (token[1].kind != TOK_PARAMETER && !is_va_opt(c, macro, token + 1)))
                fault = "'#' is not followed by a macro parameter";
        } else if (is_va_opt(c, macro, token)) {
            if (!va_opt_end(c, macro, i))
                fault = "__VA_OPT__ needs balanced parentheses, and does not nest";
        } else {
            continue;
        }
        if (fault) {
            clc_error(c, token->loc, "%s", fault);
            return false;
        }
        macro->has_operators = true;
    }
    return true;
}

bool macro_read_definition(Clc *c, Macro *macro, Lexer *lexer)
{
    TokenList *names = pp_new_list(c), *body = pp_new_list(c);
    Token token;
    lexer_next(c, lexer, &token);
    bool is_valid = true;
    if (token.kind == TOK_LPAREN && !(token.flags & TOKEN_AFTER_SPACE)) {
        macro->is_function = true;
        is_valid = read_parameters(c, macro, lexer, names);
        lexer_next(c, lexer, &token);
    }
    for (token.flags = 0; token.kind != TOK_NEWLINE; lexer_next(c, lexer, &token)) {
        if (token.kind == TOK_IDENT && token.ident->parameter) {
            token.kind = TOK_PARAMETER;
            token.length = (uint16_t)(token.ident->parameter - 1);
        }
        if (!lexer->start_loc)
            token.loc = 0;
        push_token(c, body, &token);
    }
    VEC_EACH (name, *names)
        name->ident->parameter = 0;
    macro->length = body->len;
    macro->body = arena_copy(c->arena, body->data, body->len * sizeof(Token));
    free_list(c->pp, names);
    free_list(c->pp, body);
    return is_valid && check_operators(c, macro);
}

static inline void complete_definition(Clc *c, Macro *macro)
{
    if (LIKELY(!macro->pending))
        return;
    Lexer lexer = lexer_for_text(c, macro->pending, strlen(macro->pending));
    macro->pending = NULL;
    macro_read_definition(c, macro, &lexer);
}

bool macros_are_equal(Clc *c, Macro *a, Macro *b)
{
    complete_definition(c, a);
    if (a->length != b->length || a->is_function != b->is_function ||
        a->num_params != b->num_params || a->is_variadic != b->is_variadic)
        return false;
    for (const Token *x = a->body, *y = b->body; x < a->body + a->length; x++, y++) {
        if (x->kind != y->kind || x->flags != y->flags)
            return false;
        if (x->kind == TOK_IDENT ? x->ident != y->ident
            : x->kind == TOK_PARAMETER
                ? x->length != y->length
                : x->length != y->length || memcmp(x->text, y->text, x->length))
            return false;
    }
    return true;
}

/* Substitution */

typedef struct Call {
    Macro *macro;
    SourceLoc loc, body_loc;
    TokenList *raw, *expanded;
    uint32_t first_argument; /* in Preprocessor.arguments */
} Call;

static Argument *argument_of(const Clc *c, const Call *call, unsigned index)
{
    return &c->pp->arguments.data[call->first_argument + index];
}

static bool check_argument_count(Clc *c, const Call *call, SourceLoc closer)
{
    Preprocessor *pp = c->pp;
    const Macro *macro = call->macro;
    uint32_t count = pp->arguments.len - call->first_argument;
    if (macro->is_variadic && count + 1 == macro->num_params) {
        VEC_PUSH(c->arena, pp->arguments, (Argument){0});
        return true;
    }
    if (count == macro->num_params || (count == 1 && !macro->num_params && !call->raw->len))
        return true;
    clc_error(c, closer, "too %s arguments provided to function-like macro invocation",
              count < macro->num_params ? "few" : "many");
    clc_note(c, macro->loc, "macro '%s' defined here", macro->name->name);
    return false;
}

/* Reads from after the `(` to after the `)`. */
static bool read_arguments(Clc *c, Call *call)
{
    Preprocessor *pp = c->pp;
    Argument argument = {0};
    unsigned splits_left = call->macro->is_variadic ? call->macro->num_params - 1u : UINT32_MAX;
    for (unsigned depth = 0;;) {
        Token *token = reserve(c, call->raw, 1);
        next_unexpanded(c, token);
        if (token->kind == TOK_IDENT) {
            const Macro *named = token->ident->macro;
            argument.has_macros |= named != NULL;
            if (named && named->is_expanding)
                token->flags |= TOKEN_NEVER_EXPANDS;
        } else if (token->kind == TOK_LPAREN) {
            depth++;
        } else if (token->kind == TOK_RPAREN ? !depth--
                                             : token->kind == TOK_COMMA && !depth && splits_left) {
            argument.end = call->raw->len;
            VEC_PUSH(c->arena, pp->arguments, argument);
            if (token->kind == TOK_RPAREN)
                return check_argument_count(c, call, token->loc);
            argument = (Argument){call->raw->len};
            splits_left--;
            continue;
        } else if (token->kind == TOK_EOF) {
            clc_error(c, call->loc, "unterminated function-like macro invocation");
            return false;
        }
        call->raw->len++;
    }
}

static void expand_argument(Clc *c, Call *call, unsigned index)
{
    Preprocessor *pp = c->pp;
    if (++pp->nesting > MAX_NESTING)
        clc_fatal(c, call->loc, "macro calls are nested more than %d deep", MAX_NESTING);
    Argument argument = *argument_of(c, call, index);
    argument.is_expanded = true;
    argument.expanded_start = call->expanded->len;
    const Token *raw = call->raw->data;
    push_frame(c, (Frame){raw + argument.start, raw + argument.end, .is_barrier = true});
    for (Token *token; pp_next(c, token = reserve(c, call->expanded, 1)), token->kind != TOK_EOF;)
        call->expanded->len++;
    pp_pop_barrier(c);
    argument.expanded_end = call->expanded->len;
    *argument_of(c, call, index) = argument;
    pp->nesting--;
}

/* Valid until another argument is expanded. */
static inline const Token *argument_tokens(Clc *c, Call *call, unsigned index, bool wants_expanded,
                                           uint32_t *count)
{
    const Argument *argument = argument_of(c, call, index);
    if (!wants_expanded || !argument->has_macros) {
        *count = argument->end - argument->start;
        return call->raw->data + argument->start;
    }
    if (!argument->is_expanded) {
        expand_argument(c, call, index);
        argument = argument_of(c, call, index);
    }
    *count = argument->expanded_end - argument->expanded_start;
    return call->expanded->data + argument->expanded_start;
}

static inline void append_argument(Clc *c, Call *call, const Token *parameter, bool wants_expanded,
                                   TokenList *out)
{
    uint32_t count;
    const Token *tokens = argument_tokens(c, call, parameter->length, wants_expanded, &count);
    if (!count)
        return;
    count_tokens(c, call->loc, count);
    pp_append(c, out, tokens, count);
    Token *first = &out->data[out->len - count];
    first->flags = (first->flags & TOKEN_NEVER_EXPANDS) | parameter->flags;
}

static inline void append_body_token(Clc *c, const Call *call, uint32_t index, TokenList *out)
{
    push_token(c, out, &call->macro->body[index]);
    VEC_LAST(*out).loc = call->body_loc + index;
}

static void set_text(Clc *c, Token *token, TokenKind kind, const char *text)
{
    size_t length = strlen(text);
    if (length > MAX_TOKEN_BYTES)
        clc_fatal(c, token->loc, "token is longer than %d bytes", MAX_TOKEN_BYTES);
    count_tokens(c, token->loc, length / sizeof(Token));
    token->kind = (uint8_t)kind;
    token->length = (uint16_t)length;
    token->text = text;
}

static void append_escaped(Buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"' || text[i] == '\\')
            buffer_putc(out, '\\');
        buffer_putc(out, text[i]);
    }
}

const char *pp_quote(Clc *c, const char *text)
{
    Buffer out = {.arena = c->arena};
    buffer_putc(&out, '"');
    append_escaped(&out, text, strlen(text));
    buffer_putc(&out, '"');
    return out.data;
}

/* Replaces the tokens from `start` on, the first of which is the `#`, with one string. */
static void stringify(Clc *c, TokenList *out, uint32_t start)
{
    Buffer text = {.arena = c->arena};
    buffer_putc(&text, '"');
    for (const Token *token = out->data + start + 1; token < out->data + out->len; token++) {
        size_t length;
        const char *spelling = token_spelling(token, &length);
        if (length && text.len > 1 && token->flags & TOKEN_AFTER_SPACE)
            buffer_putc(&text, ' ');
        if (token->kind == TOK_STRING || token->kind == TOK_CHAR)
            append_escaped(&text, spelling, length);
        else
            buffer_append(&text, spelling, length);
    }
    buffer_putc(&text, '"');
    set_text(c, &out->data[start], TOK_STRING, text.data);
    out->len = start + 1;
}

/* Joins the tokens at `index - 1` and `index`. */
static void paste(Clc *c, TokenList *out, uint32_t index, SourceLoc loc)
{
    Token *left = &out->data[index - 1], *right = left + 1, joined = *left;
    if (left->kind == TOK_PLACEMARKER) {
        joined = *right;
    } else if (right->kind != TOK_PLACEMARKER) {
        size_t left_length, right_length;
        const char *left_text = token_spelling(left, &left_length);
        const char *right_text = token_spelling(right, &right_length);
        size_t length = left_length + right_length;
        count_tokens(c, loc, length / sizeof(Token));
        char *text = arena_zalloc(c->arena, length + 1 + TEXT_PADDING);
        memcpy(mempcpy(text, left_text, left_length), right_text, right_length);
        Lexer lexer = {text, text, text + length, .in_directive = true};
        if (strncmp(text, "/*", 2) && strncmp(text, "//", 2))
            lexer_next(c, &lexer, &joined);
        if (lexer.at != lexer.end) {
            clc_error(c, loc, "pasting formed '%s', an invalid preprocessing token", text);
            return;
        }
        joined.loc = loc;
    }
    joined.flags = (joined.flags & TOKEN_NEVER_EXPANDS) | (left->flags & TOKEN_AFTER_SPACE);
    *left = joined;
    memmove(right, right + 1, (--out->len - index) * sizeof(Token));
}

static void substitute_range(Clc *c, Call *call, uint32_t start, uint32_t end, TokenList *out);

/* Appends what the operand at `index` stands for, and returns the index after it. */
static uint32_t substitute_operand(Clc *c, Call *call, uint32_t index, bool is_raw, TokenList *out)
{
    const Macro *macro = call->macro;
    const Token *token = &macro->body[index];
    if (token->kind == TOK_PARAMETER) {
        is_raw |= index + 1 < macro->length && token[1].kind == TOK_PASTE;
        append_argument(c, call, token, !is_raw, out);
        return index + 1;
    }
    if (is_va_opt(c, macro, token)) {
        uint32_t end = va_opt_end(c, macro, index), count, start = out->len;
        argument_tokens(c, call, macro->num_params - 1u, true, &count);
        if (count)
            substitute_range(c, call, index + 2, end, out);
        if (out->len > start)
            out->data[start].flags |= token->flags;
        return end + 1;
    }
    append_body_token(c, call, index, out);
    if (token->kind != TOK_HASH || !macro->is_function)
        return index + 1;
    uint32_t start = out->len - 1, next = substitute_operand(c, call, index + 1, true, out);
    stringify(c, out, start);
    return next;
}

static void substitute_range(Clc *c, Call *call, uint32_t start, uint32_t end, TokenList *out)
{
    const Macro *macro = call->macro;
    for (uint32_t i = start; i < end;) {
        bool pastes = macro->body[i].kind == TOK_PASTE && i > start && i + 1 < end;
        uint32_t operand = i + pastes, first = out->len;
        const Token *token = &macro->body[operand];
        /* In `, ## __VA_ARGS__` nothing is pasted, and the comma goes if there are no arguments. */
        bool follows_comma = pastes && macro->body[i - 1].kind == TOK_COMMA && macro->is_variadic &&
                             token->kind == TOK_PARAMETER && token->length + 1 == macro->num_params;
        i = substitute_operand(c, call, operand, pastes, out);
        if (out->len == first) {
            out->len -= follows_comma;
            push_token(c, out, &(Token){TOK_PLACEMARKER, token->flags});
        }
        if (pastes && !follows_comma)
            paste(c, out, first, call->body_loc + operand - 1);
    }
}

static void substitute(Clc *c, Call *call, TokenList *out)
{
    const Macro *macro = call->macro;
    if (macro->has_operators) {
        substitute_range(c, call, 0, macro->length, out);
        uint32_t kept = 0;
        VEC_EACH (token, *out)
            if (token->kind != TOK_PLACEMARKER)
                out->data[kept++] = *token;
        out->len = kept;
        return;
    }
    for (uint32_t i = 0; i < macro->length; i++) {
        if (macro->body[i].kind == TOK_PARAMETER)
            append_argument(c, call, &macro->body[i], true, out);
        else
            append_body_token(c, call, i, out);
    }
}

/* Expansion */

static bool take_open_paren(Clc *c)
{
    Token token;
    next_unexpanded(c, &token);
    if (token.kind != TOK_LPAREN && token.kind != TOK_EOF) {
        TokenList *list = pp_new_list(c);
        push_token(c, list, &token);
        pp_push_list(c, list, false);
    }
    return token.kind == TOK_LPAREN;
}

static void expand_with_substitution(Clc *c, Macro *macro, SourceLoc loc)
{
    Preprocessor *pp = c->pp;
    Call call = {macro, loc, 0, pp_new_list(c), pp_new_list(c), pp->arguments.len};
    if (!macro->is_function || read_arguments(c, &call)) {
        count_tokens(c, loc, call.raw->len);
        call.body_loc = source_expand(c, macro, loc);
        TokenList *out = pp_new_list(c);
        substitute(c, &call, out);
        Frame frame = frame_of(out);
        frame.macro = macro;
        push_frame(c, frame);
    }
    pp->arguments.len = call.first_argument;
    free_list(pp, call.expanded);
    free_list(pp, call.raw);
}

/* _Pragma("text") */
static void expand_pragma_operator(Clc *c, SourceLoc loc)
{
    Token string = {0}, closer = {0};
    if (take_open_paren(c)) {
        pp_next(c, &string);
        pp_next(c, &closer);
    }
    if (string.kind != TOK_STRING || closer.kind != TOK_RPAREN) {
        clc_error(c, loc, "_Pragma takes a parenthesized string literal");
        return;
    }
    Buffer text = {.arena = c->arena};
    for (const char *at = string.text + 1; at < string.text + string.length - 1; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        buffer_putc(&text, *at);
    }
    Lexer lexer = lexer_for_text(c, buffer_text(&text), text.len);
    pp_pragma(c, loc, &lexer);
}

static bool has_feature(const Ident *name)
{
    return ident_is(name, "c_static_assert") || ident_is(name, "c_generic_selections") ||
           ident_is(name, "c_alignas") || ident_is(name, "c_alignof") ||
           ident_is(name, "attribute_overloadable") || ident_is(name, "attribute_ext_vector_type");
}

/* The value of __has_include(...) or another of its kind. */
static bool answer_query(Clc *c, const Token *name)
{
    BuiltinMacro kind = name->ident->builtin_macro;
    Token token = {0};
    bool answer = false, is_valid = take_open_paren(c);
    if (is_valid && kind <= MACRO_HAS_INCLUDE_NEXT) {
        uint32_t dir = kind == MACRO_HAS_INCLUDE ? 0 : c->pp->file.inclusion->next_dir;
        const char *path;
        pp_next(c, &token);
        answer = pp_find_include(c, &token, &dir, &path);
        is_valid = path;
    } else if (is_valid) {
        next_unexpanded(c, &token);
        answer = token.kind == TOK_IDENT &&
                 (kind == MACRO_HAS_ATTRIBUTE ? attribute_is_known(token.ident)
                  : kind == MACRO_HAS_BUILTIN ? intrinsic_is_known(token.ident)
                  : kind == MACRO_HAS_FEATURE ? has_feature(token.ident)
                                              : token.ident->keyword == TOK_IDENT);
    }
    while (is_valid && token.kind != TOK_RPAREN) {
        next_unexpanded(c, &token);
        is_valid = token.kind != TOK_EOF;
    }
    if (!is_valid)
        clc_error(c, name->loc, "'%s' needs an operand in parentheses", name->ident->name);
    return answer;
}

/* Replaces the token, or gives false if nothing takes its place. */
static bool expand_builtin(Clc *c, Token *token)
{
    Preprocessor *pp = c->pp;
    BuiltinMacro kind = token->ident->builtin_macro;
    if (++pp->nesting > MAX_NESTING)
        clc_fatal(c, token->loc, "macro calls are nested more than %d deep", MAX_NESTING);
    if (kind == MACRO_PRAGMA) {
        expand_pragma_operator(c, token->loc);
    } else if (kind == MACRO_FILE || kind == MACRO_FILE_NAME) {
        const char *path = c->job->files.data[source_position(c, token->loc).file_index];
        set_text(c, token, TOK_STRING, pp_quote(c, kind == MACRO_FILE ? path : basename(path)));
    } else {
        uint32_t value = kind == MACRO_LINE            ? source_position(c, token->loc).line
                         : kind == MACRO_COUNTER       ? pp->counter++
                         : kind == MACRO_INCLUDE_LEVEL ? pp->outer_files.len
                                                       : answer_query(c, token);
        set_text(c, token, TOK_NUMBER, arena_printf(c->arena, "%u", value));
    }
    pp->nesting--;
    return kind != MACRO_PRAGMA;
}

/* Starts to expand the macro that the token names. False if the token stays. */
static bool expand(Clc *c, Token *token)
{
    Macro *macro = token->ident->macro;
    if (macro->is_expanding)
        token->flags |= TOKEN_NEVER_EXPANDS;
    if (token->flags & TOKEN_NEVER_EXPANDS)
        return false;
    if (token->ident->builtin_macro > MACRO_PREDEFINED)
        return !expand_builtin(c, token);
    complete_definition(c, macro);
    if (macro->is_function && !take_open_paren(c))
        return false;

    count_tokens(c, token->loc, macro->length + 1);
    if (macro->is_function || macro->has_operators)
        expand_with_substitution(c, macro, token->loc);
    else if (macro->length)
        push_frame(c, (Frame){macro->body, macro->body + macro->length, macro, NULL,
                              source_expand(c, macro, token->loc)});
    return true;
}

void pp_next(Clc *c, Token *token)
{
    next_unexpanded(c, token);
    while (token->kind == TOK_IDENT && UNLIKELY(token->ident->macro) && expand(c, token)) {
        uint8_t flags = token->flags;
        next_unexpanded(c, token);
        token->flags |= flags;
    }
}
