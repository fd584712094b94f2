/* Counts the values that pass a test into bins, by atomics in global memory, and notes the least. */
kernel void tally(global const int *values, global int *bins, global int *totals, int threshold)
{
    int value = values[get_global_id(0)];
    if (value > threshold) {
        atomic_inc(&totals[0]);
        atomic_add(&bins[value % 1000], value >> 10);
        atomic_min(&totals[1], -value);
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 20);
    int *values = random_ints(n, 1 << 16), *bins = zeros(int, 1000), *totals = zeros(int, 2);
    RUN(tally, GRID(n), GROUP(256), values, bins, totals, 40000);
    expect(bins, 0);
    expect(totals, 0);
}
#endif
