/* Reads the values of literals. */
#include "clc/literal.h"

#include <math.h>
#include <stdlib.h>

#include "base/half.h"
#include "clc/lexer.h"

/* 36 for what is no digit in any base. */
static unsigned digit_value(char digit)
{
    unsigned decimal = (uint8_t)(digit - '0'), letter = (uint8_t)((digit | 0x20) - 'a');
    return decimal < 10 ? decimal : letter < 26 ? letter + 10 : 36;
}

static Literal float_literal(Clc *c, const Token *token, bool is_hex)
{
    char small[64], *suffix;
    const char *text = small;
    if (token->length < sizeof small)
        *(char *)mempcpy(small, token->text, token->length) = 0;
    else
        text = token_text(c, token);
    char last = text[token->length - 1] | 0x20;
    bool is_double = c->has_double && !c->options->single_precision_constants;
    Literal literal = {.kind = last == 'h'                 ? TYPE_HALF
                               : last == 'f' || !is_double ? TYPE_FLOAT
                                                           : TYPE_DOUBLE};

    double value = literal.kind == TYPE_FLOAT ? strtof(text, &suffix) : strtod(text, &suffix);
    if (is_hex && !strpbrk(text, "pP"))
        clc_error(c, token->loc, "hexadecimal floating constant requires an exponent");
    else if (*suffix && (suffix[1] || !strchr("fhl", last)))
        clc_error(c, token->loc, "invalid suffix '%s' on floating constant", suffix);
    else if (literal.kind == TYPE_HALF && !c->has_half)
        clc_error(c, token->loc, "half precision constant requires cl_khr_fp16");
    else if (isinf(value))
        clc_warning(c, token->loc, "magnitude of floating-point constant too large for its type");
    literal.bits = literal.kind == TYPE_HALF    ? half_from_double(value)
                   : literal.kind == TYPE_FLOAT ? float_bits((float)value)
                                                : double_bits(value);
    return literal;
}

/* Sets the type from the value and from the suffix, which starts at `at`. */
static void type_integer(Clc *c, const Token *token, const char *at, unsigned base,
                         Literal *literal)
{
    const char *end = token->text + token->length, *suffix = at;
    bool is_long = false;
    for (; at < end; at++) {
        if ((*at | 0x20) == 'u' && !literal->has_unsigned_suffix) {
            literal->has_unsigned_suffix = true;
        } else if ((*at | 0x20) == 'l' && !is_long) {
            is_long = true;
            at += at + 1 < end && at[1] == at[0];
        } else {
            clc_error(c, token->loc,
                      digit_value(*suffix) < 10 ? "invalid digit in constant, at '%.*s'"
                                                : "invalid suffix '%.*s' on integer constant",
                      (int)(end - suffix), suffix);
            break;
        }
    }
    uint64_t value = literal->bits;
    bool is_unsigned = literal->has_unsigned_suffix;
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        literal->kind = TYPE_INT;
    else if (!is_long && (is_unsigned || base != 10) && value <= UINT32_MAX)
        literal->kind = TYPE_UINT;
    else
        literal->kind = !is_unsigned && value <= INT64_MAX ? TYPE_LONG : TYPE_ULONG;
}

Literal literal_number(Clc *c, const Token *token)
{
    const char *at = token->text, *end = at + token->length;
    if (token->length == 1)
        return (Literal){digit_value(*at), TYPE_INT};
    unsigned base = *at == '0' ? 8 : 10;
    if (base == 8 && token->length > 2) {
        bool has_digit = digit_value(at[2]) < 16 || at[2] == '.';
        base = (at[1] | 0x20) == 'x' && has_digit ? 16 : (at[1] | 0x20) == 'b' && has_digit ? 2 : 8;
        at += base == 8 ? 0 : 2;
    }
    Literal literal = {0};
    bool overflows = false;
    for (unsigned digit; at < end && (digit = digit_value(*at)) < base; at++)
        overflows |= __builtin_mul_overflow(literal.bits, base, &literal.bits) |
                     __builtin_add_overflow(literal.bits, digit, &literal.bits);

    const char *rest = at;
    while (rest < end && digit_value(*rest) < 10)
        rest++;
    if (rest < end && (*rest == '.' || (*rest | 0x20) == (base == 16 ? 'p' : 'e')))
        return float_literal(c, token, base == 16);
    if (overflows)
        clc_error(c, token->loc,
                  "integer literal is too large to be represented in any integer type");
    type_integer(c, token, at, base, &literal);
    return literal;
}

static void append_utf8(Buffer *out, uint32_t code)
{
    unsigned trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    buffer_putc(out, (char)(trailing ? 0xff80u >> trailing | code >> 6 * trailing : code));
    while (trailing--)
        buffer_putc(out, (char)(0x80 | (code >> 6 * trailing & 0x3f)));
}

/* `at` follows a backslash. Returns the end of the escape. */
static const char *append_escape(Clc *c, const Token *token, const char *at, Buffer *out)
{
    static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\33\f\n\r\t\v\\'\"?";
    char letter = *at;
    bool is_unicode = (letter | 0x20) == 'u', is_octal = digit_value(letter) < 8;
    if (!is_unicode && !is_octal && letter != 'x') {
        const char *known = letter ? strchr(letters, letter) : NULL;
        if (!known)
            clc_warning(c, token->loc, "unknown escape sequence '\\%c'", letter);
        buffer_putc(out, known ? meanings[known - letters] : letter);
        return at + 1;
    }
    unsigned base = is_octal ? 8 : 16, count = 0;
    unsigned most = is_octal ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : UINT32_MAX;
    uint32_t value = 0;
    for (at += !is_octal; count < most && digit_value(*at) < base; count++)
        value = MIN(value, 1u << 24) * base + digit_value(*at++);
    if (!count || (is_unicode ? count < most || value > 0x10ffff : value > 0xff))
        clc_error(c, token->loc, "escape sequence is incomplete or out of range");
    if (is_unicode)
        append_utf8(out, value);
    else
        buffer_putc(out, (char)value);
    return at;
}

void literal_append_string(Clc *c, const Token *token, Buffer *out)
{
    const char *at = token->text + 1, *end = token->text + token->length - 1;
    while (at < end) {
        const char *escape = memchr(at, '\\', (size_t)(end - at));
        buffer_append(out, at, (size_t)((escape ? escape : end) - at));
        at = escape ? append_escape(c, token, escape + 1, out) : end;
    }
}

int32_t literal_character(Clc *c, const Token *token)
{
    Buffer bytes = {.arena = c->arena};
    literal_append_string(c, token, &bytes);
    if (bytes.len == 1)
        return (int8_t)bytes.data[0];
    if (bytes.len)
        clc_warning(c, token->loc, "multi-character character constant");
    else
        clc_error(c, token->loc, "empty character constant");
    uint32_t value = 0;
    for (uint32_t i = 0; i < bytes.len; i++)
        value = value << 8 | (uint8_t)bytes.data[i];
    return (int32_t)value;
}
