/* The volatility that gives each option its price, by Newton's method with erf. */
kernel void volatility(global const float *spots, global const float *prices, global float *out)
{
    int i = get_global_id(0);
    float sigma = 0.5f, ratio = log(spots[i] / 100);
    for (int turn = 0; turn < 20; turn++) {
        float d = ratio / sigma + sigma / 2;
        float error = spots[i] * (1 + erf(d * 0.70710678f)) / 2 - 50 * erfc((sigma - d) * 0.70710678f) - prices[i];
        if (fabs(error) < 1e-3f)
            break;
        sigma -= error / (spots[i] * 0.39894228f * exp(-d * d / 2));
    }
    out[i] = sigma;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18);
    float *spots = random_floats(n, 90, 105), *prices = random_floats(n, 8, 30), *out = zeros(float, n);
    RUN(volatility, GRID(n), GROUP(128), spots, prices, out);
    expect(out, 1e-3);
}
#endif
