/* A matrix times a vector, and each row's largest element, with a work-item for each row. */
kernel void row_norms(global const float *matrix, global const float *x, global float *y,
                      global int *largest, uint width)
{
    uint row = get_global_id(0);
    global const float *own = matrix + row * width;
    float sum = 0, most = -1;
    int where = 0;
    for (uint k = 0; k != width; ++k) {
        sum += own[k] * x[k];
        if (fabs(own[k]) > most) {
            most = fabs(own[k]);
            where = k;
        }
    }
    y[row] = sum;
    largest[row] = where;
}

#ifdef HOST
BENCHMARK
{
    int rows = side(4096), width = side(1024) - 24, *largest = zeros(int, rows);
    float *matrix = random_floats(rows * width, -1, 1), *x = random_floats(width, -1, 1), *y = zeros(float, rows);
    RUN(row_norms, GRID(rows), GROUP(128), matrix, x, y, largest, width);
    expect(y, 1e-3);
    expect(largest, 0);
}
#endif
