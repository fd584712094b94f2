/* Matrix product through tiles in local memory. */
#ifndef HOST
#define TILE 16

kernel void sgemm_tiled(global const float *a, global const float *b, global float *c, int n)
{
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int tx = get_local_id(0), ty = get_local_id(1);
    int col = get_group_id(0) * TILE + tx, row = get_group_id(1) * TILE + ty;
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        tile_a[ty][tx] = a[row * n + t + tx];
        tile_b[ty][tx] = b[(t + ty) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[ty][k] * tile_b[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}
#else
BENCHMARK
{
    int n = side(512);
    float *a = random_floats(n * n, -1, 1), *b = random_floats(n * n, -1, 1);
    float *c = zeros(float, n * n);
    LAUNCH(sgemm_tiled, GRID(n, n), GROUP(16, 16), a, b, c, n);
    for (int row = 0; row < n; row++)
        for (int k = 0; k < n; k++)
            for (int col = 0; col < n; col++)
                c[row * n + col] += a[row * n + k] * b[k * n + col];
    expect(c, 1e-4);
}
#endif
