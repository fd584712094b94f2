/* All shortest paths, by Floyd and Warshall. */
kernel void relax(global uint *distance, global uint *via, uint n, uint k)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint through = distance[y * n + k] + distance[k * n + x];
    if (through < distance[y * n + x]) {
        distance[y * n + x] = through;
        via[y * n + x] = k;
    }
}

#ifdef HOST
BENCHMARK
{
    uint n = side(320), *distance = random_ints(n * n, 1000), *via = zeros(uint, n * n);
    for (uint k = 0; k < n; k++)
        RUN(relax, GRID(n, n), GROUP(16, 16), distance, via, n, k);
    expect(distance, 0);
    expect(via, 0);
}
#endif
