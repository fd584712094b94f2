#include "base/pixel.h"

#include <CL/cl.h>
#include <math.h>

#include "base/half.h"

typedef enum Encoding { UNORM, SNORM, SINT, UINT, FLOATING } Encoding;
enum { R, G, B, A, PAD };

typedef struct Order {
    uint8_t count;
    uint8_t channels[4]; /* in memory order */
    uint8_t copies;      /* how many of R, G, B and A repeat the first channel */
    bool is_srgb, has_clear_border;
} Order;

typedef struct Type {
    uint8_t encoding, bytes; /* of a channel, or of a whole packed pixel */
    struct {
        uint8_t shift, bits;
    } packed[4];
} Type;

#define ORDER(name) [CL_##name - CL_R]
static const Order orders[] = {
    ORDER(R) = {1, {R}},
    ORDER(A) = {1, {A}, .has_clear_border = true},
    ORDER(RG) = {2, {R, G}},
    ORDER(RA) = {2, {R, A}, .has_clear_border = true},
    ORDER(RGB) = {3, {R, G, B}},
    ORDER(RGBA) = {4, {R, G, B, A}, .has_clear_border = true},
    ORDER(BGRA) = {4, {B, G, R, A}, .has_clear_border = true},
    ORDER(ARGB) = {4, {A, R, G, B}, .has_clear_border = true},
    ORDER(ABGR) = {4, {A, B, G, R}, .has_clear_border = true},
    ORDER(INTENSITY) = {1, {R}, .copies = 4, .has_clear_border = true},
    ORDER(LUMINANCE) = {1, {R}, .copies = 3},
    ORDER(Rx) = {2, {R, PAD}, .has_clear_border = true},
    ORDER(RGx) = {3, {R, G, PAD}, .has_clear_border = true},
    ORDER(RGBx) = {4, {R, G, B, PAD}, .has_clear_border = true},
    ORDER(DEPTH) = {1, {R}},
    ORDER(sRGB) = {3, {R, G, B}, .is_srgb = true},
    ORDER(sRGBx) = {4, {R, G, B, PAD}, .is_srgb = true, .has_clear_border = true},
    ORDER(sRGBA) = {4, {R, G, B, A}, .is_srgb = true, .has_clear_border = true},
    ORDER(sBGRA) = {4, {B, G, R, A}, .is_srgb = true, .has_clear_border = true},
};

#define TYPE(name) [CL_##name - CL_SNORM_INT8]
static const Type types[] = {
    TYPE(SNORM_INT8) = {SNORM, 1},
    TYPE(SNORM_INT16) = {SNORM, 2},
    TYPE(UNORM_INT8) = {UNORM, 1},
    TYPE(UNORM_INT16) = {UNORM, 2},
    TYPE(UNORM_SHORT_565) = {UNORM, 2, {{11, 5}, {5, 6}, {0, 5}}},
    TYPE(UNORM_SHORT_555) = {UNORM, 2, {{10, 5}, {5, 5}, {0, 5}}},
    TYPE(UNORM_INT_101010) = {UNORM, 4, {{20, 10}, {10, 10}, {0, 10}}},
    TYPE(UNORM_INT_101010_2) = {UNORM, 4, {{22, 10}, {12, 10}, {2, 10}, {0, 2}}},
    TYPE(SIGNED_INT8) = {SINT, 1},
    TYPE(SIGNED_INT16) = {SINT, 2},
    TYPE(SIGNED_INT32) = {SINT, 4},
    TYPE(UNSIGNED_INT8) = {UINT, 1},
    TYPE(UNSIGNED_INT16) = {UINT, 2},
    TYPE(UNSIGNED_INT32) = {UINT, 4},
    TYPE(HALF_FLOAT) = {FLOATING, 2},
    TYPE(FLOAT) = {FLOATING, 4},
};

static bool is_packed(const Type *type)
{
    return type->packed[R].bits;
}

static bool go_together(uint32_t order, uint32_t type)
{
    const Type *t = &types[type - CL_SNORM_INT8];
    if (order == CL_RGB || order == CL_RGBx)
        return is_packed(t) && !t->packed[A].bits;
    if (is_packed(t))
        return order == CL_RGBA && t->packed[A].bits;
    if (order == CL_INTENSITY || order == CL_LUMINANCE)
        return pixel_color_kind(type) == COLOR_FLOAT;
    if (order == CL_DEPTH)
        return type == CL_UNORM_INT16 || type == CL_FLOAT;
    if (order == CL_BGRA || order == CL_ARGB || order == CL_ABGR)
        return t->bytes == 1;
    return !orders[order - CL_R].is_srgb || type == CL_UNORM_INT8;
}

unsigned pixel_size(uint32_t order, uint32_t type)
{
    if (order - CL_R >= COUNT_OF(orders) || type - CL_SNORM_INT8 >= COUNT_OF(types) ||
        !orders[order - CL_R].count || !go_together(order, type))
        return 0;
    const Type *t = &types[type - CL_SNORM_INT8];
    return is_packed(t) ? t->bytes : t->bytes * orders[order - CL_R].count;
}

ColorKind pixel_color_kind(uint32_t type)
{
    Encoding encoding = types[type - CL_SNORM_INT8].encoding;
    return encoding == SINT ? COLOR_INT : encoding == UINT ? COLOR_UINT : COLOR_FLOAT;
}

static uint32_t load(const uint8_t *from, unsigned bytes)
{
    uint16_t half;
    uint32_t word;
    switch (bytes) {
    case 1: return *from;
    case 2: memcpy(&half, from, sizeof half); return half;
    default: memcpy(&word, from, sizeof word); return word;
    }
}

/* These two turn a stored channel into the bits of a member of Color, and back. */
static uint32_t decode(Encoding encoding, unsigned bits, uint32_t stored)
{
    switch (encoding) {
    case UNORM: return float_bits((float)stored / (float)low_mask(bits));
    case SNORM: {
        float x = (float)sign_extend(stored, bits) / (float)low_mask(bits - 1);
        return float_bits(MAX(x, -1.0f));
    }
    case SINT: return (uint32_t)sign_extend(stored, bits);
    case FLOATING: return bits == 16 ? float_bits(half_to_float((uint16_t)stored)) : stored;
    default: return stored;
    }
}

static uint32_t encode(Encoding encoding, unsigned bits, uint32_t value)
{
    float x = float_from_bits(value), unit = isnan(x) ? 0 : MIN(MAX(x, -1.0f), 1.0f);
    int64_t signed_max = (int64_t)low_mask(bits - 1);
    switch (encoding) {
    case UNORM: return (uint32_t)lrintf(MAX(unit, 0.0f) * (float)low_mask(bits));
    case SNORM: return (uint32_t)lrintf(unit * (float)signed_max);
    case SINT: return (uint32_t)MIN(MAX((int32_t)value, -signed_max - 1), signed_max);
    case FLOATING: return bits == 16 ? half_from_double(x) : value;
    default: return (uint32_t)MIN(value, low_mask(bits));
    }
}

static float srgb_to_linear(double x)
{
    return (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
}

static float linear_to_srgb(double x)
{
    return (float)(x < 0.0031308 ? x * 12.92 : 1.055 * pow(x, 1 / 2.4) - 0.055);
}

static Color opaque_black(uint32_t type)
{
    return (Color){.u[A] = pixel_color_kind(type) == COLOR_FLOAT ? float_bits(1) : 1};
}

__attribute__((noinline)) static Color read_any(uint32_t order, uint32_t type, const void *pixel)
{
    const Order *o = &orders[order - CL_R];
    const Type *t = &types[type - CL_SNORM_INT8];
    Color color = opaque_black(type);
    for (unsigned i = 0; i < o->count && o->channels[i] != PAD; i++) {
        unsigned bits = is_packed(t) ? t->packed[i].bits : t->bytes * 8u;
        uint32_t stored =
            load((const uint8_t *)pixel + (is_packed(t) ? 0 : i * t->bytes), t->bytes);
        stored = stored >> t->packed[i].shift & (uint32_t)low_mask(bits);
        color.u[o->channels[i]] = decode(t->encoding, bits, stored);
    }
    for (unsigned i = 1; i < o->copies; i++)
        color.u[i] = color.u[R];
    for (unsigned i = R; o->is_srgb && i <= B; i++)
        color.f[i] = srgb_to_linear(color.f[i]);
    return color;
}

Color pixel_read(uint32_t order, uint32_t type, const void *pixel)
{
    /* The commonest formats, as single vector operations. */
    Color color;
    const uint8_t *bytes = pixel;
    if (order == CL_RGBA && type == CL_FLOAT)
        memcpy(&color, pixel, sizeof color);
    else if (order == CL_RGBA && type == CL_UNORM_INT8)
        for (unsigned i = 0; i < 4; i++)
            color.f[i] = (float)bytes[i] / UINT8_MAX;
    else
        return read_any(order, type, pixel);
    return color;
}

void pixel_write(uint32_t order, uint32_t type, void *pixel, Color color)
{
    const Order *o = &orders[order - CL_R];
    const Type *t = &types[type - CL_SNORM_INT8];
    for (unsigned i = R; o->is_srgb && i <= B; i++)
        color.f[i] = linear_to_srgb(color.f[i]);
    uint32_t packed = 0;
    for (unsigned i = 0; i < o->count; i++) {
        unsigned bits = is_packed(t) ? t->packed[i].bits : t->bytes * 8u, channel = o->channels[i];
        uint32_t stored = channel == PAD ? 0 : encode(t->encoding, bits, color.u[channel]);
        if (is_packed(t))
            packed |= stored << t->packed[i].shift;
        else
            memcpy((uint8_t *)pixel + i * t->bytes, &stored, t->bytes);
    }
    if (is_packed(t))
        memcpy(pixel, &packed, t->bytes);
}

Color pixel_border(uint32_t order, uint32_t type)
{
    return orders[order - CL_R].has_clear_border ? (Color){0} : opaque_black(type);
}
