/* Gaussian elimination: two small launches for each column, over a shrinking corner. */
kernel void multipliers(global const float *a, global float *m, int n, int t)
{
    int row = get_global_id(0) + t + 1;
    if (row < n)
        m[row] = a[row * n + t] / a[t * n + t];
}

kernel void subtract(global float *a, global const float *m, int n, int t)
{
    int col = get_global_id(0) + t, row = get_global_id(1) + t + 1;
    if (row < n && col < n)
        a[row * n + col] -= m[row] * a[t * n + col];
}

#ifdef HOST
BENCHMARK
{
    int n = side(448);
    float *a = random_floats(n * n, -1, 1), *m = zeros(float, n);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n;
    for (int t = 0; t < n - 1; t++) {
        size_t left = (n - t + 15) / 16 * 16;
        RUN(multipliers, GRID(left), GROUP(16), a, m, n, t);
        RUN(subtract, GRID(left, left), GROUP(16, 16), a, m, n, t);
    }
    expect(a, 1e-3);
}
#endif
