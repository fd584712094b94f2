/* The checker's view of the API: calls that fail through the application's fault, and which bytes
 * of each buffer have been written. */
#pragma once

#include "runtime/memory.h"

/* Makes every entry point of the table report its failures. */
void misuse_watch_calls(cl_icd_dispatch *table);
/* Reports a use of the API that succeeds and is still wrong. */
void misuse_report(const char *format, ...) PRINTF_LIKE(1);
