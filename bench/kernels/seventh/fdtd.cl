/* Steps of an electromagnetic field in a plane, with a launch for each component. */
kernel void step_e(global float *ex, global float *ey, global const float *hz, int nx, int ny)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < nx && j < ny) {
        if (i == 0)
            ey[i * ny + j] = 0.5f;
        else
            ey[i * ny + j] -= 0.5f * (hz[i * ny + j] - hz[(i - 1) * ny + j]);
        if (j > 0)
            ex[i * (ny + 1) + j] -= 0.5 * (hz[i * ny + j] - hz[i * ny + j - 1]);
    }
}

kernel void step_h(global const float *ex, global const float *ey, global float *hz, int nx, int ny)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < nx && j < ny)
        hz[i * ny + j] -= 0.7f * (ex[i * (ny + 1) + j + 1] - ex[i * (ny + 1) + j] +
                                  ey[(i + 1) * ny + j] - ey[i * ny + j]);
}

#ifdef HOST
BENCHMARK
{
    int n = side(768);
    float *ex = random_floats(n * n, 0, 1), *ey = random_floats(n * n, 0, 1), *hz = random_floats(n * n, 0, 1);
    for (int step = 0; step < 4; step++) {
        RUN(step_e, GRID(n, n), GROUP(32, 8), ex, ey, hz, n - 3, n - 5);
        RUN(step_h, GRID(n, n), GROUP(32, 8), ex, ey, hz, n - 3, n - 5);
    }
    expect(hz, 1e-4);
}
#endif
