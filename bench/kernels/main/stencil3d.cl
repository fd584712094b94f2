/* A seven-point Jacobi sweep over the inside of a box. */
#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

kernel void jacobi(global const float *in, global float *out, int nx, int ny, int nz, float c0,
                   float c1)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1)
        out[AT(x, y, z)] = c1 * (in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
                                 in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)]) +
                           c0 * in[AT(x, y, z)];
}

#ifdef HOST
BENCHMARK
{
    int n = side(256), depth = 32;
    float *in = random_floats(n * n * depth, 0, 1), *out = zeros(float, n * n * depth);
    for (int step = 0; step < 4; step++) {
        RUN(jacobi, GRID(n, n, depth), GROUP(32, 4, 1), in, out, n, n, depth, 0.4f, 0.1f);
        SWAP(in, out);
    }
    expect(in, 1e-5);
}
#endif
