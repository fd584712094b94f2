/* A matrix product in which each work-item keeps 4x4 sums, from tiles in local memory. */
#ifndef HOST
kernel void blocked_gemm(global const float *a, global const float *b, global float *c, int n)
{
    local float left[16][32], right[16][32];
    int x = get_local_id(0), y = get_local_id(1), me = y * 8 + x;
    int row = get_group_id(1) * 32, column = get_group_id(0) * 32;
    float sums[4][4] = {{0}};
    for (int t = 0; t < n; t += 16) {
        for (int part = 0; part < 8; part++) {
            int id = part * 64 + me;
            left[id % 16][id / 16] = a[(row + id / 16) * n + t + id % 16];
            right[id / 32][id % 32] = b[(t + id / 32) * n + column + id % 32];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += left[k][y + 8 * i] * right[k][x + 8 * j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(row + y + 8 * i) * n + column + x + 8 * j] = sums[i][j];
}
#else
BENCHMARK
{
    int n = side(512);
    float *a = random_floats(n * n, -1, 1), *b = random_floats(n * n, -1, 1), *c = zeros(float, n * n);
    LAUNCH(blocked_gemm, GRID(n / 4, n / 4), GROUP(8, 8), a, b, c, n);
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    expect(c, 1e-3);
}
#endif
