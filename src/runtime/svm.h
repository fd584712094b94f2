/* Coarse-grained shared virtual memory. */
#pragma once

#include "runtime/context.h"

/* The allocation that holds the pointer or ends at it; zeroes if there is none. */
MemoryRange svm_find(cl_context context, const void *pointer);
/* Lists every allocation in an array for the caller to free. False if memory runs out. */
bool svm_list(cl_context context, MemoryRange **ranges, uint32_t *count);
void svm_free_all(cl_context context);
bool svm_is_supported(cl_context context);
