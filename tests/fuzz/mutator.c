/* Random bytes seldom get past a parser, so most mutations here exchange whole parts of an input:
 * tokens and lines of text, or words of SPIR-V. */
#include <ctype.h>

#include "fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

typedef struct Span {
    size_t start, end;
} Span;

typedef struct Input {
    uint8_t *data;
    size_t size, room;
    unsigned seed;
} Input;

static const char numbers[] = "0 1 2 3 7 8 16 31 32 33 63 64 127 255 256 4096 65535 65536 "
                              "0x7fffffff 0x80000000 0xffffffff 0x100000000 0.5 1e38 ";

static size_t below(Input *in, size_t count)
{
    return (size_t)rand_r(&in->seed) % count;
}

static bool is_in_word(int c)
{
    return isalnum(c) || c == '_';
}

static bool is_in_operator(int c)
{
    return c && strchr("+-*/%&|^<>=!~", c);
}

static bool is_in_statement(int c)
{
    return !strchr(";{}\n", c);
}

/* The next run of such characters from a random place; empty if there is none. */
static Span pick(Input *in, const uint8_t *text, size_t size, bool (*belongs)(int))
{
    Span span = {below(in, size)};
    while (span.start < size && !belongs(text[span.start]))
        span.start++;
    for (span.end = span.start; span.end < size && belongs(text[span.end]);)
        span.end++;
    while (span.start && belongs(text[span.start - 1]))
        span.start--;
    return span;
}

static void replace(Input *in, Span old, const uint8_t *text, Span new)
{
    uint8_t copy[256];
    size_t length = new.end - new.start, size = in->size - (old.end - old.start) + length;
    if (length > sizeof copy || size > in->room)
        return;
    memcpy(copy, text + new.start, length);
    memmove(in->data + old.start + length, in->data + old.end, in->size - old.end);
    memcpy(in->data + old.start, copy, length);
    in->size = size;
}

static void mutate_text(Input *in)
{
    static bool (*const kinds[])(int) = {is_in_word, is_in_word, is_in_operator, is_in_statement};
    bool (*kind)(int) = kinds[below(in, COUNT_OF(kinds))];
    Span old = pick(in, in->data, in->size, kind);
    const uint8_t *text = in->data;
    size_t size = in->size;
    if (old.start < size && isdigit(text[old.start])) {
        text = (const uint8_t *)numbers;
        size = strlen(numbers);
    }
    bool removes = kind == is_in_statement && below(in, 2);
    replace(in, old, text, removes ? (Span){0} : pick(in, text, size, kind));
}

static void mutate_word(Input *in)
{
    uint8_t *word = in->data + 4 * below(in, in->size / 4);
    if (below(in, 2))
        *word += (uint8_t)(below(in, 9) - 4);
    else
        memmove(word, in->data + 4 * below(in, in->size / 4), 2);
}

__attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                                                      size_t room, unsigned seed)
{
    Input in = {data, size, room, seed};
    InputKind kind = compiler_classify((Bytes){data, size});
    if (!size || size > room || kind > INPUT_SPIRV || !below(&in, 4))
        return LLVMFuzzerMutate(data, size, room);
    (kind == INPUT_SPIRV ? mutate_word : mutate_text)(&in);
    return in.size;
}
