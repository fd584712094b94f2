/* Estimates pi from counter-based random numbers, with a sum for each group by local atomics. */
uint hits_of(uint id, int samples)
{
    uint hits = 0;
    for (int sample = 0; sample < samples; sample++) {
        uint a = id, b = sample, key = 0x2545f491;
        for (int round = 0; round < 10; round++, key += 0x9e3779b9) {
            ulong product = (ulong)a * 0xd256d193;
            a = (uint)(product >> 32) ^ key ^ b;
            b = (uint)product;
        }
        float x = (a >> 21) / 2048.0f, y = (b >> 21) / 2048.0f;
        if (x * x + y * y <= 1)
            hits++;
    }
    return hits;
}

#ifndef HOST
kernel void philox(global uint *totals, int samples)
{
    local uint total;
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, hits_of(get_global_id(0), samples));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = total;
}
#else
BENCHMARK
{
    int n = count(1 << 17);
    uint *totals = zeros(uint, n / 128);
    LAUNCH(philox, GRID(n), GROUP(128), totals, 24);
    for (int i = 0; i < n; i++)
        totals[i / 128] += hits_of(i, 24);
    expect(totals, 0);
}
#endif
