#include "object/data_text.h"

enum { LINE_BYTES = 32 };

void data_text_write(Buffer *out, const void *data, uint32_t size)
{
    const uint8_t *bytes = data;
    for (uint32_t offset = 0, length; offset < size; offset += length) {
        uint32_t rest = size - offset;
        for (length = bytes ? 0 : rest; length < rest && !bytes[offset + length];)
            length++;
        if (length == rest || length >= LINE_BYTES) {
            length = length == rest ? rest : length / 4 * 4;
            buffer_printf(out, "//.zeroes %u\n", length);
            continue;
        }
        unsigned unit = rest < 4 ? 1 : 4;
        length = MIN(rest, LINE_BYTES) / unit * unit;
        buffer_puts(out, unit == 1 ? "//.bytes" : "//.dwords");
        for (uint32_t i = 0, value = 0; i < length; i += unit) {
            memcpy(&value, bytes + offset + i, unit);
            buffer_printf(out, " 0x%0*x", 2 * unit, value);
        }
        buffer_putc(out, '\n');
    }
}

bool data_text_read(Scanner *s, Buffer *data)
{
    if (scan_take_word(s, "//.zeroes")) {
        uint32_t room = MAX_LISTED_DATA_BYTES - MIN(data->len, MAX_LISTED_DATA_BYTES);
        buffer_extend(data, scan_number(s, room));
        return true;
    }
    unsigned unit = scan_take_word(s, "//.dwords") ? 4 : scan_take_word(s, "//.bytes");
    while (unit && scan_peek(s)) {
        uint64_t value = scan_integer(s, 8 * unit);
        buffer_append(data, &value, unit);
    }
    return unit;
}
