/* A normalisation by channel, then GELU, and a gamma curve of the result. */
kernel void activation(global const float *in, global const float *means,
                       global const float *variances, global float *out, int plane, int channels)
{
    int i = get_global_id(0), channel = i / plane % channels;
    float x = (in[i] - means[channel]) / sqrt(variances[channel] + 1e-5f);
    float gelu = 0.5f * x * (1 + tanh(0.7978845f * (x + 0.044715f * x * x * x)));
    out[i] = pow(fabs(gelu), 1 / 2.2f) + log(1 + exp(x));
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 20);
    float *in = random_floats(n, -2, 2), *means = random_floats(64, -0.2f, 0.2f);
    float *variances = random_floats(64, 0.8f, 2), *out = zeros(float, n);
    RUN(activation, GRID(n), ANY_GROUP, in, means, variances, out, 196, 64);
    expect(out, 1e-4);
}
#endif
