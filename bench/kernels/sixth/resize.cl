/* Scales a picture of RGBA bytes, with bilinear weights. */
#ifndef HOST
kernel void resize(global const uchar4 *in, global uchar4 *out, int width, int side, float step)
{
    int x = get_global_id(0), y = get_global_id(1);
    float u = x * step, v = y * step;
    int x0 = (int)u, y0 = (int)v, x1 = min(x0 + 1, width - 1), y1 = min(y0 + 1, width - 1);
    float4 top = mix(convert_float4(in[y0 * width + x0]), convert_float4(in[y0 * width + x1]), u - x0);
    float4 low = mix(convert_float4(in[y1 * width + x0]), convert_float4(in[y1 * width + x1]), u - x0);
    out[y * side + x] = convert_uchar4_sat_rte(mix(top, low, v - y0));
}
#else
BENCHMARK
{
    int n = side(1536), width = n * 5 / 8;
    uchar *in = random_bytes(width * width * 4), *out = zeros(uchar, n * n * 4);
    LAUNCH(resize, GRID(n, n), GROUP(16, 16), in, out, width, n, 0.625f);
    for (int i = 0; i < n * n * 4; i++) {
        float u = i / 4 % n * 0.625f, v = i / 4 / n * 0.625f;
        int x0 = u, y0 = v, x1 = min(x0 + 1, width - 1), y1 = min(y0 + 1, width - 1);
        const uchar *a = in + y0 * width * 4 + i % 4, *b = in + y1 * width * 4 + i % 4;
        float top = mix(a[x0 * 4], a[x1 * 4], u - x0), low = mix(b[x0 * 4], b[x1 * 4], u - x0);
        out[i] = mix(top, low, v - y0) + 0.5f;
    }
    expect(out, 1);
}
#endif
