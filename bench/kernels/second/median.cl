/* A 3x3 median filter of 16-bit pixels, by a partial sort of a private window. */
kernel void median(global const ushort *in, global ushort *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    ushort window[9];
    for (int j = y - 1; j <= y + 1; j++)
        for (int i = x - 1; i <= x + 1; i++)
            window[n++] = i >= 0 && i < width && j >= 0 && j < height ? in[j * width + i] : 0;
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (window[j] < window[i]) {
                ushort least = window[j];
                window[j] = window[i];
                window[i] = least;
            }
    out[y * width + x] = window[4];
}

#ifdef HOST
BENCHMARK
{
    int width = side(1920), height = side(1088);
    ushort *in = (ushort *)random_bytes(width * height * 2);
    ushort *out = zeros(ushort, width * height);
    RUN(median, GRID(width, height), GROUP(16, 16), in, out, width, height);
    expect(out, 0);
}
#endif
