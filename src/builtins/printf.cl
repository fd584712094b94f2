/* The parts of printf that do not depend on the arguments' types; see ir/library_printf.c, and
 * base/printf_buffer.h for the records. */
#include "builtins/library.h"

/* With the final 0. */
ROUTINE uint __printf_string_bytes(const char *text)
{
    uint bytes = 0;
    while (text && text[bytes++])
        ;
    return bytes;
}

ROUTINE void __printf_copy(global char *to, const char *text, uint bytes)
{
    for (uint i = 0; i < bytes; i++)
        to[i] = text[i];
}

/* Returns the start of a new record, or NULL if it does not fit. */
ROUTINE global char *__printf_reserve(uint bytes)
{
    volatile global uint *header = __ir_sysval(SYSVAL_PRINTF_BUFFER);
    uint size = header[1];
    /* Once the buffer is full its count stays, so that it cannot wrap. */
    if (header[0] >= size)
        return 0;
    uint start = atomic_add(header, bytes);
    return start < size && bytes <= size - start ? (global char *)header + start : 0;
}
