/* NumPy's .npy files: a magic string, a version, the length of a header that is a Python
 * dictionary, and then the numbers. */
#include <ctype.h>
#include <stdlib.h>

#include "cli/array.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_OFFSET = MAGIC_BYTES + 2, HEADER_ALIGNMENT = 64 };

/* What follows the key and its colon, or "". */
static const char *header_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    found = found ? strchr(found, ':') : NULL;
    return found ? found + 1 + strspn(found + 1, " ") : "";
}

static const Scalar *parse_dtype(const char *text)
{
    bool is_plain =
        strlen(text) >= 5 && strchr("'\"", text[0]) && strchr("<|=", text[1]) && text[4] == text[0];
    NumberKind kind = is_plain && text[2] != 'b' ? (NumberKind)text[2] : NUMBER_UNSIGNED;
    return is_plain ? scalar_find(kind, (unsigned)(text[3] - '0')) : NULL;
}

/* NumPy lists the slowest axis first. Axes beyond those that a Shape has are merged. */
static Shape parse_tuple(const char *text)
{
    Shape shape = {0};
    if (*text++ != '(')
        return shape;
    for (char *end; isdigit((uint8_t)*text); text = end + strspn(end, "L, ")) {
        if (shape.dimensions == MAX_DIMENSIONS) {
            size_t *slowest = &shape.size[--shape.dimensions - 1];
            *slowest = shape_count((Shape){2, {slowest[0], slowest[1]}});
        }
        memmove(shape.size + 1, shape.size, shape.dimensions++ * sizeof *shape.size);
        shape.size[0] = strtoull(text, &end, 10);
    }
    return *text != ')' ? (Shape){0} : shape.dimensions ? shape : (Shape){1, {1}};
}

Array npy_decode(Job *job, Bytes file, const char *path)
{
    const char *bytes = file.data;
    if (file.size < LENGTH_OFFSET + 4 || memcmp(bytes, magic, MAGIC_BYTES) != 0)
        diag_fatal(job, 0, "'%s' is not a NumPy array file", path);
    size_t length_bytes = bytes[MAGIC_BYTES] == 1 ? 2 : 4, start = LENGTH_OFFSET + length_bytes;
    uint32_t length = 0;
    memcpy(&length, bytes + LENGTH_OFFSET, length_bytes);
    if (length > file.size - start)
        diag_fatal(job, 0, "'%s' is cut short", path);

    const char *header = arena_strndup(&job->arena, bytes + start, length);
    Array array = {{parse_dtype(header_value(header, "descr")), 1, 1},
                   parse_tuple(header_value(header, "shape")),
                   (char *)bytes + start + length};
    if (!array.type.scalar)
        diag_fatal(job, 0, "'%s' does not hold little-endian integers or floats", path);
    if (!array.shape.dimensions)
        diag_fatal(job, 0, "'%s' has no valid shape", path);
    if (starts_with(header_value(header, "fortran_order"), "True"))
        diag_fatal(job, 0, "'%s' is in Fortran order; save numpy.ascontiguousarray of it", path);
    if (shape_count(array.shape) > (file.size - start - length) / array.type.scalar->bytes)
        diag_fatal(job, 0, "'%s' is cut short", path);
    return array;
}

void npy_encode(const Array *array, Buffer *out)
{
    ElementType type = array->type;
    buffer_append(out, magic, MAGIC_BYTES);
    buffer_append(out, "\1\0\0\0", 4);
    buffer_printf(out, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                  type.scalar->bytes == 1 ? '|' : '<', type.scalar->kind, type.scalar->bytes);
    for (unsigned i = array->shape.dimensions; i--;)
        buffer_printf(out, "%zu, ", array->shape.size[i]);
    if (type.components > 1)
        buffer_printf(out, "%u", type.components);
    buffer_puts(out, "), }");
    while ((out->len + 1) % HEADER_ALIGNMENT)
        buffer_putc(out, ' ');
    buffer_putc(out, '\n');
    uint16_t length = (uint16_t)(out->len - LENGTH_OFFSET - sizeof length);
    memcpy(out->data + LENGTH_OFFSET, &length, sizeof length);

    size_t step = (size_t)type.stride * type.scalar->bytes;
    for (size_t offset = 0, end = array_bytes(array); offset < end; offset += step)
        buffer_append(out, (char *)array->data + offset,
                      (size_t)type.components * type.scalar->bytes);
}
