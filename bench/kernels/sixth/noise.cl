/* Five octaves of gradient noise, from a table of permutations. */
float gradient(int hash, float x, float y)
{
    switch (hash & 3) {
    case 0: return x + y;
    case 1: return y - x;
    case 2: return x - y;
    default: return -x - y;
    }
}

kernel void octaves(global float *out, constant int *order, int width)
{
    float x = get_global_id(0) / 64.0f, y = get_global_id(1) / 64.0f, sum = 0, weight = 1;
    for (int octave = 0; octave < 5; octave++) {
        int i = (int)floor(x) & 255, j = (int)floor(y) & 255;
        float u = x - floor(x), v = y - floor(y);
        float s = u * u * (3 - 2 * u), t = v * v * (3 - 2 * v);
        int a = order[i] + j, b = order[i + 1] + j;
        float top = mix(gradient(order[a], u, v), gradient(order[b], u - 1, v), s);
        float low = mix(gradient(order[a + 1], u, v - 1), gradient(order[b + 1], u - 1, v - 1), s);
        sum += weight * mix(top, low, t);
        x *= 2, y *= 2, weight *= 0.5f;
    }
    out[get_global_id(1) * width + get_global_id(0)] = sum;
}

#ifdef HOST
BENCHMARK
{
    int n = side(512), *order = random_ints(512, 256);
    float *out = zeros(float, n * n);
    RUN(octaves, GRID(n, n), GROUP(8, 8), out, order, n);
    expect(out, 1e-4);
}
#endif
