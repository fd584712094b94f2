#include "unit.h"

#include <CL/cl.h>
#include <math.h>

#include "base/pixel.h"

static void sizes_follow_the_specification(void **state)
{
    (void)state;
    assert_int_equal(pixel_size(CL_RGBA, CL_FLOAT), 16);
    assert_int_equal(pixel_size(CL_RG, CL_HALF_FLOAT), 4);
    assert_int_equal(pixel_size(CL_RGB, CL_UNORM_SHORT_565), 2);
    assert_int_equal(pixel_size(CL_RGBA, CL_UNORM_INT_101010_2), 4);
    assert_int_equal(pixel_size(CL_RGB, CL_FLOAT), 0);
    assert_int_equal(pixel_size(CL_LUMINANCE, CL_SIGNED_INT8), 0);
    assert_int_equal(pixel_size(0, CL_FLOAT), 0);
    assert_int_equal(pixel_size(CL_R, 7), 0);
}

static void every_format_survives_a_round_trip(void **state)
{
    (void)state;
    for (uint32_t order = CL_R; order <= CL_ABGR; order++)
        for (uint32_t type = CL_SNORM_INT8; type <= CL_UNORM_INT_101010_2; type++)
            for (int fill = 0; pixel_size(order, type) && fill < 0x7c; fill++) {
                uint8_t pixel[MAX_PIXEL_BYTES], copy[MAX_PIXEL_BYTES] = {0};
                memset(pixel, fill, sizeof pixel);
                Color color = pixel_read(order, type, pixel);
                pixel_write(order, type, copy, color);
                Color again = pixel_read(order, type, copy);
                assert_memory_equal(&color, &again, sizeof color);
            }
}

static void writes_swizzle_round_and_saturate(void **state)
{
    (void)state;
    uint8_t pixel[4];
    pixel_write(CL_BGRA, CL_UNORM_INT8, pixel, (Color){.f = {2, 0.5f, -1, NAN}});
    assert_memory_equal(pixel, "\x00\x80\xff\x00", 4);
    pixel_write(CL_RG, CL_SIGNED_INT8, pixel, (Color){.i = {-300, 300}});
    assert_memory_equal(pixel, "\x80\x7f", 2);
    pixel_write(CL_RGB, CL_UNORM_SHORT_565, pixel, (Color){.f = {1, 0, 0}});
    assert_memory_equal(pixel, "\x00\xf8", 2);
    pixel_write(CL_sRGBA, CL_UNORM_INT8, pixel, (Color){.f = {0.5f, 0, 1, 0.5f}});
    assert_memory_equal(pixel, "\xbc\x00\xff\x80", 4);
}

static void reads_fill_in_missing_channels(void **state)
{
    (void)state;
    Color grey = pixel_read(CL_LUMINANCE, CL_SNORM_INT8, "\x80");
    assert_memory_equal(grey.f, ((float[]){-1, -1, -1, 1}), sizeof grey);
    Color red = pixel_read(CL_R, CL_UNSIGNED_INT8, "\x09");
    assert_memory_equal(red.u, ((uint32_t[]){9, 0, 0, 1}), sizeof red);
    assert_int_equal(pixel_border(CL_R, CL_SIGNED_INT8).i[3], 1);
    assert_int_equal(pixel_border(CL_RGBA, CL_FLOAT).u[3], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_follow_the_specification),
        cmocka_unit_test(every_format_survives_a_round_trip),
        cmocka_unit_test(writes_swizzle_round_and_saturate),
        cmocka_unit_test(reads_fill_in_missing_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
