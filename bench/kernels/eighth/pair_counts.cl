/* A private histogram of the distances from each point to all the others. */
kernel void pair_counts(global const float *xs, global const float *ys, global uint *counts, int n)
{
    int i = get_global_id(0);
    uint bins[12] = {0};
    for (int j = 0; j < n; j++) {
        int bin = (int)((fabs(xs[i] - xs[j]) + fabs(ys[i] - ys[j])) * 8);
        if (bin < 12)
            bins[bin]++;
    }
    for (int k = 0; k < 12; k++)
        counts[k * n + i] = bins[k];
}

#ifdef HOST
BENCHMARK
{
    int n = side(2048);
    float *xs = random_floats(n, 0, 1), *ys = random_floats(n, 0, 1);
    uint *counts = zeros(uint, 12 * n);
    RUN(pair_counts, GRID(n), GROUP(32), xs, ys, counts, n);
    expect(counts, 0);
}
#endif
