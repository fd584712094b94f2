/* Breadth-first search of a random graph, a level for each pair of launches. */
kernel void expand(global const int *starts, global const int *edges, global char *frontier,
                   global char *reached, global const char *visited, global int *cost, int n)
{
    int node = get_global_id(0);
    if (node < n && frontier[node]) {
        frontier[node] = 0;
        for (int e = starts[node]; e < starts[node + 1]; e++) {
            int next = edges[e];
            if (!visited[next]) {
                cost[next] = cost[node] + 1;
                reached[next] = 1;
            }
        }
    }
}

kernel void advance(global char *frontier, global char *reached, global char *visited, int n)
{
    int node = get_global_id(0);
    if (node < n && reached[node]) {
        frontier[node] = visited[node] = 1;
        reached[node] = 0;
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 19), *starts = zeros(int, n + 1), *cost = zeros(int, n);
    for (int i = 0; i < n; i++)
        starts[i + 1] = starts[i] + 2 + random_below(9);
    int *edges = random_ints(starts[n], n);
    char *frontier = zeros(char, n), *reached = zeros(char, n), *visited = zeros(char, n);
    frontier[0] = visited[0] = 1;
    while (memchr(frontier, 1, n)) {
        RUN(expand, GRID(n), GROUP(256), starts, edges, frontier, reached, visited, cost, n);
        RUN(advance, GRID(n), GROUP(256), frontier, reached, visited, n);
    }
    expect(cost, 0);
}
#endif
