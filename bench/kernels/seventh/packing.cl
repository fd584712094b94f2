/* Hillis and Steele's prefix sum of flags, which then packs each block's positive values. */
#ifndef HOST
kernel void pack_positive(global const float *in, global float *out, local int *now, local int *next)
{
    int me = get_local_id(0), size = get_local_size(0);
    float value = in[get_global_id(0)];
    now[me] = value > 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = 1; reach < size; reach *= 2) {
        if (me >= reach)
            next[me] = now[me] + now[me - reach];
        else
            next[me] = now[me];
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *spare = now;
        now = next;
        next = spare;
    }
    if (value > 0)
        out[get_group_id(0) * size + now[me] - 1] = value;
}
#else
BENCHMARK
{
    int n = count(1 << 21);
    float *in = random_floats(n, -1, 1), *out = zeros(float, n);
    LAUNCH(pack_positive, GRID(n), GROUP(256), in, out, LOCAL_BYTES(1024), LOCAL_BYTES(1024));
    for (int i = 0, kept = 0; i < n; i++) {
        kept = i % 256 ? kept : i;
        if (in[i] > 0)
            out[kept++] = in[i];
    }
    expect(out, 0);
}
#endif
