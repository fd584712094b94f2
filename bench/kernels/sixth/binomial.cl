/* An option's price from a binomial tree, with a group for each option and a barrier for each level. */
#define STEPS 127
#ifndef HOST
kernel void binomial(global const float *spots, global float *prices, local float *now,
                     local float *next)
{
    int me = get_local_id(0);
    now[me] = fmax(spots[get_group_id(0)] * exp(0.02f * (2 * me - STEPS)) - 20, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int level = STEPS; level > 0; level--) {
        if (me < level)
            next[me] = 0.502f * now[me + 1] + 0.497f * now[me];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < level)
            now[me] = next[me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        prices[get_group_id(0)] = now[0];
}
#else
BENCHMARK
{
    int n = side(1024) * side(1024) / 512;
    float *spots = random_floats(n, 15, 30), *prices = zeros(float, n);
    LAUNCH(binomial, GRID(n * 128), GROUP(128), spots, prices, LOCAL_BYTES(512), LOCAL_BYTES(512));
    for (int i = 0; i < n; i++) {
        float now[STEPS + 1];
        for (int k = 0; k <= STEPS; k++)
            now[k] = fmax(spots[i] * exp(0.02f * (2 * k - STEPS)) - 20, 0.0f);
        for (int level = STEPS; level > 0; level--)
            for (int k = 0; k < level; k++)
                now[k] = 0.502f * now[k + 1] + 0.497f * now[k];
        prices[i] = now[0];
    }
    expect(prices, 1e-3);
}
#endif
