/* y = A'(Ax): a work-item walks a row, and then a column, adding up in global memory. */
kernel void by_rows(global const float *a, global const float *x, global float *tmp, int n)
{
    int i = get_global_id(0);
    if (i < n)
        for (int j = 0; j < n; j++)
            tmp[i] += a[i * n + j] * x[j];
}

kernel void by_columns(global const float *a, global const float *tmp, global float *y, int n)
{
    int j = get_global_id(0);
    if (j < n)
        for (int i = 0; i < n; i++)
            y[j] += a[i * n + j] * tmp[i];
}

#ifdef HOST
BENCHMARK
{
    int n = side(2016);
    float *a = random_floats(n * n, -1, 1), *x = random_floats(n, -1, 1);
    float *tmp = zeros(float, n), *y = zeros(float, n);
    RUN(by_rows, GRID(n), GROUP(32), a, x, tmp, n);
    RUN(by_columns, GRID(n), GROUP(32), a, tmp, y, n);
    expect(y, 1e-3);
}
#endif
