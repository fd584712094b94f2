#include "base/printf_buffer.h"

#include <locale.h>
#include <stdlib.h>

#include "base/half.h"

enum { MAX_FIELD_WIDTH = 1 << 16 };

typedef struct Item {
    PrintfKind kind;
    uint32_t component_bytes, components;
    const char *data;
} Item;

typedef struct Record {
    const char *next, *end;
} Record;

static int parse_number(const char **text)
{
    int value = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        value = MIN(value * 10 + (**text - '0'), MAX_FIELD_WIDTH);
    return value;
}

const char *printf_parse(const char *percent, PrintfConversion *out)
{
    static const struct {
        char text[3];
        uint8_t bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"", 4}};

    const char *p = percent + 1;
    *out = (PrintfConversion){.width = -1, .precision = -1};
    for (; *p && strchr("-+ #0", *p); p++)
        *strchrnul(out->flags, *p) = *p;
    if (*p >= '1' && *p <= '9')
        out->width = parse_number(&p);
    if (*p == '.') {
        p++;
        out->precision = parse_number(&p);
    }
    if (*p == 'v') { /* the record says how many components there are */
        p++;
        parse_number(&p);
    }
    size_t length = 0;
    while (!starts_with(p, lengths[length].text))
        length++;
    p += strlen(lengths[length].text);
    out->bytes = lengths[length].bytes;
    out->letter = *p;
    return p + (*p != 0);
}

static uint32_t word_at(const void *data)
{
    uint32_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

/* Gives false at the end of the record, or at an item that is not whole. */
static bool next_item(Record *record, Item *item)
{
    if (record->end - record->next < 4)
        return false;
    uint32_t header = word_at(record->next);
    *item = (Item){header & 0xf, header >> 4 & 0xf, header >> 8, record->next + 4};
    size_t bytes = (size_t)item->component_bytes * item->components;
    if (!is_pow2(item->component_bytes) || align_up(bytes, 4) > (size_t)(record->end - item->data))
        return false;
    record->next = item->data + align_up(bytes, 4);
    return item->kind != PRINTF_STRING || !bytes || !item->data[bytes - 1];
}

static const char *text_of(const Item *item)
{
    return item->kind == PRINTF_STRING && item->components ? item->data : "(null)";
}

static void print_component(const PrintfConversion *c, const Item *item, uint32_t index, FILE *out)
{
    uint64_t bits = 0;
    memcpy(&bits, item->data + index * item->component_bytes, item->component_bytes);
    bool is_integer = strchr("diouxX", c->letter);
    char format[16];
    snprintf(format, sizeof format, "%%%s*.*%s%c", c->flags, is_integer ? "j" : "", c->letter);
    int width = MAX(c->width, 0);
    unsigned used_bits = 8 * MIN(c->bytes, item->component_bytes);
    if (c->letter == 'd' || c->letter == 'i')
        fprintf(out, format, width, c->precision, (intmax_t)sign_extend(bits, used_bits));
    else if (is_integer)
        fprintf(out, format, width, c->precision, (uintmax_t)(bits & low_mask(used_bits)));
    else if (c->letter == 'c')
        fprintf(out, format, width, -1, (int)(unsigned char)bits);
    else if (c->letter == 'p')
        fprintf(out, format, width, -1, (void *)(uintptr_t)bits);
    else
        fprintf(out, format, width, c->precision, sized_float_value(bits, item->component_bytes));
}

static void print_item(const PrintfConversion *c, const Item *item, FILE *out)
{
    if (c->letter == 's') {
        fprintf(out, strchr(c->flags, '-') ? "%-*.*s" : "%*.*s", MAX(c->width, 0), c->precision,
                text_of(item));
        return;
    }
    for (uint32_t i = 0; i < item->components; i++) {
        if (i)
            putc(',', out);
        print_component(c, item, i, out);
    }
}

/* A conversion that is unknown, or has no argument, is printed as it was written. */
static void print_record(Record record, FILE *out)
{
    Item item;
    if (!next_item(&record, &item))
        return;
    for (const char *p = text_of(&item), *percent; *p;) {
        percent = strchrnul(p, '%');
        fwrite(p, 1, (size_t)(percent - p), out);
        if (!*percent)
            break;
        PrintfConversion conversion;
        p = printf_parse(percent, &conversion);
        if (conversion.letter == '%')
            putc('%', out);
        else if (conversion.letter && next_item(&record, &item) &&
                 strchr("diouxXfFeEgGaAcsp", conversion.letter))
            print_item(&conversion, &item, out);
        else
            fwrite(percent, 1, (size_t)(p - percent), out);
    }
}

void printf_buffer_reset(void *buffer, size_t size)
{
    memcpy(buffer, (uint32_t[]){PRINTF_HEADER_BYTES, (uint32_t)size}, PRINTF_HEADER_BYTES);
}

void printf_buffer_print(void *buffer, size_t size, FILE *out)
{
    char *start = buffer;
    size_t used = MIN(word_at(start), size);
    if (used > PRINTF_HEADER_BYTES) {
        locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL), callers = uselocale(c_locale);
        flockfile(out);
        for (size_t at = PRINTF_HEADER_BYTES, bytes; used - at >= 4; at += bytes) {
            bytes = word_at(start + at);
            if (bytes < 4 || bytes > used - at)
                break;
            print_record((Record){start + at + 4, start + at + bytes}, out);
        }
        funlockfile(out);
        fflush(out);
        uselocale(callers);
        if (c_locale)
            freelocale(c_locale);
        memset(start, 0, used);
    }
    printf_buffer_reset(buffer, size);
}
