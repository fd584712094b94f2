/* Each work-item sorts its own 24 numbers in place, by insertion. */
kernel void small_sorts(global int *data, int length)
{
    global int *own = data + get_global_id(0) * length;
    for (int i = 1; i < length; i++) {
        int value = own[i], j = i - 1;
        while (j >= 0 && own[j] > value) {
            own[j + 1] = own[j];
            j--;
        }
        own[j + 1] = value;
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15), *data = random_ints(n * 24, 1 << 20);
    RUN(small_sorts, GRID(n), GROUP(64), data, 24);
    expect(data, 0);
}
#endif
