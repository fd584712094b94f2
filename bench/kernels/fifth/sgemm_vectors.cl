/* A matrix product in which each work-item keeps four rows of a float4. */
#ifndef HOST
kernel void sgemm_vectors(global const float4 *a, global const float4 *b, global float4 *c, int quads)
{
    int x = get_global_id(0), y = get_global_id(1) * 4;
    float4 sums[4] = {0};
    for (int k = 0; k < quads; k++) {
        float4 b0 = b[4 * k * quads + x], b1 = b[(4 * k + 1) * quads + x];
        float4 b2 = b[(4 * k + 2) * quads + x], b3 = b[(4 * k + 3) * quads + x];
        for (int i = 0; i < 4; i++) {
            float4 row = a[(y + i) * quads + k];
            sums[i] += row.x * b0 + row.y * b1 + row.z * b2 + row.w * b3;
        }
    }
    for (int i = 0; i < 4; i++)
        c[(y + i) * quads + x] = sums[i];
}
#else
BENCHMARK
{
    int n = side(512);
    float *a = random_floats(n * n, -1, 1), *b = random_floats(n * n, -1, 1);
    float *c = zeros(float, n * n);
    LAUNCH(sgemm_vectors, GRID(n / 4, n / 4), GROUP(8, 8), a, b, c, n / 4);
    for (int y = 0; y < n; y++)
        for (int k = 0; k < n; k++)
            for (int x = 0; x < n; x++)
                c[y * n + x] += a[y * n + k] * b[k * n + x];
    expect(c, 1e-3);
}
#endif
