/* The correlation of each pair of columns, with a work-item for each row of the answer. */
kernel void moments(global const float *data, global float *mean, global float *spread, int m,
                    int n)
{
    int j = get_global_id(0);
    if (j < m) {
        mean[j] = 0;
        for (int i = 0; i < n; i++)
            mean[j] += data[i * m + j];
        mean[j] /= n;
        spread[j] = 0;
        for (int i = 0; i < n; i++)
            spread[j] += (data[i * m + j] - mean[j]) * (data[i * m + j] - mean[j]);
        spread[j] = sqrt(spread[j]);
    }
}

kernel void centre(global float *data, global const float *mean, global const float *spread, int m,
                   int n)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < m)
        data[i * m + j] = (data[i * m + j] - mean[j]) / spread[j];
}

kernel void correlate(global const float *data, global float *pairs, int m, int n)
{
    int j1 = get_global_id(0);
    if (j1 < m) {
        pairs[j1 * m + j1] = 1;
        for (int j2 = j1 + 1; j2 < m; j2++) {
            for (int i = 0; i < n; i++)
                pairs[j1 * m + j2] += data[i * m + j1] * data[i * m + j2];
            pairs[j2 * m + j1] = pairs[j1 * m + j2];
        }
    }
}

#ifdef HOST
BENCHMARK
{
    int m = side(224), n = side(288);
    float *data = random_floats(m * n, 0, 1), *pairs = zeros(float, m * m);
    float *mean = zeros(float, m), *spread = zeros(float, m);
    RUN(moments, GRID(m), GROUP(32), data, mean, spread, m, n);
    RUN(centre, GRID(m, n), GROUP(32, 8), data, mean, spread, m, n);
    RUN(correlate, GRID(m), GROUP(32), data, pairs, m, n);
    expect(pairs, 1e-3);
}
#endif
