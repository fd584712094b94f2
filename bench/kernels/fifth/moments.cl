/* Each work-item takes the mean and variance of its own stretch of doubles. */
kernel void moments(global const double *in, global double *means, global double *variances,
                    int length)
{
    size_t i = get_global_id(0);
    double sum = 0, squares = 0;
    for (size_t k = i * length; k < (i + 1) * length; k++) {
        sum += in[k];
        squares += in[k] * in[k];
    }
    means[i] = sum / length;
    variances[i] = squares / length - means[i] * means[i];
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 13), length = 250;
    double *in = zeros(double, n * length), *means = zeros(double, n), *variances = zeros(double, n);
    for (int i = 0; i < n * length; i++)
        in[i] = random_below(1000) / 7.0;
    RUN(moments, GRID(n), GROUP(64), in, means, variances, length);
    expect(means, 1e-9);
    expect(variances, 1e-9);
}
#endif
