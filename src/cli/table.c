/* Arrays as text: a line for each row, and spaces, commas or semicolons between the numbers. */
#include <math.h>
#include <stdlib.h>

#include "cli/array.h"

typedef struct Table {
    Job *job;
    const char *path;
    const Scalar *scalar;
    VEC(Number) numbers;
    unsigned line;
    bool has_semicolons, has_decimal_commas, has_points;
} Table;

static const char spaces[] = " \t\f\v\"";

/* A spreadsheet's #N/A is not one. */
static bool ends_row(const char *text)
{
    return !*text || (*text == '#' && (!text[1] || strchr(" \t#", text[1])));
}

/* Where semicolons part the cells, a comma is the decimal point, and then 3.000 may be 3000. */
static void translate_semicolons(Table *table, char *text)
{
    for (; !ends_row(text); text++) {
        table->has_decimal_commas |= *text == ',';
        table->has_points |= *text == '.';
        *text = (char)(*text == ',' ? '.' : *text == ';' ? ',' : *text);
    }
    if (table->has_decimal_commas && table->has_points)
        diag_fatal(table->job, 0,
                   "%s:%u: the numbers have both decimal commas and points; save them with no "
                   "mark for thousands",
                   table->path, table->line);
}

static void read_row(Table *table, char *text)
{
    const char *start = text, *semicolon = strchr(text, ';');
    table->has_semicolons |= semicolon && semicolon < strchrnul(text, '#');
    if (table->has_semicolons)
        translate_semicolons(table, text);
    if (!text[strspn(text, " \t,")])
        return;
    for (text += strspn(text, spaces); !ends_row(text); text += strspn(text, spaces)) {
        int length = (int)strcspn(text, " \t\f\v\",");
        char *end;
        Number value = strtold(text, &end);
        if (!length)
            diag_fatal(table->job, 0, "%s:%u: a number is missing before a comma", table->path,
                       table->line);
        if (end != text + length || !scalar_holds(table->scalar, value))
            diag_fatal(table->job, 0,
                       "%s:%u: '%.*s' is not a value of %s; for the file's bytes, give %s:raw",
                       table->path, table->line, MIN(length, 40), text, table->scalar->name,
                       table->path);
        VEC_PUSH(&table->job->arena, table->numbers, value);
        if (*end == ',' && text > start && text[-1] == '"')
            diag_fatal(table->job, 0, "%s:%u: a quoted number holds a comma", table->path,
                       table->line);
        text = end + strspn(end, spaces);
        text += *text == ',';
    }
}

Array table_decode(Job *job, Bytes file, ElementType type, const char *path)
{
    char *rest = arena_strndup(&job->arena, file.data, file.size);
    if (strlen(rest) != file.size)
        diag_fatal(job, 0, "'%s' is not UTF-8 text; for its bytes, give %s:raw", path, path);
    rest += starts_with(rest, "\xef\xbb\xbf") ? 3 : 0;
    Table table = {job, path, type.scalar};
    size_t columns = 0;
    bool is_even = true;
    while (rest) {
        size_t before = table.numbers.len;
        bool ends_in_pair = starts_with(rest + strcspn(rest, "\r\n"), "\r\n");
        table.line++;
        read_row(&table, strsep(&rest, "\r\n"));
        rest = ends_in_pair ? rest + 1 : rest;
        size_t count = table.numbers.len - before;
        columns = columns ? columns : count;
        is_even &= !count || count == columns;
    }
    size_t count = table.numbers.len, width = columns / type.components;
    if (count % type.components)
        diag_fatal(job, 0, "'%s' holds %zu numbers, which is not a whole number of %s", path, count,
                   element_type_name(&job->arena, type));
    bool is_grid = is_even && width > 1 && columns < count && columns % type.components == 0;
    Shape shape =
        is_grid ? (Shape){2, {width, count / columns}} : (Shape){1, {count / type.components}};
    Array array = array_new(job, type, shape);
    for (size_t i = 0; i < count; i++)
        array_set(&array, i, table.numbers.data[i]);
    return array;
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
    /* Every decimal of this many digits survives, and %g drops the zeros that a shorter one gains.
     */
    unsigned bytes = array->type.scalar->bytes;
    for (int digits = bytes == 8 ? 15 : bytes == 4 ? 6 : 3; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        array_set(&copy, 0, strtod(text, NULL));
        if (array_get(&copy, 0) == value)
            break;
    }
    buffer_puts(out, text);
}

void table_encode(const Array *array, char separator, Buffer *out)
{
    size_t count = shape_count(array->shape), width = array->type.components;
    size_t row = separator == ',' && array->shape.dimensions == 1 ? 1 : array->shape.size[0];
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < width; c++) {
            buffer_puts(out, c ? "," : "");
            print_scalar(array, i * width + c, out);
        }
        buffer_putc(out, (i + 1) % row ? separator : '\n');
    }
}
