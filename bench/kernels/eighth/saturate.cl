/* The difference of two frames, brightened, sixteen bytes at a time. */
#ifndef HOST
kernel void difference(global const uchar *a, global const uchar *b, global uchar *out, int lift)
{
    size_t i = get_global_id(0);
    uchar16 change = abs_diff(vload16(i, a), vload16(i, b));
    vstore16(select(add_sat(change, (uchar16)lift), (uchar16)0, change < (uchar16)8), i, out);
}
#else
BENCHMARK
{
    int n = count(1 << 23);
    uchar *a = random_bytes(n), *b = random_bytes(n), *out = zeros(uchar, n);
    LAUNCH(difference, GRID(n / 16), ANY_GROUP, a, b, out, 60);
    for (int i = 0; i < n; i++)
        out[i] = abs(a[i] - b[i]) < 8 ? 0 : min(abs(a[i] - b[i]) + 60, 255);
    expect(out, 0);
}
#endif
