/* Written for a CPU: sixteen work-items, each alone in its group, scale and add up a stretch. */
kernel void chunked(global const int *in, global int *out, global int *sums, int length)
{
    global const int *from = in + get_global_id(0) * length, *end = from + length;
    global int *to = out + get_global_id(0) * length;
    int sum = 0;
    while (from < end) {
        sum += *from;
        *to++ = *from++ * 3 + 1;
    }
    sums[get_global_id(0)] = sum;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 21), *in = random_ints(n, 1000), *out = zeros(int, n), *sums = zeros(int, 16);
    RUN(chunked, GRID(16), GROUP(1), in, out, sums, n / 16);
    expect(out, 0);
    expect(sums, 0);
}
#endif
