/* Prices of European options. */
static float normal_cdf(float d)
{
    float k = 1 / (1 + 0.2316419f * fabs(d));
    float tail = 0.39894228f * exp(-0.5f * d * d) * k *
                 (0.31938153f + k * (-0.356563782f +
                                     k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    return d > 0 ? 1 - tail : tail;
}

kernel void price(global const float *spot, global const float *strike, global const float *years,
                  global float *call, global float *put, float rate, float volatility, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        float s = spot[i], x = strike[i], t = years[i], spread = volatility * sqrt(t);
        float d1 = (log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = x * exp(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1 - n2) - s * (1 - n1);
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 21);
    float *spot = random_floats(n, 5, 30), *strike = random_floats(n, 1, 100);
    float *years = random_floats(n, 0.25f, 10), *call = zeros(float, n), *put = zeros(float, n);
    RUN(price, GRID(n / 4), GROUP(128), spot, strike, years, call, put, 0.02f, 0.3f, n);
    expect(call, 1e-4);
    expect(put, 1e-4);
}
#endif
