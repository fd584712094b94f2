/* The buffer that a kernel's printf calls append to, and its text.
 *
 * The buffer's first word counts the bytes in use, itself included, and its second is its size. A
 * call reserves its record with one atomic add. A record is self-contained, so it needs nothing
 * from the kernel's binary: its size, then the format, then each argument. The format and each
 * argument are a word from printf_item, and then their bytes, padded to a whole word. */
#pragma once

#include <stdio.h>

#include "base/bits.h"

enum { PRINTF_BUFFER_BYTES = 4 << 20, PRINTF_HEADER_BYTES = 8 };

typedef enum PrintfKind { PRINTF_INTEGER, PRINTF_FLOAT, PRINTF_STRING } PrintfKind;

/* A string's components are its bytes, with the final 0. */
static inline uint32_t printf_item(PrintfKind kind, unsigned component_bytes, uint32_t components)
{
    return kind | component_bytes << 4 | components << 8;
}

typedef struct PrintfConversion {
    char flags[6];
    int width, precision; /* -1 if not given */
    unsigned bytes;       /* that the length modifier gives an integer */
    char letter;          /* 0 if the format ends first */
} PrintfConversion;

/* Reads the conversion that starts at this '%', and returns what follows it. */
const char *printf_parse(const char *percent, PrintfConversion *out);

/* Empties a buffer that is aligned to 4 bytes and zeroed, or that was just printed. */
void printf_buffer_reset(void *buffer, size_t size);

/* Writes the text of every whole record, in the C locale, and empties the buffer. The contents are
 * not trusted. */
void printf_buffer_print(void *buffer, size_t size, FILE *out);
