/* Text or bytes that grow in an arena. Start one as `Buffer out = {.arena = arena}`. */
#pragma once

#include <stdarg.h>

#include "base/arena.h"

typedef struct Buffer {
    Arena *arena;
    char *data; /* followed by a 0 byte; NULL until the first append */
    uint32_t len, cap;
} Buffer;

/* Appends zeroes and returns where they start. */
void *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_puts(Buffer *buffer, const char *text);
void buffer_putc(Buffer *buffer, char c);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list args);
void buffer_align(Buffer *buffer, uint32_t alignment);

static inline const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}
