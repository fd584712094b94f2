/* Converts an NV12 video frame to RGBA, in fixed point. */
#ifndef HOST
kernel void convert(global const uchar *luma, global const uchar2 *chroma, global uchar4 *rgba,
                    int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    int2 uv = convert_int2(chroma[mad24(y / 2, width / 2, x / 2)]) - 128;
    int bright = 298 * (luma[mad24(y, width, x)] - 16) + 128;
    int3 rgb = bright + (int3)(409 * uv.y, -100 * uv.x - 208 * uv.y, 516 * uv.x);
    rgba[mad24(y, width, x)] = convert_uchar4_sat((int4)(rgb >> 8, 255));
}
#else
BENCHMARK
{
    int width = side(3840), height = side(2176);
    uchar *luma = random_bytes(width * height), *chroma = random_bytes(width * height / 2);
    uchar *rgba = zeros(uchar, width * height * 4);
    LAUNCH(convert, GRID(width, height), ANY_GROUP, luma, chroma, rgba, width);
    for (int i = 0; i < width * height; i++) {
        uchar *pair = chroma + i / width / 2 * width + (i % width & ~1);
        int u = pair[0] - 128, v = pair[1] - 128, bright = 298 * (luma[i] - 16) + 128;
        int colour[4] = {409 * v, -100 * u - 208 * v, 516 * u, 1 << 20};
        for (int c = 0; c < 4; c++)
            rgba[i * 4 + c] = convert_uchar_sat((bright + colour[c]) >> 8);
    }
    expect(rgba, 0);
}
#endif
