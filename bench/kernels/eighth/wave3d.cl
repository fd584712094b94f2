/* A wave's step in a box: each work-item marches up a column, with a queue of its planes. */
#define REACH 4
kernel void wave(global const float *in, global float *out, constant float *weights, int n)
{
    int plane = n * n, at = (get_global_id(1) + REACH) * n + get_global_id(0) + REACH;
    if (get_global_id(0) >= n - 2 * REACH || get_global_id(1) >= n - 2 * REACH)
        return;
    float queue[2 * REACH + 1];
    for (int k = 1; k <= 2 * REACH; k++)
        queue[k] = in[at + (k - 1) * plane];
    for (int z = REACH; z < n - REACH; z++) {
        int here = at + z * plane;
        for (int k = 0; k < 2 * REACH; k++)
            queue[k] = queue[k + 1];
        queue[2 * REACH] = in[here + REACH * plane];
        float sum = weights[0] * queue[REACH];
        for (int k = 1; k <= REACH; k++)
            sum += weights[k] * (queue[REACH - k] + queue[REACH + k] + in[here - k] + in[here + k] +
                                 in[here - k * n] + in[here + k * n]);
        out[here] = sum - out[here];
    }
}

#ifdef HOST
BENCHMARK
{
    int n = side(160);
    float *in = random_floats(n * n * n, 0, 1), *out = random_floats(n * n * n, 0, 1), *weights = random_floats(5, 0, 1);
    RUN(wave, GRID(n, n), GROUP(32, 4), in, out, weights, n);
    expect(out, 1e-4);
}
#endif
