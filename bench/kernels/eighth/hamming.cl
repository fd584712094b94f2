/* The nearest of some 256-bit descriptors to each one, by counting the bits that differ. */
kernel void hamming(global const ulong *queries, global const ulong *known, global int *nearest, int num_known)
{
    int i = get_global_id(0), least = 257, where = -1;
    for (int j = 0; j < num_known; j++) {
        int distance = 0;
        for (int k = 0; k < 4; k++)
            distance += popcount(queries[4 * i + k] ^ known[4 * j + k]);
        if (distance < least) {
            least = distance;
            nearest[i] = where = j;
        }
    }
    nearest[i] = where * 512 + least;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 13), *nearest = zeros(int, n);
    ulong *queries = (ulong *)random_bytes(32 * n), *known = (ulong *)random_bytes(32 * 500);
    RUN(hamming, GRID(n), GROUP(64), queries, known, nearest, 500);
    expect(nearest, 0);
}
#endif
