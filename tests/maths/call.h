/* Calls a builtin as a kernel would, on the IR interpreter. */
#pragma once

#include "base/job.h"

typedef struct Callee Callee;

/* `shape` is as in Function, and `real` is the name of a type. */
Callee *callee_compile(Job *job, const char *name, const char *shape, const char *real);

/* `queries` has a bit for each IrQuery that holds. */
uint64_t callee_run(Callee *callee, uint32_t queries, const uint64_t *args);
