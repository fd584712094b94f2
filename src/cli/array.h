/* The typed, shaped data that `cruller run` gives to kernels, and its file formats. */
#pragma once

#include "cli/cli.h"

typedef enum NumberKind {
    NUMBER_SIGNED = 'i', /* NumPy's letters */
    NUMBER_UNSIGNED = 'u',
    NUMBER_FLOAT = 'f',
} NumberKind;

typedef struct Scalar {
    const char *name;
    NumberKind kind;
    unsigned bytes;
} Scalar;

typedef struct ElementType {
    const Scalar *scalar; /* NULL if the type is unknown */
    unsigned components;
    unsigned stride; /* in scalars: 4 for OpenCL's 3-vectors, unless they are packed */
} ElementType;

enum { MAX_DIMENSIONS = 4 };

/* The first size varies fastest, as in a global size. With no dimensions there is no shape. */
typedef struct Shape {
    unsigned dimensions;
    size_t size[MAX_DIMENSIONS];
} Shape;

typedef struct Array {
    ElementType type;
    Shape shape;
    void *data;
} Array;

/* Holds every value of every scalar type. */
typedef long double Number;

const Scalar *scalar_find(NumberKind kind, unsigned bytes);
/* Either signedness will do for an integer, so that -1 and 0xffffffff mean the same bits. */
bool scalar_holds(const Scalar *scalar, Number value);
/* Reads "float4" or "uint*". */
ElementType element_type_parse(const char *name);
const char *element_type_name(Arena *arena, ElementType type);
/* Reads "640x480" or "640,480". */
Shape shape_parse(const char *text);
const char *shape_text(Arena *arena, Shape shape);
/* SIZE_MAX if it overflows. */
size_t shape_count(Shape shape);

/* Zeroed, aligned for any use, and kept until the process ends. Unmapped pages lie on both sides,
 * so that a native kernel that strays faults instead of changing the command's own data. */
Array array_new(Job *job, ElementType type, Shape shape);
size_t array_bytes(const Array *array);
/* Scalars are counted and indexed without the padding of 3-vectors. */
size_t array_scalars(const Array *array);
Number array_get(const Array *array, size_t index);
/* Integers round to nearest, and wrap. */
void array_set(Array *array, size_t index, Number value);
/* The same scalars as another type, regrouped if its vectors have another width. */
Array array_convert(Job *job, const Array *array, ElementType type, const char *path);

typedef enum FileFormat {
    FORMAT_RAW,
    FORMAT_NUMPY,
    FORMAT_PNG,
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_FOREIGN, /* well known, and so surely not meant as raw bytes */
} FileFormat;

#define FORMAT_NAMES ".npy, .png, .txt or .csv"

/* By the extension. */
FileFormat file_format(const char *path);
/* By the first bytes, for pipes and other files whose names say nothing. */
FileFormat content_format(Bytes file);

/* Lines of one length give two dimensions. With commas as the separator, one dimension is written
 * as a column. */
Array table_decode(Job *job, Bytes file, ElementType type, const char *path);
void table_encode(const Array *array, char separator, Buffer *out);

/* A vector's components are the last axis of a NumPy array. One that is read has scalars. */
Array npy_decode(Job *job, Bytes file, const char *path);
void npy_encode(const Array *array, Buffer *out);

/* One to four components are grey, grey and alpha, RGB and RGBA. Full intensity is 1 in floats,
 * 65535 in ushorts and 255 in other integers. */
Array picture_decode(Job *job, Bytes file, ElementType type, const char *path);
/* Fails the job unless the array can be encoded. */
void picture_check(Job *job, const Array *array, const char *path);
void picture_encode(Job *job, const Array *array, const char *path, Buffer *out);
