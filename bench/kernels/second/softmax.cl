/* The softmax of each row, with a work-group for the row. */
#ifndef HOST
float across_group(float value, local float *scratch, bool takes_max)
{
    int lid = get_local_id(0);
    scratch[lid] = value;
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s)
            scratch[lid] =
                takes_max ? fmax(scratch[lid], scratch[lid + s]) : scratch[lid] + scratch[lid + s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void softmax(global float *rows, int columns)
{
    local float scratch[64];
    global float *row = rows + get_group_id(0) * columns;
    float most = -INFINITY, sum = 0;
    for (int i = get_local_id(0); i < columns; i += 64)
        most = fmax(most, row[i]);
    most = across_group(most, scratch, true);
    for (int i = get_local_id(0); i < columns; i += 64)
        sum += row[i] = exp(row[i] - most);
    sum = across_group(sum, scratch, false);
    for (int i = get_local_id(0); i < columns; i += 64)
        row[i] /= sum;
}
#else
BENCHMARK
{
    int rows = count(1 << 20) / 512 * 2, columns = 1000;
    float *data = random_floats(rows * columns, -4, 4);
    LAUNCH(softmax, GRID(rows * 64), GROUP(64), data, columns);
    for (float *row = data; row < data + rows * columns; row += columns) {
        double sum = 0;
        for (int i = 0; i < columns; i++)
            sum += row[i] = exp(row[i]);
        for (int i = 0; i < columns; i++)
            row[i] /= sum;
    }
    expect(data, 1e-4);
}
#endif
