/* D2Q9 fluid flow: stream from the neighbours on a torus, and collide or bounce. */
constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

kernel void flow(global const float *in, global float *out, global const uchar *walls, int nx,
                 int ny, float omega)
{
    int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x;
    float f[9], density = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) {
        f[q] = in[(q * ny + (y - step_y[q] + ny) % ny) * nx + (x - step_x[q] + nx) % nx];
        density += f[q];
        ux += f[q] * step_x[q];
        uy += f[q] * step_y[q];
    }
    ux /= density;
    uy /= density;
    for (int q = 0; q < 9; q++) {
        float along = 3 * (ux * step_x[q] + uy * step_y[q]);
        float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;
        float rest =
            weight * density * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[q * nx * ny + cell] = walls[cell] < 8 ? f[opposite[q]] : f[q] + omega * (rest - f[q]);
    }
}

#ifdef HOST
BENCHMARK
{
    int nx = side(640), ny = side(416);
    float *in = random_floats(9 * nx * ny, 0.1f, 0.12f), *out = zeros(float, 9 * nx * ny);
    uchar *walls = random_bytes(nx * ny);
    for (int step = 0; step < 4; step++) {
        RUN(flow, GRID(nx, ny), GROUP(32, 2), in, out, walls, nx, ny, 1.2f);
        SWAP(in, out);
    }
    expect(in, 1e-4);
}
#endif
