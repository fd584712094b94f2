/* Data in a listing: the directives //.dwords, //.bytes and //.zeroes. */
#pragma once

#include "base/scanner.h"

enum { MAX_LISTED_DATA_BYTES = 1 << 30 };

/* `data` may be NULL, for zeroes. */
void data_text_write(Buffer *out, const void *data, uint32_t size);

/* If one of the directives is next, takes it and appends its bytes. */
bool data_text_read(Scanner *s, Buffer *data);
