/* Erodes a picture of bytes by a disc, and thresholds it against the local mean. */
kernel void erode(global const uchar *in, global uchar *out, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0, taps = 0;
    uchar least = 255;
    for (int v = max(y - radius, 0); v <= min(y + radius, height - 1); v++)
        for (int u = max(x - radius, 0); u <= min(x + radius, width - 1); u++) {
            uchar pixel = in[v * width + u];
            if ((u - x) * (u - x) + (v - y) * (v - y) <= radius * radius)
                least = min(least, pixel);
            sum += pixel;
            taps++;
        }
    out[y * width + x] = in[y * width + x] > sum / taps ? least : 0;
}

#ifdef HOST
BENCHMARK
{
    int n = side(640);
    uchar *in = random_bytes(n * n), *out = zeros(uchar, n * n);
    RUN(erode, GRID(n, n), GROUP(16, 16), in, out, n, n, 3);
    expect(out, 0);
}
#endif
