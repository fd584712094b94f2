/* PNG files. Values pass through with no change of gamma, which rules out libpng's simple calls. */
#include <endian.h>
#include <png.h>

#include "cli/array.h"

enum { MAX_CHANNELS = 4, MAX_PIXELS = 1 << 28, QUICK_COMPRESSION = 2 };

/* libpng's memory is the job's, so that a failure may unwind through it. */
typedef struct Stream {
    Job *job;
    const char *verb, *path;
    Bytes unread;
    Buffer *written;
} Stream;

static void on_error(png_structp png, const char *message)
{
    const Stream *stream = png_get_error_ptr(png);
    diag_fatal(stream->job, 0, "cannot %s the picture '%s': %s", stream->verb, stream->path,
               message);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void *allocate(png_structp png, png_alloc_size_t size)
{
    enum { ALIGNMENT = 16 };
    char *block = arena_alloc(png_get_mem_ptr(png), size + ALIGNMENT);
    return block + -(uintptr_t)block % ALIGNMENT;
}

static void release(png_structp png, void *block)
{
    (void)png, (void)block;
}

static void read_bytes(png_structp png, png_bytep data, size_t size)
{
    Bytes *unread = &((Stream *)png_get_io_ptr(png))->unread;
    if (size > unread->size)
        png_error(png, "it is cut short");
    memcpy(data, unread->data, size);
    *unread = (Bytes){(const char *)unread->data + size, unread->size - size};
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    buffer_append(((Stream *)png_get_io_ptr(png))->written, data, size);
}

static void flush(png_structp png)
{
    (void)png;
}

static unsigned full_intensity(const Scalar *scalar)
{
    return scalar->kind == NUMBER_FLOAT                            ? 1
           : scalar->kind == NUMBER_UNSIGNED && scalar->bytes == 2 ? UINT16_MAX
                                                                   : UINT8_MAX;
}

static Number channel_of(const uint16_t rgba[MAX_CHANNELS], unsigned channel, unsigned channels)
{
    if (channels > 2 || channel)
        return be16toh(rgba[channels > 2 ? channel : 3]);
    /* Luma, by ITU-R BT.601. */
    return (Number)(299 * be16toh(rgba[0]) + 587 * be16toh(rgba[1]) + 114 * be16toh(rgba[2])) /
           1000;
}

Array picture_decode(Job *job, Bytes file, ElementType type, const char *path)
{
    if (type.components > MAX_CHANNELS)
        diag_fatal(job, 0, "the pixels of '%s' cannot be %s; add a type, as in %s:%s4", path,
                   element_type_name(&job->arena, type), path, type.scalar->name);
    Stream stream = {job, "read", path, file};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &stream, on_error, on_warning,
                                               &job->arena, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &stream, read_bytes);
    png_read_info(png, info);
    Shape shape = {2, {png_get_image_width(png, info), png_get_image_height(png, info)}};
    size_t pixels = shape_count(shape);
    if (pixels > MAX_PIXELS)
        diag_fatal(job, 0, "'%s' has more than the limit of %d pixels", path, MAX_PIXELS);
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    uint16_t *rgba = NEW_UNINIT(&job->arena, uint16_t, pixels * MAX_CHANNELS);
    for (int passes = png_set_interlace_handling(png); passes--;)
        for (size_t row = 0; row < pixels; row += shape.size[0])
            png_read_row(png, (png_bytep)(rgba + row * MAX_CHANNELS), NULL);

    Array array = array_new(job, type, shape);
    Number scale = (Number)full_intensity(type.scalar) / UINT16_MAX;
    for (size_t i = 0; i < pixels; i++)
        for (unsigned c = 0; c < type.components; c++)
            array_set(&array, i * type.components + c,
                      channel_of(rgba + i * MAX_CHANNELS, c, type.components) * scale);
    return array;
}

void picture_check(Job *job, const Array *array, const char *path)
{
    if (array->shape.dimensions != 2 || array->type.components > MAX_CHANNELS ||
        shape_count(array->shape) > MAX_PIXELS)
        diag_fatal(job, 0,
                   "cannot make the picture '%s' of %s %s: it takes WIDTHxHEIGHT elements of one "
                   "to four components, as in zeros:640x480:uchar4",
                   path, shape_text(&job->arena, array->shape),
                   element_type_name(&job->arena, array->type));
}

void picture_encode(Job *job, const Array *array, const char *path, Buffer *out)
{
    static const int colours[MAX_CHANNELS] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA,
                                              PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    unsigned full = full_intensity(array->type.scalar), level_bytes = full == UINT16_MAX ? 2 : 1;
    Stream stream = {job, "make", path, .written = out};
    png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &stream, on_error,
                                                on_warning, &job->arena, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &stream, write_bytes, flush);
    png_set_compression_level(png, QUICK_COMPRESSION);
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_IHDR(png, info, (png_uint_32)array->shape.size[0], (png_uint_32)array->shape.size[1],
                 8 * (int)level_bytes, colours[array->type.components - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);

    size_t row_levels = array->shape.size[0] * array->type.components;
    uint8_t *row = arena_alloc(&job->arena, row_levels * level_bytes + 1);
    double brightest = (double)low_mask(8 * level_bytes);
    for (size_t start = 0; start < array_scalars(array); start += row_levels) {
        for (size_t i = 0; i < row_levels; i++) {
            double value = (double)array_get(array, start + i) * (brightest / full);
            uint16_t level = (uint16_t)(value > 0 ? MIN(value, brightest) + 0.5 : 0);
            memcpy(row + i * level_bytes, &level, sizeof level);
        }
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}
