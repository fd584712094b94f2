/* Attention with a running softmax: a work-item for each query, with its sums in a private array. */
#define DEPTH 32
kernel void attention(global const float *q, global const float *k, global const float *v,
                      global float *out, int n)
{
    int i = get_global_id(0);
    float sums[DEPTH] = {0}, most = -1e30f, total = 0;
    for (int j = 0; j <= i && j < n; j++) {
        float score = 0;
        for (int d = 0; d < DEPTH; d++)
            score += q[i * DEPTH + d] * k[j * DEPTH + d];
        float new_most = fmax(most, score), shrink = exp(most - new_most), weight = exp(score - new_most);
        total = total * shrink + weight;
        for (int d = 0; d < DEPTH; d++)
            sums[d] = sums[d] * shrink + weight * v[j * DEPTH + d];
        most = new_most;
    }
    for (int d = 0; d < DEPTH; d++)
        out[i * DEPTH + d] = sums[d] / total;
}

#ifdef HOST
BENCHMARK
{
    int n = side(1536);
    float *q = random_floats(n * DEPTH, -1, 1), *k = random_floats(n * DEPTH, -1, 1);
    float *v = random_floats(n * DEPTH, -1, 1), *out = zeros(float, n * DEPTH);
    RUN(attention, GRID(n), GROUP(32), q, k, v, out, n);
    expect(out, 1e-3);
}
#endif
