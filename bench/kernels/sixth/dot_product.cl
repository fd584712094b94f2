/* A dot product: each work-item strides over the whole range, and each group adds up its sums. */
#ifndef HOST
kernel void dot_product(global const float *a, global const float *b, global float *sums,
                        local float *partial, uint n)
{
    uint me = get_local_id(0);
    float sum = 0;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    partial[me] = sum;
    for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            partial[me] += partial[me + step];
    }
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}
#else
BENCHMARK
{
    int n = count(1 << 22) - 3, items = 4096;
    float *a = random_floats(n, 0, 1), *b = random_floats(n, 0, 1), *sums = zeros(float, items / 128);
    LAUNCH(dot_product, GRID(items), GROUP(128), a, b, sums, LOCAL_BYTES(128 * 4), n);
    for (int i = 0; i < n; i++)
        sums[i % items / 128] += a[i] * b[i];
    expect(sums, 1e-3);
}
#endif
