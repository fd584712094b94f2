/* Changes a tensor from planes to interleaved channels, and then looks rows up in the result. */
kernel void interleave(global const float *in, global float *out, int channels)
{
    size_t x = get_global_id(0), y = get_global_id(1), c = get_global_id(2);
    size_t width = get_global_size(0), height = get_global_size(1);
    out[(y * width + x) * channels + c] = in[(c * height + y) * width + x];
}

kernel void look_up(global const float *table, global const int *rows, global float *out, int channels)
{
    size_t i = get_global_id(0);
    out[i] = table[rows[i / channels] * channels + i % channels];
}

#ifdef HOST
BENCHMARK
{
    int n = side(256), channels = 24, *rows = random_ints(n * n, n * n);
    float *in = random_floats(n * n * channels, 0, 1), *table = zeros(float, n * n * channels), *out = zeros(float, n * n * channels);
    RUN(interleave, GRID(n, n, channels), GROUP(8, 4, 4), in, table, channels);
    RUN(look_up, GRID(n * n * channels), ANY_GROUP, table, rows, out, channels);
    expect(out, 0);
}
#endif
