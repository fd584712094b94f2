/* Counts the points near each query, by walking a tree of intervals with a private stack. */
typedef struct {
    float low, high;
    int left, right;
} Interval;

kernel void tree_search(global const Interval *tree, global const float *queries, global int *counts,
                        float radius)
{
    float at = queries[get_global_id(0)];
    int stack[32], depth = 0, found = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        Interval node = tree[stack[--depth]];
        if (at + radius < node.low || at - radius > node.high)
            continue;
        if (node.left < 0) {
            found++;
        } else {
            stack[depth++] = node.left;
            stack[depth++] = node.right;
        }
    }
    counts[get_global_id(0)] = found;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 16), leaves = 1 << 14;
    Interval *tree = (Interval *)zeros(int, leaves * 8);
    for (int i = 2 * leaves - 2; i >= 0; i--) {
        float point = i - leaves + 1;
        tree[i] = point >= 0 ? (Interval){point, point, -1, -1}
                             : (Interval){tree[2 * i + 1].low, tree[2 * i + 2].high, 2 * i + 1, 2 * i + 2};
    }
    float *queries = random_floats(n, 0, leaves);
    int *counts = zeros(int, n);
    RUN(tree_search, GRID(n), GROUP(64), tree, queries, counts, 4.0f);
    expect(counts, 0);
}
#endif
