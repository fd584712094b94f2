/* Sorts each block of 256 keys in local memory, with a bitonic network. */
#ifndef HOST
kernel void local_sort(global uint *keys, local uint *own)
{
    uint me = get_local_id(0), size = get_local_size(0);
    own[me] = keys[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 2; k <= size; k <<= 1)
        for (uint j = k >> 1; j > 0; j >>= 1) {
            uint other = me ^ j;
            if (other > me) {
                uint a = own[me], b = own[other];
                if ((a > b) == ((me & k) == 0)) {
                    own[me] = b;
                    own[other] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    keys[get_global_id(0)] = own[me];
}
#else
static int in_order(const void *a, const void *b)
{
    return (*(const uint *)a > *(const uint *)b) - (*(const uint *)a < *(const uint *)b);
}

BENCHMARK
{
    int n = count(1 << 18);
    uint *keys = random_ints(n, 1UL << 32);
    LAUNCH(local_sort, GRID(n), GROUP(256), keys, LOCAL_BYTES(1024));
    for (int first = 0; first < n; first += 256)
        qsort(keys + first, 256, sizeof *keys, in_order);
    expect(keys, 0);
}
#endif
