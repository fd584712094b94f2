/* A filter of 17 taps along the rows, through a tile with a halo, and then down the columns. */
#define RADIUS 8
#ifndef HOST
kernel void along(global const float *in, global float *out, constant float *taps, int n)
{
    local float tile[4][32 + 2 * RADIUS];
    int x = get_global_id(0), y = get_global_id(1), lx = get_local_id(0), ly = get_local_id(1);
    for (int i = lx; i < 32 + 2 * RADIUS; i += get_local_size(0)) {
        int from = x - lx + i - RADIUS;
        tile[ly][i] = from >= 0 && from < n ? in[y * n + from] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += taps[k] * tile[ly][lx + k];
    out[y * n + x] = sum;
}
#endif

kernel void down(global const float *in, global float *out, constant float *taps, int n, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = -radius; k <= radius; k++) {
        if (y + k < 0 || y + k >= n)
            continue;
        sum += taps[k + radius] * in[(y + k) * n + x];
    }
    out[y * n + x] = sum;
}

#ifdef HOST
BENCHMARK
{
    int n = side(1280);
    float *in = random_floats(n * n, 0, 1), *taps = random_floats(17, 0, 0.1f);
    float *rows = zeros(float, n * n), *out = zeros(float, n * n);
    LAUNCH(along, GRID(n, n), GROUP(32, 4), in, rows, taps, n);
    for (int i = 0; i < n * n; i++)
        for (int k = max(-RADIUS, -(i % n)); k <= min(RADIUS, n - 1 - i % n); k++)
            rows[i] += taps[k + RADIUS] * in[i + k];
    RUN(down, GRID(n, n), GROUP(8, 8), rows, out, taps, n, RADIUS);
    expect(out, 1e-4);
}
#endif
