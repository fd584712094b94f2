/* The operations that sub-groups and work-groups reduce and scan by. */
#pragma once

#include "builtins/library.h"

#define COMBINE_add(x, y) ((x) + (y))
#define COMBINE_min(x, y) min(x, y)
#define COMBINE_max(x, y) max(x, y)

/* These apply X(type, operation, identity). */
#define EACH_INTEGER_OPERATION(X, T) X(T, add, (T)0) X(T, min, MAX_OF(T)) X(T, max, MIN_OF(T))
#define EACH_FLOAT_OPERATION(X, T) X(T, add, (T)0) X(T, min, (T)INFINITY) X(T, max, (T)-INFINITY)
