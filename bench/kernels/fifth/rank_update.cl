/* The symmetric rank-k update C = alpha A A' + beta C, with a work-item for each element. */
kernel void rank_update(global const float *a, global float *c, float alpha, float beta, int n, int m)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < m; k++)
            c[i * n + j] += alpha * a[i * m + k] * a[j * m + k];
    }
}

#ifdef HOST
BENCHMARK
{
    int n = side(384), m = 200;
    float *a = random_floats(n * m, -1, 1), *c = random_floats(n * n, -1, 1);
    RUN(rank_update, GRID(n, n), GROUP(32, 8), a, c, 1.5f, 0.5f, n, m);
    expect(c, 1e-3);
}
#endif
