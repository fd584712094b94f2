/* Adds up the leaves that each sample reaches in a forest of decision trees. */
kernel void forest(global const float *samples, global const int *features, global const float *limits,
                   global float *scores, int trees)
{
    int i = get_global_id(0);
    scores[i] = 0;
    for (int tree = 0; tree < trees; tree++) {
        int node = 1;
        do
            node = 2 * node + (samples[i * 16 + features[tree * 128 + node]] > limits[tree * 128 + node]);
        while (node < 64);
        scores[i] += limits[tree * 128 + node];
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15), trees = 20, *features = random_ints(trees * 128, 16);
    float *samples = random_floats(16 * n, 0, 1), *limits = random_floats(trees * 128, 0, 1), *scores = zeros(float, n);
    RUN(forest, GRID(n), GROUP(256), samples, features, limits, scores, trees);
    expect(scores, 1e-5);
}
#endif
