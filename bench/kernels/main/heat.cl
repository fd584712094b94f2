/* Steps of a chip's temperature: a five-point stencil with clamped edges. */
kernel void heat(global const float *now, global const float *power, global float *next, int width,
                 int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    int west = max(x - 1, 0), east = min(x + 1, width - 1);
    int north = max(y - 1, 0), south = min(y + 1, height - 1);
    float t = now[y * width + x];
    float flow = now[y * width + west] + now[y * width + east] + now[north * width + x] +
                 now[south * width + x] - 4 * t;
    next[y * width + x] = t + 0.2f * flow + 0.1f * power[y * width + x] + 0.01f * (300 - t);
}

#ifdef HOST
BENCHMARK
{
    int n = side(1024);
    float *now = random_floats(n * n, 300, 340), *power = random_floats(n * n, 0, 5);
    float *next = zeros(float, n * n);
    for (int step = 0; step < 10; step++) {
        RUN(heat, GRID(n, n), GROUP(16, 16), now, power, next, n, n);
        SWAP(now, next);
    }
    expect(now, 1e-5);
}
#endif
