/* What every file of the builtin library includes. This is OpenCL C; docs/builtins.md explains it.
 *
 * Each .cl file is compiled alone, and sees the exported functions of all the others with no
 * declaration. Static functions are its helpers. `__ir_NAME(...)` is the operation of ir/ops.def
 * with that text, and `__ir_query(QUERY_X)` is a branch that costs nothing. */
#pragma once

#include "ir/immediates.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define EXPORT(rules) __attribute__((overloadable, library(rules)))

/* Exports exactly this overload. */
#define BUILTIN EXPORT(0)

/* Exports a scalar function, and its vector overloads by applying it to each component. A pointer
 * parameter then points to a vector, and steps through its components. */
#define ELEMENTWISE EXPORT(RULE_SCALAR_AND_VECTORS)

/* As ELEMENTWISE, and also with scalars for all of these parameters: fmin(floatn, float) is
 * BROADCAST(ARG(1)). */
#define BROADCAST(parameters) EXPORT(RULE_SCALAR_AND_VECTORS | (parameters))
#define ARG(index) (1 << (index))

/* Elementwise, and returns int 0 or 1. Its vector overloads give 0 or -1, in integers as wide as
 * the components of the first argument. */
#define RELATIONAL EXPORT(RULE_SCALAR_AND_VECTORS | RULE_RELATIONAL)

/* A function with no overloads that the compiler's passes find by name. */
#define ROUTINE __attribute__((library(0)))

#define HELPER static inline __attribute__((overloadable, always_inline))
#define NOINLINE __attribute__((noinline))

/* Each of these applies X to a family of types. For integers: X(type, unsigned type, bits). */
#define EACH_SIGNED(X) X(char, uchar, 8) X(short, ushort, 16) X(int, uint, 32) X(long, ulong, 64)
#define EACH_UNSIGNED(X) \
    X(uchar, uchar, 8) X(ushort, ushort, 16) X(uint, uint, 32) X(ulong, ulong, 64)
#define EACH_INTEGER(X) EACH_SIGNED(X) EACH_UNSIGNED(X)
/* For floats: X(type, unsigned type of that width, bits). */
#define EACH_FLOAT(X) X(half, ushort, 16) X(float, uint, 32) X(double, ulong, 64)
#define EACH_SCALAR(X) EACH_INTEGER(X) EACH_FLOAT(X)

/* The bits of x as a T of the same size. */
#define AS(T, x) AS_EXPANDED(T, x)
#define AS_EXPANDED(T, x) as_##T(x)

/* Applies X(T, width) to each vector width; the second starts with the scalar, whose width is
 * empty. */
#define EACH_VECTOR(X, T) X(T, 2) X(T, 3) X(T, 4) X(T, 8) X(T, 16)
#define EACH_WIDTH(X, T) X(T, ) EACH_VECTOR(X, T)

/* Of integer types. */
#define IS_SIGNED(T) ((T)-1 < 0)
#define MAX_OF(T) ((T)(~0ul >> (64 - 8 * sizeof(T) + IS_SIGNED(T))))
#define MIN_OF(T) ((T)~MAX_OF(T))
