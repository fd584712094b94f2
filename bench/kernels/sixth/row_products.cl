/* A sparse matrix times a vector, with 32 work-items for each row and four rows in a group. */
#ifndef HOST
kernel void row_products(global const int *starts, global const int *columns,
                         global const float *values, global const float *x, global float *y)
{
    local float sums[128];
    int me = get_local_id(0), lane = me & 31, row = get_global_id(0) / 32;
    float sum = 0;
    for (int k = starts[row] + lane; k < starts[row + 1]; k += 32)
        sum += values[k] * x[columns[k]];
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 16; step > 0; step /= 2) {
        if (lane < step)
            sums[me] += sums[me + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0)
        y[row] = sums[me];
}
#else
BENCHMARK
{
    int rows = count(1 << 14), *starts = zeros(int, rows + 1);
    for (int row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 20 + random_below(150);
    int *columns = random_ints(starts[rows], rows);
    float *values = random_floats(starts[rows], 0, 1), *x = random_floats(rows, 0, 1);
    float *y = zeros(float, rows);
    LAUNCH(row_products, GRID(rows * 32), GROUP(128), starts, columns, values, x, y);
    for (int row = 0; row < rows; row++)
        for (int k = starts[row]; k < starts[row + 1]; k++)
            y[row] += values[k] * x[columns[k]];
    expect(y, 1e-4);
}
#endif
