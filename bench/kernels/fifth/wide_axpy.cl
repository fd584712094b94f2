/* y += a x, written with vectors of 4 and of 16. */
#ifndef HOST
kernel void axpy4(global const float4 *x, global float4 *y, float a)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void axpy16(global const float16 *x, global float16 *y, float a)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
#else
BENCHMARK
{
    int n = count(1 << 20);
    float *x = random_floats(n, -1, 1), *y = random_floats(n, -1, 1);
    for (int round = 0; round < 4; round++) {
        LAUNCH(axpy4, GRID(n / 4), ANY_GROUP, x, y, 0.25f);
        LAUNCH(axpy16, GRID(n / 16), ANY_GROUP, x, y, 0.5f);
    }
    for (int i = 0; i < n; i++)
        y[i] += 3 * x[i];
    expect(y, 1e-4);
}
#endif
