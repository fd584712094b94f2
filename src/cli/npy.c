/* NumPy's .npy files: a magic string, a version, the length of a header that is a Python
 * dictionary, and then the numbers. */
#include <ctype.h>
#include <stdlib.h>

#include "cli/array.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_OFFSET = MAGIC_BYTES + 2, HEADER_ALIGNMENT = 64 };
enum { MAX_AXES = 64 };

/* What follows the key and its colon, or "". */
static const char *header_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    found = found ? strchr(found, ':') : NULL;
    return found ? found + 1 + strspn(found + 1, " ") : "";
}

typedef struct Layout {
    const Scalar *scalar;
    unsigned parts; /* two for a complex number */
    bool is_big_endian, is_fortran;
    VEC(size_t) axes; /* the slowest in C order first */
} Layout;

/* Reads '<f4' and the like. */
static void parse_dtype(const char *text, Layout *layout)
{
    if (strlen(text) < 5 || !strchr("'\"", text[0]) || !strchr("<>|=", text[1]))
        return;
    char *end;
    unsigned long bytes = strtoul(text + 3, &end, 10);
    layout->is_big_endian = text[1] == '>';
    layout->parts = text[2] == 'c' ? 2 : 1;
    NumberKind kind = text[2] == 'c'   ? NUMBER_FLOAT
                      : text[2] == 'b' ? NUMBER_UNSIGNED
                                       : (NumberKind)text[2];
    if (*end == text[0] && bytes <= 16)
        layout->scalar = scalar_find(kind, (unsigned)bytes / layout->parts);
}

static bool parse_axes(Arena *arena, const char *text, Layout *layout)
{
    if (*text++ != '(')
        return false;
    for (char *end; isdigit((uint8_t)*text); text = end + strspn(end, "L, "))
        VEC_PUSH(arena, layout->axes, strtoull(text, &end, 10));
    if (!layout->axes.len)
        VEC_PUSH(arena, layout->axes, 1);
    return *text == ')' && layout->axes.len <= MAX_AXES;
}

/* Axes beyond those that a Shape has are merged into its slowest. */
static Shape shape_of(const Layout *layout)
{
    Shape shape = {layout->parts > 1, {layout->parts}};
    for (uint32_t i = layout->axes.len; i--;) {
        size_t size = layout->axes.data[i];
        if (shape.dimensions == MAX_DIMENSIONS)
            size = shape_count((Shape){2, {size, shape.size[--shape.dimensions]}});
        shape.size[shape.dimensions++] = size;
    }
    return shape;
}

/* Where Fortran order keeps the number that has this index in C order. */
static size_t fortran_index(const Layout *layout, size_t index)
{
    size_t place = 0;
    for (uint32_t i = layout->axes.len; i--; index /= layout->axes.data[i])
        place = place * layout->axes.data[i] + index % layout->axes.data[i];
    return place;
}

/* A copy that is little-endian and in C order. */
static Array straighten(Job *job, const Array *stored, const Layout *layout)
{
    Array array = {stored->type, stored->shape, arena_alloc(&job->arena, array_bytes(stored))};
    size_t bytes = layout->scalar->bytes, flip = layout->is_big_endian ? bytes - 1 : 0;
    for (size_t i = 0, count = array_scalars(&array), parts = layout->parts; i < count; i++) {
        size_t from = layout->is_fortran ? fortran_index(layout, i / parts) * parts + i % parts : i;
        for (size_t b = 0; b < bytes; b++)
            ((char *)array.data)[i * bytes + b] = ((char *)stored->data)[from * bytes + (b ^ flip)];
    }
    return array;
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
    Layout layout = {.is_fortran = starts_with(header_value(header, "fortran_order"), "True")};
    parse_dtype(header_value(header, "descr"), &layout);
    if (!layout.scalar)
        diag_fatal(job, 0, "'%s' does not hold integers, floats or complex numbers", path);
    if (!parse_axes(&job->arena, header_value(header, "shape"), &layout))
        diag_fatal(job, 0, "'%s' has no valid shape", path);
    Array array = {{layout.scalar, 1, 1}, shape_of(&layout), (char *)bytes + start + length};
    if (shape_count(array.shape) > (file.size - start - length) / array.type.scalar->bytes)
        diag_fatal(job, 0, "'%s' is cut short", path);
    return layout.is_fortran || layout.is_big_endian ? straighten(job, &array, &layout) : array;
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

    if (type.stride == type.components) {
        buffer_append(out, array->data, array_bytes(array));
        return;
    }
    size_t step = (size_t)type.stride * type.scalar->bytes;
    for (size_t offset = 0, end = array_bytes(array); offset < end; offset += step)
        buffer_append(out, (char *)array->data + offset,
                      (size_t)type.components * type.scalar->bytes);
}
