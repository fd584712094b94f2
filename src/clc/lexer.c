/* The lexer reads the source in place. A line splice between tokens is white space; the rare one
 * inside a token sends that token through a copy without splices. */
#include "clc/lexer.h"

enum { FIRST_IDENT_SLOTS = 512 };

__extension__ static const bool is_ident_char[256] = {
    ['0' ... '9'] = 1, ['A' ... 'Z'] = 1, ['a' ... 'z'] = 1,
    ['_'] = 1,         ['$'] = 1,         [0x80 ... 0xff] = 1,
};

static uint64_t load_word(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static void grow_idents(Clc *c)
{
    IdentTable *table = &c->idents;
    uint32_t count = table->slots ? (table->mask + 1) * 4 : FIRST_IDENT_SLOTS;
    Ident **slots = NEW_ARRAY(c->arena, Ident *, count);
    for (uint32_t i = 0; table->slots && i <= table->mask; i++) {
        if (!table->slots[i])
            continue;
        uint32_t slot = table->slots[i]->hash;
        while (slots[slot & (count - 1)])
            slot++;
        slots[slot & (count - 1)] = table->slots[i];
    }
    table->slots = slots;
    table->mask = count - 1;
}

static Ident *add_ident(Clc *c, Ident **slot, const char *text, size_t length, uint32_t hash)
{
    Ident *ident = arena_zalloc(c->arena, offsetof(Ident, name) + align_up(length + 1, 8));
    ident->hash = hash;
    ident->length = (uint16_t)length;
    ident->keyword = TOK_IDENT;
    memcpy(ident->name, text, length);
    *slot = ident;
    if (++c->idents.count > c->idents.mask / 2)
        grow_idents(c);
    names_predeclare(c, ident);
    return ident;
}

/* Hashes and compares eight bytes at a time, so the text must be padded. */
static inline Ident *intern(Clc *c, const char *text, size_t length)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    size_t whole = length & ~(size_t)7;
    uint64_t tail = load_word(text + whole) & ((UINT64_C(1) << length % 8 * 8) - 1), mixed = tail;
    for (size_t i = 0; i < whole; i += 8) {
        mixed = (mixed ^ load_word(text + i)) * multiplier;
        mixed ^= mixed >> 29;
    }
    uint32_t hash = __builtin_bswap32((uint32_t)(mixed * multiplier >> 32));
    for (uint32_t i = hash;; i++) {
        Ident **slot = &c->idents.slots[i & c->idents.mask], *ident = *slot;
        if (UNLIKELY(!ident))
            return add_ident(c, slot, text, length, hash);
        if (ident->hash == hash && ident->length == length &&
            load_word(ident->name + whole) == tail && (!whole || !memcmp(ident->name, text, whole)))
            return ident;
    }
}

Lexer lexer_for_text(Clc *c, const char *text, size_t length)
{
    char *copy = memcpy(arena_zalloc(c->arena, length + 1 + TEXT_PADDING), text, length);
    return (Lexer){copy, copy, copy + length, .in_directive = true};
}

Ident *clc_intern(Clc *c, const char *text, size_t length)
{
    if (!c->idents.slots)
        grow_idents(c);
    char padded[64] = {0};
    if (length + 8 > sizeof padded)
        return intern(c, lexer_for_text(c, text, length).start, length);
    return intern(c, memcpy(padded, text, length), length);
}

/* The length of the backslash and end of line here, or 0. Blanks may come between them. */
static size_t splice_length(const char *at)
{
    if (*at != '\\')
        return 0;
    size_t length = 1;
    while (at[length] == ' ' || at[length] == '\t' || at[length] == '\r')
        length++;
    return at[length] == '\n' ? length + 1 : 0;
}

static const char *skip_splices(const char *at)
{
    for (size_t length; (length = splice_length(at));)
        at += length;
    return at;
}

/* If the newline ends a splice, where that starts; else NULL. */
static const char *splice_before(const Lexer *lexer, const char *newline)
{
    const char *at = newline;
    while (at > lexer->start && (at[-1] == ' ' || at[-1] == '\t' || at[-1] == '\r'))
        at--;
    return at > lexer->start && at[-1] == '\\' ? at - 1 : NULL;
}

static const char *skip_line_comment(const Lexer *lexer, const char *at)
{
    while ((at = memchr(at, '\n', (size_t)(lexer->end - at))) && splice_before(lexer, at))
        at++;
    return at ? at : lexer->end;
}

static const char *skip_block_comment(Clc *c, const Lexer *lexer, const char *opener,
                                      const char *body)
{
    for (const char *at = body; (at = memchr(at, '/', (size_t)(lexer->end - at))); at++) {
        const char *before = at;
        for (const char *splice; before[-1] == '\n' && (splice = splice_before(lexer, before - 1));)
            before = splice;
        if (before > body && before[-1] == '*')
            return at + 1;
    }
    clc_error(c, lexer->start_loc ? lexer_loc(lexer, opener) : 0, "unterminated /* comment");
    return lexer->end;
}

/* `at` is a slash. Returns the end of the comment that it starts, or NULL. */
static const char *skip_comment(Clc *c, const Lexer *lexer, const char *at)
{
    const char *second = skip_splices(at + 1);
    if (*second == '/')
        return skip_line_comment(lexer, second);
    return *second == '*' ? skip_block_comment(c, lexer, at, second + 1) : NULL;
}

/* Returns the end of the literal, or NULL if its line ends first. */
static const char *scan_quoted(const char *at, const char *end, bool *has_splice)
{
    char quote = *at++;
    for (bool is_escaped = false; at < end && *at != '\n';) {
        size_t splice = splice_length(at);
        if (splice) {
            *has_splice = true;
            at += splice;
        } else if (*at == quote && !is_escaped) {
            return at + 1;
        } else {
            is_escaped = *at++ == '\\' && !is_escaped;
        }
    }
    return NULL;
}

/* The length of the no-break space, zero-width space or byte order mark here, or 0. */
static size_t unicode_space_length(const char *at)
{
    if (!memcmp(at, "\xc2\xa0", 2))
        return 2;
    return !memcmp(at, "\xef\xbb\xbf", 3) || !memcmp(at, "\xe2\x80\x8b", 3) ? 3 : 0;
}

static const char *scan_number(const char *at)
{
    for (at++;; at++) {
        if (UNLIKELY(*at & 0x80) && unicode_space_length(at))
            return at;
        if (is_ident_char[(uint8_t)*at] || *at == '.')
            continue;
        char exponent = at[-1] | 0x20;
        if ((*at != '+' && *at != '-') || (exponent != 'e' && exponent != 'p'))
            return at;
    }
}

/* An operator that may be followed by `=`, or be doubled, which gives the kind `doubled`. */
static inline TokenKind scan_operator(const char **at, TokenKind single, TokenKind doubled)
{
    const char *text = (*at)++;
    if (text[1] == '=') {
        ++*at;
        return single + (TOK_PLUS_ASSIGN - TOK_PLUS);
    }
    if (!doubled || text[1] != text[0])
        return single;
    ++*at;
    return doubled;
}

static inline TokenKind take(const char **at, size_t length, TokenKind kind)
{
    *at += length;
    return kind;
}

static inline TokenKind scan_angle(const char **at, TokenKind single, TokenKind or_equal,
                                   TokenKind shift)
{
    if ((*at)[1] == (*at)[0]) {
        ++*at;
        return scan_operator(at, shift, TOK_EOF);
    }
    return (*at)[1] == '=' ? take(at, 2, or_equal) : take(at, 1, single);
}

/* Any token but an identifier. Moves *at past it. */
static inline __attribute__((always_inline)) TokenKind scan(const char **at, const char *end,
                                                            bool *has_splice)
{
    const char *text = *at;
    switch (text[0]) {
    case '(': return take(at, 1, TOK_LPAREN);
    case ')': return take(at, 1, TOK_RPAREN);
    case '[': return take(at, 1, TOK_LBRACKET);
    case ']': return take(at, 1, TOK_RBRACKET);
    case '{': return take(at, 1, TOK_LBRACE);
    case '}': return take(at, 1, TOK_RBRACE);
    case ';': return take(at, 1, TOK_SEMICOLON);
    case ',': return take(at, 1, TOK_COMMA);
    case '?': return take(at, 1, TOK_QUESTION);
    case '~': return take(at, 1, TOK_TILDE);
    case ':': return text[1] == '>' ? take(at, 2, TOK_RBRACKET) : take(at, 1, TOK_COLON);
    case '#': return text[1] == '#' ? take(at, 2, TOK_PASTE) : take(at, 1, TOK_HASH);
    case '!': return text[1] == '=' ? take(at, 2, TOK_NE) : take(at, 1, TOK_BANG);
    case '=': return text[1] == '=' ? take(at, 2, TOK_EQ) : take(at, 1, TOK_ASSIGN);
    case '+': return scan_operator(at, TOK_PLUS, TOK_INCREMENT);
    case '-':
        return text[1] == '>' ? take(at, 2, TOK_ARROW)
                              : scan_operator(at, TOK_MINUS, TOK_DECREMENT);
    case '*': return scan_operator(at, TOK_STAR, TOK_EOF);
    case '/': return scan_operator(at, TOK_SLASH, TOK_EOF);
    case '^': return scan_operator(at, TOK_CARET, TOK_EOF);
    case '&': return scan_operator(at, TOK_AMPERSAND, TOK_LOGICAL_AND);
    case '|': return scan_operator(at, TOK_BAR, TOK_LOGICAL_OR);
    case '%':
        if (text[1] == ':')
            return memcmp(text + 2, "%:", 2) ? take(at, 2, TOK_HASH) : take(at, 4, TOK_PASTE);
        return text[1] == '>' ? take(at, 2, TOK_RBRACE) : scan_operator(at, TOK_PERCENT, TOK_EOF);
    case '>': return scan_angle(at, TOK_GT, TOK_GE, TOK_SHR);
    case '<':
        if (text[1] == ':' || text[1] == '%')
            return take(at, 2, text[1] == ':' ? TOK_LBRACKET : TOK_LBRACE);
        return scan_angle(at, TOK_LT, TOK_LE, TOK_SHL);
    case '.':
        if (text[1] < '0' || text[1] > '9')
            return memcmp(text, "...", 3) ? take(at, 1, TOK_DOT) : take(at, 3, TOK_ELLIPSIS);
        __attribute__((fallthrough));
    case '0' ... '9': *at = scan_number(text); return TOK_NUMBER;
    case '"':
    case '\'':
        if ((*at = scan_quoted(text, end, has_splice)))
            return text[0] == '"' ? TOK_STRING : TOK_CHAR;
        *at = text;
        __attribute__((fallthrough));
    default: return take(at, 1, TOK_OTHER);
    }
}

static void check_length(Clc *c, const Token *token, size_t length)
{
    if (UNLIKELY(length > MAX_TOKEN_BYTES))
        clc_fatal(c, token->loc, "token is longer than %d bytes", MAX_TOKEN_BYTES);
}

/* Reads the token at `start` again from a copy that has no splices. `scanned` is where the first
 * reading stopped. */
static void lex_spliced(Clc *c, Lexer *lexer, const char *start, const char *scanned, Token *token)
{
    enum { FIRST_LOOK_AHEAD = 8 };
    for (size_t wanted = (size_t)(scanned - start) + FIRST_LOOK_AHEAD;; wanted *= 2) {
        char *copy = arena_zalloc(c->arena, wanted + 1 + TEXT_PADDING);
        size_t length = 0;
        for (const char *at = start; length < wanted && at < lexer->end && *at != '\n';
             at = skip_splices(at + 1))
            copy[length++] = *at;
        Lexer joined = {copy, copy, copy + length, token->loc, token->flags, true};
        lexer_next(c, &joined, token);
        if (joined.at == joined.end && length == wanted)
            continue;
        lexer->at = start + 1;
        for (const char *at = copy + 1; at < joined.at; at++)
            lexer->at = skip_splices(lexer->at) + 1;
        return;
    }
}

/* Whether the token that ends at this backslash may go on after it. */
static bool continues_after_splice(const char *at)
{
    const char *next = skip_splices(at);
    return next != at && *next != ' ' && *next != '\t' && *next != '\n';
}

/* Passes white space, comments and splices. Stops at a newline only in a directive. */
static inline const char *skip_space(Clc *c, Lexer *lexer, unsigned *flags)
{
    for (const char *at = lexer->at, *next;;) {
        while (*at == ' ') {
            *flags |= TOKEN_AFTER_SPACE;
            at++;
        }
        if (LIKELY((uint8_t)*at > ' ' && *at != '/' && *at != '\\'))
            return at;
        if (*at == '\n') {
            if (lexer->in_directive)
                return at;
            *flags |= TOKEN_STARTS_LINE;
            next = at + 1;
        } else if (*at == '\\') {
            if ((next = skip_splices(at)) == at)
                return at;
            at = next;
            continue;
        } else if (*at == '/') {
            if (!(next = skip_comment(c, lexer, at)))
                return at;
        } else if ((*at >= '\t' && *at <= '\r') || ((!*at || *at == '\x1a') && at < lexer->end)) {
            next = at + 1;
        } else {
            return at;
        }
        *flags |= TOKEN_AFTER_SPACE;
        at = next;
    }
}

static const char *scan_unicode_ident(const char *at)
{
    while (is_ident_char[(uint8_t)*at] && !unicode_space_length(at))
        at++;
    return at;
}

void lexer_next(Clc *c, Lexer *lexer, Token *token)
{
    unsigned flags = lexer->flags;
    lexer->flags = 0;
    const char *start, *at;
    bool has_splice = false;
again:
    at = start = skip_space(c, lexer, &flags);
    token->flags = (uint8_t)flags;
    token->loc = lexer_loc(lexer, start);
    uint8_t first = (uint8_t)*start;

    if (is_ident_char[first] && (uint8_t)(first - '0') > 9) {
        uint8_t all = 0;
        for (; is_ident_char[(uint8_t)*at]; at++)
            all |= (uint8_t)*at;
        if (UNLIKELY(all & 0x80) && (at = scan_unicode_ident(start)) == start) {
            lexer->at = start + unicode_space_length(start);
            flags |= TOKEN_AFTER_SPACE;
            goto again;
        }
        check_length(c, token, (size_t)(at - start));
        token->kind = TOK_IDENT;
        token->ident = intern(c, start, (size_t)(at - start));
    } else if (UNLIKELY(first == '\n' || start >= lexer->end)) {
        token->kind = lexer->in_directive ? TOK_NEWLINE : TOK_EOF;
        lexer->at = start;
        return;
    } else {
        token->kind = (uint8_t)scan(&at, lexer->end, &has_splice);
        check_length(c, token, (size_t)(at - start));
        token->length = (uint16_t)(at - start);
        token->text = start;
    }
    lexer->at = at;
    if (UNLIKELY(has_splice || (*at == '\\' && continues_after_splice(at))))
        lex_spliced(c, lexer, start, at, token);
}

/* Passes the comment or literal that starts here, or else one byte. */
static const char *skip_one(Clc *c, const Lexer *lexer, const char *at)
{
    bool has_splice;
    const char *next = NULL;
    if (*at == '/')
        next = skip_comment(c, lexer, at);
    else if ((*at == '"' || *at == '\'') && !(next = scan_quoted(at, lexer->end, &has_splice)))
        next = skip_line_comment(lexer, at);
    return next ? next : at + 1;
}

void lexer_skip_line(Clc *c, Lexer *lexer)
{
    const char *at = lexer->at;
    while ((at += strcspn(at, "\n/\"'")) < lexer->end && (*at != '\n' || splice_before(lexer, at)))
        at = skip_one(c, lexer, at);
    lexer->at = at;
}

/* Whether only blanks come between the start of a line, or `known_start`, and `at`. */
static bool starts_line(const Lexer *lexer, const char *at, const char *known_start)
{
    for (; at > lexer->start && at != known_start; at--) {
        if (at[-1] == '\n') {
            if (!(at = splice_before(lexer, at - 1)))
                return true;
            at++;
        } else if (at[-1] != ' ' && (at[-1] < '\t' || at[-1] > '\r')) {
            return false;
        }
    }
    return true;
}

bool lexer_skip_to_directive(Clc *c, Lexer *lexer)
{
    const char *at = lexer->at, *after_leading_comment = NULL;
    while ((at += strcspn(at, "#/\"'")) < lexer->end) {
        bool is_first = starts_line(lexer, at, after_leading_comment);
        if (*at == '#' && is_first) {
            lexer->at = at + 1;
            return true;
        }
        const char *next = skip_one(c, lexer, at);
        if (is_first && *at == '/' && next > at + 1)
            after_leading_comment = next;
        at = next;
    }
    lexer->at = lexer->end;
    return false;
}

const char *punctuator_text(TokenKind kind)
{
    static const char texts[][4] = {
#define PUNCTUATOR(name, text) [TOK_##name] = text,
#define KEYWORD(name)
#include "clc/tokens.def"
    };
    return texts[kind];
}

const char *token_spelling(const Token *token, size_t *length)
{
    if (token->kind == TOK_IDENT || token->kind > TOK_ASSIGN) {
        *length = token->ident->length;
        return token->ident->name;
    }
    bool has_text = token->kind >= TOK_NUMBER && token->kind != TOK_PLACEMARKER;
    *length = has_text ? token->length : 0;
    return has_text ? token->text : "";
}

const char *token_text(Clc *c, const Token *token)
{
    size_t length;
    const char *text = token_spelling(token, &length);
    return arena_strndup(c->arena, text, length);
}
