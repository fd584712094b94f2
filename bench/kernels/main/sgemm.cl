/* Matrix product, one work-item for each element. */
kernel void sgemm(global const float *a, global const float *b, global float *c, int n, float alpha,
                  float beta)
{
    int col = get_global_id(0), row = get_global_id(1);
    if (row < n && col < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[k * n + col];
        c[row * n + col] = alpha * sum + beta * c[row * n + col];
    }
}

#ifdef HOST
BENCHMARK
{
    int n = side(480);
    float *a = random_floats(n * n, -1, 1), *b = random_floats(n * n, -1, 1);
    float *c = random_floats(n * n, -1, 1);
    RUN(sgemm, GRID(n, n), GROUP(32, 8), a, b, c, n, 1.5f, 0.5f);
    expect(c, 1e-4);
}
#endif
