/* A 5x5 blur of an RGBA image, through a sampler. */
#ifndef HOST
constant sampler_t edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(read_only image2d_t in, write_only image2d_t out, constant float *weights,
                 int radius)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    int tap = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            sum += weights[tap++] * read_imagef(in, edge, at + (int2)(x, y));
    write_imagef(out, at, sum);
}
#else
BENCHMARK
{
    int n = side(512);
    uchar *in = random_bytes(n * n * 4), *out = zeros(uchar, n * n * 4);
    float *weights = random_floats(25, 0.02f, 0.06f);
    as_image(in, n, 4);
    as_image(out, n, 4);
    LAUNCH(blur, GRID(n, n), GROUP(16, 16), in, out, weights, 2);
    for (int i = 0; i < n * n * 4; i++) {
        float sum = 0.5f;
        for (int tap = 0; tap < 25; tap++) {
            int x = clamp(i / 4 % n + tap % 5 - 2, 0, n - 1);
            int y = clamp(i / 4 / n + tap / 5 - 2, 0, n - 1);
            sum += weights[tap] * in[(y * n + x) * 4 + i % 4];
        }
        out[i] = convert_uchar_sat(sum);
    }
    expect(out, 1);
}
#endif
