/* A banded sparse matrix times a vector, in the column-major ELLPACK-R layout. */
kernel void spmv(global const int *lengths, global const int *columns, global const float *values,
                 global const float *x, global float *y, int rows)
{
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0;
        int length = lengths[row];
        for (int k = 0; k < length; k++)
            sum += values[k * rows + row] * x[columns[k * rows + row]];
        y[row] = sum;
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(200000), *lengths = zeros(int, n), *columns = random_ints(n * 24, 2000);
    for (int i = 0; i < n; i++)
        lengths[i] = 16 + random_below(9);
    for (int i = 0; i < n * 24; i++)
        columns[i] = (i + columns[i]) % n;
    float *values = random_floats(n * 24, -1, 1), *x = random_floats(n, -1, 1);
    float *y = zeros(float, n);
    RUN(spmv, GRID(n), GROUP(128), lengths, columns, values, x, y, n);
    expect(y, 1e-4);
}
#endif
