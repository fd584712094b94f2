/* The nearest centre of each point, with features stored apart. */
kernel void assign(global const float *features, global const float *centres, global int *nearest,
                   int points, int clusters, int dimensions)
{
    int point = get_global_id(0);
    if (point >= points)
        return;
    float least = INFINITY;
    int best = 0;
    for (int c = 0; c < clusters; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float delta = features[d * points + point] - centres[c * dimensions + d];
            distance += delta * delta;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[point] = best;
}

#ifdef HOST
BENCHMARK
{
    int n = count(200000), *nearest = zeros(int, n);
    float *features = random_floats(n * 20, 0, 1), *centres = random_floats(16 * 20, 0, 1);
    RUN(assign, GRID(n), GROUP(256), features, centres, nearest, n, 16, 20);
    expect_mostly(nearest, 0, 1e-4);
}
#endif
