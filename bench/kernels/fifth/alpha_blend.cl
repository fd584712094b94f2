/* Lays one picture of bytes over another. */
#ifndef HOST
kernel void alpha_blend(global const uchar4 *top, global const uchar4 *bottom, global uchar4 *out,
                        int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float4 over = convert_float4(top[y * width + x]), under = convert_float4(bottom[y * width + x]);
    out[y * width + x] = convert_uchar4_sat_rte(mix(under, over, over.w / 255));
}
#else
BENCHMARK
{
    int n = side(1536);
    uchar *top = random_bytes(4 * n * n), *bottom = random_bytes(4 * n * n);
    uchar *out = zeros(uchar, 4 * n * n);
    LAUNCH(alpha_blend, GRID(n, n), GROUP(16, 16), top, bottom, out, n, n);
    for (int i = 0; i < 4 * n * n; i++)
        out[i] = rint(mix(bottom[i], top[i], top[i | 3] / 255.0));
    expect(out, 1);
}
#endif
