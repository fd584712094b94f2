/* An edge-preserving filter, with an exponential for each tap. */
kernel void bilateral(global const float *in, global float *out, int width, int height, int radius,
                      float space, float range)
{
    int x = get_global_id(0), y = get_global_id(1);
    float centre = in[y * width + x], sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            float value = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            float delta = value - centre;
            float weight = exp(-(dx * dx + dy * dy) * space - delta * delta * range);
            sum += weight * value;
            total += weight;
        }
    out[y * width + x] = sum / total;
}

#ifdef HOST
BENCHMARK
{
    int n = side(512);
    float *in = random_floats(n * n, 0, 1), *out = zeros(float, n * n);
    RUN(bilateral, GRID(n, n), GROUP(16, 16), in, out, n, n, 3, 0.1f, 8.0f);
    expect(out, 1e-4);
}
#endif
