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

Number array_get(const Array *array, size_t index)
{
    const Scalar *scalar = array->type.scalar;
    uint64_t bits = 0;
    memcpy(&bits, scalar_address(array, index), scalar->bytes);
    if (scalar->kind == NUMBER_UNSIGNED)
        return bits;
    if (scalar->kind == NUMBER_SIGNED)
        return sign_extend(bits, scalar->bytes * 8);
    return scalar->bytes == 8   ? double_from_bits(bits)
           : scalar->bytes == 4 ? float_from_bits((uint32_t)bits)
                                : half_to_float((uint16_t)bits);
}

void array_set(Array *array, size_t index, Number value)
{
    const Scalar *scalar = array->type.scalar;
    uint64_t bits = 0;
    if (scalar->kind == NUMBER_FLOAT) {
        bits = scalar->bytes == 8   ? double_bits((double)value)
               : scalar->bytes == 4 ? float_bits((float)value)
                                    : half_from_double((double)value);
    } else if (fabsl(value) <= UINT64_MAX) {
        bits = (uint64_t)rintl(fabsl(value));
        bits = value < 0 ? -bits : bits;
    }
    memcpy(scalar_address(array, index), &bits, scalar->bytes);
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
    for (size_t i = 0; i < count; i++)
        if (type.scalar == array->type.scalar) /* which keeps the payload of a NaN */
            memcpy(scalar_address(&converted, i), scalar_address(array, i), type.scalar->bytes);
        else
            array_set(&converted, i, array_get(array, i));
    return converted;
}

/* With the fewest digits that read back as the same value. */
static void print_scalar(const Array *array, size_t index, Buffer *out)
{
    Number value = array_get(array, index);
    char text[40];
    uint64_t storage;
    Array copy = {{array->type.scalar, 1, 1}, .data = &storage};
    if (value == rintl(value) && fabsl(value) <= UINT64_MAX) {
        buffer_printf(out, "%.0Lf", value);
        return;
    }
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, value);
        array_set(&copy, 0, strtod(text, NULL));
        if (array_get(&copy, 0) == value)
            break;
    }
    buffer_puts(out, text);
}

void array_print(const Array *array, Buffer *out)
{
    size_t count = shape_count(array->shape), width = array->type.components;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < width; c++) {
            buffer_puts(out, c ? "," : "");
            print_scalar(array, i * width + c, out);
        }
        buffer_putc(out, (i + 1) % array->shape.size[0] ? ' ' : '\n');
    }
}
