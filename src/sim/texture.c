#include "sim/texture.h"

#include <math.h>

/* The two pixels that a coordinate lies between, and the share of the second. */
typedef struct Taps {
    int32_t index[2];
    float weight;
} Taps;

typedef float Channels __attribute__((vector_size(sizeof(Color))));

Texture texture_of(const ImageView *image)
{
    uint32_t order = image->channel_order, type = image->channel_type;
    Texture texture = {image->data,
                       order,
                       type,
                       .dimensions = image->shape == IMAGE_3D   ? 3
                                     : image->shape >= IMAGE_2D ? 2
                                                                : 1,
                       .is_array = image->shape == IMAGE_1D_ARRAY || image->shape == IMAGE_2D_ARRAY,
                       .extent = {image->width, image->height, image->depth},
                       .pitches = {pixel_size(order, type), image->row_pitch, image->slice_pitch},
                       .border = pixel_border(order, type)};
    if (texture.is_array) {
        texture.extent[texture.dimensions] = image->layers;
        texture.pitches[texture.dimensions] = image->slice_pitch;
    }
    return texture;
}

/* An offset so large that any sum with it is OUTSIDE or more. */
#define OUTSIDE (UINT64_C(1) << 60)

static uint64_t offset_along(const Texture *texture, unsigned axis, int32_t index)
{
    return (uint32_t)index < texture->extent[axis] ? (uint64_t)index * texture->pitches[axis]
                                                   : OUTSIDE;
}

static uint64_t offset_of(const Texture *texture, const int32_t coordinates[3])
{
    uint64_t offset = 0;
    for (unsigned axis = 0; axis < texture->dimensions + texture->is_array; axis++)
        offset += offset_along(texture, axis, coordinates[axis]);
    return offset;
}

static Color color_at(const Texture *texture, uint64_t offset)
{
    return offset < OUTSIDE ? pixel_read(texture->order, texture->type, texture->data + offset)
                            : texture->border;
}

void *texture_pixel(const Texture *texture, const int32_t coordinates[3])
{
    uint64_t offset = offset_of(texture, coordinates);
    return offset < OUTSIDE ? texture->data + offset : NULL;
}

Color texture_fetch(const Texture *texture, const int32_t coordinates[3])
{
    return color_at(texture, offset_of(texture, coordinates));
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

static inline Taps find_taps(uint32_t sampler, bool is_linear, float s, int32_t size)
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

Color texture_sample(const Texture *texture, uint32_t sampler, const float coordinates[3])
{
    bool is_linear =
        sampler & SAMPLER_FILTER_LINEAR && pixel_color_kind(texture->type) == COLOR_FLOAT;
    unsigned axis = texture->dimensions, count = 1;
    uint64_t offsets[8] = {0};
    float weights[8] = {1};
    if (texture->is_array)
        offsets[0] = offset_along(
            texture, axis,
            round_to_even(clamp(coordinates[axis], 0, (float)texture->extent[axis] - 1)));
    while (axis--) {
        Taps taps =
            find_taps(sampler, is_linear, coordinates[axis], (int32_t)texture->extent[axis]);
        /* A pixel with no weight is left out, so that an infinity in it does no harm. */
        bool blends = is_linear && taps.weight != 0;
        for (unsigned i = 0; i < count; i++) {
            if (blends) {
                offsets[count + i] = offsets[i] + offset_along(texture, axis, taps.index[1]);
                weights[count + i] = weights[i] * taps.weight;
                weights[i] *= 1 - taps.weight;
            }
            offsets[i] += offset_along(texture, axis, taps.index[0]);
        }
        count <<= blends;
    }
    if (count == 1)
        return color_at(texture, offsets[0]);
    Channels sum = {0};
    for (unsigned i = 0; i < count; i++) {
        Color color = color_at(texture, offsets[i]);
        sum += weights[i] * (Channels){color.f[0], color.f[1], color.f[2], color.f[3]};
    }
    return (Color){.f = {sum[0], sum[1], sum[2], sum[3]}};
}
