/* Turns packed RGB bytes to grey, and stretches the contrast of the colours about it. */
kernel void grey(global const uchar *rgb, global uchar *luma, global uchar *vivid, int count)
{
    int i = get_global_id(0);
    if (i >= count)
        return;
    int y = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
    luma[i] = y;
    for (int c = 0; c < 3; c++)
        vivid[3 * i + c] = clamp(2 * rgb[3 * i + c] - y, 0, 255);
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 21);
    uchar *rgb = random_bytes(3 * n), *luma = zeros(uchar, n), *vivid = zeros(uchar, 3 * n);
    RUN(grey, GRID(n), GROUP(256), rgb, luma, vivid, n);
    expect(luma, 0);
    expect(vivid, 0);
}
#endif
