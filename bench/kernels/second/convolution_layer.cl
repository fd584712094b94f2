/* A layer of a neural network: 3x3 filters over every channel, a bias and a ReLU. */
kernel void layer(global const float *in, global const float *weights, global const float *bias,
                  global float *out, int size, int channels)
{
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = bias[filter];
    for (int c = 0; c < channels; c++)
        for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++) {
                int ix = x + kx - 1, iy = y + ky - 1;
                if (ix >= 0 && ix < size && iy >= 0 && iy < size)
                    sum += in[(c * size + iy) * size + ix] *
                           weights[((filter * channels + c) * 3 + ky) * 3 + kx];
            }
    out[(filter * size + y) * size + x] = fmax(sum, 0.0f);
}

#ifdef HOST
BENCHMARK
{
    int size = side(128), channels = 16, filters = 24;
    float *in = random_floats(size * size * channels, -1, 1), *bias = random_floats(filters, 0, 1);
    float *weights = random_floats(filters * channels * 9, -1, 1);
    float *out = zeros(float, size * size * filters);
    RUN(layer, GRID(size, size, filters), ANY_GROUP, in, weights, bias, out, size, channels);
    expect(out, 1e-4);
}
#endif
