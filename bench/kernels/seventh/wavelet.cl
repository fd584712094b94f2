/* A level of the Haar transform of a picture, and the same backwards. */
kernel void split(global const float *in, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1), middle = n / 2;
    float a = in[2 * y * n + 2 * x], b = in[2 * y * n + 2 * x + 1];
    float c = in[(2 * y + 1) * n + 2 * x], d = in[(2 * y + 1) * n + 2 * x + 1];
    out[y * n + x] = (a + b + c + d) / 2;
    out[y * n + x + middle] = (a - b + c - d) / 2;
    out[(y + middle) * n + x] = (a + b - c - d) / 2;
    out[(y + middle) * n + x + middle] = (a - b - c + d) / 2;
}

kernel void enlarge(global const float *in, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float detail = in[y / 2 * n + x / 2 + n / 2];
    out[y * n + n - 1 - x] = in[y / 2 * n + x / 2] + (x % 2 ? -detail : detail);
}

#ifdef HOST
BENCHMARK
{
    int n = side(1536);
    float *in = random_floats(n * n, 0, 1), *bands = zeros(float, n * n), *out = zeros(float, n * n);
    RUN(split, GRID(n / 2, n / 2), GROUP(16, 16), in, bands, n);
    RUN(enlarge, GRID(n, n), GROUP(16, 16), bands, out, n);
    expect(out, 1e-5);
}
#endif
