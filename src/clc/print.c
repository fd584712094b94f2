/* Writes the preprocessor's tokens as text that gives the same tokens, on the same lines. */
#include "clc/preprocessor.h"

enum { MAX_BLANK_LINES = 8 };

typedef struct Printer {
    Clc *c;
    Buffer *out;
    uint32_t file_index, line; /* of the line being written; line 0 asks for a marker */
    bool line_is_empty;
    Token previous;
} Printer;

static void end_line(Printer *printer)
{
    buffer_putc(printer->out, '\n');
    printer->line += printer->line != 0;
    printer->line_is_empty = true;
}

static void start_directive(Printer *printer)
{
    if (!printer->line_is_empty)
        end_line(printer);
}

static void move_to(Printer *printer, const Position *at)
{
    Clc *c = printer->c;
    if (printer->line && at->file_index == printer->file_index &&
        at->line - printer->line <= MAX_BLANK_LINES) {
        while (printer->line < at->line)
            end_line(printer);
        return;
    }
    start_directive(printer);
    buffer_printf(printer->out, "# %u %s\n", at->line,
                  pp_quote(c, c->job->files.data[at->file_index]));
    printer->file_index = at->file_index;
    printer->line = at->line;
}

/* Whether two tokens might read as others with nothing between them. */
static bool might_join(const Token *left, const Token *right)
{
    bool left_is_word = left->kind == TOK_IDENT || left->kind == TOK_NUMBER;
    bool right_is_word = right->kind == TOK_IDENT || right->kind == TOK_NUMBER;
    if (!left_is_word && left->text + left->length == right->text)
        return false;
    if (left->kind == TOK_NUMBER && strchr("eEpP", left->text[left->length - 1]))
        return right_is_word || right->kind >= TOK_DOT;
    if (left_is_word || right_is_word)
        return (left_is_word && right_is_word) ||
               (left->kind == TOK_NUMBER &&
                (right->kind == TOK_DOT || right->kind == TOK_ELLIPSIS)) ||
               (left->kind == TOK_DOT && right->kind == TOK_NUMBER);
    return left->kind >= TOK_COLON && right->kind >= TOK_COLON;
}

static void write_token(Printer *printer, const Token *token)
{
    if (!printer->line_is_empty &&
        (token->flags & TOKEN_AFTER_SPACE || might_join(&printer->previous, token)))
        buffer_putc(printer->out, ' ');
    size_t length;
    const char *text = token_spelling(token, &length);
    buffer_append(printer->out, text, length);
    printer->line_is_empty = false;
    printer->previous = *token;
}

static void write_pragma(Printer *printer, Token *token)
{
    start_directive(printer);
    Position at = source_position(printer->c, token->loc);
    move_to(printer, &at);
    buffer_puts(printer->out, "#pragma ");
    while (pp_next(printer->c, token), token->kind != TOK_NEWLINE && token->kind != TOK_EOF)
        write_token(printer, token);
    end_line(printer);
}

void pp_print(Clc *c, Buffer *out)
{
    Printer printer = {c, out, .line_is_empty = true};
    for (Token token; pp_next(c, &token), token.kind != TOK_EOF;) {
        if (token.kind == TOK_PRAGMA) {
            write_pragma(&printer, &token);
            continue;
        }
        /* The name was undefined, and would be predefined again when this text is read. */
        if (token.kind == TOK_IDENT && token.ident->builtin_macro == MACRO_PREDEFINED) {
            token.ident->builtin_macro = MACRO_ORDINARY;
            start_directive(&printer);
            buffer_printf(out, "#undef %s\n", token.ident->name);
            printer.line = 0;
        }
        if (token.flags & TOKEN_STARTS_LINE || printer.line_is_empty) {
            Position at = source_position(c, token.loc);
            move_to(&printer, &at);
            if (printer.line_is_empty)
                buffer_printf(out, "%*s", (int)MIN(at.column - 1, 100), "");
        }
        write_token(&printer, &token);
    }
    start_directive(&printer);
}
