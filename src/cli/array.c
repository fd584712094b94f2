#include "cli/array.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/half.h"

enum { ARRAY_ALIGNMENT = 128, GUARD_BYTES = 16 << 20 };

static const Scalar scalars[] = {
    {"char", NUMBER_SIGNED, 1},     {"uchar", NUMBER_UNSIGNED, 1}, {"short", NUMBER_SIGNED, 2},
    {"ushort", NUMBER_UNSIGNED, 2}, {"int", NUMBER_SIGNED, 4},     {"uint", NUMBER_UNSIGNED, 4},
    {"long", NUMBER_SIGNED, 8},     {"ulong", NUMBER_UNSIGNED, 8}, {"half", NUMBER_FLOAT, 2},
    {"float", NUMBER_FLOAT, 4},     {"double", NUMBER_FLOAT, 8},
};

const Scalar *scalar_find(NumberKind kind, unsigned bytes)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].kind == kind && scalars[i].bytes == bytes)
            return &scalars[i];
    return NULL;
}

bool scalar_holds(const Scalar *scalar, Number value)
{
    Number limit = (Number)low_mask(scalar->bytes * 8);
    return scalar->kind == NUMBER_FLOAT ||
           (value == rintl(value) && value <= limit && value >= -(limit + 1) / 2);
}

ElementType element_type_parse(const char *name)
{
    if (starts_with(name, "atomic_"))
        name += strlen("atomic_");
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (!starts_with(name, scalars[i].name))
            continue;
        char *end = (char *)name + strlen(scalars[i].name);
        unsigned long width = isdigit((uint8_t)*end) ? strtoul(end, &end, 10) : 1;
        if ((!*end || !strcmp(end, "*")) && width <= 16 && (is_pow2(width) || width == 3))
            return (ElementType){&scalars[i], (unsigned)width, width == 3 ? 4 : (unsigned)width};
    }
    return (ElementType){0};
}

const char *element_type_name(Arena *arena, ElementType type)
{
    return type.components == 1 ? type.scalar->name
                                : arena_printf(arena, "%s%u", type.scalar->name, type.components);
}

Shape shape_parse(const char *text)
{
    Shape shape = {0};
    for (char *end; shape.dimensions < MAX_DIMENSIONS && isdigit((uint8_t)*text); text = end + 1) {
        shape.size[shape.dimensions++] = strtoull(text, &end, 10);
        if (!*end)
            return shape;
        if (*end != 'x' && *end != ',')
            break;
    }
    return (Shape){0};
}

const char *shape_text(Arena *arena, Shape shape)
{
    Buffer text = {.arena = arena};
    for (unsigned i = 0; i < shape.dimensions; i++)
        buffer_printf(&text, i ? "x%zu" : "%zu", shape.size[i]);
    return buffer_text(&text);
}

size_t shape_count(Shape shape)
{
    size_t count = 1;
    for (unsigned i = 0; i < shape.dimensions; i++)
        if (__builtin_mul_overflow(count, shape.size[i], &count))
            count = SIZE_MAX;
    return count;
}

size_t array_bytes(const Array *array)
{
    return shape_count(array->shape) * array->type.stride * array->type.scalar->bytes;
}

size_t array_scalars(const Array *array)
{
    return shape_count(array->shape) * array->type.components;
}

Array array_new(Job *job, ElementType type, Shape shape)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (shape_count(shape) > memory / type.stride / type.scalar->bytes)
        diag_fatal(job, 0, "%s elements of %s do not fit in this machine's memory",
                   shape_text(&job->arena, shape), element_type_name(&job->arena, type));
    Array array = {type, shape};
    size_t bytes = align_up(array_bytes(&array), ARRAY_ALIGNMENT);
    size_t mapped = align_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
    char *block =
        mmap(NULL, mapped + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED || mprotect(block + GUARD_BYTES, mapped, PROT_READ | PROT_WRITE) != 0)
        job_out_of_memory(job);
    array.data = block + GUARD_BYTES + mapped - bytes;
    return array;
}

static char *scalar_address(const Array *array, size_t index)
{
    ElementType type = array->type;
    if (type.stride != type.components)
        index = index / type.components * type.stride + index % type.components;
    return (char *)array->data + index * type.scalar->bytes;
}

/* Copies of known sizes are single moves. */
static void copy_scalar(void *to, const void *from, unsigned bytes)
{
    switch (bytes) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8);
    }
}

Number array_get(const Array *array, size_t index)
{
    const Scalar *scalar = array->type.scalar;
    uint64_t bits = 0;
    copy_scalar(&bits, scalar_address(array, index), scalar->bytes);
    if (scalar->kind == NUMBER_UNSIGNED)
        return bits;
    if (scalar->kind == NUMBER_SIGNED)
        return sign_extend(bits, scalar->bytes * 8);
    return sized_float_value(bits, scalar->bytes);
}

void array_set(Array *array, size_t index, Number value)
{
    const Scalar *scalar = array->type.scalar;
    uint64_t bits = 0;
    if (scalar->kind == NUMBER_FLOAT) {
        bits = sized_float_bits((double)value, scalar->bytes);
    } else if (fabsl(value) <= INT32_MAX) { /* which needs no slow long double rounding */
        bits = (uint64_t)lrint((double)value);
    } else if (fabsl(value) <= UINT64_MAX) {
        bits = (uint64_t)rintl(fabsl(value));
        bits = value < 0 ? -bits : bits;
    }
    copy_scalar(scalar_address(array, index), &bits, scalar->bytes);
}

Array array_convert(Job *job, const Array *array, ElementType type, const char *path)
{
    size_t count = array_scalars(array);
    if (count % type.components)
        diag_fatal(job, 0, "'%s' holds %zu numbers, which is not a whole number of %s", path, count,
                   element_type_name(&job->arena, type));
    Shape shape = array->shape;
    if (type.components != array->type.components) {
        if (array->type.components == 1 && shape.dimensions > 1 && shape.size[0] == type.components)
            memmove(shape.size, shape.size + 1, --shape.dimensions * sizeof *shape.size);
        else
            shape = (Shape){1, {count / type.components}};
    }
    Array converted = array_new(job, type, shape);
    if (type.scalar == array->type.scalar && array_bytes(&converted) == array_bytes(array)) {
        memcpy(converted.data, array->data, array_bytes(array));
        return converted;
    }
    for (size_t i = 0; i < count; i++)
        if (type.scalar == array->type.scalar) /* which keeps the payload of a NaN */
            memcpy(scalar_address(&converted, i), scalar_address(array, i), type.scalar->bytes);
        else
            array_set(&converted, i, array_get(array, i));
    return converted;
}

FileFormat file_format(const char *path)
{
    static const char *const extensions[] = {
        [FORMAT_NUMPY] = ".npy",
        [FORMAT_PNG] = ".png",
        [FORMAT_TEXT] = ".txt .tsv",
        [FORMAT_CSV] = ".csv",
        [FORMAT_FOREIGN] = ".bmp .exr .gif .h5 .jpeg .jpg .json .npz .pgm .ppm .tif .tiff .xlsx",
    };
    const char *dot = strrchr(path, '.');
    for (FileFormat format = FORMAT_NUMPY; dot && format <= FORMAT_FOREIGN; format++)
        if (has_word(extensions[format], dot))
            return format;
    return FORMAT_RAW;
}

FileFormat content_format(Bytes file)
{
    enum { MAGIC_BYTES = 6 };
    return file.size < MAGIC_BYTES                          ? FORMAT_RAW
           : !memcmp(file.data, "\x93NUMPY", MAGIC_BYTES)   ? FORMAT_NUMPY
           : !memcmp(file.data, "\x89PNG\r\n", MAGIC_BYTES) ? FORMAT_PNG
                                                            : FORMAT_RAW;
}
