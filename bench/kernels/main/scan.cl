/* Blelloch's exclusive prefix sum of each block of 512. */
#ifndef HOST
kernel void scan(global const uint *in, global uint *out, local uint *temp)
{
    int lid = get_local_id(0), gid = get_global_id(0), n = 2 * get_local_size(0), offset = 1;
    temp[2 * lid] = in[2 * gid];
    temp[2 * lid + 1] = in[2 * gid + 1];
    for (int d = n >> 1; d > 0; d >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < d)
            temp[offset * (2 * lid + 2) - 1] += temp[offset * (2 * lid + 1) - 1];
        offset *= 2;
    }
    if (lid == 0)
        temp[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < d) {
            int ai = offset * (2 * lid + 1) - 1, bi = offset * (2 * lid + 2) - 1;
            uint t = temp[ai];
            temp[ai] = temp[bi];
            temp[bi] += t;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * gid] = temp[2 * lid];
    out[2 * gid + 1] = temp[2 * lid + 1];
}
#else
BENCHMARK
{
    int n = count(1 << 21);
    uint *in = random_ints(n, 1000), *out = zeros(uint, n);
    LAUNCH(scan, GRID(n / 2), GROUP(256), in, out, LOCAL_BYTES(512 * 4));
    for (int i = 0; i < n; i++)
        out[i] = i % 512 ? out[i - 1] + in[i - 1] : 0;
    expect(out, 0);
}
#endif
