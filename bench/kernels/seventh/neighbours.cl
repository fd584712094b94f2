/* Counts the neighbours that each vertex shares with the next, by merging sorted lists. */
kernel void shared_neighbours(global const int *starts, global const int *edges, global int *shared)
{
    int v = get_global_id(0), i = starts[v], j = starts[v + 1], found = 0;
    while (i < starts[v + 1] && j < starts[v + 2]) {
        if (edges[i] < edges[j]) {
            i++;
        } else if (edges[i] > edges[j]) {
            j++;
        } else {
            found++;
            i++;
            j++;
        }
    }
    shared[v] = found;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15), *starts = zeros(int, n + 2), *shared = zeros(int, n);
    for (int v = 0; v <= n; v++)
        starts[v + 1] = starts[v] + 4 + random_below(40);
    int *edges = zeros(int, starts[n + 1]);
    for (int v = 0; v <= n; v++)
        for (int k = starts[v] + 1; k < starts[v + 1]; k++)
            edges[k] = edges[k - 1] + 1 + random_below(5);
    RUN(shared_neighbours, GRID(n), GROUP(64), starts, edges, shared);
    expect(shared, 0);
}
#endif
