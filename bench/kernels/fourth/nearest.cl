/* The K points nearest to each query, kept in order in a private array. */
#define K 8

kernel void nearest(global const float *points, int num_points, global const float *queries,
                    int dimensions, global int *found, global float *distances)
{
    int q = get_global_id(0), index[K];
    float best[K];
    for (int k = 0; k < K; k++) {
        best[k] = INFINITY;
        index[k] = -1;
    }
    for (int p = 0; p < num_points; p++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float delta = queries[q * dimensions + d] - points[p * dimensions + d];
            distance += delta * delta;
        }
        if (distance >= best[K - 1])
            continue;
        int k = K - 1;
        for (; k > 0 && best[k - 1] > distance; k--) {
            best[k] = best[k - 1];
            index[k] = index[k - 1];
        }
        best[k] = distance;
        index[k] = p;
    }
    for (int k = 0; k < K; k++) {
        found[q * K + k] = index[k];
        distances[q * K + k] = sqrt(best[k]);
    }
}

#ifdef HOST
BENCHMARK
{
    int num_points = side(1024), n = count(2048), dimensions = 10, *found = zeros(int, n * K);
    float *points = random_floats(num_points * dimensions, 0, 1);
    float *queries = random_floats(n * dimensions, 0, 1), *distances = zeros(float, n * K);
    RUN(nearest, GRID(n), GROUP(64), points, num_points, queries, dimensions, found, distances);
    expect(distances, 1e-4);
    expect_mostly(found, 0, 1e-3);
}
#endif
