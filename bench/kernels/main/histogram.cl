/* A histogram of bytes, by local atomics and then global ones. */
#ifndef HOST
kernel void histogram(global const uchar *data, global uint *bins, uint n)
{
    local uint mine[256];
    int lid = get_local_id(0);
    mine[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&mine[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[lid], mine[lid]);
}
#else
BENCHMARK
{
    int n = count(1 << 22);
    uchar *data = random_bytes(n);
    uint *bins = zeros(uint, 256);
    LAUNCH(histogram, GRID(count(1 << 17)), GROUP(256), data, bins, n);
    for (int i = 0; i < n; i++)
        bins[data[i]]++;
    expect(bins, 0);
}
#endif
