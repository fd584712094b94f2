/* The STREAM triad, with the usual guard. */
kernel void triad(global const float *a, global const float *b, global float *c, float s, int n)
{
    int i = get_global_id(0);
    if (i < n)
        c[i] = a[i] + s * b[i];
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 22);
    float *a = random_floats(n, -1, 1), *b = random_floats(n, -1, 1), *c = zeros(float, n);
    for (int pass = 0; pass < 2; pass++) {
        RUN(triad, GRID(n), GROUP(256), a, b, c, 1.75f, n - 5);
        SWAP(a, c);
    }
    expect(a, 1e-5);
}
#endif
