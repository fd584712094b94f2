/* The sum of absolute differences of each 8x8 block of a frame, at each of 16x16 shifts. */
kernel void differences(global const uchar *frame, global const uchar *before, global ushort *sums,
                        int width)
{
    int shift = get_global_id(0), block = get_global_id(1), across = width / 8 - 2;
    int corner = block / across * 8 * width + block % across * 8, sum = 0;
    global const uchar *a = frame + corner + 8 * width + 8;
    global const uchar *b = before + corner + shift / 16 * width + shift % 16;
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            sum += abs(a[y * width + x] - b[y * width + x]);
    sums[block * 256 + shift] = sum;
}

#ifdef HOST
BENCHMARK
{
    int width = side(640), height = side(352), blocks = (width / 8 - 2) * (height / 8 - 2);
    uchar *frame = random_bytes(width * height), *before = random_bytes(width * height);
    ushort *sums = zeros(ushort, blocks * 256);
    RUN(differences, GRID(256, blocks), GROUP(256, 1), frame, before, sums, width);
    expect(sums, 0);
}
#endif
