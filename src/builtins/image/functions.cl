/* The image functions. Each uses the device's sampler if it has one, and otherwise software.cl. */
#include "builtins/image/image.h"

#define HANDLE(image) __ir_nop((Image)0, image)
#define BITS(sampler) __ir_nop(0u, sampler)

/* For each shape: the coordinates that hardware takes, and x, y, z and layer as a vector V. */
#define COORDINATES_1d(c) c
#define COORDINATES_1d_buffer(c) c
#define COORDINATES_1d_array(c) c
#define COORDINATES_2d(c) c
#define COORDINATES_2d_array(c) c.xyz
#define COORDINATES_3d(c) c.xyz
#define SPREAD_1d(V, c) (V)(c, 0, 0, 0)
#define SPREAD_1d_buffer(V, c) (V)(c, 0, 0, 0)
#define SPREAD_1d_array(V, c) (V)(c.x, 0, 0, c.y)
#define SPREAD_2d(V, c) (V)(c, 0, 0)
#define SPREAD_2d_array(V, c) (V)(c.xy, 0, c.z)
#define SPREAD_3d(V, c) (V)(c.xyz, 0)

#define DIRECT_ACCESS(suffix, T, kind, shape, axes, n)                                          \
    BUILTIN T##4 read_image##suffix(read_only image##shape##_t image, int##n c)                 \
    {                                                                                           \
        if (__ir_query(QUERY_HAS_SAMPLER))                                                      \
            return __ir_image_read((T##4)0, image, COORDINATES_##shape(c));                     \
        return as_##T##4(__image_read(HANDLE(image), axes, kind, CLK_ADDRESS_NONE,              \
                                      SPREAD_##shape(int4, c)));                                \
    }                                                                                           \
    BUILTIN void write_image##suffix(write_only image##shape##_t image, int##n c, T##4 color)   \
    {                                                                                           \
        if (__ir_query(QUERY_HAS_SAMPLER))                                                      \
            __ir_image_write(image, COORDINATES_##shape(c), color);                             \
        else                                                                                    \
            __image_write(HANDLE(image), axes, kind, SPREAD_##shape(int4, c), as_uint4(color)); \
    }

#define SAMPLED_ACCESS(suffix, T, kind, shape, axes, n)                                            \
    BUILTIN T##4 read_image##suffix(read_only image##shape##_t image, sampler_t s, float##n c)     \
    {                                                                                              \
        if (__ir_query(QUERY_HAS_SAMPLER))                                                         \
            return __ir_image_sample((T##4)0, image, s, COORDINATES_##shape(c));                   \
        return as_##T##4(                                                                          \
            __image_sample(HANDLE(image), axes, kind, BITS(s), SPREAD_##shape(float4, c)));        \
    }                                                                                              \
    BUILTIN T##4 read_image##suffix(read_only image##shape##_t image, sampler_t s, int##n c)       \
    {                                                                                              \
        if (__ir_query(QUERY_HAS_SAMPLER))                                                         \
            return __ir_image_sample((T##4)0, image, s, COORDINATES_##shape(convert_float##n(c))); \
        return as_##T##4(                                                                          \
            __image_read(HANDLE(image), axes, kind, BITS(s), SPREAD_##shape(int4, c)));            \
    }

#define EACH_COLOR(X, ...)                \
    X(f, float, COLOR_FLOAT, __VA_ARGS__) \
    X(i, int, COLOR_INT, __VA_ARGS__)     \
    X(ui, uint, COLOR_UINT, __VA_ARGS__)

/* A read_write parameter of the library takes an image with any access. */
#define QUERY(Result, name, shape, field)                      \
    Result get_image_##name(read_write image##shape##_t image) \
    {                                                          \
        return __ir_image_info(IMAGE_FIELD_##field, image);    \
    }

#define UNSAMPLED_SHAPE(shape, axes, n)                                                 \
    EACH_COLOR(DIRECT_ACCESS, shape, axes, n)                                           \
    BUILTIN half4 read_imageh(read_only image##shape##_t image, int##n c)               \
    {                                                                                   \
        return convert_half4(read_imagef(image, c));                                    \
    }                                                                                   \
    BUILTIN void write_imageh(write_only image##shape##_t image, int##n c, half4 color) \
    {                                                                                   \
        write_imagef(image, c, convert_float4(color));                                  \
    }                                                                                   \
    BUILTIN QUERY(int, width, shape, WIDTH)                                             \
    BUILTIN QUERY(int, channel_order, shape, CHANNEL_ORDER)                             \
    BUILTIN QUERY(int, channel_data_type, shape, CHANNEL_TYPE)

#define SAMPLED_HALVES(shape, Coordinates)                                                  \
    BUILTIN half4 read_imageh(read_only image##shape##_t image, sampler_t s, Coordinates c) \
    {                                                                                       \
        return convert_half4(read_imagef(image, s, c));                                     \
    }

#define SHAPE(shape, axes, n)                  \
    UNSAMPLED_SHAPE(shape, axes, n)            \
    EACH_COLOR(SAMPLED_ACCESS, shape, axes, n) \
    SAMPLED_HALVES(shape, int##n)              \
    SAMPLED_HALVES(shape, float##n)

SHAPE(1d, 0, )
UNSAMPLED_SHAPE(1d_buffer, 0, )
SHAPE(1d_array, HAS_LAYERS, 2)
SHAPE(2d, HAS_Y, 2)
SHAPE(2d_array, HAS_Y | HAS_LAYERS, 4)
SHAPE(3d, HAS_Y | HAS_Z, 4)

BUILTIN QUERY(int, height, 2d, HEIGHT)
BUILTIN QUERY(int, height, 2d_array, HEIGHT)
BUILTIN QUERY(int, height, 3d, HEIGHT)
BUILTIN QUERY(int, depth, 3d, DEPTH)
EXPORT(RULE_RETURNS_SIZE) QUERY(size_t, array_size, 1d_array, LAYERS)
EXPORT(RULE_RETURNS_SIZE) QUERY(size_t, array_size, 2d_array, LAYERS)

BUILTIN int2 get_image_dim(read_write image2d_t image)
{
    return (int2)(get_image_width(image), get_image_height(image));
}

BUILTIN int2 get_image_dim(read_write image2d_array_t image)
{
    return (int2)(get_image_width(image), get_image_height(image));
}

BUILTIN int4 get_image_dim(read_write image3d_t image)
{
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}
