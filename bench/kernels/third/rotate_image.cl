/* Rotates a picture of floats, with the sampler's bilinear filter and a black border. */
#ifndef HOST
constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void turn(read_only image2d_t in, write_only image2d_t out, float c, float s)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 middle = 0.5f * convert_float2(get_image_dim(in)), p = convert_float2(at) - middle;
    write_imagef(out, at,
                 read_imagef(in, smooth, middle + (float2)(c * p.x - s * p.y, s * p.x + c * p.y)));
}
#else
BENCHMARK
{
    int n = side(1024);
    float *in = random_floats(n * n * 4, 0, 1), *out = zeros(float, n * n * 4);
    as_image(in, n, 4);
    as_image(out, n, 4);
    LAUNCH(turn, GRID(n, n), GROUP(16, 16), in, out, 0.96f, 0.28f);
    for (int i = 0; i < n * n; i++) {
        float px = i % n - n / 2, py = i / n - n / 2;
        float u = n / 2 + 0.96f * px - 0.28f * py - 0.5f,
              v = n / 2 + 0.28f * px + 0.96f * py - 0.5f;
        for (int tap = 0; tap < 16; tap++) {
            int x = floor(u) + (tap >> 2 & 1), y = floor(v) + (tap >> 3);
            if (x >= 0 && x < n && y >= 0 && y < n)
                out[i * 4 + tap % 4] +=
                    (1 - fabs(u - x)) * (1 - fabs(v - y)) * in[(y * n + x) * 4 + tap % 4];
        }
    }
    expect(out, 2e-2);
}
#endif
