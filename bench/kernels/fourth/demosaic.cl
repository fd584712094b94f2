/* From a camera's 12-bit Bayer mosaic to RGBA bytes, by gradient-corrected interpolation. */
#define AT(dx, dy) raw[clamp(y + (dy), 0, height - 1) * width + clamp(x + (dx), 0, width - 1)]

kernel void demosaic(global const ushort *raw, global uchar *rgba, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int middle = AT(0, 0), corners = AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1);
    int across = AT(-1, 0) + AT(1, 0), down = AT(0, -1) + AT(0, 1);
    int far_across = AT(-2, 0) + AT(2, 0), far_down = AT(0, -2) + AT(0, 2);
    int green, in_row, in_column;
    if ((x ^ y) & 1) {
        green = 16 * middle;
        in_row = 10 * middle + 8 * across - 2 * corners - 2 * far_across + far_down;
        in_column = 10 * middle + 8 * down - 2 * corners - 2 * far_down + far_across;
    } else {
        green = 8 * middle + 4 * (across + down) - 2 * (far_across + far_down);
        in_row = 16 * middle;
        in_column = 12 * middle + 4 * corners - 3 * (far_across + far_down);
    }
    global uchar *pixel = rgba + 4 * (y * width + x);
    pixel[0] = convert_uchar_sat((y & 1 ? in_column : in_row) >> 8);
    pixel[1] = convert_uchar_sat(green >> 8);
    pixel[2] = convert_uchar_sat((y & 1 ? in_row : in_column) >> 8);
    pixel[3] = 255;
}

#ifdef HOST
BENCHMARK
{
    int width = side(1920), height = side(1088);
    ushort *raw = zeros(ushort, width * height);
    uchar *rgba = zeros(uchar, 4 * width * height);
    for (int i = 0; i < width * height; i++)
        raw[i] = random_below(4096);
    RUN(demosaic, GRID(width, height), GROUP(16, 16), raw, rgba, width, height);
    expect(rgba, 0);
}
#endif
