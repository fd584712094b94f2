#include "base/buffer.h"

#include <stdio.h>

void *buffer_extend(Buffer *buffer, size_t size)
{
    VEC_RESERVE(buffer->arena, *buffer, buffer->len + size + 1);
    char *start = buffer->data + buffer->len;
    buffer->len += (uint32_t)size;
    return memset(start, 0, size + 1);
}

void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    void *start = buffer_extend(buffer, size);
    if (size)
        memcpy(start, data, size);
}

void buffer_puts(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_putc(Buffer *buffer, char c)
{
    buffer_append(buffer, &c, 1);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list args)
{
    char small[128];
    va_list again;
    va_copy(again, args);
    int printed = vsnprintf(small, sizeof small, format, args);
    size_t length = (size_t)MAX(printed, 0);
    if (length < sizeof small)
        buffer_append(buffer, small, length);
    else
        vsnprintf(buffer_extend(buffer, length), length + 1, format, again);
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

void buffer_align(Buffer *buffer, uint32_t alignment)
{
    buffer_extend(buffer, align_up32(buffer->len, alignment) - buffer->len);
}
