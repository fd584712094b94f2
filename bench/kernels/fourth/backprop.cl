/* A training step of a layer with 16 outputs: partial sums in tiles, then new weights. */
#define TILE 16

#ifndef HOST
kernel void forward(global const float *input, global const float *weights, global float *partial,
                    local float *node, local float *products, int hidden)
{
    int by = get_group_id(1), tx = get_local_id(0), ty = get_local_id(1);
    int unit = TILE * by + ty + 1;
    if (tx == 0)
        node[ty] = input[unit];
    barrier(CLK_LOCAL_MEM_FENCE);
    products[ty * TILE + tx] = weights[(hidden + 1) * unit + tx + 1] * node[ty];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 2; span <= TILE; span *= 2) {
        if (ty % span == 0)
            products[ty * TILE + tx] += products[(ty + span / 2) * TILE + tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tx == 0)
        partial[by * hidden + ty] = products[ty];
}
#endif

kernel void adjust(global const float *delta, global const float *input, global float *weights,
                   global float *changes, int hidden)
{
    int x = get_global_id(0) + 1, unit = get_global_id(1) + 1, at = (hidden + 1) * unit + x;
    weights[at] += 0.3f * delta[x] * input[unit] + 0.3f * changes[at];
    changes[at] = 0.3f * delta[x] * input[unit] + 0.3f * changes[at];
    if (unit == 1) {
        weights[x] += 0.3f * delta[x] + 0.3f * changes[x];
        changes[x] = 0.3f * delta[x] + 0.3f * changes[x];
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 17), size = (n + 1) * (TILE + 1);
    float *input = random_floats(n + 1, 0, 1), *delta = random_floats(TILE + 1, -1, 1);
    float *weights = random_floats(size, -1, 1), *changes = random_floats(size, -0.1, 0.1);
    float *partial = zeros(float, n);
    LAUNCH(forward, GRID(TILE, n), GROUP(TILE, TILE), input, weights, partial,
           LOCAL_BYTES(TILE * 4), LOCAL_BYTES(TILE * TILE * 4), TILE);
    for (int i = 0; i < n; i++)
        for (int x = 0; x < TILE; x++)
            partial[i / TILE * TILE + x] += weights[(TILE + 1) * (i + 1) + x + 1] * input[i + 1];
    RUN(adjust, GRID(TILE, n), GROUP(TILE, TILE), delta, input, weights, changes, TILE);
    expect(partial, 1e-4);
    expect(weights, 1e-4);
}
#endif
