#include "sim/texture.h"

#include <math.h>

/* The two pixels that a coordinate lies between, and the share of the second. */
typedef struct Taps {
    int32_t index[2];
    float weight;
} Taps;

static unsigned dimensions(const ImageView *image)
{
    return image->shape == IMAGE_3D ? 3 : image->shape >= IMAGE_2D ? 2 : 1;
}

static bool is_array(const ImageView *image)
{
    return image->shape == IMAGE_1D_ARRAY || image->shape == IMAGE_2D_ARRAY;
}

void texture_extent(const ImageView *image, uint32_t extent[3])
{
    extent[0] = image->width;
    extent[1] = image->height;
    extent[2] = image->depth;
    if (is_array(image))
        extent[dimensions(image)] = image->layers;
}

void *texture_pixel(const ImageView *image, const int32_t coordinates[3])
{
    size_t pitches[3] = {pixel_size(image->channel_order, image->channel_type),
                         image->shape == IMAGE_1D_ARRAY ? image->slice_pitch : image->row_pitch,
                         image->slice_pitch};
    uint32_t extent[3];
    texture_extent(image, extent);
    char *pixel = image->data;
    for (unsigned i = 0; i < dimensions(image) + is_array(image); i++) {
        if ((uint32_t)coordinates[i] >= extent[i])
            return NULL;
        pixel += (size_t)coordinates[i] * pitches[i];
    }
    return pixel;
}

Color texture_fetch(const ImageView *image, const int32_t coordinates[3])
{
    const void *pixel = texture_pixel(image, coordinates);
    return pixel ? pixel_read(image->channel_order, image->channel_type, pixel)
                 : pixel_border(image->channel_order, image->channel_type);
}

/* Takes a NaN to `low`. */
static float clamp(float x, float low, float high)
{
    return x > low ? MIN(x, high) : low;
}

/* Unlike floorf and rintf, these need no library call. |x| is below 2^31. */
static int32_t round_down(float x)
{
    return (int32_t)x - (x < (float)(int32_t)x);
}

static int32_t round_to_even(float x)
{
    int32_t below = round_down(x);
    float fraction = x - (float)below;
    return below + (fraction > 0.5f || (fraction == 0.5f && below & 1));
}

static Taps find_taps(uint32_t sampler, bool is_linear, float s, int32_t size)
{
    unsigned mode = sampler & SAMPLER_ADDRESS_MASK;
    s = clamp(s, -0x1p30f, 0x1p30f);
    if (mode == SAMPLER_ADDRESS_REPEAT)
        s -= (float)round_down(s);
    else if (mode == SAMPLER_ADDRESS_MIRRORED_REPEAT)
        s = fabsf(s - 2 * (float)round_to_even(s / 2));
    float u = sampler & SAMPLER_NORMALIZED ? s * (float)size : s;
    u = clamp(is_linear ? u - 0.5f : u, -2, (float)size + 1);
    int32_t first = round_down(u);
    Taps taps = {{first, first + 1}, u - (float)first};
    for (int32_t *index = taps.index; index < taps.index + 2; index++) {
        if (mode == SAMPLER_ADDRESS_REPEAT)
            *index += *index < 0 ? size : *index >= size ? -size : 0;
        else if (mode == SAMPLER_ADDRESS_CLAMP_TO_EDGE || mode == SAMPLER_ADDRESS_MIRRORED_REPEAT)
            *index = MIN(MAX(*index, 0), size - 1);
    }
    return taps;
}

Color texture_sample(const ImageView *image, uint32_t sampler, const float coordinates[3])
{
    bool is_linear =
        sampler & SAMPLER_FILTER_LINEAR && pixel_color_kind(image->channel_type) == COLOR_FLOAT;
    unsigned count = dimensions(image);
    uint32_t extent[3];
    texture_extent(image, extent);
    Taps taps[3];
    int32_t at[3] = {0};
    for (unsigned i = 0; i < count; i++) {
        taps[i] = find_taps(sampler, is_linear, coordinates[i], (int32_t)extent[i]);
        at[i] = taps[i].index[0];
    }
    if (is_array(image))
        at[count] = round_to_even(clamp(coordinates[count], 0, (float)image->layers - 1));
    if (!is_linear)
        return texture_fetch(image, at);

    Color sum = {0};
    for (unsigned corner = 0; corner < 1u << count; corner++) {
        float weight = 1;
        for (unsigned i = 0; i < count; i++) {
            at[i] = taps[i].index[corner >> i & 1];
            weight *= corner >> i & 1 ? taps[i].weight : 1 - taps[i].weight;
        }
        if (weight == 0)
            continue;
        Color pixel = texture_fetch(image, at);
        for (unsigned channel = 0; channel < 4; channel++)
            sum.f[channel] += weight * pixel.f[channel];
    }
    return sum;
}
