/* The expected values are worked out from the formulas of the OpenCL specification. */
#include "unit.h"

#include <CL/cl.h>
#include <math.h>

#include "sim/texture.h"

enum {
    EDGE = SAMPLER_ADDRESS_CLAMP_TO_EDGE,
    BORDER = SAMPLER_ADDRESS_CLAMP,
    REPEAT = SAMPLER_ADDRESS_REPEAT | SAMPLER_NORMALIZED,
    MIRROR = SAMPLER_ADDRESS_MIRRORED_REPEAT | SAMPLER_NORMALIZED,
    LINEAR = SAMPLER_FILTER_LINEAR,
};

static float pixels[8] = {1, 2, 4, 8, 16, 32, 64, 128};

static Texture red(ImageShape shape, uint32_t width, uint32_t height, uint32_t depth,
                   uint32_t layers)
{
    return texture_of(&(ImageView){pixels, shape, width, height, depth, layers, 4 * width,
                                   4 * width * height, CL_R, CL_FLOAT});
}

static float sample(Texture texture, uint32_t sampler, float u, float v, float w)
{
    return texture_sample(&texture, sampler, (float[]){u, v, w}).f[0];
}

static void each_mode_addresses_a_row(void **state)
{
    (void)state;
    static const struct {
        uint32_t sampler;
        float at, expected;
    } cases[] = {
        {EDGE, 1.99f, 2},
        {EDGE, -5, 1},
        {EDGE, INFINITY, 8},
        {EDGE, NAN, 1},
        {EDGE | SAMPLER_NORMALIZED, 0.5f, 4},
        {BORDER, -0.01f, 0},
        {BORDER, 3.99f, 8},
        {BORDER, 4, 0},
        {REPEAT, 1.25f, 2},
        {REPEAT, -0.25f, 8},
        {REPEAT, -0x1p-30f, 1},
        {MIRROR, 1, 8},
        {MIRROR, 1.3f, 4},
        {MIRROR, -0.3f, 2},
        {MIRROR, 2.1f, 1},
        {LINEAR | EDGE, 1.5f, 2},
        {LINEAR | EDGE, 1.75f, 2.5f},
        {LINEAR | EDGE, 0, 1},
        {LINEAR | BORDER, 0, 0.5f},
        {LINEAR | BORDER, 4.25f, 2},
        {LINEAR | REPEAT, 0, 4.5f},
        {LINEAR | MIRROR, 1, 8},
        {LINEAR | MIRROR, 1.5f, 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float got = sample(red(IMAGE_1D, 4, 1, 1, 1), cases[i].sampler, cases[i].at, 99, 99);
        if (got != cases[i].expected)
            fail_msg("case %zu gives %g", i, got);
    }
}

static void filters_blend_every_dimension_but_the_layers(void **state)
{
    (void)state;
    assert_true(sample(red(IMAGE_2D, 2, 4, 1, 1), LINEAR | EDGE, 1, 0.75f, 9) == 2.625f);
    assert_true(sample(red(IMAGE_3D, 2, 2, 2, 1), LINEAR | EDGE, 1, 1, 1) == 255.0f / 8);
    assert_true(sample(red(IMAGE_2D_ARRAY, 2, 2, 1, 2), LINEAR | EDGE, 1, 1, 0.75f) == 60);
    assert_true(sample(red(IMAGE_1D_ARRAY, 2, 1, 1, 4), BORDER, 0, 2.5f, 0) == 16);
    assert_true(sample(red(IMAGE_1D_ARRAY, 2, 1, 1, 4), BORDER, 0, 100, 0) == 64);
}

static void outside_the_image_there_is_only_the_border(void **state)
{
    (void)state;
    Texture texture = red(IMAGE_2D, 2, 4, 1, 1);
    assert_ptr_equal(texture_pixel(&texture, (int32_t[]){1, 3, 5}), &pixels[7]);
    assert_null(texture_pixel(&texture, (int32_t[]){2, 0, 0}));
    Color border = texture_fetch(&texture, (int32_t[]){0, -1, 0});
    assert_memory_equal(border.f, ((float[]){0, 0, 0, 1}), sizeof border);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_addresses_a_row),
        cmocka_unit_test(filters_blend_every_dimension_but_the_layers),
        cmocka_unit_test(outside_the_image_there_is_only_the_border),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
