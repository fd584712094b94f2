/* Max pooling, with its sizes as arguments and one index for all four dimensions. */
kernel void pooling(global const float *in, global float *out, int size, int pooled, int window,
                    int stride)
{
    int index = get_global_id(0);
    int px = index % pooled, py = index / pooled % pooled, plane = index / pooled / pooled;
    int x_end = min(px * stride + window, size), y_end = min(py * stride + window, size);
    float most = -1e30f;
    for (int y = py * stride; y < y_end; y++)
        for (int x = px * stride; x < x_end; x++)
            most = fmax(most, in[(plane * size + y) * size + x]);
    out[index] = most;
}

#ifdef HOST
BENCHMARK
{
    int planes = count(1 << 17) / 512, size = 112, pooled = 56;
    float *in = random_floats(planes * size * size, -1, 1);
    float *out = zeros(float, planes * pooled * pooled);
    RUN(pooling, GRID(planes * pooled * pooled), GROUP(64), in, out, size, pooled, 3, 2);
    expect(out, 0);
}
#endif
