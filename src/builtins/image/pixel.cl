/* Pixel formats, for devices with no sampler. With a constant format each routine folds to one
 * access and a few operations; otherwise it stays a call. */
#include "builtins/image/image.h"

#define BY_FORMAT __attribute__((library(RULE_INLINE_IF_CONSTANT)))

/* A layout has a hex digit for each of red, green, blue and alpha, from the left, which is the
 * stored channel that it reads, or NONE. Above those is the number of stored channels. */
enum { NONE = 0xf, CHANNELS_SHIFT = 16, CLEAR_BORDER = 1 << 20, SRGB = 1 << 21 };

HELPER uint layout_of(uint format)
{
#define ORDER(name) [CLK_##name - CLK_R]
    static constant uint layouts[32] = {
        ORDER(R) = 0x10fff,
        ORDER(A) = 0x1fff0 | CLEAR_BORDER,
        ORDER(RG) = 0x201ff,
        ORDER(RA) = 0x20ff1 | CLEAR_BORDER,
        ORDER(RGB) = 0x3012f,
        ORDER(RGBA) = 0x40123 | CLEAR_BORDER,
        ORDER(BGRA) = 0x42103 | CLEAR_BORDER,
        ORDER(ARGB) = 0x41230 | CLEAR_BORDER,
        ORDER(ABGR) = 0x43210 | CLEAR_BORDER,
        ORDER(INTENSITY) = 0x10000 | CLEAR_BORDER,
        ORDER(LUMINANCE) = 0x1000f,
        ORDER(Rx) = 0x20fff | CLEAR_BORDER,
        ORDER(RGx) = 0x301ff | CLEAR_BORDER,
        ORDER(RGBx) = 0x4012f | CLEAR_BORDER,
        ORDER(DEPTH) = 0x10fff,
        ORDER(sRGB) = 0x3012f | SRGB,
        ORDER(sRGBx) = 0x4012f | SRGB | CLEAR_BORDER,
        ORDER(sRGBA) = 0x40123 | SRGB | CLEAR_BORDER,
        ORDER(sBGRA) = 0x42103 | SRGB | CLEAR_BORDER,
    };
    return layouts[(FORMAT_ORDER(format) - CLK_R) % 32];
}

HELPER uint4 sources_of(uint layout)
{
    return (uint4)layout >> (uint4)(12, 8, 4, 0) & 0xf;
}

/* Where each channel lies in a pixel of up to four words. */
typedef struct Packing {
    uint bytes;
    uint4 bits, shift;
} Packing;

enum { UNORM_INT_101010_2 = 0x10e0 };

HELPER Packing packing_of(uint format)
{
    uint type = FORMAT_TYPE(format), bits = 32;
    switch (type) {
    case CLK_UNORM_SHORT_565: return (Packing){2, {5, 6, 5, 1}, {11, 5, 0, 16}};
    case CLK_UNORM_SHORT_555: return (Packing){2, {5, 5, 5, 1}, {10, 5, 0, 15}};
    case CLK_UNORM_INT_101010: return (Packing){4, {10, 10, 10, 2}, {20, 10, 0, 30}};
    case UNORM_INT_101010_2: return (Packing){4, {10, 10, 10, 2}, {22, 12, 2, 0}};
    case CLK_SNORM_INT8:
    case CLK_UNORM_INT8:
    case CLK_SIGNED_INT8:
    case CLK_UNSIGNED_INT8: bits = 8; break;
    case CLK_SNORM_INT16:
    case CLK_UNORM_INT16:
    case CLK_SIGNED_INT16:
    case CLK_UNSIGNED_INT16:
    case CLK_HALF_FLOAT: bits = 16; break;
    }
    uint channels = layout_of(format) >> CHANNELS_SHIFT & 0xf;
    return (Packing){channels * bits / 8, (uint4)bits, (uint4)(0, 1, 2, 3) * bits % 32};
}

HELPER uint4 mask_of(uint4 bits)
{
    return (uint4)UINT_MAX >> (32 - bits);
}

HELPER uint4 load_words(const global uchar *pixel, uint bytes)
{
    const global ushort *halves = (const global ushort *)pixel;
    const global uint *words = (const global uint *)pixel;
    switch (bytes) {
    case 1: return (uint4)(*pixel, 0, 0, 0);
    case 2: return (uint4)(*halves, 0, 0, 0);
    case 3: return (uint4)(as_uint((uchar4)(vload3(0, pixel), (uchar)0)), 0, 0, 0);
    case 4: return (uint4)(*words, 0, 0, 0);
    case 6: return (uint4)(as_uint(vload2(0, halves)), halves[2], 0, 0);
    case 8: return (uint4)(vload2(0, words), 0, 0);
    case 12: return (uint4)(vload3(0, words), 0);
    default: return vload4(0, words);
    }
}

HELPER void store_words(global uchar *pixel, uint bytes, uint4 data)
{
    global ushort *halves = (global ushort *)pixel;
    global uint *words = (global uint *)pixel;
    switch (bytes) {
    case 1: *pixel = data.x; break;
    case 2: *halves = data.x; break;
    case 3: vstore3(as_uchar4(data.x).xyz, 0, pixel); break;
    case 4: *words = data.x; break;
    case 6: vstore3(as_ushort4(data.xy).xyz, 0, halves); break;
    case 8: vstore2(data.xy, 0, words); break;
    case 12: vstore3(data.xyz, 0, words); break;
    default: vstore4(data, 0, words);
    }
}

HELPER bool is_snorm(uint type)
{
    return (type == CLK_SNORM_INT8) | (type == CLK_SNORM_INT16);
}

HELPER uint4 decode(uint4 stored, uint4 bits, uint type, uint kind)
{
    if (kind == COLOR_UINT || type == CLK_FLOAT)
        return stored;
    int4 extended = as_int4(stored << (32 - bits)) >> as_int4(32 - bits);
    if (kind == COLOR_INT)
        return as_uint4(extended);
    if (type == CLK_HALF_FLOAT)
        return as_uint4(convert_float4(as_half4(convert_ushort4(stored))));
    /* Each reciprocal here, correctly rounded, takes the greatest value to exactly 1. */
    float4 greatest = convert_float4(as_int4(mask_of(bits - is_snorm(type))));
    float4 unit = (float4)(__ir_fdiv(1.0f, greatest.x), __ir_fdiv(1.0f, greatest.y),
                           __ir_fdiv(1.0f, greatest.x), __ir_fdiv(1.0f, greatest.w));
    if (is_snorm(type))
        return as_uint4(fmax(convert_float4(extended) * unit, -1.0f));
    return as_uint4(convert_float4(as_int4(stored)) * unit);
}

HELPER uint4 encode(uint4 color, uint4 bits, uint type, uint kind)
{
    uint4 mask = mask_of(bits);
    if (kind == COLOR_UINT)
        return min(color, mask);
    int4 signed_max = as_int4(mask >> 1);
    if (kind == COLOR_INT)
        return as_uint4(clamp(as_int4(color), ~signed_max, signed_max)) & mask;
    float4 x = as_float4(color);
    if (type == CLK_FLOAT)
        return color;
    if (type == CLK_HALF_FLOAT)
        return convert_uint4(as_ushort4(convert_half4(x)));
    if (!is_snorm(type))
        return as_uint4(convert_int4_rte(clamp(x, 0.0f, 1.0f) * convert_float4(as_int4(mask))));
    x = clamp(isnan(x) ? (float4)0 : x, -1.0f, 1.0f);
    return as_uint4(convert_int4_rte(x * convert_float4(signed_max))) & mask;
}

ROUTINE NOINLINE float __srgb_to_linear(float x)
{
    return x <= 0.04045f ? x / 12.92f : x >= 1 ? 1 : powr((x + 0.055f) / 1.055f, 2.4f);
}

ROUTINE NOINLINE float __linear_to_srgb(float x)
{
    return x >= 0.0031308f ? 1.055f * powr(x, 1 / 2.4f) - 0.055f : x * 12.92f;
}

#define APPLY_TO_RGB(function, color)                                                       \
    color.xyz = as_uint3((float3)(function(as_float(color.x)), function(as_float(color.y)), \
                                  function(as_float(color.z))))

HELPER uint4 opaque_black(uint kind)
{
    return (uint4)(0, 0, 0, kind == COLOR_FLOAT ? as_uint(1.0f) : 1);
}

ROUTINE uint4 __pixel_border(uint format, uint kind)
{
    return layout_of(format) & CLEAR_BORDER ? (uint4)0 : opaque_black(kind);
}

BY_FORMAT uint4 __pixel_read(uint format, uint kind, const global uchar *row, uint x)
{
    uint layout = layout_of(format);
    Packing packing = packing_of(format);
    uint4 words = load_words(row + x * packing.bytes, packing.bytes);
    words = packing.bits.x == 32 ? words : packing.bits.x == 16 ? words.xxyy : words.xxxx;
    uint4 stored = words >> packing.shift & mask_of(packing.bits);
    uint4 channels = decode(stored, packing.bits, FORMAT_TYPE(format), kind);
    uint4 sources = sources_of(layout);
    uint4 color = sources == NONE ? opaque_black(kind) : shuffle(channels, sources);
    if (kind == COLOR_FLOAT && layout & SRGB)
        APPLY_TO_RGB(__srgb_to_linear, color);
    return color;
}

/* The first component of the colour that comes from this channel; padding is 0. */
HELPER uint for_channel(uint channel, uint4 color, uint4 from)
{
    return from.x == channel   ? color.x
           : from.y == channel ? color.y
           : from.z == channel ? color.z
           : from.w == channel ? color.w
                               : 0;
}

BY_FORMAT void __pixel_write(uint format, uint kind, global uchar *row, uint x, uint4 color)
{
    uint layout = layout_of(format);
    Packing packing = packing_of(format);
    if (kind == COLOR_FLOAT && layout & SRGB)
        APPLY_TO_RGB(__linear_to_srgb, color);
    uint4 from = sources_of(layout);
    uint4 channels = (uint4)(for_channel(0, color, from), for_channel(1, color, from),
                             for_channel(2, color, from), for_channel(3, color, from));
    uint4 words = encode(channels, packing.bits, FORMAT_TYPE(format), kind) << packing.shift;
    if (packing.bits.x < 32)
        words.xy = words.xz | words.yw;
    if (packing.bits.x < 16)
        words.x |= words.y;
    store_words(row + x * packing.bytes, packing.bytes, words);
}
