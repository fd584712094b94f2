/* Image addressing and filtering for devices with no sampler, as the specification's chapter of
 * that name defines them. Coordinates are x, y, z and layer. `axes` and `kind` are always
 * constants. No coordinate reaches memory outside the image. */
#include "builtins/image/image.h"

#define FIELD(name) __ir_image_info(IMAGE_FIELD_##name, image)
enum { ADDRESS_MODE = 14 };

HELPER uint format_of(Image image)
{
    return FORMAT(FIELD(CHANNEL_ORDER), FIELD(CHANNEL_TYPE));
}

HELPER int4 size_of(Image image, uint axes)
{
    return (int4)(FIELD(WIDTH), axes & HAS_Y ? FIELD(HEIGHT) : 1, axes & HAS_Z ? FIELD(DEPTH) : 1,
                  axes & HAS_LAYERS ? FIELD(LAYERS) : 1);
}

HELPER global uchar *row_at(Image image, int4 c)
{
    ulong offset = (uint)c.y * FIELD(ROW_PITCH) + (uint)(c.z + c.w) * FIELD(SLICE_PITCH);
    return (global uchar *)FIELD(DATA) + offset;
}

HELPER bool is_inside(int3 c, int3 size)
{
    return ((uint)c.x < size.x) & ((uint)c.y < size.y) & ((uint)c.z < size.z);
}

ROUTINE uint4 __image_read(Image image, uint axes, uint kind, uint sampler, int4 c)
{
    int4 size = size_of(image, axes), nearest = clamp(c, (int4)0, size - 1);
    uint4 color = __pixel_read(format_of(image), kind, row_at(image, nearest), nearest.x);
    bool is_border = ((sampler & ADDRESS_MODE) == CLK_ADDRESS_CLAMP) & !is_inside(c.xyz, size.xyz);
    return is_border ? __pixel_border(format_of(image), kind) : color;
}

ROUTINE void __image_write(Image image, uint axes, uint kind, int4 c, uint4 color)
{
    int4 size = size_of(image, axes);
    c.w = clamp(c.w, 0, size.w - 1);
    if (is_inside(c.xyz, size.xyz))
        __pixel_write(format_of(image), kind, row_at(image, c), c.x, color);
}

/* Both repeating modes bring the coordinate into [0, size]. */
HELPER float3 in_texels(float3 c, int3 size, uint sampler)
{
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
        return c;
    if ((sampler & ADDRESS_MODE) == CLK_ADDRESS_REPEAT)
        c -= floor(c);
    else if ((sampler & ADDRESS_MODE) == CLK_ADDRESS_MIRRORED_REPEAT)
        c = fabs(c - 2 * rint(0.5f * c));
    return c * convert_float3(size);
}

/* Leaves every other mode to __image_read. An axis that the shape lacks gives 0. */
HELPER int3 wrap(int3 c, int3 size, uint axes, uint sampler)
{
    if ((sampler & ADDRESS_MODE) == CLK_ADDRESS_REPEAT)
        c = c < 0 ? c + size : c >= size ? c - size : c;
    return (int3)(c.x, axes & HAS_Y ? c.y : 0, axes & HAS_Z ? c.z : 0);
}

/* Keeps a whole number well within an int, and on the same side of the image. */
HELPER int3 as_index(float3 whole)
{
    return convert_int3(__ir_query(QUERY_F2I_SATURATES) ? whole : fmin(whole, 0x1p30f));
}

HELPER float4 blend(float4 low, float4 high, float weight)
{
    return mad(high, (float4)weight, low * (1 - weight));
}

/* Filters along x and y in one slice or layer. */
ROUTINE float4 __image_filter(Image image, uint axes, uint sampler, int2 low, int2 high, int2 slice,
                              float2 weight)
{
#define TEXEL(x, y) as_float4(__image_read(image, axes, COLOR_FLOAT, sampler, (int4)(x, y, slice)))
    float4 color = blend(TEXEL(low.x, low.y), TEXEL(high.x, low.y), weight.x);
    if (!(axes & HAS_Y))
        return color;
    return blend(color, blend(TEXEL(low.x, high.y), TEXEL(high.x, high.y), weight.x), weight.y);
}

ROUTINE uint4 __image_sample(Image image, uint axes, uint kind, uint sampler, float4 c)
{
    int3 size = size_of(image, axes).xyz;
    int layer = convert_int_sat_rte(c.w);
    float3 at = in_texels(c.xyz, size, sampler);
    if (kind != COLOR_FLOAT || !(sampler & CLK_FILTER_LINEAR)) {
        int3 nearest = wrap(as_index(floor(at)), size, axes, sampler);
        return __image_read(image, axes, kind, sampler, (int4)(nearest, layer));
    }
    at -= 0.5f;
    float3 corner = floor(at), weight = at - corner;
    int3 low = wrap(as_index(corner), size, axes, sampler);
    int3 high = wrap(as_index(corner + 1), size, axes, sampler);
#define SLICE(z) __image_filter(image, axes, sampler, low.xy, high.xy, (int2)(z, layer), weight.xy)
    float4 color = SLICE(low.z);
    return as_uint4(axes & HAS_Z ? blend(color, SLICE(high.z), weight.z) : color);
}
