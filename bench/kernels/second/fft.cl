/* Radix-2 Stockham passes over many signals, in float2. */
#ifndef HOST
kernel void butterfly(global const float2 *in, global float2 *out, int p)
{
    int i = get_global_id(0), threads = get_global_size(0), k = i & (p - 1);
    in += get_global_id(1) * 2 * threads + i;
    out += get_global_id(1) * 2 * threads + 2 * i - k;
    float c, s = sincos(-M_PI_F * k / p, &c);
    float2 u = in[0], v = in[threads];
    v = (float2)(v.x * c - v.y * s, v.x * s + v.y * c);
    out[0] = u + v;
    out[p] = u - v;
}
#else
BENCHMARK
{
    int n = 512, signals = count(1 << 19) / n;
    float *in = random_floats(2 * n * signals, -1, 1), *out = zeros(float, 2 * n * signals);
    for (int p = 1; p < n; p *= 2) {
        LAUNCH(butterfly, GRID(n / 2, signals), GROUP(64, 1), in, out, p);
        for (int at = 0; at < signals * n / 2; at++) {
            int i = at % (n / 2), k = i & (p - 1), start = at / (n / 2) * n;
            float complex *x = (float complex *)in + start, *y = (float complex *)out + start;
            float complex v = x[i + n / 2] * exp(CMPLXF(0, -M_PI_F * k / p));
            y[2 * i - k] = x[i] + v;
            y[2 * i - k + p] = x[i] - v;
        }
        SWAP(in, out);
    }
    expect(in, 1e-4);
}
#endif
