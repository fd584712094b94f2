/* A sum for each work-group, by a tree in local memory. */
#ifndef HOST
kernel void reduce(global const float *in, global float *sums, local float *scratch, uint n)
{
    uint lid = get_local_id(0), i = get_group_id(0) * get_local_size(0) * 2 + lid;
    scratch[lid] = i < n ? in[i] + in[i + get_local_size(0)] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
        if (lid < s)
            scratch[lid] += scratch[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        sums[get_group_id(0)] = scratch[0];
}
#else
BENCHMARK
{
    int n = count(1 << 23);
    float *in = random_floats(n, 0, 1), *sums = zeros(float, n / 512);
    LAUNCH(reduce, GRID(n / 2), GROUP(256), in, sums, LOCAL_BYTES(256 * 4), n);
    for (int i = 0; i < n; i++)
        sums[i / 512] += in[i];
    expect(sums, 1e-5);
}
#endif
