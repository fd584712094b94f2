/* Sparse matrix times vector, in compressed rows of uneven length. */
kernel void spmv(global const int *starts, global const int *columns, global const float *values,
                 global const float *x, global float *y, int rows)
{
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++)
        sum += values[j] * x[columns[j]];
    y[row] = sum;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18), *starts = zeros(int, n + 1);
    for (int i = 0; i < n; i++)
        starts[i + 1] = starts[i] + 1 + random_below(30);
    int *columns = random_ints(starts[n], n);
    float *values = random_floats(starts[n], -1, 1), *x = random_floats(n, -1, 1);
    float *y = zeros(float, n);
    RUN(spmv, GRID(n), GROUP(128), starts, columns, values, x, y, n);
    expect(y, 1e-4);
}
#endif
