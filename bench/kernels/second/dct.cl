/* The discrete cosine transform of each 8x8 block, by rows and then by columns. */
#ifndef HOST
kernel __attribute__((reqd_work_group_size(8, 8, 1))) void
dct(global const float *in, global float *out, constant float *basis, uint width)
{
    local float between[64];
    uint i = get_local_id(0), j = get_local_id(1);
    uint corner = get_group_id(1) * 8 * width + get_group_id(0) * 8;
    float sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[i * 8 + k] * in[corner + j * width + k];
    between[j * 8 + i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[j * 8 + k] * between[k * 8 + i];
    out[corner + j * width + i] = sum;
}
#else
BENCHMARK
{
    int n = side(1536);
    float *in = random_floats(n * n, -128, 128), *out = zeros(float, n * n),
          *basis = zeros(float, 64);
    for (int i = 0; i < 64; i++)
        basis[i] = cos((i % 8 + 0.5) * (i / 8) * M_PI / 8) / (i < 8 ? sqrt(8) : 2);
    LAUNCH(dct, GRID(n, n), GROUP(8, 8), in, out, basis, n);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            for (int k = 0; k < 64; k++)
                out[y * n + x] += basis[x % 8 * 8 + k % 8] * basis[y % 8 * 8 + k / 8] *
                                  in[((y & ~7) + k / 8) * n + (x & ~7) + k % 8];
    expect(out, 1e-4);
}
#endif
