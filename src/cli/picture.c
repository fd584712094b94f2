/* PNG files, with 8 bits a channel. Values pass through with no change of gamma. */
#include <math.h>
#include <png.h>

#include "cli/array.h"

enum { MAX_CHANNELS = 4, MAX_PIXELS = 1 << 28 };

static Number full_intensity(const Scalar *scalar)
{
    return scalar->kind == NUMBER_FLOAT                            ? 1
           : scalar->kind == NUMBER_UNSIGNED && scalar->bytes == 2 ? UINT16_MAX
                                                                   : UINT8_MAX;
}

static Number channel_of(const uint8_t rgba[MAX_CHANNELS], unsigned channel, unsigned channels)
{
    if (channels > 2)
        return rgba[channel];
    /* Luma, by ITU-R BT.601. */
    return channel ? rgba[3] : (Number)(299 * rgba[0] + 587 * rgba[1] + 114 * rgba[2]) / 1000;
}

Array picture_decode(Job *job, Bytes file, ElementType type, const char *path)
{
    if (type.components > MAX_CHANNELS)
        diag_fatal(job, 0, "the pixels of '%s' cannot be %s; add a type, as in %s:%s4", path,
                   element_type_name(&job->arena, type), path, type.scalar->name);
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&image, file.data, file.size))
        diag_fatal(job, 0, "cannot read the picture '%s': %s", path, image.message);
    Shape shape = {2, {image.width, image.height}};
    size_t pixels = shape_count(shape);
    if (pixels > MAX_PIXELS) {
        png_image_free(&image);
        diag_fatal(job, 0, "'%s' has more than the limit of %d pixels", path, MAX_PIXELS);
    }
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    uint8_t *rgba = arena_alloc(&job->arena, pixels * MAX_CHANNELS);
    if (!png_image_finish_read(&image, NULL, rgba, 0, NULL))
        diag_fatal(job, 0, "cannot read the picture '%s': %s", path, image.message);

    Array array = array_new(job, type, shape);
    Number scale = full_intensity(type.scalar) / UINT8_MAX;
    for (size_t i = 0; i < pixels; i++)
        for (unsigned c = 0; c < type.components; c++)
            array_set(&array, i * type.components + c,
                      channel_of(rgba + i * MAX_CHANNELS, c, type.components) * scale);
    return array;
}

void picture_encode(Job *job, const Array *array, const char *path, Buffer *out)
{
    static const png_uint_32 formats[MAX_CHANNELS] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA,
                                                      PNG_FORMAT_RGB, PNG_FORMAT_RGBA};
    unsigned channels = array->type.components;
    if (array->shape.dimensions != 2 || channels > MAX_CHANNELS ||
        shape_count(array->shape) > MAX_PIXELS)
        diag_fatal(job, 0,
                   "cannot make the picture '%s' of %s %s: it takes WIDTHxHEIGHT elements of one "
                   "to four components, as in zeros:640x480:uchar4",
                   path, shape_text(&job->arena, array->shape),
                   element_type_name(&job->arena, array->type));
    size_t count = array_scalars(array);
    uint8_t *levels = arena_alloc(&job->arena, count);
    Number scale = UINT8_MAX / full_intensity(array->type.scalar);
    for (size_t i = 0; i < count; i++)
        levels[i] = (uint8_t)lrint(fmin(fmax((double)(array_get(array, i) * scale), 0), UINT8_MAX));

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)array->shape.size[0],
                       .height = (png_uint_32)array->shape.size[1],
                       .format = formats[channels - 1]};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    if (!png_image_write_to_memory(&image, buffer_extend(out, size), &size, 0, levels, 0, NULL))
        diag_fatal(job, 0, "cannot make the picture '%s': %s", path, image.message);
    out->len = (uint32_t)size;
}
