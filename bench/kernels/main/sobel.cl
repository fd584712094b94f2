/* Edge strength of a picture of bytes. */
kernel void sobel(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    global const uchar *p = in + y * width + x;
    int gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int gy =
        p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
    out[y * width + x] = convert_uchar_sat(0.5f * sqrt((float)(gx * gx + gy * gy)));
}

#ifdef HOST
BENCHMARK
{
    int width = side(3840), height = side(2176);
    uchar *in = random_bytes(width * height), *out = zeros(uchar, width * height);
    RUN(sobel, GRID(width, height), GROUP(32, 8), in, out, width, height);
    expect(out, 1);
}
#endif
