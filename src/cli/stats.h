/* The figures of each kernel of a binary, as a table and as JSON. */
#pragma once

#include <jansson.h>

#include "cli/cli.h"

void stats_print(Job *job, Bytes binary, Buffer *out);
json_t *stats_to_json(const KernelStats *stats);

/* A JSON string of any bytes: if they are not UTF-8, those beyond ASCII become '?'. */
json_t *json_text(const char *text);
/* Prints the value and releases it. */
void print_json(json_t *value, FILE *out);
